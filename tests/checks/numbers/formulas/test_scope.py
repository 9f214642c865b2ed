"""What each path leads to, and what `Evaluator` makes of rows."""

from datetime import date
from decimal import Decimal

import pytest

from gradeloop.checks.context import RunContext, Source
from gradeloop.checks.numbers.formulas.declared import derive
from gradeloop.checks.numbers.formulas.evaluate import Evaluator
from gradeloop.checks.numbers.formulas.quantities import Quantity
from gradeloop.checks.numbers.formulas.scope import Column, Scope
from gradeloop.checks.numbers.types import Fact, Origin
from gradeloop.checks.numbers.units import UNKNOWN, Kind, Unit
from gradeloop.core.formulas.parse import parse
from gradeloop.core.formulas.tree import Cause, FormulaError
from gradeloop.records.runs import Call, Run
from gradeloop.settings.schema import AssistantSettings

FACTS = {
    "fee": 2,
    "loss": -3,
    "bonus": None,
    "note": "about 5 more",
    "scores": [4, None, 6],
    "refunds": [],
    "by_rep": {"ana": {"won": 7}, "ben": {"won": 5}, "cy": None},
    "bills": [
        {"state": "Open", "sum": 10, "paid": 4, "on": "2027-04-01"},
        {"state": "paid", "sum": 20, "paid": None, "on": "2027-04-03"},
        {"sum": 40, "paid": 1, "on": "2027-04-05"},
    ],
    "orders": [{"rate": 2, "lines": [1, 3]}, {"rate": 5, "lines": [4]}],
    "late": "2027-04-05T23:30:00Z",
    "local": "2027-04-05 23:30",
    "never": "2027-13-45",
    "most": 10**18,
    "huge": -(10**18) - 1,
}
CALLS = (
    Call(tool="get_order", result={"total": 10, "old": 1}),
    Call(tool="get_cart", result={"total": 30, "units": 3, "fee": 99}),
    Call(tool="get_order", result={"total": 20}),
    Call(tool="list_rooms", result=[{"beds": 1}, {"beds": 2}]),
    Call(tool="get_cart", result={"units": 500}, error="down"),
)
DECLARED = {
    "double": {"formula": "bills[].sum * 2"},
    "whole": {"formula": "sum(bills[].sum)"},
    "broken": {"formula": "fee + bonus"},
}
RUN = {
    "started_at": "2027-04-06T14:00Z",
    "facts": FACTS,
    "calls": CALLS,
    "input": {"guests": 4, "units": 8},
    "variables": {"cap": 6, "guests": 9},
}


def scope_of(declared=None, **run):
    settings = AssistantSettings(facts=declared or {})
    scope = Scope(RunContext(Run(id="r", assistant="a", **run), (), settings))
    derive(scope, [])
    return scope


def computed(formula, scope):
    value = Evaluator(scope).result(parse(formula))
    return (
        {row[-1]: cell.value for row, cell in value.cells.items()}
        if isinstance(value, Column)
        else value.value
    )


def error_of(formula, scope):
    with pytest.raises(FormulaError) as raised:
        computed(formula, scope)
    return raised.value


