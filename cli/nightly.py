"""`nightly`: runs the flow and prints what came of it."""

from pydantic import ValidationError

from gradeloop.cli.drafting import say_drafts
from gradeloop.cli.grading import graded_summary, judge_was_refused, notice_judging, notice_spent
from gradeloop.cli.options import Config, Live
from gradeloop.cli.project import opened
from gradeloop.cli.report import say_report
from gradeloop.cli.terminal import notice, progress, say
from gradeloop.core.errors import InputError
from gradeloop.core.validation import field_path


def nightly(*, live: Live = False, config: Config = None) -> int:
    """Needs no server. Exits with 2 if a source had a bad line; the rest of the night is still done."""
    # Bad settings, or a store from a newer release, are refused before the wait for Prefect.
    with opened(config) as (settings, _):
        path = str(settings.path)
    try:
        from gradeloop.flows.launch import launch
        from gradeloop.flows.nightly import nightly as flow
        from gradeloop.flows.steps import Watcher
    except ValidationError as error:
        # Prefect reads its settings when it is imported.
        fault = error.errors()[0]
        raise InputError(
            f"Prefect's setting {field_path(fault['loc'])} is wrong: {fault['msg']}. "
            "Mend it in your PREFECT_ variables or your Prefect profile."
        ) from None

    night = launch(lambda: flow(path, live), Watcher(notice, progress))
    notice(str(night.imported))
    notice(graded_summary(night.graded))
    notice_judging(night.graded)
    notice_spent(night.spent)
    say_report(night.report)
    say()
    say_drafts(night.drafts, config)
    return 2 if night.imported.refused else int(judge_was_refused(night.graded))
