from hypothesis import given
from hypothesis import strategies as st

from gradeloop.candidates.diff import PieceKind, word_diff

MARKS = {PieceKind.KEPT: "{}", PieceKind.DELETED: "[-{}-]", PieceKind.ADDED: "[+{}+]"}
TOKENS = st.sampled_from(["a", "the", "cat", " ", "  ", "\n", "\r\n", ".", "字", "1,5"])
TEXTS = st.text() | st.lists(TOKENS).map("".join) | st.lists(TOKENS, min_size=200).map(" ".join)


def marked(old, new):
    return "".join(MARKS[piece.kind].format(piece.text) for piece in word_diff(old, new))


def spelt(pieces, *changes):
    return "".join(piece.text for piece in pieces if piece.kind in changes)


@given(TEXTS, TEXTS)
def test_the_pieces_spell_both_texts_exactly(old, new):
    pieces = word_diff(old, new)
    assert spelt(pieces, PieceKind.KEPT, PieceKind.DELETED) == old
    assert spelt(pieces, PieceKind.KEPT, PieceKind.ADDED) == new
    assert all(piece.text for piece in pieces)


def test_a_rewritten_phrase_is_one_deletion_and_one_addition():
    assert marked("Be very brief now.", "Be kind and warm now.") == "Be [-very brief-][+kind and warm+] now."


def test_a_word_shared_by_chance_does_not_split_a_rewrite():
    assert marked("Then ask for the order number.", "Then thank warmly the kind guest.") == (
        "Then [-ask for the order number-][+thank warmly the kind guest+]."
    )


def test_a_sentence_added_last_keeps_its_own_full_stop_when_another_was_added_before():
    assert marked("Greet. Be polite.", "Greet. Sign off. Be polite. Thank them.") == (
        "Greet. [+Sign off. +]Be polite.[+ Thank them.+]"
    )


def test_a_word_between_two_small_changes_is_kept():
    assert marked("red and blue", "green and pink") == "[-red-][+green+] and [-blue-][+pink+]"


def test_a_figure_changes_as_a_whole():
    assert marked("Pay 1,250.50.", "Pay 1,350.50.") == "Pay [-1,250.50-][+1,350.50+]."


def test_wrapping_changes_only_whitespace():
    assert marked("one two\nthree", "one\ntwo three") == "one[- -][+\n+]two[-\n-][+ +]three"


def test_text_without_spaces_is_compared_by_character():
    assert marked("请按时就诊", "请提前就诊") == "请[-按时-][+提前+]就诊"


def test_a_long_text_shows_only_what_changed():
    lines = [f"Rule {n}: be kind to the guest and keep it short." for n in range(900)]
    edited = [line.replace("kind", "fair") if n % 9 == 0 else line for n, line in enumerate(lines)]
    pieces = word_diff("\n".join(lines), "\n".join(edited))
    assert spelt(pieces, PieceKind.DELETED) == "kind" * 100
    assert spelt(pieces, PieceKind.ADDED) == "fair" * 100


def test_a_text_that_repeats_one_sentence_shows_only_what_changed():
    lines = ["Be kind to the guest and keep it short."] * 900
    edited = [line.replace("kind", "fair") if n % 4 == 0 else line for n, line in enumerate(lines)]
    assert spelt(word_diff("\n".join(lines), "\n".join(edited)), PieceKind.DELETED) == "kind" * 225
