"""Lists the runs that fit a filter: all of them, or the newest a page at a time."""

import heapq
import json
import re
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from time import monotonic
from typing import Any, NamedTuple, Self

from sqlalchemy import (
    ColumnElement,
    Select,
    Text,
    and_,
    cast,
    exists,
    func,
    literal,
    or_,
    select,
    true,
    tuple_,
)
from sqlalchemy.orm import aliased
from sqlmodel import Session, col

from gradeloop.core.phones import is_phone
from gradeloop.core.text import normalize
from gradeloop.records.feedback import FeedbackKind
from gradeloop.records.results import Verdict, criterion_in
from gradeloop.store.db.columns import UtcTime
from gradeloop.store.runs.facets import ADDRESSEE, CHECK, RECIPIENT, TAG, lookups_of
from gradeloop.store.runs.feedback import has_feedback
from gradeloop.store.runs.records import StoredRun, assistants_with_runs, stored_runs
from gradeloop.store.tables import CHECKED_BY, FacetRow, FeedbackRow, RunRow


class Tag(NamedTuple):
    key: str
    # Any of them. With none, any value.
    values: tuple[str, ...] = ()


class Wanted(NamedTuple):
    """A facet that a run must have: with any of these values or, if there are none, with any at all."""

    name: str
    values: tuple[str, ...]


_ADDRESSED = (RECIPIENT, ADDRESSEE)
_WHOLE_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w{2,}")
_MOST_PARTS = 8


class Addressee(NamedTuple):
    """Someone whom a run wrote to, whether or not the message arrived."""

    # Any of them, whole.
    spellings: tuple[str, ...]
    # Or else all of these, anywhere in a name, an address or a number.
    parts: tuple[str, ...] = ()

    @classmethod
    def typed(cls, written: str, spellings: tuple[str, ...]) -> Self:
        """Reads what a person typed. A whole address is no part of a longer one: ana@ is not diana@."""
        if any(map(_WHOLE_ADDRESS.fullmatch, spellings)):
            return cls(spellings)
        if phones := [spelling.lstrip("+0") for spelling in spellings if is_phone(spelling)]:
            return cls(spellings, (min(phones, key=len),))
        return cls(spellings, tuple(re.findall(r"[^\W_]{1,60}", normalize(written))[:_MOST_PARTS]))

    def is_among(self, addressed: Collection[str]) -> bool:
        return any(
            spelling in self.spellings or (self.parts and all(part in spelling for part in self.parts))
            for spelling in lookups_of(addressed)
        )

    def fits(self, value: Any) -> ColumnElement[bool]:
        """Returns the condition on a facet's value."""
        is_whole: ColumnElement[bool] = value.in_(self.spellings)
        return is_whole | and_(*map(value.contains, self.parts)) if self.parts else is_whole


