"""Settings for repairs: where an assistant's code is, what a patch may touch, and what proves it."""

from pathlib import PurePosixPath
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from gradeloop.core.model_settings import ModelSettings
from gradeloop.core.setting_types import Section, Text, Texts

RUN_FILE = "{run}"


def _words(command: object) -> object:
    if not isinstance(command, list | tuple) or not command or command[0] == "":
        raise ValueError('must be a list of words, for no shell runs it; write one such as ["pytest", "-q"]')
    if any("\0" in str(word) for word in command):
        raise ValueError("holds a NUL character; remove it")
    return command


def _takes_the_run(command: tuple[str, ...]) -> tuple[str, ...]:
    if not any(RUN_FILE in word for word in command):
        raise ValueError(f'is not given the run; add "{RUN_FILE}", which becomes the path of its file')
    return command


def _inside(patterns: tuple[str, ...]) -> tuple[str, ...]:
    if not patterns:
        raise ValueError('is empty; list what a patch may touch, such as ["src/*.py"]')
    for pattern in map(PurePosixPath, patterns):
        if pattern.is_absolute() or ".." in pattern.parts:
            raise ValueError(f'has "{pattern}"; write paths from the repository down, such as "src/*.py"')
    return patterns


Command = Annotated[tuple[str, ...], BeforeValidator(_words)]


class RepairSettings(Section):
    repository: Text
    paths: Annotated[Texts, AfterValidator(_inside)]
    reproduce: Annotated[Command, AfterValidator(_takes_the_run)]
    test: Command
    sends_nothing: bool = False
    # Added and removed, together.
    max_lines: int = Field(default=30, ge=1, le=1000)
    max_files: int = Field(default=2, ge=1, le=100)
    # For one run of one command.
    timeout_seconds: float = Field(default=300, gt=0, le=86_400)
    model: ModelSettings | None = None
