"""Streams a CSV file as records, however a spreadsheet saved it."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from gradeloop.core.errors import InputError

MAX_CELL_CHARACTERS = 16_000_000
HEADER_WITHIN_LINES = 30
_SEPARATORS = ",;\t|"


def column_name(cell: str) -> str:
    return "_".join(cell.casefold().replace("-", " ").split())


def read_sheet(path: Path, key_column: str) -> Iterator[tuple[str, dict[str, str] | InputError]]:
    """Each row that is not empty, with its place. The header is the first row that has `key_column`."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            opening = list(islice(file, HEADER_WITHIN_LINES))
            above, separator = _find_header(path, opening, key_column)
            yield from _records(path, chain(opening[above:], file), separator, above)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f'{path}: is not UTF-8 text. Save it as "CSV UTF-8".') from None


def _find_header(path: Path, lines: list[str], key_column: str) -> tuple[int, str]:
    for above, line in enumerate(lines):
        for separator in _SEPARATORS:
            names = [column_name(cell) for cell in next(csv.reader([line], delimiter=separator), [])]
            if key_column in names and len(list(filter(None, names))) > 1:
                return above, separator
    raise InputError(f'{path}: has no header row with a "{key_column}" column. Add one.')


def _records(
    path: Path, lines: Iterator[str], separator: str, above: int
) -> Iterator[tuple[str, dict[str, str] | InputError]]:
    rows = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    place = f"{path}:{above + 1}"
    try:
        header = [column_name(cell) for cell in next(rows)]
        if twice := [name for name in header if name and header.count(name) > 1]:
            raise InputError(f'{place}: two columns are named "{twice[0]}". Rename one.')
        place = f"{path}:{above + rows.line_num + 1}"
        for row in rows:
            if any(cell.strip() for cell in row[len(header) :]):
                yield (
                    place,
                    InputError(f'has more cells than the header. Put text with a "{separator}" in quotes.'),
                )
            elif any(cell.strip() for cell in row) and list(map(column_name, row)) != header:
                yield place, dict(zip(header, row, strict=False))
            place = f"{path}:{above + rows.line_num + 1}"
    except csv.Error as error:
        raise InputError(
            f"{place}: is not valid CSV ({error}). Check the quotation marks from here on."
        ) from None
