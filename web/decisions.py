"""Promoting, rejecting and rolling back. No other module of the app may reach these."""

import threading

from fastapi import Request, Response

from gradeloop.candidates import promotion
from gradeloop.candidates.review import find_candidate, review
from gradeloop.core.addresses import assistant_address, candidate_address
from gradeloop.core.errors import RefusalError
from gradeloop.core.instructions import Action, CandidateStatus
from gradeloop.store.versions import changes
from gradeloop.web.access import Assistant, Reviewer, page_router
from gradeloop.web.candidates import TheCandidate, candidate_page, state_of
from gradeloop.web.forms import Form, reason_in, whole_number
from gradeloop.web.history import history_page
from gradeloop.web.rendering import go_to
from gradeloop.web.site import TheSite

router = page_router()

# The second request of a double click waits here, finds its work done, and gets the first one's answer.
_ONE_AT_A_TIME = threading.Lock()


@router.post("/candidates/{id}/promote")
def promote(
    request: Request, site: TheSite, candidate: TheCandidate, person: Reviewer, form: Form
) -> Response:
    reason = reason_in(form)
    try:
        with _ONE_AT_A_TIME:
            with site.store.reading() as session:
                last = changes(session, candidate.assistant)[-1]
                if (last.action, last.candidate, last.by) == (Action.PROMOTE, candidate.number, person.name):
                    return go_to(candidate_address(candidate.id))
                promotion.pending(session, candidate.id)
                shown = review(session, site.settings, candidate.id)
            if form.get("seen") != state_of(shown):
                raise RefusalError(
                    "The trial, the guards or the failures have changed since you opened the page."
                )
            if shown.worse and not reason:
                raise RefusalError("A trial found this candidate worse. To promote it anyway, say why.")
            done = promotion.promote(site.store, site.settings, candidate.id, by=person.name, reason=reason)
            site.note_file(done.change, done.file)
    except RefusalError as refusal:
        return candidate_page(request, site, candidate.id, refusal=str(refusal), typed_reason=reason)
    return go_to(candidate_address(candidate.id))


@router.post("/candidates/{id}/reject")
def reject(
    request: Request, site: TheSite, candidate: TheCandidate, person: Reviewer, form: Form
) -> Response:
    if not (reason := reason_in(form)):
        return candidate_page(request, site, candidate.id, refusal="Say why you reject it.")
    try:
        promotion.reject(site.store, candidate.id, by=person.name, reason=reason)
    except RefusalError as refusal:
        with site.store.reading() as session:
            now = find_candidate(session, candidate.id)
        if (now.status, now.decided_by) != (CandidateStatus.REJECTED, person.name):
            return candidate_page(request, site, candidate.id, refusal=str(refusal))
    return go_to(candidate_address(candidate.id))


@router.post("/assistants/{name:any}/rollback")
def roll_back(
    request: Request, site: TheSite, assistant: Assistant, person: Reviewer, form: Form
) -> Response:
    """The form says how long the audit trail was, because one version can be active more than once."""
    steps, reason = whole_number(form, "steps"), reason_in(form)
    try:
        with _ONE_AT_A_TIME:
            with site.store.reading() as session:
                since = [(change.action, change.by) for change in changes(session, assistant)[steps:]]
            if since != [(Action.ROLLBACK, person.name)]:
                done = promotion.roll_back(
                    site.store, site.settings, assistant, by=person.name, steps_seen=steps, reason=reason
                )
                site.note_file(done.change, done.file)
    except RefusalError as refusal:
        return history_page(request, site, assistant, str(refusal))
    return go_to(assistant_address(assistant, "history", undone=steps))
