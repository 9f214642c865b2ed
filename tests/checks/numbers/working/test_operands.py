"""What a run's figures become. `workings.py` explains how the rows are written."""

from dataclasses import asdict

import pytest
from workings import ENGLISH, UNITS, context_of, operand, operands

from gradeloop.checks.numbers.meaning import Meanings
from gradeloop.checks.numbers.sources import gather_facts
from gradeloop.checks.numbers.types import Language
from gradeloop.checks.numbers.working.operands import (
    halved,
    in_hours,
    in_other_degrees,
    in_percent,
    of_fact,
    overlap,
)


def last_fact(facts, **run):
    context = context_of(facts, **run)
    return gather_facts(context, ENGLISH)[-1], Meanings(context, Language.EN)


def assert_is(found, words, label):
    assert asdict(found) == asdict(operand(words)) | {"label": label}


@pytest.mark.parametrize(
    ("facts", "label", "words"),
    [
        ({"visits": 3}, "visits", "3 count name=visits terms=visits record= column=visits"),
        (7, "facts", "7 record="),
        (
            {"gym": {"visits": []}},
            "count(gym.visits)",
            "0 count LENGTH name=visits terms=gym,visits record=gym",
        ),
        (
            {"swims": [{"pool": "Lido"}, {"pool": "Bath", "on": "2027-03-02", "laps": 9}]},
            "swims[1].laps",
            "9 count name=laps terms=swims,laps,bath record=swims[1]"
            " column=swims.laps row=bath dated=2027-03-02",
        ),
        ({"tea": "we pour 12 cups"}, "12 in tea", "12 count IN_TEXT name=cups terms=tea,pour,cups"),
        ({"tea": "a tip of 12.50%"}, "12.5% in tea", "12.5 pct IN_TEXT terms=tea,tip"),
    ],
)
def test_a_fact_becomes_an_operand(facts, label, words):
    assert_is(of_fact(*last_fact(facts)), words, label)


@pytest.mark.parametrize(
    ("facts", "field", "expected"),
    [
        ({"last_week": {"calls": 4}}, "age", 1),
        ({"prior_week": {"calls": 4}}, "age", 2),
        ({"goal": {"calls": 4}}, "is_reference", True),
        ({"note": "the limit is 4 calls"}, "is_reference", True),
        ({"calls_change": 4}, "is_change", True),
        ({"room": {"price": 4}}, "is_a_rate", True),
        ({"price": {"room": 4}}, "is_a_rate", False),
        ({"points_a_visit": 4}, "is_a_rate", True),
        ({"points_per_visit": 4}, "per", {"visit"}),
        ({"note": "earn 4 points per visit"}, "per", {"visit"}),
        ({"note": "earn 4 points per visit"}, "is_a_rate", True),
        ({"note": "they are 4 dollars each"}, "is_a_rate", True),
        ({"note": "we sent 4 cards to each"}, "is_a_rate", False),
        ({"fx": 1.1}, "is_a_rate", True),
        ({"fx": 1.1}, "is_an_exchange_rate", True),
        ({"eur_usd": 1.1}, "is_an_exchange_rate", True),
        ({"eur_usd": 1.1}, "unit", UNITS["bare"]),
        ({"paid_usd": 1.1}, "is_an_exchange_rate", False),
        ({"daily_visits": 4}, "unit", UNITS["bare"]),
        ({"minutes": 4}, "unit", UNITS["minutes"]),
        ({"size": 10**15}, "value", 1e15),
    ],
)
def test_its_words_say_what_a_figure_is(facts, field, expected):
    assert getattr(of_fact(*last_fact(facts)), field) == expected


@pytest.mark.parametrize(
    "facts",
    [{"on": "2027-03-02"}, {"top_10": None}, {"order_id": 4417}, {"size": -(10**15) - 1}, {"at": "Room 12"}],
)
def test_what_has_no_size_is_no_operand(facts):
    assert of_fact(*last_fact(facts)) is None


@pytest.mark.parametrize(
    ("words", "unit", "expected"),
    [
        ("usd", "money", True),
        ("usd", "eur", False),
        ("bare", "pct", False),
        ("pct", "bare", False),
        ("pct", "pct", True),
    ],
)
def test_a_percentage_is_only_like_a_percentage(words, unit, expected):
    assert operand(words).is_like(UNITS[unit]) is expected


