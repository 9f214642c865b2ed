"""Writes runs, and reads them back with their current results."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import Annotated, Any

from pydantic import AfterValidator, TypeAdapter
from sqlalchemy import bindparam, func, text, update
from sqlmodel import Session, col, select

from gradeloop.core.text import digest
from gradeloop.records.results import Result, Verdict
from gradeloop.records.runs import READER_VERSION, EncodedRun, Run
from gradeloop.settings.schema import SettingsFile
from gradeloop.store.db.bulk import batches, insert_rows
from gradeloop.store.db.columns import EncodedJson, IndexedText, SafeText
from gradeloop.store.runs.clock_skew import time_columns
from gradeloop.store.runs.counts import recounting
from gradeloop.store.runs.facets import add_facets, drop_facets, tag_facets
from gradeloop.store.runs.finding_codes import with_finding_codes
from gradeloop.store.tables import (
    HAS_TEXT,
    NEWEST_FIRST,
    ContentRow,
    CountRow,
    GradingRow,
    RunRow,
    SeenToolRow,
)

RESULT: TypeAdapter[Result] = TypeAdapter(Annotated[Result, AfterValidator(with_finding_codes)])
_MAX_TOOL_NAME = 500
# Every column that grading or matching to a version fills in, as it is before either.
_UNGRADED = {
    name: column.default
    for name, column in RunRow.model_fields.items()
    if not column.is_required() and name not in ("key", "reader_version")
}
_DEFAULTS = {name: default for name, default in _UNGRADED.items() if default is not None}
_DEFAULTS["reader_version"] = READER_VERSION

# Built once: they run for every batch, and building one costs as much as many rows.
_WITH_IDS = col(RunRow.id).in_(bindparam("ids", expanding=True))
_HASHES = select(RunRow.id, RunRow.content_hash).where(_WITH_IDS)
_KEYS = select(RunRow.id, RunRow.key).where(_WITH_IDS)
_COLUMNS: list[Any] = [
    ContentRow.content,
    GradingRow.result,
    RunRow.key,
    RunRow.content_hash,
    RunRow.started_at,
    RunRow.version,
    RunRow.grading,
    RunRow.basis,
    RunRow.erased_at,
]
_STORED = (
    select(*_COLUMNS)
    .select_from(RunRow)
    .join(ContentRow, col(ContentRow.run) == RunRow.key)
    .outerjoin(GradingRow, col(GradingRow.key) == RunRow.grading)
    .where(col(RunRow.key).in_(bindparam("keys", expanding=True)))
    .order_by(col(RunRow.key))
)
_NOTE_TOOL = text(
    "INSERT INTO seen_tools (assistant, tool) VALUES (:assistant, :tool) ON CONFLICT DO NOTHING"
).bindparams(bindparam("assistant", type_=SafeText), bindparam("tool", type_=IndexedText))

_SHORTEST_START = 8


class ImportStatus(Enum):
    NEW = auto()
    KNOWN = auto()
    # More spans of a trace changed its run.
    GROWN = auto()
    # The id is taken by a run with other content.
    CONFLICT = auto()


@dataclass(frozen=True, slots=True)
class StoredRun:
    key: int
    run: Run
    content_hash: str
    started_at: datetime
    version: int | None
    # The current grading, if there is one.
    grading: int | None
    # The hash of the settings and checks behind it.
    basis: str | None
    result: Result | None
    # When `prune` or `forget` took its text.
    erased_at: datetime | None = None

    @property
    def is_dated_ahead(self) -> bool:
        """Whether its own date was in the future when it arrived, so that `started_at` is its import's."""
        return self.run.started_at is not None and self.run.started_at > self.started_at


