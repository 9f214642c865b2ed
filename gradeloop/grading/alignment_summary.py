"""What a person reads of a proposed alignment. It is stored, and reading it loads no NumPy."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter
from sqlmodel import Session

from gradeloop.judge.alignment.fit import Way
from gradeloop.judge.alignment.remarks import Remark
from gradeloop.stats.agreement import Confusion
from gradeloop.store.operations.suggestions import Suggestions, Topic, latest_suggestions, put_suggestions


@dataclass(frozen=True)
class ProposedFit:
    """How one criterion would be asked and decided, with its errors before and after."""

    before: Confusion
    after: Confusion
    could_be_chance: bool
    wording: str | None
    # Each example's message, and whether it meets the criterion.
    examples: tuple[tuple[str, bool], ...]
    cutoff: float | None
    # The heaviest words for the criterion and against it. None if words are not weighed.
    words: tuple[tuple[str, ...], tuple[str, ...]] | None
    reverses_the_judge: bool


@dataclass(frozen=True)
class CriterionSummary:
    name: str
    labels: int
    unanswered: int
    # The labels that are missing, in words.
    shortage: str | None
    remarks: tuple[Remark, ...]
    tried: tuple[tuple[tuple[Way, ...], Confusion], ...]
    fit: ProposedFit | None
    # What it has learnt so far would go.
    is_dropped: bool


@dataclass(frozen=True)
class AlignmentSummary:
    criteria: tuple[CriterionSummary, ...]
    # The ids of the pin that it was worked out for, and of the one that it proposes.
    current: str
    proposed: str


_SUMMARY = TypeAdapter(AlignmentSummary)


def save_alignment(session: Session, assistant: str, summary: AlignmentSummary, at: datetime) -> None:
    put_suggestions(session, assistant, Topic.ALIGNMENT, _SUMMARY, Suggestions(summary, at))


def last_alignment(session: Session, assistant: str) -> Suggestions[AlignmentSummary] | None:
    return latest_suggestions(session, assistant, Topic.ALIGNMENT, _SUMMARY)
