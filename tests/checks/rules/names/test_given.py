"""The index of what a run was given."""

import pytest
from marked_names import MASKED, context_of

from gradeloop.checks.rules.names.given import given_to, phone_ending
from gradeloop.checks.rules.names.roles import Meaning, Role, is_readers_field, meaning_of

MAIL = "a@p.example"


def given(facts=None, **run):
    return given_to(context_of(facts, **run))


def texts(names):
    return [name.text for name in names]


@pytest.mark.parametrize(
    ("run", "data"),
    [
        ({"facts": {"a": {"b": "x", "c": 4}}, "instructions": "Be brief."}, "x\n4\na\nb\nc\n"),
        ({"calls": [{"tool": "t", "arguments": {"a": ["x", {"b": 4}], "c": None}}]}, "x\n4\n"),
        ({"calls": [{"tool": "t", "arguments": {"a": "x"}, "error": "no"}]}, "no\nno\n"),
        ({"calls": [{"tool": "t", "arguments": {"a": "x"}, "sent": {"text": "x"}}]}, ""),
        ({"turns": [{"role": "assistant", "text": "x", "earlier": True}]}, "x\n"),
        ({"turns": [{"role": "assistant", "text": "x"}]}, ""),
        ({"tags": {"a": "x"}, "settings": {"allow": ["y"]}}, "x\ny"),
        ({"input": r"a\nb\xe9\u0142"}, "a\\nb\\xe9\\u0142\n\na\nbéł\n"),
        ({"input": "a &amp; b"}, "a &amp; b\n\na & b\n"),
        ({"input": "a & b"}, "a & b\n"),
    ],
)
def test_the_data_is_all_but_the_instructions(run, data):
    assert given(**run).data == data


def test_words_are_kept_by_source():
    run = given({"a": "Fact"}, input="Said", instructions="Told", turns=[{"role": "user", "text": "Asked"}])
    assert run.input_words == {"said", "asked"}
    assert run.instruction_words == {"told"}
    assert run.data_words == {"a", "fact", "said", "asked"}
    assert given(input={"a": "Keyed"}).input_words == set()
    assert given(instructions="Told " * 10_001).instruction_words == {"told"}
    assert given().instruction_words == set()


@pytest.mark.parametrize(
    ("text", "is_whole"),
    [("AB1", True), ("x ab1 y", True), ("x-ab1-y", True), ("xab1", False), ("ab12 y", False), ("ab", False)],
)
def test_a_whole_value_has_no_letter_or_digit_beside_it(text, is_whole):
    assert given(input=text).has_whole("Ab1") is is_whole


@pytest.mark.parametrize(
    ("word", "is_there"), [("fact", True), ("told", True), (MASKED.lower(), True), ("other", False)]
)
def test_a_word_may_stand_anywhere(word, is_there):
    assert given({"a": "Fact"}, instructions="Told").has_word(word) is is_there


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"age": 4, "name": "Dr. Ana de Rao"}, [("ana", "rao")]),
        ({"name": "Al"}, [("al",)]),
        ({"name": "a" * 80}, [("a" * 80,)]),
        ({"name": "a" * 81}, []),
        ({"name": "Ana", "a": "see Dr. Rao", "b": "see Prof. Ek"}, [("ana",), ("rao",), ("ek",)]),
        ({"name": MAIL}, []),
        ({"name": "https://p.example"}, []),
        ({"name": "44"}, []),
    ],
)
def test_keys_and_titles_mark_names(facts, words):
    assert [name.words for name in given(facts).names] == words


@pytest.mark.parametrize(
    ("facts", "role"),
    [
        ({"a": "Bernard Lowe"}, Role.OTHER_PERSON),
        ({"a": "Bernard Ek Lowe"}, Role.OTHER_PERSON),
        ({"a": "Mr. Zorvik"}, Role.OTHER_PERSON),
        ({"a": "Bernard Lowe Garden Tools"}, Role.THING),
        ({"a": "Pending", "b": "Zorvik Tools"}, Role.THING),
        ({"a": "bernard"}, None),
        ({"name": "Bernard"}, None),
        ("Bernard", None),
    ],
)
def test_capitals_alone_mark_names(facts, role):
    meanings = [name.meaning for name in given(facts).unkeyed_names]
    assert meanings == ([Meaning(role, "", False)] if role else [])


@pytest.mark.parametrize(
    ("result", "readers"),
    [
        ({"name": "Ana"}, []),
        ({"name": "Ana", "email": MAIL}, ["Ana"]),
        ({"customer": "Ana", "driver": "Ivo"}, ["Ana"]),
    ],
)
def test_a_tools_bare_name_needs_an_address_to_be_a_readers(result, readers):
    assert texts(given(calls=[{"tool": "t", "result": result}]).readers) == readers


