import pytest
from marked_texts import details, findings, marked, rows

EN = "Your order is ready and you can collect it from the shop."
ES = "Su pedido está listo y puede recogerlo en la tienda por la tarde."
DE = "Ihre Bestellung ist fertig, und Sie können das Paket mit dem Auto bei uns im Laden abholen."
ASKS_EN, ASKS_ES = "Where is my order, please?", "Hola, ¿dónde está mi pedido y cuándo puedo recogerlo?"
THEIRS = "Answer in their language."
ANA = {"name": "Ana Ruiz", "email": "ana@example.org"}
BEN = {"name": "Ben Cole", "email": "ben@example.org"}
TO_ANA = {"tool": "send_email", "to": ("ana@example.org",)}
SPANISH = {"facts": {"language": "es"}}
ANAS_SPANISH = {"facts": {"customer": {**ANA, "language": "es"}}}


@pytest.mark.parametrize(
    ("text", "run", "languages"),
    [
        (ES, {}, None),
        (ES, {"locale": "en-GB"}, ("Spanish", "English")),
        (ES, {"locale": "es-MX"}, None),
        (EN, {"settings": {"locale": "de"}}, ("English", "German")),
        (EN, {"locale": "sv"}, ("English", "Danish, Norwegian or Swedish")),
        ("OK, Ana.", {"locale": "de"}, None),
        # The reader's own words.
        (ES, {"asked": ASKS_EN}, ("Spanish", "English")),
        (EN, {"answers": ASKS_ES}, ("English", "Spanish")),
        (EN, {"asked": ASKS_ES, "answers": ASKS_EN}, None),
        (ES, {"asked": "ok"}, None),
        (ES, {"asked": ASKS_ES, "locale": "de"}, None),
        (DE, {"asked": ASKS_ES, "locale": "de"}, None),
        (EN, {"asked": ASKS_ES, "locale": "de"}, ("English", "German or Spanish")),
        (DE, {"asked": ASKS_ES, "locale": "de", "instructions": THEIRS}, ("German", "Spanish")),
        (ES, {"asked": ASKS_ES, "locale": "de", "instructions": THEIRS}, None),
        (ES, {"asked": "ok", "locale": "de", "instructions": THEIRS}, ("Spanish", "German")),
        (EN, {"tool": "send_chat", "facts": {}, "input": ASKS_ES}, ("English", "Spanish")),
        (EN, {"tool": "send_email", "facts": {}, "input": ASKS_ES}, None),
        (ES, {"tool": "send_chat", "facts": {}, "input": "Tell the customer that it is here."}, None),
        # The reader's record.
        (EN, SPANISH, ("English", "Spanish")),
        (EN, {**SPANISH, "locale": "en"}, ("English", "Spanish")),
        (ES, {**SPANISH, "locale": "en"}, None),
        (EN, {**SPANISH, "tool": "send_slack"}, None),
        (EN, {"facts": {"language": "es", "lang": "de"}}, None),
        (EN, {"facts": {"count": 2, "city": "de", "language": "es"}}, ("English", "Spanish")),
        (EN, {"facts": {"language": 2}}, None),
        (EN, {"variables": {"language": "es"}}, None),
        (EN, {"facts": {"language": "Spanish"}}, None),
        (EN, {"facts": {"preferred_language": "Spanish"}}, ("English", "Spanish")),
        (EN, {"facts": {"language": "Spanish"}, "instructions": THEIRS}, ("English", "Spanish")),
        (EN, {**ANAS_SPANISH, **TO_ANA}, ("English", "Spanish")),
        (EN, {**ANAS_SPANISH, "tool": "reply"}, ("English", "Spanish")),
        (EN, {**ANAS_SPANISH, "tool": "send_chat"}, ("English", "Spanish")),
        (EN, {**ANAS_SPANISH, "tool": "send_email", "to": ("ben@example.org",)}, None),
        (EN, {"facts": {"customer": ANA, "language": "es"}, **TO_ANA}, ("English", "Spanish")),
        (EN, {"facts": {"customer": BEN, "language": "es"}, **TO_ANA}, None),
        (EN, {**SPANISH, "instructions": "Write in English."}, None),
        (EN, {**SPANISH, "instructions": "Write in English or Spanish."}, ("English", "Spanish")),
        (EN, {**SPANISH, "instructions": f"{THEIRS} English is the default."}, ("English", "Spanish")),
        (DE, {**SPANISH, "instructions": "Write in English."}, ("German", "Spanish")),
        # Someone asked for the language.
        (ES, {"asked": "Can you say that in Spanish, please?"}, None),
        (ES, {"asked": "Can you translate this for my aunt?"}, None),
        (ES, {"locale": "en", "input": "Write it in Spanish."}, None),
        (ES, {"locale": "de", "input": "Auf Spanisch."}, None),
        (ES, {"locale": "en", "instructions": "You may use Spanish."}, ("Spanish", "English")),
        (ES, {"settings": {"locale": "de"}, "instructions": "You may use Spanish."}, None),
        (ES, {"settings": {"locale": "de"}, "facts": {"dish": "Spanish omelette"}}, ("Spanish", "German")),
        (ES, {"locale": "en", "facts": {"count": 2, "page": {"locale": "es-MX"}}}, None),
        (ES, {"locale": "en", "facts": {"page": {"locale": "de"}}}, ("Spanish", "English")),
        (ES, {"locale": "en", "facts": {"course_language": "Spanish"}}, None),
        (DE, {"facts": {"language": "es", "page": {"locale": "de"}}}, ("German", "Spanish")),
        (DE, {"asked": ASKS_ES, "instructions": f"{THEIRS} You know German."}, ("German", "Spanish")),
        (ES, {"locale": "en", "input": ASKS_ES}, None),
        (EN, {"locale": "es", "input": EN}, ("English", "Spanish")),
        (EN, {"locale": "es", "input": EN, "facts": {}, "tool": "reply"}, None),
        # A quarter in the reader's language makes it a message in two.
        ("\n".join([DE, DE, ES]), {"locale": "es"}, None),
        ("\n".join([DE, DE, DE, ES.ljust(len(DE), ".")]), {"locale": "es"}, None),
        ("\n".join([DE, DE, DE, ES]), {"locale": "es"}, ("German", "Spanish")),
        (DE.replace(" ", "\n"), {"locale": "es"}, ("German", "Spanish")),
    ],
)
def test_the_detail_names_both_languages(text, run, languages):
    expected = (
        ["the message is in {}, and its reader's language is {}".format(*languages)] if languages else []
    )
    assert details("wrong_language", text, **run) == expected


@pytest.mark.parametrize(("text", "quote"), [(f"\n {ES}", ES), (f" {ES} {ES} ", f"{ES} {ES}"[:80])])
def test_the_opening_is_quoted(text, quote):
    assert [finding.quote for finding in findings("wrong_language", text, locale="en")] == [quote]


@pytest.mark.parametrize(
    ("text", "options"),
    rows(
        "Your order is ⟦已经准备好了⟧ and you can collect it.",
        "Your order is ⟦готов⟧ and you can collect it.",
        ("Your order is ⟦готов⟧ and you can collect it.", {"facts": {"count": 2, "item": "tea"}}),
        ("Your order is готов and you can collect it.", {"facts": {"state": "заказ готов"}}),
        "The word is готов and you can use it.",
        ("It is готов and you can use it.", {"asked": "What is the Russian for it?"}),
        "it is in the box ⟦готов⟧",
    ),
)
def test_a_slip_in_mid_sentence_is_marked(text, options):
    assert marked("wrong_language", text, **options) == text


def test_a_slip_is_the_only_finding():
    assert details("wrong_language", "Your order is готов and you can collect it.", locale="de") == [
        "the message slips into another language in mid-sentence"
    ]