def add_runs(
    session: Session, runs: Sequence[Run | EncodedRun], now: datetime, *, import_began: datetime | None = None
) -> list[ImportStatus]:
    """Stores the runs whose ids are new, and returns what became of each."""
    imported_at = import_began or now
    connection = session.connection()
    encoded = list(map(EncodedRun.of, runs))
    hashes = content_hashes(session, [run.id for run in encoded])
    rows: list[dict[str, Any]] = []
    statuses, new = [], []
    for run in encoded:
        if run.id in hashes:
            is_known = hashes[run.id] == run.hash or is_stored_as(run.run, hashes[run.id])
            statuses.append(ImportStatus.KNOWN if is_known else ImportStatus.CONFLICT)
            continue
        statuses.append(ImportStatus.NEW)
        hashes[run.id] = run.hash
        new.append(run)
        times = time_columns(run.started_at, imported_at, now)
        rows.append({"id": run.id, "imported_at": imported_at, **_DEFAULTS, **times, **_columns(run)})
    if rows:
        with recounting(connection) as touched:
            insert_rows(connection, RunRow, rows)
            keys = keys_of(session, [run.id for run in new])
            touched += keys.values()
        contents = [{"run": keys[run.id], "content": EncodedJson(run.json)} for run in new]
        insert_rows(connection, ContentRow, contents)
        tagged = ((run, row) for run, row in zip(new, rows, strict=True) if run.tags)
        add_facets(
            connection, [(keys[run.id], row["started_at"], tag_facets(run.tags)) for run, row in tagged]
        )
    return statuses


def is_stored_as(run: Run, content_hash: str) -> bool:
    """Tells whether the hash is this run's. Release 0.1 stored a CSV row without its time zone."""
    content = run.content()
    if digest(content) == content_hash:
        return True
    return content.pop("timezone", None) is not None and digest(content) == content_hash


def replace_run(session: Session, key: int, run: Run, *, arrived_as: Run | None = None) -> ImportStatus:
    """Gives a run new content. It is then pending, and its earlier gradings stay in its history.

    `arrived_as` is the record that the content was made from, which is then known if it comes again.
    """
    encoded = EncodedRun.of(run)
    content_hash = digest(arrived_as.content()) if arrived_as else encoded.hash
    connection = session.connection()
    changing = update(RunRow).where(col(RunRow.key) == key, col(RunRow.content_hash) != content_hash)
    # The run had started by the time its first spans arrived.
    imported_at = session.exec(select(RunRow.imported_at).where(RunRow.key == key)).one()
    times = time_columns(run.started_at, imported_at, imported_at)
    changing = changing.values(_UNGRADED | times | _columns(encoded) | {"content_hash": content_hash})
    with recounting(connection, [key]):
        started_at = connection.scalar(changing.returning(col(RunRow.started_at)))
    if started_at is None:
        return ImportStatus.KNOWN
    content = EncodedJson(encoded.json)
    connection.execute(update(ContentRow).where(col(ContentRow.run) == key).values(content=content))
    drop_facets(connection, [key])
    add_facets(connection, [(key, started_at, tag_facets(run.tags))])
    return ImportStatus.GROWN


def _columns(run: EncodedRun) -> dict[str, object]:
    """Returns what a run's row repeats of its content."""
    return {
        "assistant": run.assistant,
        "content_hash": run.hash,
        "named_version": run.instructions_version,
        "instructions_hash": run.instructions_hash,
    }


def content_hashes(session: Session, ids: Collection[str]) -> dict[str, str]:
    return dict(session.connection().execute(_HASHES, {"ids": list(ids)}).all())


def older_reader_versions(session: Session, ids: Iterable[str]) -> dict[str, int]:
    """Returns the readers' version for each of these runs that older readers imported; 0 for release 0.1."""
    version = func.coalesce(RunRow.reader_version, 0)
    query = select(RunRow.id, version).where(_WITH_IDS, version < READER_VERSION)
    return {
        id: older
        for batch in batches(ids)
        for id, older in session.connection().execute(query, {"ids": batch})
    }


def keys_of(session: Session, ids: Collection[str]) -> dict[str, int]:
    return dict(session.connection().execute(_KEYS, {"ids": list(ids)}).all())


