"""Streams files as runs and spans, whatever their format, naming each record that is neither."""

import gzip
import sys
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from gradeloop.core import markers
from gradeloop.core.errors import InputError
from gradeloop.core.text import digest, quoted
from gradeloop.core.workers import Workers
from gradeloop.formats.chats.history import LoggedExchange, join_exchanges
from gradeloop.formats.chats.transcript import Transcript
from gradeloop.formats.items import BadRecord, NotARunError, ParsedRun, ParseWarning, RawRecord, WarningCode
from gradeloop.formats.parsing.fields import Fields
from gradeloop.formats.parsing.json_stream import json_records, json_texts
from gradeloop.formats.read_ahead import Reading, ReadRecord, read_ahead, reading_of
from gradeloop.formats.registry import (
    NATIVE,
    Format,
    RecordFormat,
    TableFormat,
    TraceFormat,
    format_of,
    table_format_of,
)
from gradeloop.formats.runs.spreadsheet import table_records
from gradeloop.formats.tables.table import Table, column_name
from gradeloop.formats.traces.spans import LocatedSpans
from gradeloop.formats.unpacking import listed_runs, with_streams_joined

STANDARD_INPUT = Path("-")
_MAX_FOREIGN_RECORDS = 1000

_OPENING_BYTES = 1 << 16
_GZIP = b"\x1f\x8b"
_UTF16_OPENINGS = (BOM_UTF16_LE, BOM_UTF16_BE, b"{\0", b"\0{", b"[\0", b"\0[")
_MAX_NOTICES = 20

Found = ParsedRun | LocatedSpans | BadRecord | ParseWarning
_Raw = RawRecord | BadRecord | ParseWarning
_Read = TypeVar("_Read")


@dataclass(frozen=True, slots=True)
class FileOptions:
    """What a command or the settings say about a file."""

    # Names the runs that name none.
    assistant: str | None = None
    # None where it is to be detected.
    format: Format | None = None
    # The header of each CSV field that has another name.
    columns: Mapping[str, str] = field(default_factory=dict)
    # The decimal mark of a CSV row's figures, given its assistant and its locale. None if unknown.
    decimal_marks: Callable[[str | None, str | None], str | None] = lambda assistant, locale: None
    # With these, a large JSON file is read on several cores, and its runs have no `sources`.
    workers: Workers | None = None


def read_files(files: Iterable[tuple[Path, FileOptions] | BadRecord | ParseWarning]) -> Iterator[Found]:
    """Yields what each record gives, in order. A conversation may go on from one file to the next."""

    def records() -> Iterator[Found | LoggedExchange]:
        for file in files:
            if isinstance(file, tuple):
                yield from _read_file(*file)
            else:
                yield file

    return join_exchanges(records())


def read_runs(path: Path, assistant: str | None) -> Iterator[Found]:
    """Reads one file, with no settings."""
    return read_files([(path, FileOptions(assistant))])


def read_stream(name: str, file: BinaryIO, assistant: str | None) -> Iterator[Found]:
    """Reads an open stream, called `name` in messages. It is not gunzipped, so a limit on it holds."""
    return join_exchanges(_read(name, file, FileOptions(assistant)))


def read_rows(path: Path, key_column: str) -> Iterator[tuple[str, Fields] | BadRecord | ParseWarning]:
    """Yields each row or JSON object, with its place, of a file of something other than runs.

    A table's header is the first row that has `key_column`. Names are spelt as `column_name` spells them.
    """

    def from_table(name: str, file: BinaryIO, format: TableFormat) -> Iterator[_Raw]:
        has_header = False
        for table in format.reader.tables_in(
            name, file, lambda names: key_column in names and len(names) > 1
        ):
            has_header |= not isinstance(table, ParseWarning)
            for row in table.rows() if isinstance(table, Table) else [table]:
                yield RawRecord(*row, size=0) if isinstance(row, tuple) else row
        if not has_header:
            yield BadRecord(name, f'has no header row with a "{key_column}" column. Add one.')

    for record in _opened(path, lambda name, file: _records(name, file, None, from_table, json_records)):
        if not isinstance(record, RawRecord):
            yield record
        elif isinstance(record.value, dict):
            yield record.place, {column_name(name): value for name, value in record.value.items()}
        else:
            yield BadRecord(record.place, f"is not an object. Write one {key_column} a line.")


def _read_file(path: Path, options: FileOptions) -> Iterator[Found | LoggedExchange]:
    return _opened(path, lambda name, file: _read(name, file, options))


