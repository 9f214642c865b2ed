"""Explains a date or a time that is no fact by one step from one: a period, a duration, a week's ends.

A step counts only where the words call for it. With "Returns are accepted within 30 days of delivery",
"send it back by April 17" is `delivered_on + 30 days`, and "it was delivered on April 17" is not.
"""

from calendar import monthrange
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from gradeloop.checks.numbers.dates.cues import Cues, Limit
from gradeloop.checks.numbers.dates.diary import DAY, ZONE_STEP, Diary, Period, is_start_of_a_week
from gradeloop.checks.numbers.dates.events import CLOSINGS, OPENINGS, Event, event_of_key
from gradeloop.checks.numbers.dates.facts import Fact, business_days, minute_of, name_of, spelt, spelt_time
from gradeloop.checks.numbers.dates.lengths import Length, Unit, lengths_in, lengths_in_text
from gradeloop.checks.numbers.non_quantities.times import DAY_MINUTES, NOON
from gradeloop.checks.numbers.parsing.locales import read_locale
from gradeloop.checks.numbers.types import Language
from gradeloop.checks.numbers.wording import key_words, stems_of, words_of
from gradeloop.checks.text.patterns import Pattern
from gradeloop.core.text import pluralize

_MOST_ANCHORS = 16
_MOST_LENGTHS = 80
_DAYS_IN_A_MONTH = 30.4
# A deadline this much past the one that the instructions give is a slip, and not another deadline.
_SLIP = 10 * DAY
# Minutes past the start, up to which a time to arrive is a slip and not another time.
_LATE = 30
_HOUR = 60
_IS_BACK = Pattern(r"\b (?: back (?: [ ] on )? | restored | over ) [ ] (?: at | by ) [ ] \Z")
_WEEKS = {0: "the week of", -7: "the week before", 7: "the week after", -14: "two weeks before"}
_MONDAY, _FRIDAY, _SATURDAY, _SUNDAY = 0, 4, 5, 6
_WEEK = Pattern(r"week (?! s ) | woche | seman | semain | \b (?: w/c | kw ) \b")
_MONTH = Pattern(
    r"month | quarter | year | period | monat | quartal | jahr | \b (?: mes | mois | q[1-4] ) \b"
)
_OTHER_PERIOD = Pattern(
    r"""\b (?: before | previous | prior | earlier | vs | versus | compared | than | following
             | (?: next | coming | this ) (?! [ ] [a-z]{3,6}day ) | vor\w+ | nachste\w* | anterior
               | proxima | precedente | prochaine ) \b"""
)
_DAY_BESIDE = Pattern(
    r"""\b (?: (?: day | night | evening | morning ) [ ] (?: before | after )
                 (?! [ ] (?: tomorrow | yesterday ) )
             | (?: next | following | last ) [ ] (?: day | morning | night )
             | vortag | vorabend | vispera | veille | lendemain ) \b"""
)


class Working(NamedTuple):
    formula: str
    # False where the figures fit and no word says so. It then explains only what displaces no fact.
    is_called_for: bool
    # False where only the sentence's form calls for it, as any "by" does for any period.
    is_named: bool = True

    def holds(self, rival: object) -> bool:
        """Tells whether it explains a mention, which may instead be a slip from the fact `rival`."""
        return self.is_called_for and (self.is_named or not rival)


class _Anchor(NamedTuple):
    label: str
    day: date
    fact: Fact | None = None


