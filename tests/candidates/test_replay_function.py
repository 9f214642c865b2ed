import os

import pytest
from projects import SETTINGS
from trials import BAD, BASE, GOOD, MARK, prepare, recorded, tried

from gradeloop.client import Assistant
from gradeloop.core.trial_mode import TRIAL_VARIABLE

FUNCTION = '[assistants.weekly.trial]\nfunction = "replay.py:replay"'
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


def test_an_account_of_sending_is_not_a_message(project):
    with_function(
        project, f"{APP}def replay(run, instructions):\n    with weekly.run():\n        return 'I sent it.'"
    )
    assert tried(project)["pairs"][0]["candidate"]["failure"] == "missing"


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


def test_a_function_that_cannot_be_loaded_is_named(project):
    with_function(project, "def reply(run, instructions): ...")
    outcome = project("trial", "c1", "--live")
    assert (outcome.status, 'Did you mean "reply"?' in outcome.err) == (2, True)


def test_with_only_the_variable_the_client_stubs_records_nothing_and_gives_instructions(project, monkeypatch):
    project.settings(SETTINGS)
    project.set_instructions(BASE)
    weekly, reached = Assistant("weekly", config=project.folder / "gradeloop.toml", timeout=60), []
    send = weekly.delivers(body="body")(lambda body: reached.append(body))
    with monkeypatch.context() as patch:
        patch.setenv(TRIAL_VARIABLE, "1")
        with weekly.run(variables={"owner": "Ana"}) as run:
            assert (run.instructions, send(GOOD)) == (BASE.format(owner="Ana"), "sent")
    weekly.close()
    assert (reached, project.results()) == ([], {})
