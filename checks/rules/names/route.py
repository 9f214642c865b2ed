"""Finds a journey or a delivery whose two ends have changed places.

With `origin = "Leeds"` and `destination = "York"`, "from York to Leeds" is wrong.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from gradeloop.checks.context import Node, RunContext
from gradeloop.checks.rules.names.given import given_to
from gradeloop.checks.rules.names.roles import key_words
from gradeloop.checks.rules.rule import Hit, Target
from gradeloop.checks.text.patterns import Pattern
from gradeloop.core.text import word_set

_ORIGIN = word_set("from origin pickup")
_DESTINATION = word_set("to destination dropoff")
_PLACE = Pattern(r"(?: \d++ [A-Za-z]? [ ] )? [A-ZÀ-Þ] [^\d@,]{2,60}+ (?= , | \Z )")
_OTHER_WAY = Pattern(r"(?i: \b (?: back | return\w*+ | inbound | round | (?: get | go | come ) [ ] to ) \b )")


def reversed_routes(target: Target) -> Iterator[Hit]:
    """Yields the origin, where the message names both ends and leads only to that one."""
    prose = target.view.prose
    if " to " not in prose or not (route := target.context.shared(_only_route)):
        return
    origin, destination, path = route
    start = prose.find(f" to {origin}")
    is_also_right = f" to {destination}" in prose or f"rom {origin}" in prose
    # "Drive to Leeds, load, and deliver in York" has them in their order.
    if 0 <= prose.find(destination) < start and not is_also_right and not _OTHER_WAY.search(prose):
        start += len(" to ")
        yield Hit(target.view.original(start, start + len(origin)), f"gives {path} as the destination")


def _only_route(context: RunContext) -> tuple[str, str, str] | None:
    """Returns the two ends, and the origin's path, of a run that has one route."""
    ends: dict[bool, list[tuple[str, Node]]] = defaultdict(list)
    for node in given_to(context).nodes:
        if node.keys and isinstance(node.value, str):
            is_origin = _is_origin(node.keys[-1])
            if is_origin is not None and (place := _PLACE.match(node.value)):
                ends[is_origin].append((place[0], node))
    if len(ends[True]) != 1 or len(ends[False]) != 1:
        return None
    [(origin, first)], [(destination, last)] = ends[True], ends[False]
    return (origin, destination, first.path) if first.parent == last.parent else None


@lru_cache(maxsize=4096)
def _is_origin(key: str) -> bool | None:
    """Tells which end of a route a key names. None for neither or both."""
    words = key_words(key)
    is_origin, is_destination = not _ORIGIN.isdisjoint(words), not _DESTINATION.isdisjoint(words)
    return None if is_origin is is_destination else is_origin
