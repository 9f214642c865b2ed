from datetime import UTC
from zoneinfo import ZoneInfo

import pytest

from gradeloop.checks.context import Node, RunContext, Source, walk
from gradeloop.records.results import Message
from gradeloop.records.runs import CALCULATOR, Call, Channel, Run, Sent
from gradeloop.settings.schema import AssistantSettings

PARIS, TOKYO = "Europe/Paris", "Asia/Tokyo"
SEND = Call(tool="send", sent=Sent(text="Hi"))


def context_of(settings=None, messages=(), sends=(), **run):
    return RunContext(Run(id="r", assistant="a", **run), messages, AssistantSettings(**settings or {}), sends)


def user(text):
    return {"role": "user", "text": text}


def assistant(text):
    return {"role": "assistant", "text": text}


def test_all_that_a_run_was_given_is_listed_by_source():
    calls = [
        Call(tool="get", result="found"),
        Call(tool="get", error="down"),
        Call(tool="mail", result="queued", error="late"),
        Call(tool="send", result="queued", error="late", sent=Sent()),
        Call(tool=CALCULATOR, result="12", error="refused"),
    ]
    context = context_of(
        {"tools": {"mail": {"body": "text"}}, "standing": ["A visit costs $35."]},
        facts=0,
        calls=calls,
        input="Go.",
        turns=[assistant("Hello."), user("Hi.")],
        instructions="Be brief.",
        variables={"city": "Rome"},
    )
    assert context.given == [
        Node("", (), 0, Source.FACTS),
        Node("calls[0].result", (), "found", Source.RESULT),
        Node("calls[1].error", (), "down", Source.RESULT),
        Node("input", (), "Go.", Source.INPUT),
        Node("turns[1]", (), "Hi.", Source.INPUT),
        Node("instructions", (), "Be brief.", Source.INSTRUCTIONS),
        Node("variables", (), {"city": "Rome"}, Source.INSTRUCTIONS),
        Node("variables.city", ("city",), "Rome", Source.INSTRUCTIONS, "variables"),
        Node("standing[0]", (), "A visit costs $35.", Source.INSTRUCTIONS),
    ]


def test_an_empty_run_was_given_nothing():
    assert context_of().given == []


