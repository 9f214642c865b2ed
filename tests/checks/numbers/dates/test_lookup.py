"""Which facts each mention is. The run begins on Monday 2027-03-08, in London unless a row says otherwise."""

import pytest

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.dates.cues import Passage
from gradeloop.checks.numbers.dates.diary import Diary
from gradeloop.checks.numbers.dates.lookup import Lookup
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings

NEW_YORK = {"timezone": "America/New_York"}
UNDATED = {"started_at": None}
TWO_VISITS = {"first": "2027-03-12T15:00", "second": "2027-03-13T15:00"}
IN_UTC = {"at": "2027-03-12T15:00Z"}


def look_up(text, facts, kinds=None, **fields):
    settings = AssistantSettings.model_validate(
        {"facts": {path: {"kind": kind} for path, kind in (kinds or {}).items()}}
    )
    fields = {"started_at": "2027-03-08T15:00Z", "locale": "en-GB", **fields}
    context = RunContext(Run(id="r", assistant="a", facts=facts, **fields), [], settings)
    passage = Passage(text, context.locale)
    return Lookup(Diary(context, passage.zones)).in_passage(passage)


def paths(facts):
    return " ".join(dict.fromkeys(fact.path for fact in facts))


def days(dates):
    return " ".join(str(day).removeprefix("2027-") for day in dates)


@pytest.mark.parametrize(
    ("text", "facts", "options", "meant", "found"),
    [
        ("On March 12", {"a": "2027-03-12", "b": "2026-03-12"}, {}, "03-12 2026-03-12", "a b"),
        ("On March 12", {"a": "2027-03-12T20:00Z"}, {"locale": "en"}, "03-12", "a"),
        # A day of the month is of the two months either side of today, if any fact is.
        ("On the 9th", {"a": "2027-05-09", "born": "1990-05-09"}, {}, "05-09", "a"),
        ("On the 10th", {"a": "2027-05-10", "b": "2027-03-10"}, {}, "03-10", "b"),
        ("On the 9th", {"a": "2027-05-09", "b": "2027-03-09"}, {}, "05-09 03-09", "a b"),
        ("On the 10th", {"a": "2027-05-10"}, {}, "05-10", "a"),
        ("On the 10th", {"a": "2027-05-10"}, UNDATED, "05-10", "a"),
        # A date that is no fact is near the facts, or else near today.
        ("On March 20", {}, {}, "03-20", ""),
        ("On the 28th", {}, {}, "02-28", ""),
        ("On March 20", {"a": "2028-04-11"}, {}, "2028-03-20", ""),
        ("On March 20", {"a": "2028-04-12"}, {}, "03-20", ""),
        ("On March 20", {"a": "2020-03-12", "b": "2024-03-12"}, UNDATED, "2020-03-20", ""),
        ("On February 29", {}, UNDATED, "2000-02-29", ""),
        ("On February 30", {}, {}, "", ""),
        ("On 3/4", {}, {"locale": "en"}, "04-03 03-04", ""),
        ("Tomorrow", {"a": "2027-03-09", "b": "2026-03-09", "c": "2027-04-09"}, {}, "03-09", "a"),
        ("Yesterday", {}, {"locale": "en"}, "03-07 03-08", ""),
        ("Tomorrow", {"a": "2027-03-09"}, UNDATED, "", ""),
        ("At 3pm", {"a": "2027-03-09"}, {}, "", ""),
        # A weekday.
        ("On Monday", {}, {}, "03-08 03-01 03-15", ""),
        ("On Monday", {}, {"started_at": "2027-03-10T12:00Z"}, "03-15 03-08 03-22", ""),
        ("On Friday", {"a": "2027-03-19", "b": "2027-03-18"}, {}, "03-19 03-12 03-05", "a"),
        ("On Friday", {"a": "March 12"}, {}, "03-12 03-05 03-19", ""),
        ("On Friday", {"a": "2027-03-19"}, UNDATED, "03-19", "a"),
        # With a fact within 14 days, none more than 45 days away is meant unless it is declared.
        ("On Thursday", {"a": "2027-03-22", "b": "2027-04-22"}, {}, "04-22 03-11 03-04 03-18", "b"),
        ("On Friday", {"a": "2027-03-22", "b": "2027-04-23"}, {}, "03-12 03-05 03-19", ""),
        ("On Friday", {"a": "2027-03-23", "b": "2027-04-23"}, {}, "04-23 03-12 03-05 03-19", "b"),
        (
            "On Friday",
            {"a": "2027-03-22", "b": "2027-04-23"},
            {"kinds": {"b": "date"}},
            "04-23 03-12 03-05 03-19",
            "b",
        ),
        ("It is due Friday", {"visit": "2027-03-05"}, {}, "03-12 03-05 03-19", ""),
        ("It is due Friday", {"due": "2027-03-05"}, {}, "03-05 03-12 03-19", "due"),
        ("It was due Friday", {"visit": "2027-03-05"}, {}, "03-05 03-12 03-19", "visit"),
        ("It is due Monday", {"visit": "2027-03-08"}, {}, "03-08 03-01 03-15", "visit"),
        ("This Tuesday", {"a": "2027-03-16", "b": "2027-03-23"}, {}, "03-16 03-09 03-02", "a"),
        ("This Wednesday", {"a": "2027-03-17"}, {}, "03-10 03-03 03-17", ""),
    ],
)
def test_the_dates_that_a_mention_means(text, facts, options, meant, found):
    [match] = look_up(text, facts, **options).matches
    assert days(match.days) == meant
    assert paths(match.dates) == found


