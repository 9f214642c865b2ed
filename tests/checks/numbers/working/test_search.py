"""Which calculations the search finds. `workings.py` explains how the rows are written."""

from dataclasses import replace

import pytest
from workings import ENGLISH, claim, marked, named, operand, operands, stems, term, term_of, working

from gradeloop.checks.numbers.parsing.numerals import numerals
from gradeloop.checks.numbers.working import search, signs
from gradeloop.checks.numbers.working.evidence import Evidence, RunShape
from gradeloop.checks.numbers.working.operands import Role
from gradeloop.checks.numbers.working.operations import DIFFERENCE, PART, PRODUCT, SUM
from gradeloop.checks.numbers.working.search import Calculator
from gradeloop.checks.numbers.working.statements import Statements


def set_up(sentence, rows):
    figures, statements = operands(rows), Statements()
    statements.start_message(stems(""), numerals(marked(sentence)[0].text, ENGLISH))
    for figure in figures:
        for place in figure.stated:
            statements.add(figure, place, None)
    given = [figure for figure in figures if figure.role is not Role.WORKED_OUT]
    return Calculator(given, stems("")), claim(sentence), statements


def calculations(sentence, rows, **limit):
    calculator, number, statements = set_up(sentence, rows)
    return list(calculator.calculations(number, statements, **limit))


def stages(sentence, rows):
    return " | ".join(
        ", ".join(sorted(map(working, stage))) for stage in calculations(sentence, rows)
    ).strip()


@pytest.mark.parametrize(
    ("sentence", "rows", "expected"),
    [
        ("It is $[123].", "123 usd TOTAL", "123 |  |"),
        ("It is $[123].", "122.5 usd TOTAL", "122.5 |  |"),
        ("It is $[123].", "123.5 usd TOTAL", "123.5 |  |"),
        ("It is $[123].", "123.51 usd TOTAL", "|  |"),
        ("It is $[123].", "123 usd WORKED_OUT far; 124 usd WORKED_OUT far", "123 |  |"),
        ("It is $[123].", "100 usd; 23 usd", "| 100 + 23, 23 + 100 |"),
        ("It is $[123].", "140 usd; 17 usd", "| 140 − 17 |"),
        ("It is $[123].", "369 usd; 3 count", "| 369 ÷ 3 |"),
        ("It is $[123].", "147.6 usd; 20 pct", "| 147.6 ÷ (1 + 20) |"),
        ("It is $[123].", "123 usd; 0 usd", "|  |"),
        ("It is $[246].", "123 usd", "|  |"),
        ("It is $[123] a year.", "10.25 usd", "| 10.25 × 12, 12 × 10.25 |"),
        ("It is [12.3]%.", "87.7 pct", "| 100% − 87.7 |"),
        ("It is [0] now.", "7 here; 7 here age=1", "| 7 − 7, 7 − 7"),
        ("Up [0].", "7 here; 7 here age=1", ""),
        # An unsaid step.
        ("It is $[123].", "50 usd; 9 usd; 3 count", "|  | 3 × (50 − 9)"),
        ("It is $[123].", "400 usd; 31 usd; 3 count", "|  | (400 − 31) ÷ 3"),
        ("It is $[123].", "700 usd; 85 usd; 20 pct", "|  | (700 − 85) × 20"),
        ("It is $[8].", "50 usd here; 26 usd here; 3 count here", "|"),
        ("It is $[9].", "50 usd here; 23 usd here; 3 count here", "|  | (50 − 23) ÷ 3"),
        ("It is $[434].", "101 usd; 3; 26.2 usd; 5", "|  | (101 × 3) + (26.2 × 5), (26.2 × 5) + (101 × 3)"),
        ("It is $[472].", "201 usd; 3; 26.2 usd; 5", "|  | (201 × 3) − (26.2 × 5)"),
        ("It is $[172].", "101 usd; 3; 26.2 usd; 5", "|  |"),
    ],
)
def test_calculations_come_simplest_first(sentence, rows, expected):
    assert stages(sentence, rows) == expected


@pytest.mark.parametrize(
    ("sentence", "rows", "stage", "wanted", "is_found"),
    [
        ("It is $[123].", "60 usd far; 40 usd far; 23 usd far", 1, "60 + 40 + 23", True),
        ("It is $[123].", "615 usd; 20 pct", 1, "615 × 20", True),
        ("It is [12.3]%.", "123; 1000", 1, "123 ÷ 1000", True),
        ("It is $[124].", "60 usd far; 40 usd far; 23 usd far", 1, "60 + 40 + 23", False),
        ("It is [123].", "60 far column=calls; 40 far column=texts; 23 far", 1, "60 + 40 + 23", True),
        ("It is [123].", "60 far column=calls; 40 far column=booked; 23 far", 1, "60 + 40 + 23", False),
        ("It is $[369].", "60 usd far; 40 usd far; 23 usd far; 3 count", 2, "3 × (60 + 40 + 23)", True),
        ("It is $[400].", "60 usd far; 40 usd far; 23 usd far; 3 count", 2, "3 × (60 + 40 + 23)", False),
        ("It is $[300].", "60 usd far; 40 usd far; 23 usd far; 3 count", 2, "3 × (60 + 40 + 23)", False),
    ],
)
def test_a_calculation_is_found_at_its_stage(sentence, rows, stage, wanted, is_found):
    assert (wanted in map(working, calculations(sentence, rows)[stage])) is is_found


