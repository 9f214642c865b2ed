import pytest
from drafts import GOOD, asked_for, drafts, fenced, statuses
from projects import INSTRUCTIONS, SETTINGS, failures
from scripted_model import completion, error

from gradeloop.candidates.drafting.drafters.stock import REMEDIES

RULE, CLASH = "Never mention a salary.", "Give pay details when asked."
BASE = f"{RULE}\r\n{INSTRUCTIONS}"
WARNING = f'"{CLASH}" contradicts "{RULE}"'


@pytest.fixture
def drafter(project, model):
    project.settings(SETTINGS, model.section("drafter"))
    project.set_instructions(BASE)
    project.grade(*failures(3))
    model.script = drafts(CLASH, GOOD, contradicting={CLASH: 1})
    return model


def test_a_models_draft_that_contradicts_a_sentence_is_set_aside_and_the_model_hears_why(project, drafter):
    project.ok("draft", "--live")
    assert statuses(project) == ["refused", "pending"]
    assert WARNING in project.ok("diff", "c1").out
    assert WARNING in fenced(asked_for(drafter)[1], "reason")[0]
    assert asked_for(drafter, "contradicts")[0].schema["properties"]["contradicts"]["enum"] == [0, 1, 2, 3, 4]
    assert project.candidates()[1]["contradictions"] == []


def test_a_pair_that_the_model_finds_compatible_on_a_second_look_is_no_contradiction(project, drafter):
    script = drafter.script
    drafter.script = lambda request: (
        completion({"rules": "compatible"}) if request.fields == ["rules"] else script(request)
    )
    project.ok("draft", "--live")
    assert statuses(project) == ["pending"]


def test_a_stock_remedy_that_contradicts_a_sentence_is_flagged_for_the_reviewer(project, drafter):
    added = REMEDIES["blank"].split(". ")[0] + "."
    drafter.script = drafts(GOOD, contradicting={added: 1})
    project.ok("draft", "--live")
    stock = project.candidates()[1]
    assert stock["status"] == "pending"
    assert stock["contradictions"] == [{"added": added, "existing": RULE}]
    assert f'contradicts "{RULE}"' in project.ok("promote", "c2", "--yes").out


def test_a_persons_draft_is_put_to_the_model_only_with_live_and_is_flagged(project, drafter):
    assert project.propose(BASE + CLASH).status == 0
    assert drafter.requests == []
    assert project.candidates()[0]["contradictions"] is None
    assert WARNING in project.ok("propose", "weekly", "draft.txt", "--live").out
    assert WARNING in project.ok("diff", "c1").out


def test_a_model_that_is_down_holds_up_no_persons_draft_and_is_not_taken_for_a_no(project, drafter):
    drafter.script = lambda _: error(503)
    said = project.ok("propose", "weekly", project.write("draft.txt", BASE + CLASH), "--live")
    assert "No model looked for contradictions" in said.err
    assert project.candidates()[0]["contradictions"] is None
