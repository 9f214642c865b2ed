"""Ids, long and short, that stand in the place of the run's."""

import pytest
from marked_names import MASKED, OTHER_MASKED, marked

from gradeloop.checks.rules.names.identifier import RULE

LEAD = "gives an id that the run was not given; it has one in "
PREFIXED = {"id": "INV-20417"}
DIGITS = {"id": 20417}
MIXED = {"id": "K7QX2M"}
CARD = {"last4": "4471"}

BY_FORM = [
    ("See «INV-88350→id» and «INV-88351→id».", PREFIXED),
    ("See INV-20417 and «INV-88350→id».", PREFIXED),
    ("In Q3 2026, WAIT for «INV-88350→id».", PREFIXED),
    ("See «INV\u201188350→id».", PREFIXED),
    ("See INV\u201120417.", PREFIXED),
    ("See «INV-88350→id».", {"id": "INV\u201120417"}),
    ("See INV20417.", PREFIXED),
    ("See «INV-883501→id».", PREFIXED),
    ("See INV-8835012.", PREFIXED),
    ("See ISO-88350.", PREFIXED),
    ("It looks like INV-88350.", PREFIXED),
    ("See A320.", {"id": "A-987"}),
    ("See «A-320→id».", {"id": "A-987"}),
    ("See «BA320→id».", {"id": "BA987"}),
    # The run has the number in another dress.
    ("See INV-88350.", PREFIXED | {"n": 88350}),
    ("See INV-00350.", PREFIXED | {"n": 350}),
    ("See INV-8350.", PREFIXED | {"n": "008350"}),
    ("See «INV-00035→id».", PREFIXED | {"n": 35}),
    ("See INV-00035.", PREFIXED | {"n": "x00035"}),
    ("See «INV-883-50→id».", PREFIXED | {"n": 883}),
    ("Use code K7QX2N.", MIXED | {"n": "k7q x2n"}),
    ("Use code K7QX2N.", MIXED | {"n": "it is a-k7qx2nn or b-k7qx2n"}),
    ("Use code K7QX2N.", MIXED | {"n": "it is k7q\u2011x2n"}),
    # A label or a likeness makes it an id.
    ("Use «K7QX2N→id».", MIXED),
    ("Use B9ZZ4T.", MIXED),
    ("Booking «B9ZZ4T→id» is set.", MIXED),
    ("Booking B9ZZ4TT is set.", MIXED),
    ("Booking B9ZZ4 is set.", {"id": "K7QX2"}),
    ("Booking code «B9ZZ4→id» is set.", {"id": "K7QX2"}),
    ("Booking: 9AM-5PM", MIXED),
    ("Booking code «BZZTRW→id».", {"id": "KQXMPL"}),
    ("Booking KQXMPT.", {"id": "KQXMPL"}),
    ("Booking code BZZTRW.", MIXED),
    ("Booking code 883501.", MIXED),
    ("Booking code BZZTRW.", {"id": 883501}),
    ("Order «88350→id» is set.", DIGITS),
    ("Order «88350→id» as agreed.", DIGITS),
    ("We order 88350 bolts.", DIGITS),
    ("We order 20418 bolts.", DIGITS),
    ("For reference: 88350 bolts.", DIGITS),
    ("Order #«88350→id» arrives today.", DIGITS),
    ("Order number «88350→id» arrives today.", DIGITS),
    ("We have 20418.", DIGITS),
    ("Order 8835 is set.", {"id": 4417}),
    ("Order «4471→id» is set.", {"id": 4417}),
    ("Order #«8835→id» is set.", {"id": 4417}),
    ("Ref «8835→id» is set.", {"id": 4417}),
    ("Order number «8835→id» is set.", {"id": 4417}),
    ("Invoice number 2026 is set.", {"id": 4417}),
    ("Invoice #«2026→id» is set.", {"id": 4417}),
    (f"Order «{OTHER_MASKED}→id» is set.", {"id": MASKED}),
    (f"Order {MASKED} is set.", {"id": MASKED}),
    ("Order INV-883501234567 is set.", {"id": "INV-204171234567"}),
    # What makes a value of the run an id.
    ("Order «88350→a.order_no» is set.", {"paid": True, "rate": 0.5, "a": {"order_no": "20417"}}),
    ("Order «88350→last_order» is set.", {"last_order": "20417"}),
    ("Order «88350→note» is set.", {"note": "It is order 20417."}),
    ("Order 88350 is set.", {"note": "It is 20417."}),
    ("Order 88350 is set.", {"1": "20417"}),
    *[("Order 88350.", {f"{key}_code": "20417"}) for key in ("phone", "zip", "postal", "currency", "status")],
    ("See «INV-8835→note».", {"note": "It is INV-2041."}),
    ("See INV-8835.", {"note": "It is INV-204."}),
    ("See INV-8835.", {"note": "It is INV2041."}),
]
SHORT = [
    ("The card ending «4498→last4».", CARD),
    ("The card ending 4471.", CARD),
    ("The card ending 44985.", CARD),
    ("The card ending 4498.", CARD | {"n": "00884498"}),
    ("The card ending 0498.", {"last4": 498}),
    ("The card ending 4498.", CARD | {"n": MASKED}),
    ("The card ending 4498.", {"total": 4471}),
    ("The card ending «4498→a.card».", {"a": {"card": 4471}}),
    ("The card ending 4498.", {"card": 447}),
    ("The card ending 4498.", {"card": "Visa"}),
    ("The card ending «4498→pay».", {"pay": "Visa Ending 4471"}),
    ("Your lease ends in 2028.", CARD),
    ("Your Card ends in «2028→last4».", CARD),
    ("Go to Room «437→room».", {"room": 407}),
    ("Go to room «9→a.room_number».", {"a": {"room_number": 4}}),
    ("Go to gate «B9→departure_gate_no».", {"departure_gate_no": "C4"}),
    ("Go to gate B9.", {"gate": "C4", "was": "b-9"}),
    ("Go to gate B-9.", {"gate": "C4", "was": "t2-b9"}),
    ("Go to room 407 or room 437.", {"room": 407}),
    ("Go to room 437.", {"gate": 407, "no": 5}),
    ("Go to floor 9.", {"floor": 4}),
    ("Go to room «437→room[0]».", {"room": [*range(1000, 1200)]}),
    ("Go to room 437.", {"room": [*range(1000, 1201)]}),
    ("We seat 12 guests.", {"seat": 4}),
    ("On day 2, rent for «C238→unit» is due.", {"unit": "C208"}),
    ("Rent for «C82→unit» is due.", {"unit": "C28"}),
    ("Rent for C8 is due.", {"unit": "C2"}),
    ("Rent for C208 and C238 is due.", {"unit": "C208"}),
    ("Rent for C238 is due.", {"unit": "C208", "note": "was c238"}),
    ("Rent for C931 is due.", {"unit": "C208"}),
    ("Rent for «C802→unit» is due.", {"unit": "C208"}),
    ("Rent for D208 is due.", {"unit": "C208"}),
    ("Write it like C238.", {"unit": "C208"}),
    ("Enter «4481→a.pin».", {"a": {"pin": "4471"}}),
    ("Enter «4481→keypad».", {"keypad": "4471#"}),
    ("Enter 448.", {"pin": "447"}),
    ("Enter 4481.", {"total": "4471"}),
    ("You have 4481 points.", {"pin": "4471"}),
    ("See you in 2027.", {"pin": "2047"}),
]


@pytest.mark.parametrize(("text", "facts"), BY_FORM + SHORT)
def test_the_wrong_id_is_marked(text, facts):
    assert marked(RULE, text, facts, {}, LEAD) == text
