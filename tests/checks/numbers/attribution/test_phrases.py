"""From a message to its tokens, its clauses and each number's phrase."""

from decimal import Decimal

import pytest

from gradeloop.checks.numbers.attribution.clauses import sentences
from gradeloop.checks.numbers.attribution.fact_names import FactNameIndex
from gradeloop.checks.numbers.attribution.lexicon import WordRole
from gradeloop.checks.numbers.attribution.phrases import phrases
from gradeloop.checks.numbers.attribution.tokens import passages
from gradeloop.checks.numbers.parsing.locales import read_locale
from gradeloop.checks.numbers.parsing.numerals import numerals
from gradeloop.checks.numbers.types import Fact, Language

PATHS = "north.trips south.trips booked showed no_shows signed_up price cost fee"
INDEX = FactNameIndex(
    [Fact(path, tuple(path.split(".")), Decimal(1)) for path in PATHS.split()], Language.EN, None
)


def lines(prose):
    return list(passages(prose, numerals(prose, read_locale("en")), INDEX))


def spelt(tokens):
    """Writes a name as its stem, a number as "#" and its place, and any other token as its role."""
    return " ".join(
        token.stem
        if token.role is WordRole.NAME
        else token.role.name
        if token.numeral is None
        else f"#{token.numeral}"
        for token in tokens
    )


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("We took more than twenty trips", "PLAIN PLAIN #0 trip"),
        ("Hi there. Trips: 5", "trip LABEL #0"),
        ("5 did not show", "#0 UNKNOWN noshow"),
        ("5 signed up", "#0 signup"),
        ("5 never came", "#0 UNKNOWN UNKNOWN"),
        ("5 trips off", "#0 UNKNOWN"),
        ("5 miles off", "#0 UNKNOWN UNKNOWN"),
        ("Trips (missed): 5", "trip UNKNOWN LABEL #0"),
        ("Trips (5)", "trip BREAK #0 BREAK"),
        ("Trips (all, north) (5)", "trip PLAIN BREAK north BREAK #0 BREAK"),
        ("Trips (follow-on) (5)", "trip UNKNOWN PREPOSITION BREAK #0 BREAK"),
        # Stacked numbers and labels.
        ("5\nTrips\n6\nBooked", "trip LABEL #0 / book LABEL #1"),
        ("Trips\n$5\nBooked\n6%", "trip LABEL MONEY #0 / book LABEL #1 SHARE"),
        ("Trips\n5\nBooked", "trip / #0 / book"),
        ("Trips\nBooked\n5\n6", "trip / book / #0 / #1"),
        ("Hello\n5", "UNKNOWN / #0"),
        ("All our north trips\n5", "PLAIN PLAIN north trip LABEL #0"),
        ("All of our north trips\n5", "PLAIN OF PLAIN north trip / #0"),
        ("Trips\n5 now", "trip / #0 NOW"),
        ("Trips\n---\n5", "trip LABEL #0"),
        # Tables.
        ("Trips|Booked\n5|6", "trip LABEL #0 / book LABEL #1"),
        ("Trips|Booked\nNorth|5|6", "trip north LABEL #0 / book north LABEL #1"),
        ("Trips|Booked\nNorth|x|5|6", "UNKNOWN LABEL #0 (vague) / UNKNOWN LABEL #1 (vague)"),
        ("North|Trips|Booked\n5|6", "LABEL #1 / LABEL #0"),
        ("Trips|5|6", "trip LABEL #0 (vague) / trip LABEL #1 (vague)"),
        ("Trips|5", "trip LABEL #0"),
        ("5|Trips|6|Booked", "book LABEL #1 (vague) / trip LABEL #0 (vague)"),
        ("Now|Before\nTrips|5|6", "NOW trip LABEL #0 / EARLIER trip LABEL #1"),
        ("Trips|Booked\nSo\n5|6", "BREAK / LABEL #1 / LABEL #0"),
        ("5|6\nTrips|Booked\n7|8", "LABEL #1 / LABEL #0 / LABEL #3 / LABEL #2"),
        ("5|6\nSo\nTrips|Booked\n7|8", "LABEL #1 / LABEL #0 / BREAK / trip LABEL #2 / book LABEL #3"),
    ],
)
def test_the_tokens_of_each_line_or_cell(prose, expected):
    assert " / ".join(spelt(line.tokens) + " (vague)" * line.vague for line in lines(prose)) == expected


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("Trips rose to 5, and 6 booked", "trip TREND TO #0 | #1 book"),
        ("5 trips fell", "#0 trip UNKNOWN"),
        ("5 of the 6 booked", "#0 | #1 book"),
        ("Trips 5 booked 6", "trip #0 book | book #1"),
        ("Trips 5 north booked: 6", "trip #0 | north book LABEL #1"),
        ("5 trips 6 booked", "#0 trip | #1 book"),
        ("5 trips led to 6", "#0 trip UNKNOWN UNKNOWN | TO #1"),
        ("5 led to 6", "#0 UNKNOWN | TO #1"),
        ("5 booked: 6", "#0 book UNKNOWN | LABEL #1"),
        ("Trips in north (5)", "| trip north LABEL #0 |"),
        ("Hello (5)", "UNKNOWN | #0 |"),
        ("Trips (only 5)", "trip | PLAIN #0 |"),
        ("Trips, 5", "trip | #0"),
        ("Trips and bookings were 5 and 6 today", "| trip LABEL #0 NOW | book PLAIN LABEL #1 NOW"),
        ("Trips, fees and bookings: 5, 6 and 7", "| | trip LABEL #0 | fee LABEL #1 | book LABEL LABEL #2"),
        ("Trips, fees and bookings: 5 and 6", "trip | | fee LABEL #0 | book LABEL LABEL #1"),
        ("Trips and bookings were 5 and 6 and 7", "| trip LABEL #0 | book PLAIN LABEL #1 | #2"),
        ("Trips and bookings were 5, 6", "trip | book PLAIN #0 | #1"),
        ("Trips and bookings were 5 and only 6", "trip | book PLAIN #0 | PLAIN #1"),
        ("Trips and bookings were 5 today and 6", "trip | book PLAIN #0 NOW | #1"),
        ("Trips and we had 5 and 6", "trip | PLAIN PLAIN #0 | #1"),
        ("Trips, hello, bookings 5 and 6", "trip | UNKNOWN | book #0 | #1"),
        ("Fees 4, bookings 5 and 6", "fee #0 | book #1 | #2"),
    ],
)
def test_the_words_of_each_clause(prose, expected):
    [clauses] = sentences(lines(prose)[0].tokens)
    words = (spelt([*clause.before, *filter(None, [clause.number]), *clause.after]) for clause in clauses)
    assert " | ".join(words).split() == expected.split()