@dataclass(frozen=True)
class RunFilter:
    """A run must meet every part that is set. `reporting.filters.run_filter` builds one from text."""

    assistant: str | None = None
    # Any of them. None stands for a run that is not graded yet.
    verdicts: tuple[Verdict | None, ...] = ()
    check: str | None = None
    version: int | None = None
    tags: tuple[Tag, ...] = ()
    # Each spelling under which one recipient may be stored, such as the address and its pseudonym.
    recipient: tuple[str, ...] = ()
    since: datetime | None = None
    # The first moment that is left out.
    until: datetime | None = None
    text: str | None = None
    # Any of them.
    feedback: tuple[FeedbackKind, ...] = ()
    # The label of a finding or a criterion that counts against the run: no warning, and no false alarm.
    fault: str | None = None
    # A run whose verdict has a reason must have one of these.
    reasons: tuple[str, ...] = ()
    # Whether it has a message.
    captured: bool | None = None
    # The judge that read it, and the checks and settings that it went through.
    pin: str | None = None
    basis: str | None = None
    addressee: Addressee | None = None

    def ungraded(self) -> Self:
        """Returns the runs that are not graded yet and may fit, as far as the counts can tell."""
        return type(self)(self.assistant, (None,), version=self.version, since=self.since, until=self.until)

    @property
    def facets(self) -> list[Wanted]:
        """The facets that a run must have, the likeliest to be rare first."""
        wanted = [Wanted(RECIPIENT, self.recipient)] if self.recipient else []
        wanted += [Wanted(CHECK, (self.check,))] if self.check else []
        if self.fault and criterion_in(self.fault) is None:
            wanted.append(Wanted(CHECK, (self.fault,)))
        return wanted + [Wanted(TAG + tag.key, tag.values) for tag in self.tags]

    def conditions(self, *, one_by_one: bool = False) -> list[ColumnElement[bool]]:
        """Returns the conditions on `runs`, for all but the text.

        `one_by_one` suits testing a few runs rather than finding all.
        """
        conditions = [_has(wanted, one_by_one) for wanted in self.facets]
        if self.addressee:
            facet = aliased(FacetRow)
            is_theirs = col(facet.name).in_(_ADDRESSED), self.addressee.fits(col(facet.value).concat(""))
            conditions.append(exists().where(col(facet.run) == RunRow.key, *is_theirs))
        if self.feedback:
            conditions.append(has_feedback(self.feedback, one_by_one=one_by_one))
        if self.assistant is not None:
            conditions.append(col(RunRow.assistant) == self.assistant)
        if self.verdicts:
            conditions.append(or_(*(col(RunRow.verdict) == verdict for verdict in self.verdicts)))
        if self.version is not None:
            conditions.append(col(RunRow.version) == self.version)
        if self.since:
            conditions.append(col(RunRow.started_at) >= self.since)
        if self.until:
            conditions.append(col(RunRow.started_at) < self.until)
        return [*conditions, *self._on_grading()]

    def _on_grading(self) -> Iterator[ColumnElement[bool]]:
        if self.fault:
            # The labels are a JSON list. LIKE would ignore case in SQLite.
            labels = cast(col(RunRow.checks), Text)
            yield func.replace(labels, json.dumps(self.fault), "") != labels
        if self.reasons:
            yield col(RunRow.reason).is_(None) | col(RunRow.reason).in_(self.reasons)
        if self.captured is not None:
            yield col(RunRow.messages) > 0 if self.captured else col(RunRow.messages) == 0
        if self.pin:
            yield col(RunRow.pin) == self.pin
        if self.basis:
            yield CHECKED_BY.element == self.basis


def _has(wanted: Wanted, one_by_one: bool) -> ColumnElement[bool]:
    facet = aliased(FacetRow)
    fits = [col(facet.name) == wanted.name, *([col(facet.value).in_(wanted.values)] if wanted.values else [])]
    if one_by_one:
        return exists().where(col(facet.run) == RunRow.key, *fits)
    return col(RunRow.key).in_(select(col(facet.run)).where(*fits))


# A page looks at no more runs than this, and for no longer, however few of them fit.
MOST_LOOKED_AT = 50_000
_SECONDS_TO_LOOK = 0.08

_SECONDS_TO_COUNT = 0.04

# It looks at the clock after so many runs or, as the database tests those within the index, so many names.
_STRETCH = 100
_STRETCH_OF_NAMES = 10_000
# An index with this many entries is long. Counting further would cost more than choosing it wrongly.
_LONG = 2000


@dataclass(frozen=True)
class Page:
    # In the order of the search.
    runs: list[StoredRun]
    # What to pass as `start` for the next page. None on the last.
    next: int | None = None
    # Set where the search stopped before the page was full: the time of the last run that it looked at.
    looked_back_to: datetime | None = None


class Count(NamedTuple):
    runs: int
    # Otherwise there are at least so many.
    is_exact: bool


# A run's time and key, which give the order.
_Place = tuple[datetime, int]


class _Walk(NamedTuple):
    """Where a search starts, which way it goes, and the last place that it may look at."""

    start: _Place | None
    towards_newer: bool = False
    end: _Place | None = None


class _Stretch(NamedTuple):
    """A part of a walk."""

    # The keys of the runs in it that fit, but for their text.
    keys: list[int]
    looked_at: int
    # None where the walk is over.
    last: _Place | None


