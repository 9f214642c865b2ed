"""What the words around a capitalised phrase say of it. «These marks» set off the phrase."""

import pytest
from marked_names import context_of

from gradeloop.checks.rules.names import slots
from gradeloop.checks.rules.names.given import given_to
from gradeloop.checks.rules.names.language import Language
from gradeloop.checks.rules.names.mentions import Mention, mentions_in

GERMAN = {"language": Language.GERMAN}
OTHER = {"language": Language.OTHER}
UNTOLD = {"knows_the_sender": False}
LISTED = {"is_listed": True}
DRIVER = {"driver": "Deborah Ruiz"}
MANAGER = {"manager": "Deborah Ruiz"}
HOTEL = {"hotel": "Larch Lodge"}


def mention(text):
    return Mention(text.replace("«", "").replace("»", ""), text.index("«"), text.index("»") - 1)


def slot(text, language=Language.ENGLISH, knows_the_sender=True):
    return slots.Slot(mention(text), language, knows_the_sender=knows_the_sender)


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("Try Casa Orinda or Dr. Shah on Friday.", ["Casa Orinda", "Dr. Shah"]),
        ("Try The Big Oak", ["The Big Oak"]),
        ("Dr. Shah is in.", ["Dr. Shah"]),
        ("Casa Orinda is open.", ["Casa Orinda"]),
        ("at The Oak", ["The Oak"]),
        ("We're in żory.", ["We're"]),
    ],
)
def test_a_phrase_loses_a_word_that_only_opens_its_sentence(text, phrases):
    assert [found.without_opener().text for found in mentions_in(text)] == phrases


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("a\nb\nsee **«Ana»** now \nc\nd", "before", "see "),
        ("a\nb\nsee **«Ana»** now \nc\nd", "after", " now"),
        ("«Dr. Ana de Rao»", "words", ["ana", "rao"]),
        ("«Ask Dr. Rao»", "title", "dr"),
        ("«Elm Dr»", "title", None),
        ("«Ana's»", "is_possessive", True),
        ("«Ana’s»", "is_possessive", True),
        ("«Anas»", "is_possessive", False),
        ("«Ana»: is in", "is_in_a_sentence", False),
        ("ask «Ana»: Now", "is_in_a_sentence", True),
        ("«Ana» is in", "is_in_a_sentence", True),
        ("«Ana» and Ivo", "is_in_a_sentence", False),
    ],
)
def test_a_mention_knows_its_surroundings(text, name, value):
    assert getattr(mention(text), name) == value


@pytest.mark.parametrize(
    ("test", "text", "answer"),
    [
        (slots.is_an_aside, "Bye. - «Ana»", True),
        (slots.is_an_aside, "- «Ana» will call", False),
        (slots.is_an_aside, "this is «Ana»", True),
        (slots.is_an_aside, "«Ana» here", True),
        (slots.is_an_aside, "see the «Doctor»", True),
        (slots.is_an_aside, "see «Ana»", False),
        (slots.is_only_an_opener, "«Zorvik Tools» sells it", False),
        (slots.is_only_an_opener, "see «ACME»", True),
        (slots.is_only_an_opener, "see «Zorvik»", False),
        (slots.is_only_an_opener, "«Zorvik» was in", True),
        (slots.is_only_an_opener, "«Zorvik» will call", False),
        (slots.is_only_an_opener, "«Zorvik» is a hotel", False),
        (slots.is_only_an_opener, "«William» was in", False),
        (slots.is_only_an_opener, "«William's» van", False),
        (slots.is_only_an_opener, "«Mark» the date", True),
        (slots.is_only_an_opener, "«Doctor» was in", True),
        (slots.is_only_an_opener, "Driver: «Zorvik»", False),
        (slots.heads_a_row, "1. «Ana»", True),
        (slots.heads_a_row, "see «Ana»", False),
    ],
)
def test_a_mentions_place_may_explain_it(test, text, answer):
    assert test(mention(text)) is answer


