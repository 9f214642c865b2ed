from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.dates.check import check_dates
from gradeloop.checks.runner import check_run
from gradeloop.records.false_alarms import Fingerprints
from gradeloop.records.results import Capture, Check, Finding, Message, NumberStatus
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings

MONDAY = "2027-03-08T15:00Z"
AT_THREE = "2026-03-17T15:00"


def notes(text, facts, kind="datetime", path="at", locale=None):
    settings = AssistantSettings.model_validate(
        {"facts": {path: {"kind": kind}, "calls": {"aliases": ["rings"]}}}
    )
    run = Run(id="r", assistant="a", facts=facts, locale=locale)
    found = check_dates(RunContext(run, [Message("send", (), text)], settings))
    return [(note.quote, note.status is NumberStatus.COUNTED, note.detail) for note in found]


def checked(text, settings=None, **fields):
    run = Run(id="r", assistant="a", **{"started_at": MONDAY, **fields})
    return check_run(run, Capture((Message("send", (), text),)), AssistantSettings(**settings or {}))


def rejected(*arguments, **options):
    return [quote for quote, counted, _ in notes(*arguments, **options) if not counted]


def test_each_note_says_what_the_fact_was():
    detail = "at is Tuesday 2026-03-17 15:00"
    assert notes("At 4pm on Wed, March 17 or Tuesday", {"at": AT_THREE}) == [
        ("4pm", False, detail),
        ("Wed", False, detail),
        ("March 17", True, detail),
        ("Tuesday", True, detail),
    ]


def test_a_detail_lists_three_facts_at_most():
    detail = "at[0] is 09:00; at[1] is 10:00; at[2] is 11:00; and 2 more"
    times = ["09:00", "10:00", "11:00", "12:00", "13:00"]
    assert notes("4pm", {"at": times}, "time") == [("4pm", False, detail)]


def test_a_date_names_the_one_fact_that_it_is_and_a_wrong_weekday_names_them_all():
    first, second = "at[0] is Tuesday 2026-03-17", "at[1] is Thursday 2026-03-19"
    assert notes("March 19 or Friday", {"at": ["2026-03-17", "2026-03-19"]}, "date") == [
        ("March 19", True, second),
        ("Friday", False, f"{first}; {second}"),
    ]


def test_a_fact_deep_in_lists_is_named_by_its_whole_path():
    facts = {"weeks": [{"visits": [{"at": "09:00"}, {"at": "2026-03-17T15:20"}]}]}
    [(_, _, detail)] = notes("3:20pm", facts, "time", "weeks[0].visits[1].at")
    assert detail == "weeks[0].visits[1].at is 15:20"


@pytest.mark.parametrize(
    ("text", "at", "is_counted"),
    [
        ("2-4pm", "15:00", True),
        ("2-4pm", "16:01", False),
        ("8am-8pm", "15:00", True),
        ("from 4pm to 3pm", "16:00", True),
        ("3pm", "15:00-16:00", True),
    ],
)
def test_a_range_of_times_holds_its_ends_and_what_lies_between(text, at, is_counted):
    assert [counted for _, counted, _ in notes(text, {"at": at}, "time")] == [is_counted]


def test_a_dates_note_takes_the_place_of_the_number_checks():
    found = checked("Order #77 is due March 3", facts={"due": "2027-03-04"}).numbers
    assert [note.status for note in found] == ["set_aside", "not_counted"]


@pytest.mark.parametrize(
    "value",
    [
        "2026-03-17T15:00:00.123-08:00",
        "20260317T150000",
        "2026-03-17 15:00:00+01:00",
        "Tuesday, March 17, 2026 at 3pm",
        "17.03.2026 15:00",
        "3/17/26 3:00 PM",
    ],
)
def test_a_fact_is_its_wall_clock_however_it_is_spelt(value):
    assert notes("3pm", {"at": value}) == [("3pm", True, "at is Tuesday 2026-03-17 15:00")]


