"""Makes PostgreSQL behave as SQLite does, so that no table, migration or query need tell the two apart."""

import logging
from typing import Any

from psycopg import Connection as PsycopgConnection
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from sqlalchemy import URL, Column, Engine, Integer, String, TypeDecorator, create_engine, event
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.base import PGDDLCompiler, PGTypeCompiler
from sqlalchemy.dialects.postgresql.psycopg import PGCompiler_psycopg, PGDialect_psycopg

from gradeloop.core.errors import InputError

# What the URL leaves unsaid. The keepalives notice a server that has vanished.
_CONNECTION_DEFAULTS = {
    "application_name": "gradeloop",
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
}
_SESSION_SETTINGS = {
    "timezone": "UTC",
    # The server frees the locks of a machine that has vanished within a minute.
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
    # Each of these would end a session, and so free its locks, while its process waits for a model.
    "idle_session_timeout": "0",
    "idle_in_transaction_session_timeout": "0",
    "transaction_timeout": "0",
}
# It passes over a setting that the server is too old to have: `transaction_timeout` came with version 17.
_APPLY_SETTINGS = """
    SELECT set_config(name, value, false) FROM unnest(%s::text[], %s::text[]) AS wanted (name, value)
    WHERE current_setting(name, true) IS NOT NULL
"""

# The driver logs a second time what it raises, and Python prints a log that has no handler.
logging.getLogger("psycopg").addHandler(logging.NullHandler())
# That one would still reach a handler on the root logger, such as the one that Prefect sets.
logging.getLogger("psycopg").addFilter(lambda record: not str(record.msg).startswith("error ignored"))


def postgres_engine(url: URL, seconds_to_wait: int) -> Engine:
    engine = create_engine(
        url.set(drivername="postgresql+gradeloop", query={**_CONNECTION_DEFAULTS, **url.query}),
        client_encoding="utf8",
        hide_parameters=True,
        pool_pre_ping=True,
        pool_timeout=seconds_to_wait,
        # A reader sees one moment.
        isolation_level="REPEATABLE READ",
    )
    settings = {**_SESSION_SETTINGS, "lock_timeout": f"{seconds_to_wait}s"}

    @event.listens_for(engine, "connect")
    def prepare(connection: PsycopgConnection, _record: object) -> None:
        if (encoding := connection.info.parameter_status("server_encoding")) not in ("UTF8", "SQL_ASCII"):
            connection.close()
            raise InputError(
                f"The database {url.database} is encoded in {encoding}, which cannot hold every message. "
                "Make one with `createdb --encoding UTF8 --template template0`."
            )
        connection.adapters.register_loader("numeric", _NumberLoader)
        connection.execute(_APPLY_SETTINGS, [list(settings), list(settings.values())])
        connection.commit()

    return engine


class _NumberLoader(Loader):
    """Loads sums and averages as plain numbers, not as decimals."""

    def load(self, data: Buffer) -> int | float:
        digits = bytes(data)
        return int(digits) if digits.lstrip(b"-").isdigit() else float(digits)


class _Types(PGTypeCompiler):
    def visit_integer(self, type_: Any, **options: Any) -> str:
        """Makes every integer 64 bits. Keys of 32 would last seven months at ten million runs a night."""
        return "BIGINT"


class _Statements(PGCompiler_psycopg):
    def render_bind_cast(self, type_: Any, dbapi_type: Any, sqltext: str) -> str:
        """Leaves an integer uncast. The driver picks its width, and many functions take no BIGINT."""
        if isinstance(dbapi_type, Integer):
            return sqltext
        return str(super().render_bind_cast(type_, dbapi_type, sqltext))  # type: ignore[no-untyped-call]


class _Tables(PGDDLCompiler):
    def get_column_specification(self, column: Column[Any], **options: Any) -> str:
        name = self.preparer.format_column(column)
        written: str = super().get_column_specification(column, **options)  # type: ignore[no-untyped-call]
        type_name, space, rest = written.removeprefix(f"{name} ").partition(" ")
        stored_as = column.type.impl_instance if isinstance(column.type, TypeDecorator) else column.type
        if type_name == "SERIAL":
            type_name = "BIGSERIAL"
        elif isinstance(stored_as, String) and not stored_as.collation:
            # Text sorts by code point, whatever the language of the server.
            type_name += ' COLLATE "C"'
        return f"{name} {type_name}{space}{rest}"


class _Dialect(PGDialect_psycopg):
    """A dialect with its own name, so that nothing changes for a program that uses SQLAlchemy itself."""

    supports_statement_cache = True
    type_compiler_cls = _Types
    statement_compiler = _Statements
    ddl_compiler = _Tables


registry.register("postgresql.gradeloop", __name__, _Dialect.__name__)
