"""What the words around a date or a time say of it. The mention asked about follows ^, or is the last."""

from zoneinfo import ZoneInfo

import pytest

from gradeloop.checks.numbers.dates.cues import Limit, Passage
from gradeloop.checks.numbers.dates.events import Event


def cues(text, locale="en"):
    passage = Passage(text.replace("^", ""), locale)
    mentions = passage.mentions_in(text.index("^"), len(text))[:1] if "^" in text else passage.mentions
    return passage.cues(mentions[-1])


def apart(first, second, length):
    """Returns a text of that length, with the words at its two ends, to show how far a cue reaches."""
    return first + " " * (length - len(first) - len(second)) + second


# By cue, the texts that it holds of and those that it does not.
CUES = {
    "is_general": (
        [
            "Every Friday",
            "We are open until 5pm",
            "^9am-5pm, Monday to Friday",
            "^9am to 5pm on weekdays",
            "9am to 5pm on weekdays",
            "^Monday to Friday",
            "Open until 5pm. Come at 3pm. Closed on Sunday",
            "Open daily. Then ^9am, every day. Closed on Sunday",
        ],
        [
            "Come at 3pm",
            "Open daily. Come at 3pm",
            "Come at ^3pm. We are open daily",
            "Open daily, but come at 3pm",
            "^March 3 to March 5, every day",
        ],
    ),
    "is_suggestion": (["Try Friday", "It ends Friday unless you pay"], ["Try it. It ends Friday"]),
    "is_suggested": (
        ["How about Friday", "Is Friday good?", "Friday would suit", "Friday in the garden would suit"],
        [
            "It ends Friday unless you pay",
            "Try it. It ends Friday",
            "It ships Friday with the rest, as you would expect",
        ],
    ),
    "is_request": (["Please come on Friday", "Pay on Friday", "Call on Friday"], ["It ships on Friday"]),
    "is_errand": (["Take one at 8 AM"], ["Come at 8 AM", "Check in at 3 PM"]),
    "is_own_plan": (
        [
            "I'll call on Friday",
            "Christmas is on Friday",
            "Friday is Labor Day",
            "There is no class on Friday",
            apart("Easter", "falls on ", 45) + "Friday",
            "Friday" + apart(" is", "Easter", 25),
            apart("no class", "on ", 30) + "Friday",
        ],
        [
            "It ships on Friday",
            "No later than Friday",
            apart("Easter", "falls on ", 46) + "Friday",
            "Friday" + apart(" is", "Easter", 26),
            apart("no class", "on ", 31) + "Friday",
        ],
    ),
    "is_of_another": (["Your next visit is on May 3"], ["Your visit is next Friday"]),
    "is_past": (["It was on Friday"], ["It is on Friday", "It will be shipped on Friday"]),
    "is_ahead": (["We'll ship on Friday"], ["We ship on Friday", "We will write; it ships on Friday"]),
    "is_meeting": (["See you on Friday"], ["It ships on Friday"]),
    "is_thanks": (["Great to see you on Friday"], ["See you on Friday"]),
    "is_label": (
        [
            "Monday: 25 minutes",
            "- **Monday** | run",
            "Monday\trun",
            "Monday – run",
            "Monday — run",
            "Monday - run",
            "Monday:run",
            "In Monday's session",
            "In Monday’s session",
        ],
        ["On Monday: 25 minutes", "Monday is fine", "Monday X-ray"],
    ),
    "has_verb": (["It is due Friday", "It is **due** Friday"], ["Amount due Friday"]),
    "is_exclusive": (["Pay before Friday", "Pay after the 3rd"], ["Pay by Friday"]),
    "is_greeting": (["Happy Friday", "El viernes pasado", "Vendredi dernier"], ["On Friday"]),
    "is_local": (["At 3pm local time"], ["At 3pm. It is a local shop"]),
    "is_approximate": (
        [
            "Come around 3pm",
            "Come around 3pm to 4pm",
            "Come around 3pm and 5pm",
            "Not at 1pm, but around 3pm and 5pm",
            "Come at 1pm, at 2pm, around 3pm and ^5pm, or at 7pm",
            "Not around 1pm, but at 2pm, or around 3pm to 4pm",
        ],
        [
            "Come at 3pm",
            "Come at 3pm to 4pm",
            "Come around 3pm, or at 5pm",
            "Come around 1pm, at 3pm and 5pm",
        ],
    ),
    "is_measured": (["You ran 5:30 per km", "You ran 5:30/km"], ["Come at 5:30", "Friday per usual"]),
    "is_clock_time": (
        [
            "Doors 5pm",
            "Friday 5:30",
            "Doors 5:30-6:30",
            "Pay by 5:30",
            "It departs 5:30",
            "Come at 5:30",
            "| Room | Slot |\n| A | 5:30 |",
        ],
        ["You finished in under 1:45", "Hold at 5:30 per km", "Come on Friday"],
    ),
    "is_counted_from": (["A week from Friday"], ["Open from Friday"]),
}


@pytest.mark.parametrize(
    ("cue", "text", "holds"),
    [
        (cue, text, holds)
        for cue, sides in CUES.items()
        for holds, texts in zip((True, False), sides, strict=True)
        for text in texts
    ],
)
def test_a_cue_holds_only_where_the_words_give_it(cue, text, holds):
    assert getattr(cues(text), cue) is holds


