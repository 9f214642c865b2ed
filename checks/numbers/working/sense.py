"""Rules out the calculations that make no sense, whatever number they give: minutes less visits, or a price
times a price. `evidence.py` weighs those that are left.
"""

from gradeloop.checks.numbers.types import Language
from gradeloop.checks.numbers.units import Kind, same_currency, unit_of_key
from gradeloop.checks.numbers.wording import stems_of
from gradeloop.checks.numbers.working import operations, signs
from gradeloop.checks.numbers.working.claim import Claim
from gradeloop.checks.numbers.working.constants import names_a_period
from gradeloop.checks.numbers.working.cues import Cue
from gradeloop.checks.numbers.working.operands import REFERENCE_WORDS, Operand, Role, overlap
from gradeloop.checks.numbers.working.operations import Family, Operation
from gradeloop.checks.numbers.working.signs import Sign
from gradeloop.checks.numbers.working.terms import Term
from gradeloop.checks.text.patterns import Pattern
from gradeloop.core.text import word_set

# The kinds of a bare number, and of one that counts things.
LOOSE = (None, Kind.COUNT)
_EARLIER = word_set("last previous prior yesterday vorwoche vormonat vorjahr anterior")
_POINTS = word_set("points point pts pt pp punkte prozentpunkte puntos")
_WORKING_DAYS = word_set("business working werktage werktagen arbeitstage arbeitstagen habiles ouvres")
_OF_ANY_GOAL = stems_of(("daily", "monthly", "annual", "yearly", *REFERENCE_WORDS), Language.EN)
_SCORE = Pattern(r"\d [-–] \# | \# [-–] \d")
_INTERVALS = (Role.FROM_NOW, Role.BETWEEN_DATES)
_KNOWN_TO_ALL = (Role.INSTRUCTION, Role.CONSTANT, Role.CALENDAR)
# The significant digits from which chance seldom gives a number: 123, and not 120.
_LONG = 2.0
# Those from which words that call for the calculation are enough: 4,800 or 47, and not 50.
_TELLING = 1.4
_BEFORE_A_LIST = 30
_GO_TOGETHER = (signs.RATE_TIMES_ITS_COUNT, signs.AGAINST_ITS_YARDSTICK)
_WORDED = (signs.CALLED_FOR, signs.HINTED_AT)
_NAMED = (signs.COUNTED_IN_CLAUSE, signs.NAMED_IN_CLAUSE, signs.NAMED_IN_SENTENCE, signs.ROW_NAMED)
_IN_SENTENCE = (*_NAMED, signs.STATED_IN_SENTENCE)
_IN_PLAY = (*_IN_SENTENCE, signs.STATED_BESIDE, signs.STATED_ELSEWHERE, signs.NAMED_ELSEWHERE)
_RELATED = (
    *(signs.SAME_THING, signs.SAME_MEASURE, signs.HAS_A_RATE, signs.APPLIES_A_RATE),
    *(signs.BOTH_IN_SENTENCE, signs.ADDS_A_RUN),
)


def can_join(claim: Claim, operation: Operation, first: Term, second: Term) -> bool:
    """Tells whether anyone would do this operation on these two terms."""
    if not (_can_take_part(operation, first, second) and _can_take_part(operation, second, first)):
        return False
    if not (_is_about_this_run(first) or _is_about_this_run(second)):
        return False
    kinds = first.kind, second.kind
    match operation.family:
        case Family.ADDING:
            is_a_change = first.kind is Kind.PERCENT and (
                first.operands[0].is_change or second.operands[0].is_change
            )
            is_a_sum = operation is operations.SUM and {first.operation, second.operation} <= {
                None,
                operation,
            }
            overlaps = is_a_sum and overlap((*first.operands, *second.operands))
            return _are_of_one_kind(first, second) and not (is_a_change or overlaps)
        case Family.COMPARING:
            return _are_of_one_kind(first, second) and _can_compare(claim, operation, first, second)
        case Family.APPLYING_A_RATE:
            is_applied_twice = second.operands[0] in first.operands
            is_of_an_amount = first.kind is not Kind.PERCENT and second.kind is Kind.PERCENT
            return is_of_an_amount and _is_a_rate(second) and not is_applied_twice
        case Family.PRODUCT:
            is_by_one = 1 in (first.value, second.value)
            return Kind.PERCENT not in kinds and kinds != (Kind.MONEY, Kind.MONEY) and not is_by_one
    is_by_money = second.kind is Kind.MONEY and first.kind not in (None, Kind.MONEY)
    return Kind.PERCENT not in kinds and not is_by_money and second.value != 1


