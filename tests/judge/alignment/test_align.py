"""`judge align`, through the real commands."""

import json
import re

import pytest
from projects import SETTINGS, days_ago, name_for, run
from scripted_model import approves, completion, disapproves, with_chance
from trials import prepare, replaying, says, tried

from gradeloop.candidates.trials.start import unwatched
from gradeloop.core.errors import RefusalError
from gradeloop.grading.align import accept_alignment, propose_alignment
from gradeloop.llm.budget import Budget
from gradeloop.records.labels import JudgeInput, Split
from gradeloop.settings.load import load_settings
from gradeloop.store.db.engine import open_store

ALIGN = ("judge", "align", "weekly", "--live")
COUNT = 60


def telling(n):
    """A message whose words tell its label."""
    return f"Hello. {'Please call' if n % 2 else 'We admire'} the {name_for(n)} desk."


def opaque(n):
    return f"About the {name_for(n)} desk."


GOOD = {opaque(n) for n in range(1, 1000, 2)}


def label(project, text, count=COUNT):
    rows = [{"message": text(n), "label": n % 2} for n in range(count)]
    project.ok("label", "weekly", "--from", project.runs_file(*rows, name="labels.jsonl"))


def lenient(request):
    return with_chance(request, 0.99 if request.message in GOOD else 0.7)


def right_if(condition):
    """A judge that passes everything, unless the prompt meets a condition."""
    return lambda request: (disapproves if condition(request) and request.message not in GOOD else approves)(
        request
    )


def lock(project):
    return (project.folder / "judge.lock").read_text()


def ways(project):
    return json.loads(lock(project))["pins"]["weekly"]["alignment"]["next_step"]["ways"]


def verdicts(project, text, first=500):
    results = project.grade(*(run(f"r{n}", text(n)) for n in (first, first + 1)), live=True)
    return [results[f"r{n}"]["verdict"] for n in (first, first + 1)]


@pytest.fixture
def by_words(project, judge):
    """A judge that passes everything, aligned by word counts on the messages of runs."""
    runs = [run(f"old{n}", telling(n), started_at=days_ago(9)) for n in range(COUNT)]
    for n, sent in enumerate(runs):
        sent["calls"][0]["arguments"]["to"] = f"{name_for(n)}@example.com"
    project.grade(*runs)
    rows = [{"run": f"old{n}", "label": n % 2} for n in range(COUNT)]
    project.ok("label", "weekly", "--from", project.runs_file(*rows))
    return project.ok(*ALIGN, "--yes").out


def test_only_a_persons_word_pins_it_and_undo_is_one_step(project, judge):
    judge.script = lenient
    label(project, opaque)
    project.ok("judge", "pin", "--live")
    before = lock(project)

    shown = project(*ALIGN, "--quick")
    assert "Before 50% (" in shown.out
    assert "after 100% (" in shown.out
    assert (shown.status, lock(project)) == (1, before)

    judge.requests.clear()
    undo = project(*ALIGN, "--quick", stdin="y\n").out.split("To undo it: gradeloop ")[1].split()
    assert judge.requests == []
    assert ways(project) == ["cut-off"]
    assert verdicts(project, opaque) == ["fail", "pass"]
    assert "The pin stays as it is" in project.ok(*ALIGN, "--quick").out

    project.ok(*undo)
    assert lock(project) == before
    assert verdicts(project, opaque, 600) == ["pass", "pass"]


def test_held_out_labels_are_never_sent_and_are_the_only_test_afterwards(project, judge):
    judge.script = lenient
    label(project, opaque, 90)
    project.ok(*ALIGN, "--yes")
    held_out = [opaque(n) for n in range(90) if JudgeInput(opaque(n)).is_in(Split.HELD_OUT)]
    assert [text for text in held_out for request in judge.requests if text in request.text] == []

    calibrate = ("judge", "calibrate", "--live", "--repeats", "0")
    assert "so they flatter it" in project.ok(*calibrate).out
    assert "It is met." in project.ok(*calibrate, "--held-out").out


