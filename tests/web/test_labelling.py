import pytest
from browsers import hidden_fields, words_of
from projects import CLEAN, SETTINGS, failures, name_for, run, varied
from scripted_model import approves, disapproves, with_chance

from gradeloop.records.labels import JudgeInput, Split
from gradeloop.store.db.engine import open_store
from gradeloop.store.judging import labels

LABEL, JUDGE = "/assistants/weekly/label", "/assistants/weekly/judge"


def stored(project):
    with open_store(project.folder) as store, store.reading() as session:
        found = labels.labels_of(session, "weekly")
    return sorted((label.judge_input.text, label.passed, label.random, label.by) for label in found)


def discerning(request):
    return (disapproves if request.message.startswith("Mind") else approves)(request)


def answer(client, page, verdict, action=LABEL):
    """The form that labels the shown message is the page's last."""
    sent = client.post(action, data=hidden_fields(page.text) | {"verdict": verdict})
    return client.get(sent.headers["location"])


def test_the_page_is_the_same_whatever_the_judge_said_until_the_label_is_given(project, judge, visit):
    ana = visit("Ana")
    project.grade(run("r1", "Mind the desk."))
    unjudged = ana.get(LABEL)
    judge.script = discerning
    assert project.grade(live=True)["r1"]["verdict"] == "fail"
    assert ana.get(LABEL).text == unjudged.text
    assert ana.get(LABEL, params={"last": hidden_fields(unjudged.text)["hash"]}).text == unjudged.text
    assert "You passed the last message. The judge failed it." in words_of(answer(ana, unjudged, "pass"))
    assert stored(project) == [("Mind the desk.", True, True, "Ana")]


@pytest.mark.parametrize("runs_drawn", [2, 1000])
def test_the_queue_offers_each_message_that_cleared_the_rules_once(project, visit, monkeypatch, runs_drawn):
    monkeypatch.setattr(labels, "RUNS_DRAWN", runs_drawn)
    project.settings(SETTINGS, SETTINGS.replace("weekly", "other"))
    project.grade(*varied(4), *failures(3), run("theirs", assistant="other"))
    ana = visit("Ana")
    page = ana.get(LABEL)
    for _ in range(4):
        page = answer(ana, page, "fail")
    assert "no other message to label" in page.text
    assert [text for text, *_ in stored(project)] == [f"Call the {name_for(n)} desk today." for n in range(4)]


def test_a_slip_is_undone_and_the_label_stays_a_random_one(project, visit):
    project.grade(run("r1"))
    ana = visit("Ana")
    ana.submit(answer(ana, ana.get(LABEL), "pass"), LABEL, verdict="fail")
    assert stored(project) == [(CLEAN, False, True, "Ana")]


def test_the_messages_of_a_picked_run_are_not_random_labels(project, visit):
    project.grade(run("a/b"))
    ana = visit("Ana")
    page = answer(ana, ana.get(LABEL, params={"run": "a/b"}), "pass", f"{LABEL}?run=a%2Fb&message=2")
    assert ("last message" in page.text, stored(project)) == (True, [(CLEAN, True, False, "Ana")])


def test_a_label_is_refused_for_a_message_that_the_page_did_not_show(project, visit):
    project.grade(run("r1"))
    ana = visit("Ana")
    page = ana.get(LABEL)
    answers = [
        ana.submit(page, LABEL, **{"verdict": "pass", **fields}).status_code
        for fields in ({"hash": "0" * 32}, {"key": "7"}, {"key": "9" * 30}, {"verdict": "maybe"})
    ]
    assert (answers, stored(project)) == ([409, 409, 400, 400], [])


def test_the_judges_page_shows_the_figures_that_the_command_printed(project, judge, visit):
    ana = visit("Ana")
    assert "gradeloop grade --live" in ana.get(JUDGE).text
    rows = [{"message": f"Call the {name_for(n)} desk.", "label": n < 20} for n in range(32)]
    project.ok("label", "weekly", "--from", project.runs_file(*rows))
    printed = project.ok("judge", "calibrate", "--live", "--all").out
    said = words_of(ana.get(JUDGE))
    assert printed.splitlines()[-1] in said
    assert ("62.5% (45 to 77)" in printed, "62.5% (45.3% to 77.1%)" in said) == (True, True)
    assert said.index("Errors: 0 of 32") < said.index("12 of 12")
    working = sum(JudgeInput(row["message"]).is_in(Split.WORKING) for row in rows[20:])
    assert 0 < said.count("failed it, and the judge passed it") == working < 12


def test_the_judges_page_says_what_the_overview_found_wrong_with_it(project, judge, visit):
    judge.script = discerning
    project.grade(*(run(f"r{n}", f"Mind the {name_for(n)} desk.") for n in range(5)), live=True)
    ana = visit("Ana")
    for page in ("/", JUDGE):
        assert "The judge has failed every run (5 of 5)" in words_of(ana.get(page))


