"""How a run's values are read as dates and times. The run begins on Monday 2027-03-08."""

from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import pytest

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.dates.events import Event
from gradeloop.checks.numbers.dates.facts import (
    FactReader,
    business_days,
    dates_around,
    name_of,
    nearest_date,
    passage_in,
    spelt_time,
)
from gradeloop.checks.numbers.non_quantities.cursor import Day
from gradeloop.checks.numbers.types import Language
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings

NEW_YORK = {"timezone": "America/New_York"}
TWO_ZONES = {"origin_timezone": "America/New_York", "destination_timezone": "Asia/Tokyo"}


def context_of(facts, kinds=None, **fields):
    settings = AssistantSettings.model_validate(
        {"facts": {path: {"kind": kind} for path, kind in (kinds or {}).items()}}
    )
    run = Run(id="r", assistant="a", facts=facts, **{"started_at": "2027-03-08T15:00Z", **fields})
    return RunContext(run, [], settings)


def read(facts, named=(), **options):
    context = context_of(facts, **options)
    reader = FactReader(context, [ZoneInfo(name) for name in named])
    return [fact for node in context.given for fact in reader.in_value(node)]


def shown(facts):
    """Returns each fact's weight, days, times and marks. A day of 2027 is shown without its year."""
    lines = []
    for fact in facts:
        words = [
            fact.weight.name.lower(),
            "|".join(str(day).removeprefix("2027-") for day in fact.days),
            "|".join(map(spelt_time, fact.minutes)),
            fact.side,
            not fact.has_year and "yearless",
            fact.is_adrift and "adrift",
        ]
        lines.append(" ".join(filter(None, words)))
    return "; ".join(lines)


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("at", " 2027-03-12 ", "value 03-12"),
        ("at", date(2027, 3, 12), "value 03-12"),
        ("at", time(9, 30), "value 09:30"),
        ("at", "2027-02-30", ""),
        ("at", "9999-12-31", ""),
        ("at", "2027-03-12T15:30", "value 03-12; value 03-12 15:30"),
        ("at", "2027-03-12T15:30:29", "value 03-12; value 03-12 15:30"),
        ("at", "2027-03-12T15:30:30", "value 03-12; value 03-12 15:30|15:31"),
        # Programs write a plain date as its first or last moment.
        ("at", "2027-03-12T00:00", "value 03-12; mentioned 03-12 00:00"),
        ("at", "2027-03-12T23:59:59.999", "value 03-12; mentioned 03-12 23:59|00:00"),
        ("at", "2027-03-12T15:30Z", "value 03-12|03-13; value 03-12|03-13 15:30 adrift"),
        ("at_utc", "2027-03-12T10:30", "value 03-12; value 03-12 10:30 adrift"),
        ("at_utc", "2027-03-12T15:30-05:00", "value 03-12; value 03-12 15:30"),
        ("at_local", "2027-03-12T15:30Z", "value 03-12; value 03-12 15:30"),
        ("at", "2027-03-12T10:30+00:00", "value 03-12; value 03-12 10:30 adrift"),
        ("at", "2027-03-12 07:00-05:00", "value 03-12; value 03-12 07:00"),
        ("at", "2027-03-12 07:00-07:00", "value 03-12; value 03-12 07:00"),
        ("at", "2027-03-12 07:00-09:00", "value 03-12 start; value 03-12 07:00 start; value 09:00 end"),
        ("at", "9:05", "value 09:05"),
        ("at_utc", "09:05", "value 09:05 adrift"),
        ("pace", "5:30", "mentioned 05:30"),
        ("start", "0935", "mentioned 09:35"),
        ("pin", "0935", ""),
        ("month", "2027-02", "mentioned 02-01 start; mentioned 02-28 end"),
        ("opening_hours", "09:00", "mentioned 09:00"),
        ("openingHours", {"monday": {"from": "09:00"}}, "mentioned 09:00"),
        ("hours", {"week": {"monday": {"from": "09:00"}}}, "value 09:00"),
        # Seconds and milliseconds since 1970.
        ("at", 1804847400, "value 03-12; value 03-12 10:30 adrift"),
        ("at", 1804847400000, "value 03-12; value 03-12 10:30 adrift"),
        ("id", 1804847400, "mentioned 03-12; mentioned 03-12 10:30 adrift"),
        ("at", 10**9, "value 2001-09-09|2001-09-08; value 2001-09-09|2001-09-08 01:46|01:47 adrift"),
        ("at", 10**12, "value 2001-09-09|2001-09-08; value 2001-09-09|2001-09-08 01:46|01:47 adrift"),
        ("at", 10**9 - 1, ""),
        ("at", 4 * 10**9, ""),
        ("at", True, ""),
        # In words.
        ("at", "March 12", "value 03-12 yearless"),
        ("at", "March 12, 2028 at 3pm", "value 2028-03-12; value 2028-03-12 15:00"),
        ("at", "March 12-15", "value 03-12 start yearless; value 03-15 end yearless"),
        ("at", "3/4/2027", "value 04-03|03-04"),
        ("at", "2.4.10", ""),
        ("at", "on the 3rd", ""),
        ("at", "Room 12", ""),
        ("at", "Dentist 3pm, Annex", "value 15:00"),
        ("at", "Dentists 3pm, Annex", ""),
        ("at", "Open 9am", ""),
        ("at", "3pm" + " " * 57, "value 15:00"),
        ("at", "3pm" + " " * 58, ""),
        ("at", "March 12, 2027 10:30 AM UTC", "value 03-12; value 03-12 10:30 adrift"),
        ("at", "3pm UTC", "value 15:00; mentioned 15:00 adrift"),
    ],
)
def test_a_value_gives_its_facts(key, value, expected):
    assert shown(read({key: value})) == expected


