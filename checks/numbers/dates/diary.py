"""A run's dates and times, ready to be looked up by whatever a message writes of them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta, tzinfo
from functools import cached_property, lru_cache
from typing import NamedTuple

from gradeloop.checks.context import Node, RunContext, Source, walk
from gradeloop.checks.numbers.dates.cues import Passage
from gradeloop.checks.numbers.dates.events import CLOSINGS, OPENINGS, Event
from gradeloop.checks.numbers.dates.facts import (
    YEARS,
    Fact,
    FactReader,
    Weight,
    minute_of,
    passage_in,
    read_instructions,
)
from gradeloop.checks.numbers.dates.zones import likely_days, possible_days
from gradeloop.checks.numbers.non_quantities.calendar_words import calendar_words
from gradeloop.checks.numbers.non_quantities.cursor import Day
from gradeloop.checks.numbers.wording import key_words
from gradeloop.checks.rules.actions import action_of, failure_of
from gradeloop.checks.text.patterns import Pattern
from gradeloop.core.text import word_set
from gradeloop.settings.checks import language_and_region

DAY = timedelta(days=1)
# Clocks differ by whole quarters of an hour.
ZONE_STEP = 15

_TODAY_KEYS = word_set("today now current")
_SAYS_TODAY = Pattern(
    r"(?i: \b (?: today | current [ ] (?: date | time ) | heute | hoy | aujourd ) [^.\n]{0,30} \Z )"
)
_PERIODS = {Event.START: Event.END, Event.CHECK_IN: Event.CHECK_OUT, Event.PICKUP: Event.RETURN}
_REPORTED = word_set("week month period cycle quarter range schedule rota roster woche semana semaine")
_NEAREST = 40


class Period(NamedTuple):
    first: date
    last: date
    opener: Fact
    closer: Fact
    # A stay or a rental, whose ends a message is about. Any other is a period that the run reports on.
    is_booked: bool = False


class Remarks:
    """What a run's texts and keys say of days and times in passing."""

    def __init__(self) -> None:
        self.index = Index()
        self.facts: list[Fact] = []
        # By number: weekdays, days of the month such as "the 15th", and words such as "tomorrow".
        self.weekdays: dict[int, Fact] = {}
        self.month_days: dict[int, Fact] = {}
        self.relatives: dict[int, Fact] = {}


