"""The pin: all that makes one judge this judge, and `judge.lock`, which holds it."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from gradeloop.core.errors import InputError, RefusalError
from gradeloop.core.model_settings import ModelSettings
from gradeloop.core.settings import Criterion
from gradeloop.core.settings_file import read_text
from gradeloop.core.text import digest
from gradeloop.judge.prompt import TEMPLATE

LOCK_NAME = "judge.lock"
LOCK_FORMAT = 1


class Pin(BaseModel):
    model_config = ConfigDict(frozen=True)

    api: str
    model: str
    served: str
    parameters: dict[str, Any]
    prompt_hash: str
    criteria_hash: str

    @property
    def id(self) -> str:
        return digest(self.model_dump())[:12]

    def differences(self, other: "Pin") -> list[str]:
        before, after = self.model_dump(), other.model_dump()
        return [
            f"the {name.removesuffix('_hash')} changed"
            if name.endswith("_hash")
            else f"{name} was {before[name]} and is {after[name]}"
            for name in before
            if before[name] != after[name]
        ]


def pin_for(settings: ModelSettings, criteria: Mapping[str, Criterion], served: str) -> Pin:
    return Pin(
        api=settings.api.value,
        model=settings.model,
        served=served,
        parameters={"temperature": float(settings.temperature), "max_tokens": settings.max_tokens},
        prompt_hash=TEMPLATE.hash,
        criteria_hash=digest({name: [one.sentence, one.needs_task] for name, one in criteria.items()}),
    )


class _LockContent(BaseModel):
    format: int = LOCK_FORMAT
    pins: dict[str, Pin]


class Lock:
    """One pin for each assistant, in a file that belongs in version control."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / LOCK_NAME

    def pins(self) -> dict[str, Pin]:
        if not self.path.exists():
            return {}
        try:
            content = json.loads(read_text(self.path))
            if isinstance(content, dict) and content.get("format", LOCK_FORMAT) != LOCK_FORMAT:
                raise RefusalError(f"{self.path}: was written by a newer release. Upgrade gradeloop.")
            return _LockContent.model_validate(content).pins
        except (ValueError, ValidationError, RecursionError):
            raise InputError(
                f"{self.path}: is damaged. Restore it from version control, or delete it to pin afresh."
            ) from None

    def write(self, assistant: str, pin: Pin) -> None:
        content = _LockContent(pins=dict(sorted({**self.pins(), assistant: pin}.items())))
        unfinished = self.path.with_name(f".{LOCK_NAME}.{os.getpid()}")
        try:
            unfinished.write_text(content.model_dump_json(indent=2) + "\n", encoding="utf-8")
            unfinished.replace(self.path)
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written ({error.strerror}).") from None