@pytest.mark.parametrize(
    ("kind", "value", "example"),
    [
        ("date", "soon", "2026-03-17"),
        ("date", "2026-02-30", "2026-03-17"),
        ("date", "03/05/2026", "2026-03-17"),
        ("date", "March 3-5", "2026-03-17"),
        ("date", 17, "2026-03-17"),
        ("date", {"on": "2026-03-17"}, "2026-03-17"),
        ("time", "2026-03-17", "15:30"),
        ("datetime", "2026-03-17", "2026-03-17T15:30"),
        ("datetime", "15:00", "2026-03-17T15:30"),
    ],
)
def test_a_fact_that_cannot_be_read_is_an_error_with_its_place_and_the_mend(kind, value, example):
    with pytest.raises(ValueError, match="not one clear") as raised:
        notes("Hello", {"visits": [{"at": value}]}, kind, "visits.at")
    assert str(raised.value) == (
        f"facts.visits[0].at is {value!r}, which is not one clear {kind}; "
        f"record it as {example}, or change its kind in the settings"
    )


@pytest.mark.parametrize("facts", [None, {}, {"at": None}, {"at": ""}, {"at": []}, "text"])
def test_a_run_that_lacks_the_fact_gets_no_note(facts):
    assert notes("Friday, March 6 at 4pm", facts) == []


def test_a_kind_leaves_out_the_rest_of_its_value():
    assert notes("March 6 at 4pm", {"at": AT_THREE}, "date") == [
        ("March 6", False, "at is Tuesday 2026-03-17")
    ]
    assert notes("March 6 at 4pm", {"at": AT_THREE}, "time") == [("4pm", False, "at is 15:00")]


@pytest.mark.parametrize("path", ["visits[1].at", "visits.1.at"])
def test_a_path_may_name_one_item_of_a_list(path):
    facts = {"visits": [{"at": "soon"}, {"at": date(2026, 3, 10)}]}
    assert rejected("March 3 or March 10", facts, "date", path) == ["March 3"]


def test_a_key_may_hold_a_dot():
    assert rejected("March 3", {"visit.at": "2026-03-10"}, "date", "visit.at") == ["March 3"]


def test_a_fact_without_a_year_allows_any_year_and_any_weekday():
    assert rejected("Monday, March 17, 2031, a Sunday, or March 18", {"at": "March 17"}, "date") == [
        "March 18"
    ]


def test_a_weekday_beside_a_date_is_that_dates_and_not_another_facts():
    facts = {"at": ["2026-03-17", "2026-03-19"]}
    assert rejected("Thursday, March 17; March 19 (Tue); Tuesday the 17th", facts, "date") == [
        "Thursday",
        "Tue",
    ]


@pytest.mark.parametrize(
    ("locale", "wrong"),
    [
        ("en_US.UTF-8", ["5/3/26"]),
        ("en-PH", ["5/3/26"]),
        ("en-AU", ["3/5/26"]),
        ("en-CA", []),
        ("es-US", []),
        ("de", ["3/5/26"]),
    ],
)
def test_the_locale_orders_day_and_month(locale, wrong):
    assert rejected("5/3/26 or 3/5/26", {"at": "2026-03-05"}, "date", locale=locale) == wrong


def test_a_range_must_hold_the_only_date():
    assert rejected("March 15-17, March 17-19, March 18-19", {"at": AT_THREE}) == ["March 18-19"]


def test_a_move_to_an_earlier_time_is_two_times_and_no_range():
    assert rejected("From 4pm to 3pm; from 2pm to 1pm", {"at": AT_THREE}) == ["2pm to 1pm"]


def test_noon_is_noted_once():
    assert notes("at 12 noon, at noon", {"at": "12:00"}, "time") == [
        ("12 noon", True, "at is 12:00"),
        ("noon", True, "at is 12:00"),
    ]


def test_a_general_statement_ends_with_its_sentence():
    assert rejected("We close at 6 p.m. on Friday. Come Monday at 4pm.", {"at": AT_THREE}) == [
        "Monday",
        "4pm",
    ]


@pytest.mark.parametrize(
    ("text", "fields", "working"),
    [
        (
            "Send it back by April 1.",
            {"facts": {"delivered": "2027-03-02"}, "instructions": "Returns go back within 30 days."},
            "delivered + 30 days",
        ),
        (
            "Please arrive at 1:45 PM.",
            {"facts": {"visit": "2027-03-11T14:00"}, "instructions": "Arrive 15 minutes early."},
            "visit − 15 minutes",
        ),
        (
            "It ends at 4:45 PM.",
            {"facts": {"start": "16:00", "duration_minutes": 45}},
            "start + duration_minutes",
        ),
        ("Check-out is March 15.", {"facts": {"check_in": "2027-03-12", "nights": 3}}, "check_in + nights"),
        (
            "The week ended March 7.",
            {"facts": {"week_start": "2027-03-01"}},
            "an end of the week of week_start",
        ),
        ("The next is due April 2.", {"facts": {"due": "2027-03-02"}}, "due + 1 month"),
    ],
)
def test_a_worked_out_date_shows_its_working_and_needs_derive(text, fields, working):
    [note] = checked(text, **fields).numbers
    assert (note.status, note.detail) == (NumberStatus.COUNTED, working)
    assert [finding.check for finding in checked(text, {"derive": False}, **fields).findings] == [Check.DATES]


