"""Verbose regular expressions that are compiled on first use, as most messages need few of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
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

    def search(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self.compiled.search(text, start)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self.compiled.finditer(text)

    def spans(self, text: str) -> list[Span]:
        return [match.span() for match in self.compiled.finditer(text)]


class Triggers:
    """Patterns, each behind the short strings that a match needs. `in` is far quicker than a search."""

    def __init__(self, *rows: tuple[Sequence[str], Pattern]) -> None:
        self._rows = [
            (_rarest(trigger), trigger, pattern) for triggers, pattern in rows for trigger in triggers
        ]

    def matches(self, text: str) -> list[re.Match[str]]:
        patterns = dict.fromkeys(
            [pattern for rarest, trigger, pattern in self._rows if rarest in text and trigger in text]
        )
        return [match for pattern in patterns for match in pattern.finditer(text)]


def _rarest(trigger: str) -> str:
    """One character is quicker to find than several. Signs and capitals sort before small letters."""
    return min(trigger.strip() or trigger)


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def outermost(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, without those that begin inside an earlier or longer one."""
    kept: list[Span] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or start >= kept[-1][1]:
            kept.append((start, end))
    return kept