def kind_of(claim: Claim, operation: Operation, first: Term, second: Term) -> Kind | None:
    """Returns the kind of an operation's result."""
    kinds = first.kind, second.kind
    match operation.family:
        case Family.ADDING:
            return first.kind or second.kind
        case Family.COMPARING:
            return Kind.PERCENT
        case Family.APPLYING_A_RATE:
            return first.kind
    # "225 meals", for $75 where a dollar gives "3 meals".
    nouns = claim.wording.nouns if claim.unit.kind in LOOSE else frozenset()
    named = [term.operands[0] for term in (first, second) if term.kind in LOOSE]
    if any(nouns & rate.name and (rate.is_a_rate or rate.role is not Role.FACT) for rate in named):
        return Kind.COUNT
    if operation is operations.PRODUCT:
        if Kind.MONEY in kinds:
            return Kind.MONEY
        # "2 kW × 3 hours" is neither.
        return None if None in kinds or Kind.COUNT not in kinds else kinds[kinds[0] is Kind.COUNT]
    if second.kind is Kind.MONEY or (first.kind is second.kind and first.kind is not None):
        return Kind.COUNT
    return first.kind if first.kind is Kind.MONEY or second.kind is Kind.COUNT else None


def can_follow(operation: Operation, anchor: Term, unsaid: Term, *, is_first: bool) -> bool:
    """Tells whether people do this to a result that they have not written down, which is first or second."""
    before = unsaid.operation.family if unsaid.operation else Family.ADDING
    families = {operation.family, before}
    if anchor.operands[0] in unsaid.operands and (
        families == {Family.ADDING} or families <= {Family.PRODUCT, Family.QUOTIENT}
    ):
        # "(a + b) − a" is only b again.
        return False
    match operation.family:
        case Family.COMPARING:
            return before is Family.ADDING
        case Family.QUOTIENT:
            return before is Family.ADDING or (is_first and before is not Family.QUOTIENT)
        case Family.APPLYING_A_RATE:
            return is_first and before is not Family.QUOTIENT
        case Family.ADDING:
            return before is not Family.QUOTIENT or round(unsaid.value, 2) == round(unsaid.value, 6)
    return True


def can_stand_alone(claim: Claim, operand: Operand) -> bool:
    """Tells whether the number can be this operand itself."""
    wording = claim.wording
    if operand.role is Role.INSTRUCTION:
        return not operand.terms.isdisjoint(wording.sentence_stems - wording.nouns)
    if operand.role in (Role.CALENDAR, Role.CONSTANT):
        # "10 of 30 days" has its unit once.
        is_a_part = claim.unit.kind is None and operand.role is Role.CALENDAR and "days" in wording.sentence
        return names_a_period(claim, operand) and (is_a_part or operand.can_be_stated_in(claim.unit))
    if operand.role not in _INTERVALS:
        return True
    if operand.role is Role.FROM_NOW and operand.is_business_days == _WORKING_DAYS.isdisjoint(wording.near):
        return False
    if operand.role is Role.BETWEEN_DATES and operand.record is None and Cue.FROM_NOW in claim.cues:
        return False
    if claim.unit.kind is None:
        # "45 minutes sooner, though still 55 behind" has its unit once, and "day 32 of 45" has it first.
        sizes = {unit_of_key(f"{word}s").size or unit_of_key(word).size for word in wording.sentence}
        return operand.unit.size in sizes and bool(wording.heading or not wording.counted or claim.cues)
    return operand.can_be_stated_in(claim.unit)


def can_be_written_as(claim: Claim, result: Term) -> bool:
    """Tells whether the result can be of the number's kind, and in its currency."""
    kind = claim.unit.kind
    if (
        claim.numeral.in_range
        and kind is None
        and _SCORE.search(f"{claim.wording.left[-3:]}#{claim.wording.right[:3]}")
    ):
        # A score, such as "4-3".
        return False
    if claim.is_percent or result.kind is Kind.PERCENT:
        is_in_points = not _POINTS.isdisjoint(claim.wording.sentence if kind is None else ())
        return result.kind is Kind.PERCENT and (claim.is_percent or is_in_points)
    if Kind.MONEY in (kind, result.kind) and None not in (kind, result.kind) and kind is not result.kind:
        return False
    if kind is not Kind.MONEY:
        # A message that gives one amount its currency gives it to the next, unless a table's heading does.
        has_signs = any(Kind.MONEY in operand.written_in for operand in result.operands)
        return not (result.kind is Kind.MONEY and has_signs) or bool(claim.wording.heading)
    if all(
        operand.kind not in (None, Kind.MONEY) or operand.role is Role.CONSTANT for operand in result.operands
    ):
        return False
    is_scaled = result.operation in (operations.PRODUCT, operations.QUOTIENT)
    return (is_scaled and any(operand.is_an_exchange_rate for operand in result.operands)) or all(
        same_currency(claim.unit.currency, operand.unit.currency) for operand in result.operands
    )


