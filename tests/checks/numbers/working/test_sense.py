"""Which calculations make sense. `workings.py` explains how the rows are written."""

from dataclasses import replace

import pytest
from workings import UNITS, claim, operand, term, term_of

from gradeloop.checks.numbers.units import Kind
from gradeloop.checks.numbers.working import operations, sense, signs

ANY = "It is [50]."


def joins(operation, first, second, sentence=ANY):
    return sense.can_join(claim(sentence), getattr(operations, operation), term(first), term(second))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("usd", "usd", True),
        ("bare", "count", True),
        ("bare", "usd", True),
        ("count", "usd", False),
        ("bare", "pct", False),
        ("minutes", "km", False),
        ("minutes", "usd", False),
        ("count name=fees", "usd name=fees", False),
        ("pct", "pct", True),
        ("pct change", "pct", False),
        ("usd change", "usd", True),
        # A count is a measure only under the same name, or in the same sentence.
        ("count name=visits", "minutes name=swim", False),
        ("count name=swim", "minutes name=swim", True),
        ("count here", "minutes here", True),
        ("count far", "minutes here", False),
        ("bare name=visits", "minutes", True),
        ("bare goal", "minutes", True),
        ("bare goal name=quota", "minutes", True),
        ("bare goal name=visits", "minutes terms=swim", False),
        ("bare goal name=swim", "minutes terms=swim", True),
        ("bare goal name=visits + bare", "minutes", True),
        # One of the two must be about this run.
        ("INSTRUCTION", "INSTRUCTION", False),
        ("INSTRUCTION here", "INSTRUCTION", True),
        ("INSTRUCTION", "FACT", True),
        ("INSTRUCTION + FACT", "INSTRUCTION", True),
        ("INSTRUCTION usd", "INSTRUCTION usd", True),
        # A number in a fact's text may be a model or an address.
        ("IN_TEXT", "bare", False),
        ("IN_TEXT here", "bare", False),
        ("IN_TEXT usd", "bare", True),
        ("IN_TEXT minutes", "minutes", True),
        ("IN_TEXT minutes", "bare", False),
        ("IN_TEXT minutes here", "bare", True),
        ("TOTAL", "bare", True),
    ],
)
def test_a_difference_takes_two_of_one_kind_in_either_order(first, second, expected):
    assert joins("DIFFERENCE", first, second) is expected
    assert joins("DIFFERENCE", second, first) is expected


