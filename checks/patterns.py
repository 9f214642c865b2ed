"""Verbose regular expressions that are compiled on first use, as most messages need few of them."""

import re
from collections.abc import Iterator
from functools import cached_property

Span = tuple[int, int]


class Pattern:
    def __init__(self, source: str, flags: int = re.NOFLAG) -> None:
        self._source = source
        self._flags = flags | re.VERBOSE

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self._source, self._flags)

    def match(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self.compiled.match(text, start)

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return self.compiled.fullmatch(text)

    def search(self, text: str) -> re.Match[str] | None:
        return self.compiled.search(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self.compiled.finditer(text)

    def spans(self, text: str) -> list[Span]:
        return [match.span() for match in self.compiled.finditer(text)]
