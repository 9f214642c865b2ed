import pytest
from projects import SETTINGS, days_ago, failures, run, varied
from scripted_model import disapproves

BLANKS = '[notices]\nkinds = []\nfindings = ["Blank"]'


@pytest.fixture(autouse=True)
def picking_blanks(project):
    project.settings(SETTINGS, BLANKS)


def test_a_night_sums_up_the_picked_findings_of_its_new_runs(project, inbox, night):
    project.grade(*failures(3), run("other", "You had 77 calls."))
    night()
    night()
    project.grade(*failures(1, "late"))
    night()
    assert inbox.titles == ["weekly has findings in 3 new runs", "weekly has findings in 1 new run"]
    assert inbox.texts[0].splitlines()[0] == "- blank: 3 runs"
    command = inbox.texts[0].splitlines()[2].split()[2:]
    assert len(project.ok(*command, "--json").rows) == 4


def test_each_assistant_has_a_notice_of_its_own(project, inbox, night):
    project.settings(SETTINGS, SETTINGS.replace("weekly", "daily"), BLANKS)
    project.grade(*failures(2), *failures(1, "day", assistant="daily"))
    night()
    assert sorted(inbox.titles) == ["daily has findings in 1 new run", "weekly has findings in 2 new runs"]


def test_the_first_night_on_an_old_store_leaves_out_its_history(project, inbox, night):
    project.grade(*failures(1, "fresh", started_at=days_ago(1)), *failures(30, started_at=days_ago(9)))
    night()
    assert inbox.titles == ["weekly has findings in 1 new run"]


def test_a_run_that_is_graded_again_is_not_new(project, inbox, night):
    project.grade(*failures(2))
    night()
    rule = "[assistants.weekly.rules.desks]\npattern = 'desk'"
    project.settings(SETTINGS, rule, BLANKS)
    assert len(project.grade()["bad0"]["findings"]) == 2
    night()
    assert len(inbox.requests) == 1


def test_what_a_destination_missed_is_added_to_its_next_sum(project, inbox, other, night, monkeypatch):
    monkeypatch.setenv("GRADELOOP_NOTICE_URLS", f"{inbox.url} {other.url}")
    other.statuses = [503]
    for prefix in ("first", "second"):
        project.grade(*failures(2, prefix))
        night()
    assert inbox.titles == ["weekly has findings in 2 new runs"] * 2
    assert other.titles == ["weekly has findings in 4 new runs"]


def test_own_rules_count_even_when_they_only_warn(project, inbox, night):
    rule = "[assistants.weekly.rules.desks]\npattern = 'desk'\n[assistants.weekly.checks]\ndesks = 'warn'"
    project.settings(SETTINGS, rule, '[notices]\nfindings = "desks"')
    project.grade(*varied(2))
    night()
    assert inbox.texts[0].startswith("- desks (warn): 2 runs")


def test_a_run_that_the_judge_fails_a_night_later_is_told_then(project, model, inbox, night):
    project.settings(SETTINGS, model.section("judge"), '[notices]\nkinds = []\nfindings = "fail"')
    model.script = disapproves
    project.grade(*varied(2))
    night()
    project.grade(live=True)
    night()
    [text] = inbox.texts
    assert text.startswith("- failed by the judge: 2 runs")


@pytest.mark.parametrize("asked", [False, True])
def test_ids_and_quotes_are_sent_only_when_asked_for(project, inbox, night, asked):
    project.settings(SETTINGS, BLANKS, f"recorded_text = {str(asked).lower()}")
    project.grade(*failures(5, "Quillfeather"))
    night()
    [text] = inbox.texts
    assert (text.count("Quillfeather"), text.count("[name]")) == (3 * asked, 3 * asked)
    assert "example" not in text


def test_a_misspelt_check_is_refused_with_the_nearest(project):
    project.settings(SETTINGS, '[notices]\nfindings = ["number"]')
    refusal = project("notices")
    assert refusal.status == 2
    assert 'notices.findings has "number", which is not a check; the nearest is "numbers".' in refusal.err
