from types import SimpleNamespace

import pytest
from browsers import Visitor, token_of
from drafts import BAD, asked_for, drafts, fenced, is_for_the_drafter, stored_drafts
from loops import holds, rows_in
from processes import ended, started
from projects import SETTINGS, days_ago, name_for, run
from scripted_model import approves, disapproves, error
from servers import served
from trials import BASE, is_replay, owner_in, replaying, says, system_of, tried

from gradeloop.candidates.drafting.drafters.stock import REMEDIES
from gradeloop.candidates.drafting.loop import draft_all
from gradeloop.candidates.drafting.search.content import screened, what_is_lost
from gradeloop.candidates.trials.replay.protocol import RecordedRun
from gradeloop.cli.project import opened
from gradeloop.records.results import Message, Result, Verdict
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings
from gradeloop.store.db.locks import LockLostError
from gradeloop.store.instructions import trials as stored

USELESS, WORKS, ALSO_USELESS = "Mind your words.", "Write every name in full.", "Take care."
ODD_HALF, EVEN_HALF = "Name owners of odd clinics.", "Name owners of even clinics."
NO_STOCK = "stock_remedies = false"
OWNERS = [name_for(n) for n in range(24)]
FAILING = OWNERS[:16]


def message(owner, *, blank, facts="You had 41 calls and 9 bookings.", signature="\nElm Clinic"):
    return f"Hi {'[name]' if blank else owner},\n{facts} Call the rest back.{signature}"


def writes(instructions, owner):
    """An assistant that leaves a blank for most owners, unless a sentence that works is there."""
    half = ODD_HALF if OWNERS.index(owner) % 2 else EVEN_HALF
    return message(owner, blank=owner in FAILING and WORKS not in instructions and half not in instructions)


def serve(model, drafter, assistant=writes, judge=approves):
    def script(request):
        if is_replay(request):
            reply = assistant(system_of(request), owner_in(request))
            return says(request, reply) if isinstance(reply, str) else reply
        return (drafter if is_for_the_drafter(request) else judge)(request)

    model.script = script


def configure(project, model, drafting=NO_STOCK, *sections):
    replays = replaying(model, trial='sent_by = "code"')
    project.settings(
        SETTINGS, model.section("drafter"), replays, f"[assistants.weekly.drafting]\n{drafting}", *sections
    )


def replays(model):
    return [request for request in model.requests if is_replay(request)]


def outcomes(candidate):
    return [attempt["outcome"] for attempt in candidate["attempts"]]


@pytest.fixture(autouse=True)
def failing(project, model):
    configure(project, model)
    project.set_instructions(BASE)
    project.grade(
        *(
            run(
                owner,
                writes(BASE, owner),
                input=f"For {owner}.",
                variables={"owner": owner},
                started_at=days_ago(1),
            )
            for owner in OWNERS
        )
    )


def test_the_edit_that_works_is_the_only_candidate_and_has_its_trial_on_other_runs(project, model):
    serve(model, drafts(USELESS, WORKS, BAD))
    said = project.ok("draft", "--live").out

    [candidate] = project.candidates()
    assert candidate["text"] == f"{BASE}\n{WORKS}\n"
    assert outcomes(candidate) == ["weak", "chosen", "refused"]
    assert "In screening it failed 0 of 8 runs, and the active instructions failed 5 of 8" in said
    # The baseline, a heat for the useless edit, and all the runs for the winner. Then it stopped.
    assert len(replays(model)) == candidate["replays"] == 8 + 3 + 8
    assert len(asked_for(model)) == 3
    assert (
        f'weak, failed 3 of 3. It fixed none of 3 failing runs.\n     Add "{USELESS}"'
        in project.ok("diff", "c1").out
    )

    screened = set(map(owner_in, replays(model)))
    result = tried(project)
    assert {pair["run"] for pair in result["pairs"]} == set(OWNERS) - screened
    assert result["conclusion"] == "better"


