"""A person's decisions on instructions. `_activate` is the one function that changes the active version."""

from datetime import UTC, datetime
from shlex import quote

from sqlmodel import Session

from gradeloop.candidates.guards import guard_draft
from gradeloop.candidates.review import find_candidate, require_active
from gradeloop.core.errors import InputError, RefusalError
from gradeloop.core.instructions import Action, Candidate, CandidateStatus, Change, Version, version_name
from gradeloop.core.settings import SettingsFile
from gradeloop.store import activation
from gradeloop.store.candidates import close_candidate, make_pending_stale
from gradeloop.store.database import Store
from gradeloop.store.versions import active_version, changes, versions


def set_first(store: Store, assistant: str, text: str, *, by: str) -> Change:
    with store.writing() as session:
        if active := active_version(session, assistant):
            raise RefusalError(
                f"{assistant} already has instructions ({active.name}). To change them, run "
                f"`gradeloop propose {quote(assistant)} FILE` and promote the candidate."
            )
        activation.add_version(session, Version(assistant, 1, text, replaced=None))
        return _activate(session, assistant, Action.SET, 1, by=by)


def promote(
    store: Store, settings: SettingsFile, candidate_id: str, *, by: str, reason: str | None = None
) -> Change:
    with store.writing() as session:
        candidate = promotable(session, settings, candidate_id)
        number = max(versions(session, candidate.assistant)) + 1
        activation.add_version(
            session, Version(candidate.assistant, number, candidate.draft.text, candidate.base)
        )
        _close(session, candidate, CandidateStatus.PROMOTED, by, reason)
        return _activate(
            session,
            candidate.assistant,
            Action.PROMOTE,
            number,
            by=by,
            reason=reason,
            candidate=candidate.number,
        )


def reject(store: Store, candidate_id: str, *, by: str, reason: str | None = None) -> None:
    with store.writing() as session:
        _close(session, pending(session, candidate_id), CandidateStatus.REJECTED, by, reason)


def roll_back(
    store: Store, assistant: str, *, by: str, leaving: int | None = None, reason: str | None = None
) -> Change:
    """Restores the version that the active one replaced. With `leaving`, only while that one is active."""
    with store.writing() as session:
        _, restored = rollback_step(session, assistant, leaving)
        return _activate(session, assistant, Action.ROLLBACK, restored, by=by, reason=reason)


def pending(session: Session, candidate_id: str) -> Candidate:
    """The candidate, if it still waits for a decision."""
    candidate = find_candidate(session, candidate_id)
    active = require_active(session, candidate.assistant)
    if candidate.status is CandidateStatus.REFUSED:
        reasons = " ".join(objection.detail for objection in candidate.draft.objections)
        raise RefusalError(f"{candidate.id} was refused by the guards. {reasons}")
    if candidate.decided_by:
        raise RefusalError(f"{candidate.id} was already {candidate.status} by {candidate.decided_by}.")
    if candidate.status is CandidateStatus.STALE or candidate.base != active.number:
        raise RefusalError(
            f"{candidate.id} is stale: there has been a promotion or a rollback since it was drafted on "
            f"{version_name(candidate.base)}. If you still want it, propose its text again."
        )
    return candidate


def promotable(session: Session, settings: SettingsFile, candidate_id: str) -> Candidate:
    """The guards run again, because the settings may have fixed a detail since the draft was made."""
    candidate = pending(session, candidate_id)
    assistant = settings.assistants.get(candidate.assistant)
    base = require_active(session, candidate.assistant)
    if objections := guard_draft(base.text, candidate.draft.text, assistant.fixed if assistant else ()):
        reasons = " ".join(objection.detail for objection in objections)
        raise RefusalError(f"{candidate.id} no longer clears the guards. {reasons}")
    return candidate


def rollback_step(session: Session, assistant: str, leaving: int | None) -> tuple[int, int]:
    """The version that a rollback would leave, and the one that it would restore."""
    active = require_active(session, assistant)
    if leaving is not None and leaving != active.number:
        raise RefusalError(
            f"{version_name(leaving)} is not the active version of {assistant}; {active.name} is. "
            "Nothing was changed."
        )
    if active.replaced is None:
        raise RefusalError(f"{active.name} is the first version of {assistant}; there is none to go back to.")
    return active.number, active.replaced


def _close(
    session: Session, candidate: Candidate, status: CandidateStatus, by: str, reason: str | None
) -> None:
    close_candidate(session, candidate.number, status, by=_named(by), reason=reason, now=datetime.now(UTC))


def _activate(
    session: Session,
    assistant: str,
    action: Action,
    version: int,
    *,
    by: str,
    reason: str | None = None,
    candidate: int | None = None,
) -> Change:
    """The audit record is what makes a version active, so there is no change without one."""
    trail = changes(session, assistant)
    before = trail[-1].after if trail else None
    change = Change(assistant, action, before, version, _named(by), datetime.now(UTC), reason, candidate)
    activation.add_change(session, change, step=len(trail) + 1)
    make_pending_stale(session, assistant)
    return change


def _named(by: str) -> str:
    if not by.strip():
        raise InputError("A change of instructions needs a person's name. Pass --by NAME.")
    return by.strip()