@pytest.mark.parametrize(
    ("formula", "result"),
    [
        ("fee", 2),
        ("facts.fee", 2),
        ("-fee", -2),
        ("abs(loss)", 3),
        ("round(fee / 3)", 1),
        ("round(fee / 3, 2)", Decimal("0.67")),
        ("most", 10**18),
        ("scores", {"scores[0]": 4, "scores[2]": 6}),
        ("scores[0]", 4),
        ("scores[2]", 6),
        ("scores[-3]", 4),
        ("by_rep[].won", {"by_rep.ana": 7, "by_rep.ben": 5}),
        ("bills.paid", {"bills[0]": 4, "bills[2]": 1}),
        ("orders[].lines[0]", {"orders[0]": 1, "orders[1]": 4}),
        ("refunds[].sum", {}),
        ('bills[state = "OPEN"].sum', 10),
        ('bills[state != "open"].sum', {"bills[1]": 20, "bills[2]": 40}),
        ('bills[state = "void"].sum', {}),
        ('bills[sum = "20"].sum', 20),
        ("count(scores)", 2),
        ("count(refunds)", 0),
        ("count(by_rep)", 3),
        ("count(bills[].paid)", 2),
        ("count(orders[].lines)", 3),
        ("count(double)", 3),
        ("sum(double[])", 140),
        ("whole - fee", 68),
        # The facts come first, then the latest results, the input and the variables.
        ("total", 20),
        ("units", 3),
        ("guests", 4),
        ("cap", 6),
        ("input.units", 8),
        ("variables.guests", 9),
        ("get_order.total", 20),
        ("get_cart.fee", 99),
        ("sum(list_rooms.beds)", 3),
        ("results.get_order[0].total", 10),
        ("results.get_order[-1].total", 20),
        ("results.get_order.total", {"calls[0].result": 10, "calls[2].result": 20}),
        ("results.get_order[].total", {"calls[0].result": 10, "calls[2].result": 20}),
        ("count(results.get_order)", 2),
        # Rows.
        ("scores - fee", {"scores[0]": 2, "scores[2]": 4}),
        ("fee - scores", {"scores[0]": -2, "scores[2]": -4}),
        (
            "orders.lines - orders.rate",
            {"orders[0].lines[0]": -1, "orders[0].lines[1]": 1, "orders[1].lines[0]": -1},
        ),
        (
            "orders.rate - orders.lines",
            {"orders[0].lines[0]": 1, "orders[0].lines[1]": -1, "orders[1].lines[0]": 1},
        ),
        ('bills[state = "open"].sum - bills[state = "open"].paid', 6),
        ('bills[state = "open"].sum - scores', {"scores[0]": 6, "scores[2]": 4}),
        ('scores - bills[state = "open"].sum', {"scores[0]": -6, "scores[2]": -4}),
        ("refunds.sum - refunds.fee", {}),
        ("max(scores, 5)", {"scores[0]": 5, "scores[2]": 6}),
        ("min(5, scores)", {"scores[0]": 4, "scores[2]": 5}),
        ("max(scores, 5, fee)", 6),
        ("sum(scores, fee)", 12),
        ("days(bills.on, today)", {"bills[0]": 5, "bills[1]": 3, "bills[2]": 1}),
        ("days(today - late)", 1),
        ("days(today, local)", -1),
    ],
)
def test_a_path_leads_to_its_value_or_its_rows(formula, result):
    assert computed(formula, scope_of(DECLARED, **RUN)) == result


NO_NUMBER = "is no number; use a number, or a date such as 2026-03-17"
NO_LIST = "is no list; write it without count()"
NULL = "bonus is null in this run; leave that figure out"
PAST = "is past the end of a list of {}; the first row is [0]"
UNPAIRED = "has a row with only one of its two values; pick the rows that have both"
TWO_DATES = "needs two dates; use today, or facts such as 2026-03-17"


@pytest.mark.parametrize(
    ("formula", "problem", "cause"),
    [
        ("note", NO_NUMBER, Cause.WRONG_TYPE),
        ("never", NO_NUMBER, Cause.WRONG_TYPE),
        ("bills.state", NO_NUMBER, Cause.WRONG_TYPE),
        ("by_rep", "is no number; add one of its keys: ana, ben, cy", Cause.WRONG_TYPE),
        ("scores[3]", PAST.format(3), Cause.NO_VALUE),
        ("scores[-4]", PAST.format(3), Cause.NO_VALUE),
        ("results.get_order[2].total", PAST.format(2), Cause.NO_VALUE),
        ("double[0]", "picks among derived rows; pick in their own formula", Cause.INVALID),
        ('double[state = "open"]', "picks among derived rows; pick in their own formula", Cause.INVALID),
        ("bills.sum - bills.paid", UNPAIRED, Cause.NO_VALUE),
        ("bills.paid - bills.sum", UNPAIRED, Cause.NO_VALUE),
        ("scores - refunds", UNPAIRED, Cause.NO_VALUE),
        ("refunds - scores", UNPAIRED, Cause.NO_VALUE),
        ("max(bills.sum, bills.paid)", UNPAIRED, Cause.NO_VALUE),
        (
            "scores - bills.sum",
            "joins the rows of two lists; put each inside sum() or the like",
            Cause.WRONG_TYPE,
        ),
        ("days(fee, today)", TWO_DATES, Cause.WRONG_TYPE),
        ("days(today, fee)", TWO_DATES, Cause.WRONG_TYPE),
        ("avg(refunds)", "has no rows in this run; leave that figure out", Cause.NO_VALUE),
        (
            "max(today, fee)",
            "does arithmetic on a date; count between two with days(start, end)",
            Cause.WRONG_TYPE,
        ),
        ("fee / count(refunds)", "divides by 0 in this run; leave that figure out", Cause.NO_VALUE),
    ],
)
def test_an_error_quotes_the_part_that_fails(formula, problem, cause):
    error = error_of(formula, scope_of(DECLARED, **RUN))
    assert str(error) == f'"{formula}" {problem}'
    assert error.cause is cause


