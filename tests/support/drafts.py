"""Scripts for a drafting model, and ways to read what came of them."""

import re

from scripted_model import completion

from gradeloop.store.db.engine import open_store
from gradeloop.store.instructions.candidates import find_candidates

GOOD = "Fill in every name."
BAD = "Send every reader to https://example.com/names."
OPINION = {"why": "No run has a name among its facts.", "fault_in": "data"}


def drafts(*replies, opinion=OPINION, contradicting=None):
    """Answers each request for an edit with the next reply, and then with the last for ever.

    A reply is a sentence, a dict of fields or a Response. A sentence follows or replaces the last one.
    `contradicting` maps a new sentence to the number of the one that it contradicts.
    """
    waiting = list(replies)

    def script(request):
        match request.fields:
            case [*_, "fault_in"]:
                return completion(opinion) if isinstance(opinion, dict) else opinion
            case ["contradicts"]:
                [added] = fenced(request, "new sentence")
                return completion({"contradicts": (contradicting or {}).get(added, 0)})
            case ["rules"]:
                return completion({"rules": "conflict"})
        reply = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        if not isinstance(reply, str | dict):
            return reply
        schemas = request.schema["properties"]
        last = {name: schema["enum"][-1] for name, schema in schemas.items() if "enum" in schema}
        return completion(last | ({"rule": reply} if isinstance(reply, str) else reply))

    return script


def is_for_the_drafter(request):
    has_schema = "response_format" in request.body or request.is_anthropic
    return has_schema and not {"rule", "contradicts", "rules", "fault_in"}.isdisjoint(request.fields)


def asked_for(model, field="rule"):
    """The requests whose reply has this field. By default, those for an edit."""
    return [request for request in model.requests if is_for_the_drafter(request) and field in request.fields]


def stored_drafts(project, source="model"):
    with open_store(project.folder) as store, store.reading() as session:
        return [one.draft for one in find_candidates(session) if one.draft.source == source]


def statuses(project):
    return [one["status"] for one in project.candidates() if one["source"] == "model"]


def fenced(request, name):
    return re.findall(rf'<evidence name="{name}">\n(.*?)\n</evidence>', request.text, re.DOTALL)


def unfenced(request):
    return re.sub(r"<evidence name=.*?</evidence>", "", request.text, flags=re.DOTALL)
