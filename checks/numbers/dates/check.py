"""Gives a note to each date, time, weekday and "tomorrow" of a run's messages that the run speaks to."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date

from gradeloop.checks.context import RunContext, Source
from gradeloop.checks.numbers.dates.claims import Claims
from gradeloop.checks.numbers.dates.cues import Cues, Limit, Passage
from gradeloop.checks.numbers.dates.diary import DAY, Diary
from gradeloop.checks.numbers.dates.facts import Fact, Weight, passage_in, spelt
from gradeloop.checks.numbers.dates.hours import Hours
from gradeloop.checks.numbers.dates.lookup import Lookup, Match
from gradeloop.checks.numbers.dates.mentions import Date, Time, Word, possible_dates, possible_hours
from gradeloop.checks.numbers.dates.rulings import Ruling, right, unchecked, wrong
from gradeloop.checks.numbers.dates.weekdays import rule_on_parts
from gradeloop.checks.numbers.dates.working import GivenLengths, Working, Workings
from gradeloop.checks.numbers.dates.zones import zones_named
from gradeloop.records.results import FindingCode, Message, NumberNote, NumberStatus, Part

_FACTS_SHOWN = 3
_NO_ZONE = "the reader's time zone is unknown; set timezone"
_SEVERITY = {NumberStatus.NOT_COUNTED: 0, NumberStatus.UNCHECKED: 1, NumberStatus.COUNTED: 2}


def check_dates(context: RunContext) -> Iterator[NumberNote]:
    """Yields the notes of each message in turn, subject first, in the order in which they stand.

    Raises ValueError if the settings declare a date or a time that cannot be read.
    """
    passages = [_read(context, message) for message in context.messages]
    every = [passage for parts in passages for passage in parts.values()]
    has_declared = any(fact.kind for fact in context.settings.facts.values())
    if not has_declared and not any(passage.mentions or "/" in passage.text for passage in every):
        return
    has_times = [passage for passage in every if any(mention.time for mention in passage.mentions)]
    diary = Diary(context, list({zone: None for passage in has_times for zone in passage.zones})[:8])
    lookup, lengths = Lookup(diary), GivenLengths(diary)
    for index, parts in enumerate(passages):
        found = {part: lookup.in_passage(passage) for part, passage in parts.items()}
        stated = {fact: None for in_part in found.values() for fact in in_part.stated}
        workings = Workings(diary, lengths, stated)
        rulings: dict[Part, list[Ruling]] = {}
        # The body comes first, as it shows the working of a date that the subject only gives.
        for part in reversed(parts):
            judge = _PartCheck(diary, lookup, workings, Claims(diary, found[part].stated, stated))
            rulings[part] = [ruling for match in found[part].matches for ruling in judge.rulings(match)]
        for part, passage in parts.items():
            seen = context.view(context.messages[index].part(part))
            for ruling in _one_for_each_place([*rulings[part], *_bare_numbers(passage, diary)]):
                start, end = seen.original(ruling.start, ruling.end)
                code = FindingCode.CONTRADICTS_FACT if ruling.status is NumberStatus.NOT_COUNTED else None
                yield NumberNote(
                    index, seen.source[start:end], start, end, ruling.status, ruling.detail, part, code
                )


def _read(context: RunContext, message: Message) -> dict[Part, Passage]:
    texts = (Part.SUBJECT, message.subject), (Part.BODY, message.text)
    return {part: passage_in(context, context.view(text).prose) for part, text in texts if text}


def _bare_numbers(passage: Passage, diary: Diary) -> Iterator[Ruling]:
    """Yields each bare "3/14" or "at 6" that is a date or a time of the run, and so no count."""
    text, locale = passage.text, diary.context.locale
    found = passage.non_quantities
    for written in possible_dates(text, found, locale) if diary.dates else ():
        if facts := diary.index.on(written.readings):
            yield right(written, facts[0])
    for hour in possible_hours(text, found, passage.language) if diary.times and passage.mentions else ():
        if facts := [fact for fact in diary.index.at(hour.readings) if not fact.is_adrift]:
            yield right(hour, facts[0])


def _one_for_each_place(rulings: Sequence[Ruling]) -> list[Ruling]:
    """Both ends of "May 3-5" have one place, which is wrong if either is."""
    by_place: dict[int, Ruling] = {}
    for ruling in sorted(rulings, key=lambda ruling: (ruling.start, _SEVERITY[ruling.status])):
        by_place.setdefault(ruling.start, ruling)
    return list(by_place.values())


class _PartCheck:
    """Rules on the mentions of one subject or body."""

    def __init__(self, diary: Diary, lookup: Lookup, workings: Workings, claims: Claims) -> None:
        self._diary, self._lookup, self._workings, self._claims = diary, lookup, workings, claims
        self._hours = Hours(diary)

    def rulings(self, match: Match) -> Iterator[Ruling]:
        mention = match.cues.mention
        on_day = None
        if mention.date:
            on_day = self._on_date(mention.date, match)
        elif word := mention.relative or mention.weekday:
            on_day = self._on_day_word(word, match)
        if on_day:
            yield on_day
        is_day_wrong = on_day is not None and on_day.status is NumberStatus.NOT_COUNTED
        if not is_day_wrong and (mention.weekday or mention.relative) and (mention.date or mention.relative):
            yield from rule_on_parts(match.cues, match.dates, self._diary)
        if mention.time and (on_time := self._on_time(mention.time, match, is_day_wrong=is_day_wrong)):
            yield on_time

    def _on_date(self, written: Date, match: Match) -> Ruling | None:
        diary, cues, days = self._diary, match.cues, match.days
        if match.dates:
            return self._on_match(written, match.dates, match)
        if not written.is_certain or match.is_a_timestamp:
            return None
        if not days:
            is_leap_day = any(reading[1:] == (2, 29) and not reading.year for reading in written.readings)
            return None if is_leap_day else wrong(written, "there is no such date")
        if remarks := diary.remarks.index.on(written.readings):
            return right(written, remarks[0])
        if match.held:
            return right(written, match.held)
        # A night shift ends on the day after its date.
        if match.times and match.times[0].days and not match.is_on_another_day:
            return right(written, match.times[0])
        working = self._workings.of_day(days, cues)
        slipped = self._claims.slipped_date(days[0], cues) if len(days) == 1 else None
        if working and working.holds(slipped):
            return self._worked(written, working)
        displaced = [self._claims.displaced_by_date(day, cues, match.times) for day in days]
        rival = displaced[0] if all(displaced) else slipped
        if remark := self._remark_on(days, cues, is_contested=rival is not None):
            return right(written, remark)
        if rival:
            return wrong(written, rival)
        if today := next((day for day in days if day in diary.todays), None):
            return right(written, f"today is {spelt(today)}")
        if working:
            return self._worked(written, working)
        if len(days) == 1 and (missed := self._workings.missed_day(days[0], cues)):
            return wrong(written, missed)
        return wrong(written, _listed(self._lookup.declared_dates)) if self._lookup.declared_dates else None

    def _remark_on(self, days: Sequence[date], cues: Cues, *, is_contested: bool) -> str | None:
        """Returns what gives the date in other words: "the 15th" of each month, "tomorrow", "on Tuesday"."""
        remarks, today = self._diary.remarks, self._diary.today
        for day in days:
            fact = remarks.month_days.get(day.day)
            # "Rent is late after the 10th" gives a deadline in any month, and no other date.
            if fact and not (
                is_contested and fact.node.source is Source.INSTRUCTIONS and cues.limit is Limit.FROM
            ):
                return f"day {day.day} of the month, as in {fact.path}"
            for ahead in [(day - start).days for start in self._diary.todays]:
                if fact := remarks.relatives.get(ahead):
                    return f"today {ahead:+} days, as in {fact.path}"
            fact = remarks.weekdays.get(day.weekday())
            if fact and not is_contested and today and abs(day - today) <= 14 * DAY:
                return f"{spelt(day)}, the weekday in {fact.path}"
        return None

    def _on_day_word(self, word: Word, match: Match) -> Ruling | None:
        diary, cues = self._diary, match.cues
        is_relative = word is cues.mention.relative
        if match.dates:
            return None if cues.is_greeting else self._on_match(word, match.dates, match)
        if not diary.dates or (is_relative and not match.days):
            return None
        displaced = self._claims.displaced_by_day_word(match.days, cues, match.times)
        displaced = displaced or self._claims.slipped_day_word(match.days, cues)
        is_bound = (
            not is_relative and self._lookup.declared_dates and not (cues.is_general or cues.is_greeting)
        )
        if not (displaced or is_bound):
            return None
        # A fact without a year may fall on any weekday.
        if not is_relative and any(not fact.has_year for fact in diary.dates[:40]):
            return None
        remark = (diary.remarks.relatives if is_relative else diary.remarks.weekdays).get(word.value)
        if remark and (remark.weight > Weight.GENERAL or not displaced):
            return right(word, f"as in {remark.path}")
        working = self._workings.of_day(match.days, cues)
        if working and working.holds(displaced):
            return self._worked(word, working)
        if displaced and is_relative:
            return wrong(word, f"{displaced}, and today is {spelt(diary.todays[0])}")
        return wrong(word, displaced or _listed(self._lookup.declared_dates))

    def _on_time(self, written: Time, match: Match, *, is_day_wrong: bool) -> Ruling | None:
        diary, cues, minutes = self._diary, match.cues, written.readings
        if match.times:
            if match.is_on_another_day and not is_day_wrong and not cues.limit:
                meant = self._claims.displaced_by_time(minutes, match.time_days, cues)
                working = meant and self._workings.of_time(minutes, cues)
                if (
                    meant
                    and meant.days
                    and not (working and working.is_called_for)
                    and not diary.remarks.index.at(minutes)
                ):
                    return wrong(written, f"{meant}; {match.times[0]}")
            if fact := self._claims.mislabelled(match.times, cues):
                return wrong(written, f"{fact}, and not in the zone that the message names")
            return self._on_match(written, match.times, match)
        if match.adrift:
            return unchecked(written, _NO_ZONE)
        if match.is_a_timestamp or cues.is_on_another_clock(diary.context.zone):
            return None
        if fixed := self._against_the_hours(written, match):
            return wrong(written, fixed)
        if not diary.times:
            return None
        days = () if is_day_wrong else match.time_days
        displaced = self._claims.left_in_utc(minutes, cues) or self._claims.displaced_by_time(
            minutes, days, cues
        )
        remark = max(diary.remarks.index.at(minutes), key=lambda fact: fact.weight, default=None)
        could_be_hours = (cues.mention.partner and not match.is_other_end_a_fact) or cues.limit
        if remark and (remark.weight > Weight.GENERAL or not displaced or could_be_hours):
            return right(written, remark)
        working = self._workings.of_time(minutes, cues)
        if match.held and match.held.minutes:
            missed = None if working else self._workings.missed_window(minutes, match.held, cues)
            return wrong(written, missed) if missed else right(written, match.held)
        slipped = self._claims.slipped_time(minutes, days, cues)
        if working and (working.holds(slipped) or not (displaced or slipped)):
            return self._worked(written, working)
        if displaced or slipped:
            return wrong(written, displaced or slipped)
        if cues.is_general:
            return None
        if missed := self._workings.missed_time(minutes, cues):
            return wrong(written, missed)
        is_bound = self._lookup.declared_times and not match.is_other_end_a_fact
        return wrong(written, _listed(self._lookup.declared_times)) if is_bound else None

    def _against_the_hours(self, written: Time, match: Match) -> str | None:
        """Returns the time that the instructions fix, where the message states another as such."""
        minutes, cues = written.readings, match.cues
        # A time in the reader's zone may be another than the instructions'.
        if cues.own_zones and not set(cues.own_zones) & set(
            zones_named(self._diary.context.run.instructions or "")
        ):
            return None
        fixed = self._hours.of_another_day(minutes, _its_day(match), cues)
        displaced = None if fixed else self._hours.displaced(minutes, cues)
        if not (fixed or displaced):
            return None
        remarks = self._diary.remarks.index.at(minutes)
        if fixed:
            return fixed if all(fact.node.source is Source.INSTRUCTIONS for fact in remarks) else None
        return None if remarks or self._workings.of_time(minutes, cues) else displaced

    def _on_match(self, part: Word | Date | Time, facts: Sequence[Fact], match: Match) -> Ruling:
        meant = self._claims.meant_instead(facts, match.cues)
        return wrong(part, meant) if meant else right(part, facts[0])

    def _worked(self, part: Word | Date | Time, working: Working) -> Ruling:
        if self._diary.context.settings.derive:
            return right(part, working.formula)
        return wrong(part, f"it is no fact, and with derive = false it cannot be {working.formula}")


def _its_day(match: Match) -> Collection[date]:
    """Returns the day of a time. "Tonight" is today for opening hours, whatever follows midnight."""
    return match.days if match.cues.mention.has_day else match.time_days


def _listed(facts: Sequence[Fact]) -> str:
    shown = "; ".join(map(str, facts[:_FACTS_SHOWN]))
    return f"{shown}; and {len(facts) - _FACTS_SHOWN} more" if len(facts) > _FACTS_SHOWN else shown
