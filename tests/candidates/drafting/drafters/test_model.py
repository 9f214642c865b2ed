import pytest
from drafts import BAD, GOOD, asked_for, drafts, fenced, stored_drafts
from projects import INSTRUCTIONS, SETTINGS, failures

LONGER = f"{INSTRUCTIONS}Leave a gap for a name.\r\nKeep to a warm tone, as a neighbour would.\r\n"


@pytest.fixture
def drafter(project, model):
    project.settings(
        SETTINGS, model.section("drafter"), "[assistants.weekly.drafting]\nstock_remedies = false"
    )
    project.set_instructions(LONGER)
    project.grade(*failures(3))
    return model


def test_the_schema_lists_the_numbers_that_the_prompt_shows_and_each_try_asks_in_another_way(
    project, drafter
):
    drafter.script = drafts(BAD)
    project("draft", "--live")

    first, second, third = asked_for(drafter)
    assert "4. Leave a gap for a name." in fenced(first, "instructions")[0]
    assert first.schema["properties"]["after"]["enum"] == [1, 2, 3, 4, 5]
    assert third.schema["properties"]["number"]["enum"] == [1, 2, 3, 4, 5]
    assert len({request.text.splitlines()[-2] for request in (first, second, third)}) == 3


@pytest.mark.parametrize(
    ("sentence", "line"), [("4. Give the name", "Give the name.\r\n"), ("写出名字", "写出名字\r\n"), ("", "")]
)
def test_a_model_replaces_or_removes_a_sentence_by_its_number(project, drafter, sentence, line):
    drafter.script = drafts(BAD, BAD, {"number": "4", "rule": sentence})
    project.ok("draft", "--live")

    draft = stored_drafts(project)[-1]
    assert draft.text == LONGER.replace("Leave a gap for a name.\r\n", line)
    assert [(edit.find, edit.replace) for edit in draft.edits] == [("Leave a gap for a name.", line.strip())]


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ({"rule": GOOD, "after": 6}, "names no listed sentence"),
        ({"rule": GOOD, "after": True}, "names no listed sentence"),
        ({"rule": None}, "has no rule"),
        (" ", "is empty"),
        ("leave a gap for a name", "have that sentence already"),
        ("All is well at the bad desk", "copied from a message"),
        ("Be kind. " * 100, "over 600 characters"),
    ],
)
def test_a_reply_that_is_no_edit_uses_a_try_and_is_on_record(project, drafter, reply, why):
    drafter.script = drafts(reply, GOOD)
    project.ok("draft", "--live")

    [candidate] = project.candidates()
    assert [attempt["outcome"] for attempt in candidate["attempts"]] == ["malformed", "chosen"]
    assert why in candidate["attempts"][0]["detail"]
