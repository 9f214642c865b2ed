"""A true number on the wrong thing, through the whole number check."""

import pytest

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.attribution.check import beside_their_rivals
from gradeloop.checks.numbers.check import check_numbers
from gradeloop.checks.numbers.parsing.locales import read_locale
from gradeloop.checks.numbers.parsing.numerals import numerals
from gradeloop.records.results import Message
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings


def wrong(facts, text):
    context = RunContext(
        Run(id="r", assistant="a", facts=facts), [Message("send", (), text)], AssistantSettings(derive=False)
    )
    return [
        note.detail.replace("; this number is", ", not")
        for note in check_numbers(context)
        if note.status == "not_counted"
    ]


def reps(first="Ana", second="Ben", **others):
    return {
        "reps": [{"name": first, "deals": 12, "demos": 30}, {"name": second, "deals": 17, "demos": 44}],
        **others,
    }


WEEK = {"calls": 41, "booked": 9, "showed": 6}
NOT_ANAS = "reps[0].deals is 12, not reps[1].deals"
NOT_BENS = "reps[1].deals is 17, not reps[0].deals"
LOOSE = {"gold_stamps": 14, "spare_lockers": 23}
VISITS = {"total_minutes": 300, "visits": [{"minutes": 55}, {"minutes": 20}]}
A_ROW = "says how far something moved, not visits[0].minutes"


