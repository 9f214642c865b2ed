"""Streams a JSON Lines file as runs, naming each line that is not one."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from gradeloop.capture.calls import CALL_FIELDS
from gradeloop.capture.fields import FieldNames, quoted
from gradeloop.capture.json_text import parse_json
from gradeloop.capture.records import RUN_FIELDS, to_run
from gradeloop.core.errors import InputError, nearest
from gradeloop.core.runs import Call, Run

MAX_LINE_BYTES = 16_000_000

_UTF16_OPENINGS = (BOM_UTF16_LE, BOM_UTF16_BE, b"{\0", b"\0{")
_MAX_NOTICES = 20


@dataclass(frozen=True, slots=True)
class Located:
    """A run, and where it was read, such as `runs.jsonl:14`."""

    place: str
    run: Run
    # Of the record, in bytes.
    size: int


@dataclass(frozen=True, slots=True)
class BadRecord:
    """A line, or a whole file, that gave no run."""

    place: str
    problem: str

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}"


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that looks like a mistake and stopped nothing. Said once a file."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Record:
    """A line's JSON value."""

    place: str
    value: object
    size: int


Found = Located | BadRecord | Notice


def read_runs(path: Path, assistant: str | None) -> Iterator[Found]:
    """Each line's run or fault, in order. `assistant` names the runs that name none."""
    return _runs(read_records(path), assistant)


def read_stream(name: str, file: BinaryIO, assistant: str | None) -> Iterator[Found]:
    """As `read_runs`, for an open stream, which places call `name`."""
    return _runs(_records(name, _lines(file)), assistant)


def _runs(records: Iterator[Record | BadRecord | Notice], assistant: str | None) -> Iterator[Found]:
    said: set[str] = set()
    expected = assistant and assistant.strip()
    for record in records:
        if not isinstance(record, Record):
            yield record
            continue
        try:
            run = to_run(record.value, assistant)
        except InputError as error:
            yield BadRecord(record.place, str(error))
            continue
        yield Located(record.place, run, record.size)
        if expected and run.assistant != expected:
            expected = None
            yield Notice(
                f"{record.place}: names the assistant {quoted(run.assistant)}, which is kept: "
                "--assistant applies only to lines that name none."
            )
        for doubt in _misspelt_fields(run):
            if doubt not in said and len(said) < _MAX_NOTICES:
                said.add(doubt)
                yield Notice(f"{record.place}: {doubt}")


def read_records(path: Path) -> Iterator[Record | BadRecord | Notice]:
    try:
        with path.open("rb") as file:
            yield from _records(str(path), _lines(file))
    except OSError as error:
        yield BadRecord(str(path), f"cannot be read ({error.strerror}). Check the path.")


def _records(name: str, lines: Iterator[tuple[int, bytes]]) -> Iterator[Record | BadRecord | Notice]:
    opening = list(islice(lines, 2))
    if not opening:
        yield Notice(f"{name}: is empty.")
        return
    if problem := _not_json_lines(*(line for _, line in opening)):
        yield BadRecord(name, problem)
        return
    for number, line in chain(opening, lines):
        try:
            yield Record(f"{name}:{number}", _record(line), len(line))
        except InputError as error:
            yield BadRecord(f"{name}:{number}", str(error))


def _lines(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number. One over the limit is cut just past it."""
    room = MAX_LINE_BYTES + len(BOM_UTF8 + b"\r\n")
    for number, line in enumerate(iter(lambda: file.readline(room), b""), 1):
        if len(line) == room and not line.endswith(b"\n"):
            yield number, line
            while (rest := file.readline(1 << 16)) and not rest.endswith(b"\n"):
                pass
        # Joined files have a byte order mark on later lines too.
        elif line := line.removeprefix(BOM_UTF8).rstrip():
            yield number, line


def _record(line: bytes) -> object:
    if len(line) > MAX_LINE_BYTES:
        raise InputError(
            f"is over the limit of {MAX_LINE_BYTES:,} bytes. Write one run a line, without its attachments."
        )
    try:
        return parse_json(line.decode())
    except UnicodeDecodeError:
        raise InputError("is not UTF-8 text. Save the file as UTF-8.") from None


def _not_json_lines(first: bytes, second: bytes = b"") -> str | None:
    """What is wrong with the file as a whole, where its first lines show that every line would fail."""
    if first.startswith(_UTF16_OPENINGS):
        return "is UTF-16 text. Save it as UTF-8."
    if not second and b"}\r{" in first:
        return "has old Mac line ends (CR). Save it with LF or CRLF."
    first = first.lstrip()
    goes_on = first.endswith((b"[", b"{", b","))
    if first == b"[" or (goes_on and first.startswith(b"[") and first[1:].lstrip().startswith(b"{")):
        return "is one JSON list; expected one run a line. Convert it with `jq -c '.[]' FILE`."
    if goes_on and first.startswith(b"{") and second.lstrip().startswith(b'"'):
        return "is JSON spread over several lines; expected one run a line. Convert it with `jq -c . FILE`."
    return None


def _misspelt_fields(run: Run) -> Iterator[str]:
    if run.model_extra:
        yield from _misspellings(run, RUN_FIELDS, "a run")
    for call in run.calls:
        if call.model_extra:
            yield from _misspellings(call, CALL_FIELDS, "a call")


def _misspellings(record: Run | Call, known: FieldNames, noun: str) -> Iterator[str]:
    for name in record.model_extra or ():
        meant = _meant(name[:50], known.names)
        if meant and not getattr(record, meant, None):
            yield f'{quoted(name)} is not a field of {noun}, so it is not read. Did you mean "{meant}"?'


@lru_cache(maxsize=1024)
def _meant(name: str, known: frozenset[str]) -> str | None:
    return nearest(name, known, cutoff=0.61)
