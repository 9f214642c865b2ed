"""The facts that settings derive, and the watch for those that no run can give."""

from decimal import Decimal

import pytest

from gradeloop.checks.context import RunContext, Source
from gradeloop.checks.numbers.formulas.declared import with_settings
from gradeloop.checks.numbers.formulas.scope import Scope
from gradeloop.checks.numbers.formulas.uncomputable import DerivedFactWatch
from gradeloop.checks.numbers.sources import given_facts
from gradeloop.checks.numbers.types import Fact, Origin
from gradeloop.checks.numbers.units import PERCENT, UNKNOWN, Kind, Unit
from gradeloop.records.runs import Call, Run
from gradeloop.settings.schema import AssistantSettings

FACTS = {
    "calls": 40,
    "booked": 10,
    "last_week": {"booked": 8, "profit": -20},
    "profit": -10,
    "rent_eur": 900,
    "minutes": 90,
    "no shows (all)": 4,
    "note": "3 more",
    "zero": 0,
    "items": [{"price": 6, "qty": 2, "net fee": 1}, {"price": 4, "qty": 1, "net fee": 2}],
    "shop": {"tills": [{"cash": 5}]},
}
EUROS = Unit(Kind.MONEY, 1, "EUR")


def facts_with(declared):
    calls = [Call(tool="get", result={"rooms": [{"beds": 2}], "open seats": 5})]
    run = Run(id="r", assistant="a", facts=FACTS, calls=calls)
    context = RunContext(run, (), AssistantSettings(facts=declared))
    return with_settings(given_facts(context, Scope(context).locale), context)


def derived(declared):
    return [fact for fact in facts_with(declared) if fact.origin is Origin.DERIVED]


@pytest.mark.parametrize(
    ("settings", "value", "meaning"),
    [
        ({"rate": ["booked", "calls"]}, 25, {"is_percent": True}),
        ({"rate": ["items", "calls"]}, 5, {"is_percent": True}),
        ({"rate": ["no shows (all)", "calls"]}, 10, {"is_percent": True}),
        ({"rate": ["get.open seats", "calls"]}, "12.5", {"is_percent": True}),
        ({"change": ["booked", "last_week.booked"]}, 2, {"is_change": True}),
        ({"change": ["items[-1].price", "calls"]}, -36, {"is_change": True}),
        ({"percent_change": ["booked", "last_week.booked"]}, 25, {"is_change": True, "is_percent": True}),
        ({"percent_change": ["profit", "last_week.profit"]}, 50, {"is_change": True, "is_percent": True}),
        ({"total": ["booked", "calls"], "aliases": ["all"]}, 50, {"aliases": ("all",)}),
        ({"total": ["items.price", "booked"]}, 20, {}),
        ({"total": ["items[].price"]}, 10, {}),
        ({"total": ["items.net fee"]}, 3, {}),
        ({"total": ["items[0].price", "open seats"]}, 11, {}),
    ],
)
def test_a_short_form_gives_one_fact(settings, value, meaning):
    assert derived({"x.y": settings}) == [Fact("x.y", ("x", "y"), Decimal(value), Origin.DERIVED, **meaning)]


@pytest.mark.parametrize(
    ("name", "formula", "value", "meaning"),
    [
        ("x", "calls - booked", 30, {"unit": UNKNOWN}),
        ("x", "booked / calls * 100", 25, {"unit": PERCENT, "is_percent": True}),
        ("x", "booked - last_week.booked", 2, {"unit": UNKNOWN, "is_change": True}),
        ("x", "(booked - last_week.booked) / 4", "0.5", {"unit": UNKNOWN, "is_change": True}),
        # Its sign is the opposite of its direction.
        ("x", "last_week.booked - booked", -2, {"unit": UNKNOWN}),
        ("x", "rent_eur * 2", 1800, {"unit": EUROS}),
        ("year.cost", "rent_eur * 2", 1800, {"unit": EUROS}),
        # The name says more than the operands do.
        ("year.cost", "calls * 2", 80, {}),
        ("hours", "minutes / 60", "1.5", {}),
    ],
)
def test_a_formula_gives_one_fact(name, formula, value, meaning):
    fact = Fact(name, tuple(name.split(".")), Decimal(value), Origin.DERIVED, working=formula, **meaning)
    assert derived({name: {"formula": formula}}) == [fact]


@pytest.mark.parametrize(
    ("formula", "places"),
    [
        (
            "calls * items.qty",
            [
                ("items[0].y", ("items", "y"), 80, Source.FACTS, "items[0]"),
                ("items[1].y", ("items", "y"), 40, Source.FACTS, "items[1]"),
            ],
        ),
        (
            "shop.tills.cash * 2",
            [("shop.tills[0].y", ("shop", "tills", "y"), 10, Source.FACTS, "shop.tills[0]")],
        ),
        (
            "rooms.beds * 2",
            [("calls[0].result.rooms[0].y", ("rooms", "y"), 4, Source.RESULT, "calls[0].result.rooms[0]")],
        ),
        # No operand stands directly in these rows.
        (
            "results.get[].rooms[0].beds * 2",
            [("calls[0].result.y", ("w", "x", "y"), 4, Source.FACTS, "calls[0].result")],
        ),
    ],
)
def test_a_formula_over_rows_gives_a_fact_in_each(formula, places):
    facts = derived({"w.x.y": {"formula": formula}})
    assert [(fact.path, fact.keys, fact.value, fact.source, fact.parent) for fact in facts] == places