@pytest.mark.parametrize(
    ("name", "text", "options", "answer"),
    [
        ("could_be_the_topic", "«Casa Orinda»", {}, False),
        ("could_be_the_topic", "«Casa Orinda» opens", {}, True),
        ("could_be_the_topic", "sent by «Royal Mail»", {}, False),
        ("could_be_the_topic", "get your «Blue Mug»", {}, True),
        ("could_be_the_topic", "get your «Mug»", {}, False),
        ("could_be_the_topic", "«Zorvik» is a hotel", {}, True),
        ("could_be_the_topic", "«Zorvik» opens", {}, False),
        ("could_be_the_topic", "we chose «Zorvik»", {}, True),
        ("is_a_naming", "a hotel called «Zorvik»", {}, True),
        ("is_a_naming", "we chose «Zorvik»", {}, False),
        ("credits_someone", "closed by «Zorvik Ek»", {}, True),
        ("credits_someone", "closed by «Zorvik Ek»", UNTOLD, False),
        ("credits_someone", "closed by «Zorvik Ek»", OTHER, False),
        ("credits_someone", "closed by «Zorvik»", {}, False),
        ("credits_someone", "closed by «Zorvik Support»", {}, False),
        ("credits_someone", "closed by «Zorvik Clinic»", {}, False),
        ("credits_someone", "made by «Zorvik Ek»", {}, False),
        ("is_a_call", "good news, «Helen»: yes", UNTOLD, True),
        ("is_a_call", "good news, «Mr. Zorvik».", UNTOLD, True),
        ("is_a_call", "good news, «Helen Ek».", {}, False),
        ("is_a_call", "good news, «Helen» won", {}, False),
        ("is_a_call", "ask «Helen».", {}, False),
        ("is_a_call", "good news, «Zorvik».", {}, True),
        ("is_a_call", "good news, «Zorvik».", UNTOLD, False),
        ("is_a_call", "guten tag, «Zorvik».", GERMAN, False),
        ("is_a_call", "to Fernway, «Zorvik»!", {}, True),
        ("is_a_call", "to Fernway, «Zorvik».", {}, False),
        ("is_a_person", "ask «Paco»", {}, True),
        ("is_a_person", "ask «Zorvik»", {}, False),
        ("is_a_person", "ask «Helen Ek Roth»", {}, False),
        ("is_a_person", "ask «Helen Hotel»", {}, False),
        ("is_a_person", "live in «Charlotte»", {}, False),
        ("is_a_person", "fly to «Charlotte»", {}, False),
        ("is_a_person", "talk to «Charlotte Ek»", {}, True),
        ("is_a_person", "buy a «Charlotte»", {}, False),
        ("is_a_person", "llama a «Charlotte»", OTHER, True),
        ("is_a_person", "vive in «Charlotte»", OTHER, False),
        ("is_a_person", "«William» is in", {}, True),
        ("is_a_person", "«Mark» the date", {}, False),
        ("is_a_person", "«Paco» is in", {}, False),
        ("is_a_person", "«Paco Ek» sells it", {}, True),
        ("is_a_person", "«William Ek»", {}, False),
        ("is_a_person", "frag «William» mal", GERMAN, False),
        ("is_a_person", "frag «William Ek» mal", GERMAN, True),
        ("is_a_person", "frag «Paco Ek» mal", GERMAN, False),
        ("may_be_a_person", "ask «Zorvik»", {}, True),
        ("may_be_a_person", "ask «Zorvik Ek»", {}, False),
        ("may_be_a_person", "ask «Zorvik»", OTHER, False),
        ("may_be_a_person", "live in «Zorvik»", {}, False),
        ("may_be_a_person", "«Zorvik» is in", {}, False),
        ("is_a_statement", "we chose «Zorvik»", {}, True),
        ("is_a_statement", "we chose «Zorvik»", OTHER, False),
        ("is_a_statement", "we suggest «Zorvik»", {}, False),
        ("is_a_statement", "sent by «Zorvik»", {}, False),
    ],
)
def test_a_slot_says_what_stands_in_it(name, text, options, answer):
    assert getattr(slot(text, **options), name) is answer


