"""Writes many rows at once. SQLAlchemy's own way spends longer on each row than the database does."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection

from gradeloop.store.tables import Table

Row = Mapping[str, Any]


def insert_rows(connection: Connection, table: type[Table], rows: Sequence[Row]) -> None:
    """Every row has the same columns. No default is filled in."""
    if rows:
        names, marks = (
            ", ".join(f'"{name}"' for name in rows[0]),
            ", ".join(_mark(connection) for _ in rows[0]),
        )
        _execute(
            connection,
            table,
            f"INSERT INTO {table.__tablename__} ({names}) VALUES ({marks})",
            [*rows[0]],
            rows,
        )


def update_rows(
    connection: Connection, table: type[Table], rows: Sequence[Row], *, by: Sequence[str]
) -> None:
    """Sets each row's other columns where the columns `by` have its values."""
    if rows:
        changed = [name for name in rows[0] if name not in by]
        equal = [f'"{name}" = {_mark(connection)}' for name in (*changed, *by)]
        values, where = ", ".join(equal[: len(changed)]), " AND ".join(equal[len(changed) :])
        _execute(
            connection,
            table,
            f"UPDATE {table.__tablename__} SET {values} WHERE {where}",
            [*changed, *by],
            rows,
        )


def _mark(connection: Connection) -> str:
    return "?" if connection.dialect.paramstyle == "qmark" else "%s"


def _execute(
    connection: Connection, table: type[Table], sql: str, names: Sequence[str], rows: Sequence[Row]
) -> None:
    dialect, columns = connection.dialect, Table.metadata.tables[str(table.__tablename__)].columns
    by_column: list[Iterable[Any]] = []
    for name in names:
        values = [row[name] for row in rows]
        convert = columns[name].type.dialect_impl(dialect).bind_processor(dialect)
        by_column.append(_converted(values, convert) if convert else values)
    connection.exec_driver_sql(sql, list(zip(*by_column, strict=True)))


def _converted(values: list[Any], convert: Callable[[Any], Any]) -> Iterator[Any]:
    """A value that repeats, such as the time of the batch, is converted once."""
    last: Any = object()
    converted = None
    for value in values:
        if value is not last:
            last, converted = value, convert(value)
        yield converted
