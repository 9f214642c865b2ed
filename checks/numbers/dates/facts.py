"""Reads the dates and times that a run was given. Whatever looks like one is one."""

import re
from calendar import SATURDAY, monthrange
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from enum import IntEnum
from functools import cached_property, lru_cache

from gradeloop.checks.context import Node, RunContext, Source
from gradeloop.checks.numbers.dates.cues import Passage
from gradeloop.checks.numbers.dates.events import Event, event_of_key
from gradeloop.checks.numbers.dates.mentions import Mention
from gradeloop.checks.numbers.dates.zones import possible_days, zones_named
from gradeloop.checks.numbers.non_quantities.cursor import Day
from gradeloop.checks.numbers.types import Language
from gradeloop.checks.numbers.wording import Stems, key_words, stems_of
from gradeloop.checks.text.patterns import Pattern
from gradeloop.core.text import shorten, word_set
from gradeloop.settings.checks import FactKind

WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# A year in which every day of the calendar exists.
LEAP_YEAR = 2000
YEARS = range(1900, 2200)

_ISO = Pattern(
    r"""(?: 19 | 20 ) \d\d (?: - \d\d - \d\d | \d{4} (?= T ) )
        (?P<time> [T ] \d\d :? \d\d [\d:.]* (?: Z | [-+] [\d:]+ )? )?"""
)
_WINDOW = Pattern(r"[\d-]{10} [ ] (?P<start> \d\d:\d\d ) - (?P<end> \d\d:\d\d )")
_BARE_CLOCK = Pattern(r"([01] \d | 2[0-3]) ([0-5] \d)")
_CLOCK = Pattern(r"([01]? \d | 2[0-3]) : ([0-5] \d) (?: : [0-5] \d )?")
_MONTH = Pattern(r"(20 \d\d) - (0[1-9] | 1[0-2])")
_COULD_SAY_WHEN = Pattern(
    r"\d (?: [ :/] | [-.] \d\d? [-.] | [AaPp]\.?[Mm] | h | st | nd | rd | th ) | [ ] \d"
)
_OFFSET = Pattern(r"T [\d:.]+ [-+] (?! 00:?00 ) \d\d :? \d\d \Z")
_DIGIT = re.compile(r"\d")
_INDEX = re.compile(r"\[(\d+)\]")
# A value is a date if it is no longer than this, and says little else.
_LONGEST_VALUE = 60
_MOST_OTHER_LETTERS = 12
_SECONDS_SINCE_1970 = range(10**9, 4 * 10**9)
_TIMED_KEYS = word_set("at time timestamp date datetime ts dt start end created updated due expires")
_MEASURED_KEYS = word_set("pace duration split elapsed lap best pb length average avg total ratio score")
_BOOKKEEPING_KEYS = word_set("created updated modified generated sent received logged synced fetched")
_NO_NAME = word_set("date dates time day at on local utc datetime timestamp next last week result of by")
_UNCLOCKED = (time(0), time(23, 59), time(23, 59, 59))
_EXAMPLES = {FactKind.DATE: "2026-03-17", FactKind.TIME: "15:30", FactKind.DATETIME: "2026-03-17T15:30"}


class Weight(IntEnum):
    """How far a fact binds the message."""

    # Opening hours and the like, which bear a mention out only if it is not plainly another fact's.
    GENERAL = 0
    # In a text, a key or a tool's arguments. It bears a mention out, and makes none wrong.
    MENTIONED = 1
    # A whole value. A mention that stands in its place is wrong.
    VALUE = 2
    # Given a `kind` in the settings. A mention that nothing explains is wrong.
    DECLARED = 3


