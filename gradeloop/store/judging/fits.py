"""Stores what alignment fitted. It may hold recorded text, which must stay out of `judge.lock`."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from sqlmodel import Session, col, select

from gradeloop.store.tables import FitRow


def put_fit(
    session: Session,
    assistant: str,
    fit_hash: str,
    content: dict[str, Any],
    *,
    labels: Sequence[str],
    by: str,
    now: datetime,
) -> None:
    session.merge(
        FitRow(
            assistant=assistant,
            hash=fit_hash,
            content=content,
            labels=list(labels),
            by=by,
            at=now,
            erased_at=None,
        )
    )


def fit_content(session: Session, assistant: str, fit_hash: str) -> dict[str, Any] | None:
    """Returns a fit, or None if it was erased or never stored here."""
    row = session.get(FitRow, (assistant, fit_hash))
    return row.content if row and not row.erased_at else None


def copy_fits(source: Session, target: Session, assistant: str, hashes: Collection[str]) -> None:
    for row in source.exec(select(FitRow).where(FitRow.assistant == assistant, col(FitRow.hash).in_(hashes))):
        target.add(FitRow(**row.model_dump()))


def unerased_fits(session: Session) -> Sequence[FitRow]:
    return session.exec(select(FitRow).where(col(FitRow.erased_at).is_(None))).all()
