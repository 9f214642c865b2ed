"""Puts a person's own draft through the guards."""

from datetime import UTC, datetime

from gradeloop.candidates.guards import objections_to
from gradeloop.candidates.review import require_active
from gradeloop.core.instructions import Candidate, CandidateStatus, Draft, Source
from gradeloop.core.settings import AssistantSettings
from gradeloop.store.candidates import add_candidate, find_candidates
from gradeloop.store.database import Store


def propose(store: Store, assistant: str, settings: AssistantSettings, text: str, by: str) -> Candidate:
    """Proposing what is already pending gives that candidate again."""
    with store.writing() as session:
        base = require_active(session, assistant)
        objections = tuple(objections_to(session, base, text, settings))
        for earlier in find_candidates(session, assistant):
            if earlier.status is CandidateStatus.PENDING and earlier.draft.text == text and not objections:
                return earlier
        status = CandidateStatus.REFUSED if objections else CandidateStatus.PENDING
        draft = Draft(text, Source.PERSON, by, objections=objections)
        return add_candidate(session, base, draft, status, datetime.now(UTC))
