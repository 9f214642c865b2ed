"""Decides whether a date or a time that the run does not bear out stands in the place of a fact.

Writers add dates of their own: a deadline, a suggestion, a holiday. Those come beside the facts, while a
wrong date takes a fact's place. So a mention is wrong only if a fact that it could be is left unstated, and
the weaker the mention (a bare weekday, "today"), the more its words must point at that fact.

The `displaced_by` methods go by those words. The `slipped` methods need none, and go by nearness alone: a
value that nothing explains, close to a fact that the whole message lacks.
"""

import re
from collections.abc import Collection, Sequence
from datetime import UTC, date, tzinfo
from functools import cached_property

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.attribution.lexicon import plain
from gradeloop.checks.numbers.dates.cues import Cues, Limit
from gradeloop.checks.numbers.dates.diary import DAY, ZONE_STEP, Diary
from gradeloop.checks.numbers.dates.events import (
    CLOSINGS,
    DEADLINES,
    OPENINGS,
    Event,
    are_alike,
    are_paired,
    event_of_key,
)
from gradeloop.checks.numbers.dates.facts import Fact, Weight, minute_of, name_of
from gradeloop.checks.numbers.dates.zones import zones_named
from gradeloop.checks.numbers.non_quantities.cursor import Day
from gradeloop.checks.numbers.wording import key_words

_SLIP, _WEEK, _FORTNIGHT, _MONTH, _YEAR = (days * DAY for days in (3, 8, 14, 35, 400))
# With more unstated facts than this, one that no word points at could be anything's.
_FEW = 4
_MANY = 40
_NEAR_MISS = 10 * DAY
_ROUND_GAPS = (30, 60, 120)
_LIMITED_BY = {Limit.BY: DEADLINES, Limit.UNTIL: CLOSINGS | {Event.DUE, Event.RENEWAL}, Limit.FROM: OPENINGS}
# Dates that a message about something else has no need to state.
_PAPERWORK = (Event.ISSUE, Event.DUE, Event.ORDER, Event.RENEWAL)
_ID = re.compile(r"(?=.*\d)(?=.*[A-Z])[A-Z\d-]+")
_TOKEN = re.compile(r"\w+(?:[-.]\w+)*")


