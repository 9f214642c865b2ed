import pytest
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import Environment

from gradeloop.candidates.drafting.edits import Outline, append
from gradeloop.candidates.drafting.signatures import signature_in, signing_sentence


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Be brief. Be kind!\nAsk why? Yes.", ["Be brief.", "Be kind!", "Ask why?", "Yes."]),
        (
            "Write to the owner of the\nclinic, e.g. Dr. Rao.",
            ["Write to the owner of the clinic, e.g. Dr. Rao."],
        ),
        ("Let them opt out\nGreet them\n", ["Let them opt out", "Greet them"]),
        ("be brief.\nsign as\nAna Lopez.", ["be brief.", "sign as Ana Lopez."]),
        ("# Rules\n\n1. Be brief.\n2) Be kind\n  - and warm", ["Be brief.", "Be kind", "and warm"]),
        ('End with "Thanks. Reply STOP." Then stop.', ['End with "Thanks. Reply STOP."', "Then stop."]),
        ('Reply in JSON.\n```json\n{"a": "One. Two."}\n```\n| a | b |\n<rules>', ["Reply in JSON."]),
        ("{% if vip %}\nGreet {{ user.name }}.{% endif %} {# Why? No. #}", ["Greet {{ user.name }}."]),
        ("\ufeff简短。有礼貌。", ["简短。", "有礼貌。"]),
        ("Rules\n-----\nBe brief.\n\n**Tone**\nBe kind.\n***\n", ["Be brief.", "Be kind."]),
        ("---\r\nmodel: small\r\n---\r\n<!-- Ana's. Keep. -->\r\nBe brief.", ["Be brief."]),
        ('Reply as:\n{\n  "body": "Text."\n}\nBe brief.', ["Reply as:", "Be brief."]),
        ("````\n```\nOne.\n```\n````\n```x``` is code.\nBe kind.", ["```x``` is code.", "Be kind."]),
        ("<role>You text.</role>\n<rules><b>Never</b> lie.</rules>", ["You text.", "<b>Never</b> lie."]),
        ("{% if a %}Offer it{% endif %}. Stop.", ["{% if a %}Offer it{% endif %}.", "Stop."]),
        ("{% if a %}Be warm. Smile{% else %}Nod{% endif %}", ["Be warm.", "Smile", "Nod"]),
        (
            "**Be brief. Be kind.** Sign (as Ana. Always).",
            ["**Be brief. Be kind.**", "Sign (as Ana. Always)."],
        ),
        ("Ask J. Lee at No. 5 St. Mary's. Stop.", ["Ask J. Lee at No. 5 St. Mary's.", "Stop."]),
        ("be brief. no emojis\nsign off", ["be brief.", "no emojis", "sign off"]),
        ("1.1 One\nB. Two\n- [x] Three\n❌ Four\n> Five", ["One", "Two", "Three", "Four", "Five"]),
        ("Nenne z. B. den 3. März bzw. Hr. Roth. Ende.", ["Nenne z. B. den 3. März bzw. Hr. Roth.", "Ende."]),
        ("Dites « Merci. À demain » à M. Roy. Fin.", ["Dites « Merci. À demain » à M. Roy.", "Fin."]),
        ("Пиши кратко, т. е. без воды. Не шути.", ["Пиши кратко, т. е. без воды.", "Не шути."]),
        ("هل لديك موعد؟ كن مهذبا\nلا تمزح", ["هل لديك موعد؟", "كن مهذبا", "لا تمزح"]),
        (
            "不要说「你好。再见。」之类的话。\n1、写名字\n・短く",
            ["不要说「你好。再见。」之类的话。", "写名字", "短く"],
        ),
    ],
)
def test_instructions_are_cut_into_sentences(text, sentences):
    assert [sentence.text for sentence in Outline(text).sentences] == sentences


def test_a_model_sees_each_sentence_after_its_number_and_the_headings_between():
    text = "## Style\n- Be brief. Be kind.\n\n{% if vip %}\n7. Greet {{ owner }}.\n{% endif %}\n"
    assert Outline(text).numbered().splitlines() == [
        "## Style",
        "1. Be brief.",
        "2. Be kind.",
        "{% if vip %}",
        "3. Greet {{ owner }}.",
        "{% endif %}",
    ]


