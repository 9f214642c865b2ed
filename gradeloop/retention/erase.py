"""Plans an erasure from one snapshot of the store, and carries it out a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlmodel import Session

from gradeloop.core.errors import RefusalError
from gradeloop.core.progress import Progress
from gradeloop.grading.examine import examine
from gradeloop.grading.grader import settings_hash_of
from gradeloop.grading.versions import match_runs_to_versions
from gradeloop.judge.pool import JUDGING
from gradeloop.records.instructions import CandidateStatus, version_name
from gradeloop.retention.dependents import DependentRows, find_dependents
from gradeloop.retention.scope import ErasureScope
from gradeloop.settings.schema import Settings
from gradeloop.store.db.bulk import batches
from gradeloop.store.db.engine import Store
from gradeloop.store.db.locks import REPAIRING, drafting_for, exclusive, exclusive_of_shared, trial_of
from gradeloop.store.instructions.candidates import find_candidates
from gradeloop.store.operations.nights import nights_turn
from gradeloop.store.operations.suggestions import drop_suggestions
from gradeloop.store.retention import erase as erasures
from gradeloop.store.retention.erase import Eraser
from gradeloop.store.retention.text_columns import ColumnText, cells_in, cells_naming, erase_from
from gradeloop.store.runs.gradings import add_gradings
from gradeloop.store.runs.records import assistants_with_runs, runs_by_key


@dataclass(frozen=True)
class ErasurePlan:
    scope: ErasureScope
    dependents: DependentRows

    @property
    def counts(self) -> dict[str, int]:
        dependents = self.dependents
        return {
            "runs": len(self.scope.runs),
            "traces": dependents.traces,
            "exchanges": len(dependents.exchanges),
            "replays": len(dependents.replays),
            "labels": len(dependents.labels),
            "fits": len(dependents.fits),
            "feedback": dependents.feedback_on_runs + len(dependents.feedback),
            "marks": dependents.false_alarms,
            "drafts": len(dependents.drafts),
            "diagnoses": len(dependents.diagnoses),
            "repairs": len(dependents.repairs),
            "notes": len(dependents.notes),
        }

    @property
    def is_empty(self) -> bool:
        return not any(self.counts.values())


@dataclass(frozen=True)
class UnerasedMentions:
    """Where the store names a recipient in what is never rewritten."""

    instructions: list[str]
    ids: int
    signatures: int


def plan(session: Session, settings: Settings, scope: ErasureScope, progress: Progress) -> ErasurePlan:
    with progress("Following the runs' text", len(scope.runs)) as advance:
        return ErasurePlan(scope, find_dependents(session, settings, scope, advance))


def unerased_mentions(session: Session, scope: ErasureScope) -> UnerasedMentions:
    versions = [cell.row for cell in cells_naming(session, ColumnText.INSTRUCTIONS, scope.recipient)]
    drafts = [
        candidate for candidate in find_candidates(session) if candidate.status is not CandidateStatus.REFUSED
    ]
    run_ids = (id for column in ("runs.id", "feedback.run_id") for _, id in cells_in(session, column))
    return UnerasedMentions(
        [f"{version_name(number)} of {assistant}" for assistant, number in versions]
        + [candidate.id for candidate in drafts if scope.recipient.are_in(candidate.draft.text)],
        ids=len(set(filter(scope.unmistakable.are_part_of, run_ids))),
        signatures=len(cells_naming(session, ColumnText.STAFF, scope.unmistakable)),
    )


@contextmanager
def lock_for_erasure(settings: Settings, store: Store) -> Iterator[None]:
    """Keeps out all work that reads a run's text and might store it again after the erasure."""
    locks = [nights_turn(store), exclusive(store, REPAIRING), exclusive_of_shared(store, JUDGING)]
    for name in settings.assistants:
        locks += [exclusive(store, drafting_for(name)), exclusive(store, trial_of(name))]
    with ExitStack() as held:
        if not all(held.enter_context(lock) for lock in locks):
            raise RefusalError(
                "A night, a live grading, a calibration, a draft, a trial, a repair or another erasure is "
                "under way. Nothing was changed. Run this again when it has ended."
            )
        yield
        # Without the locks, other work may have stored erased text again.
        store.locks.require_held()


def erase(settings: Settings, store: Store, planned: ErasurePlan, by: str, progress: Progress) -> bool:
    """Carries out a plan, inside `lock_for_erasure`. Returns False if the files could not be purged yet."""
    if not planned.is_empty:
        with store.writing() as session:
            erasures.start_erasure(session, planned.scope.request, by, planned.counts, datetime.now(UTC))
            # They may quote any run or label, and can be worked out again.
            drop_suggestions(session)
            assistants = assistants_with_runs(session)
        # Matching reads the instructions that a run carries.
        for assistant in assistants:
            match_runs_to_versions(store, assistant)
        _erase_rows(settings, store, planned, progress)
    with store.reading() as session:
        if not erasures.has_unfinished_erasure(session):
            return True
    if is_clear := erasures.clear_files(store):
        with store.writing() as session:
            erasures.finish_erasures(session, datetime.now(UTC))
    return is_clear


def _erase_rows(settings: Settings, store: Store, planned: ErasurePlan, progress: Progress) -> None:
    """Erases the planned rows. Runs come last, so that a second try can still find the rest through them."""
    scope, dependents = planned.scope, planned.dependents

    def erase_notes(eraser: Eraser, cells: Sequence[Any]) -> None:
        for cell in cells:
            erase_from(eraser.session, cell, scope.unmistakable)

    def erase_runs(eraser: Eraser, keys: Sequence[int]) -> None:
        # `prune` takes only graded runs, and `forget` takes any.
        if scope.recipient:
            _grade_by_code(eraser.session, settings, keys)
        eraser.runs(keys)

    steps: list[tuple[Callable[[Eraser, Sequence[Any]], None], Sequence[Any]]] = [
        (Eraser.exchanges, dependents.exchanges),
        (Eraser.fits, dependents.fits),
        (Eraser.labels, dependents.labels),
        (Eraser.replays, dependents.replays),
        (Eraser.diagnoses, dependents.diagnoses),
        (Eraser.drafts, dependents.drafts),
        (Eraser.repairs, dependents.repairs),
        (erase_notes, dependents.notes),
        (Eraser.feedback, dependents.feedback),
        (Eraser.traces, scope.traces),
        (erase_runs, sorted(scope.runs)),
    ]
    with progress("Erasing", sum(len(keys) for _, keys in steps)) as advance:
        for step, keys in steps:
            for batch in batches(keys):
                with store.writing() as session:
                    step(Eraser(session, scope.recipient, scope.unmistakable, datetime.now(UTC)), batch)
                for _ in batch:
                    advance()


def _grade_by_code(session: Session, settings: Settings, keys: Sequence[int]) -> None:
    """Grades the runs that have no result, which without their text would be pending for ever."""
    graded = []
    for stored in runs_by_key(session, keys):
        if stored.result is None:
            name = stored.run.assistant
            settings_hash = settings_hash_of(settings, name) if name in settings.assistants else ""
            graded.append((stored, settings_hash, examine(stored.run, settings).result()))
    add_gradings(session, graded, datetime.now(UTC))
