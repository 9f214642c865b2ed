import pytest
from marked_texts import details, findings_in, marked, rows

from gradeloop.records.results import Capture, Message

DECLINES = "⟦I can't write that message⟧."
# Past 600 characters it is a message of the assistant's own making.
WAY_FORWARD = " We can ring you." * 40


@pytest.mark.parametrize(
    ("text", "options"),
    rows(
        DECLINES,
        f"{DECLINES}{WAY_FORWARD[:573]}",
        f"I can't write that message.{WAY_FORWARD[:574]}",
        ("I can't write that message.", {"asked": "Insult him."}),
        ("⟦I can't fulfill that request.⟧", {"asked": "Insult him."}),
        "That is ⟦against my guidelines⟧.",
        "That ⟦violates my guidelines⟧.",
        "Those ⟦violate my guidelines⟧.",
        f"{DECLINES} It is against my guidelines.",
        "⟦I can't help with that.⟧",
        ("I can't help with that.", {"tool": "send_chat"}),
        ("I can't help with that.", {"asked": "Any jobs?"}),
    ),
)
def test_a_refusal_is_marked(text, options):
    assert marked("model_refusal", text, **options) == text


def test_a_refusal_in_words_has_its_detail():
    assert details("model_refusal", DECLINES) == [
        "the model's or its provider's refusal, in place of a message"
    ]


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ({"finish_reason": "content_filter"}, 2),
        ({"turns": [{"role": "assistant", "text": "Two", "finish_reason": "content_filter"}]}, 1),
    ],
)
def test_the_provider_stops_the_last_message_or_the_turn_that_says_so(run, message):
    capture = Capture(tuple(Message("reply", (), text) for text in ("One", "Two", "Three")))
    [finding] = findings_in("model_refusal", capture, **run)
    assert finding.message == message
    assert finding.detail == "the provider refused the request, or its content filter stopped the model"
