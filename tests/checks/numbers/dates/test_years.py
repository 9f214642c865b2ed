"""A bare year, beside the run's facts that are years."""

import pytest

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.dates.years import wrong_year
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings


def fault(text, facts, started_at="2027-03-08T15:00Z"):
    """Returns what is wrong with the year that opens the text."""
    run = Run(id="r", assistant="a", facts=facts, started_at=started_at)
    return wrong_year(text, 0, 4, RunContext(run, [], AssistantSettings()))


@pytest.mark.parametrize(
    ("text", "facts", "expected"),
    [
        ("2015", {"year": 2016}, "year is 2016"),
        ("2016", {"year": 2016}, None),
        ("2015", {"shop": {"film": {"release_year": "2016"}}}, "shop.film.release_year is 2016"),
        ("2015", {"year": 2016, "end_year": 2018}, "year is 2016"),
        ("1899", {"year": 2016}, None),
        # No fact is a year.
        ("2015", {"seats": 2016}, None),
        ("2015", {"year": 3}, None),
        # This year and the next need no fact.
        ("2026", {"year": 2016}, "year is 2016"),
        ("2027", {"year": 2016}, None),
        ("2028", {"year": 2016}, None),
        ("2029", {"year": 2016}, "year is 2016"),
        # The run has it elsewhere.
        ("2015", {"year": 2016, "note": "filmed in 2015"}, None),
        ("2015", {"year": 2016, "sales_2015": 4}, None),
        # The message gives the run's year too.
        ("2015 came before 2018", {"year": 2016, "end_year": 2018}, None),
    ],
)
def test_a_year_is_wrong_where_it_takes_the_place_of_the_runs(text, facts, expected):
    assert fault(text, facts) == expected


def test_without_a_start_no_year_is_this_year():
    assert fault("2027", {"year": 2016}, started_at=None) == "year is 2016"
