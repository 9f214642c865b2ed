import pytest
from drafts import GOOD, asked_for, drafts, fenced, stored_drafts
from projects import INSTRUCTIONS, SETTINGS, days_ago, failures, run
from scripted_model import MODEL, Response, completion, disapproves

from gradeloop.candidates.drafting.drafters.stock import NO_ARITHMETIC, REMEDIES, SIGNED, UNSIGNED
from gradeloop.candidates.drafting.gate import GATE
from gradeloop.core.decision_table_checker import check_table
from gradeloop.store.db.engine import open_store
from gradeloop.store.db.locks import exclusive


@pytest.fixture
def drafter(project, model):
    project.settings(SETTINGS, model.section("drafter"))
    project.set_instructions()
    project.grade(*failures(3, reply="I did it splendidly."))
    return model


def from_source(project, source):
    return [one for one in project.candidates() if one["source"] == source]


def test_the_gate_is_a_sound_table():
    assert check_table(GATE) == []


def test_two_failures_are_refused_with_one_missing_and_a_third_makes_a_candidate(project):
    project.set_instructions()
    project.grade(*failures(2))
    refusal = project("draft")
    assert (refusal.status, project.candidates()) == (1, [])
    assert "2 failures of the 3 needed; 1 more is missing" in refusal.err

    project.grade(run("third", "Bookings rose to 12."))
    project.ok("draft")

    [candidate] = project.candidates()
    assert (candidate["status"], candidate["author"]) == ("pending", "stock remedies")
    assert candidate["text"].startswith(INSTRUCTIONS)
    assert [kind for kind, sentence in REMEDIES.items() if sentence in candidate["text"]] == [
        "blank",
        "numbers",
    ]


@pytest.mark.parametrize(
    "third",
    [
        run("x", "HI  [NAME], all is well at the bad desk", input="write the  review."),
        run("x", "Dear [name]", started_at=days_ago(15)),
        run("x", status="error", error="Boom"),
        run("x", due=False),
        run("x", None),
    ],
    ids=["a repeat", "old", "a crash", "an unwanted send", "a broken harness"],
)
def test_what_instructions_cannot_fix_does_not_count(project, third):
    project.set_instructions()
    project.grade(*failures(2), third)
    assert "1 more is missing" in project("draft").err


def test_settings_can_raise_the_gate_and_never_lower_it(project):
    project.set_instructions()
    project.grade(*failures(3))
    project.settings(SETTINGS.replace("fixed", "failures_to_draft = 5\nfixed"))
    assert "2 more are missing" in project("draft").err
    project.settings(SETTINGS.replace("fixed", "failures_to_draft = 2\nfixed"))
    assert project("draft").status == 2


def test_without_instructions_the_refusal_says_how_to_set_them(project):
    project.grade(*failures(3))
    assert "gradeloop instructions set weekly FILE" in project("draft").err


def test_a_second_night_on_the_same_failures_drafts_nothing_new(project, drafter):
    drafter.script = drafts(GOOD)
    project.ok("draft", "--live")
    first = project.candidates()
    project.ok("reject", "c1", "--yes")

    assert project("draft", "--live").status == 1
    assert (len(first), len(project.candidates()), len(asked_for(drafter))) == (2, 2, 1)


def test_new_failures_of_the_same_kind_join_the_waiting_candidate(project):
    project.set_instructions()
    project.grade(*failures(3))
    project.ok("draft")
    project.grade(*failures(3, "later"))

    assert "the same as c1" in project("draft").err
    assert "Caused by 6 failures" in project.ok("diff", "c1").out


def test_a_remedy_that_is_already_there_is_not_drafted_again(project):
    project.set_instructions(INSTRUCTIONS + REMEDIES["blank"])
    project.grade(*failures(3))
    assert "no stock remedy" in project("draft").err
    assert project.candidates() == []


def test_the_judges_failures_draft_from_the_criterion(project, judge):
    judge.script = disapproves
    project.set_instructions()
    project.grade(*(run(word, f"A {word} week.") for word in ("calm", "busy", "long")), live=True)
    project.ok("draft")
    assert "Says what the reader should do next." in project.candidates()[0]["text"]


def test_a_model_edits_the_instructions_and_the_stock_remedy_stands_beside_it(project, drafter):
    drafter.script = drafts({"rule": GOOD, "after": 1})
    project.ok("draft", "--live")

    [by_model] = from_source(project, "model")
    assert by_model["text"] == INSTRUCTIONS.replace("Say how", f"{GOOD}\r\nSay how")
    assert (by_model["author"], len(from_source(project, "stock"))) == (MODEL, 1)
    assert "Hi [name], all is well" in drafter.requests[0].text
    assert "splendidly" not in drafter.requests[0].text


