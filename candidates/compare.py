"""Compares changed instructions with those in use, for a pull request. It leaves nothing in the store.

The guards and the trial are the usual ones. They work on a store of their own, which is then thrown away.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from sqlalchemy import URL

from gradeloop.candidates import promotion
from gradeloop.candidates.drafting.contradictions import contradictions_in_proposal
from gradeloop.candidates.guards.repeats import NO_CHANGE
from gradeloop.candidates.instructions_file import file_of
from gradeloop.candidates.propose import propose
from gradeloop.candidates.review import Review, require_active, review
from gradeloop.candidates.trials.results import TrialResult
from gradeloop.candidates.trials.start import try_candidate
from gradeloop.core.errors import InputError, RefusalError
from gradeloop.core.progress import Progress
from gradeloop.core.scratch import ScratchFolder
from gradeloop.formats.files import Found
from gradeloop.formats.items import BadRecord, ParsedRun
from gradeloop.formats.traces.assemble import whole_runs
from gradeloop.grading.grader import Grader
from gradeloop.ingest.runs import import_runs
from gradeloop.judge.pinning.lock_file import read_pins
from gradeloop.llm.budget import Budget
from gradeloop.records.instructions import Contradiction
from gradeloop.records.results import ModelFailure
from gradeloop.records.trials import Conclusion
from gradeloop.settings.load import read_text
from gradeloop.settings.schema import Settings
from gradeloop.store.db.engine import Store, has_store, open_store, open_store_at
from gradeloop.store.instructions.versions import active_version
from gradeloop.store.judging.fits import copy_fits

_AUTHOR = "compare"


class Outcome(StrEnum):
    UNCHANGED = "unchanged"
    REFUSED = "refused"
    # Its trial could not begin, or did not finish.
    UNTRIED = "untried"
    BETTER = Conclusion.BETTER.value
    WORSE = Conclusion.WORSE.value
    INCONCLUSIVE = Conclusion.INCONCLUSIVE.value

    @property
    def passes(self) -> bool:
        return self in (Outcome.UNCHANGED, Outcome.BETTER, Outcome.INCONCLUSIVE)


@dataclass(frozen=True)
class Comparison:
    review: Review
    trial: TrialResult | None = None
    why_untried: str | None = None
    # None where no model was to be asked.
    contradictions: tuple[Contradiction, ...] | ModelFailure | None = None

    @property
    def outcome(self) -> Outcome:
        if objections := self.review.candidate.draft.objections:
            return Outcome.UNCHANGED if objections[0].guard == NO_CHANGE.name else Outcome.REFUSED
        return Outcome(self.trial.conclusion) if self.trial and self.trial.conclusion else Outcome.UNTRIED


@dataclass(frozen=True)
class ProposedChange:
    assistant: str
    base: str
    text: str
    # As for `propose`.
    override: Collection[str] = ()
    reason: str | None = None


def compare(
    settings: Settings,
    change: ProposedChange,
    runs: Sequence[ParsedRun],
    *,
    live: bool,
    budget: Budget,
    progress: Progress,
    log: Callable[[str], None],
) -> Comparison:
    """Runs the guards and, if they pass the change, a trial on these runs."""
    name = change.assistant
    with _scratch_store() as store:
        promotion.set_first(store, name, change.base, by=_AUTHOR)
        _copy_alignment(settings, name, store)
        if import_runs(settings, store, runs, log).refused:
            raise InputError("Some runs could not be used, so nothing was compared. Fix or remove them.")
        # The guard against copying needs to know which runs failed.
        with Grader(settings, store, live=False) as grader:
            grader.grade(grader.pending())
        candidate = propose(
            store,
            name,
            settings.of(name),
            change.text,
            _AUTHOR,
            override=change.override,
            reason=change.reason,
        )
        with store.reading() as session:
            comparison, base = (
                Comparison(review(session, settings, candidate.id)),
                require_active(session, name),
            )
        if candidate.draft.objections:
            return comparison
        try:
            results = try_candidate(
                settings, store, candidate, live=live, budget=budget, must_conclude=True, progress=progress
            )
        except RefusalError as error:
            return replace(comparison, why_untried=str(error))
        # After the trial, which has the first claim on the budget.
        asks = settings.drafter_of(name) is not None
        found = contradictions_in_proposal(settings, store, base, change.text, budget) if asks else None
        return replace(comparison, trial=results[0], contradictions=found)


def runs_of(assistant: str, records: Iterable[Found], log: Callable[[str], None]) -> list[ParsedRun]:
    """Returns the assistant's runs. A record that cannot be read stops the comparison."""
    runs, is_whole = [], True
    for record in whole_runs(records):
        if not isinstance(record, ParsedRun):
            log(str(record))
            is_whole &= not isinstance(record, BadRecord)
        elif record.run.assistant == assistant:
            runs.append(record)
    if not is_whole:
        raise InputError("Some runs could not be read, so nothing was compared. Fix or remove them.")
    if not runs:
        raise InputError(f'The files have no run of "{assistant}". Pass files of its runs with --runs.')
    return runs


def instructions_in_use(
    settings: Settings, assistant: str, changed: Path, runs: Sequence[ParsedRun]
) -> tuple[str, str]:
    """Returns the text to compare with, and where it is from."""
    path = file_of(settings, assistant)
    # In a pull request, this file is often the changed one.
    if path and os.path.realpath(path) != os.path.realpath(changed):
        return read_text(path, encoding="utf-8"), str(settings.of(assistant).instructions_file)
    if has_store(settings.folder):
        with open_store(settings.folder) as store, store.reading() as session:
            if active := active_version(session, assistant):
                return active.text, f"{active.name} in the store"
    recorded = {parsed.run.instructions for parsed in runs if parsed.run.instructions}
    if len(recorded) == 1:
        return recorded.pop(), "the instructions that the runs recorded"
    raise InputError(
        f"Nothing says which instructions {assistant} uses now. Pass them with --base FILE. "
        f"In git, this writes them: git show origin/main:{changed.as_posix()} > base.txt"
    )


@contextmanager
def _scratch_store() -> Iterator[Store]:
    with (
        closing(ScratchFolder("gradeloop-compare-")) as folder,
        open_store_at(URL.create("sqlite", database=str(folder.path / "compare.db"))) as store,
    ):
        yield store


def _copy_alignment(settings: Settings, assistant: str, scratch: Store) -> None:
    """Copies what an aligned judge needs from the project's store, where there is one."""
    pin = read_pins(settings.folder).get(assistant)
    if pin and pin.alignment and has_store(settings.folder):
        with open_store(settings.folder) as store, store.reading() as source, scratch.writing() as target:
            copy_fits(source, target, assistant, [fit.hash for fit in pin.alignment.values()])