@dataclass(frozen=True)
class _Lane:
    """A stretch of one index that is in the order of time."""

    table: type[RunRow] | type[FacetRow]
    equal: dict[str, object]
    # With these, it is the runs with such feedback. They must be sorted, so it suits only a few.
    feedback: tuple[FeedbackKind, ...] = ()
    # With this, it is the entries that may be this person's.
    addressee: Addressee | None = None

    def entries(self, wanted: RunFilter, walk: _Walk) -> Select[Any, Any]:
        time, key = col(self.table.started_at), col(RunRow.key if self.table is RunRow else FacetRow.run)
        within: list[ColumnElement[bool]] = [
            getattr(self.table, name) == value for name, value in self.equal.items()
        ]
        if self.feedback:
            within.append(has_feedback(self.feedback))
        if self.addressee:
            within.append(self.addressee.fits(col(FacetRow.value).concat("")))
        place, start, end = tuple_(time, key), _literal(walk.start), _literal(walk.end)
        if start is not None:
            within.append(place > start if walk.towards_newer else place < start)
        if end is not None:
            within.append(place <= end if walk.towards_newer else place >= end)
        elif walk.towards_newer and wanted.until:
            within.append(time < wanted.until)
        elif not walk.towards_newer and wanted.since:
            within.append(time >= wanted.since)
        order = (time, key) if walk.towards_newer else (time.desc(), key.desc())
        return select(time, key).where(*within).order_by(*order)

    def length(self, session: Session, wanted: RunFilter, walk: _Walk) -> int:
        """Counts its entries, until it is known to be long."""
        of_kinds = select(col(FeedbackRow.key)).where(col(FeedbackRow.kind).in_(self.feedback))
        opening = (of_kinds if self.feedback else self.entries(wanted, walk)).limit(_LONG).subquery()
        return session.connection().scalar(select(func.count()).select_from(opening)) or 0


def _literal(place: _Place | None) -> ColumnElement[Any] | None:
    return tuple_(literal(place[0], UtcTime), literal(place[1])) if place else None


def matching_runs(session: Session, wanted: RunFilter) -> Iterator[StoredRun]:
    """Streams every run that fits, in the order of their import."""
    keys = session.connection().scalars(select(col(RunRow.key)).where(*wanted.conditions()))
    return _with_text(stored_runs(session, keys), wanted.text)


def page_of_runs(
    session: Session,
    wanted: RunFilter,
    start: int | None = None,
    limit: int = 50,
    *,
    seconds: float = _SECONDS_TO_LOOK,
    towards_newer: bool = False,
) -> Page:
    """Returns the next runs that fit, from the newest or from the run with the key `start`.

    It walks along the filter's shortest index, and tests each run against the rest of the filter.
    """
    walk = _Walk(_start(session, wanted, start, towards_newer), towards_newer)
    deadline, looked_at = monotonic() + seconds, 0
    found: list[StoredRun] = []
    with closing(_stretches(session, wanted, walk)) as stretches:
        for stretch in stretches:
            keys = stretch.keys if wanted.text else stretch.keys[: limit + 1 - len(found)]
            runs = _with_text(stored_runs(session, keys), wanted.text)
            found += sorted(
                runs, key=lambda stored: (stored.started_at, stored.key), reverse=not towards_newer
            )
            if len(found) > limit:
                return Page(found[:limit], found[limit - 1].key)
            looked_at += stretch.looked_at
            if stretch.last and (looked_at >= MOST_LOOKED_AT or monotonic() >= deadline):
                time, key = stretch.last
                return Page(found, key, time)
    return Page(found)


def count_runs(session: Session, wanted: RunFilter, *, seconds: float = _SECONDS_TO_COUNT) -> Count:
    """Counts the runs that fit, for as long as a page can wait."""
    walk = _Walk(_start(session, wanted, None, towards_newer=False))
    deadline, runs, looked_at = monotonic() + seconds, 0, 0
    with closing(_stretches(session, wanted, walk)) as stretches:
        for stretch in stretches:
            keys = stretch.keys
            runs += len(list(_with_text(stored_runs(session, keys), wanted.text)) if wanted.text else keys)
            looked_at += stretch.looked_at
            if stretch.last and (looked_at >= MOST_LOOKED_AT or monotonic() >= deadline):
                return Count(runs, is_exact=False)
    return Count(runs, is_exact=True)


def _start(session: Session, wanted: RunFilter, key: int | None, towards_newer: bool) -> _Place | None:
    """Returns where the search starts. It is one bound, because SQLite seeks by only one."""
    edge = wanted.since if towards_newer else wanted.until
    bounds = [(edge, 0)] if edge else []
    if key is not None and 0 < key < 2**63:
        time = session.connection().scalar(select(col(RunRow.started_at)).where(col(RunRow.key) == key))
        if time:
            bounds.append((time, key))
    return (max if towards_newer else min)(bounds, default=None)


