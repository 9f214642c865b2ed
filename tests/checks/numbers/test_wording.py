"""The words that stand with a number. In each text the number is the one in square brackets."""

from decimal import Decimal

import pytest

from gradeloop.checks.numbers.types import Language, Numeral
from gradeloop.checks.numbers.units import COUNT, DAY, PERCENT, UNKNOWN, Kind, Unit
from gradeloop.checks.numbers.wording import Text, key_words, stems_of, stems_of_keys


def read(marked, language=Language.EN):
    numeral = Numeral(marked.index("["), marked.index("]") - 1, Decimal(1))
    return Text(marked.replace("[", "").replace("]", ""), language), numeral


@pytest.mark.parametrize(
    ("marked", "part", "expected"),
    [
        ("One. Two. We had [5] trips. Four. Five.", "left", "We had "),
        ("One. Two. We had [5] trips. Four. Five.", "right", " trips. "),
        ("One. Two. We had [5] trips. Four. Five.", "previous", "Two. "),
        ("We had [5] trips. Two.", "previous", ""),
        ("First. Then [5].", "previous", "First. "),
        ("Dr. Shah saw [5] today", "left", "Dr. Shah saw "),
        ("x" * 300 + " [5]", "left", "x" * 239 + " "),
        ("[5] " + "x" * 300, "right", " " + "x" * 239),
        ("x" * 300 + ". It is [5]", "previous", "x" * 238 + ". "),
        ("Today, we took [5] trips and left", "before", ["we", "took"]),
        ("Today, we took [5] trips and left", "after", ["trips"]),
        ("a b c d e f g h [5]", "before", list("bcdefgh")),
        ("[5] a b c d e f g h", "after", list("abcdefg")),
        ("It takes 3-[5] days", "before", ["it", "takes"]),
        ("It takes [3] to 5 days", "after", ["days"]),
        ("It takes [3] to 5 days", "counted", ("days",)),
        ("It takes [3] to 5 days", "other_end", ("", "5")),
        ("It takes 3-[5] days", "other_end", ("3", "")),
        ("It takes [5] days", "other_end", ("", "")),
        ("Today, we took [5] trips", "near", ["we", "took", "trips"]),
        ("Today, we took [5] trips", "sentence", ["today", "we", "took", "trips"]),
        ("| Name | Won | Lost |\n| Ana | 3 | [5] |", "near", ["lost", "ana"]),
        ("| Name | Won | Lost |\n| Ana | 3 | [5] |", "sentence", ["lost", "ana"]),
        ("We took [5] Long trips", "nouns", {"long", "trip"}),
        ("[10] points per visit", "per", {"visit"}),
        ("[10] points per gym visit on Sundays", "per", {"gym", "visit", "on"}),
        ("[10] for each and every visit", "per", set()),
        ("[10] per every visit", "per", {"visit"}),
        ("[10] big gold bonus points per visit", "per", {"visit"}),
        ("[10] very big gold bonus points per visit", "per", set()),
        ("$[10] nightly", "per", {"night"}),
        ("Add the tour. It costs $[10].", "antecedents", {"add", "tour"}),
        ("Add the tour. Then it costs $[10].", "antecedents", set()),
        ("Today, we took [5] trips", "near_stems", {"trip"}),
        ("On the tour, we took [5] trips", "sentence_stems", {"tour", "trip"}),
    ],
)
def test_each_part_of_the_wording(marked, part, expected):
    text, numeral = read(marked)
    assert getattr(text.wording(numeral), part) == expected


@pytest.mark.parametrize(
    ("marked", "heading"),
    [
        ("Name|Won|Lost\nAna|[3]|5", "Won"),
        ("Name|Won|Lost\nAna|3|[5]\nBen|1|2\nCy|1|2", "Lost"),
        ("Won|Lost\n[3]|5", "Won"),
        ("Won\tLost\n3\t[5]", "Lost"),
        ("Won  Lost\n3  [5]", "Lost"),
        ("Intro\nWon|Lost\n1|2\n3|4\n5|6\n[7]|8", "Won"),
        # An empty corner, and a header that is too short or too long.
        ("Won|Lost\nAna|[3]|5", "Won"),
        ("Won|Lost\n[1]|3|5", ""),
        ("Won|Lost\nA|B|3|[5]", ""),
        ("A|Won|Lost\n3|[5]", ""),
        # A line of prose ends the table.
        ("Won|Lost\n1|2\nThen\n3|[5]", ""),
        ("Won|Lost\n1|2\nThen\nUp|Down\n3|[5]", "Down"),
        ("Ana|3\nBen|[5]", ""),
        ("1|2\nWon|Lost\n3|[5]", ""),
        ("1|2\nName|Won|Lost\nAna|3|[5]", "Lost"),
        ("Name|Q1|Lost\nAna|3|[5]", "Lost"),
        ("Name|Top [3]|Lost\nAna|3|5", ""),
        ("We won [3].", ""),
        ("Name|Won\n" + "x" * 239 + "|[3]", "Won"),
        ("Name|Won\n" + "x" * 240 + "|[3]", ""),
    ],
    ids=lambda value: value[:40],
)
def test_the_heading_of_a_cell(marked, heading):
    text, numeral = read(marked)
    assert text.wording(numeral).heading == heading


@pytest.mark.parametrize(
    ("marked", "unit"),
    [
        ("[3]-5 days", Unit(Kind.TIME, DAY)),
        ("Name|Share %\nAna|[3]", PERCENT),
        ("Name|Price\nAna|[3]", Unit(Kind.MONEY)),
        ("Name|Price\nAna|[3] visits", COUNT),
        ("Name|Won\nAna|[3]", UNKNOWN),
        ("Name|Price\nAna|3\nAnd [4]", UNKNOWN),
    ],
)
def test_a_number_takes_the_unit_of_its_range_or_column(marked, unit):
    text, numeral = read(marked)
    assert text.unit(numeral) == unit


def test_sentences_are_numbered_from_zero():
    assert [Text("No. Go\nOn", Language.EN).sentence_number(place) for place in (0, 6, 7)] == [0, 0, 1]


def test_only_words_that_could_name_something_have_stems():
    assert stems_of(["x", "tv", "the", "guests", "hours", "per"], Language.EN) == {"tv", "guest", "hour"}


def test_a_key_is_read_as_words():
    assert key_words("lastWeek_activeDías") == ("last", "week", "active", "dias")
    assert key_words("a" * 90) == ("a" * 80,)
    assert stems_of_keys(("north", "totalTrips"), Language.EN) == {"north", "trip"}
