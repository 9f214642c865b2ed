"""Searches a run's operands for the calculations that give a number, and picks the likeliest."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import permutations
from math import inf
from operator import attrgetter, itemgetter

from gradeloop.checks.numbers.units import Kind
from gradeloop.checks.numbers.wording import Stems
from gradeloop.checks.numbers.working import signs
from gradeloop.checks.numbers.working.claim import Claim
from gradeloop.checks.numbers.working.constants import constants
from gradeloop.checks.numbers.working.evidence import Evidence, RunShape
from gradeloop.checks.numbers.working.operands import Operand, Role, overlap
from gradeloop.checks.numbers.working.operations import (
    DIFFERENCE,
    INNER,
    OF_AMOUNTS,
    OF_PERCENTAGES,
    PRODUCT,
    SUM,
    Family,
    Operation,
)
from gradeloop.checks.numbers.working.sense import LOOSE, can_follow
from gradeloop.checks.numbers.working.statements import Statements
from gradeloop.checks.numbers.working.terms import Term

# These limits keep each search short, however many facts a run has and however long its message is.
_MAX_ANCHORS = 20
_MAX_PARTNERS = 16
_MAX_SUMMED = 12
_FEW_OPERANDS = 60
# An unsaid step is one whose result the message leaves out: the `a − b` of `(a − b) × c`.
# A calculation with one takes its operands from the likeliest few.
_MAX_IN_STEPS = 10
# Chance gives a shorter number so often that no calculation with an unsaid step could stand.
_DIGITS_FOR_A_STEP, _DIGITS_FOR_TWO_STEPS = 1.0, 2.5
_PRICED = (Kind.MONEY, Kind.PERCENT)
_TINY = 1e-9
# A number that is wrong is as a rule close to the right one, which the likeliest few operands then give.
_CLOSE, _MAX_FOR_CLOSE, _MAX_LEAD = 0.25, 7, 6

# An operation, whether the anchor comes first in it, and the range that the other operand must be in.
_Need = tuple[Operation, bool, float, float]


def _sides(operations: Iterable[Operation], *, is_a_rate: bool) -> list[tuple[Operation, bool]]:
    """Returns each operation with whether the anchor comes first, for each side that it can take."""
    return [
        (operation, is_first)
        for operation in operations
        for is_first in (True, False)
        if is_first or operation not in (SUM, PRODUCT)
        if is_first != is_a_rate or operation.family is not Family.APPLYING_A_RATE
    ]


# By whether the number is a percentage, and whether the anchor is.
_SIDES = {
    (is_percent, is_a_rate): _sides(OF_PERCENTAGES if is_percent else OF_AMOUNTS, is_a_rate=is_a_rate)
    for is_percent in (True, False)
    for is_a_rate in (True, False)
}
_WITHOUT_A_RATE = tuple(
    operation for operation in OF_AMOUNTS if operation.family is not Family.APPLYING_A_RATE
)
_INNER_WITHOUT_A_RATE = tuple(operation for operation in INNER if operation in _WITHOUT_A_RATE)


class _BySize:
    """Operands in the order of their sizes, which are in one number's unit."""

    def __init__(self, operands: Sequence[Operand], claim: Claim) -> None:
        sized = sorted(zip(map(claim.value_of, operands), operands, strict=True), key=itemgetter(0))
        self.sizes = [size for size, _ in sized]
        self.operands = [operand for _, operand in sized]