@pytest.mark.parametrize(
    ("facts", "options", "expected"),
    [
        ({"at": "2027-03-12T02:30Z", **NEW_YORK}, {}, "value 03-11; value 03-11 21:30"),
        ({"at": "2027-03-12T00:00Z", **NEW_YORK}, {}, "value 03-12|03-11; mentioned 03-11 19:00"),
        (
            {"at": "2027-03-12T02:30+01:00", **NEW_YORK},
            {},
            "value 03-11|03-12; value 03-11|03-12 20:30|02:30",
        ),
        ({"at_utc": "15:00", **NEW_YORK}, {}, "value 10:00"),
        ({"at_utc": "15:00", **NEW_YORK}, {"started_at": None}, "value 11:00"),
        ({"at": "3pm PT", **NEW_YORK}, {}, "value 15:00; mentioned 18:00"),
        (
            {"at": "July 2, 2027 11pm PT", **NEW_YORK},
            {},
            "value 07-02; value 07-02 23:00; mentioned 07-03; mentioned 07-03 02:00",
        ),
        ({"at": "2027-03-12T15:30Z"}, {"locale": "en-GB"}, "value 03-12; value 03-12 15:30 adrift"),
        ({"at": "3/4/2027"}, {"locale": "en-US"}, "value 03-04"),
        # The message gives its times in Tokyo's zone.
        (
            {"at": "2027-03-12T20:00Z", **NEW_YORK},
            {"named": ["Asia/Tokyo"]},
            "value 03-12|03-13; value 03-12|03-13 15:00",
        ),
        (
            {"at": "2027-03-12T15:00", **NEW_YORK},
            {"named": ["Asia/Tokyo"]},
            "value 03-12|03-13; value 03-12|03-13 15:00",
        ),
        # A time with no zone may be on any clock that the run names.
        ({"at": "15:00", **NEW_YORK}, {"instructions": "Times are in PT."}, "value 15:00|18:00"),
        ({"at": "15:00"}, {"instructions": "Times are in UTC."}, "value 15:00 adrift"),
        ({"at": "15:00"}, {"instructions": "Times are in PT."}, "value 15:00"),
        ({"at": "15:00", **TWO_ZONES}, {}, "value 15:00 adrift"),
        (
            {"at": "2027-03-12T10:30Z", **TWO_ZONES},
            {},
            "value 03-12; value 03-12 05:30|19:30 adrift",
        ),
        # Among other offsets, "+00:00" is London's clock and "Z" is nobody's.
        (
            ["2027-03-12T10:30+00:00", "2027-03-12T10:30Z", "2027-03-12T13:00-05:00"],
            {},
            "value 03-12; value 03-12 10:30; value 03-12; value 03-12 10:30 adrift; "
            "value 03-12; value 03-12 13:00",
        ),
        (None, {"instructions": "2027-03-12"}, "mentioned 03-12"),
        (None, {"variables": {"at": "2027-03-12"}}, "value 03-12"),
        (None, {"input": "2027-03-12"}, "value 03-12"),
        ({"at": "January 1"}, {"started_at": None}, "value 2000-01-01 yearless"),
    ],
)
def test_a_value_is_read_on_the_readers_clock(facts, options, expected):
    assert shown(read(facts, **options)) == expected


