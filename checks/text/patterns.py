"""Searches a text with many patterns, of which most messages need few."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from gradeloop.core.patterns import Pattern as Pattern

Span = tuple[int, int]
# The word, and not a part of an address such as ana@example.org or shop.example.
EXAMPLE = r"(?<![@.]) example (?! \.[a-z] )"


class Triggers:
    """Patterns, each with its triggers: short strings of which every match holds one.

    A pattern is searched only in a text that has a trigger, since `in` is far quicker than a search.
    """

    def __init__(self, *rows: tuple[Sequence[str], Pattern]) -> None:
        self.triggers = frozenset(trigger for triggers, _ in rows for trigger in triggers)
        by_part = defaultdict(list)
        for triggers, pattern in rows:
            for trigger in triggers:
                by_part[_quickest_part(trigger)].append((trigger, pattern))
        self._by_part = tuple(by_part.items())

    def matches(self, text: str) -> list[re.Match[str]]:
        patterns = [
            pattern
            for part, rows in self._by_part
            if part in text
            for trigger, pattern in rows
            if trigger in text
        ]
        if not patterns:
            return []
        return [match for pattern in dict.fromkeys(patterns) for match in pattern.finditer(text)]


def _quickest_part(trigger: str) -> str:
    """A part of the trigger to look for first: one sign or capital, which is quickest, or else a word."""
    # Signs and capitals sort before small letters.
    rarest = min(trigger.strip() or trigger)
    return trigger.split()[-1] if rarest.islower() else rarest


def outermost(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, without those that begin inside an earlier or longer one."""
    kept: list[Span] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or start >= kept[-1][1]:
            kept.append((start, end))
    return kept