@pytest.mark.parametrize(
    ("operation", "first", "second", "expected"),
    [
        # Those who booked are among the callers.
        ("SUM", "41 column=calls", "9 column=booked", False),
        ("DIFFERENCE", "41 column=calls", "9 column=booked", True),
        ("SUM", "41 column=calls + 3", "9 column=booked", False),
        ("SUM", "41 column=calls - 3", "9 column=booked", True),
        ("SUM", "41 column=calls", "9 column=booked - 3", True),
        ("SUM", "41 column=calls", "9 column=texts", True),
        ("PART", "usd", "pct", True),
        ("PART", "pct", "pct", False),
        ("PART", "usd", "bare", False),
        ("PART", "usd", "pct change", False),
        ("PART", "usd", "pct WORKED_OUT", False),
        ("PRODUCT", "usd", "count", True),
        ("PRODUCT", "usd", "usd", False),
        ("PRODUCT", "usd", "pct", False),
        ("PRODUCT", "usd", "1 count", False),
        ("PRODUCT", "1 usd", "count", False),
        ("PRODUCT", "usd", "2 count", True),
        ("QUOTIENT", "usd", "2 count", True),
        ("QUOTIENT", "usd", "1 count", False),
        ("QUOTIENT", "usd", "usd", True),
        ("QUOTIENT", "bare", "usd", True),
        ("QUOTIENT", "count", "usd", False),
        ("QUOTIENT", "usd", "pct", False),
        ("PRODUCT", "12 CONSTANT", "usd", True),
        ("QUOTIENT", "usd", "12 CONSTANT", True),
        ("DIFFERENCE", "count", "12 CONSTANT", False),
        ("DIFFERENCE", "count", "12 CONSTANT here", True),
        ("DIFFERENCE", "count", "12 CONSTANT * 3", True),
        ("DIFFERENCE", "count", "1 CONSTANT", True),
        ("SUM", "count", "1 CONSTANT", False),
        ("DIFFERENCE", "100 pct CONSTANT", "pct", True),
        ("PRODUCT", "hours IN_HOURS", "usd rate", True),
        ("PRODUCT", "hours IN_HOURS", "usd", False),
        ("QUOTIENT", "hours IN_HOURS", "usd rate", False),
        ("QUOTIENT", "hours IN_HOURS", "bare rate", False),
        ("QUOTIENT", "usd", "days CALENDAR", True),
        ("QUOTIENT", "count", "days CALENDAR", False),
        ("PRODUCT", "usd", "days CALENDAR", False),
        ("PRODUCT", "usd", "days FROM_NOW", True),
        ("PRODUCT", "usd", "days FROM_NOW business", False),
        ("PRODUCT", "bare rate", "days BETWEEN_DATES", True),
        ("PRODUCT", "count", "days BETWEEN_DATES", False),
        ("PRODUCT", "count", "days FROM_NOW", False),
        ("QUOTIENT", "count", "days BETWEEN_DATES", True),
        # Days are taken only from a limit on them.
        ("DIFFERENCE", "days", "days FROM_NOW", True),
        ("DIFFERENCE", "bare", "days FROM_NOW", False),
        ("DIFFERENCE", "days BETWEEN_DATES", "days FROM_NOW", False),
        ("DIFFERENCE", "days INSTRUCTION terms=refund", "days FROM_NOW terms=order", False),
        ("DIFFERENCE", "days INSTRUCTION terms=order", "days FROM_NOW terms=order", True),
        ("DIFFERENCE", "days INSTRUCTION here", "days FROM_NOW", True),
    ],
)
def test_each_operation_takes_its_own_kinds(operation, first, second, expected):
    assert joins(operation, first, second) is expected


@pytest.mark.parametrize(
    ("sentence", "operation", "first", "second", "expected"),
    [
        ("It is [50]%.", "SHARE", "count", "count", True),
        ("It is [50]%.", "SHARE", "count", "usd", False),
        ("It is [50]%.", "SHARE", "minutes", "hours", False),
        ("It is [50]%.", "SHARE", "cents", "usd", True),
        ("Up [50]%.", "SHARE", "count", "count", False),
        ("Up [50]%.", "RISE", "count", "count age=1", True),
        ("Up [50]%.", "RISE", "count age=1", "count", False),
        ("Up [50]%.", "RISE", "count", "count", True),
        ("Down [50]%.", "RISE", "count", "count", False),
        ("Down [50]%.", "FALL", "count", "count", True),
        ("Up [50]%.", "FALL", "count", "count", False),
        ("It is [50]%.", "FALL", "count", "count", True),
        # Between two periods it is kept, so that the wrong direction can be named.
        ("Down [50]%.", "RISE", "count", "count age=1", True),
        ("Up [50]%.", "RISE", "column=a name=calls", "column=b name=texts", False),
        ("Up [50]%.", "RISE", "column=a name=calls", "column=b name=calls", True),
        ("Up [50]%.", "RISE", "column=a", "column=b goal", True),
        ("Up [50]%.", "RISE", "column=a here", "column=b far", True),
        ("Up [50]%.", "RISE", "column=a here", "column=b", False),
        ("It is [50]%.", "RISE", "column=a record=r", "column=b record=r", True),
        ("It is [50]%.", "RISE", "column=a record=r", "column=b record=s", False),
    ],
)
def test_a_percentage_compares_like_with_like(sentence, operation, first, second, expected):
    assert joins(operation, first, second, sentence) is expected


def test_a_gap_is_a_share_of_the_figure_that_it_was_measured_from():
    base = operand("usd")
    gap = replace(operand("5 usd WORKED_OUT"), parts=(operand("15 usd"), base))
    assert sense.can_join(claim("Up [50]%."), operations.SHARE, term_of(gap), term_of(base))


def test_a_rate_is_not_applied_twice():
    taxed = term("usd % pct")
    assert not sense.can_join(claim(ANY), operations.PART, taxed, term_of(taxed.operands[1]))