@pytest.mark.parametrize(
    ("kinds", "facts", "expected"),
    [
        ({"at": "date"}, {"at": "2027-03-12T15:30"}, "declared 03-12; mentioned 03-12 15:30"),
        ({"at": "time"}, {"at": "2027-03-12T15:30"}, "mentioned 03-12; declared 03-12 15:30"),
        ({"at": "datetime"}, {"at": "2027-03-12T00:00"}, "declared 03-12; declared 03-12 00:00"),
        (
            {"at": "datetime"},
            {"at": "2027-03-12T00:00Z", **NEW_YORK},
            "declared 03-11|03-12; declared 03-11 19:00",
        ),
        ({"at": "datetime"}, {"at": "2027-03-12T02:00Z", **NEW_YORK}, "declared 03-11; declared 03-11 21:00"),
        ({"at": "date"}, {"at": "The second cleaning is March 12, 2027"}, "declared 03-12"),
        ({"at": "time"}, {"at": "Open 9am"}, "declared 09:00"),
        ({"pace": "time"}, {"pace": "05:30"}, "declared 05:30"),
        ({"id": "date"}, {"id": 1804847400}, "declared 03-12; mentioned 03-12 10:30 adrift"),
        ({"at": "time"}, {"at": ["09:00", "", None]}, "declared 09:00"),
        ({"at[1]": "time"}, {"at": ["09:00", "10:00"]}, "value 09:00; declared 10:00"),
        ({"rows.at": "time"}, {"rows": [{"at": "09:00"}], "at": "10:00"}, "value 10:00; declared 09:00"),
    ],
)
def test_a_declared_kind_binds_its_part_of_a_value(kinds, facts, expected):
    assert shown(read(facts, kinds=kinds)) == expected


def test_only_facts_are_declared():
    assert shown(read(None, kinds={"at": "time"}, variables={"at": "09:00"})) == "value 09:00"


@pytest.mark.parametrize(
    ("kind", "value", "quoted", "example"),
    [
        ("date", "15:30", "'15:30'", "2026-03-17"),
        ("date", "3/4/2027", "'3/4/2027'", "2026-03-17"),
        ("date", "March 3-5", "'March 3-5'", "2026-03-17"),
        ("date", 12, "12", "2026-03-17"),
        ("date", True, "True", "2026-03-17"),
        ("date", "x" * 61, "'" + "x" * 38 + "…", "2026-03-17"),
        ("time", "2027-03-12", "'2027-03-12'", "15:30"),
        ("datetime", "2027-03-12", "'2027-03-12'", "2026-03-17T15:30"),
        ("datetime", "15:30", "'15:30'", "2026-03-17T15:30"),
    ],
)
def test_a_declared_value_must_be_clear(kind, value, quoted, example):
    with pytest.raises(ValueError, match="not one clear") as raised:
        read({"at": value}, kinds={"at": kind})
    assert str(raised.value) == (
        f"facts.at is {quoted}, which is not one clear {kind}; "
        f"record it as {example}, or change its kind in the settings"
    )