@pytest.mark.parametrize(
    ("facts", "to", "names"),
    [
        ({"name": "Ana", "driver": "Ivo", "email": MAIL}, MAIL, ["Ana"]),
        ({"name": "Ana", "email": MAIL}, "b@p.example", []),
        ({"name": "Ana", "manager": "Ivo", "manager_email": MAIL}, MAIL, ["Ivo"]),
        ({"name": "Ana", "manager_email": MAIL}, MAIL, []),
        ({"name": "Ana", "customer_email": MAIL}, MAIL, ["Ana"]),
        ({"name": "Ana", "1": MAIL}, MAIL, ["Ana"]),
        ({"user": {"name": "Ana", "reach": {"email": MAIL}}}, MAIL, ["Ana"]),
        ({"driver": {"name": "Ivo", "email": MAIL}}, MAIL, ["Ivo"]),
        ({"a": {"driver": {"full_name": "Ivo", "email": MAIL}}}, MAIL, ["Ivo"]),
        ({"driver": {"legal_full_name": "Ivo", "email": MAIL}}, MAIL, ["Ivo"]),
        ({"driver_name": "Ivo", "email": MAIL}, MAIL, []),
        ({"name": "Ana", "note": MAIL.rjust(120)}, MAIL, ["Ana"]),
        ({"name": "Ana", "note": MAIL.rjust(121)}, MAIL, []),
        ({"user": {"name": "Ana", "workPhone": "030 2345678"}}, "+49302345678", ["Ana"]),
        ({"name": "Ana", "tel_home": 2125550144}, "+12125550144", ["Ana"]),
        ({"name": "Ana", "id": 2125550144}, "+12125550144", []),
        ({"name": "Ana", "email": "ana@p.example"}, "eva@p.example", []),
        *[
            ({"rep": "Jess Ann Harlan"}, handle, ["Jess Ann Harlan"])
            for handle in ("@jess", "@jharlan", "@jessharlan", "@jessh", "@j.harlan", "@harlan.ann.jess")
        ],
        ({"rep": "Jess Harlan"}, "@jess.roth", []),
        ({"rep": "Jess Harlan"}, "@42", []),
        ({"rep": "Jess Harlan"}, "#jess", []),
        ({"hotel": "Harlan"}, "@harlan", []),
        ({"name": "Ana", "slack": "@kiwi"}, "@kiwi", ["Ana"]),
    ],
)
def test_an_address_leads_to_its_owner(facts, to, names):
    assert texts(given(facts).addressees((to,))) == names


def test_each_address_adds_its_owner():
    run = given({"users": [{"name": "Ana", "email": MAIL}, {"name": "Ivo", "email": "i@p.example"}]})
    assert texts(run.addressees(("i@p.example", MAIL))) == ["Ana", "Ivo"]


def test_emails_and_phones_are_kept_by_source():
    facts = {"a": "to=Ana%40p.example or ivo@p.example", "phone": 5550144, "cell": 555014, "id": 5550155}
    run = given(facts, instructions="Mail Care@f.example or eva@f.example or call (415) 555-0132.")
    assert run.emails == {"ana@p.example", "ivo@p.example"}
    assert run.instruction_emails == {"care@f.example", "eva@f.example"}
    assert run.phones == {"5550144"}
    assert run.instruction_phones == {"4155550132"}


@pytest.mark.parametrize(
    ("run", "is_there"),
    [
        ({"input": "ana%40p.example"}, True),
        ({"instructions": "Not diana@p.example but ana@p.example"}, True),
        ({"input": "diana@p.example"}, False),
    ],
)
def test_an_email_is_found_whole(run, is_there):
    assert given(**run).has_email("Ana@p.example") is is_there


@pytest.mark.parametrize(
    ("written", "ending"),
    [
        ("+1 (415) 555-0132", "4155550132"),
        ("001 415 555 0132", "4155550132"),
        ("+44 20 7946 0958", "79460958"),
        ("(+44) 20 7946 0958", "79460958"),
        ("0044 20 7946 0958", "79460958"),
        ("+41 (0)1 234 5678", "12345678"),
        ("+49 30 1234567", "1234567"),
        ("030 1234567", "301234567"),
        ("020 7946 0958", "2079460958"),
    ],
)
def test_a_phone_numbers_ending_is_shared_by_its_spellings(written, ending):
    assert phone_ending(written) == ending


@pytest.mark.parametrize(
    ("path", "meaning"),
    [
        ("approved_by", (Role.OTHER_PERSON, "", False)),
        ("name.first", (Role.READER, "", False)),
        ("user.name.last", (Role.READER, "user", False)),
        ("name.of.first", None),
        ("name.colour", None),
        ("first", None),
        ("44", None),
        ("trip.drivers", (Role.PROVIDER, "driver", False)),
        ("driver.info", None),
        ("hotel.surname", (Role.READER, "hotel", False)),
        ("hotel.first_name", (Role.READER, "hotel", False)),
        ("driver.surname", (Role.PROVIDER, "driver", False)),
        ("host.name", (Role.OTHER_PERSON, "host", False)),
        ("class.name", None),
        ("business.name", (Role.THING, "business", False)),
        ("customer.city", (Role.TOWN, "city", True)),
        ("address.city", (Role.TOWN, "city", True)),
        ("billing.city", (Role.TOWN, "city", True)),
        ("hotel.city", (Role.TOWN, "city", False)),
        ("contact", (Role.OTHER_PERSON, "contact", False)),
        ("billing_contact", (Role.READER, "contact", True)),
        ("account.contact", (Role.READER, "contact", False)),
    ],
)
def test_keys_give_a_role_a_label_and_an_owner(path, meaning):
    assert meaning_of(tuple(path.split("."))) == meaning


@pytest.mark.parametrize("path", ["email", "shop.customers.phone", "send_to", "contact.primary_email"])
def test_a_field_is_the_readers(path):
    assert is_readers_field(tuple(path.split(".")))


@pytest.mark.parametrize("path", ["rep_email", "customer.driver.phone"])
def test_a_field_is_someone_elses(path):
    assert not is_readers_field(tuple(path.split(".")))