def test_two_prices_that_the_message_never_names_are_not_added():
    prices = [term("INSTRUCTION usd", "STRAY_INSTRUCTION") for _ in range(2)]
    assert not sense.can_join(claim(ANY), operations.SUM, *prices)


@pytest.mark.parametrize(
    ("sentence", "operation", "first", "second", "kind"),
    [
        (ANY, "SUM", "bare", "usd", "usd"),
        (ANY, "SUM", "minutes", "count", "minutes"),
        (ANY, "SHARE", "usd", "usd", "pct"),
        (ANY, "PART", "km", "pct", "km"),
        (ANY, "PRODUCT", "count", "usd", "usd"),
        (ANY, "PRODUCT", "count", "km", "km"),
        (ANY, "PRODUCT", "km", "count", "km"),
        (ANY, "PRODUCT", "count", "count", "count"),
        (ANY, "PRODUCT", "count", "bare", "bare"),
        (ANY, "PRODUCT", "bare", "count", "bare"),
        (ANY, "PRODUCT", "km", "hours", "bare"),
        (ANY, "QUOTIENT", "bare", "usd", "count"),
        (ANY, "QUOTIENT", "km", "km", "count"),
        (ANY, "QUOTIENT", "bare", "bare", "bare"),
        (ANY, "QUOTIENT", "usd", "days", "usd"),
        (ANY, "QUOTIENT", "km", "count", "km"),
        (ANY, "QUOTIENT", "km", "hours", "bare"),
        ("It buys [50] meals.", "PRODUCT", "usd", "count rate name=meals", "count"),
        ("It buys [50] meals.", "PRODUCT", "count INSTRUCTION name=meals", "usd", "count"),
        ("It buys [50] meals.", "PRODUCT", "usd", "count name=meals", "usd"),
        ("It buys [50] meals.", "PRODUCT", "usd", "count rate name=beds", "usd"),
        ("It buys [50] meals.", "PRODUCT", "usd rate name=meals", "count", "usd"),
        ("It is $[50] meals.", "PRODUCT", "usd", "count rate name=meals", "usd"),
    ],
)
def test_a_result_has_the_kind_that_its_operands_give(sentence, operation, first, second, kind):
    found = sense.kind_of(claim(sentence), getattr(operations, operation), term(first), term(second))
    assert found is UNITS[kind].kind


@pytest.mark.parametrize(
    ("operation", "unsaid", "as_first", "as_second"),
    [
        ("SHARE", "6 + 3", True, True),
        ("SHARE", "6", True, True),
        ("SHARE", "6 * 3", False, False),
        ("QUOTIENT", "6 + 3", True, True),
        ("QUOTIENT", "6 * 3", True, False),
        ("QUOTIENT", "6 / 3", False, False),
        ("PART", "6 + 3", True, False),
        ("PART", "6 / 3", False, False),
        ("SUM", "0.123 * 3", True, True),
        ("SUM", "5 / 4", True, True),
        ("SUM", "1 / 8", False, False),
        ("SUM", "10 / 3", False, False),
        ("SUM", "1.0000001 / 1", True, True),
        ("SUM", "1.000001 / 1", False, False),
        ("PRODUCT", "10 / 3", True, True),
    ],
)
def test_only_some_steps_follow_one_left_unsaid(operation, unsaid, as_first, as_second):
    step = getattr(operations, operation), term("7"), term(unsaid)
    assert sense.can_follow(*step, is_first=True) is as_first
    assert sense.can_follow(*step, is_first=False) is as_second


@pytest.mark.parametrize(
    ("operation", "unsaid", "expected"),
    [
        ("DIFFERENCE", "6 + 3", False),
        ("QUOTIENT", "6 * 3", False),
        ("PRODUCT", "6 * 3", False),
        ("PRODUCT", "6 + 3", True),
        ("SUM", "6 * 3", True),
    ],
)
def test_a_step_does_not_undo_the_one_before(operation, unsaid, expected):
    inner = term(unsaid)
    again = term_of(inner.operands[0])
    assert sense.can_follow(getattr(operations, operation), again, inner, is_first=True) is expected


