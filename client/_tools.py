"""Reads a marked function's arguments as a call, and as the message that it sends."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from gradeloop.capture.arguments import sent_by
from gradeloop.client._errors import SetupError
from gradeloop.client._values import plain
from gradeloop.core.errors import did_you_mean
from gradeloop.core.runs import Call, Sent
from gradeloop.core.settings import DeliveryTool
from gradeloop.core.validation import explain

# By custom these hold connections and keys, and nothing that a model wrote.
_SURROUNDINGS = frozenset({"self", "cls", "ctx", "context"})
_FIRST_NAME = re.compile(r"(\w++)(?:$|[.\[])")


class Tool:
    """`paths` says where a delivering tool's arguments hold the message."""

    def __init__(self, function: Callable[..., Any], paths: dict[str, str | None] | None = None) -> None:
        self.name: str = getattr(function, "__name__", type(function).__name__)
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise SetupError(f"{self.name} is a generator. Mark a function that does its work when called.")
        if isinstance(function, staticmethod | classmethod) or not callable(function):
            raise SetupError(f"{self.name} is not a function. Put this decorator next to the def.")
        self._signature = inspect.signature(function)
        parameters = self._signature.parameters.values()
        self._keywords = next((one.name for one in parameters if one.kind is one.VAR_KEYWORD), None)
        has_free_subject = "subject" in self._signature.parameters and "subject" not in (paths or {}).values()
        if paths and not paths["subject"] and has_free_subject:
            paths = {**paths, "subject": "subject"}
        self._paths = self._checked(paths) if paths else None
        self.delivers = self._paths is not None
        named = {word for path in (paths or {}).values() for word in re.findall(r"\w+", path or "")}
        self._left_out = _SURROUNDINGS - named

    def call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call:
        given = self._by_name(args, kwargs)
        arguments = {name: plain(value) for name, value in given.items() if name not in self._left_out}
        sent = _message_in(arguments, self._paths) if self._paths else None
        # What only a path needed is not recorded.
        recorded = {name: value for name, value in arguments.items() if name not in _SURROUNDINGS}
        return Call.model_construct(tool=self.name, arguments=recorded, answered=False, sent=sent)

    def _by_name(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        try:
            bound = self._signature.bind(*args, **kwargs)
        # The function will say what is wrong, in Python's own words.
        except TypeError:
            return dict(zip(self._signature.parameters, args, strict=False)) | kwargs
        bound.apply_defaults()
        keywords: dict[str, Any] = bound.arguments.pop(self._keywords) if self._keywords else {}
        return keywords | bound.arguments

    def _checked(self, paths: dict[str, str | None]) -> DeliveryTool:
        try:
            checked = DeliveryTool.model_validate(paths)
        except ValidationError as error:
            raise SetupError(f"{self.name}: {explain(error, DeliveryTool)[0]}") from None
        for role, path in paths.items():
            first = _FIRST_NAME.match(path or "")
            if first and not self._keywords and first[1] not in self._signature.parameters:
                hint = did_you_mean(first[1], self._signature.parameters)
                raise SetupError(f'{self.name} has no parameter "{first[1]}" for its {role}.{hint}')
        return checked


def _message_in(arguments: dict[str, Any], paths: DeliveryTool) -> Sent:
    # A body of None is an empty message. A path that finds no text is a blind spot.
    sent = sent_by(paths, arguments)
    return sent.model_copy(update={"text": ""}) if arguments.get(paths.body, "") is None else sent