@pytest.mark.parametrize(
    ("edit", "guard"),
    [("Greet {reader}.", "new_variable"), ("Name example.com.", "new_link"), ("Half \ud83d.", "bad_edit")],
)
def test_a_refused_draft_is_kept_with_its_reasons_and_cannot_be_promoted(project, drafter, edit, guard):
    drafter.script = drafts(edit)
    project("draft", "--live")

    refused = from_source(project, "model")[0]
    assert (refused["status"], {one["guard"] for one in refused["objections"]}) == ("refused", {guard})
    assert guard in project.ok("diff", refused["id"]).out
    assert project("promote", refused["id"], "--yes").status == 1


@pytest.mark.parametrize(
    "fault",
    [
        Response({}, 500),
        completion("Be nicer."),
        completion({"rule": "Be nice.", "after": 99, "number": 99}),
        completion({"rule": 1}),
    ],
)
def test_a_drafter_that_fails_tries_again_the_next_night(project, drafter, fault):
    drafter.script = lambda _: fault
    assert "gave no draft" in project.ok("draft", "--live").err
    assert from_source(project, "model") == []

    drafter.script = drafts(GOOD)
    project.ok("draft", "--live")
    assert [one["source"] for one in project.candidates()] == ["stock", "model"]


def test_a_persons_draft_goes_through_the_same_guards(project):
    project.set_instructions()
    refused = project.propose(INSTRUCTIONS.replace("Reply STOP to opt out", "Reply STOP to quit"))
    assert (refused.status, 'drops the fixed detail "Reply STOP to opt out"' in refused.out) == (1, True)

    for _ in range(2):
        assert project.propose(INSTRUCTIONS + "Be kind.").status == 0
    assert [one["status"] for one in project.candidates()] == ["refused", "pending"]


def test_the_refusal_counts_each_reason_why_a_run_does_not_count(project):
    project.set_instructions()
    old, other = (
        run("old", "Dear [x]", started_at=days_ago(20)),
        run("other", "Dear [y]", instructions="Other."),
    )
    project.grade(*failures(1), old, other, run("crash", status="error"))
    project.ok("import", project.runs_file(run("new"), run("newer")))

    said = project("draft").err
    for reason in (
        "2 runs not graded yet",
        "1 run that failed before",
        "1 run that failed on other",
        "1 run repeating",
    ):
        assert reason in said


def test_a_fixed_detail_that_the_instructions_lack_is_reported(project):
    project.settings(SETTINGS.replace("opt out", "opt-out"))
    said = project.ok("instructions", "set", "weekly", project.write("first.txt", INSTRUCTIONS)).err
    assert "so it guards nothing" in said
    assert "so it guards nothing" in project.propose(INSTRUCTIONS + "Be kind.").err


def test_an_assistant_can_do_without_the_drafter(project, drafter):
    project.settings(SETTINGS.replace("fixed", "drafter = false\nfixed"), drafter.section("drafter"))
    project.ok("draft", "--live")
    assert (drafter.requests, len(project.candidates())) == ([], 1)


def test_a_model_answers_one_cause_at_a_time_and_the_commonest_first(project, drafter):
    project.grade(*failures(1, "later"), *(run(f"n{n}", f"Bookings rose to {n}.") for n in (12, 13, 14)))
    drafter.script = drafts(GOOD, "Copy figures.")
    for _ in range(2):
        project.ok("draft", "--live")

    answers = [candidate["edits"][0]["answers"] for candidate in from_source(project, "model")]
    assert answers == [["bad0", "bad1", "bad2", "later0"], ["n12", "n13", "n14"]]
    assert "Bookings rose" not in asked_for(drafter)[0].text


def test_without_a_replay_a_candidate_says_that_it_is_unscreened_and_doctor_says_how_to_add_one(
    project, drafter
):
    drafter.script = drafts(GOOD)
    assert "It is unscreened: no replay is set up" in project.ok("draft", "--live").out
    assert "It is unscreened: no replay is set up" in project.ok("diff", "c1").out
    assert [candidate["screened"] for candidate in project.candidates()] == [False, False]
    assert "Add [assistants.weekly.trial.model]" in project("doctor").out


