import pytest

from gradeloop.capture.tool_list import unmatched_tools
from gradeloop.records.runs import Run, tool_names
from gradeloop.settings.schema import AssistantSettings


def test_a_run_has_the_tools_that_it_declares_or_calls():
    assert tool_names(Run(id="r", assistant="bot", tools=["a"], calls=[{"tool": "b"}])) == {"a", "b"}


@pytest.mark.parametrize(
    ("seen", "unmatched"),
    [
        ({"send_email"}, []),
        ({"read_email", "mcp__company_mail__send_email"}, [("send_email", "mcp__company_mail__send_email")]),
        ({"send_sms", "email.send_email"}, [("send_email", "email.send_email")]),
        ({"xyz"}, [("send_email", "xyz")]),
        (set(), [("send_email", None)]),
    ],
)
def test_a_listed_tool_that_no_run_has_comes_with_the_nearest_unlisted_name(seen, unmatched):
    settings = AssistantSettings(tools={"send_email": {"body": "body"}, "send_emails": {"body": "body"}})
    assert unmatched_tools(settings, {*seen, "send_emails"}) == unmatched