def is_called_for(claim: Claim, result: Term, *, is_large_run: bool) -> bool:
    """Tells whether the message gives any reason for this calculation.

    With 41 calls, 9 booked and 6 who showed, "15 new patients" gives none. Among a large run's figures some
    calculation gives any number, so there each operand must be at hand too.
    """
    found = {sign for sign, times in result.signs if times}
    is_worded = not found.isdisjoint(_WORDED)
    if len(result.operands) == 1:
        return _is_called_for_alone(claim, result, found)
    if claim.is_suspect and signs.CALLED_FOR not in found and signs.RATE_TIMES_ITS_COUNT not in found:
        return False
    if not found.isdisjoint(_GO_TOGETHER):
        return not is_large_run or not found.isdisjoint(_IN_SENTENCE)
    if is_large_run and not (
        all(_is_at_hand(claim, operand) for operand in result.operands) and _is_usual(found)
    ):
        return False
    if signs.SCALES_A_COUNT in found and not _is_scaled_in_words(claim, found):
        return False
    is_added = result.operation is None or result.operation.family is Family.ADDING
    if is_added and claim.unit.kind is Kind.COUNT and not (is_worded or signs.SAME_THING in found):
        return False
    is_far_fetched = signs.UNSAID_STEP in found and claim.unit.kind in LOOSE
    if claim.significant_digits >= _LONG and not (is_large_run or is_far_fetched):
        return True
    is_telling = claim.significant_digits >= _TELLING and signs.CALLED_FOR in found and not is_large_run
    is_in_play = is_telling or not found.isdisjoint(_IN_PLAY)
    if not is_added or (claim.unit.kind not in LOOSE and result.kind is claim.unit.kind and not is_large_run):
        return is_in_play
    are_stated = all(operand.stated for operand in result.operands) and not is_large_run
    return are_stated or (is_in_play and (is_worded or signs.SAME_THING in found))


def misses_its_yardstick(claim: Claim, result: Term, *, has_earlier: bool) -> bool:
    """Tells whether the words compare two periods, and the calculation does not: "3 more than last week"."""
    if result.operation is not operations.DIFFERENCE or len(result.operands) != 2:
        return False
    first, second = result.operands
    if first.is_later_than(second) or first.is_reference or second.is_reference or not has_earlier:
        return False
    is_one_thing = bool(first.name & second.name) or Role.WORKED_OUT in (first.role, second.role)
    return not is_one_thing and (bool(claim.movement) or not _EARLIER.isdisjoint(claim.wording.after))


def applies_another_rate(claim: Claim, result: Term) -> bool:
    """Tells whether every rate that gives an amount is one that the message does not state."""
    rates = [operand for operand in result.operands if operand.kind is Kind.PERCENT]
    return not claim.is_percent and bool(rates) and not any(rate.stated for rate in rates)


def _is_called_for_alone(claim: Claim, result: Term, found: set[Sign]) -> bool:
    """Tells whether the words speak of a list's total, its average or one of its groups."""
    operand = result.operands[0]
    if operand.role not in (Role.GROUP, Role.TOTAL, Role.AVERAGE, Role.LINE) or not found.isdisjoint(_NAMED):
        return True
    if claim.is_suspect or operand.role is Role.GROUP:
        return signs.ALONE_AND_CALLED_FOR in found and operand.role is not Role.GROUP
    if claim.unit.kind not in LOOSE:
        return True
    # "35 on site: 12 joiners, 8 fitters…" lists its parts.
    is_listed = ":" in claim.wording.right[:_BEFORE_A_LIST] or bool(claim.wording.heading)
    is_telling = claim.significant_digits >= _TELLING and (bool(operand.column) or not claim.wording.nouns)
    return signs.LARGE_RUN not in found and (signs.ALONE_AND_CALLED_FOR in found or is_listed or is_telling)


def _is_at_hand(claim: Claim, operand: Operand) -> bool:
    is_near = any(abs(claim.sentence - sentence) <= 1 for sentence in operand.stated)
    is_listed = bool(operand.stated) and operand.row is not None and claim.unit.kind is Kind.MONEY
    naming = operand.row if operand.row is not None else operand.name
    return (
        is_near
        or is_listed
        or operand.role is Role.CONSTANT
        or not naming.isdisjoint(claim.wording.sentence_stems)
    )


