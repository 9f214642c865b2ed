"""Drafts where the gate allows, and puts every draft, a person's too, through the guards."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlmodel import Session

from gradeloop.candidates.drafter import Brief, Drafter, NoDraft
from gradeloop.candidates.edits import BadEdit, Edit, apply_edits
from gradeloop.candidates.failures import Failure, counting_failures, not_counting
from gradeloop.candidates.gate import Gate, gate
from gradeloop.candidates.guards import Guard, check_size, guard_draft
from gradeloop.candidates.model import ModelDrafter
from gradeloop.candidates.review import no_instructions
from gradeloop.candidates.stock import StockDrafter
from gradeloop.core.errors import InputError
from gradeloop.core.instructions import Candidate, CandidateStatus, Draft, Objection, Version
from gradeloop.core.model_settings import ModelSettings
from gradeloop.core.settings import AssistantSettings, Settings
from gradeloop.core.text import counted
from gradeloop.grading.versions import match_runs_to_versions
from gradeloop.llm.budget import Budget
from gradeloop.llm.client import Model
from gradeloop.store import candidates as stored
from gradeloop.store.database import Store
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


def _draft_for(
    store: Store, name: str, settings: AssistantSettings, drafters: Sequence[Drafter]
) -> Iterator[Candidate | Withheld]:
    match_runs_to_versions(store, name)
    recent = datetime.now(UTC) - timedelta(days=settings.recent_days)
    with store.reading() as session:
        base = active_version(session, name)
        failures = counting_failures(session, base, recent) if base else []
    if base is None:
        yield Withheld(name, no_instructions(name))
        return
    needed = settings.failures_to_draft
    for drafter in drafters:
        with store.reading() as session:
            answered = stored.failures_drafted_for(session, base, drafter.source)
        new = [failure for failure in failures if failure.hash not in answered]
        match gate(failures=len(failures), new_failures=len(new), needed=needed):
            case Gate.OPEN:
                yield _draft_with(store, drafter, Brief(base, new, settings.criteria, settings.fixed))
            case Gate.TOO_FEW:
                yield Withheld(name, _too_few(store, base, recent, len(failures), needed))
            case Gate.ALREADY_DRAFTED:
                why = f"the failures already have a draft from {drafter.author}"
                yield Withheld(name, f"{why}. Another needs {needed} new ones; {_missing(needed - len(new))}")


def _draft_with(store: Store, drafter: Drafter, brief: Brief) -> Candidate | Withheld:
    base = brief.base
    edits = drafter.edits(brief)
    if isinstance(edits, NoDraft):
        return Withheld(base.assistant, edits.why)
    text, objections = _guarded(brief, edits)
    draft = Draft(text, drafter.source, drafter.author, tuple(edit.why for edit in edits), tuple(objections))
    with store.writing() as session:
        if not objections and (twin := _twin_of(session, base, draft)):
            stored.add_causes(session, twin.number, _causes(brief.failures))
            why = f"the draft from {drafter.author} is the same as {twin.id}, which is {twin.status}"
            return Withheld(base.assistant, why)
    return _keep(store, base, draft, brief.failures)


def _guarded(brief: Brief, edits: Sequence[Edit]) -> tuple[str, list[Objection]]:
    """The edited text and the objections to it. Edits that cannot be applied leave the text as it was."""
    text = _within_limits(apply_edits(brief.base.text, edits))
    if isinstance(text, BadEdit):
        return brief.base.text, [Objection(Guard.BAD_EDIT, text.detail)]
    return text, guard_draft(brief.base.text, text, brief.fixed)


def _twin_of(session: Session, base: Version, draft: Draft) -> Candidate | None:
    for earlier in stored.find_candidates(session, base.assistant):
        same = (earlier.base, earlier.draft.source, earlier.draft.text) == (
            base.number,
            draft.source,
            draft.text,
        )
        if same and earlier.status not in (CandidateStatus.STALE, CandidateStatus.REFUSED):
            return earlier
    return None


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


def _too_few(store: Store, base: Version, since: datetime, found: int, needed: int) -> str:
    with store.reading() as session:
        others = "; ".join(not_counting(session, base, since, found))
    why = f"{counted(found, 'failure')} of the {needed} needed; {_missing(needed - found)}"
    return f"{why}. Not counted: {others}" if others else why


def _missing(count: int) -> str:
    return "1 more is missing" if count == 1 else f"{count} more are missing"
