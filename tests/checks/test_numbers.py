import pytest

from gradeloop.checks.numbers.check import check_numbers
from gradeloop.core.results import Message
from gradeloop.core.runs import Run
from gradeloop.core.settings import AssistantSettings


def notes(text, numbers="facts", **run):
    settings = AssistantSettings(numbers=numbers, tools={"send": {"body": "body"}})
    return list(check_numbers(Run(id="r", assistant="a", **run), [Message("send", (), text)], settings))


def statuses(text, **run):
    return [note.status for note in notes(text, **run)]


@pytest.mark.parametrize(
    ("text", "facts", "place"),
    [
        ("9.", {"booked": 9}, "facts.booked"),
        ("$1,200.50", {"weeks": [{"sales": 1200.5}]}, "facts.weeks[0].sales"),
        ("1200", {"note": "We took 1,200 calls"}, "in the text of facts.note"),
        ("200", {"raw": "[100,200]"}, "facts.raw[1]"),
        ("down 3", {"change": -3}, "facts.change"),
        ("0 calls", 0, "facts"),
    ],
)
def test_a_number_is_matched_by_value_and_names_its_fact(text, facts, place):
    assert [(note.status, note.detail) for note in notes(text, facts=facts)] == [("counted", place)]


@pytest.mark.parametrize("fact", [41, 2.5, True, "1,000", "https://example.com/1", float("nan")])
def test_a_lookalike_does_not_count(fact):
    assert statuses("1 call", facts={"fact": fact}) == ["not_counted"]


def test_a_number_in_a_link_is_set_aside_and_one_in_its_label_is_checked():
    assert statuses("[12 calls](https://example.com/77)", facts=[9]) == ["not_counted", "set_aside"]


@pytest.mark.parametrize("run", [{}, {"facts": {}}, {"numbers": "tools"}, {"facts": [9], "numbers": "off"}])
def test_with_nothing_to_compare_with_numbers_are_unchecked(run):
    assert statuses("12 calls", **run) == ["unchecked"]


def test_tools_adds_what_the_assistant_was_told_and_never_what_it_said():
    run = {
        "facts": [1],
        "input": "2",
        "turns": [{"role": "user", "text": "3"}, {"role": "assistant", "text": "5"}],
        "calls": [{"tool": "count", "arguments": {"n": 6}, "result": 4}, {"tool": "send", "result": "7"}],
        "reply": "8",
    }
    text = "1 2 3 4 5 6 7 8"
    assert statuses(text, numbers="tools", **run) == ["counted"] * 4 + ["not_counted"] * 4
    assert statuses(text, **run) == ["counted"] + ["not_counted"] * 7
