"""Sees an assistant getting worse: against its own recent runs, and against the version before."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlmodel import Session

from gradeloop.core.cusum import Alarm, alarms_in
from gradeloop.core.instructions import version_name
from gradeloop.core.sequential import Shift
from gradeloop.core.settings import Settings
from gradeloop.core.settings_file import DEFAULT_PATH
from gradeloop.core.statistics import Rate
from gradeloop.core.text import counted
from gradeloop.grading.comparison import Comparison, compare_versions
from gradeloop.grading.doctor_alerts import Alert, Gravity
from gradeloop.grading.series import Series, series_of
from gradeloop.judge.lock import read_pins
from gradeloop.store.alarms import Watched, key_of_alarm_since, latest_runs, remember_alarm
from gradeloop.store.database import Store

# Each look replays these runs, so that late runs, regrading and false alarms need no bookkeeping.
RUNS_WATCHED = 20_000
# After this, a promotion is still compared, and no longer raises a notice.
ROLLBACK_OFFERED_FOR = timedelta(days=90)


@dataclass(frozen=True, slots=True)
class Drop:
    """An alarm that stands, or a new version that does worse than the one before it."""

    # The same for as long as it stands, and different for any other drop of any assistant.
    key: str
    assistant: str
    series: str
    since: datetime
    before: Rate
    after: Rate
    # Holds figures and names of versions, and no text of any run.
    words: str
    rollback: str | None

    @property
    def alert(self) -> Alert:
        mend = f"To roll back: {self.rollback}" if self.rollback else "`gradeloop runs` lists the runs."
        return Alert(Gravity.WARNING, self.words, mend)


@dataclass(frozen=True, slots=True)
class Track:
    """One series, replayed."""

    series: Series
    runs: Sequence[Watched]
    alarms: Sequence[Alarm]
    baseline: Rate

    @property
    def standing(self) -> Alarm | None:
        return self.alarms[-1] if self.alarms and self.alarms[-1].ending is None else None


@dataclass(frozen=True, slots=True)
class Watch:
    """All that one look at an assistant shows."""

    drops: Sequence[Drop] = ()
    tracks: Sequence[Track] = ()
    comparison: Comparison | None = None
    false_alarm_every: int = 0


def drops(session: Session, settings: Settings, assistant: str) -> list[Drop]:
    """It only reads. `keep_watch`, which every report calls, is what fixes a new alarm's key."""
    return list(_look(session, settings, assistant).drops)


def keep_watch(store: Store, settings: Settings, assistant: str) -> Watch:
    """Looks, and remembers each alarm that is new."""
    with store.reading() as session:
        watch = _look(session, settings, assistant)
        new = [
            (track, _first_key(assistant, track, alarm))
            for track in watch.tracks
            if (alarm := track.standing) and not _kept_key(session, assistant, track, alarm)
        ]
    if new:
        with store.writing() as session:
            for track, key in new:
                remember_alarm(session, assistant, track.series.id, key, track.runs[-1])
    return watch


def _look(session: Session, settings: Settings, assistant: str) -> Watch:
    if (own := settings.assistants.get(assistant)) is None:
        return Watch()
    now = datetime.now(UTC)
    # A run dated far ahead must not stay the latest until then.
    runs = latest_runs(session, assistant, until=now + timedelta(days=1), limit=RUNS_WATCHED)
    pin = read_pins(settings.folder).get(assistant) if own.criteria else None
    series = series_of(runs, pin.id if pin else None)
    tracks = [_track(one, runs, own.false_alarm_every) for one in series]
    comparison = compare_versions(session, assistant, series)
    recent = comparison if comparison and now - comparison.since < ROLLBACK_OFFERED_FOR else None
    found = list(_version_drops(settings, assistant, recent)) if recent else []
    found += [
        _alarm_drop(session, settings, assistant, track, track.standing, recent)
        for track in tracks
        if track.standing
    ]
    return Watch(found, tracks, comparison, own.false_alarm_every)


def _track(series: Series, runs: Sequence[Watched], false_alarm_every: int) -> Track:
    own = series.among(runs)
    failures, times = [run.verdict in series.against for run in own], [run.started_at for run in own]
    return Track(series, own, *alarms_in(failures, times, false_alarm_every))


def _version_drops(settings: Settings, assistant: str, comparison: Comparison) -> Iterator[Drop]:
    new, old = version_name(comparison.new), version_name(comparison.old)
    for one in comparison.contrasts:
        if one.shift is Shift.HIGHER:
            yield Drop(
                key=f"{assistant}/{one.series.id}/{new}",
                assistant=assistant,
                series=one.series.name,
                since=comparison.since,
                before=one.before,
                after=one.after,
                words=f"{new}, active since {comparison.since:%Y-%m-%d %H:%M} UTC, "
                f"has more {one.series.name} than {old}: {comparison.rates(one)}.",
                rollback=_rollback(settings, assistant, comparison.new),
            )


def _alarm_drop(
    session: Session,
    settings: Settings,
    assistant: str,
    track: Track,
    alarm: Alarm,
    comparison: Comparison | None,
) -> Drop:
    since = track.runs[alarm.start].started_at
    words = (
        f"{track.series.name} have risen since {since:%Y-%m-%d %H:%M} UTC: {alarm.rate}, against "
        f"{alarm.baseline} before. It clears when they fall back, "
        f"in {counted(alarm.runs_to_clear, 'run')} at the soonest."
    )
    rollback = None
    if comparison and _is_suspect(comparison, track, alarm):
        words += f" Most of them are on the new version, {version_name(comparison.new)}."
        rollback = _rollback(settings, assistant, comparison.new)
    key = _kept_key(session, assistant, track, alarm) or _first_key(assistant, track, alarm)
    return Drop(key, assistant, track.series.name, since, alarm.baseline, alarm.rate, words, rollback)


def _is_suspect(comparison: Comparison, track: Track, alarm: Alarm) -> bool:
    """The rise came with the new version, which has not shown itself better than the old."""
    climb = track.runs[alarm.start :]
    on_new = sum(run.version == comparison.new and run.verdict in track.series.against for run in climb)
    is_better = any(one.series == track.series and one.shift is Shift.LOWER for one in comparison.contrasts)
    return 2 * on_new > alarm.rate.count and not is_better


def _kept_key(session: Session, assistant: str, track: Track, alarm: Alarm) -> str | None:
    return key_of_alarm_since(session, assistant, track.series.id, track.runs[alarm.start])


def _first_key(assistant: str, track: Track, alarm: Alarm) -> str:
    return f"{assistant}/{track.series.id}/{track.runs[alarm.start].key}"


def _rollback(settings: Settings, assistant: str, leaving: int) -> str:
    is_default = settings.path.resolve() == DEFAULT_PATH.resolve()
    config = [] if is_default else ["--config", str(settings.path)]
    return shlex.join(["gradeloop", "rollback", assistant, "--from", version_name(leaving), *config])