def test_a_cut_off_gives_no_verdict_without_a_probability(project, judge):
    judge.script = lenient
    label(project, opaque)
    project.ok(*ALIGN, "--quick", "--yes")
    judge.script = approves
    assert project.grade(run("r"), live=True)["r"]["reason"] == "no_probability"


def test_examples_are_chosen_where_they_help_and_are_never_scored(project, judge):
    judge.script = right_if(lambda request: "People have answered" in request.text)
    label(project, opaque)
    project.ok(*ALIGN, "--yes")
    assert ways(project) == ["examples"]
    assert "desk" not in lock(project)
    assert [request for request in judge.requests if request.text.count(request.message) > 1] == []
    assert verdicts(project, opaque) == ["fail", "pass"]

    project.ok("prune", "--older-than", "0", "--labelled", "--yes")
    assert b" desk" not in project.stored_bytes()


def test_an_example_goes_from_every_prompt_when_its_label_is_erased(project, judge):
    judge.script = right_if(lambda request: "People have answered" in request.text)
    label(project, opaque)
    example = project.ok(*ALIGN, "--yes").out.split("it:\n  | ")[1].splitlines()[0]
    project.grade(run("hers", example))

    project.ok("forget", "ana@example.com", "--yes")
    assert example.encode() not in project.stored_bytes()


def label_runs(project, prefix, numbers, owner, days):
    project.grade(
        *(
            run(f"{prefix}{n}", opaque(n), facts={"owner": owner(n)}, started_at=days_ago(days))
            for n in numbers
        )
    )
    rows = [{"run": f"{prefix}{n}", "label": n % 2} for n in numbers]
    project.ok("label", "weekly", "--from", project.runs_file(*rows))


@pytest.fixture
def example(project, judge):
    """A judge aligned on runs of 9 days ago. Gives the owner in an example's facts, and its run's number."""
    criterion = '"Says what the reader should do next."'
    sees_facts = SETTINGS.replace(criterion, f'{{ must = {criterion}, sees = ["facts"] }}')
    project.settings(sees_facts, judge.section())
    judge.script = right_if(lambda request: "People have answered" in request.text)
    label_runs(project, "old", range(COUNT), "owner{}@example.org".format, 9)
    project.ok(*ALIGN, "--yes")
    shown = next(request.text for request in judge.requests if "People have answered" in request.text)
    found = re.search(r"owner(\d+)@example.org", shown)
    return found[0], int(found[1])


@pytest.mark.parametrize("command", ["forget", "prune"])
def test_an_example_s_facts_are_erased_after_its_label_has_moved_to_another_run(project, example, command):
    owner, number = example
    label_runs(project, "new", [number], lambda n: "nobody", 1)

    project.ok(command, *([owner] if command == "forget" else ["--older-than", 5]), "--yes")

    assert owner.encode() not in project.stored_bytes()
    assert project.grade(run("later"), live=True)["later"]["reason"] == "pin_changed"


def test_prune_keeps_an_example_when_it_takes_only_another_run_that_sent_its_message(project, example):
    project.grade(run("twin", opaque(example[1]), facts={"owner": "nobody"}, started_at=days_ago(9)))

    project.ok("prune", "--older-than", 5, "--yes")

    assert "erased_at" in project.results()["twin"]
    assert verdicts(project, opaque) == ["fail", "pass"]


def test_a_rewording_from_the_drafter_is_chosen_unless_it_copies_a_message(project, judge):
    project.settings(SETTINGS, judge.section(), judge.section("drafter"))
    judging = right_if(lambda request: "Names an action." in request.text)
    copied = {"rewordings": ["Says to call 555 0100.", "Is nice.", "Names an action."], "people_go_by": ""}
    judge.script = lambda request: completion(copied) if "rewordings" in request.fields else judging(request)
    label(project, opaque)

    out = project.ok(*ALIGN, "--yes").out
    assert "Rewording 2: Names an action." in out
    assert "555" not in out
    assert ways(project) == ["rewording"]
    assert verdicts(project, opaque) == ["fail", "pass"]


