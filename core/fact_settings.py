"""Settings for the number check: what facts are called, which are derived, and which are dates or times."""

from gradeloop.core.setting_types import Choice, Section, Text, Texts


class FactKind(Choice):
    DATE = "date"
    TIME = "time"
    DATETIME = "datetime"


class FactSettings(Section):
    """One fact, under its dotted path in the run's facts, or under a new name if it is derived."""

    aliases: Texts = ()
    kind: FactKind | None = None
    # Part and whole.
    rate: tuple[Text, Text] | None = None
    total: Texts = ()
    # Now and before.
    change: tuple[Text, Text] | None = None
    percent_change: tuple[Text, Text] | None = None
