"""Finds the numbers in what a run was given."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache

from gradeloop.checks.context import Node, Source
from gradeloop.checks.numbers.parsing.locales import POINT, Locale
from gradeloop.checks.numbers.parsing.numerals import numerals
from gradeloop.checks.numbers.parsing.words import has_number_words
from gradeloop.checks.numbers.types import Fact, Numeral, Origin
from gradeloop.checks.text.patterns import Pattern
from gradeloop.core.patterns import Characters

_LINK_OR_RANDOM_ID = Pattern(
    r"""https?:// [^\s"'<>]*+ | \b (?i: [\da-f]{8} (?: -? [\da-f]{4} ){3} -? [\da-f]{12,44} ) \b"""
)
_HEX_DIGITS = Characters(r"[\da-fA-F]")
_FEWEST_IN_A_RANDOM_ID = 12
_DATE = Pattern(r"\d{4} - \d\d - \d\d (?: [T ] \d\d : [\d:.Z+-]{2,30} )?")
_SIGNED = Pattern(r"(?P<sign> [-+−–] ) [$€£¥₹]? \d [\d.,]{0,40}")
_DIGITS = Pattern(r"\d+")
_AROUND_A_VALUE = " \t\n\xa0\u202f%$€£¥₹"
# A key such as "revenue_thousands" states its scale, and a message may write the whole amount.
_SCALES = {"thousands": Decimal(10**3), "millions": Decimal(10**6)}
_SCALE = Pattern(rf"(?: (?<![A-Za-z]) | (?=[A-Z][a-z]) ) (?i: ({'|'.join(_SCALES)}) ) $")


def facts_in(node: Node, locale: Locale, *, is_standing: bool = False) -> Sequence[Fact]:
    """Returns the numbers of one node: its value, those in its text or its key, or a list's length.

    `is_standing` says that the figures inside its text count only in the sense that they have there.
    """
    if isinstance(node.value, str) and node.source is Source.INSTRUCTIONS and not node.keys:
        return _in_instructions(node, locale, is_standing)
    return _in_node(node, locale, is_standing)


def _in_node(node: Node, locale: Locale, is_standing: bool) -> list[Fact]:
    path, keys, value, source, parent = node
    facts: list[Fact] = []
    if keys and _DIGITS.search(keys[-1]) and path.endswith(keys[-1]):
        facts += _in_text(keys[-1], node, Origin.IN_KEY, locale, is_standing=False)
    match value:
        case str():
            facts += _in_text(value, node, Origin.IN_TEXT, locale, is_standing=is_standing)
        case bool():
            pass
        case int() | float() | Decimal():
            if (exact := Decimal(str(value) if isinstance(value, float) else value)).is_finite():
                facts.append(Fact(path, keys, exact, Origin.VALUE, source, parent))
        case list() | tuple():
            facts.append(Fact(path, keys, Decimal(len(value)), Origin.LENGTH, source, parent))
    if facts and path.endswith("s") and (scale := _scale_of(path)):
        return [scaled for fact in facts for scaled in _in_each_scale(fact, scale)]
    return facts


# Every run of an assistant has the same instructions.
_in_instructions = lru_cache(maxsize=128)(_in_node)


@lru_cache(maxsize=4096)
def _scale_of(path: str) -> Decimal | None:
    stated = _SCALE.search(path)
    return stated and _SCALES[stated[1].lower()]


def _in_each_scale(fact: Fact, scale: Decimal) -> Iterator[Fact]:
    yield fact
    if fact.origin is Origin.VALUE:
        yield fact._replace(value=fact.value * scale, origin=Origin.DERIVED)


def _in_text(text: str, node: Node, origin: Origin, locale: Locale, *, is_standing: bool) -> Iterator[Fact]:
    """Yields each number in a string or a key, as a fact of that node."""
    if not (_DIGITS.search(text) or has_number_words(text, locale.language)):
        return
    path, keys, _, source, parent = node
    if _DATE.fullmatch(text):
        for part in dict.fromkeys(_DIGITS.compiled.findall(text)):
            yield Fact(
                path, keys, Decimal(part), origin, source, parent, is_standing=is_standing, in_date=True
            )
        return
    # In prose a dash that opens the text may be a bullet. Before a lone value it is the sign.
    bare = text.strip(_AROUND_A_VALUE)
    if (signed := _SIGNED.fullmatch(bare)) and origin is Origin.IN_TEXT:
        unsigned = text.replace(signed["sign"], "", 1)
        for fact in _in_text(unsigned, node, origin, locale, is_standing=is_standing):
            yield fact if signed["sign"] == "+" else fact._replace(value=-fact.value)
        return
    for amount, numeral in _amounts_in(text, locale):
        is_value = numeral.end - numeral.start == len(bare) and origin is Origin.IN_TEXT
        yield Fact(
            *(path, keys, amount, Origin.VALUE if is_value else origin, source, parent),
            is_percent=numeral.percent,
            is_standing=is_standing and not is_value,
            text=text,
            numeral=numeral,
        )


def _amounts_in(text: str, locale: Locale) -> list[tuple[Decimal, Numeral]]:
    """Text may be written for the reader or by a program, so it is read both ways."""
    if len(text) > 8 and ("://" in text or _HEX_DIGITS.may_have_in_a_row(text, _FEWEST_IN_A_RANDOM_ID)):
        text = _LINK_OR_RANDOM_ID.compiled.sub(lambda link: " " * len(link[0]), text)
    found = numerals(text, locale)
    if found and locale.decimal_marks != POINT:
        found += numerals(text, locale._replace(decimal_marks=POINT))
    amounts = []
    for whole in dict.fromkeys(found):
        for numeral in (whole, *whole.pieces):
            if numeral.in_words and numeral.value == 1:
                continue
            amounts.append((-numeral.value if numeral.sign < 0 else numeral.value, numeral))
            if numeral.other_reading:
                amounts.append((numeral.other_reading[0], numeral))
    return amounts
