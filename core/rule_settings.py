"""Settings for the rules: how much each check weighs, and users' own rules."""

from gradeloop.core.setting_types import Choice, Section, Text


class Level(Choice):
    FAIL = "fail"
    WARN = "warn"
    OFF = "off"


class OwnRule(Section):
    """A user's rule: a pattern that a message must not hold, or a Python function."""

    pattern: Text | None = None
    function: Text | None = None
    detail: Text | None = None
