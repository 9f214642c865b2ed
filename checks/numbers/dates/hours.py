"""Holds a message's opening hours and fixed times to those of the instructions.

With "We open Mon-Fri 9am-7pm and Sat 9am-4pm. Check-out is by 11:00", on a Friday:

    We are open until 7pm tomorrow.     wrong: that is the end of another day's hours
    Check-out is by 12:00.              wrong: the same event, at a time that the run does not have
    Come in at 3pm.                     no statement of hours
"""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import cached_property, lru_cache
from typing import NamedTuple

from gradeloop.checks.numbers.dates.cues import Cues, Limit, Passage
from gradeloop.checks.numbers.dates.diary import Diary
from gradeloop.checks.numbers.dates.events import Event
from gradeloop.checks.numbers.dates.facts import WEEKDAY_NAMES, read_instructions, spelt_time
from gradeloop.checks.numbers.non_quantities.calendar_words import (
    SHORT_WEEKDAY,
    WEEKDAY,
    WEEKDAY_RANGE,
    calendar_words,
)
from gradeloop.checks.numbers.non_quantities.cursor import pattern
from gradeloop.checks.numbers.wording import Stems, stems_of, words_of
from gradeloop.checks.text.patterns import Pattern
from gradeloop.core.text import word_set

_DAYS = rf"""
    \b(?:(?P<range>{WEEKDAY_RANGE})|(?P<weekdays>weekdays)|(?:{WEEKDAY}s?|(?-i:(?=[A-Z])){SHORT_WEEKDAY})\b)
"""
_NAME = Pattern(r"[^\W\d_]++")
# The words straight before a time that make it a statement of hours.
_OPENS = Pattern(
    r"""(?i: \b (?: (?:re)?opens? | abr\w++ | öffne[nt] | ouvr\w++ ) (?: [ ] \w++ ){0,3}? [ ] (?: at
        | from | las | um | à ) [ ] \Z )"""
)
_CLOSES = Pattern(
    r"""(?i: \b (?: (?: closes? | shuts? | cerramos | cierra | schlie\w++
        | ferm\w++ ) (?: [ ] \w++ ){0,3}? [ ]
                    (?: at | las | um | à )
                  | (?: open | here | there | served | available ) (?: [ ] \w++ ){0,2}? [ ] (?: until
                    | till ) ) [ ] \Z )"""
)
_SPANS = Pattern(
    r"""(?i: \b (?: open | opens | served | available | here | hours | abierto | abrimos | servi
        | ouverte? | geöffnet )
        \b [^.!?\n]{0,40} \Z )"""
)
_FIXED_EVENTS = (Event.CHECK_IN, Event.CHECK_OUT)
_EXCEPTION = Pattern(r"\b (?: late | later | early | earlier | extended | special\w*+ | exception\w*+ ) \b")
_NAMES_NOTHING = word_set(
    """we our is are re the on at from to and until till open opens close closes hours here there today
    tomorrow"""
)
# A time further off than this, in minutes, is of something else.
_SLIP = 180
_MOST_ROWS = 60


class _Row(NamedTuple):
    """One time that the instructions fix."""

    minutes: tuple[int, ...]
    # START or END for the two ends of a range.
    event: Event | None
    # Monday is 0. Empty where no day is named.
    weekdays: frozenset[int]
    # The words that lead to it in its sentence.
    stems: Stems
    # Where its sentence begins. The rows of one sentence are one timetable.
    sentence: int


