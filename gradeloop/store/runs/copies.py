"""Finds the runs that sent the same words to the same recipient at about the same time."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import bindparam, select
from sqlmodel import Session, col

from gradeloop.store.db.bulk import batches
from gradeloop.store.runs.facets import SENT
from gradeloop.store.tables import FacetRow, RunRow


class Sending(NamedTuple):
    """A run that sent something. Tuples sort in the order in which the runs happened."""

    started_at: datetime
    key: int


_AT, _RUN = col(FacetRow.started_at), col(FacetRow.run)
_IN_PERIOD = _AT.between(bindparam("start"), bindparam("end"))
_ROWS_A_SEARCH = 200
_KNOWN = (
    select(col(FacetRow.value))
    .where(col(FacetRow.name) == SENT, col(FacetRow.value).in_(bindparam("fingerprints", expanding=True)))
    .where(_RUN.not_in(bindparam("keys", expanding=True)))
    .where(_IN_PERIOD)
    .limit(_ROWS_A_SEARCH)
)
_NEAR = (
    select(_AT, _RUN)
    .join(RunRow, col(RunRow.key) == _RUN)
    .where(col(FacetRow.name) == SENT, col(FacetRow.value) == bindparam("fingerprint"))
    # As an expression, the assistant cannot draw SQLite to an index of all its runs.
    .where(col(RunRow.assistant).concat("") == bindparam("assistant"))
    .where(_IN_PERIOD)
    .limit(1)
)
_BEFORE = _NEAR.where((bindparam("end") > _AT) | (bindparam("key") > _RUN)).order_by(_AT.desc(), _RUN.desc())
_AFTER = _NEAR.where((bindparam("start") < _AT) | (bindparam("key") < _RUN)).order_by(_AT, _RUN)


def sent_by_others(
    session: Session, fingerprints: Iterable[str], runs: Collection[Sending], window: timedelta
) -> set[str]:
    """Returns those of the fingerprints that another graded run has, at about the time of these runs."""
    period = {"start": _before(min(runs).started_at, window), "end": max(runs).started_at + window}
    others = period | {"keys": [run.key for run in runs]}
    known: set[str] = set()
    for some in batches(sorted(fingerprints)):
        # One fingerprint may have any number of rows, so the search goes on without those that it has found.
        while unknown := [fingerprint for fingerprint in some if fingerprint not in known]:
            found = session.connection().scalars(_KNOWN, others | {"fingerprints": unknown}).all()
            known.update(found)
            if len(found) < _ROWS_A_SEARCH:
                break
    return known


def _before(time: datetime, window: timedelta) -> datetime:
    return max(time, datetime.min.replace(tzinfo=time.tzinfo) + window) - window


def neighbours(
    session: Session, assistant: str, fingerprint: str, run: Sending, window: timedelta
) -> list[Sending]:
    """Returns the graded runs with this fingerprint that come next before and next after the run."""
    same = {"assistant": assistant, "fingerprint": fingerprint, "key": run.key}
    at, execute = run.started_at, session.connection().execute
    rows = [
        *execute(_BEFORE, same | {"start": _before(at, window), "end": at}),
        *execute(_AFTER, same | {"start": at, "end": at + window}),
    ]
    return list(map(Sending._make, rows))
