"""`import` and `grade`."""

from gradeloop.capture.files import read_runs
from gradeloop.cli.options import Config, Files, Live, Supplied
from gradeloop.cli.project import opened
from gradeloop.cli.terminal import notice, progress, say, warn
from gradeloop.core.results import Verdict
from gradeloop.core.text import counted
from gradeloop.grading.grader import Graded, Grader
from gradeloop.grading.intake import record
from gradeloop.grading.report import build_report


def import_files(*files: Files, assistant: Supplied = None, config: Config = None) -> int:
    """Keeps the good lines and names each bad one. Importing a run again changes nothing."""
    with opened(config) as (_, store):
        imported = record(store, (found for path in files for found in read_runs(path, assistant)), notice)
    say(str(imported))
    return 2 if imported.refused else 0


def grade(*, live: Live = False, config: Config = None) -> None:
    """The first live run writes judge.lock."""
    with opened(config) as (settings, store):
        with Grader(settings, store, live=live) as grader:
            pending = grader.pending()
            with progress("Grading", len(pending)) as advance:
                grader.grade(pending, advance)
        say(graded_summary(grader.graded))
        notice_unjudged(grader.graded)
        for own in build_report(settings, store).assistants:
            warn(own.assistant, own.warnings)


def graded_summary(graded: Graded) -> str:
    verdicts = ", ".join(f"{graded.verdicts[one]:,} {one}" for one in Verdict if graded.verdicts[one])
    return (
        f"Graded {counted(graded.verdicts.total(), 'run')}: {verdicts}."
        if verdicts
        else "Nothing is pending."
    )


def notice_unjudged(graded: Graded) -> None:
    for why, runs in graded.unjudged.most_common():
        notice(f"{counted(runs, 'run')} not judged: {why}.")