class Hours:
    """The times that one run's instructions fix."""

    def __init__(self, diary: Diary) -> None:
        self._diary = diary

    def of_another_day(self, minutes: Sequence[int], days: Collection[date], cues: Cues) -> str | None:
        """Returns the day's own hour, where the message gives that of another day in the same timetable."""
        weekdays = {day.weekday() for day in days}
        if not weekdays or not (rows := self._rows_meant(cues)):
            return None
        matching = [row for row in rows if not set(minutes).isdisjoint(row.minutes)]
        if not matching or any(not row.weekdays or row.weekdays & weekdays for row in matching):
            return None
        others = (row for row in rows if row.sentence == matching[0].sentence and row.weekdays >= weekdays)
        if row := next(others, None):
            return f"the instructions give {spelt_time(row.minutes[0])} for {WEEKDAY_NAMES[min(weekdays)]}"
        return None

    def displaced(self, minutes: Sequence[int], cues: Cues) -> str | None:
        """Returns the instructions' hour, where the message gives one near it that the run does not have."""
        if not (rows := self._rows_meant(cues)):
            return None
        written = {minute for other in cues.neighbours if other.time for minute in other.time.readings}
        partner = cues.mention.partner
        is_anchored = bool(partner and partner.time and self._diary.remarks.index.at(partner.time.readings))
        # Hours of "our office" may be any, where the words name something that the instructions do not.
        subject = stems_of(
            _telling(cues.passage.text[cues.start : cues.mention.start]), cues.passage.language
        )
        for row in rows:
            is_near = any(abs(minute - fixed) <= _SLIP for minute in minutes for fixed in row.minutes)
            is_the_same_thing = is_anchored or not subject or row.stems & subject or row.event is cues.event
            if is_near and is_the_same_thing and written.isdisjoint(row.minutes):
                return f"the instructions give {spelt_time(row.minutes[0])}"
        return None

    def _rows_meant(self, cues: Cues) -> list[_Row]:
        """Returns the rows for the end, or the event, that the words state."""
        if not self._rows:
            return []
        event = _side_stated(cues) or (cues.event if cues.event in _FIXED_EVENTS else None)
        if not event or cues.is_suggestion or cues.is_own_plan or _EXCEPTION.search(cues.sentence):
            return []
        return [row for row in self._rows if row.event is event]

    @cached_property
    def _rows(self) -> Sequence[_Row]:
        context = self._diary.context
        return _rows_in(context.run.instructions or "", context.locale)


def _side_stated(cues: Cues) -> Event | None:
    mention = cues.mention
    first = mention.opener or mention
    lead = cues.passage.text[cues.start : (first.time or first).start]
    if mention.partner and mention.partner.time:
        is_stated = cues.is_general or _SPANS.search(lead)
        return (Event.END if mention.opener else Event.START) if is_stated else None
    return Event.END if _CLOSES.search(lead[-60:]) else Event.START if _OPENS.search(lead[-60:]) else None


@lru_cache(maxsize=32)
def _rows_in(instructions: str, locale: str) -> Sequence[_Row]:
    return list(_read_rows(read_instructions(instructions, locale)))[:_MOST_ROWS]


def _read_rows(passage: Passage) -> Iterator[_Row]:
    previous_end = 0
    for mention in passage.mentions:
        if not mention.time or mention.date or mention.opener:
            continue
        cues, closer = passage.cues(mention), mention.closer
        stems = stems_of(_telling(passage.text[cues.start : mention.start]), passage.language)
        if closer and closer.time:
            weekdays = _weekdays_in(passage.text[max(previous_end, cues.start) : mention.time.start])
            yield _Row(mention.time.readings, Event.START, weekdays, stems, cues.start)
            yield _Row(closer.time.readings, Event.END, weekdays, stems, cues.start)
        elif cues.event in _FIXED_EVENTS and cues.limit is not Limit.UNTIL:
            yield _Row(mention.time.readings, cues.event, frozenset(), stems, cues.start)
        previous_end = (closer or mention).end


def _weekdays_in(lead: str) -> frozenset[int]:
    names = calendar_words("en")
    numbers = {**names.short_weekdays, **names.weekdays}
    weekdays: set[int] = set()
    for found in pattern(_DAYS).finditer(lead):
        words = (word.lower() for word in _NAME.compiled.findall(found[0]))
        named = [day for word in words if (day := numbers.get(word, numbers.get(word[:-1]))) is not None]
        if found["range"] and len(named) == 2:
            named = [(named[0] + step) % 7 for step in range((named[1] - named[0]) % 7 + 1)]
        weekdays.update(range(5) if found["weekdays"] else named)
    return frozenset(weekdays)


def _telling(lead: str) -> list[str]:
    """Returns the words that could say whose hours they are."""
    return [word for word in words_of(lead[-120:]) if word.lower() not in _NAMES_NOTHING]
