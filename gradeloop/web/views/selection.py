"""Counts runs together with the filter that lists them, so that every figure leads to exactly its runs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

from gradeloop.display.labels import Outcome
from gradeloop.records.results import FailureReason, Verdict, check_in
from gradeloop.reporting.filters import runs_address
from gradeloop.reporting.funnel import CHECK_FAILURES, CHECKED, JUDGED
from gradeloop.stats.rates import Rate
from gradeloop.store.runs.search import RunFilter
from gradeloop.store.runs.tallies import Tally, fitting

# Nothing is wrong with the judge: these runs were never meant for it, or cannot be put to it.
_NOT_FOR_THE_JUDGE = {FailureReason.NO_JUDGE, FailureReason.NO_CRITERIA} | {
    reason for reason in FailureReason if not reason.is_retryable
}
_BY_VERDICT = {
    Verdict.FAIL: Outcome.FAILED_BY_JUDGE,
    Verdict.HARNESS_BROKEN: Outcome.UNSEEN,
    Verdict.PASS: Outcome.PASSED,
    Verdict.SILENT: Outcome.SILENT,
    None: Outcome.UNGRADED,
}


class Period(NamedTuple):
    """Whole days in UTC, with both ends."""

    first: date
    last: date

    @classmethod
    def ending(cls, last: date, days: int) -> "Period":
        return cls(date.fromordinal(max(1, last.toordinal() - days + 1)), last)

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def end(self) -> datetime:
        """The first moment after it."""
        return datetime.combine(self.last + timedelta(days=1), time.min, UTC)


@cache
def _outcome(verdict: Verdict | None, reason: str | None, captured: bool) -> Outcome:
    if verdict in CHECK_FAILURES:
        return Outcome.FAILED_CHECKS if captured else Outcome.CRASHED
    if verdict is Verdict.NOT_JUDGED:
        return Outcome.CHECKS_ONLY if reason in _NOT_FOR_THE_JUDGE else Outcome.WAITING
    return _BY_VERDICT[verdict]


@dataclass(frozen=True)
class Selection:
    wanted: RunFilter
    tallies: Sequence[Tally]

    @cached_property
    def count(self) -> int:
        return sum(tally.runs for tally in self.tallies)

    def __bool__(self) -> bool:
        return self.count > 0

    @property
    def address(self) -> str:
        return runs_address(self.wanted)

    @property
    def last_day(self) -> date | None:
        return max((tally.day for tally in self.tallies), default=None)

    def where(self, **parts: Any) -> Self:
        """Returns the runs that also meet these parts of a `RunFilter`, which must be about their grading."""
        narrowed = replace(self.wanted, **parts)
        return type(self)(narrowed, fitting(self.tallies, narrowed))

    def with_verdicts(self, verdicts: Collection[Verdict]) -> Self:
        return self.where(verdicts=tuple(sorted(verdicts)))

    def during(self, period: Period) -> Self:
        first, last = period
        inside = [tally for tally in self.tallies if first <= tally.day <= last]
        return self._dated(period, inside)

    def before(self, day: date) -> Self:
        earlier = [tally for tally in self.tallies if tally.day < day]
        return type(self)(replace(self.wanted, until=datetime.combine(day, time.min, UTC)), earlier)

    def in_steps(self, period: Period, days: int) -> Iterator[tuple[Period, Self]]:
        """Yields the period in parts of so many days, oldest first. The first may be shorter."""
        by_step = defaultdict(list)
        for tally in self.during(period).tallies:
            by_step[(period.last - tally.day).days // days].append(tally)
        for step in range((period.days - 1) // days, -1, -1):
            first, last = Period.ending(period.last - timedelta(days=step * days), days)
            part = Period(max(first, period.first), last)
            yield part, self._dated(part, by_step[step])

    def _dated(self, period: Period, tallies: Sequence[Tally]) -> Self:
        since = datetime.combine(period.first, time.min, UTC)
        return type(self)(replace(self.wanted, since=since, until=period.end), tallies)

    @cached_property
    def checked(self) -> Self:
        """The runs that have a verdict on their work, crashes included."""
        return self.with_verdicts(CHECKED)

    @cached_property
    def judged(self) -> Self:
        return self.with_verdicts(JUDGED)

    @cached_property
    def failed(self) -> Self:
        """The runs that failed in any way."""
        return self.with_verdicts({*CHECK_FAILURES, Verdict.FAIL})

    @cached_property
    def _tallies_by_outcome(self) -> dict[Outcome, list[Tally]]:
        groups = defaultdict(list)
        for tally in self.tallies:
            groups[_outcome(tally.verdict, tally.reason, tally.captured)].append(tally)
        return groups

    @cached_property
    def counts(self) -> Counter[Outcome]:
        groups = self._tallies_by_outcome.items()
        return Counter({outcome: sum(tally.runs for tally in alike) for outcome, alike in groups})

    @cached_property
    def by_outcome(self) -> dict[Outcome, Self]:
        """The runs of each outcome that has any, the worst first."""
        return {outcome: self._with_outcome(outcome) for outcome in Outcome if self.counts[outcome]}

    def _with_outcome(self, outcome: Outcome) -> Self:
        alike = self._tallies_by_outcome[outcome]
        found = self.where(verdicts=tuple(sorted({tally.verdict for tally in alike}, key=str)))
        if found.count == self.counts[outcome]:
            return found
        # Another outcome has the same verdict.
        if outcome in (Outcome.CRASHED, Outcome.FAILED_CHECKS):
            return found.where(captured=outcome is Outcome.FAILED_CHECKS)
        return found.where(reasons=tuple(sorted({tally.reason or "" for tally in alike})))

    def commonest_faults(self, limit: int) -> list[tuple[str, Self]]:
        """Returns the labels that count against the most runs, each with those runs."""
        runs: Counter[str] = Counter()
        for tally in self.failed.tallies:
            for label in tally.checks:
                runs[label] += tally.runs
        counting = sorted(
            (label for label in runs if check_in(label) == label), key=lambda label: (-runs[label], label)
        )
        return [(label, self.where(fault=label)) for label in counting[:limit]]

    def check_failures(self) -> dict[str | None, "Share"]:
        """Returns the checks' rate under each set of checks and settings."""
        bases = dict.fromkeys(tally.basis for tally in self.checked.tallies)
        return {basis: _share(self.checked.where(basis=basis), CHECK_FAILURES) for basis in bases}

    def judge_failures(self) -> dict[str | None, "Share"]:
        """Returns the judge's rate under each pin."""
        pins = dict.fromkeys(tally.pin for tally in self.judged.tallies)
        return {pin: _share(self.judged.where(pin=pin), {Verdict.FAIL}) for pin in pins}


class Share(NamedTuple):
    """A failure rate, with its failing runs where a page can list them."""

    rate: Rate
    failures: Selection | None = None


def _share(runs: Selection, against: Collection[Verdict]) -> Share:
    failures = runs.with_verdicts(against)
    return Share(Rate(failures.count, runs.count), failures)
