"""Explains a number that is no fact by a calculation, and writes its working."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from gradeloop.checks.context import RunContext, Source
from gradeloop.checks.numbers.attribution.direction import movement
from gradeloop.checks.numbers.attribution.lexicon import WordRole, word
from gradeloop.checks.numbers.lookup import Lookup
from gradeloop.checks.numbers.meaning import Meanings
from gradeloop.checks.numbers.parsing.bounds import opening_span
from gradeloop.checks.numbers.types import CURRENCIES, Fact, Language, Numeral, Origin
from gradeloop.checks.numbers.units import MINUTE, PERCENT, Kind, Unit
from gradeloop.checks.numbers.wording import Stems, Text, key_words, stems_of, words_of
from gradeloop.checks.numbers.working.claim import SUBJECT, Claim
from gradeloop.checks.numbers.working.intervals import intervals
from gradeloop.checks.numbers.working.operands import (
    Operand,
    Role,
    halved,
    in_hours,
    in_other_degrees,
    in_percent,
    of_fact,
)
from gradeloop.checks.numbers.working.operations import DIFFERENCE
from gradeloop.checks.numbers.working.search import Calculator
from gradeloop.checks.numbers.working.statements import Statements
from gradeloop.checks.numbers.working.summaries import summaries
from gradeloop.checks.numbers.working.terms import Term
from gradeloop.checks.text.patterns import Pattern
from gradeloop.core.text import shorten

_MAX_WORKING = 200
_HOURLY = stems_of(("hour", "hr"), Language.EN)
_MAX_READ, _MAX_TURNS = 4000, 3
# "One in four" may be 22% or 28%.
_ROUGHLY = Decimal(6)
_HALF = Decimal("0.5")
_AND_A_HALF = Pattern(r"[ ] \w+ [ ] (?: and[ ]a[ ]half | y[ ]medi[ao] | et[ ]demie? ) \b")
_MAX_VALUE = Decimal(10) ** 15
# Between the two numbers of "1 hour and 25 minutes" or "2h 15m".
_BETWEEN_PARTS = Pattern(r"[ ]? [^\W\d]{0,8} \.? (?: ,? [ ] (?: and | y | und | et ) )? [ ]?")
_SIDES = dict.fromkeys(("above", "over", "ahead", "beyond", "uber", "encima"), 1)
_SIDES |= dict.fromkeys(("below", "under", "short", "shy", "behind", "unter", "debajo"), -1)
_LINKING = (WordRole.PLAIN, WordRole.TREND, WordRole.TO, WordRole.LABEL, WordRole.MONEY, WordRole.OF)


class Outcome(NamedTuple):
    # False where a calculation gives the number, and the words say something else of it.
    stands: bool
    detail: str


class Explainer:
    """Explains the numbers of one run. Each that it explains becomes an operand for the rest."""

    def __init__(self, context: RunContext, meanings: Meanings, lookup: Lookup) -> None:
        self._meanings, self._standing = meanings, lookup.standing
        self._operands = {
            fact: operand
            for fact in lookup.facts
            if (operand := of_fact(fact, meanings))
            and not (fact.is_standing and lookup.standing.is_about_writing(fact))
        }
        # "Calls: 74" in the input is the fact again, without the key that tells what can be done with it.
        counted = {operand.value for operand in self._operands.values() if operand.role is Role.FACT}
        self._operands = {
            fact: operand
            for fact, operand in self._operands.items()
            if not (operand.role is Role.INPUT and operand.kind is None and operand.value in counted)
        }
        given = list(self._operands.values())
        given += summaries(given, context.given, meanings)
        self._percentages = {
            fact: percentage
            for fact, operand in self._operands.items()
            if (percentage := in_percent(operand))
        }
        self._asked = [
            node for node in context.given if node.source is Source.INPUT and isinstance(node.value, str)
        ][-_MAX_TURNS:]
        if any(operand.per & _HOURLY for operand in given):
            given += [hours for operand in given if (hours := in_hours(operand))]
        given += self._percentages.values()
        given += [other for operand in given if (other := in_other_degrees(operand))]
        given += [
            half for fact, operand in self._operands.items() if (half := halved(fact, operand, meanings))
        ]
        given += intervals(context, meanings.language)
        self._calculator = Calculator(given, lookup.vocabulary)
        self.statements = Statements()

    def start_message(self, texts: Sequence[Text], numerals: Sequence[Numeral]) -> None:
        """`texts` holds the message's subject and body, which may name an operand as the input may."""
        prose = [text.text[:_MAX_READ] for text in dict.fromkeys(texts)]
        asked = [str(node.value)[:_MAX_READ] for node in self._asked]
        stems = stems_of(words_of(" ".join(prose + asked)), self._meanings.language)
        self.statements.start_message(stems, numerals)

    def note_stated(self, facts: Sequence[Fact], unit: Unit, sentence: int) -> None:
        """Records that the message states one of these facts, in this unit."""
        # Where several facts have the value, a list's length is the least likely.
        for fact in (
            [facts[0], *(fact for fact in facts[1:3] if fact.origin is not Origin.LENGTH)] if facts else ()
        ):
            operand = self._percentages.get(fact) if unit.kind is Kind.PERCENT else None
            if operand := operand or self._operands.get(fact):
                self.statements.add(operand, sentence, unit.kind)

    def explain(self, text: Text, numeral: Numeral, sentence: int, *, is_suspect: bool) -> Outcome | None:
        """Returns the working of a number, if a calculation that its words call for gives it."""
        if numeral.value > _MAX_VALUE:
            return None
        readings = [(numeral, text.unit(numeral))]
        if _AND_A_HALF.match(text.text, numeral.end):
            readings = [(numeral._replace(value=numeral.value + _HALF, step=_HALF / 5), text.unit(numeral))]
        elif numeral.other_reading:
            other = numeral._replace(value=numeral.other_reading[0], step=numeral.other_reading[1], scale=1)
            readings.append((other, _unit_without_scale(text, numeral)))
        for reading, unit in readings:
            claim = self._claim(text, reading, unit, sentence)
            claim.is_suspect = is_suspect
            claim.misquotes_a_figure = self._standing.contradicted_by(unit, claim.wording, self._is_stated)
            if result := self._calculator.likeliest(claim, self.statements):
                return self._outcome(text, claim, result, numeral.end)
        return None

    def explain_in_parts(self, text: Text, first: Numeral, second: Numeral, sentence: int) -> str | None:
        """Returns the working of a time that two numbers state together: "1 hour 25 minutes"."""
        if not _BETWEEN_PARTS.compiled.fullmatch(text.text, first.end, second.start):
            return None
        large, small = _unit_without_scale(text, first), _unit_without_scale(text, second)
        if large.kind is not Kind.TIME or small.kind is not Kind.TIME or large.per(small) <= 1:
            return None
        value = _value_without_scale(first) * round(large.per(small)) + _value_without_scale(second)
        claim = self._claim(text, first._replace(value=value, step=Decimal(1), scale=1), small, sentence)
        claim.is_in_parts = True
        result = self._calculator.likeliest(claim, self.statements)
        outcome = result and self._outcome(text, claim, result, second.end)
        return outcome.detail if outcome and outcome.stands else None

    def explain_as_a_share(self, text: Text, part: Decimal, whole: Numeral, sentence: int) -> str | None:
        """Returns the working of "three in four", which is about 75%."""
        share = whole._replace(value=100 * part / whole.value, percent=True, in_words=False)
        claim = self._claim(text, share._replace(step=_ROUGHLY), PERCENT, sentence)
        claim.is_in_parts = True
        result = self._calculator.likeliest(claim, self.statements)
        if not result:
            return None
        return f"{part} in {whole.value} ≈ {shorten(_worked_out(claim, result).label, _MAX_WORKING)}"

    def fact_named(self, text: Text, numeral: Numeral) -> Operand | None:
        """Returns the fact that the number's clause names outright, and that it must therefore be."""
        return self._named_outright(self._claim(text, numeral, text.unit(numeral), SUBJECT))

    def _is_stated(self, fact: Fact) -> bool:
        return self.statements.writes(float(fact.value))

    def _claim(self, text: Text, numeral: Numeral, unit: Unit, sentence: int) -> Claim:
        language = self._meanings.language
        moved = None if language is Language.OTHER else movement(text.text, numeral, language)
        wording = text.wording(numeral)
        if numeral.bound:
            # The words of "more than 40" and "40+" call for no calculation.
            start, end = opening_span(wording.left, len(wording.left))
            left = wording.left[:start] + wording.left[end:]
            wording = replace(wording, left=left, right=wording.right.removeprefix("+"))
        return Claim(numeral, unit, wording, sentence, moved)

    def _outcome(self, text: Text, claim: Claim, result: Term, end: int) -> Outcome:
        operand = result.operands[0]
        if len(result.operands) > 1:
            operand = _worked_out(claim, result)
        label = shorten(operand.label, _MAX_WORKING)
        if result.direction * claim.direction < 0:
            said, real = ("down", "rise") if result.direction > 0 else ("up", "fall")
            return Outcome(False, f"says {said}, but {label} is a {real}")
        if wrong := _on_the_wrong_side(claim, result) or self._leaves_out_a_line(claim, result):
            return Outcome(False, wrong)
        if (named := self._named_outright(claim)) and named is not operand and not named.stated:
            return Outcome(False, f"{named.label} is {named.value:.15g}; this number is {label}")
        self.statements.add(operand, claim.sentence, claim.unit.kind)
        return Outcome(True, f"{_as_written(text.text, claim, end)} = {label}")

    def _leaves_out_a_line(self, claim: Claim, result: Term) -> str | None:
        """Returns what is wrong if the total under a list adds up only some of its lines."""
        is_a_total = claim.unit.kind is Kind.MONEY and claim.wording.before[:1] == ["total"]
        if not is_a_total or len(result.operands) < 2 or set(result.written) - set("{} +"):
            return None
        lines = self.statements.listed_before(claim.sentence, Kind.MONEY)
        if not set(result.operands) < set(lines):
            return None
        used = {*result.operands, *(part for operand in result.operands for part in operand.parts)}
        # A subtotal is made of other lines, and a line above those that are added may be a remark.
        first = min(map(lines.index, result.operands))
        missed = [line for line in lines[first:] if line not in used and used.isdisjoint(line.parts)]
        return f"leaves out {missed[0].label}" if missed and missed[0].value > 0 else None

    def _named_outright(self, claim: Claim) -> Operand | None:
        """Returns the fact that the clause names and says no more about: "Bookings rose to 12"."""
        if claim.direction or claim.wording.heading or claim.wording.per:
            return None
        named = self._by_key.get(self._telling_stems(claim.wording.near))
        if not named or not named.is_like(claim.unit):
            return None
        # "Total price" is no more than the price only where the key says "total".
        return named if ("total" in claim.wording.near) == ("total" in key_words(named.column[-1])) else None

    @cached_property
    def _by_key(self) -> dict[Stems, Operand]:
        """The facts outside lists that no other shares a key with, by the stems of the key."""
        keyed = [
            (self._telling_stems(key_words(operand.column[-1])), operand)
            for operand in self._operands.values()
            if operand.role is Role.FACT
            and operand.column
            and not (operand.is_earlier or operand.is_reference)
        ]
        bearers = Counter(stems for stems, _ in keyed)
        return {
            stems: operand
            for stems, operand in keyed
            if stems and bearers[stems] == 1 and "]" not in operand.label.rpartition(".result")[2]
        }

    def _telling_stems(self, words: Sequence[str]) -> Stems:
        tokens = [word(part, self._meanings.language) for part in words]
        telling = frozenset(token.stem for token in tokens if token.role not in _LINKING)
        return telling or frozenset(token.stem for token in tokens if token.stem == "total")


