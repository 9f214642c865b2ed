"""Which signs a calculation shows. `workings.py` explains how the rows are written."""

from dataclasses import replace

import pytest
from workings import UNITS, claim, named, operand, operands, stems, term, term_of, working

from gradeloop.checks.numbers.types import Language
from gradeloop.checks.numbers.working import operations, signs
from gradeloop.checks.numbers.working.claim import SUBJECT
from gradeloop.checks.numbers.working.evidence import Evidence, RunShape

ANY = "It is [50]."
TABLE = "| Item | Due |\n| Tea | [50] |"


def evidence(sentence=ANY, *, stated="", size=1, figures=1, has_earlier=False, message="", **fields):
    shape = RunShape(size, figures, has_earlier, stems("calls"))
    return Evidence(claim(sentence, **fields), shape, operands(stated), stems(message))


def step(operation, first, second, sentence=ANY, *, is_last=True):
    return evidence(sentence).step(getattr(operations, operation), term(first), term(second), is_last=is_last)


@pytest.mark.parametrize(
    ("sentence", "figure", "expected"),
    [
        (ANY, "here", "STATED_IN_SENTENCE CROWDED×0.301"),
        (ANY, "beside", "STATED_BESIDE CROWDED×0.477"),
        (ANY, "stated=6", "STATED_BESIDE CROWDED×0.477"),
        (ANY, "stated=7", "STATED_ELSEWHERE CROWDED×0.477"),
        (ANY, "beside row=", "STATED_BESIDE CROWDED×0.477"),
        (TABLE, "beside", "STATED_BESIDE CROWDED×0.477"),
        (TABLE, "beside row=", "STATED_ELSEWHERE CROWDED×0.477"),
        (ANY, "FACT", "CROWDED×1.3"),
        (ANY, "TOTAL", "CROWDED×1.3 UNSTATED_SUMMARY"),
        (ANY, "FROM_NOW", "CROWDED×2 UNSTATED_INTERVAL"),
        (ANY, "BETWEEN_DATES record=trip", "CROWDED×2 UNSTATED_INTERVAL"),
        (ANY, "BETWEEN_DATES", "CROWDED×2 UNSTATED_INTERVAL BETWEEN_RECORDS"),
    ],
)
def test_an_operand_is_weighed_by_where_it_stands(sentence, figure, expected):
    found = evidence(sentence, stated="here; here; far", size=100, figures=5).term(operand(figure))
    assert named(found.signs) == expected
    assert found.points == signs.points(found.signs)


def test_the_subject_is_no_sentence_of_the_body():
    subject = Evidence(
        replace(claim(ANY), sentence=SUBJECT), RunShape(0, 0, False, frozenset()), [], stems("")
    )
    assert named(subject.term(operand(f"stated={SUBJECT}")).signs) == "STATED_ELSEWHERE"
    assert named(subject.term(operand("FACT")).signs) == ""
    assert named(subject.term(operand("FROM_NOW")).signs) == "UNSTATED_INTERVAL"


@pytest.mark.parametrize(("figures", "expected"), [(45, ""), (90, "LARGE_RUN×0.301")])
def test_a_large_run_counts_against_each_operand(figures, expected):
    assert named(evidence(figures=figures).term(operand("FACT")).signs) == expected