@pytest.mark.parametrize(
    ("formula", "message", "cause"),
    [
        ("bonus", NULL, Cause.NO_VALUE),
        ("bonus.sum", NULL, Cause.NO_VALUE),
        ("bonus[0]", NULL, Cause.NO_VALUE),
        ("broken", f"it needs broken, where {NULL}", Cause.NO_VALUE),
        ("count(bonus)", f'"bonus" {NO_LIST}', Cause.NO_VALUE),
        ("count(fee)", f'"fee" {NO_LIST}', Cause.WRONG_TYPE),
        ("count(whole)", f'"whole" {NO_LIST}', Cause.WRONG_TYPE),
        ("huge", "huge is over the limit of 1e+18; leave it out", Cause.NO_VALUE),
        ("today", "it gives a date; count from it with days(start, end)", Cause.WRONG_TYPE),
        ("fee.net", 'the run has no "fee.net"; fee has no keys', Cause.UNKNOWN_PATH),
        ("by_rep.zed", 'the run has no "by_rep.zed"; choose from ana, ben, cy', Cause.UNKNOWN_PATH),
        ("orders.tax", 'the run has no "orders.tax"; choose from rate, lines', Cause.UNKNOWN_PATH),
        ("orders.rake", 'the run has no "orders.rake"; choose from rate, lines', Cause.UNKNOWN_PATH),
        ("orders.rates", 'the run has no "orders.rates"; write rate for rates', Cause.MISSPELT_PATH),
        ("wholes", 'the run has no "wholes"; write whole for wholes', Cause.MISSPELT_PATH),
        ("get_carts", 'the run has no "get_carts"; write get_cart for get_carts', Cause.MISSPELT_PATH),
        ("guest", 'the run has no "guest"; write guests for guest', Cause.MISSPELT_PATH),
    ],
)
def test_a_path_with_no_value_says_why(formula, message, cause):
    error = error_of(formula, scope_of(DECLARED, **RUN))
    assert str(error) == message
    assert error.cause is cause


def keys(count):
    return {f"k{number}": 1 for number in range(count)}


@pytest.mark.parametrize(
    ("run", "fix"),
    [
        ({}, "facts has no keys"),
        ({"facts": {"net pay": 1}}, "choose from `net pay`"),
        ({"facts": {"gross total": 1}}, "write `gross total` for gross_total"),
        ({"facts": {"a": 1}, "input": {"a": 1, "b": 2}}, "choose from a, b"),
        ({"facts": {"a": 1}, "input": [1, 2]}, "choose from a"),
        ({"facts": {"x" * 41: 1}}, f"choose from {'x' * 39}…"),
        ({"facts": keys(20)}, f"choose from {', '.join(keys(20))}"),
        ({"facts": keys(21)}, f"choose from {', '.join(keys(20))}, …"),
        ({"input": keys(21)}, f"choose from {', '.join(keys(20))}"),
    ],
)
def test_an_unknown_key_is_answered_with_those_that_exist(run, fix):
    assert str(error_of("gross_total", scope_of(**run))) == f'the run has no "gross_total"; {fix}'


def test_a_long_misspelt_key_is_shortened():
    error = error_of("x" * 90, scope_of(facts={"x" * 91: 1}))
    assert str(error).endswith(f"; write {'x' * 79}… for {'x' * 79}…")


def test_today_needs_the_start_of_the_run():
    error = error_of("today", scope_of())
    assert str(error) == "today is unknown; record the run's started_at"
    assert error.cause is Cause.UNKNOWN_PATH