@pytest.mark.parametrize(
    ("text", "facts", "times", "adrift"),
    [
        ("At 5:30", {"pace": "5:30"}, "pace", ""),
        ("At 3pm", TWO_VISITS, "first second", ""),
        ("March 13 at 3pm", TWO_VISITS, "second", ""),
        ("March 14 at 3pm", TWO_VISITS, "first second", ""),
        ("March 13 at 4pm", TWO_VISITS, "", ""),
        ("March 14 at 3pm", {"dated": "2027-03-12T15:00", "any": {"at": "15:00"}}, "any.at", ""),
        ("Around 3:30pm", {"at": "15:00"}, "at", ""),
        ("Around 2:30pm", {"at": "15:00"}, "at", ""),
        ("Around 3:31pm", {"at": "15:00"}, "", ""),
        ("Around 2:29pm", {"at": "15:00"}, "", ""),
        ("Around 11:50pm", {"at": "00:10"}, "at", ""),
        ("Around 3pm", {"at": "15:00", "near": "15:10"}, "at", ""),
        ("At 3:10pm", {"at": "15:00"}, "", ""),
        # The reader's zone is unknown.
        ("At 3pm", IN_UTC, "", "at"),
        ("At 9:45am", IN_UTC, "", "at"),
        ("At 3:10pm", IN_UTC, "", ""),
        ("At 3pm UTC", IN_UTC, "at", ""),
        ("At 10am ET", IN_UTC, "at", ""),
        ("At 11am ET", IN_UTC, "", ""),
        ("All times are ET. Come at 10am", IN_UTC, "at", ""),
        ("At 10am", {**IN_UTC, "from_timezone": "America/New_York", "to_timezone": "Asia/Tokyo"}, "at", ""),
        # It is known.
        ("At 10am", {**IN_UTC, **NEW_YORK}, "at", ""),
        ("At 10am UTC", {**IN_UTC, **NEW_YORK}, "", ""),
        ("At 7am PT", {**IN_UTC, **NEW_YORK}, "at", ""),
        ("We are on PT. Come at 7am ET", {**IN_UTC, **NEW_YORK}, "", ""),
        ("At 3pm UTC", {"at": "15:00", **NEW_YORK}, "at", ""),
    ],
)
def test_the_times_that_a_mention_is(text, facts, times, adrift):
    [match] = look_up(text, facts).matches
    assert paths(match.times) == times
    assert paths(match.adrift) == adrift


@pytest.mark.parametrize(
    ("text", "on"),
    [
        ("March 12 at 3pm", "03-12"),
        ("On the night of March 12 at 1am", "03-12 03-13"),
        ("March 12 at 12am", "03-12 03-13"),
        ("On March 12 we meet at 3pm", "03-12"),
        ("On March 12 we meet at 9pm and part at 1am", "03-12 03-13"),
        ("March 12, 9pm to 1am", "03-12 03-13"),
        ("Not March 11 but March 12, 9pm to 1am", "03-12 03-13"),
        ("On March 12 we meet from 9pm to 1am", "03-12 03-13"),
        ("On March 12 or March 13 we meet at 3pm", ""),
        ("March 12 at 1pm is full, so come at 3pm", ""),
        ("Reply by March 12 to meet at 3pm", ""),
        ("It is March 12. We meet at 3pm", ""),
    ],
)
def test_the_days_that_the_last_time_is_put_on(text, on):
    assert days(sorted(look_up(text, {}).matches[-1].time_days)) == on


