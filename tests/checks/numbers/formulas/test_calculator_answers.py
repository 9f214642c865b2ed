"""The calculator's exact answers, and the notes on the numbers that its results back."""

import pytest

from gradeloop.checks.numbers.formulas.calculator import answer, parameters
from gradeloop.checks.runner import check_run
from gradeloop.records.results import Capture, Message
from gradeloop.records.runs import CALCULATOR, Call, Run
from gradeloop.settings.schema import AssistantSettings

FACTS = {
    "calls": 41,
    "booked": 9,
    "showed": 6,
    "last_week": {"booked": 13},
    "visits_per_day": 4,
    "seat_count": 5,
    "minutes": 150,
    "hours": 2,
    "size_mb": 2048,
    "weight_kg": 3,
    "rent_eur": 900,
    "rent_usd": 800,
    "tip_cents": 250,
    "vat_pct": 19,
    "churn": 0.25,
    "speck": 0.00001234567,
    "dot": 0.0001234567,
    "from": "2027-04-01",
    "until": "2027-04-04",
    "refunds": [],
    "reps": [{"name": "Ana", "won": 720, "lost": 510}, {"name": "Ben", "won": 580, "lost": 610}],
}
INSTRUCTIONS = "A late fee of 2% applies. Missed visits cost €35. A box holds 8 jars. The goal is 100 visits."
STRICT = AssistantSettings(derive=False)


def run_with(*calls, facts=FACTS, instructions=INSTRUCTIONS, **run):
    return Run(id="r", assistant="a", instructions=instructions, facts=facts, calls=calls, **run)


def unstated(number):
    return (
        f"Error: {number} is no figure of the instructions, and converts no unit here; "
        "use only the facts' paths, and leave out any figure that they cannot give."
    )


def typed(number, path):
    return f"Error: {number} is a typed number; write a fact's path for it, such as {path}."


def mixed(formula):
    return formula, f'Error: "{formula}" joins figures in different units; convert one, or state them apart.'


NOTHING = "Error: it computes nothing; write a formula over the facts' paths."
TOO_MUCH = "Error: it may use a path 3 times and have 4 numbers; simplify it."
HUNDREDFOLD = "Error: it is out by a factor of 100; divide a percentage by 100, or multiply only a share."


def test_the_tool_takes_one_formula():
    described = {
        "type": "string",
        "description": "A formula over the facts' paths, such as booked / calls * 100.",
    }
    assert parameters() == {
        "type": "object",
        "properties": {"formula": described},
        "required": ["formula"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        (7, "Error: the formula is not text; pass one such as booked / calls * 100."),
        ("speck", "0.00001234567"),
        ("dot", "0.000123"),
        ("refunds[].amount", "No row matches."),
        ("sum(refunds[].amount) + booked", "9"),
        # Figures of the instructions.
        ("35 * 8", "280"),
        ("35 * 2%", "0.7"),
        ("35 * 35", NOTHING),
        ("100 - booked", "91"),
        ("rent_eur * 0.02", "18"),
        ("rent_eur + 35", "935"),
        ("max(booked, 8)", "9"),
        ("rent_eur * 7.5%", unstated("7.5%")),
        ("rent_eur * 800%", unstated("800%")),
        ("35 * 12", unstated(12)),
        ("0 - 0.5", unstated("0.5")),
        ("17 + booked", unstated(17)),
        ("booked + 0", unstated(0)),
        ("min(booked, 17)", unstated(17)),
        (f"booked + 0.{'1' * 28}", unstated(f"0.{'1' * 28}")),
        ("calls - 13", typed(13, "last_week.booked")),
        # Completing a share or a period.
        ("1 - churn", "0.75"),
        ("churn + 1", "1.25"),
        ("100 - vat_pct", "81%"),
        ("1 - vat_pct", unstated(1)),
        ("17 - churn", unstated(17)),
        ("days(from, until) + 1", "4"),
        ("days(from, until) + 17", unstated(17)),
        ("hours + 1", unstated(1)),
        # Changing a unit.
        ("churn * 100", "25%"),
        ("100 * churn", "25%"),
        ("2% * 100", "2%"),
        ("tip_cents / 100", "2.5"),
        ("booked / 12", "0.75"),
        ("12 / booked", unstated(12)),
        ("booked / 17", unstated(17)),
        ("size_mb / 1024", "2"),
        ("booked / 1024", unstated(1024)),
        ("hours * 60", "120"),
        ("60 * hours", "120"),
        ("rent_eur * 12", "10800"),
        ("rent_eur * 60", unstated(60)),
        ("weight_kg * 1000", "3000"),
        ("weight_kg * 12", unstated(12)),
        ("visits_per_day * 7", "28"),
        ("visits_per_day * 60", unstated(60)),
        ("seat_count * 7", unstated(7)),
        ("seat_count * 1000", unstated(1000)),
        ("rent_eur * vat_pct", HUNDREDFOLD),
        # One unit.
        mixed("minutes + hours"),
        mixed("rent_eur - rent_usd"),
        mixed("rent_eur + vat_pct"),
        mixed("sum(minutes, weight_kg)"),
        ("minutes / 60 + hours", "4.5"),
        ("minutes + booked", "159"),
        ("rent_eur / hours", "450"),
        ("days(min(from, until), until)", "3"),
        (
            "from + vat_pct",
            'Error: "from + vat_pct" does arithmetic on a date; count between two with days(start, end).',
        ),
        # Size and substance.
        ("booked + booked + booked", "27"),
        ("booked + booked + booked + facts.booked", TOO_MUCH),
        ("booked + 8 + 8 + 8 + 8", "41"),
        ("booked + 8 + 8 + 8 + 8 + 8", TOO_MUCH),
        (
            "calls + booked - booked",
            'Error: "booked" cancels out; write the calculation that gives the figure.',
        ),
        ("calls / (8 - 8)", 'Error: it divides by "8 - 8", which is always 0; correct that.'),
    ],
)
def test_the_calculator_answers(formula, said):
    assert answer(formula, run_with(), STRICT) == said


