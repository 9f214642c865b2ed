"""Finds a recipient's address or number in any text, however it is cased or punctuated."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from typing import Any

from pydantic import BaseModel

from gradeloop.core.erasure import ERASED
from gradeloop.core.recipients import FEWEST_PHONE_DIGITS

# As links, nested JSON and HTML write it.
_AT = r"(?:@|%40|\\u0040|&\#0?64;)"
# Not inside a longer address. An escaped line break or space ends in a letter or a digit, and joins nothing.
_START = r"(?:(?<![^\W_])(?<![^\W_][._+'-])|(?<=\\[nrt])|(?<=%[0-9a-f]{2}))"
_END = r"(?![^\W_]|[.-][^\W_]|[\w.+-]{0,64}@)"
_BETWEEN_DIGITS = r"[\s()./-]{0,3}"


class Mentions:
    """Takes spellings as `recipients_in` gives them. With none, it finds nothing."""

    def __init__(self, spellings: Iterable[str] = ()) -> None:
        self._spellings = sorted(spellings)
        self._pattern = re.compile("|".join(map(_pattern, self._spellings)) or "(?!)", re.IGNORECASE)
        # Looking for these first is many times faster than the pattern.
        self._hints = {_hint(spelling) for spelling in self._spellings}

    def __bool__(self) -> bool:
        return bool(self._spellings)

    def are_in(self, value: Any) -> bool:
        """In any text, key or whole number of these JSON values or records."""
        text = "\0".join(_texts_in(value)).casefold() if self else ""
        return any(hint in text for hint in self._hints) and bool(self._pattern.search(text))

    def are_part_of(self, name: str) -> bool:
        """Ids join their parts with any sign, or none."""
        return any(spelling in name.casefold() for spelling in self._spellings)

    def erased_from(self, value: Any) -> Any:
        match value:
            case dict():
                return {self.erased_from(key): self.erased_from(one) for key, one in value.items()}
            case list() | tuple():
                return [self.erased_from(one) for one in value]
            case str() if self.are_in(value):
                rest = self._pattern.sub(ERASED, value)
                # Case can change a word's length, as from ß to SS, which no pattern follows.
                return ERASED if self.are_in(rest) else rest
        return value


def _is_phone(spelling: str) -> bool:
    digits = spelling.removeprefix("+")
    return digits.isdigit() and len(digits) >= FEWEST_PHONE_DIGITS


def _pattern(spelling: str) -> str:
    if _is_phone(spelling):
        return rf"(?:\+|(?<![\w.])|(?<=%2b)){_BETWEEN_DIGITS.join(spelling.removeprefix('+'))}(?!\w)"
    parts = [r"\s+".join(map(re.escape, part.split(" "))) for part in spelling.split("@")]
    return _START + _AT.join(parts).replace(r"\+", r"(?:\+|%2b)") + _END


def _hint(spelling: str) -> str:
    return "" if _is_phone(spelling) else re.split("[@+ ]", spelling)[0]


def _texts_in(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        one = waiting.pop()
        if isinstance(one, str):
            yield one
        elif isinstance(one, dict):
            waiting += (*one, *one.values())
        elif isinstance(one, list | tuple):
            waiting += one
        elif type(one) is int:
            yield str(one)
        elif isinstance(one, BaseModel):
            waiting += dict(one).values()
        elif is_dataclass(one):
            waiting += (getattr(one, field.name) for field in fields(one))
