"""What a run's diary holds. The run begins on Monday 2027-03-08."""

from datetime import date, timedelta
from zoneinfo import ZoneInfo

import pytest

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.dates.diary import Diary, is_start_of_a_week
from gradeloop.checks.numbers.dates.events import Event
from gradeloop.checks.numbers.non_quantities.cursor import Day
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings

NEW_YORK = {"timezone": "America/New_York"}


def diary_of(facts=None, named=(), **fields):
    run = Run(id="r", assistant="a", facts=facts, **{"started_at": "2027-03-08T15:00Z", **fields})
    return Diary(RunContext(run, [], AssistantSettings()), named)


def call(tool, result=None, error=None, **arguments):
    return {"tool": tool, "arguments": arguments, "result": result, "error": error}


def paths(facts):
    return [fact.path for fact in facts]


def paths_by(groups):
    return {key: paths(facts) for key, facts in groups.items()}


@pytest.mark.parametrize(
    ("fields", "values"),
    [
        ({"facts": {"on": "2027-03-12", "at": "15:00"}}, ["on is Friday 2027-03-12", "at is 15:00"]),
        ({"facts": {"month": "2027-03", "pace": "5:30"}}, []),
        ({"facts": {"day": "Tuesday"}}, ["day is Tuesday"]),
        ({"facts": {"day": "Tuesday", "at": "15:00"}}, ["day is Tuesday", "at is 15:00"]),
        ({"facts": {"day": "Tuesday", "on": "2027-03-09"}}, ["on is Tuesday 2027-03-09"]),
        ({"facts": {"day": "Tuesday"}, "started_at": None}, []),
        ({"facts": {"day": "Tuesday"}, "started_at": "1800-01-01T00:00Z"}, []),
        ({"facts": {"day": "dinsdag"}, "locale": "nl-BE"}, ["day is Tuesday"]),
        # A task with one date and no facts is about that date.
        ({"input": "Remind Ana of her visit on March 12"}, ["input is 03-12"]),
        ({"input": "Remind Ana of her visit at 3pm", "facts": {"name": "Ana"}}, ["input is 15:00"]),
        ({"input": "Remind Ana of her visit at 3pm", "facts": {"at": "16:00"}}, ["at is 16:00"]),
        ({"input": "Remind Ana of her visit at 3pm ET"}, []),
        ({"input": "Remind Ana of her visit by March 12"}, []),
        ({"input": "Remind Ana of her visit on March 12, not March 13"}, []),
        ({"input": "Remind Ana of her upgrade, 2.4.10"}, []),
        ({"instructions": "Remind Ana of her visit on March 12"}, []),
        # What a successful action was asked for binds, unless something else already says it.
        ({"calls": [call("book_visit", at="15:00")]}, ["calls[0].arguments.at is 15:00"]),
        ({"calls": [call("get_slots", at="15:00")]}, []),
        ({"calls": [call("book_visit", error="full", at="15:00")]}, []),
        ({"calls": [call("book_visit", {"success": False}, at="15:00")]}, []),
        ({"calls": [{"tool": "book_visit", "arguments": "15:00"}]}, []),
        (
            {"calls": [call("book_visit", error="full", at="15:00"), call("book_visit", at="16:00")]},
            ["calls[1].arguments.at is 16:00"],
        ),
        (
            {"calls": [call("book_visit", {"at": "16:00"}, at="15:00", on="2027-03-12")]},
            ["calls[0].arguments.on is Friday 2027-03-12", "calls[0].result.at is 16:00"],
        ),
        ({"facts": {"at": "15:00"}, "calls": [call("book_visit", at="15:00")]}, ["at is 15:00"]),
        (
            {"facts": {"on": "2027-03-12"}, "calls": [call("book_visit", on="2027-03-12", to="2027-03-13")]},
            ["on is Friday 2027-03-12", "calls[0].arguments.to is Saturday 2027-03-13"],
        ),
    ],
)
def test_the_values_that_bind_a_message(fields, values):
    diary = diary_of(**fields)
    assert list(map(str, [*diary.dates, *diary.times])) == values


@pytest.mark.parametrize(("name", "days"), [("Monday", [8, 15, 1]), ("SUNDAY", [14, 21, 7])])
def test_a_weekday_is_of_three_weeks(name, days):
    assert [day.day for day in diary_of({"day": name}).dates[0].days] == days


