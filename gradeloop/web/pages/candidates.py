"""Serves the candidates: the list, all that a person reads before deciding on one, and its trial."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request, Response
from sqlmodel import Session

from gradeloop.candidates.failures import FailureDetail, faults_in
from gradeloop.candidates.instructions_file import file_state
from gradeloop.candidates.review import Review, review, worse_trial
from gradeloop.candidates.trials.pairs import Pair, PairOutcome
from gradeloop.candidates.trials.requests import request_trial, why_no_trial, withdraw_request
from gradeloop.candidates.trials.results import TrialResult, latest_trial
from gradeloop.core.errors import RefusalError
from gradeloop.core.page_urls import candidate_address
from gradeloop.records.erased import ERASED
from gradeloop.records.instructions import Candidate, CandidateStatus, Edit, Source, number_in
from gradeloop.settings.schema import Settings
from gradeloop.store.instructions.candidates import (
    candidate_by_number,
    causes_of,
    count_causes,
    find_candidates,
)
from gradeloop.store.instructions.trial_requests import open_request
from gradeloop.store.instructions.versions import changes, versions
from gradeloop.store.operations.nights import last_night
from gradeloop.store.runs.records import run_by_id
from gradeloop.web.context import AppContext, Context
from gradeloop.web.security.access import Reader, Reviewer, not_found, page_router
from gradeloop.web.views.candidate_words import reason_for, title_of
from gradeloop.web.views.diffs import DiffView, lay_out
from gradeloop.web.views.pagination import PageNumber, paginate
from gradeloop.web.views.render import go_to, page

router = page_router()

_FAILURES_SHOWN_FOR_AN_EDIT = 2
_FAILURES_READ_FOR_A_REASON = 3
_TRIAL_GROUPS = {
    PairOutcome.ERROR: "Left out by an error",
    PairOutcome.BROKEN: "Newly broken",
    PairOutcome.FIXED: "Fixed",
    PairOutcome.BOTH_FAIL: "Failing with both",
    PairOutcome.BOTH_CLEAN: "Clean with both",
}


@dataclass(frozen=True)
class Answered:
    """An edit, with the first of the failures behind it, by run id."""

    edit: Edit
    failures: dict[str, list[FailureDetail]]


@dataclass(frozen=True)
class Listed:
    candidate: Candidate
    title: str
    reason: str
    # These two are looked up only while it waits.
    trial: TrialResult | None
    is_trial_asked_for: bool


def _candidate(id: str, context: Context, person: Reader) -> Candidate:
    with context.store.reading() as session:
        candidate = candidate_by_number(session, number_in(id, "c") or 0)
    if candidate and person.covers(candidate.assistant):
        return candidate
    raise not_found(f'candidate "{id}"')


# The `{id}` of a route, if it is a candidate that the person may see.
TheCandidate = Annotated[Candidate, Depends(_candidate)]


@router.get("/candidates")
def candidates(request: Request, context: Context, person: Reader, number: PageNumber = 1) -> Response:
    with context.store.reading() as session:
        newest = find_candidates(session, person.assistant)[::-1]
        waiting = [found for found in newest if found.status is CandidateStatus.PENDING]
        closed = paginate([found for found in newest if found.status is not CandidateStatus.PENDING], number)
        shown = [*waiting, *closed.items]
        known = {name: versions(session, name) for name in {found.assistant for found in shown}}
        rows = [
            _listed(session, context.settings, found, known[found.assistant][found.base].text)
            for found in shown
        ]
    return page(
        request, "candidates.html", waiting=rows[: len(waiting)], decided=rows[len(waiting) :], closed=closed
    )


def _listed(session: Session, settings: Settings, candidate: Candidate, base: str) -> Listed:
    draft, number = candidate.draft, candidate.number
    causes = causes_of(session, number, _FAILURES_READ_FOR_A_REASON) if draft.source is Source.STOCK else []
    faults = [fault for _, result in causes for fault in faults_in(result)]
    reason = reason_for(
        draft, count_causes(session, number), faults, settings.of(candidate.assistant).criteria
    )
    if candidate.status is not CandidateStatus.PENDING:
        return Listed(candidate, title_of(draft, base), reason, None, False)
    trial = worse_trial(session, candidate) or latest_trial(session, number)
    return Listed(candidate, title_of(draft, base), reason, trial, open_request(session, number) is not None)


@router.get("/candidates/{id}")
def candidate(
    request: Request, context: Context, shown: TheCandidate, view: DiffView = DiffView.INLINE
) -> Response:
    return candidate_page(request, context, shown.id, view=view)


def candidate_page(
    request: Request,
    context: AppContext,
    candidate_id: str,
    *,
    view: DiffView = DiffView.INLINE,
    refusal: str | None = None,
    typed: dict[str, str | None] | None = None,
) -> Response:
    """Renders a candidate. `typed` has the reason that a refused form held, under the form's name."""
    settings = context.settings
    with context.store.reading() as session:
        shown = review(session, settings, candidate_id)
        assistant, trail = shown.candidate.assistant, changes(session, shown.candidate.assistant)
        answered = [Answered(edit, _behind(session, shown, edit)) for edit in shown.candidate.draft.edits]
        file, base = (
            file_state(session, settings, assistant),
            versions(session, assistant)[shown.candidate.base],
        )
        asked, night = open_request(session, shown.candidate.number), last_night(session)
        may_ask = why_no_trial(session, settings, shown.candidate) is None
    faults = [fault for of_run in shown.causes.values() for fault in of_run]
    return page(
        request,
        "candidate.html",
        status=409 if refusal else 200,
        review=shown,
        layout=lay_out(shown.diff),
        view=view,
        answered=answered,
        settings=settings.of(assistant),
        latest=trail[-1],
        promoted=next((change for change in trail if change.candidate == shown.candidate.number), None),
        file=file,
        trial_groups=_TRIAL_GROUPS,
        refusal=refusal,
        typed=typed or {},
        title=title_of(shown.candidate.draft, base.text),
        reason=reason_for(shown.candidate.draft, shown.cause_count, faults, settings.of(assistant).criteria),
        asked=asked,
        night=night,
        may_ask=may_ask,
        has_erased_text=ERASED in (*(fault.excerpt for fault in faults), *_replayed_texts(shown)),
    )


