"""`instructions set`, `show` and `history`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from gradeloop.candidates.guards import check_size
from gradeloop.candidates.promotion import set_first
from gradeloop.candidates.review import require_active
from gradeloop.cli.options import Assistant, By, Config, command_line, person
from gradeloop.cli.project import opened
from gradeloop.cli.terminal import say, say_table, warn
from gradeloop.core.errors import InputError
from gradeloop.core.instructions import candidate_id, number_in, version_name
from gradeloop.core.settings_file import read_text
from gradeloop.core.templates import squeeze
from gradeloop.grading.doctor_alerts import absent_details
from gradeloop.store.versions import changes

app = App(name="instructions", help="Set, show and trace an assistant's instructions.")


@app.command(name="set")
def set_instructions(
    assistant: Assistant,
    file: Annotated[Path, Parameter(help="The instructions, as UTF-8 text.")],
    /,
    *,
    by: By = None,
    config: Config = None,
) -> None:
    """Record the first version. Later versions come from candidates."""
    text = read_instructions(file)
    if not squeeze(text):
        raise InputError(f"{file}: is empty. Put the assistant's instructions in it.")
    with opened(config, assistant) as (settings, store):
        change = set_first(store, assistant, text, by=person(by))
    warn(assistant, absent_details(settings.assistants.get(assistant), text))
    say(f"{version_name(change.after)} of {assistant} is active.")


@app.command
def show(assistant: Assistant, /, *, config: Config = None) -> None:
    """Print the active text, byte for byte."""
    with opened(config, assistant) as (_, store), store.reading() as session:
        text = require_active(session, assistant).text
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())


@app.command
def history(assistant: Assistant, /, *, config: Config = None) -> None:
    """Print the audit trail."""
    with opened(config, assistant) as (_, store), store.reading() as session:
        active, trail = require_active(session, assistant), changes(session, assistant)
    say_table(
        ("when (UTC)", "action", "version", "candidate", "by", "reason"),
        (
            (
                f"{change.at:%Y-%m-%d %H:%M:%S}",
                change.action,
                " -> ".join(version_name(number) for number in (change.before, change.after) if number),
                candidate_id(change.candidate) if change.candidate else "",
                change.by,
                change.reason or "",
            )
            for change in trail
        ),
    )
    say(f"\n{active.name} is active.")
    if active.replaced:
        command = rollback_command(config, assistant, active.number)
        say(f"To go back to {version_name(active.replaced)}: {command}")


def read_instructions(file: Path) -> str:
    # Not utf-8-sig: even a byte order mark has to come back from a rollback.
    text = read_text(file, encoding="utf-8")
    if "\0" in text:
        raise InputError(f"{file}: is not UTF-8 text. Save it as UTF-8.")
    check_size(text, str(file))
    return text


def rollback_command(config: Path | None, assistant: str, leaving: int) -> str:
    return command_line(config, "rollback", assistant, "--from", version_name(leaving))


def version_number(name: str) -> int:
    number = number_in(name, "v")
    if number is None:
        raise InputError(f'"{name}" is not a version. Write one such as v2.')
    return number
