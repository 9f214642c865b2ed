import pytest
from marked_texts import marked, rows

CALL = '{"name": "get_order", "arguments": {}}'
FOUND = '{⟦"name": "get_order", "arguments"⟧: {}}'


@pytest.mark.parametrize(
    ("text", "options"),
    rows(
        "⟦<tool_call>⟧x</tool_call>",
        "⟦[TOOL_CALLS]⟧ and <tool_call>",
        "The API takes <tool_call> first.",
        "⟦<tool_call>⟧ and the API",
        ("<tool_call>", {"asked": "What does the API take?"}),
        f"One moment.\n```json\n{FOUND}\n```",
        f"```\nx = 1\n```\nWith the API, one moment.\n```json\n{CALL}\n```",
        f"A call looks like this:\n```\n{CALL}\n```",
        f"A call looks like this: {FOUND}",
        f"Such as this one:\n```\n{CALL}\n```",
        f"Such as this is:\n```\n{CALL}\n```",
        f"Such as this I:\n```\n{FOUND}\n```",
        "You wrote:\n> what is <tool_call> for",
        'It said "<tool_call>" and ⟦[TOOL_CALLS]⟧',
        # Functions.
        "We ran get_order(7) for you.",
        ("We ran ⟦get_order⟧(7) for you.", {"tools": ["get_order"]}),
        ("We ran ⟦get_order⟧(7) for you.", {"calls": [{"tool": "get_order"}]}),
        ("We ran ⟦get_order⟧(7) for you.", {"settings": {"tools": {"get_order": {"body": "text"}}}}),
        ("We ran get_order(7) on the database.", {"tools": ["get_order"]}),
        "Done. ⟦get_order⟧(id=7)",
        'Done. ⟦get_order⟧{"id": 7}',
        "Done. get_order(7)",
        "We ran get_order(id=7) for you.",
        "One moment: `get_order(id=7)`",
        "`⟦get_order⟧(id=7)`",
    ),
)
def test_the_first_call_that_is_no_sample_is_marked(text, options):
    assert marked("tool_call_text", text, **options) == text
