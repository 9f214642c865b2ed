"""`draft` and `propose`."""

from collections.abc import Sequence
from pathlib import Path

from gradeloop.candidates import drafting
from gradeloop.candidates.drafting import Withheld
from gradeloop.cli.grading import notice_spent
from gradeloop.cli.options import Config, Live, Only, command_line
from gradeloop.cli.project import opened
from gradeloop.cli.terminal import notice, say
from gradeloop.core.instructions import Candidate, CandidateStatus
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
