"""Whether a message uses a figure of the instructions or the input in the sense that it has there."""

import pytest

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.lookup import Lookup
from gradeloop.checks.numbers.meaning import Meanings
from gradeloop.checks.numbers.parsing.locales import read_locale
from gradeloop.checks.numbers.parsing.numerals import numerals
from gradeloop.checks.numbers.sources import gather_facts
from gradeloop.checks.numbers.wording import Text
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings


def read(given, prose, locale="en"):
    """Returns the run's lookup, and the value, unit and wording of the message's last number."""
    run = {"facts": {"visits": 900, "copay": 901}} | (
        given if isinstance(given, dict) else {"instructions": given}
    )
    context, locale = (
        RunContext(Run(id="r", assistant="a", **run), [], AssistantSettings()),
        read_locale(locale),
    )
    lookup = Lookup(gather_facts(context, locale), Meanings(context, locale.language))
    text, numeral = Text(prose, locale.language), numerals(prose, locale)[-1]
    return lookup, numeral.value, text.unit(numeral), text.wording(numeral)


def fits(given, prose, locale="en"):
    lookup, value, unit, wording = read(given, prose, locale)
    figure = next(fact for fact in lookup.facts if fact.value == value)
    return lookup.standing.fits(figure, unit, wording, lookup.vocabulary)


@pytest.mark.parametrize(
    ("given", "prose", "expected"),
    [
        ("Charge a fee, e.g. $35.", "The fee is $35.", False),
        ("It takes 3-5 days or 5-7 days.", "It takes 3-7 days.", False),
        ("It takes 5-7 days.", "It takes 5-7 days.", True),
        ("It takes 5-7 days.", "It takes 7 days.", True),
        ("It takes 7 days.", "It takes 5-7 days.", True),
        # Four digits of the input are no coincidence.
        ({"input": "I have 1234 stamps"}, "You had 1234 visits.", True),
        ({"input": "I have 123 stamps"}, "You had 123 visits.", False),
        ({"input": "I have 1200 stamps"}, "You had 1200 visits.", False),
        ("We have 1234 stamps.", "You had 1234 visits.", False),
        # The same kind of measure.
        ("Parking is $35.", "That makes $35.", True),
        ("Parking is $35.", "Your copay is $35.", False),
        ("Parking is $35.", "There is a $35 copay.", False),
        ("Parking is $35.", "Your copay is now $35.", False),
        ("Parking is $35.", "Beside your copay there is also $35.", True),
        ("There is a $35 copay.", "Pay the $35 copay.", True),
        ("Parking is $35.", "Add parking. It lifts the copay by $35.", True),
        ("Parking is $35.", "Item|Sum\nLunch|$35", False),
        ("Parking is $35.", "Item|Sum\nParking|$35", True),
        ("Parking is $35. Lunch is $15.", "Lunch is $35.", False),
        ("Parking is $35. Lunch is $15.", "That makes $35.", True),
        ("Parking is $35. Lunch is just $15.", "Lunch is $35.", False),
        ("Parking is $35. After lunch it is just $15.", "Over lunch it is $35.", True),
        ("Parking is $35. Lunch is 15 minutes.", "Over lunch it is $35.", True),
        ({"instructions": "Parking is $35.", "input": "Lunch was $15."}, "Over lunch it is $35.", True),
        ("Calls last 20 minutes. Arrive 15 minutes early.", "Arrive 20 minutes early.", False),
        ("Calls last 20 minutes. Arrive 15 minutes early.", "It is 20 minutes.", True),
        # The same noun, or the same lead in a sentence on the same thing.
        ("Allow 12 visits.", "You have 12 visits.", True),
        ("Members get 12 entries.", "Members get 12 visits.", True),
        ("The gym has 12 lockers.", "She has 12 visits.", False),
        ("The gym has 12 lockers.", "Our gym saw 12 visits.", False),
        ("Write the gym report in 50 words.", "The gym report lists 50 lockers.", False),
        # A bare number.
        ("We have 32 lockers.", "It is 32.", True),
        ("We have 31 lockers.", "It is 31.", False),
        ("We have 2.5 lockers.", "It is 2.5.", True),
        ({"input": "I have 12 stamps"}, "It is 12.", True),
        ("We have 12 lockers.", "Lockers: 12.", True),
        ("We have 32 lockers.", "Visits: 32.", False),
        ("Visits need 32 lockers.", "Visits: 32.", True),
        ("Visits need 12 lockers.", "Visits: 12.", False),
        ("We have 32 lockers.", "Item|Sum\nLunch|32", False),
        # A person need not say what a number is.
        ({"input": "They are 2."}, "For 2 kids.", True),
        ({"input": "They are 1."}, "For 1 kid.", False),
        ("They are 2.", "For 2 kids.", False),
        ({"input": "They have 2 cats."}, "For 2 kids.", False),
        ({"input": "They have $2."}, "For 2 kids.", False),
        ({"input": "They are 2 tall."}, "For 2 kids.", False),
        # Other nouns need two shared words, and no other kind.
        ("The gym pool has 12 lanes.", "Our gym pool offers 12 tracks.", True),
        ("The gym pool has 12 lanes.", "Our gym offers 12 tracks.", False),
        ("The gym pool has 12 lanes.", "Our gym pool is 12 km.", False),
        ("The gym pool has 12 lanes.", "Our gym pool is a 12 track pool.", True),
        ("The gym pool has 12.", "Our gym pool offers 12 tracks.", True),
    ],
)
def test_a_figure_fits_only_in_its_own_sense(given, prose, expected):
    assert fits(given, prose) is expected