@pytest.mark.parametrize(
    ("sentence", "rows", "expected"),
    [
        ("It is [99].", "1; 2", []),
        ("It is [99].", "1; 2; 3", ["1 + 2 + 3, all"]),
        ("It is [99].", "1; 2; 3; 4", ["1 + 2 + 3", "1 + 2 + 3 + 4, all", "2 + 3 + 4"]),
        ("It is [99].", "1; 2; 7 pct; 99; 8 IN_TEXT; 3", ["1 + 2 + 3, all"]),
        ("It is $[99].", "1 usd; 2 usd IN_TEXT; 7 count; 3 usd", ["1 + 2 + 3, all"]),
        ("It is [99] cups.", "1 km; 2 km; 3 km", ["1 + 2 + 3, all"]),
        ("It is [99]%.", "1; 2; 3", ["1 + 2 + 3, all"]),
        ("It is [99].", "1 km; 2; 3; 4", ["2 + 3 + 4"]),
        ("It is [99].", "1 record=r; 2 record=s; 3 count record=t", ["1 + 2 + 3, all"]),
        ("It is [99].", "1 column=a; 2 column=b; 3 column=c", ["1 + 2 + 3, all"]),
        ("It is [99].", "1 column=a record=r; 2 column=b record=s; 3 column=b record=s", []),
        ("It is [99].", "1 km column=a record=r; 2 km column=b record=s; 3 km", ["1 + 2 + 3, all"]),
    ],
)
def test_a_run_is_three_or_more_like_figures(sentence, rows, expected):
    number = claim(sentence)
    totals = search._run_totals(
        number, Evidence(number, RunShape(1, 1, False, stems("")), [], stems("")), operands(rows)
    )
    found = [working(total) + (", all" if "ALL" in named(total.signs) else "") for total in totals]
    assert found == expected


def weighed(sentence, rows, wanted):
    return next(
        found for stage in calculations(sentence, rows) for found in stage if working(found) == wanted
    )


@pytest.mark.parametrize(
    ("sentence", "other", "is_a_rival"),
    [
        ("It is $[120].", "150 usd", True),
        ("It is $[120].", "90 usd", True),
        ("It is $[120].", "151 usd", False),
        ("It is $[120].", "125 eur", False),
        ("It is $[120].", "125 usd far", False),
        ("It is $[120].", "125 usd INPUT", False),
        ("It is $[120], not $125.", "125 usd", False),
        ("Rent is $[120].", "125 usd INSTRUCTION terms=rent", True),
        ("Rent is $[120].", "125 usd INSTRUCTION terms=tea", False),
        ("Rent is $[120].", "125 INSTRUCTION terms=rent", False),
        ("Rent is [120].", "125 INSTRUCTION terms=rent", False),
        ("It is $[120] rent.", "125 usd INSTRUCTION terms=rent", False),
    ],
)
def test_a_near_figure_that_the_message_lacks_counts_against_a_calculation(sentence, other, is_a_rival):
    result = weighed(sentence, f"70 usd here; 50 usd here; {other}", "70 + 50")
    assert result.has(signs.NEAR_AN_UNSTATED_FACT) is is_a_rival
    assert result.points == pytest.approx(signs.points(result.signs))


@pytest.mark.parametrize(
    ("sentence", "is_a_rival"), [("It is $[120].", True), ("The total is $[120].", False)]
)
def test_what_a_total_starts_from_is_no_rival(sentence, is_a_rival):
    result = weighed(sentence, "110 usd; 10 usd here; 110 usd label=copy", "110 + 10")
    assert result.has(signs.NEAR_AN_UNSTATED_FACT) is is_a_rival


@pytest.mark.parametrize(
    ("sentence", "others", "is_outdone"),
    [
        ("The total is $[120].", "", False),
        ("The total is $[120].", "125 usd TOTAL", True),
        ("The total is $[120].", "95 usd TOTAL", True),
        ("The total is $[120].", "151 usd TOTAL", False),
        ("The total is $[120], not $125.", "125 usd TOTAL", False),
        ("The total is $[120].", "61 usd here record=r; 89 usd here record=r", True),
        ("The total is $[120].", "61 usd here record=r; 90 usd here record=r", False),
        ("The total is $[120].", "115 usd here; 10 pct here", True),
        ("The total is $[120]. Or $150.", "61 usd here record=r; 89 usd here record=r", False),
    ],
)
def test_a_likelier_calculation_of_a_close_number_outdoes_it(sentence, others, is_outdone):
    result = weighed(sentence, f"1000 usd far row=tea; 880 usd far row=jam;{others}", "1000 − 880")
    assert (dict(result.signs)[signs.OUTDONE] > 5) is is_outdone


