"""Decides which facts a numeral could stand for."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import NamedTuple

from gradeloop.checks.numbers.types import Bound, Fact, Numeral, Origin
from gradeloop.checks.text.patterns import Pattern

# With this many facts to choose from, nothing more can be told about a numeral.
CROWD = 64

# 24 is "about 20", though it is more than a tenth away.
_SMALL_TENS, _NEAREST_TEN = (10, 20, 30), Decimal(4)
_TENTH = Decimal("0.1")
_MAX_SHARE = 10
# Nobody writes "over 70" for 7,000, so one large fact does not excuse every such claim.
_OVER_FACTOR, _OVER_REACH = 10, 100
# Else 8.9, read as a share of 890%, would make "over 89%" true.
_OVER_PERCENT_FACTOR = 2
_LABEL = Pattern(r"(?: (?<![A-Za-z]) (?i: id | timestamp | phone | zip | version ) | Id | Timestamp ) $")
_DATE_KEY = Pattern(r"(?: ^ | \. ) \d{4} [\d-]* $")
_REDUCTION = Pattern(
    r"""(?i: discount | refund | credit | coupon | saving | fee | cost | expense | debit | loss | lost
           | drop | declin | decreas | reduc | churn | cancel
           | rabatt | descuento | remise | verlust | pérdida | perte )"""
)


class _Window(NamedTuple):
    low: Decimal
    high: Decimal
    # Whether `high` itself is inside.
    closed: bool = True


class _Ordered:
    """Facts by a size, so that a numeral finds its own among thousands at once."""

    def __init__(self, sized: Iterable[tuple[Decimal, Fact]]) -> None:
        ordered = sorted(sized, key=itemgetter(0))
        self._sizes = [size for size, _ in ordered]
        self._facts = [fact for _, fact in ordered]

    def within(self, window: _Window) -> list[Fact]:
        first = bisect_left(self._sizes, window.low)
        last = (bisect_right if window.closed else bisect_left)(self._sizes, window.high)
        return self._facts[first : min(last, first + CROWD)]


class FactSet:
    """A run's counted set. Signs are left aside, as a change of -3 may be written "down 3"."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self.facts = facts
        self._plain = _Ordered((fact.value.copy_abs(), fact) for fact in facts)

    @cached_property
    def _shares(self) -> _Ordered:
        """A share of 0.22 may be written 22%. A count of 9 is not 900%."""
        # In a series that runs from 0.9 to 38, the 0.9 is no share either.
        too_large = {
            _series(fact)
            for fact in self.facts
            if fact.origin is Origin.VALUE and abs(fact.value) > _MAX_SHARE
        }
        return _Ordered(
            (abs(fact.value) * 100, fact)
            for fact in self.facts
            if not (fact.is_percent or fact.is_standing or _series(fact) in too_large)
            and (fact.value != fact.value.to_integral() or (fact.value == 1 and fact.origin is Origin.VALUE))
        )

    @cached_property
    def _quantities(self) -> _Ordered:
        """Dates, ids and the digits in keys have no size, so they make no bound or estimate true."""
        return _Ordered(
            (fact.value.copy_abs(), fact)
            for fact in self.facts
            if not (fact.in_date or fact.origin is Origin.IN_KEY or fact.is_standing or is_identifier(fact))
        )

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(fact.keys[-1].lower() for fact in self.facts if fact.keys)

    def shown_by(self, numeral: Numeral) -> list[Fact]:
        """The facts that equal it, or that give it when rounded or cut to its last digit."""
        found = []
        for value, step in _readings(numeral):
            found += self._within(self._plain, _Window(value - step / 2, value + step, closed=False), numeral)
        return found

    def bounded_by(self, numeral: Numeral, bound: Bound) -> list[Fact]:
        """The facts that make "over 70" or "about 40" true, with the edge itself."""
        windows = [_bound_window(bound, *reading, percent=numeral.percent) for reading in _readings(numeral)]
        return [fact for window in windows for fact in self._within(self._quantities, window, numeral)]

    def between(self, low: Decimal, high: Decimal) -> list[Fact]:
        return self._quantities.within(_Window(low, high))

    def spanned_by(self, low: Numeral, high: Numeral) -> list[Fact]:
        """The facts inside a range that is plainly an estimate, as "40-50" is for 41."""
        is_estimate = _is_round(low.value) and _is_round(high.value) and high.value <= 2 * low.value
        return self._within(self._quantities, _Window(low.value, high.value), high) if is_estimate else []

    def _within(self, plain: _Ordered, window: _Window, numeral: Numeral) -> list[Fact]:
        found = plain.within(window)
        return found + self._shares.within(window) if numeral.percent else found


def is_identifier(fact: Fact) -> bool:
    """Tells whether the fact says which one, and not how many or how much."""
    return _is_a_label(fact.path)


@lru_cache(maxsize=4096)
def _is_a_label(path: str) -> bool:
    return bool(_LABEL.search(path))


def agrees_in_sign(numeral: Numeral, fact: Fact) -> bool:
    """A written sign must be the fact's, unless the fact's name holds the minus: a discount, a loss."""
    if numeral.sign * fact.value >= 0:
        return True
    if numeral.sign > 0 or fact.is_change:
        return False
    return fact.origin is Origin.IN_TEXT or bool(_REDUCTION.search(fact.path))


def _series(fact: Fact) -> str:
    """The same for figures that only a date tells apart: `sales.2026-03` and `sales.2026-04`."""
    return _DATE_KEY.compiled.sub(".", fact.path)


def _readings(numeral: Numeral) -> list[tuple[Decimal, Decimal]]:
    first = numeral.value, numeral.step
    return [first, numeral.other_reading] if numeral.other_reading else [first]


def _is_round(value: Decimal) -> bool:
    return int(value) % 5 == 0 and value == int(value)


def _bound_window(bound: Bound, value: Decimal, step: Decimal, *, percent: bool) -> _Window:
    if bound in (Bound.OVER, Bound.AT_LEAST):
        factor = _OVER_PERCENT_FACTOR if percent else _OVER_FACTOR
        return _Window(value, max(value * factor, Decimal(_OVER_REACH)))
    if bound in (Bound.UNDER, Bound.AT_MOST):
        return _Window(Decimal(0), value)
    reach = slack(value, step)
    return _Window(value - reach, value if bound is Bound.NEARLY else value + reach)


def slack(estimate: Decimal, step: Decimal) -> Decimal:
    """The rounder an estimate, the more it covers, up to a tenth: 1 for 42, 4 for 40, 50 for 1,250."""
    if estimate in _SMALL_TENS:
        return _NEAREST_TEN
    # The zero of "4.10" is a digit that was measured.
    _, digits, exponent = (estimate if step < _TENTH else estimate.normalize()).as_tuple()
    grain = Decimal(5 if digits[-1] == 5 else 1).scaleb(int(exponent))
    return min(grain, estimate / 10)
