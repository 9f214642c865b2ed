"""The working, or the objection, that a number's note gives."""

from dataclasses import asdict, replace

import pytest
from workings import claim, context_of, operand, term

from gradeloop.checks.numbers.check import check_numbers
from gradeloop.checks.numbers.working import explain

NONE = "not in the counted set"
SWIMS = {"swims": [{"minutes": 41}, {"minutes": 44}]}
BILL = {"tea_usd": 12.25, "cake_usd": 31.5, "jam_usd": 7.1}


@pytest.mark.parametrize(
    ("text", "facts", "detail"),
    [
        ("In total, 1 hour 25 minutes.", SWIMS, "1 hour 25 = sum(swims.minutes)"),
        ("In total, 1h 25m.", SWIMS, "1h 25m = sum(swims.minutes)"),
        ("In total, 85m.", SWIMS, "85m = sum(swims.minutes)"),
        ("In total, 1 hour 35 minutes.", SWIMS, NONE),
        ("In total, 1 hour, then 25 minutes.", SWIMS, NONE),
        ("In total, 1 km 25 minutes.", SWIMS, NONE),
        ("It took two hours and a half.", {"minutes": 150}, "two = minutes"),
        ("It took two hours and a half.", {"minutes": 160}, NONE),
        ("Of 40 booked, three in four showed.", {"booked": 40, "showed": 31}, "3 in 4 ≈ showed ÷ booked"),
        ("It is 68°F.", {"high_c": 20}, "68 = high_c × 1.8 + 32"),
        ("19% tax on $240 is $45.60.", {"price": 240, "tax_rate": 0.19}, "$45.60 = price × tax_rate"),
        (
            "At $62 an hour, the work costs $93.",
            {"hourly_rate": 62, "minutes": 90},
            "$93 = hourly_rate × (minutes ÷ 60)",
        ),
        (
            "7 bookings, up 2.",
            {"booked": 7, "last_week": {"booked": 9}},
            "says up, but last_week.booked − booked is a fall",
        ),
    ],
)
def test_a_note_shows_the_working(text, facts, detail):
    *_, note = check_numbers(context_of(facts, text))
    assert note.detail == detail


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        ("Tea $12.25\nCake $31.50\nJam $7.10\nTotal $43.75", "leaves out jam_usd"),
        ("Tea $12.25\nCake $31.50\nJam $7.10\nTotal $19.35", "leaves out cake_usd"),
        ("Tea $12.25\nCake $31.50\nJam $7.10\nTotal $50.85", "$50.85 = tea_usd + cake_usd + jam_usd"),
        ("Tea $12.25\nCake $31.50\nJam $7.10\nTotal $24.40", "$24.40 = cake_usd − jam_usd"),
    ],
)
def test_a_total_under_a_list_leaves_out_no_line(text, detail):
    *_, note = check_numbers(context_of(BILL, text))
    assert note.detail == detail


@pytest.mark.parametrize(
    ("sentence", "result", "expected"),
    [
        ("It is [7] points above the county.", "9 terms=county - 2", "says above, but 2 is below 9"),
        ("It is [7] whole points below county.", "9 - 2 terms=county", "says below, but 9 is above 2"),
        ("It is [7] whole new points above county.", "9 terms=county - 2", None),
        ("It is [7] points above the county.", "9 - 2 terms=county", None),
        ("It is [7] points below the county.", "9 terms=county - 2", None),
        ("It is [7] points above the county.", "9 terms=county - 2 terms=county", None),
        ("It is [7] points above the county school.", "9 terms=county - 2 terms=school", None),
        (
            "It is [7] above county school.",
            "9 terms=county,school - 2 terms=school",
            "says above, but 2 is below 9",
        ),
        ("It is [7] points above the county.", "5 terms=county + 2", None),
        ("It is [7] points above the county.", "10 terms=county - 2 - 1", None),
    ],
)
def test_a_gap_is_on_the_side_that_the_words_say(sentence, result, expected):
    assert explain._on_the_wrong_side(claim(sentence), term(result)) == expected


@pytest.mark.parametrize(
    ("sentence", "result", "words", "label"),
    [
        ("Tea is [7] cups.", "5.2 km age=2 + 2 age=1", "7 count name=cups terms=tea,cups age=1", "5.2 + 2"),
        ("It is about [7].", "5.25 km name=walk + 2", "7.25 km name=walk terms=walk", "5.25 + 2"),
        ("It is [7] per visit.", "5 + 2", "7 rate per=visit terms=visit", "5 + 2"),
        ("It is [7].", "5 LINE + -2", "7", "(5) + |-2|"),
        ("It is [7].", "7 CONVERTED + 0", "7", "(7) + 0"),
    ],
)
def test_a_result_becomes_an_operand(sentence, result, words, label):
    result = term(result)
    found = explain._worked_out(claim(sentence), result)
    assert found.parts == result.operands
    assert asdict(replace(found, parts=())) == asdict(operand(f"{words} WORKED_OUT")) | {"label": label}
