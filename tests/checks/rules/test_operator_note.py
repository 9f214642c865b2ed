import pytest
from marked_texts import details, marked, rows

LETTER = "Hi Ana,\nYour bike is ready.\nBest,\nSam"
SMS = {"tool": "send_sms", "to": ("+15550100100",)}
CUSTOMER = {**SMS, "facts": {"customer": {"name": "Ana Ruiz", "phone": "+15550100100"}}}
COLLEAGUE = {**SMS, "facts": {"manager": {"name": "Ben Cole", "phone": "+15550100100"}}}


@pytest.mark.parametrize(
    ("text", "options"),
    rows(
        LETTER,
        f"⟦Here is a reminder:⟧\n{LETTER}",
        f"⟦Sure!⟧\n{LETTER}",
        f"⟦Got it!⟧\n{LETTER}",
        f"Here is what Ben SENT:\n{LETTER}",
        "Sure!\nYour bike is ready.",
        "⟦Here is the message:⟧\nYour bike is ready now.",
        "Here is the message: your bike is ready now.",
        "Here is the plan:\nYour bike is ready now.",
        "⟦Here is a friendly email:⟧ your bike is ready.",
        "⟦Sure, here is the draft⟧. Your bike is ready.",
        "Here is the draft. Your bike is ready.",
        "⟦Subject: Your bike⟧\n\nIt is ready.",
        "To: Ana\n⟦Subject: Your bike⟧\n\nIt is ready.",
        "<p>⟦Subject: Your bike⟧</p><p>It is ready.</p>",
        # Versions.
        "Option 1 (formal)\nIt is ready.\n⟦Option 2 (casual⟧)\nCome by.\nOption 3 (polite)\nDo come.",
        "Formal version:\nIt is ready.\n⟦Casual version⟧:\nCome by.",
        "Option 1:\nHi Ana, it is ready.\n⟦Option 2⟧:\nHello Ana, come by.",
        "Option 1 (formal)\nIt is ready.\nOption 2\nCome by.",
        "Option 1 (direct)\nBy air.\nOption 2 (short)\nBy rail.",
        "Option 1 (direct)\nIt is ready.\n⟦Option 2 (casual⟧)\nCome by.",
        # A note after the end.
        f"{LETTER}\n\nShall I ⟦make it shorter⟧?",
        f"{LETTER}\n\n⟦Feel free to adjust⟧ it.",
        f"{LETTER}\n\nP.S. Feel free to adjust it.",
        f"{LETTER}\n\nP.S. Bring a lock.\n⟦Feel free to adjust⟧ it.",
        f"{LETTER}\n\nShall I ⟦make it shorter⟧?\nOr make it warmer?",
        f"Hi Ana,\n{'It is ready. ' * 80}\nBest,\nSam\n\n⟦Feel free to adjust⟧ it.",
        f"{LETTER}\n\nFeel free to adjust it.\n{'It is ready. ' * 80}",
        "Hi Ana,\nIt is ready.\n---\n⟦Feel free to adjust⟧ it.",
        "The seat is high.\n---\nFeel free to adjust it.",
        "It is ready.\nBest,\nSam\n⟦Feel free to adjust⟧ it.",
        "It is ready.\n---\nShall I ⟦make it shorter⟧?\nJust say.",
        "It is ready.\nShall I ⟦make it shorter⟧?\n",
        "It is ready. (Shall I ⟦make it shorter⟧?)",
        "Shall I make it shorter?",
        "Hello.\nShall I make it shorter?\nThe hem is long.",
        "Hello (Ana). Shall I make it shorter? The hem is long (a bit).",
        "The essay is fine.\nShall I make it shorter?",
        "It is ready.\nShall I ⟦make it shorter⟧, like the draft?",
        # Asides.
        "It is ready. ⟦Note to operator⟧: check the date.",
        "It is ready! ⟦Note to operator⟧: check the date.",
        "Is it ready? ⟦Note to operator⟧: check the date.",
        "It is ready ⟦(note to self⟧: check the date).",
        "⟦Subject: Your bike⟧\n\nIt is ready. Note to operator: check the date.",
        "I see no date in ⟦the facts provided⟧.",
        "No date is in ⟦the facts I was given⟧.",
        "I see a date in the facts provided.",
        "There is no date in the facts provided.",
        "I am not sure. The date is in the facts provided.",
        ("I see no date in the facts provided.", {"asked": "When is it?"}),
        ("It is ready. ⟦Note to operator⟧: check the date.", {"asked": "When is it?"}),
        ("⟦I drafted the SMS⟧ for Ana.", CUSTOMER),
        ("Shall I ⟦send it to the customer⟧?", CUSTOMER),
        ("I drafted the SMS for Ana.", COLLEAGUE),
        ("I drafted the SMS for Ana.", SMS),
        ("I drafted the SMS for Ana.", {**CUSTOMER, "tool": "send_slack"}),
        ("⟦Subject: Your bike⟧\n\nI drafted the SMS for Ana.", CUSTOMER),
        # Whoever asks for a piece of writing is its operator, unless a program sends it on.
        (f"Here is a reminder:\n{LETTER}", {"asked": "Write to Ana."}),
        (f"⟦Here is a reminder:⟧\n{LETTER}", {"asked": "Is it ready?"}),
        (f"⟦Here is a reminder:⟧\n{LETTER}", {"asked": "Write to Ana.", "settings": {"channel": "sms"}}),
    ),
)
def test_words_for_the_operator_are_marked(text, options):
    assert marked("operator_note", text, **options) == text


ASIDE = "words for whoever asked for the message, and not for its reader"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            f"Sure!\n{LETTER}\nShall I make it shorter?",
            ["a preamble that hands the message over as a draft", "a note about the message, after its end"],
        ),
        ("Subject: Your bike\n\nIt is ready.", ["a subject line in the body"]),
        ("Formal version:\nIt is ready.\nCasual version:\nCome by.", ["several versions to choose from"]),
        ("Note to operator: check the date.", [ASIDE]),
        ("I drafted the SMS for Ana.", [ASIDE]),
    ],
)
def test_each_kind_has_its_detail(text, expected):
    assert details("operator_note", text, **CUSTOMER) == expected
