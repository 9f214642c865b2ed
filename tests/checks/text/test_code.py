import pytest
from marked_texts import unmarked, with_marks

from gradeloop.checks.text.code import code, is_code, unfenced_code

SENTENCE = "Your bike is ready."
MARKUP = "```\n<p>One</p>\n```"
LONG_MARKUP = f"```\n<p>{'One ' * 30}</p>\n```"


@pytest.mark.parametrize(
    "text",
    [
        "Type ⟦`ls`⟧ or ⟦``a`b``⟧ now.",
        "It costs ` $12 ` now.",
        f"Say `{SENTENCE}` now.",
        "Hi `Ana`, welcome.",
        "Code: `ABC`",
        "The variable: ⟦`ABC`⟧",
        "Then: ⟦`git pull`⟧",
        "⟦~~~\nx = 1\n~~~⟧",
        "~~~\nTea\n~~~",
        "⟦~~~ruby\nputs one\n~~~⟧",
        "⟦```ruby\nputs one\n```⟧",
        "```TEXT\nputs one\n```",
        "```\nputs one\n```",
        f"⟦```ruby\nputs one\n{SENTENCE}\n```⟧",
        f"```ruby\nputs one\n{SENTENCE}\n\n{SENTENCE}\n```",
        "⟦```\nx = 1\n\n\nTea\n```⟧",
        "```\nx = 1\nTea\nMilk\n```",
        "```\nYou can call(me) any day.\n```",
        "```ruby\nHi Ana,\nputs one\n```",
        "```ruby\n<b>Hi Ana,\nputs one\n```",
        "```\nTea <br>\nMilk\nand a good deal more\n```",
        # Markup is the message itself, unless there is more around it than a short remark.
        f"{'a' * (len(MARKUP) - 1)}\n{MARKUP}",
        f"{'a' * len(MARKUP)}\n⟦{MARKUP}⟧",
        f"{'a' * 79}\n{LONG_MARKUP}",
        f"{'a' * 80}\n⟦{LONG_MARKUP}⟧",
        "⟦```\nx = 1 </ 2;\n```⟧",
        "⟦```\nList<T> x;\n```⟧",
    ],
)
def test_what_stands_between_the_marks_decides(text):
    assert with_marks(unmarked(text), code(unmarked(text))) == text


@pytest.mark.parametrize(
    "text",
    [
        "⟦const a = 1⟧",
        "⟦print('a')⟧",
        "⟦\\begin{table}⟧",
        "⟦SELECT a FROM b⟧",
        "total = 12",
        "Try this\n⟦total = 12\nprint('a')\n\n  done⟧\n\nThat is all",
        "Try\n⟦print('a')⟧\nor else\n⟦print('b')⟧\nGood\ntotal = 12",
        f"⟦print('a')⟧\n  {SENTENCE}",
        "total = 12\nThat is all",
    ],
)
def test_lines_with_no_fence_need_one_that_only_a_program_has(text):
    assert with_marks(unmarked(text), unfenced_code(unmarked(text))) == text


@pytest.mark.parametrize(
    ("before", "content", "expected"),
    [
        ("Type ", "ls", True),
        ("Hi ", "Ana", False),
        ("", "\nTea\n", True),
        ("", "Tea\nMilk", False),
        ("", "x = 1\ny = 2", True),
        ("", "<p>Tea</p>\n<p>Milk</p>", True),
    ],
)
def test_an_element_is_read_as_inline_code_or_as_a_block(before, content, expected):
    assert is_code(f"{before}{content} now", len(before), len(before + content)) is expected
