"""Stores labels, calibrations and their scorecards."""

import random
from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime, time
from typing import Any

from sqlalchemy import bindparam, func
from sqlmodel import Session, col, select

from gradeloop.core.errors import RefusalError
from gradeloop.records.labels import Calibration, CalibrationBar, JudgeInput, Label, Split
from gradeloop.records.results import Verdict
from gradeloop.store.runs.tallies import imported_since
from gradeloop.store.tables import HAS_TEXT, CalibrationRow, LabelRow, RunRow, ScorecardRow

RUNS_DRAWN = 300
_NOT_ERASED = col(LabelRow.erased_at).is_(None)
_CLEARED = (Verdict.PASS, Verdict.FAIL, Verdict.NOT_JUDGED)


@dataclass(frozen=True, slots=True)
class LabelCount:
    total: int
    passes: int
    random: int


def put_label(
    session: Session, assistant: str, label: Label, now: datetime, names: Collection[str] = ()
) -> Label | None:
    """Stores a label, and returns the earlier one on its message, if any. `names` are the criteria.

    A message that was once drawn at random stays so.
    """
    if label.run and session.exec(select(RunRow.erased_at).where(RunRow.key == label.run)).first():
        raise RefusalError("That message was erased while it was shown, so its label is not kept.")
    stored = session.get(LabelRow, (assistant, label.judge_input.hash))
    if stored and stored.erased_at and label.run is None:
        return label
    # An erased label gives way if another run has since sent the same message.
    earlier = _label(stored) if stored and not stored.erased_at else None
    merged = label.after(earlier, names) if earlier else label
    content = asdict(label.judge_input)
    row = LabelRow(
        assistant=assistant,
        hash=label.judge_input.hash,
        content={name: text for name, text in content.items() if text or name in ("text", "subject", "task")},
        passed=merged.passed,
        random=label.random or bool(earlier and earlier.random),
        by=label.by,
        at=now,
        run=label.run or (earlier.run if earlier else None),
        criteria=dict(merged.criteria) or None,
        dialogue=label.dialogue or (earlier.dialogue if earlier else None),
        erased_at=None,
    )
    session.merge(row)
    return earlier


def labels_of(session: Session, assistant: str) -> list[Label]:
    """Returns the assistant's labels in the order of their hashes, which mixes passes and fails."""
    rows = session.exec(
        select(LabelRow).where(LabelRow.assistant == assistant, _NOT_ERASED).order_by(col(LabelRow.hash))
    )
    return [_label(row) for row in rows]


def newest_labels(session: Session, assistant: str, limit: int) -> list[Label]:
    query = (
        select(LabelRow).where(LabelRow.assistant == assistant, _NOT_ERASED).order_by(col(LabelRow.at).desc())
    )
    return [_label(row) for row in session.exec(query.limit(limit))]


def label_by_hash(session: Session, assistant: str, input_hash: str) -> Label | None:
    row = session.get(LabelRow, (assistant, input_hash)) if input_hash.isalnum() else None
    return _label(row) if row and not row.erased_at else None


def count_labels(session: Session, assistant: str, since: datetime | None = None) -> LabelCount:
    passes, drawn = func.count().filter(col(LabelRow.passed)), func.count().filter(col(LabelRow.random))
    query = select(func.count(), passes, drawn).where(LabelRow.assistant == assistant, _NOT_ERASED)
    return LabelCount(*session.exec(query.where(LabelRow.at > since) if since else query).one())


def randomly_labelled(session: Session, assistant: str) -> list[Label]:
    query = select(LabelRow).where(LabelRow.assistant == assistant, col(LabelRow.random), _NOT_ERASED)
    return [_label(row) for row in session.exec(query)]


def messages_for_the_judge(session: Session, assistant: str, since: datetime) -> list[tuple[int, int]]:
    """Returns each (run, message) of the recently imported runs that cleared rules and numbers."""
    days = [tally.day for tally in imported_since(session, assistant, since) if tally.verdict in _CLEARED]
    query = select(RunRow.key, RunRow.messages, RunRow.imported_at).where(
        RunRow.assistant == assistant,
        RunRow.started_at >= datetime.combine(min(days, default=date.max), time.min, UTC),
        # One at a time, each of which is a short stretch of the index of verdicts.
        RunRow.verdict == bindparam("verdict"),
        HAS_TEXT,
    )
    rows = [row for verdict in _CLEARED for row in session.exec(query, params={"verdict": verdict})]
    return [
        (run, index)
        for run, messages, imported_at in rows
        if imported_at >= since
        for index in range(messages)
    ]


def sample_for_the_judge(session: Session, assistant: str, since: datetime) -> list[tuple[int, int]]:
    """Returns what `messages_for_the_judge` does, for a random sample of runs. Empty if there are few."""
    cleared = sum(
        tally.runs for tally in imported_since(session, assistant, since) if tally.verdict in _CLEARED
    )
    if cleared <= RUNS_DRAWN:
        return []
    # Keys rise with the time of import, but for imports that overlap.
    recent_keys = select(RunRow.key).where(RunRow.assistant == assistant, RunRow.imported_at >= since)
    first = session.exec(recent_keys.order_by(col(RunRow.imported_at), col(RunRow.key)).limit(1)).first() or 1
    keys = range(first, session.exec(select(func.max(RunRow.key))).one() + 1)
    fits = (
        (col(RunRow.assistant) == assistant)
        & (col(RunRow.imported_at) >= since)
        & col(RunRow.verdict).in_(_CLEARED)
        & HAS_TEXT
    )
    drawn = col(RunRow.key).in_(random.sample(keys, min(RUNS_DRAWN, len(keys))))
    rows = session.exec(select(RunRow.key, RunRow.messages, fits).where(drawn))
    return [(run, index) for run, messages, does_fit in rows if does_fit for index in range(messages)]


def calibrations_of(session: Session, assistant: str, pin: str) -> list[Calibration]:
    query = select(CalibrationRow).where(CalibrationRow.assistant == assistant, CalibrationRow.pin == pin)
    return [_calibration(row) for row in session.exec(query.order_by(col(CalibrationRow.key)))]


def add_calibration(
    session: Session,
    assistant: str,
    pin: str,
    split: Split,
    bar: CalibrationBar,
    *,
    spent: bool,
    now: datetime,
) -> Calibration:
    row = CalibrationRow(
        assistant=assistant, pin=pin, split=split, spent=spent, started_at=now, **asdict(bar)
    )
    session.add(row)
    session.flush()
    return _calibration(row)


def finish_calibration(session: Session, calibration: Calibration, conclusion: str, now: datetime) -> None:
    row = session.get_one(CalibrationRow, calibration.key)
    row.conclusion, row.spent, row.finished_at = conclusion, calibration.spent, now


def _label(row: LabelRow) -> Label:
    return Label(
        JudgeInput(**row.content), row.passed, row.random, row.by, row.run, row.criteria or {}, row.dialogue
    )


def _calibration(row: CalibrationRow) -> Calibration:
    bar = CalibrationBar(row.margin, row.significance)
    return Calibration(row.key, row.pin, Split(row.split), bar, row.spent, row.started_at, row.conclusion)


def put_figures(session: Session, calibration: int, figures: dict[str, Any]) -> None:
    session.merge(ScorecardRow(calibration=calibration, figures=figures))


def figures_of(session: Session, calibration: int) -> dict[str, Any] | None:
    row = session.get(ScorecardRow, calibration)
    return row.figures if row else None
