"""Finds every table, whichever module declares it, so that no list of them can fall behind."""

from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import sqlalchemy

from gradeloop.store.tables import Table

# It declares no table, and needs a driver that may not be installed.
_DRIVER = "postgres"


@cache
def every_table() -> dict[str, sqlalchemy.Table]:
    """By name. Each comes after those that it refers to."""
    for module in iter_modules([str(Path(__file__).parent)]):
        if module.name != _DRIVER:
            import_module(f"{__package__}.{module.name}")
    return {table.name: table for table in Table.metadata.sorted_tables}
