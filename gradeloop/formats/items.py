"""Defines what reading a file gives, each with the place where it stood."""

from dataclasses import dataclass, field
from enum import Enum, auto

from gradeloop.core.errors import InputError
from gradeloop.records.runs import EncodedRun, Run


class NotARunError(InputError):
    """Nothing about the record looks like a run."""


# This and `ParsedRun` are made for every record, and a frozen class takes several times as long.
@dataclass(slots=True)
class RawRecord:
    """The JSON value of a line, of an item of a list, or of a row."""

    place: str
    value: object
    size: int
    # A CSV row's cells by header, read or not.
    row: dict[str, str] | None = None
    # The row as it reads without its delivery status and the other rows' figures. Its id is a hash of this.
    identity: dict[str, object] | None = None


@dataclass(slots=True)
class ParsedRun:
    """A run, and where it was read, such as `runs.jsonl:14`."""

    place: str
    # Encoded where that has been done for the store already.
    content: Run | EncodedRun
    # The record's length in bytes.
    size: int
    # The records as they were written, from which masking learns. Never stored.
    sources: tuple[object, ...] = field(default=(), compare=False, repr=False)
    # It was converted from another format, so a later release may read the same record differently.
    is_converted: bool = False
    # The id of the first record in its file that is equal to it, where neither has an id of its own.
    repeats: str | None = None

    @property
    def run(self) -> Run:
        return self.content.run if isinstance(self.content, EncodedRun) else self.content


@dataclass(frozen=True, slots=True)
class BadRecord:
    """A record, or a whole file, that gave no run."""

    place: str
    problem: str
    # Nothing about it looks like a run, so the wrong file may have been chosen.
    foreign: bool = False

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}"


class WarningCode(Enum):
    """Names the warnings that a caller treats differently from the rest."""

    # A run names another assistant than `--assistant` does.
    OTHER_ASSISTANT = auto()


@dataclass(frozen=True, slots=True)
class ParseWarning:
    """Something that looks like a mistake and stopped nothing. It is reported once for a file."""

    text: str
    code: WarningCode | None = None

    def __str__(self) -> str:
        return self.text