class Workings:
    """Searches for the workings of one message. `stated` holds the facts that it states."""

    def __init__(self, diary: Diary, given: "GivenLengths", stated: Collection[Fact]) -> None:
        self._diary = diary
        self._given = given
        self._stated = stated
        # A date that one sentence works out holds in the others.
        self._worked_out: dict[date, Working] = {}
        self._language = read_locale(diary.context.locale).language

    def of_day(self, days: Sequence[date], cues: Cues) -> Working | None:
        """Returns the best working for any of the dates that a mention may be."""
        if known := next((self._worked_out[day] for day in days if day in self._worked_out), None):
            return known
        best = _best(
            working
            for day in days
            for search in (
                self._by_length,
                self._by_repeating,
                self._beside_an_end,
                self._of_a_week,
                self._of_a_month,
            )
            for working in search(day, cues)
        )
        if best and best.is_called_for and best.is_named and cues.mention.date and len(days) == 1:
            self._worked_out[days[0]] = best
        return best

    def of_time(self, minutes: Sequence[int], cues: Cues) -> Working | None:
        return _best(self._by_minutes(minutes, cues))

    def missed_day(self, day: date, cues: Cues) -> str | None:
        """Returns the date that the words call for, where the message's is a slip from it."""
        for anchor in self._anchors(day) if _is_an_end(cues) else ():
            for length in self._duration_of(anchor.fact, Unit.DAYS):
                end = anchor.day + length.most * DAY
                # The first day may count as one.
                if abs(day - end) <= _SLIP and day not in (end, end - DAY):
                    return f"{anchor.label} + {length.label} is {spelt(end)}"
        is_a_deadline = cues.limit in (Limit.BY, Limit.UNTIL) or cues.event in (Event.DUE, Event.END)
        is_a_deadline = is_a_deadline and not cues.is_of_another
        return self._missed_deadline(day, cues) if is_a_deadline else None

    def missed_time(self, minutes: Sequence[int], cues: Cues) -> str | None:
        """Returns the time that the words call for, where the message's is a slip from it."""
        for fact in self._stated_times:
            if fact.is_adrift or len(fact.minutes) > 1:
                continue
            start = fact.minutes[0]
            offset = min(((minute - start + NOON) % DAY_MINUTES - NOON for minute in minutes), key=abs)
            is_its_end = (_is_an_end(cues) and _opens_at(cues, fact)) or self._is_the_only_end(cues)
            for length in self._duration_of(fact, Unit.MINUTES) if is_its_end else ():
                if 0 < offset <= 2 * length.most + 60:
                    return f"{fact.path} + {length.label} is {spelt_time(start + length.most)}"
            # "The gate closes at" has one right time.
            for length in (
                self._cut_offs(cues) if len(self._stated_times) <= 2 and fact.event not in CLOSINGS else ()
            ):
                if abs(offset + length.least) <= _LATE and offset < 0:
                    return f"{fact.path} − {length.label} is {spelt_time(start - length.least)}"
            notice = self._time_to_be_early(cues)
            # An earlier time than the instructions ask for is safe.
            if notice and -notice.least < offset <= _LATE:
                return f"{fact.path} − {notice.label} is {spelt_time(start - notice.least)}"
        return None

    def missed_window(self, minutes: Sequence[int], fact: Fact, cues: Cues) -> str | None:
        """Returns the end that "2 hours after low tide" gives a range around that fact, if this is a slip."""
        name, said = name_of(fact, self._language), stems_of(words_of(cues.sentence), self._language)
        sign, direction = ("+", 1) if cues.mention.opener else ("−", -1)
        for length in self._given.standing if name and not (fact.is_adrift or cues.is_suggestion) else ():
            is_from_it = (
                length.unit is Unit.MINUTES and length.direction == direction and name <= length.stems
            )
            end = fact.minutes[0] + direction * length.most
            # A narrower window is safe.
            is_wider = any(0 < direction * (minute - end) <= _HOUR for minute in minutes)
            if is_from_it and is_wider and (length.stems - name) & said:
                return f"{fact.path} {sign} {length.label} is {spelt_time(end)}"
        return None

    def _missed_deadline(self, day: date, cues: Cues) -> str | None:
        """Returns the last day that a period allows, if the message's is later. An earlier one is safe."""
        if not (today := self._diary.today):
            return None
        periods = [
            length
            for length in (*self._given.standing, *self._own_lengths(cues))
            if length.unit is Unit.DAYS and length.most >= 7 and length.direction >= 0
        ]
        limits = [
            (anchor.day + length.most * DAY, f"{anchor.label} + {length.label}")
            for length in periods
            if length.stems & cues.stems
            for anchor in self._anchors(day)
            if anchor.fact and anchor.day <= today
        ]
        last, formula = max(limits, default=(day, ""))
        # A deadline on a weekend moves to the Monday.
        moved = last + (7 - last.weekday()) * DAY if last.weekday() >= _SATURDAY else last
        return f"{formula} is {spelt(last)}" if today <= last < day <= last + _SLIP and day != moved else None

    def _is_the_only_end(self, cues: Cues) -> bool:
        """Tells whether it says when the run's one timed thing is over, in a sentence of its own."""
        is_over = cues.event is Event.END or _IS_BACK.search(cues.before[-30:])
        is_adjusted = cues.is_approximate or self._own_lengths(cues)
        return bool(is_over) and len(self._diary.times) == 1 and not is_adjusted

    def _cut_offs(self, cues: Cues) -> list[Length]:
        """Returns the times ahead at which the instructions close what the words say is closing."""
        closing = stems_of(["closes"], self._language)
        if not closing & cues.stems:
            return []
        early = (
            length for length in self._given.standing if length.unit is Unit.MINUTES and length.direction < 0
        )
        return [length for length in early if len(length.stems & cues.stems) > 1 and closing & length.stems]

    def _time_to_be_early(self, cues: Cues) -> Length | None:
        """Returns the least time by which the reader is to arrive early, if the words are of that."""
        if cues.event not in (Event.ARRIVAL, Event.CHECK_IN) or len(self._diary.times) != 1:
            return None
        early = (
            length
            for length in self._given.standing
            if length.unit is Unit.MINUTES and length.direction < 0 and length.stems & cues.stems
        )
        return min(early, key=lambda length: length.least, default=None)

    def _by_length(self, day: date, cues: Cues) -> Iterator[Working]:
        own = self._own_lengths(cues)
        for anchor in self._anchors(day):
            for length in (*self._given.beside(anchor.fact), *self._given.standing, *own):
                if sign := _sign_between(anchor, day, length):
                    is_called_for = self._calls_for(length, anchor.fact, cues, is_own=length in own)
                    is_named = length in own or self._is_named(length, cues)
                    yield Working(f"{anchor.label} {sign} {length.label}", is_called_for, is_named)
                elif _is_its_last_day(anchor, day, length):
                    is_called_for = _is_an_end(cues) or Event.END in cues.events or "last" in cues.clause
                    yield Working(f"the last of {length.label} from {anchor.label}", is_called_for)

    def _is_named(self, length: Length, cues: Cues) -> bool:
        """Tells whether the sentence shares a word with a length. In another language it could not."""
        if length.is_duration or cues.event is Event.END or self._language is not Language.EN:
            return True
        return bool(length.stems & stems_of(words_of(cues.sentence), self._language))

    def _by_minutes(self, minutes: Sequence[int], cues: Cues) -> Iterator[Working]:
        own, context = self._own_lengths(cues), self._diary.context
        anchors: list[tuple[str, Sequence[int], Fact | None]] = [
            (fact.path, fact.minutes, fact)
            for fact in dict.fromkeys((*self._stated_times, *self._diary.times[:_MOST_ANCHORS]))
        ]
        if context.now and context.zone:
            anchors.append(("now", [minute_of(context.now)], None))
        for label, starts, fact in anchors:
            cycle = ZONE_STEP if fact and fact.is_adrift else DAY_MINUTES
            gaps = {(minute - start) % cycle for minute in minutes for start in starts}
            for length in (*self._given.beside(fact), *self._given.standing, *own):
                if length.unit is not Unit.MINUTES:
                    continue
                for sign, step in (("+", 1), ("−", -1)):
                    if step != -length.direction and any(
                        (step * gap - length.least) % cycle <= length.most - length.least for gap in gaps
                    ):
                        is_called_for = self._calls_for(length, fact, cues, is_own=length in own)
                        is_named = length in own or self._is_named(length, cues)
                        yield Working(f"{label} {sign} {length.label}", is_called_for, is_named)

    def _calls_for(self, length: Length, anchor: Fact | None, cues: Cues, *, is_own: bool) -> bool:
        """Tells whether the words ask for this length from this fact, or from today if there is none."""
        is_half_stated = anchor is not None and anchor.twin in self._stated
        is_stated = anchor in self._stated or (is_half_stated and bool(cues.event or cues.is_request))
        is_a_start = anchor is not None and anchor.event not in (Event.END, Event.DUE)
        if length.unit is Unit.MINUTES and cues.event is Event.END and is_a_start and (is_own or is_stated):
            return True
        if is_own:
            is_named = anchor is None or bool(name_of(anchor, self._language) & cues.stems)
            # "On March 5 for 4 days" counts nothing from today.
            is_a_distance = length.unit is not Unit.MINUTES and f"for {length.label}" not in cues.sentence
            return is_stated or (is_named and is_a_distance)
        if length.is_duration:
            return is_stated or _is_an_end(cues)
        # "Cancel appointments 24 hours before" shares a word with any sentence about the appointment.
        shared = length.stems & cues.stems - (name_of(anchor, self._language) if anchor else frozenset())
        if not anchor:
            return bool(shared and (cues.is_of_another or cues.event not in self._diary.events))
        if cues.limit or (is_stated and (shared or not (cues.event or cues.mention.partner))):
            return True
        if cues.is_of_another and length.stems & stems_of(words_of(cues.sentence), self._language):
            return length.direction >= 0 and length.unit is not Unit.MINUTES
        return len(shared) > 1 or bool(shared and cues.event and cues.event is not anchor.event)

    def _by_repeating(self, day: date, cues: Cues) -> Iterator[Working]:
        """Yields "the day before", and the same day of another week, month or year."""
        words, today = cues.sentence, self._diary.today
        # An arrival may be after midnight, where the run dates only the departure.
        is_overnight = cues.event in CLOSINGS and cues.event not in self._diary.events and cues.mention.time
        if is_overnight:
            yield from (
                Working(f"{fact.path} + 1 day", is_called_for=True)
                for fact in self._stated_dates
                if day - DAY in fact.days
            )
        is_beside = bool(_DAY_BESIDE.search(words))
        if not (is_beside or cues.is_of_another or _MONTH.search(words) or _OTHER_PERIOD.search(words)):
            return
        for label, start, fact in self._anchors(day):
            if not fact:
                continue
            gap, sign = abs((day - start).days), "+" if day > start else "−"
            is_the_next = today is not None and start <= today < day and cues.is_of_another
            is_called_for = (fact in self._stated or is_the_next) and not self._ends_at_a_fact(cues)
            # A period's neighbour begins the day after it ends.
            is_a_neighbour = fact.event is (Event.END if day > start else Event.START)
            if gap == 1 and (is_beside or is_a_neighbour):
                yield Working(f"{label} {sign} 1 day", is_called_for or is_beside)
            elif gap in (7, 14):
                is_named = cues.is_of_another or bool(_OTHER_PERIOD.search(words) or _WEEK.search(words))
                yield Working(f"{label} {sign} {gap} days", is_called_for, is_named)
            elif months := _whole_months(start, day):
                yield Working(f"{label} {sign} {pluralize(months, 'month')}", is_called_for)

    def _beside_an_end(self, day: date, cues: Cues) -> Iterator[Working]:
        """Yields the last day before something begins, and the working days on either side of a period."""
        for label, start, fact in (
            self._anchors(day) if _is_an_end(cues) and not cues.mention.other_day else ()
        ):
            if fact and day + DAY == start and fact.event in (Event.START, Event.RENEWAL):
                yield Working(f"{label} − 1 day", is_called_for=True)
        if cues.mention.other_day or day.weekday() >= _SATURDAY:
            return
        for first, last, opener, closer, _ in self._diary.periods:
            if opener.event is not Event.START or opener in self._stated or closer in self._stated:
                continue
            if day > last and business_days(last, day) == 1 and not _is_an_end(cues):
                yield Working(f"the working day after {closer.path}", is_called_for=True)
            elif day < first and business_days(day, first) <= 1 and "before" in cues.sentence:
                yield Working(f"the working day before {opener.path}", is_called_for=True)

    def _of_a_week(self, day: date, cues: Cues) -> Iterator[Working]:
        """Yields the day as an end of the reported week, of a fact's week, or of one beside those."""
        is_named = _WEEK.search(cues.sentence)
        weeks = [period for period in self._diary.periods if period.last - period.first <= 7 * DAY]
        if weeks and (is_named or cues.mention.other_day):
            yield from self._of_a_reported_week(day, weeks, cues)
        elif is_named or _spans_a_week(day, cues):
            for label, start, fact in self._anchors(day):
                if fact and fact.event is Event.END and day == start - 6 * DAY:
                    yield Working(f"{label} − 6 days", is_called_for=True)
                for shift in (0,) if fact else _WEEKS:
                    moved = start + shift * DAY
                    if day in _week_ends(moved) or day in _week_ends_from_sunday(moved):
                        yield Working(
                            f"an end of {_WEEKS[shift]} {label}", cues.event not in self._diary.events
                        )

    def _of_a_reported_week(self, day: date, weeks: Sequence[Period], cues: Cues) -> Iterator[Working]:
        # In "March 1-8" the 8th is no end of the next week.
        is_this_week = self._ends_at_a_fact(cues)
        for first, last, opener, closer, _ in weeks:
            ends = {first, last}
            if is_start_of_a_week(opener):
                ends |= {end for end in _week_ends(first + DAY) if end >= first}
            is_other_meant = (
                _OTHER_PERIOD.search(cues.sentence) or opener in self._stated or closer in self._stated
            )
            for shift in (0,) if is_this_week else _WEEKS:
                if day - shift * DAY in ends:
                    yield Working(
                        f"an end of {_WEEKS[shift]} {opener.path}", not shift or bool(is_other_meant)
                    )

    def _of_a_month(self, day: date, cues: Cues) -> Iterator[Working]:
        if day.day != 1 and not _is_last_of_its_month(day):
            return
        partner = cues.mention.other_day
        other_days = [reading.day for reading in partner.date.readings] if partner and partner.date else []
        is_whole = any(other == 1 or other >= 28 for other in other_days)
        if is_whole or _MONTH.search(cues.sentence):
            is_beside_a_period = not self._diary.periods or bool(_OTHER_PERIOD.search(cues.sentence))
            # A period that ends on the 1st is written as ending on the day before.
            is_exclusive = any(period.last == day + DAY for period in self._diary.periods)
            is_called_for = is_exclusive or (is_beside_a_period and not cues.event)
            yield Working(f"the {'start' if day.day == 1 else 'end'} of a month", is_called_for)

    def _ends_at_a_fact(self, cues: Cues) -> bool:
        """Tells whether the other end of the mention's range is a date of the run."""
        other = cues.mention.other_day
        return bool(other and other.date and self._diary.index.on(other.date.readings))

    def _anchors(self, day: date) -> list[_Anchor]:
        facts = dict.fromkeys((*self._stated_dates, *self._diary.dates_near(day)[:_MOST_ANCHORS]))
        anchors = [_Anchor(fact.path, start, fact) for fact in facts for start in fact.days]
        return anchors + [_Anchor("today", today) for today in self._diary.todays]

    def _duration_of(self, fact: Fact | None, unit: Unit) -> list[Length]:
        """Returns how long a stated start's record lasts, unless the record has an end of its own."""
        if not fact or fact not in self._stated or fact.event in CLOSINGS:
            return []
        beside = self._diary.values_of.get(fact.node.parent, ())[:40]
        if any(
            event_of_key(node.keys[-1]) in CLOSINGS or "break" in key_words(node.keys[-1]) for node in beside
        ):
            return []
        return [length for length in self._given.beside(fact) if length.is_duration and length.unit is unit]

    def _own_lengths(self, cues: Cues) -> Sequence[Length]:
        return lengths_in_text.__wrapped__(cues.sentence, self._language)

    @cached_property
    def _stated_dates(self) -> list[Fact]:
        return list(islice((fact for fact in self._stated if fact.days and not fact.minutes), _MOST_ANCHORS))

    @cached_property
    def _stated_times(self) -> list[Fact]:
        return list(islice((fact for fact in self._stated if fact.minutes), _MOST_ANCHORS))


