import pytest
from browsers import words_of
from projects import days_ago, name_for, run

PAGE = "/assistants/weekly/tuning"


@pytest.fixture
def marked(project):
    bodies = (f"At the {name_for(n)} desk, a quokka visit costs $35." for n in range(5))
    project.grade(*(run(f"r{n}", body, started_at=days_ago(5)) for n, body in enumerate(bodies)))
    for number in range(3):
        project.ok("false-alarm", f"r{number}")


def test_the_page_shows_what_the_command_proposed_and_what_became_of_it(project, marked, visit):
    viewer = visit("Vic", "viewer")
    assert "No suggestions have been worked out yet" in words_of(viewer.get(PAGE))
    [proposal] = project.ok("tune", "weekly", "--json").rows
    words = words_of(viewer.get(PAGE))
    assert "1 suggestion waits for a person. Worked out on" in words
    assert f"Take “{proposal['value'][0]}” as true in every run" in words
    assert proposal["evidence"] in words
    assert f"--only {proposal['id']}" in words
    assert "5 runs that it would change" in words
    project.ok("tune", "weekly", "--write")
    words = words_of(viewer.get(PAGE))
    assert "These suggestions were accepted." in words
    assert "--only" not in words


def test_a_reviewer_has_them_worked_out_and_no_setting_changes(project, marked, visit):
    ana, viewer = visit("Ana"), visit("Vic", "viewer")
    settings = (project.folder / "gradeloop.toml").read_bytes()
    assert viewer.post(PAGE, data={"csrf": viewer.csrf}).status_code == 403
    ana.submit(ana.get(PAGE), PAGE)
    assert "3 of them marked" in words_of(ana.get(PAGE))
    project.ok("false-alarm", "r3")
    assert "That leaves out 1 newer false alarm." in words_of(ana.get(PAGE))
    ana.submit(ana.get(PAGE), PAGE)
    assert "4 of them marked" in words_of(ana.get(PAGE))
    assert (project.folder / "gradeloop.toml").read_bytes() == settings


def test_with_no_runs_there_is_nothing_to_work_out(project, visit):
    ana = visit("Ana")
    assert "No run of weekly is recorded" in words_of(ana.submit(ana.get(PAGE), PAGE))


@pytest.mark.parametrize("erase", [("forget", "ana@example.com"), ("prune", "--older-than", 3)])
def test_an_erasure_takes_the_suggestions_that_quote_its_runs(project, marked, erase):
    project.ok("tune", "weekly")
    project.ok(*erase, "--yes")
    assert b"quokka" not in project.stored_bytes()