@pytest.mark.parametrize(
    ("facts", "kinds", "details"),
    [
        ("2027-03-12", {}, ["facts is Friday 2027-03-12"]),
        ({"at": "March 12 at 3pm"}, {}, ["at is 03-12 15:00"] * 2),
        ({"at": "2027-03-12T00:00"}, {}, ["at is Friday 2027-03-12", "at is Friday 2027-03-12 00:00"]),
        ({"at": "2027-03-12T15:30"}, {"at": "date"}, ["at is Friday 2027-03-12", "at is 15:30"]),
        ({"at": "2027-03-12T15:30Z"}, {}, ["at is 2027-03-12 15:30 UTC"] * 2),
        ({"at": "2027-03-12T15:30", **TWO_ZONES}, {}, ["at is Friday 2027-03-12 15:30"] * 2),
        ({"at": "2027-03-12T15:30-05:00", **NEW_YORK}, {}, ["at is Friday 2027-03-12 15:30"] * 2),
        (
            {"at": "2027-03-12T15:30Z", **NEW_YORK},
            {},
            ["at is Friday 2027-03-12 10:30 on the reader's clock"] * 2,
        ),
        ({"at_utc": "15:30", **NEW_YORK}, {}, ["at_utc is 10:30 on the reader's clock"]),
        ({"month": "2027-02"}, {}, ["month is Monday 2027-02-01", "month is Sunday 2027-02-28"]),
    ],
)
def test_a_fact_says_what_it_is(facts, kinds, details):
    assert list(map(str, read(facts, kinds=kinds))) == details


@pytest.mark.parametrize(("value", "is_absolute"), [("2027-03-12T10:30", False), ("2027-03-12T15:30Z", True)])
def test_a_time_in_a_known_zone_is_an_instant(value, is_absolute):
    _, clock = read({"at": value, **NEW_YORK})
    assert clock.instant == datetime(2027, 3, 12, 15, 30, tzinfo=UTC)
    assert clock.is_absolute is is_absolute


@pytest.mark.parametrize(
    ("facts", "event", "record"),
    [
        ({"leg": {"departs": "09:00"}}, Event.DEPARTURE, "leg"),
        ({"trip": {"leg": {"arrival": {"time": "09:00"}}}}, Event.ARRIVAL, "trip.leg"),
        ({"arrival": {"time": "09:00"}}, Event.ARRIVAL, ""),
        ({"return": {"departs": "09:00"}}, Event.DEPARTURE, "return"),
        ({"arrivals": [{"time": "09:00"}]}, Event.ARRIVAL, "arrivals[0]"),
        ({"return": {"leg": {"time": "09:00"}}}, None, "return.leg"),
        ({"due": "9am-5pm"}, Event.START, ""),
        ({"time": "09:00"}, None, ""),
    ],
)
def test_keys_give_a_fact_its_event_and_record(facts, event, record):
    fact = read(facts)[0]
    assert fact.event is event
    assert fact.record == record


@pytest.mark.parametrize(("key", "is_bookkeeping"), [("created_at", True), ("due_at", False)])
def test_the_time_of_a_record_is_bookkeeping(key, is_bookkeeping):
    assert read({"created": {key: "2027-03-12"}})[0].is_bookkeeping is is_bookkeeping


def test_a_fact_is_named_by_its_last_two_keys():
    [fact] = read({"clinic": {"visits": {"cleaning_date": "2027-03-12"}}})
    assert name_of(fact, Language.EN) == {"visit", "clean"}


def test_a_text_is_read_once_for_a_run():
    context = context_of(None)
    assert passage_in(context, "On Friday") is passage_in(context, "On Friday")


@pytest.mark.parametrize(
    ("first", "second", "days"),
    [(8, 8, 0), (8, 9, 1), (8, 12, 4), (8, 14, 4), (12, 13, 0), (12, 15, 1), (14, 15, 1), (23, 8, 11)],
)
def test_business_days_leave_out_weekends(first, second, days):
    assert business_days(date(2027, 3, first), date(2027, 3, second)) == days


@pytest.mark.parametrize(
    ("written", "around", "nearest"),
    [
        (Day(None, None, 30), ["2026-12-30", "2027-01-30"], "2026-12-30"),
        (Day(None, None, 2), ["2026-12-02", "2027-01-02", "2027-02-02"], "2027-01-02"),
        (Day(None, 12, 2), ["2026-12-02", "2027-12-02", "2028-12-02"], "2026-12-02"),
        (Day(None, 2, 29), ["2028-02-29"], "2028-02-29"),
        (Day(2020, 5, 2), ["2020-05-02"], "2020-05-02"),
        (Day(None, 2, 30), [], "None"),
    ],
)
def test_what_is_not_written_is_taken_from_a_date_nearby(written, around, nearest):
    assert list(map(str, dates_around(written, date(2027, 1, 5)))) == around
    assert str(nearest_date(written, date(2027, 1, 5))) == nearest