def last_phrase(prose):
    return list(phrases(lines(prose), INDEX))[-1][1]


def terms(written):
    return {WordRole[term] if term.isupper() else term for term in written.split()}


@pytest.mark.parametrize(
    ("head", "texts"),
    [
        (
            "trip",
            [
                "5 trips",
                "5 new trips",
                "5 of the trips",
                "5 trips in north",
                "Trips rose to 5",
                "Trips were 5",
                "Trips taken: 5",
                "Trips taken rose to 5",
                "Trips: 5 in north",
                "The total of trips: 5",
                "Last week we had 5 trips",
                "5 trips came",
                "5 trips, bookings",
                "5 trips and all the bookings",
                "Income from all our trips: 5",
                "Up from 5 trips this week",
                "4 against 5 trips this week",
                "5 trip",
                "Trip total: 5",
                "Total trips: 5",
            ],
        ),
        ("trip NOW", ["5 trips this week", "5 trips today and bookings"]),
        ("north trip", ["North had 5 trips", "North trips: 5"]),
        (
            "book",
            [
                "5 people have just booked",
                "Booked 5 slots",
                "Booked all 5 people",
                "5 booked slots",
                "Fees today and bookings: 5",
            ],
        ),
        ("pric", ["Price: 5"]),
        (
            "",
            [
                "5",
                "5 agents trips",
                "5 big new trips",
                "5 trip notes",
                "5 trip people",
                "Income from trips: 5",
                "Income from the trips: 5",
                "From trips: 5",
                "Trip notes: 5",
                "Trips for 5",
                "Trips taken 5",
                "Trips: 5 slots",
                "Trips: 5 people",
                "Booked for 5 slots",
                "5 trips and bookings",
                "5 new trips and the bookings",
                "Our trips and bookings: 5",
                "Total price: 5",
                "Total cost: 5",
                "5 total fee",
                "Trips|5|6",
            ],
        ),
    ],
)
def test_the_terms_that_say_what_a_number_counts(head, texts):
    assert {prose: last_phrase(prose).head for prose in texts} == dict.fromkeys(texts, terms(head))


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("5 trips", "trip NOW"),
        ("North trips last week:\nWe had 5", "north trip EARLIER"),
        ("North trips last week:\nSouth booked 5 today", "south book NOW"),
        ("North had 4 trips, then 5", "north trip NOW"),
        ("Last week 4 trips, then 5", "trip EARLIER"),
        ("4 trips last week, then 5", "trip NOW"),
        ("Up on last week, 5 trips", "trip NOW"),
        ("Versus last week, 5 trips", "trip NOW"),
        ("$4 fee, then 5", "fee NOW"),
        ("4 trips against 5", "trip EARLIER"),
        ("4 trips versus, 5", "trip EARLIER"),
        ("4 trips, up from 5", "trip EARLIER"),
        ("Up from 5 trips", "trip NOW"),
        ("Up from 5 new trips", "trip EARLIER"),
        ("Trips from us 5", "trip NOW"),
        ("4 trips (was 5)", "trip EARLIER"),
        ("4 trips (bookings 5)", "book NOW"),
        ("4 trips. Then 5", "NOW"),
    ],
)
def test_what_a_number_takes_over_from_earlier_words(prose, expected):
    assert last_phrase(prose).terms == terms(expected)


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("Trips: 4 → 5", "trip EARLIER"),
        ("Trips: 4, to 5", "trip NOW"),
        ("Trips: 4 in 5", "trip NOW"),
        ("4 of the 5 booked showed", "show NOW"),
        ("4 of 5 booked", "book NOW"),
        ("4 of 5 trips", "NOW"),
        ("4 of 5 north south trips", "trip NOW"),
        ("4 of 5 north trips", "trip NOW"),
    ],
)
def test_what_a_number_takes_from_the_next(prose, expected):
    assert next(phrases(lines(prose), INDEX))[1].terms == terms(expected)