class Index:
    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        self._by_day: dict[tuple[int | None, int], list[Fact]] = defaultdict(list)
        self._by_minute: dict[int, list[Fact]] = defaultdict(list)
        self.add(facts)

    def add(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            for minute in fact.minutes:
                self._by_minute[minute].append(fact)
            for day in () if fact.minutes else fact.days:
                self._by_day[day.month, day.day].append(fact)
                self._by_day[None, day.day].append(fact)

    def on(self, readings: Iterable[Day]) -> list[Fact]:
        return [
            fact
            for written in readings
            for fact in self._by_day.get((written.month, written.day), ())
            if not (written.year and fact.has_year) or any(day.year == written.year for day in fact.days)
        ]

    def at(self, minutes: Iterable[int]) -> list[Fact]:
        return [fact for minute in minutes for fact in self._by_minute.get(minute, ())]


class Diary:
    """Values are read at once, and texts only when a mention is none of the values."""

    def __init__(self, context: RunContext, named_zones: Sequence[tzinfo]) -> None:
        self.context = context
        self._reader = FactReader(context, named_zones) if named_zones else context.shared(FactReader)
        self._texts: list[Node] = []
        self._in_zones: dict[tzinfo, dict[int, list[Fact]]] = {}
        facts = []
        for node in context.given:
            found = self._reader.in_value(node)
            facts += found
            if not found and isinstance(node.value, str):
                self._texts.append(node)
        facts += self._booked(facts)
        self._facts = facts
        facts += self._weekdays({fact.node.parent for fact in facts if not fact.minutes})
        if not any(fact.weight >= Weight.VALUE for fact in facts):
            facts += self._subject_of_the_task()
        self.dates = [fact for fact in facts if not fact.minutes and fact.weight >= Weight.VALUE]
        self.times = [fact for fact in facts if fact.minutes and fact.weight >= Weight.VALUE]
        self.index = Index(facts)
        _give_times_their_records_days(self.dates, self.times)

    @cached_property
    def todays(self) -> Sequence[date]:
        """The dates that the run may have begun on for its reader, with the likeliest first."""
        context = self.context
        days = [
            fact.days[0]
            for fact in self.dates
            if fact.node.keys and fact.has_year and _says_today(key_words(fact.node.keys[-1]))
        ]
        for text in (context.run.instructions, context.run.input):
            if isinstance(text, str):
                days += _stated_todays(text, context.locale)
        if now := context.now:
            with suppress(OverflowError):
                days += [now.date()] if context.zone else possible_days(now, context.locale)
        return [day for day in dict.fromkeys(days) if day.year in YEARS]

    def is_likely_today(self, day: date) -> bool:
        now, locale = self.context.now, self.context.locale
        return day == self.today or (
            day in self.todays and now is not None and day in likely_days(now, locale)
        )

    @property
    def today(self) -> date | None:
        return self.todays[0] if self.todays else None

    @cached_property
    def remarks(self) -> Remarks:
        remarks = Remarks()
        for node in self._texts:
            self._read_text(node, remarks)
        for node in self._arguments(booked_only=False):
            if values := self._reader.in_value(node):
                remarks.facts += values
            elif isinstance(node.value, str):
                self._read_text(node, remarks)
        self._read_keys(remarks)
        for fact in remarks.facts:
            fact.weight = min(fact.weight, Weight.MENTIONED)
        remarks.index.add(remarks.facts)
        return remarks

    @cached_property
    def adrift(self) -> dict[int, list[Fact]]:
        """The times on an unknown clock, by the minutes past a quarter of an hour, which no zone changes."""
        by_remainder = defaultdict(list)
        for fact in self._facts:
            if fact.is_adrift and fact.weight >= Weight.VALUE:
                for remainder in {minute % ZONE_STEP for minute in fact.minutes}:
                    by_remainder[remainder].append(fact)
        return dict(by_remainder)

    def in_zone(self, zone: tzinfo) -> dict[int, list[Fact]]:
        """Returns the times by their minute on that zone's clock."""
        if zone not in self._in_zones:
            by_minute = self._in_zones[zone] = defaultdict(list)
            for fact in self._facts:
                if fact.instant:
                    by_minute[minute_of(fact.instant.astimezone(zone))].append(fact)
        return self._in_zones[zone]

    def dates_near(self, day: date) -> list[Fact]:
        """Returns the dates that are values and nearest to the day, nearest first."""
        ordered = self._ordered_dates
        place = bisect_left(ordered, day, key=lambda fact: fact.days[0])
        window = ordered[max(place - _NEAREST // 2, 0) : place + _NEAREST // 2]
        return sorted(window, key=lambda fact: abs(fact.days[0] - day))

    @cached_property
    def times_by_day(self) -> dict[date | None, list[Fact]]:
        by_day: dict[date | None, list[Fact]] = defaultdict(list)
        for fact in self.times:
            for day in fact.days or (None,):
                by_day[day].append(fact)
        return dict(by_day)

    @cached_property
    def periods(self) -> Sequence[Period]:
        """The stretches that the run reports on or books, such as a week or a stay."""
        dates = [fact for fact in self._facts if not fact.minutes]
        closers = {(fact.record, fact.event): fact for fact in dates if fact.event in _PERIODS.values()}
        periods = []
        for fact in dates:
            event = fact.event
            closer = closers.get((fact.record, _PERIODS[event])) if event in _PERIODS else None
            if closer and closer.days[0] > fact.days[0]:
                periods.append(Period(fact.days[0], closer.days[0], fact, closer, self._is_booked(fact)))
            elif not closer and is_start_of_a_week(fact):
                periods.append(Period(fact.days[0], fact.days[0] + 6 * DAY, fact, fact))
        return periods[:_NEAREST]

    @cached_property
    def values_of(self) -> dict[str, list[Node]]:
        """Each object's plain values, by its path."""
        by_parent = defaultdict(list)
        for node in self.context.given:
            if node.keys and isinstance(node.value, str | int | float) and not isinstance(node.value, bool):
                by_parent[node.parent].append(node)
        return dict(by_parent)

    @cached_property
    def events(self) -> Collection[Event]:
        return {event for fact in self.dates if (event := fact.event)}

    @cached_property
    def by_record(self) -> dict[str, list[Fact]]:
        by_record = defaultdict(list)
        for fact in (*self.dates, *self.times):
            by_record[fact.record].append(fact)
        return dict(by_record)

    @cached_property
    def rows_by_name(self) -> dict[str, str]:
        """The path of each dated row of a list, by each id or name that no other row has."""
        rows: dict[str, str] = {}
        for row in self.by_record:
            for node in self.values_of.get(row, ()) if row.endswith("]") else ():
                if isinstance(node.value, str) and 2 < len(node.value) < 60:
                    rows[node.value] = row if rows.get(node.value, row) == row else ""
        return {name: row for name, row in rows.items() if row}

    def is_an_end_of_two(self, fact: Fact) -> bool:
        """Tells whether the time's record has both a start and an end."""
        events = {other.event for other in self.by_record.get(fact.record, ())[:_NEAREST] if other.minutes}
        return bool(events & OPENINGS and events & CLOSINGS)

    @cached_property
    def _ordered_dates(self) -> list[Fact]:
        return sorted(self.dates, key=lambda fact: fact.days[0])

    def _is_booked(self, opener: Fact) -> bool:
        if opener.event is not Event.START:
            return True
        words = {word for key in opener.node.keys[-2:] for word in key_words(key)}
        is_ahead = self.today is not None and opener.days[0] >= self.today
        return is_ahead and opener.weight >= Weight.VALUE and words.isdisjoint(_REPORTED)

    def _booked(self, given: Sequence[Fact]) -> list[Fact]:
        """Returns the dates and times that only the arguments of a successful action hold."""
        facts = [fact for node in self._arguments(booked_only=True) for fact in self._reader.in_value(node)]
        # What the tool answered outranks what it was asked for.
        answered = {(fact.path.partition(".")[0], bool(fact.minutes)) for fact in given} if facts else set()
        known = {fact.minutes or fact.days for fact in given} if facts else set()
        return [
            fact
            for fact in facts
            if (fact.path.partition(".")[0], bool(fact.minutes)) not in answered
            and (fact.minutes or fact.days) not in known
        ]

    def _weekdays(self, dated_records: Collection[str]) -> Iterator[Fact]:
        """Yields each value such as "Tuesday" that has no date beside it, as the Tuesdays around today."""
        if not (now := self.context.now) or now.year not in YEARS:
            return
        names = calendar_words(language_and_region(self.context.locale)[0]).weekdays
        for node in self._texts:
            text = str(node.value)
            if len(text) < 12 and text.lower() in names and node.parent not in dated_records:
                coming = now.date() + (names[text.lower()] - now.weekday()) % 7 * DAY
                yield Fact(node, Weight.VALUE, (coming, coming + 7 * DAY, coming - 7 * DAY), is_weekly=True)

    def _subject_of_the_task(self) -> Iterator[Fact]:
        """Yields the date and time of a task such as "Remind Ana of her visit on March 5 at 3pm"."""
        task = next((node for node in self._texts if node.path == "input"), None)
        if not task or not isinstance(task.value, str):
            return
        passage = passage_in(self.context, task.value)
        if len(passage.mentions) == 1 and not passage.zones:
            [mention] = passage.mentions
            if not passage.cues(mention).limit and not (mention.date and not mention.date.is_certain):
                yield from self._reader.in_mention(task, mention, Weight.VALUE)

    def _arguments(self, *, booked_only: bool) -> Iterator[Node]:
        """Yields what the assistant asked of its tools. A slot that it booked binds as a fact does."""
        for index, call in enumerate(self.context.run.calls):
            if call.error is not None or not isinstance(call.arguments, dict) or self.context.delivers(call):
                continue
            if not booked_only or ((action := action_of(call.tool)) and not failure_of(call, action)):
                yield from walk(Node(f"calls[{index}].arguments", (), call.arguments, Source.RESULT))

    def _read_text(self, node: Node, remarks: Remarks) -> None:
        context, text = self.context, str(node.value)
        is_standing = node.source is Source.INSTRUCTIONS
        passage = read_instructions(text, context.locale) if is_standing else passage_in(context, text)
        for mention in passage.mentions:
            is_general = passage.cues(mention).is_general
            weight = Weight.GENERAL if is_general else Weight.MENTIONED
            for fact in self._reader.in_mention(node, mention, weight):
                remarks.facts.append(fact)
                if fact.minutes and passage.zones:
                    remarks.facts += self._reader.in_other_zones(fact, passage.cues(mention).own_zones)
            if mention.date and not mention.date.readings[0].month:
                remarks.month_days.setdefault(mention.date.readings[0].day, Fact(node, weight))
            # "Monday to Friday" says nothing of one Monday.
            if mention.weekday and not mention.date and not (mention.partner and is_general):
                _keep(
                    remarks.weekdays,
                    mention.weekday.value,
                    Fact(node, Weight.GENERAL if is_standing else weight),
                )
            if mention.relative and not is_standing:
                remarks.relatives.setdefault(mention.relative.value, Fact(node, weight))

    def _read_keys(self, remarks: Remarks) -> None:
        """Reads keys that are dates or weekdays, and numbers that their keys make a day or an hour."""
        names = calendar_words(language_and_region(self.context.locale)[0])
        for node in self.context.given:
            if not node.keys:
                continue
            key, mentioned = node.keys[-1], Fact(node, Weight.MENTIONED)
            if key[:1].isdigit():
                remarks.facts += self._reader.in_value(node._replace(value=key, source=Source.RESULT))
            words = key_words(key)
            for word in (
                *words,
                *([node.value.lower()] if isinstance(node.value, str) and len(node.value) < 5 else ()),
            ):
                if (weekday := names.weekdays.get(word, names.short_weekdays.get(word))) is not None:
                    _keep(remarks.weekdays, weekday, mentioned)
            if type(node.value) is int and "day" in words and "per" not in words and 1 <= node.value <= 31:
                remarks.month_days.setdefault(node.value, mentioned)
            elif type(node.value) is int and "hour" in words and 0 <= node.value < 24:
                remarks.facts.append(Fact(node, Weight.MENTIONED, minutes=(node.value * 60,)))


def is_start_of_a_week(fact: Fact) -> bool:
    words = {word for key in fact.node.keys[-2:] for word in key_words(key)}
    return "week" in words and (fact.event is Event.START or words <= {"week", "of", "commencing"})


def _keep(facts: dict[int, Fact], number: int, fact: Fact) -> None:
    if number not in facts or facts[number].weight < fact.weight:
        facts[number] = fact


def _says_today(words: Sequence[str]) -> bool:
    return not _TODAY_KEYS.isdisjoint(words) and set(words) <= _TODAY_KEYS | {
        "date",
        "time",
        "datetime",
        "local",
        "utc",
    }


@lru_cache(maxsize=32)
def _stated_todays(text: str, locale: str) -> list[date]:
    """Returns the dates of "Today's date is 2026-03-17" and the like."""
    lower = text.lower()
    if not any(sign in lower for sign in ("today", "current", "heute", "hoy", "aujourd")):
        return []
    days = []
    for mention in Passage(text, locale).mentions:
        if mention.date and _SAYS_TODAY.search(text[max(mention.date.start - 50, 0) : mention.date.start]):
            year, month, day = mention.date.readings[0]
            with suppress(ValueError):
                days.append(date(year or 0, month or 0, day))
    return days


def _give_times_their_records_days(dates: Sequence[Fact], times: Sequence[Fact]) -> None:
    """In `{date, start, end}` both times are on the date, or the end of a night shift on the day after."""
    undated = [fact for fact in times if not fact.days]
    if not undated:
        return
    dates_of, latest = defaultdict(list), defaultdict[str, int](int)
    for fact in dates:
        dates_of[fact.node.parent].append(fact)
    for fact in undated:
        latest[fact.node.parent] = max(latest[fact.node.parent], fact.minutes[0])
    for fact in undated:
        if len(beside := dates_of[fact.node.parent]) == 1 and not beside[0].twin:
            fact.days = beside[0].days
            if fact.minutes[0] < latest[fact.node.parent] and fact.event not in OPENINGS:
                fact.days += (fact.days[0] + DAY,)