@dataclass(eq=False, slots=True)
class Fact:
    """One date or one time of day. A timestamp gives both."""

    node: Node
    weight: Weight
    # The dates that it may be, or that a time may be on, with the likeliest first.
    days: tuple[date, ...] = ()
    # The minutes of the day that a time may be. A date has none.
    minutes: tuple[int, ...] = ()
    has_year: bool = True
    # Set where a time is known on every clock.
    instant: datetime | None = None
    # Whether the value itself says which clock it is on.
    is_absolute: bool = False
    # A time that is not on the reader's clock, which is unknown.
    is_adrift: bool = False
    # A timestamp's other half.
    twin: "Fact | None" = None
    # A weekday's name, which may be of any week.
    is_weekly: bool = False
    # Which end it is of a range that one value holds.
    side: Event | None = None

    @property
    def path(self) -> str:
        return self.node.path or "facts"

    @property
    def event(self) -> Event | None:
        """What its key, or else its parent's, says that it is of."""
        return self.side or next(filter(None, map(event_of_key, reversed(self.node.keys[-2:]))), None)

    @property
    def is_bookkeeping(self) -> bool:
        """Whether it says when a record was made, which a message seldom states."""
        return not _BOOKKEEPING_KEYS.isdisjoint(_key_words(self.node))

    @property
    def record(self) -> str:
        """The path of the object that it dates: `leg`, for both `leg.departs` and `leg.arrival.time`."""
        keys = self.node.keys
        is_one_deeper = len(keys) > 1 and not event_of_key(keys[-1]) and event_of_key(keys[-2])
        parent = self.node.parent
        return parent.rpartition(".")[0] if is_one_deeper and not parent.endswith("]") else parent

    def __str__(self) -> str:
        """For example "appointment is Tuesday 2026-03-17 15:30"."""
        if self.is_weekly:
            return f"{self.path} is {WEEKDAY_NAMES[self.days[0].weekday()]}"
        day, clock = (self.twin, self) if self.minutes else (self, self.twin)
        if clock and clock.is_adrift and clock.instant:
            return f"{self.path} is {clock.instant.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
        parts = [f"{self.path} is"]
        if day:
            parts.append(spelt(day.days[0]) if day.has_year else f"{day.days[0]:%m-%d}")
        if clock:
            parts.append(spelt_time(clock.minutes[0]))
            if clock.instant and clock.is_absolute and clock.minutes[0] != minute_of(clock.instant):
                parts.append("on the reader's clock")
        return " ".join(parts)


def spelt(day: date) -> str:
    return f"{WEEKDAY_NAMES[day.weekday()]} {day}"


def spelt_time(minute: int) -> str:
    return f"{minute // 60 % 24:02}:{minute % 60:02}"


def business_days(first: date, second: date) -> int:
    """Counts the days from Monday to Friday after the earlier date, up to the later."""
    early, late = sorted((first, second))
    weeks, rest = divmod((late - early).days, 7)
    return 5 * weeks + sum((early.weekday() + step) % 7 < SATURDAY for step in range(1, rest + 1))


def minute_of(moment: datetime) -> int:
    return moment.hour * 60 + moment.minute


def name_of(fact: Fact, language: Language) -> Stems:
    """Returns the stems of the words by which a message may name the fact."""
    return _stems_of_keys(fact.node.keys[-2:], language)


@lru_cache(maxsize=4096)
def _stems_of_keys(keys: tuple[str, ...], language: Language) -> Stems:
    return stems_of([word for key in keys for word in key_words(key) if word not in _NO_NAME], language)


def nearest_date(written: Day, near: date) -> date | None:
    """Returns the date with the written parts that is nearest to another, if there is such a date."""
    return min(dates_around(written, near), key=lambda day: abs(day - near), default=None)


def dates_around(written: Day, near: date) -> Iterator[date]:
    """Yields the written date in the years, or if it has no month in the months, around another."""
    if written.month is None:
        months = [divmod(near.year * 12 + near.month - 1 + step, 12) for step in (-1, 0, 1)]
        places = [(year, month + 1) for year, month in months]
    else:
        years = [written.year] if written.year else range(near.year - 1, near.year + 2)
        places = [(year, written.month) for year in years]
    for year, month in places:
        with suppress(ValueError):
            yield date(year, month, written.day)


def passage_in(context: RunContext, text: str) -> Passage:
    """Returns a text of the run with its mentions. It is read once, for the dates and the numbers."""
    passages = context.shared(_passages)
    if text not in passages:
        passages[text] = Passage(text, context.locale)
    return passages[text]


def _passages(_: RunContext) -> dict[str, Passage]:
    return {}


# Every run of an assistant has the same instructions.
read_instructions = lru_cache(maxsize=32)(Passage)
_zones_in_instructions = lru_cache(maxsize=32)(zones_named)


