"""`candidates`, `diff`, `promote`, `reject` and `rollback`."""

from typing import Annotated

from cyclopts import Parameter
from sqlmodel import Session

from gradeloop.candidates import promotion
from gradeloop.candidates.diagnoses import open_diagnoses
from gradeloop.candidates.instructions_file import FileWrite
from gradeloop.candidates.review import review, worse_trial
from gradeloop.candidates.trial_results import latest_trial
from gradeloop.cli.diffs import say_evidence, say_review
from gradeloop.cli.drafting import say_diagnosis
from gradeloop.cli.instructions import rollback_command, version_number
from gradeloop.cli.invocation import GIVEN_AT
from gradeloop.cli.options import (
    Assistant,
    By,
    CandidateId,
    Config,
    Json,
    Only,
    Reason,
    Yes,
    command_line,
    person,
)
from gradeloop.cli.project import opened
from gradeloop.cli.terminal import confirm, notice, say, say_json, say_table
from gradeloop.core.instructions import Candidate, CandidateStatus, candidate_id, version_name
from gradeloop.core.trials import Conclusion
from gradeloop.store.candidates import find_candidates
from gradeloop.store.false_alarms import false_alarms_behind
from gradeloop.store.versions import active_a_moment_ago


def candidates(*, assistant: Only = None, json: Json = False, config: Config = None) -> None:
    with opened(config, assistant) as (settings, store), store.reading() as session:
        found = find_candidates(session, assistant)
        trials = {one.number: _trial_word(session, one) for one in found}
        doubted = {one.number: len(false_alarms_behind(session, one.number).marks) for one in found}
        names = [assistant] if assistant else settings.assistants
        resting = [one for name in names for one in open_diagnoses(session, name, settings)]
    if json:
        for candidate in found:
            evidence = {"trial": trials[candidate.number], "false_alarms": doubted[candidate.number]}
            say_json(_candidate_json(candidate) | evidence)
    elif found:
        say_table(
            ("id", "assistant", "status", "base", "from", "made (UTC)", "trial", "flags"),
            (
                (
                    one.id,
                    one.assistant,
                    one.status,
                    version_name(one.base),
                    one.draft.author,
                    f"{one.created_at:%Y-%m-%d %H:%M}",
                    trials[one.number] or "none",
                    _flags(one, doubted[one.number]),
                )
                for one in found
            ),
        )
    else:
        notice(f"There are no candidates. `{command_line(config, 'draft')}` says what is missing.")
    for diagnosis in resting:
        say_diagnosis(diagnosis, config, notice if json else say)


def diff(id: CandidateId, /, *, config: Config = None) -> None:
    """Deleted words stand in `[-...-]`, and added words in `{+...+}`."""
    with opened(config) as (settings, store), store.reading() as session:
        shown = review(session, settings, id)
    say_review(shown)
    if shown.candidate.status is CandidateStatus.PENDING:
        say(f"\nTo promote it: {command_line(config, 'promote', shown.candidate.id)}")
        say(f"To reject it:  {command_line(config, 'reject', shown.candidate.id)}")


def promote(
    id: CandidateId, /, *, by: By = None, reason: Reason = None, yes: Yes = False, config: Config = None
) -> int:
    """Shows the diff and the trial, and asks first. The assistant's other pending candidates become stale."""
    with opened(config) as (settings, store):
        with store.reading() as session:
            candidate, shown = promotion.pending(session, id), review(session, settings, id)
        if yes:
            say_evidence(shown)
        else:
            say_review(shown)
            with store.reading() as session:
                promotion.promotable(session, settings, id, reason)
            confirm(
                f"\nMake {candidate.id} the active instructions of {candidate.assistant}, as {person(by)}?"
            )
        done = promotion.promote(store, settings, id, by=person(by), reason=reason)
    change = done.change
    say(f"{version_name(change.after)} of {change.assistant} is active, promoted by {change.by}.")
    status = _say_file(done.file)
    say(f"To undo it: {rollback_command(config, change.assistant, change.after)}")
    return status


def reject(
    id: CandidateId, /, *, by: By = None, reason: Reason = None, yes: Yes = False, config: Config = None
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
        str | None, Parameter(name="--from", metavar="VERSION", help="Refuse unless this version is active.")
    ] = None,
    by: By = None,
    reason: Reason = None,
    yes: Yes = False,
    config: Config = None,
) -> int:
    """With --from it does not ask first, and running it twice goes back once."""
    leaving = None if from_ is None else version_number(from_)
    with opened(config, assistant) as (settings, store):
        if not yes and leaving is None:
            with store.reading() as session:
                leaving, restored = promotion.rollback_step(session, assistant, None)
            confirm(f"Take {assistant} from {version_name(leaving)} back to {version_name(restored)}?")
        elif leaving is None:
            # Of two people who roll back at once, the second must not go back another step.
            with store.reading() as session:
                leaving = active_a_moment_ago(session, assistant, GIVEN_AT.get())
        done = promotion.roll_back(store, settings, assistant, by=person(by), leaving=leaving, reason=reason)
    change = done.change
    say(f"{version_name(change.after)} of {assistant} is active again, rolled back by {change.by}.")
    return _say_file(done.file)


def _say_file(file: FileWrite | None) -> int:
    """The exit status is 1 if it was not written, so that a script does not go on to deploy the old text."""
    if file:
        (say if file.written else notice)(file.words)
    return int(file is not None and not file.written)


def _trial_word(session: Session, candidate: Candidate) -> str | None:
    if worse_trial(session, candidate):
        return Conclusion.WORSE
    if (trial := latest_trial(session, candidate.number)) is None:
        return None
    return trial.conclusion or "unfinished"


def _flags(candidate: Candidate, false_alarms: int) -> str:
    flags = {"false alarms": false_alarms, "override": candidate.draft.overridden}
    return ", ".join(flag for flag, raised in flags.items() if raised)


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
        "overridden": [{"guard": one.guard, "detail": one.detail} for one in draft.overridden],
        "override_reason": draft.override_reason,
        "edited_from": draft.edited_from and candidate_id(draft.edited_from),
        "edits": [
            {"find": one.find, "replace": one.replace, "why": one.why, "answers": one.answers}
            for one in draft.edits
        ],
        "created_at": candidate.created_at.isoformat(),
        "decided_by": candidate.decided_by,
        "reason": candidate.reason,
    }