class Calculator:
    """Works back from a number to the calculations on one run's operands that give it.

    It is not the tool that an assistant calls, which is in `formulas/calculator.py`.
    """

    def __init__(self, operands: Sequence[Operand], vocabulary: Stems) -> None:
        """`vocabulary` holds the stems that the run's facts are named by."""
        self._operands = operands
        roles = [operand.role for operand in operands]
        figures = roles.count(Role.FACT) + roles.count(Role.IN_TEXT)
        has_earlier = any(map(attrgetter("is_earlier"), operands))
        self._shape = RunShape(len(operands), figures, has_earlier, vocabulary)
        self._by_size: dict[tuple[Kind | None, float | None], _BySize] = {}

    def likeliest(self, claim: Claim, statements: Statements) -> Term | None:
        """Returns the calculation with the most points, if it has enough."""
        for results in self.calculations(claim, statements, more_than=0):
            if results:
                return max(results, key=attrgetter("points"))
        return None

    def calculations(
        self, claim: Claim, statements: Statements, *, more_than: float = -inf
    ) -> Iterator[list[Term]]:
        """Yields those that give the number, with more than so many points, the simplest kind first."""
        if (unit := (claim.unit.kind, claim.unit.size)) not in self._by_size:
            self._by_size[unit] = _BySize(self._operands, claim)
        search = _Search(claim, statements, self._shape, self._by_size[unit], self._at_issue(claim))
        for results in search.stages():
            yield [weighed for result in results if result and (weighed := search.weighed(result, more_than))]

    def _at_issue(self, claim: Claim) -> Sequence[Operand]:
        """Returns every operand of a small run, and of a large one those that the sentence names."""
        if len(self._operands) <= _FEW_OPERANDS:
            return self._operands
        named = (self._by_term.get(stem, ()) for stem in sorted(claim.wording.sentence_stems))
        return [operand for group in named if len(group) <= _MAX_ANCHORS for operand in group]

    @cached_property
    def _by_term(self) -> dict[str, list[Operand]]:
        by_term = defaultdict(list)
        for operand in self._operands:
            for term in operand.terms:
                by_term[term].append(operand)
        return by_term