@pytest.mark.parametrize(
    ("sentence", "figure", "expected"),
    [
        ("Tea is [50].", "row=tea terms=tea", "ROW_NAMED"),
        ("Tea is [50].", "row=tea here", "STATED_IN_SENTENCE ROW_NAMED"),
        ("Tea is [50].", "row=cake", "ROW_UNNAMED"),
        ("Tea is [50].", "row=cake here", "STATED_IN_SENTENCE"),
        ("Tea is [50].", "name=tea terms=tea", "COUNTED_IN_CLAUSE"),
        ("Tea is [50].", "minutes name=tea terms=tea", "NAMED_IN_CLAUSE"),
        ("Tea is [50].", "terms=tea", "NAMED_IN_CLAUSE"),
        ("For tea, it is [50].", "name=tea terms=tea", "NAMED_IN_SENTENCE"),
        ("We had [50] cancellations.", "GROUP terms=canc", "UNSTATED_GROUP NAMED_IN_CLAUSE"),
        ("For cancellations, it is [50].", "GROUP terms=canc", "UNSTATED_GROUP NAMED_IN_SENTENCE"),
        ("We had [50] cancellations.", "terms=canc", ""),
        (ANY, "GROUP terms=canc", "UNSTATED_GROUP"),
        ("Yesterday it was [50].", "age=1", "NAMED_IN_SENTENCE"),
        ("Yesterday it was [50].", "age=0", ""),
        (ANY, "age=1", ""),
        (ANY, "terms=rent", "NAMED_ELSEWHERE"),
        (ANY, "terms=rent far", "STATED_ELSEWHERE"),
        (ANY, "INSTRUCTION", "UNSTATED_INSTRUCTION STRAY_INSTRUCTION"),
        (ANY, "INSTRUCTION far", "STATED_ELSEWHERE"),
    ],
)
def test_an_operand_is_weighed_by_how_it_is_named(sentence, figure, expected):
    assert named(evidence(sentence, message="rent").term(operand(figure)).signs) == expected


def test_a_message_in_another_language_need_not_name_an_instruction():
    found = evidence("Es sind [50].", language=Language.DE).term(operand("INSTRUCTION"))
    assert named(found.signs) == "UNSTATED_INSTRUCTION"


@pytest.mark.parametrize(
    ("sentence", "figure", "expected"),
    [
        (ANY, "FACT", None),
        (ANY, "-50", None),
        ("It is [2] hours.", "120 minutes", "IS_CONVERTED"),
        (ANY, "CONVERTED", "IS_CONVERTED"),
        (ANY, "TOTAL", "UNSTATED_SUMMARY IS_A_TOTAL"),
        ("The total is [50].", "TOTAL", "UNSTATED_SUMMARY IS_A_TOTAL ALONE_AND_CALLED_FOR"),
        ("The balance is [50].", "TOTAL", "UNSTATED_SUMMARY IS_A_TOTAL ALONE_AND_HINTED_AT"),
        ("The total balance is [50].", "AVERAGE", "UNSTATED_GROUP IS_AN_AVERAGE"),
        ("[15] of 31 days.", "days CALENDAR", "UNSTATED_CALENDAR IS_OF_THE_CALENDAR ALONE_AND_CALLED_FOR"),
        ("[15] of 31 days.", "TOTAL", "UNSTATED_SUMMARY IS_A_TOTAL"),
        ("The month has [31] days.", "days CALENDAR", "UNSTATED_CALENDAR IS_OF_THE_CALENDAR"),
        (ANY, "days CALENDAR", None),
    ],
)
def test_one_operand_can_be_the_number(sentence, figure, expected):
    found = evidence(sentence).alone(operand(figure))
    assert (found and named(found.signs)) == expected


def test_a_fact_can_be_stated_in_parts():
    assert named(evidence(is_in_parts=True).alone(operand("FACT")).signs) == "IS_CONVERTED"


