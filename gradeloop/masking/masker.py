"""Masks personal data in a run, a trace's spans or a label: it learns the values, then replaces them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from enum import Enum
from typing import Any, Self, TypeVar

from pydantic import BaseModel

from gradeloop.core.text import word_set
from gradeloop.formats.parsing.json_values import decoded
from gradeloop.formats.traces.spans import Span, SpanMessage, Speaker
from gradeloop.masking.finder import Finder, MaskedAlike
from gradeloop.masking.pseudonyms import Pseudonyms
from gradeloop.masking.sources import DEEPEST, Keys, values_in
from gradeloop.records.runs import Run, tool_names
from gradeloop.settings.inputs import plain_key
from gradeloop.settings.schema import SettingsFile

Model = TypeVar("Model", bound=BaseModel)
# What to make of a text or a number, given its keys.
_Change = Callable[[str, Keys], str]

# The fields of runs and spans that the program chose, and by which they are matched and grouped.
_PROGRAM_FIELDS = word_set("""
    assistant service model tool tools instructions_version finish_reason locale trace id parent start end
    warnings
""")
# The fields that hold data, and so count as keys. A fact named `calls` or `text` is not the run's own.
_NAMEABLE = word_set(
    "instructions variables input facts reply tags arguments result error to subject timezone"
)
# The field of a run that a span's text becomes.
_SAID_AS = {Speaker.SYSTEM: "instructions", Speaker.USER: "input", Speaker.ASSISTANT: "reply"}
_RECIPIENT_KEYS = frozenset({"email", "address", "phone", "number", "id", "name"})
_HASH = re.compile(r"[0-9a-f]{32}")
_NUMBER = re.compile(r"-?[0-9]{1,20}")
_RANDOM_ID = re.compile(r"(?i)[0-9a-f]{16}|[0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Masker:
    def __init__(self, settings: SettingsFile, key: bytes) -> None:
        self._privacy = settings.privacy
        self._key, self._pseudonyms = key, Pseudonyms(key)
        self._assistants = settings.assistants
        paths = [*settings.privacy.fields, *_paths_in(settings)]
        self._keys_in_use = _RECIPIENT_KEYS.union(*(re.findall(r"[\w-]+", path) for path in paths))

    def beside(self, masked: Run) -> Self:
        """Returns a masker for text that was made from a masked run, and repeats its pseudonyms."""
        masker = copy(self)
        masker._pseudonyms = Pseudonyms(self._key, json.dumps(masked.content()))
        return masker

    def run(self, run: Run, sources: Iterable[object] = ()) -> Run:
        """Masks a run.

        `sources` are the records that it was read from, which may name values that it lacks.
        """
        finder = self._finder({})
        self._learn_sources(finder, sources, {run.assistant, run.model, *run.tools, *tool_names(run)})
        self._walk(run, finder.learn)
        masked: Run = self._walk(run, finder.masked)
        if _HASH.fullmatch(run.id):
            return masked
        return masked.model_copy(update={"id": finder.masked(run.id, ())})

    def texts(self, texts: Sequence[str], beside: object) -> list[str]:
        """Masks texts that belong together. `beside` is a record that may name their values."""
        finder = self._finder({})
        self._walk([texts, beside], finder.learn)
        return list(self._walk(texts, finder.masked))

    def like(self, text: str, masked: str) -> str:
        """Masks each value in the text whose pseudonym the masked text holds."""
        return MaskedAlike(text, self._key).like(masked)

    def spans(
        self, spans: Sequence[Span], flags: dict[str, int], sources: Iterable[object] = ()
    ) -> list[Span]:
        """Masks spans of one trace. `flags` holds what its earlier spans named, and gains what these do."""
        finder = self._finder(flags, is_complete=False)
        self._learn_sources(finder, sources, {name for span in spans for name in _names_in(span)})
        self._walk(spans, finder.learn)
        return list(self._walk(spans, finder.masked))

    def again(self, masked: Model, flags: dict[str, int]) -> Model:
        """Masks a span again, for values that were not known the first time."""
        again: Model = self._walk(masked, self._finder(flags).masked_again)
        return again

    def lasting_id(self, id: str) -> str:
        """Masks a trace's id. It joins spans that arrive apart, so no named value may bear on it."""
        if _RANDOM_ID.fullmatch(id):
            return id
        finder = self._finder({})
        masked = finder.masked(finder.learn(id, ()), ())
        # Two spellings of one value have one pseudonym, and their traces must stay apart.
        return id if masked == id else f"{masked}-{self._pseudonyms.tag(id)}"

    def _learn_sources(self, finder: Finder, sources: Iterable[object], programs: set[str | None]) -> None:
        """Learns the named values in the sources. `programs` names the assistant, its model and its tools."""
        if not self._privacy.fields:
            return
        for source in sources:
            for text, keys in values_in(source):
                if text not in programs and text not in self._assistants:
                    finder.learn_from_source(text, keys)

    def _finder(self, flags: dict[str, int], *, is_complete: bool = True) -> Finder:
        return Finder(self._privacy, self._pseudonyms, flags, is_complete=is_complete)

    def _walk(self, value: Any, change: _Change, keys: Keys = (), depth: int = 0) -> Any:
        """Returns the value with each text, number and key in it changed."""
        match value:
            case bool() | Enum():
                return value
            case str():
                return self._in_text(value, change, keys, depth)
            case int() | float():
                changed = change(str(value), keys)
                if changed == str(value):
                    return value
                return int(changed) if _NUMBER.fullmatch(changed) else changed
            case list() | tuple():
                return type(value)([self._walk(entry, change, keys, depth + 1) for entry in value])
            case dict():
                return self._in_object(value, change, keys, depth)
            case BaseModel():
                return self._in_model(value, change, depth)
        return value

    def _in_text(self, text: str, change: _Change, keys: Keys, depth: int) -> str:
        if depth < DEEPEST and (inner := decoded(text)) is not text:
            if (changed := self._walk(inner, change, keys, depth + 1)) != inner:
                return json.dumps(changed, ensure_ascii=text.isascii())
            # Its keys are no part of a named field's value.
            keys = ()
        return change(text, keys)

    def _in_object(self, entries: dict[str, Any], change: _Change, keys: Keys, depth: int) -> dict[str, Any]:
        changed: dict[str, Any] = {}
        repeats: dict[str, int] = {}
        for key, entry in entries.items():
            name = key if key in self._keys_in_use else change(key, ())
            # Two spellings of one value have one pseudonym, and neither entry may be lost.
            repeats[name] = repeats.get(name, 0) + 1
            if repeats[name] > 1:
                name += f" {self._pseudonyms.word(key)}"
            changed[name] = self._walk(entry, change, (*keys, plain_key(key)), depth + 1)
        return changed

    def _in_model(self, model: Model, change: _Change, depth: int) -> Model:
        fields = {name: getattr(model, name) for name in type(model).model_fields}
        for name in sorted(fields.keys() - _PROGRAM_FIELDS):
            # A trace's title may name its assistant.
            if name == "title" and fields[name] in self._assistants:
                continue
            fields[name] = self._walk(fields[name], change, _keys_of(model, name), depth + 1)
        unknown = self._in_object(model.model_extra or {}, change, (), depth)
        return model.model_validate(unknown | fields)


def _keys_of(model: BaseModel, field: str) -> Keys:
    if isinstance(model, SpanMessage) and field == "text":
        return (_SAID_AS.get(model.speaker, "result"),)
    return (field,) if field in _NAMEABLE else ()


def _names_in(span: Span) -> Iterator[str | None]:
    yield from (span.assistant, span.service, span.model, *span.tools)
    calls = [call for said in (*span.prompt, span.answer) if said for call in said.calls]
    yield from (traced.call.tool for traced in (*calls, span.ran) if traced)


def _paths_in(settings: SettingsFile) -> Iterator[str]:
    """Yields the paths by which settings reach into a run, and whose keys must therefore stay."""
    for assistant in settings.assistants.values():
        yield from assistant.facts
        yield from (path for fact in assistant.facts.values() for path in fact.needs)
        for tool in assistant.tools.values():
            yield from filter(None, (tool.body, tool.to, tool.subject))