@pytest.mark.parametrize(
    ("sentence", "figure", "expected"),
    [
        (ANY, "TOTAL", True),
        ("The refund takes [10] days.", "INSTRUCTION terms=refund", True),
        ("The parcel takes [10] days.", "INSTRUCTION terms=refund", False),
        ("We made [10] refunds.", "INSTRUCTION terms=refund", False),
        ("The month has [31] days.", "days CALENDAR", True),
        ("The month has [31] hours.", "days CALENDAR", False),
        ("The trip has [31] days.", "days CALENDAR", False),
        ("You used [10] of 30 days.", "days CALENDAR", True),
        ("You used [10] of 30 seats.", "days CALENDAR", False),
        ("You used $[10] of 30 days.", "days CALENDAR", False),
        ("A year has [12] months.", "12 CONSTANT stated_in=months", True),
        ("A year has [12] of those days.", "12 CONSTANT stated_in=months", False),
        ("In [3] days.", "days FROM_NOW", True),
        ("In [3] hours.", "days FROM_NOW", False),
        ("In [3] days.", "days FROM_NOW business", False),
        ("In [3] business days.", "days FROM_NOW business", True),
        ("In [3] business days.", "days FROM_NOW", False),
        ("It took [3] business days.", "days BETWEEN_DATES", True),
        ("In [3] days.", "days BETWEEN_DATES", False),
        ("In [3] days.", "days BETWEEN_DATES record=trip", True),
        ("It is day [32] of 45.", "days BETWEEN_DATES", True),
        ("It is lap [32] of 45.", "days BETWEEN_DATES", False),
        ("45 minutes sooner, though still [55] behind.", "minutes BETWEEN_DATES", True),
        ("After some minutes, [55] stood.", "minutes BETWEEN_DATES", False),
        ("| Trip | Days gone, in pct or not |\n| Rome | [55] |", "minutes BETWEEN_DATES", False),
    ],
)
def test_a_figure_stands_alone_only_in_its_own_words(sentence, figure, expected):
    assert sense.can_stand_alone(claim(sentence), operand(figure)) is expected


@pytest.mark.parametrize(
    ("sentence", "result", "expected"),
    [
        ("We won [4]-3.", "bare", False),
        ("We won 4-[3].", "bare", False),
        ("It takes [3]-4 days.", "days", True),
        ("It is [3] to 4.", "bare", True),
        ("It is [50]%.", "pct", True),
        ("It is [50]%.", "bare", False),
        (ANY, "pct", False),
        ("It is [5] points.", "pct", True),
        ("At that point, [5] days.", "pct", False),
        ("It is [50] days.", "usd", False),
        ("It is $[50].", "days + usd", False),
        ("It is [50] days.", "count", True),
        (ANY, "usd", True),
        (ANY, "usd written_in=usd", False),
        (ANY, "count + usd written_in=usd", True),
        ("| Item | Due |\n| Tea | [50] |", "usd written_in=usd", True),
        ("It is $[50].", "usd", True),
        ("It is $[50].", "bare", True),
        ("It is $[50].", "bare * count", True),
        ("It is $[50].", "CONSTANT * count", False),
        ("It is $[50].", "eur", False),
        ("It is $[50].", "usd + eur", False),
        ("It is $[50].", "eur * fx", True),
        ("It is $[50].", "eur / fx", True),
        ("It is $[50].", "eur + fx", False),
        ("It is $[50].", "eur * count", False),
    ],
)
def test_a_result_is_written_in_its_kind_and_currency(sentence, result, expected):
    assert sense.can_be_written_as(claim(sentence), term(result)) is expected