@pytest.mark.parametrize(
    ("operation", "first", "second", "expected"),
    [
        ("SUM", "bare", "count", "ADDS"),
        ("SUM", "count", "count", "ADDS"),
        ("SUM", "usd", "usd", "ADDS SAME_MEASURE"),
        ("SUM", "usd", "bare", "ADDS MIXED_KINDS×0.5"),
        ("SUM", "minutes name=swim", "count name=swim", "ADDS MIXED_KINDS SAME_THING"),
        ("SUM", "column=a", "column=a", "ADDS SAME_THING"),
        ("SUM", "column=a name=tea terms=tea", "column=b name=cake terms=cake", "ADDS"),
        ("SUM", "terms=tea", "terms=tea", "ADDS SHARE_A_WORD"),
        ("SUM", "record=r", "record=r", "ADDS SAME_RECORD"),
        ("SUM", "record=r row= column=a", "record=s row= column=b", "ADDS ACROSS_ROWS"),
        ("SUM", "row= column=a", "row= column=a", "ADDS SAME_THING"),
        ("SUM", "row= column=a", "column=b", "ADDS"),
        ("SUM", "column=a", "row= column=b", "ADDS"),
        ("SUM", "name=tea", "name=tea age=1", "ADDS SAME_THING ACROSS_PERIODS"),
        ("DIFFERENCE", "name=tea", "name=tea age=1", "SUBTRACTS SAME_THING AGAINST_ITS_YARDSTICK"),
        ("DIFFERENCE", "name=tea", "name=tea", "SUBTRACTS SAME_THING"),
        ("DIFFERENCE", "bare", "age=1", "SUBTRACTS ACROSS_PERIODS"),
        ("DIFFERENCE", "goal", "bare", "SUBTRACTS AGAINST_ITS_YARDSTICK"),
        ("DIFFERENCE", "bare", "goal", "SUBTRACTS AGAINST_ITS_YARDSTICK"),
        ("DIFFERENCE", "goal", "goal", "SUBTRACTS"),
        ("SUM", "here", "here", "ADDS ALL_STATED BOTH_IN_SENTENCE"),
        ("SUM", "here", "far", "ADDS ALL_STATED"),
        ("SUM", "here", "bare", "ADDS"),
        ("SUM", "INSTRUCTION far", "INSTRUCTION", "ADDS BOTH_IN_INSTRUCTIONS"),
        ("SUM", "INSTRUCTION usd", "INSTRUCTION usd", "ADDS SAME_MEASURE"),
        ("SUM", "INSTRUCTION", "FACT", "ADDS"),
        ("SHARE", "10", "10", "TAKES_A_SHARE"),
        ("SHARE", "201", "200", "TAKES_A_SHARE SHARE_OVER_THE_WHOLE"),
        ("RISE", "30 usd", "10 usd", "TAKES_A_CHANGE SAME_MEASURE"),
        ("PART", "usd", "pct", "APPLIES_A_RATE STRAY_RATE"),
        ("PART", "usd", "pct far", "APPLIES_A_RATE"),
        ("PRODUCT", "count", "count", "MULTIPLIES SCALES_A_COUNT"),
        ("PRODUCT", "usd", "count", "MULTIPLIES"),
        ("PRODUCT", "usd rate per=seat", "count name=seats", "MULTIPLIES RATE_TIMES_ITS_COUNT"),
        ("PRODUCT", "count terms=seats", "usd rate per=seat", "MULTIPLIES RATE_TIMES_ITS_COUNT"),
        ("PRODUCT", "usd rate per=seat", "count name=guests", "MULTIPLIES HAS_A_RATE"),
        ("PRODUCT", "usd rate per=seat", "days terms=seats", "MULTIPLIES HAS_A_RATE RATE_OF_ANOTHER_THING"),
        ("PRODUCT", "days", "usd rate per=seat", "MULTIPLIES HAS_A_RATE RATE_OF_ANOTHER_THING"),
        ("PRODUCT", "days name=nights", "usd rate per=night", "MULTIPLIES RATE_TIMES_ITS_COUNT"),
        ("PRODUCT", "days", "usd rate", "MULTIPLIES HAS_A_RATE"),
        ("QUOTIENT", "name=words", "rate name=words", "DIVIDES RATE_TIMES_ITS_COUNT"),
        ("PRODUCT", "name=words", "rate name=words", "MULTIPLIES HAS_A_RATE"),
        ("QUOTIENT", "name=pages", "rate name=words", "DIVIDES HAS_A_RATE"),
        ("QUOTIENT", "rate name=words", "name=words", "DIVIDES SCALES_A_COUNT"),
        ("PRODUCT", "usd record=r row=", "record=r row=", "MULTIPLIES SAME_RECORD"),
        ("PRODUCT", "usd record=r row=", "record=s row=", "MULTIPLIES ACROSS_ROWS"),
        ("PRODUCT", "usd row=", "bare", "MULTIPLIES"),
        ("PRODUCT", "usd", "row=", "MULTIPLIES"),
        ("PRODUCT", "usd", "age=1", "MULTIPLIES ACROSS_PERIODS"),
    ],
)
def test_a_step_is_weighed_by_how_its_operands_go_together(operation, first, second, expected):
    assert named(step(operation, first, second).signs) == expected


