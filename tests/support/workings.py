"""Builds the claims, operands and terms of `checks/numbers/working/` from short texts.

A claim is a sentence with its number in brackets: "That is [5] more". An operand is a row of words, each a
value, a unit, a role, a flag or a field: "40 usd TOTAL here name=fees". Its value is 10 unless it says.
"""

from dataclasses import replace

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.attribution.direction import movement
from gradeloop.checks.numbers.attribution.lexicon import word
from gradeloop.checks.numbers.parsing.locales import read_locale
from gradeloop.checks.numbers.parsing.numerals import numerals
from gradeloop.checks.numbers.types import Language
from gradeloop.checks.numbers.units import COUNT, DAY, HOUR, MINUTE, MONTH, PERCENT, UNKNOWN, Kind, Unit
from gradeloop.checks.numbers.wording import Text
from gradeloop.checks.numbers.working import operations, signs
from gradeloop.checks.numbers.working.claim import Claim
from gradeloop.checks.numbers.working.operands import Operand, Role
from gradeloop.checks.numbers.working.terms import Term
from gradeloop.records.results import Message
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings

ENGLISH = read_locale("en")
# The number of a claim's sentence.
HERE = 5
UNITS = {
    "bare": UNKNOWN,
    "count": COUNT,
    "pct": PERCENT,
    "money": Unit(Kind.MONEY),
    "usd": Unit(Kind.MONEY, 1, "USD"),
    "eur": Unit(Kind.MONEY, 1, "EUR"),
    "cents": Unit(Kind.MONEY, 0.01),
    "seconds": Unit(Kind.TIME, 1),
    "minutes": Unit(Kind.TIME, MINUTE),
    "hours": Unit(Kind.TIME, HOUR),
    "days": Unit(Kind.TIME, DAY),
    "weeks": Unit(Kind.TIME, 7 * DAY),
    "months": Unit(Kind.TIME, MONTH),
    "km": Unit(Kind.LENGTH, 1000),
    "degrees": Unit(Kind.TEMPERATURE),
}
_FLAGS = {
    "rate": "is_a_rate",
    "change": "is_change",
    "goal": "is_reference",
    "fx": "is_an_exchange_rate",
    "business": "is_business_days",
}
_PLACES = {"here": HERE, "beside": HERE - 1, "far": 0}
_OPERATIONS = {"+": "SUM", "-": "DIFFERENCE", "*": "PRODUCT", "/": "QUOTIENT", "%": "PART"}
_SIGN_NAMES = {sign: name for name, sign in vars(signs).items() if isinstance(sign, signs.Sign)}


def stems(words):
    return frozenset(word(text, Language.EN).stem for text in words.split(",") if text)


_FIELDS = {
    **dict.fromkeys(("name", "terms", "per", "row"), stems),
    **dict.fromkeys(("label", "record", "dated"), str),
    "age": int,
    "column": lambda text: tuple(text.split(".")),
    "stated": lambda text: [int(number) for number in text.split(",")],
    "stated_in": UNITS.__getitem__,
    "written_in": lambda text: {UNITS[name].kind for name in text.split(",")},
}


def context_of(facts, *texts, **run):
    messages = [Message("send", (), text) for text in texts]
    return RunContext(Run(id="r", assistant="a", facts=facts, **run), messages, AssistantSettings())


def marked(sentence, language=Language.EN):
    """Returns the text without its brackets, and the numeral that stood in them."""
    prose = sentence.replace("[", "").replace("]", "")
    numeral = next(found for found in numerals(prose, ENGLISH) if found.end > sentence.index("["))
    return Text(prose, language), numeral


def claim(sentence, language=Language.EN, **fields):
    text, numeral = marked(sentence, language)
    moved = movement(text.text, numeral, language)
    return replace(Claim(numeral, text.unit(numeral), text.wording(numeral), HERE, moved), **fields)


def operand(words):
    fields = {"value": 10.0, "unit": UNKNOWN, "role": Role.FACT}
    for text in words.split():
        field, is_a_field, value = text.partition("=")
        if is_a_field:
            fields[field] = _FIELDS[field](value)
        elif text in UNITS:
            fields["unit"] = UNITS[text]
        elif text in _FLAGS:
            fields[_FLAGS[text]] = True
        elif text in _PLACES:
            fields["stated"] = [_PLACES[text]]
        elif text.isupper():
            fields["role"] = Role[text]
        else:
            fields["value"] = float(text)
    return Operand(**{"label": f"{fields['value']:g}", **fields})


def operands(rows):
    """Returns the operands of a text that has a semicolon between each two."""
    return [operand(words) for words in rows.split(";") if words]


def term_of(figure):
    return Term(figure.value, figure.kind, (figure,), "{}", [], 0)


def term(words, sign_names="", **fields):
    """Returns an operand, or a calculation such as "5 usd * 3 count", which has its first operand's kind."""
    first, *rest = [term_of(figure) for figure in operands(_split(words) or " ")]
    for other, symbol in zip(rest, (text for text in words.split() if text in _OPERATIONS), strict=True):
        operation = getattr(operations, _OPERATIONS[symbol])
        value, written = operation.result(first.value, other.value), operation.written.format("{}", "{}")
        first = Term(value, first.kind, first.operands + other.operands, written, [], 0, operation)
    return replace(first, signs=[(getattr(signs, name), 1) for name in sign_names.split()], **fields)


def _split(words):
    return " ".join(";" if text in _OPERATIONS else text for text in words.split())


def named(found):
    """Writes the signs that count, each with its times unless that is once: "ADDS CROWDED×0.3"."""
    return " ".join(
        _SIGN_NAMES[sign] + ("" if times == 1 else f"×{times:.3g}") for sign, times in found if times != 0
    )


def working(result):
    return result.written.format(*(figure.label for figure in result.operands))