@pytest.mark.parametrize(
    ("text", "facts", "options", "fits"),
    [
        ("Driver: «Helen»", DRIVER, {}, True),
        ("Driver: «Helen»", DRIVER, LISTED, True),
        ("Driver: «Helen»", DRIVER, UNTOLD, True),
        ("Driver: «Helen»", DRIVER, LISTED | UNTOLD, False),
        ("Customer: «Helen»", {"customer": "Deborah Ruiz"}, {}, False),
        ("your driver: «Mark» the door", DRIVER, {}, False),
        ("your driver is «Helen» today", DRIVER, {}, True),
        ("your driver «Helen» waits", DRIVER, {}, True),
        ("your driver, «Zorvik Ek»", DRIVER, {}, True),
        ("your driver «Zorvik Ek»", DRIVER, {}, False),
        ("your driver, «Zorvik»", DRIVER, {}, False),
        ("ask «Deborah Smith»", MANAGER, {}, True),
        ("ask «Deborah Smith»", MANAGER, LISTED, False),
        ("frag «Deborah Smith»", MANAGER, GERMAN, False),
        ("«Deborah Smith»", MANAGER, {}, False),
        ("ask «Deborah»", MANAGER, {}, False),
        ("ask «Helen Smith»", MANAGER, {}, False),
        ("ask «Deborah Smith»", {"manager": "Deborah"}, {}, False),
        ("ask «Zorvik Smith»", {"manager": "Zorvik Ruiz"}, {}, False),
        ("signed by «Helen»", MANAGER, {}, True),
        ("signed by «Zorvik Ek»", MANAGER, {}, True),
        ("signed by «Zorvik»", MANAGER, {}, False),
        ("your trip with «Helen»", DRIVER, {}, True),
        ("your trip with «Zorvik Ek»", DRIVER, {}, True),
        ("your trip with «Zorvik»", DRIVER, {}, False),
        ("your trip with «Helen»", MANAGER, {}, False),
        ("ask for «Helen»", DRIVER, {}, True),
        ("ask for «Zorvik Ek»", DRIVER, {}, False),
        ("«Helen» will call", DRIVER, {}, True),
        ("see «Dr. Shah»", DRIVER, {}, True),
        ("see «Dr. Shah»", MANAGER, {}, False),
        ("see «Mr. Shah»", DRIVER, {}, False),
        ("con «Sr. Shah»", DRIVER, OTHER, True),
        ("your trip with «Mr. Shah»", DRIVER, {}, True),
        ("see «Mr. Shah»", {"manager": "Ms. Ruiz"}, {}, True),
        ("at 12 «Elm Dr. Please» ring", DRIVER, {}, False),
        ("«Dr. Shah»", DRIVER, {}, False),
        ("With: «Dr. Shah»", DRIVER, {}, True),
        ("Hotel: «Zorvik»", HOTEL, {}, True),
        ("Hotel: «Zorvik»", HOTEL, LISTED, False),
        ("Hotel: «Zorvik»", HOTEL, OTHER, False),
        ("Venue: «Zorvik»", HOTEL, {}, False),
        ("the hotel, «Zorvik»", HOTEL, {}, False),
        ("Vendor: «Zorvik»", {"vendor": "Larch"}, {}, False),
        ("your stay at «Zorvik»", HOTEL, {}, True),
        ("your stay at «Zorvik»", HOTEL, UNTOLD, False),
        ("your stay at «Zorvik»", {"vendor": "Larch"}, {}, False),
        ("Your Stay at «Zorvik»", HOTEL, {}, True),
        ("we chose «Zorvik Lodge»", HOTEL, {}, True),
        ("we chose «Zorvik Hotel»", HOTEL, {}, True),
        ("we chose «Zorvik Cafe»", HOTEL, {}, False),
        ("we chose «Lodge»", HOTEL, {}, False),
        ("«Zorvik Lodge» is open", HOTEL, {}, False),
        ("your trip to «York»", {"destination": "Leeds"}, {}, True),
        ("your stay in «York»", {"destination": "Leeds"}, {}, False),
        ("your stay in «York»", {"city": "Leeds"}, {}, True),
        ("your stay at «York»", {"city": "Leeds"}, {}, False),
    ],
)
def test_a_slot_fits_a_name(text, facts, options, fits):
    [name] = given_to(context_of(facts)).names
    options = dict(options)
    is_listed = options.pop("is_listed", False)
    assert slot(text, **options).fits(name, is_listed=is_listed) is fits
