"""`propose`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from gradeloop.candidates import proposing
from gradeloop.candidates.review import require_active
from gradeloop.cli.drafting import say_drafts
from gradeloop.cli.instructions import read_instructions
from gradeloop.cli.options import Assistant, By, Config, command_line, person
from gradeloop.cli.project import opened
from gradeloop.cli.terminal import say, warn
from gradeloop.grading.doctor_alerts import absent_details


def propose(
    assistant: Assistant,
    file: Annotated[Path, Parameter(help="The whole of the new instructions.")],
    /,
    *,
    override: Annotated[
        tuple[str, ...],
        Parameter(
            metavar="GUARD",
            help="A guard to set aside for this draft. Repeat it for several. Needs --reason.",
        ),
    ] = (),
    reason: Annotated[
        str | None, Parameter(metavar="TEXT", help="Why the override is right, for the audit trail.")
    ] = None,
    by: By = None,
    config: Config = None,
) -> int:
    """A draft that the guards refuse is kept with its reasons, and the command exits with 1."""
    with opened(config, assistant) as (settings, store):
        own = settings.of(assistant)
        guards = [name.strip().lower().replace("-", "_") for names in override for name in names.split(",")]
        candidate = proposing.propose(
            store, assistant, own, read_instructions(file), person(by), override=guards, reason=reason
        )
        with store.reading() as session:
            warn(assistant, absent_details(own, require_active(session, assistant).text))
    status = say_drafts([candidate], config)
    for objection in candidate.draft.overridden:
        say(f"  Overridden, {objection.guard}: {objection.detail}")
    if needed := proposing.guards_to_override(candidate):
        flags = [word for guard in needed for word in ("--override", guard)] + (["--by", by] if by else [])
        command = command_line(config, "propose", assistant, str(file), *flags, "--reason", "WHY")
        say(f"  If you mean it, say why: {command}")
    return status