@pytest.mark.parametrize(
    ("sentence", "operation", "first", "second", "expected"),
    [
        ("The total is [50].", "SUM", "bare", "bare", "ADDS CALLED_FOR"),
        ("The balance is [50].", "SUM", "bare", "bare", "ADDS HINTED_AT"),
        ("The gap is [50].", "SUM", "bare", "bare", "ADDS ANOTHER_CALLED_FOR"),
        ("It is [50] each.", "SUM", "bare", "bare", "ADDS ANOTHER_CALLED_FOR"),
        ("It is [50] each.", "SUM", "rate", "bare", "ADDS"),
        ("It is [50] each.", "SUM", "bare", "rate", "ADDS"),
        ("The gap is [50].", "SUM", "bare", "rate", "ADDS ANOTHER_CALLED_FOR"),
        ("The tip is [50].", "PART", "usd", "pct terms=tip", "APPLIES_A_RATE"),
    ],
)
def test_the_last_step_is_weighed_by_the_words(sentence, operation, first, second, expected):
    assert named(step(operation, first, second, sentence).signs) == expected


def test_the_words_are_read_anew_for_each_operation():
    weigher, pair = evidence("The total is [50]."), (term("9"), term("2"))
    assert weigher.step(operations.SUM, *pair, is_last=True).has(signs.CALLED_FOR)
    assert not weigher.step(operations.DIFFERENCE, *pair, is_last=True).has(signs.CALLED_FOR)


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        ("SUM", "ADDS UNSAID_STEP"),
        ("PRODUCT", "MULTIPLIES UNSAID_STEP UNSAID_PRODUCT SCALES_A_COUNT"),
        ("QUOTIENT", "DIVIDES UNSAID_STEP UNSAID_QUOTIENT SCALES_A_COUNT"),
    ],
)
def test_no_word_speaks_for_an_unsaid_step(operation, expected):
    assert named(step(operation, "far", "far", "The total is [50].", is_last=False).signs) == expected


def test_a_step_carries_all_that_went_before():
    first, second = term("9 usd - 2 usd", "CONSTANT", points=3), term("4 count", "ROW_NAMED", points=5)
    result = evidence().step(operations.PRODUCT, first, second, is_last=True)
    assert working(result) == "(9 − 2) × 4"
    assert result.value == 28
    assert result.kind is UNITS["usd"].kind
    assert result.direction == 0
    assert named(result.signs) == "CONSTANT ROW_NAMED MULTIPLIES"
    assert result.points == pytest.approx(8 + signs.MULTIPLIES.points)


def test_a_figure_is_reused_through_what_was_worked_out_from_it():
    fee = operand("bare")
    total = replace(operand("WORKED_OUT"), parts=(fee,))
    result = evidence().step(operations.SUM, term_of(total), term_of(fee), is_last=True)
    assert named(result.signs) == "ADDS REUSES_AN_OPERAND"


@pytest.mark.parametrize(
    ("operation", "first", "second", "direction"),
    [
        ("DIFFERENCE", "9", "7 age=1", 1),
        ("DIFFERENCE", "9 age=1", "7", -1),
        ("DIFFERENCE", "9", "7", 0),
        ("FALL", "7", "9 age=1", -1),
        ("DIFFERENCE", "9 + 1", "7 age=1", 0),
        ("DIFFERENCE", "9", "7 age=1 + 1", 0),
    ],
)
def test_only_two_periods_have_a_direction(operation, first, second, direction):
    assert step(operation, first, second).direction == direction


