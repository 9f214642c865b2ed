import json
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from projects import SETTINGS, run
from scripted_model import MODEL, Response, approves, disapproves, error
from trials import (
    BAD,
    BASE,
    CANDIDATE,
    GOOD,
    MARK,
    calls,
    is_replay,
    owner_in,
    prepare,
    recorded,
    replaying,
    results_in,
    says,
    sends,
    system_of,
    tried,
)

from gradeloop.candidates.trials.start import nightly_trials
from gradeloop.cli.project import opened
from gradeloop.llm.budget import Budget
from gradeloop.records.instructions import CandidateStatus, Draft, Source
from gradeloop.store.instructions.candidates import add_candidate
from gradeloop.store.instructions.versions import active_version
from gradeloop.store.judging.model_calls import pass_rate

pytestmark = pytest.mark.slow

OPTIONAL = SETTINGS.replace("fixed =", 'delivery = "optional"\nfixed =')
DRAFT = Draft(f"{CANDIDATE}Be kind.\n", Source.MODEL, "a model")


def add(project, draft):
    with opened(project.folder / "gradeloop.toml") as (_, store), store.writing() as session:
        base = active_version(session, "weekly")
        return add_candidate(session, base, draft, CandidateStatus.PENDING, datetime.now(UTC)).id


def openings(model):
    return [one for one in model.requests if is_replay(one) and not results_in(one)]


def with_judge(replays, judge=approves):
    return lambda request: (replays if is_replay(request) else judge)(request)


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_a_candidate_that_mends_the_failures_is_better_and_the_result_stands(project, model, api):
    model.script = sends()
    prepare(project, replaying(model, f'api = "{api}"'))
    result = tried(project)
    assert (result["conclusion"], result["fixed"], result["broken"]) == ("better", 8, 0)
    asked = len(model.requests)
    assert tried(project) == result
    assert "c1 is better than v1" in project.ok("trial", "c1").out
    assert "--again begins another" in project.ok("trial", "c1", "--live", "--runs", "20").err
    assert len(model.requests) == asked


def test_nothing_is_called_or_loaded_without_live_or_a_way_to_replay(project):
    prepare(project)
    assert "[assistants.weekly.trial.model]" in project("trial", "c1", "--live").err
    project.write("replay.py", "open('loaded', 'w')")
    project.settings(
        SETTINGS, '[assistants.weekly.trial]\nfunction = "replay.py:replay"', "sends_nothing = true"
    )
    outcome = project("trial", "c1")
    assert (outcome.status, "--live" in outcome.err) == (1, True)
    assert not (project.folder / "loaded").exists()


def test_the_arms_are_interleaved_and_take_turns_to_go_first(project, model):
    model.script = sends()
    prepare(project, replaying(model, "concurrency = 1"))
    tried(project)
    first, second = openings(model)[::2], openings(model)[1::2]
    assert list(map(owner_in, first)) == list(map(owner_in, second))
    assert sum(MARK in system_of(request) for request in first) == 4


def test_runs_that_the_drafter_saw_and_their_twins_are_left_out(project, model):
    model.script = sends()
    twins = [run("twin", "Other words.", variables={"owner": "zb"}), run("twin2", variables={"owner": "zc"})]
    prepare(project, replaying(model), runs=[*recorded(3), *twins])
    tried(project, id=add(project, replace(DRAFT, seen=("r0",))))
    assert Counter(map(owner_in, openings(model))) == {"zc": 2, "zd": 2}


def test_a_persons_draft_is_not_tried_on_runs_that_an_earlier_drafter_saw(project, model):
    model.script = sends()
    prepare(project, replaying(model), runs=recorded(2))
    add(project, replace(DRAFT, seen=("r0",)))
    project.propose(DRAFT.text.replace("kind", "warm"))
    assert [pair["run"] for pair in tried(project, id="c3")["pairs"]] == ["r1"]


def test_a_model_gets_stand_ins_and_its_replay_is_masked_like_a_real_run(project, model):
    model.script = sends(candidate=lambda request: f"Thanks, {owner_in(request)}. Write to desk@example.com.")
    privacy = '[privacy]\nmask = ["emails"]\nfields = ["owner"]'
    prepare(project, replaying(model), privacy, runs=recorded(1, variables={"owner": "Marisol"}))
    [message] = tried(project)["pairs"][0]["candidate"]["messages"]
    [stand_in] = set(map(owner_in, model.requests))
    assert message["text"].startswith(f"Thanks, {stand_in}. Write to anon")
    assert stand_in.startswith("Anon")
    assert not any(real in project.stored_bytes() for real in (b"Marisol", b"desk@example.com"))