class Claims:
    """Weighs the mentions of one subject or body."""

    def __init__(self, diary: Diary, stated_here: Collection[Fact], stated: Collection[Fact]) -> None:
        """`stated_here` holds the facts that this part states, and `stated` those of its whole message."""
        self._diary = diary
        self._stated_here = stated_here
        self._stated = stated

    def displaced_by_date(self, day: date, cues: Cues, timed: Collection[Fact]) -> Fact | None:
        """Returns the fact whose place a written date takes. `timed` are the facts of the time beside it."""
        if cues.is_own_plan or (cues.is_general and not cues.event) or (cues.limit and cues.is_suggestion):
            return None
        if cues.is_suggestion and cues.is_of_another and cues.mention.other_day:
            return None
        near = self._diary.dates_near(day)
        if cues.mention.date and cues.mention.date.readings[0].year:
            near = [*self._in_other_years(day), *near]
        unstated = [fact for fact in near if fact not in self._stated_here and not self._is_over(fact, cues)]
        unstated = [fact for fact in unstated if not fact.is_weekly or _is_timed_as(fact, timed)]
        if self._diary.is_likely_today(day) and not cues.mention.other_day:
            # A report may be headed "Week of" the day on which it is sent.
            unstated = [fact for fact in unstated if not self._is_a_bound(fact)]
        for fact in unstated:
            if self._is_named_day(day, fact, cues):
                return fact
        if cues.limit:
            return next((fact for fact in unstated if self._is_its_limit(day, fact, cues)), None)
        if cues.mention.other_day:
            return self._end_of_range(day, unstated, cues)
        if cues.is_errand:
            return None
        unstated = [fact for fact in unstated if self._could_be(day, fact) and not self._is_a_bound(fact)]
        for fact in unstated:
            if _is_timed_as(fact, timed) or self._is_pointed_at(fact, cues):
                return fact
        return self._only_candidate(day, unstated, cues)

    def displaced_by_day_word(self, days: Sequence[date], cues: Cues, timed: Collection[Fact]) -> Fact | None:
        """Returns the fact whose place a bare weekday or "tomorrow" takes. `days` are those it may mean."""
        mention, today = cues.mention, self._diary.today
        if mention.other_day or cues.is_general or cues.is_greeting or cues.is_own_plan:
            return None
        near = self._diary.dates_near(today) if today else self._diary.dates[:_MANY]
        for fact in near:
            is_past = self._is_past(fact)
            if (
                (self._is_a_bound(fact) and (is_past or cues.event is not fact.event))
                or self._is_over(fact, cues)
                or (today and abs(fact.days[0] - today) > _MONTH)
            ):
                continue
            if today and is_past and today - fact.days[0] > _WEEK + 2 * DAY:
                continue
            if mention.relative and today and is_past != (days[0] < today) and mention.relative.value:
                continue
            is_subject = bool(cues.subject & name_of(fact, cues.passage.language)) and not is_past
            if fact in self._stated:
                # "Your appointment is tomorrow", whatever date is given with it.
                if is_subject and mention.relative and sum(not self._is_past(other) for other in near) == 1:
                    return fact
                if _is_timed_as(fact, timed) and not (cues.limit or cues.is_suggestion or cues.is_request):
                    return fact
            elif is_subject or self._is_claimed_by_word(fact, cues, timed, is_past=is_past):
                return fact
        return None

    def displaced_by_time(self, minutes: Sequence[int], days: Collection[date], cues: Cues) -> Fact | None:
        """Returns the fact whose place a time takes. `days` are those that the message puts it on."""
        if not cues.is_clock_time or cues.is_own_plan or (cues.is_approximate and cues.is_request):
            return None
        by_day = self._diary.times_by_day
        on_those_days = [fact for day in days for fact in by_day.get(day, ())[:_MANY]]
        facts = [*on_those_days, *by_day.get(None, ())[:_MANY]] if days else self._unstated_times
        unstated = [fact for fact in facts if fact not in self._stated_here and not self._is_over(fact, cues)]
        if cues.is_local:
            unstated = [fact for fact in unstated if not _could_be_abroad(fact, minutes)]
        if cues.event is Event.END:
            unstated = [fact for fact in unstated if fact.event is not Event.START]
        if cues.is_errand:
            # "Start at 9pm" is not the start of a range that one value holds, such as the off-peak hours.
            unstated = [fact for fact in unstated if not fact.side]
        unstated.sort(key=lambda fact: min(abs(minute - fact.minutes[0]) for minute in minutes))
        for fact in unstated:
            if cues.event and cues.event is fact.event and cues.limit in (None, *_limits_of(fact)):
                return fact
        if cues.is_general:
            return None
        if cues.limit:
            limited = (
                fact for fact in unstated if cues.limit in _limits_of(fact) and fact not in self._stated
            )
            return next(
                (fact for fact in limited if fact.event is not Event.START or not self._states_a_time), None
            )
        if cues.is_errand:
            return None
        if not days and (cues.is_ahead or cues.is_request or cues.is_suggestion):
            unstated = [fact for fact in unstated if not self._is_past(fact)]
        if partner := cues.mention.partner:
            side = OPENINGS if cues.mention.closer else CLOSINGS
            ends = [fact for fact in unstated if fact.event in side]
            if ends and (days or len(ends) <= _FEW):
                return ends[0]
            if partner.time and self._diary.index.at(partner.time.readings):
                return None
        if pointed := next((fact for fact in unstated if self._is_pointed_at(fact, cues)), None):
            return pointed
        unstated = [fact for fact in unstated if not fact.is_bookkeeping]
        if not 0 < len(unstated) <= _FEW and not (days and unstated and unstated[0] in on_those_days):
            return None
        fact = unstated[0]
        if not self._states_a_time:
            return fact
        if cues.is_request or cues.is_approximate:
            return None
        is_the_days_own = (
            cues.mention.has_day and fact in on_those_days and not (cues.is_suggestion or cues.event)
        )
        is_round_gap = any(abs(minute - fact.minutes[0]) in _ROUND_GAPS for minute in minutes)
        is_a_slip = is_round_gap and fact.event is not Event.END and not self._is_past(fact)
        return fact if is_the_days_own or is_a_slip else None

    def slipped_date(self, day: date, cues: Cues) -> Fact | None:
        """Returns the fact that the message lacks and that a date is a few days from."""
        is_own = cues.is_own_plan or cues.is_suggested or (cues.is_errand and not cues.limit)
        if is_own or cues.is_of_another or self._diary.is_likely_today(day):
            return None
        for fact in self._diary.dates_near(day):
            true = fact.days[0]
            is_turned = true.month == day.month and f"{true.day:02}" == f"{day.day:02}"[::-1]
            is_a_slip = abs(true - day) <= _NEAR_MISS or is_turned or _is_a_slip_of_one_part(day, fact)
            is_near = is_a_slip and self._is_same_side(day, fact)
            if is_near and self._is_missing(fact, cues) and self._may_stand_for(fact, day, cues):
                return fact
        return None

    def _may_stand_for(self, fact: Fact, day: date, cues: Cues) -> bool:
        """Tells a slip from a date of the writer's own: a deadline, a day of a stay, another row's."""
        # A period that runs from today ends at the limit.
        if (
            cues.limit in (Limit.BY, Limit.UNTIL)
            and fact.days[0] in self._diary.todays
            and day > fact.days[0]
        ):
            return False
        # "Before the 27th" is by the 26th.
        if cues.limit is Limit.BY and cues.is_exclusive and day - DAY == fact.days[0]:
            return False
        if self._is_pointed_at(fact, cues) and not (cues.limit is Limit.BY and day < fact.days[0]):
            return True
        if cues.limit is Limit.BY and fact.event not in DEADLINES:
            return False
        is_a_named_row = fact.node.parent.endswith("]") and fact.node.path.endswith(fact.node.keys[-1:])
        return not (self._is_within_a_period(day) or (is_a_named_row and self._has_other_rows(fact)))

    def _has_other_rows(self, fact: Fact) -> bool:
        others = self._diary.dates_near(fact.days[0])
        return any(
            other.node.keys == fact.node.keys and other.node.parent != fact.node.parent for other in others
        )

    def slipped_day_word(self, days: Sequence[date], cues: Cues) -> Fact | None:
        """Returns the one day of the coming or the past week that the message lacks, a day from the word."""
        mention, today = cues.mention, self._diary.today
        is_asked = cues.is_request and cues.limit is not Limit.UNTIL
        is_own = cues.is_own_plan or cues.is_suggested or is_asked or cues.is_greeting
        if not today or is_own or cues.is_general or cues.is_counted_from or mention.other_day:
            return None
        if mention.relative and not mention.relative.value:
            return None
        is_past = days[0] < today if mention.relative else cues.is_past
        missing = [
            fact
            for fact in self._diary.dates_near(today)
            if DAY <= (today - fact.days[0] if is_past else fact.days[0] - today) < _WEEK
            and self._is_missing(fact, cues)
        ]
        if len({fact.days[0] for fact in missing}) != 1:
            return None
        fact = missing[0]
        gap = min((day - fact.days[0] for day in days), key=abs)
        is_a_deadline = cues.limit is Limit.BY and fact.event not in DEADLINES
        return fact if abs(gap) <= DAY and not is_a_deadline else None

    def slipped_time(self, minutes: Sequence[int], days: Collection[date], cues: Cues) -> Fact | None:
        """Returns the fact that the message lacks and that a time is an hour or two from, with no working."""
        if cues.is_own_plan or cues.is_suggested or cues.is_errand or cues.is_measured or cues.is_local:
            return None
        for fact in self._unstated_times:
            if (
                fact.is_adrift
                or not self._is_missing(fact, cues)
                or (days and fact.days and fact.days[0] not in days)
            ):
                continue
            if cues.is_general and not name_of(fact, cues.passage.language) & cues.stems:
                continue
            gap = min((minute - fact.minutes[0] for minute in minutes), key=abs)
            is_own_limit = cues.limit is Limit.BY or (gap < 0 and cues.is_request)
            is_in_time = is_own_limit and fact.event not in DEADLINES
            if abs(gap) in (_ROUND_GAPS if cues.is_clock_time else (60,)) and not is_in_time:
                return fact
        return None

    def mislabelled(self, matched: Sequence[Fact], cues: Cues) -> Fact | None:
        """Returns the fact whose hour the message gives with the label of a zone that it is not in."""
        context = self._diary.context
        if not (context.zone and cues.mention.time and cues.own_zones) or len(matched) > _MANY:
            return None
        given = context.shared(_zones_given)
        for fact in matched:
            if not fact.instant or (not fact.is_absolute and not given.isdisjoint(cues.own_zones)):
                return None
            if any(
                minute_of(fact.instant.astimezone(zone)) in cues.mention.time.readings
                for zone in cues.own_zones
            ):
                return None
        return matched[0]

    def _is_missing(self, fact: Fact, cues: Cues) -> bool:
        """Tells whether the message nowhere gives a fact that it may be expected to."""
        if fact in self._stated or fact.is_bookkeeping or fact.is_weekly or self._is_a_bound(fact):
            return False
        return not self._is_over(fact, cues) and (fact.minutes or fact.days) not in self._stated_values

    @cached_property
    def _stated_values(self) -> set[object]:
        return {fact.minutes or fact.days for fact in self._stated}

    def left_in_utc(self, minutes: Sequence[int], cues: Cues) -> Fact | None:
        """Returns the timestamp whose hour in UTC the message gives as if it were the reader's."""
        if not self._diary.context.zone or cues.is_general or not cues.is_clock_time:
            return None
        in_utc = self._diary.in_zone(UTC)
        facts = (fact for minute in minutes for fact in in_utc.get(minute, ())[:_MANY])
        return next((fact for fact in facts if fact not in self._stated and _is_in_utc(fact)), None)

    def meant_instead(self, matched: Sequence[Fact], cues: Cues) -> Fact | None:
        """Returns the fact that the words name, where the value is another's: an arrival for a departure."""
        is_now = cues.mention.relative and not cues.mention.relative.value and not cues.mention.date
        if len(matched) > _MANY or cues.is_of_another or cues.is_suggestion or is_now:
            return None
        return self._other_end(matched, cues) or self._other_row(matched, cues)

    def _other_end(self, matched: Sequence[Fact], cues: Cues) -> Fact | None:
        mention = cues.mention
        is_time = bool(matched[0].minutes)
        if partner := mention.partner:
            # "From March 9 to March 9".
            if (
                mention.time
                or not (partner.date and mention.date)
                or partner.date.readings != mention.date.readings
            ):
                return None
            named = OPENINGS if mention.closer else CLOSINGS
        elif cues.event and (not cues.limit or cues.event is Event.DUE) and not cues.is_request:
            named = frozenset({cues.event})
        else:
            return None
        if any(fact.event in named or fact.event is None for fact in matched):
            return None
        if not partner and any(fact.event in cues.events_after for fact in matched):
            return None
        for fact in matched:
            for other in self._diary.by_record.get(fact.record, ())[:_MANY]:
                is_alike = bool(other.minutes) == is_time and other not in matched
                if is_alike and other.event in named and _are_ends_of_one_thing(fact, other):
                    return other
        return None

    def _other_row(self, matched: Sequence[Fact], cues: Cues) -> Fact | None:
        """Returns the fact of the row that the words name, where the value is only other rows'."""
        keys = matched[0].node.keys
        if not cues.mention.date and not cues.mention.time:
            return None
        if any(fact.node.keys != keys or not fact.node.parent.endswith("]") for fact in matched):
            return None
        row = self._row_named(cues)
        if not row or any(fact.node.parent == row for fact in matched):
            return None
        facts = self._diary.by_record.get(row, ())
        is_time = bool(matched[0].minutes)
        own = next((fact for fact in facts if fact.node.keys == keys and bool(fact.minutes) == is_time), None)
        has_other_words = len(_TOKEN.findall(cues.before.rpartition(",")[2])) > 12 or cues.limit is Limit.FROM
        return None if has_other_words or (own and cues.event not in (None, own.event)) else own

    def _row_named(self, cues: Cues) -> str | None:
        """Returns the row whose name heads the line, or whose id leads to the mention."""
        rows, first = self._diary.rows_by_name, cues.neighbours[0] if cues.neighbours else cues.mention
        if first is cues.mention and cues.label in rows:
            return rows[cues.label]
        # In "May 3 for INV-1 and May 9 for INV-2", each id follows its date.
        opening = _TOKEN.findall(cues.passage.text, cues.start, first.start)
        if not any(token in rows and _ID.fullmatch(token) for token in opening):
            return None
        named = {
            rows[token] for token in _TOKEN.findall(cues.before) if token in rows and _ID.fullmatch(token)
        }
        return named.pop() if len(named) == 1 else None

    def _only_candidate(self, day: date, unstated: Sequence[Fact], cues: Cues) -> Fact | None:
        """Returns the fact that a date must be meant for, though no word points at it."""
        is_of_something_else = cues.event not in (None, Event.END)
        facts = [
            fact
            for fact in unstated
            if not fact.is_bookkeeping and not (is_of_something_else and fact.event in _PAPERWORK)
        ]
        if not facts or self._diary.is_likely_today(day):
            return None
        gap = abs(facts[0].days[0] - day)
        periods = [period for period in self._diary.periods if period.first <= day <= period.last]
        if any(not period.is_booked for period in periods):
            return None
        if not self._states_a_date:
            return facts[0]
        if periods:
            return facts[0] if gap <= DAY and not (cues.is_suggestion or cues.mention.weekday) else None
        is_plain = not (cues.is_suggestion or cues.is_request) and len(facts) <= _FEW
        return facts[0] if is_plain and gap <= _SLIP else None

    def _is_named_day(self, day: date, fact: Fact, cues: Cues) -> bool:
        if not are_alike(cues.event, fact.event) or cues.limit not in (None, *_limits_of(fact)):
            return False
        # "Your return" is not the end of a report's week.
        if cues.event is not fact.event and self._is_a_bound(fact):
            return False
        gap = abs(fact.days[0] - day)
        if cues.limit and fact in self._stated:
            return False
        if cues.is_suggestion and self._is_past(fact):
            return False
        return (
            gap <= _FORTNIGHT
            or _is_a_slip_of_one_part(day, fact)
            or (gap <= _YEAR and self._is_same_side(day, fact))
        )

    def _is_its_limit(self, day: date, fact: Fact, cues: Cues) -> bool:
        """Tells whether "by March 28" or "from March 4" gives a deadline or a start that the run has."""
        gap = fact.days[0] - day
        if fact in self._stated or cues.limit not in _limits_of(fact) or not self._is_same_side(day, fact):
            return False
        if self._is_a_bound(fact) and fact.event in (Event.START, Event.END):
            return abs(gap) <= _SLIP and not self._is_within_a_period(day)
        # "Before the 27th" is by the 26th.
        is_exclusive = abs(gap) == DAY and cues.is_exclusive
        return abs(gap) <= _FORTNIGHT and not is_exclusive and not (self._states_a_date and abs(gap) > _SLIP)

    def _end_of_range(self, day: date, unstated: Sequence[Fact], cues: Cues) -> Fact | None:
        side = OPENINGS if cues.mention.closer else CLOSINGS
        partner = cues.mention.other_day
        is_anchored = bool(partner and partner.date and self._diary.index.on(partner.date.readings))
        for fact in unstated:
            gap = abs(fact.days[0] - day)
            if fact.event in side and self._could_be(day, fact):
                # "March 16-31" may be the second half of the month.
                is_a_part = self._is_within_a_period(day) and (gap > _SLIP or not is_anchored) and gap > DAY
                if not is_a_part and (gap <= _FORTNIGHT or self._is_a_bound(fact) or not self._states_a_date):
                    return fact
        if self._diary.periods or self._states_a_date:
            return None
        return next(
            (fact for fact in unstated if self._could_be(day, fact) and not fact.is_bookkeeping), None
        )

    def _is_claimed_by_word(self, fact: Fact, cues: Cues, timed: Collection[Fact], *, is_past: bool) -> bool:
        relative = cues.mention.relative
        if cues.is_suggestion:
            return False
        if is_past and not (
            cues.is_past or cues.is_label or (relative and relative.value < 0) or cues.is_meeting
        ):
            return False
        if is_past and (cues.is_ahead or (relative and relative.value >= 0 and not cues.event)):
            return False
        if cues.event and cues.event is fact.event and cues.limit in (None, *_limits_of(fact)):
            # "Total due today" and "payment is due today" ask for it now.
            is_a_demand = relative and not relative.value and fact.event is Event.DUE
            return not (is_a_demand and (is_past or not cues.has_verb))
        if cues.limit:
            return False
        if _is_timed_as(fact, timed):
            return True
        if (
            (relative and not relative.value)
            or cues.is_request
            or (not is_past and cues.is_past and not cues.is_meeting)
        ):
            return False
        if cues.is_meeting:
            return is_past == cues.is_thanks and not self._states_a_date
        # "Your parcel arrives on Friday", where the run has one coming day and its keys say only "window".
        is_the_only = fact.event in (None, Event.START) and self._coming_days == {fact.days[0]}
        if is_the_only and cues.event is Event.ARRIVAL and not self._states_a_date:
            return True
        return self._is_pointed_at(fact, cues)

    def _is_pointed_at(self, fact: Fact, cues: Cues) -> bool:
        """Tells whether the clause names the fact by its key, its event, or another value of its record."""
        if cues.is_suggestion and (self._states_a_date or self._is_past(fact)):
            return False
        if cues.event and fact.event and not are_alike(cues.event, fact.event):
            return False
        is_named = name_of(fact, cues.passage.language) & cues.stems or fact.event in cues.events
        # A list's name points at every row, and so at none of those that the message leaves out.
        if is_named and not (fact.node.parent.endswith("]") and self._states_a_date and not cues.is_past):
            return True
        beside = self._diary.values_of.get(fact.node.parent, ())[:_MANY] if fact.node.parent else ()
        tokens = set(_TOKEN.findall(cues.clause.replace("-minute", "").replace(".00", "")))
        for node in beside:
            if isinstance(node.value, str):
                name = plain(node.value[:60])
                is_there = name in cues.clause if len(name) > 4 else name in tokens and node.value.istitle()
                if node is not fact.node and is_there:
                    return True
            elif isinstance(node.value, int | float) and node.value > 12 and f"{node.value:g}" in tokens:
                return True
        return False

    def _could_be(self, day: date, fact: Fact) -> bool:
        is_near = abs(fact.days[0] - day) <= _MONTH and self._is_same_side(day, fact)
        # The same day a month on is as likely the next of a series.
        return is_near or (_is_a_slip_of_one_part(day, fact) and abs(fact.days[0] - day) > _MONTH)

    def _is_same_side(self, day: date, fact: Fact) -> bool:
        """Tells whether both are past or both are to come. Today is either."""
        todays = self._diary.todays
        return not todays or not (min(day, *fact.days) < min(todays) and max(day, *fact.days) > max(todays))

    def _is_past(self, fact: Fact) -> bool:
        todays = self._diary.todays
        return bool(todays and fact.days) and max(fact.days) < todays[0]

    def _is_over(self, fact: Fact, cues: Cues) -> bool:
        """Tells whether the fact is past, and the words speak of the next one."""
        return self._is_past(fact) and cues.is_of_another

    def _is_a_bound(self, fact: Fact) -> bool:
        return fact in self._bounds

    def _is_within_a_period(self, day: date) -> bool:
        return any(period.first <= day <= period.last for period in self._diary.periods)

    def _in_other_years(self, day: date) -> list[Fact]:
        facts = self._diary.index.on([Day(None, day.month, day.day)])[:_MANY]
        return [fact for fact in facts if fact.weight >= Weight.VALUE]

    @cached_property
    def _bounds(self) -> Collection[Fact]:
        """The ends of the periods that the run reports on, which a message need not state."""
        periods = [period for period in self._diary.periods if not period.is_booked]
        return {fact for period in periods for fact in (period.opener, period.closer)}

    @cached_property
    def _coming_days(self) -> set[date]:
        return {fact.days[0] for fact in self._diary.dates if not self._is_past(fact)}

    @cached_property
    def _unstated_times(self) -> list[Fact]:
        return [fact for fact in self._diary.times if fact not in self._stated_here][:_MANY]

    @cached_property
    def _states_a_date(self) -> bool:
        return any(not fact.minutes for fact in self._stated_here)

    @cached_property
    def _states_a_time(self) -> bool:
        return any(fact.minutes for fact in self._stated_here)