def test_the_drafter_sees_what_its_best_attempt_still_gets_wrong_and_builds_on_it(project, model):
    serve(model, drafts(ODD_HALF, USELESS, BAD, EVEN_HALF, ALSO_USELESS, BAD))
    project.ok("draft", "--live")

    [candidate] = project.candidates()
    assert [edit["replace"] for edit in candidate["edits"]] == [ODD_HALF, EVEN_HALF]
    assert outcomes(candidate)[:4] == ["beaten", "weak", "refused", "chosen"]
    assert candidate["attempts"][3]["builds_on"] == 1
    fourth = asked_for(model)[3]
    assert ODD_HALF in fenced(fourth, "instructions")[0]
    assert f'Add "{USELESS}"' in fenced(asked_for(model)[5], "earlier draft")


@pytest.mark.parametrize(("sentence", "source"), [(USELESS, "stock"), (WORKS, "model")])
def test_a_stock_remedy_competes_on_equal_terms_and_the_smaller_of_two_equals_wins(
    project, model, sentence, source
):
    configure(project, model, "")
    serve(model, drafts(sentence), lambda text, owner: writes(text.replace(REMEDIES["blank"], WORKS), owner))
    project.ok("draft", "--live")

    [candidate] = project.candidates()
    assert candidate["source"] == source
    assert {attempt["source"] for attempt in candidate["attempts"] if attempt["screened"]} == {
        "stock",
        "model",
    }


def test_a_waiting_stock_remedy_is_screened_once_a_live_draft_can(project, model):
    configure(project, model, "")
    assert "unscreened: screening needs --live" in project.ok("draft").out
    assert model.requests == []
    serve(model, drafts(USELESS), lambda text, owner: writes(text.replace(REMEDIES["blank"], WORKS), owner))
    project.ok("draft", "--live")

    [candidate] = project.candidates()
    assert candidate["screened"]
    assert len(stored_drafts(project, "stock")[0].seen) == 8


@pytest.mark.parametrize(
    ("shorter", "lost"),
    [({"facts": "You had 41 calls."}, 'the fact "booked"'), ({"signature": ""}, "their signature")],
)
def test_a_draft_whose_messages_say_less_does_not_win(project, model, shorter, lost):
    def assistant(text, owner):
        return message(owner, blank=False, **shorter) if USELESS in text else writes(text, owner)

    serve(model, drafts(USELESS, WORKS), assistant)
    project.ok("draft", "--live")

    [candidate] = project.candidates()
    assert outcomes(candidate)[:2] == ["says_less", "chosen"]
    assert candidate["attempts"][0]["detail"] == f"Its messages lose {lost}."


@pytest.mark.parametrize(
    ("kept", "lost"),
    [
        ("Say YES or call 4100.", '"tomorrow"'),
        ("Come tomorrow. Say YES.", '"4100"'),
        ("Come tomorrow, yes? Call 4100.", '"YES"'),
    ],
)
def test_a_draft_whose_messages_lose_what_the_instructions_state_does_not_win(kept, lost):
    instructions = (
        "Remind them of tomorrow's visit. Ask for a YES. Our extension is 4100. We close on Sunday."
    )
    recorded = RecordedRun(Run(id="r", assistant="a", instructions=instructions), AssistantSettings())

    def arm(text):
        result = Result(Verdict.NOT_JUDGED, "no judge", messages=(Message("send", (), text),))
        side = SimpleNamespace(
            result=result,
            outcome=SimpleNamespace(replayed=recorded.run),
            messages=result.messages,
            is_clean=True,
            length=len(text),
        )
        return dict.fromkeys("ab", screened(recorded, side, must_sign=False))

    assert what_is_lost(arm("Come tomorrow. Say YES or call 4100."), arm(kept)) == lost


def test_a_round_of_repeats_does_not_end_the_search_and_one_turn_in_three_sees_what_failed(project, model):
    serve(model, drafts(*[USELESS] * 6, WORKS))
    project.ok("draft", "--live")

    assert outcomes(project.candidates()[0])[3:7] == ["repeat", "repeat", "repeat", "chosen"]
    second_round = asked_for(model)[3:6]
    assert [bool(fenced(request, "earlier draft")) for request in second_round] == [False, False, True]


def test_a_draft_that_breaks_clean_runs_loses_to_one_that_does_not(project, model):
    def assistant(text, owner):
        return message(owner, blank=owner not in FAILING) if USELESS in text else writes(text, owner)

    serve(model, drafts(USELESS, WORKS), assistant)
    project.ok("draft", "--live")
    assert [edit["replace"] for edit in project.candidates()[0]["edits"]] == [WORKS]


