"""Clues spare rules the texts in which they could find nothing."""

import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

import gradeloop.suites.cases
from gradeloop.checks.rules.registry import RULES
from gradeloop.checks.runner import check_run
from gradeloop.checks.text.clues import Clues
from gradeloop.records.results import Capture, Message
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings

CASES = Path(gradeloop.suites.cases.__file__).parent


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("All is well.", set()),
        ("A ValueError: NAN", {"err", "error", "NaN", "nan"}),
        ("errno", {"err", "errno"}),
        ("ПОЛЬЗОВАТЕЛЬ хочет", {"пользователь"}),
        ("\ud83d nan", {"NaN", "nan"}),
    ],
)
def test_clues_are_found_in_any_case_and_where_they_overlap(text, found):
    clues = Clues(["error", "err", "errno", "NaN", "nan", "пользователь"])
    assert clues.found_in(text) == found


@pytest.mark.parametrize("before", range(49_995, 50_001))
def test_a_clue_is_found_across_the_pieces_of_a_long_text(before):
    assert Clues(["error"]).found_in("-" * before + "error") == {"error"}


@pytest.mark.parametrize("name", [name for name, rule in RULES.items() if rule.clues])
def test_a_rule_finds_the_same_without_its_clues(name):
    cases = tomllib.loads((CASES / f"rules-{name.replace('_', '-')}.toml").read_text(encoding="utf-8"))
    messages = tuple(Message("send_sms", (), case["text"]) for case in cases["case"] if "text" in case)
    others = dict.fromkeys(RULES.keys() - {name}, "off")
    given = Run(id="r", assistant="a"), Capture(messages), AssistantSettings(numbers="off", checks=others)
    without_clues = check_run(*given, {name: replace(RULES[name], clues=frozenset())}).findings
    assert without_clues
    assert check_run(*given).findings == without_clues