@pytest.mark.parametrize(
    "settings", [{"rate": ["calls", "zero"]}, {"total": ["note"]}, {"change": ["a + b", "calls"]}]
)
def test_a_fact_that_the_run_cannot_give_is_left_out(settings):
    assert [fact.path for fact in derived({"x": settings, "y": {"total": ["calls"]}})] == ["y"]


def test_a_derived_fact_comes_before_a_given_one_of_its_name():
    facts = derived({"booked": {"formula": "calls / 2"}, "x": {"change": ["calls", "booked"]}})
    assert [fact.value for fact in facts] == [20, 20]


@pytest.mark.parametrize(
    "short_form", [{"rate": ["rent_eur", "calls"]}, {"percent_change": ["rent_eur", "calls"]}]
)
def test_a_rate_is_in_percent_in_a_further_formula(short_form):
    facts = derived({"x": short_form, "half": {"formula": "x / 2"}, "share": {"formula": "x / 100"}})
    assert {fact.path: fact.unit for fact in facts} == {"x": None, "half": PERCENT, "share": UNKNOWN}


@pytest.mark.parametrize(
    ("name", "paths"),
    [
        ("booked", ["booked"]),
        ("items[1].qty", ["items[1].qty"]),
        ("items.qty", ["items[0].qty", "items[1].qty"]),
    ],
)
def test_aliases_go_to_a_path_or_to_a_whole_column(name, paths):
    assert [
        fact.path for fact in facts_with({name: {"aliases": ["sold"]}}) if fact.aliases == ("sold",)
    ] == paths


FORMULA, RATE = {"formula": "lost / calls"}, {"rate": ["lost", "calls"]}
WORKS, LACKS, NULL = {"lost": 1, "calls": 4}, {"calls": 4}, {"lost": None, "calls": 4}
NO_PATH = 'the run has no "lost"; choose from calls'


def watch_of(settings, *facts_of_runs):
    watch = DerivedFactWatch(AssistantSettings(facts={"x": settings}))
    for facts in facts_of_runs:
        watch.add(Run(id="r", assistant="a", facts=facts))
    return watch


@pytest.mark.parametrize(
    ("settings", "runs", "problem", "is_error"),
    [
        (FORMULA, [LACKS], f"the run: {NO_PATH}", True),
        (FORMULA, [LACKS, None, LACKS], f"any of 2 runs: {NO_PATH}", True),
        (RATE, [LACKS] * 9, f"any of 9 runs: {NO_PATH}", False),
        (RATE, [LACKS] * 10, f"any of 10 runs: {NO_PATH}", True),
        (RATE, [{"losts": 1}], 'the run: the run has no "lost"; write losts for lost', True),
        (FORMULA, [NULL] * 10, "any of 10 runs: lost is null in this run; leave that figure out", False),
        # One run has the path, so it is spelt right.
        (FORMULA, [NULL, LACKS], f"any of 2 runs: {NO_PATH}", False),
        (FORMULA, [LACKS, NULL], f"any of 2 runs: {NO_PATH}", False),
        (
            RATE,
            [{"lost": 1, "calls": 0}] * 10,
            'any of 10 runs: "x" divides by 0 in this run; leave that figure out',
            False,
        ),
        (
            {"percent_change": ["lost", "calls"]},
            [{"lost": 1, "calls": 0}] * 10,
            'any of 10 runs: "x" divides by 0 in this run; leave that figure out',
            False,
        ),
        # An empty list proves nothing about the keys of its rows.
        (
            {"formula": "rows[].lost * 2"},
            [{"rows": []}, {"rows": [LACKS]}],
            'the run: the run has no "rows[].lost"; choose from calls',
            True,
        ),
    ],
)
def test_a_fact_that_no_run_gives_is_reported(settings, runs, problem, is_error):
    watch = watch_of(settings, *runs)
    assert list(watch.uncomputable()) == [(f"the fact x cannot be computed in {problem}", is_error)]
    assert watch.is_watching


@pytest.mark.parametrize(
    ("settings", "runs", "is_watching"),
    [
        (FORMULA, [], True),
        (FORMULA, [NULL] * 9, True),
        (FORMULA, [LACKS, WORKS], False),
        (RATE, [{"lost (all)": 1}, WORKS, LACKS], False),
        ({"formula": "rows[].lost * 2"}, [LACKS, {"rows": [WORKS]}], False),
        ({"rate": ["rows", "calls"]}, [{"rows": [1], "calls": 2}], False),
        ({"aliases": ["other"]}, [], False),
    ],
)
def test_a_fact_that_works_once_or_may_yet_is_not_reported(settings, runs, is_watching):
    watch = watch_of(settings, *runs)
    assert list(watch.uncomputable()) == []
    assert watch.is_watching is is_watching