@pytest.mark.parametrize(
    ("is_all", "figures", "expected"),
    [(True, 1, "ADDS_A_RUN ADDS_ALL_STATED"), (False, 450, "ADDS_A_RUN LARGE_RUN×2")],
)
def test_a_run_of_figures_adds_up(is_all, figures, expected):
    weigher = evidence("The total is [9].", figures=figures)
    total = weigher.run_total([term("2"), term("3 usd"), term("4")], is_all=is_all)
    assert working(total) == "2 + 3 + 4"
    assert total.value == 9
    assert total.kind is UNITS["usd"].kind
    assert named(total.signs) == expected
    assert named(weigher.stated_total(total).signs) == f"{expected} CALLED_FOR"


@pytest.mark.parametrize(
    ("sentence", "result", "expected"),
    [
        (ANY, "30 + 20", ""),
        (ANY, "30 count + 20", ""),
        ("It is $[50].", "30 usd + 20", "RIGHT_KIND"),
        ("It is $[50].", "30 + 20", ""),
        (ANY, "30 usd + 20", "OTHER_KIND"),
        ("It is [50] km.", "30 count + 20", "OTHER_KIND"),
        (TABLE, "30 usd + 20", ""),
        ("It is [50]%.", "30 + 20", None),
        ("It is [50] cups.", "30 + 20 terms=cups", "NOUN_NAMES_AN_OPERAND"),
        ("It is [50] cups.", "30 + 20 per=cup", "NOUN_NAMES_AN_OPERAND"),
        ("It is [50] cups.", "30 + 20 terms=tea per=pot", ""),
        ("It is $[50] calls.", "30 + 20 terms=calls", ""),
        ("It is [50] calls.", "30 + 20", None),
        ("It is [50] calls.", "50 WORKED_OUT", "NOUN_NAMES_ANOTHER_FACT"),
        (ANY, "100 / 2", "DIVIDES_EVENLY"),
        (ANY, "151 / 3", "IS_ROUNDED_QUOTIENT"),
        ("It is [47].", "47.2 AVERAGE", "IS_ROUNDED_QUOTIENT"),
        (ANY, "30.2 + 20", "IS_ROUNDED_COUNT IS_ROUNDED"),
        (ANY, "30.2 + 10 + 10", "IS_ROUNDED_AFTER_STEPS IS_ROUNDED_COUNT IS_ROUNDED"),
        ("It is [50.2].", "30.21 + 10 + 10", "IS_ROUNDED"),
        ("It is [5k].", "3020 + 2000", "IS_ROUNDED"),
        ("It is about [50].", "30.2 + 20", ""),
        ("It is [50]%.", "30.2 pct + 20 pct", "RIGHT_KIND"),
    ],
)
def test_a_result_is_weighed_against_the_numbers_unit_and_digits(sentence, result, expected):
    found = evidence(sentence).of_result(term(result, "AGAINST_ITS_YARDSTICK"))
    assert (None if found is None else named(found)) == expected


@pytest.mark.parametrize(
    ("sentence", "run", "result", "is_possible"),
    [
        ("Up [50].", {}, "70 - 20", True),
        ("Up [50].", {"has_earlier": True}, "70 - 20", False),
        (ANY, {"figures": 46}, "70 - 20", False),
        (ANY, {"stated": "pct here"}, "500 % pct", False),
        (ANY, {"stated": "pct far; usd here"}, "500 % pct", True),
    ],
)
def test_the_rest_of_the_run_can_rule_a_result_out(sentence, run, result, is_possible):
    found = evidence(sentence, **run).of_result(term(result, "AGAINST_ITS_YARDSTICK"))
    assert (found is not None) is is_possible


def test_words_that_call_for_a_calculation_excuse_another_facts_noun():
    found = evidence("It is [47] calls.").of_result(term("27 + 20", "CALLED_FOR"))
    assert named(found) == "NOUN_NAMES_ANOTHER_FACT"


def test_an_exact_result_is_not_weighed_as_rounded():
    assert named(evidence().of_result(term("40 + 2", "AGAINST_ITS_YARDSTICK"), is_exact=True)) == ""


