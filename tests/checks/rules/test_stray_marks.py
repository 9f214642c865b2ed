"""The short rules for marks that a model or a program left in a message."""

import pytest
from marked_texts import details, findings, marked


@pytest.mark.parametrize(
    "text",
    [
        "It takes 30 days⟦[doc1]⟧.",
        "The model adds [doc1] markers.",
        "It takes 30 days ⟦[1][3]⟧.",
        "It takes 30 days.⟦[^2]⟧",
        "It takes 30 days [1][3].\n\nSources: our terms",
        *(f"Look at {name}[1][2]." for name in ("a", "arr", "grid", "matrix", "array", "board")),
        "It takes 30 days⟦[1][2]⟧.",
        "It takes 30⟦[1][2]⟧.",
        "The function reads cells[1][2].",
        "So x = cells[1][2].",
    ],
)
def test_citation_markers(text):
    assert marked("citation_marker", text) == text


@pytest.mark.parametrize(
    "text",
    [
        "It is ready.⟦<|im_end|>⟧",
        "The model ends with <|im_end|> tokens.",
        "It is ready.⟦</s>⟧",
        "⟦<s>⟧It is ready.",
        "It is ⟦<s>⟧ready.",
        "⟦</s>⟧ It is ready.",
        "⟦<s>⟧It is ready.⟦</s>⟧",
        " ⟦<s>⟧It is ready.⟦</s>⟧\n",
        "<s>$20</s> $15",
        "It was <s>$20</s>",
        "$<s>20</s>",
        "<s>$20</s> $15⟦<|im_end|>⟧",
        "⟦Assistant:⟧ Your bike is ready now.",
        "It is ready.\n⟦User:⟧",
        "The chat:\nUser: hi\nAssistant: hello⟦<|im_end|>⟧",
        "It is ready.\n⟦User:⟧ hi\nAssistant: nice chat",
        "The chat:\n### User: hi",
        "It is ready.\n⟦### User:⟧ hi",
    ],
)
def test_control_tokens(text):
    assert marked("control_token", text) == text


@pytest.mark.parametrize(
    "text",
    [
        "⟦(no reply)⟧",
        f"⟦{'(no reply)':60}⟧",
        "All is well. ⟦NO_REPLY⟧",
        "<p>All is well. ⟦NO_REPLY⟧</p>",
        "All is well.\n⟦[SILENT]⟧",
        "All is well.\n⟦TERMINATE⟧",
        "If all is well I answer NO_REPLY",
    ],
)
def test_silence_tokens(text):
    assert marked("silence_token", text) == text


@pytest.mark.parametrize(
    "text",
    [
        "See you at the caf⟦=C3=A9⟧.",
        'It shows as "=C3=A9" there.',
        "<p>We ⟦don?t⟧ know.</p>",
        "Hello ⟦=?utf-8?Q?Ana?=⟧",
        "Ready?come by.",
        "M⟦?⟧ller and J⟦?⟧rg",
        "We ⟦don?t⟧ know M⟦?⟧ller.",
        "caf⟦=C3=A9⟧ and M⟦?⟧ller and J⟦?⟧rg",
        "caf⟦=C3=A9⟧ and ⟦=?utf-8?Q?A?=⟧ and caf⟦\ufffd⟧ and caf⟦Ã©⟧ too",
        "⟦Ã©⟧tage two",
        "It is a café.",
        "„Das ist süß“, sagte er.",
    ],
)
def test_garbled_characters(text):
    assert marked("garbled", text) == text


def test_a_subject_may_be_encoded():
    assert findings("garbled", "Hello.", subject="=?utf-8?B?QW5h?=") == []


@pytest.mark.parametrize(
    ("tool", "text"),
    [
        ("send", "Go ⟦[here](#)⟧ or to ⟦https://yourcompany.com⟧ or ⟦https://⟧"),
        ("send", 'Go ⟦<a href=" # ">⟧here</a>.'),
        ("send", 'Go ⟦<a href="#faq">⟧here</a>.'),
        ("send", "Go ⟦<a href='#faq'>⟧here</a>."),
        ("send", 'Go <a href="#faq">here</a>. <p id="faq">Yes</p>'),
        ("send", 'Go <a href="#top">here</a>.'),
        ("send", "Go [here](#faq)."),
        ("send", 'Go <a href="https://shop.example">here</a>.'),
        ("send", "Go [here](/faq)."),
        *((tool, "Go ⟦[here](/faq)⟧.") for tool in ("send_email", "send_sms", "send_slack")),
        ("send_email", "Go [here](https://shop.example)."),
        # That is a blank, which has a rule of its own.
        ("send", "Go [here](link)."),
        ("send", "Go ⟦<link|here>⟧."),
        ("send", "Go to ⟦http://localhost⟧/pay or https://shop.example now."),
        ("send", "Go to http://localhost/pay once the server is up."),
        ("send", "Go to http://localhost/pay for the API."),
        ("send", "Type `npm start` and go to http://localhost/pay now."),
    ],
)
def test_dead_links(tool, text):
    assert marked("dead_link", text, tool=tool) == text


@pytest.mark.parametrize(
    ("text", "tool", "settings"),
    [
        ("12345", "send", {"max_length": 5}),
        ("12345⟦6⟧", "send", {"max_length": 5}),
        (f"12345⟦{'6' * 60}⟧7", "send", {"max_length": 5}),
        ("123⟦456⟧", "send", {"max_length": 5, "tools": {"send": {"body": "text", "max_length": 3}}}),
        ("12345⟦6⟧", "send", {"max_length": 5, "tools": {"send": {"body": "text"}}}),
        ("<b>12345⟦6⟧</b>", "send_email", {"max_length": 5}),
        ("<b>12⟦3</b>⟧", "send_sms", {"max_length": 5}),
    ],
)
def test_what_is_over_the_length_limit(text, tool, settings):
    assert marked("too_long", text, tool=tool, settings=settings) == text


def test_the_detail_gives_the_length_and_the_limit():
    assert details("too_long", "a " * 801, tool="send_sms") == [
        "the message has 1,602 characters, and the limit is 1,600"
    ]
