"""Stores readers' feedback, and finds it by run.

Feedback names its run by id and holds no key to it, so that it can be stored first. It joins the run as
soon as both are there.
"""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, exists, func
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from gradeloop.records.feedback import Feedback, FeedbackKind
from gradeloop.records.results import Verdict
from gradeloop.store.db.bulk import BATCH_ROWS, insert_rows
from gradeloop.store.operations.masking_key import key_in, keyed_digest
from gradeloop.store.tables import HAS_TEXT, FeedbackRow, LabelRow, RunRow

IS_ON_RUN = (col(FeedbackRow.run_id) == RunRow.id) & (
    func.coalesce(FeedbackRow.assistant, RunRow.assistant) == RunRow.assistant
)
IS_WAITING = ~exists().where(IS_ON_RUN).correlate(FeedbackRow)
_OLDEST_FIRST = col(FeedbackRow.at), col(FeedbackRow.key)


@dataclass(frozen=True, slots=True)
class RunRef:
    """What feedback needs to know of its run."""

    key: int
    assistant: str
    erased_at: datetime | None


def run_refs(session: Session, ids: Collection[str]) -> dict[str, RunRef]:
    """Returns the recorded runs among these ids."""
    query = select(RunRow.id, RunRow.key, RunRow.assistant, RunRow.erased_at).where(col(RunRow.id).in_(ids))
    return {
        run_id: RunRef(key, assistant, erased_at) for run_id, key, assistant, erased_at in session.exec(query)
    }


def add_feedback(session: Session, hashed: Sequence[tuple[str, Feedback]], now: datetime) -> list[bool]:
    """Stores each feedback that is new, and returns which were. Its hash is from before masking."""
    key = key_in(session)
    stored_hash = {hash: keyed_digest(key, hash) if key else hash for hash, _ in hashed}
    # A hash without the key is from before masking was turned on.
    may_match = col(FeedbackRow.hash).in_({*stored_hash, *stored_hash.values()})
    query = select(FeedbackRow).where(
        col(FeedbackRow.run_id).in_({feedback.run for _, feedback in hashed}),
        may_match | col(FeedbackRow.erased_at).is_not(None),
    )
    known: dict[str, list[FeedbackRow]] = defaultdict(list)
    for row in session.exec(query):
        known[row.run_id].append(row)
    rows: list[dict[str, Any]] = []
    are_new = []
    for hash, feedback in hashed:
        hashes = hash, stored_hash[hash]
        is_new = not any(_repeats(feedback, hashes, row, now) for row in known[feedback.run])
        are_new.append(is_new)
        if is_new:
            rows.append(
                {
                    "run_id": feedback.run,
                    "assistant": feedback.assistant,
                    "hash": _no_hash() if feedback.erased_at else stored_hash[hash],
                    "kind": feedback.kind.value,
                    "message_number": feedback.message_number,
                    "content": {} if feedback.erased_at else feedback.texts,
                    "at": min(feedback.at or now, now),
                    "erased_at": feedback.erased_at,
                }
            )
            known[feedback.run].append(FeedbackRow(**rows[-1]))
    insert_rows(session.connection(), FeedbackRow, rows)
    return are_new


def _repeats(feedback: Feedback, hashes: Collection[str], row: FeedbackRow, now: datetime) -> bool:
    """Tells whether feedback is what a row of its run holds, or could be what an erased row held."""
    if row.assistant not in (None, feedback.assistant):
        return False
    if row.erased_at is None:
        return row.hash in hashes
    is_alike = (row.kind, row.message_number) == (feedback.kind, feedback.message_number)
    was_given_since = (
        feedback.at is not None and row.erased_at < feedback.at <= now and not feedback.erased_at
    )
    return is_alike and not was_given_since


def erase_feedback(session: Session, condition: ColumnElement[bool], now: datetime) -> None:
    """Erases the texts of the feedback that meets the condition, and the hashes of those texts."""
    # Rows that had one hash are shown as one, and still should be.
    replaced: dict[tuple[str, str], str] = defaultdict(_no_hash)
    for row in session.exec(select(FeedbackRow).where(condition, col(FeedbackRow.erased_at).is_(None))).all():
        row.hash, row.content, row.erased_at = replaced[row.run_id, row.hash], {}, now


def _no_hash() -> str:
    return secrets.token_hex(16)


def feedback_on(session: Session, run: int) -> list[Feedback]:
    """Returns a run's feedback, oldest first."""
    return feedback_by_run(session, [run]).get(run, [])


def feedback_by_run(session: Session, runs: Collection[int]) -> dict[int, list[Feedback]]:
    """Returns the feedback of each of these runs that has any, oldest first."""
    query = (
        select(FeedbackRow, RunRow.key, RunRow.assistant)
        .join(RunRow, IS_ON_RUN)
        .where(col(RunRow.key).in_(runs))
        .order_by(*_OLDEST_FIRST)
    )
    by_hash: dict[int, dict[str, Feedback]] = defaultdict(dict)
    for row, run, assistant in session.exec(query):
        # Before its run, the same feedback may have come once with the assistant's name and once without.
        by_hash[run].setdefault(row.hash, _feedback(row, assistant))
    return {run: list(found.values()) for run, found in by_hash.items()}


