import socket
import threading

import pytest
from projects import SETTINGS, run
from scripted_model import Response, approves, completion, report

FAULTS = {
    "server error": (lambda request: Response({}, 500), "server_error"),
    "rate limit": (lambda request: Response({}, 429), "rate_limited"),
    "spent quota": (lambda request: Response({"error": {"code": "insufficient_quota"}}, 429), "quota_spent"),
    "refused key": (lambda request: Response({}, 401), "key_refused"),
    "unknown model": (lambda request: Response({}, 404), "request_rejected"),
    "dropped connection": (lambda request: Response(None), "unreachable"),
    "a web page": (lambda request: Response(b"<html>Sign in</html>"), "server_error"),
    "refusal": (lambda request: completion(None, refusal="No."), "refusal"),
    "cut off": (lambda request: completion(report(request), finish_reason="length"), "reply_cut_off"),
    "prose": (lambda request: completion("It passes."), "bad_json"),
    "missing criterion": (lambda request: completion({}), "wrong_criteria"),
    "invented quote": (lambda request: completion(report(request, quote="Book now")), "no_evidence"),
}


@pytest.mark.parametrize(("script", "reason"), FAULTS.values(), ids=FAULTS)
def test_a_fault_leaves_the_run_for_the_next_night(project, judge, script, reason):
    judge.script = script
    result = project.grade(run("r"), live=True)["r"]
    assert (result["verdict"], result["reason"]) == ("not_judged", reason)

    judge.script = approves
    assert project.grade(live=True)["r"]["verdict"] == "pass"


def test_a_slow_server_is_no_verdict(project, model):
    released = threading.Event()
    model.script = lambda request: released.wait(30) and approves(request)
    project.settings(SETTINGS, model.section("judge", "timeout_seconds = 0.05"))
    assert project.grade(run("r"), live=True)["r"]["reason"] == "timed_out"
    released.set()


def test_a_server_that_is_down_is_no_verdict(project, model):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        project.settings(
            SETTINGS, model.section().replace(str(model.server_port), str(unused.getsockname()[1]))
        )
        assert project.grade(run("r"), live=True)["r"]["reason"] == "unreachable"


def test_a_missing_key_is_named_and_nothing_is_sent(project, model):
    project.settings(SETTINGS, model.section("judge", 'api_key_env = "NO_SUCH_KEY"'))
    result = project.grade(run("r"), live=True)["r"]
    assert (result["reason"], "NO_SUCH_KEY" in result["detail"], model.requests) == ("no_key", True, [])