class FactReader:
    """Turns a run's values into facts, on the reader's clock."""

    def __init__(self, context: RunContext, named_zones: Sequence[tzinfo] = ()) -> None:
        """`named_zones` are those that the messages give their times in."""
        self._context = context
        self._named_zones = named_zones
        self._values: dict[int, tuple[Node, list[Fact]]] = {}
        self._declared = {
            _INDEX.sub(r".\1", path): fact.kind for path, fact in context.settings.facts.items() if fact.kind
        }
        self._near = (
            context.now.date() if context.now and context.now.year in YEARS else date(LEAP_YEAR, 7, 1)
        )

    def in_value(self, node: Node) -> list[Fact]:
        """Returns the facts of a value that is a date, a time or a range. A text about one gives none.

        Raises ValueError for a declared fact that cannot be read.
        """
        kind = self._declared_kind(node) if self._declared else None
        if not (kind or _could_say_when(node.value)):
            return []
        # A node may not be hashable, and lives as long as its entry here.
        if (known := self._values.get(id(node))) is None:
            known = self._values[id(node)] = node, self._in_value(node, kind)
        return known[1]

    def _in_value(self, node: Node, kind: FactKind | None) -> list[Fact]:
        facts: list[Fact] = []
        with suppress(ValueError, OverflowError):
            facts = self._read(node, Weight.DECLARED if kind else _weight(node))
        # "9999-12-31" and "0001-01-01" stand for no date.
        facts = [fact for fact in facts if not fact.days or fact.days[0].year in YEARS]
        return _as_declared(facts, node, kind) if kind else facts

    def in_mention(self, node: Node, mention: Mention, weight: Weight) -> Iterator[Fact]:
        """Yields the date and the time of one mention in a given text."""
        side = Event.START if mention.closer else Event.END if mention.opener else None
        day = None
        if mention.date:
            readings = [reading for reading in mention.date.readings if reading.month]
            if days := tuple(filter(None, (nearest_date(reading, self._near) for reading in readings))):
                day = Fact(node, weight, days, has_year=bool(readings[0].year), side=side)
                yield day
        if mention.time:
            clock = Fact(node, weight, day.days if day else (), mention.time.readings, twin=day, side=side)
            if day:
                day.twin = clock
            yield clock

    def in_other_zones(self, clock: Fact, zones: Sequence[tzinfo]) -> Iterator[Fact]:
        """Yields a written time, such as "15:00 ET", as it is on the reader's clock."""
        for zone in zones:
            for minute in clock.minutes[:1]:
                day = clock.days[0] if clock.days else self._near
                instant = datetime.combine(day, time(*divmod(minute, 60)), zone)
                its_day, converted = self._of_instant(
                    clock.node, instant.astimezone(UTC), min(clock.weight, Weight.MENTIONED)
                )
                if clock.days:
                    yield its_day
                else:
                    converted.days, converted.twin = (), None
                yield converted

    def _read(self, node: Node, weight: Weight) -> list[Fact]:
        value = node.value
        if isinstance(value, date | time):
            value = value.isoformat()
        if isinstance(value, int | float):
            return self._of_number(node, value, weight)
        if not isinstance(value, str) or len(value) > _LONGEST_VALUE:
            return []
        text = value.strip()
        if text[:1].isdigit():
            if (iso := _ISO.fullmatch(text)) and not _is_a_window(text):
                if iso["time"]:
                    return self._of_timestamp(node, datetime.fromisoformat(text), weight)
                return [Fact(node, weight, (date.fromisoformat(text),))]
            if clock := _CLOCK.fullmatch(text):
                return self._of_clock(node, int(clock[1]) * 60 + int(clock[2]), weight)
            if (clock := _BARE_CLOCK.fullmatch(text)) and not _TIMED_KEYS.isdisjoint(_key_words(node)):
                return self._of_clock(node, int(clock[1]) * 60 + int(clock[2]), Weight.MENTIONED)
            if month := _MONTH.fullmatch(text):
                first = date(int(month[1]), int(month[2]), 1)
                ends = {
                    Event.START: first,
                    Event.END: first.replace(day=monthrange(first.year, first.month)[1]),
                }
                return [Fact(node, Weight.MENTIONED, (day,), side=side) for side, day in ends.items()]
        return self._of_words(node, text, weight) if _COULD_SAY_WHEN.search(text) else []

    def _of_number(self, node: Node, number: float, weight: Weight) -> list[Fact]:
        if not number >= _SECONDS_SINCE_1970.start:
            return []
        seconds = int(number / 1000 if number >= 1000 * _SECONDS_SINCE_1970.start else number)
        if seconds not in _SECONDS_SINCE_1970:
            return []
        # It may be an id.
        if weight is Weight.VALUE and _TIMED_KEYS.isdisjoint(_key_words(node)):
            weight = Weight.MENTIONED
        return self._of_timestamp(node, datetime.fromtimestamp(seconds, UTC), weight)

    def _of_clock(self, node: Node, minute: int, weight: Weight) -> list[Fact]:
        words = _key_words(node)
        if weight is Weight.VALUE and not _MEASURED_KEYS.isdisjoint(words):
            weight = Weight.MENTIONED
        wall = datetime.combine(self._near, time(*divmod(minute, 60)))
        if "utc" in words:
            clock = self._of_instant(node, wall.replace(tzinfo=UTC), weight)[1]
        else:
            clock = self._of_wall_clock(node, wall, weight)[1]
        clock.days, clock.twin = (), None
        return [clock]

    def _of_words(self, node: Node, text: str, weight: Weight) -> list[Fact]:
        passage = passage_in(self._context, text)
        mentions = [mention for mention in passage.mentions if mention.date or mention.time]
        if not mentions or any(mention.date and not mention.date.is_certain for mention in mentions):
            return []
        rest = text[: mentions[0].start] + text[max(mention.end for mention in mentions) :]
        if weight is not Weight.DECLARED and sum(map(str.isalpha, rest)) > _MOST_OTHER_LETTERS:
            return []
        if weight is Weight.VALUE and passage.is_general(mentions[-1].start, mentions[-1].end):
            return []
        facts = [fact for mention in mentions for fact in self.in_mention(node, mention, weight)]
        clocks = [fact for fact in facts if fact.minutes]
        if passage.zones == (UTC,) and len(clocks) == 1 and clocks[0].twin:
            at = time(*divmod(clocks[0].minutes[0], 60))
            return self._of_timestamp(node, datetime.combine(clocks[0].days[0], at, UTC), weight)
        return facts + [fact for clock in clocks for fact in self.in_other_zones(clock, passage.zones)]

    def _of_timestamp(self, node: Node, moment: datetime, weight: Weight) -> list[Fact]:
        if not moment.tzinfo and "utc" in _key_words(node):
            moment = moment.replace(tzinfo=UTC)
        read = self._of_instant if moment.tzinfo else self._of_wall_clock
        day, clock = read(node, moment, weight)
        # Programs write a plain date as its midnight.
        if moment.time().replace(microsecond=0) in _UNCLOCKED and weight is not Weight.DECLARED:
            day.days = tuple(dict.fromkeys((moment.date(), *day.days)))
            day.twin, clock.weight = None, min(weight, Weight.MENTIONED)
        elif weight is Weight.DECLARED and moment.time() == time(0):
            day.days = tuple(dict.fromkeys((*day.days, moment.date())))
        return [day, clock]

    def _of_instant(self, node: Node, instant: datetime, weight: Weight) -> list[Fact]:
        """An offset other than UTC's is the clock of the place, and is right beside the reader's."""
        context = self._context
        clocks = [instant.astimezone(context.zone)] if context.zone else []
        is_londons = str(node.value).endswith("+00:00") and self._has_other_offsets
        if instant.utcoffset() or is_londons or "local" in _key_words(node):
            clocks.append(instant)
        is_adrift = not clocks
        clocks += [instant.astimezone(zone) for zone in context.zones[:8] if zone is not UTC]
        days = [clock.date() for clock in clocks]
        if is_adrift:
            days += possible_days(instant, context.locale)
        days += [instant.astimezone(zone).date() for zone in self._named_zones]
        facts = _timestamp(node, weight, days, clocks or [instant])
        facts[1].instant, facts[1].is_absolute, facts[1].is_adrift = instant, True, is_adrift
        return facts

    def _of_wall_clock(self, node: Node, wall: datetime, weight: Weight) -> list[Fact]:
        """It is on the reader's clock, unless the run names another that it could be on."""
        zone, others = self._context.zone, self._other_zones
        clocks = [wall]
        if zone:
            clocks += [wall.replace(tzinfo=other).astimezone(zone) for other in others]
        days = [clock.date() for clock in clocks]
        instant = wall.replace(tzinfo=zone) if zone else None
        if instant:
            days += [instant.astimezone(named).date() for named in self._named_zones]
        facts = _timestamp(node, weight, days, clocks)
        facts[1].instant = instant
        facts[1].is_adrift = not zone and (UTC in others or len(self._context.zones) > 1)
        return facts

    @cached_property
    def _has_other_offsets(self) -> bool:
        """Whether the run's timestamps carry their places' offsets, among which "+00:00" is a place's too."""
        values = (node.value for node in self._context.given)
        return any(isinstance(value, str) and len(value) < 40 and _OFFSET.search(value) for value in values)

    @cached_property
    def _other_zones(self) -> Sequence[tzinfo]:
        context = self._context
        named = (*_zones_in_instructions(context.run.instructions or ""), *context.zones)
        return [zone for zone in named if zone != context.zone][:8]

    def _declared_kind(self, node: Node) -> FactKind | None:
        if (
            node.source is not Source.FACTS
            or isinstance(node.value, list | tuple)
            or node.value in (None, "")
        ):
            return None
        return self._declared.get(".".join(node.keys)) or self._declared.get(_INDEX.sub(r".\1", node.path))