def test_stock_remedies_can_be_turned_off(project, drafter):
    project.settings(
        SETTINGS, drafter.section("drafter"), "[assistants.weekly.drafting]\nstock_remedies = false"
    )
    assert "stock remedies are off" in project("draft").err
    drafter.script = drafts(GOOD)
    project.ok("draft", "--live")
    assert [candidate["source"] for candidate in project.candidates()] == ["model"]


def test_a_false_alarm_neither_counts_nor_is_shown(project, drafter):
    drafter.script = drafts(GOOD)
    project.ok("false-alarm", "bad0")
    assert "1 more is missing" in project("draft", "--live").err

    project.grade(run("both", "Dear [name], bookings rose to 12."))
    project.ok("false-alarm", "both", "1")
    project.ok("draft", "--live")
    assert fenced(drafter.requests[0], "wrong words") == ["[name]", "[name]"]
    assert "bad0" not in stored_drafts(project)[0].seen


def test_a_rejected_stock_remedy_is_not_offered_again_for_new_failures(project, drafter):
    project.ok("draft")
    project.ok("reject", "c1", "--yes")
    project.grade(*failures(3, "later"))
    assert "the same as c1, which is rejected" in project("draft").err
    assert len(project.candidates()) == 1


def test_a_second_process_does_not_buy_the_same_draft(project, drafter):
    with open_store(project.folder) as store, exclusive(store, "drafting for weekly"):
        assert "another process is drafting" in project("draft", "--live").err
    assert drafter.requests == []


@pytest.mark.parametrize(
    ("blank", "known", "remedy"),
    [
        ("[Your Name]", "", UNSIGNED),
        ("{sender_name}", "", UNSIGNED),
        ("[Your Name]", UNSIGNED, REMEDIES["blank"]),
        ("[Company Name]", "", REMEDIES["blank"]),
    ],
)
def test_a_blank_signature_gets_its_own_remedy_and_then_the_general_one(project, blank, known, remedy):
    project.set_instructions(INSTRUCTIONS + known)
    project.grade(*(run(word, f"It was a {word} week.\nBest,\n{blank}") for word in ("good", "slow", "busy")))
    project.ok("draft")

    [candidate] = project.candidates()
    assert candidate["text"].removeprefix(INSTRUCTIONS + known).strip() == remedy


@pytest.mark.parametrize(("strays", "kinds"), [(2, ["blank"]), (3, ["blank", "numbers"])])
def test_stray_failures_add_no_stock_remedy_beside_a_common_cause(project, strays, kinds):
    project.set_instructions()
    project.grade(*failures(3), *(run(f"n{n}", f"Bookings rose to {12 + n}.") for n in range(strays)))
    project.ok("draft")
    project("draft")

    [candidate] = project.candidates()
    assert [kind for kind, sentence in REMEDIES.items() if sentence in candidate["text"]] == kinds


def test_your_name_in_a_greeting_is_no_signature(project):
    project.set_instructions()
    project.grade(*(run(word, f"Hi [Your Name], a {word} week.") for word in ("good", "slow", "busy")))
    project.ok("draft")

    assert project.candidates()[0]["text"].removeprefix(INSTRUCTIONS).strip() == REMEDIES["blank"]


@pytest.mark.parametrize(
    ("rule", "remedy"),
    [
        ("Sign off as the clinic's coach.", SIGNED),
        ("Every message ends with a signature.", SIGNED),
        ("Do not sign the message.", UNSIGNED),
        ("Ask them to sign up.", UNSIGNED),
    ],
)
def test_no_stock_remedy_takes_away_a_signature_that_the_instructions_require(project, rule, remedy):
    project.set_instructions(f"{rule}\r\n{INSTRUCTIONS}")
    project.grade(
        *(run(word, f"It was a {word} week.\nBest,\n[Your Name]") for word in ("good", "slow", "busy"))
    )
    project.ok("draft")
    [candidate] = project.candidates()
    assert [edit["replace"] for edit in candidate["edits"]] == [remedy]
    assert candidate["text"].startswith(f"{rule}\r\n{SIGNED}") == (remedy == SIGNED)


@pytest.mark.parametrize(("derive", "remedy"), [("true", REMEDIES["numbers"]), ("false", NO_ARITHMETIC)])
def test_the_stock_remedy_forbids_arithmetic_only_where_the_settings_do(project, derive, remedy):
    project.settings(SETTINGS.replace("fixed", f"derive = {derive}\nfixed"))
    project.set_instructions()
    project.grade(*(run(f"n{n}", f"Bookings rose to {n}.") for n in (12, 13, 14)))
    project.ok("draft")
    assert project.candidates()[0]["edits"][0]["replace"] == remedy
