"""Keeps candidates and the failures behind them."""

from collections.abc import Mapping
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import func, insert, update
from sqlmodel import Session, col, select

from gradeloop.core.instructions import Candidate, CandidateStatus, Draft, Source, Version
from gradeloop.core.results import Result
from gradeloop.store.runs import RESULT
from gradeloop.store.tables import CandidateRow, CauseRow, GradingRow, RunRow

_DRAFT = TypeAdapter(Draft)


def add_candidate(
    session: Session, base: Version, draft: Draft, status: CandidateStatus, now: datetime
) -> Candidate:
    row = CandidateRow(
        assistant=base.assistant,
        base=base.number,
        source=draft.source,
        draft=_DRAFT.dump_python(draft),
        status=status,
        created_at=now,
    )
    session.add(row)
    session.flush()
    return _candidate(row)


def add_causes(session: Session, candidate: int, causes: Mapping[str, int]) -> None:
    """`causes` maps each failure's hash to the grading that found it."""
    if rows := [
        {"candidate": candidate, "failure": failure, "grading": key} for failure, key in causes.items()
    ]:
        session.connection().execute(insert(CauseRow), rows)


def candidate_by_number(session: Session, number: int) -> Candidate | None:
    row = session.get(CandidateRow, number)
    return _candidate(row) if row else None


def find_candidates(session: Session, assistant: str | None = None) -> list[Candidate]:
    query = select(CandidateRow).order_by(col(CandidateRow.number))
    if assistant is not None:
        query = query.where(CandidateRow.assistant == assistant)
    return [_candidate(row) for row in session.exec(query)]


def close_candidate(
    session: Session, number: int, status: CandidateStatus, *, by: str, reason: str | None, now: datetime
) -> None:
    session.exec(
        update(CandidateRow)
        .where(col(CandidateRow.number) == number)
        .values(status=status, decided_by=by, reason=reason, decided_at=now)
    )


def make_pending_stale(session: Session, assistant: str) -> None:
    session.exec(
        update(CandidateRow)
        .where(col(CandidateRow.assistant) == assistant, col(CandidateRow.status) == CandidateStatus.PENDING)
        .values(status=CandidateStatus.STALE)
    )


def failures_drafted_for(session: Session, base: Version, source: Source) -> set[str]:
    query = (
        select(CauseRow.failure)
        .join(CandidateRow)
        .where(CandidateRow.assistant == base.assistant, CandidateRow.base == base.number)
        # A stale draft was never decided on, so it does not use its failures up.
        .where(CandidateRow.source == source, CandidateRow.status != CandidateStatus.STALE)
    )
    return set(session.exec(query))


def count_causes(session: Session, candidate: int) -> int:
    return session.exec(select(func.count()).where(CauseRow.candidate == candidate)).one()


def causes_of(session: Session, candidate: int, limit: int) -> list[tuple[str, Result]]:
    """The first failures behind a candidate, each with its run's id."""
    query = (
        select(RunRow.id, GradingRow.result)
        .select_from(CauseRow)
        .join(GradingRow, col(GradingRow.key) == CauseRow.grading)
        .join(RunRow, col(RunRow.key) == GradingRow.run)
        .where(CauseRow.candidate == candidate)
        .order_by(col(RunRow.key))
        .limit(limit)
    )
    return [(run_id, RESULT.validate_python(result)) for run_id, result in session.exec(query)]


def _candidate(row: CandidateRow) -> Candidate:
    draft, status = _DRAFT.validate_python(row.draft), CandidateStatus(row.status)
    return Candidate(
        row.number, row.assistant, row.base, draft, status, row.created_at, row.decided_by, row.reason
    )
