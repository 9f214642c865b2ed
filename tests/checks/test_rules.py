import pytest

from gradeloop.checks.rules import RULES


def faults(text):
    return [(check, text[start:end]) for check, rule in RULES.items() for start, end in rule.find(text)]


@pytest.mark.parametrize(
    ("text", "check", "quote"),
    [
        ("", "empty", ""),
        (" \n", "empty", " \n"),
        ("Hi [name],", "blank", "[name]"),
        ("[Your Name]: thanks", "blank", "[Your Name]"),
        ("Hi {first_name},", "blank", "{first_name}"),
        ("Hi {{ user.name }},", "blank", "{{ user.name }}"),
        ("[Book now]({link})", "blank", "{link}"),
        ("Hi None, welcome.", "leaked_value", "None"),
        ("You owe $NaN.", "leaked_value", "NaN"),
        ("See you on undefined.", "leaked_value", "undefined"),
        ("Owner: null", "leaked_value", "null"),
        ("From [object Object]", "leaked_value", "[object Object]"),
        (r"Hi Ana,\n\nWelcome.", "escapes", r"\n\n"),
        (r"Plan A:\nCall us.", "escapes", r"\n"),
        (r"Caf\u00e9", "escapes", r"\u00e9"),
    ],
)
def test_a_fault_is_found_once_with_its_exact_words(text, check, quote):
    assert faults(text) == [(check, quote)]


@pytest.mark.parametrize(
    "text",
    [
        "See [our prices](https://example.com/prices).",
        "See [our prices][list].\n\n[list]: https://example.com/prices",
        "See [https://example.com], [www.example.de] or [example.com/help].",
        "Open https://example.com/{id}/null?tags[name]=a",
    ],
)
def test_a_link_is_never_a_fault(text):
    assert faults(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "None of them came. None were late.",
        "The contract is null and void.",
        "Hi Nan,\n\nIt was annulled [1].\n- [x] done",
        r"It is in C:\temp\new.",
    ],
)
def test_ordinary_writing_is_no_fault(text):
    assert faults(text) == []


def test_two_blanks_side_by_side_are_not_a_link():
    assert faults("[first][last]") == [("blank", "[first]"), ("blank", "[last]")]
