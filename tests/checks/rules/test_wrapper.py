import pytest
from marked_texts import findings, marked

HELLO = "Hi Ana, your bike is ready now."
DATA = "the message is wrapped in a program's data"
TAG = "the message is wrapped in a tag"
FENCE = "the message is wrapped in a code fence"


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        (f'⟦{{"text":⟧ "{HELLO}"}}', DATA),
        (f'⟦{{"text":⟧ "{HELLO}', DATA),
        (f'```json\n⟦{{"text":⟧ "{HELLO}"}}\n```', DATA),
        (' ```json\n{"size": 2}\n```\nThat is all that it takes.', None),
        (f'Sure. ⟦{{"text": "⟧{HELLO}"}}', DATA),
        (f'The API gives {{"text": "{HELLO}"}}', None),
        (f'{HELLO}⟦"}}⟧', "the message ends with what is left of a JSON wrapper"),
        ('Write {"a": "b"}', None),
        (f"⟦<reply>⟧{HELLO}</reply>\n", TAG),
        (f"⟦<![CDATA[⟧{HELLO}]]>", TAG),
        (f"<reply>{HELLO}</answer>", None),
        (f"⟦```⟧\n{HELLO}\n```\n", FENCE),
        (f"⟦```⟧\n{HELLO}", FENCE),
        (f"```\n{HELLO}\n```\nSend that.", None),
        (f"```\n{HELLO}\n```\nOr\n```\n{HELLO}\n```", None),
        ("```\nTea 2\nMilk 3\n```", None),
        ("\n```python\nx = 1  # we set it once.\ny = 2\n```", None),
        (f'⟦"Hi⟧{HELLO[2:]}"', "the message is wrapped in quotation marks"),
    ],
)
def test_the_opening_of_a_wrapper_is_marked_and_named(text, detail):
    assert marked("wrapper", text) == text
    assert [finding.detail for finding in findings("wrapper", text)] == ([detail] if detail else [])


@pytest.mark.parametrize(("text", "is_warning"), [(f'"{HELLO}"', True), (f"<sms>{HELLO}</sms>", False)])
def test_quotation_marks_are_only_warned_of(text, is_warning):
    assert [finding.warning for finding in findings("wrapper", text)] == [is_warning]


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"asked": "Give it as JSON."}, 0),
        ({"asked": "Is it ready?"}, 1),
        ({"settings": {"tools": {"send": {"body": "blocks"}}}}, 0),
        ({"settings": {"tools": {"send": {"body": "text"}}}}, 1),
    ],
)
def test_a_reader_or_a_tool_may_want_data(options, count):
    assert len(findings("wrapper", '{"size": 2}', **options)) == count
