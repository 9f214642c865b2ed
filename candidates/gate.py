"""The gate on drafting: a decision table."""

from enum import StrEnum

from gradeloop.core.table import Rule, Table


class Gate(StrEnum):
    OPEN = "open"
    TOO_FEW = "too_few"
    ALREADY_DRAFTED = "already_drafted"


GATE: Table[Gate] = Table(
    lists={"failures": ("enough", "few"), "new_failures": ("enough", "few")},
    rules=(
        Rule("too-few-failures", Gate.TOO_FEW, when={"failures": ["few"]}, tier=0),
        Rule("enough-new-failures", Gate.OPEN, when={"new_failures": ["enough"]}, tier=1),
        Rule("already-drafted", Gate.ALREADY_DRAFTED),
    ),
)


def gate(*, failures: int, new_failures: int, needed: int) -> Gate:
    """New failures are those that this drafter has not yet answered."""
    counts = {"failures": failures, "new_failures": new_failures}
    return GATE.decide({name: "enough" if count >= needed else "few" for name, count in counts.items()}).then
