import pytest
from marked_texts import details, findings, marked


@pytest.mark.parametrize(
    ("tool", "text"),
    [
        ("send", "It is **here** now."),
        ("send_chat", "It is **here** now."),
        ("send_sms", "It is ⟦**here**⟧ and **now**."),
        ("send_sms", 'Type "**here**" and ⟦**now**⟧.'),
        ("send_sms", "Type ⟦`stop`⟧ now."),
        ("send_sms", "You wrote:\n> it is **very** late"),
        ("send_slack", "It is ⟦**here**⟧ now."),
        ("send_slack", "It is *here* now."),
        ("send_slack", "Type `a = **b**` now."),
        ("send_slack", "Sales:\n```\nTea **up**\n```\nAll ⟦**good**⟧."),
        ("send_email", "It is **here** now."),
        ("send_email", "<p>It is ⟦**here**⟧ now.</p>"),
        ("send", "It is here.⟦&lt;br&gt;⟧Come by."),
        ("send", "Use the tag &lt;br&gt; there."),
        ("send", "The function adds &lt;br&gt; there."),
        ("send", "The function ran. It is here⟦&lt;br&gt;⟧ now."),
    ],
)
def test_the_first_markup_that_a_channel_shows_raw_is_marked(tool, text):
    assert marked("raw_markup", text, tool=tool) == text


def test_a_reader_may_ask_about_markup():
    assert details("raw_markup", "Use &lt;br&gt; there.", asked="How do I break a line in HTML?") == []


def test_the_detail_says_where_it_shows():
    found = findings("raw_markup", "It is **here**.", subject="**News**", tool="send_sms")
    assert [finding.detail for finding in found] == [
        "markup that a subject shows raw",
        "markup that the channel sms shows raw",
    ]
    assert details("raw_markup", "Hi.&lt;br&gt;") == ["escaped tags, which the reader sees as markup"]