def _replayed_texts(shown: Review) -> list[str]:
    pairs = shown.trial.pairs if shown.trial else ()
    return [message.text for pair in pairs for message in (*pair.active.messages, *pair.candidate.messages)]


@router.get("/candidates/{id}/trial")
def trial_runs(
    request: Request,
    context: Context,
    shown: TheCandidate,
    runs: PairOutcome = PairOutcome.BROKEN,
    number: PageNumber = 1,
) -> Response:
    with context.store.reading() as session:
        trial = latest_trial(session, shown.number)
        base = versions(session, shown.assistant)[shown.base]
    by_outcome: dict[PairOutcome, list[Pair]] = {runs: []}
    for pair in trial.pairs if trial else ():
        by_outcome.setdefault(pair.change, []).append(pair)
    names = _TRIAL_GROUPS | {runs: _TRIAL_GROUPS.get(runs, "Not replayed yet")}
    groups = [
        (candidate_address(shown.id, "trial", runs=outcome), f"{words} ({len(pairs):,})", outcome is runs)
        for outcome, words in names.items()
        if trial and (pairs := by_outcome.get(outcome)) is not None
    ]
    return page(
        request,
        "trial_runs.html",
        candidate=shown,
        change=runs,
        title=title_of(shown.draft, base.text),
        trial=trial,
        groups=groups,
        pairs=paginate(by_outcome[runs], number),
        settings=context.settings.of(shown.assistant),
    )


@router.post("/candidates/{id}/ask-for-trial")
def ask_for_trial(request: Request, context: Context, shown: TheCandidate, person: Reviewer) -> Response:
    try:
        request_trial(context.store, context.settings, shown, by=person.name)
    except RefusalError as refusal:
        return candidate_page(request, context, shown.id, refusal=str(refusal))
    return go_to(f"{candidate_address(shown.id)}#trial")


@router.post("/candidates/{id}/withdraw-trial")
def withdraw_trial(context: Context, shown: TheCandidate) -> Response:
    withdraw_request(context.store, shown)
    return go_to(f"{candidate_address(shown.id)}#trial")


@router.get("/candidates/{id}/failures")
def failures(
    request: Request, context: Context, shown: TheCandidate, edit: int = 0, number: PageNumber = 1
) -> Response:
    """Lists every failure that a candidate was drafted for or, with `edit`, those that one edit answers."""
    chosen = dict(enumerate(shown.draft.edits, 1)).get(edit)
    with context.store.reading() as session:
        count = len(chosen.answers) if chosen else count_causes(session, shown.number)
        listed = paginate(range(count), number)
        if chosen:
            found = {
                chosen.answers[place]: _faults_now(session, chosen.answers[place]) for place in listed.items
            }
        else:
            causes = causes_of(session, shown.number, len(listed.items), min(listed.items, default=0))
            found = {run: faults_in(result) for run, result in causes}
    return page(
        request,
        "failure_list.html",
        candidate=shown,
        edit=edit if chosen else None,
        count=count,
        listed=listed,
        found=found,
        criteria=context.settings.of(shown.assistant).criteria,
    )


def _faults_now(session: Session, run: str) -> list[FailureDetail]:
    stored = run_by_id(session, run)
    return faults_in(stored.result) if stored and stored.result else []


def _behind(session: Session, shown: Review, edit: Edit) -> dict[str, list[FailureDetail]]:
    """Returns the failures that an edit answers.

    A review holds only its first failures, which may all be another edit's.
    """
    failures = {}
    for run in edit.answers[:_FAILURES_SHOWN_FOR_AN_EDIT]:
        faults = shown.causes[run] if run in shown.causes else _faults_now(session, run)
        failures[run] = [fault for fault in faults if fault.cause.name in edit.causes] or faults
    return failures
