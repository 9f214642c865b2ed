"""Whom a message greets, and when that is the wrong person."""

import pytest
from marked_names import MASKED, OTHER_MASKED, marked

from gradeloop.checks.rules.names.greeting import RULE
from gradeloop.checks.rules.names.salutation import Salutation, salutation_in
from gradeloop.records.results import Part

LEAD = "greets someone other than the reader, whose name is in "
ALICE = {"name": "Alice Rao", "email": "ar@post.example"}
TO = {"to": "ar@post.example"}
SUBJECT = {"part": Part.SUBJECT}
GERMAN = {"locale": "de"}
EXAMPLE = {"instructions": "Open as in: Hi Bernard, or Hi Zorvik."}
NEXT = {"users": [ALICE, {"name": "Bernard Lowe", "email": "bl@post.example"}]}
DENTIST = {**ALICE, "dentist": "Bernard Lowe"}


def managed(name, email="ar@post.example"):
    return {"customer": {"name": name, "email": email}, "manager": "Bernard Lowe"}


@pytest.mark.parametrize(
    ("text", "salutation"),
    [
        ("Hi Ana, it is here.", Salutation((3, 6), ("ana",), False, True, False)),
        ("Dear Dr. Ana Rao,", Salutation((5, 16), ("ana", "rao"), True, True, False)),
        ("Hi, Ana.", Salutation((4, 7), ("ana",), False, True, False)),
        ("Hi, Maple Clinic.", Salutation((4, 16), ("maple", "clinic"), False, False, False)),
        ("Hi Ana it is here.", Salutation((3, 6), ("ana",), False, False, False)),
        ("Welcome Ana!", Salutation((8, 11), ("ana",), False, False, False)),
        ("Ana, it is here.", Salutation((0, 3), ("ana",), False, False, True)),
        ("What a week, Ana!", Salutation((13, 16), ("ana",), False, False, True)),
        ("Dear Sir,", None),
        ("It is here.", None),
        # Only the opening is read, and its end is not the name's.
        ("." * 193 + " Hi Ana", Salutation((197, 200), ("ana",), False, True, False)),
        ("." * 193 + " Hi Anas", None),
    ],
)
def test_a_salutation_is_read(text, salutation):
    assert salutation_in(text) == salutation


