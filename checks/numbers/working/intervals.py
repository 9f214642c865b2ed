"""Works out the time between a run's dates, and from its start to each."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from itertools import combinations, islice
from typing import NamedTuple

from gradeloop.checks.context import Node, RunContext, Source
from gradeloop.checks.numbers.attribution.lexicon import word
from gradeloop.checks.numbers.dates.facts import Fact, FactReader, Weight, business_days, passage_in
from gradeloop.checks.numbers.types import Language
from gradeloop.checks.numbers.units import DAY, HOUR, MINUTE, Kind, Unit
from gradeloop.checks.numbers.wording import Stems, key_words, stems_of_keys
from gradeloop.checks.numbers.working.operands import Operand, Role
from gradeloop.checks.text.patterns import Pattern

_CLOCK = Pattern(r"(\d\d?) : ([0-5]\d)")
_DAYS, _HOURS, _MINUTES, _SECONDS = (Unit(Kind.TIME, size) for size in (DAY, HOUR, MINUTE, 1.0))
_NAMES = {_DAYS: ("days", "nights"), _HOURS: ("hours",), _MINUTES: ("minutes",), _SECONDS: ("seconds",)}
# With more dates than this, only those of one record are paired.
_FEW = 8
_MINUTES_A_DAY = 24 * 60
_MAX_DATES = 200
_MAX_INPUT = 2000
_ENDS = frozenset({"end", "to", "until", "last", "through"})


class _Moment(NamedTuple):
    node: Node
    terms: Stems
    day: date | None
    # With a day, the instant. Without, minutes on the clock, or the seconds of a time such as "27:42".
    instant: datetime | None = None
    clock: int | None = None
    is_written: bool = False


def intervals(context: RunContext, language: Language) -> Iterator[Operand]:
    """Yields the days and the minutes from the run's start to each date, and between related dates."""
    moments = list(islice(_moments(context, language), _MAX_DATES))
    if now := context.now:
        for moment in moments:
            yield from _from_now(moment, now)
    days = [(moment.node.path, moment.day, moment.terms) for moment in moments if moment.day]
    for path, day, terms in [*days[:_FEW], *([("today", now.date(), frozenset[str]())] if now else [])]:
        yield from _of_its_month(path, day, terms)
    known = {(moment.day, moment.clock) for moment in moments}
    unknown = (moment for moment in _written_moments(context) if (moment.day, moment.clock) not in known)
    written = list(islice(unknown, _FEW))
    for place, moment in enumerate(written):
        yield from _from_now(moment, now) if now else ()
        for other in (*written[place + 1 :], *moments[:_FEW]):
            yield from _between(moment, other)
    is_few = len(moments) <= _FEW
    for first, second in combinations(moments, 2):
        if is_few or first.node.parent == second.node.parent:
            yield from _between(first, second)


def _moments(context: RunContext, language: Language) -> Iterator[_Moment]:
    """Yields the run's dates and times, as the date check reads them, and the dates in its input."""
    reader, zone = context.shared(FactReader), context.zone or UTC
    for node in context.given:
        if node.source is Source.INSTRUCTIONS:
            continue
        if isinstance(node.value, str) and (clock := _CLOCK.fullmatch(node.value)):
            minutes = int(clock[1]) * 60 + int(clock[2])
            yield _Moment(node, stems_of_keys(node.keys, language), None, clock=minutes)
            continue
        for fact in _facts_in(node, reader, context):
            terms = stems_of_keys(node.keys, language)
            if fact.minutes and not fact.twin:
                yield _Moment(node, terms, None, clock=fact.minutes[0])
            elif not fact.minutes:
                yield _Moment(node, terms, fact.days[0], _instant(fact, zone))


def _facts_in(node: Node, reader: FactReader, context: RunContext) -> list[Fact]:
    if isinstance(node.value, str) and len(node.value) <= _MAX_INPUT and node.source is Source.INPUT:
        mentions = passage_in(context, node.value).mentions
        return [fact for mention in mentions for fact in reader.in_mention(node, mention, Weight.MENTIONED)]
    try:
        facts = reader.in_value(node)
    except ValueError:
        return []
    return facts and [fact for fact in facts if fact.weight >= Weight.VALUE]


def _written_moments(context: RunContext) -> Iterator[_Moment]:
    """Yields the dates and times that the messages write, which the date check holds to the run."""
    reader = context.shared(FactReader)
    for index, message in enumerate(context.messages[:_FEW]):
        prose = context.view(message.text).prose[:_MAX_INPUT]
        for mention in passage_in(context, prose).mentions:
            # The two ends of a range are as one record's.
            first = mention.opener or mention
            keys = ("end",) if mention.opener else ()
            quote = f'"{prose[mention.start : mention.end]}"'
            node = Node(quote, keys, None, Source.INPUT, f"messages[{index}]:{first.start}")
            for fact in reader.in_mention(node, mention, Weight.MENTIONED):
                clock, day = (fact.minutes[0], None) if fact.minutes else (None, fact.days[0])
                yield _Moment(node, frozenset(), day, clock=clock, is_written=True)


