"""The report: for each assistant the funnel, what is wrong with the loop, the findings and the trend."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from sqlmodel import Session

from gradeloop.core.instructions import version_name
from gradeloop.core.results import Verdict
from gradeloop.core.settings import Settings
from gradeloop.core.statistics import Rate
from gradeloop.grading.doctor import Checkup, checkups
from gradeloop.grading.doctor_alerts import Alert
from gradeloop.grading.funnel import Funnel, funnel_of
from gradeloop.grading.judge_health import JudgeHealth, judge_health
from gradeloop.judge.lock import read_pins
from gradeloop.store.database import Store
from gradeloop.store.tallies import Tally
from gradeloop.store.versions import changes

TREND_DAYS = 7

Key = TypeVar("Key")


@dataclass(frozen=True)
class Slice:
    """The two failure rates over some of the runs. The judge's is kept apart for each pin."""

    label: str
    checks: Rate
    judge: dict[str, Rate]


@dataclass(frozen=True)
class AssistantReport:
    assistant: str
    funnel: Funnel
    alerts: list[Alert]
    verdicts: Counter[Verdict]
    # Runs with each kind of finding.
    findings: Counter[str]
    judge: JudgeHealth | None
    # All runs before the days shown: what those days are read against.
    baseline: Slice | None
    days: list[Slice]
    versions: list[Slice]


@dataclass(frozen=True)
class Report:
    funnel: Funnel
    assistants: list[AssistantReport]


def build_report(
    settings: Settings, store: Store, *, assistant: str | None = None, since: datetime | None = None
) -> Report:
    found = checkups(settings, store, assistant=assistant, since=since)
    with store.reading() as session:
        reports = [_assistant_report(session, settings, checkup) for checkup in found]
    return Report(funnel_of(tally for checkup in found for tally in checkup.tallies), reports)


def _assistant_report(session: Session, settings: Settings, checkup: Checkup) -> AssistantReport:
    name, own = checkup.assistant, checkup.tallies
    by_day = _grouped(own, lambda tally: tally.day)
    shown = sorted(by_day)[-TREND_DAYS:]
    earlier = [tally for tally in own if tally.day < shown[0]]
    trail = changes(session, name)
    by_version = {trail[-1].after: [], **_grouped(own, lambda tally: tally.version or 0)} if trail else {}
    assistant = settings.assistants.get(name)
    criteria = assistant.criteria if assistant else {}
    pin = read_pins(settings.folder).get(name) if criteria else None
    return AssistantReport(
        assistant=name,
        funnel=checkup.funnel,
        alerts=checkup.alerts,
        judge=judge_health(session, name, criteria, pin) if pin else None,
        verdicts=_runs_by(own, lambda tally: [tally.verdict] if tally.verdict else []),
        findings=_runs_by(own, lambda tally: tally.checks),
        baseline=_slice("baseline (earlier)", earlier) if earlier else None,
        days=[_slice(str(day), by_day[day]) for day in shown],
        versions=[
            _slice(version_name(number) + " (active)" * (number == trail[-1].after), by_version[number])
            for number in sorted(by_version)
            if number
        ],
    )


def _slice(label: str, own: Sequence[Tally]) -> Slice:
    judged = {
        pin: funnel_of(alike).judge_failures for pin, alike in _grouped(own, lambda tally: tally.pin).items()
    }
    return Slice(
        label,
        funnel_of(own).check_failures,
        {pin: rate for pin, rate in judged.items() if pin and rate.total},
    )


def _grouped(own: Iterable[Tally], key: Callable[[Tally], Key]) -> dict[Key, list[Tally]]:
    groups = defaultdict(list)
    for tally in own:
        groups[key(tally)].append(tally)
    return groups


def _runs_by(own: Iterable[Tally], keys: Callable[[Tally], Iterable[Key]]) -> Counter[Key]:
    runs: Counter[Key] = Counter()
    for tally in own:
        runs.update(dict.fromkeys(keys(tally), tally.runs))
    return runs