def test_a_night_tries_the_models_draft_beside_the_stock_remedy_on_shared_replays(project, model):
    model.script = sends()
    prepare(project, replaying(model, trial="nightly = true"))
    project.ok("reject", "c1", "--yes", "--by", "ana")
    add(project, Draft(f"{BASE}Mind the blanks.\n", Source.STOCK, "stock remedies"))
    add(project, DRAFT)
    with opened(project.folder / "gradeloop.toml") as (settings, store):
        nights = [
            nightly_trials(settings, store, live=live, budget=Budget(settings.budget))
            for live in (False, True, True)
        ]
    assert list(map(len, nights)) == [0, 1, 0]
    assert [(one.candidate, one.conclusion) for one in nights[1][0]] == [(3, "better"), (2, "inconclusive")]
    assert len(openings(model)) == 24
    assert ["v1", "c3", "c2"] in [line.split() for line in project.ok("trial", "c3").out.splitlines()]


@pytest.mark.parametrize("settings", [SETTINGS, OPTIONAL], ids=["due", "optional"])
def test_saying_nothing_is_worse_and_cannot_be_tried_away(project, model, settings):
    model.script = sends(GOOD, None)
    prepare(project, replaying(model), settings=settings, runs=recorded(8, calls=[]))
    result = tried(project)
    assert (result["conclusion"], result["failures"]["candidate"]["missing"]) == ("worse", 8)
    assert "came out worse" in project("trial", "c1", "--live", "--again").err


def test_silence_fixes_nothing_unless_nothing_was_due(project, model):
    model.script = sends(BAD, None)
    prepare(project, replaying(model), settings=OPTIONAL, runs=[*recorded(3), *recorded(1, 3, due=False)])
    assert [pair["run"] for pair in tried(project)["pairs"] if pair["change"] == "fixed"] == ["r3"]


def test_a_candidate_that_cannot_be_filled_fails(project, model):
    model.script = sends(GOOD)
    prepare(project, replaying(model))
    result = tried(project, id=add(project, replace(DRAFT, text=f"{BASE}Greet {{reader}}.")))
    assert (result["conclusion"], result["failures"]["candidate"]["unfilled"]) == ("worse", 8)


def test_a_large_drop_in_length_is_shown(project, model):
    model.script = sends(GOOD, "Call them back.")
    prepare(project, replaying(model))
    assert "70% shorter" in project.ok("trial", "c1", "--live").out


def test_a_trial_over_budget_has_no_conclusion_and_resumes_without_paying_twice(project, model):
    model.script = sends()
    prepare(project, replaying(model, "concurrency = 1"), "[budget]\ncalls = 19")
    result = tried(project)
    assert (result["finished"], result["conclusion"], result["p_value"]) == (False, None, None)
    assert (len(model.requests), result["compared"], result["errors"]) == (19, 4, 4)
    assert tried(project)["conclusion"] == "better"
    assert len(model.requests) == 32


def test_a_judge_that_is_down_is_an_error_and_replays_stay_apart_from_real_runs(project, model):
    def judge_with(script):
        return with_judge(sends(), lambda request: (script if request.message == GOOD else approves)(request))

    model.script = judge_with(lambda request: error(503))
    prepare(project, replaying(model), model.section("judge"))
    outcome = project("trial", "c1", "--live")
    assert (outcome.status, outcome.out.splitlines()[1]) == (1, "Errors: 8 of 8 runs, left out of both arms.")
    model.script = judge_with(disapproves)
    result = tried(project)
    failures = result["failures"]["candidate"]
    assert (failures["checks"]["count"], failures["judge"], result["errors"]) == (
        0,
        {"count": 8, "total": 8, "rate": 1, "interval": pytest.approx([0.676, 1], abs=1e-3)},
        0,
    )
    assert len(openings(model)) == 16
    assert [row["verdict"] for row in project.results().values()] == [None] * 8
    with opened(project.folder / "gradeloop.toml") as (_, store), store.reading() as session:
        assert pass_rate(session, "weekly", result["bar"]["pin"]).total == 0


def test_an_error_that_stays_is_given_up_on_and_cannot_make_a_candidate_better(project, model):
    def on_zb(then, otherwise):
        return lambda request: then if owner_in(request) == "zb" else otherwise

    model.script = sends(on_zb(GOOD, BAD), on_zb(error(500), GOOD))
    prepare(project, replaying(model), runs=recorded(7))
    results = [tried(project) for _ in range(3)]
    assert [one["conclusion"] for one in results] == [None, None, "inconclusive"]
    assert (results[-1]["fixed"], results[-1]["errors"]) == (6, 1)