@pytest.mark.parametrize(
    ("sentence", "result", "found", "expected"),
    [
        (ANY, "1 + 2", "", False),
        (ANY, "1 + 2", "AGAINST_ITS_YARDSTICK", True),
        ("It is [123].", "1 + 2", "", True),
        ("It is [99].", "1 + 2", "", True),
        ("It is [98].", "1 + 2", "", False),
        ("It is [123].", "1 + 2", "UNSAID_STEP", False),
        ("It is $[123].", "1 + 2", "UNSAID_STEP", True),
        ("We had [321] patients.", "1 + 2", "", False),
        ("We had [321] patients.", "1 + 2", "HINTED_AT", True),
        ("We had [321] patients.", "1 + 2", "SAME_THING", True),
        ("We had [321] patients.", "1 * 2", "", True),
        ("It is [47].", "1 + 2", "CALLED_FOR", True),
        ("It is [47].", "1 + 2", "HINTED_AT", False),
        (ANY, "1 + 2", "CALLED_FOR", False),
        (ANY, "1 + 2", "CALLED_FOR NAMED_ELSEWHERE", True),
        (ANY, "1 + 2", "SAME_THING NAMED_ELSEWHERE", True),
        (ANY, "1 + 2", "NAMED_ELSEWHERE", False),
        (ANY, "far + far", "", True),
        (ANY, "far + 2", "", False),
        (ANY, "1 * 2", "NAMED_ELSEWHERE", True),
        (ANY, "far * far", "", False),
        ("It is $[50].", "usd + usd", "NAMED_ELSEWHERE", True),
        ("It is $[50].", "bare + bare", "NAMED_ELSEWHERE", False),
        # Two counts are multiplied only where something speaks for it.
        (ANY, "1 * 2", "SCALES_A_COUNT NAMED_ELSEWHERE", False),
        ("It is [50] on average.", "1 * 2", "SCALES_A_COUNT NAMED_ELSEWHERE", True),
        ("It is [50] annually.", "1 * 2", "SCALES_A_COUNT NAMED_ELSEWHERE", True),
        ("The ratio is [50].", "1 * 2", "SCALES_A_COUNT NAMED_ELSEWHERE", True),
        ("The total is [50].", "1 * 2", "SCALES_A_COUNT NAMED_ELSEWHERE", False),
        (ANY, "1 * 2", "SCALES_A_COUNT NAMED_ELSEWHERE BOTH_IN_SENTENCE", True),
        (ANY, "1 * 2", "SCALES_A_COUNT NAMED_ELSEWHERE SAME_RECORD", False),
        ("It is [50] km.", "1 * 2", "SCALES_A_COUNT NAMED_ELSEWHERE SAME_RECORD", True),
        ("It is [50] km.", "1 * 2", "SCALES_A_COUNT NAMED_ELSEWHERE", False),
        ("It is [1.5].", "1 * 2", "SCALES_A_COUNT NAMED_ELSEWHERE SAME_RECORD", True),
        ("It is [99].", "1 * 2", "SCALES_A_COUNT SAME_RECORD", True),
        ("It is [123] cups.", "1 * 2", "SCALES_A_COUNT SAME_RECORD", False),
        ("It is [123].", "1 * 2", "SCALES_A_COUNT NAMED_ELSEWHERE SAME_RECORD UNSAID_STEP", False),
        # One operand alone.
        (ANY, "FROM_NOW", "", True),
        (ANY, "TOTAL", "", False),
        (ANY, "AVERAGE", "", False),
        (ANY, "LINE", "", False),
        (ANY, "GROUP", "NAMED_IN_SENTENCE", True),
        (ANY, "GROUP", "ALONE_AND_CALLED_FOR", False),
        ("It is $[50].", "GROUP", "", False),
        ("It is $[50].", "TOTAL", "", True),
        (ANY, "TOTAL", "ALONE_AND_CALLED_FOR", True),
        (ANY, "TOTAL", "ALONE_AND_CALLED_FOR LARGE_RUN", False),
        ("[35] on site: joiners and fitters.", "TOTAL", "", True),
        ("[35] on site, as we told you in the morning: fine.", "TOTAL", "", False),
        ("| Site | Crew |\n| All | [35] |", "TOTAL", "", True),
        ("It is [47].", "TOTAL", "", True),
        ("It is [47] cups.", "TOTAL", "", False),
        ("It is [47] cups.", "TOTAL column=tea", "", True),
    ],
)
def test_a_calculation_needs_a_reason(sentence, result, found, expected):
    assert sense.is_called_for(claim(sentence), term(result, found), is_large_run=False) is expected


def test_a_sign_that_counts_no_times_is_no_reason():
    result = replace(term("1 + 2"), signs=[(signs.AGAINST_ITS_YARDSTICK, 0)])
    assert not sense.is_called_for(claim(ANY), result, is_large_run=False)


