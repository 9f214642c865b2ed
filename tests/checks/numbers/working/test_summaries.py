"""What each list of a run gives."""

from dataclasses import asdict

import pytest
from workings import ENGLISH, context_of, operand

from gradeloop.checks.numbers.meaning import Meanings
from gradeloop.checks.numbers.sources import gather_facts
from gradeloop.checks.numbers.types import Language
from gradeloop.checks.numbers.units import Kind
from gradeloop.checks.numbers.working.operands import of_fact
from gradeloop.checks.numbers.working.summaries import summaries


def cells_and_summaries(facts, **run):
    context = context_of(facts, **run)
    meanings = Meanings(context, Language.EN)
    cells = [cell for fact in gather_facts(context, ENGLISH) if (cell := of_fact(fact, meanings))]
    return cells, list(summaries(cells, context.given, meanings))


def listed(facts, **run):
    return "; ".join(f"{found.label} = {found.value:g}" for found in cells_and_summaries(facts, **run)[1])


def rows(keys, *values):
    return [dict(zip(keys.split(), row, strict=True)) for row in values]


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"laps": [2, 4]}, "sum(laps) = 6; mean(laps) = 3"),
        ({"laps": [2]}, ""),
        ({"a": [{"km": 2}, {"km": 4}]}, "sum(a.km) = 6; mean(a.km) = 3"),
        ({"a": [{"price": 5, "qty": 3}]}, "a[0].price × a[0].qty = 15"),
        ({"a": [{"paid_usd": 5, "qty": 3}]}, "a[0].paid_usd × a[0].qty = 15"),
        ({"a": [{"rate": 5, "hours": 3}]}, "a[0].rate × a[0].hours = 15"),
        ({"a": [{"weight": 5, "qty": 3}]}, ""),
        ({"a": [{"price": 5, "size": 3}]}, ""),
        ({"a": [{"daily_units": 5}]}, ""),
        ({"price": 5, "qty": 3}, ""),
        (
            {"a": [{"price": 5, "fee": 2, "cost": 1, "qty": 3}]},
            "a[0].price × a[0].qty = 15; a[0].fee × a[0].qty = 6",
        ),
        (
            {"a": [{"price": 5, "qty": 3, "days": 2, "seats": 4}]},
            "a[0].price × a[0].qty = 15; a[0].price × a[0].days = 10",
        ),
        # Each inner list, and all of them together.
        (
            {"a": [{"km": [1, 3]}, {"km": [5, 7]}]},
            "sum(a.km) = 4; mean(a.km) = 2; sum(a.km) = 16; mean(a.km) = 4; sum(a.km) = 12; mean(a.km) = 6",
        ),
        ({"a": [{"km": [1, 3]}]}, "sum(a.km) = 4; mean(a.km) = 2"),
        ({"a": {"north": {"km": 4}, "south": {"km": 8}}}, "sum(a.north.km) = 12; mean(a.north.km) = 6"),
        ({"a": {"north": {"km": 4}, "south": {"kg": 8}}}, ""),
        ({"a": {"north": {"km": 4}}, "b": {"north": {"km": 8}}}, ""),
        ({"north": {"km": 4}, "south": {"km": 8}}, ""),
        # Breakdowns.
        ({"a": {"tea": 1, "jam": 2}}, "tea + jam = 3; count(a) = 2"),
        ({"a": {"tea": 1, "jam": 2, "buns": 4}}, "tea + jam + buns = 7; count(a) = 3"),
        ({"a": {"tea": 1, "jam": 2, "ham": 4, "oil": 8}}, "sum(a) = 15; count(a) = 4"),
        ({"a": {"tea_kg": 1, "jam_kg": 2}}, "tea_kg + jam_kg = 3; count(a) = 2"),
        ({"tea": 1, "jam": 2}, ""),
        ({"a": [{"tea": 1, "jam": 2}]}, ""),
        ({"a": {"tea": 1, "km": 2}}, ""),
        ({"a": {"tea": 1, "previous": 2}}, ""),
        ({"a": {"tea": 1, "goal": 2}}, ""),
        ({"a": {"calls": 41, "booked": 9}}, ""),
        # Groups.
        (
            {"a": rows("status", ["open"], ["open"], ["shut"])},
            "count(a) by status = 2; count(a) by status = 1",
        ),
        ({"a": rows("who", ["Ann"], ["Ann"], ["Bo"])}, "count(a) by who = 2"),
        ({"a": rows("paid", [True], [True], [False])}, "count(a) by paid = 2"),
        ({"a": rows("team", [{"name": "North"}], [{"name": "North"}])}, "count(a) by name = 2"),
        ({"a": rows("note", ["x" * 40], ["y" * 41])}, "count(a) by note = 1"),
        ({"tags": ["open", "open"]}, ""),
        (
            {"a": rows("who km", ["Ann", 1], ["Ann", 3], ["Bo", 8])},
            "sum(a.km) = 12; mean(a.km) = 4; sum(a.km) by who = 4; count(a) by who = 2",
        ),
        ({"a": rows("who km", ["Ann", 1], ["Ann", 3])}, "sum(a.km) = 4; mean(a.km) = 2; count(a) by who = 2"),
        (
            {"b": {"a": rows("who km", ["Ann", 1], ["Ann", 3], ["Bo", 8])}},
            "sum(b.a.km) = 12; mean(b.a.km) = 4; sum(b.a.km) by who = 4; count(b) by who = 2",
        ),
        ({"a": [{"who": "Ann", "card": "red"}] * 7}, "count(a) by who = 7; count(a) by card = 7"),
        (
            {"a": [{"who": "Ann", "card": "red"}] * 8},
            "count(a) by who = 8; count(a) by card = 8; count(a) by who and card = 8",
        ),
    ],
)
def test_a_list_gives_its_totals(facts, expected):
    assert listed(facts) == expected


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ([{"km": 2}, {"km": 4}], "sum(km) = 6; mean(km) = 3"),
        ([{"tea": 1, "jam": 2, "status": "open"}], ""),
        ([{"a": [{"status": "open"}]}], "count(a) by status = 1"),
        (
            [{"km": [1, 3]}, {"km": [8]}],
            "sum(km) = 4; mean(km) = 2; sum(km) = 12; mean(km) = 4",
        ),
    ],
)
def test_the_results_of_several_calls_are_one_table(results, expected):
    assert listed(None, calls=[{"tool": "look_up", "result": result} for result in results]) == expected


