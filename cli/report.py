"""`report`: the funnel, then each assistant's warnings, counts and rates."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from cyclopts import Parameter, validators

from gradeloop.cli.options import Config, Only
from gradeloop.cli.project import opened
from gradeloop.cli.terminal import say, say_table
from gradeloop.core.text import counted
from gradeloop.grading.doctor_alerts import Alert, Gravity
from gradeloop.grading.funnel import Funnel, Stage
from gradeloop.grading.judge_health import JudgeHealth
from gradeloop.grading.report import AssistantReport, Report, Slice, build_report

Days = Annotated[
    int | None,
    Parameter(
        help="Only runs that started in the last so many days.", validator=validators.Number(gte=1, lte=36500)
    ),
]


def report(*, assistant: Only = None, days: Days = None, config: Config = None) -> None:
    """It opens with how many runs were recorded, captured, checked and judged, and why the rest were not."""
    since = datetime.now(UTC) - timedelta(days=days) if days else None
    with opened(config, assistant) as (settings, store):
        say_report(build_report(settings, store, assistant=assistant, since=since))


def say_report(report: Report) -> None:
    several = len(report.assistants) != 1
    if several:
        say_funnel("All assistants", report.funnel)
    for own in report.assistants:
        say_funnel("\n" * several + own.assistant, own.funnel)
        say_alerts(own.alerts)
        _say_assistant(own)
        if own.judge:
            _say_judge(own.judge)


def say_funnel(title: str, funnel: Funnel) -> None:
    stages = ", ".join(f"{funnel.reached[stage]:,} {stage.name.lower()}" for stage in Stage)
    say((title, "bold"), f": {stages} ({counted(funnel.messages, 'message')})")
    for stage in Stage:
        if lost := funnel.lost[stage]:
            say(f"  not {stage.name.lower() + ':':10}{_counts(lost)}")


def say_alerts(alerts: Iterable[Alert]) -> None:
    for alert in alerts:
        say((f"  {alert.label} ", "bold" if alert.gravity is Gravity.ADVICE else "bold red"), str(alert))


def _say_assistant(own: AssistantReport) -> None:
    if own.verdicts:
        say(f"  verdicts:     {_counts(own.verdicts)}")
    if own.findings:
        say(f"  findings:     {_counts(own.findings)}")
    if not own.funnel.check_failures.total:
        return
    baseline = _row(own.baseline) if own.baseline else ("baseline", "no earlier runs", "")
    rows = [baseline, *map(_row, own.days + own.versions)]
    say()
    say_table(("runs of", "check failures (95% interval)", "judge failures (95% interval)"), rows, indent=2)


def _say_judge(judge: JudgeHealth) -> None:
    say(f"\n  judge:        {judge.pin.served}, pin {judge.pin.id} ({judge.pin.strength})")
    for one in judge.calibrations:
        spent = ", spent" * one.spent
        say(f"  calibrated:   {one.conclusion} ({one.started_at:%Y-%m-%d}, {one.split} labels{spent})")
    if not judge.calibrations:
        say("  calibrated:   never, so nothing shows that it beats always-pass")
    if judge.raw.total:
        say(f"  pass rate:    {judge.raw} of distinct judged messages, raw")
        if isinstance(judge.corrected, str):
            say(f"  corrected:    none: {judge.corrected}")
        else:
            say(f"  corrected:    {judge.corrected:.1%}, by {counted(judge.random_labels, 'random label')}")


def _row(part: Slice) -> tuple[str, str, str]:
    judged = "\n".join(f"{rate}, pin {pin}" for pin, rate in part.judge.items())
    return part.label, str(part.checks) if part.checks.total else "none checked", judged or "none judged"


def _counts(counts: Counter[Any]) -> str:
    commonest = sorted(counts, key=lambda what: (-counts[what], what))
    return ", ".join(f"{counts[what]:,} {what}" for what in commonest)
