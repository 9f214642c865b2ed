"""What every kind of case has: a name, a reason to exist, and a way to say where the guards disagree."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from gradeloop.core.setting_types import Section, Text
from gradeloop.core.settings import AssistantSettings, SettingsFile


@dataclass(frozen=True, slots=True)
class Assistant:
    """The assistant that a suite's cases are about."""

    name: str
    settings: AssistantSettings

    @classmethod
    def nobody(cls) -> Self:
        """For a case that is about no assistant."""
        return cls("", AssistantSettings())

    def but(self, changes: AssistantSettings | None) -> Self:
        """The assistant with each key that `changes` sets in place of its own."""
        if changes is None:
            return self
        update = {key: getattr(changes, key) for key in changes.model_fields_set}
        return replace(self, settings=self.settings.model_copy(update=update))

    @property
    def settings_file(self) -> SettingsFile:
        return SettingsFile(assistants={self.name: self.settings})


@dataclass(frozen=True, slots=True)
class Mismatch:
    """One expectation that did not hold."""

    about: str
    expected: object
    actual: object


class Case(Section):
    name: Text
    why: Text

    @abstractmethod
    def mismatches(self, assistant: Assistant) -> Iterator[Mismatch]:
        """Puts the case through the guards. With no mismatch, it has passed."""

    def _compare(self, **actual: object) -> Iterator[Mismatch]:
        """Holds each value against the case's key of that name, if the case has set it."""
        for key, value in actual.items():
            if (expected := getattr(self, key)) is not None and expected != value:
                yield Mismatch(key, expected, value)

    def _require_any(self, *keys: str) -> None:
        if all(getattr(self, key) is None for key in keys):
            raise ValueError(f"expects nothing, so it cannot fail; add one of {', '.join(keys)}")
