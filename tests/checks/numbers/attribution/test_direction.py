"""Which way a message says that a figure went."""

from decimal import Decimal

import pytest

from gradeloop.checks.numbers.attribution.direction import Figure, movement, wrong_course, wrong_direction
from gradeloop.checks.numbers.parsing.locales import read_locale
from gradeloop.checks.numbers.parsing.numerals import numerals
from gradeloop.checks.numbers.types import Fact, Language, Origin


def numbers(prose):
    return numerals(prose, read_locale("en"))


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("Up 2", (1, Figure.CHANGE)),
        ("It fell to 2", (-1, Figure.NOW)),
        ("It is up from 2", (1, Figure.BEFORE)),
        ("No, not so, it is up **2**, not down", (1, Figure.CHANGE)),
        ("A 2% drop, then more", (-1, Figure.CHANGE)),
        ("It is not up 2", None),
        ("Up 2 if all goes well", None),
        ("Up to 2", None),
        ("Up, 2, more", None),
        ("Last week it rose 2", None),
    ],
)
def test_the_movement_beside_a_number(prose, expected):
    assert movement(prose, numbers(prose)[0], Language.EN) == expected


def fact(path, value, **fields):
    return Fact(path, tuple(path.split(".")), Decimal(value), **fields)


@pytest.mark.parametrize(
    ("prose", "facts", "expected"),
    [
        ("Up 2", [fact("sales", -2), fact("calls", -2)], "says up, but sales is -2"),
        ("Down 2", [fact("sales.wow", 2)], "says down, but sales.wow is +2"),
        ("Down 0.5", [fact("sales", "0.5", is_change=True)], "says down, but sales is +0.5"),
        ("Down 0.5", [fact("sales", "0.5")], None),
        ("Down 2", [fact("change", -2)], None),
        ("Up 0", [fact("change", 0)], None),
        ("Up 2", [fact("change", -2), fact("delta", 2)], None),
        ("It rose to 2", [fact("change", -2)], None),
        ("It is 2", [fact("change", -2)], None),
        ("Up 2", [fact("change", -2, origin=Origin.IN_TEXT)], None),
    ],
)
def test_a_change_goes_the_way_of_its_sign(prose, facts, expected):
    assert wrong_direction(prose, numbers(prose)[0], facts, Language.EN) == expected


UP, DOWN = "says up, but goes from 9 to 7", "says down, but goes from 7 to 9"


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("It rose from 9 to 7", UP),
        ("It fell from $7 to $9", DOWN),
        ("It rose from 7 to 9", None),
        ("It fell from 9 to 7", None),
        ("It rose from 7 to 7", None),
        ("It rose from 7 to 7.5", None),
        ("It went from 9 to 7", None),
        ("It rose from 9 and 7", None),
        ("It rose by 9 to 7", None),
        ("Hi. Costs fell. Sales rose from 9 to 7", UP),
        ("It fell, it rose from 9 to 7", None),
        ("It rose from -9 to 7", None),
        ("It fell from 7 to -9", None),
        ("It rose from 9k to 7", None),
        ("Your rank rose from 9 to 7", None),
        ("It never rose from 9 to 7", None),
        ("Costs fell, lifting it from 7 to 9", None),
        ("Spending and costs fell a lot from 7 to 9", DOWN),
        *((f"Costs fell {link} it went from 7 to 9", None) for link in ("and", "but", "so", "as", "while")),
        ("It rose, over all the many long weeks of the whole of the past year, from 9 to 7", UP),
    ],
)
def test_two_numbers_go_the_way_of_their_verb(prose, expected):
    assert wrong_course(prose, *numbers(prose), Language.EN) == expected
    assert wrong_course(prose, *numbers(prose), Language.DE) is None
