"""`compare`: a changed prompt against the one in use, for CI."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from gradeloop.candidates import compare as comparing
from gradeloop.candidates.guards.registry import check_text
from gradeloop.candidates.instructions_file import file_of
from gradeloop.cli.commands.instructions import read_instructions
from gradeloop.cli.commands.propose import Override, OverrideReason, guards_named
from gradeloop.cli.inputs import read_inputs
from gradeloop.cli.options import Assistant, Column, Config, FormatName, Live
from gradeloop.cli.output.comparison import as_junit, as_markdown
from gradeloop.cli.output.report_files import write_report
from gradeloop.cli.output.terminal import notice, notice_spent, progress, say
from gradeloop.cli.project import settings_of
from gradeloop.core.errors import InputError
from gradeloop.llm.budget import Budget
from gradeloop.settings.load import load_settings

Runs = Annotated[
    tuple[Path, ...],
    Parameter(metavar="FILES...", help="Files, folders or globs of the runs to replay.", consume_multiple=1),
]
Base = Annotated[
    Path | None,
    Parameter(
        metavar="FILE",
        help="The instructions in use. Default: `instructions_file`, the active version, or the runs'.",
    ),
]
Summary = Annotated[
    Path | None, Parameter(metavar="FILE", help="Also write the Markdown summary to this file.")
]
Junit = Annotated[
    Path | None, Parameter(metavar="FILE", help="Write the outcome to this file, as JUnit XML.")
]


def compare(
    assistant: Assistant,
    file: Annotated[Path, Parameter(help="The whole of the changed instructions.")],
    /,
    *,
    runs: Runs,
    base: Base = None,
    live: Live = False,
    summary: Summary = None,
    junit: Junit = None,
    override: Override = (),
    reason: OverrideReason = None,
    format: FormatName = None,
    column: Column = (),
    config: Config = None,
) -> int:
    """Runs the guards and a trial, with no store, and prints a Markdown summary.

    Exits with 1 if the change is refused or worse, or its trial does not finish.
    """
    settings = load_settings(config)
    settings_of(settings, assistant)
    inputs = (file, base, settings.path, file_of(settings, assistant), *runs)
    taken = {path.resolve() for path in inputs if path}
    for report in filter(None, (summary, junit)):
        if report.is_dir():
            raise InputError(f"{report}: is a folder. Name a file for the report.")
        if report.resolve() in taken:
            raise InputError(f"{report}: the report would be written over it. Name another file.")
        taken.add(report.resolve())
    text = read_instructions(file)
    recorded = comparing.runs_of(assistant, read_inputs(settings, runs, assistant, format, column), notice)
    in_use, origin = (
        (read_instructions(base), str(base))
        if base
        else comparing.instructions_in_use(settings, assistant, file, recorded)
    )
    check_text(in_use, origin)
    change = comparing.ProposedChange(assistant, in_use, text, guards_named(override), reason)
    budget = Budget(settings.budget)
    comparison = comparing.compare(
        settings, change, recorded, live=live, budget=budget, progress=progress, log=notice
    )
    notice_spent(budget.spent)
    markdown = as_markdown(comparison, change, file=file, origin=origin)
    say(markdown)
    if summary:
        write_report(summary, f"{markdown}\n".encode(errors="replace"))
    if junit:
        write_report(junit, as_junit(comparison, file))
    return int(not comparison.outcome.passes)
