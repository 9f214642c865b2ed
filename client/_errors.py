"""What the client raises, besides `InstructionsError`. Recording raises nothing."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from gradeloop.core.results import Check
from gradeloop.core.text import shorten

_MAX_FINDINGS_SHOWN = 10


class SetupError(Exception):
    """An assistant or a tool is declared wrongly. Raised where it is declared, and never in a run."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """One reason why the guard stopped a message."""

    check: str
    quote: str
    detail: str

    def __str__(self) -> str:
        quote = f'"{shorten(self.quote, 80)}": ' if self.quote.strip() else ""
        return f"{quote}{shorten(self.detail, 200)} ({self.check})"


class BlockedError(Exception):
    """The guard stopped a message, and the tool was not run. Its text is written for an agent."""

    def __init__(
        self, *, tool: str, to: tuple[str, ...], subject: str | None, text: str, findings: tuple[Finding, ...]
    ) -> None:
        super().__init__(_advice(tool, findings))
        self.tool = tool
        self.to = to
        self.subject = subject
        self.text = text
        self.findings = findings

    def __reduce__(self) -> tuple[Any, ...]:
        """So that it can be pickled, as when it leaves a worker process."""
        fields = {name: getattr(self, name) for name in ("tool", "to", "subject", "text", "findings")}
        return partial(type(self), **fields), (), vars(self)


def _advice(tool: str, findings: tuple[Finding, ...]) -> str:
    checks = {finding.check for finding in findings}
    if Check.UNWANTED_SEND in checks:
        return "The message was not sent, because none is due. Do not send one."
    lines = ["The message was not sent, because of these faults:"]
    lines += [f"- {finding}" for finding in findings[:_MAX_FINDINGS_SHOWN]]
    if len(findings) > _MAX_FINDINGS_SHOWN:
        lines.append(f"- and {len(findings) - _MAX_FINDINGS_SHOWN} more")
    if Check.NUMBERS in checks:
        lines.append("Use only the numbers that you were given, and work out none of your own.")
    return "\n".join([*lines, f"Correct the message and call {tool} again."])
