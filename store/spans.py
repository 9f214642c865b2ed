"""Keeps each trace's spans, so that its run can be made again when more arrive."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import Index, delete
from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import Field, Session, col, select

from gradeloop.store.columns import JsonText, Label, UtcTime
from gradeloop.store.tables import Table


class TraceRow(Table, table=True):
    __tablename__ = "traces"
    __table_args__ = (Index("traces_by_run", "run", "received_at"),)

    id: str = Field(sa_type=Label, primary_key=True)
    # The run that the spans made. No other run is ever replaced by them.
    run: int | None = Field(default=None, foreign_key="runs.key")
    # The name to use if no span gives one.
    assistant: str | None = Field(default=None, sa_type=Label)
    received_at: datetime = Field(sa_type=UtcTime)
    spans: list[dict[str, Any]] = Field(sa_type=JsonText)
    # Keyed hashes of the values to mask in spans yet to come. None if the spans are not masked.
    marks: dict[str, int] | None = Field(default=None, sa_type=JsonText)
    # From then on it takes no span.
    erased_at: datetime | None = Field(default=None, sa_type=UtcTime)


def hold_traces(session: Session, ids: Collection[str], now: datetime) -> list[TraceRow]:
    """The traces' rows, empty if they are new. Other writers wait for them until the transaction ends."""
    connection = session.connection()
    insert = postgresql.insert if connection.dialect.name == "postgresql" else sqlite.insert
    # Every writer locks in one order, so that no two wait for each other.
    rows = [{"id": id, "received_at": now, "spans": []} for id in sorted(ids)]
    connection.execute(insert(TraceRow).on_conflict_do_nothing(), rows)
    held = select(TraceRow).where(col(TraceRow.id).in_(ids)).order_by(col(TraceRow.id)).with_for_update()
    return list(session.exec(held))


def is_trace_held(session: Session, id: str) -> bool:
    return session.exec(select(TraceRow.id).where(TraceRow.id == id)).first() is not None


def forget_idle_traces(session: Session, before: datetime) -> None:
    """Drops the traces that made no run and have had no new span since then."""
    idle = delete(TraceRow).where(col(TraceRow.run).is_(None), col(TraceRow.received_at) < before)
    session.connection().execute(idle.where(col(TraceRow.erased_at).is_(None)))
