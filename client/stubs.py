"""What a delivery tool answers in a trial, in place of running."""

import inspect
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from gradeloop.capture.trial_stage import SENT, current_scene


@dataclass(frozen=True, slots=True)
class _Ready:
    """Unlike a coroutine, it counts as a finished call whether or not it is awaited."""

    result: object

    def __await__(self) -> Generator[None, None, object]:
        yield from ()
        return self.result


def stub_for(function: Callable[..., Any], name: str, assistant: str) -> object:
    """The tool's recorded result, so that code which reads it goes on, and awaitable if the tool is."""
    scene = current_scene(assistant)
    result = scene.results.get(name, SENT) if scene else SENT
    if inspect.iscoroutinefunction(function):
        return _later(result)
    # A coroutine function behind a plain decorator, or an object with an async `__call__`.
    inner = (inspect.unwrap(function), type(function).__call__)
    return _Ready(result) if any(map(inspect.iscoroutinefunction, inner)) else result


async def _later(result: object) -> object:
    return result
