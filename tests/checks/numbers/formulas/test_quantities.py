from dataclasses import replace
from decimal import Decimal

import pytest

from gradeloop.checks.numbers.formulas.quantities import Quantity, aggregate, combine, rounded
from gradeloop.checks.numbers.types import Fact
from gradeloop.checks.numbers.units import COUNT, DAY, MINUTE, PERCENT, UNKNOWN, Kind, Unit
from gradeloop.core.formulas.tree import Cause, FormulaError, Function

EUROS, EURO_CENTS = Unit(Kind.MONEY, 1, "EUR"), Unit(Kind.MONEY, 0.01, "EUR")
MINUTES, KILOS, CENTIMETRES = Unit(Kind.TIME, MINUTE), Unit(Kind.MASS, 1000), Unit(Kind.LENGTH, 0.01)


def figure(key, value, unit=UNKNOWN, **meaning):
    return Quantity(Decimal(value), unit, (Fact(key, (key,), Decimal(value)),), **meaning)


def plain(value, **meaning):
    return Quantity(Decimal(value), **meaning)


PRICE, CENTS = figure("price", 20, EUROS), figure("cents", 500, EURO_CENTS)
WAIT, WEIGHT = figure("wait", 120, MINUTES), figure("weight", 4, KILOS)
SEATS, SCORE = figure("seats", 5, COUNT), figure("score", 10)
SHARE, VAT = figure("share", "0.25", is_ratio=True), figure("vat", 20, is_ratio=True, hundreds=1)
NOW, BEFORE = figure("now", 8), figure("before", 10, is_earlier=True)
START, END = figure("start", 3, is_date=True), figure("end", 10, is_date=True)
RISE, FALL = figure("rise", 2, direction=1), figure("fall", 3, direction=-1)
ON_A_DATE = '"step" does arithmetic on a date; count between two with days(start, end)'