def test_a_further_trial_has_fresh_runs_and_a_stricter_bar_under_any_id(project, model):
    model.script = sends(GOOD)
    prepare(project, replaying(model, trial="runs = 7"), runs=recorded(21))
    results = [
        tried(project),
        tried(project, "--again"),
        tried(project, id=add(project, replace(DRAFT, text=CANDIDATE))),
    ]
    assert [one["bar"]["significance"] for one in results] == [0.05, 0.025, 0.0125]
    assert len({pair["run"] for one in results for pair in one["pairs"]}) == 21


def test_a_trial_does_not_resume_under_other_settings(project, model):
    model.script = sends()
    prepare(project, replaying(model, "concurrency = 1"), "[budget]\ncalls = 8")
    tried(project)
    project.settings(SETTINGS, replaying(model, "temperature = 1"))
    assert "have changed since" in project("trial", "c1", "--live").err


def test_a_look_up_answers_with_its_recorded_result_and_a_marked_tool_is_offered(project, model):
    def script(request):
        match results_in(request):
            case []:
                return calls(request, "count_week", week=3)
            case [counts]:
                return calls(request, "text", sms={"words": f"You had {counts[10:12]} calls. Call back."})
        return says(request, None)

    model.script = script
    sent = {"tool": "text", "arguments": {"sms": {"words": "Old words."}}, "sent": {"text": "Old words."}}
    looked_up = {"tool": "count.week", "arguments": {"week": 2}, "result": {"calls": 57}}
    runs = recorded(1, facts=None, calls=[looked_up, sent])
    prepare(project, replaying(model), settings='[assistants.weekly]\nnumbers = "tools"', runs=runs)
    (pair,) = tried(project)["pairs"]
    assert (pair["change"], pair["active"]["messages"][0]["text"]) == (
        "both_clean",
        "You had 57 calls. Call back.",
    )
    assert "Old words" not in str([request.body for request in model.requests])


def test_a_model_that_never_stops_calling_tools_fails_the_run(project, model):
    model.script = lambda request: calls(request, "unknown")
    prepare(project, replaying(model), runs=recorded(1))
    assert tried(project)["pairs"][0]["active"]["findings"][0]["check"] == "run_failed"
    assert len(model.requests) == 14


@pytest.mark.parametrize(
    ("fields", "setting"), [({}, 'sent_by = "code"'), ({"reply": "You had 41 calls"}, "")]
)
def test_text_that_code_sends_is_graded_as_the_message(project, model, fields, setting):
    model.script = lambda request: says(request, GOOD if MARK in system_of(request) else BAD)
    prepare(project, replaying(model, trial=setting), runs=recorded(6, **fields))
    assert tried(project)["conclusion"] == "better"
    assert "tools" not in model.requests[0].body
    assert (
        model.requests[0]
        .body["messages"][1]["content"]
        .endswith('Facts:\n{"calls": 41, "booked": 9, "showed": 6}')
    )


def test_a_chat_is_replayed_up_to_its_last_turn(project, model):
    model.script = lambda request: says(request, "We open at nine.")
    said = [
        ("user", "Hello"),
        ("assistant", "Hi [name]."),
        ("user", "When do you open?"),
        ("assistant", "Soon."),
    ]
    chat = {"assistant": "weekly", "messages": [{"role": role, "content": text} for role, text in said]}
    prepare(project, replaying(model), settings="[assistants.weekly]\nreply_is_delivery = true", runs=[chat])
    (pair,) = tried(project)["pairs"]
    assert [(one["role"], one["content"]) for one in model.requests[0].body["messages"][1:]] == said[:3]
    assert [message["text"] for message in pair["candidate"]["messages"]] == ["We open at nine."]


@pytest.mark.parametrize("tag", ["$owner", "${owner}", "%(owner)s"])
def test_a_replay_fills_the_variables_in_the_programs_own_syntax(project, model, tag):
    model.script = sends()
    base = BASE.replace("{owner}", tag)
    project.settings(SETTINGS, replaying(model))
    project.set_instructions(base)
    project.ok("import", project.runs_file(*recorded(1)))
    project.propose(base + MARK)
    tried(project)
    assert set(map(owner_in, model.requests)) == {"zb"}


def test_changing_one_character_buys_no_new_trial_at_the_first_bar(project, model):
    model.script = sends(GOOD)
    prepare(project, replaying(model, trial="runs = 7"), runs=recorded(14))
    first = tried(project)
    project.propose(CANDIDATE.replace("full.", "full!"))
    second = tried(project, id="c2")
    assert second["bar"]["significance"] == 0.025
    assert {pair["run"] for pair in first["pairs"]}.isdisjoint(pair["run"] for pair in second["pairs"])