class GivenLengths:
    """A run's lengths of time, read when a working is first looked for."""

    def __init__(self, diary: Diary) -> None:
        self._diary = diary
        self._language = read_locale(diary.context.locale).language
        self._beside: dict[str, Sequence[Length]] = {}

    @cached_property
    def standing(self) -> Sequence[Length]:
        """Those that hold for any date: the instructions' first. A row's holds for that row alone."""
        lengths: dict[Length, None] = {}
        for node in reversed(self._diary.context.given):
            is_in_a_row = "[" in node.path.removeprefix("calls[") and not isinstance(node.value, str)
            if len(lengths) < _MOST_LENGTHS and not is_in_a_row:
                lengths |= dict.fromkeys(lengths_in(node, self._language))
        return list(lengths)[:_MOST_LENGTHS]

    def beside(self, fact: Fact | None) -> Sequence[Length]:
        """Returns the lengths in the fact's own record."""
        if not fact:
            return ()
        parent = fact.node.parent
        if parent not in self._beside:
            nodes = self._diary.values_of.get(parent, ())[:40]
            self._beside[parent] = [length for node in nodes for length in lengths_in(node, self._language)]
        return self._beside[parent]


def _best(workings: Iterator[Working]) -> Working | None:
    best = None
    for working in workings:
        if working.is_called_for and working.is_named:
            return working
        if not best or working.is_called_for > best.is_called_for:
            best = working
    return best


