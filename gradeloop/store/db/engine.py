"""Opens and migrates the store, hands out transactions, and explains the database's errors."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from threading import RLock
from urllib.parse import unquote, urlsplit

from sqlalchemy import URL, Connection, Engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlmodel import Session, create_engine

from gradeloop.core.errors import InputError, RefusalError, StoreBusyError, StoreError
from gradeloop.core.permissions import create_private, restrict_database
from gradeloop.core.text import shorten
from gradeloop.settings.load import HOME_NAME
from gradeloop.store.db.locks import AdvisoryLocks, FileLocks, Locks, exclusive

_SAFE = "What was stored is safe"
_BUSY = f"Others are keeping it busy. {_SAFE}: run this again."
# The first that matches wins. Failures to connect have no codes, so all are matched by their text.
_ADVICE = {
    r"password|authentication failed|pg_hba|role .* does not exist": (
        "Check the user and the password in GRADELOOP_DATABASE_URL."
    ),
    r"database .* does not exist": "Make it with `createdb`, and gradeloop makes its tables.",
    r"invalid connection option|invalid \w+ value": "Fix GRADELOOP_DATABASE_URL.",
    r"permission denied|read-only transaction": "The user must own the database, on the primary server.",
    r"already exists": "Give gradeloop a database of its own.",
    r"disk is full|disk I/O error|No space left|could not (extend|write)": (
        f"The disk may be full. {_SAFE}: make room, and run this again."
    ),
    r"is locked|lock timeout|QueuePool|too many (clients|connections)|connection slots": _BUSY,
    r"connection|resolve host|server closed|shutting down|starting up": (
        f"Check that the server is running, at that address. {_SAFE}: run this again when it is."
    ),
}
_DEFAULT_ADVICE = "Check that it is a gradeloop store, that you may write to it, and that the disk has room."


def _driver_message(error: Exception, url: URL) -> str:
    """Returns the driver's first line. Later ones may quote a row, and so a person's message."""
    line = str(error.orig if isinstance(error, DBAPIError) else error).strip().partition("\n")[0]
    # A refusal comes after the address, which the caller gives anyway.
    line = line.rpartition("FATAL:")[2] if "authentication" in line or "does not exist" in line else line
    for password in filter(None, (url.password, *url.normalized_query.get("password", ()))):
        line = re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "***", line)
    return shorten(line, 300).rstrip(".")


def _advice_on(message: str) -> str:
    return next((advice for words, advice in _ADVICE.items() if re.search(words, message)), _DEFAULT_ADVICE)


URL_VARIABLE = "GRADELOOP_DATABASE_URL"
_FILE_NAME = "gradeloop.db"
MIGRATIONS = Path(__file__).parents[1] / "migrations"
# In order. Listed here so that opening a store that is up to date need not load Alembic.
REVISIONS = tuple(f"{number:04}" for number in range(1, 22))
_SECONDS_TO_WAIT_FOR_A_WRITER = 60
_POSTGRES = ("postgres", "postgresql")
# PostgreSQL never confuses a lock that has two keys with the named locks, which have one.
_TAKE_THE_WRITERS_TURN = "SELECT pg_advisory_xact_lock(7, 7)"
_EXAMPLES = "Write it as postgresql://user:password@host/database or sqlite:///store.db"


class Store:
    """A database. On SQLite and PostgreSQL alike, a reader sees one snapshot and writers take turns."""

    def __init__(self, url: URL) -> None:
        self._url = url
        self._is_postgres = url.get_backend_name() in _POSTGRES
        self._file = None if self._is_postgres else _sqlite_file(url)
        if self._is_postgres:
            self.engine = _postgres_engine(url)
            # A writer must see what was committed while it waited for its turn.
            self._writer = self.engine.execution_options(isolation_level="READ COMMITTED")
            self.locks: Locks = AdvisoryLocks(self.engine)
        else:
            if self._file:
                create_private(self._file)
            self.engine = _sqlite_engine(url)
            self._writer = self.engine.execution_options(writes=True)
            self.locks = FileLocks(_lock_folder(self._file)) if self._file else Locks()
        # Threads queue here, where they neither poll nor hold a connection.
        self._one_writer = RLock()

    @property
    def is_sqlite(self) -> bool:
        return not self._is_postgres

    def __str__(self) -> str:
        """Returns the address without the password, which may also be in the query."""
        return self._url.set(query={}).render_as_string() if self._is_postgres else self._url.database or ""

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """Opens a session that reads one snapshot."""
        with self.translate_errors(), Session(self.engine) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Opens a transaction: all of it is stored, or none. What it reads still holds when it writes."""
        with (
            self.translate_errors(),
            self.writers_turn(),
            Session(self._writer, expire_on_commit=False) as session,
            session.begin(),
        ):
            if self._is_postgres:
                session.connection().exec_driver_sql(_TAKE_THE_WRITERS_TURN)
            yield session

    @contextmanager
    def writers_turn(self) -> Iterator[None]:
        """Keeps out this process's other writers and, on SQLite, those of every process.

        SQLite frees its own write lock before the checkpoint that follows a commit. Up to 3.51.2, a commit
        that resets the log just as a checkpoint starts can be lost, and corrupt the file: see "The
        WAL-Reset Bug" in sqlite.org/wal.html. So every write and every checkpoint happens inside this lock.
        """
        with self._one_writer, _sqlite_turn(self._file) if self._file else nullcontext():
            yield

    def migrate(self) -> None:
        """Brings the tables up to date, or creates them."""
        is_current = self._is_current()
        # Only now is it known not to be another program's file.
        if self._file:
            restrict_database(self._file)
        if is_current:
            return
        with exclusive(self, "migration", wait=True):
            if self._is_current():
                return
            if not self._is_postgres:
                with (
                    self.translate_errors(),
                    self.engine.execution_options(bare=True).connect() as connection,
                ):
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            with self.writing() as session:
                upgrade(session.connection(), "head")

    def close(self) -> None:
        self.locks.close()
        self.engine.dispose()

    @contextmanager
    def translate_errors(self) -> Iterator[None]:
        """Turns the database's errors into ones that say what to do."""
        try:
            yield
        except IntegrityError:
            raise RefusalError(f"{self}: someone else changed it at the same moment. Try again.") from None
        except (DBAPIError, PoolTimeoutError, sqlite3.Error) as error:
            message = _driver_message(error, self._url)
            advice = _advice_on(message)
            kind = StoreBusyError if advice is _BUSY else StoreError
            raise kind(f"{self}: the store cannot be used ({message}). {advice}") from None

    def _is_current(self) -> bool:
        with self.reading() as session:
            revision = _revision(session.connection())
            is_foreign = revision and not inspect(session.connection()).has_table("gradings")
        if is_foreign:
            raise InputError(
                f"{self}: holds another program's migrations. Give gradeloop a database of its own."
            )
        if revision and revision not in REVISIONS:
            raise RefusalError(
                f"{self}: was written by a newer release of gradeloop (format {revision}; this release "
                f"reads up to {REVISIONS[-1]}). Nothing was changed. Upgrade gradeloop."
            )
        return revision == REVISIONS[-1]


