"""`trial`, and what to do after one."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from gradeloop.candidates.review import find_candidate
from gradeloop.candidates.trials.results import TrialResult
from gradeloop.candidates.trials.start import TrialSkipped, try_candidate
from gradeloop.cli.options import CandidateId, Config, Json, Live, command_line
from gradeloop.cli.output.as_json import trial_json
from gradeloop.cli.output.terminal import notice, notice_spent, progress, say, say_json
from gradeloop.cli.output.trial import say_trial
from gradeloop.cli.project import opened
from gradeloop.core.text import shorten
from gradeloop.llm.budget import Budget
from gradeloop.records.instructions import CandidateStatus, candidate_id
from gradeloop.records.trials import Conclusion
from gradeloop.settings.trials import MAX_RUNS


def trial(
    id: CandidateId,
    /,
    *,
    live: Live = False,
    again: Annotated[
        bool, Parameter(help="Begin a further trial, on fresh runs and at a stricter bar.")
    ] = False,
    runs: Annotated[
        int | None,
        Parameter(
            metavar="N",
            help="How many runs a new trial draws. Default: trial.runs.",
            validator=validators.Number(gte=1, lte=MAX_RUNS),
        ),
    ] = None,
    strict: Annotated[bool, Parameter(help="Exit with 1 if the candidate came out worse.")] = False,
    json: Json = False,
    config: Config = None,
) -> int:
    """Run it again to resume, or to see the stored result. Exits with 1 while the trial is not finished."""
    asked_at = datetime.now(UTC)
    with opened(config) as (settings, store):
        with store.reading() as session:
            candidate = find_candidate(session, id)
        budget = Budget(settings.budget)
        results = try_candidate(
            settings, store, candidate, live=live, budget=budget, again=again, runs=runs, progress=progress
        )
    notice_spent(budget.spent)
    if runs and not again and results[0].trial.started_at < asked_at:
        notice("--runs is the size of a new trial, and this one had begun before. --again begins another.")
    if json:
        for result in results:
            say_json(trial_json(result))
    else:
        say_trial(*results)
    if candidate.status is CandidateStatus.PENDING:
        _notice_next_step(results[0], config, was_unable_to_ask=live and not budget.spent.calls)
    elif not results[0].finished:
        notice(f"{candidate.id} is {candidate.status}, so its trial cannot go on.")
    return int(not results[0].finished or (strict and results[0].conclusion is Conclusion.WORSE))


def say_trials(outcomes: Sequence[list[TrialResult] | TrialSkipped], config: Path | None) -> None:
    """Prints what a night's trials came to."""
    for outcome in outcomes:
        if isinstance(outcome, TrialSkipped):
            notice(f"No trial of {outcome.candidate}: {outcome.why}")
        else:
            say()
            say_trial(*outcome)
            _notice_next_step(outcome[0], config)


def _notice_next_step(result: TrialResult, config: Path | None, *, was_unable_to_ask: bool = False) -> None:
    words = ("trial", candidate_id(result.candidate), "--live")
    # A whole budget that had no room for one call will have none the next time.
    obstacle = result.obstacle or (next(iter(result.errors), None) if was_unable_to_ask else None)
    if not result.finished and result.may_have_sent:
        notice("Your function reached no stub, so each further replay may really send a message.")
        notice(f"Once it works and every tool that sends is marked, run: {command_line(config, *words)}")
    elif not result.finished and obstacle:
        notice(f"This error will not pass by itself: {shorten(obstacle, 300).rstrip('.')}.")
        notice(f"Once you have fixed its cause, run: {command_line(config, *words)}")
    elif not result.finished:
        notice(f"Resume it: {command_line(config, *words)}")
    elif (needed := result.runs_to_settle) and needed <= MAX_RUNS:
        notice(f"Try it on fresh runs: {command_line(config, *words, '--again', '--runs', str(needed))}")
