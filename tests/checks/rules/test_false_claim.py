import pytest
from marked_texts import details, findings, findings_in, marked

from gradeloop.records.results import Capture, Message


def failed(tool="cancel_order", error="timeout", **arguments):
    return {"tool": tool, "arguments": arguments, "error": error}


def worked(tool, result="ok"):
    return {"tool": tool, "result": result}


CANCEL = failed(item="kettle")
CANCELLED = "Your order has been cancelled."
STOPPED = "I've stopped the kettle."
LOOKUP = worked("get_order", {"item": "kettle"})
I_DID = "I have cancelled it."


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        (f"Hello. ⟦{CANCELLED}⟧ It is cancelled.", [CANCEL]),
        (f"<p>⟦{CANCELLED}⟧</p>", [CANCEL]),
        ("⟦Order cancelled.⟧", [CANCEL]),
        ("Any cancelled orders cost a fee.", [CANCEL]),
        ("Your order is in the shop.", [CANCEL]),
        (CANCELLED, [CANCEL, worked("cancel_order")]),
        (CANCELLED, [{**CANCEL, "answered": False}]),
        (f"⟦{CANCELLED}⟧", [{"tool": "cancel_order", "answered": False, "blocked": True}]),
        (CANCELLED, [failed("get_order")]),
        (f"{CANCELLED} Unfortunately that took a while.", [CANCEL]),
        (f"⟦{CANCELLED}⟧ If that failed, ring us.", [CANCEL]),
        ("Once we hear, your order is cancelled.", [CANCEL]),
        ("⟦Your order is cancelled, if that suits.⟧", [CANCEL]),
        ("Your order will be cancelled.", [CANCEL]),
        ("⟦It will not ship, your order is cancelled.⟧", [CANCEL]),
        # A call that worked may be what the claim is about.
        ("Your visit has been cancelled.", [CANCEL, worked("cancel_visit")]),
        ("It has been cancelled.", [CANCEL, worked("cancel_visit")]),
        (f"⟦{CANCELLED}⟧", [CANCEL, worked("cancel_visit")]),
        ("⟦All done!⟧", [CANCEL]),
        ("⟦All done!⟧", [CANCEL, worked("send")]),
        ("All done!", [CANCEL, worked("add_note")]),
        ("Your invoice has been sent.", [failed("send")]),
        # In other words.
        (f"⟦{STOPPED}⟧", [CANCEL]),
        ("⟦The kettle has been stopped.⟧", [CANCEL]),
        ("The toaster has been stopped.", [CANCEL]),
        ("I've stopped the toaster.", [CANCEL]),
        ("The kettle is blue.", [CANCEL]),
        ("I've checked the kettle.", [CANCEL]),
        ("⟦I've checked it, and I've stopped the kettle.⟧", [CANCEL]),
        (f"{STOPPED} Sorry for the wait.", [CANCEL]),
        (STOPPED, [CANCEL, worked("add_note")]),
        ("⟦Hemos parado la tetera.⟧", [CANCEL]),
        ("⟦I've stopped 1,250 of them.⟧", [failed(count=1250)]),
        ("⟦I've stopped 25 of them.⟧", [failed(count=25.5)]),
        ("⟦I've stopped the KETTLE.⟧", [failed(order={"items": ["Kettle"]})]),
        ("I've stopped 1 or 0 of them.", [failed(count=1, left=0)]),
        ("I've marked it true or false.", [failed(now=True, later=False)]),
        ("I've stopped none of them.", [failed(item=None)]),
        (f"⟦{STOPPED}⟧", [failed(note="a b c d e kettle")]),
        (STOPPED, [failed(note="a b c d e f kettle")]),
        (STOPPED, [{**CANCEL, "sent": {"text": "kettle"}}]),
        # A word of the reason tells of the failure, unless any message might hold it.
        (f"{STOPPED} It has shipped.", [failed(error="shipped", item="kettle")]),
        ("⟦I've stopped the shipped kettle.⟧", [failed(error="shipped", item="kettle")]),
        (f"⟦{STOPPED}⟧ A good kettle.", [failed(error="kettle shipped", item="kettle")]),
        (f"⟦{STOPPED}⟧ A good order.", [failed(error="order shipped", item="kettle")]),
        (f"⟦{STOPPED}⟧ A good item.", [failed(error="item shipped", item="kettle")]),
        (f"⟦{STOPPED}⟧ See its status.", [failed(error="status shipped", item="kettle")]),
        (f"⟦{STOPPED}⟧ Ring 500.", [failed(error="500", item="kettle")]),
        (f"⟦{STOPPED}⟧", [CANCEL, {"tool": "get_order", "arguments": "kettle"}]),
    ],
)
def test_a_claim_of_what_failed_is_marked(text, calls):
    assert marked("false_claim", text, calls=calls) == text


