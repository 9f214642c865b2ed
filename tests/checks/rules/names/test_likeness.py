"""When two spellings, sites or languages count as alike."""

import pytest

from gradeloop.checks.rules.names import likeness, spelling
from gradeloop.checks.rules.names.language import Language, language_of


@pytest.mark.parametrize(
    ("written", "given", "inflects", "is_same"),
    [
        ("z", "zorvik", False, True),
        ("zorvik", "z", False, True),
        ("o", "zorvik", False, False),
        ("zu", "zorvik", False, False),
        ("zorvik", "zu", False, False),
        ("zophar", "zoffar", False, True),
        ("zo", "zorvik", False, True),
        ("zorvik", "zo", False, True),
        ("vik", "zorvik", False, True),
        ("ik", "zorvik", False, False),
        ("orvi", "zorvik", False, True),
        ("orv", "zorvik", False, False),
        ("zorito", "zorvik", False, True),
        ("zorvito", "zorvik", False, True),
        ("zoito", "zorvik", False, False),
        ("zorvam", "zorvik", False, False),
        ("bobby", "robby", False, True),
        ("paco", "francisco", False, True),
        ("francisco", "pancho", False, True),
        ("paco", "pancho", False, True),
        ("sasha", "aleksandr", False, True),
        ("zorvam", "zorvik", True, True),
        ("zoram", "zorvik", True, False),
        ("zorvamut", "zorvik", True, True),
        ("zorvamutu", "zorvik", True, False),
        ("zorm", "zork", True, True),
        ("zom", "zok", True, False),
    ],
)
def test_a_word_may_be_a_form_of_a_name(written, given, inflects, is_same):
    assert spelling.may_be_same(written, given, inflects=inflects) is is_same


@pytest.mark.parametrize(
    ("word", "is_first", "is_full", "may_be_short"),
    [
        ("bernard", True, True, False),
        ("paco", True, False, True),
        ("francisco", True, True, False),
        ("zorvk", False, False, True),
        ("zorvik", False, False, False),
        ("zorvito", False, False, True),
    ],
)
def test_a_word_is_a_first_name_in_full_or_short(word, is_first, is_full, may_be_short):
    assert spelling.is_first_name(word) is is_first
    assert spelling.is_a_full_name(word) is is_full
    assert spelling.may_be_a_nickname(word) is may_be_short


@pytest.mark.parametrize(("word", "is_latin"), [("ana", True), ("ɏa", True), ("ɐ", False), ("ана", False)])
def test_the_first_letter_tells_the_script(word, is_latin):
    assert spelling.is_latin(word) is is_latin


@pytest.mark.parametrize(
    ("host", "site"),
    [
        ("pay.fern.ca", "fern.ca"),
        ("fern.co.uk", "fern.co.uk"),
        ("pay.co.example", "co.example"),
        ("a.b.fern.com.au", "fern.com.au"),
        ("localhost", "localhost"),
        ("uk", "uk"),
    ],
)
def test_a_site_is_what_its_owner_registered(host, site):
    assert likeness.site_of(host) == site


@pytest.mark.parametrize(
    ("site", "given", "imitates"),
    [
        ("ferns-returns.com", "ferns.co.uk", True),
        ("ferns.com", "ferns-returns.com", True),
        ("fe-rn-way.com", "fernway.com", True),
        ("fernawy.com", "fernway.com", True),
        ("fern.com", "fernway.com", False),
        ("fernway.com", "fern.com", False),
        ("larchway.com", "fernway.com", False),
    ],
)
def test_a_site_imitates_another(site, given, imitates):
    assert likeness.imitates(site, given) is imitates


@pytest.mark.parametrize(("count", "kept"), [(200, 200), (201, 0)])
def test_too_many_values_are_not_compared(count, kept):
    assert len(likeness.comparable(range(count))) == kept


@pytest.mark.parametrize(
    ("text", "locale", "language"),
    [
        ("it is der Tag", "de", Language.ENGLISH),
        ("das ist it", "en", Language.GERMAN),
        ("it con", "en", Language.OTHER),
        ("Ok", "EN-us", Language.ENGLISH),
        ("Ok", "de-AT", Language.GERMAN),
        ("Ok", "fr", Language.OTHER),
        ("Olé", "en", Language.OTHER),
        ("Grüße", "de", Language.GERMAN),
        ("x" * 2000 + " der", "en", Language.ENGLISH),
    ],
    ids=lambda value: str(value)[:16],
)
def test_small_words_and_then_the_locale_tell_the_language(text, locale, language):
    assert language_of(text, locale) is language
