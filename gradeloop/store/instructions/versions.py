"""Reads versions and the audit trail, and records which version each run belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import bindparam, func, update
from sqlmodel import Session, col, select

from gradeloop.records.instructions import Action, Change, Version
from gradeloop.store.db.bulk import update_rows
from gradeloop.store.runs.counts import recounting
from gradeloop.store.runs.records import assistants_with_runs
from gradeloop.store.tables import ChangeRow, RunRow, VersionRow

_FOR_MATCHING: tuple[Any, ...] = (
    RunRow.key,
    RunRow.started_at,
    RunRow.named_version,
    RunRow.instructions_hash,
    RunRow.content_hash,
    RunRow.erased_at,
    RunRow.version,
)
# Built once: a page asks for them many times, and building one costs more than running it.
_VERSIONS = select(VersionRow.number, VersionRow.text, VersionRow.replaced).where(
    VersionRow.assistant == bindparam("assistant")
)
_CHANGES = (
    select(
        *(
            getattr(ChangeRow, name)
            for name in ("action", "before", "after", "by", "at", "reason", "candidate")
        )
    )
    .where(ChangeRow.assistant == bindparam("assistant"))
    .order_by(col(ChangeRow.step))
)
_OF_ASSISTANT = col(RunRow.assistant) == bindparam("assistant")
_UNMATCHED = select(*_FOR_MATCHING).where(_OF_ASSISTANT, RunRow.matched_up_to == 0).limit(bindparam("limit"))
_NEWEST_MATCHED = select(func.max(RunRow.matched_up_to)).where(_OF_ASSISTANT)


@dataclass(frozen=True, slots=True)
class UnmatchedRun:
    key: int
    started_at: datetime
    named_version: str | None
    instructions_hash: str | None
    content_hash: str
    erased_at: datetime | None = None
    version: int | None = None


def versions(session: Session, assistant: str) -> dict[int, Version]:
    rows = session.connection().execute(_VERSIONS, {"assistant": assistant})
    return {number: Version(assistant, number, text, replaced) for number, text, replaced in rows}


def changes(session: Session, assistant: str) -> list[Change]:
    """Returns the audit trail, oldest first."""
    rows = session.connection().execute(_CHANGES, {"assistant": assistant})
    return [Change(assistant, Action(action), *rest) for action, *rest in rows]


def active_version(session: Session, assistant: str) -> Version | None:
    trail = changes(session, assistant)
    return versions(session, assistant)[trail[-1].after] if trail else None


def active_a_moment_ago(session: Session, assistant: str, time: datetime) -> int | None:
    """Returns the number of the version that was active at a recent time.

    A change that is dated later than now comes from a clock that is ahead, and counts as earlier.
    """
    trail, now = changes(session, assistant), datetime.now(UTC)
    return next((change.after for change in reversed(trail) if not time < change.at <= now), None)


def unmatched_runs(session: Session, assistant: str, limit: int) -> list[UnmatchedRun]:
    """Returns runs that have not been compared with the versions yet."""
    rows = session.connection().execute(_UNMATCHED, {"assistant": assistant, "limit": limit})
    return [UnmatchedRun(*row) for row in rows]


def newest_matched(session: Session, assistant: str) -> int:
    """Returns the newest version that any run has been compared with; 0 if none has."""
    return session.connection().scalar(_NEWEST_MATCHED, {"assistant": assistant}) or 0


def latest_matched_runs(session: Session, assistant: str, limit: int) -> dict[UnmatchedRun, int | None]:
    """Returns the latest runs that have been compared, each with its version, newest first."""
    query = (
        select(*_FOR_MATCHING)
        # As an expression, it cannot draw SQLite away from the index that is in this order.
        .where(RunRow.assistant == assistant, col(RunRow.matched_up_to) + 0 > 0)
        .order_by(col(RunRow.started_at).desc())
    )
    runs = [UnmatchedRun(*row) for row in session.exec(query.limit(limit))]
    return {run: run.version for run in runs}


def match_again(session: Session, assistant: str, *, every_run: bool) -> None:
    """Makes the runs without a version, or else all, wait to be compared. They keep theirs meanwhile."""
    which = [] if every_run else [col(RunRow.version).is_(None)]
    waiting = update(RunRow).where(col(RunRow.assistant) == assistant, *which).values(matched_up_to=0)
    session.connection().execute(waiting)


def set_run_versions(session: Session, version_of: Mapping[UnmatchedRun, int | None], newest: int) -> None:
    """Stores each run's version. A run whose trace has grown since it was read stays unmatched."""
    rows = [
        {"key": run.key, "content_hash": run.content_hash, "version": version, "matched_up_to": newest}
        for run, version in version_of.items()
    ]
    with recounting(session.connection(), [run.key for run in version_of]):
        update_rows(session.connection(), RunRow, rows, by=["key", "content_hash"])


def is_on_record(session: Session, assistant: str) -> bool:
    """Returns whether it has instructions or runs, whatever the settings say."""
    return bool(changes(session, assistant)) or assistant in assistants_with_runs(session)
