"""What every drafter is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from gradeloop.candidates.edits import Edit
from gradeloop.candidates.failures import Failure
from gradeloop.core.instructions import Source, Version
from gradeloop.core.settings import Criterion


@dataclass(frozen=True)
class Brief:
    base: Version
    failures: Sequence[Failure]
    criteria: Mapping[str, Criterion]
    fixed: Sequence[str]


@dataclass(frozen=True)
class NoDraft:
    """Why a drafter has nothing to offer. The failures stay open for its next try."""

    why: str


class Drafter(Protocol):
    source: Source
    # Shown beside the draft, so that nobody takes a stock remedy for a model's work.
    author: str

    def edits(self, brief: Brief) -> Sequence[Edit] | NoDraft: ...
