import pytest

from gradeloop.checks.send_checks import FIXES, Finding, SendCheck, Unchecked, refusal_text
from gradeloop.settings.schema import OnUnchecked


def finding(check, quote="", detail="wrong"):
    return Finding(check=check, quote=quote, detail=detail)


FAULTS = "The message was not sent, because of these faults:"
UNCHECKED = "The message was not sent, because it could not be checked:"
AGAIN = "Correct the message and send it again."
SEND_ANYWAY = 'To send what cannot be checked, set on_unchecked = "send" in gradeloop.toml.'
FIGURES = "Use the figures that you were given. If you work one out, check it and say what it is."
CALCULATE = (
    "Use the figures that you were given. To work one out, call calculate_from_facts with a formula over "
    "the facts' paths, and state its result as what it is."
)
DATES = "Use the dates and times that you were given, on the reader's clock. Check each weekday."


@pytest.mark.parametrize(
    ("quote", "detail", "line"),
    [
        ("[name]", "a blank", '"[name]": a blank (blank)'),
        (" \n", "a blank", "a blank (blank)"),
        ("q" * 81, "d" * 301, f'"{"q" * 79}…": {"d" * 299}… (blank)'),
    ],
)
def test_a_finding_is_one_short_line(quote, detail, line):
    assert str(finding("blank", quote, detail)) == line


@pytest.mark.parametrize(
    ("checks", "options", "opening", "advice"),
    [
        ([], {}, FAULTS, [AGAIN]),
        (["blank"], {"tool": "send_sms"}, FAULTS, ["Correct the message and call send_sms again."]),
        (["blank"], {"has_calculator": True}, FAULTS, [AGAIN]),
        (["blank"] * 10, {}, FAULTS, [AGAIN]),
        (["blank"] * 11, {}, FAULTS, ["- and 1 more", AGAIN]),
        (["numbers"], {}, FAULTS, [FIGURES, AGAIN]),
        (["dates", "numbers"], {"has_calculator": True}, FAULTS, [CALCULATE, DATES, AGAIN]),
        (["dates", "rule_crashed"], {}, FAULTS, [DATES, FIXES["rule_crashed"], AGAIN]),
        (["rule_crashed"] * 2, {}, UNCHECKED, [FIXES["rule_crashed"], SEND_ANYWAY]),
        # Without the settings, no setting can help.
        (["no_settings"], {}, UNCHECKED, [FIXES["no_settings"]]),
    ],
)
def test_a_refusal_lists_the_reasons_and_what_to_do(checks, options, opening, advice):
    lines = refusal_text([finding(check) for check in checks], **options).split("\n")
    assert lines == [opening, *(f"- wrong ({check})" for check in checks[:10]), *advice]


@pytest.mark.parametrize(
    ("checks", "reason"),
    [
        (["blank", "duplicate", "unwanted_send"], "none is due. Do not send one."),
        (["blank", "duplicate"], "a recipient already has it. Do not send it to them again."),
    ],
)
def test_a_message_that_should_not_go_at_all_is_not_to_be_corrected(checks, reason):
    assert refusal_text([finding(check) for check in checks]) == f"The message was not sent, because {reason}"


def test_what_could_not_be_checked_stops_a_message_unless_settings_say_to_send():
    blank = finding("blank")
    checked = SendCheck((blank,)).with_unchecked(Unchecked.RULE_CRASHED, "crashed")
    checked = checked.with_unchecked(Unchecked.UNREADABLE_BODY, "no text", "body")
    unchecked = finding("rule_crashed", "", "crashed"), finding("unreadable_body", "body", "no text")
    for policy in OnUnchecked:
        assert checked.blocking(policy) == ((blank,) if policy == "send" else (blank, *unchecked))