def all_feedback(session: Session, assistant: str | None) -> Iterator[tuple[Feedback, bool]]:
    """Streams feedback, oldest first, each with whether it still waits for its run."""
    query = select(FeedbackRow, RunRow.assistant).outerjoin(RunRow, IS_ON_RUN).order_by(*_OLDEST_FIRST)
    if assistant is not None:
        query = query.where(func.coalesce(FeedbackRow.assistant, RunRow.assistant) == assistant)
    seen: set[tuple[str, str, bool]] = set()
    for row, owner in session.exec(query.execution_options(yield_per=BATCH_ROWS)):
        if (identity := (row.run_id, row.hash, owner is None)) not in seen:
            seen.add(identity)
            yield _feedback(row, owner or row.assistant), owner is None


def count_waiting(session: Session, assistant: str | None) -> int:
    """Counts the feedback without a run that names this assistant or, given None, that names none."""
    return session.exec(select(func.count()).where(col(FeedbackRow.assistant) == assistant, IS_WAITING)).one()


def has_feedback(kinds: Collection[FeedbackKind], *, one_by_one: bool = False) -> ColumnElement[bool]:
    """Returns the condition on `runs` that a run has feedback of one of these kinds."""
    run, feedback = RunRow if one_by_one else aliased(RunRow), aliased(FeedbackRow)
    fits = [
        col(feedback.run_id) == run.id,
        func.coalesce(feedback.assistant, run.assistant) == run.assistant,
    ]
    if one_by_one:
        # As an expression, the kind cannot draw SQLite to an index of all the feedback that has it.
        return exists().where(*fits, col(feedback.kind).concat("").in_(kinds)).correlate(RunRow)
    return col(RunRow.key).in_(select(run.key).where(*fits, col(feedback.kind).in_(kinds)))


def count_runs_with_feedback(
    session: Session, conditions: Iterable[ColumnElement[bool]]
) -> dict[tuple[int | None, FeedbackKind], int]:
    """Counts the runs that meet the conditions and have feedback, by version and kind."""
    counts = select(RunRow.version, FeedbackRow.kind, func.count(col(RunRow.key).distinct()))
    query = _over_feedback(counts, conditions).group_by(col(RunRow.version), col(FeedbackRow.kind))
    return {(version, FeedbackKind(kind)): runs for version, kind, runs in session.exec(query)}


def count_runs_with_kinds(
    session: Session, kinds: Collection[FeedbackKind], conditions: Iterable[ColumnElement[bool]]
) -> int:
    """Counts the runs that meet the conditions and have feedback of any of these kinds."""
    query = _over_feedback(select(func.count(col(RunRow.key).distinct())), conditions)
    runs: int = session.exec(query.where(col(FeedbackRow.kind).in_(kinds))).one()
    return runs


def _over_feedback(query: Any, conditions: Iterable[ColumnElement[bool]]) -> Any:
    # As expressions, the conditions cannot make SQLite walk every run to find the few with feedback.
    opaque = (func.coalesce(condition, False) for condition in conditions)
    return query.select_from(FeedbackRow).join(RunRow, IS_ON_RUN).where(*opaque)


def disputed_runs(session: Session, assistant: str) -> list[int]:
    """Returns the passed runs with negative feedback and a message left to label, latest feedback first."""
    labelled = (
        select(LabelRow.run, func.count().label("messages"))
        .where(LabelRow.assistant == assistant)
        .group_by(col(LabelRow.run))
        .subquery()
    )
    is_a_pass = (col(RunRow.assistant) == assistant) & (col(RunRow.verdict) == Verdict.PASS)
    query = (
        select(RunRow.key)
        .select_from(FeedbackRow)
        .join(RunRow, IS_ON_RUN)
        .outerjoin(labelled, labelled.c.run == RunRow.key)
        .where(FeedbackRow.kind == FeedbackKind.NEGATIVE, func.coalesce(is_a_pass, False), HAS_TEXT)
        .where(func.coalesce(labelled.c.messages, 0) < RunRow.messages)
        .group_by(col(RunRow.key))
        .order_by(func.max(FeedbackRow.at).desc(), col(RunRow.key).desc())
    )
    return list(session.exec(query))


def rows_naming(session: Session, run_ids: Collection[str]) -> Sequence[FeedbackRow]:
    """Returns the rows that name one of these ids, to be changed in place."""
    return session.exec(select(FeedbackRow).where(col(FeedbackRow.run_id).in_(run_ids))).all()


def _feedback(row: FeedbackRow, assistant: str | None) -> Feedback:
    return Feedback(
        run=row.run_id,
        kind=FeedbackKind(row.kind),
        comment=row.content.get("comment"),
        text=row.content.get("text"),
        recipient=row.content.get("recipient"),
        message_number=row.message_number,
        assistant=assistant,
        at=row.at,
        erased_at=row.erased_at,
    )
