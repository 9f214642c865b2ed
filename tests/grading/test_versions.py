import re

import pytest
from projects import INSTRUCTIONS, days_ago, failures, run

from gradeloop.grading import versions

SECOND = INSTRUCTIONS + "Be kind to {owner}"


def version_of(project, id):
    found = re.search(r"instructions (v\d+)", project.ok("show", id).out)
    return found and found[1]


@pytest.mark.parametrize(
    ("fields", "version"),
    [
        ({}, "v2"),
        ({"started_at": days_ago(3)}, "v1"),
        ({"instructions_version": 1}, "v1"),
        ({"instructions_version": "v1", "instructions": SECOND}, "v1"),
        ({"instructions_version": "a1b2c3", "instructions": SECOND}, "v2"),
        ({"instructions_version": 7}, None),
        ({"instructions": INSTRUCTIONS.format(owner="Dr Ana Ruiz").replace("\r\n", "\n")}, "v1"),
        ({"instructions": SECOND.format(owner="Ana"), "started_at": days_ago(3)}, "v2"),
        ({"instructions": "Write whatever you like."}, None),
    ],
)
def test_a_run_belongs_to_the_version_that_it_names_or_carries_or_started_under(project, fields, version):
    project.set_instructions()
    project.propose(SECOND)
    project.ok("promote", "c1", "--yes")
    project.grade(run("r", **fields))
    assert version_of(project, "r") == version


def test_text_that_matches_no_version_is_reported_and_drafts_nothing_until_it_is_one(project):
    project.set_instructions()
    project.grade(*failures(3, instructions=SECOND))
    assert "in 3 runs, the instructions match no version" in project.ok("report").out
    assert project("draft").status == 1

    project.propose(SECOND)
    project.ok("promote", "c1", "--yes")

    assert "match no version" not in project.ok("report").out
    project.ok("draft")


def test_runs_graded_before_the_first_version_belong_to_it(project):
    project.grade(run("r"))
    project.set_instructions()
    assert version_of(project, "r") == "v1"


def test_a_later_version_that_fits_better_takes_a_run_from_an_open_ended_template(project):
    first = INSTRUCTIONS + "{context}"
    project.set_instructions(first)
    project.grade(run("r", instructions=INSTRUCTIONS.format(owner="Ana") + "A calm week. Be kind."))
    assert version_of(project, "r") == "v1"

    project.propose(first + " Be kind.")
    project.ok("promote", "c1", "--yes")
    assert version_of(project, "r") == "v2"


def test_the_report_names_the_active_version_before_any_run_has_used_it(project):
    project.set_instructions()
    project.grade(run("r"))
    project.propose(SECOND)
    project.ok("promote", "c1", "--yes")
    assert re.search(r"v2 \(active\) +none checked", project.ok("report").out)


def test_a_version_that_claims_a_late_run_is_compared_with_all(project, monkeypatch):
    monkeypatch.setattr(versions, "RUNS_TRIED_ON_A_NEW_VERSION", 1)
    text = INSTRUCTIONS.format(owner="Ana") + "A calm week. Be kind."
    project.set_instructions(INSTRUCTIONS + "{context}")
    project.grade(*(run(f"r{n}", instructions=text, started_at=days_ago(n)) for n in range(3)))
    project.propose(INSTRUCTIONS + "{context} Be kind.")
    project.ok("promote", "c1", "--yes")
    assert {row["version"] for row in project.results().values()} == {"v2"}


def test_a_version_that_claims_no_late_run_still_takes_old_runs_that_had_none(project, monkeypatch):
    monkeypatch.setattr(versions, "RUNS_TRIED_ON_A_NEW_VERSION", 1)
    project.set_instructions()
    project.grade(run("late"), run("old", instructions_version="v2", started_at=days_ago(9)))
    project.propose(SECOND)
    project.ok("promote", "c1", "--yes")
    assert {id: row["version"] for id, row in project.results().items()} == {"late": "v1", "old": "v2"}
