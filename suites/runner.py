"""Runs a suite's cases one at a time, and says in words how each one failed."""

import json
from dataclasses import dataclass
from pathlib import Path

from gradeloop.suites.case import Assistant, Case, Mismatch


@dataclass(frozen=True, slots=True)
class Suite:
    name: str
    path: Path
    assistant: Assistant
    cases: tuple[Case, ...]


@dataclass(frozen=True, slots=True)
class Outcome:
    """What came of one case."""

    name: str
    why: str
    mismatches: tuple[Mismatch, ...]

    @property
    def passed(self) -> bool:
        return not self.mismatches

    def explanation(self) -> list[str]:
        lines = [f"why: {self.why}"]
        for mismatch in self.mismatches:
            lines += [
                f"{mismatch.about}:",
                f"  expected {json.dumps(mismatch.expected, ensure_ascii=False)}",
                f"  actual   {json.dumps(mismatch.actual, ensure_ascii=False)}",
            ]
        return lines


def run_suite(suite: Suite) -> list[Outcome]:
    """An outcome for each case. An empty suite has one, which is a failure."""
    if not suite.cases:
        none = Mismatch("cases", "at least one [[case]]", 0)
        return [Outcome("the suite is empty", "A suite without cases guards nothing.", (none,))]
    return [run_case(case, suite.assistant) for case in suite.cases]


def run_case(case: Case, assistant: Assistant) -> Outcome:
    try:
        mismatches = tuple(case.mismatches(assistant))
    # A guard that crashes fails its case, and must not hide what the other cases show.
    except Exception as error:
        mismatches = (Mismatch("crash", None, f"{type(error).__name__}: {error}"),)
    return Outcome(case.name, case.why, mismatches)
