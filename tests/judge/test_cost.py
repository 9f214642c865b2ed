import threading
import time

from projects import SETTINGS, failures, run, varied
from scripted_model import approves

PINNING = 18
PRICE = "price = { input = 2, output = 10 }"


def test_each_call_is_kept_with_its_tokens_latency_and_cost(project, model):
    project.settings(SETTINGS, model.section("judge", PRICE))
    project.ok("import", project.runs_file(run("r")))
    assert "Spent: 19 calls, 2,280 tokens, cost 0.0076." in project.ok("grade", "--live").err

    call = project.ok("judge", "calls", "--json").rows[-1]
    assert (call["purpose"], call["input_tokens"], call["output_tokens"]) == ("judge", 100, 20)
    assert (round(call["money"], 6), call["seconds"] > 0) == (0.0004, True)
    assert call["pin"] == project.results()["r"]["pin"]


def test_a_dry_run_prints_exactly_what_a_live_one_sends_and_changes_nothing(project, model, monkeypatch):
    project.settings(SETTINGS, model.section("judge", PRICE, 'api_key_env = "KEY"'))
    project.ok("import", project.runs_file(*varied(3), run("twin"), run("twin too"), *failures(1)))

    plan = project.ok("grade", "--dry-run", "--live")
    assert model.requests == []
    assert f"about: {PINNING + 4} calls" in plan.err
    assert {row["verdict"] for row in project.results().values()} == {None}

    monkeypatch.setenv("KEY", "sk-1")
    project.ok("grade", "--live")
    assert sorted(str(row["body"]) for row in plan.rows) == sorted(str(one.body) for one in model.requests)
    assert project.ok("grade", "--dry-run").rows == []


def test_the_budget_holds_under_concurrency_and_the_next_night_carries_on(project, model):
    project.settings(SETTINGS, model.section("judge", "concurrency = 16"), "[budget]\ncalls = 40")
    first = project.grade(*varied(50), live=True)
    assert len(model.requests) == 40
    assert sum(row["reason"] == "over_budget" for row in first.values()) == 50 - (40 - PINNING)

    assert {row["verdict"] for row in project.grade(live=True).values()} == {"pass"}


def test_a_money_budget_needs_a_price(project, model):
    project.settings(SETTINGS, model.section(), "[budget]\nmoney = 1")
    assert "budget.money needs a price" in project("grade").err


def test_calls_overlap_up_to_the_set_concurrency(project, model):
    together, in_flight, peaks = threading.Barrier(8), [], []

    def script(request):
        if "desk" in request.message:
            in_flight.append(request)
            together.wait(30)
            time.sleep(0.01)
            peaks.append(len(in_flight))
            in_flight.remove(request)
        return approves(request)

    model.script = script
    project.settings(SETTINGS, model.section("judge", "concurrency = 8"))
    assert {row["verdict"] for row in project.grade(*varied(24), live=True).values()} == {"pass"}
    assert max(peaks) == 8


def test_a_sample_is_stable_and_a_larger_one_keeps_the_smaller(project, model):
    def judged(share):
        project.settings(SETTINGS.replace("fixed", f"sample = {share}\nfixed"), model.section())
        return {id for id, row in project.grade(live=True).items() if row["reason"] != "sampled_out"}

    project.ok("import", project.runs_file(*(run(f"r{n}") for n in range(200))))
    small = judged(0.25)
    assert 35 <= len(small) <= 65
    assert project.ok("grade", "--live").out == "Nothing is pending.\n"
    assert small < judged(0.5)


def test_a_budget_too_small_for_pinning_is_not_spent_in_vain(project, model):
    project.settings(SETTINGS, model.section(), "[budget]\ncalls = 10")
    assert f"pinning takes {PINNING} calls" in project.grade(run("r"), live=True)["r"]["detail"]
    assert model.requests == []