@pytest.mark.parametrize(
    ("result", "found", "expected"),
    [
        ("1 + 2", "HINTED_AT", False),
        ("1 + 2", "CALLED_FOR", True),
        ("1 * 2", "RATE_TIMES_ITS_COUNT", True),
        ("TOTAL", "", False),
        ("TOTAL", "ALONE_AND_CALLED_FOR", True),
    ],
)
def test_the_value_of_another_fact_needs_plain_words(result, found, expected):
    suspect = claim("It is $[123].", is_suspect=True)
    assert sense.is_called_for(suspect, term(result, found), is_large_run=False) is expected


@pytest.mark.parametrize(
    ("sentence", "result", "found", "expected"),
    [
        (ANY, "1 - 2", "AGAINST_ITS_YARDSTICK", False),
        (ANY, "1 - 2", "AGAINST_ITS_YARDSTICK NAMED_IN_SENTENCE", True),
        (ANY, "here * beside", "HAS_A_RATE STATED_BESIDE", True),
        (ANY, "here * stated=6", "HAS_A_RATE STATED_BESIDE", True),
        (ANY, "here * stated=3", "HAS_A_RATE STATED_BESIDE", False),
        (ANY, "here * beside", "STATED_BESIDE", False),
        (ANY, "here * beside", "HAS_A_RATE STATED_BESIDE UNSAID_STEP", False),
        (ANY, "here * CONSTANT", "HAS_A_RATE STATED_BESIDE", True),
        ("Tea is [50].", "here * name=tea", "HAS_A_RATE STATED_BESIDE", True),
        ("Tea is [50].", "here * row=tea", "HAS_A_RATE STATED_BESIDE", True),
        ("Tea is [50].", "here * name=tea row=cake", "HAS_A_RATE STATED_BESIDE", False),
        ("It is $[50].", "here * far row=tea", "HAS_A_RATE STATED_BESIDE", True),
        ("It is $[50].", "here * row=tea", "HAS_A_RATE STATED_BESIDE", False),
        ("It is $[50].", "here * far", "HAS_A_RATE STATED_BESIDE", False),
        (ANY, "here * far row=tea", "HAS_A_RATE STATED_BESIDE", False),
        # What is enough in a small run is not here.
        ("It is [123].", "here * here", "HAS_A_RATE CALLED_FOR", False),
        ("It is $[50].", "usd here + usd here", "SAME_MEASURE STATED_BESIDE", False),
        ("It is $[50].", "usd here + usd here", "SAME_MEASURE STATED_BESIDE HINTED_AT", True),
    ],
)
def test_a_large_run_needs_each_operand_at_hand(sentence, result, found, expected):
    assert sense.is_called_for(claim(sentence), term(result, found), is_large_run=True) is expected


@pytest.mark.parametrize(
    ("sentence", "result", "expected"),
    [
        ("Up [3].", "name=calls - name=texts", True),
        ("It is [3] above last week.", "name=calls - name=texts", True),
        ("It is [3] above the texts.", "name=calls - name=texts", False),
        ("Up [3].", "name=calls + name=texts", False),
        ("Up [3].", "9 - 2 - 4", False),
        ("Up [3].", "name=calls - name=calls", False),
        ("Up [3].", "9 - age=1", False),
        ("Up [3].", "goal - 2", False),
        ("Up [3].", "9 - goal", False),
        ("Up [3].", "WORKED_OUT - 2", False),
        ("Up [3].", "9 - WORKED_OUT", False),
    ],
)
def test_words_about_two_periods_need_a_calculation_on_them(sentence, result, expected):
    assert sense.misses_its_yardstick(claim(sentence), term(result), has_earlier=True) is expected
    assert not sense.misses_its_yardstick(claim(sentence), term(result), has_earlier=False)


@pytest.mark.parametrize(
    ("sentence", "result", "expected"),
    [
        (ANY, "usd % pct", True),
        (ANY, "usd here % pct", True),
        (ANY, "usd % pct far", False),
        (ANY, "usd % pct % pct far", False),
        (ANY, "usd + usd", False),
        ("It is [50]%.", "pct - pct", False),
    ],
)
def test_an_amount_may_rest_on_a_rate_that_the_message_lacks(sentence, result, expected):
    assert sense.applies_another_rate(claim(sentence), term(result)) is expected


def test_counts_alone_give_no_money():
    assert not sense.can_be_written_as(claim("It is $[50]."), term("count * days", kind=Kind.MONEY))
