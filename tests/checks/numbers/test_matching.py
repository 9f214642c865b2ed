"""Which facts are of the right size and sign for a numeral."""

from decimal import Decimal

import pytest

from gradeloop.checks.numbers.matching import CROWD, FactSet, agrees_in_sign, slack
from gradeloop.checks.numbers.types import Bound, Fact, Numeral, Origin


def fact(value, path="calls", **fields):
    return Fact(path, (path,), Decimal(value), **fields)


def numeral(written, **fields):
    value = Decimal(written.rstrip("%"))
    step = Decimal(1).scaleb(value.as_tuple().exponent)
    return Numeral(0, 1, value, step, percent=written.endswith("%"), **fields)


@pytest.mark.parametrize(
    ("written", "bound", "inside", "outside"),
    [
        ("12", None, "11.5 12.99 -12", "11.49 13 0.12"),
        ("1.2", None, "1.15 1.29", "1.14 1.3"),
        ("22%", None, "22 0.215 -0.22", "0.23"),
        ("100%", None, "1", "2"),
        ("900%", None, "900", "9"),
        ("950%", None, "9.5", "95"),
        ("1050%", None, "1050", "10.5"),
        ("70", Bound.OVER, "70 700", "69.9 701"),
        ("5", Bound.AT_LEAST, "5 100", "4 101"),
        ("80%", Bound.OVER, "160 0.9", "161 8.9"),
        ("70", Bound.UNDER, "0 70", "70.1"),
        ("70", Bound.AT_MOST, "0 70", "71"),
        ("40", Bound.ABOUT, "36 44", "35.9 44.1"),
        ("40", Bound.NEARLY, "36 40", "35.9 40.1"),
    ],
)
def test_the_values_that_a_numeral_covers(written, bound, inside, outside):
    def covers(value):
        counted = FactSet([fact(value)])
        return counted.bounded_by(numeral(written), bound) if bound else counted.shown_by(numeral(written))

    assert list(filter(covers, f"{inside} {outside}".split())) == inside.split()


@pytest.mark.parametrize(
    ("facts", "is_a_share"),
    [
        ([fact("0.5", is_percent=True)], False),
        ([fact("0.5", is_standing=True)], False),
        ([fact("0.5", "sales.2026-03"), fact(11, "sales.2026-04")], False),
        ([fact("0.5", "sales.2026-03"), fact(-11, "sales.2026-04")], False),
        ([fact("0.5", "sales.2026-03"), fact(10, "sales.2026-04")], True),
        ([fact("0.5", "sales.2026-03"), fact(11, "calls.2026-04")], True),
        ([fact("0.5"), fact(11, origin=Origin.LENGTH)], True),
    ],
)
def test_which_fractions_are_shares(facts, is_a_share):
    assert FactSet(facts).shown_by(numeral("50%")) == (facts[:1] if is_a_share else [])


def test_a_list_of_one_is_not_all():
    assert FactSet([fact(1, origin=Origin.LENGTH)]).shown_by(numeral("100%")) == []


@pytest.mark.parametrize(
    "sizeless",
    [
        fact(9, in_date=True),
        fact(9, origin=Origin.IN_KEY),
        fact(9, is_standing=True),
        fact(9, "user_id"),
        fact(9, "userId"),
    ],
)
def test_what_has_no_size_lies_in_no_range(sizeless):
    assert FactSet([sizeless, fact(-9, "paid")]).between(Decimal(8), Decimal(9)) == [fact(-9, "paid")]


@pytest.mark.parametrize(
    ("low", "high", "holds"),
    [
        ("40", "50", True),
        ("25", "50", True),
        ("25", "55", False),
        ("40", "48", False),
        ("38", "50", False),
        ("40.5", "50", False),
        ("45", "50", False),
        ("30", "40", False),
    ],
)
def test_only_a_round_and_narrow_range_is_an_estimate(low, high, holds):
    assert FactSet([fact(41)]).spanned_by(numeral(low), numeral(high)) == [fact(41)] * holds


def test_both_readings_of_a_numeral_count():
    facts = [fact("1.2"), fact(1200)]
    assert FactSet(facts).shown_by(numeral("1.200", other_reading=(Decimal(1200), Decimal(1)))) == facts


def test_a_crowd_is_cut_short():
    assert FactSet([fact(1)] * 3 + [fact(7)] * 100).shown_by(numeral("7")) == [fact(7)] * CROWD


@pytest.mark.parametrize(
    ("sign", "given", "agrees"),
    [
        (0, fact(-3), True),
        (1, fact("0.5"), True),
        (-1, fact(0), True),
        (-1, fact(3), False),
        (1, fact(-3, "discount"), False),
        (-1, fact(3, "discount"), True),
        (-1, fact(3, "discount", is_change=True), False),
        (-1, fact(3, origin=Origin.IN_TEXT), True),
    ],
)
def test_a_written_sign_must_be_the_facts(sign, given, agrees):
    assert agrees_in_sign(numeral("3", sign=sign), given) is agrees


@pytest.mark.parametrize(
    ("estimate", "reach"),
    [
        ("10", "4"),
        ("30", "4"),
        ("42", "1"),
        ("45", "4.5"),
        ("1250", "50"),
        ("1200", "100"),
        ("4.10", "0.01"),
        ("4.0", "0.4"),
        ("152", "1"),
    ],
)
def test_a_rounder_estimate_covers_more(estimate, reach):
    assert slack(Decimal(estimate), numeral(estimate).step) == Decimal(reach)
