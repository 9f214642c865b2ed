"""A proposed setting, with its evidence and what it would change in past runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import tomlkit

from gradeloop.checks.numbers.formulas.uncomputable import Uncomputable
from gradeloop.core.text import digest, pluralize
from gradeloop.records.results import Verdict
from gradeloop.settings.schema import AssistantSettings


class Kind(StrEnum):
    FORMULA = "formula"
    ALIAS = "alias"
    STANDING = "standing"


@dataclass(frozen=True, slots=True)
class Setting:
    """A value under keys of an assistant's settings. A tuple is added to the list that is there."""

    keys: tuple[str, ...]
    value: str | tuple[str, ...]

    def __str__(self) -> str:
        """Returns it as a line for the assistant's table."""
        keys = ".".join(tomlkit.key(key).as_string() for key in self.keys)
        value = self.value if isinstance(self.value, str) else list(self.value)
        return f"{keys} = {tomlkit.item(value).as_string()}"

    def is_in(self, assistant: AssistantSettings) -> bool:
        """Returns whether the assistant's settings have it already."""
        held: Any = assistant.model_dump(include={"facts", "standing"})
        for key in self.keys:
            held = held.get(key) if held else None
        return held == self.value if isinstance(self.value, str) else set(self.value) <= set(held or ())


@dataclass(frozen=True, slots=True)
class Change:
    """What a setting would change in one run. Verdicts are plain code's, and leave marks aside."""

    run: str
    before: Verdict
    after: Verdict
    # The findings that would go, and those that would come, each as its sentence.
    cleared: tuple[str, ...]
    raised: tuple[str, ...]
    # A person marked one of the cleared findings as a false alarm.
    is_marked: bool


@dataclass(frozen=True, slots=True)
class Proposal:
    kind: Kind
    setting: Setting
    evidence: str
    # Why it may excuse a real mistake. Such a proposal is written only if a person names it.
    doubt: str | None = None
    # The instructions ask for the figure, and nearly every run that states it agrees.
    is_confirmed: bool = False
    changes: tuple[Change, ...] = ()

    @property
    def id(self) -> str:
        """Names the setting itself, so that a person accepts just what they saw."""
        return digest([self.setting.keys, self.setting.value])[:6]

    @property
    def effect(self) -> str:
        """What it would change, in one sentence."""
        cleared = sum(len(change.cleared) for change in self.changes)
        raised = sum(len(change.raised) for change in self.changes)
        if not self.changes:
            return "It changes nothing in these runs."
        findings = [f"clears {pluralize(cleared, 'finding')}"] * bool(cleared)
        findings += [f"raises {pluralize(raised, 'new finding')}"] * bool(raised)
        verdicts = sum(change.before is not change.after for change in self.changes)
        return f"It {' and '.join(findings)}, and changes {pluralize(verdicts, 'verdict')}."


@dataclass(frozen=True, slots=True)
class Stopped:
    """How many messages the guard would stop."""

    messages: int = 0
    stopped: int = 0
    # A message with findings of two checks counts under both.
    by_check: Counter[str] = field(default_factory=Counter)
    # The messages that would be sent with a warning.
    warned: int = 0

    def __str__(self) -> str:
        checks = ", ".join(f"{check} {count:,}" for check, count in self.by_check.most_common())
        stopped = f"{self.stopped:,} of {pluralize(self.messages, 'message')}"
        warned = f", with a warning on {self.warned:,}" if self.warned else ""
        return f"{stopped} ({checks}){warned}" if checks else stopped + warned


@dataclass(frozen=True, slots=True)
class Tuning:
    assistant: str
    runs: int
    # False alarms of the number check that today's settings still raise.
    marks: int
    stopped: Stopped
    proposals: tuple[Proposal, ...]
    # The runs with a mark that no proposal clears.
    unexplained: tuple[str, ...]
    uncomputable: tuple[Uncomputable, ...]
    # For stored runs, the hash of the settings and checks that it was worked out under.
    basis: str | None = None


def merged(settings: Sequence[Setting]) -> list[Setting]:
    """Returns one setting for each key, with the additions to one list joined."""
    values: dict[tuple[str, ...], str | tuple[str, ...]] = {}
    for setting in settings:
        earlier, value = values.get(setting.keys, ()), setting.value
        values[setting.keys] = value if isinstance(value, str) else (*earlier, *value)
    return [Setting(keys, value) for keys, value in values.items()]


def applied(assistant: AssistantSettings, settings: Sequence[Setting]) -> AssistantSettings:
    """Returns the assistant's settings with these added."""
    content = assistant.model_dump(include={"facts", "standing"})
    for setting in settings:
        table = content
        for key in setting.keys[:-1]:
            table = table.setdefault(key, {})
        key, value = setting.keys[-1], setting.value
        table[key] = value if isinstance(value, str) else (*table.get(key, ()), *value)
    facts = {
        name: {key: value for key, value in fact.items() if value} for name, fact in content["facts"].items()
    }
    checked = AssistantSettings.model_validate(content | {"facts": facts})
    return assistant.model_copy(update={"facts": checked.facts, "standing": checked.standing})