@pytest.mark.parametrize(
    ("value", "inner"),
    [
        ({7: 1}, [("7", ("7",), 1, "")]),
        ('{"a": 1}', [("a", ("a",), 1, "")]),
        ({"a": "[1]"}, [("a", ("a",), [1], ""), ("a[0]", ("a",), 1, "a")]),
        (('{"a": 1}',), [("[0]", (), {"a": 1}, ""), ("[0].a", ("a",), 1, "[0]")]),
        (["[name]", "12"], [("[0]", (), "[name]", ""), ("[1]", (), "12", "")]),
        ("[" * 100_000, []),
        ({"k" * 120: 1}, [("k" * 120, ("k" * 120,), 1, "")]),
        ({"k" * 121: 1}, [("k" * 119 + "…", ("k" * 121,), 1, "")]),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_walk_opens_lists_objects_and_json_text(value, inner):
    expected = [Node(path, keys, entry, Source.INPUT, parent) for path, keys, entry, parent in inner]
    assert walk(Node("", (), value, Source.INPUT))[1:] == expected


@pytest.mark.parametrize(
    ("settings", "run", "asked"),
    [
        ({}, {"turns": [user("A"), assistant("B"), user("C")], "input": "task"}, "A\nC"),
        ({}, {"input": "task"}, "task"),
        ({}, {"input": "task", "facts": {}}, ""),
        ({"channel": "chat"}, {"input": "task", "facts": {}}, "task"),
        ({}, {"input": "a" * 4000}, "a" * 4000),
        ({}, {"input": "a" * 2000 + "b" + "c" * 2000}, "a" * 2000 + "\n" + "c" * 2000),
    ],
    ids=["turns", "no facts", "a job", "a chat", "at the limit", "past it"],
)
def test_what_the_user_asked(settings, run, asked):
    assert context_of(settings, **run).asked == asked


@pytest.mark.parametrize(
    ("setting", "run", "zone"),
    [
        (TOKYO, {"timezone": PARIS, "facts": {"timezone": TOKYO}}, PARIS),
        (TOKYO, {"timezone": "Mars"}, None),
        (TOKYO, {"facts": {"Time Zone": PARIS}}, PARIS),
        (TOKYO, {"facts": {"tz": "Mars"}}, None),
        (TOKYO, {"facts": {"tz": ""}}, TOKYO),
        (TOKYO, {"facts": {"tz": 2}}, TOKYO),
        (TOKYO, {"facts": {"clinic_timezone": PARIS}}, TOKYO),
        (None, {"facts": {"tz": PARIS, "shop": {"tz": TOKYO}}}, PARIS),
        (None, {"facts": {"user": {"tz": PARIS}}, "input": {"tz": TOKYO}}, PARIS),
        (None, {"facts": {"user": {"tz": PARIS}, "shop": {"tz": PARIS}}}, PARIS),
        (None, {"facts": {"user": {"tz": PARIS}, "shop": {"tz": TOKYO}}}, None),
        (None, {"facts": {"visit": {"clinic_timezone": PARIS}, "home_tz": PARIS, "old_tz": "Mars"}}, PARIS),
        (None, {"facts": {"from_tz": PARIS, "to_tz": TOKYO}}, None),
        (None, {"facts": {"server_timezone": "UTC"}}, None),
        (None, {"facts": {"city": PARIS}, "input": PARIS}, None),
    ],
)
def test_the_readers_time_zone(setting, run, zone):
    assert context_of({"timezone": setting}, **run).zone == (zone and ZoneInfo(zone))


def test_every_named_zone_is_listed_once():
    facts = {"from_tz": TOKYO, "via_tz": "Mars", "to_tz": "UTC", "home_tz": TOKYO}
    assert context_of(facts=facts).zones == [ZoneInfo(TOKYO), UTC]


@pytest.mark.parametrize(
    ("run", "now"),
    [
        ({"started_at": "2027-04-06T20:00Z", "timezone": TOKYO}, "2027-04-07T05:00:00+09:00"),
        ({"started_at": "2027-04-06T20:00+02:00"}, "2027-04-06T18:00:00+00:00"),
        ({"started_at": "9999-12-31T23:00Z", "timezone": TOKYO}, None),
        ({}, None),
    ],
)
def test_now_is_on_the_readers_clock(run, now):
    moment = context_of(**run).now
    assert (moment and moment.isoformat()) == now


@pytest.mark.parametrize(("run", "locale"), [({"locale": "fr-FR"}, "fr-FR"), ({}, "de-DE")])
def test_a_runs_locale_comes_before_the_assistants(run, locale):
    assert context_of({"locale": "de-DE"}, **run).locale == locale


def test_each_message_has_the_channel_of_its_own_send():
    messages = [Message(tool, (), "Hi") for tool in ("send_email", "send_email", "reply")]
    sends = [Call(tool="send_email", sent=Sent(channel="sms")), Call(tool="send_email")]
    context = context_of(messages=messages, sends=sends)
    assert [context.channel(index) for index in range(3)] == [Channel.SMS, Channel.EMAIL, None]


def test_what_is_shared_is_built_once_from_the_context():
    def build(context):
        return [context]

    context = context_of()
    assert context.shared(build) == [context]
    assert context.shared(build) is context.shared(build)


WORDS = "the parcel never came"
READ = Call(tool="read", result=WORDS)


@pytest.mark.parametrize(
    ("quotation", "run", "is_quoted"),
    [
        (WORDS, {"input": "Sadly, The Parcel never came!"}, True),
        (WORDS, {"facts": {"count": 1, "review": WORDS}}, True),
        (WORDS, {"calls": [READ]}, True),
        (WORDS, {"calls": [READ, SEND]}, True),
        (WORDS, {"calls": [SEND, READ, SEND]}, False),
        (WORDS, {"instructions": WORDS}, False),
        (WORDS, {}, False),
        (f"{WORDS} back", {"input": WORDS}, False),
        ("parcel never came", {"input": WORDS}, False),
    ],
)
def test_quoted_lines_are_someone_elses_if_the_run_was_given_them(quotation, run, is_quoted):
    context, text = context_of(**run), f"> {quotation}\n\nWe will look into it."
    assert ("parcel" not in context.view(text).prose) is is_quoted
    assert context.view(text) is context.view(text)
