"""Reads the bounded stretches of runs that alarms watch, and remembers the alarms that were raised."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlmodel import Field, Session, col, select

from gradeloop.store.columns import Label, UtcTime
from gradeloop.store.tables import RunRow, Table


class AlarmRow(Table, table=True):
    """Lets an alarm keep its key when late runs or false alarms move its beginning."""

    __tablename__ = "alarms"

    assistant: str = Field(sa_type=Label, primary_key=True)
    key: str = Field(sa_type=Label, primary_key=True)
    series: str
    # The start and the key of the series' latest run when the alarm was first seen.
    seen_at: datetime = Field(sa_type=UtcTime)
    seen_run: int


class Watched(NamedTuple):
    """What alarms need of a run. Tuples sort in the order in which the runs happened."""

    started_at: datetime
    key: int
    verdict: str | None
    version: int | None
    basis: str | None
    pin: str | None


_COLUMNS: list[Any] = [getattr(RunRow, name) for name in Watched._fields]
_OLDEST_FIRST = col(RunRow.started_at), col(RunRow.key)
_NEWEST_FIRST = col(RunRow.started_at).desc(), col(RunRow.key).desc()


def latest_runs(session: Session, assistant: str, *, until: datetime, limit: int) -> list[Watched]:
    """Oldest first."""
    query = select(*_COLUMNS).where(RunRow.assistant == assistant, RunRow.started_at <= until)
    rows = session.connection().execute(query.order_by(*_NEWEST_FIRST).limit(limit)).all()
    return list(map(Watched._make, reversed(rows)))


def runs_of_version(
    session: Session, assistant: str, version: int, *, latest: bool, limit: int
) -> list[Watched]:
    """Its first runs, or its latest."""
    query = select(*_COLUMNS).where(RunRow.assistant == assistant, RunRow.version == version)
    query = query.order_by(*(_NEWEST_FIRST if latest else _OLDEST_FIRST)).limit(limit)
    return list(map(Watched._make, session.connection().execute(query).all()))


def key_of_alarm_since(session: Session, assistant: str, series: str, first: Watched) -> str | None:
    """The key of an alarm that was seen standing at this run or after it."""
    query = select(AlarmRow).where(
        AlarmRow.assistant == assistant, AlarmRow.series == series, AlarmRow.seen_at >= first.started_at
    )
    rows = session.exec(query.order_by(col(AlarmRow.seen_at), col(AlarmRow.seen_run)))
    return next((row.key for row in rows if (row.seen_at, row.seen_run) >= first[:2]), None)


def remember_alarm(session: Session, assistant: str, series: str, key: str, latest: Watched) -> None:
    session.merge(
        AlarmRow(assistant=assistant, key=key, series=series, seen_at=latest.started_at, seen_run=latest.key)
    )