def test_a_weekday_is_first_the_coming_one():
    assert diary_of({"day": "Monday"}, started_at="2027-03-10T15:00Z").dates[0].days[0] == date(2027, 3, 15)


@pytest.mark.parametrize(
    ("fields", "days"),
    [
        ({}, [8, 9]),
        ({"locale": "en-GB"}, [8]),
        ({"facts": {"timezone": "Asia/Tokyo"}}, [9]),
        ({"facts": {"today": "2027-03-05", **NEW_YORK}}, [5, 8]),
        ({"facts": {"today": "2027-03-08", **NEW_YORK}}, [8]),
    ],
)
def test_today_is_what_the_run_says_and_then_its_start(fields, days):
    assert [day.day for day in diary_of(**fields).todays] == days


@pytest.mark.parametrize(
    ("fields", "is_stated"),
    [
        *(
            ({"facts": {"run": {key: "2027-03-05"}}}, True)
            for key in ("today", "current_date", "current_time", "current_datetime", "now_local", "now_utc")
        ),
        ({"facts": {"date": "2027-03-05"}}, False),
        ({"facts": {"current_plan_date": "2027-03-05"}}, False),
        ({"facts": {"today": "March 5"}}, False),
        ({"facts": "2027-03-05"}, False),
        *(
            ({"instructions": f"{lead} 2027-03-05. Be brief."}, True)
            for lead in ("Today is", "Current date:", "Heute ist der", "Hoy es", "Aujourd'hui :")
        ),
        ({"input": "Write to each of the patients who are on the list below. Today is 2027-03-05."}, True),
        ({"instructions": "Today is 3/5/2027.", "locale": "en-US"}, True),
        ({"instructions": "Today is March 5."}, False),
        ({"instructions": "Today is the 5th."}, False),
        ({"instructions": "Write today. The visit is 2027-03-05."}, False),
    ],
)
def test_a_key_or_a_sentence_may_state_today(fields, is_stated):
    assert diary_of(started_at=None, **fields).today == (date(2027, 3, 5) if is_stated else None)


@pytest.mark.parametrize(
    ("fields", "likely"),
    [
        ({}, [8]),
        ({"locale": "en-AU"}, [8, 9]),
        ({"started_at": "2027-03-08T20:00Z"}, [8, 9]),
        ({"started_at": "2027-03-08T20:00Z", "facts": NEW_YORK}, [8]),
        ({"started_at": None, "facts": {"today": "2027-03-07", "now": "2027-03-08"}}, [7]),
    ],
)
def test_the_days_that_are_likely_to_be_today(fields, likely):
    diary = diary_of(**fields)
    assert [day for day in range(6, 11) if diary.is_likely_today(date(2027, 3, day))] == likely