class _Search:
    """The search for one number. Each property is worked out only if a calculation needs it."""

    def __init__(
        self,
        claim: Claim,
        statements: Statements,
        shape: RunShape,
        by_size: _BySize,
        at_issue: Sequence[Operand],
    ) -> None:
        self._claim, self._statements, self._by_size = claim, statements, by_size
        self._stated = statements.around(claim.sentence)
        extra = [*statements.worked_out, *constants(claim)]
        self._extra = [(claim.value_of(operand), operand) for operand in extra]
        self._evidence = Evidence(claim, shape, self._stated, statements.stems)
        candidates = dict.fromkeys([*self._stated, *extra, *at_issue])
        terms = [self._evidence.term(operand) for operand in candidates if operand.value]
        # The likeliest operands. Each calculation starts from one of them.
        self._anchors = sorted(terms, key=attrgetter("points"), reverse=True)[:_MAX_ANCHORS]

    def stages(self) -> Iterator[Iterable[Term | None]]:
        """Yields what gives the number with no operation, then with one, then with unsaid steps."""
        claim, evidence = self._claim, self._evidence
        yield map(evidence.alone, self._within(*claim.window))
        if claim.direction and not claim.value:
            # No change is no rise.
            return
        totals = list(_run_totals(claim, evidence, self._stated))
        stated_totals = [
            evidence.stated_total(total)
            for total in totals
            if claim.holds(total.value) and not overlap(total.operands)
        ]
        yield [*self._of_two(), *stated_totals]
        if claim.digits >= _DIGITS_FOR_A_STEP:
            yield _with_unsaid_steps(claim, evidence, _for_steps(self._anchors), totals)

    def weighed(self, result: Term, more_than: float) -> Term | None:
        """Returns the calculation with all its signs, if the number can be it and it has the points."""
        claim, evidence = self._claim, self._evidence
        if _undoes(claim, result) or (own_fit := evidence.of_result(result)) is None:
            return None
        # What "brings your total to $138" starts from is no rival of it.
        starts = set(map(claim.value_of, result.operands)) if result.has(signs.CALLED_FOR) else set()
        rivals = [rival for value, rival in self._rivals if value not in starts]
        fit = own_fit + evidence.of_number() + evidence.of_rivals(result, rivals)
        # Close numbers can only count against it, and take longest to find.
        if result.points + signs.points(fit) <= more_than:
            return None
        best = max((points for value, points in self._close_numbers if value not in starts), default=-inf)
        lead = best - result.points - signs.points(own_fit)
        fit.append((signs.OUTDONE, min(max(lead, 0), _MAX_LEAD)))
        fit.append((signs.OUTDONE_CLEARLY, min(max(min(lead, best), 0), _MAX_LEAD)))
        points = result.points + signs.points(fit)
        return result.with_signs(result.signs + fit, points) if points > more_than else None

    def _of_two(self) -> Iterator[Term | None]:
        evidence, tried = self._evidence, set()
        for anchor in self._anchors:
            for operation, is_first, low, high in _partners_needed(self._claim, anchor):
                for operand in self._within(low, high):
                    partner = evidence.term(operand)
                    first, second = (anchor, partner) if is_first else (partner, anchor)
                    pair = operation, first.operands, second.operands
                    if operand.value and partner is not anchor and pair not in tried:
                        tried.add(pair)
                        yield evidence.step(operation, first, second, is_last=True)

    def _within(self, low: float, high: float, *, with_extra: bool = True) -> list[Operand]:
        """Returns the operands whose size, in the number's unit, lies between the two."""
        low, high, sizes = low - _TINY, high + _TINY, self._by_size.sizes
        first, end = bisect_left(sizes, low), bisect_right(sizes, high)
        if end - first > _MAX_PARTNERS:
            end = first + _MAX_PARTNERS
        found = self._by_size.operands[first:end]
        for size, operand in self._extra if with_extra else ():
            if low <= size <= high:
                found.append(operand)
        return found

    @cached_property
    def _near(self) -> list[Operand]:
        value, reach = self._claim.value, _reach(self._claim)
        below = self._within(value - reach, value, with_extra=False)
        return below + self._within(value, value + reach, with_extra=False)

    @cached_property
    def _rivals(self) -> list[tuple[float, Operand]]:
        """The figures that the message lacks and that the number may be meant as, with their values."""
        claim = self._claim
        return [
            (value, operand)
            for operand in [term.operands[0] for term in self._anchors] + self._near
            if not operand.stated and _is_a_figure_for(claim, operand) and claim.unit.is_like(operand.unit)
            if not self._statements.writes(value := claim.value_of(operand))
        ]

    @cached_property
    def _close_numbers(self) -> list[tuple[float, float]]:
        """The value and points of each simple calculation of a close number that the message lacks."""
        claim, evidence, reach = self._claim, self._evidence, _reach(self._claim)
        results = [
            evidence.alone(operand) for operand in self._near if self._is_unwritten(claim.value_of(operand))
        ]
        for first, second in permutations(self._anchors[:_MAX_FOR_CLOSE], 2):
            of_amounts = OF_AMOUNTS if second.kind is Kind.PERCENT else _WITHOUT_A_RATE
            for operation in OF_PERCENTAGES if claim.is_percent else of_amounts:
                value = operation.result(first.value, second.value)
                if abs(value - claim.value) <= reach and self._is_unwritten(value):
                    results.append(evidence.step(operation, first, second, is_last=True))
        return [
            (result.value, result.points + signs.points(fit))
            for result in results
            if result and result.direction * claim.direction >= 0
            if (fit := evidence.of_result(result, is_exact=True)) is not None
        ]

    def _is_unwritten(self, value: float) -> bool:
        return not (self._claim.holds(value) or self._statements.writes(value))


def _is_a_figure_for(claim: Claim, operand: Operand) -> bool:
    """Tells whether the message could have meant to state the operand itself."""
    if operand.role is Role.INSTRUCTION:
        is_named = not operand.terms.isdisjoint(claim.wording.sentence_stems - claim.wording.nouns)
        return operand.unit.kind is claim.unit.kind is not None and is_named
    return operand.role is Role.FACT


def _reach(claim: Claim) -> float:
    return max(claim.value * _CLOSE, 2 * float(claim.numeral.step))


def _partners_needed(claim: Claim, anchor: Term) -> list[_Need]:
    """Returns what the other operand must be for each operation on the anchor to give the number."""
    least, most, value = max(claim.window[0], _TINY), claim.window[1], anchor.value
    needs = []
    for operation, is_first in _SIDES[claim.is_percent, anchor.kind is Kind.PERCENT]:
        solve = operation.second_from if is_first else operation.first_from
        try:
            low, high = solve(least, value), solve(most, value)
        except ZeroDivisionError:
            continue
        if high < low:
            low, high = high, low
        if high > 0:
            needs.append((operation, is_first, low, high))
    return needs


