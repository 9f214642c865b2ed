"""The report: for each assistant the funnel, what is wrong with the loop, the findings and the trend."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from sqlmodel import Session

from gradeloop.capture.tool_list import idle_paths
from gradeloop.core.instructions import version_name
from gradeloop.core.results import Verdict
from gradeloop.core.settings import AssistantSettings, Settings
from gradeloop.core.statistics import Rate
from gradeloop.core.text import counted
from gradeloop.grading.blindness import RUNS_SAMPLED, absent_details, blindness_warnings
from gradeloop.grading.funnel import Funnel, funnel_of
from gradeloop.grading.judge_health import JudgeHealth, judge_health, judge_warnings
from gradeloop.grading.versions import match_runs_to_versions
from gradeloop.judge.lock import read_pins
from gradeloop.store.database import Store
from gradeloop.store.runs import assistants_with_runs, latest_with_messages, seen_tools
from gradeloop.store.tallies import Tally, tallies, versions_used_since
from gradeloop.store.versions import active_version, changes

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
    warnings: list[str]
    verdicts: Counter[Verdict]
    # Runs with each kind of finding.
    findings: Counter[str]
    numbers_unchecked: int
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
    with store.reading() as session:
        names = [assistant] if assistant else sorted({*settings.assistants, *assistants_with_runs(session)})
    for name in names:
        match_runs_to_versions(store, name)
    with store.reading() as session:
        counts = {name: tallies(session, name, since) for name in names}
        reports = [_assistant_report(session, settings, name, counts[name]) for name in names]
    return Report(funnel_of(tally for own in counts.values() for tally in own), reports)


def _assistant_report(session: Session, settings: Settings, name: str, own: list[Tally]) -> AssistantReport:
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
        funnel=funnel_of(own),
        warnings=[
            *_capture_warnings(session, name, assistant, own),
            *_version_warnings(session, name, assistant, own),
            *judge_warnings(pin, own),
        ],
        judge=judge_health(session, name, criteria, pin) if pin else None,
        verdicts=_runs_by(own, lambda tally: [tally.verdict] if tally.verdict else []),
        findings=_runs_by(own, lambda tally: tally.checks),
        numbers_unchecked=sum(tally.runs for tally in own if tally.numbers_unchecked),
        baseline=_slice("baseline (earlier)", earlier) if earlier else None,
        days=[_slice(str(day), by_day[day]) for day in shown],
        versions=[
            _slice(version_name(number) + " (active)" * (number == trail[-1].after), by_version[number])
            for number in sorted(by_version)
            if number
        ],
    )


def _capture_warnings(
    session: Session, name: str, settings: AssistantSettings | None, own: list[Tally]
) -> Iterator[str]:
    if own:
        blind_spots = _runs_by(own, lambda tally: [tally.blind_spot] if tally.blind_spot else [])
        yield from blindness_warnings(settings, seen_tools(session, name), blind_spots)
    if settings:
        yield from idle_paths(
            settings, (one.run for one in latest_with_messages(session, name, RUNS_SAMPLED))
        )


def _version_warnings(
    session: Session, name: str, settings: AssistantSettings | None, own: list[Tally]
) -> Iterator[str]:
    if (active := active_version(session, name)) is None:
        return
    if unmatched := sum(tally.runs for tally in own if tally.version is None):
        yield f"in {counted(unmatched, 'run')}, the instructions match no version; such runs draft nothing"
    for version, runs in versions_used_since(session, name, changes(session, name)[-1].at).items():
        if version not in (active.number, None):
            yield (
                f"{counted(runs, 'run')} used {version_name(version)} after {active.name} became active; "
                "is the active version deployed?"
            )
    yield from absent_details(settings, active.text)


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