@pytest.mark.parametrize(
    ("fields", "remarks"),
    [
        ({"facts": {"note": "The parcel left the depot on March 3"}}, ["mentioned: note is 03-03"]),
        ({"instructions": "The front desk is open until 5pm."}, ["general: instructions is 17:00"]),
        (
            {"instructions": "The promotion finishes on 3/4/2027.", "locale": "en-US"},
            ["mentioned: instructions is Thursday 2027-03-04"],
        ),
        (
            {"instructions": "The webinar begins at 3pm PT.", "facts": NEW_YORK},
            ["mentioned: instructions is 15:00", "mentioned: instructions is 18:00 on the reader's clock"],
        ),
        ({"calls": [call("get_slots", at="15:00")]}, ["mentioned: calls[0].arguments.at is 15:00"]),
        (
            {"calls": [call("get_slots", limit=3, query="anything that is free at 3pm")]},
            ["mentioned: calls[0].arguments.query is 15:00"],
        ),
        ({"calls": [call("get_slots", error="down", at="15:00")]}, []),
        ({"facts": {"sales": {"2027-03-05": 4}}}, ["mentioned: sales.2027-03-05 is Friday 2027-03-05"]),
        ({"facts": {"peak_hour": 0}}, ["mentioned: peak_hour is 00:00"]),
        ({"facts": {"peak_hour": 23}}, ["mentioned: peak_hour is 23:00"]),
        ({"facts": {"peak_hour": 24, "low_hour": -1, "hour": True, "count": 5}}, []),
    ],
)
def test_dates_and_times_given_in_passing(fields, remarks):
    assert [f"{fact.weight.name.lower()}: {fact}" for fact in diary_of(**fields).remarks.facts] == remarks


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("weekdays", {"input": "She came on Tuesday"}, {1: "mentioned input"}),
        ("weekdays", {"input": "She came on Tuesday, March 2"}, {}),
        ("weekdays", {"input": "She comes every Tuesday"}, {1: "general input"}),
        ("weekdays", {"input": "We are open Monday to Friday"}, {}),
        ("weekdays", {"input": "From Monday until Friday"}, {0: "mentioned input", 4: "mentioned input"}),
        ("weekdays", {"instructions": "Write on Tuesday"}, {1: "general instructions"}),
        ("weekdays", {"facts": ["Every Tuesday", "On Tuesday", "By Tuesday"]}, {1: "mentioned [1]"}),
        ("weekdays", {"facts": {"monday_sales": 4}}, {0: "mentioned monday_sales"}),
        ("weekdays", {"facts": {"sales": {"tue": 4}}}, {1: "mentioned sales.tue"}),
        ("weekdays", {"facts": {"best": "Thur"}}, {3: "mentioned best"}),
        ("weekdays", {"facts": {"dinsdag": 4}, "locale": "nl-BE"}, {1: "mentioned dinsdag"}),
        ("month_days", {"input": "Rent is due on the 15th"}, {15: "mentioned input"}),
        ("month_days", {"input": "Rent is due on March 15"}, {}),
        ("month_days", {"facts": {"due_day": 1}}, {1: "mentioned due_day"}),
        ("month_days", {"facts": {"due_day": 31}}, {31: "mentioned due_day"}),
        ("month_days", {"facts": {"day": 0, "due_day": 32, "per_day": 3, "pay_day": True, "count": 4}}, {}),
        ("relatives", {"input": "She comes tomorrow"}, {1: "mentioned input"}),
        ("relatives", {"instructions": "Never say tomorrow"}, {}),
    ],
)
def test_days_given_in_other_words(kind, fields, expected):
    found = getattr(diary_of(**fields).remarks, kind)
    assert {number: f"{fact.weight.name.lower()} {fact.path}" for number, fact in found.items()} == expected


@pytest.mark.parametrize(
    ("facts", "periods"),
    [
        ({"check_in": "2027-03-01", "check_out": "2027-03-04"}, [(1, 4, "check_in", "check_out", True)]),
        ({"start": "2027-03-08", "end": "2027-03-10"}, [(8, 10, "start", "end", True)]),
        ({"start": "2027-03-07", "end": "2027-03-10"}, [(7, 10, "start", "end", False)]),
        ({"start": "2027-03-10", "end": "2027-03-10"}, []),
        ({"start": "2027-03-10", "other": {"end": "2027-03-12"}}, []),
        ({"start": "09:00", "end": "10:00"}, []),
        ({"cycle": {"from": "2027-03-09", "to": "2027-03-12"}}, [(9, 12, "cycle.from", "cycle.to", False)]),
        (
            {"week": {"trip": {"from": "2027-03-09", "to": "2027-03-12"}}},
            [(9, 12, "week.trip.from", "week.trip.to", True)],
        ),
        ({"billed": "2027-04"}, [(1, 30, "billed", "billed", False)]),
        ({"week_of": "2027-03-01"}, [(1, 7, "week_of", "week_of", False)]),
        ({"week_start": "2027-03-01", "week_end": "2027-03-01"}, []),
    ],
)
def test_the_periods_that_a_run_books_or_reports_on(facts, periods):
    assert [
        (first.day, last.day, opener.path, closer.path, is_booked)
        for first, last, opener, closer, is_booked in diary_of(facts).periods
    ] == periods


def test_without_a_today_a_start_and_an_end_are_no_booking():
    assert not diary_of({"start": "2027-03-09", "end": "2027-03-10"}, started_at=None).periods[0].is_booked


@pytest.mark.parametrize(
    ("facts", "is_start"),
    [
        ({"week": "2027-03-01"}, True),
        ({"week": {"start": "2027-03-01"}}, True),
        ({"week": {"of": "2027-03-01"}}, True),
        ({"week": {"trip": {"start": "2027-03-01"}}}, False),
        ({"week_end": "2027-03-01"}, False),
        ({"start": "2027-03-01"}, False),
    ],
)
def test_keys_tell_the_start_of_a_week(facts, is_start):
    assert is_start_of_a_week(diary_of(facts).dates[0]) is is_start


