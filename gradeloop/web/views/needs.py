"""Lists what needs a person, in a reviewer's words. The all-clear is given only when the list is empty.

It starts from the items that notices are sent for, and adds what the counts show: a judge that is down, runs
that are not graded, and an assistant that fails often without having got worse.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from gradeloop.core.page_urls import assistant_address
from gradeloop.core.text import pluralize
from gradeloop.display import labels
from gradeloop.display.labels import Badge, Outcome
from gradeloop.notices.action_items import ActionItem
from gradeloop.records.instructions import version_name
from gradeloop.records.results import FailureReason, Verdict
from gradeloop.reporting.alarms.detect import Regression
from gradeloop.reporting.alarms.series import SILENT_RUNS
from gradeloop.reporting.alerts import Alert, AlertCode
from gradeloop.reporting.filters import runs_address
from gradeloop.settings.operations import NoticeKind
from gradeloop.store.operations.nights import NightOutcome, NightRecord
from gradeloop.web.views.selection import Period, Selection
from gradeloop.web.views.standing import VERY_OFTEN, Direction, Standing, fails_often, failure_share

# A decision that only the reviewer can make comes before a warning that is for an engineer.
_TONES = ("bad", "info", "warn", "plain")
_WORSE = Badge("bad", "Getting worse")
_ALERTS = {
    AlertCode.NO_RUNS: "None has been recorded yet.",
    AlertCode.GONE_QUIET: "It has been silent for much longer than usual, so it may have stopped.",
    AlertCode.JUDGE_STOPPED: "It has stopped, because it is no longer the judge that was agreed on.",
    AlertCode.WEAK_PIN: "Its provider can change the model behind it without notice.",
    AlertCode.UNIFORM_CANARIES: "It answered all its test messages alike, so it may not tell good from bad.",
    AlertCode.UNUSABLE_ANSWERS: "Most of its answers cannot be used.",
}
_KINDS = {
    NoticeKind.HARNESS_BROKEN: "Messages may be reaching people unchecked, and the figures leave them out.",
    NoticeKind.FAILED_NIGHT: "The figures may be out of date.",
    NoticeKind.REPAIR: "A model wrote it after some runs crashed. An engineer has to read it.",
    NoticeKind.VERSION: "A promotion or a rollback may not have reached it.",
}
_STATUSES = {
    NoticeKind.HARNESS_BROKEN: Badge("bad", "Not all is checked"),
    NoticeKind.GONE_QUIET: Badge("bad", "No runs arriving"),
    NoticeKind.JUDGE: Badge("warn", "Judge in doubt"),
}


class Link(NamedTuple):
    words: str
    address: str


class Line(NamedTuple):
    """A sentence, which may open with a count that leads to its runs."""

    words: str
    figure: Link | None = None


@dataclass(frozen=True)
class Need:
    tone: str
    title: str
    lines: list[Line]
    assistant: str | None = None
    action: Link | None = None
    # For the assistant's row.
    status: Badge | None = None
    # For whoever runs gradeloop. Commands stand in backticks.
    technical: list[str] = field(default_factory=list)
    # These may quote a run, so the report's file leaves them out.
    details: Sequence[str] = ()
    offers_rollback: bool = False


def needs_in(
    items: Sequence[ActionItem],
    standings: Sequence[Standing],
    night: NightRecord | None,
    today: date,
) -> list[Need]:
    """Returns the needs, the most severe first."""
    found = (judge_outage(standing.assistant, standing.this_month) for standing in standings)
    outages = {need.assistant: need for need in found if need}
    needs = []
    for item in items:
        outage = outages.get(item.assistant)
        if outage and isinstance(item.source, Alert) and item.source.code is AlertCode.JUDGE_STOPPED:
            outage.technical.extend((item.words, item.todo))
        else:
            needs.append(_of_item(item, night))
    worse = {need.assistant for need in needs if need.status == _WORSE}
    for standing in sorted(standings, key=lambda standing: -failure_share(standing.this_month)):
        needs += _of_failures(standing, today, has_alarm=standing.assistant in worse)
        needs += _of_ungraded(standing, night)
    return _merged(sorted([*needs, *outages.values()], key=lambda need: _TONES.index(need.tone)))


def _merged(needs: Sequence[Need]) -> list[Need]:
    """Puts the needs that would repeat a title under one."""
    by_title: dict[str, Need] = {}
    for need in needs:
        if earlier := by_title.get(need.title):
            need = replace(
                earlier,
                lines=list(dict.fromkeys(earlier.lines + need.lines)),
                technical=list(dict.fromkeys(earlier.technical + need.technical)),
                details=(*earlier.details, *need.details),
                offers_rollback=earlier.offers_rollback or need.offers_rollback,
            )
        by_title[need.title] = need
    return list(by_title.values())


def _of_item(item: ActionItem, night: NightRecord | None) -> Need:
    tone, button = labels.NEEDS[item.kind]
    if item.kind is NoticeKind.FAILED_NIGHT and night and not item.is_overdue:
        # An incomplete night has a cause, such as a judge that is down, which should be read first.
        tone = "warn" if night.outcome is NightOutcome.INCOMPLETE else tone
    need = Need(tone, item.title, [], item.assistant, Link(button, item.path) if button else None)
    source = item.source
    if isinstance(source, Regression):
        return _of_drop(need, source, item.words)
    if item.kind is NoticeKind.CANDIDATE:
        return replace(need, lines=[Line(item.words)])
    if item.kind is NoticeKind.DIAGNOSIS:
        return replace(need, lines=[Line(item.todo)], technical=[item.words], details=item.details)
    plain = (source and _ALERTS.get(source.code)) or _KINDS.get(item.kind)
    return replace(
        need,
        lines=[Line(plain or item.words)],
        status=_STATUSES.get(item.kind),
        technical=[item.words, item.todo] if plain else [item.todo],
        details=item.details,
    )


def _of_drop(need: Need, drop: Regression, in_full: str) -> Need:
    failures, is_silence = drop.failures, drop.series == SILENT_RUNS
    did = "failed"
    if is_silence or Verdict.FAIL in failures.verdicts:
        did = "sent nothing" if is_silence else "were failed by the judge"
    before = f"{drop.before.count:,} of {drop.before.total:,}"
    if failures.version:
        words = f"{did} with {version_name(failures.version)}, against {before} with the version before."
    else:
        words = f"{did} since {labels.day(drop.since.date())}, against {before} before."
    figure = Link(f"{drop.after.count:,} of {pluralize(drop.after.total, 'run')}", runs_address(failures))
    return replace(
        need,
        lines=[Line(words, figure)],
        action=Link("See the runs", figure.address),
        status=Badge("bad", "Often sends nothing") if is_silence else _WORSE,
        technical=[in_full],
        offers_rollback=drop.rollback is not None,
    )


def _of_failures(standing: Standing, today: date, *, has_alarm: bool) -> Iterator[Need]:
    """Yields a need while the month fails often and has not got better, or else while the week does."""
    month, week = standing.this_month, standing.this_week
    if fails_often(month) and (week.failed or not week.judged) and standing.direction is not Direction.BETTER:
        runs, period = month, standing.month
    elif fails_often(week):
        runs, period = week, standing.week
    else:
        return
    failed, by_judge = runs.failed, runs.counts[Outcome.FAILED_BY_JUDGE]
    how = ""
    if 2 * by_judge > failed.count:
        how = f", {'all' if by_judge == failed.count else 'most'} of them by the judge"
    figure = Link(f"{failed.count:,} of {pluralize(runs.checked.count, 'run')}", failed.address)
    status, title = Badge("warn", "Some failures"), "has some failures to read"
    if max(failure_share(runs), failure_share(week)) >= VERY_OFTEN:
        status, title = Badge("bad", "Failing"), "fails often"
    yield Need(
        status.tone,
        f"{standing.assistant} {'has got worse' if has_alarm else title}",
        [Line(f"failed in {in_words(period, today)}{how}.", figure)],
        standing.assistant,
        Link("See the runs", failed.address),
        status,
    )


def alert_in_words(alert: Alert) -> str:
    """Returns what an alert means to a reviewer, where that is not its own sentence."""
    return _ALERTS.get(alert.code) or f"{alert.problem[:1].upper()}{alert.problem[1:]}."


def judge_outage(name: str, month: Selection) -> Need | None:
    """Returns the need if some of an assistant's recent runs wait for the judge."""
    if not (waiting := month.by_outcome.get(Outcome.WAITING)):
        return None
    reason = max(waiting.tallies, key=lambda tally: (tally.day, tally.runs)).reason or ""
    # It is down if it has missed most of the latest day's runs that cleared the checks.
    cleared = month.with_verdicts({Verdict.NOT_JUDGED, Verdict.PASS, Verdict.FAIL})
    latest = cleared.during(Period.ending(cleared.last_day or date.min, 1))
    is_down = 2 * latest.counts[Outcome.WAITING] > latest.count
    if reason == FailureReason.NOT_LIVE and not is_down:
        # As after a false alarm, which the next night follows up.
        status, title = Badge("plain", "Some wait for the judge"), f"Some runs of {name} wait for the judge"
    elif reason == FailureReason.NOT_LIVE:
        status, title = Badge("warn", "Not being judged"), f"The judge is not reading what {name} sends"
    elif is_down:
        status, title = Badge("bad", "Judge is down"), f"The judge of {name} is down"
    else:
        status, title = Badge("warn", "Not all is judged"), f"The judge of {name} has missed some runs"
    have = "has" if waiting.count == 1 else "have"
    words = f"{have} not been judged, because {labels.cause(reason)}."
    return Need(
        status.tone,
        title,
        [Line(words, _count(waiting))],
        name,
        Link("See the judge", assistant_address(name, "judge")),
        status,
        [f"The reason on record is {reason}. After the fix, `gradeloop grade --live` judges them."],
    )


def _of_ungraded(standing: Standing, night: NightRecord | None) -> Iterator[Need]:
    if not (ungraded := standing.every_run.where(verdicts=(None,))):
        return
    when = "The next nightly grading will do it." if night else "No nightly grading has run yet."
    is_most = 2 * ungraded.count > standing.this_week.count
    yield Need(
        "plain" if night and not is_most else "warn",
        f"Some runs of {standing.assistant} are not graded yet",
        [Line(f"{'is' if ungraded.count == 1 else 'are'} in no figure so far. {when}", _count(ungraded))],
        standing.assistant,
        status=Badge("warn", "Not graded yet") if is_most else None,
        technical=["`gradeloop grade` grades them now, and `gradeloop schedule` does so every night."],
    )


def _count(runs: Selection) -> Link:
    return Link(pluralize(runs.count, "run"), runs.address)


def in_words(period: Period, today: date) -> str:
    """Returns "the last 7 days", or "the 7 days to 3 Mar 2026" for a period that is over."""
    if period.days == 1:
        return labels.day(period.last)
    if period.last >= today:
        return f"the last {period.days} days"
    return f"the {period.days:,} days to {labels.day(period.last)}"
