"""Cases about a draft of instructions: which guards refuse it."""

from collections.abc import Iterator

from gradeloop.candidates.guards import guard_draft
from gradeloop.core.setting_types import Texts
from gradeloop.suites.case import Assistant, Case, Mismatch
from gradeloop.suites.run_cases import Names


class DraftCase(Case):
    base: str
    draft: str
    # Default: the assistant's.
    fixed: Texts | None = None
    # Every guard that refuses, and no other.
    expect: Names

    def mismatches(self, assistant: Assistant) -> Iterator[Mismatch]:
        fixed = assistant.settings.fixed if self.fixed is None else self.fixed
        objections = guard_draft(self.base, self.draft, fixed)
        yield from self._compare(expect=tuple(sorted({objection.guard for objection in objections})))
