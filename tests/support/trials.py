"""A project with recorded runs and a candidate, and scripts for the model that replays them."""

import json

from projects import SETTINGS, days_ago, name_for, run
from scripted_model import Response, anthropic_message, completion

BASE = "You write a short weekly review for {owner}.\nEnd with: Reply STOP to opt out\n"
MARK = "Write every name in full."
CANDIDATE = f"{BASE}{MARK}\n"
GOOD, BAD = (
    "You had 41 calls. Please call back the rest today.",
    "Hi [name], you had 41 calls. Call them back.",
)


def recorded(count, start=0, **fields):
    """Distinct runs, each for another owner."""
    return [
        run(f"r{n}", **{"variables": {"owner": name_for(n)}, "started_at": days_ago(1), **fields})
        for n in range(start, start + count)
    ]


def prepare(project, *sections, runs=None, settings=SETTINGS, candidate=CANDIDATE):
    """Leaves the candidate pending as c1."""
    project.settings(settings, *sections)
    project.set_instructions(BASE)
    project.ok("import", project.runs_file(*(recorded(8) if runs is None else runs)))
    outcome = project.propose(candidate)
    assert outcome.status == 0, outcome


def replaying(model, *lines, trial=""):
    return f"[assistants.weekly.trial]\n{trial}\n" + model.section("assistants.weekly.trial.model", *lines)


def tried(project, *words, id="c1"):
    return project("trial", id, "--live", "--json", *words).rows[0]


def is_replay(request):
    return "response_format" not in request.body and "output_config" not in request.body


def system_of(request):
    return request.body.get("system") or request.body["messages"][0]["content"]


def owner_in(request):
    return system_of(request).split("review for ")[1].split(".")[0]


def results_in(request):
    """What the tools have answered so far."""
    messages = request.body["messages"]
    blocks = [block for one in messages if isinstance(one["content"], list) for block in one["content"]]
    return [one["content"] for one in messages + blocks if one.get("role") == "tool" or "tool_use_id" in one]


def says(request, text, **fields):
    return (anthropic_message if "system" in request.body else completion)(text, **fields)


def calls(request, tool, **arguments):
    id = f"call-{len(results_in(request))}"
    if "system" in request.body:
        use = {"type": "tool_use", "id": id, "name": tool, "input": arguments}
        return Response(anthropic_message(None, stop_reason="tool_use").body | {"content": [use]})
    call = {"id": id, "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return completion(None, finish_reason="tool_calls", tool_calls=[call])


def sends(active=BAD, candidate=GOOD):
    """Each is the body to send, None to send nothing, or a function of the request that gives either."""

    def script(request):
        body = candidate if MARK in system_of(request) else active
        body = body(request) if callable(body) else body
        if isinstance(body, Response):
            return body
        if body is None or results_in(request):
            return says(request, "I sent the summary.")
        return calls(request, "send_email", to="ana@example.com", body=body)

    return script
