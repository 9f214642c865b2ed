"""Drafts for each assistant where the gate allows: by a search if runs can be replayed, or unscreened."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime

from gradeloop.candidates.drafting.diagnoses import ask_opinions, close_outdated, open_diagnoses
from gradeloop.candidates.drafting.drafters.protocol import Drafter, DraftRequest, NoDraft
from gradeloop.candidates.drafting.drafters.registry import drafters_for
from gradeloop.candidates.drafting.gate import Gate, gate
from gradeloop.candidates.drafting.search.attempts import SearchInterruptedError
from gradeloop.candidates.drafting.search.race import CannotScreenError
from gradeloop.candidates.drafting.search.run import SearchContext, SearchResult, SearchRun
from gradeloop.candidates.drafting.submit import DuplicateDraft
from gradeloop.candidates.failures import (
    Failure,
    cause_names,
    counting_failures,
    not_counting,
    not_drafted_for,
    with_causes,
)
from gradeloop.candidates.review import no_instructions
from gradeloop.candidates.trials.start import unwatched, why_only_a_person_replays
from gradeloop.core.progress import Progress
from gradeloop.core.text import pluralize
from gradeloop.grading.versions import match_runs_to_versions
from gradeloop.llm.budget import Budget
from gradeloop.llm.client import Model
from gradeloop.records.diagnoses import Diagnosis
from gradeloop.records.instructions import Candidate, CandidateStatus, Source
from gradeloop.settings.models import ModelSettings
from gradeloop.settings.schema import AssistantSettings, Settings
from gradeloop.store.db.engine import Store
from gradeloop.store.db.locks import drafting_for, exclusive
from gradeloop.store.instructions.candidates import failures_drafted_for
from gradeloop.store.instructions.versions import active_version


@dataclass(frozen=True)
class DraftSkipped:
    """Why nothing was drafted for an assistant or, with a diagnosis, for one cause of its failures."""

    assistant: str
    why: str
    diagnosis: Diagnosis | None = None


_Outcomes = Iterator[Candidate | DraftSkipped]


def draft_all(
    settings: Settings,
    store: Store,
    *,
    live: bool,
    budget: Budget | None = None,
    only: str | None = None,
    attended: bool = False,
    progress: Progress = unwatched,
) -> list[Candidate | DraftSkipped]:
    """Drafts for each assistant. Models and replays need `live`. `attended` says that a person asked."""
    outcomes: list[Candidate | DraftSkipped] = []
    budget = budget or Budget(settings.budget)
    with ExitStack() as stack:
        models: dict[ModelSettings, Model] = {}
        for name in [name for name in settings.assistants if only in (None, name)]:
            if (chosen := settings.drafter_of(name) if live else None) and chosen not in models:
                opened = Model(chosen, live=live, budget=budget, before_request=store.locks.require_held)
                models[chosen] = stack.enter_context(closing(opened))
            with exclusive(store, drafting_for(name)) as held:
                if not held:
                    outcomes.append(DraftSkipped(name, "another process is drafting for it"))
                    continue
                match_runs_to_versions(store, name)
                close_outdated(store, settings, name)
                with store.reading() as session:
                    base = active_version(session, name)
                if base is None:
                    outcomes.append(DraftSkipped(name, no_instructions(name)))
                    continue
                context = SearchContext(
                    settings, store, budget, progress, base, models[chosen] if chosen else None
                )
                outcomes += _Drafting(context).run(_why_unscreened(context, live=live, attended=attended))
    return list(dict.fromkeys(outcomes))


def _why_unscreened(context: SearchContext, *, live: bool, attended: bool) -> str | None:
    name = context.base.assistant
    settings = context.settings.assistants[name]
    if not settings.trial.through:
        return "no replay is set up, and `gradeloop doctor` says how to add one"
    if not settings.trial.can_replay:
        return "trial.sends_nothing is not set, so the function that replays was not run"
    if not settings.drafting.replays:
        return "drafting.replays is 0"
    if not live:
        return "screening needs --live"
    return None if attended else why_only_a_person_replays(context.store, context.settings, name)


class _Drafting:
    """One round of drafting for one assistant."""

    def __init__(self, context: SearchContext) -> None:
        self._context, self._name = context, context.base.assistant
        self._settings: AssistantSettings = context.settings.assistants[self._name]
        self._needed = self._settings.failures_to_draft
        self._since = self._settings.recent_since(datetime.now(UTC))
        with context.store.reading() as session:
            self._failures = counting_failures(session, context.base, self._since, self._needed)
            # Read once, so that a stock remedy still stands beside the drafts that paused its cause.
            paused = {diagnosis.cause for diagnosis in open_diagnoses(session, self._name)}
        self._active = with_causes(self._failures, cause_names(self._failures) - paused)

    def run(self, why_unscreened: str | None) -> _Outcomes:
        context = self._context
        drafters = drafters_for(self._settings, context.model)
        if not drafters:
            yield self._skipped("stock remedies are off, so it needs a [drafter] and --live")
        if why_unscreened is None:
            try:
                yield from list(self._search(drafters, None))
            except CannotScreenError as error:
                why_unscreened = str(error)
                yield self._skipped(f"none could be screened: {error}")
        for drafter in drafters if why_unscreened else ():
            yield from self._search([drafter], why_unscreened)
        if context.model:
            ask_opinions(context.store, context.settings, context.model, context.base, self._failures)
        with context.store.reading() as session:
            diagnoses = open_diagnoses(session, self._name)
        for diagnosis in diagnoses:
            yield DraftSkipped(self._name, f'drafting on "{diagnosis.cause}" is paused', diagnosis)

    def _search(self, drafters: Sequence[Drafter], why_unscreened: str | None) -> _Outcomes:
        """Runs one search, with those of the drafters that the gate lets through."""
        screens = why_unscreened is None
        admitted: dict[Drafter, list[Failure]] = {}
        for drafter in drafters:
            new = self._new_failures(drafter, screens=screens)
            if isinstance(new, list):
                admitted[drafter] = new
            elif new:
                yield self._skipped(new)
        if not admitted:
            return
        search = SearchRun(self._context, list(admitted), max(admitted.values(), key=len), screens=screens)
        try:
            result = search.screened() if why_unscreened is None else search.unscreened(why_unscreened)
        except SearchInterruptedError as error:
            # A whole budget that had no room for one call will have none the next time.
            advice = (
                "The next live draft goes on from there"
                if self._context.budget.spent.calls
                else "This will not pass by itself: fix its cause, and draft again"
            )
            yield self._skipped(f"{str(error).rstrip('.')}. {advice}")
        else:
            yield from self._outcomes_of(result)

    def _new_failures(self, drafter: Drafter, *, screens: bool) -> list[Failure] | str | None:
        """Returns the failures for the drafter to answer, or else why it is not asked, if need be."""
        with self._context.store.reading() as session:
            if active_version(session, self._name) != self._context.base:
                return "the active instructions changed meanwhile"
            earlier = failures_drafted_for(session, self._context.base)
        covering = [pair for pair in earlier if _covers(pair[0], drafter.source, screens=screens)]
        new = not_drafted_for(self._active, [(candidate.draft, hashes) for candidate, hashes in covering])
        waiting = [
            candidate
            for candidate, _ in covering
            if candidate.status is CandidateStatus.PENDING and candidate.draft.is_screened
        ]
        # A search is dear, so it is not repeated while a person has yet to decide on its winner.
        searched = {cause for candidate in waiting for cause in candidate.draft.causes}
        new = with_causes(new, cause_names(new) - searched)
        match gate(failures=len(self._failures), active=len(self._active), new=len(new), needed=self._needed):
            case Gate.TOO_FEW:
                return self._too_few()
            case Gate.PAUSED:
                short = self._short_of(self._active)
                return f"the causes that are not paused have {short}" if self._active else None
            case Gate.ALREADY_DRAFTED if waiting:
                return f"the failures already have a draft, {waiting[-1].id}, which waits for a decision"
            case Gate.ALREADY_DRAFTED:
                more = f"Another needs {self._needed} new ones; {_missing(self._needed - len(new))}"
                return f"the failures already have a draft from {drafter.author}. {more}"
        # Asking costs nothing here, and may save the replays of a search with no entrant.
        request = DraftRequest(self._context.base.text, new, self._settings)
        if drafter.source.is_deterministic and isinstance(answer := drafter.draft(request), NoDraft):
            return answer.why
        return new

    def _outcomes_of(self, result: SearchResult) -> _Outcomes:
        yield from map(self._skipped, result.notes)
        for stored in result.stored:
            if not isinstance(stored, DuplicateDraft):
                yield stored
            elif stored.twin.status is CandidateStatus.PENDING and stored.twin.draft.is_screened:
                yield stored.twin
            else:
                twin = stored.twin
                yield self._skipped(
                    f"the draft from {twin.draft.author} is the same as {twin.id}, which is {twin.status}"
                )

    def _skipped(self, why: str) -> DraftSkipped:
        return DraftSkipped(self._name, why)

    def _too_few(self) -> str:
        with self._context.store.reading() as session:
            others = "; ".join(not_counting(session, self._context.base, self._since, len(self._failures)))
        why = self._short_of(self._failures)
        return f"{why}. Not counted: {others}" if others else why

    def _short_of(self, failures: Sequence[Failure]) -> str:
        missing = _missing(self._needed - len(failures))
        return f"{pluralize(len(failures), 'failure')} of the {self._needed} needed; {missing}"


def _covers(candidate: Candidate, source: Source, *, screens: bool) -> bool:
    """Returns whether a candidate is all that this source has to say on the failures behind it."""
    draft = candidate.draft
    if source not in (draft.search.sources if draft.search else (draft.source,)):
        return False
    if candidate.status is CandidateStatus.REFUSED:
        # A model tries again once its cause is no longer paused.
        return source.is_deterministic
    # A draft that waits unscreened still has a search to win.
    return draft.is_screened or not screens or candidate.status is not CandidateStatus.PENDING


def _missing(count: int) -> str:
    return "1 more is missing" if count == 1 else f"{count} more are missing"