def upgrade(connection: Connection, revision: str) -> None:
    """Migrates to a revision, inside the connection's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """Opens the store that `GRADELOOP_DATABASE_URL` names, or else the one in the folder's `.gradeloop/`."""
    with open_store_at(os.environ.get(URL_VARIABLE) or _default_url(folder)) as store:
        yield store


@contextmanager
def open_store_at(url: str | URL) -> Iterator[Store]:
    store = Store(_parsed(url))
    try:
        store.migrate()
        yield store
    finally:
        store.close()


def has_store(folder: Path) -> bool:
    """Returns whether `open_store` would find a store, and not make one."""
    return bool(os.environ.get(URL_VARIABLE)) or (folder / HOME_NAME / _FILE_NAME).exists()


def _default_url(folder: Path) -> URL:
    home = folder / HOME_NAME
    file = home / _FILE_NAME
    try:
        if not file.exists():
            # It holds messages to real people: keep it from other users and out of git.
            home.mkdir(mode=0o700, exist_ok=True)
            (home / ".gitignore").write_text("*\n")
    except OSError as error:
        raise InputError(f"{home}: cannot be made ({error.strerror}). Set {URL_VARIABLE} instead.") from None
    return URL.create("sqlite", database=str(file))


def _parsed(written: str | URL) -> URL:
    """Parses a database URL. No error repeats it, since it may hold a password."""
    # The rest of a password with an @ would be taken for the server's name, and shown.
    if isinstance(written, str) and "postgres" in written.partition(":")[0] and written.count("@") > 1:
        raise InputError(f"{URL_VARIABLE} has more than one @. In a user or a password, write it as %40.")
    try:
        url = make_url(written.strip() if isinstance(written, str) else written)
    except (ArgumentError, ValueError):
        raise InputError(f"{URL_VARIABLE} is not a database URL. {_EXAMPLES}.") from None
    is_sqlite = url.drivername in ("sqlite", "sqlite+pysqlite") and not (url.host or url.username or url.port)
    if not (is_sqlite or url.get_backend_name() in _POSTGRES):
        raise InputError(f"{URL_VARIABLE} names neither PostgreSQL nor a SQLite file. {_EXAMPLES}.")
    return url