@pytest.mark.parametrize(
    ("text", "facts", "options", "held"),
    [
        ("March 10-14", {"on": "2027-03-12", "other": "2027-03-09"}, {}, "on"),
        ("March 12-14", {"on": "2027-03-12"}, {}, "on"),
        ("March 10-12", {"on": "2027-03-12"}, {}, "on"),
        ("March 13-14", {"on": "2027-03-12"}, {}, None),
        ("March 10-11", {"on": "2027-03-12"}, {}, None),
        ("Wednesday to March 14", {"on": "2027-03-12"}, {}, None),
        ("March 10 to Sunday", {"on": "2027-03-12"}, {}, None),
        ("February 30 to March 14", {"on": "2027-03-12"}, {}, None),
        ("March 10 to April 31", {"on": "2027-03-12"}, {}, None),
        ("March 10-14", {"departs": "2027-03-12"}, {}, "departs"),
        ("March 10-14", {"arrives": "2027-03-12"}, {}, "arrives"),
        ("March 10-14", {"a": "2027-03-12"}, {"kinds": {"a": "date"}}, "a"),
        # The run has a range of its own.
        ("March 10-14", {"week_of": "2027-03-12"}, {}, None),
        ("March 10-14", {"departs": "2027-03-12", "arrives": "2027-03-13"}, {}, None),
        ("March 10-14", {"check_in": "2027-03-12"}, {}, None),
        ("March 10-14", {"a": "2027-03-12", "b": "2027-03-13"}, {"kinds": {"a": "date", "b": "date"}}, None),
        ("2-4pm", {"at": "15:00"}, {}, "at"),
        ("2-4pm", {"at": "13:00"}, {}, None),
        ("3-4pm", {"at": "15:00"}, {}, None),
        ("2-4pm", {"at": "15:00", "last": "16:00"}, {}, None),
        ("11pm-1am", {"at": "00:30"}, {}, "at"),
        ("8am-8pm", {"at": "15:00"}, {}, "at"),
        ("From 4pm to 3pm", {"at": "18:00"}, {}, None),
        ("2-4pm", {"start": "15:00", "end": "15:30"}, {}, None),
        ("March 13, 2-4pm", TWO_VISITS, {}, "second"),
        ("March 14, 2-4pm", TWO_VISITS, {}, None),
        ("2:00-4:00", {"at": "03:00"}, {}, "at"),
        ("2:00-4:00", {"at": "15:00"}, {}, "at"),
    ],
)
def test_a_range_holds_the_fact_within_it(text, facts, options, held):
    matches = look_up(text, facts, **options).matches
    assert [match.held and match.held.path for match in matches] == [held, held]


@pytest.mark.parametrize(("at", "ends"), [("14:00", [False, True]), ("16:00", [True, False])])
def test_each_end_knows_whether_the_other_is_a_fact(at, ends):
    assert [match.is_other_end_a_fact for match in look_up("2-4pm", {"at": at}).matches] == ends


@pytest.mark.parametrize(
    ("text", "facts", "stated"),
    [
        ("On March 13", TWO_VISITS, "second"),
        ("At 3pm", TWO_VISITS, "first second"),
        ("March 14 at 3pm", TWO_VISITS, ""),
        ("At 9am", IN_UTC, "at"),
        ("2-4pm", {"at": "15:00"}, "at"),
        ("At 5:30", {"pace": "5:30"}, ""),
    ],
)
def test_the_facts_that_a_text_states(text, facts, stated):
    assert paths(look_up(text, facts).stated) == stated


@pytest.mark.parametrize(
    ("text", "parts"),
    [("2027-03-12T15:30Z", [True, True]), ("2027-03-12 15:30", [False]), ("On March 12", [False])],
)
def test_a_programs_timestamp_is_told_from_a_written_date(text, parts):
    assert [match.is_a_timestamp for match in look_up(text, {}).matches] == parts
