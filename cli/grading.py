"""`import` and `grade`."""

from typing import Annotated

from cyclopts import Parameter

from gradeloop.cli.inputs import read_inputs
from gradeloop.cli.options import Column, Config, Files, FormatName, Live, Supplied
from gradeloop.cli.project import opened
from gradeloop.cli.terminal import notice, progress, say, say_json, warn
from gradeloop.core.exchanges import Usage
from gradeloop.core.model_settings import BudgetSettings
from gradeloop.core.results import NoAnswer, Unanswered, Verdict
from gradeloop.core.text import counted
from gradeloop.grading.doctor import checkups
from gradeloop.grading.dry_run import planned_calls
from gradeloop.grading.grader import Graded, Grader
from gradeloop.grading.intake import record
from gradeloop.grading.versions import match_runs_to_versions
from gradeloop.judge.lock import LOCK_NAME
from gradeloop.llm.budget import estimate
from gradeloop.llm.client import request_for

REASONS_SHOWN = 10


def import_files(
    *files: Files,
    assistant: Supplied = None,
    format: FormatName = None,
    column: Column = (),
    config: Config = None,
) -> int:
    """Keeps the good lines and names each bad one. Importing a run again changes nothing."""
    with opened(config) as (settings, store), progress("Importing") as advance:
        records = read_inputs(settings, files, assistant, format, column)
        imported = record(settings, store, records, notice, after_each=advance)
    say(str(imported))
    return 2 if imported.refused else 0


def grade(
    *,
    live: Live = False,
    dry_run: Annotated[
        bool, Parameter(help="Print each request that --live would send, and the cost.")
    ] = False,
    again: Annotated[
        bool, Parameter(help="Judge anew what an earlier pin judged, or was given up on.")
    ] = False,
    config: Config = None,
) -> int:
    """The first live run writes judge.lock."""
    with opened(config) as (settings, store):
        with Grader(settings, store, live=live and not dry_run, again=again) as grader:
            if dry_run:
                _say_plan(grader, settings.budget)
                return 0
            pending = grader.pending()
            with progress("Grading", len(pending)) as advance:
                grader.grade(pending, advance)
        with progress("Matching to versions", None if pending else 0) as advance:
            for name in settings.assistants:
                match_runs_to_versions(store, name, advance)
        say(graded_summary(grader.graded))
        notice_judging(grader.graded)
        notice_spent(grader.budget.spent)
        for own in checkups(settings, store):
            warn(own.assistant, own.alerts)
    return int(judge_was_refused(grader.graded))


def graded_summary(graded: Graded) -> str:
    verdicts = ", ".join(f"{graded.verdicts[one]:,} {one}" for one in Verdict if graded.verdicts[one])
    said = [f"Graded {counted(graded.verdicts.total(), 'run')}: {verdicts}."] if verdicts else []
    if graded.kept:
        said.append(f"The judge's earlier verdict stands on {counted(graded.kept, 'run')}.")
    return " ".join(said) or "Nothing is pending."


def notice_judging(graded: Graded) -> None:
    for assistant, pin in graded.pinned.items():
        asked = f", which answers for {pin.model}," * (pin.served != pin.model)
        notice(f"Pinned {pin.served}{asked} as the judge of {assistant} ({pin.id}). Commit {LOCK_NAME}.")
    for why, runs in graded.unjudged.most_common(REASONS_SHOWN):
        notice(f"{counted(runs, 'run')} not judged: {why.detail.rstrip('.')}.")
    if len(graded.unjudged) > REASONS_SHOWN:
        notice("`gradeloop runs --verdict not_judged` gives the other reasons.")


def notice_spent(spent: Usage) -> None:
    if spent.calls:
        notice(f"Spent: {spent}.")


def judge_was_refused(graded: Graded) -> bool:
    return any(why.reason is NoAnswer.MOVING_ALIAS for why in graded.unjudged)


def _say_plan(grader: Grader, budget: BudgetSettings) -> None:
    likely = most = Usage()
    for judge, call in planned_calls(grader):
        if isinstance(call, Unanswered):
            notice(f"{judge.assistant}: nothing would be sent: {call.detail}.")
            continue
        url, body = request_for(judge.model.settings, call)
        say_json({"assistant": judge.assistant, "url": url, "body": body})
        usual, bound = estimate(judge.model.settings, call)
        likely, most = likely + usual, most + bound
    notice(f"A live run would spend about: {likely}.")
    if likely.calls:
        notice(f"At most, without retries: {most}.")
    limits = ((likely.calls, budget.calls), (likely.tokens, budget.tokens), (likely.money or 0, budget.money))
    if any(limit is not None and amount > limit for amount, limit in limits):
        notice("That is over the budget, so some runs would wait for another night.")
    notice("Nothing was sent or stored.")