def _instant(day: Fact, zone: tzinfo) -> datetime | None:
    if not day.twin:
        return None
    return day.twin.instant or datetime.combine(day.days[0], time(*divmod(day.twin.minutes[0], 60)), zone)


def _from_now(moment: _Moment, now: datetime) -> Iterator[Operand]:
    if not moment.day:
        return
    path, today = moment.node.path, now.date()
    label = f"days({path} − today)" if moment.day >= today else f"days(today − {path})"
    yield _interval(abs((moment.day - today).days), _DAYS, label, Role.FROM_NOW, moment)
    weekdays = _interval(business_days(today, moment.day), _DAYS, f"business_{label}", Role.FROM_NOW, moment)
    weekdays.is_business_days = True
    yield weekdays
    if moment.instant and abs(gap := moment.instant - now) < timedelta(days=4):
        label = f"{path} − now" if gap >= timedelta() else f"now − {path}"
        yield _interval(abs(gap.total_seconds()) / MINUTE, _MINUTES, label, Role.FROM_NOW, moment)


def _of_its_month(path: str, day: date, terms: Stems) -> Iterator[Operand]:
    """Yields the days that a date's month has, has had and has left, by which a charge is prorated."""
    length = monthrange(day.year, day.month)[1]
    counts = {"days_in_month": length, "day_of_month": day.day, "days_left_in_month": length - day.day}
    for name, count in (*counts.items(), ("days_from", length - day.day + 1)):
        if count > 1:
            yield Operand(count, _DAYS, f"{name}({path})", Role.CALENDAR, _name_of(_DAYS), terms)


def _between(first: _Moment, second: _Moment) -> Iterator[Operand]:
    if first.clock is not None and second.clock is not None:
        early, late = sorted((first, second), key=lambda moment: moment.clock or 0)
        label = f"{late.node.path} − {early.node.path}"
        gap = abs(first.clock - second.clock)
        is_a_range = first.node.path == second.node.path or second.node.keys[-1:] == ("end",)
        if is_a_range and first.clock > second.clock:
            # It runs through midnight.
            gap, label = _MINUTES_A_DAY - gap, f"{second.node.path} − {first.node.path}"
        if first.node.path == second.node.path:
            label = first.node.path
        for unit in (_MINUTES,) if first.is_written else (_MINUTES, _SECONDS):
            yield _interval(gap, unit, label, Role.BETWEEN_DATES, first, second)
        if gap > 60 and first.node.parent == second.node.parent:
            yield _interval(gap / 60, _HOURS, label, Role.BETWEEN_DATES, first, second)
    if not (first.day and second.day):
        return
    early, late = (first, second) if first.day <= second.day else (second, first)
    label, days = f"days({late.node.path} − {early.node.path})", abs((first.day - second.day).days)
    if days:
        yield _interval(days, _DAYS, label, Role.BETWEEN_DATES, first, second)
    if late.node.keys and not _ENDS.isdisjoint(key_words(late.node.keys[-1])):
        # A period from the 1st to the 31st has 31 days.
        yield _interval(days + 1, _DAYS, f"{label} + 1", Role.BETWEEN_DATES, first, second)
    if first.instant and second.instant:
        early, late = (first, second) if first.instant <= second.instant else (second, first)
        minutes = abs(first.instant.timestamp() - second.instant.timestamp()) / MINUTE
        label = f"{late.node.path} − {early.node.path}"
        yield _interval(minutes, _MINUTES, label, Role.BETWEEN_DATES, first, second)
        if minutes > 60 and first.node.parent == second.node.parent:
            # An hourly rate is multiplied by hours.
            yield _interval(minutes / 60, _HOURS, label, Role.BETWEEN_DATES, first, second)


def _interval(
    value: float, unit: Unit, label: str, role: Role, first: _Moment, second: _Moment | None = None
) -> Operand:
    second = second or first
    record = first.node.parent if first.node.parent == second.node.parent else None
    if not (label.startswith("days") or (unit is _DAYS and role is Role.FROM_NOW)):
        label = f"time({label})"
    return Operand(value, unit, label, role, _name_of(unit), first.terms | second.terms, record)


@cache
def _name_of(unit: Unit) -> Stems:
    return frozenset(word(name, Language.EN).stem for name in _NAMES[unit])