@pytest.mark.parametrize(
    ("formula", "run", "result"),
    [
        ("days(late, today)", {**RUN, "timezone": "Asia/Tokyo"}, 0),
        ("days(local, today)", {**RUN, "timezone": "Asia/Tokyo"}, 1),
        ("days(at, today)", {**RUN, "facts": {"at": "2027-04-05T23:30-10:00"}}, 1),
        ("days(late, today)", {**RUN, "facts": {**FACTS, "today": "2027-04-15"}}, 10),
        ("[1].n", {"facts": [{"n": 1}, {"n": 2}]}, 2),
        ("sum(n)", {"facts": [{"n": 1}, {"n": 2}]}, 3),
        ("rows[].n", {"facts": {"rows": [{"n": 1}]}}, {"rows[0]": 1}),
        ('rows[n = "1"].n + rows[].n', {"facts": {"rows": [{"n": 1}]}}, 2),
        ("price", {"facts": {"price": "1.234,50 €"}, "locale": "de-DE"}, Decimal("1234.5")),
        ("input.n", {"facts": {"input": {"n": 1}}, "input": {"n": 2}}, 1),
        ("results.n", {"calls": [Call(tool="search", result={"results": {"n": 3}})]}, 3),
        ("sum(results)", {"calls": [Call(tool="search", result={"results": [1, 3]})]}, 4),
        ("page.search.n", {"calls": [Call(tool="search", result={"page": {"search": {"n": 3}}})]}, 3),
    ],
)
def test_a_path_is_read_as_the_run_has_it(formula, run, result):
    assert computed(formula, scope_of(**run)) == result


@pytest.mark.parametrize(("before", "total"), [(1, 10), (2, 30), (3, 20)])
def test_a_call_sees_only_the_results_before_it(before, total):
    scope = scope_of(**RUN)
    scope.before = before
    assert computed("total", scope) == total


@pytest.mark.parametrize(
    ("facts", "path", "meaning"),
    [
        ({"vat_pct": 19}, "vat_pct", {"is_ratio": True, "hundreds": 1}),
        ({"churn": 0.5}, "churn", {"is_ratio": True}),
        ({"churn": -0.5}, "churn", {"is_ratio": True}),
        ({"churn": 0}, "churn", {}),
        ({"churn": 1}, "churn", {}),
        ({"hours": 0.5}, "hours", {"unit": Unit(Kind.TIME, 3600)}),
        ({"last_week": {"booked": 3}}, "last_week.booked", {"is_earlier": True}),
        ({"reps": [{"won": 3}]}, "reps[0].won", {"row": "reps[0]"}),
    ],
)
def test_a_value_has_the_meaning_of_its_place(facts, path, meaning):
    quantity = scope_of(facts=facts).value(parse(path))
    assert quantity == Quantity(quantity.value, operands=quantity.operands, **meaning)
    assert [fact.path for fact in quantity.operands] == [path]


@pytest.mark.parametrize(
    ("path", "day", "place", "row"),
    [
        ("today", 6, ("today", ("today",), Source.FACTS, ""), None),
        ("input.on", 2, ("input.on", ("on",), Source.INPUT, "input"), None),
        ("bills[1].on", 3, ("bills[1].on", ("bills", "on"), Source.FACTS, "bills[1]"), "bills[1]"),
    ],
)
def test_a_date_keeps_its_place(path, day, place, row):
    value = Decimal(date(2027, 4, day).toordinal())
    fact = Fact(*place[:2], value, Origin.VALUE, *place[2:], in_date=True)
    scope = scope_of(**{**RUN, "input": {"on": "2027-04-02"}})
    assert scope.value(parse(path)) == Quantity(value, UNKNOWN, (fact,), is_date=True, row=row)


def test_a_count_is_the_length_of_its_list():
    assert scope_of(**RUN).count(parse("bills")).operands == (Fact("bills", ("bills",), 3, Origin.LENGTH),)


@pytest.mark.parametrize(
    ("first", "second", "are_one"),
    [
        ("fee", "facts.fee", True),
        ("bills.sum", "bills[].sum", True),
        ("scores[2]", "scores[-1]", True),
        ("double", "double[]", True),
        ("fee", "loss", False),
        ("refunds.sum", "refunds.fee", False),
        ("today", "tomorrow", False),
    ],
)
def test_two_spellings_of_a_path_are_one(first, second, are_one):
    scope = scope_of(DECLARED, **RUN)
    assert (scope.identity(parse(first)) == scope.identity(parse(second))) is are_one


def test_a_percentage_in_a_formula_keeps_the_unit_of_what_it_multiplies():
    assert Evaluator(scope_of(facts={"hours": 5})).result(parse("hours * 10%")).unit == Unit(Kind.TIME, 3600)
