"""Opens the store, brings its tables up to date, and hands out transactions."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from sqlite3 import Connection as SqliteConnection
from threading import RLock

from sqlalchemy import URL, Connection, Engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError
from sqlmodel import Session, create_engine

from gradeloop.core.errors import InputError, RefusalError

URL_VARIABLE = "GRADELOOP_DATABASE_URL"
MIGRATIONS = Path(__file__).parent / "migrations"
# In order. Listed here so that opening a store that is up to date need not load Alembic.
REVISIONS = tuple(f"{number:04}" for number in range(1, 13))
SECONDS_TO_WAIT_FOR_A_WRITER = 60


class Store:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._writer = engine.execution_options(writes=True)
        # SQLite lets one writer in and has the rest poll. Threads do better to queue.
        self._one_writer: AbstractContextManager[object] = (
            RLock() if engine.dialect.name == "sqlite" else nullcontext()
        )

    def __str__(self) -> str:
        url = self.engine.url
        return (
            url.database or "" if url.get_backend_name() == "sqlite" else url.set(query={}).render_as_string()
        )

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._explained(), Session(self.engine) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction: all of it is stored, or none."""
        with (
            self._one_writer,
            self._explained(),
            Session(self._writer, expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session

    def migrate(self) -> None:
        with self.reading() as session:
            revision = _revision(session.connection())
            is_foreign = revision and not inspect(session.connection()).has_table("gradings")
        if is_foreign:
            raise InputError(
                f"{self}: holds another program's migrations. Give gradeloop a database of its own."
            )
        if revision == REVISIONS[-1]:
            return
        if revision and revision not in REVISIONS:
            raise RefusalError(
                f"{self}: was written by a newer release of gradeloop (format {revision}; this release "
                f"reads up to {REVISIONS[-1]}). Nothing was changed. Upgrade gradeloop."
            )
        from alembic import command
        from alembic.config import Config

        if self.engine.dialect.name == "sqlite":
            with self._explained(), self.engine.execution_options(bare=True).connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        with self.writing() as session:
            config = Config(attributes={"connection": session.connection()})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise RefusalError(f"{self}: someone else changed it at the same moment. Try again.") from None
        except DBAPIError as error:
            raise InputError(
                f"{self}: the store cannot be used ({error.orig}). Check that it is a gradeloop store, "
                "that you may write to it, and that the disk has room."
            ) from None


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """The store that `GRADELOOP_DATABASE_URL` names, or else the one under `.gradeloop/` in the folder."""
    with open_store_at(os.environ.get(URL_VARIABLE) or _default_url(folder)) as store:
        yield store


@contextmanager
def open_store_at(url: str | URL) -> Iterator[Store]:
    store = Store(_engine(url))
    try:
        store.migrate()
        yield store
    finally:
        store.engine.dispose()


def _default_url(folder: Path) -> URL:
    home = folder / ".gradeloop"
    try:
        if not home.is_dir():
            # It holds messages to real people: keep it from other users and out of git.
            home.mkdir(mode=0o700, exist_ok=True)
            (home / ".gitignore").write_text("*\n")
    except OSError as error:
        raise InputError(f"{home}: cannot be made ({error.strerror}). Set {URL_VARIABLE} instead.") from None
    return URL.create("sqlite", database=str(home / "gradeloop.db"))


def _engine(url: str | URL) -> Engine:
    try:
        # Parameters hold people's messages, so they stay out of errors.
        engine = create_engine(make_url(url), hide_parameters=True)
    except (ArgumentError, ValueError):
        raise InputError(f"{URL_VARIABLE} is not a database URL. Write it as sqlite:///store.db.") from None
    except ImportError as error:
        raise InputError(f"{URL_VARIABLE} needs the driver {error.name}. Install it.") from None
    if engine.dialect.name == "sqlite":
        event.listen(engine, "connect", _prepare_sqlite)
        event.listen(engine, "begin", _begin_sqlite)
    return engine


def _prepare_sqlite(connection: SqliteConnection, _record: object) -> None:
    connection.isolation_level = None
    connection.execute(f"PRAGMA busy_timeout={SECONDS_TO_WAIT_FOR_A_WRITER * 1000}")
    connection.execute("PRAGMA foreign_keys=ON")
    # What masking replaces must not linger in free pages.
    connection.execute("PRAGMA secure_delete=ON")


def _begin_sqlite(connection: Connection) -> None:
    """A writer takes the lock before it reads, so that what it read still holds when it writes."""
    options = connection.get_execution_options()
    if not options.get("bare"):
        connection.exec_driver_sql("BEGIN IMMEDIATE" if options.get("writes") else "BEGIN")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision
