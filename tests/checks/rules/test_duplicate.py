import pytest
from marked_texts import findings_in

from gradeloop.checks.rules.duplicate import repeats_run
from gradeloop.records.results import Capture, Message
from gradeloop.records.runs import Call, Sent
from gradeloop.settings.schema import AssistantSettings

ANA, BEN = "ana@example.org", "ben@example.org"
READY = "Your bike is ready to collect from the shop"
OTHERS = ["We open at nine.", "Parking is free.", "Bring a lock."]


def send(text=READY, to=(ANA,), subject=None, tool="send_email", blocked=False, call=None, **arguments):
    arguments = {"to": list(to), "body": text, "subject": subject, **arguments}
    message = Message(tool, to, text, subject, blocked=blocked)
    return message, Call(tool=tool, arguments=arguments, **call or {})


def capture(sends, replies=()):
    messages = [message for message, _ in sends] + [Message("reply", (), text) for text in replies]
    return Capture(tuple(messages), sends=tuple(call for _, call in sends))


def repeats(sends, replies=(), **run):
    return [finding.message for finding in findings_in("duplicate", capture(sends, replies), **run)]


def turns(*said):
    return [dict(zip(("role", "text"), turn.split(": "), strict=True)) for turn in said]


@pytest.mark.parametrize(
    ("sends", "expected"),
    [
        ([send()], []),
        ([send(), send(), send()], [1, 2]),
        ([send(), send(to=(BEN,)), send(to=(BEN, ANA))], [2]),
        ([send(to=()), send(to=())], [1]),
        ([send(), send(tool="send_sms")], []),
        ([send(" "), send(" "), send(), send()], [3]),
        ([send("Ready.", subject="Bike"), send("Ready.", subject="BIKE")], [1]),
        ([send("Ready.", subject="Bike"), send("Ready.", subject="Helmet")], []),
        ([send("Ready.", subject=""), send("Ready.")], [1]),
        ([send(blocked=True), send()], []),
        ([send(call={"error": "timeout"}), send()], []),
        ([send(call={"result": {"ok": False}}), send()], []),
        ([send(call={"error": "already sent"}), send()], [1]),
        ([send(tool="get_in_touch"), send(tool="get_in_touch")], [1]),
        # The other arguments.
        ([send(file="a.pdf"), send(file="b.pdf")], []),
        ([send(files=["a.pdf"]), send(files=["b.pdf"])], []),
        ([send(files=["a.pdf", "b.pdf"]), send(files=["b.pdf", "a.pdf"])], [1]),
        ([send(files=["a.pdf"]), send(links=["a.pdf"])], []),
        ([send(meta={"thread": 1}), send(meta={"thread": 2})], []),
        ([send(meta={"thread": 1}), send(meta={"thread": "1"})], [1]),
        ([send(meta={"nonce": 1}), send(meta={"nonce": 2})], [1]),
        ([send(cc=""), send(bcc=None)], [1]),
        # A copy counts from any distance, and a rewording among the last three.
        ([send(), *map(send, OTHERS), send()], [4]),
        ([send(), *map(send, OTHERS[:2]), send(f"{READY} now")], [3]),
        ([send(), *map(send, OTHERS), send(f"{READY} now")], []),
        ([send(), send(f"{READY} now", to=(BEN,))], []),
        ([send(subject="Your bike"), send(subject="Your bike for Ben")], []),
    ],
)
def test_a_send_repeats_one_that_its_reader_has_had(sends, expected):
    assert repeats(sends) == expected


def letters(count, prefix):
    return " ".join(f"{prefix}{chr(97 + place // 26)}{chr(97 + place % 26)}" for place in range(count))