def test_the_judges_answer_on_a_held_out_message_is_never_shown(project, judge, visit):
    texts = (f"Mind the {name_for(n)} desk." for n in range(100))
    project.grade(
        run("r1", next(text for text in texts if JudgeInput(text).is_in(Split.HELD_OUT))), live=True
    )
    ana = visit("Ana")
    said = words_of(answer(ana, ana.get(LABEL), "fail"))
    assert ("It is held out" in said, "The judge passed it" in said) == (True, False)


def working(opening, count):
    texts = (f"{opening} the {name_for(n)} desk." for n in range(200))
    return [text for text in texts if JudgeInput(text).is_in(Split.WORKING)][:count]


def test_a_judge_that_is_right_on_seven_labels_asks_for_more_and_is_not_marked_bad(project, judge, visit):
    judge.script = discerning
    rows = [
        {"message": text, "label": text.startswith("Call")}
        for text in working("Call", 4) + working("Mind", 3)
    ]
    project.ok("label", "weekly", "--from", project.runs_file(*rows))
    project("judge", "calibrate", "--live")
    page = visit("Ana").get(JUDGE)
    assert "Agreed with people on 7 of 7" in words_of(page)
    assert "Too few labels to tell. Label about 45 more, with 6 that pass and 7 that fail" in words_of(page)
    assert "notice bad" not in page.text


def test_agreement_so_far_comes_from_stored_answers_and_calls_no_model(project, judge, visit):
    judge.script = discerning
    texts = working("Call", 2) + working("Mind", 1)
    project.grade(*(run(f"r{n}", text) for n, text in enumerate(texts)), live=True)
    ana, calls = visit("Ana"), len(judge.requests)
    page = ana.get(LABEL)
    for _ in texts:
        page = answer(ana, page, "pass")
    assert "3 of about 50 labels" in words_of(page)
    assert "The judge agrees on 2 of 3 Passing everything would agree on 3." in words_of(page)
    assert len(judge.requests) == calls


def test_a_second_reviewer_sees_the_first_ones_label_before_replacing_it(project, visit):
    project.grade(run("r1"))
    ana, bo = visit("Ana"), visit("Bo")
    stale = bo.get(LABEL)
    answer(ana, ana.get(LABEL), "pass")
    held = bo.submit(stale, LABEL, verdict="fail")
    assert held.status_code == 409
    assert "Ana passed it." in words_of(held)
    assert "Ana passed it." in words_of(bo.get(LABEL, params={"run": "r1"}))
    assert stored(project) == [(CLEAN, True, True, "Ana")]
    assert bo.submit(held, LABEL, verdict="fail").status_code == 303
    assert stored(project) == [(CLEAN, False, True, "Bo")]


def test_a_criterion_is_ticked_by_its_sentence_and_the_runs_page_shows_the_label(project, visit):
    project.settings(SETTINGS.replace('next." }', 'next.", warm = "Sounds warm." }'))
    project.grade(run("r1"))
    ana = visit("Ana")
    page = ana.get(LABEL)
    assert "Not met: Sounds warm." in words_of(page)
    contradiction = ana.submit(page, LABEL, verdict="pass", **{"unmet:warm": "on"})
    assert contradiction.status_code == 409
    assert 'name="unmet:warm" checked' in contradiction.text
    ana.submit(contradiction, LABEL, verdict="fail", **{"unmet:warm": "on"})
    assert "Ana failed it. Not met: Sounds warm." in words_of(visit("Vic", "viewer").get("/runs/r1"))


def test_what_align_proposed_can_be_read_with_no_call_and_no_change(project, judge, visit):
    def lenient(request):
        return with_chance(request, 0.7 if request.message.startswith("Mind") else 0.99)

    judge.script, ana = lenient, visit("Ana")
    assert "Label about 50 more" in words_of(ana.get("/assistants/weekly/alignment"))
    rows = [
        {"message": text, "label": text.startswith("Call")}
        for text in working("Call", 20) + working("Mind", 12)
    ]
    project.ok("label", "weekly", "--from", project.runs_file(*rows))
    project("judge", "align", "weekly", "--live")
    calls, pinned = len(judge.requests), (project.folder / "judge.lock").read_bytes()
    words = words_of(ana.get("/assistants/weekly/alignment"))
    assert "These suggestions wait for a person." in words
    assert "From 12 mistakes to 0, in 32 messages" in words
    assert len(judge.requests) == calls
    assert (project.folder / "judge.lock").read_bytes() == pinned

    project.ok("judge", "align", "weekly", "--yes")
    project.ok("label", "weekly", "--from", project.runs_file({"message": "Ring us.", "label": True}))
    words = words_of(ana.get("/assistants/weekly/alignment"))
    assert "These suggestions were accepted" in words
    assert "That leaves out 1 newer label." in words
    project.ok(
        "label", "weekly", "--from", project.runs_file({"message": "Hi bo@example.com", "label": True})
    )
    project.ok("forget", "bo@example.com", "--yes")
    assert "There are no suggestions yet" in words_of(ana.get("/assistants/weekly/alignment"))
