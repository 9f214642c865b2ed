"""`propose`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from gradeloop.candidates import proposing
from gradeloop.candidates.review import require_active
from gradeloop.cli.drafting import say_drafts
from gradeloop.cli.instructions import read_instructions
from gradeloop.cli.options import Assistant, By, Config, person
from gradeloop.cli.project import opened
from gradeloop.cli.terminal import warn
from gradeloop.core.settings import AssistantSettings
from gradeloop.grading.doctor_alerts import absent_details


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
        candidate = proposing.propose(store, assistant, own, read_instructions(file), person(by))
        with store.reading() as session:
            warn(assistant, absent_details(own, require_active(session, assistant).text))
    return say_drafts([candidate], config)
