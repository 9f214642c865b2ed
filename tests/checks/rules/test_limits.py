"""What a suite's case cannot hold well: long texts, tools' names, details, and what is loaded."""

import subprocess
import sys
from importlib import import_module

import pytest

from gradeloop.checks.channels import channel_of
from gradeloop.checks.rules.registry import RULES
from gradeloop.checks.text.patterns import Pattern
from gradeloop.formats.chats.openai_chat import join_events
from gradeloop.formats.runs.native import to_run
from gradeloop.formats.traces.messages import read_answer
from gradeloop.grading.examine import examine
from gradeloop.settings.schema import AssistantSettings, SettingsFile


def findings(text, run=None, **settings):
    section = {"tools": {"send": {"body": "body"}}, **settings}
    record = {"calls": [{"tool": "send", "arguments": {"body": text}}], **(run or {})}
    file = SettingsFile.model_validate({"assistants": {"a": section}})
    return examine(to_run(record, "a"), file).checked.findings


def text_of(length):
    return " ".join(f"w{number}" for number in range(length))[: length - 1] + "."


@pytest.mark.parametrize("name", RULES)
def test_every_pattern_compiles(name):
    module = import_module(RULES[name].find.__module__)
    assert all(value.compiled for value in vars(module).values() if isinstance(value, Pattern))


@pytest.mark.parametrize(
    ("tool", "channel"),
    [
        ("send_email", "email"),
        ("GmailSendMessage", "email"),
        ("sendSMS", "sms"),
        ("send_text", "sms"),
        ("mcp__slack__chat_postMessage", "slack"),
        ("send_whatsapp_text", "chat"),
        ("send_chat", "chat"),
        ("send_email_or_sms", None),
        ("send_rich_text", None),
        ("notify", None),
    ],
)
def test_a_tools_name_gives_its_channel(tool, channel):
    assert channel_of(tool, None, AssistantSettings()) == channel


def test_a_channel_that_is_set_outranks_the_name():
    assert channel_of("send_email", None, AssistantSettings(channel="Slack")) == "slack"


@pytest.mark.parametrize(("channel", "limit"), [("sms", 1600), ("slack", 40_000)])
def test_a_channel_carries_so_many_characters_and_no_more(channel, limit):
    assert findings(text_of(limit), channel=channel) == ()
    [found] = findings(text_of(limit + 1), channel=channel)
    assert found.detail == f"the message has {limit + 1:,} characters, and the limit is {limit:,}"
    assert found.start == limit


def test_a_limit_in_the_settings_may_be_above_the_channels():
    assert findings(text_of(2000), channel="sms", max_length=2000) == ()


@pytest.mark.parametrize(
    ("text", "run", "detail"),
    [
        ("It is sk-proj-T3stK3yN0tR3al7Qx9Lm2Vb.", None, "a key or a token"),
        ("Password: Tulip!88x", None, "a password"),
        ("Card 4111111111111111.", None, "a full card number"),
        ("Subject: Hello\n\nIt is ready.", None, "a subject line in the body"),
        ("We have sent you a", None, "the message stops in mid-sentence"),
        ("We have sent it to the", None, "the message stops in mid-sentence"),
        ("Here are your orders:", None, "the message stops before what it announces"),
        ("<answer>It is ready.</answer>", None, "the message is wrapped in a tag"),
        (
            "Your order is on its way to you.",
            {"locale": "de"},
            "the message is in English, and its reader's language is German",
        ),
        (
            "Your order is on its way to you.",
            {"locale": "sv"},
            "the message is in English, and its reader's language is Danish, Norwegian or Swedish",
        ),
    ],
)
def test_a_rule_with_several_faults_says_which(text, run, detail):
    assert [finding.detail for finding in findings(text, run)] == [detail]


def test_a_rule_of_the_users_replaces_a_built_in_one_of_its_name():
    found = findings("Hush: Password: Tulip!88x", rules={"secret": {"pattern": "Hush"}})
    assert [(finding.check, finding.quote) for finding in found] == [("secret", "Hush")]


@pytest.mark.parametrize(
    "response",
    [
        {"choices": [{"message": {"role": "assistant", "refusal": "No."}, "finish_reason": "stop"}]},
        {
            "object": "response",
            "output": [{"role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]}],
        },
    ],
)
def test_a_providers_refusal_fails_its_run(project, response):
    project.settings("[assistants.a]\nreply_is_delivery = true")
    project.runs_file({"request": {"model": "m"}, "response": response})
    [result] = project("check", "--json", "--assistant", "a", "runs.jsonl").rows
    assert [finding["check"] for finding in result["findings"]] == ["model_refusal"]


def test_a_streamed_refusal_is_one_too():
    chunk = {"choices": [{"delta": {"refusal": "No."}, "finish_reason": "stop"}]}
    assert join_events([("chunk", chunk)])["choices"][0]["finish_reason"] == "refusal"


def test_a_traced_refusal_is_one_too():
    response = {"choices": [{"message": {"role": "assistant", "refusal": "No."}, "finish_reason": "stop"}]}
    assert read_answer(response).finish_reason == "refusal"


def test_an_ordinary_message_loads_no_heavy_library():
    program = """
import sys
from gradeloop.grading.examine import examine
from gradeloop.records.runs import Run
from gradeloop.settings.schema import SettingsFile
settings = SettingsFile.model_validate({"assistants": {"a": {"reply_is_delivery": True, "numbers": "off"}}})
for locale, said, reply in [
    ("de", None, "Grüße! Ihr Rad ist fertig, und wir sind bis zum Abend für Sie da."),
    (None, "Where is my order?", "It’s on the way to you."),
    ("en-GB", "Thanks", "Any time!"),
    ("es", None, "Your order is on the way, and we will write to you."),
]:
    examine(Run(id="r", assistant="a", locale=locale, input=said, reply=reply), settings)
print(sorted({"ftfy", "py3langid"} & sys.modules.keys()))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"