@pytest.mark.parametrize(
    ("left", "operator", "right", "value", "unit", "is_ratio", "hundreds"),
    [
        (SCORE, "+", PRICE, 30, EUROS, False, 0),
        (PRICE, "-", SCORE, 10, EUROS, False, 0),
        (PRICE, "+", figure("fee", 1, Unit(Kind.MONEY)), 21, EUROS, False, 0),
        (figure("mean", 1, Unit(currency="EUR")), "+", SCORE, 11, Unit(currency="EUR"), False, 0),
        (plain(1), "+", plain(2), 3, UNKNOWN, False, 0),
        (plain(1), "-", SHARE, "0.75", UNKNOWN, True, 0),
        (plain(100), "-", VAT, 80, UNKNOWN, True, 1),
        (VAT, "+", SCORE, 30, UNKNOWN, False, 1),
        (END, "-", START, 7, Unit(Kind.TIME, DAY), False, 0),
        # By a plain number.
        (SHARE, "*", plain(100), 25, UNKNOWN, True, 1),
        (plain(100), "*", SHARE, 25, UNKNOWN, True, 1),
        (VAT, "*", plain(100), 2000, UNKNOWN, True, 2),
        (VAT, "/", plain(100), "0.2", UNKNOWN, True, 0),
        (VAT, "/", plain(2), 10, UNKNOWN, True, 1),
        (SCORE, "/", plain(100), "0.1", UNKNOWN, False, 0),
        (CENTS, "/", plain(100), 5, EUROS, False, 0),
        (CENTS, "/", plain(10), 50, EURO_CENTS, False, 0),
        (figure("height", 180, CENTIMETRES), "/", plain(100), "1.8", Unit(Kind.LENGTH, 1), False, 0),
        (PRICE, "*", plain(12), 240, EUROS, False, 0),
        (plain(12), "*", PRICE, 240, EUROS, False, 0),
        (WAIT, "/", plain(60), 2, Unit(Kind.TIME), False, 0),
        (WAIT, "/", plain(100), "1.2", Unit(Kind.TIME), False, 0),
        (plain(60), "*", WAIT, 7200, Unit(Kind.TIME), False, 0),
        (WAIT, "*", plain("0.1", is_ratio=True), 12, MINUTES, False, 0),
        (plain(240), "/", WAIT, 2, UNKNOWN, True, 0),
        # Products.
        (PRICE, "*", SEATS, 100, EUROS, False, 0),
        (WAIT, "*", PRICE, 2400, EUROS, False, 0),
        (SCORE, "*", PRICE, 200, EUROS, False, 0),
        (SEATS, "*", WAIT, 600, MINUTES, False, 0),
        (WAIT, "*", SEATS, 600, MINUTES, False, 0),
        (WAIT, "*", SCORE, 1200, UNKNOWN, False, 0),
        (SHARE, "*", WAIT, 30, MINUTES, False, 0),
        (SHARE, "*", SEATS, "1.25", COUNT, False, 0),
        (PRICE, "*", VAT, 400, EUROS, False, 1),
        (VAT, "*", SHARE, 5, UNKNOWN, True, 1),
        # Quotients.
        (PRICE, "/", PRICE, 1, UNKNOWN, True, 0),
        (SCORE, "/", SEATS, 2, UNKNOWN, True, 0),
        (SEATS, "/", SCORE, "0.5", UNKNOWN, True, 0),
        (figure("mean", 5, Unit(currency="EUR")), "/", SEATS, 1, Unit(currency="EUR"), True, 0),
        (PRICE, "/", SCORE, 2, Unit(currency="EUR"), True, 0),
        (SCORE, "/", PRICE, "0.5", UNKNOWN, True, 0),
        (PRICE, "/", SEATS, 4, EUROS, False, 0),
        (PRICE, "/", WEIGHT, 5, EUROS, False, 0),
        (WAIT, "/", SEATS, 24, MINUTES, False, 0),
        (WAIT, "/", WEIGHT, 30, UNKNOWN, False, 0),
        (VAT, "/", SCORE, 2, UNKNOWN, True, 1),
        (VAT, "/", VAT, 1, UNKNOWN, True, 0),
        (plain(10**18), "*", plain(1), 10**18, UNKNOWN, False, 0),
    ],
)
def test_a_step_gives_a_value_and_its_meaning(left, operator, right, value, unit, is_ratio, hundreds):
    result = replace(combine(operator, left, right, "step"), operands=())
    assert result == Quantity(Decimal(value), unit, is_ratio=is_ratio, hundreds=hundreds)


@pytest.mark.parametrize(
    ("left", "operator", "right", "direction", "is_earlier"),
    [
        (NOW, "-", BEFORE, -1, False),
        (BEFORE, "-", NOW, -1, False),
        (figure("now", 12), "/", BEFORE, 1, False),
        (figure("now", 10), "-", BEFORE, 0, False),
        (NOW, "+", BEFORE, 0, False),
        (NOW, "*", BEFORE, 0, False),
        (NOW, "-", SCORE, 0, False),
        (BEFORE, "-", figure("other", 1, is_earlier=True), 0, True),
        (BEFORE, "-", plain(1), 0, True),
        (plain(2), "-", plain(1), 0, False),
        # A change over its base keeps its direction, though it is less than the base.
        (RISE, "/", BEFORE, 1, False),
        (FALL, "*", plain(100), -1, False),
        (RISE, "+", FALL, 0, False),
        (replace(END, is_earlier=True), "-", replace(START, is_earlier=True), 0, False),
    ],
)
def test_only_a_comparison_of_two_periods_has_a_direction(left, operator, right, direction, is_earlier):
    result = combine(operator, left, right, "step")
    assert result.direction == direction
    assert result.is_earlier is is_earlier


@pytest.mark.parametrize(
    ("first", "second", "row"),
    [("a[0]", "a[0]", "a[0]"), ("a[0]", None, "a[0]"), ("a[0]", "a[1]", None), (None, None, None)],
)
def test_a_result_is_about_a_row_only_if_it_touches_no_other(first, second, row):
    assert combine("+", replace(NOW, row=first), replace(SCORE, row=second), "step").row == row


