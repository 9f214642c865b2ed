"""What a number's digits and words say of the calculation behind it."""

import pytest
from workings import UNITS, claim, operand

from gradeloop.checks.numbers.working.constants import constants, is_prorated, names_a_period
from gradeloop.checks.numbers.working.cues import Cue
from gradeloop.checks.numbers.working.operands import Role


@pytest.mark.parametrize(
    ("sentence", "low", "high"),
    [
        ("It is [42].", 41.5, 42.5),
        ("It is [4.2].", 4.15, 4.25),
        ("It is [9] lunches.", 8.5, 9.995),
        ("It is about [42].", 41.25, 42.75),
        ("It is about [40].", 36, 44),
        ("It is over [40].", 39.5, 48),
        ("It is at least [40].", 39.5, 48),
        ("It is under [40].", 36, 40.5),
        ("It is at most [40].", 36, 40.5),
        ("It is nearly [40].", 36, 40.5),
        ("It is under [3].", 2, 3.5),
    ],
)
def test_a_number_stands_for_a_range_of_results(sentence, low, high):
    number = claim(sentence)
    assert number.window == pytest.approx((low, high))
    assert number.holds(low)
    assert number.holds(high)
    assert not number.holds(low - 0.001)
    assert not number.holds(high + 0.001)


@pytest.mark.parametrize(
    ("number", "digits", "significant"),
    [
        ("47", 1.681, 1.681),
        ("45", 1.663, 1),
        ("4,800", 3.681, 1.69),
        ("12.50", 3.097, 1.415),
        ("1,234,567", 4, 4),
    ],
)
def test_round_digits_count_for_less(number, digits, significant):
    found = claim(f"It is [{number}].")
    assert found.digits == pytest.approx(digits, abs=0.001)
    assert found.significant_digits == pytest.approx(significant, abs=0.001)


@pytest.mark.parametrize(
    ("sentence", "cues"),
    [
        ("It is [5].", Cue.NONE),
        ("Up [5] in total.", Cue.CHANGE | Cue.SUM),
        ("The total increased to [5].", Cue.SUM),
        ("It is [5] a week.", Cue.EACH | Cue.PRODUCT),
        ("The total is [5] cups of a week.", Cue.SUM | Cue.EACH | Cue.PRODUCT),
        ("It is [5] cups of tea a week.", Cue.NONE),
        ("It was [5] a week earlier.", Cue.NONE),
        ("The total has [5] to go.", Cue.SUM | Cue.DIFFERENCE),
        ("It is [48] seconds faster.", Cue.DIFFERENCE),
        ("It is [48] seconds later.", Cue.NONE),
        ("It is [48] whole seconds quicker.", Cue.NONE),
        ("In total [5]% of them.", Cue.SUM | Cue.SHARE),
        ("It is [5]% tax of them.", Cue.NONE),
        ("It is [5] cups of them.", Cue.NONE),
        ("It ends in [5] days.", Cue.FROM_NOW),
        ("It ends in about [5] days.", Cue.FROM_NOW),
        ("It ends in Rome [5] days on.", Cue.NONE),
    ],
)
def test_its_clause_calls_for_a_calculation(sentence, cues):
    assert claim(sentence).cues == cues


@pytest.mark.parametrize(
    ("sentence", "hints"),
    [
        ("It rose [5].", Cue.CHANGE),
        ("The refund rose to [5].", Cue.DIFFERENCE),
        ("It is £[51], including the fee.", Cue.SUM),
        ("The refund is £[51], payable soon.", Cue.SUM | Cue.DIFFERENCE),
        ("The refund is £[51], including the fee.", Cue.SUM | Cue.DIFFERENCE),
        ("It is £[51], thanks.", Cue.NONE),
    ],
)
def test_its_clause_hints_at_a_calculation(sentence, hints):
    assert claim(sentence).hints == hints


@pytest.mark.parametrize(
    ("sentence", "figure", "value"),
    [
        ("It is [5] hours.", "-90", 90),
        ("It is [5] hours.", "90 minutes", 1.5),
        ("It is [5] hours.", "250 cents", 2.5),
        ("It is [5].", "250 money", 250),
        ("It is $[5].", "250 cents", 2.5),
        ("It is [5] cents.", "3 money", 300),
        ("It is [5] cents.", "3 usd", 300),
    ],
)
def test_an_operand_is_put_in_the_numbers_unit(sentence, figure, value):
    assert claim(sentence).value_of(operand(figure)) == pytest.approx(value)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("It is [5].", []),
        ("It is [5] a year.", [("12", "months"), ("52", "weeks"), ("365", "days")]),
        ("It is [5] for both.", [("2", "bare")]),
    ],
)
def test_a_sentence_calls_up_what_everyone_knows(sentence, expected):
    found = list(constants(claim(sentence)))
    assert [(figure.label, figure.stated_in) for figure in found] == [
        (label, UNITS[unit]) for label, unit in expected
    ]
    assert all(figure.role is Role.CONSTANT for figure in found)


@pytest.mark.parametrize(
    ("sentence", "figure", "expected"),
    [
        ("It is [5] a year.", "12 CONSTANT", True),
        ("It is [5] a year.", "52 CONSTANT", True),
        ("It is [5] a year.", "365 CONSTANT", True),
        ("It is [5] a year.", "30 CONSTANT", False),
        ("It is [5] a month.", "30 CONSTANT", True),
        ("It is [5] a month.", "12 CONSTANT", False),
        ("It is [5] a week.", "7 CONSTANT", False),
        ("It is [5] for April.", "CALENDAR", True),
        ("It is [5] a year.", "CALENDAR", False),
    ],
)
def test_a_period_must_be_named_to_lend_its_length(sentence, figure, expected):
    assert names_a_period(claim(sentence), operand(figure)) is expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("[15] of 31 days.", True),
        ("We billed you for just 15 of [31] days.", True),
        ("[15] of the days.", False),
    ],
)
def test_either_number_of_a_part_is_prorated(sentence, expected):
    assert is_prorated(claim(sentence)) is expected
