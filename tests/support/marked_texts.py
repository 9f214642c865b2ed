"""Runs one rule on a text in which ⟦these brackets⟧ show what it should find."""

from gradeloop.checks.rules.registry import RULES
from gradeloop.checks.runner import check_run
from gradeloop.records.results import Capture, Message
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings


def unmarked(text):
    return text.replace("⟦", "").replace("⟧", "")


def with_marks(text, spans):
    for start, end in sorted(spans, reverse=True):
        text = f"{text[:start]}⟦{text[start:end]}⟧{text[end:]}"
    return text


def findings_in(check, capture, settings=None, **run):
    """Returns one rule's findings. No check may crash."""
    others = {name: "off" for name in RULES if name != check}
    settings = AssistantSettings(checks=others, numbers="off", **settings or {})
    checked = check_run(Run(id="r", assistant="a", **run), capture, settings)
    assert checked.blind_spots == (), checked.blind_spots
    return [finding for finding in checked.findings if finding.check == check]


def findings(check, text, *, tool="send", to=(), subject=None, answers=None, asked=None, **run):
    """Returns the findings in one message. With `asked`, it is the reply to that question."""
    if asked is not None:
        tool, run = "reply", {"turns": [{"role": "user", "text": asked}], **run}
    return findings_in(check, Capture((Message(tool, to, unmarked(text), subject, answers),)), **run)


def marked(check, text, **options):
    """Returns the text with brackets around just what the rule finds."""
    found = findings(check, text, **options)
    return with_marks(unmarked(text), [(finding.start, finding.end) for finding in found])


def details(check, text, **options):
    return [finding.detail for finding in findings(check, text, **options)]


def rows(*table):
    """Returns (text, options) for each row. A row with no options is a bare text."""
    return [(row, {}) if isinstance(row, str) else row for row in table]