@pytest.mark.parametrize(
    ("prose", "field", "expected"),
    [
        *(
            (prose, "narrowed", True)
            for prose in (
                "5 trips went unanswered",
                "5 of the trips",
                "5 trips not",
                "5 people trips",
                "On Monday, 5 trips",
                "5 booked and came",
                "5 booked but left",
            )
        ),
        *(
            (prose, "narrowed", False)
            for prose in (
                "5 trips",
                "5 people booked",
                "5 trips of north",
                "In total, 5 trips",
                "Hello, 5 trips",
                "Hello on Monday, 5 trips",
                "On Monday 4, 5 trips",
                "5 booked, came",
                "5 trips and came",
            )
        ),
        ("5 trips", "unsure", False),
        ("5 more trips", "unsure", True),
        ("If so, 5 trips", "unsure", True),
        ("4 more, 5 trips", "unsure", False),
        ("North fees today, in $:\nBookings, 5 trips", "context", {"north", "fee", "book"}),
        ("4 of 5", "part", 0),
        ("4/5 showed", "part", 0),
        ("3, 4/5 showed", "part", 1),
        ("4, 5 showed", "part", None),
        ("Trips 4/5", "part", None),
        ("4 trips / 5", "part", None),
        ("4 / only 5", "part", None),
        ("/ 5", "part", None),
        ("Hello / 5", "part", None),
    ],
)
def test_how_firmly_the_words_hold(prose, field, expected):
    assert getattr(last_phrase(prose), field) == expected
