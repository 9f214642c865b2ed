import pytest

from gradeloop.checks.text.language import (
    code_of,
    family_of,
    is_named_in,
    language_of,
    likely_language,
    name_of,
    split_words,
    words_in,
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", []),
        ("It's 2 a_b", ["It", "s", "a", "b"]),
        ("Grüße für Ana’s café…", ["Grüße", "für", "Ana", "s", "café"]),
        ("a\ud800b", ["a", "b"]),
    ],
)
def test_words_are_runs_of_letters(text, words):
    assert split_words(text) == words


@pytest.mark.parametrize(
    ("text", "language"),
    [("The AND", "en"), ("the", None), ("the and der und", None), ("the and der und ist", "de")],
)
def test_the_likely_language_has_two_common_words_and_leads(text, language):
    assert likely_language(words_in(text)) == language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("", None),
        ("Your order is ready and you can collect it.", "en"),
        ("Ihre Bestellung ist fertig", "de"),
        ("Bestellung ist für", None),
        ("Ihre Bestellung ist Anonbcdfghjklmnp", None),
        ("Twoje zamówienie jest już gotowe", "pl"),
        ("Pesanan anda sudah siap untuk diambil", None),
        ("Pesanan anda sudah siap untuk diambil di toko kami pada hari ini", "id"),
        ("Pesanan anda sudah siap untuk diambil di toko kami hari ini", None),
        ("您的订单已经准备好", "zh"),
        ("订单已经发货", "zh"),
        ("订单已发货", None),
        ("Din beställning är klar och kan hämtas i butiken", "no"),
        (f"{' ' * 1500}Ihre Bestellung ist fertig", None),
    ],
)
def test_a_language_is_told_only_where_there_is_little_doubt(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("written", "by_name", "code"),
    [
        ("pt-BR", False, "pt"),
        ("ES", False, "es"),
        ("US", True, None),
        ("Spanish", False, None),
        ("SPANISH", True, "es"),
        ("Klingon", True, None),
    ],
)
def test_a_code_or_a_name_gives_a_language(written, by_name, code):
    assert code_of(written, by_name=by_name) == code


@pytest.mark.parametrize(
    ("code", "name"), [("es", "Spanish"), ("sk", "Czech or Slovak"), ("gsw", "German"), ("qq", "qq")]
)
def test_a_language_is_named_for_its_family(code, name):
    assert name_of(family_of(code)) == name


@pytest.mark.parametrize(
    ("text", "spoken", "expected"),
    [
        ("In SPANISH", (), True),
        ("En español", (), True),
        ("En espagnol", (), False),
        ("En espagnol", ("fr", "qq"), True),
        ("In German", (), False),
    ],
)
def test_a_language_is_named_in_english_in_itself_or_in_one_that_is_spoken(text, spoken, expected):
    assert is_named_in(text, "es", spoken) is expected