@pytest.mark.parametrize(
    ("base", "after", "draft"),
    [
        ("One. Two.", 1, "One. New. Two."),
        ("One. Two.\n", 2, "One. Two. New.\n"),
        ("One.\r\nTwo.\r\n", 1, "One.\r\nNew.\r\nTwo.\r\n"),
        ("  * One\n  * Two\n", 1, "  * One\n  * New.\n  * Two\n"),
        ("1. One.\n2. Two.\n", 1, "1. One. New.\n2. Two.\n"),
        ("End with: Reply STOP\n", 1, "End with: Reply STOP\n\nNew.\n"),
        ("End with:\n- Thanks\n", 1, "New.\nEnd with:\n- Thanks\n"),
        ("- One\n  - Its part\n- Two\n", 1, "- One\n  - Its part\n- New.\n- Two\n"),
        ("1. One\n2. Two\n", 1, "1. One\n2. Two\n\nNew.\n"),
        ("Sign as:\nAna\nElm Clinic\n", 1, "Sign as:\nAna\nElm Clinic\n\nNew.\n"),
        ("Never:\r\n- Joke\r\n- Lie\r\n", 2, "Never:\r\n- Joke\r\n- Lie\r\n\r\nNew.\r\n"),
        ("## Avoid\n\n- Jokes\n- Lies\n\nOne.", 1, "## Avoid\n\n- Jokes\n- Lies\n\nNew.\n\nOne."),
        ("Never lie. Rules:\n- One\n- Two", 3, "Never lie. Rules:\n- One\n- New.\n- Two"),
        (
            "{% for r in rs %}\n- {{ r }}\n{% endfor %}",
            1,
            "{% for r in rs %}\n- {{ r }}\n{% endfor %}\n\nNew.",
        ),
        ("{% if a %}One.{% endif %}", 1, "{% if a %}One. New.{% endif %}"),
        ("{% if a %}One{% endif %}", 1, "{% if a %}One{% endif %}\n\nNew."),
        ("<example>\nHi. Bye.\n</example>\n", 1, "<example>\nHi. Bye.\n</example>\n\nNew.\n"),
        ('"""\nHi. Bye.\n"""\n', 1, '"""\nHi. Bye.\n"""\n\nNew.\n'),
        ("> Hi.\n> Bye.\n", 1, "> Hi.\n> Bye.\n\nNew.\n"),
        ("One.\n\n## Data\n```\nx\n```\n", None, "One.\n\n## Data\n```\nx\n```\n\nNew.\n"),
    ],
)
def test_a_new_sentence_is_laid_out_like_its_neighbour(base, after, draft):
    assert Outline(base).add("New.", after=after) == draft


@pytest.mark.parametrize(
    ("base", "number", "draft"),
    [
        ("One. Two. Three.", 2, "One. Three."),
        ("One. Two.\n", 2, "One.\n"),
        ("- One.\r\n- Two.\r\n- Three.", 2, "- One.\r\n- Three."),
        ("\ufeffOne.\nTwo.", 1, "\ufeffTwo."),
    ],
)
def test_a_removed_sentence_leaves_no_gap(base, number, draft):
    assert Outline(base).remove(number) == draft


@given(
    st.lists(st.sampled_from(["Be brief.", "and so", "- ", "1. ", " ", "\n", "\r\n", "\r", '"', "```", ":"]))
)
def test_every_listed_number_can_be_edited_and_the_rest_stays_byte_for_byte(pieces):
    outline = Outline(text := "".join(pieces))
    for number in outline.numbers:
        sentence = outline[number]
        assert outline.replace(number, "@") == f"{text[: sentence.start]}@{text[sentence.end :]}"
        rest = iter(outline.add("@", after=number))
        assert all(character in rest for character in text)
        assert len(outline.remove(number)) < len(text)


TEMPLATES = st.recursive(
    st.sampled_from(["Be brief. ", "and so", "\n", "\n- ", ".", "{{ a.b }}", "{# Why.\nNo. #}"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                "{}{}",
                "{}<b>{}</b>",
                "{{% if a %}}{}{{% else %}}{}{{% endif %}}",
                "{{% if a %}}{}{{% endif %}}{}",
                "{}{{% for a in b %}}{}{{% endfor %}}",
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=12,
)


@given(TEMPLATES)
def test_no_edit_leaves_half_of_a_block(text):
    outline = Outline(text)
    for number in outline.numbers:
        for draft in (outline.remove(number), outline.replace(number, "@"), outline.add("@", after=number)):
            Environment().parse(draft)
            assert draft.count("<b>") == draft.count("</b>")


@pytest.mark.parametrize(
    ("text", "must_sign"),
    [
        ("Sign as Ana.", True),
        ("End each email with your first name.", True),
        ("Unterschreibe mit deinem Namen.", True),
        ("Firma con tu nombre.", True),
        ("Signez chaque message.", True),
        ("最后加上署名。", True),
        ("Ask them to sign up.", False),
        ("Nenne die Firma.", False),
        ("Unterschreibe nie.", False),
        ("Ne signez pas.", False),
        ("不要署名。", False),
    ],
)
def test_instructions_ask_for_a_signature_in_their_own_language(text, must_sign):
    assert (signing_sentence(Outline(text)) is not None) == must_sign


@pytest.mark.parametrize(
    ("base", "draft"),
    [
        ("One.", "One.\n\nTwo."),
        ("One.\n", "One.\n\nTwo.\n"),
        ("One.\n\n", "One.\n\nTwo.\n"),
        ("One.\r\n", "One.\r\n\r\nTwo.\r\n"),
        ("", "Two."),
        ("One.\n\nThe customer wrote:\n", "One.\n\nTwo.\n\nThe customer wrote:\n"),
    ],
)
def test_a_paragraph_is_appended_in_the_style_of_the_base(base, draft):
    assert append(base, ["Two."]) == draft


@pytest.mark.parametrize(
    ("message", "signature"),
    [
        ("All is well.\n\nBest regards,\nAna Lopez", "Ana Lopez"),
        ("All is well.\nThe Elm Clinic team\n\nReply STOP to opt out", "The Elm Clinic team"),
        ("All is well.\nBest,\n[Your Name]", "[Your Name]"),
        ("All is well. Thanks, Ana.", "Ana"),
        ("See you at nine. – Elm Clinic", "Elm Clinic"),
        ("All is well.\nBest Regards", None),
        ("All is well. Thank you.", None),
        ("Hi Ana\n- 41 Calls\nCall Them Back.", None),
    ],
)
def test_a_signature_is_the_name_that_a_message_closes_with(message, signature):
    assert signature_in(message) == signature