def test_the_judge_reads_the_screened_messages(project, model):
    def assistant(text, owner):
        return (
            message(owner, blank=False, facts="Alas, 41 calls and 9 bookings.")
            if USELESS in text
            else writes(text, owner)
        )

    configure(project, model, NO_STOCK, model.section("judge"))
    serve(
        model,
        drafts(USELESS, WORKS),
        assistant,
        lambda asked: (disapproves if "Alas" in asked.message else approves)(asked),
    )
    project.ok("draft", "--live")
    assert outcomes(project.candidates()[0])[:2] == ["weak", "chosen"]


def test_a_search_that_finds_nothing_keeps_to_its_replays_pauses_the_cause_and_is_not_paid_for_again(
    project, model
):
    configure(project, model, f"{NO_STOCK}\nreplays = 25\ndrafts = 100")
    serve(model, drafts(*(f"Mind the {name} rule." for name in OWNERS)))
    said = project("draft", "--live")

    [candidate] = project.candidates()
    assert (said.status, candidate["status"]) == (1, "refused")
    assert candidate["objections"][0]["guard"] == "screening"
    assert len(replays(model)) <= 25
    assert '"blank" is paused' in said.out
    model.requests.clear()
    project("draft", "--live")
    assert model.requests == []


def test_no_second_search_is_paid_for_while_the_winner_waits(project, model):
    serve(model, drafts(WORKS))
    project.ok("draft", "--live")
    project.grade(*(run(f"late{n}", f"Hi [name]{'!' * n}", variables={"owner": OWNERS[n]}) for n in range(3)))
    model.requests.clear()
    assert "c1, which waits for a decision" in project("draft", "--live").err
    assert model.requests == []


def test_a_search_cut_short_again_and_again_ends_alike_and_pays_for_nothing_twice(project, model):
    configure(project, model, NO_STOCK, "[budget]\ncalls = 7")
    serve(model, drafts(ODD_HALF, USELESS, BAD, EVEN_HALF, ALSO_USELESS, BAD))
    assert "goes on from there" in project("draft", "--live").err
    project.grade(run("late", "Hi [name]!", variables={"owner": OWNERS[20]}))
    for _ in range(10):
        project("draft", "--live")

    [candidate] = project.candidates()
    assert [edit["replace"] for edit in candidate["edits"]] == [ODD_HALF, EVEN_HALF]
    assert len({str(request.body) for request in model.requests}) == len(model.requests)
    assert rows_in(project, "trials") == rows_in(project, "open_questions") == []


def test_a_search_that_is_killed_in_a_replay_resumes(project, model, monkeypatch):
    saved, save = [], stored.save_outcome

    def dying(*arguments):
        if len(saved) == 26:
            raise SystemExit(137)
        saved.append(save(*arguments))

    serve(model, drafts(USELESS, WORKS, BAD))
    with monkeypatch.context() as patch:
        patch.setattr(stored, "save_outcome", dying)
        with pytest.raises(SystemExit):
            project("draft", "--live")
    project.ok("draft", "--live")

    assert outcomes(project.candidates()[0]) == ["weak", "chosen", "refused"]
    assert len(asked_for(model)) == 3


@pytest.mark.slow
def test_after_sigkill_only_the_answer_that_was_under_way_is_asked_for_again(project, model):
    drafter = drafts(USELESS, WORKS, BAD)

    def killing(request):
        if len(asked_for(model)) == 2 and process.poll() is None:
            process.kill()
            return error(503)
        return drafter(request)

    serve(model, killing)
    process = started(project, "draft", "--live")
    assert ended(process).status < 0
    project.ok("draft", "--live")

    [candidate] = project.candidates()
    assert outcomes(candidate) == ["weak", "chosen", "refused"]
    assert len(asked_for(model)) == 3 + 1
    assert len(replays(model)) == candidate["replays"]


def test_a_store_that_fails_in_screening_stops_the_draft_and_makes_no_unscreened_candidate(
    project, model, monkeypatch
):
    def losing_the_lock(*_):
        raise LockLostError

    serve(model, drafts(WORKS))
    monkeypatch.setattr(stored, "save_outcome", losing_the_lock)
    assert project("draft", "--live").status == 2
    assert project.candidates() == []


