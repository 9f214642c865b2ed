import pytest

from gradeloop.checks.rules.actions import action_of, failure_of
from gradeloop.records.runs import Call

VISIT = {"booking", "reservation", "appointment", "visit", "table"}


@pytest.mark.parametrize("tool", ["", "42", "get_order", "shop.listOrders", "shop__get", "a/find", "a:read"])
def test_a_tool_that_reads_has_no_action(tool):
    assert action_of(tool) is None


@pytest.mark.parametrize(
    ("tool", "things", "is_general"),
    [
        ("cancel_orders", {"cancel", "order"}, False),
        ("order_cancel", {"cancel", "order"}, False),
        ("update_user_plan", {"plan"}, True),
        ("update", set(), False),
        ("update_and_cancel", {"cancel"}, False),
        ("search.delete_page", {"search", "page"}, True),
        ("a.book.delete_page", {"book", "page"}, True),
        ("archive_page", {"archive", "page"}, False),
        ("print_page", {"print", "page"}, False),
        ("email_page", {"email", "mail", "emailed", "page"}, False),
        ("archive_email", {"archive", "email", "mail", "emailed"}, False),
        ("create_visit", VISIT, False),
        ("add_visit", VISIT, False),
        ("make_visit", VISIT, False),
        ("delete_visit", VISIT, True),
        ("create_page", {"page"}, True),
    ],
)
def test_a_name_gives_the_act_and_its_things(tool, things, is_general):
    action = action_of(tool)
    assert action.tool == tool
    assert action.things == things
    assert action.is_general is is_general


@pytest.mark.parametrize(
    ("tool", "words", "fit"),
    [
        ("cancel_order", "cancelled", 2),
        ("cancel_order", "orders cancelled", 3),
        ("cancel_order", "order processed", 2),
        ("cancel_order", "processed", 0),
        ("cancel_order", "order", 0),
        ("update_plan", "updated", 0),
        ("update_plan", "plan updated", 3),
        ("create_visit", "booked", 2),
        ("create_visit", "created", 2),
        ("add_visit", "booked", 2),
        ("make_visit", "booked", 2),
        ("delete_visit", "booked", 0),
        ("create_page", "booked", 0),
        ("archive_page", "archived", 2),
        ("archive_email", "sent", 0),
        ("email_page", "sent", 2),
        ("cancel_and_refund", "refunded", 2),
    ],
)
def test_words_fit_an_action_the_better_the_more_they_name(tool, words, fit):
    assert action_of(tool).fit(frozenset(words.split())) == fit


def failure(**call):
    return failure_of(Call(tool="cancel_order", **call), action_of("cancel_order"))


@pytest.mark.parametrize(
    "result",
    [
        "Error: no such order",
        "not found",
        f"{'x' * 30} not found",
        "{ not found",
        {"error": "x"},
        {"errors": ["x"]},
        {"isError": True},
        {"OK": False},
        {"cancelled": False},
        {"status": "failed"},
        {"status": 400},
        {"status_code": 599},
        {"error": "already shipped"},
    ],
)
def test_a_result_may_tell_of_a_failure(result):
    assert failure(result=result) == str(result)


@pytest.mark.parametrize(
    "result",
    [
        None,
        "done",
        f"{'x' * 31} not found",
        ["error"],
        {"error": None, "errors": []},
        {"refunded": False},
        {"ok": 0},
        {"status": "done"},
        {"status": 399},
        {"status": 600},
        {"status": 200, "status_code": 500},
        {"ok": True, "confirmed": False},
        {"success": True, "confirmed": False},
        {"error": "Already CANCELLED"},
        '{"error": null}',
    ],
)
def test_other_results_are_successes(result):
    assert failure(result=result) is None


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ({"blocked": True}, "blocked"),
        ({"error": "down", "result": "ok"}, "down"),
        ({"error": ""}, ""),
        ({"result": '{"ok": false}'}, "{'ok': False}"),
    ],
)
def test_the_reason_is_the_calls_own(call, reason):
    assert failure(**call) == reason
