"""How the runner turns what rules and number checks report into findings, notes and blind spots."""

import sys
from dataclasses import replace

import pytest

from gradeloop.checks import runner
from gradeloop.checks.context import RunContext
from gradeloop.checks.rules.model_refusal import STOPPED
from gradeloop.checks.rules.rule import Hit, Rule
from gradeloop.checks.runner import apply_alone, check_run
from gradeloop.records.results import (
    BLOCKED,
    Capture,
    CaptureGap,
    CaptureGapKind,
    Finding,
    FindingCode,
    Message,
    NumberNote,
    NumberStatus,
    Part,
)
from gradeloop.records.runs import Call, Run, Sent
from gradeloop.settings.schema import AssistantSettings

HELLO = Message("send", (), "Hello there.")
BLANK = Message("send", (), "Hi [name].")
CRASH = CaptureGap(CaptureGapKind.RULE_CRASHED, "something crashed")


def check(*messages, settings=None, rules=None, capture=None, **run):
    capture = Capture(messages, **capture or {})
    return check_run(Run(id="r", assistant="a", **run), capture, AssistantSettings(**settings or {}), rules)


def rule(find, name="tone", **options):
    return {name: Rule(name=name, find=find, detail="rude", label="Tone", **options)}


def crash(*_):
    raise ValueError("x" * 201)


def crashed(check):
    return CaptureGap(CaptureGapKind.RULE_CRASHED, f"the {check} check crashed: ValueError: {'x' * 199}…")


@pytest.mark.parametrize(
    ("messages", "run", "findings"),
    [
        ([], {"status": "error"}, [Finding("run_failed", "the run ended in an error")]),
        ([], {"status": "error", "error": "timeout"}, [Finding("run_failed", "timeout")]),
        ([], {"finish_reason": "content_filter"}, [Finding("model_refusal", STOPPED)]),
        ([], {"finish_reason": "stop"}, []),
        ([], {"capture": {"failed_sends": ("bounced",)}}, [Finding("send_failed", "bounced")]),
        ([HELLO], {"due": False}, [Finding("unwanted_send", "a message was sent and none was due")]),
        ([], {"due": False, "capture": {"blind_spots": (CRASH,)}}, []),
        ([], {"status": "error", "settings": {"checks": {"run_failed": "off"}}}, []),
    ],
)
def test_a_fault_of_the_run_is_put_in_words(messages, run, findings):
    assert list(check(*messages, **run).findings) == findings


def test_a_refusal_that_has_a_message_is_found_in_the_message_alone():
    assert None not in [finding.message for finding in check(HELLO, finish_reason="refusal").findings]


@pytest.mark.parametrize(
    ("found", "settings", "findings"),
    [
        ((1, 4), {}, [Finding("tone", "rude", 0, "ell", 1, 4)]),
        (Hit((1, 4), "curt"), {}, [Finding("tone", "curt", 0, "ell", 1, 4)]),
        (Hit((1, 4), "curt", True), {}, [Finding("tone", "curt", 0, "ell", 1, 4, warning=True)]),
        (Hit(None, "curt"), {"allow": ["Hello"]}, [Finding("tone", "curt", 0)]),
        (Hit(None, "curt", True), {}, [Finding("tone", "curt", 0, warning=True)]),
        ((1, 4), {"allow": ["Hello"]}, []),
        ((1, 8), {"allow": ["Hello"]}, [Finding("tone", "rude", 0, "ello th", 1, 8)]),
    ],
)
def test_what_a_rule_finds_becomes_a_finding(found, settings, findings):
    assert list(check(HELLO, settings=settings, rules=rule(lambda target: [found])).findings) == findings


@pytest.mark.parametrize(("level", "warnings"), [("fail", [False]), ("warn", [True]), ("off", [])])
def test_a_level_sets_what_a_finding_weighs(level, warnings):
    findings = check(BLANK, settings={"checks": {"blank": level}}).findings
    assert [finding.warning for finding in findings] == warnings


def test_a_rule_that_is_off_is_not_called():
    checked = check(HELLO, settings={"checks": {"blank": "off"}}, rules=rule(crash, "blank"))
    assert checked.blind_spots == ()


def test_a_phrase_is_allowed_only_in_the_text_that_has_it():
    messages = Message("send", (), "Get [name] now", "Use [name] now"), Message("send", (), "Use [name] now")
    findings = check(*messages, settings={"allow": ["Use [name]"]}).findings
    assert [(finding.message, finding.part) for finding in findings] == [(0, Part.BODY)]


@pytest.mark.parametrize(
    ("parts", "seen"),
    [
        (
            (Part.SUBJECT, Part.BODY),
            [("News", 0, "sms"), ("Hello there.", 0, "sms"), ("Hi [name].", 1, None)],
        ),
        ((Part.SUBJECT,), [("News", 0, "sms")]),
    ],
)
def test_a_rule_applied_alone_sees_each_of_its_parts(parts, seen):
    targets = []
    rules = rule(lambda target: targets.append(target) or [], parts=parts)
    capture = Capture(
        (replace(HELLO, subject="News"), BLANK), sends=(Call(tool="send", sent=Sent(channel="sms")),)
    )
    run = Run(id="r", assistant="a")
    apply_alone(run, capture, AssistantSettings(), rules)
    assert [(target.view.text, target.index, target.channel) for target in targets] == seen
    assert targets[0].part is Part.SUBJECT
    assert targets[0].context.run is run


def test_each_rule_that_crashes_is_noted_once():
    rules = {**rule(crash), **rule(lambda target: sys.exit(3), "exit")}
    exited = CaptureGap(CaptureGapKind.RULE_CRASHED, "the exit check crashed: SystemExit: 3")
    assert check(HELLO, BLANK, rules=rules).blind_spots == (crashed("tone"), exited)


