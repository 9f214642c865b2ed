"""Reads the signs for and against a calculation: of its operands, of each step, and of its result."""

from collections.abc import Sequence
from math import log10
from typing import NamedTuple

from gradeloop.checks.numbers.types import Language
from gradeloop.checks.numbers.units import Kind
from gradeloop.checks.numbers.wording import Stems
from gradeloop.checks.numbers.working import operations, sense, signs
from gradeloop.checks.numbers.working.claim import SUBJECT, Claim
from gradeloop.checks.numbers.working.constants import is_prorated
from gradeloop.checks.numbers.working.cues import Cue
from gradeloop.checks.numbers.working.operands import Operand, Role
from gradeloop.checks.numbers.working.operations import Family, Operation
from gradeloop.checks.numbers.working.sense import LOOSE
from gradeloop.checks.numbers.working.signs import Signs
from gradeloop.checks.numbers.working.terms import Term
from gradeloop.core.text import word_set

_EARLIER = word_set("last previous prior before earlier ago yesterday vorwoche vormonat vorjahr anterior")
# A fact within this share of a number may be what the number gets wrong.
_NEAR = 0.25
_OF_DATES = (Role.FROM_NOW, Role.BETWEEN_DATES, Role.CALENDAR)
# About as many totals and figures of the instructions as a run has beside its facts.
_OTHER_FIGURES = 15
# The figures from which a run is large.
_LARGE_RUN = 45
_UNSTATED = {
    Role.INSTRUCTION: signs.UNSTATED_INSTRUCTION,
    Role.TOTAL: signs.UNSTATED_SUMMARY,
    Role.LINE: signs.UNSTATED_SUMMARY,
    Role.AVERAGE: signs.UNSTATED_GROUP,
    Role.GROUP: signs.UNSTATED_GROUP,
    Role.LENGTH: signs.UNSTATED_LENGTH,
    Role.FROM_NOW: signs.UNSTATED_INTERVAL,
    Role.BETWEEN_DATES: signs.UNSTATED_INTERVAL,
    Role.CALENDAR: signs.UNSTATED_CALENDAR,
    Role.CONSTANT: signs.CONSTANT,
}
_ALONE = {
    Role.WORKED_OUT: (signs.IS_REPEATED, Cue.NONE),
    Role.TOTAL: (signs.IS_A_TOTAL, Cue.SUM),
    Role.LINE: (signs.IS_A_TOTAL, Cue.SUM | Cue.PRODUCT),
    Role.AVERAGE: (signs.IS_AN_AVERAGE, Cue.EACH),
    Role.GROUP: (signs.IS_A_GROUP, Cue.SUM),
    Role.FROM_NOW: (signs.IS_FROM_NOW, Cue.FROM_NOW),
    Role.BETWEEN_DATES: (signs.IS_BETWEEN_DATES, Cue.DIFFERENCE | Cue.CHANGE),
    Role.CALENDAR: (signs.IS_OF_THE_CALENDAR, Cue.NONE),
    Role.CONSTANT: (signs.IS_A_CONSTANT, Cue.NONE),
}
_OPERATIONS = {
    operations.SUM: signs.ADDS,
    operations.DIFFERENCE: signs.SUBTRACTS,
    operations.PRODUCT: signs.MULTIPLIES,
    operations.QUOTIENT: signs.DIVIDES,
    operations.SHARE: signs.TAKES_A_SHARE,
    operations.RISE: signs.TAKES_A_CHANGE,
    operations.FALL: signs.TAKES_A_CHANGE,
}
_UNSAID = {operations.PRODUCT: signs.UNSAID_PRODUCT, operations.QUOTIENT: signs.UNSAID_QUOTIENT}


class RunShape(NamedTuple):
    """What matters of a run as a whole."""

    operands: int
    # How many of the operands are in its facts and results.
    figures: int
    has_earlier: bool
    # The stems that its facts are named by.
    vocabulary: Stems