NAMES_OF_NO_ONE_IN_THE_RUN = [
    ("Hi «Bernard→name», it is here.", ALICE, {}),
    ("Hi «Bernard», it is here.", NEXT | {"users": [ALICE, {"customer": "Ivo Roth"}], "guest": "Eva"}, {}),
    ("Hi Bernard, it is here.", {"total": 4}, {}),
    ("Hi Alice, it is here.", ALICE, {}),
    ("Hi BJK, it is here.", ALICE, {}),
    ("Hi «Bob→name», it is here.", ALICE, {}),
    ("Hi «MARK→name», it is here.", ALICE, {}),
    ("Hi Champ, it is here.", ALICE, {}),
    ("Hi Folks, it is here.", ALICE, {}),
    ("Hi Guests, it is here.", ALICE, {}),
    ("Hi Bernard, it is here.", {"name": "Анита"}, {}),
    ("Привет Борис!", ALICE, {}),
    ("Привет «Борис→name»!", {"name": "Анита"}, {}),
    ("Hi «Bernard→name», it is here.", {"name": "Alice Q Rao"}, {}),
    # A middle initial excuses nothing. A first one does, as does that of a short name.
    ("Hi «Bernard→name», it is here.", {"name": "Alice B Rao"}, {}),
    ("Hi Bernard, it is here.", {"name": "B Alice Rao"}, {}),
    ("Hi Bernard, it is here.", {"name": "Rao B"}, {}),
    ("Hi Bill, it is here.", {"name": "Ivo William Rao"}, {}),
    ("Hi Bill, it is here.", {"name": "Ivo Bi Rao"}, {}),
    ("Cześć Marku, to jest tutaj.", {"name": "Marek"}, {}),
    ("Hallo Marku!", {"name": "Marek"}, GERMAN),
    ("Hi «Marku→name», it is here.", {"name": "Marek"}, {}),
    ("Dear «Mr. Summer→name», it is here.", ALICE, {}),
    ("Hello Summer, it is here.", ALICE, {}),
    ("Hello Siri, it is here.", ALICE, {}),
    ("Hi «Bernard→name», Alice has it.", ALICE, {}),
    ("Hi Zorvik, Alice has it.", ALICE, {}),
    ("Bernard, the parcel of Alice is here.", ALICE, {}),
    ("«Bernard→name», it is here.", ALICE, {}),
    ("Zorvik, it is here.", ALICE, {}),
    ("Hi «Zorvik→name», it is here.", ALICE, {}),
    ("Hi Zorvik!", ALICE, SUBJECT),
    ("Hi Cyclist, it is here.", ALICE, {}),
    # The address may spell the name.
    ("Hi Bernard, it is here.", ALICE, {"to": "xbernard@post.example"}),
    ("Hi Bernard, it is here.", ALICE, {"to": "b.lowe@post.example"}),
    ("Hi Bernard, it is here.", ALICE, {"to": f"{MASKED.lower()}@masked.invalid"}),
    ("Hi «Bernard→name», it is here.", ALICE, {"to": "r.lowe@bernard.example"}),
    ("Hi «Bernard→name», it is here.", ALICE, {"to": "billing"}),
    ("Hi «Bernard→name», it is here.", ALICE | {"email": "b@post.example"}, {"to": "b@post.example"}),
    (
        "Hi Bernard, it is here.",
        ALICE | {"email": "bernard2@post.example"},
        {"to": "bernard2@post.example"},
    ),
]
SURNAMES = [
    ("Hi «Alice Shah→name», it is here.", ALICE, {}),
    ("Dear «Ms. Alice Shah→name», it is here.", ALICE, {}),
    ("Hi Alice Shah, it is here.", {"name": "Alice"}, {}),
    ("Hi Alice Shah, it is here.", ALICE | {"note": "born Shah"}, {}),
    ("Hi Alice Mueller, it is here.", {"name": "Alice Müller"}, {}),
    ("Hi Alice Welcome, it is here.", ALICE, {}),
    ("Hi Alice and Shah, it is here.", ALICE, {}),
    ("Hi Alice Devi Shah, it is here.", ALICE, {}),
    ("Hi Alice Shah is here.", ALICE, {}),
    ("Hallo «Alice Shah→name»!", ALICE, GERMAN),
    ("Hallo Alice Shah!", {"name": f"Alice {MASKED}"}, GERMAN),
]
MASKED_READERS = [
    ("Hi Bill, it is here.", {"name": MASKED}, {}),
    ("Hi «Bernard→name», it is here.", {"name": MASKED}, {}),
    ("Hi «Zorvik→name», it is here.", {"name": MASKED}, {}),
    ("Hallo Zorvik!", {"name": MASKED}, GERMAN),
    ("Hallo «Bernard→name»!", {"name": MASKED}, GERMAN),
    ("Dear «Mr. Lowe→name», it is here.", {"name": MASKED}, {}),
    ("Hallo Herr Lowe!", {"name": MASKED}, GERMAN),
    (f"Hi {OTHER_MASKED}, it is here.", {"name": MASKED}, {}),
]
OTHERS_IN_THE_RUN = [
    ("Hi «Bernard→name», it is here.", DENTIST, TO),
    ("Hi Bernard, it is here.", DENTIST, {}),
    ("Hi Bernard, it is here.", DENTIST, TO | {"input": "Write to Bernard."}),
    ("«Bernard→name», it is here.", DENTIST, TO),
    ("Well done, Bernard!", DENTIST, TO | SUBJECT),
    ("Hi «Bernard→name»!", DENTIST, TO | SUBJECT),
    ("Welcome Bernard to the team.", DENTIST, TO),
    ("Hi Bernard, it is here.", ALICE | {"spouse": "Bernard Lowe"}, TO),
    ("Hi «Bernard→users[0].name», it is for Alice.", NEXT, TO),
    ("Hi «Bernard→customer.name», it is here.", managed("Alice Rao"), TO),
    ("Hi Bernard, it is for Alice.", managed("Alice Rao"), TO),
    ("Bernard, it is here.", managed("Alice Rao"), TO),
    ("Hi Bernard, it is here.", {"patient": ALICE, "guardian": "Bernard Lowe"}, TO),
    ("Hi «Bernard→customer.name», it is here.", {"customer": ALICE, "incoming": "Bernard Lowe"}, TO),
    ("Hi Bernard, it is here.", {"customer": ALICE, "alias": "Bernard"}, TO),
    ("Hi Bernard, it is here.", {"customer": ALICE, "name": "Bernard Lowe"}, TO),
    ("Hi Bernard, it is here.", {"customer": ALICE, "note": "ask for Bernard"}, TO),
    # Any of a company's staff may read at its address.
    ("Hi Bernard, it is here.", managed("Zorvik Tools"), TO),
    ("Hi Bernard, it is here.", managed("Alice Tools Limited"), TO),
    ("Hi «Bernard→customer.name», it is here.", managed("Zorvik Ek Rao", "zrao@p.ca"), {"to": "zrao@p.ca"}),
    ("Hi Bernard, it is here.", managed("Zorvik Ek Oy Rao", "zrao@p.ca"), {"to": "zrao@p.ca"}),
    ("Hi Bernard, it is here.", managed("Zorvik Tools", "tools@p.ca"), {"to": "tools@p.ca"}),
    ("Hi Bernard, it is here.", managed("Zorvik Tools", "z@tools.ca"), {"to": "z@tools.ca"}),
    ("Hi Bernard, it is here.", managed("Zorvik", "zorvik@p.ca"), {"to": "zorvik@p.ca"}),
    # A name from the instructions.
    ("Hi «Bernard→name», it is here.", ALICE, TO | EXAMPLE),
    ("Hi Bernard, it is here.", ALICE, EXAMPLE),
    ("Bernard, it is here.", ALICE, TO | EXAMPLE),
    ("Hi Zorvik, it is here.", ALICE, TO | EXAMPLE),
    ("Hi Bernard, it is here.", ALICE | {"name": "Fernway Tools"}, TO | EXAMPLE),
]


@pytest.mark.parametrize(
    ("text", "facts", "options"), NAMES_OF_NO_ONE_IN_THE_RUN + SURNAMES + MASKED_READERS + OTHERS_IN_THE_RUN
)
def test_the_wrong_greeting_is_marked(text, facts, options):
    assert marked(RULE, text, facts, options, LEAD) == text
