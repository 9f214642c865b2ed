import re

import pytest
from projects import SETTINGS, run
from scripted_model import disapproves

TWO = "[Phone] We have 40 flavours. Call today."


def cases(project):
    return sorted((project.folder / "suites").rglob("*.toml"))


def allowing(project, line):
    project.settings(SETTINGS.replace("fixed =", f"{line}\nfixed ="))


@pytest.mark.parametrize("number", [1, 2])
def test_the_case_fails_until_the_suggested_mend_is_made_whatever_else_is_found(project, number):
    project.grade(run("r", TWO))
    said = project.ok("false-alarm", "r", number, "--case").out
    assert project("suites", "--own").status == 1
    allowing(project, re.search(r'allow = \[".*?"\]', said)[0])
    assert project("suites", "--own").status == 0


def test_of_two_findings_with_the_same_words_the_case_is_about_the_marked_one(project):
    project.grade(run("r", "We have 40 flavours, and 40 people called."))
    project.ok("false-alarm", "r", 1, "--case")
    allowing(project, 'allow = ["40 people"]')
    assert project("suites", "--own").status == 1
    allowing(project, 'allow = ["40 flavours"]')
    assert project("suites", "--own").status == 0


def test_a_case_is_not_written_twice_though_it_was_moved(project):
    project.grade(run("r", TWO))
    project.ok("false-alarm", "r", 1, "--case")
    moved = cases(project)[0].rename(project.folder / "suites" / "mine.toml")
    assert f"already in {moved}" in project.ok("false-alarm", "r", 1, "--case").out
    assert f"still in {moved}" in project.ok("false-alarm", "r", "--undo").err
    assert cases(project) == [moved]


@pytest.mark.parametrize(
    "text", ['"""\n[[case]]\nname = "x"', "''' \\ \r\n\t\0\x1b\x7f", "\ud800 é 😀 \u2028"]
)
def test_any_text_stays_text(project, text):
    project.grade(run("../r", f"[Phone] {text} Call today.", tags={"note": None}))
    project.ok("false-alarm", "../r", 1, "--case", "--reason", text)
    outcome = project("suites", "--own")
    assert (outcome.status, "0 passed, 1 failed" in outcome.out, "not_found" in outcome.out) == (
        1,
        True,
        True,
    )
    allowing(project, 'allow = ["[Phone]"]')
    assert project("suites", "--own").status == 0


def test_a_fault_of_the_run_makes_a_case_too(project):
    project.grade(run("r", due=False))
    said = project.ok("false-alarm", "r", "--case").out
    assert project("suites", "--own").status == 1
    allowing(project, re.search(r"checks = \{.*\}", said)[0])
    assert project("suites", "--own").status == 0


def test_a_misjudged_criterion_fails_until_it_is_reworded_and_asks_no_model(project, judge):
    judge.script = disapproves
    project.grade(run("r"), live=True)
    project.ok("false-alarm", "r", "--case")
    asked = len(judge.requests)
    assert project("suites", "--own").status == 1
    project.settings(SETTINGS.replace("should do next", "could do"), judge.section("judge"))
    assert (project("suites", "--own").status, len(judge.requests)) == (0, asked)


def test_a_case_that_passes_already_says_so(project):
    project.grade(run("r", TWO))
    allowing(project, 'allow = ["[Phone]"]')
    assert "It passes already" in project.ok("false-alarm", "r", 1, "--case").out


def test_a_run_too_large_for_a_suite_keeps_its_mark_and_writes_no_file(project):
    project.grade(run("r", TWO, input="word " * 210_000))
    outcome = project("false-alarm", "r", 1, "--case")
    assert (outcome.status, "over a suite's limit" in outcome.err, cases(project)) == (1, True, [])
    assert len(project.ok("false-alarm", "--json").rows) == 1


def test_a_folder_that_cannot_be_made_is_named(project):
    project.grade(run("r", TWO))
    project.write("suites/false-alarms", "a file")
    outcome = project("false-alarm", "r", 1, "--case")
    assert (outcome.status, "false-alarms: the case cannot be written" in outcome.err) == (2, True)


def test_a_misspelt_check_is_an_error_because_the_case_could_never_fail(project):
    project.write("suites/a.toml", '[[case]]\nname = "a"\nwhy = "b"\ntext = "Hi."\nnot_found.check = "blnak"')
    outcome = project("suites", "--own")
    assert (outcome.status, 'Did you mean "blank"' in outcome.err) == (2, True)
