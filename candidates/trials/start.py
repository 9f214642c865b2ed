"""Tries candidates against the active instructions: begins a trial, resumes one, or gives its result."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

from gradeloop.candidates.trials.plan import plan_trial, setup_hash
from gradeloop.candidates.trials.replay.stubs import may_have_sent
from gradeloop.candidates.trials.results import TrialResult, results_of
from gradeloop.candidates.trials.runner import TrialRunner
from gradeloop.core.errors import InputError, RefusalError
from gradeloop.core.progress import Progress
from gradeloop.core.text import toml_key
from gradeloop.judge.judge import Judge
from gradeloop.judge.pool import open_judges
from gradeloop.llm.budget import Budget
from gradeloop.records.instructions import Candidate, CandidateStatus, Source
from gradeloop.settings.schema import Settings
from gradeloop.store.db.engine import Store
from gradeloop.store.db.locks import exclusive, trial_of
from gradeloop.store.instructions.candidates import pending_candidates
from gradeloop.store.instructions.searches import SCREENED, open_search
from gradeloop.store.instructions.trial_requests import open_request
from gradeloop.store.instructions.trials import Trial, drop_trial, replays_in, trials_of

_REALLY_RUNS = (
    "A trial runs your function for real. Only the tools that are marked with the client's `delivers` are "
    "sure to be stubs: any other send, booking or write happens, unless it is behind `if not in_trial()`."
)


@dataclass(frozen=True)
class TrialSkipped:
    """Why a night could not try a candidate."""

    candidate: str
    why: str


def unwatched(_what: str, _total: int) -> AbstractContextManager[Callable[[], None]]:
    return nullcontext(lambda: None)


def try_candidate(
    settings: Settings,
    store: Store,
    candidate: Candidate,
    *,
    live: bool,
    budget: Budget,
    again: bool = False,
    runs: int | None = None,
    must_conclude: bool = False,
    progress: Progress = unwatched,
) -> list[TrialResult]:
    """Returns the candidate's result, then that of any tried beside it.

    Only `again` follows a finished trial. `must_conclude` refuses a trial too small for any conclusion.
    """
    last = _last_trial(store, candidate)
    can_go_on = live and candidate.status is CandidateStatus.PENDING
    if last and not again and (last.finished_at or not can_go_on):
        return _results(store, last, candidate)
    _require_what_a_trial_needs(settings, candidate, live=live)
    with (
        exclusive(store, trial_of(candidate.assistant)) as held,
        judge_for_replays(settings, store, budget, candidate.assistant) if held else nullcontext() as judge,
    ):
        if not held:
            raise RefusalError(f"A trial for {candidate.assistant} is running elsewhere. Wait for it to end.")
        pin = judge.pin_id if judge else None
        trial = _to_resume(settings, store, candidate, pin, again=again)
        trial = trial or plan_trial(
            settings, store, candidate, pin=pin, runs=runs, must_conclude=must_conclude
        )
        if not trial.finished_at:
            TrialRunner(settings, store, budget, judge, progress, candidate.assistant).resume(trial)
    return _results(store, _last_trial(store, candidate) or trial, candidate)


def nightly_trials(
    settings: Settings, store: Store, *, live: bool, budget: Budget, progress: Progress = unwatched
) -> list[list[TrialResult] | TrialSkipped]:
    """Tries each pending candidate that a person asked a trial for.

    For assistants with `trial.nightly`, it also tries those that have no finished trial.
    """
    with store.reading() as session:
        candidates = [
            found for name in settings.assistants if live for found in pending_candidates(session, name)
        ]
        asked_for = {candidate.number for candidate in candidates if open_request(session, candidate.number)}
    outcomes: list[list[TrialResult] | TrialSkipped] = []
    done: set[int] = set()
    # Models' drafts go first, and take the stock remedies with them.
    for candidate in sorted(candidates, key=lambda candidate: candidate.draft.source is not Source.MODEL):
        last = _last_trial(store, candidate)
        was_tried = bool(last and last.finished_at)
        is_due = settings.assistants[candidate.assistant].trial.nightly and not was_tried
        if candidate.number in done or not (is_due or candidate.number in asked_for):
            continue
        if why := why_only_a_person_replays(store, settings, candidate.assistant):
            outcomes.append(TrialSkipped(candidate.id, f"{why[0].upper()}{why[1:]}."))
            continue
        try:
            results = try_candidate(
                settings, store, candidate, live=live, budget=budget, again=was_tried, progress=progress
            )
        except (RefusalError, InputError) as error:
            outcomes.append(TrialSkipped(candidate.id, str(error)))
        else:
            outcomes.append(results)
            done |= {result.candidate for result in results}
    return outcomes


def why_only_a_person_replays(store: Store, settings: Settings, assistant: str) -> str | None:
    """Returns why a night must not run the assistant's function: a replay may have gone round the stubs."""
    if not settings.assistants[assistant].trial.function:
        return None
    stop = "may really have sent a message, so only a person goes on with it"
    with store.reading() as session:
        for candidate in pending_candidates(session, assistant):
            for last in trials_of(session, candidate.number)[-1:]:
                replays = [] if last.finished_at else replays_in(session, last.key)
                if may_have_sent([replay.outcome for replay in replays]):
                    return f"the trial of {candidate.id} {stop}. See `gradeloop trial {candidate.id}`"
        search = open_search(session, assistant, SCREENED)
        replays = replays_in(session, search.trial) if search and search.trial else []
    if may_have_sent([replay.outcome for replay in replays]):
        return f"the screening of drafts {stop}. Run `gradeloop draft --live`"
    return None