@pytest.mark.parametrize(("values", "groups"), [(12, 12), (13, 0)])
def test_a_column_of_many_values_has_no_groups(values, groups):
    _, found = cells_and_summaries({"a": [{"status": letter} for letter in "abcdefghijklm"[:values]]})
    assert len(found) == groups


BILL = {
    "items": rows(
        "aisle on price qty",
        ["Dairy", "2027-03-01", 2, 3],
        ["Dairy", "2027-03-02", 4, 1],
        ["Fruit", None, 9, 2],
    )
}
PRICE = "money rate name=price column=items.price"


@pytest.mark.parametrize(
    ("facts", "label", "words"),
    [
        (BILL, "sum(items.price)", f"15 TOTAL {PRICE} terms=items,price"),
        (BILL, "mean(items.price)", f"5 AVERAGE {PRICE} terms=items,price"),
        (BILL, "sum(items.price) by aisle", f"6 GROUP {PRICE} terms=dairy"),
        (BILL, "count(items) by aisle", "2 count GROUP name=items terms=dairy"),
        (
            {"bills": rows("is_paid", [True], [True])},
            "count(bills) by is_paid",
            "2 count GROUP name=bills terms=paid",
        ),
        (
            {"bills": rows("paid", [False], [False])},
            "count(bills) by paid",
            "2 count GROUP name=bills terms=paid",
        ),
        ({"bills": rows("state", ["in tax"])}, "count(bills) by state", "1 count GROUP name=bills terms=tax"),
        ({"old": {"shop": {"tea": 1, "buns": 2}}}, "tea + buns", "3 TOTAL name=shop terms=shop age=2"),
        ({"shop": {"tea_km": 1, "jam_km": 2}}, "tea_km + jam_km", "3 km TOTAL name=shop terms=shop"),
        (
            {"a": {"b": {"shop": {"tea": 1, "jam": 2}}}},
            "count(a.b.shop)",
            "2 count GROUP name=shop terms=shop",
        ),
    ],
)
def test_a_summary_is_named_for_what_it_sums(facts, label, words):
    found = next(found for found in cells_and_summaries(facts)[1] if found.label == label)
    assert asdict(found) == asdict(operand(words)) | {"label": label}


def test_the_lines_of_a_bill_add_up():
    found = {found.label: found for found in cells_and_summaries({"bill": BILL})[1]}
    total = found["sum(bill.items.price × qty)"]
    assert total.value == 28
    assert total.is_a_rate is False
    assert found["bill.items[0].price × bill.items[0].qty"].role.name == "LINE"


@pytest.mark.parametrize(("second", "currency"), [("USD", "USD"), ("EUR", None)])
def test_a_total_has_a_currency_only_if_its_rows_share_one(second, currency):
    _, (total, *_) = cells_and_summaries({"a": rows("currency cost", ["USD", 1], [second, 2])})
    assert total.unit.currency == currency


def test_stating_one_figure_states_no_other():
    cells, found = cells_and_summaries(BILL)
    for figure in (*cells, *found):
        assert figure.stated == []
        assert figure.written_in == set()
        figure.stated.append(1)
        figure.written_in.add(Kind.MONEY)