def test_word_counts_decide_point_at_their_sentence_and_stay_out_of_the_lock(project, by_words):
    assert "The model adds nothing over word counts" in by_words
    assert "admire" not in lock(project)
    assert verdicts(project, telling) == ["fail", "pass"]
    assert project.results()["r500"]["readings"][0]["quote"].startswith("We admire")


@pytest.mark.both_stores
def test_forget_reaches_the_fit_and_the_judge_says_how_to_go_on(project, by_words):
    name = next(name_for(n) for n in range(10, COUNT) if JudgeInput(telling(n)).is_in(Split.WORKING))
    assert "1 criterion's alignment" in project.ok("forget", f"{name}@example.com", "--yes").out
    assert f"{name} desk".encode() not in project.stored_bytes()

    stopped = project.grade(run("r", "Please call the front desk."), live=True)["r"]
    assert stopped["reason"] == "pin_changed"
    assert "gradeloop judge align --live" in stopped["detail"]

    project.ok(*ALIGN, "--yes")
    assert project.grade(live=True)["r"]["verdict"] == "pass"
    assert "not aligned" in project.ok("judge", "align", "--undo").out


def test_a_trial_says_that_its_judge_rests_on_word_counts(project, judge, by_words):
    prepare(project, judge.section(), replaying(judge))
    judge.script = lambda request: approves(request) if request.message else says(request, "Please call us.")
    assert "rests on word counts for next_step" in str(tried(project, "--runs", "5"))


def test_compare_finds_the_fit_though_it_works_on_a_store_of_its_own(project, judge, by_words):
    prepare(project, judge.section(), replaying(judge))
    judge.script = lambda request: approves(request) if request.message else says(request, "Please call us.")
    shown = project("compare", "weekly", "draft.txt", "--runs", "runs.jsonl", "--live")
    assert "rests on word counts" in shown.out


def test_pinning_again_keeps_an_alignment_only_while_it_is_the_same_judge(project, judge, by_words):
    project.settings(SETTINGS.replace("{ next", '{ warm = "Is warm.", next'), judge.section())
    project.ok("judge", "pin", "--live")
    assert ways(project) == ["word counts"]

    project.settings(SETTINGS, judge.section("judge", "temperature = 1"))
    assert "the alignment of next_step no longer applies" in project.ok("judge", "pin", "--live").out
    assert '"alignment"' not in lock(project)


def test_labels_that_follow_nothing_change_nothing(project, judge):
    label(project, opaque)
    out = project.ok(*ALIGN, "--yes").out
    assert "Nothing finds a signal" in out
    assert "alignment" not in lock(project)


def test_too_few_labels_cost_no_call(project, judge):
    label(project, opaque, 10)
    refused = project(*ALIGN)
    assert refused.status == 1
    assert "more labels" in refused.err
    assert judge.requests == []


def test_it_needs_live_and_goes_on_after_the_budget_ran_out(project, judge):
    judge.script = lenient
    label(project, opaque)
    assert "--live" in project("judge", "align").err
    assert judge.requests == []

    project.settings(SETTINGS, judge.section(), "[budget]\ncalls = 40")
    assert "Run it again to go on" in project(*ALIGN, "--quick", "--yes").err
    project.ok(*ALIGN, "--quick", "--yes")
    asked = [request.message for request in judge.requests if "desk" in request.message]
    assert len(asked) == len(set(asked))


def test_a_page_gets_the_proposal_without_a_call_and_cannot_accept_a_stale_one(project, judge):
    judge.script = lenient
    label(project, opaque)
    project(*ALIGN)
    settings = load_settings(project.folder / "gradeloop.toml")
    with open_store(project.folder) as store:
        arguments = {"live": False, "budget": Budget(settings.budget), "progress": unwatched}
        proposal = propose_alignment(settings, store, "weekly", **arguments)
        accept_alignment(settings, store, proposal, "Ana")
        assert ways(project) == ["cut-off"]
        with pytest.raises(RefusalError, match="has changed meanwhile"):
            accept_alignment(settings, store, proposal, "Ana")