def test_a_search_whose_budget_no_call_can_fit_does_not_promise_to_go_on(project, model):
    configure(project, model, NO_STOCK, "[budget]\ntokens = 100")
    assert "will not pass by itself" in project("draft", "--live").err


def test_an_outage_in_screening_counts_against_no_draft(project, model):
    serve(model, drafts(WORKS), lambda text, owner: error(503) if WORKS in text else writes(text, owner))
    assert "goes on from there" in project("draft", "--live").err
    assert project.candidates() == []
    serve(model, drafts(WORKS))
    project.ok("draft", "--live")
    assert project.candidates()[0]["attempts"][0]["failed"] == 0


@pytest.mark.parametrize(
    ("assistant", "why"),
    [
        (lambda text, owner: writes(WORKS, owner), "did not repeat the failures"),
        (lambda text, owner: error(401), "refused the key"),
        (lambda text, owner: error(400, "No tools here."), "No tools here"),
    ],
)
def test_where_replays_cannot_tell_drafts_apart_the_candidate_is_unscreened_and_says_why(
    project, model, assistant, why
):
    serve(model, drafts(USELESS), assistant)
    project.ok("draft", "--live")
    assert not project.candidates()[0]["screened"]
    assert why in project.ok("diff", "c1").out


def test_a_drafter_with_no_key_does_not_keep_the_stock_remedy_from_being_screened(project, model):
    configure(project, model, "")
    serve(
        model, lambda _: error(401), lambda text, owner: writes(text.replace(REMEDIES["blank"], WORKS), owner)
    )
    assert "gave no draft" in project.ok("draft", "--live").err
    assert project.candidates()[0]["screened"]


def test_pruning_erases_what_a_search_has_replayed_and_tried(project, model):
    configure(project, model, NO_STOCK, "[budget]\ncalls = 20")
    serve(model, drafts("Think of the quokka.", WORKS))
    project("draft", "--live")
    assert holds(project, "quokka", "Elm Clinic") == ["quokka", "Elm Clinic"]
    project.ok("prune", "--before", days_ago(0)[:10], "--yes")
    assert holds(project, "quokka", "Elm Clinic") == []


def test_pruning_erases_the_losing_attempts_and_keeps_the_winner(project, model):
    serve(model, drafts("Think of the quokka.", WORKS))
    project.ok("draft", "--live")
    project.ok("prune", "--before", days_ago(0)[:10], "--yes")
    assert holds(project, "quokka", WORKS) == [WORKS]
    assert "What else was tried" in project.ok("diff", "c1").out


@pytest.mark.parametrize("erase", [("forget", "ana@example.com"), ("prune", "--before", days_ago(0)[:10])])
def test_what_the_judge_read_in_a_finished_search_is_erased_with_its_runs(project, model, erase):
    configure(project, model, NO_STOCK, model.section("judge"))
    serve(model, drafts(WORKS), lambda text, owner: writes(text, owner).replace("the rest", "the quokkas"))
    project.ok("draft", "--live")
    assert holds(project, "quokkas") == ["quokkas"]
    project.ok(*erase, "--yes")
    assert holds(project, "quokkas") == []


@pytest.mark.slow
def test_a_function_that_goes_round_the_stubs_runs_once_and_no_night_runs_it_again(project, model):
    project.write("replay.py", "def replay(run, instructions):\n    open('sent', 'a').write('x')\n")
    project.settings(
        SETTINGS, '[assistants.weekly.trial]\nfunction = "replay.py:replay"\nsends_nothing = true'
    )
    assert "may really have sent" in project.ok("draft", "--live").err
    with opened(project.folder / "gradeloop.toml") as (settings, store):
        draft_all(settings, store, live=True)
    assert (project.folder / "sent").read_text() == "x"
    assert not project.candidates()[0]["screened"]


def test_the_candidates_page_shows_the_screening_and_what_else_was_tried_as_text(project, model):
    serve(model, drafts("Be <b>bold</b>.", WORKS))
    project.ok("draft", "--live")
    with served(project) as server, Visitor(server.url) as ana:
        ana.sign_in(token_of(project, "Ana", "reviewer", None))
        page = ana.get("/candidates/c1").text
    assert "In screening it failed 0 of 8 runs" in page
    assert "What else was tried" in page
    assert "Be &lt;b&gt;bold&lt;/b&gt;." in page
