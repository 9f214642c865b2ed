"""Puts one run and its messages through every check that needs no model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from gradeloop.checks.numbers.check import check_numbers
from gradeloop.checks.rules import RULES, TextRule
from gradeloop.core.results import (
    Blindness,
    BlindSpot,
    Capture,
    Check,
    Finding,
    Message,
    NumberNote,
    NumberStatus,
)
from gradeloop.core.runs import Run
from gradeloop.core.settings import AssistantSettings
from gradeloop.core.text import shorten

# Raise it when a check would answer differently, so that recent runs are graded again.
CHECKS_VERSION: int = 1


@dataclass(frozen=True, slots=True)
class Checked:
    findings: tuple[Finding, ...] = ()
    numbers: tuple[NumberNote, ...] = ()
    # The capture's, and one for each check that crashed.
    blind_spots: tuple[BlindSpot, ...] = ()


def check_run(run: Run, capture: Capture, settings: AssistantSettings) -> Checked:
    """Every finding: the run's own, then each rule's, then the numbers'."""
    findings = list(_run_findings(run, capture))
    numbers: list[NumberNote] = []
    blind_spots = list(capture.blind_spots)
    for check, rule in RULES.items():
        with _crash_noted(check, blind_spots):
            findings.extend(_text_findings(check, rule, capture.messages))
    with _crash_noted(Check.NUMBERS, blind_spots):
        numbers.extend(check_numbers(run, capture.messages, settings))
    findings.extend(
        Finding(Check.NUMBERS, note.detail, note.message, note.quote, note.start, note.end, note.part)
        for note in numbers
        if note.status is NumberStatus.NOT_COUNTED
    )
    return Checked(tuple(findings), tuple(numbers), tuple(blind_spots))


def _run_findings(run: Run, capture: Capture) -> Iterator[Finding]:
    if run.failed:
        yield Finding(Check.RUN_FAILED, run.error or "the run ended in an error")
    for failed_send in capture.failed_sends:
        yield Finding(Check.SEND_FAILED, failed_send)
    sent_unread = any(spot.kind is Blindness.UNREADABLE_BODY for spot in capture.blind_spots)
    if run.due is False and (capture.messages or sent_unread):
        yield Finding(Check.UNWANTED_SEND, "a message was sent and none was due")


def _text_findings(check: Check, rule: TextRule, messages: Sequence[Message]) -> Iterator[Finding]:
    for index, message in enumerate(messages):
        for part in rule.parts:
            text = message.part(part)
            for start, end in rule.find(text):
                yield Finding(check, rule.detail, index, text[start:end], start, end, part)


@contextmanager
def _crash_noted(check: Check, blind_spots: list[BlindSpot]) -> Iterator[None]:
    """A check that crashes has cleared nothing, and must not stop the other checks."""
    try:
        yield
    except Exception as error:
        detail = f"the {check} check crashed: {type(error).__name__}: {shorten(str(error), 200)}"
        blind_spots.append(BlindSpot(Blindness.RULE_CRASHED, detail))