def _is_usual(found: set[Sign]) -> bool:
    """Tells whether the operands are such as one adds, compares or scales in any trade."""
    return not found.isdisjoint(_RELATED) and signs.UNSAID_STEP not in found


def _is_scaled_in_words(claim: Claim, found: set[Sign]) -> bool:
    """Tells whether the words multiply or divide, as they must where no operand is a price or a rate."""
    cues = Cue.PRODUCT | Cue.EACH | Cue.RATIO
    is_long = claim.significant_digits >= _LONG and claim.unit.kind is None and signs.UNSAID_STEP not in found
    has_unit = claim.unit.kind not in LOOSE or claim.numeral.step < 1 or is_long
    return (
        bool(cues & claim.cues)
        or signs.BOTH_IN_SENTENCE in found
        or (has_unit and signs.SAME_RECORD in found)
    )


def _is_about_this_run(term: Term) -> bool:
    """A figure that every run has is so only where the message states it, or it is a price that is named."""
    for operand in term.operands:
        if operand.stated or operand.role not in _KNOWN_TO_ALL:
            return True
    return term.kind is Kind.MONEY and not term.has(signs.STRAY_INSTRUCTION)


def _are_of_one_kind(first: Term, second: Term) -> bool:
    if first.kind is second.kind:
        return True
    kinds = {first.kind, second.kind}
    if kinds in ({None, Kind.COUNT}, {None, Kind.MONEY}):
        return True
    if Kind.PERCENT in kinds or Kind.MONEY in kinds or kinds.isdisjoint(LOOSE):
        return False
    # A measure says so in its key, as a rule. `goal` may be in minutes, and `visit_goal` is not.
    loose, measure = (first, second) if first.kind in LOOSE else (second, first)
    counted, measured = loose.operands[0], measure.operands[0]
    if loose.kind is Kind.COUNT:
        return bool(counted.name & measured.name) or not set(counted.stated).isdisjoint(measured.stated)
    is_a_goal = len(loose.operands) == 1 and counted.is_reference
    return not is_a_goal or counted.name <= _OF_ANY_GOAL or bool(counted.name & measured.terms)


def _can_compare(claim: Claim, operation: Operation, first: Term, second: Term) -> bool:
    left, right = first.operands[0], second.operands[0]
    if left.unit.per(right.unit) != 1 and left.unit.kind is not Kind.MONEY:
        return False
    if operation is operations.SHARE:
        # "$19K more than our $132K, 14% higher".
        return not claim.direction or right in left.parts
    # A change is measured from the earlier figure, and between two of one thing.
    later = left.is_later_than(right)
    if later < 0 or (not later and operation.sign * claim.direction < 0):
        return False
    is_a_pair = bool(left.name & right.name) or left.column == right.column or right.is_reference
    return (
        is_a_pair
        or bool(left.stated and right.stated)
        or (left.record == right.record and not claim.direction)
    )


def _is_a_rate(term: Term) -> bool:
    """A percentage that the message worked out is one that it has used already."""
    return not term.operands[0].is_change and term.operands[0].role is not Role.WORKED_OUT


def _can_take_part(operation: Operation, term: Term, other: Term) -> bool:
    """Rules out the uses of the calendar that nobody makes without saying so, as it would give any number."""
    operand = term.operands[0]
    if operand.role is Role.FACT:
        return True
    if operand.role is Role.IN_TEXT and (operand.kind is None or not operand.stated):
        # A number in a fact's text may be a model, a season or an address.
        return operand.kind is Kind.MONEY or (operand.kind is not None and operand.kind is other.kind)
    if len(term.operands) > 1 or operand.stated:
        return True
    is_scaling = operation.family in (Family.PRODUCT, Family.QUOTIENT)
    match operand.role:
        case Role.CONSTANT:
            return is_scaling or (operation is operations.DIFFERENCE and operand.value in (1, 100))
        case Role.IN_HOURS:
            return operation is operations.PRODUCT and other.operands[0].is_a_rate
        case Role.CALENDAR:
            return operation is operations.QUOTIENT and other.kind is Kind.MONEY
        case Role.FROM_NOW | Role.BETWEEN_DATES:
            if operand.is_business_days:
                return False
            if is_scaling:
                return (
                    other.kind is Kind.MONEY
                    or other.operands[0].is_a_rate
                    or operation is operations.QUOTIENT
                )
            limit = other.operands[0]
            is_its_limit = limit.role is not Role.INSTRUCTION or bool(
                limit.stated or limit.terms & operand.terms
            )
            return limit.unit.kind is Kind.TIME and limit.role not in _INTERVALS and is_its_limit
    return True