def _postgres_engine(url: URL) -> Engine:
    try:
        from gradeloop.store.db.postgres import postgres_engine
    except ImportError:
        raise InputError(
            f"{URL_VARIABLE} names PostgreSQL, whose driver is not installed. Install gradeloop with its "
            "postgres extra: `pip install '.[postgres]'` in gradeloop's folder."
        ) from None
    try:
        return postgres_engine(url, _SECONDS_TO_WAIT_FOR_A_WRITER)
    except ArgumentError:
        raise InputError(f"{URL_VARIABLE} has a host or a port that cannot be read. {_EXAMPLES}.") from None


def _sqlite_file(url: URL) -> Path | None:
    """Returns the database's real path, or None for one in memory."""
    name = url.database or ""
    if "uri" in url.query and name.startswith("file:"):
        name = "" if url.query.get("mode") == "memory" else unquote(urlsplit(name).path)
    return None if name in ("", ":memory:") else Path(os.path.realpath(name))


def _lock_folder(database: Path) -> Path:
    return database.with_suffix(".locks")


@contextmanager
def _sqlite_turn(database: Path) -> Iterator[None]:
    """Holds SQLite's write lock on an empty file, which waits and times out as the database's own does."""
    folder = _lock_folder(database)
    # If the folder cannot be made, SQLite raises the error.
    with suppress(OSError):
        folder.mkdir()
    with closing(sqlite3.connect(folder / "writer", timeout=_SECONDS_TO_WAIT_FOR_A_WRITER)) as lock:
        lock.execute("PRAGMA journal_mode=OFF")
        lock.execute("BEGIN IMMEDIATE")
        yield


def _sqlite_engine(url: URL) -> Engine:
    # Parameters hold people's messages, so they stay out of errors.
    engine = create_engine(url, hide_parameters=True)
    event.listen(engine, "connect", _prepare_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None
    connection.execute(f"PRAGMA busy_timeout={_SECONDS_TO_WAIT_FOR_A_WRITER * 1000}")
    connection.execute("PRAGMA foreign_keys=ON")
    # What masking replaces must not linger in free pages.
    connection.execute("PRAGMA secure_delete=ON")
    # Ids and recipients land all over their indexes, so one batch after another changes the same pages.
    connection.execute("PRAGMA cache_size=-16000")
    connection.execute("PRAGMA wal_autocheckpoint=10000")


def _begin_sqlite(connection: Connection) -> None:
    """Begins a transaction. A writer takes the lock first, so that what it reads still holds."""
    options = connection.get_execution_options()
    if not options.get("bare"):
        connection.exec_driver_sql("BEGIN IMMEDIATE" if options.get("writes") else "BEGIN")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision
