"""Counts runs for the report, from the stored counts wherever they can answer."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, bindparam, func, select
from sqlmodel import Session, col

from gradeloop.records.results import Verdict, check_in, criterion_in
from gradeloop.store.runs.counts import DAY, SUMS, TRAITS
from gradeloop.store.runs.search import RunFilter
from gradeloop.store.tables import AWAITS_JUDGE, CountRow, FacetRow, RunRow

_COUNTED: tuple[Any, ...] = (func.sum(CountRow.runs), func.sum(CountRow.messages))
_IS_CREDIBLE = col(RunRow.claimed_start).is_(None) | (col(RunRow.claimed_start) <= bindparam("credible"))
_TIMES = (
    select(col(RunRow.started_at))
    .where(col(RunRow.assistant) == bindparam("assistant"), _IS_CREDIBLE)
    .limit(1)
)
_FIRST_FROM = _TIMES.where(col(RunRow.started_at) >= bindparam("time")).order_by(col(RunRow.started_at))
_LAST_UP_TO = _TIMES.where(col(RunRow.started_at) <= bindparam("time")).order_by(
    col(RunRow.started_at).desc()
)


@dataclass(frozen=True, slots=True)
class Tally:
    """A number of runs that are alike in all that a report tells apart."""

    runs: int
    messages: int
    day: date
    captured: bool
    verdict: Verdict | None
    reason: str | None
    checks: tuple[str, ...]
    blind_spot: str | None
    numbers_unchecked: bool
    version: int | None
    pin: str | None
    # The same for runs that went through the same checks, under the same settings.
    basis: str | None = None

    @property
    def findings(self) -> list[str]:
        """The labels in `checks` that are findings, and not unmet criteria."""
        return [label for label in self.checks if criterion_in(label) is None]


def tallies(
    session: Session, assistant: str, since: datetime | None = None, *, days_apart: int | None = None
) -> list[Tally]:
    return tallies_of(session, RunFilter(assistant, since=since), days_apart=days_apart)


def tallies_of(session: Session, wanted: RunFilter, *, days_apart: int | None = None) -> list[Tally]:
    """Counts the runs that fit a filter, but for its text.

    It reads the runs themselves only for feedback, a tag, a recipient or a part of a day.

    With `days_apart`, only so many of the latest days are sure to be told apart. The earlier ones may be
    added up, under the first of them.
    """
    if wanted.feedback or wanted.tags or wanted.recipient or wanted.addressee:
        return _from_runs(session, wanted)
    dates = RunFilter(wanted.assistant, since=wanted.since, until=wanted.until)
    # The counts know only whole days: those from `first` until `end`.
    first = wanted.since and _midnight(wanted.since - timedelta.resolution) + timedelta(days=1)
    end = wanted.until and _midnight(wanted.until)
    if first and end and first > end:
        found = _from_runs(session, dates)
    else:
        # Which days are the latest with runs that fit is known only after filtering.
        apart = days_apart if wanted == dates or days_apart == 0 else None
        found = _from_counts(session, wanted.assistant, first, end, apart)
        if first != wanted.since:
            found += _from_runs(session, replace(dates, until=first))
        if end != wanted.until:
            found += _from_runs(session, replace(dates, since=end))
    return found if wanted == dates else fitting(found, wanted)


def tallies_by_facet(session: Session, wanted: RunFilter, name: str) -> dict[str | None, list[Tally]]:
    """Counts runs for each value of a facet, under None for those that lack it. Days are added up."""
    has_facet = (col(FacetRow.run) == RunRow.key) & (col(FacetRow.name) == name)
    query = (
        select(col(FacetRow.value), *SUMS, func.min(DAY), *TRAITS)
        .outerjoin_from(RunRow, FacetRow, has_facet)
        .where(*wanted.conditions())
        .group_by(col(FacetRow.value), *TRAITS)
    )
    groups: dict[str | None, list[Tally]] = defaultdict(list)
    for value, runs, messages, day, *traits in session.connection().execute(query):
        groups[value].append(Tally(runs, messages, day, *_typed(*traits)))
    return groups


def fitting(counted: Iterable[Tally], wanted: RunFilter) -> list[Tally]:
    """Returns the tallies that meet the parts of a filter that are about grading."""
    # A part at a time, since a page narrows a year of tallies some hundred times, mostly by one part.
    verdicts, reasons = wanted.verdicts, (None, *wanted.reasons)
    found = [tally for tally in counted if tally.verdict in verdicts] if verdicts else list(counted)
    if wanted.check:
        found = [tally for tally in found if tally.checks and wanted.check in checks_in([tally])]
    if wanted.fault:
        found = [tally for tally in found if wanted.fault in tally.checks]
    if wanted.reasons:
        found = [tally for tally in found if tally.reason in reasons]
    for trait in ("version", "captured", "pin", "basis"):
        if (value := getattr(wanted, trait)) is not None:
            found = [tally for tally in found if getattr(tally, trait) == value]
    return found


def checks_in(counted: Iterable[Tally]) -> set[str]:
    """Returns the checks that found something, if only a warning or a false alarm."""
    return {check_in(label) for tally in counted for label in tally.findings}


def _from_runs(session: Session, wanted: RunFilter) -> list[Tally]:
    query = select(*SUMS, DAY, *TRAITS, col(RunRow.basis)).where(*wanted.conditions())
    query = query.group_by(DAY, *TRAITS, col(RunRow.basis))
    rows: Iterable[Any] = session.connection().execute(query)
    return [_tally((*row[:3], *_typed(*row[3:-1])), row[-1]) for row in rows]


def _tally(fields: tuple[Any, ...], basis: str | None) -> Tally:
    values: tuple[Any, ...] = (*fields, _checked_by(basis))
    return Tally(*values)


def _checked_by(basis: str | None) -> str | None:
    return basis and basis.removesuffix(AWAITS_JUDGE)


def latest_basis(session: Session, assistant: str) -> str | None:
    """Returns the basis of the latest import that is graded."""
    query = (
        select(col(RunRow.basis))
        .where(col(RunRow.assistant) == assistant, col(RunRow.basis).is_not(None))
        .order_by(col(RunRow.imported_at).desc(), col(RunRow.key).desc())
    )
    return _checked_by(session.connection().scalar(query.limit(1)))


def _from_counts(
    session: Session, assistant: str | None, first: datetime | None, end: datetime | None, apart: int | None
) -> list[Tally]:
    day = col(CountRow.day)
    within = [] if assistant is None else [col(CountRow.assistant) == assistant]
    if first:
        within.append(day >= first.date())
    if end:
        within.append(day < end.date())
    if apart == 0:
        return _added_up(session, within)
    days = select(day).where(*within).distinct().order_by(day.desc())
    if apart and (last_added := session.connection().scalar(days.offset(apart).limit(1))):
        earlier = _added_up(session, [*within, day <= last_added])
        return earlier + _added_up(session, [*within, day > last_added], by=[day])
    return _added_up(session, within, by=[day])


def _added_up(session: Session, where: Iterable[ColumnElement[bool]], by: Iterable[Any] = ()) -> list[Tally]:
    alike = col(CountRow.traits), col(CountRow.basis)
    query = select(*_COUNTED, func.min(CountRow.day), *alike).where(*where).group_by(*by, *alike)
    rows: Iterable[Any] = session.connection().execute(query).all()
    return [_tally((*counted, *_read(traits)), basis) for *counted, traits, basis in rows]


@lru_cache(maxsize=4096)
def _read(traits: str) -> tuple[Any, ...]:
    return _typed(*json.loads(traits))


def _typed(
    captured: bool, verdict: str | None, reason: str | None, checks: Any, *rest: Any
) -> tuple[Any, ...]:
    return captured, verdict and Verdict(verdict), reason, tuple(checks or ()), *rest


def _midnight(when: datetime) -> datetime:
    return datetime.combine(when.astimezone(UTC), time.min, UTC)


def imported_since(session: Session, assistant: str, since: datetime) -> list[Tally]:
    """Counts the runs imported on that day or later, with the days added up."""
    return _added_up(session, _recent(assistant, since))


def _recent(assistant: str, since: datetime) -> list[ColumnElement[bool]]:
    return [col(CountRow.assistant) == assistant, col(CountRow.imported) >= _midnight(since).date()]


def days_graded_otherwise(
    session: Session, assistant: str, settings_hash: str, since: datetime
) -> list[datetime]:
    """Returns the start of each day, from that one on, that imported a run graded under other settings."""
    query = select(col(CountRow.imported)).where(
        *_recent(assistant, since), col(CountRow.basis) != settings_hash
    )
    return [datetime.combine(day, time.min, UTC) for day in session.connection().scalars(query.distinct())]


def runs_on_versions(
    session: Session, assistant: str, versions: Collection[int], since: datetime
) -> dict[int, int]:
    """Returns how many runs each of these versions has had since then, if any."""
    next_day = _midnight(since) + timedelta(days=1)
    later = _from_counts(session, assistant, next_day, None, 0)
    that_day = select(func.count()).where(
        col(RunRow.assistant) == assistant, col(RunRow.started_at) > since, col(RunRow.started_at) < next_day
    )
    runs = {
        version: (session.connection().scalar(that_day.where(col(RunRow.version) == version)) or 0)
        + sum(tally.runs for tally in later if tally.version == version)
        for version in versions
    }
    return {version: count for version, count in runs.items() if count}


def blind_spots_since(
    session: Session, assistant: str, settings_hash: str, since: datetime
) -> list[tuple[str, str | None, int]]:
    """Returns each capture gap of recent runs under these settings, with its reason and its count of runs."""
    conditions = [*_recent(assistant, since), col(CountRow.basis) == settings_hash]
    gaps: dict[tuple[str, str | None], int] = defaultdict(int)
    for tally in _added_up(session, conditions):
        if tally.blind_spot:
            gaps[tally.blind_spot, tally.reason] += tally.runs
    if gaps:
        earlier_that_day = (
            select(col(RunRow.blind_spot), col(RunRow.reason), func.count())
            .where(col(RunRow.assistant) == assistant, col(RunRow.basis) == settings_hash)
            .where(col(RunRow.imported_at) >= _midnight(since), col(RunRow.imported_at) < since)
            .group_by(col(RunRow.blind_spot), col(RunRow.reason))
        )
        for gap, reason, runs in session.connection().execute(earlier_that_day):
            gaps[gap or "", reason] -= runs
    return [(gap, reason, runs) for (gap, reason), runs in gaps.items() if runs > 0]


def latest_imports(session: Session, assistant: str, limit: int) -> dict[int, datetime]:
    """Returns when each of the latest runs was imported, by its key, the latest first."""
    query = (
        select(col(RunRow.key), col(RunRow.imported_at))
        .where(col(RunRow.assistant) == assistant)
        .order_by(col(RunRow.imported_at).desc(), col(RunRow.key).desc())
        .limit(limit)
    )
    return dict(session.connection().execute(query).all())


def active_days(
    session: Session, assistant: str, *, until: datetime, limit: int
) -> list[tuple[datetime, datetime]]:
    """Returns the times of the first and the last run on each of the latest days with runs, oldest first.

    A run that is dated more than a day ahead is no sign of life. A wrong time zone explains less than that.
    """
    seek = session.connection().scalar
    parameters = {"assistant": assistant, "credible": datetime.now(UTC) + timedelta(days=1)}
    days: list[tuple[datetime, datetime]] = []
    while len(days) < limit and (last := seek(_LAST_UP_TO, parameters | {"time": until})):
        days.append((seek(_FIRST_FROM, parameters | {"time": _midnight(last)}) or last, last))
        if last.date() == date.min:
            break
        until = _midnight(last) - timedelta.resolution
    return days[::-1]
