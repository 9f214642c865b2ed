"""Reads versions and the audit trail, and records which version each run belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, update
from sqlmodel import Session, col, select

from gradeloop.core.instructions import Action, Change, Version
from gradeloop.store.tables import ChangeRow, RunRow, VersionRow


@dataclass(frozen=True, slots=True)
class UnmatchedRun:
    key: int
    started_at: datetime
    named_version: str | None
    instructions_hash: str | None
    content_hash: str


def versions(session: Session, assistant: str) -> dict[int, Version]:
    rows = session.exec(select(VersionRow).where(VersionRow.assistant == assistant))
    return {row.number: Version(assistant, row.number, row.text, row.replaced) for row in rows}


def changes(session: Session, assistant: str) -> list[Change]:
    """The audit trail, oldest first."""
    rows = session.exec(
        select(ChangeRow).where(ChangeRow.assistant == assistant).order_by(col(ChangeRow.step))
    )
    return [
        Change(
            assistant, Action(row.action), row.before, row.after, row.by, row.at, row.reason, row.candidate
        )
        for row in rows
    ]


def active_version(session: Session, assistant: str) -> Version | None:
    trail = changes(session, assistant)
    return versions(session, assistant)[trail[-1].after] if trail else None


def unmatched_runs(session: Session, assistant: str, newest: int, limit: int) -> list[UnmatchedRun]:
    """Runs not yet compared with the newest version, which may fit better than the one that they have."""
    columns: list[Any] = [RunRow.key, RunRow.started_at, RunRow.named_version, RunRow.instructions_hash]
    columns.append(RunRow.content_hash)
    query = select(*columns).where(RunRow.assistant == assistant, RunRow.matched_up_to < newest)
    return [UnmatchedRun(*row) for row in session.exec(query.limit(limit))]


def set_run_versions(session: Session, version_of: Mapping[UnmatchedRun, int | None], newest: int) -> None:
    """A run whose trace has grown since it was read stays unmatched."""
    unchanged = col(RunRow.key) == bindparam("run"), col(RunRow.content_hash) == bindparam("read")
    session.connection().execute(
        update(RunRow).where(*unchanged),
        [
            {"run": run.key, "read": run.content_hash, "version": version, "matched_up_to": newest}
            for run, version in version_of.items()
        ],
    )
