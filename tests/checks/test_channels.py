import pytest

from gradeloop.checks.channels import channel_of, words_of_name
from gradeloop.records.runs import Channel
from gradeloop.settings.schema import AssistantSettings


@pytest.mark.parametrize(
    ("tool", "channel"),
    [
        ("send_email", Channel.EMAIL),
        ("sendSMSNow", Channel.SMS),
        ("post_chat", Channel.CHAT),
        ("slack_message_by_email", Channel.SLACK),
        ("sms_or_whatsapp", Channel.CHAT),
        ("sendText", Channel.SMS),
        ("send_text_message", Channel.SMS),
        ("text_customer", Channel.SMS),
        ("send_text_file", None),
        ("send_email_or_sms", None),
        ("slack_or_teams_email", None),
        ("notify", None),
    ],
)
def test_a_tools_name_tells_its_channel(tool, channel):
    assert channel_of(tool, None, AssistantSettings()) is channel


@pytest.mark.parametrize(
    ("listed", "marked", "assistants", "channel"),
    [
        ("sms", Channel.SLACK, "chat", Channel.SMS),
        (None, Channel.SLACK, "chat", Channel.SLACK),
        (None, None, "chat", Channel.CHAT),
        (None, None, None, Channel.EMAIL),
    ],
)
def test_the_most_particular_word_on_a_channel_decides(listed, marked, assistants, channel):
    settings = AssistantSettings(
        channel=assistants, tools={"send_email": {"body": "text", "channel": listed}}
    )
    assert channel_of("send_email", marked, settings) is channel


@pytest.mark.parametrize(
    ("tool", "words"), [("crm.sendSMSNow_2", ["crm", "send", "sms", "now"]), ("a" * 501, ["a" * 500])]
)
def test_a_name_is_split_into_words(tool, words):
    assert words_of_name(tool) == words
