"""Lays down a new trial before any replay: who is in it, on which runs, in what order, against which bar."""

import secrets
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from random import Random

from sqlmodel import Session

from gradeloop.candidates.origins import origins_of
from gradeloop.candidates.trials.results import conclusion_of
from gradeloop.candidates.trials.sample import NEWEST_RUNS, Draw, draw
from gradeloop.core.errors import RefusalError
from gradeloop.core.templates import variables_in
from gradeloop.core.text import digest, pluralize
from gradeloop.grading.grader import settings_hash_of
from gradeloop.judge.pinning.lock_file import read_pins
from gradeloop.llm.providers.registry import request_settings
from gradeloop.records.instructions import Candidate, CandidateStatus, Source, Version
from gradeloop.records.trials import Bar, Conclusion, ReplayFailure, fewest_to_conclude, significance_after
from gradeloop.settings.schema import Settings
from gradeloop.store.db.engine import Store
from gradeloop.store.instructions.candidates import find_candidates
from gradeloop.store.instructions.trials import ACTIVE, Trial, TrialPlan, add_trial, replays_in, trials_of
from gradeloop.store.instructions.versions import versions
from gradeloop.store.runs.records import keys_of


def plan_trial(
    settings: Settings,
    store: Store,
    candidate: Candidate,
    *,
    pin: str | None,
    runs: int | None,
    must_conclude: bool = False,
) -> Trial:
    assistant_settings = settings.assistants[candidate.assistant]
    wanted, seed = runs or assistant_settings.trial.runs, secrets.randbits(48)
    with store.reading() as session:
        base = versions(session, candidate.assistant)[candidate.base]
        earlier = _earlier_bars(session, candidate)
        entrants = [candidate, *_stock_beside(session, candidate)]
        seen = keys_of(session, _seen_for(session, entrants)).values()
        tried = {
            replay.run for trial in earlier for replay in replays_in(session, trial) if replay.outcome.settled
        }
        drawn = draw(session, base, assistant_settings, seen=set(seen), tried=tried, seed=seed, wanted=wanted)
    why = f" Left out: {drawn.why_no_more}." if drawn.left_out else ""
    if not drawn.runs:
        raise RefusalError(f"There is no run to try {candidate.id} on.{why} Record or import more runs.")
    if must_conclude and len(drawn.runs) < (fewest := fewest_to_conclude(significance_after(len(earlier)))):
        fix = "Raise trial.runs" if wanted < fewest else "Add runs with other inputs"
        raise RefusalError(
            f"A trial on {pluralize(len(drawn.runs), 'run')} could not show that {candidate.id} is worse, "
            f"even if it broke every one. That takes at least {fewest}.{why} {fix}."
        )
    failures = tuple(failure for failure in ReplayFailure if pin or failure is not ReplayFailure.JUDGE)
    bars = {
        entrant.number: Bar(
            len(drawn.runs), significance_after(len(earlier) if entrant is candidate else 0), failures, pin
        )
        for entrant in entrants
    }
    through = assistant_settings.trial.through
    notes = (
        *_notes(drawn, wanted, base, judged=pin is not None),
        *notes_on_judge(settings, candidate.assistant, pin),
    )
    plan = TrialPlan(seed, through, setup_hash(settings, candidate.assistant, pin), notes)
    owed = {key: recorded.owed for key, recorded in drawn.runs.items()}
    order = _interleaved(list(drawn.runs), [ACTIVE, *bars], seed)
    with store.writing() as session:
        return add_trial(session, base, plan, bars, order, owed, datetime.now(UTC))


def setup_hash(settings: Settings, assistant: str, pin: str | None) -> str:
    """Changes when earlier replays could no longer be compared with new ones."""
    trial_settings = settings.assistants[assistant].trial
    model = trial_settings.model and request_settings(trial_settings.model)
    return digest(
        [model, trial_settings.function, trial_settings.sent_by, settings_hash_of(settings, assistant), pin]
    )


def _earlier_bars(session: Session, candidate: Candidate) -> dict[int, Bar]:
    """Returns the bars of earlier trials of this change, under whatever id. Refuses after a worse one."""
    twins = _twins(session, candidate)
    bars = {}
    for trial in trials_of(session, *twins):
        for number in twins & trial.bars.keys():
            bar = trial.bars[number]
            if number == candidate.number and conclusion_of(trial, number) is Conclusion.WORSE:
                raise RefusalError(
                    f"{candidate.id} came out worse, and a further trial cannot undo that. "
                    "Reject it, or promote it with a reason."
                )
            if bar.can_be_met:
                bars[trial.key] = bar
    return bars


def _seen_for(session: Session, entrants: Sequence[Candidate]) -> set[str]:
    """Returns the ids of the runs that a drafter saw. A person may have worked from any earlier draft."""
    twins = set().union(*(_twins(session, entrant) for entrant in entrants))
    latest_by_person = max(
        (entrant.number for entrant in entrants if entrant.draft.source is Source.PERSON), default=0
    )
    return {
        run
        for other in find_candidates(session, entrants[0].assistant)
        if other.number in twins or other.number < latest_by_person
        for run in other.draft.seen
    }


def _twins(session: Session, candidate: Candidate) -> set[int]:
    """Returns the candidate's number, and those of nearly the same change to the same version."""
    twins = (origin.candidate for origin in origins_of(session, candidate) if origin.is_nearly_same)
    return {candidate.number, *(twin.number for twin in twins if twin.base == candidate.base)}


def _stock_beside(session: Session, candidate: Candidate) -> list[Candidate]:
    """Returns, for a model's draft, the newest stock remedy that waits and has had no trial."""
    if candidate.draft.source is not Source.MODEL:
        return []
    twins = _twins(session, candidate)
    return [
        other
        for other in find_candidates(session, candidate.assistant)
        if (other.draft.source, other.status, other.base)
        == (Source.STOCK, CandidateStatus.PENDING, candidate.base)
        and other.number not in twins
        and not trials_of(session, *_twins(session, other))
    ][-1:]


def _interleaved(runs: Sequence[int], arms: Sequence[int], seed: int) -> list[tuple[int, int]]:
    """Orders the replays run by run, with each arm first equally often."""
    arms = Random(seed).sample(arms, len(arms))
    return [(run, arms[(at + turn) % len(arms)]) for at, run in enumerate(runs) for turn in range(len(arms))]


def _notes(drawn: Draw, wanted: int, base: Version, *, judged: bool) -> Iterator[str]:
    if len(drawn.runs) < wanted:
        why = f" Left out, of the newest {NEWEST_RUNS:,}: {drawn.why_no_more}." if drawn.left_out else ""
        yield f"Only {pluralize(len(drawn.runs), 'run')} can be replayed, of the {wanted:,} wanted.{why}"
    bare = sum(not recorded.run.variables for recorded in drawn.runs.values())
    if bare and variables_in(base.text):
        yield (
            f"In {pluralize(bare, 'run')} no variables are recorded, so the instructions were given unfilled."
        )
    if not judged:
        yield "The assistant has no judge, so only the checks and missing messages count."


def notes_on_judge(settings: Settings, assistant: str, pin: str | None) -> Iterator[str]:
    pinned = read_pins(settings.folder).get(assistant) if pin else None
    if pinned and pinned.resting_on_words:
        yield (
            f"The judge rests on word counts for {', '.join(pinned.resting_on_words)}, which a draft could "
            "game by using the right words. Read the replays before you trust a gain there."
        )
