"""Stores false alarms, and finds those among the failures behind a candidate."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, delete, func
from sqlmodel import Session, col, select

from gradeloop.core.text import pluralize
from gradeloop.records.false_alarms import FalseAlarm, markables
from gradeloop.records.results import Check
from gradeloop.store.instructions.candidates import count_causes
from gradeloop.store.runs.records import RESULT
from gradeloop.store.tables import CauseRow, FalseAlarmRow, GradingRow, RunRow


@dataclass(frozen=True, slots=True)
class FalseAlarmSummary:
    """The false alarms among the failures that a candidate was drafted for. False where there are none."""

    marks: tuple[FalseAlarm, ...] = ()
    failures: int = 0
    # The failures that still have a finding that is no false alarm.
    standing: int = 0

    def __bool__(self) -> bool:
        return bool(self.marks)

    def summary(self, needed: int) -> str:
        """Returns a sentence for a reviewer. `needed` is the assistant's `failures_to_draft`."""
        opening = (
            f"It rests on {pluralize(len(self.marks), 'false alarm')}. "
            f"Failures that still count: {self.standing:,} of {self.failures:,}."
        )
        if self.standing >= needed:
            return opening
        return f"{opening} That is no longer enough for a draft, which needs {needed}: it may fix nothing."


def add_mark(session: Session, run: int, false_alarm: FalseAlarm) -> None:
    session.add(
        FalseAlarmRow(
            run=run,
            fingerprint=false_alarm.fingerprint,
            kind=false_alarm.kind,
            judged=false_alarm.judged,
            quote=false_alarm.quote,
            by=false_alarm.by,
            at=false_alarm.at,
            reason=false_alarm.reason,
        )
    )
    session.flush()


def remove_mark(session: Session, run: int, fingerprint: str) -> None:
    session.exec(
        delete(FalseAlarmRow).where(
            col(FalseAlarmRow.run) == run, col(FalseAlarmRow.fingerprint) == fingerprint
        )
    )


def marked_in(session: Session, runs: Collection[int]) -> dict[int, set[str]]:
    """Returns the marked fingerprints of each of these runs that has any."""
    # Marks are few, and a range is cheaper to send than every key.
    near = col(FalseAlarmRow.run).between(min(runs, default=0), max(runs, default=0))
    marked = defaultdict(set)
    for run, fingerprint in session.exec(select(FalseAlarmRow.run, FalseAlarmRow.fingerprint).where(near)):
        if run in runs:
            marked[run].add(fingerprint)
    return dict(marked)


def marks_on(session: Session, run: int) -> dict[str, FalseAlarm]:
    """Returns a run's false alarms, by fingerprint."""
    return {
        false_alarm.fingerprint: false_alarm for false_alarm in _find(session, col(FalseAlarmRow.run) == run)
    }


def find_marks(session: Session, assistant: str | None = None) -> list[FalseAlarm]:
    """Returns the false alarms of one assistant, or of all, oldest first."""
    # As an expression, the name cannot make SQLite walk every run to find the few with a mark.
    is_theirs = [] if assistant is None else [func.coalesce(col(RunRow.assistant) == assistant, False)]
    return _find(session, *is_theirs)


def count_number_marks(session: Session, assistant: str, since: datetime) -> int:
    """Counts the false alarms of the number check that were marked after a time."""
    # As a subquery, it cannot make SQLite walk every run to find the few with a mark.
    assistant_of_run = select(RunRow.assistant).where(RunRow.key == FalseAlarmRow.run).scalar_subquery()
    is_of_numbers = FalseAlarmRow.kind == Check.NUMBERS, ~col(FalseAlarmRow.judged)
    query = select(func.count()).where(
        *is_of_numbers, FalseAlarmRow.at > since, assistant_of_run == assistant
    )
    return session.exec(query).one()


def false_alarms_behind(session: Session, candidate: int) -> FalseAlarmSummary:
    failures = count_causes(session, candidate)
    query = (
        select(GradingRow.run, GradingRow.result)
        .join(CauseRow, col(CauseRow.grading) == GradingRow.key)
        .where(CauseRow.candidate == candidate, col(GradingRow.run).in_(select(FalseAlarmRow.run)))
        .order_by(col(GradingRow.run))
    )
    behind: list[FalseAlarm] = []
    dismissed = 0
    for run, result in session.exec(query).all():
        false_alarms = marks_on(session, run)
        findings = {
            markable.fingerprint
            for markable in markables(RESULT.validate_python(result))
            if markable.found.counts and markable.found.message is not None
        }
        behind += [
            false_alarm for false_alarm in false_alarms.values() if false_alarm.fingerprint in findings
        ]
        dismissed += findings <= false_alarms.keys()
    return FalseAlarmSummary(tuple(behind), failures, failures - dismissed)


def _find(session: Session, *conditions: ColumnElement[bool]) -> list[FalseAlarm]:
    query = (
        select(FalseAlarmRow, RunRow.id, RunRow.assistant)
        .join(RunRow, col(RunRow.key) == FalseAlarmRow.run)
        .where(*conditions)
        .order_by(col(FalseAlarmRow.at), col(FalseAlarmRow.run), col(FalseAlarmRow.fingerprint))
    )
    return [
        FalseAlarm(
            run, assistant, row.fingerprint, row.kind, row.judged, row.quote, row.by, row.at, row.reason
        )
        for row, run, assistant in session.exec(query)
    ]