def _opened(path: Path, read: Callable[[str, BinaryIO], Iterator[_Read]]) -> Iterator[_Read | BadRecord]:
    name = "standard input" if path == STANDARD_INPUT else str(path)
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as source:
            opening, file = _peeked(source, len(_GZIP))
            yield from read(name, BufferedReader(gzip.GzipFile(fileobj=file)) if opening == _GZIP else file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        yield BadRecord(
            name, f"is a damaged gzip file ({error}), so it was not read to its end. Get it again."
        )
    except OSError as error:
        yield BadRecord(name, f"cannot be read ({error.strerror}). Check the path.")


def _records(
    name: str,
    source: BinaryIO,
    format: Format | None,
    from_table: Callable[[str, BinaryIO, TableFormat], Iterator[_Raw]],
    from_json: Callable[[str, BinaryIO, bytes], Iterator[_Read]],
) -> Iterator[_Raw | _Read]:
    opening, file = _peeked(source, _OPENING_BYTES)
    is_whole = len(opening) < _OPENING_BYTES
    opening = opening.removeprefix(BOM_UTF8).lstrip()
    if not opening and is_whole:
        yield ParseWarning(f"{name}: is empty.")
    elif opening.startswith(markers.OPENING):
        yield BadRecord(name, "is an export of a whole store. Load it with `gradeloop restore`.")
    elif opening.startswith(_UTF16_OPENINGS):
        yield BadRecord(name, "is UTF-16 text. Save it as UTF-8.")
    elif isinstance(format := format or table_format_of(name, opening), TableFormat):
        yield from from_table(name, file, format)
    else:
        yield from from_json(name, file, opening)


def _read(name: str, file: BinaryIO, options: FileOptions) -> Iterator[Found | LoggedExchange]:
    def from_table(name: str, file: BinaryIO, format: TableFormat) -> Iterator[_Raw]:
        return table_records(name, file, format.reader, options.columns, options.decimal_marks)

    def from_json(name: str, file: BinaryIO, opening: bytes) -> Iterator[ReadRecord | RawRecord | BadRecord]:
        if not options.workers:
            return json_records(name, file, opening)
        format = options.format.name if options.format else None
        return read_ahead(json_texts(name, file, opening), options.assistant, format, options.workers)

    records = with_streams_joined(_records(name, file, options.format, from_table, from_json))
    return _unless_foreign(name, _FileReader(options).read(records))


class _FileReader:
    """Makes runs and spans of one file's records, and gives each warning once."""

    def __init__(self, options: FileOptions) -> None:
        self._assistant = options.assistant
        self._format = None if isinstance(options.format, TableFormat) else options.format
        self._expected_assistant = options.assistant and options.assistant.strip()
        self._warned: set[str] = set()
        self._warnings: list[ParseWarning] = []
        # How often each id that is a hash has occurred.
        self._copies: dict[str, int] = {}

    def read(self, records: Iterable[_Raw | ReadRecord]) -> Iterator[Found | LoggedExchange]:
        for record in records:
            if isinstance(record, ReadRecord):
                yield self._placed(*record, source=None)
            elif not isinstance(record, RawRecord):
                yield record
            elif (format := format_of(record.value)) is NATIVE and (listed := listed_runs(record)):
                yield from self.read(listed)
            else:
                try:
                    yield self._found(record, self._format or format)
                except InputError as error:
                    yield BadRecord(record.place, str(error), foreign=isinstance(error, NotARunError))
            if self._warnings:
                yield from self._warnings
                self._warnings = []

    def _found(self, record: RawRecord, format: RecordFormat) -> Found | LoggedExchange:
        if isinstance(format, TraceFormat):
            return self._spans(record, format)
        reading = reading_of(record, self._assistant, format)
        return self._placed(record.place, record.size, reading, record.row or record.value)

    def _placed(self, place: str, size: int, reading: Reading, source: object) -> ParsedRun | LoggedExchange:
        content, is_hashed, is_converted, warnings = reading
        if isinstance(content, Transcript):
            self._warn(place, warnings)
            return LoggedExchange(place, content, size, source)
        if self._expected_assistant and content.assistant != self._expected_assistant:
            self._warn_of_other_assistant(place, content.assistant)
        if warnings:
            self._warn(place, warnings)
        parsed = ParsedRun(place, content, size, () if source is None else (source,), is_converted)
        if is_hashed:
            self._copies[content.id] = copy = self._copies.get(content.id, 0) + 1
            if copy > 1:
                renamed = parsed.run.model_copy(update={"id": digest([content.id, copy])})
                return replace(parsed, content=renamed, repeats=content.id)
        return parsed

    def _spans(self, record: RawRecord, format: TraceFormat) -> LocatedSpans:
        value = record.value
        if not (isinstance(value, dict) and format.fits(value)):
            raise NotARunError(f"is not {format.name}. Check --format, or leave it out.")
        spans, sources = format.reader.spans_in(value), partial(format.reader.sources_in, value)
        self._warn(record.place, (warning for span in spans for warning in span.warnings))
        id = value["id"] if isinstance(value.get("id"), str) else None
        return LocatedSpans(record.place, spans, record.size, self._assistant, sources, id)

    def _warn_of_other_assistant(self, place: str, assistant: str) -> None:
        self._expected_assistant = None
        text = (
            f"{place}: names the assistant {quoted(assistant)}, which is kept: "
            "--assistant applies only to lines that name none."
        )
        self._warnings.append(ParseWarning(text, WarningCode.OTHER_ASSISTANT))

    def _warn(self, place: str, warnings: Iterable[str]) -> None:
        for warning in warnings:
            if warning not in self._warned and len(self._warned) < _MAX_NOTICES:
                self._warned.add(warning)
                self._warnings.append(ParseWarning(f"{place}: {warning}"))


def _unless_foreign(name: str, records: Iterator[Found | LoggedExchange]) -> Iterator[Found | LoggedExchange]:
    """Replaces the errors of a file in which nothing looks like a run with one error."""
    foreign: list[BadRecord] = []
    for record in records:
        if not (isinstance(record, BadRecord) and record.foreign):
            yield from foreign
            yield record
            yield from records
            return
        foreign.append(record)
        if len(foreign) == _MAX_FOREIGN_RECORDS:
            break
    if len(foreign) > 1:
        yield BadRecord(name, f"has no run in its first {len(foreign):,} records. {foreign[0]}")
    else:
        yield from foreign


def _peeked(file: BinaryIO, size: int) -> tuple[bytes, BinaryIO]:
    """Returns a stream's first bytes, and the stream from its start. A pipe cannot seek."""
    opening = file.read(size)
    return opening, BufferedReader(_Rejoined(opening, file), _OPENING_BYTES)


class _Rejoined(RawIOBase):
    def __init__(self, opening: bytes, rest: BinaryIO) -> None:
        self._opening = opening
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._opening[: len(buffer)] or self._rest.read(len(buffer))
        self._opening = self._opening[len(buffer) :]
        buffer[: len(content)] = content
        return len(content)
