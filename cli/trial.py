"""`trial`, and how a trial's result is shown."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter, validators

from gradeloop.candidates.review import find_candidate
from gradeloop.candidates.trial import Untried, try_candidate
from gradeloop.candidates.trial_pairs import Effect, Pair, Side
from gradeloop.candidates.trial_results import TrialResult
from gradeloop.cli.grading import notice_spent
from gradeloop.cli.options import CandidateId, Config, Json, Live, command_line
from gradeloop.cli.project import opened
from gradeloop.cli.results import describe, result_json
from gradeloop.cli.terminal import notice, progress, say, say_json, say_table
from gradeloop.core.instructions import candidate_id, version_name
from gradeloop.core.statistics import Rate
from gradeloop.core.text import counted, shorten
from gradeloop.core.trial_settings import MAX_RUNS
from gradeloop.core.trials import Conclusion, Failures
from gradeloop.llm.budget import Budget

PAIRS_SHOWN = 3
_STYLES = {Conclusion.BETTER: "bold green", Conclusion.WORSE: "bold red"}
_RATES: dict[str, Callable[[Failures], Rate]] = {
    "failures": lambda arm: arm.all,
    "  by the checks": lambda arm: arm.checks,
    "  by the judge": lambda arm: arm.judge,
}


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
    _notice_next_step(results[0], config)
    return int(not results[0].finished)


def say_trials(outcomes: Sequence[list[TrialResult] | Untried], config: Path | None) -> None:
    """What a night's trials came to."""
    for outcome in outcomes:
        if isinstance(outcome, Untried):
            notice(f"No trial of {outcome.candidate}: {outcome.why}")
        else:
            say()
            say_trial(*outcome)
            _notice_next_step(outcome[0], config)


def say_trial(result: TrialResult, *beside: TrialResult) -> None:
    """`beside` are the other candidates of the same trial."""
    results, trial = (result, *beside), result.trial
    names = [candidate_id(one.candidate) for one in results]
    say(
        (f"Trial of {' and '.join(names)} against {version_name(trial.base)} of {trial.assistant}", "bold"),
        f", on {counted(result.bar.runs, 'run')}, through {trial.plan.through}",
    )
    for sentence in dict.fromkeys(sentence for one in results for sentence in one.error_sentences):
        say(sentence)
    if any(one.tally.paired.total for one in results):
        say()
        _say_counts(results)
    for one in results:
        _say_pairs(one, Effect.BROKEN, "Newly broken")
        _say_pairs(one, Effect.FIXED, "Fixed")
    say()
    for warning in dict.fromkeys(warning for one in results for warning in one.warnings):
        say((warning, "yellow"))
    for one in results:
        say((one.headline, _STYLES.get(one.conclusion, "bold") if one.conclusion else "bold"))


def trial_json(result: TrialResult) -> dict[str, Any]:
    trial, tally, paired = result.trial, result.tally, result.tally.paired
    return {
        "candidate": candidate_id(result.candidate),
        "assistant": trial.assistant,
        "base": version_name(trial.base),
        "through": trial.plan.through,
        "seed": trial.plan.seed,
        "started_at": trial.started_at.isoformat(),
        "bar": asdict(result.bar),
        "errors": tally.errors,
        "finished": result.finished,
        "conclusion": result.conclusion,
        "compared": paired.total,
        "fixed": tally.fixed,
        "broken": tally.broken,
        "failures": {"active": asdict(tally.active), "candidate": asdict(tally.candidate)},
        "difference": asdict(paired.difference) if result.finished else None,
        "p_value": paired.p_value if result.finished else None,
        "runs_to_settle": result.runs_to_settle,
        "drop_in_length": tally.drop_in_length,
        "warnings": result.warnings,
        "pairs": list(map(_pair_json, result.pairs)),
    }


def _say_counts(results: Sequence[TrialResult]) -> None:
    """A candidate whose errors left other runs to compare gets a baseline of its own."""
    columns: list[dict[str, str]] = []
    baseline = None
    for one in results:
        tally = one.tally
        if tally.active != baseline:
            baseline = tally.active
            columns.append({"": version_name(one.trial.base), **_rates(baseline)})
        column = {"": candidate_id(one.candidate), **_rates(tally.candidate)}
        column |= {"fixed": f"{tally.fixed:,}", "newly broken": f"{tally.broken:,}"}
        if one.finished:
            column |= {"gain in clean runs": one.difference, "exact paired test": one.p}
        columns.append(column)
    rows = [[name, *(column.get(name, "") for column in columns)] for name in columns[-1]]
    say_table(rows[0], [row for row in rows[1:] if set(row[1:]) != {"none"}])


def _rates(arm: Failures) -> dict[str, str]:
    return {name: str(rate(arm)) for name, rate in _RATES.items()}


def _say_pairs(result: TrialResult, change: Effect, title: str) -> None:
    pairs = [pair for pair in result.pairs if pair.change is change]
    if not pairs:
        return
    name, base = candidate_id(result.candidate), version_name(result.trial.base)
    say()
    say((f"{title} by {name}", "bold"), f" ({min(len(pairs), PAIRS_SHOWN)} of {len(pairs):,} shown)")
    for pair in pairs[:PAIRS_SHOWN]:
        say(f"  {pair.run}: {_fault_of(pair.candidate if change is Effect.BROKEN else pair.active)}")
        for label, side in ((base, pair.active), (name, pair.candidate)):
            said = " | ".join(shorten(message.text, 160) for message in side.messages[:2])
            say((f"    {label}: ", "dim"), said if side.messages else ("(nothing sent)", "dim"))


def _fault_of(side: Side) -> str:
    deciding = next((finding for finding in side.findings if not finding.warning), None)
    unmet = ", ".join(sorted({reading.criterion for reading in side.unmet}))
    return describe(deciding) if deciding else shorten(side.detail or f"unmet: {unmet}", 200)


def _pair_json(pair: Pair) -> dict[str, Any]:
    return {
        "run": pair.run,
        "change": pair.change,
        "active": _side_json(pair.active),
        "candidate": _side_json(pair.candidate),
    }


def _side_json(side: Side) -> dict[str, Any]:
    run = side.outcome.replayed
    graded = result_json(run, side.result) if run else {}
    return {
        "failure": side.lapse,
        "error": side.outcome.error,
        "detail": side.detail,
        "verdict": graded.get("verdict"),
        **{key: graded.get(key, []) for key in ("messages", "findings", "readings")},
    }


def _notice_next_step(result: TrialResult, config: Path | None) -> None:
    words = ("trial", candidate_id(result.candidate), "--live")
    if not result.finished:
        notice(f"Resume it: {command_line(config, *words)}")
    elif (needed := result.runs_to_settle) and needed <= MAX_RUNS:
        notice(f"Try it on fresh runs: {command_line(config, *words, '--again', '--runs', str(needed))}")