@pytest.mark.parametrize(
    ("words", "unit", "expected"),
    [
        ("days", "days", True),
        ("days", "weeks", True),
        ("days", "hours", False),
        ("minutes", "hours", True),
        ("minutes", "days", False),
        ("minutes", "km", False),
        ("stated_in=months", "months", True),
        ("stated_in=months", "days", False),
        ("stated_in=months", "count", True),
        ("stated_in=bare", "count", False),
    ],
)
def test_days_are_counted_and_hours_measured(words, unit, expected):
    assert operand(words).can_be_stated_in(UNITS[unit]) is expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("dated=2027-02", "dated=2027-01", 1),
        ("dated=2027-01", "dated=2027-01", 0),
        ("dated=2027-02 column=a", "dated=2027-01 column=b", 0),
        ("dated=2027-02", "age=0", 0),
        ("age=1", "age=2", 1),
        ("age=1", "age=1", 0),
    ],
)
def test_dates_and_then_keys_say_which_is_later(first, second, expected):
    assert operand(first).is_later_than(operand(second)) == expected
    assert operand(second).is_later_than(operand(first)) == -expected


def test_a_small_rate_is_also_a_percentage():
    rate = operand("0.25 column=bill.lines.vat here written_in=usd")
    assert_is(in_percent(rate), "25 pct column=bill.lines.vat", "0.25")


@pytest.mark.parametrize(
    "words",
    ["0 column=vat", "1 column=vat", "0.2 usd column=vat", "0.2 fx column=rate", "0.2", "0.2 column=vat.due"],
)
def test_other_figures_are_no_percentage(words):
    assert in_percent(operand(words)) is None


@pytest.mark.parametrize(
    ("words", "value", "label"),
    [
        ("20 column=town.day.air_high_c", 68, "20 × 1.8 + 32"),
        ("20 column=celsius", 68, "20 × 1.8 + 32"),
        ("68 column=high_f", 20, "(68 − 32) ÷ 1.8"),
        ("68 column=fahrenheit", 20, "(68 − 32) ÷ 1.8"),
    ],
)
def test_a_temperature_is_also_in_the_other_degrees(words, value, label):
    found = in_other_degrees(operand(f"{words} name=high terms=air"))
    assert_is(found, f"{value} degrees CONVERTED name=high terms=air", label)


@pytest.mark.parametrize("words", ["20", "20 column=c_grades"])
def test_other_figures_are_no_temperature(words):
    assert in_other_degrees(operand(words)) is None


def test_half_price_halves_the_figure_before_it():
    fact, meanings = last_fact({"hall": "rent is £12, half for clubs"})
    found = halved(fact, operand("12 terms=hall here written_in=usd"), meanings)
    assert_is(found, "6 CONVERTED terms=hall,rent,half,clubs", "12 ÷ 2")


@pytest.mark.parametrize("hall", [12, "rent is £12 for clubs", "half the hall is £12"])
def test_other_figures_are_not_halved(hall):
    fact, meanings = last_fact({"hall": hall})
    assert halved(fact, operand("12"), meanings) is None


def test_half_an_hour_or_more_is_also_in_hours():
    found = in_hours(operand("30 minutes name=work here written_in=minutes"))
    assert_is(found, "0.5 hours IN_HOURS name=hours", "30 ÷ 60")


@pytest.mark.parametrize("words", ["29 minutes", "90 seconds", "90 minutes TOTAL"])
def test_other_times_are_not_put_in_hours(words):
    assert in_hours(operand(words)) is None


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("41 column=a.b.calls; 9 column=a.b.booked", True),
        ("9 column=calls; 9 column=booked", True),
        ("8 column=calls; 9 column=booked", False),
        ("41 column=calls; 0 column=booked", False),
        ("41 column=calls; 1 column=booked", True),
        ("1 column=booked", False),
        ("0.5 column=calls; 1 column=booked", False),
        ("41 column=calls; 2 column=texts; 9 column=booked", True),
        ("41 column=calls record=r; 2 column=texts record=r; 9 column=booked record=r", True),
        ("41 column=calls record=r; 9 column=booked record=s", False),
        ("41 column=calls TOTAL; 9 column=booked", False),
        ("41 column=gross; 9 column=booked", False),
        ("41 column=calls; 9 column=speed; 3", False),
    ],
)
def test_an_outcome_is_among_the_things_of_its_record(rows, expected):
    assert overlap(operands(rows)) is expected