def test_the_lead_is_the_gap_between_the_two_calculations():
    rows = "70 usd here; 50 usd here; 125 usd TOTAL"
    result, rival = weighed("It is $[120].", rows, "70 + 50"), weighed("It is $[125].", rows, "125")

    def before_digits(found):
        return signs.points(found.signs[: [sign for sign, _ in found.signs].index(signs.START)])

    lead = before_digits(rival) - before_digits(result)
    assert dict(result.signs)[signs.OUTDONE] == pytest.approx(lead)
    assert dict(result.signs)[signs.OUTDONE_CLEARLY] == pytest.approx(min(lead, before_digits(rival)))


def test_a_calculation_needs_more_than_the_points_asked_for():
    case = "It is $[123].", "140 usd; 17 usd"
    points = weighed(*case, "140 − 17").points
    assert len(calculations(*case, more_than=points - 0.01)[1]) == 1
    assert calculations(*case, more_than=points)[1] == []


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("140 usd; 17 usd; 150 usd here; 27 usd here", "150 − 27"),
        ("150 usd here; 27 usd here; 123 usd TOTAL", "123"),
        ("140 usd row=tea; 17 usd row=jam", None),
    ],
)
def test_the_likeliest_of_the_simplest_kind_wins(rows, expected):
    calculator, number, statements = set_up("It is $[123].", rows)
    found = calculator.likeliest(number, statements)
    assert (found and working(found)) == expected


def test_one_calculator_serves_numbers_in_different_units():
    calculator, _, statements = set_up("It is [2] hours.", "120 minutes")
    for sentence in ("It is [2] hours.", "It is [7200] seconds."):
        assert working(calculator.likeliest(claim(sentence), statements)) == "120"


@pytest.mark.parametrize(
    ("named_ones", "others", "at_issue"), [(2, 58, 60), (2, 59, 2), (20, 59, 20), (21, 59, 0)]
)
def test_a_large_run_starts_from_what_the_sentence_names(named_ones, others, at_issue):
    calculator, number, _ = set_up("Tea is [5].", "terms=tea;" * named_ones + "terms=jam;" * others)
    assert len(calculator._at_issue(number)) == at_issue


def test_figures_in_texts_make_a_run_large():
    result = weighed("It is $[123].", "123 usd TOTAL;" + "900;" * 45 + "900 IN_TEXT;" * 45, "123")
    assert "LARGE_RUN×0.301" in named(result.signs)


def test_only_so_many_operands_of_one_size_are_tried():
    assert len(calculations("It is $[123].", "1 usd;" * 3 + "123 usd TOTAL;" * 17)[0]) == 16


@pytest.mark.parametrize(
    ("sentence", "reach"), [("It is [100].", 25), ("It is [3].", 2), ("It is [0.3].", 0.2)]
)
def test_close_is_within_a_quarter_or_two_steps(sentence, reach):
    assert search._reach(claim(sentence)) == pytest.approx(reach)


@pytest.mark.parametrize(
    ("is_a_rate", "part"), [(False, (PART, True)), (True, (PART, False))], ids=["amount", "rate"]
)
def test_an_anchor_takes_each_side_that_differs(is_a_rate, part):
    sides = search._sides((SUM, PRODUCT, DIFFERENCE, PART), is_a_rate=is_a_rate)
    assert sides == [(SUM, True), (PRODUCT, True), (DIFFERENCE, True), (DIFFERENCE, False), part]


def test_an_unsaid_step_takes_no_stray_figure_of_the_instructions():
    rows = "1; 2 INSTRUCTION; 3 INSTRUCTION far; 4 INSTRUCTION rate; 5 INSTRUCTION usd; 6 INSTRUCTION pct"
    assert [found.value for found in search._for_steps(list(map(term_of, operands(rows))))] == [1, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("second", "values"),
    [("2", [0.25, 4, 6, 10, 16]), ("8", [1, 1, 16, 64]), ("25 pct", [0.32, 2, 3.125, 6, 10, 17, 33, 200])],
)
def test_each_unsaid_step_above_zero_is_tried_once(second, values):
    assert sorted(value for value, *_ in search._inner_steps([term("8"), term(second)])) == values


def test_a_calculation_does_not_give_back_what_it_starts_from():
    total = replace(operand("30 WORKED_OUT"), parts=(operand("20"), operand("10")))
    result = replace(term("30 - 10"), operands=(total, operand("10")))
    assert search._undoes(claim("It is [20]."), result)
    assert not search._undoes(claim("It is [21]."), result)
    assert not search._undoes(claim("It is [20]."), term_of(total))
