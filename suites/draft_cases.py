"""Cases about a draft of instructions: which guards refuse it."""

from collections.abc import Iterator
from dataclasses import replace

from gradeloop.candidates.guards import Guard, guard_draft
from gradeloop.core.setting_types import Texts
from gradeloop.suites.case import Assistant, Case, Mismatch, unknown_names
from gradeloop.suites.run_cases import Names

# A bad edit leaves no draft to write a case about.
GUARDS = tuple(guard for guard in Guard if guard is not Guard.BAD_EDIT)


class DraftCase(Case):
    base: str
    draft: str
    # Default: the assistant's.
    fixed: Texts | None = None
    # Every guard that refuses, and no other.
    expect: Names

    def faults(self, assistant: Assistant) -> Iterator[str]:
        return unknown_names(self.expect, GUARDS, "guard")

    def mismatches(self, assistant: Assistant) -> Iterator[Mismatch]:
        fixed = assistant.settings.fixed if self.fixed is None else self.fixed
        objections = guard_draft(self.base, self.draft, fixed)
        for mismatch in self._compare(expect=tuple(sorted({objection.guard for objection in objections}))):
            yield replace(mismatch, grounds=tuple(f"{one.guard}: {one.detail}" for one in objections))