@pytest.mark.parametrize(
    ("formula", "run", "said"),
    [
        ("booked + 77", run_with(Call(tool="get", result={"cart": {"n": 77}})), typed(77, "cart.n")),
        ("booked + 17", run_with(instructions="The sale ends on 2027-04-17."), unstated(17)),
        ("booked + 50", run_with(instructions="Write at most 50 words."), unstated(50)),
        ("booked + 50", run_with(facts={"booked": 9, "note": "Write at most 50 words."}), "59"),
        ("booked * 2%", run_with(instructions="Each box weighs 0.02 kg."), unstated("2%")),
        ("booked * 100", run_with(instructions=None), HUNDREDFOLD),
        ("vat_pct * 100", run_with(instructions=None), unstated(100)),
        ("days_left + 1", run_with(facts={"days_left": 3}), unstated(1)),
        ("rent_eur + 35", run_with(instructions="A visit costs €35. It lasts 35 minutes."), "935"),
        ("minutes + 35", run_with(), mixed("minutes + 35")[1]),
        (
            "booked + 1234.5",
            run_with(instructions="Die Grenze liegt bei 1.234,5 km.", locale="de-DE"),
            "1243.5",
        ),
    ],
)
def test_a_number_must_be_a_figure_of_this_run(formula, run, said):
    assert answer(formula, run, STRICT) == said


@pytest.mark.parametrize(
    ("rows", "last_lines"), [(50, []), (51, ["and 1 more row"]), (1051, ["and 1,001 more rows"])]
)
def test_fifty_rows_are_shown(rows, last_lines):
    lines = answer("n", run_with(facts={"n": [7] * rows}), STRICT).split("\n")
    assert lines == [f"n[{place}]: 7" for place in range(50)] + last_lines


def test_a_formula_may_use_a_derived_fact():
    settings = AssistantSettings(facts={"seen": {"total": ["booked", "showed"]}})
    assert answer("calls - seen", run_with(), settings) == "26"


def calculation(formula):
    return Call(tool=CALCULATOR, arguments={"formula": formula})


def note_on(text, *calls, **run):
    return check_run(run_with(*calls, **run), Capture((Message("send", (), text),)), STRICT).numbers[-1]