@pytest.mark.parametrize(
    ("cue", "text", "expected"),
    [
        ("sentence", "Hi. Ask **Dr. Léa** on Friday. Bye", "ask dr. lea on friday. "),
        ("sentence", "Friday", "friday"),
        ("sentence", "Hi\nFriday\nBye", "friday\n"),
        ("before", "Hi. Not Monday or Tuesday but ^Friday, or Sunday or Saturday", " but "),
        ("after", "Hi. Not Monday or Tuesday but ^Friday, or Sunday or Saturday", ", or "),
        ("before", "Hi. On Friday then. Bye", "On "),
        ("after", "Hi. On Friday then. Bye", " then. "),
        ("before", "so " * 100 + "Friday", "o " + "so " * 66),
        ("after", "Friday" + " so" * 100, " so" * 66 + " s"),
        ("clause", "Hi; we pack and it ships Friday at last but slowly; bye", "it ships  …  at last "),
        ("clause", "| Due |\n| Friday |", "|  …  |  due "),
        ("heading", "Due on Friday", ""),
        ("heading", "Item|Due\nRent|Friday", "Due"),
        ("heading", "Due\tItem\nFriday\tRent", "Due"),
        ("heading", "Hi\n\nA|Due|B\n-|-|-\nx|y|z\nx|Friday|z", "Due"),
        ("heading", "A|Due\nx|y\n\nB|Paid\nx|Friday", "Paid"),
        ("heading", "A|Due\nx|y\nOn Friday", ""),
        ("heading", "Friday|Due\nx|y", ""),
        ("heading", "A|Due\nx|Friday|z", ""),
        ("heading", "Row 1|Due\nx|Friday", ""),
        ("heading", "A|Due\n" + apart("x", "|", 200) + "Friday", "Due"),
        ("heading", "A|Due\n" + apart("x", "|", 201) + "Friday", ""),
        ("event", "It is due on Friday", Event.DUE),
        ("event", "It departs from New York (JFK) at 3pm", Event.DEPARTURE),
        ("event", "It is due, so come on Friday", None),
        ("event", "Item|Due\nRent|Friday", Event.DUE),
        ("event", "Item|Start or end\nRent|Friday", None),
        ("event", "Item|Due\nRent|Monday to Friday", None),
        ("event", apart("Due", "on ", 80) + "Friday", Event.DUE),
        ("event", apart("Due", "on ", 81) + "Friday", None),
        ("events", "It shipped; it leaves Friday to arrive soon", [Event.DEPARTURE, Event.ARRIVAL]),
        ("events_after", "An 11:05 arrival", [Event.ARRIVAL]),
        ("events_after", "An 11:05 local arrival", [Event.ARRIVAL]),
        ("events_after", "An 11:05 bus from the arrivals hall", []),
        ("limit", "Pay by Friday", Limit.BY),
        ("limit", "Valid until the end of Friday", Limit.UNTIL),
        ("limit", "Valid from Friday", Limit.FROM),
        ("limit", "Valid from ^Monday to Friday", None),
        ("limit", "Pay on Friday", None),
        ("limit", apart("By", "", 50) + "Friday", Limit.BY),
        ("limit", apart("By", "", 51) + "Friday", None),
        ("label", "Hi\n- **Late fee**: from Friday", "Late fee"),
        ("label", "Dinner – Friday", "Dinner"),
        ("label", "On Friday: dinner", ""),
        ("subject", "Your appointment is on Friday", {"appoint"}),
        ("subject", "The last day to move your visit is tomorrow", set()),
        ("stems", "Rent rose; cleanings on Friday", {"clean"}),
    ],
)
def test_what_the_words_say(cue, text, expected):
    assert getattr(cues(text), cue) == expected


@pytest.mark.parametrize(
    ("text", "zones"),
    [
        ("At 3 PM ET or PT", ["America/New_York"]),
        ("At **3 PM** (ET)", ["America/New_York"]),
        ("At _3 PM _ET", ["America/New_York"]),
        ("At ^3 PM to 4 PM PT", ["America/Los_Angeles"]),
        ("From ^Monday 3 PM ET to Friday", ["America/New_York"]),
        ("At 3 PM UTC", ["UTC"]),
        ("At 3 PM GMT", ["UTC", "Europe/London"]),
        ("At 3 PM UTC +2", []),
        ("At 3 PM GMT -5", []),
        ("At 3 PM America/Argentina/Buenos_Aires", ["America/Argentina/Buenos_Aires"]),
        ("At 3 PM in ET", []),
        ("At 3 PM XET", []),
        ("At 3 PM", []),
        ("On Friday ET", []),
    ],
)
def test_only_a_label_straight_after_a_time_gives_its_zone(text, zones):
    assert list(map(str, cues(text).own_zones)) == zones


@pytest.mark.parametrize(
    ("text", "is_other"),
    [
        ("At 3 PM Lisbon time", True),
        ("At 3 PM HKT", True),
        ("At 3 PM UTC+2", True),
        ("At 3 PM New York time", False),
        ("At 3 PM PT", False),
        ("At 3 PM sharp", False),
    ],
)
def test_an_unknown_label_is_another_clock_unless_it_names_the_readers_city(text, is_other):
    assert cues(text).is_on_another_clock(ZoneInfo("America/New_York")) is is_other


@pytest.mark.parametrize(("start", "end", "starts"), [(3, 14, [3, 13]), (4, 14, [13]), (3, 13, [3])])
def test_a_stretch_holds_the_mentions_that_begin_in_it(start, end, starts):
    mentions = Passage("On Monday or Friday", "en").mentions_in(start, end)
    assert [mention.start for mention in mentions] == starts


@pytest.mark.parametrize(
    ("start", "end", "sentence"), [(0, 3, (0, 3)), (2, 3, (0, 3)), (3, 4, (3, 6)), (0, 4, (0, 6))]
)
def test_a_sentence_reaches_to_the_end_of_the_stretch(start, end, sentence):
    assert Passage("Hi\nYo\nBye", "en").sentence_at(start, end) == sentence
