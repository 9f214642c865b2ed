import pytest
from marked_texts import unmarked, with_marks

from gradeloop.checks.text.quotes import earlier_mail, is_attributed, marked_quotes

HEAD = "On 3 May, Ana wrote:"
HEADER = "From: Ana\nSent: 3 May\nSubject: Bike"


@pytest.mark.parametrize(
    "text",
    [
        HEAD,
        f"Yes.\n⟦{HEAD}\nIs it ready?\n{HEAD}\nHello⟧",
        f"⟦{HEAD}\nIs it ready?⟧",
        f"Yes.\n⟦{HEAD}⟧\n> Is it ready?\nIt is.\n⟦{HEAD}\nHello⟧",
        "Yes.\n⟦-- Original message\n> Is it ready?⟧",
        f"Yes.\n⟦{HEADER}\nIs it ready?⟧",
        f"\n{HEADER}\nIt is ready.\n⟦{HEAD}\nHello⟧",
    ],
)
def test_earlier_mail_runs_to_the_end_unless_its_lines_are_marked(text):
    assert with_marks(unmarked(text), earlier_mail(unmarked(text))) == text


@pytest.mark.parametrize("text", ["a\n⟦> b\n> c⟧\nd\n⟦>e⟧", ">5 days", "a > b"])
def test_marked_lines_come_in_blocks(text):
    assert with_marks(unmarked(text), marked_quotes(unmarked(text))) == text


@pytest.mark.parametrize(
    ("above", "quotation", "expected"),
    [
        ("said:\n", "> it is late", True),
        ("I said:\n", "> it is late", False),
        ("Ana said:\n", "> {{quote}}", False),
        ("Ana said:".ljust(124), "> it is late", True),
        ("Ana said:".ljust(125), "> it is late", False),
    ],
)
def test_a_quotation_is_attributed_by_the_words_just_above(above, quotation, expected):
    assert is_attributed(f"{above}{quotation}\nSo it is.", len(above), len(above + quotation)) is expected
