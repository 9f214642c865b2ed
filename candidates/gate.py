"""The gate on drafting: a decision table."""

from enum import StrEnum

from gradeloop.core.table import Rule, Table


class Gate(StrEnum):
    OPEN = "open"
    NO_INSTRUCTIONS = "no_instructions"
    TOO_FEW = "too_few"
    ALREADY_DRAFTED = "already_drafted"


GATE: Table[Gate] = Table(
    lists={
        "instructions": ("set", "unset"),
        "failures": ("enough", "few"),
        "new_failures": ("enough", "few"),
    },
    rules=(
        Rule("no-instructions", Gate.NO_INSTRUCTIONS, when={"instructions": ["unset"]}, tier=0),
        Rule("too-few-failures", Gate.TOO_FEW, when={"failures": ["few"]}, tier=1),
        Rule("enough-new-failures", Gate.OPEN, when={"new_failures": ["enough"]}, tier=2),
        Rule("already-drafted", Gate.ALREADY_DRAFTED),
    ),
)


def gate(*, has_instructions: bool, failures: int, new_failures: int, needed: int) -> Gate:
    """New failures are those that this drafter has not yet answered."""
    return GATE.decide(
        {
            "instructions": "set" if has_instructions else "unset",
            "failures": "enough" if failures >= needed else "few",
            "new_failures": "enough" if new_failures >= needed else "few",
        }
    ).then
