"""Compares each number that a message writes in digits with the numbers that code counted."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal

from gradeloop.checks.links import HIDDEN, hide_links
from gradeloop.core.results import Message, NumberNote, NumberStatus, Part
from gradeloop.core.runs import Role, Run
from gradeloop.core.settings import AssistantSettings, NumberSource
from gradeloop.core.text import shorten

# A sign is not read: a change of -3 may be written "down 3".
_NUMBER = re.compile(r"(?:\d{1,3}(?:,\d{3}(?!\d))+|\d+)(?:\.\d+)?")
_MAX_PLACE_LENGTH = 120


def check_numbers(run: Run, messages: Sequence[Message], settings: AssistantSettings) -> Iterator[NumberNote]:
    """A note on every number in the messages."""
    counted = _counted(_sources(run, settings))
    for index, message in enumerate(messages):
        for part in (Part.SUBJECT, Part.BODY):
            text = message.part(part)
            visible = hide_links(text)
            for number in _NUMBER.finditer(text):
                if settings.numbers is NumberSource.OFF:
                    status, detail = NumberStatus.UNCHECKED, "the number check is off"
                elif counted is None:
                    status, detail = NumberStatus.UNCHECKED, "the run has no facts"
                elif visible[number.start()] == HIDDEN:
                    status, detail = NumberStatus.SET_ASIDE, "part of a link"
                elif place := counted.get(_value(number[0])):
                    status, detail = NumberStatus.COUNTED, place
                else:
                    status, detail = NumberStatus.NOT_COUNTED, "not in the counted set"
                yield NumberNote(index, number[0], number.start(), number.end(), status, detail, part)


def _sources(run: Run, settings: AssistantSettings) -> dict[str, object]:
    """What a message may take its numbers from, by place in the run."""
    sources: dict[str, object] = {"facts": run.facts}
    if settings.numbers is NumberSource.TOOLS:
        sources["input"] = run.input
        for index, turn in enumerate(run.turns):
            if turn.role is Role.USER:
                sources[f"turns[{index}]"] = turn.text
        for index, call in enumerate(run.calls):
            # A delivery's result may echo the message, which would then vouch for itself.
            if call.tool not in settings.tools:
                sources[f"calls[{index}].result"] = call.result
    return {place: source for place, source in sources.items() if source not in (None, "", [], {})}


def _counted(sources: dict[str, object]) -> dict[Decimal, str] | None:
    """Each number in the sources, with the first place that holds it. None if there are no sources."""
    if not sources:
        return None
    counted: dict[Decimal, str] = {}
    pending = list(reversed(sources.items()))
    while pending:
        place, value = pending.pop()
        place = shorten(place, _MAX_PLACE_LENGTH)
        match _decoded(value):
            case dict(entries):
                pending += reversed([(f"{place}.{key}", entry) for key, entry in entries.items()])
            case list(entries) | tuple(entries):
                pending += reversed([(f"{place}[{index}]", entry) for index, entry in enumerate(entries)])
            case str(text):
                for digits in _NUMBER.findall(hide_links(text)):
                    counted.setdefault(_value(digits), place)
            case int(number) | float(number) if not isinstance(number, bool):
                counted.setdefault(_value(str(number)), place)
    return counted


def _decoded(value: object) -> object:
    """Tools often answer with JSON as text, in which `[100,200]` is two numbers."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _value(digits: str) -> Decimal:
    return Decimal(digits.replace(",", "")).copy_abs()