def assistant_of(session: Session, key: int) -> str:
    return session.exec(select(RunRow.assistant).where(RunRow.key == key)).one()


def note_tools(session: Session, tools: Iterable[tuple[str, str]]) -> None:
    """Remembers (assistant, tool) pairs."""
    if rows := [{"assistant": assistant, "tool": tool[:_MAX_TOOL_NAME]} for assistant, tool in tools]:
        session.connection().execute(_NOTE_TOOL, rows)


def seen_tools(session: Session, assistant: str) -> set[str]:
    return set(session.exec(select(SeenToolRow.tool).where(SeenToolRow.assistant == assistant)))


def assistants_with_runs(session: Session) -> list[str]:
    return sorted(session.exec(select(CountRow.assistant).distinct()))


def assistant_names(session: Session, settings: SettingsFile) -> list[str]:
    """Returns the assistants that are in the settings or have runs."""
    return sorted({*settings.assistants, *assistants_with_runs(session)})


def count_ungraded(session: Session, assistant: str) -> int:
    query = select(func.count()).where(RunRow.assistant == assistant, col(RunRow.verdict).is_(None))
    return session.exec(query).one()


def count_erased(
    session: Session, assistant: str, verdicts: Collection[Verdict], version: int, since: datetime
) -> int:
    query = (
        select(func.count())
        .where(RunRow.assistant == assistant, col(RunRow.verdict).in_(verdicts), RunRow.started_at >= since)
        # As an expression, the version cannot draw SQLite away from the shorter index of verdicts.
        .where(col(RunRow.version) + 0 == version, ~HAS_TEXT)
    )
    return session.exec(query).one()


def runs_by_key(session: Session, keys: Collection[int]) -> list[StoredRun]:
    return [_stored(*row) for row in session.connection().execute(_STORED, {"keys": list(keys)}).all()]


def run_by_id(session: Session, run_id: str) -> StoredRun | None:
    found = runs_by_key(session, keys_of(session, [run_id]).values())
    return found[0] if found else None


def run_named(session: Session, start: str) -> StoredRun | None:
    """Finds a run by its id, or by enough of the id's beginning that no other run shares it."""
    if (stored := run_by_id(session, start)) or len(start) < _SHORTEST_START or not start.isprintable():
        return stored
    following = select(RunRow.id).where(col(RunRow.id) > start).order_by(col(RunRow.id)).limit(2)
    ids = [id for id in session.exec(following) if id.startswith(start)]
    return run_by_id(session, ids[0]) if len(ids) == 1 else None


def stored_runs(session: Session, keys: Iterable[int]) -> Iterator[StoredRun]:
    """Streams any number of runs, in the order of their import."""
    for batch in batches(sorted(keys)):
        yield from runs_by_key(session, batch)


def _stored(
    content: object,
    result: object,
    key: int,
    content_hash: str,
    started_at: datetime,
    version: int | None,
    grading: int | None,
    settings_hash: str | None,
    erased_at: datetime | None,
) -> StoredRun:
    graded = None if result is None else RESULT.validate_python(result)
    return StoredRun(
        key,
        Run.model_validate(content),
        content_hash,
        started_at,
        version,
        grading,
        settings_hash,
        graded,
        erased_at,
    )


def latest_failing(
    session: Session,
    assistant: str,
    verdicts: Collection[Verdict],
    *,
    since: datetime,
    recorded_by: datetime,
    limit: int,
) -> list[StoredRun]:
    """Returns the assistant's newest runs with these verdicts that are not erased."""
    # As an expression, it cannot draw SQLite to the index of imports, which holds every older run.
    imported_at = func.coalesce(RunRow.imported_at, RunRow.started_at)
    query = (
        select(RunRow.key)
        .where(RunRow.assistant == assistant, col(RunRow.verdict).in_(verdicts))
        .where(RunRow.started_at >= since, imported_at <= recorded_by, HAS_TEXT)
        .order_by(*NEWEST_FIRST)
        .limit(limit)
    )
    return runs_by_key(session, session.exec(query).all())