def test_a_result_keeps_its_operands_in_order_and_the_first_of_each_column():
    pair = combine("+", NOW, SCORE, "step")
    total = aggregate(Function.SUM, [pair, SEATS, figure("seats", 9)], "step")
    assert total.operands == (*NOW.operands, *SCORE.operands, *SEATS.operands)


def test_figures_from_a_text_are_told_apart_by_value():
    first, second = (Fact("instructions", (), Decimal(value)) for value in (2, 3))
    assert combine("+", plain(2, operands=(first,)), plain(3, operands=(second,)), "").operands == (
        first,
        second,
    )


def test_a_count_of_days_keeps_its_dates():
    assert combine("-", END, START, "step").operands == (*END.operands, *START.operands)


@pytest.mark.parametrize(
    ("left", "operator", "right", "message", "cause"),
    [
        (END, "+", START, ON_A_DATE, Cause.WRONG_TYPE),
        (END, "-", SCORE, ON_A_DATE, Cause.WRONG_TYPE),
        (SCORE, "-", END, ON_A_DATE, Cause.WRONG_TYPE),
        (
            SCORE,
            "/",
            figure("none", 0),
            '"step" divides by 0 in this run; leave that figure out',
            Cause.NO_VALUE,
        ),
        (plain(-(10**18)), "-", plain(1), '"step" is over the limit of 1e+18; check it', Cause.NO_VALUE),
    ],
)
def test_a_step_that_has_no_result_says_why(left, operator, right, message, cause):
    with pytest.raises(FormulaError) as raised:
        combine(operator, left, right, "step")
    assert str(raised.value) == message
    assert raised.value.cause is cause


@pytest.mark.parametrize(
    ("function", "values", "value", "unit"),
    [
        (Function.SUM, [], 0, UNKNOWN),
        (Function.SUM, [SCORE, PRICE], 30, EUROS),
        (Function.AVG, [SCORE, PRICE], 15, EUROS),
        (Function.MIN, [PRICE, SCORE], 10, UNKNOWN),
        (Function.MAX, [SCORE, PRICE], 20, EUROS),
        (Function.MAX, [PRICE, plain(50)], 50, EUROS),
        (Function.MIN, [END, START], 3, UNKNOWN),
    ],
)
def test_a_summary_has_the_unit_of_its_values(function, values, value, unit):
    result = aggregate(function, values, "step")
    assert result.value == value
    assert result.unit == unit


@pytest.mark.parametrize(
    ("function", "values", "message", "cause"),
    [
        (Function.MAX, [], '"step" has no rows in this run; leave that figure out', Cause.NO_VALUE),
        (Function.SUM, [START, END], ON_A_DATE, Cause.WRONG_TYPE),
        (Function.AVG, [START, END], ON_A_DATE, Cause.WRONG_TYPE),
        (Function.MIN, [START, SCORE], ON_A_DATE, Cause.WRONG_TYPE),
    ],
)
def test_a_summary_that_has_no_result_says_why(function, values, message, cause):
    with pytest.raises(FormulaError) as raised:
        aggregate(function, values, "step")
    assert str(raised.value) == message
    assert raised.value.cause is cause


@pytest.mark.parametrize(
    ("value", "digits", "result"),
    [
        ("2.5", 0, "3"),
        ("-2.5", 0, "-3"),
        ("0.125", 2, "0.13"),
        ("-0.2", 0, "0"),
        ("1e18", 12, "1" + "0" * 18),
    ],
)
def test_a_half_is_rounded_up(value, digits, result):
    assert str(rounded(plain(value), digits).result) == result


def test_a_third_times_three_is_one():
    assert str(combine("*", combine("/", plain(1), plain(3), ""), plain(3), "").result) == "1"


@pytest.mark.parametrize(
    ("quantity", "unit"), [(VAT, PERCENT), (SHARE, UNKNOWN), (replace(PRICE, hundreds=1), EUROS)]
)
def test_only_a_share_times_a_hundred_is_in_percent(quantity, unit):
    assert quantity.result_unit == unit