def _for_steps(anchors: Sequence[Term]) -> list[Term]:
    """Returns the likeliest few operands. An unstated instruction must be a price or a rate."""
    return [
        term
        for term in anchors
        for operand in term.operands
        if operand.role is not Role.INSTRUCTION or operand.stated or operand.is_a_rate or term.kind in _PRICED
    ][:_MAX_IN_STEPS]


def _with_unsaid_steps(
    claim: Claim, evidence: Evidence, anchors: Sequence[Term], totals: Sequence[Term]
) -> Iterator[Term | None]:
    """Yields each `(a ∘ b) ∘ c` that gives the number, and for a long one each `a × b ± c × d`."""
    inner = sorted(_inner_steps(anchors), key=itemgetter(0))
    sizes = [step[0] for step in inner]

    def between(low: float, high: float, only: Operation | None = None) -> list[Term]:
        start = bisect_left(sizes, low - _TINY)
        if start == len(sizes) or sizes[start] > high + _TINY:
            return []
        return [
            term
            for size, operation, first, second in inner[start : start + _MAX_PARTNERS]
            if size <= high + _TINY and only in (None, operation)
            if (term := evidence.step(operation, first, second, is_last=False))
        ]

    for anchor in anchors:
        for operation, is_first, low, high in _partners_needed(claim, anchor):
            terms = between(low, high)
            if totals:
                terms += [total for total in totals if low <= total.value <= high]
            for term in terms:
                if can_follow(operation, anchor, term, is_first=not is_first):
                    yield evidence.step(
                        operation, *((anchor, term) if is_first else (term, anchor)), is_last=True
                    )
    if claim.digits < _DIGITS_FOR_TWO_STEPS or claim.is_percent:
        return
    for value, operation, first, second in inner:
        if operation is PRODUCT:
            for outer, needed in ((SUM, claim.value - value), (DIFFERENCE, value - claim.value)):
                for other in between(needed, needed, PRODUCT):
                    if product := evidence.step(PRODUCT, first, second, is_last=False):
                        yield evidence.step(outer, product, other, is_last=True)


def _inner_steps(anchors: Sequence[Term]) -> Iterator[tuple[float, Operation, Term, Term]]:
    """Yields each result above zero of an operation on two anchors, with what gives it."""
    for (first_place, first), (second_place, second) in permutations(enumerate(anchors), 2):
        for operation in INNER if second.kind is Kind.PERCENT else _INNER_WITHOUT_A_RATE:
            is_repeated = first_place > second_place and (operation is SUM or operation is PRODUCT)
            if not is_repeated and (value := operation.result(first.value, second.value)) > _TINY:
                yield value, operation, first, second


def _run_totals(claim: Claim, evidence: Evidence, stated: Sequence[Operand]) -> Iterator[Term]:
    """Yields the sum of each run of three or more like figures that the message states."""
    if len(stated) < 3:
        return
    terms = [
        term
        for term in map(evidence.term, stated)
        if term.kind is not Kind.PERCENT and not claim.holds(term.value)
        if term.kind or term.operands[0].role is not Role.IN_TEXT
        if claim.unit.kind in (None, Kind.COUNT, Kind.PERCENT) or claim.unit.kind is term.kind
    ][-_MAX_SUMMED:]
    for start in range(len(terms)):
        for end in range(start + 3, len(terms) + 1):
            # What is no list does not become one with more figures.
            if not _are_a_list(terms[start:end]):
                break
            yield evidence.run_total(terms[start:end], is_all=end - start == len(terms))


def _are_a_list(terms: Sequence[Term]) -> bool:
    """Tells whether the figures are of one measure, one column or one record."""
    kinds, operands = {term.kind for term in terms}, [term.operands[0] for term in terms]
    if len(kinds) == 1 and kinds.isdisjoint(LOOSE):
        return True
    is_one_place = (
        len({operand.column for operand in operands}) == 1
        or len({operand.record for operand in operands}) == 1
    )
    return kinds <= set(LOOSE) and is_one_place


def _undoes(claim: Claim, result: Term) -> bool:
    """Tells whether the calculation would only give back a figure that it starts from."""
    return len(result.operands) > 1 and any(
        claim.holds(claim.value_of(part)) for operand in result.operands for part in operand.parts
    )
