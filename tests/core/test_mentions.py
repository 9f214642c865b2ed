import pytest

from gradeloop.core.mentions import Mentions

ANA = Mentions(["ana@example.com"])


@pytest.mark.parametrize(
    "text",
    [
        "ANA@Example.COM",
        "Write to ana@example.com.",
        "'Ana' <ana@example.com>",
        "'ana@example.com'",
        "mailto:ana@example.com?subject=x",
        "?to=%20ana%40example.com",
        r'{"text": "Hi\nana@example.com"}',
        "bob@example.org,ana@example.com",
        "_ana@example.com_",
    ],
)
def test_an_address_is_found_and_erased_however_it_is_written(text):
    assert ANA.are_in({"calls": [{"result": text}]})
    assert "example.com" not in ANA.erased_from(text).lower()


@pytest.mark.parametrize(
    "text",
    [
        "joana@example.com",
        "jo.ana@example.com",
        "jo_ana@example.com",
        "ana@example.com.au",
        "ana@example.community",
    ],
)
def test_a_longer_address_is_someone_elses(text):
    assert not ANA.are_in(text)


@pytest.mark.parametrize(
    "value", ["Call +1 (555) 010-2030.", "tel:15550102030", 15550102030, {"15550102030": 1}]
)
def test_a_phone_number_is_found_whatever_its_punctuation(value):
    assert Mentions(["+15550102030"]).are_in(value)


def test_a_longer_number_is_not_the_phone_number():
    assert not Mentions(["15550102030"]).are_in(["915550102030", "155501020301", "0.15550102030"])


def test_a_word_whose_length_changes_with_its_case_is_still_erased():
    assert Mentions(["strasse@example.com"]).erased_from("To Straße@example.com") == "[erased]"


def test_no_spelling_finds_nothing():
    assert not Mentions().are_in(["", "anything"])
