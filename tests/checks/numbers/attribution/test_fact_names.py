"""What each fact is called."""

from decimal import Decimal

import pytest

from gradeloop.checks.context import Source
from gradeloop.checks.numbers.attribution.fact_names import FactNameIndex, is_in_list
from gradeloop.checks.numbers.attribution.lexicon import WordRole
from gradeloop.checks.numbers.matching import CROWD
from gradeloop.checks.numbers.types import Fact, Language, Origin


def fact(path, **fields):
    return Fact(path, tuple(path.replace("[0]", "").split(".")), Decimal(1), **fields)


def terms(written):
    return {WordRole[term] if term.isupper() else term for term in written.split()}


@pytest.mark.parametrize(
    ("given", "stems", "verbs", "others"),
    [
        (fact("emailsOpened"), "email open", "open", "NOW"),
        (fact("last_week.north.trips"), "trip", "", "north EARLIER"),
        (fact("trips.total"), "trip", "", "NOW"),
        (fact("order_number"), "order id", "", "NOW"),
        (fact("fee"), "fee", "", "MONEY NOW"),
        (fact("north_signed_up"), "north signup", "sign", "NOW"),
        (fact("not_booked"), "nobook", "nobook", "NOW"),
        (fact("trips_received"), "trip receiv", "", "NOW"),
        (fact("opened_emails_received"), "open email", "open", "NOW"),
        (fact("trip_rate"), "trip", "", "SHARE NOW"),
        (fact("trips", is_percent=True), "trip", "", "SHARE NOW"),
    ],
)
def test_the_name_of_a_key(given, stems, verbs, others):
    name = FactNameIndex([], Language.EN, None).name(given)
    assert [(spelling.stems, spelling.verbs) for spelling in name.spellings] == [(terms(stems), terms(verbs))]
    assert name.terms == terms(f"{stems} {others}")


@pytest.mark.parametrize(
    ("path", "source", "stems", "record"),
    [
        ("a.rows[0].value", {"a": {"rows": [{"name": "trips", "value": 1}]}}, "trip", "trip"),
        (
            "rows[0].trips",
            {"rows": [{"a": "Q1", "b": "Ana", "c": "Ben", "d": "Cy", "e": "Dan"}]},
            "trip",
            "ana ben cy",
        ),
        ("row.trips", {"row": {"name": "Ana"}}, "trip", ""),
    ],
)
def test_the_labels_of_a_record(path, source, stems, record):
    name = FactNameIndex([], Language.EN, source).name(fact(path))
    assert [spelling.stems for spelling in name.spellings] == [terms(stems)]
    assert name.record == terms(record)


def test_an_alias_is_another_spelling():
    name = FactNameIndex([], Language.EN, None).name(fact("trips", aliases=("rings", "total")))
    assert [spelling.stems for spelling in name.spellings] == [{"trip"}, {"ring"}]


@pytest.mark.parametrize(("count", "found"), [(CROWD - 1, CROWD - 1), (CROWD, 0)])
def test_a_stem_that_a_crowd_bears_names_nothing(count, found):
    facts = [fact(f"d{place}.trips") for place in range(count)] + [fact("trips", origin=Origin.IN_TEXT)]
    assert len(FactNameIndex(facts, Language.EN, None).bearing(["trip", WordRole.NOW])) == found


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("a", Source.FACTS, False),
        ("a[0]", Source.FACTS, True),
        ("calls[0].result.a", Source.RESULT, False),
        ("calls[0].result.a[0]", Source.RESULT, True),
    ],
)
def test_a_calls_place_is_no_list(path, source, expected):
    assert is_in_list(fact(path, source=source)) is expected
