"""Drafts where the gate allows, and puts every draft, a person's too, through the guards."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from gradeloop.candidates.drafter import Brief, Drafter, NoDraft
from gradeloop.candidates.edits import BadEdit, apply_edits
from gradeloop.candidates.failures import FAILING, Failure, distinct_failures
from gradeloop.candidates.gate import Gate, gate
from gradeloop.candidates.guards import Guard, check_size, guard_draft
from gradeloop.candidates.model import ModelDrafter
from gradeloop.candidates.review import no_instructions, require_active
from gradeloop.candidates.stock import StockDrafter
from gradeloop.core.errors import InputError
from gradeloop.core.instructions import Candidate, CandidateStatus, Draft, Objection, Source, Version
from gradeloop.core.model_settings import ModelSettings
from gradeloop.core.settings import AssistantSettings, Settings
from gradeloop.core.text import counted
from gradeloop.grading.versions import match_runs_to_versions
from gradeloop.llm.budget import Budget
from gradeloop.llm.client import Model
from gradeloop.store import candidates as stored
from gradeloop.store.database import Store
from gradeloop.store.runs import count_runs, find_runs
from gradeloop.store.versions import active_version


@dataclass(frozen=True)
class Withheld:
    """Why nothing was drafted for an assistant."""

    assistant: str
    why: str


def draft_all(
    settings: Settings, store: Store, *, live: bool, budget: Budget | None = None, only: str | None = None
) -> list[Candidate | Withheld]:
    """Stock remedies always; with `live`, the set model's draft beside them."""
    outcomes: list[Candidate | Withheld] = []
    budget = budget or Budget(settings.budget)
    with ExitStack() as stack:
        models: dict[ModelSettings, Model] = {}
        for name in [name for name in settings.assistants if only in (None, name)]:
            drafters: list[Drafter] = [StockDrafter()]
            if live and (chosen := settings.drafter_of(name)):
                if chosen not in models:
                    models[chosen] = stack.enter_context(closing(Model(chosen, live=live, budget=budget)))
                drafters.insert(0, ModelDrafter(models[chosen], store))
            outcomes += _draft_for(store, name, settings.assistants[name], drafters)
    return list(dict.fromkeys(outcomes))


def propose(store: Store, assistant: str, settings: AssistantSettings, text: str, by: str) -> Candidate:
    """A person's draft. Proposing what is already pending gives that candidate again."""
    with store.reading() as session:
        base = require_active(session, assistant)
        earlier = stored.find_candidates(session, assistant)
    draft = Draft(text, Source.PERSON, by, objections=tuple(guard_draft(base.text, text, settings.fixed)))
    for candidate in earlier:
        if (
            candidate.status is CandidateStatus.PENDING
            and candidate.draft.text == text
            and not draft.objections
        ):
            return candidate
    return _keep(store, base, draft, [])


def _draft_for(
    store: Store, name: str, settings: AssistantSettings, drafters: Sequence[Drafter]
) -> Iterator[Candidate | Withheld]:
    match_runs_to_versions(store, name)
    recent = datetime.now(UTC) - timedelta(days=settings.recent_days)
    with store.reading() as session:
        base = active_version(session, name)
        runs = (
            find_runs(session, assistant=name, verdicts=FAILING, version=base.number, since=recent)
            if base
            else ()
        )
        failures = distinct_failures(runs)
    for drafter in drafters:
        with store.reading() as session:
            answered = stored.failures_drafted_for(session, base, drafter.source) if base else set()
        new = [failure for failure in failures if failure.hash not in answered]
        needed = settings.failures_to_draft
        state = gate(
            has_instructions=bool(base), failures=len(failures), new_failures=len(new), needed=needed
        )
        if state is Gate.OPEN and base:
            yield _draft_with(store, drafter, Brief(base, new, settings.criteria, settings.fixed))
        elif state is Gate.TOO_FEW and base:
            yield Withheld(name, _too_few(store, base, settings, len(failures)))
        elif state is Gate.ALREADY_DRAFTED:
            why = f"the failures already have a draft from {drafter.author}. Another needs {needed} new ones"
            yield Withheld(name, f"{why}, and {_missing(needed - len(new))}")
        else:
            yield Withheld(name, no_instructions(name))


def _draft_with(store: Store, drafter: Drafter, brief: Brief) -> Candidate | Withheld:
    base = brief.base
    edits = drafter.edits(brief)
    if isinstance(edits, NoDraft):
        return Withheld(base.assistant, edits.why)
    draft = Draft(base.text, drafter.source, drafter.author, notes=tuple(edit.why for edit in edits))
    text = _within_limits(apply_edits(base.text, edits))
    if isinstance(text, BadEdit):
        return _keep(
            store, base, replace(draft, objections=(Objection(Guard.BAD_EDIT, text.detail),)), brief.failures
        )
    draft = replace(draft, text=text, objections=tuple(guard_draft(base.text, text, brief.fixed)))
    with store.writing() as session:
        for earlier in stored.find_candidates(session, base.assistant):
            repeated = (earlier.base, earlier.draft.source, earlier.draft.text) == (
                base.number,
                draft.source,
                text,
            )
            if repeated and earlier.status is not CandidateStatus.STALE:
                stored.add_causes(session, earlier.number, _causes(brief.failures))
                why = (
                    f"the draft from {drafter.author} is the same as {earlier.id}, which is {earlier.status}"
                )
                return Withheld(base.assistant, why)
    return _keep(store, base, draft, brief.failures)


def _within_limits(text: str | BadEdit) -> str | BadEdit:
    if isinstance(text, str):
        try:
            check_size(text, "The draft")
            text.encode()
        except InputError as error:
            return BadEdit(str(error))
        except UnicodeEncodeError:
            return BadEdit("The draft holds half of a character (a lone surrogate).")
    return text


def _keep(store: Store, base: Version, draft: Draft, failures: Sequence[Failure]) -> Candidate:
    with store.writing() as session:
        # A model is slow: the instructions may have changed while it wrote.
        status = (
            CandidateStatus.PENDING
            if active_version(session, base.assistant) == base
            else CandidateStatus.STALE
        )
        status = CandidateStatus.REFUSED if draft.objections else status
        candidate = stored.add_candidate(session, base, draft, status, datetime.now(UTC))
        stored.add_causes(session, candidate.number, _causes(failures))
    return candidate


def _causes(failures: Sequence[Failure]) -> dict[str, int]:
    return {failure.hash: failure.grading for failure in failures}


def _too_few(store: Store, base: Version, settings: AssistantSettings, found: int) -> str:
    needed = settings.failures_to_draft
    why = f"{counted(found, 'failure')} of the {needed} needed; {_missing(needed - found)}"
    with store.reading() as session:
        others = count_runs(session, base.assistant, FAILING) - found
    if others:
        why += (
            f". Not counted: {counted(others, 'failed run')} older than {settings.recent_days} days, "
            f"not on {base.name}, repeating another, or with no fault in a message's text"
        )
    return why


def _missing(count: int) -> str:
    return "1 more is missing" if count == 1 else f"{count} more are missing"
