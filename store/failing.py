"""Finds an assistant's latest failing runs."""

from collections.abc import Collection
from datetime import datetime

from sqlmodel import Session, col, select

from gradeloop.core.results import Verdict
from gradeloop.store.runs import StoredRun, runs_by_key
from gradeloop.store.tables import RunRow


def latest_failing(
    session: Session,
    assistant: str,
    verdicts: Collection[Verdict],
    *,
    since: datetime,
    recorded_by: datetime,
    limit: int,
) -> list[StoredRun]:
    query = (
        select(RunRow.key)
        .where(RunRow.assistant == assistant, col(RunRow.verdict).in_(verdicts))
        .where(RunRow.started_at >= since, RunRow.imported_at <= recorded_by)
        .order_by(col(RunRow.started_at).desc(), col(RunRow.key).desc())
        .limit(limit)
    )
    return runs_by_key(session, session.exec(query).all())
