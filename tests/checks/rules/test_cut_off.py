import pytest
from marked_texts import details, marked, rows, unmarked, with_marks

from gradeloop.checks.rules.cut_off import last_words
from gradeloop.checks.text.view import view

# A writer who uses full stops.
HI = "Hi Ana, your order is here. "
TWO = f"{HI}It is in the shop. "
ITEMS = "Hi Ana, here is the plan.\n- We pack it.\n- We ship it.\n"
CHAT = {"asked": "Where is it?"}


def padded(length, opening, last):
    """Returns a text of this length, with no greeting, that ends in `last`."""
    return f"{opening}{'o' * (length - len(opening) - len(unmarked(last)) - 2)}. {last}"


@pytest.mark.parametrize(
    ("text", "options"),
    rows(
        "",
        "Done. ⟦Here are the times:⟧",
        "Done. ⟦Here are the times:⟧ \n\n",
        "⟦The times are as follows.⟧",
        "⟦The times:⟧\n- \n- ",
        "⟦The times:⟧\n\nBest,\nSam",
        "The times:\n- noon",
        "Well done :tada:",
        "Please enter your code:",
        "Done. Please enter your code:",
        "It is attached. ⟦Here are the times:⟧",
        "See the attached file and",
        "Done. ⟦We will bring the⟧",
        ("Done. ⟦We will bring the⟧", {"finish_reason": "stop"}),
        "<p>Done. ⟦We will bring the⟧</p>",
        "<p>Done. ⟦We will bring our⟧</p>",
        ("Done. We will bring our", {"finish_reason": "content_filter"}),
        ("Done. ⟦We will bring our⟧", {"finish_reason": "stop"}),
        # The limit has a finding of its own, and no second one.
        ("Done. ⟦We will bring our⟧", {"finish_reason": "length"}),
        # A list's last marker.
        "Steps:\n1. Pack it\n⟦2.⟧",
        "Steps:\n1) Pack it\n⟦2)⟧",
        "Steps:\n- Pack it\n⟦-⟧",
        "Steps:\n• Pack it\n⟦•⟧",
        "Steps:\n1. Pack it\n     ⟦2.⟧",
        "Your rank is\n2.",
        *(f"It is here (in the shop{mark}" for mark in ".!?。！？"),
        "⟦It is here (in the shop⟧",
        "⟦It is here (in size X⟧",
        "It is here (a. Good one",
        # Markup.
        "<p>It is here.</p><p>⟦Come soon⟧",
        "<p>It is here.</p><p>⟦Come soon</⟧",
        "<p>It is here.</p><p>⟦Come soon</⟧\n",
        "<p>It is here<p>Come soon",
        "<li>It is here</li><p>Come soon",
        "<p>It is here</p><p>Come soon<br>",
        "<p>It is here</p><p>Come soon<br>\n",
        "<p>It is here</p>Come soon",
        "| a | b |\n⟦| 1 | 2⟧",
        "| a | b | \n⟦| 1 | 2⟧",
        "| a | b |\n| 1 | 2 |",
        "| a | b\n| 1 | 2",
        "a | b |\n| 1 | 2",
        "| a | b |\nSam",
        "| 1 | 2",
        "Run it\n```\n⟦Open shop⟧",
        "Run it\n```\nOpen shop\n```",
        "Type ``` first",
        "⟦See [the page with all our times](/tim⟧",
        "⟦It is **a very good time to come round⟧",
        "Done.\n⟦It costs $⟧",
        # A sentence's first word.
        "It is here. ⟦The⟧",
        "Band\nThe",
        "It is here. Sam",
        f"{HI}Thanks for coming round",
        f"{HI}\nBest,\nSam from the shop around",
        "Hola, su pedido está listo y puede venir",
        "Su pedido está listo. ⟦Puede venir con⟧",
        "Your order is here and we know it is a con",
        # Words that may end an English sentence.
        "Your order is here. ⟦We sent it to⟧",
        "Your order is here. ⟦It goes to⟧",
        "Your order is here. Walk in",
        "Your order is here. It is what you asked for",
        "Your order is here. ⟦We would like to invite you to⟧",
        "⟦we have sent all your things to⟧",
        "do leave the hall light on",
        "Your list is here\n⟦- a box of⟧",
        "Your list is here\n- turn the lamp on",
        "Your list is here\n- what you asked for",
        # Any other word, from a careful writer.
        f"{HI}⟦We will bring it round⟧",
        (f"{HI}We will bring it round", {"finish_reason": "stop"}),
        "Hi Ana, we will bring it round",
        "Hi Ana. It is ready\nwe have put it on the shelf\nWe will bring it round",
        padded(80, "It is s", "⟦We will bring it round⟧"),
        padded(79, "It is s", "We will bring it round"),
        f"{ITEMS}⟦- We bring it round⟧",
        f"{ITEMS.replace('pack it.', 'pack it')}- We bring it round",
        f"{ITEMS.replace('ship it.', 'ship it')}- We bring it round",
        f"{ITEMS.replace('ship it.', 'ship it. ')}⟦- We bring it round⟧",
        f"{ITEMS.replace('- We pack', 'We pack')}- We bring it round",
        f"{HI}\n- We pack it. ⟦We bring it round⟧",
        f"{HI}\n- We bring it round",
        (f"{TWO}⟦We will bring it all round⟧", CHAT),
        (f"{HI}We will bring it all round", CHAT),
        (f"{TWO}We bring it all round", CHAT),
        (f"{TWO}We will bring it all round tomorrow", CHAT),
        (f"{TWO}Do bring along whatever suits you most", CHAT),
        (padded(150, "Yes. It is s", "⟦We will bring it all round⟧"), CHAT),
        (padded(149, "Yes. It is s", "We will bring it all round"), CHAT),
        # What may go without a full stop.
        f"{HI}We will bring it round 🙂",
        f"{HI}Open daily | closed at night",
        f"{HI}Open daily\tclosed at night",
        f"{HI}Sam Lee, head of sales",
        f"{HI}We will bring it round - Bluebird Cleaners",
        f"{HI}It will be brought round by Anonbcdfghjklmnp",
        f"{HI}⟦It will be brought round by Sam⟧",
        f"{HI}⟦It was brought round by Sam⟧",
        f"{HI}It was brought by Sam",
        f"{HI}Status: on its way",
        f"{HI}⟦Status: it left us early⟧",
        f"{HI}You can ring us on 555 0100",
        f"{HI}Do write back with questions",
    ),
)
def test_the_last_sentence_of_a_cut_message_is_marked(text, options):
    assert marked("cut_off", text, **options) == text


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        ("Here are the times:", "the message stops before what it announces"),
        ("We will bring the", "the message stops in mid-sentence"),
        ("We will bring our", "the message stops in mid-sentence"),
    ],
)
def test_the_detail_says_how_it_stops(text, detail):
    assert details("cut_off", text) == [detail]


@pytest.mark.parametrize(
    "text",
    [
        "⟦⟧",
        "⟦  ⟧",
        "⟦One⟧ \n",
        "⟦ One⟧",
        "One. Two! ⟦Three⟧",
        "<p>One.</p><p>⟦Two⟧</p>",
        f"⟦a {'b' * 78}⟧",
        f"a ⟦{'b' * 79}⟧",
        f"One. {'a' * 20} ⟦{'b' * 30} {'c' * 40}⟧",
        f"a {'b' * 10}⟦{'b' * 80}⟧",
    ],
)
def test_the_last_words_are_a_sentence_or_its_last_eighty_characters(text):
    assert with_marks(unmarked(text), [last_words(view(unmarked(text)))]) == text