@pytest.mark.parametrize(
    ("text", "formula", "facts", "written"),
    [
        ("That makes 15 in all.", "booked + showed", FACTS, "15"),
        ("That is 22%.", "booked / calls * 100", FACTS, "22%"),
        ("That is 22%.", "booked / calls", FACTS, "22%"),
        ("We are down 14.", "booked - last_week.booked", {"booked": 13, "last_week": {"booked": 27}}, "14"),
        ("We are up 14.", "booked - last_week.booked", {"booked": 27, "last_week": {"booked": 13}}, "14"),
        ("We are up 32.", "calls - booked", FACTS, "32"),
        ("32 calls led nowhere.", "calls - booked", FACTS, "32"),
        ("That is 32 parcels.", "calls - booked", FACTS, "32"),
        ("Ana, unlike Ben, is ahead by 210.", "reps.won - reps.lost", FACTS, "210"),
        ("One rep is ahead by 210.", "reps.won - reps.lost", FACTS, "210"),
        ("The lead is 210, and Ben is behind.", "reps.won - reps.lost", FACTS, "210"),
        (
            "Mia says the lead is 210.",
            "reps.won - reps.lost",
            {**FACTS, "bosses": [{"name": "Mia", "age": 50}]},
            "210",
        ),
        # Operands with no unit can be money if they are no small whole numbers, or are named as amounts.
        ("That is €101.", "a + b", {"a": 100, "b": 1}, "101"),
        ("That is €10.50.", "a + b", {"a": 9.5, "b": 1}, "10.50"),
        ("That is €15.", "shipping + b", {"shipping": 9, "b": 6}, "15"),
        ("The drive takes 15 minutes.", "drive + b", {"drive": 9, "b": 6}, "15"),
        ("That is 15%.", "open_rate + b", {"open_rate": 9, "b": 6}, "15%"),
        (
            "That is 2 in all.",
            'count(rows[on = "y"])',
            {"rows": [{"on": "y"}, {"on": "y"}, {"on": "n"}]},
            "2",
        ),
    ],
)
def test_a_result_backs_a_number_whose_words_fit(text, formula, facts, written):
    assert (
        note_on(text, calculation(formula), facts=facts).detail == f"{written} = {formula}, by the calculator"
    )


@pytest.mark.parametrize(
    ("text", "formula", "facts", "detail"),
    [
        ("We are up 14.", "n - last_week.n", {"n": 13, "last_week": {"n": 27}}, "says up, but {} is a fall"),
        (
            "We are down 14.",
            "n - last_week.n",
            {"n": 27, "last_week": {"n": 13}},
            "says down, but {} is a rise",
        ),
        ("We had 15 visits.", "booked + showed", FACTS, "counts another thing than {}"),
        ("That is €100.", "a + b", {"a": 99, "b": 1}, "is in another unit than {}"),
        (
            "Enjoy the drive, which we booked for you at €15.",
            "drive + b",
            {"drive": 9, "b": 6},
            "is in another unit than {}",
        ),
        ("It takes 15 minutes.", "drive + b", {"drive": 9, "b": 6}, "is in another unit than {}"),
        ("That is 15%.", "a + b", {"a": 9, "b": 6}, "is in another unit than {}"),
        ("That is 1.5%.", "a / b", {"a": 9, "b": 6}, "is in another unit than {}"),
        (
            "Ben is ahead by 210.",
            "reps.won - reps.lost",
            FACTS,
            "names another row; this number is {} of reps[0]",
        ),
    ],
)
def test_a_result_does_not_back_a_number_whose_words_mean_something_else(text, formula, facts, detail):
    note = note_on(text, calculation(formula), facts=facts)
    assert note.status == "not_counted"
    assert note.detail == detail.format(formula)


GET = Call(tool="get", result={"extra": 64})
SUM, OTHER = calculation("booked + extra"), calculation("calls - booked")


@pytest.mark.parametrize(
    ("calls", "status"),
    [
        ((GET, SUM), "counted"),
        ((SUM, GET), "not_counted"),
        ((GET, calculation("booked +"), SUM), "counted"),
        ((GET, Call(tool=CALCULATOR, arguments="booked + extra"), SUM), "counted"),
        ((GET, OTHER, Call(tool="other", arguments={"formula": "booked + extra"})), "not_counted"),
        ((GET, SUM, *[OTHER] * 199), "counted"),
        ((GET, SUM, *[OTHER] * 200), "not_counted"),
    ],
)
def test_the_latest_calculations_count_with_what_the_run_had_by_then(calls, status):
    assert note_on("That makes 73 in all.", *calls).status == status


def test_of_two_results_with_one_value_the_one_that_fits_stands():
    calls = calculation("a + b"), calculation("shipping + b"), calculation("b + a")
    note = note_on("That is €15.", *calls, facts={"a": 9, "b": 6, "shipping": 9})
    assert note.detail == "15 = shipping + b, by the calculator"


@pytest.mark.parametrize(
    ("text", "formula", "status"),
    [
        ("The team won 1,300.", "sum(reps.won)", "counted"),
        ("There were 1,300 calls.", "sum(reps.won)", "not_counted"),
        ("That makes 2,420 in all.", "sum(reps.won) + sum(reps.lost)", "counted"),
        # A fact that is asked for again is still held to its name.
        ("You had 41 refunds.", "abs(calls)", "not_counted"),
    ],
)
def test_a_result_does_not_take_the_name_of_another_fact(text, formula, status):
    assert note_on(text, calculation(formula)).status == status