def test_an_hour_in_an_unknown_zone_is_unchecked_and_says_what_to_set():
    [note] = checked("See you at 8 PM.", facts={"at": "2027-03-11T20:00:00Z"}).numbers
    assert (note.status, note.detail) == ("unchecked", "the reader's time zone is unknown; set timezone")


@pytest.mark.parametrize(("zone", "wrong"), [("Asia/Tokyo", ["tomorrow"]), ("America/Lima", []), (None, [])])
def test_tomorrow_counts_from_the_readers_day(zone, wrong):
    run = {"facts": {"visit": "2027-03-09T10:00"}, "started_at": "2027-03-08T23:00Z", "timezone": zone}
    assert [finding.quote for finding in checked("Your visit is tomorrow.", **run).findings] == wrong


@pytest.mark.parametrize("text", ["It starts at 7 PM and lasts until 10.", "Call Saturday 9-5, or 8-noon."])
def test_a_bare_hour_is_no_count(text):
    assert checked(text, facts={"starts": "19:00", "ends": "22:00"}).findings == ()


def test_dates_take_the_level_of_numbers_unless_they_have_their_own():
    [warned] = checked("Thursday, March 12", {"checks": {"numbers": "warn"}}).findings
    [failed] = checked("Thursday, March 12", {"checks": {"numbers": "warn", "dates": "fail"}}).findings
    assert warned.warning
    assert not failed.warning


def test_a_false_alarm_marked_under_numbers_holds_for_the_same_date():
    fingerprints = Fingerprints([Message("send", (), "March 3")])
    old, new = (Finding(check, "", 0, "March 3", 0, 7) for check in (Check.NUMBERS, Check.DATES))
    assert fingerprints.of(new) == fingerprints.of(old)


PIECES = st.sampled_from(
    [
        *(
            "Mon",
            "Friday",
            "tomorrow",
            "March 3",
            "Feb 29",
            "31/12/9999",
            "1900-01-01",
            "the 31st",
            "3/14",
            "4",
        ),
        *(
            "9-5pm",
            "24:00",
            "at noon",
            "UTC",
            "ET",
            "by",
            "due",
            "next",
            "week",
            "999 years",
            "to",
            "–",
            "|",
            ",",
        ),
        "\n",
    ]
)
VALUES = st.sampled_from(
    [
        *("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59Z", "2027-03-03", "2027-02-30", "Friday", "23:59"),
        *("2027-03", "March 3-5", "Feb 29", "9am-5pm ET", "Asia/Tokyo", 1804500000, 9999, float("inf"), None),
    ]
)


@given(
    st.lists(PIECES, max_size=12).map(" ".join),
    st.dictionaries(st.sampled_from(["week_start", "end", "due", "timezone", "years", "nights"]), VALUES),
    st.sampled_from([None, MONDAY, "0001-01-01T00:00Z", "9999-12-31T23:00Z"]),
)
def test_no_text_or_value_crashes_the_check(text, facts, started_at):
    run = Run(id="r", assistant="a", facts=facts, started_at=started_at, instructions=text)
    message = f"{text} or by May 9 at 3pm"
    for note in check_dates(RunContext(run, [Message("send", (), message)], AssistantSettings())):
        assert note.quote == message[note.start : note.end]


@pytest.mark.parametrize("instructions", ["", "Give 48 hours' notice."])
def test_a_date_within_a_range_of_dates_does_not_back_a_time_at_its_end(instructions):
    facts = {"visit": "2027-06-05", "survey": "2027-06-20T09:00"}
    run = Run(id="r", assistant="a", started_at=MONDAY, instructions=instructions, facts=facts)
    message = Message("send", (), "We will come between 3 June and 7 June at 9pm.")
    found = check_dates(RunContext(run, [message], AssistantSettings()))
    assert [note.detail for note in found if note.quote == "9pm" and "visit" in note.detail] == []
