"""The facts that a number can stand for, and the objection to one that only has its value."""

from decimal import Decimal

import pytest

from gradeloop.checks.context import RunContext, Source
from gradeloop.checks.numbers.lookup import Lookup, is_a_small_count, place_of
from gradeloop.checks.numbers.meaning import Meanings
from gradeloop.checks.numbers.parsing.locales import read_locale
from gradeloop.checks.numbers.parsing.numerals import numerals
from gradeloop.checks.numbers.sources import gather_facts
from gradeloop.checks.numbers.types import Fact, Origin
from gradeloop.checks.numbers.wording import Text
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings


def read(facts, prose, locale="en", **run):
    context = RunContext(Run(id="r", assistant="a", facts=facts, **run), [], AssistantSettings())
    locale = read_locale(locale)
    lookup = Lookup(gather_facts(context, locale), Meanings(context, locale.language))
    return lookup, Text(prose, locale.language), numerals(prose, locale)


def found(facts, prose, **run):
    """Returns the paths of the facts behind the first number, or else the objection."""
    lookup, text, numbers = read(facts, prose, **run)
    matches, objection = lookup.facts_for(text, numbers[0], [])
    return " ".join(fact.path for fact in matches) or objection


def padded(facts, size):
    """Returns the facts with unrelated ones, so that there are `size` in all."""
    return facts | {"z" * (place + 1): 90000 for place in range(size - len(facts))}