@pytest.mark.parametrize(
    ("sentence", "fields", "expected"),
    [
        (ANY, {}, "START DIGIT×1.71 SIGNIFICANT_DIGIT×0.301"),
        ("It is [nine].", {}, "START DIGIT SIGNIFICANT_DIGIT IS_IN_WORDS"),
        ("It is [9]%.", {"is_suspect": True}, "START DIGIT SIGNIFICANT_DIGIT IS_PERCENTAGE IS_SUSPECT"),
        ("It rose to [9].", {}, "START DIGIT SIGNIFICANT_DIGIT IS_A_LEVEL"),
        ("It is about [9].", {}, "START DIGIT×0.845 SIGNIFICANT_DIGIT×0.845 IS_ESTIMATE"),
    ],
)
def test_a_number_has_signs_of_its_own(sentence, fields, expected):
    assert named(evidence(sentence, **fields).of_number()) == expected


@pytest.mark.parametrize(
    ("sentence", "fact", "expected"),
    [
        ("It is [40].", "50", "NEAR_AN_UNSTATED_FACT"),
        ("It is [40].", "51", ""),
        ("It is [40].", "30", "NEAR_AN_UNSTATED_FACT"),
        ("It is [1].", "3", "NEAR_AN_UNSTATED_FACT"),
        ("It is [1].", "4", ""),
        ("It is [0.5].", "1", ""),
        ("It is [40].", "41 usd", ""),
        ("It is $[40].", "41 usd", "NEAR_AN_UNSTATED_FACT"),
        ("It is $[40].", "41", "NEAR_AN_UNSTATED_FACT"),
        ("Tea is [40].", "90 name=tea", "NAMES_AN_UNSTATED_FACT"),
        ("Tea is [40].", "41 usd name=tea", "NAMES_AN_UNSTATED_FACT NAMES_A_NEAR_FACT"),
        ("Tea is [40] cups.", "90 name=tea", ""),
        ("Tea is $[40] cups.", "90 name=tea", "NAMES_AN_UNSTATED_FACT"),
        ("Tea is [40] in total.", "90 name=tea", ""),
        ("Tea is [40].", "41 row=tea", "NAMES_A_NEAR_FACT"),
        ("Tea is [40].", "41 row=cake", "NEAR_AN_UNSTATED_FACT"),
    ],
)
def test_a_fact_that_the_message_lacks_is_a_rival(sentence, fact, expected):
    found = evidence(sentence).of_rivals(term("7 + 33"), [operand(fact)])
    assert sorted(named(found).split()) == expected.split()


@pytest.mark.parametrize(
    ("result", "found", "place", "expected"),
    [
        ("48 + 2", "", 0, "ADJUSTS_A_NEAR_FACT"),
        ("2 + 48", "", 1, "ADJUSTS_A_NEAR_FACT"),
        ("48 + 1 + 1", "", 0, "ADJUSTS_A_NEAR_FACT"),
        ("1 + 48 + 1", "", 1, ""),
        ("48 + 2", "CALLED_FOR", 0, ""),
        ("48 + 2", "HINTED_AT", 0, ""),
        ("48 + 2", "", 1, ""),
        ("50", "", 0, ""),
    ],
)
def test_a_near_fact_with_a_little_added_is_suspect(result, found, place, expected):
    result = term(result, found)
    assert named(evidence().of_rivals(result, [result.operands[place]])) == expected


def test_a_lone_operand_has_the_other_facts_as_rivals():
    result = term("50")
    assert named(evidence().of_rivals(result, [*result.operands, operand("51")])) == "NEAR_AN_UNSTATED_FACT"


@pytest.mark.parametrize(
    ("result", "expected"),
    [("INSTRUCTION * 5", ""), ("INSTRUCTION + 40", "MISQUOTES_A_FIGURE"), ("10 * 5", "MISQUOTES_A_FIGURE")],
)
def test_a_multiple_of_an_instructions_figure_does_not_misquote_it(result, expected):
    assert named(evidence(misquotes_a_figure=True).of_rivals(term(result), [])) == expected