def test_another_language_need_share_no_words():
    assert fits("The pool has 12 lanes.", "Hay 12 carriles.", "es")


@pytest.mark.parametrize(
    ("given", "prose", "expected"),
    [
        ("Arrive 15 minutes early.", "Arrive 20 minutes early.", True),
        ("Arrive 15 minutes early.", "Arrive 20 hours early.", False),
        ("Arrive 15 minutes early.", "Arrive in 20 minutes.", False),
        ("Arrive by 15, early.", "Arrive by 20, early.", False),
        ({"facts": {"tip": "Soak for 15 minutes."}}, "Soak 20 minutes.", True),
        ({"facts": {"tip": "Soak for 15 minutes."}}, "Walk 20 minutes.", False),
        ({"facts": {"bag": "Trek 45"}}, "Take the Trek 48.", True),
        ({"facts": {"bag": "Trek 45"}}, "Take the Pixel 48.", False),
        ({"facts": {"bag": "The Blue Trek 45"}}, "Take the Trek 48.", True),
        ({"facts": {"bag": "Trek 45"}}, "Trek 48 km.", False),
        ({"facts": {"bag": "trek 45"}}, "Take the Trek 48.", False),
        ({"facts": {"seat": "45F"}}, "48.", False),
    ],
)
def test_a_figure_that_says_the_same_with_another_number(given, prose, expected):
    lookup, _, unit, wording = read(given, prose)
    assert lookup.standing.contradicted_by(unit, wording) is expected
    assert not lookup.standing.contradicted_by(unit, wording, unless=lambda figure: figure.value in (15, 45))


@pytest.mark.parametrize(
    ("given", "prose", "expected"),
    [
        ("Wait 5-7 days.", "Wait 5-9 days.", True),
        ("Wait 5-7 days.", "Wait 4-9 days.", False),
        ("Wait 5-7 days.", "Wait 5-9 hours.", False),
        ("Wait 7 days.", "Wait 9 days.", False),
    ],
)
def test_a_range_that_shares_an_end(given, prose, expected):
    lookup, _, unit, wording = read(given, prose)
    assert lookup.standing.has_range_like(unit, wording) is expected


@pytest.mark.parametrize(
    ("given", "is_example", "is_about_writing"),
    [
        ("Use 50 words.", False, True),
        ("We read 50 words an hour.", False, False),
        ("We have 50 lockers.", False, False),
        ("Give counts, such as 50 lockers.", True, True),
        ({"input": "Give counts, such as 50 lockers."}, False, False),
        ("# Examples\nWe have 50 lockers.", True, True),
        ("# Examples\nHello.\n# Gym\n50 lockers.", False, False),
        ("We have 50 lockers.\n# Examples\nHello.", False, False),
    ],
)
def test_an_example_or_a_limit_on_the_message(given, is_example, is_about_writing):
    lookup, *_ = read(given, "50")
    figure = next(fact for fact in lookup.facts if fact.value == 50)
    assert lookup.standing.is_example(figure) is is_example
    assert lookup.standing.is_about_writing(figure) is is_about_writing
