"""`candidates`, `diff`, `promote`, `reject` and `rollback`."""

from typing import Annotated

from cyclopts import Parameter

from gradeloop.candidates import promotion
from gradeloop.candidates.diagnoses import open_diagnoses
from gradeloop.candidates.review import review
from gradeloop.cli.diffs import say_review
from gradeloop.cli.drafting import say_diagnosis
from gradeloop.cli.instructions import rollback_command, version_number
from gradeloop.cli.invocation import GIVEN_AT
from gradeloop.cli.options import Assistant, By, Config, Json, Only, Reason, Yes, command_line, person
from gradeloop.cli.project import opened
from gradeloop.cli.terminal import confirm, notice, say, say_json, say_table
from gradeloop.core.instructions import Candidate, CandidateStatus, version_name
from gradeloop.store.candidates import find_candidates
from gradeloop.store.versions import active_a_moment_ago

Id = Annotated[str, Parameter(help="The candidate's id, such as c1.")]


def candidates(*, assistant: Only = None, json: Json = False, config: Config = None) -> None:
    with opened(config, assistant) as (settings, store), store.reading() as session:
        found = find_candidates(session, assistant)
        names = [assistant] if assistant else settings.assistants
        resting = [one for name in names for one in open_diagnoses(session, name, settings)]
    if json:
        for candidate in found:
            say_json(_candidate_json(candidate))
    elif found:
        say_table(
            ("id", "assistant", "status", "base", "from", "made (UTC)"),
            (
                (
                    one.id,
                    one.assistant,
                    one.status,
                    version_name(one.base),
                    one.draft.author,
                    f"{one.created_at:%Y-%m-%d %H:%M}",
                )
                for one in found
            ),
        )
    else:
        notice(f"There are no candidates. `{command_line(config, 'draft')}` says what is missing.")
    for diagnosis in resting:
        say_diagnosis(diagnosis, config, notice if json else say)


def diff(id: Id, /, *, config: Config = None) -> None:
    """Deleted words stand in `[-...-]`, and added words in `{+...+}`."""
    with opened(config) as (_, store), store.reading() as session:
        shown = review(session, id)
    say_review(shown)
    if shown.candidate.status is CandidateStatus.PENDING:
        say(f"\nTo promote it: {command_line(config, 'promote', shown.candidate.id)}")
        say(f"To reject it:  {command_line(config, 'reject', shown.candidate.id)}")


def promote(
    id: Id, /, *, by: By = None, reason: Reason = None, yes: Yes = False, config: Config = None
) -> None:
    """Shows the diff and asks first. The assistant's other pending candidates become stale."""
    with opened(config) as (settings, store):
        if not yes:
            with store.reading() as session:
                candidate, shown = promotion.promotable(session, settings, id), review(session, id)
            say_review(shown)
            confirm(
                f"\nMake {candidate.id} the active instructions of {candidate.assistant}, as {person(by)}?"
            )
        change = promotion.promote(store, settings, id, by=person(by), reason=reason)
    say(f"{version_name(change.after)} of {change.assistant} is active, promoted by {change.by}.")
    say(f"To undo it: {rollback_command(config, change.assistant, change.after)}")


def reject(
    id: Id, /, *, by: By = None, reason: Reason = None, yes: Yes = False, config: Config = None
) -> None:
    """Its failures draft nothing again."""
    with opened(config) as (_, store):
        with store.reading() as session:
            candidate = promotion.pending(session, id)
        if not yes:
            confirm(f"Reject {candidate.id} of {candidate.assistant}, as {person(by)}?")
        promotion.reject(store, id, by=person(by), reason=reason)
    say(f"{candidate.id} is rejected.")


def rollback(
    assistant: Assistant,
    /,
    *,
    from_: Annotated[
        str | None, Parameter(name="--from", help="Refuse unless this version is active.")
    ] = None,
    by: By = None,
    reason: Reason = None,
    yes: Yes = False,
    config: Config = None,
) -> None:
    """With --from it does not ask first, and running it twice goes back once."""
    leaving = None if from_ is None else version_number(from_)
    with opened(config, assistant) as (_, store):
        if not yes and leaving is None:
            with store.reading() as session:
                leaving, restored = promotion.rollback_step(session, assistant, None)
            confirm(f"Take {assistant} from {version_name(leaving)} back to {version_name(restored)}?")
        elif leaving is None:
            # Of two people who roll back at once, the second must not go back another step.
            with store.reading() as session:
                leaving = active_a_moment_ago(session, assistant, GIVEN_AT.get())
        change = promotion.roll_back(store, assistant, by=person(by), leaving=leaving, reason=reason)
    say(f"{version_name(change.after)} of {assistant} is active again, rolled back by {change.by}.")


def _candidate_json(candidate: Candidate) -> dict[str, object]:
    draft = candidate.draft
    return {
        "id": candidate.id,
        "assistant": candidate.assistant,
        "status": candidate.status,
        "text": draft.text,
        "base": version_name(candidate.base),
        "source": draft.source,
        "author": draft.author,
        "objections": [{"guard": one.guard, "detail": one.detail} for one in draft.objections],
        "edits": [
            {"find": one.find, "replace": one.replace, "why": one.why, "answers": one.answers}
            for one in draft.edits
        ],
        "created_at": candidate.created_at.isoformat(),
        "decided_by": candidate.decided_by,
        "reason": candidate.reason,
    }
