"""The lengths of time that a text or a number's key states."""

import pytest

from gradeloop.checks.context import Node, Source
from gradeloop.checks.numbers.dates.lengths import Length, Unit, lengths_in
from gradeloop.checks.numbers.types import Language
from gradeloop.checks.numbers.wording import stems_of

MINUTES, DAYS, BUSINESS_DAYS, MONTHS = Unit.MINUTES, Unit.DAYS, Unit.BUSINESS_DAYS, Unit.MONTHS


def lengths(value, *keys, source=Source.FACTS, language=Language.EN):
    return lengths_in(Node(".".join(keys), keys, value, source), language)


def stems(words, language=Language.EN):
    return stems_of(words.split(), language)


@pytest.mark.parametrize("source", [Source.FACTS, Source.INSTRUCTIONS])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("within 30 days", [(30, 30, DAYS, "30 days")]),
        ("5-7 business days", [(5, 7, BUSINESS_DAYS, "5-7 business days")]),
        ("2 to 3 weeks", [(14, 21, DAYS, "2 to 3 weeks")]),
        ("Net 30", [(30, 30, DAYS, "net 30")]),
        ("half an hour", [(30, 30, MINUTES, "half an hour")]),
        ("1.5 hours", [(90, 90, MINUTES, "1.5 hours")]),
        ("two and a half hours", [(150, 150, MINUTES, "two and a half hours")]),
        ("2 years", [(24, 24, MONTHS, "2 years")]),
        ("wait a day", [(1, 1, DAYS, "a day")]),
        ("an hour or 90 minutes", [(60, 60, MINUTES, "an hour"), (90, 90, MINUTES, "90 minutes")]),
        # Rates.
        ("$40 a day", []),
        ("$40 an hour", []),
        ("we have room here for up to 5 visits a week", []),
        ("$40 a day for 3 days", [(3, 3, DAYS, "3 days")]),
        ("room 5 2 days", [(2, 2, DAYS, "2 days")]),
    ],
)
def test_a_text_states_lengths(text, expected, source):
    assert [length[:4] for length in lengths(text, source=source)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 days", [0]),
        ("2 days before", [-1]),
        ("2 days after", [1]),
        ("2 days before or after", [0]),
        ("before you wait 2 days", [0]),
        ("2 days. Before that, rest", [0]),
        ("3 hours before to 3 hours after", [-1, 1]),
        ("2 days of rest and of sleep before", [-1]),
        ("2 days of rest, then a long, long walk before", [0]),
    ],
)
def test_the_words_after_a_length_give_its_direction(text, expected):
    assert [length.direction for length in lengths(text)] == expected


def test_a_length_is_for_the_words_of_its_clause_and_its_last_key():
    [length] = lengths(
        "Parking is free. Refunds take 3 days online; gifts vary", "shop", "help", "cardPolicy"
    )
    assert length.stems == stems("refunds take online card policy")


def test_a_text_without_a_key_has_only_its_own_words():
    assert lengths("Refunds 3 days")[0].stems == stems("refunds")


@pytest.mark.parametrize(("padding", "expected"), [(74, "refund online"), (80, "")])
def test_words_far_from_a_length_are_not_of_it(padding, expected):
    [length] = lengths(f"refund{' ' * padding}3 days{' ' * padding}online")
    assert length.stems == stems(expected)


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        # Each is an amount, its unit, its direction and whether it is the record's duration.
        ("return_days", 30, [(30, DAYS, 0, False)]),
        ("notice_hours", 1.5, [(90, MINUTES, -1, False)]),
        ("weeks_after_visit", 2, [(14, DAYS, 1, False)]),
        ("warranty_years", 1, [(12, MONTHS, 0, False)]),
        ("nights", 3, [(3, DAYS, 1, True)]),
        ("minutes", 45, [(45, MINUTES, 1, True)]),
        ("hours", 0.5, [(30, MINUTES, 1, True)]),
        ("duration_minutes", 45, [(45, MINUTES, 1, True)]),
        ("business_days", 3, [(3, BUSINESS_DAYS, 0, False)]),
        ("working_days", 3, [(3, BUSINESS_DAYS, 0, False)]),
        ("business_hours", 8, [(480, MINUTES, 0, False)]),
        ("business", 3, []),
        # Without a unit it may be either, and so fixes no end.
        ("duration", 45, [(45, MINUTES, 0, False), (45, DAYS, 0, False)]),
        ("terms", 30, [(30, MINUTES, 0, False), (30, DAYS, 0, False)]),
        ("seats", 3, []),
        ("days", 9_999, [(9_999, DAYS, 0, False)]),
        ("days", 10_000, []),
        ("days", 0, []),
        ("days", True, []),
        ("days", None, []),
    ],
)
def test_a_key_makes_a_number_a_length(key, value, expected):
    found = lengths(value, "shop", "help", key)
    assert [(length.most, length.unit, length.direction, length.is_duration) for length in found] == expected


def test_a_numbers_length_is_labelled_with_its_path_and_is_for_its_keys_other_words():
    assert lengths(30, "shop", "refund_days") == (Length(30, 30, DAYS, "shop.refund_days", stems("refund")),)


def test_a_number_without_a_key_is_no_length():
    assert lengths(30) == ()


@pytest.mark.parametrize(("value", "key"), [("Lieferungen 3 Tage", ""), (3, "lieferungen_tage")])
def test_stems_are_those_of_the_runs_language(value, key):
    [length] = lengths(value, key, language=Language.DE)
    assert length.stems == stems("lieferungen", Language.DE)
