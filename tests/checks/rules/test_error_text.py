import pytest
from marked_texts import marked, rows

SLACK = {"tool": "send_slack"}


@pytest.mark.parametrize(
    ("text", "options"),
    rows(
        "⟦KeyError⟧: x and rate_limit_error",
        "⟦rate_limit_error⟧ and KeyError: x",
        "<p>⟦KeyError⟧: x</p>",
        "⟦Error: no slot⟧",
        ("Error: no slot", SLACK),
        "Error: no slot, ⟦KeyError⟧: x",
        "You wrote:\n> it broke with KeyError: x",
        "Noted.\n> KeyError: x",
        ("KeyError: x", {"asked": "What is a keyerror?"}),
        ("⟦KeyError⟧: x", {"asked": "Is it ready?"}),
        "KeyError: x means a lost key.",
        f"⟦KeyError⟧: x{' ' * 293}means a lost key.",
        f"KeyError: x{' ' * 292}means a lost key.",
        "If you see KeyError: x",
        "If so ⟦KeyError⟧: x",
        "If 1 2 ⟦KeyError⟧: x",
        "If a b KeyError: x",
        f"If a b{' ' * 294}KeyError: x",
        f"If a b{' ' * 295}⟦KeyError⟧: x",
        "Your order is ⟦KeyError⟧: x",
        "The run gave `KeyError: x` today.",
        'The run gave "KeyError: x" today.',
        ("The run gave KeyError: x", SLACK),
        ("The run gave ⟦rate_limit_error⟧", SLACK),
    ),
)
def test_the_first_error_is_marked_unless_the_message_presents_it(text, options):
    assert marked("error_text", text, **options) == text
