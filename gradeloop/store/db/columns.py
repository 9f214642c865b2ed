"""Column types that store times in UTC, and any text without loss."""

import json
import re
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import DateTime, Dialect, Text, TypeDecorator

from gradeloop.core.text import digest

# An entry of PostgreSQL's index holds 2,704 bytes: an assistant's name, at up to 2,000, and one of these.
MAX_NAME_BYTES = 600
_CHARACTERS_KEPT = 80
_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)
# U+FFFF, which Unicode keeps for a program's own use, opens an escape.
_REFUSED = re.compile(r"[\x00\ud800-\udfff\uffff]")
_ESCAPE = re.compile(r"\uffff([0-9a-f]{4})")


class UtcTime(TypeDecorator[datetime]):
    """A time, stored without a zone so that every database compares and groups it alike."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class EncodedJson(str):
    """A value that is already as `JsonText` would store it."""


class JsonText(TypeDecorator[Any]):
    """JSON in ASCII. Its escapes carry the NULs and lone surrogates that databases refuse."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        if isinstance(value, EncodedJson):
            return str(value)
        return None if value is None else _COMPACT.encode(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


class SafeText(TypeDecorator[str]):
    """Text to search and group by. What a database would refuse is stored as an escape, and read back."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and _escaped(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None or value.isascii():
            return value
        return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value)


class IndexedText(SafeText):
    """Text that fits in an index. A long one is found by all of its text, and reads back shortened."""

    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and _escaped(fit_for_an_index(value))


def fit_for_an_index(text: str) -> str:
    """Returns the text as `IndexedText` reads back: itself, or its start and a hash of the whole."""
    if len(_escaped(text).encode()) <= MAX_NAME_BYTES:
        return text
    return f"{text[:_CHARACTERS_KEPT]}…{digest(text)}"


def _escaped(text: str) -> str:
    if text.isprintable():
        return text
    return _REFUSED.sub(lambda found: f"\uffff{ord(found[0]):04x}", text)
