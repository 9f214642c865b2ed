"""Finds a run by the id that it had before masking. Only a keyed hash of that id is stored."""

from collections.abc import Collection, Mapping

from sqlalchemy import delete
from sqlmodel import Session, col, select

from gradeloop.core.text import digest
from gradeloop.store.db.bulk import insert_rows
from gradeloop.store.operations.masking_key import key_in, keyed_digest
from gradeloop.store.tables import HAS_TEXT, MaskedIdRow, RunRow

# Opens the `hash` of a forgotten id. It sorts after every real one, so the index finds them.
_FORGOTTEN = "gone"


def note_masked_ids(session: Session, masked: Mapping[str, str]) -> None:
    """Remembers the stored id of each given id, unless its run is erased."""
    if not masked or not (key := key_in(session)):
        return
    known = masked_ids_of(session, masked)
    erased = set(session.exec(select(RunRow.id).where(col(RunRow.id).in_(masked.values()), ~HAS_TEXT)))
    rows = [
        {"hash": keyed_digest(key, given), "run_id": run_id}
        for given, run_id in masked.items()
        if given not in known and run_id not in erased
    ]
    insert_rows(session.connection(), MaskedIdRow, rows)


def masked_ids_of(session: Session, given_ids: Collection[str]) -> dict[str, str]:
    """Returns the stored id of each of these that masking has changed."""
    if not (key := key_in(session)):
        return {}
    by_hash = {keyed_digest(key, given): given for given in given_ids}
    query = select(MaskedIdRow.hash, MaskedIdRow.run_id).where(col(MaskedIdRow.hash).in_(by_hash))
    return {by_hash[hash]: run_id for hash, run_id in session.exec(query)}


def forget_masked_ids(session: Session, runs: Collection[int]) -> None:
    """Drops the hashes of these runs' ids, and keeps only that the ids are masked."""
    of_the_runs = col(MaskedIdRow.run_id).in_(select(RunRow.id).where(col(RunRow.key).in_(runs)))
    run_ids = set(session.exec(select(MaskedIdRow.run_id).where(of_the_runs)))
    session.exec(delete(MaskedIdRow).where(of_the_runs))
    rows = [{"hash": _FORGOTTEN + digest(run_id), "run_id": run_id} for run_id in run_ids]
    insert_rows(session.connection(), MaskedIdRow, rows)


def forgotten_ids(session: Session) -> list[str]:
    """Returns the masked ids that no hash leads to any more."""
    return list(session.exec(select(MaskedIdRow.run_id).where(MaskedIdRow.hash > _FORGOTTEN)))