@pytest.mark.parametrize(
    ("facts", "text", "expected"),
    [
        (WEEK, "We had 6 calls.", ["calls is 41, not showed"]),
        (WEEK, "6 calls went unanswered.", []),
        # A part is never greater than its whole, unless the whole is given too.
        (WEEK, "41 bookings were cancelled.", ["booked is 9, not calls"]),
        (WEEK, "We had 9 bookings. 41 bookings were cancelled.", []),
        (WEEK, "Aim for 6 calls.", []),
        (WEEK, "We had +6 calls.", []),
        (WEEK, "Calls are up 6.", []),
        (WEEK, "Calls rose to 6.", ["calls is 41, not showed"]),
        (WEEK, "6 of 9 showed.", []),
        (
            WEEK,
            "9 calls went well and 41 bookings were made early.",
            ["calls is 41, not booked", "booked is 9, not calls"],
        ),
        (WEEK, "We had over 40 bookings.", ["not in the counted set"]),
        ({"calls": 41, "total": 6}, "We had 6 calls.", []),
        ({"calls": 41, "note": "6 left"}, "We had 6 calls.", []),
        ({"north": {"calls": 41}, "south": {"calls": 30}, "showed": 6}, "We had 6 calls.", []),
        (
            {"north": {"calls": 41}, "south": {"calls": 30}, "showed": 6},
            "North had 6 calls.",
            ["north.calls is 41, not showed"],
        ),
        ({"items": [{"name": "Pen", "stamps": 41}], "showed": 6}, "We had 6 stamps.", []),
        (
            {"items": [{"name": "Pen", "stamps": 41}], "showed": 6},
            "Pen had 6 stamps.",
            ["items[0].stamps is 41, not showed"],
        ),
        (WEEK, "Of those who showed:\nWe had 6 calls.", []),
        ({"missed_calls": 41, "showed": 6}, "We had 6 calls.", []),
        ({"emails_opened": 41, "showed": 6}, "6 opened.", ["emails_opened is 41, not showed"]),
        ({"call_rate": 41, "showed": 6}, "We had 6 calls.", []),
        ({"fee": 41, "tip": 6}, "Fee: 6.", ["fee is 41, not tip"]),
        ({"calls": 41, "share": 6}, "Calls: 6%.", []),
        ({"score": 4.126, "showed": 6}, "Score: 6.", ["score is 4.13, not showed"]),
        # The row that a sentence names.
        (reps(), "Ana closed 17.", [NOT_ANAS]),
        (reps(), "Ana closed 12.", []),
        (reps(), "Someone closed 17.", []),
        (reps(), "Ana closed at least 17.", []),
        (reps(), "Ana closed 12, short of 17.", []),
        (reps(), "Ana closed 12. Ana then closed 17.", [NOT_ANAS]),
        (reps(), "Ana trails the 17 of Ben.", []),
        (reps(), "Ben beat Ana with 17.", []),
        (reps(goal=17), "Ana closed 17.", []),
        (reps(), "Ana closed 17, then Ben closed 12.", [NOT_ANAS, NOT_BENS]),
        (reps(), "Ana and Ben closed 12 and 17.", []),
        (reps(), "Ana trails the 17 of Ben, who leads the 12 of Ana.", []),
        (reps("M3"), "M3 closed 17.", [NOT_ANAS]),
        (reps("Al"), "Al closed 17.", []),
        (reps("The Oak"), "The best closed 17.", []),
        (reps("Walnut"), "At walnut we closed 17.", [NOT_ANAS]),
        (reps("Birch"), "At birch we closed 17.", []),
        (reps("walnut"), "At walnut we closed 17.", [NOT_ANAS]),
        (reps("birch"), "At birch we closed 17.", []),
        (reps("shipped"), "Once shipped we closed 17.", []),
        (reps("pending"), "While pending we closed 17.", []),
        (reps("in-house"), "The in-house side closed 17.", []),
        (reps("Ana Lee", "Ben Lee"), "Lee closed 12 or 17.", []),
        (reps(), "Rep|Deals won\nAna|30", ["reps[0].deals is 12, not reps[0].demos"]),
        (reps(), "Rep|Deals won\nAna|12", []),
        (reps(goal=50), "Rep|Deals won\nAna|50", ["reps[0].deals is 12, not goal"]),
        (reps(goal=50), "Rep|Aim\nAna|50", []),
        (reps(team_deals=50), "Rep|Deals won\nAna|50", []),
        (reps(), "Ana won 2 deals.", ["reps[0].deals is 12, not reps"]),
        # Part of a name is enough where the other figure is out of place too.
        (LOOSE, "You have 23 stamps. It is 14.", ["gold_stamps is 14, not spare_lockers"]),
        (LOOSE, "You have 23 stamps.", []),
        (LOOSE, "Your stamps have reached 23. It is 14.", ["gold_stamps is 14, not spare_lockers"]),
        (LOOSE, "You have 23 stamps. Gold is 14.", []),
        (LOOSE, "You have 23 spare stamps. It is 14.", []),
        (LOOSE | {"blue_stamps": 5}, "You have 23 stamps. It is 14.", []),
        ({"gold_stamps": 14, "note": "just 23"}, "You have 23 stamps. It is 14.", []),
        ({"gold_stamps_pct": 14, "spare_lockers": 23}, "Stamps: 23. It is 14%.", []),
        # One row's figure is no change.
        *(
            (VISITS, text, [A_ROW])
            for text in (
                "An extra 55 minutes.",
                "It is up 55 minutes.",
                "55 minutes less.",
                "55 more minutes.",
            )
        ),
        (VISITS, "It took 55 minutes.", []),
        (VISITS, "An extra 300 minutes.", []),
        (VISITS, "55 minutes or more.", []),
        ({"visits": VISITS["visits"]}, "An extra 55 minutes.", []),
        ({"total_minutes": 300, "visits": [{"minutes": -55}, {"minutes": 20}]}, "55 minutes less.", []),
        (
            {"total_minutes": 300, "visits": [{"change_minutes": 55}, {"minutes": 20}]},
            "An extra 55 minutes.",
            [],
        ),
    ],
)
def test_what_is_misplaced(facts, text, expected):
    assert wrong(facts, text) == expected


@pytest.mark.parametrize(
    ("prose", "matched", "suspects", "cleared"),
    [
        ("It went from 85 to 95", "85 95", "85", "85"),
        ("It went from 85 to 95", "85 95", "85 95", ""),
        ("It went from 85 to 95", "85 95", "", ""),
        ("It is 85 to 95", "85 95", "85", ""),
        ("from 85 and 95", "85 95", "85", ""),
        ("$50 of $60", "50 60", "50", "50"),
        ("$60 of $50", "60 50", "60", ""),
        ("$50 of $50.0", "50 50.0", "50", ""),
        ("12 of 48", "48", "48", "48"),
        ("In all, over this last week, 12 of the 48", "48", "48", "48"),
        ("In all, over this last week, 12 of 48", "12 48", "48", ""),
        ("50 of 48", "48", "48", ""),
    ],
)
def test_a_number_whose_words_are_its_neighbours_is_cleared(prose, matched, suspects, cleared):
    by_text = {prose[numeral.start : numeral.end]: numeral for numeral in numerals(prose, read_locale("en"))}
    pairs = [(by_text[text], []) for text in matched.split()]
    found = beside_their_rivals(prose, pairs, {by_text[text].start for text in suspects.split()})
    assert list(found) == [by_text[text].start for text in cleared.split()]
