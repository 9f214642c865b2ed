"""Keeps labels and calibrations."""

from dataclasses import asdict
from datetime import datetime

from sqlmodel import Session, col, select

from gradeloop.core.labels import Bar, Calibration, Label, Specimen, Split
from gradeloop.core.results import Verdict
from gradeloop.store.tables import CalibrationRow, LabelRow, RunRow


def put_label(session: Session, assistant: str, label: Label, now: datetime) -> bool | None:
    """Returns the label that it replaces. A message once drawn at random stays so."""
    earlier = session.get(LabelRow, (assistant, label.specimen.hash))
    replaced = earlier.passed if earlier else None
    row = LabelRow(
        assistant=assistant,
        hash=label.specimen.hash,
        content=asdict(label.specimen),
        passed=label.passed,
        random=label.random or bool(earlier and earlier.random),
        by=label.by,
        at=now,
        run=label.run or (earlier.run if earlier else None),
    )
    session.merge(row)
    return replaced


def labels_of(session: Session, assistant: str) -> list[Label]:
    """In the order of their hashes, which mixes passes and fails."""
    rows = session.exec(select(LabelRow).where(LabelRow.assistant == assistant).order_by(col(LabelRow.hash)))
    return [Label(Specimen(**row.content), row.passed, row.random, row.by, row.run) for row in rows]


def messages_for_the_judge(session: Session, assistant: str, since: datetime) -> list[tuple[int, int]]:
    """Each (run, message) of the recently imported runs that cleared rules and numbers."""
    query = select(RunRow.key, RunRow.messages).where(
        RunRow.assistant == assistant,
        RunRow.imported_at >= since,
        col(RunRow.verdict).in_([Verdict.PASS, Verdict.FAIL, Verdict.NOT_JUDGED]),
    )
    return [(run, index) for run, messages in session.exec(query) for index in range(messages)]


def calibrations_of(session: Session, assistant: str, pin: str) -> list[Calibration]:
    query = select(CalibrationRow).where(CalibrationRow.assistant == assistant, CalibrationRow.pin == pin)
    return [_calibration(row) for row in session.exec(query.order_by(col(CalibrationRow.key)))]


def add_calibration(
    session: Session, assistant: str, pin: str, split: Split, bar: Bar, *, spent: bool, now: datetime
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


def _calibration(row: CalibrationRow) -> Calibration:
    bar = Bar(row.margin, row.significance)
    return Calibration(row.key, row.pin, Split(row.split), bar, row.spent, row.started_at, row.conclusion)
