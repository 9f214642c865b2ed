import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradeloop.checks.rules import RULES, TextRule
from gradeloop.checks.run import check_run
from gradeloop.core.results import Blindness, BlindSpot, Capture, Check, Finding, Message, Part
from gradeloop.core.runs import Run
from gradeloop.core.settings import AssistantSettings

UNREADABLE = BlindSpot(Blindness.UNREADABLE_BODY, "no text at body")
PIECES = ["[name]", "{{", "}}", "12", ",", ".", " ", "é😀", "\\n", "null", "https://", "\0", "٣"]


def sent(text, subject=None):
    return Capture((Message("send", (), text, subject),))


def check(capture, **run):
    return check_run(Run(id="r", assistant="a", **run), capture, AssistantSettings())


def test_an_uncounted_number_is_a_finding_with_its_place():
    checked = check(sent("Bookings rose to 12 this week."), facts={"calls": 41, "booked": 9, "showed": 6})
    assert checked.findings == (Finding("numbers", "not in the counted set", 0, "12", 17, 19),)


def test_with_no_facts_a_number_is_noted_and_is_no_finding():
    checked = check(sent("12 calls"))
    assert (checked.findings, [note.quote for note in checked.numbers]) == ((), ["12"])


def test_the_subject_is_checked_and_may_be_empty():
    findings = check(sent("Hello.", "{name}: 12"), facts=[9]).findings
    assert [(one.quote, one.part) for one in findings] == [("{name}", Part.SUBJECT), ("12", Part.SUBJECT)]
    assert check(sent("Hello.", "")).findings == ()


@pytest.mark.parametrize(
    ("capture", "run", "checks"),
    [
        (Capture(), {"status": "error"}, ["run_failed"]),
        (Capture(failed_sends=("bounced", "timed out")), {}, ["send_failed", "send_failed"]),
        (sent("Hello."), {"due": False}, ["unwanted_send"]),
        (Capture(blind_spots=(UNREADABLE,)), {"due": False}, ["unwanted_send"]),
        (Capture(), {"due": False}, []),
        (sent("Hello."), {"due": None}, []),
    ],
)
def test_a_fault_of_the_run_has_no_place_in_a_message(capture, run, checks):
    findings = check(capture, **run).findings
    assert [(finding.check, finding.message) for finding in findings] == [(name, None) for name in checks]


def test_a_crashed_rule_is_a_blind_spot_and_the_other_checks_still_run(monkeypatch):
    monkeypatch.setitem(RULES, Check.EMPTY, TextRule(lambda text: 1 / 0, "never shown"))
    checked = check(Capture(sent("Hi [name], 12").messages, blind_spots=(UNREADABLE,)), facts=[9])
    assert [finding.check for finding in checked.findings] == ["blank", "numbers"]
    assert [spot.kind for spot in checked.blind_spots] == [UNREADABLE.kind, Blindness.RULE_CRASHED]
    assert "the empty check crashed: ZeroDivisionError" in checked.blind_spots[1].detail


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), min_size=1, max_size=3))
def test_every_quote_is_the_text_at_its_place(texts):
    messages = tuple(Message("send", (), text, texts[0]) for text in texts)
    checked = check(Capture(messages), facts=[9])
    assert checked.blind_spots == ()
    for found in (*checked.findings, *checked.numbers):
        assert messages[found.message].part(found.part)[found.start : found.end] == found.quote