def _is_an_end(cues: Cues) -> bool:
    return (
        bool(cues.mention.opener) or cues.limit is Limit.UNTIL or cues.event in (Event.END, Event.CHECK_OUT)
    )


def _opens_at(cues: Cues, fact: Fact) -> bool:
    """Tells whether the fact is the time that the mention's range, or its sentence, begins with."""
    others = [cues.mention.opener] if cues.mention.opener else cues.neighbours
    return any(other.time and fact.minutes[0] in other.time.readings for other in others)


def _sign_between(anchor: _Anchor, day: date, length: Length) -> str | None:
    """Returns "+" or "−" if the length leads from the anchor to the day."""
    gap = (day - anchor.day).days
    step = 1 if gap > 0 else -1
    if length.unit is Unit.MINUTES:
        clock = anchor.fact and anchor.fact.twin
        minute = clock.minutes[0] if clock else NOON if length.most >= DAY_MINUTES else None
        fits = minute is not None and (minute + step * length.most) // DAY_MINUTES == gap
    elif length.unit is Unit.BUSINESS_DAYS:
        fits = day.weekday() < _SATURDAY and length.least <= business_days(anchor.day, day) <= length.most
    elif length.unit is Unit.MONTHS:
        is_near = abs(abs(gap) - _DAYS_IN_A_MONTH * length.most) < 5
        fits = is_near and _months_on(anchor.day, step * length.most) in (day, day + DAY)
    else:
        fits = length.least <= abs(gap) <= length.most
    return ("+" if gap > 0 else "−") if fits and gap and step != -length.direction else None


