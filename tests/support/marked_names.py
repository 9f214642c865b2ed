"""Runs one rule of `checks/rules/names` on a message, and writes its findings into the text.

A text with no marks is one that the run does not prove wrong.
"""

import re

from gradeloop.checks.context import RunContext
from gradeloop.checks.rules.rule import Hit, Target
from gradeloop.records.results import Message, Part
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings

MASKED = "Anonbcdfghjklmnp"
OTHER_MASKED = "Anonpnmlkjhgfdcb"
# A run with instructions holds all that its writer was told.
TOLD = {"instructions": "Be brief."}


def context_of(facts=None, messages=(), settings=None, **run):
    run = Run(id="r", assistant="a", facts=facts, **run)
    return RunContext(run, messages, AssistantSettings(**settings or {}))


def hits(rule, text, facts, to=(), tool="send", part=Part.BODY, subject=None, **run):
    to = (to,) if isinstance(to, str) else to
    body, subject = (text, subject) if part is Part.BODY else ("", text)
    context = context_of(facts, [Message(tool, to, body, subject=subject)], **run)
    found = rule.find(Target(context.view(text), part, 0, context))
    return [hit if isinstance(hit, Hit) else Hit(hit, rule.detail) for hit in found]


def marked(rule, text, facts, options, lead=""):
    """Returns the text with each finding as «words», or «words→its detail after `lead`» if it has its own."""
    text = re.sub("«|(→[^»]*)?»", "", text)
    for (start, end), detail, _ in sorted(hits(rule, text, facts, **options), reverse=True):
        note = "" if detail == rule.detail else f"→{detail.removeprefix(lead)}"
        text = f"{text[:start]}«{text[start:end]}{note}»{text[end:]}"
    return text