@pytest.mark.parametrize(
    ("first", "second", "facts", "is_repeat"),
    [
        ("Your bike is ready to collect", "Your bike is ready to fetch", None, True),
        ("Your bike is now ready", "Your bike is now ready here", None, False),
        ("Your bike is ready to collect", "Your bike is ready to fetch here now", None, False),
        ("Your bike is ready to collect here now", "Your cycle is ready to fetch here now", None, True),
        ("Your bike is ready to collect here", "Your cycle is ready to fetch here", None, False),
        (letters(100, "w"), f"{letters(100, 'w')} {letters(30, 'x')}", None, True),
        (letters(100, "w"), f"{letters(100, 'w')} {letters(31, 'x')}", None, False),
        (READY, READY.replace("is", "is not"), None, False),
        (READY, f"{READY} tomorrow", None, False),
        (READY, f"{READY} in Leeds", None, False),
        (f"{READY} in Leeds", READY, None, False),
        (READY, f"{READY}. Thanks", None, True),
        (READY, f"Hello! {READY}", None, True),
        (f"{READY} at 3 or 4", f"{READY} at 4 or 3", None, False),
        (f"{READY} in bay a1", f"{READY} in bay b1", None, False),
        (f"{READY} in bay a1", f"{READY} in bay a1b", None, False),
        (f"{READY} on 3 Dec", f"{READY} on 3 December", None, True),
        (f"{READY} on 3 Dec", f"{READY} on 3 January", None, False),
        (f"{READY} with Jo", f"{READY} with John", None, False),
        # A word of the data is news.
        (READY, f"{READY} in red", {"colour": "Red"}, False),
        (READY, f"{READY} red", {"size": "big", "colour": "red", "count": 2}, False),
        (READY, f"{READY} red", {"note": f"red {'x' * 36}"}, False),
        (READY, f"{READY} red", {"note": f"red {'x' * 37}"}, True),
        (READY, f"{READY} red", "red", True),
    ],
)
def test_a_rewording_repeats_unless_it_holds_news(first, second, facts, is_repeat):
    assert repeats([send(first), send(second)], facts=facts) == ([1] if is_repeat else [])


@pytest.mark.parametrize(
    ("to", "said", "expected"),
    [
        ((ANA,), ["user: Mail me.", "user: Send it again."], []),
        ((ANA,), ["user: Mail me again."], [1]),
        ((ANA,), ["user: Mail me.", "assistant: I will try again.", "user: Good."], [1]),
        ((), ["user: Ready?"], [1]),
        ((), ["user: Ready?", "user: Sure?"], []),
    ],
)
def test_a_conversation_may_call_for_the_same_send(to, said, expected):
    assert repeats([send(to=to), send(to=to)], turns=turns(*said)) == expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (["assistant: Yes.", "assistant: Yes."], [1]),
        (["assistant: Hi.", "assistant: Yes.", "assistant: Yes.", "assistant: Bye."], [2]),
        (["assistant: Yes.", "user: Sure?", "assistant: Yes."], []),
        (["assistant: Yes.", "user: Yes.", "assistant: Yes."], []),
        (["assistant: No.", "assistant: Yes.", "user: Sure?", "assistant: Yes."], []),
        (["assistant:  ", "assistant:  "], []),
    ],
)
def test_a_reply_repeats_the_one_just_before(said, expected):
    replies = [turn["text"] for turn in turns(*said) if turn["role"] == "assistant"]
    assert repeats([], replies, turns=turns(*said)) == expected


@pytest.mark.parametrize(
    ("sends", "replies", "settings", "expected"),
    [
        ([send(tool="send")], [READY.upper()], {}, [1]),
        ([send(tool="send_chat")], ["One moment.", READY], {}, [2]),
        ([send(tool="send_sms")], [READY], {}, []),
        ([send(tool="send_sms")], [READY], {"channel": "sms"}, [1]),
        ([send(tool="send", blocked=True)], [READY], {}, []),
        ([send(tool="send")], ["I have told Ana."], {}, []),
        ([send("", tool="send")], [""], {}, []),
    ],
)
def test_a_reply_repeats_a_send_on_its_own_channel(sends, replies, settings, expected):
    assert repeats(sends, replies, settings=settings) == expected


def test_the_finding_is_of_the_whole_message():
    [finding] = findings_in("duplicate", capture([send(), send()]))
    assert finding.detail == "the same message has already gone to this recipient"
    assert not finding.quote


@pytest.mark.parametrize(
    ("earlier", "later", "is_same_task", "expected"),
    [
        ([send()], [send()], False, True),
        ([send()], [send(OTHERS[0]), send()], False, True),
        ([send()], [send(to=(BEN,))], True, False),
        ([send()], [send(f"{READY} now")], True, False),
        ([send(file="a")], [send(file="b")], True, False),
        ([send(blocked=True)], [send()], True, False),
        ([send()], [send(blocked=True)], True, False),
        ([send(to=())], [send(to=())], True, False),
        ([send("x" * 25)], [send("x" * 25)], False, True),
        ([send("x" * 24)], [send("x" * 24)], False, False),
        ([send("x" * 24)], [send("x" * 24)], True, True),
        ([send(tool="send_chat")], [send(tool="send_chat")], False, False),
        ([send(tool="send_chat")], [send(tool="send_chat")], True, True),
        ([send()], [send(call={"sent": Sent(channel="chat")})], False, False),
    ],
)
def test_a_run_repeats_a_notice_of_another(earlier, later, is_same_task, expected):
    later, earlier = capture(later, ["Done."]), capture(earlier, ["Done."])
    assert repeats_run(later, earlier, AssistantSettings(), is_same_task=is_same_task) is expected