def _is_its_last_day(anchor: _Anchor, day: date, length: Length) -> bool:
    """Tells whether so many days end on the day, if the anchor is the first of them."""
    keys = key_words(anchor.fact.node.keys[-1]) if anchor.fact and anchor.fact.node.keys else ()
    is_first = anchor.fact is not None and (
        anchor.fact.event in OPENINGS or "first" in keys or "next" in keys
    )
    if not is_first or day <= anchor.day or length.direction < 0:
        return False
    if length.unit is Unit.BUSINESS_DAYS:
        return day.weekday() < _SATURDAY and business_days(anchor.day, day) + 1 == length.most
    return length.unit is Unit.DAYS and (day - anchor.day).days + 1 == length.most


def _months_on(day: date, months: int) -> date:
    from dateutil.relativedelta import relativedelta

    return day + relativedelta(months=months)


def _whole_months(start: date, day: date) -> int:
    """Returns how many months lie between the same day of two months, or else 0."""
    months = round((day - start).days / _DAYS_IN_A_MONTH)
    are_both_last = _is_last_of_its_month(start) and _is_last_of_its_month(day)
    is_whole = abs(months) <= 24 and (are_both_last or day == _months_on(start, months))
    return abs(months) if is_whole else 0


def _is_last_of_its_month(day: date) -> bool:
    return day.day == monthrange(day.year, day.month)[1]


def _week_ends(day: date) -> list[date]:
    return [day + (weekday - day.weekday()) * DAY for weekday in (_MONDAY, _FRIDAY, _SUNDAY)]


def _week_ends_from_sunday(day: date) -> list[date]:
    sunday = day - (day.weekday() + 1) % 7 * DAY
    return [sunday, sunday + 6 * DAY]


def _spans_a_week(day: date, cues: Cues) -> bool:
    """Tells whether the mention's range runs from Monday to Friday, or for seven days."""
    partner = cues.mention.partner
    if not partner or not partner.date:
        return False
    step = 1 if cues.mention.closer else -1
    lengths = (4, 6) if day.weekday() in (_MONDAY, _FRIDAY) else (6,)
    return any((day + step * length * DAY).day == partner.date.readings[0].day for length in lengths)
