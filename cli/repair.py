"""`repair`, which mends errors in an assistant's code, and `repairs`, which shows the records."""

import shlex
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from gradeloop.cli.grading import notice_spent
from gradeloop.cli.options import Config, Json, Only, command_line
from gradeloop.cli.project import opened
from gradeloop.cli.terminal import barred, notice, say, say_json, say_table
from gradeloop.core.errors import InputError
from gradeloop.core.repairs import Proof, Repair, RepairStatus
from gradeloop.core.settings import Settings
from gradeloop.core.text import counted
from gradeloop.llm.budget import Budget
from gradeloop.repair.planning import Plan, follow_branches, repository_of
from gradeloop.repair.repairing import repair_all, what_is_missing
from gradeloop.store.repairs import as_json, find_repairs, repair_by_id

Live = Annotated[
    bool, Parameter(help="Call the model, which may cost money, and run the code that it writes.")
]
Id = Annotated[str | None, Parameter(help="The repair's id, such as 1. Without one, the repairs are listed.")]

LINES_SHOWN = 12
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_VERBS = {
    RepairStatus.WORKING: "is under way",
    RepairStatus.MERGED: "is merged",
    RepairStatus.CLOSED: "is closed: its branch was deleted",
    RepairStatus.UNFINISHED: "is unfinished",
    RepairStatus.GAVE_UP: "gave up",
}


def repair(*, live: Live = False, assistant: Only = None, config: Config = None) -> int:
    """Without --live, lists what would be tried. Exits with 1 if a fault that was tried is not mended."""
    unmended = 0
    with opened(config, assistant) as (settings, store):
        budget = Budget(settings.budget)
        outcomes = repair_all(settings, store, live=live, budget=budget, notice=notice, only=assistant)
        with closing(outcomes):
            for outcome in outcomes:
                if isinstance(outcome, Plan):
                    _say_plan(outcome, settings, config, live=live)
                    continue
                unmended += outcome.status is not RepairStatus.WAITING
                _say_headline(outcome)
                for number, attempt in enumerate(outcome.attempts, start=1):
                    say(f"  Attempt {number}, {attempt.fate}: {barred(attempt.reason)}")
                say(f"  Read it: {command_line(config, 'repairs', str(outcome.id))}")
    notice_spent(budget.spent)
    return int(bool(unmended))


def repairs(id: Id = None, /, *, assistant: Only = None, json: Json = False, config: Config = None) -> None:
    """The list notes which branches were merged or deleted."""
    with opened(config, assistant) as (settings, store):
        for name, own in settings.assistants.items():
            # The records can be read where the repository cannot.
            with suppress(InputError):
                if own.repair:
                    follow_branches(store, name, repository_of(settings, own.repair))
        with store.reading() as session:
            if id is None:
                found = find_repairs(session, assistant)
            elif one := repair_by_id(session, id.strip()):
                found = [one]
            else:
                raise InputError(f'There is no repair "{id}". `gradeloop repairs` lists them.')
    if json:
        for one in found:
            say_json(as_json(one))
    elif id is not None:
        _say_whole(found[0], settings)
    elif found:
        rows = (
            (str(one.id), one.assistant, one.status, one.title, f"{one.failed_runs:,}", one.branch or "")
            for one in found
        )
        say_table(("id", "assistant", "status", "fault", "runs", "branch"), rows)
    else:
        notice("There are no repairs. `gradeloop repair` lists what could be tried.")


def _say_plan(plan: Plan, settings: Settings, config: Path | None, *, live: bool) -> None:
    days = counted(settings.assistants[plan.assistant].recent_days, "day")
    say((plan.assistant, "bold"), f": {counted(len(plan.jobs), 'fault')} in its code in the last {days}.")
    otherwise = "to be tried" if live else "would be tried"
    for job in plan.jobs:
        fate = f"not tried, for {job.held_back}" if job.held_back else otherwise
        say(f"  {job.group.fault.title}, {counted(job.group.count, 'run')}: {fate}.")
    for why, count in plan.left_out.items():
        say(f"  Left out: {counted(count, 'failed run')} {why}.")
    if not live and not all(job.held_back for job in plan.jobs):
        notice(f"Nothing was run. To try them: {command_line(config, 'repair', '--live')}")
        if missing := what_is_missing(settings, plan.assistant, plan.own):
            notice(missing)


def _say_headline(repair: Repair) -> None:
    state = f"waits on the branch {repair.branch}" if repair.status is RepairStatus.WAITING else repair.status
    reason = f": {barred(repair.reason)}" if repair.reason else ""
    say((f"Repair {repair.id}", "bold"), f", of {repair.title}, {_VERBS.get(repair.status, state)}{reason}.")


def _say_whole(repair: Repair, settings: Settings) -> None:
    _say_headline(repair)
    failed = counted(repair.failed_runs, "run")
    say(f"{failed} of {repair.assistant} failed this way. It began from commit {repair.base[:10]}.")
    _say_quoted(repair.traceback)
    say()
    say(("Before any patch", "bold"))
    for proof in repair.before:
        _say_proof(proof)
    for number, attempt in enumerate(repair.attempts, start=1):
        say()
        say((f"Attempt {number}, {attempt.fate}", "bold"), f": {barred(attempt.reason)}")
        if attempt.why:
            say(f"  {attempt.model} says: {attempt.why}")
        for line in filter(None, attempt.diff.replace("\r\n", "\n").split("\n")):
            say("  ", (line, _COLOURS.get(line[0], "")))
        for proof in attempt.proofs:
            _say_proof(proof)
    own = settings.assistants.get(repair.assistant)
    if repair.status is RepairStatus.WAITING and own and own.repair:
        git = shlex.join(["git", "-C", str(own.repair.folder_from(settings.folder))])
        say()
        say("A model wrote this patch. Read it, then:")
        say(f"  to take it:      {git} merge {repair.branch}")
        say(f"  to turn it down: {git} branch -D {repair.branch}")


def _say_proof(proof: Proof) -> None:
    on_run = f", on run {proof.run}," if proof.run else ""
    say(f"  {' '.join(proof.command)}{on_run} {proof.ending} after {proof.seconds:g} s.")
    _say_quoted(proof.output)
    for message in proof.messages or ():
        say("  It would have sent:")
        say(f"  | {barred(message)}")
    if proof.run and proof.exit_status == 0 and proof.messages is None:
        say("  It did not go through the client, so whether a message would be sent is not known.")


def _say_quoted(text: str) -> None:
    if text:
        lines = text.split("\n")
        say("  | " + barred("\n".join(["…"] * (len(lines) > LINES_SHOWN) + lines[-LINES_SHOWN:])))
