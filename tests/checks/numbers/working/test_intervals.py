"""The time between a run's dates, and from its start to each."""

import pytest
from workings import UNITS, context_of, stems

from gradeloop.checks.numbers.types import Language
from gradeloop.checks.numbers.working.intervals import intervals
from gradeloop.checks.numbers.working.operands import Role

# A Wednesday.
NOW = "2027-03-10T12:00:00Z"
UNIT_NAMES = {unit: name for name, unit in UNITS.items()}


def found_in(facts, *texts, **run):
    return list(intervals(context_of(facts, *texts, **run), Language.EN))


def listed(role, facts, *texts, **run):
    found = [figure for figure in found_in(facts, *texts, **run) if figure.role is role]
    return "; ".join(f"{figure.label} = {figure.value:g} {UNIT_NAMES[figure.unit]}" for figure in found)


@pytest.mark.parametrize(
    ("due", "expected"),
    [
        ("2027-03-17", "days(due − today) = 7 days; business_days(due − today) = 5 days"),
        ("2027-03-03", "days(today − due) = 7 days; business_days(today − due) = 5 days"),
        ("2027-03-10", "days(due − today) = 0 days; business_days(due − today) = 0 days"),
        ("14:30", ""),
    ],
)
def test_days_are_counted_from_today(due, expected):
    assert listed(Role.FROM_NOW, {"due": due}, started_at=NOW) == expected


@pytest.mark.parametrize(
    ("due", "zone", "expected"),
    [
        ("2027-03-10T13:30:00Z", None, [("time(due − now)", 90)]),
        ("2027-03-10T12:00:00Z", None, [("time(due − now)", 0)]),
        ("2027-03-10T11:15:00Z", None, [("time(now − due)", 45)]),
        ("2027-03-14T11:59:00Z", None, [("time(due − now)", 5759)]),
        ("2027-03-14T12:00:00Z", None, []),
        ("2027-03-10T13:30:00", None, [("time(due − now)", 90)]),
        ("2027-03-10T13:30:00", "Europe/Berlin", [("time(due − now)", 30)]),
    ],
)
def test_minutes_are_counted_to_an_instant_within_four_days(due, zone, expected):
    found = found_in({"due": due}, started_at=NOW, timezone=zone)
    assert [(figure.label, figure.value) for figure in found if figure.unit == UNITS["minutes"]] == expected


@pytest.mark.parametrize(
    ("facts", "run", "expected"),
    [
        (
            {"a": "2027-02-10"},
            {},
            "days_in_month(a) 28, day_of_month(a) 10, days_left_in_month(a) 18, days_from(a) 19",
        ),
        ({"a": "2028-02-01"}, {}, "days_in_month(a) 29, days_left_in_month(a) 28, days_from(a) 29"),
        ({"a": "2027-04-29"}, {}, "days_in_month(a) 30, day_of_month(a) 29, days_from(a) 2"),
        ({}, {"started_at": "2027-03-31T12:00:00Z"}, "days_in_month(today) 31, day_of_month(today) 31"),
    ],
)
def test_a_date_divides_its_month(facts, run, expected):
    assert ", ".join(f"{figure.label} {figure.value}" for figure in found_in(facts, **run)) == expected


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"a": "2027-03-01", "b": "2027-03-31"}, "days(b − a) = 30 days"),
        ({"a": "2027-03-31", "b": "2027-03-01"}, "days(a − b) = 30 days"),
        ({"a": "2027-03-01", "b": "2027-03-01"}, ""),
        ({"a": "2027-03-01", "end": "2027-03-01"}, "days(end − a) + 1 = 1 days"),
        ({"a": "2027-03-01", "end": "2027-03-31"}, "days(end − a) = 30 days; days(end − a) + 1 = 31 days"),
        ({"a": "2027-03-31", "end": "2027-03-01"}, "days(a − end) = 30 days"),
        ({"a": "2027-03-01", "b": "09:00"}, ""),
        # "27:42" may be minutes and seconds.
        ({"a": "27:42", "b": "28:30"}, "time(b − a) = 48 minutes; time(b − a) = 48 seconds"),
        ({"a": "10:00", "b": "9:00"}, "time(a − b) = 60 minutes; time(a − b) = 60 seconds"),
        ({"a": "0:01", "b": "0:00"}, "time(a − b) = 1 minutes; time(a − b) = 1 seconds"),
        ({"a": "9am", "b": "9:45am"}, "time(b − a) = 45 minutes; time(b − a) = 45 seconds"),
        (
            {"a": "9:00", "b": "10:01"},
            "time(b − a) = 61 minutes; time(b − a) = 61 seconds; time(b − a) = 1.01667 hours",
        ),
        ({"a": "9:00", "b": {"c": "10:30"}}, "time(b.c − a) = 90 minutes; time(b.c − a) = 90 seconds"),
        ({"a": "23:30", "end": "0:15"}, "time(end − a) = 45 minutes; time(end − a) = 45 seconds"),
        ({"a": "9:00", "end": "9:00"}, "time(end − a) = 0 minutes; time(end − a) = 0 seconds"),
        ({"a": "2027-03-01T09:00Z", "b": "2027-03-01T10:00Z"}, "time(b − a) = 60 minutes"),
        ({"a": "2027-03-01T09:00Z", "b": "2027-03-01T09:00Z"}, "time(b − a) = 0 minutes"),
        (
            {"a": "2027-03-01T10:01Z", "b": "2027-03-01T09:00Z"},
            "time(a − b) = 61 minutes; time(a − b) = 1.01667 hours",
        ),
        ({"a": "2027-03-01T09:00Z", "b": {"c": "2027-03-01T10:30Z"}}, "time(b.c − a) = 90 minutes"),
        ({"a": "2027-03-01T09:00Z", "b": "2027-03-02"}, "days(b − a) = 1 days"),
        ({"a": "2027-03-01", "b": "2027-02-30"}, ""),
    ],
)
def test_two_dates_give_the_time_between_them(facts, expected):
    assert listed(Role.BETWEEN_DATES, facts) == expected


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ({"input": "I left on 4 March 2027."}, "days(input − a) = 3 days"),
        ({"input": "I left on 4 March 2027.".ljust(2000, "x")}, "days(input − a) = 3 days"),
        ({"input": "I left on 4 March 2027.".ljust(2001, "x")}, ""),
        ({"instructions": "2027-03-04"}, ""),
    ],
)
def test_a_short_input_has_dates_too(run, expected):
    assert listed(Role.BETWEEN_DATES, {"a": "2027-03-01"}, **run) == expected


