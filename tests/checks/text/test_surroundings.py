import pytest

from gradeloop.checks.text.allowed import Allowed
from gradeloop.checks.text.patterns import Pattern, Triggers, outermost
from gradeloop.checks.text.surroundings import Surroundings


def around(text):
    """Returns the surroundings of the one @ in a text."""
    return Surroundings.of(text, text.index("@"), text.index("@") + 1)


def test_the_surroundings_reach_eighty_characters_each_way():
    assert around(f"{'a' * 81}@{'b' * 81}") == ("a" * 80, "b" * 80)


def test_the_sentence_is_the_rest_of_it_from_both_sides():
    assert around("One. Two. Three@four. Five. Six").sentence == "Three four"


@pytest.mark.parametrize(
    ("quality", "text", "expected"),
    [
        ("is_a_name", "Hi @", True),
        ("is_a_name", "A long while has gone by, dear @", True),
        ("is_a_name", "Best,\n**@", True),
        ("is_a_name", "Best,\n _@", True),
        ("is_a_name", "Notes\n@", False),
        ("is_a_name", "See @", False),
        ("in_quotes", 'a "@" b', True),
        ("in_quotes", "a “@.” b", True),
        ("in_quotes", "a '@,' b", True),
        ("in_quotes", 'a "@X" b', False),
        ("in_quotes", "a “@' b", False),
        ("in_quotation", 'a "b @', True),
        ("in_quotation", 'a "b" @', False),
        ("about_programs", "The API’s @", True),
        ("about_programs", "The API ran. It is @", False),
        ("about_programs", "The value is @", True),
        ("about_programs", "The field is @", True),
        ("about_programs", "A line break is @", True),
        ("about_programs", "Good value is @", False),
        ("is_spoken_of", 'Say "@"', True),
        ("is_spoken_of", "Use a @ tag", True),
        ("is_spoken_of", "The tags(@)", True),
        ("is_spoken_of", "The tags@", False),
        ("is_spoken_of", "The tags: @", False),
        ("is_spoken_of", "The tag 2X @", True),
        ("is_spoken_of", "Use a @ now", False),
    ],
)
def test_what_the_words_around_say(quality, text, expected):
    assert getattr(around(text), quality) is expected


@pytest.mark.parametrize(
    ("spans", "kept"),
    [
        ([(2, 4), (0, 2)], [(0, 2), (2, 4)]),
        ([(0, 2), (0, 5), (4, 9)], [(0, 5)]),
        ([(0, 1), (2, 6), (3, 4)], [(0, 1), (2, 6)]),
    ],
)
def test_the_outermost_spans_are_kept(spans, kept):
    assert outermost(spans) == kept


@pytest.mark.parametrize(
    ("text", "found"),
    [("1", []), ("a b 1", ["1"]), ("b a 1", []), ("a b No! 1 2", ["1", "2"]), ("! 1", []), ("1  ", ["1"])],
)
def test_a_pattern_is_searched_once_and_only_after_a_whole_trigger(text, found):
    triggers = Triggers((("a b", "No!", "  "), Pattern(r"\d")))
    assert [match[0] for match in triggers.matches(text)] == found


@pytest.mark.parametrize(
    ("text", "span", "expected"),
    [
        ("x A\n b y", (2, 6), True),
        ("x a b y", (1, 5), False),
        ("x a b y", (2, 6), False),
        ("x a <b>b</b>", (7, 8), True),
        ("a b c.d", (4, 7), True),
        ("c.d a b", (0, 3), True),
        ("cxd", (0, 1), False),
    ],
)
def test_a_place_is_allowed_only_within_a_phrase(text, span, expected):
    assert Allowed(text, ["a b", "c.d"]).covers(*span) is expected
