"""Which operands a message states, and where."""

import pytest
from workings import ENGLISH, operand, operands, stems

from gradeloop.checks.numbers.parsing.numerals import numerals
from gradeloop.checks.numbers.units import Kind
from gradeloop.checks.numbers.working.statements import Statements


def stating(rows, kind=Kind.MONEY):
    statements = Statements()
    for figure in operands(rows):
        statements.add(figure, figure.stated.pop(), kind)
    return statements


@pytest.mark.parametrize(
    ("value", "expected"),
    [(9.5, True), (10.5, True), (10.6, False), (2.54, True), (2.6, False), (29.5, True), (31, False)],
)
def test_a_message_writes_what_rounds_to_its_numbers(value, expected):
    statements = Statements()
    statements.start_message(stems(""), numerals("It is 30, or 2.5, or 10.", ENGLISH))
    assert statements.writes(value) is expected


def test_the_next_message_keeps_only_what_was_worked_out():
    statements, total = Statements(), operand("WORKED_OUT")
    statements.add(operand("FACT"), 0, None)
    statements.add(total, 1, Kind.MONEY)
    statements.add(total, 1, None)
    assert total.stated == [1]
    assert total.written_in == {Kind.MONEY}
    statements.start_message(stems("tea"), [])
    assert statements.stems == {"tea"}
    assert statements.worked_out == [total]
    assert statements.around(1) == []
    assert total.stated == []
    assert total.written_in == set()


@pytest.mark.parametrize(("sentence", "first"), [(0, 0), (40, 7), (59, 20)])
def test_a_long_message_offers_the_forty_figures_up_to_six_sentences_on(sentence, first):
    statements = stating(";".join(f"{place} stated={place}" for place in reversed(range(60))))
    assert [figure.value for figure in statements.around(sentence)] == list(range(first, first + 40))


@pytest.mark.parametrize(
    ("rows", "sentence", "expected"),
    [
        ("7 stated=1; 8 stated=2; 9 stated=3", 4, [7, 8, 9]),
        ("7 stated=1; 8 stated=2; 9 stated=3", 5, [7, 8, 9]),
        ("7 stated=1; 8 stated=2; 9 stated=3", 6, []),
        ("7 stated=1; 8 stated=2; 9 stated=3", 3, [7, 8]),
        ("7 stated=1; 9 stated=3", 4, []),
        ("7 stated=1; 8 stated=2; 9 stated=2", 3, []),
        ("7 stated=1; 8 stated=2; 8 stated=2", 3, [7, 8]),
        ("", 3, []),
    ],
)
def test_a_list_is_a_figure_on_each_line_just_above(rows, sentence, expected):
    assert [figure.value for figure in stating(rows).listed_before(sentence, Kind.MONEY)] == expected
    assert stating(rows, Kind.COUNT).listed_before(sentence, Kind.MONEY) == []