@pytest.mark.parametrize(
    ("facts", "text", "expected"),
    [
        ({"a": "2027-03-01"}, "Come on 4 March 2027.", 'days("4 March 2027" − a) = 3 days'),
        ({"a": "2027-03-01"}, "Come on 1 March 2027.", ""),
        ({"a": "9:00"}, "Come at 9:45am.", 'time("9:45am" − a) = 45 minutes'),
        ({}, "Come at 9am. We eat at 11am.", 'time("11am" − "9am") = 120 minutes'),
        ({}, "It is 10pm to 1am.", 'time("10pm to 1am") = 180 minutes; time("10pm to 1am") = 3 hours'),
    ],
)
def test_the_message_has_dates_too(facts, text, expected):
    assert listed(Role.BETWEEN_DATES, facts, text) == expected


def test_a_written_date_is_counted_from_today():
    expected = 'days("17 March" − today) = 7 days; business_days("17 March" − today) = 5 days'
    assert listed(Role.FROM_NOW, {}, "Come on 17 March.", started_at=NOW) == expected


@pytest.mark.parametrize(("trips", "pairs"), [(4, 28), (5, 5)])
def test_among_many_dates_only_those_of_one_record_are_paired(trips, pairs):
    facts = [{"out": f"2027-03-1{day}", "back": f"2027-03-2{day}"} for day in range(trips)]
    assert sum(figure.role is Role.BETWEEN_DATES for figure in found_in(facts)) == pairs


@pytest.mark.parametrize(
    ("start", "end", "names"),
    [
        ("2027-03-01", "2027-03-04", ["days,nights", "days,nights"]),
        ("9:00", "10:30", ["minutes", "seconds", "hours"]),
        ("2027-03-01T09:00Z", "2027-03-02T09:00Z", ["days,nights", "days,nights", "minutes", "hours"]),
    ],
)
def test_an_interval_has_its_units_name_and_the_words_of_both_ends(start, end, names):
    found = found_in({"trip": {"ferry": start, "hotel_end": end}})
    between = [figure for figure in found if figure.role is Role.BETWEEN_DATES]
    assert [figure.name for figure in between] == list(map(stems, names))
    assert {figure.terms for figure in between} == {stems("trip,ferry,hotel,end")}
    assert {figure.record for figure in between} == {"trip"}


def test_an_interval_between_two_records_belongs_to_neither():
    assert found_in({"a": {"on": "2027-03-01"}, "b": {"on": "2027-03-04"}})[-1].record is None


def test_what_one_date_gives_has_its_words():
    days, weekdays, minutes, month, *_ = found_in({"ferry": "2027-03-11T09:00Z"}, started_at=NOW)
    assert [figure.is_business_days for figure in (days, weekdays, minutes)] == [False, True, False]
    assert {figure.terms for figure in (days, weekdays, minutes, month)} == {stems("ferry")}
    assert minutes.role is Role.FROM_NOW
    assert month.role is Role.CALENDAR
    assert month.unit == UNITS["days"]
    assert month.name == stems("days,nights")
