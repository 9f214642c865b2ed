import os

import pytest
from projects import SETTINGS
from trials import BAD, BASE, GOOD, MARK, prepare, recorded, tried

from gradeloop.candidates.trials.start import nightly_trials
from gradeloop.cli.project import opened
from gradeloop.client import Assistant
from gradeloop.core.markers import TRIAL_VARIABLE
from gradeloop.llm.budget import Budget

pytestmark = pytest.mark.slow

FUNCTION = '[assistants.weekly.trial]\nfunction = "replay.py:replay"\nsends_nothing = true'
WRITE = f"def write(instructions):\n    return {GOOD!r} if {MARK!r} in instructions else {BAD!r}\n"
APP = f"""
import asyncio, multiprocessing, threading, time
from gradeloop.client import Assistant, in_trial
weekly = Assistant("weekly", on_unsent=lambda error: open("reached", "w"))

@weekly.delivers(body="body", to="to")
def send_email(to, body):
    open("reached", "w")

@weekly.delivers(body="body", to="to")
async def send_async(to, body):
    open("reached", "w")

{WRITE}
"""
WAYS = {
    "in a run": """
def replay(run, instructions):
    assert in_trial() and run["trial"]
    with weekly.run(run["input"], facts=run["facts"]) as own:
        assert own.instructions == instructions
        send_email("ana", write(own.instructions))
""",
    "async": """
async def replay(run, instructions):
    async with weekly.run(variables=run["variables"]) as own:
        await send_async("ana", write(own.instructions))
""",
    "a thread left running": """
def replay(run, instructions):
    threading.Timer(0.1, send_email, ["ana", write(instructions)]).start()
""",
    "a child process": """
def replay(run, instructions):
    child = multiprocessing.get_context("fork").Process(target=send_email, args=["ana", write(instructions)])
    child.start()
    child.join()
""",
}


def with_function(project, source, runs=1, setting=""):
    project.write("replay.py", source)
    prepare(project, FUNCTION, setting, runs=recorded(runs))


@pytest.mark.parametrize("way", WAYS)
def test_what_the_stubs_were_given_is_graded_and_nobody_is_reached(project, way):
    project.write("app.py", APP)
    with_function(project, f"from app import *\n{WAYS[way]}")
    (pair,) = tried(project)["pairs"]
    assert (pair["change"], pair["candidate"]["messages"][0]["text"]) == ("fixed", GOOD)
    assert not (project.folder / "reached").exists()
    assert list(project.results()) == ["r0"]
    assert not list(project.folder.glob(".gradeloop/spool*/waiting/*"))
    assert TRIAL_VARIABLE not in os.environ


@pytest.mark.parametrize("value", ["text", '[{"tool": "send_email", "arguments": {"body": text}}]'])
def test_a_function_may_return_the_text_or_the_calls(project, value):
    source = f"def replay(run, instructions):\n    print(text := write(instructions))\n    return {value}"
    with_function(project, WRITE + source, runs=6)
    assert tried(project)["conclusion"] == "better"


def test_a_tool_that_the_settings_list_as_delivering_is_a_stub_however_it_is_marked(project):
    app = APP.replace('@weekly.delivers(body="body", to="to")', "@weekly.tool")
    with_function(project, app + WAYS["in a run"])
    assert (tried(project)["fixed"], (project.folder / "reached").exists()) == (1, False)


def test_a_function_exports_no_trace(project):
    with_function(
        project, "import os\ndef replay(run, instructions):\n    return os.environ['OTEL_SDK_DISABLED']"
    )
    assert tried(project)["pairs"][0]["active"]["messages"][0]["text"] == "true"


def test_a_drop_in_length_is_shown_against_messages_that_the_guard_blocked(project):
    with_function(project, APP.replace(GOOD, "Fine.") + WAYS["in a run"])
    assert tried(project)["drop_in_length"] == 1 - len("Fine.") / len(BAD)


def test_details_that_a_function_looks_up_afresh_are_masked_with_the_recorded_stand_ins(project):
    source = f"""{APP}
def replay(run, instructions):
    with weekly.run(variables={{"owner": "Marisol Quintero"}}):
        if {MARK!r} in instructions:
            raise OSError("no desk for Marisol")
        send_email("ana@example.com", f"Marisol Quintero is {{run['variables']['owner']}}.")
"""
    project.write("replay.py", source)
    privacy = '[privacy]\nmask = ["emails"]\nfields = ["owner"]'
    prepare(project, FUNCTION, privacy, runs=recorded(1, variables={"owner": "Marisol Quintero"}))
    [pair] = tried(project)["pairs"]
    [message], [as_recorded] = pair["active"]["messages"], project.grade()["r0"]["messages"]
    looked_up, given = message["text"].rstrip(".").split(" is ")
    assert (looked_up, message["to"]) == (given, as_recorded["to"])
    assert "no desk for Anon" in pair["candidate"]["error"]
    assert not any(real in project.stored_bytes() for real in (b"Marisol", b"ana@example.com"))


def test_an_account_of_sending_is_not_a_message_and_a_silent_candidate_is_worse(project):
    source = f"""{APP}
def replay(run, instructions):
    with weekly.run():
        if {MARK!r} not in instructions:
            send_email("ana", {GOOD!r})
        return "I sent it."
"""
    with_function(project, source, runs=6)
    result = tried(project)
    assert {pair["candidate"]["failure"] for pair in result["pairs"]} == {"missing"}
    assert result["conclusion"] == "worse"


