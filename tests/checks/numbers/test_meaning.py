"""The unit, the name and the row of each number that a run was given."""

import pytest

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.meaning import Meanings
from gradeloop.checks.numbers.parsing.locales import read_locale
from gradeloop.checks.numbers.sources import gather_facts
from gradeloop.checks.numbers.types import Language
from gradeloop.checks.numbers.units import COUNT, DAY, PERCENT, UNKNOWN, Kind, Unit
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings

KILOS = Unit(Kind.MASS, 1000)


def read(facts=None, **run):
    """Returns the run's meanings, and its first fact whose value is 12."""
    context = RunContext(Run(id="r", assistant="a", facts=facts, **run), [], AssistantSettings())
    twelves = (fact for fact in gather_facts(context, read_locale("en")) if fact.value == 12)
    return Meanings(context, Language.EN), next(twelves, None)


@pytest.mark.parametrize(
    ("facts", "unit"),
    [
        ({"x": "12%"}, PERCENT),
        ({"weights_kg": ["a"] * 12}, COUNT),
        ({"weight_kg": 12}, KILOS),
        ({"weight_kg": "12"}, KILOS),
        ({"weight_kg": "10-12"}, KILOS),
        ({"weight_kg": "see 12"}, UNKNOWN),
        ({"weight_kg": "12 days"}, Unit(Kind.TIME, DAY)),
        ([12], UNKNOWN),
        ({"load": {"value": 12, "unit": "kg"}}, KILOS),
        ({"load": {"value": 12, "boxes": 3, "unit": "kg"}}, UNKNOWN),
        ({"load": {"value": 12, "unit": 5}}, UNKNOWN),
        ({"load": {"net_kg": 12, "unit": "box"}}, KILOS),
        ({"weight_kg": {"start": 12}}, KILOS),
        ({"gym": {"weight_kg": {"start": 12}}}, KILOS),
        ({"growth_pct": {"north": 12}}, PERCENT),
        ({"days": [{"visits": 12}]}, UNKNOWN),
        ({"kg": {"Current": 12}}, KILOS),
        ({"room_price": {"beds": 12}}, UNKNOWN),
        ({"weight_kg": {"count": 12}}, COUNT),
        ({"weight_kg": 12, "currency": "EUR"}, KILOS),
    ],
)
def test_the_unit_of_a_fact(facts, unit):
    meanings, fact = read(facts)
    assert meanings.unit(fact) == unit


@pytest.mark.parametrize(
    ("facts", "run", "currency"),
    [
        *(
            ({"price": 12, key: "eur"}, {}, "EUR")
            for key in ("Currency", "currency_code", "currencyCode", "ccy")
        ),
        ({"total": 12, "currency": "€"}, {}, "€"),
        ({"price": 12, "code": "EUR"}, {}, None),
        ({"price_usd": 12, "currency": "EUR"}, {}, "USD"),
        ({"price": 12}, {"variables": {"currency": "EUR"}}, None),
        # The nearest record decides, and else the run's only currency.
        ({"currency": "USD", "bill": {"currency": "EUR", "lines": [{"price": 12}]}}, {}, "EUR"),
        ({"currency": "USD", "bill": {"currency": "EUR", "tax": {"price": 12}}}, {}, "EUR"),
        ({"currency": "USD", "a": {"currency": "EUR"}, "b": {"price": 12}}, {}, "USD"),
        ({"a": {"currency": "EUR"}, "price": 12}, {}, "EUR"),
        ({"a": {"currency": "EUR"}, "b": {"currency": "USD"}, "price": 12}, {}, None),
        ({"price": 12}, {"instructions": "Write prices with £."}, "£"),
        ({"price": 12}, {"instructions": "Prices are in euros."}, "€"),
        ({"price": 12}, {"instructions": "Write £, never in euros."}, "£"),
        ({"price": 12}, {"instructions": "Write £ or $."}, None),
        ({"price": 12, "currency": "EUR"}, {"instructions": "Write £."}, "EUR"),
        ({"price": 12, "note": "paid in $"}, {"instructions": "Write £."}, None),
        ({"price": 12, "note": "USD account"}, {"instructions": "Write £."}, None),
    ],
)
def test_the_currency_of_a_fact(facts, run, currency):
    meanings, fact = read(facts, **run)
    assert meanings.unit(fact).currency == currency