def _on_the_wrong_side(claim: Claim, result: Term) -> str | None:
    """Returns what is wrong if "7 points above the average" is 7 points below it."""
    if result.operation is not DIFFERENCE or len(result.operands) != 2:
        return None
    after = claim.wording.after
    place = next((place for place, text in enumerate(after[:3]) if text in _SIDES), None)
    if place is None:
        return None
    yardstick = stems_of(after[place + 1 :], claim.wording.language)
    greater, lesser = result.operands
    meant, other = (greater, lesser) if _SIDES[after[place]] > 0 else (lesser, greater)
    if yardstick & meant.terms - other.terms and not yardstick & other.terms - meant.terms:
        side = "below" if meant is greater else "above"
        return f"says {after[place]}, but {other.label} is {side} {meant.label}"
    return None


def _unit_without_scale(text: Text, numeral: Numeral) -> Unit:
    """The "m" of "8m" may be minutes, and no million."""
    is_minutes = numeral.other_reading and text.text.endswith("m", 0, numeral.end)
    return Unit(Kind.TIME, MINUTE) if is_minutes else text.unit(numeral)


def _value_without_scale(numeral: Numeral) -> Decimal:
    return numeral.other_reading[0] if numeral.other_reading and numeral.scale > 1 else numeral.value


def _worked_out(claim: Claim, result: Term) -> Operand:
    """Returns the result as an operand for the numbers that follow."""
    first = result.operands[0]
    name = claim.wording.nouns or first.name
    return Operand(
        # The next step may start from the number as it is written, or from the result before rounding.
        result.value if claim.numeral.bound else claim.value,
        claim.unit if claim.unit.kind else first.unit if first.kind is result.kind else claim.unit,
        shorten(result.written.format(*map(_as_an_operand, result.operands)), _MAX_WORKING),
        Role.WORKED_OUT,
        name,
        name | claim.wording.near_stems,
        age=min(operand.age for operand in result.operands),
        is_a_rate=bool(claim.wording.per),
        per=claim.wording.per,
        parts=result.operands,
    )


def _as_an_operand(operand: Operand) -> str:
    if operand.value < 0:
        return f"|{operand.label}|"
    return (
        f"({operand.label})"
        if operand.role in (Role.WORKED_OUT, Role.LINE, Role.CONVERTED, Role.IN_HOURS)
        else operand.label
    )


def _as_written(prose: str, claim: Claim, end: int) -> str:
    """Returns the number with its currency or percent sign."""
    start = claim.numeral.start
    start -= prose[start - 1 : start] in CURRENCIES
    return prose[start:end] + ("%" if claim.numeral.percent else "")