class Evidence:
    """Weighs calculations for one number."""

    def __init__(self, claim: Claim, run: RunShape, stated: Sequence[Operand], message: Stems) -> None:
        """`stated` holds the operands that the message states, and `message` its stems."""
        self._claim, self._run, self._message = claim, run, message
        here = [operand for operand in stated if claim.sentence in operand.stated]
        self._states_a_rate = any(operand.kind is Kind.PERCENT for operand in here)
        self._crowds = log10(len(here) or 1), log10(len(stated) or 1), log10(run.operands or 1)
        self._crowd_of_figures = log10(min(run.operands, run.figures + _OTHER_FIGURES) or 1)
        self._size = log10(max(run.figures / _LARGE_RUN, 1))
        self._terms: dict[Operand, Term] = {}
        self._cued: dict[tuple[Operation, bool], Signs] = {}

    def term(self, operand: Operand) -> Term:
        if (term := self._terms.get(operand)) is None:
            found = self._of_place(operand) + self._of_naming(operand)
            if self._size:
                found.append((signs.LARGE_RUN, self._size))
            value = self._claim.value_of(operand)
            term = self._terms[operand] = Term(
                value, operand.kind, (operand,), "{}", found, signs.points(found)
            )
        return term

    def _of_place(self, operand: Operand) -> Signs:
        claim, (in_sentence, in_message, in_run) = self._claim, self._crowds
        if claim.sentence in operand.stated and claim.sentence != SUBJECT:
            return [(signs.STATED_IN_SENTENCE, 1), (signs.CROWDED, in_sentence)]
        if operand.stated:
            # The lines beside a table's row are other rows.
            is_another_row = bool(claim.wording.heading) and operand.row is not None
            is_beside = not is_another_row and any(
                abs(claim.sentence - there) == 1 for there in operand.stated
            )
            return [
                (signs.STATED_BESIDE if is_beside else signs.STATED_ELSEWHERE, 1),
                (signs.CROWDED, in_message),
            ]
        if operand.role not in _OF_DATES:
            in_run = self._crowd_of_figures
        elif operand.record is None and operand.role is Role.BETWEEN_DATES:
            return [(signs.CROWDED, in_run), (signs.UNSTATED_INTERVAL, 1), (signs.BETWEEN_RECORDS, 1)]
        role = _UNSTATED.get(operand.role)
        return [(signs.CROWDED, in_run), (role, 1)] if role else [(signs.CROWDED, in_run)]

    def _of_naming(self, operand: Operand) -> Signs:
        wording, found = self._claim.wording, Signs()
        if operand.row:
            is_named = not operand.row.isdisjoint(wording.sentence_stems)
            if is_named or self._claim.sentence not in operand.stated:
                found.append((signs.ROW_NAMED if is_named else signs.ROW_UNNAMED, 1))
        # The subject of a sentence about "last week" is an earlier figure, whatever its key.
        is_earlier = operand.is_earlier and not _EARLIER.isdisjoint(wording.sentence)
        terms = operand.terms - operand.row if operand.row else operand.terms
        is_a_group = operand.role is Role.GROUP
        if not operand.name.isdisjoint(wording.near_stems) and operand.unit.kind is not Kind.TIME:
            found.append((signs.COUNTED_IN_CLAUSE, 1))
        elif not terms.isdisjoint(wording.near_stems) or (is_a_group and operand.is_cut_short(wording.near)):
            found.append((signs.NAMED_IN_CLAUSE, 1))
        elif (
            is_earlier
            or (is_a_group and operand.is_cut_short(wording.sentence))
            or not terms.isdisjoint(wording.sentence_stems)
        ):
            found.append((signs.NAMED_IN_SENTENCE, 1))
        elif not operand.stated and not terms.isdisjoint(self._message):
            found.append((signs.NAMED_ELSEWHERE, 1))
        elif not operand.stated and operand.role is Role.INSTRUCTION:
            # Instructions are often in English, whatever the language of the message.
            found.append((signs.STRAY_INSTRUCTION, wording.language is Language.EN))
        return found

    def alone(self, operand: Operand) -> Term | None:
        """Returns the number as this total, average or interval, or as this fact in another unit."""
        claim = self._claim
        is_converted = (
            claim.value_of(operand) != abs(operand.value)
            or claim.is_in_parts
            or operand.role is Role.CONVERTED
        )
        sign, cues = _ALONE.get(operand.role, (signs.IS_CONVERTED, Cue.NONE))
        if (sign is signs.IS_CONVERTED and not is_converted) or not sense.can_stand_alone(claim, operand):
            return None
        term = self.term(operand)
        found = [*term.signs, (sign, 1)]
        if cues & claim.cues or (operand.role is Role.CALENDAR and is_prorated(claim)):
            found.append((signs.ALONE_AND_CALLED_FOR, 1))
        elif cues & claim.hints:
            found.append((signs.ALONE_AND_HINTED_AT, 1))
        return term.with_signs(found, signs.points(found))

    def step(self, operation: Operation, first: Term, second: Term, *, is_last: bool) -> Term | None:
        """Returns the operation on two terms, or None where their kinds rule it out."""
        if not sense.can_join(self._claim, operation, first, second):
            return None
        kind = sense.kind_of(self._claim, operation, first, second)
        value = operation.result(first.value, second.value)
        found: Signs = [(_OPERATIONS.get(operation, signs.APPLIES_A_RATE), 1)]
        if is_last:
            is_for_each = first.operands[0].is_a_rate or second.operands[0].is_a_rate
            found += self._of_cues(operation, is_for_each=is_for_each)
        else:
            found += [
                (signs.UNSAID_STEP, 1),
                (_UNSAID.get(operation, signs.UNSAID_STEP), operation in _UNSAID),
            ]
        operands = first.operands + second.operands
        if not _origins(first).isdisjoint(_origins(second)):
            found.append((signs.REUSES_AN_OPERAND, 1))
        if operation.family is Family.APPLYING_A_RATE and not second.operands[0].stated:
            found.append(
                (signs.STRAY_RATE, second.operands[0].terms.isdisjoint(self._claim.wording.sentence_stems))
            )
        are_stated = all(operand.stated for operand in operands)
        found.append((signs.ALL_STATED, is_last and are_stated))
        if are_stated and all(self._claim.sentence in operand.stated for operand in operands):
            found.append((signs.BOTH_IN_SENTENCE, 1))
        elif all(operand.role is Role.INSTRUCTION for operand in operands):
            # They may hold a price list.
            found.append((signs.BOTH_IN_INSTRUCTIONS, kind is not Kind.MONEY))
        direction = 0
        if operation.family in (Family.ADDING, Family.COMPARING):
            found += _of_likeness(operation, first, second)
            direction = _direction(operation, first, second)
        elif operation.family is not Family.APPLYING_A_RATE:
            found += _of_scaling(operation, first, second)
        if operation is operations.SHARE and value > 100:
            found.append((signs.SHARE_OVER_THE_WHOLE, 1))
        written = operation.written.format(_bracketed(first), _bracketed(second))
        total = first.points + second.points + signs.points(found)
        return Term(
            value, kind, operands, written, first.signs + second.signs + found, total, operation, direction
        )

    def run_total(self, terms: Sequence[Term], *, is_all: bool) -> Term:
        """Returns the sum of figures that the message states one after another, as a list's total is."""
        found: Signs = [
            (signs.ADDS_A_RUN, 1),
            (signs.ADDS_ALL_STATED, is_all),
            (signs.LARGE_RUN, 2 * self._size),
        ]
        kind = next((term.kind for term in terms if term.kind), None)
        operands = tuple(term.operands[0] for term in terms)
        written = " + ".join(["{}"] * len(terms))
        return Term(sum(term.value for term in terms), kind, operands, written, found, signs.points(found))

    def stated_total(self, total: Term) -> Term:
        found = total.signs + self._of_cues(operations.SUM)
        return total.with_signs(found, signs.points(found))

    def _of_cues(self, operation: Operation, *, is_for_each: bool = False) -> Signs:
        if (key := (operation, is_for_each)) not in self._cued:
            self._cued[key] = self._read_cues(operation, is_for_each=is_for_each)
        return self._cued[key]

    def _read_cues(self, operation: Operation, *, is_for_each: bool) -> Signs:
        if operation.cues & self._claim.cues:
            return [(signs.CALLED_FOR, 1)]
        if operation.cues & self._claim.hints:
            return [(signs.HINTED_AT, 1)]
        # Two prices for each make a third, whose "each" calls for nothing.
        cues = self._claim.cues & ~(Cue.EACH | Cue.PRODUCT) if is_for_each else self._claim.cues
        return [(signs.ANOTHER_CALLED_FOR, 1)] if cues else []

    def of_result(self, result: Term, *, is_exact: bool = False) -> Signs | None:
        """Returns the signs of a result against the number, or None where the number cannot be it."""
        claim, kind = self._claim, self._claim.unit.kind
        if not (
            sense.can_be_written_as(claim, result)
            and sense.is_called_for(claim, result, is_large_run=self._size > 0)
        ):
            return None
        if sense.misses_its_yardstick(claim, result, has_earlier=self._run.has_earlier):
            return None
        if self._states_a_rate and sense.applies_another_rate(claim, result):
            return None
        found = Signs()
        if kind is not None and result.kind is kind:
            found.append((signs.RIGHT_KIND, 1))
        elif result.kind is not None and not {kind, result.kind} <= set(LOOSE) and not claim.wording.heading:
            found.append((signs.OTHER_KIND, 1))
        nouns = claim.wording.nouns
        if kind in LOOSE and any(nouns & operand.terms or nouns & operand.per for operand in result.operands):
            found.append((signs.NOUN_NAMES_AN_OPERAND, 1))
        elif kind in LOOSE and nouns & self._run.vocabulary:
            if len(result.operands) > 1 and not result.has(signs.CALLED_FOR):
                # "999 calls" is about `calls`, whatever else gives 999.
                return None
            found.append((signs.NOUN_NAMES_ANOTHER_FACT, 1))
        if is_exact or claim.numeral.bound or claim.is_percent:
            return found
        if abs(result.value - claim.value) <= 1e-6:
            found.append((signs.DIVIDES_EVENLY, result.operation is operations.QUOTIENT))
        else:
            found.append((signs.IS_ROUNDED_AFTER_STEPS, len(result.operands) > 2 and claim.numeral.step >= 1))
            if result.operation is operations.QUOTIENT or result.operands[0].role is Role.AVERAGE:
                return [*found, (signs.IS_ROUNDED_QUOTIENT, 1)]
            is_a_count = claim.numeral.step == 1 and claim.numeral.scale == 1
            found.append((signs.IS_ROUNDED_COUNT if is_a_count else signs.IS_ROUNDED, 1))
            found.append((signs.IS_ROUNDED, is_a_count))
        return found

    def of_number(self) -> Signs:
        """Returns the signs that hold for every calculation of the number."""
        claim = self._claim
        return [
            (signs.START, 1),
            (signs.DIGIT, claim.digits),
            (signs.SIGNIFICANT_DIGIT, claim.significant_digits),
            (signs.IS_ESTIMATE, claim.numeral.bound is not None),
            (signs.IS_IN_WORDS, claim.numeral.in_words),
            (signs.IS_PERCENTAGE, claim.is_percent),
            (signs.IS_A_LEVEL, claim.is_a_level),
            (signs.IS_SUSPECT, claim.is_suspect),
        ]

    def of_rivals(self, result: Term, facts: Sequence[Operand]) -> Signs:
        """Returns the signs that the number is one of these facts, got wrong."""
        claim, found = self._claim, set()
        if claim.misquotes_a_figure and not _scales_an_instruction(result):
            found.add(signs.MISQUOTES_A_FIGURE)
        is_called_for = result.has(signs.CALLED_FOR, signs.HINTED_AT)
        subject = claim.wording.nouns if claim.unit.kind in LOOSE else frozenset()
        for fact in facts:
            if fact in result.operands and len(result.operands) == 1:
                continue
            is_named = not fact.name.isdisjoint(subject or claim.wording.near_stems)
            is_named = is_named or bool(fact.row and not fact.row.isdisjoint(claim.wording.sentence_stems))
            is_near = abs(claim.value_of(fact) - claim.value) <= max(
                _NEAR * claim.value, 2 * (claim.value >= 1)
            )
            if is_named and not claim.cues and fact.row is None:
                found.add(signs.NAMES_AN_UNSTATED_FACT)
            if is_near and fact in result.operands:
                is_adjusted = fact is result.operands[0] or len(result.operands) == 2
                found |= {signs.ADJUSTS_A_NEAR_FACT} if is_adjusted and not is_called_for else set()
            elif is_near and (is_named or fact.unit.kind in (None, claim.unit.kind)):
                found.add(signs.NAMES_A_NEAR_FACT if is_named else signs.NEAR_AN_UNSTATED_FACT)
        return [(sign, 1) for sign in found]


