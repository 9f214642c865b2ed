"""What a person reads before deciding on a candidate."""

from dataclasses import dataclass
from shlex import quote

from sqlmodel import Session

from gradeloop.candidates.diff import Piece, word_diff
from gradeloop.candidates.failures import Fault, faults_in
from gradeloop.core.errors import InputError, RefusalError
from gradeloop.core.instructions import Candidate, Version, number_in
from gradeloop.store.candidates import candidate_by_number, causes_of, count_causes
from gradeloop.store.versions import active_version, versions

CAUSES_SHOWN = 10


@dataclass(frozen=True)
class Review:
    candidate: Candidate
    diff: list[Piece]
    # The first failures behind it, by run id, and how many there are in all.
    causes: dict[str, list[Fault]]
    cause_count: int


def review(session: Session, candidate_id: str) -> Review:
    candidate = find_candidate(session, candidate_id)
    base = versions(session, candidate.assistant)[candidate.base]
    causes = {run: faults_in(result) for run, result in causes_of(session, candidate.number, CAUSES_SHOWN)}
    return Review(
        candidate, word_diff(base.text, candidate.draft.text), causes, count_causes(session, candidate.number)
    )


def find_candidate(session: Session, candidate_id: str) -> Candidate:
    number = number_in(candidate_id, "c")
    if number and (candidate := candidate_by_number(session, number)):
        return candidate
    raise InputError(f'There is no candidate "{candidate_id}". `gradeloop candidates` lists them.')


def require_active(session: Session, assistant: str) -> Version:
    if active := active_version(session, assistant):
        return active
    raise RefusalError(f"{assistant}: {no_instructions(assistant)}.")


def no_instructions(assistant: str) -> str:
    return f"no instructions are on record. Run `gradeloop instructions set {quote(assistant)} FILE`"