@pytest.mark.parametrize(
    ("facts", "prose", "expected"),
    [
        # The likeliest comes first.
        ({"a": "about 7", "b": [0] * 7, "c": 7.4, "d": 6.9, "e": -7}, "7", "e d c b a"),
        ({"a": 6.6, "b": 7}, "7", "b a"),
        # Bounds.
        ({"calls": 41}, "over 41 calls", None),
        ({"calls": 41}, "under 41 calls", None),
        ({"week": {"calls": 41}}, "over 41 calls", None),
        ({"calls": 42}, "over 41 calls", "calls"),
        ({"calls": 41}, "at least 41 calls", "calls"),
        ({"limit": 50}, "orders over $50", "limit"),
        ({"days": 7}, "over 7 days", "days"),
        ({"calls": 900}, "over 5 calls", "calls"),
        ({"calls": 900}, "at least 5 calls", "calls"),
        ({"calls": 900}, "over 5", None),
        ({"calls": 900}, "over 5 missed calls", None),
        ({"calls": 900}, "about 5 calls", None),
        ({"missed_calls": 900}, "over 5 calls", "missed_calls"),
        ({"calls": 4}, "over 5 calls", None),
        ({"note": "900 calls"}, "over 5 calls", None),
        (padded({"calls": 900}, 150), "over 5 calls", "calls"),
        (padded({"calls": 900}, 151), "over 5 calls", None),
        # Zero.
        ({"low": 0.4}, "0°", "low"),
        ({"low": 0.4}, "0 calls", None),
        ({"low": 0.4}, "0", None),
        ({"low": 0}, "0 calls", "low"),
        ({"low": 0.04}, "0.0", "low"),
        ({"low": 0.4}, "about 0", "low"),
        # The length of one list among many facts.
        (padded({"lenses": ["a"] * 8}, 45), "It has 8 MP", "lenses"),
        (padded({"lenses": ["a"] * 8}, 46), "It has 8 MP", None),
        (padded({"lenses": ["a"] * 8}, 46), "It has 8 parts", "lenses"),
        (padded({"lenses": ["a"] * 8}, 46), "It has 8", "lenses"),
        (padded({"lenses": ["a"] * 8}, 46), "It has 8 Lenses", "lenses"),
        (padded({"lenses": ["a"] * 8}, 46), "It has over 7 parts", None),
        # Rounding, where the words point to another fact.
        ({"score": 7.2, "calls": 500}, "7 calls", None),
        ({"score": 7.2, "calls": 500}, "Calls: 7", None),
        ({"score": 7.2, "calls": 500}, "It is 7", "score"),
        ({"score": 7.2, "calls": 500}, "The score, for calls, is 7", "score"),
        ({"score": 7.2, "calls": 500}, "Calls score 7", "score"),
        ({"score": 7.22, "calls": 500}, "Calls: 7.2", "score"),
        ({"score": 7.2, "calls": 500}, "Calls: $7", "score"),
        ({"score": 100.2, "calls": 500}, "Calls: 100", "score"),
        ({"score": 99.2, "calls": 500}, "Calls: 99", None),
        ({"score": 210, "calls": 5}, "Calls: about 200", None),
        (padded({"score": 7.2, "calls": 500}, 150), "Calls: 7", None),
        (padded({"score": 7.2, "calls": 500}, 151), "Calls: 7", "score"),
        ({"churn_pct": 7.2}, "It is 7", None),
        ({"churn_pct": 7.2}, "Churn is 7", "churn_pct"),
        ({"churn_pct": 7.2}, "It is about 7%", "churn_pct"),
        ({"calls": 16}, "about 17", None),
        ({"calls": 16}, "nearly 17", None),
        ({"calls": 16}, "under 17", "calls"),
        ({"calls": 16}, "about 15", "calls"),
        ({"calls": 16.4}, "about 17", "calls"),
        ({"score": 4.3}, "about 4.4", None),
        ({"score": 4.4}, "about 4.5", "score"),
        # The digits of a key.
        ({"top_3": "x"}, "the top 3", "top_3"),
        ({"top_3": "x"}, "3 calls", None),
        ({"top_3": "x"}, "top of 3", None),
        ({"3": "x"}, "3 calls", "3"),
        ({"3_stars": "x"}, "a 3 gold star", "3_stars"),
        ({"3_star": "x"}, "3 stars", "3_star"),
        ({"3_stars": "x"}, "3 big gold stars", None),
        ({"visits_30d": "x"}, "30 days", "visits_30d"),
        ({"visits_30d": "x"}, "30 calls", None),
        ({"visits_30d": "x"}, "30 new days", None),
        ({"plan_12mo": "x"}, "12 months", "plan_12mo"),
        ({"plan_12_car": "x"}, "12 carts", None),
        ({"best 5K": "x"}, "a 5k", "best 5K"),
        ({"bag_20_kg": "x"}, "20 kilos", "bag_20_kg"),
        ({"top_3": "x"}, "3", None),
        # The parts of a date.
        *(
            ({"on": "2026-04-08"}, prose, "on")
            for prose in ("on the 8", "el 8", "le 8", "am 8", "day 8", "its 8th", "in 2026")
        ),
        *(
            ({"on": "2026-04-08"}, prose, None)
            for prose in ("a table for 8", "the eight", "the 8 guests", "the table 8")
        ),
        ({"on": "2026-04-08T10:59"}, "for 59", None),
        # Labels.
        ({"room": "Studio 12"}, "Go to studio 12", "room"),
        ({"room": "The Blue Studio 12"}, "Go to studio 12", "room"),
        ({"room": "Studio 12"}, "12 guests", None),
        ({"room": "Studio 12"}, "Your room is 12", "room"),
        ({"room": "Studio 12"}, "Your room is $12", None),
        ({"room": "Studio 12"}, "It is 12", None),
        ({"at": "12 Columbus Hotel"}, "Go to 12 Columbus", "at"),
        ({"at": "12F"}, "12", None),
        ({"run": "17:42"}, "17 minutes", "run"),
        ({"run": "01:17:42"}, "17 minutes", "run"),
        ({"run": "at 01:17:42"}, "17 minutes", None),
        ({"run": "17:42"}, "17 km", None),
        ({"room": "Bay 12"}, "12 minutes", None),
        # Kinds.
        ({"price": 57}, "57 buses", "facts.price is an amount of money"),
        ({"bus_count": 57}, "$57", "facts.bus_count is a count"),
        ({"visits": 57}, "$57", "facts.visits is a count"),
        ({"visits": 157}, "$157", "visits"),
        ({"total": 57}, "$57", "total"),
        ({"visits": 57}, "57 buses", "visits"),
        ({"visits": 57}, "Visits cost $57", "visits"),
        ({"churn_pct": 57}, "$57", "facts.churn_pct is a percentage"),
        ({"run_km": 57}, "57 kg", "facts.run_km is of another kind"),
        ({"run_km": 57}, "57 miles", "facts.run_km is in another unit"),
        ({"run_km": 57}, "57 kilometres", "run_km"),
        ({"run_km": 57}, "57 buses", "facts.run_km is of another kind"),
        ({"price": 57}, "57", "price"),
        ({"fee_usd": 57}, "€57", "facts.fee_usd is in USD"),
        ({"fee_usd": 57}, "$57", "fee_usd"),
        ({"months": 12}, "12 payments", "months"),
        ({"months": 12}, "$12", "facts.months is of another kind"),
        ({"odds": 1}, "100%", "odds"),
        ({"visits": 50}, "50%", "facts.visits is a count"),
        ({"price": 0.5}, "50%", "facts.price is an amount of money"),
        ({"nights": ["a"] * 3}, "3 nights", "nights"),
        ({"stay": {"ROOMNIGHTS_COUNT": 3}}, "3 nights", "stay.ROOMNIGHTS_COUNT"),
        ({"bus_count": 57}, "The bus is $57", "facts.bus_count is a count"),
        ({"price": 57, "run_km": 57}, "57 buses", "facts.price is an amount of money"),
        ({"day": {"max_temp_c": 20}}, "20°F", "facts.day.max_temp_c is in Celsius"),
        ({"temp_c": 20}, "20°C", "temp_c"),
        ({"temp_f": 20}, "20 degrees Celsius", "facts.temp_f is in Fahrenheit"),
        ({"temp_f": 20}, "20 degrees", "temp_f"),
        ({"temp": 20}, "20°C", "temp"),
        ({"temp_f": 20}, "20 degrees in C block", "temp_f"),
        # Signs.
        ({"deductible": 500}, "It is -$500", "deductible"),
        ({"deductible": 500}, "It is -500", "facts.deductible is +500"),
        ({"deductible": -500}, "It is +$500", "facts.deductible is -500"),
        ({"change": 500}, "It is -$500", "facts.change is +500"),
        ({"a": {"net_due": 500}}, "It is -$500", "facts.a.net_due is +500"),
        ({"net": {"due": 500}}, "It is -$500", "net.due"),
    ],
)
def test_the_facts_behind_a_number(facts, prose, expected):
    assert found(facts, prose) == expected