def _scales_an_instruction(result: Term) -> bool:
    """ "Pet rent is $40 a pet" is worded as "$80 in pet rent" is, and is not misquoted by it."""
    return "×" in result.written and any(operand.role is Role.INSTRUCTION for operand in result.operands)


def _origins(term: Term) -> set[Operand]:
    origins = set(term.operands)
    for operand in term.operands:
        origins.update(operand.parts)
    return origins


def _of_likeness(operation: Operation, first: Term, second: Term) -> Signs:
    """Returns the signs that two terms are such as one would add or compare."""
    left, right, found = first.operands[0], second.operands[0], Signs()
    if first.kind is second.kind and first.kind not in LOOSE:
        found.append((signs.SAME_MEASURE, 1))
    elif first.kind is not second.kind and not {first.kind, second.kind} <= set(LOOSE):
        found.append((signs.MIXED_KINDS, 0.5 if None in (first.kind, second.kind) else 1))
    is_same_thing = bool(left.name & right.name) or (bool(left.column) and left.column == right.column)
    is_a_pair = left.age != right.age or left.is_reference != right.is_reference
    if is_same_thing:
        found.append((signs.SAME_THING, 1))
    elif left.terms & right.terms:
        found.append((signs.SHARE_A_WORD, 1))
    if left.record is not None and left.record == right.record:
        found.append((signs.SAME_RECORD, 1))
    elif left.row is not None and right.row is not None and left.column != right.column:
        found.append((signs.ACROSS_ROWS, 1))
    if (
        is_a_pair
        and operation is not operations.SUM
        and (is_same_thing or left.is_reference or right.is_reference)
    ):
        found.append((signs.AGAINST_ITS_YARDSTICK, 1))
    elif left.age != right.age:
        found.append((signs.ACROSS_PERIODS, 1))
    return found