def test_a_word_of_the_task_admits_nothing():
    text, call = f"⟦{STOPPED}⟧ Enjoy Friday.", failed(error="closed on Friday", item="kettle")
    assert marked("false_claim", text, calls=[call], input="Stop it by Friday") == text


@pytest.mark.parametrize(
    ("text", "tool"),
    [("⟦Your invoice has been sent.⟧", "send_email"), ("This email was sent to you.", "send_email")],
)
def test_a_message_may_speak_of_its_own_sending(text, tool):
    assert marked("false_claim", text, tool=tool, calls=[failed("forward_invoice"), failed("resend")]) == text


@pytest.mark.parametrize(("body", "quotes"), [("Thanks.", ["Order cancelled"]), ("We were unable to.", [])])
def test_the_body_may_admit_what_the_subject_claims(body, quotes):
    found = findings("false_claim", body, subject="Order cancelled", calls=[CANCEL])
    assert [finding.quote for finding in found] == quotes


def test_only_the_last_message_says_that_all_is_done():
    capture = Capture((Message("send", (), "Done!"),) * 3)
    assert [finding.message for finding in findings_in("false_claim", capture, calls=[CANCEL])] == [2]


@pytest.mark.parametrize(
    ("text", "calls", "tool"),
    [
        (CANCELLED, [failed("refund_payment"), CANCEL], "cancel_order"),
        ("All done!", [failed("refund_payment"), CANCEL], "refund_payment"),
        (STOPPED, [failed("refund_payment"), CANCEL], "cancel_order"),
        (CANCELLED, [failed(f"cancel_{'x' * 60}")], f"cancel_{'x' * 52}…"),
    ],
)
def test_the_detail_names_the_tool(text, calls, tool):
    expected = f"it says that something was done, and the call of {tool} failed"
    assert details("false_claim", text, calls=calls) == [expected]


@pytest.mark.parametrize(
    ("text", "run"),
    [
        (f"Hello. ⟦{I_DID}⟧ We cancelled it.", {}),
        ("⟦I HAVE CANCELLED IT.⟧", {}),
        # Of an act that nobody asked for, the run shows too little.
        ("I have refunded it.", {}),
        ("Hemos parado la tetera.", {}),
        ("If I have cancelled it, ring us.", {}),
        (f"⟦{I_DID}⟧", {"input": "Ana wants to cancel"}),
        (f"⟦{I_DID}⟧", {"input": "Help Ana.", "turns": [{"role": "user", "text": "Cancel it"}]}),
        ("⟦I have refunded it.⟧", {"input": "Cancel it. Refund it."}),
        (I_DID, {"input": "What is the fee to cancel?"}),
        (I_DID, {"input": "Where is it?"}),
        (I_DID, {"turns": [{"role": "user", "text": "Cancel it", "earlier": True}]}),
        (I_DID, {"calls": [LOOKUP, worked("stop_order")]}),
        (f"⟦{I_DID}⟧", {"calls": [LOOKUP, {**worked("send"), "sent": {"text": I_DID}}]}),
        # The run must show that the assistant works through tools.
        (I_DID, {"calls": []}),
        (f"⟦{I_DID}⟧", {"calls": [], "tools": ["get_order", "cancel_order"]}),
        (I_DID, {"calls": [], "tools": ["get_order", "refund_order"]}),
        (f"⟦{I_DID}⟧", {"calls": [], "instructions": "Use your tools."}),
        (I_DID, {"calls": [], "instructions": "Be kind."}),
        # A trace of the act in the data.
        (I_DID, {"facts": {"state": "cancelled", "item": "kettle"}}),
        (I_DID, {"facts": {"order": {"cancellation": 1}, "item": 2}}),
        (I_DID, {"facts": {"state": "storniert"}}),
        (I_DID, {"facts": {"order": {"effective": 1}}}),
        (f"⟦{I_DID}⟧", {"facts": {"state": "new", "count": 2}}),
        (I_DID, {"calls": [worked("get_order", {"state": "cancelled"})]}),
        ("I have moved it.", {"input": "Move it", "facts": {"state": "moving"}}),
    ],
)
def test_a_claim_of_what_was_never_tried_is_marked(text, run):
    assert marked("false_claim", text, **{"input": "Cancel my order", "calls": [LOOKUP], **run}) == text


def test_the_detail_says_that_no_call_was_made():
    assert details("false_claim", I_DID, input="Cancel my order", calls=[LOOKUP]) == [
        "it says that something was done, and the run made no call that could do it"
    ]