@pytest.mark.parametrize(
    ("status", "advice"),
    [(400, "will not pass by itself"), (401, "will not pass by itself"), (503, "Resume it")],
)
def test_only_an_error_that_can_pass_is_answered_with_resume_it(project, model, status, advice):
    model.script = lambda _: error(status)
    prepare(project, replaying(model), runs=recorded(2))
    said = project("trial", "c1", "--live").err
    assert [words for words in ("will not pass by itself", "Resume it") if words in said] == [advice]
    model.script = sends()
    assert tried(project)["finished"]


def test_a_budget_that_no_call_can_fit_is_not_answered_with_resume_it(project, model):
    prepare(project, replaying(model), "[budget]\ntokens = 100", runs=recorded(1))
    assert "will not pass by itself" in project("trial", "c1", "--live").err


def test_the_trial_of_a_rejected_candidate_is_not_answered_with_resume_it(project, model):
    model.script = sends()
    prepare(project, replaying(model), "[budget]\ncalls = 1", runs=recorded(1))
    assert "Resume it" in project("trial", "c1", "--live").err
    project.ok("reject", "c1", "--reason", "Too long.", "--yes")
    assert project("trial", "c1", "--live").err.strip() == "c1 is rejected, so its trial cannot go on."


def test_a_run_whose_request_is_rejected_is_left_out_at_once(project, model):
    model.script = sends(candidate=lambda request: error(400) if owner_in(request) == "zb" else GOOD)
    prepare(project, replaying(model))
    result = tried(project)
    assert result["finished"]
    assert result["errors"] == 1


@pytest.mark.parametrize(("candidate", "status"), [(BAD, 1), (GOOD, 0)])
def test_strict_exits_with_1_on_worse(project, model, candidate, status):
    model.script = sends(GOOD, candidate)
    prepare(project, replaying(model), runs=recorded(6))
    assert project("trial", "c1", "--live").status == 0
    assert project("trial", "c1", "--strict").status == status


def responses_api(request):
    """Sends once, with encrypted reasoning that it wants back, and refuses tools on Chat Completions."""
    if not request.path.endswith("/responses"):
        return error(400, "Function tools with reasoning_effort are not supported here. Use /v1/responses.")
    items, reasoning = (
        request.body["input"],
        {"type": "reasoning", "encrypted_content": "sealed", "summary": []},
    )
    if len(items) > 1:
        done = {"type": "message", "content": [{"type": "output_text", "text": "Sent."}]}
        return (
            Response({"model": MODEL, "output": [done]})
            if reasoning in items
            else error(400, "No reasoning.")
        )
    body = GOOD if MARK in request.body["instructions"] else BAD
    arguments = json.dumps({"to": "ana@example.com", "body": body})
    call = {"type": "function_call", "call_id": "c", "name": "send_email", "arguments": arguments}
    return Response({"model": MODEL, "output": [reasoning, call]})


@pytest.mark.parametrize(("setting", "refusals"), [("", 1), ('api = "responses"', 0)])
def test_tools_go_through_the_responses_api_where_chat_completions_refuses_them(
    project, model, setting, refusals
):
    model.script = responses_api
    prepare(project, replaying(model, "concurrency = 1", setting), runs=recorded(6))
    assert tried(project)["conclusion"] == "better"
    assert sum(request.path.endswith("/chat/completions") for request in model.requests) == refusals


def test_an_api_that_the_user_chose_is_not_changed_and_the_trial_says_what_to_set(project, model):
    model.script = responses_api
    prepare(project, replaying(model, 'api = "openai"'), runs=recorded(1))
    said = project("trial", "c1", "--live").err
    assert 'api = "responses"' in said
    assert "Resume it" not in said


def test_geminis_thought_signature_goes_back_even_when_a_replay_resumes_in_its_middle(project, model):
    signed = {"google": {"thought_signature": "sealed"}}

    def gemini(request):
        earlier = [call for message in request.body["messages"] for call in message.get("tool_calls", ())]
        if any(call.get("extra_content") != signed for call in earlier):
            return error(400, "Function call is missing a thought_signature.")
        response = sends()(request)
        for call in response.body["choices"][0]["message"].get("tool_calls", ()):
            call["extra_content"] = signed
        return response

    model.script = gemini
    prepare(project, replaying(model, "concurrency = 1"), "[budget]\ncalls = 13", runs=recorded(6))
    assert not tried(project)["finished"]
    assert tried(project)["conclusion"] == "better"
    assert len(model.requests) == 24
