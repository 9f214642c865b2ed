"""Numbers that claim nothing about a run that counts visits, and whose text names Bluetooth."""

import pytest

from gradeloop.checks.numbers.claims import non_claim
from gradeloop.checks.numbers.parsing.locales import read_locale
from gradeloop.checks.numbers.parsing.numerals import numerals
from gradeloop.checks.numbers.wording import Text

REASONS = {
    "a unit or a scale": [
        "You got 96 out of 100",
        "You got 96 out of 100 points",
        "It was 8/10",
        "It was 4 out of 5",
        "She rated it 4 out of 5 overall",
        "It was 4 out of 5 stars",
        "Rate us from 1 to 5",
        "Rate us 0-10",
        "Rate us from 1 (not at all likely) to 10",
    ],
    "a phone number": ["In danger, call 911", "Our helpline is 116123"],
    "part of a name": ["Restart your Pixel 8", "Restart your iPhone 15"],
    "advice": [
        "Try a set of 12",
        "Maybe aim for 12 reps",
        "Next week, try 12 reps",
        "You could rest, say for 12 minutes",
        "Try to fit each of the visits into 12 minutes",
        "Hold the button for 12 seconds",
        "Please just add 12 reps",
        "Walk 12 km",
        "Add 12 kg",
        "Drink 12 ml",
        "Bake at 120 degrees",
        "Keep visits to 12 minutes",
        "If it takes 12 minutes",
        "It only takes 12 minutes",
        "A 12 minute walk would help",
        "12 minutes could help",
        "Walk there, or not, or so, for 12 minutes",
        "Today, if so, walk for 12 minutes",
        "Today, walk there, for 12 minutes",
        "Today: walk 12 km",
    ],
    None: [
        "Try to save $12",
        "Try to save 12%",
        "Try a set of +12",
        "We saw 4 out of 5 patients",
        "It was 4 out of 7",
        "It went from 1 to 5",
        "Your score is 5",
        "In danger, call 91",
        "That call woke 911 people",
        "On that call 91.5",
        "On that call twelve",
        "A call of 911",
        "The call went to 911",
        "The call was 911",
        "The line totals were 911",
        "It is 911",
        "Restart your pixel 8",
        "Pixel 8",
        "It has Bluetooth 5",
        "We gave Ana 8 days",
        "We gave Ana eight",
        "We gave Ana 8+",
        "In May 12 came",
        "Your Visits 12",
        "We gave Ana 12 visit",
        "Try for visits of 12",
        "Try Hotel Splendid, it has 4 stars",
        "Next week, try 12",
        "Add 12 visits",
        "Add 12",
        "Sleep: 12 hours",
        "Let me say it took 12 minutes",
        "Wait time was 12 minutes",
        "It took 12 minutes",
        "If it takes 12 reps",
        "It took 12 minutes: would that do",
        "It took 12 minutes, and more would help",
        "Today, walk there, as before, it took 12 minutes",
        "Tip|Time\nWalk far|12 minutes",
    ],
}


def reason(prose, place=-1, locale="en"):
    locale = read_locale(locale)
    text, numeral = Text(prose, locale.language), numerals(prose, locale)[place]
    return non_claim(numeral, text.unit(numeral), text.wording(numeral), frozenset({"visit"}), {"bluetooth"})


@pytest.mark.parametrize(
    ("prose", "why"), [(prose, why) for why, texts in REASONS.items() for prose in texts]
)
def test_the_last_number(prose, why):
    assert reason(prose) == why


@pytest.mark.parametrize(
    ("prose", "why"),
    [
        ("Rate us from 1 to 5", "a unit or a scale"),
        ("Rate us from 0 to 10", "a unit or a scale"),
        ("Your rating went from 2 to 5", None),
        ("It went from 1 to 5", None),
        ("Your rating is 1", None),
        ("We gave Ana 8-9", None),
    ],
)
def test_the_first_number(prose, why):
    assert reason(prose, 0) == why


def test_a_capital_names_nothing_in_german():
    assert reason("Es sind im Lager 8", locale="de") is None