@pytest.mark.parametrize(
    ("facts", "days"),
    [
        ({"date": "2027-03-12", "start": "09:00", "end": "17:00"}, {12: ["start", "end"]}),
        ({"date": "2027-03-12", "start": "22:00", "end": "06:00"}, {12: ["start", "end"], 13: ["end"]}),
        ({"date": "2027-03-12", "at": "00:00"}, {12: ["at"]}),
        ({"date": "2027-03-12", "paid": "2027-03-01", "at": "09:00"}, {None: ["at"]}),
        ({"date": "2027-03-12", "other": {"at": "09:00"}}, {None: ["other.at"]}),
        ({"made": "2027-03-01T10:00", "at": "09:00"}, {1: ["made"], None: ["at"]}),
    ],
)
def test_a_time_is_on_the_one_date_beside_it(facts, days):
    assert {day and day.day: paths(times) for day, times in diary_of(facts).times_by_day.items()} == days


@pytest.mark.parametrize(
    ("written", "found"),
    [
        (Day(None, 3, 12), ["dated", "yearless"]),
        (Day(2027, 3, 12), ["dated", "yearless"]),
        (Day(2028, 3, 12), ["yearless"]),
        (Day(None, None, 12), ["dated", "yearless"]),
        (Day(None, 4, 12), []),
    ],
)
def test_a_date_is_found_by_the_parts_that_are_written(written, found):
    assert paths(diary_of({"dated": "2027-03-12T09:00", "yearless": "March 12"}).index.on([written])) == found


def test_times_on_an_unknown_clock_are_kept_by_what_no_zone_changes():
    diary = diary_of({"at": "2027-03-12T15:20Z", "wall": "09:00", "day": "2027-03-12T00:00Z"})
    assert paths_by(diary.adrift) == {5: ["at"]}


def test_times_are_found_on_another_zones_clock():
    diary = diary_of({"at": "2027-03-12T15:20Z", "wall": "09:00"})
    assert paths_by(diary.in_zone(ZoneInfo("Asia/Tokyo"))) == {20: ["at"]}


def test_a_zone_that_the_message_names_adds_its_date():
    [fact] = diary_of({"at": "2027-03-12T20:00Z", **NEW_YORK}, [ZoneInfo("Asia/Tokyo")]).dates
    assert [day.day for day in fact.days] == [12, 13]


@pytest.mark.parametrize(("middle", "nearest"), [(0, range(20)), (30, range(10, 50))])
def test_only_the_nearest_dates_are_looked_at(middle, nearest):
    days = [date(2027, 3, 1) + timedelta(offset) for offset in range(60)]
    near = [fact.days[0] for fact in diary_of([str(day) for day in reversed(days)]).dates_near(days[middle])]
    assert near == [days[offset] for offset in sorted(nearest, key=lambda offset: abs(offset - middle))]


def test_a_records_plain_values_and_facts():
    diary = diary_of({"bill": {"due": "2027-03-12", "at": "09:00", "total": 4.5, "paid": False, "rows": []}})
    assert paths_by(diary.values_of) == {"bill": ["bill.due", "bill.at", "bill.total"]}
    assert paths_by(diary.by_record) == {"bill": ["bill.due", "bill.at"]}
    assert diary.events == {Event.DUE}


def test_a_row_is_known_by_the_texts_that_only_it_has():
    rows = [
        {"on": "2027-03-12", "id": "A-1", "again": "A-1", "room": "East", "code": "AB", "seats": 100},
        {"on": "2027-03-12", "long": "x" * 59, "longer": "x" * 60, "room": "East"},
        {"id": "undated"},
    ]
    diary = diary_of({"rows": rows, "guest": {"born": "1990-01-01", "name": "Ana"}})
    assert diary.rows_by_name == {"A-1": "rows[0]", "x" * 59: "rows[1]"}


@pytest.mark.parametrize(
    ("facts", "is_an_end"),
    [
        ({"start": "09:00", "end": "10:00"}, True),
        ({"start": "09:00"}, False),
        ({"end": "09:00"}, False),
        ({"start": "09:00", "end": "2027-03-12"}, False),
    ],
)
def test_a_time_is_an_end_of_two_only_beside_another_time(facts, is_an_end):
    diary = diary_of(facts)
    assert diary.is_an_end_of_two(diary.times[0]) is is_an_end