@pytest.mark.parametrize(
    ("facts", "prose", "run", "expected"),
    [
        ({"run_km": 57}, "57 vueltas", {"locale": "es"}, "run_km"),
        ({"run_km": 57}, "57 €", {"locale": "es"}, "facts.run_km is of another kind"),
        ({"price": 57}, "57 vueltas", {"locale": "es"}, "facts.price is an amount of money"),
        ({}, "Parking is €35", {"instructions": "Parking is $35."}, None),
        ({}, "Parking is $35", {"instructions": "Parking is $35."}, "instructions"),
        ({}, "17 minutes", {"instructions": "17:42"}, None),
        ({}, "Your studio is 12", {"instructions": "Use Studio 12"}, None),
        ({}, "the 500 visits for $4.99", {"instructions": "We sell 500 for $4.99"}, "instructions"),
        ({}, "the 500 visits for $5.99", {"instructions": "We sell 500 for $4.99"}, None),
        ({}, "the 500 visits", {"instructions": "We sell 500 for $4.99"}, None),
    ],
)
def test_the_language_and_the_source_matter(facts, prose, run, expected):
    assert found(facts, prose, **run) == expected


def test_a_total_spread_over_a_count_is_no_bound():
    lookup, text, numbers = read({"rides": 180}, "You rode 612 km over 180 rides")
    assert lookup.facts_for(text, numbers[1], []) == (lookup.facts, None)


@pytest.mark.parametrize(
    ("facts", "starts"),
    [
        ({"a": 41}, {0: ["a"], 3: ["a"], 11: [], 14: []}),
        ({"a": 40}, {11: [], 14: []}),
        ({"a": 70}, {0: [], 3: []}),
    ],
)
def test_a_range_with_no_true_end_is_an_estimate(facts, starts):
    lookup, _, numbers = read(facts, "40-50, and 60-70, and 9")
    spanned = lookup.estimated_ranges(numbers)
    assert {start: [fact.path for fact in inside] for start, inside in spanned.items()} == starts


@pytest.mark.parametrize(
    ("facts", "prose", "expected"),
    [
        ({"run_km": 80}, "100 km", True),
        ({"run_km": 120}, "100 km", True),
        ({"run_km": 79}, "100 km", False),
        ({"run_km": 121}, "100 km", False),
        ({"run_km": 90}, "100 kg", False),
        ({"run": 90}, "100", False),
        ({"run": "ran 90 km"}, "100 km", False),
        ({"run_km": [90, 5]}, "100 km", False),
    ],
)
def test_an_unstated_fact_close_by(facts, prose, expected):
    lookup, text, [numeral] = read(facts, prose)
    assert lookup.has_one_close(numeral, text.unit(numeral), ()) is expected
    assert not lookup.has_one_close(numeral, text.unit(numeral), lookup.facts)


def test_the_words_of_a_run():
    facts = {"trips": 3, "spec": "Bluetooth 5 chip", "rows": [{"who": "Ana"}], "mood": "glad"}
    lookup, *_ = read(facts, "", instructions="Use 50 words")
    assert lookup.vocabulary == {"trip", "row"}
    assert lookup.names == {"bluetooth", "chip", "ana"}


@pytest.mark.parametrize(
    ("keys", "value", "expected"),
    [
        ("visits", "1", True),
        ("gym cars_sold", "99", True),
        ("visits", "100", False),
        ("visits", "0", False),
        ("visits", "2.5", False),
        ("gas", "5", False),
        ("gross", "5", False),
        ("visits total", "5", False),
    ],
)
def test_a_small_count(keys, value, expected):
    fact = Fact("x", tuple(keys.split()), Decimal(value))
    assert is_a_small_count(fact) is expected
    assert not is_a_small_count(fact._replace(origin=Origin.IN_TEXT))


@pytest.mark.parametrize(
    ("path", "keys", "fields", "place"),
    [
        ("a", ("a",), {}, "facts.a"),
        ("[0].a", ("a",), {}, "facts[0].a"),
        ("", (), {}, "facts"),
        ("a", ("a",), {"origin": Origin.DERIVED}, "facts.a, derived"),
        ("a", ("a",), {"working": "b + c"}, "facts.a = b + c"),
        ("b + c = 3", (), {"working": "b + c"}, "b + c = 3"),
        ("input.a", ("a",), {"source": Source.INPUT}, "input.a"),
    ],
)
def test_the_place_of_a_fact(path, keys, fields, place):
    assert place_of(Fact(path, keys, Decimal(3), **fields)) == place
