from datetime import datetime

import pytest

from gradeloop.checks.numbers.dates.zones import likely_days, possible_days, zones_named


@pytest.mark.parametrize(
    ("text", "zones"),
    [
        ("3pm", []),
        ("3pm ET or EST", ["America/New_York"]),
        ("3pm Eastern", ["America/New_York"]),
        ("3pm Pacific", ["America/Los_Angeles"]),
        ("15 Uhr MEZ", ["Europe/Berlin"]),
        ("3pm Europe/Paris", ["Europe/Paris"]),
        ("Yes/No", []),
        ("3pm UTC+2", []),
    ],
)
def test_the_zones_that_a_text_names(text, zones):
    assert list(map(str, zones_named(text))) == zones


@pytest.mark.parametrize(
    ("instant", "locale", "possible", "likely"),
    [
        ("08T10:30Z", "en", [8], [8]),
        ("08T15:00Z", "en", [8, 9], [8]),
        ("08T17:00Z", "en", [8, 9], [8, 9]),
        ("08T03:00Z", "en", [8, 7], [8, 7]),
        ("08T09:30Z", "en", [8, 7], [8]),
        ("07T23:30-11:00", "en", [8], [8]),
        # It is past midnight in Sydney, and not in London.
        ("08T15:00Z", "en-AU", [8, 9], [8, 9]),
        ("08T15:00Z", "en-GB", [8], [8]),
        ("08T09:30Z", "en-US", [8, 7], [8, 7]),
        ("08T15:00Z", "en-QQ", [8, 9], [8]),
    ],
)
def test_the_days_that_it_may_be_for_a_reader_of_unknown_zone(instant, locale, possible, likely):
    moment = datetime.fromisoformat(f"2027-03-{instant}")
    assert [day.day for day in possible_days(moment, locale)] == possible
    assert [day.day for day in likely_days(moment, locale)] == likely