def _could_say_when(value: object) -> bool:
    """Rules out at a glance most values that are no date and no time."""
    if isinstance(value, str):
        return len(value) <= _LONGEST_VALUE and _DIGIT.search(value) is not None
    if isinstance(value, int | float):
        return value >= _SECONDS_SINCE_1970.start
    return isinstance(value, date | time)


def _is_a_window(text: str) -> bool:
    """Tells "2027-04-14 07:00-09:00" from a timestamp with its offset."""
    found = _WINDOW.fullmatch(text)
    return found is not None and found["start"] < found["end"]


def _timestamp(node: Node, weight: Weight, days: Sequence[date], clocks: Sequence[datetime]) -> list[Fact]:
    minutes = [minute_of(clock) for clock in clocks]
    if clocks[0].second >= 30:
        minutes += [minute_of(clock + timedelta(minutes=1)) for clock in clocks]
    day = Fact(node, weight, tuple(dict.fromkeys(days)))
    day.twin = Fact(node, weight, day.days, tuple(dict.fromkeys(minutes)), twin=day)
    return [day, day.twin]


def _weight(node: Node) -> Weight:
    if any(key.endswith(("hours", "Hours")) for key in node.keys[-3:]):
        return Weight.MENTIONED
    return Weight.MENTIONED if node.source is Source.INSTRUCTIONS and not node.keys else Weight.VALUE


def _key_words(node: Node) -> tuple[str, ...]:
    return key_words(node.keys[-1]) if node.keys else ()


def _as_declared(facts: Sequence[Fact], node: Node, kind: FactKind) -> list[Fact]:
    """Returns the facts with what the kind leaves out as merely mentioned."""
    days = [fact for fact in facts if not fact.minutes and fact.weight is Weight.DECLARED]
    clocks = [fact for fact in facts if fact.minutes and fact.weight is Weight.DECLARED]
    has_one_day = len(days) == 1 and (len(days[0].days) == 1 or bool(days[0].twin and days[0].twin.instant))
    if (kind is not FactKind.TIME and not has_one_day) or (kind is not FactKind.DATE and not clocks):
        raise ValueError(
            f"facts.{node.path} is {shorten(repr(node.value), 40)}, which is not one clear {kind}; "
            f"record it as {_EXAMPLES[kind]}, or change its kind in the settings"
        )
    if kind is not FactKind.DATETIME:
        for fact in facts:
            fact.twin = None
        for fact in clocks if kind is FactKind.DATE else days:
            fact.weight = Weight.MENTIONED
    return list(facts)
