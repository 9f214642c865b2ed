import sys

import pytest
from drafts import BAD, GOOD, OPINION, asked_for, drafts, fenced, statuses, stored_drafts
from projects import INSTRUCTIONS, SETTINGS, failures, run
from scripted_model import MODEL, Response, completion

from gradeloop.candidates.drafting.diagnoses import MAX_OPINION, open_diagnoses, read_opinion
from gradeloop.records.diagnoses import Place
from gradeloop.records.results import ModelFailure
from gradeloop.store.db.engine import open_store
from gradeloop.store.instructions import candidates as stored_candidates
from gradeloop.store.instructions import diagnoses as stored_diagnoses

PAUSED = 'Drafting on "blank" is paused for weekly'


@pytest.fixture
def drafter(project, model):
    project.settings(SETTINGS, model.section("drafter"))
    project.set_instructions()
    project.grade(*failures(3))
    model.script = drafts(BAD)
    return model


@pytest.fixture
def paused(project, drafter):
    project.ok("draft", "--live")
    drafter.requests.clear()
    drafter.script = drafts(GOOD)
    return drafter


def waiting(project):
    with open_store(project.folder) as store, store.reading() as session:
        return open_diagnoses(session, "weekly")


def calls(model):
    """How many edits and opinions were asked for."""
    return len(asked_for(model)), len(asked_for(model, "fault_in"))


def wrong_numbers():
    return [run(f"n{n}", f"Bookings rose to {n}.") for n in (12, 13, 14)]


def crash_at(project, monkeypatch, module, function):
    with monkeypatch.context() as patch:
        patch.setattr(module, function, lambda *_, **__: sys.exit(137))
        with pytest.raises(SystemExit):
            project("draft", "--live")


def test_a_refused_draft_is_tried_again_with_the_reason(project, drafter):
    drafter.script = drafts(BAD, GOOD)
    project.ok("draft", "--live")

    assert (statuses(project), waiting(project)) == (["refused", "pending"], [])
    assert [len(fenced(request, "reason")) for request in asked_for(drafter)] == [0, 1]


def test_after_three_refusals_the_question_changes_and_a_person_is_told_the_opinion(project, drafter):
    said = project.ok("draft", "--live").out

    assert (calls(drafter), statuses(project)) == ((3, 1), ["refused"] * 3)
    assert '"booked": 9' in fenced(asked_for(drafter, "fault_in")[0], "facts")[0]
    [diagnosis] = waiting(project)
    assert (diagnosis.place, diagnosis.refused) == (Place.DATA, (1, 2, 3))
    assert diagnosis.runs == ("bad0", "bad1", "bad2")
    opinion = f"In the opinion of {MODEL} (a model, unchecked), the fault is in the data: {OPINION['why']}"
    for output in (
        said,
        project("draft").out,
        project("candidates").out,
        project("candidates", "--json").err,
    ):
        assert (PAUSED in output, opinion in output) == (True, True)


def test_an_opinion_that_blames_the_check_changes_no_verdict(project, drafter):
    before = project.results()
    drafter.script = drafts(BAD, opinion={"why": "Fine.", "fault_in": "check"})
    project.ok("draft", "--live")
    assert (waiting(project)[0].place, project.grade()) == (Place.CHECK, before)


def test_a_model_cannot_override_a_guard(project, drafter):
    drafter.script = drafts({"rule": BAD, "override": "new_link", "override_reason": "I insist."})
    project.ok("draft", "--live")
    assert statuses(project) == ["refused"] * 3
    assert project("promote", "c3", "--yes", "--reason", "The model insists.").status == 1


def test_a_paused_cause_drafts_nothing_however_many_more_failures_come(project, paused):
    before = project.candidates()
    project.grade(*failures(5, "later"))
    assert project("draft", "--live").status == 1
    assert (paused.requests, project.candidates()) == ([], before)


def test_other_causes_go_on_drafting_without_the_paused_one(project, paused):
    project.grade(*wrong_numbers())
    said = project.ok("draft", "--live").out

    assert (statuses(project)[-1], PAUSED in said) == ("pending", True)
    assert fenced(paused.requests[0], "message") == [f"Bookings rose to {n}." for n in (12, 13)]


def test_only_the_cause_that_the_model_was_asked_about_is_paused(project, drafter):
    project.grade(*failures(1, "later"), *wrong_numbers())
    project.ok("draft", "--live")
    assert [diagnosis.cause for diagnosis in waiting(project)] == ["blank"]

    drafter.script = drafts("Copy each figure.")
    project.ok("draft", "--live")
    assert statuses(project)[-1] == "pending"
    assert stored_drafts(project)[-1].edits[0].causes == ("numbers",)


def test_an_outage_is_no_refusal_and_the_tries_go_on_the_next_night(project, drafter):
    drafter.script = drafts(BAD, BAD, Response({}, 503))
    assert "gave no draft" in project("draft", "--live").err
    assert waiting(project) == []

    drafter.requests.clear()
    drafter.script = drafts(BAD)
    project("draft", "--live")
    assert calls(drafter) == (1, 1)
    assert statuses(project) == ["refused"] * 3


@pytest.mark.parametrize("budget", [2, 3])
def test_the_tries_and_the_question_keep_to_the_budget_and_end_the_next_night(project, drafter, budget):
    project.settings(SETTINGS, drafter.section("drafter"), f"[budget]\ncalls = {budget}")
    first = project("draft", "--live")
    assert (len(drafter.requests), "budget" in first.out + first.err) == (budget, True)

    project("draft", "--live")
    assert (calls(drafter), waiting(project)[0].place) == ((3, 1), Place.DATA)