def _require_what_a_trial_needs(settings: Settings, candidate: Candidate, *, live: bool) -> None:
    if candidate.status is not CandidateStatus.PENDING:
        raise RefusalError(f"{candidate.id} is {candidate.status}. Only a pending candidate can be tried.")
    assistant_settings = settings.assistants.get(candidate.assistant)
    if not (assistant_settings and assistant_settings.trial.through):
        name = candidate.assistant
        key = toml_key(name)
        raise RefusalError(
            f"{settings.path.name} does not say how to replay the runs of {name}. Add a model:\n\n"
            f'[assistants.{key}.trial.model]\nbase_url = "http://127.0.0.1:11434/v1"\nmodel = "…"\n\n'
            "or your own function, which takes the run and the instructions:\n\n"
            f'[assistants.{key}.trial]\nfunction = "replay.py:replay"\n'
            f"sends_nothing = false  # true, once you are sure\n\n{_REALLY_RUNS}"
        )
    if assistant_settings.trial.function and not assistant_settings.trial.sends_nothing:
        raise RefusalError(
            f"{_REALLY_RUNS} Once you are sure that {assistant_settings.trial.function} reaches nobody, "
            f"set sends_nothing = true beside it in {settings.path.name}."
        )
    if not live:
        raise RefusalError("A trial calls a model or your function, which may cost money. Pass --live.")


@contextmanager
def judge_for_replays(
    settings: Settings, store: Store, budget: Budget, assistant: str
) -> Iterator[Judge | None]:
    """Gives the assistant's live judge, if it has one. One that has no pin is pinned first."""
    with open_judges(settings, store, budget, live=True) as judges:
        judge = judges[assistant]
        if not isinstance(judge, Judge):
            yield None
            return
        if failure := judge.config_error or (None if judge.pin else judge.preflight_error):
            raise RefusalError(f"Replays need the judge of {assistant}: {failure.detail.rstrip('.')}.")
        yield judge


def _to_resume(
    settings: Settings, store: Store, candidate: Candidate, pin: str | None, *, again: bool
) -> Trial | None:
    """Returns the trial to resume, or None if a new one is to begin.

    One that has shown nothing yet is dropped.
    """
    last = _last_trial(store, candidate)
    if last is None or last.finished_at:
        return None if again else last
    if not again and last.plan.setup == setup_hash(settings, candidate.assistant, pin):
        return last
    with store.writing() as session:
        if not any(replay.outcome.result for replay in replays_in(session, last.key)):
            drop_trial(session, last.key)
        elif not again:
            raise RefusalError(
                f"The settings or the judge have changed since the trial of {candidate.id} began. "
                "Put them back to resume it, or pass --again for a new trial at a stricter bar."
            )
    return None


def _last_trial(store: Store, candidate: Candidate) -> Trial | None:
    with store.reading() as session:
        return next(reversed(trials_of(session, candidate.number)), None)


def _results(store: Store, trial: Trial, first: Candidate) -> list[TrialResult]:
    with store.reading() as session:
        results = results_of(session, trial)
    return [results.pop(first.number), *results.values()]
