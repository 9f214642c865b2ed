import pytest

from gradeloop.checks.numbers.dates.events import (
    Event,
    are_alike,
    are_paired,
    event_before,
    event_of_key,
    without_places,
)


@pytest.mark.parametrize(
    ("key", "event"),
    [
        ("", None),
        ("name", None),
        ("checkIn", Event.CHECK_IN),
        ("pick_up_time", Event.PICKUP),
        ("from", Event.START),
        ("offer_valid_until", Event.END),
        ("reply_by", Event.DUE),
        ("rescheduled_to", None),
        ("moved_from", None),
        ("return_departure", Event.DEPARTURE),
        ("inbound_delivery_deadline", Event.DUE),
    ],
)
def test_a_key_names_its_last_event(key, event):
    assert event_of_key(key) is event


@pytest.mark.parametrize(
    ("lead", "event"),
    [
        ("it is due on ", Event.DUE),
        ("ordered, shipped and arriving on ", Event.ARRIVAL),
        ("it is due, so call on ", None),
        ("call on ", None),
    ],
)
def test_an_event_must_lead_straight_to_the_date(lead, event):
    assert event_before(lead) is event


@pytest.mark.parametrize(
    ("first", "second", "alike", "paired"),
    [
        (None, None, False, False),
        (Event.DUE, None, False, False),
        (Event.DUE, Event.DUE, True, False),
        (Event.START, Event.PICKUP, True, False),
        (Event.RETURN, Event.CHECK_OUT, True, False),
        (Event.START, Event.END, False, True),
        (Event.DUE, Event.ISSUE, False, True),
        (Event.START, Event.DUE, False, False),
    ],
)
def test_how_two_events_relate(first, second, alike, paired):
    assert are_alike(first, second) is alike
    assert are_paired(first, second) is paired


def test_places_are_left_out():
    assert without_places("departs from New York (JFK) at ") == "departs  at "