UNMARKED = f"""{APP}
def really_send():
    with open("sent", "a") as log:
        log.write("x")

def replay(run, instructions):
"""


def real_sends(project):
    return len((project.folder / "sent").read_text())


@pytest.mark.parametrize(
    "body",
    [
        "really_send()",
        "with weekly.run(): really_send()",
        "with weekly.run(): really_send(); return 'Done.'",
        "really_send(); return 'sent'",
        "really_send(); return run['reply']",
        "really_send(); return {'id': 7}",
        "really_send(); raise OSError('down')",
        "threading.Timer(0.1, really_send).start()",
    ],
)
def test_a_trial_stops_at_the_first_replay_that_misses_the_stubs(project, body):
    project.write("replay.py", f"{UNMARKED}    {body}")
    prepare(project, FUNCTION, runs=recorded(4, reply="I sent the summary."))
    said = project("trial", "c1", "--live")
    assert real_sends(project) == 1
    assert said.status == 1
    assert "trial stopped" in said.out
    assert "each further replay may really send" in said.err


def test_one_marked_tool_does_not_vouch_for_another(project):
    project.write("replay.py", f"{UNMARKED}    send_email('ana', {GOOD!r}); really_send()")
    calls = [{"tool": tool, "sent": {"text": GOOD}} for tool in ("send_email", "send_sms")]
    prepare(project, FUNCTION, runs=recorded(4, calls=calls))
    assert "no stub of send_sms" in " ".join(project("trial", "c1", "--live").out.split())
    assert real_sends(project) == 1


def test_a_trial_that_stopped_at_a_silent_replay_goes_on_with_another_run(project):
    source = f"""{APP}
import os
def replay(run, instructions):
    if not os.path.exists("silent"):
        open("silent", "w").write(run["id"])
    if open("silent").read() != run["id"]:
        send_email("ana", write(instructions))
"""
    with_function(project, source, runs=3)
    assert tried(project)["errors"] == 1
    result = tried(project)
    assert result["errors"] == 0
    assert result["fixed"] == 2


@pytest.mark.parametrize("body", ["really_send()", "really_send(); raise KeyError"])
def test_no_night_goes_on_with_a_trial_that_missed_the_stubs(project, body):
    with_function(project, f"{UNMARKED}    {body}", runs=3, setting="nightly = true")
    with opened(project.folder / "gradeloop.toml") as (settings, store):
        nightly_trials(settings, store, live=True, budget=Budget(settings.budget))
        (second,) = nightly_trials(settings, store, live=True, budget=Budget(settings.budget))
    assert "may really have sent" in second.why
    assert real_sends(project) == 1


@pytest.mark.parametrize(
    ("body", "said"),
    [("raise OSError('down')", "OSError: down"), ("__import__('time').sleep(60)", "more than 1 s")],
)
def test_a_function_that_fails_is_an_error_and_is_asked_again(project, body, said):
    with_function(project, f"def replay(run, instructions):\n    {body}", setting="timeout_seconds = 1")
    outcome = project("trial", "c1", "--live")
    assert (outcome.status, said in outcome.out) == (1, True)
    project.write("replay.py", f"{WRITE}def replay(run, instructions):\n    return write(instructions)")
    assert tried(project)["fixed"] == 1


def test_a_child_that_outlives_a_crashed_function_does_not_hold_the_trial_up(project):
    source = (
        "import os, time\ndef replay(run, instructions):\n    if os.fork(): os._exit(1)\n    time.sleep(600)"
    )
    with_function(project, source, setting="timeout_seconds = 1")
    assert "its process ended" in project("trial", "c1", "--live").out


def test_no_function_is_loaded_until_the_settings_say_that_it_sends_nothing(project):
    project.write("replay.py", "open('loaded', 'w')")
    prepare(project, FUNCTION.replace("true", "false"))
    outcome = project("trial", "c1", "--live")
    assert (outcome.status, (project.folder / "loaded").exists()) == (1, False)
    assert all(words in outcome.err for words in ("in_trial()", "set sends_nothing = true"))


def test_a_function_that_cannot_be_loaded_is_named(project):
    with_function(project, "def reply(run, instructions): ...")
    outcome = project("trial", "c1", "--live")
    assert (outcome.status, 'Did you mean "reply"?' in outcome.err) == (2, True)


def test_with_only_the_variable_the_client_stubs_records_nothing_and_gives_instructions(project, monkeypatch):
    project.settings(SETTINGS)
    project.set_instructions(BASE)
    weekly, reached = Assistant("weekly", config=project.folder / "gradeloop.toml", timeout=60), []
    send = weekly.delivers(body="body")(lambda body: reached.append(body))

    @weekly.tool
    def send_email(body):
        reached.append(body)

    with monkeypatch.context() as patch:
        patch.setenv(TRIAL_VARIABLE, "1")
        with weekly.run(variables={"owner": "Ana"}) as run:
            assert (run.instructions, send(GOOD)) == (BASE.format(owner="Ana"), "sent")
            send_email(GOOD)
    weekly.close()
    assert (reached, project.results()) == ([], {})
