"""Collects a search's attempts: asks the drafters, and puts each proposal through the guards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from gradeloop.candidates.drafting.drafters.protocol import Drafter, DraftRequest, NoDraft, Proposal
from gradeloop.candidates.drafting.history import FailedDraft, describe
from gradeloop.candidates.guards.registry import CONTRADICTION
from gradeloop.records.instructions import Attempt, AttemptOutcome, Contradiction, Edit, Objection
from gradeloop.records.results import BAD_ANSWERS, SETUP_ERRORS, ModelFailure

# Without screening, a drafter is asked so often for one edit that clears the guards.
TRIES = 3
_FAILURES_SHOWN = 3


class SearchInterruptedError(Exception):
    """An outage or the budget came between. The search goes on from here the next time."""


@dataclass(eq=False)
class Entrant:
    """An attempt while its search is under way."""

    number: int
    drafter: Drafter
    # The text is whole. The edits are those made to the parent's text, or to the active instructions.
    proposal: Proposal
    parent: "Entrant | None" = None
    objections: Sequence[Objection] = ()
    # None where no model has looked for them.
    contradictions: tuple[Contradiction, ...] | None = None
    # None while it is still in the running.
    outcome: AttemptOutcome | None = None
    detail: str = ""
    # By run id, whether its replay failed.
    failed: dict[str, bool] = field(default_factory=dict)

    @property
    def failures(self) -> int:
        return sum(self.failed.values())

    @property
    def edits(self) -> tuple[Edit, ...]:
        """Returns all its edits to the active instructions. A sentence that was edited twice has one."""
        edits = list(self.parent.edits) if self.parent else []
        for edit in self.proposal.edits:
            if earlier := next((other for other in edits if edit.find and other.replace == edit.find), None):
                edits.remove(earlier)
                edit = replace(edit, find=earlier.find)
            edits.append(edit)
        return tuple(edit for edit in edits if edit.find != edit.replace)

    def drop(self, outcome: AttemptOutcome, detail: str = "") -> None:
        self.outcome, self.detail = outcome, detail


@dataclass
class Attempts:
    request: DraftRequest
    # Returns the guards' objections to a text.
    guard: Callable[[str], Sequence[Objection]]
    # Returns the contradictions that the second text adds to the first. It is None without a model.
    find_contradictions: Callable[[str, str], tuple[Contradiction, ...] | ModelFailure] | None = None
    entrants: list[Entrant] = field(default_factory=list)
    # The drafters that could not go on, and why.
    withdrawn: dict[Drafter, str] = field(default_factory=dict)

    def turns_of(self, drafter: Drafter) -> int:
        return sum(entrant.drafter is drafter for entrant in self.entrants)

    def with_feedback(self, request: DraftRequest) -> DraftRequest:
        """Returns the request, with the latest attempts that came to nothing."""
        failed = [
            FailedDraft("tried without success", describe(entrant.proposal.edits), entrant.detail)
            for entrant in self.entrants
            if entrant.outcome not in (None, AttemptOutcome.MALFORMED, AttemptOutcome.REPEAT)
        ]
        return replace(request, failed_drafts=[*request.failed_drafts, *failed[-_FAILURES_SHOWN:]])

    def ask(self, drafter: Drafter, request: DraftRequest, parent: Entrant | None = None) -> Entrant | None:
        """Returns the drafter's next attempt, before the guards, or None if it has withdrawn."""
        answer = drafter.draft(replace(request, turn=self.turns_of(drafter)))
        if isinstance(answer, NoDraft):
            self.withdrawn[drafter] = answer.why
            return None
        entrant = Entrant(len(self.entrants) + 1, drafter, Proposal(request.text, ()), parent)
        if isinstance(answer, Proposal):
            entrant.proposal = answer
        elif answer.reason in BAD_ANSWERS:
            entrant.drop(AttemptOutcome.MALFORMED, answer.detail)
        else:
            why = f"{drafter.author} gave no draft ({answer.reason}): {answer.detail}"
            if answer.reason not in SETUP_ERRORS:
                raise SearchInterruptedError(why)
            self.withdrawn[drafter] = why
            return None
        self.entrants.append(entrant)
        return entrant

    def vet(self, entrant: Entrant) -> None:
        """Drops an attempt that a guard refuses, and a model's that contradicts the instructions."""
        entrant.objections = self.guard(entrant.proposal.text)
        outcome = AttemptOutcome.REFUSED
        if not entrant.objections:
            entrant.contradictions = self._contradictions_in(entrant)
            if entrant.contradictions and not entrant.drafter.source.is_deterministic:
                entrant.objections = [
                    Objection(CONTRADICTION, str(found)) for found in entrant.contradictions
                ]
                outcome = AttemptOutcome.CONTRADICTS
        if entrant.objections:
            entrant.drop(outcome, " ".join(objection.detail for objection in entrant.objections))

    def first_that_clears(self, drafter: Drafter) -> Entrant | None:
        """Asks until an attempt clears the guards. This is the whole search where nothing can be replayed."""
        for _ in range(1 if drafter.source.is_deterministic else TRIES):
            if (entrant := self.ask(drafter, self.with_feedback(self.request))) is None:
                break
            if entrant.outcome is None:
                self.vet(entrant)
            if entrant.outcome is None:
                entrant.outcome = AttemptOutcome.CHOSEN
                return entrant
        return None

    def records(self) -> tuple[Attempt, ...]:
        return tuple(
            Attempt(
                entrant.drafter.source,
                entrant.drafter.author,
                tuple(Edit(edit.find, edit.replace, "") for edit in entrant.proposal.edits),
                entrant.outcome or AttemptOutcome.UNSCREENED,
                entrant.detail,
                builds_on=entrant.parent.number if entrant.parent else None,
                failed=entrant.failures,
                screened=len(entrant.failed),
            )
            for entrant in self.entrants
        )

    def _contradictions_in(self, entrant: Entrant) -> tuple[Contradiction, ...] | None:
        if self.find_contradictions is None:
            return None
        before = entrant.parent.proposal.text if entrant.parent else self.request.text
        found = self.find_contradictions(before, entrant.proposal.text)
        if not isinstance(found, ModelFailure):
            return found
        # A stock remedy needs no model, so it does not wait for one.
        if entrant.drafter.source.is_deterministic or found.reason in BAD_ANSWERS | SETUP_ERRORS:
            return None
        author = entrant.drafter.author
        raise SearchInterruptedError(f"{author} gave no draft ({found.reason}): {found.detail}")