def _in_order(
    session: Session, cursors: ExitStack, wanted: RunFilter, lanes: Sequence[_Lane], walk: _Walk
) -> Iterator[tuple[datetime, int, bool]]:
    """Yields each run's time and key, and whether it fits."""
    # As a column, the filter cannot lead the database to another index than the lane's.
    fits = and_(true(), *wanted.conditions(one_by_one=True)).label("fits")
    streams = []
    for lane in lanes:
        query = lane.entries(wanted, walk).add_columns(fits).limit(MOST_LOOKED_AT + 1)
        if lane.table is FacetRow:
            query = query.join_from(FacetRow, RunRow, col(RunRow.key) == FacetRow.run)
        rows = session.connection().execute(query.execution_options(yield_per=_STRETCH))
        streams.append(map(tuple, cursors.enter_context(rows)))
    # A run with two values of a tag stands in its index twice.
    last = None
    for time, key, does_fit in heapq.merge(*streams, reverse=not walk.towards_newer):
        if key != last:
            yield time, key, bool(does_fit)
        last = key


def _stretches(session: Session, wanted: RunFilter, walk: _Walk) -> Generator[_Stretch, None, None]:
    """Yields the walk in parts that each take little time, however few runs fit."""
    lanes = _shortest(session, wanted, walk)
    while True:
        walk = walk._replace(end=_end_of_names(session, wanted, lanes, walk))
        with ExitStack() as cursors:
            entries = _in_order(session, cursors, wanted, lanes, walk)
            stretch = list(islice(entries, _STRETCH))
            while following := list(islice(entries, _STRETCH)):
                yield _Stretch([key for _, key, fits in stretch if fits], len(stretch), stretch[-1][:2])
                stretch = following
        yield _Stretch([key for _, key, fits in stretch if fits], len(stretch), walk.end)
        if walk.end is None:
            return
        walk = _Walk(walk.end, walk.towards_newer)


def _end_of_names(session: Session, wanted: RunFilter, lanes: Sequence[_Lane], walk: _Walk) -> _Place | None:
    """Returns where the next stretch of names ends. No index finds part of a name, so each is tested."""
    every_name = (replace(lane, addressee=None).entries(wanted, walk) for lane in lanes if lane.addressee)
    far = (query.offset(_STRETCH_OF_NAMES).limit(1) for query in every_name)
    ends = [(time, key) for query in far for time, key in session.connection().execute(query)]
    return (min if walk.towards_newer else max)(ends, default=None)


def _shortest(session: Session, wanted: RunFilter, walk: _Walk) -> list[_Lane]:
    """Returns lanes that between them hold every run that fits. Where all are long, it takes the first."""
    addressee = wanted.addressee
    choices = [
        [_Lane(FacetRow, {"name": name, "value": value}) for value in values]
        or [_Lane(FacetRow, {"name": name})]
        for name, values in wanted.facets
    ]
    if addressee and addressee.parts:
        choices.insert(0, [_Lane(FacetRow, {"name": name}, addressee=addressee) for name in _ADDRESSED])
    elif addressee:
        pairs = [(name, value) for name in _ADDRESSED for value in addressee.spellings]
        choices.insert(0, [_Lane(FacetRow, {"name": name, "value": value}) for name, value in pairs])
    names = assistants_with_runs(session) if wanted.assistant is None else [wanted.assistant]
    # Only a run that the judge failed has an unmet criterion that counts.
    verdicts = set(wanted.verdicts) or ({Verdict.FAIL} if criterion_in(wanted.fault or "") else set())
    if verdicts:
        choices.append(
            [_Lane(RunRow, {"assistant": name, "verdict": verdict}) for name in names for verdict in verdicts]
        )
    if wanted.version is not None:
        choices.append([_Lane(RunRow, {"assistant": name, "version": wanted.version}) for name in names])
    if wanted.assistant is not None or not choices:
        choices.append([_Lane(RunRow, {"assistant": name}) for name in names])
    if wanted.feedback:
        choices.append([_Lane(RunRow, {}, wanted.feedback)])

    def length(lanes: Sequence[_Lane]) -> int:
        entries = 0
        for lane in lanes:
            entries += replace(lane, addressee=None).length(session, wanted, walk)
            if entries >= _LONG:
                return _LONG
        return entries

    return min(choices, key=length) if len(choices) > 1 else choices[0]


def _with_text(runs: Iterable[StoredRun], text: str | None) -> Iterator[StoredRun]:
    if not text:
        return iter(runs)
    sought = normalize(text)
    return (stored for stored in runs if any(sought in normalize(part) for part in _texts(stored) if part))


def _texts(stored: StoredRun) -> Iterator[str | None]:
    yield from (stored.run.id, stored.run.task, stored.run.reply)
    for message in stored.result.messages if stored.result else ():
        yield from (message.text, message.subject, message.answers, *message.to)
    yield from stored.result.unreached if stored.result else ()
