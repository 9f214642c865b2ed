"""`draft` and `propose`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from gradeloop.candidates import drafting
from gradeloop.candidates.drafting import Withheld
from gradeloop.candidates.review import require_active
from gradeloop.cli.grading import notice_spent
from gradeloop.cli.instructions import read_instructions
from gradeloop.cli.options import Assistant, By, Config, Live, Only, command_line, person
from gradeloop.cli.project import opened
from gradeloop.cli.terminal import notice, say, warn
from gradeloop.core.instructions import Candidate, CandidateStatus
from gradeloop.core.settings import AssistantSettings
from gradeloop.grading.doctor_alerts import absent_details
from gradeloop.llm.budget import Budget


def draft(*, live: Live = False, assistant: Only = None, config: Config = None) -> int:
    """From stock remedies, and with --live also by the set model. Exits with 1 if no candidate comes."""
    with opened(config, assistant) as (settings, store):
        if live and not any(map(settings.drafter_of, settings.assistants)):
            notice("The settings have no [drafter], so only stock remedies are drafted.")
        budget = Budget(settings.budget)
        outcomes = drafting.draft_all(settings, store, live=live, budget=budget, only=assistant)
    notice_spent(budget.spent)
    if not outcomes:
        notice("Nothing was drafted: the settings have no such assistant.")
    return say_drafts(outcomes, config)


def propose(
    assistant: Assistant,
    file: Annotated[Path, Parameter(help="The whole of the new instructions.")],
    /,
    *,
    by: By = None,
    config: Config = None,
) -> int:
    """A draft that the guards refuse is kept with its reasons, and the command exits with 1."""
    with opened(config, assistant) as (settings, store):
        own = settings.assistants.get(assistant, AssistantSettings())
        candidate = drafting.propose(store, assistant, own, read_instructions(file), person(by))
        with store.reading() as session:
            warn(assistant, absent_details(own, require_active(session, assistant).text))
    return say_drafts([candidate], config)


def say_drafts(outcomes: Sequence[Candidate | Withheld], config: Path | None) -> int:
    """Returns the exit status: 0 if some candidate now waits for a person."""
    for outcome in outcomes:
        if isinstance(outcome, Withheld):
            notice(f"No draft for {outcome.assistant}: {outcome.why}.")
            continue
        say(
            (outcome.id, "bold"),
            f" for {outcome.assistant}, from {outcome.draft.author}, is {outcome.status}.",
        )
        for objection in outcome.draft.objections:
            say(f"  {objection.guard}: {objection.detail}")
        say(f"  Read it: {command_line(config, 'diff', outcome.id)}")
    return int(
        not any(isinstance(one, Candidate) and one.status is CandidateStatus.PENDING for one in outcomes)
    )