def _zones_given(context: RunContext) -> set[tzinfo]:
    texts = (node.value for node in context.given if isinstance(node.value, str))
    return {zone for text in texts for zone in zones_named(text)}


def _limits_of(fact: Fact) -> list[Limit]:
    return [limit for limit, events in _LIMITED_BY.items() if fact.event in events]


def _is_timed_as(fact: Fact, timed: Collection[Fact]) -> bool:
    """Tells whether one of the times is on this date, in the same record."""
    return any(clock.node.parent == fact.node.parent and fact.days[0] in clock.days for clock in timed)


def _could_be_abroad(fact: Fact, minutes: Sequence[int]) -> bool:
    """Tells whether the time may be a journey's on the clock of its place, which the run does not give."""
    is_travel = fact.is_absolute and fact.event in (Event.DEPARTURE, Event.ARRIVAL, Event.CHECK_IN)
    return is_travel and (minutes[0] - fact.minutes[0]) % ZONE_STEP == 0


def _is_in_utc(fact: Fact) -> bool:
    return (
        fact.weight >= Weight.VALUE
        and fact.is_absolute
        and fact.instant is not None
        and not fact.instant.utcoffset()
    )


def _is_a_slip_of_one_part(day: date, fact: Fact) -> bool:
    """Tells whether only the year or the month is off by one, or day and month have changed places."""
    true = fact.days[0]
    if (true.month, true.day) == (day.month, day.day):
        return abs(true.year - day.year) == 1
    is_turned = (true.year, true.month, true.day) == (day.year, day.day, day.month)
    return is_turned or (true.day == day.day and abs(true - day) <= 31 * DAY)


def _are_ends_of_one_thing(first: Fact, second: Fact) -> bool:
    """`plan_start` and `trial_end` are not, though one record holds both."""
    if not are_paired(first.event, second.event):
        return False
    if first.event not in (Event.START, Event.END):
        return True
    words = [
        [word for word in key_words(fact.node.keys[-1]) if not event_of_key(word)]
        for fact in (first, second)
        if fact.node.keys
    ]
    return len(words) < 2 or words[0] == words[1]