@pytest.mark.parametrize("fault", [completion("Who knows?"), {"fault_in": "weather"}, Response({}, 400)])
def test_without_a_usable_opinion_the_cause_is_still_paused_and_a_person_is_told(project, drafter, fault):
    drafter.script = drafts(BAD, opinion=fault)
    said = project("draft", "--live").out
    assert (PAUSED in said, "gave no usable answer" in said) == (True, True)

    drafter.requests.clear()
    project("draft", "--live")
    assert (drafter.requests, waiting(project)[0].place) == ([], None)


def promote_and_roll_back(project, _):
    project.ok("promote", "c4", "--yes")
    project.ok("rollback", "weekly", "--yes")


def mark_a_false_alarm(project, _):
    project.grade(*failures(1, "later"))
    project.ok("false-alarm", "bad0")


@pytest.mark.parametrize(
    "change",
    [
        promote_and_roll_back,
        mark_a_false_alarm,
        lambda project, model: project.settings(SETTINGS.replace("opt out", "opt"), model.section("drafter")),
        lambda project, model: project.settings(SETTINGS, model.section("drafter", model="other-2026-02-02")),
        lambda project, _: project("draft", "--wake"),
    ],
    ids=["the version", "a false alarm", "the settings", "the drafter", "a person"],
)
def test_a_change_wakes_the_cause(project, paused, change):
    change(project, paused)
    assert PAUSED not in project.ok("candidates").out
    project("draft", "--live")
    assert (calls(paused), waiting(project)) == ((1, 0), [])


def test_a_change_that_has_no_bearing_on_the_cause_leaves_it_paused(project, paused):
    project.grade(wrong_numbers()[0])
    project.ok("false-alarm", "n12")
    project.propose(INSTRUCTIONS + "Be kind.")
    project.settings(SETTINGS, paused.section("drafter"), "[budget]\ncalls = 50", "[assistants.other]")
    assert (PAUSED in project("draft", "--live").out, paused.requests) == (True, [])


def test_a_woken_cause_has_three_tries_again(project, paused):
    paused.script = drafts(BAD)
    assert 'Resumed "blank" for weekly' in project("draft", "--live", "--wake").err
    assert (calls(paused), waiting(project)[0].refused) == ((3, 1), (5, 6, 7))


def test_a_paid_draft_is_not_bought_again_after_a_crash_though_more_runs_have_come(
    project, drafter, monkeypatch
):
    drafter.script = drafts(GOOD)
    crash_at(project, monkeypatch, stored_candidates, "add_causes")
    assert project.candidates() == []

    project.grade(*failures(3, "later"))
    project.ok("draft", "--live")
    [draft] = stored_drafts(project)
    assert len(asked_for(drafter)) == 1
    assert draft.edits[0].answers == ("bad0", "bad1", "bad2")
    assert set(draft.seen) == {"bad0", "bad1", "bad2"}


def test_a_paid_opinion_is_not_bought_again_after_a_crash(project, drafter, monkeypatch):
    crash_at(project, monkeypatch, stored_diagnoses, "set_opinion")

    project("draft", "--live")
    assert (calls(drafter), waiting(project)[0].place) == ((3, 1), Place.DATA)


def test_failures_drafted_for_one_cause_are_new_for_another_that_wakes(project, paused):
    project.grade(*(run(f"both{n}", f"Hi [name], bookings rose to {n}.") for n in (12, 13, 14)))
    project.ok("draft", "--live")
    paused.script = drafts("Greet by name.")
    project.ok("draft", "--live", "--wake")

    first, second = stored_drafts(project)[-2:]
    assert (first.causes, second.causes) == (("numbers",), ("blank",))
    assert "both14" in second.edits[0].answers
    assert project("draft", "--live").status == 1
    assert len(asked_for(paused)) == 2


def test_a_repeated_draft_takes_on_the_cause_that_woke(project, paused):
    project.grade(*(run(f"both{n}", f"Hi [name], bookings rose to {n}.") for n in (12, 13, 14)))
    for words in ((), ("--wake",), ()):
        project("draft", "--live", *words)
    assert (stored_drafts(project)[-1].causes, len(asked_for(paused))) == (("blank", "numbers"), 2)


def test_a_models_draft_may_hold_nothing_that_a_reviewer_cannot_see(project, drafter):
    hidden = ("\0", "\u202e", "\U000e0041")
    drafter.script = drafts(*(f"Be{character} kind." for character in hidden))
    project.ok("draft", "--live")
    assert [draft.objections[0].guard for draft in stored_drafts(project)] == ["bad_edit"] * 3


def test_an_opinion_is_one_short_line_and_a_place_in_any_case():
    place, why = read_opinion({"fault_in": " Tool", "why": "It\nfailed. " * 500})
    assert place is Place.TOOL
    assert len(why) == MAX_OPINION
    assert "\n" not in why
    assert read_opinion({"fault_in": "check"}) == (Place.CHECK, "")


@pytest.mark.parametrize("reply", [{"why": "x"}, {"fault_in": "weather"}, {"fault_in": []}])
def test_an_opinion_that_names_no_place_is_no_answer(reply):
    assert isinstance(read_opinion(reply), ModelFailure)
