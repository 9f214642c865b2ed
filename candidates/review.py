"""What a person reads before deciding on a candidate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from shlex import quote

from sqlmodel import Session

from gradeloop.candidates.diff import Piece, word_diff
from gradeloop.candidates.failures import Fault, faults_in
from gradeloop.candidates.guards import GUARDS, Guard, objections_to
from gradeloop.candidates.trial_results import TrialResult, conclusion_of, latest_trial, results_of
from gradeloop.core.errors import InputError, RefusalError
from gradeloop.core.instructions import Candidate, CandidateStatus, Objection, Version, number_in
from gradeloop.core.settings import AssistantSettings, SettingsFile
from gradeloop.core.text import flatten
from gradeloop.core.trials import Conclusion
from gradeloop.store.candidates import candidate_by_number, causes_of, count_causes, find_candidates
from gradeloop.store.false_alarms import false_alarms_behind
from gradeloop.store.trials import trials_of
from gradeloop.store.versions import active_version, versions

_CAUSES_SHOWN = 10


class Standing(StrEnum):
    PASSED = "passed"
    REFUSED = "refused"
    OVERRIDDEN = "overridden"


@dataclass(frozen=True)
class GuardResult:
    guard: str
    standing: Standing
    details: tuple[str, ...]


@dataclass(frozen=True)
class Review:
    # Its draft has the edits, each with the runs that it answers, and the reason for an override.
    candidate: Candidate
    diff: list[Piece]
    # The first failures behind it, by run id, and how many there are in all.
    causes: dict[str, list[Fault]]
    cause_count: int
    # For a pending candidate, as they would be at promotion now. Otherwise, those that it went through.
    guards: list[GuardResult]
    trial: TrialResult | None
    # Any finished trial in which this text came out worse. Promotion then needs a reason.
    worse: TrialResult | None
    # In words, where it rests on findings that have since been marked as wrong.
    false_alarms: str | None


def review(session: Session, settings: SettingsFile, candidate_id: str) -> Review:
    candidate = find_candidate(session, candidate_id)
    own = settings.of(candidate.assistant)
    base = versions(session, candidate.assistant)[candidate.base]
    waiting = candidate.status is CandidateStatus.PENDING
    objections = objections_now(session, own, candidate) if waiting else candidate.draft.objections
    doubts = false_alarms_behind(session, candidate.number)
    return Review(
        candidate,
        word_diff(base.text, candidate.draft.text),
        {run: faults_in(result) for run, result in causes_of(session, candidate.number, _CAUSES_SHOWN)},
        count_causes(session, candidate.number),
        guard_results(objections, candidate.draft.overridden, GUARDS if waiting else candidate.draft.guards),
        latest_trial(session, candidate.number),
        worse_trial(session, candidate),
        doubts.summary(own.failures_to_draft) if doubts else None,
    )


def objections_now(session: Session, settings: AssistantSettings, candidate: Candidate) -> list[Objection]:
    """An override covers the objections that its author saw, and no other of the same guard."""
    base, draft = versions(session, candidate.assistant)[candidate.base], candidate.draft
    found = objections_to(session, base, draft.text, settings, drafted_at=candidate.created_at)
    overridden = set(draft.overridden)
    return [objection for objection in found if objection not in overridden]


def guard_results(
    objections: Sequence[Objection], overridden: Sequence[Objection], guards: Iterable[str] = GUARDS
) -> list[GuardResult]:
    if objections and objections[0].guard not in GUARDS:
        # There was no changed text for the other guards to look at.
        return [GuardResult(one.guard, Standing.REFUSED, (one.detail,)) for one in objections]
    results = []
    for guard in (*guards, Guard.NO_CHANGE):
        kinds = (Standing.REFUSED, objections), (Standing.OVERRIDDEN, overridden)
        found = [
            GuardResult(guard, standing, details)
            for standing, some in kinds
            if (details := tuple(one.detail for one in some if one.guard == guard))
        ]
        results += found or [GuardResult(guard, Standing.PASSED, ())]
    return results


def worse_trial(session: Session, candidate: Candidate) -> TrialResult | None:
    """Neither a luckier trial nor proposing the same text again hides one."""
    text = flatten(candidate.draft.text)
    twins = [
        one.number for one in find_candidates(session, candidate.assistant) if flatten(one.draft.text) == text
    ]
    for trial in reversed(trials_of(session, *twins)):
        for number in trial.tallies:
            if number in twins and conclusion_of(trial, number) is Conclusion.WORSE:
                return results_of(session, trial)[number]
    return None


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
