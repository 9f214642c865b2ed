import re
import shutil

import pytest

from gradeloop.suites import built_in


@pytest.fixture
def rewrite(tmp_path, monkeypatch):
    """Replaces one suite's file, in a copy of the built-in cases."""
    folder = shutil.copytree(built_in.FOLDER, tmp_path / "cases")
    monkeypatch.setattr(built_in, "FOLDER", folder)
    return lambda name, text: (folder / f"{name}.toml").write_text(text)


def test_the_built_in_suites_pass_without_settings_and_leave_the_users_store_alone(project, monkeypatch):
    (project.folder / "gradeloop.toml").unlink()
    monkeypatch.setenv("GRADELOOP_DATABASE_URL", f"sqlite:///{project.folder / 'users.db'}")

    *suites, total = project.ok("suites").out.splitlines()

    assert [line.split()[0] for line in suites] == list(built_in.KINDS)
    assert total == f"{sum(int(line.split()[1]) for line in suites)} passed, 0 failed"
    assert list(project.folder.iterdir()) == []


def test_no_two_built_in_cases_differ_only_in_name():
    cases = [case for suite in built_in.built_in_suites() for case in suite.cases]
    assert len({repr(case.model_copy(update={"name": "", "why": ""})) for case in cases}) == len(cases)


def test_named_suites_run_once_each(project):
    lines = project.ok("suites", "Numbers", "rules", "numbers").out.splitlines()
    assert [line.split()[0] for line in lines[:-1]] == ["numbers", "rules"]


def test_an_unknown_suite_is_answered_with_the_nearest(project):
    outcome = project("suites", "rule")
    assert (outcome.status, outcome.out) == (2, "")
    assert 'Did you mean "rules"?' in outcome.err


def test_a_wrong_expectation_fails_and_is_explained(project, rewrite):
    rewrite(
        "rules",
        """case = [
            { name = "wrong", why = "It shows a failure.", text = "Hi [name].", expect = [] },
            { name = "right", why = "It still runs.", text = "Hi Ana.", expect = [] },
        ]""",
    )

    outcome = project("suites", "rules")

    assert outcome.status == 1
    assert outcome.out.splitlines() == [
        "rules  1 passed, 1 failed",
        f"  FAILED {built_in.FOLDER / 'rules.toml'}: wrong",
        "    why: It shows a failure.",
        "    expect:",
        "      expected []",
        '      actual   ["blank"]',
        "1 passed, 1 failed",
    ]


@pytest.mark.parametrize("name", built_in.KINDS)
def test_an_empty_suite_fails(project, rewrite, name):
    rewrite(name, "# Nothing yet.\n")

    outcome = project("suites", name)

    assert outcome.status == 1
    assert re.search(r"the suite is empty\n.*\n0 passed, 1 failed\n$", outcome.out, re.DOTALL)


def test_a_malformed_file_is_bad_input_and_nothing_runs(project, rewrite):
    rewrite("judge", "[[case]\n")

    outcome = project("suites")

    assert (outcome.status, outcome.out) == (2, "")
    assert "judge.toml: is not valid TOML" in outcome.err