@pytest.mark.parametrize(
    ("text", "in_facts", "in_input"),
    [
        ("12", False, False),
        ("12:30", True, True),
        ("INV-12", True, True),
        ("12F", True, True),
        ("12L", False, False),
        ("12 ok", False, False),
        ("12th Avenue", True, False),
        ("12 Columbus Hotel", True, False),
        ("12 Days", False, False),
        ("Studio 12", True, False),
        ("in the Studio 12", True, True),
        ("in the studio 12", False, False),
        ("Wait 12 days", False, False),
        ("Score: 12", False, False),
        ("Note: Score 12", False, False),
        ("Studio 12".rjust(60, "_").replace("_S", " S"), True, True),
        ("Studio 12".rjust(61, "_").replace("_S", " S"), False, False),
        ("12 Columbus ".ljust(60, "_"), True, False),
        ("12 Columbus ".ljust(61, "_"), False, False),
    ],
)
def test_a_number_that_only_names_something(text, in_facts, in_input):
    meanings, fact = read({"note": text})
    assert meanings.is_label(fact) is in_facts
    meanings, fact = read(input=text)
    assert meanings.is_label(fact) is in_input


@pytest.mark.parametrize(
    ("facts", "name", "terms", "per", "row"),
    [
        ({"north": {"trips": 12}}, {"trip"}, {"north", "trip"}, set(), None),
        ({"trips": {"total": 12}}, {"trip"}, {"trip"}, set(), None),
        ({"total": 12}, set(), set(), set(), None),
        ({"gym": {"points_per_visit": 12}}, {"point", "visit"}, {"gym", "point", "visit"}, {"visit"}, None),
        ({"gym": "Earn 12 points per visit"}, {"point"}, {"gym", "earn", "point", "visit"}, {"visit"}, None),
        ([{"who": "Ana", "trips": 12}], {"trip"}, {"trip", "ana"}, set(), None),
        ([{"who": "Ana", "trips": 12}, {"who": "Ben"}], {"trip"}, {"trip", "ana"}, set(), {"ana"}),
        (
            [{"who": "Dr Ana", "trips": 12}, {"who": "Dr Ben"}],
            {"trip"},
            {"trip", "dr", "ana"},
            set(),
            {"dr", "ana"},
        ),
        (
            [{"who": "Dr Ana", "trips": 12}, {"who": "Dr Ben"}, {"who": "Dr Cy"}],
            {"trip"},
            {"trip", "dr", "ana"},
            set(),
            {"ana"},
        ),
        ({"trips": [12, 3]}, {"trip"}, {"trip"}, set(), set()),
    ],
)
def test_the_words_of_a_fact(facts, name, terms, per, row):
    meanings, fact = read(facts)
    assert meanings.name(fact) == name
    assert meanings.terms(fact) == terms
    assert meanings.per(fact) == per
    assert meanings.row(fact) == row


def test_an_alias_names_a_fact_too():
    meanings, fact = read({"trips": 12})
    assert meanings.name(fact._replace(aliases=("rings",))) == {"trip", "ring"}
    assert meanings.terms(fact._replace(aliases=("rings",))) == {"trip", "ring"}


def test_a_record_in_a_list_has_labels_and_a_date():
    record = {"who": "A1", "most": "x" * 60, "long": "x" * 61, "from": "2026-W03", "to": "2026-04", "n": 1}
    meanings, _ = read({"title": "Week", "on": "2026-01", "tags": ["new"], "rows": [record, ["nested"]]})
    assert meanings.labels == {"rows[0]": ["A1", "x" * 60]}
    assert meanings.dates == {"rows[0]": "2026-W03"}
