"""Counts runs for the report, without reading their text."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any

from sqlalchemy import Date, func
from sqlmodel import Session, col, select

from gradeloop.core.results import Verdict
from gradeloop.store.tables import RunRow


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


def tallies(session: Session, assistant: str, since: datetime | None = None) -> list[Tally]:
    alike: list[Any] = [
        func.date(RunRow.started_at, type_=Date),
        (col(RunRow.messages) > 0).label("captured"),
        RunRow.verdict,
        RunRow.reason,
        RunRow.checks,
        RunRow.blind_spot,
        RunRow.numbers_unchecked,
        RunRow.version,
        RunRow.pin,
    ]
    sums: list[Any] = [func.count(), func.sum(RunRow.messages)]
    query = select(*sums, *alike).where(RunRow.assistant == assistant).group_by(*alike)
    if since:
        query = query.where(RunRow.started_at >= since)
    return [_tally(*row) for row in session.exec(query)]


def _tally(*columns: Any) -> Tally:
    tally = Tally(*columns)
    return replace(tally, verdict=tally.verdict and Verdict(tally.verdict), checks=tuple(tally.checks or ()))


def versions_used_since(session: Session, assistant: str, since: datetime) -> dict[int | None, int]:
    """How many runs each version has had since then. None stands for instructions that match no version."""
    query = (
        select(RunRow.version, func.count())
        .where(RunRow.assistant == assistant, RunRow.started_at > since)
        .group_by(col(RunRow.version))
    )
    return dict(session.exec(query).all())


def blind_spots_since(
    session: Session, assistant: str, basis: str, imported_since: datetime
) -> list[tuple[str, str | None, int]]:
    """Each blind spot of the runs graded on this basis, with their verdict's reason and their number."""
    query = (
        select(RunRow.blind_spot, RunRow.reason, func.count())
        .where(RunRow.assistant == assistant, RunRow.imported_at >= imported_since, RunRow.basis == basis)
        .group_by(col(RunRow.blind_spot), col(RunRow.reason))
    )
    return [(spot, reason, runs) for spot, reason, runs in session.exec(query) if spot]


def latest_imports(session: Session, assistant: str, limit: int) -> dict[int, datetime]:
    """When each of the latest runs was imported, by its key, the latest first."""
    query = (
        select(RunRow.key, RunRow.imported_at)
        .where(RunRow.assistant == assistant)
        .order_by(col(RunRow.imported_at).desc(), col(RunRow.key).desc())
        .limit(limit)
    )
    return dict(session.exec(query).all())


def active_days(
    session: Session, assistant: str, *, until: datetime, limit: int
) -> list[tuple[datetime, datetime]]:
    """The times of the first and the last run on each of the latest days with runs, oldest first."""
    day = func.date(RunRow.started_at, type_=Date)
    query = (
        select(func.min(RunRow.started_at), func.max(RunRow.started_at))
        .where(RunRow.assistant == assistant, RunRow.started_at <= until)
        .group_by(day)
        .order_by(day.desc())
        .limit(limit)
    )
    return sorted((first, last) for first, last in session.exec(query))
