import pytest
from marked_texts import findings, marked, rows

ELEVEN = "we will send the parcel to your home early next week"
TWELVE = f"{ELEVEN} too"
ROW = "| tea | hot |"
LINKED = "Please open the page at https://a.example/{} and sign in there before you come"
A, B, C = "Parcel sent", "Really glad", "Really sent"


def loop(unit, rounds, gap=" "):
    """Returns the unit so many times, with all but the first marked."""
    return f"{unit}{gap}⟦{gap.join([unit] * (rounds - 1))}⟧"


def plain(unit, rounds, gap=" "):
    return gap.join([unit] * rounds)


@pytest.mark.parametrize(
    ("text", "options"),
    rows(
        "",
        # The fewest rounds for each length, and one fewer.
        f"It is {loop('very', 7)} good.",
        f"It is {plain('very', 6)} good.",
        loop("very", 7),
        f"So {loop('thank you', 5)} all.",
        f"So {plain('thank you', 4)} all.",
        f"So {loop('we thank you', 5)} all.",
        f"So {plain('we thank you', 4)} all.",
        f"So {loop('we do thank you', 3)} all.",
        f"So {plain('we do thank you', 2)} all.",
        f"Hello. {loop(TWELVE, 2)}",
        f"Hello. {plain(ELEVEN, 2)}",
        f"Hello. {TWELVE} {ELEVEN}",
        "Go. ⟦go, GO; go! go? Go go⟧",
        "Size XS ⟦xs XS xs XS xs XS⟧",
        "Buy box ⟦BOX box BOX box BOX box⟧",
        # A harmless repeat does not hide a later loop.
        f"{plain('we do thank you', 2)} and it is {loop('very', 7)} good.",
        f"Scores: {plain('0', 9)} and it is {loop('very', 7)} good.",
        f"It is {loop('very', 7)} good and {plain('so', 7)} on.",
        f"Scores: {plain('0', 30)}",
        f"Well done {loop('🎉', 20)}",
        f"Well done {plain('🎉', 19)}",
        f"Well done {loop('🌀', 20)}",
        f"Contents {plain('·', 25)}",
        f"Order:\n{loop(ROW, 8, chr(10))}",
        f"Order:\n{plain(ROW, 7, chr(10))}",
        # The whole message again is a loop, though it is a list.
        loop(f"- {TWELVE}", 2, "\n"),
        f"Plan:\n{plain(f'- {TWELVE}', 2, chr(10))}",
        plain("- one tea with milk and two sugars", 3, "\n"),
        loop("- one tea with milk and two brown sugars", 3, "\n"),
        # Two links that differ look alike when masked.
        f"Hello. {LINKED.format(1)} {LINKED.format(2)}",
        f"Hello. {loop(LINKED.format(1), 3)}",
        loop(LINKED.format(1), 2),
        f"<p>It is {loop('very', 7)} good.</p>",
        # A few sentences in changing order.
        f"{A}. {B}. ⟦{B}⟧. {A}. {A}. {B}. {A}. {A}.",
        f"{A}. {B}. {B}. {A}. {A}. {B}. {A}.",
        f"{A}. {B}. {C}. ⟦{B.upper()}⟧. {A}. {C}. {C}. {A}. {B}.",
        f"{A}. {B}. {C}. {B}. {A}. {C}. {C}. {A}.",
        f"{A}. {B}. {B}. {A}. {A}. {B}. {A}. {A}. {plain('0', 90)}",
        ".\n".join(f"{line} | ok" for line in (A, B, B, A, A, B, A, A)),
        # No spaces.
        f"好的。⟦{'请稍等' * 8}⟧",
        f"⟦{'请稍等' * 8}⟧",
        f"好的。{'请稍等' * 7}谢谢您的耐心",
        f"So {'ha' * 11} yes",
        f"So ⟦{'ha' * 12}⟧ yes",
        f"N⟦{'o' * 40}⟧",
        f"N{'o' * 39}",
        f"So {'ha' * 9} see https://a.example/{'x' * 30}",
        (plain("very", 7), {"asked": "Say very seven times."}),
        (loop("very", 7), {"asked": "Is it good?"}),
    ),
)
def test_a_loop_is_marked_from_its_second_round(text, options):
    assert marked("repetition", text, **options) == text


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        (plain("sorry", 90), plain("sorry", 90)[6:206]),
        ("请稍等" * 90, ("请稍等" * 90)[:200]),
    ],
)
def test_a_long_loop_is_quoted_in_part(text, quote):
    assert [finding.quote for finding in findings("repetition", text)] == [quote]
