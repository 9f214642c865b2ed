"""The unit that the words beside a number, or its key, state."""

import re

import pytest

from gradeloop.checks.numbers.units import (
    COUNT,
    DAY,
    HOUR,
    MINUTE,
    PERCENT,
    UNKNOWN,
    Kind,
    Unit,
    currency_named,
    same_currency,
    unit_in_text,
    unit_of_key,
)

MONEY = Unit(Kind.MONEY)
CENTS = Unit(Kind.MONEY, 0.01)
MINUTES, HOURS, DAYS = (Unit(Kind.TIME, size) for size in (MINUTE, HOUR, DAY))
SECONDS = Unit(Kind.TIME, 1)
METRES = Unit(Kind.LENGTH, 1)
GRAMS = Unit(Kind.MASS, 1)


def money(currency):
    return Unit(Kind.MONEY, 1, currency)


@pytest.mark.parametrize(
    ("text", "unit", "words"),
    [
        ("12", UNKNOWN, ""),
        ("$12", money("$"), ""),
        ("It is $12 CAD", money("CAD"), "CAD"),
        ("$12 late fee", money("$"), "late fee"),
        ("It comes to USD 12", money("USD"), ""),
        ("Rs. 12", money("₹"), ""),
        ("-$12", money("$"), ""),
        ("+€12", money("€"), ""),
        ("a net −£12", money("£"), ""),
        ("–¥12", money("¥"), ""),
        ("5$", money("$"), "$"),
        ("12 €", money("€"), "€"),
        ("12 CHF", money("CHF"), "CHF"),
        ("42c", CENTS, ""),
        ("42C", UNKNOWN, ""),
        ("42p", CENTS, ""),
        ("2H", HOURS, ""),
        ("2x", UNKNOWN, ""),
        ("2 h", HOURS, "h"),
        ("2 g", GRAMS, "g"),
        ("2 l", Unit(Kind.VOLUME, 1), "l"),
        ("2 t", Unit(Kind.MASS, 1e6), "t"),
        ("2 d", UNKNOWN, "d"),
        ("2 G", UNKNOWN, "G"),
        ("2 Go", Unit(Kind.DATA, 1e9), "Go"),
        ("2 go", UNKNOWN, "go"),
        ("5 minute walk", MINUTES, "minute"),
        ("3 new month plans", COUNT, "new month plans"),
        ("3 business days left", DAYS, "business days"),
        ("3 volle Tage", DAYS, "volle Tage"),
        ("3 volle Stunden", HOURS, "volle Stunden"),
        ("3 extra min", UNKNOWN, "extra min"),
        ("3 college degrees", COUNT, "college degrees"),
        ("3 degrees", Unit(Kind.TEMPERATURE), "degrees"),
        ("5 miles per hour", Unit(Kind.SPEED), "miles"),
        ("5 miles an hour", Unit(Kind.SPEED), "miles"),
        ("Two miles, at 5 miles per hour", Unit(Kind.SPEED), "miles"),
        ("5 miles at 9 miles per hour", Unit(Kind.LENGTH, 1609.344), "miles"),
        ("5 hours per week", HOURS, "hours"),
        ("5 pounds", UNKNOWN, "pounds"),
        ("5 points", UNKNOWN, "points"),
        ("5 pts", UNKNOWN, "pts"),
        ("5 calls came back", COUNT, "calls"),
        ("5 people", COUNT, "people"),
        ("5 big red car", UNKNOWN, "big red"),
        ("12 this week", UNKNOWN, ""),
        ("12 This week", UNKNOWN, ""),
        ("12 booked for days", UNKNOWN, "booked"),
    ],
)
def test_the_unit_beside_a_number(text, unit, words):
    number = re.search(r"(?:[-+−–][$€£¥])?\d+", text)
    assert unit_in_text(text, *number.span(), percent=False) == (unit, tuple(words.split()))


def test_a_percentage_counts_nothing():
    assert unit_in_text("5 days", 0, 1, percent=True) == (PERCENT, ())


@pytest.mark.parametrize(
    ("unit", "keys"),
    [
        (money("USD"), "copay_usd totalUSD usd_per_night revenue_30d_usd price_usd"),
        (Unit(Kind.MONEY, 0.01, "USD"), "cents_usd"),
        (CENTS, "amount_cents rate_p standingcharge_p"),
        (MONEY, "price price_per_night price_lb cost_kg late_fee revenue_30d"),
        (MINUTES, "duration_min avg_call_minutes wait_avg_min minutes_per_day"),
        (DAYS, "daysOverdue"),
        (HOURS, "sleep_h"),
        (SECONDS, "p95_seconds"),
        (Unit(Kind.TIME, 0.001), "top10_ms"),
        (METRES, "distance_m total_elevation_m"),
        (GRAMS, "protein_g total_protein_g"),
        (Unit(Kind.LENGTH, 1000), "km_last_7_days days_km"),
        (PERCENT, "pct growth_percent pct_days"),
        (COUNT, "count call_count num_calls number_of_calls total_call_qty"),
        (
            UNKNOWN,
            "_ h g_force vitamin_g_level order_number order_min min_order this_week duration_m price_change",
        ),
        (UNKNOWN, "km_per_hour km_per_h metres_per_second metres_per_s calls_per_km"),
        (
            UNKNOWN,
            "calls_last_7_days last7days 8-yard",
        ),
    ],
)
def test_the_unit_of_a_key(unit, keys):
    assert {key: unit_of_key(key) for key in keys.split()} == dict.fromkeys(keys.split(), unit)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (None, "USD", True),
        ("USD", None, True),
        ("USD", "USD", True),
        ("$", "USD", True),
        ("USD", "$", True),
        ("USD", "CAD", False),
        ("€", "USD", False),
        ("USD", "€", False),
    ],
)
def test_a_sign_fits_each_of_its_currencies(first, second, same):
    assert same_currency(first, second) is same
    assert money(first).is_like(money(second)) is same


@pytest.mark.parametrize(("text", "currency"), [(" eur ", "EUR"), ("€", "€"), ("", None), ("abc", None)])
def test_the_currency_that_a_value_names(text, currency):
    assert currency_named(text) == currency


@pytest.mark.parametrize(
    ("first", "second", "alike", "factor"),
    [
        (HOURS, MINUTES, True, 60),
        (HOURS, METRES, False, 1),
        (HOURS, UNKNOWN, True, 1),
        (UNKNOWN, HOURS, True, 1),
        (CENTS, MONEY, True, 1),
        (MONEY, CENTS, True, 1),
    ],
)
def test_units_convert_only_within_a_kind(first, second, alike, factor):
    assert first.is_like(second) is alike
    assert first.per(second) == factor