def test_a_text_that_cannot_be_read_is_a_blind_spot_of_each_rule_for_that_part(monkeypatch):
    monkeypatch.setattr(RunContext, "view", crash)
    monkeypatch.setattr(runner, "RULES", {**rule(list), **rule(list, "title", parts=(Part.SUBJECT,))})
    assert check(HELLO, settings={"numbers": "off"}).blind_spots == (crashed("tone"),)


@pytest.mark.parametrize(("level", "blind_spots"), [("fail", (crashed("dates"),)), ("off", ())])
def test_a_crash_of_the_date_check_matters_only_if_it_is_on(monkeypatch, level, blind_spots):
    monkeypatch.setattr(runner, "check_dates", crash)
    assert check(HELLO, settings={"checks": {"dates": level}}).blind_spots == blind_spots


@pytest.mark.parametrize(("subject", "gaps"), [(None, []), ("[name]", ["message_too_long"])])
def test_the_subject_counts_toward_the_length_limit(monkeypatch, subject, gaps):
    monkeypatch.setattr(runner, "MAX_MESSAGE_LENGTH", len(HELLO.text))
    checked = check(replace(HELLO, subject=subject))
    assert [spot.kind for spot in checked.blind_spots] == gaps
    assert checked.findings == ()


def test_a_message_that_is_too_long_has_no_numbers_read(monkeypatch):
    monkeypatch.setattr(runner, "MAX_MESSAGE_LENGTH", 5)
    assert check(Message("send", (), "12 calls", "13 calls"), facts=[9]).numbers == ()


def turn(text, finish_reason):
    return {"role": "assistant", "text": text, "finish_reason": finish_reason}


@pytest.mark.parametrize(
    ("run", "cut"),
    [
        ({"finish_reason": "length"}, [2]),
        ({"finish_reason": "stop"}, []),
        ({"turns": [turn("Good day.", "stop"), turn("Thank you.", "length")]}, [1]),
        ({"turns": [turn("Good day.", "length")], "finish_reason": "length"}, [0, 2]),
    ],
)
def test_the_token_limit_marks_the_messages_that_hit_it(run, cut):
    messages = [Message("send", (), text) for text in ("Good day.", "Thank you.", "Take care.")]
    assert [
        finding.message for finding in check(*messages, **run).findings if finding.code == "token_limit"
    ] == cut


def note(start, end, message=0, part=Part.BODY):
    return NumberNote(message, "7", start, end, NumberStatus.NOT_COUNTED, "wrong", part, FindingCode.UNBACKED)


def check_notes(monkeypatch, numbers, dates, **settings):
    monkeypatch.setattr(runner, "check_numbers", lambda context: numbers)
    monkeypatch.setattr(runner, "check_dates", lambda context: dates)
    return check(replace(HELLO, subject="News"), Message("send", (), "Take care."), settings=settings)


def test_a_date_replaces_the_numbers_within_it_and_notes_are_in_reading_order(monkeypatch):
    date, before, after = note(2, 5), note(1, 2), note(5, 6)
    in_subject, in_next = note(3, 4, part=Part.SUBJECT), note(0, 1, message=1)
    checked = check_notes(monkeypatch, [in_next, after, note(2, 3), note(4, 5), before, in_subject], [date])
    assert checked.numbers == (in_subject, before, date, after, in_next)
    assert [finding.check for finding in checked.findings] == [
        "numbers",
        "numbers",
        "dates",
        "numbers",
        "numbers",
    ]


@pytest.mark.parametrize(
    ("settings", "detail"),
    [({"checks": {"dates": "off"}}, "a date or a time"), ({"allow": ["Hello"]}, "part of an allowed phrase")],
)
def test_a_date_that_is_not_to_be_checked_is_set_aside(monkeypatch, settings, detail):
    checked = check_notes(monkeypatch, [], [note(0, 5)], **settings)
    assert checked.numbers == (NumberNote(0, "7", 0, 5, NumberStatus.SET_ASIDE, detail),)
    assert checked.findings == ()


@pytest.mark.parametrize(
    ("levels", "warnings"),
    [
        ({"numbers": "warn"}, [True, True]),
        ({"numbers": "warn", "dates": "fail"}, [True, False]),
        ({"dates": "warn"}, [False, True]),
        ({"blank": "warn"}, [False, False]),
    ],
)
def test_dates_follow_the_level_of_numbers_unless_they_have_their_own(monkeypatch, levels, warnings):
    findings = check_notes(monkeypatch, [note(0, 1)], [note(2, 5)], checks=levels).findings
    assert [finding.warning for finding in findings] == warnings


BLOCKED_HELLO, BLOCKED_BLANK = replace(HELLO, blocked=True), replace(BLANK, blocked=True)


@pytest.mark.parametrize(
    ("messages", "run", "is_unexplained"),
    [
        ([HELLO], {}, False),
        ([BLOCKED_HELLO], {}, True),
        ([BLOCKED_BLANK], {}, False),
        ([BLOCKED_BLANK], {"settings": {"checks": {"blank": "warn"}}}, True),
        ([BLOCKED_HELLO, BLANK], {}, True),
        ([BLOCKED_HELLO, BLOCKED_BLANK], {}, True),
        ([BLOCKED_HELLO], {"due": False}, False),
        ([BLOCKED_HELLO], {"capture": {"blind_spots": (CRASH,)}}, False),
    ],
)
def test_a_blocked_message_fails_its_run_even_with_no_fault(messages, run, is_unexplained):
    unexplained = Finding(BLOCKED, "the guard stopped a message in which the checks now find no fault")
    assert (unexplained in check(*messages, **run).findings) is is_unexplained