def _of_scaling(operation: Operation, first: Term, second: Term) -> Signs:
    """Returns the signs that two terms are such as one would multiply or divide."""
    left, right, found = first.operands[0], second.operands[0], Signs()
    # 7,500 words, at "1,000 words an hour".
    is_at_its_pace = operation is operations.QUOTIENT and right.is_a_rate and bool(left.name & right.name)
    if is_at_its_pace or left.per & _things(right) or right.per & _things(left):
        found.append((signs.RATE_TIMES_ITS_COUNT, 1))
    elif right.is_a_rate or (left.is_a_rate and operation is operations.PRODUCT):
        found.append((signs.HAS_A_RATE, 1))
        rate, other = (right, first) if right.is_a_rate else (left, second)
        # "$4 a ticket" fits any count, whatever it is called, and does not fit a number of days.
        found.append((signs.RATE_OF_ANOTHER_THING, bool(rate.per) and other.kind not in LOOSE))
    elif Kind.MONEY not in (first.kind, second.kind):
        found.append((signs.SCALES_A_COUNT, 1))
    if left.record is not None and left.record == right.record:
        found.append((signs.SAME_RECORD, 1))
    elif left.row is not None and right.row is not None:
        found.append((signs.ACROSS_ROWS, 1))
    if left.age != right.age:
        found.append((signs.ACROSS_PERIODS, 1))
    return found


def _things(operand: Operand) -> Stems:
    """Returns the stems of what an operand may count. The days since a visit are no visits."""
    return operand.name if operand.unit.kind is Kind.TIME else operand.name | operand.terms


def _direction(operation: Operation, first: Term, second: Term) -> int:
    """Returns the way that a figure went. Only two periods have one: "down $20" may be any gap."""
    if len(first.operands) > 1 or len(second.operands) > 1:
        return 0
    return operation.sign * first.operands[0].is_later_than(second.operands[0])


def _bracketed(term: Term) -> str:
    return f"({term.written})" if len(term.operands) > 1 else term.written
