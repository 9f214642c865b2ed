"""Compares two texts word by word, for a person to read and for the guards to count."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum
from itertools import groupby

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han put no spaces between words: each character is one.
UNSPACED = (
    r"\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
    r"\U00020000-\U0003ffff"
)
# `\w` leaves out combining accents and the vowel signs of Hebrew, Arabic and the scripts of India.
_MARKS = r"\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTERS = rf"(?:[^\W{UNSPACED}]|[{_MARKS}])++"
WORD = re.compile(rf"[{UNSPACED}]|{_LETTERS}(?:(?:['’]|(?<=\d)[.,:](?=\d)){_LETTERS})*+")
TOKEN = re.compile(rf"{WORD.pattern}|\S")

# difflib is cubic at worst, so it is never given more tokens than this from either side.
_WINDOW = 60
# Longer texts are first pinned together at phrases of these lengths that occur once in each.
_ANCHOR_LENGTHS = (12, 4, 1)
# Where no phrase is unique, this many equal tokens in a row show that the texts are back in step.
_IN_STEP = 3

Pair = tuple[int, int]


class PieceKind(StrEnum):
    KEPT = "kept"
    DELETED = "deleted"
    ADDED = "added"


@dataclass(frozen=True)
class Piece:
    change: PieceKind
    text: str


def word_diff(old: str, new: str) -> list[Piece]:
    """Pieces in reading order. The kept and deleted ones spell `old`; the kept and added ones, `new`."""
    old_tokens, new_tokens = list(TOKEN.finditer(old)), list(TOKEN.finditer(new))
    pieces: list[tuple[PieceKind, str]] = []
    old_end = new_end = 0
    for i, j in align([token[0] for token in old_tokens], [token[0] for token in new_tokens]):
        pieces += _replacement(old[old_end : old_tokens[i].start()], new[new_end : new_tokens[j].start()])
        pieces.append((PieceKind.KEPT, old_tokens[i][0]))
        old_end, new_end = old_tokens[i].end(), new_tokens[j].end()
    pieces += _replacement(old[old_end:], new[new_end:])
    runs = groupby((piece for piece in pieces if piece[1]), key=lambda piece: piece[0])
    return [Piece(change, "".join(text for _, text in run)) for change, run in runs]


def _replacement(old: str, new: str) -> list[tuple[PieceKind, str]]:
    """What stands between two kept tokens. Whitespace that both sides have at an edge is kept."""
    if old == new:
        return [(PieceKind.KEPT, old)]
    before = _shared_indent(old, new)
    old, new = old[len(before) :], new[len(before) :]
    after = _shared_indent(old[::-1], new[::-1])[::-1]
    return [
        (PieceKind.KEPT, before),
        (PieceKind.DELETED, old.removesuffix(after)),
        (PieceKind.ADDED, new.removesuffix(after)),
        (PieceKind.KEPT, after),
    ]


def _shared_indent(old: str, new: str) -> str:
    return old[: _shared_length(old.removesuffix(old.lstrip()), new)]


def align(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """The places in `old` and `new` of each token that is kept, in order."""
    runs = [
        [pair for _, pair in run]
        for _, run in groupby(
            enumerate(_pairs(old, new, _ANCHOR_LENGTHS)),
            key=lambda item: (item[1][0] - item[0], item[1][1] - item[0]),
        )
    ]
    previous_ends = [(-1, -1), *(run[-1] for run in runs)]
    next_starts = [*(run[0] for run in runs), (len(old), len(new))]
    changed = [max(i - a, j - b) - 1 for (a, b), (i, j) in zip(previous_ends, next_starts, strict=True)]
    return [
        pair
        for index, run in enumerate(runs)
        if not _is_chance(len(run), changed[index], changed[index + 1])
        for pair in run
    ]


def _is_chance(kept: int, changed_before: int, changed_after: int) -> bool:
    """A "the" or an "of the" in the middle of a rewritten passage is part of the rewrite."""
    return kept <= 2 and min(changed_before, changed_after) > kept


def _pairs(old: Sequence[str], new: Sequence[str], anchor_lengths: Sequence[int]) -> Iterator[Pair]:
    head = _shared_length(old, new)
    tail = _shared_length(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    yield from ((i, i) for i in range(head))
    old, new = old[head:old_end], new[head:new_end]
    if anchor_lengths and max(len(old), len(new)) > _WINDOW:
        middle = _pairs_around_anchors(old, new, anchor_lengths)
    else:
        middle = _pairs_by_window(old, new)
    yield from ((head + i, head + j) for i, j in middle)
    yield from ((old_end + i, new_end + i) for i in range(tail))


def _shared_length(old: Sequence[str], new: Sequence[str]) -> int:
    differences = (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differences, min(len(old), len(new)))


def _pairs_around_anchors(old: Sequence[str], new: Sequence[str], lengths: Sequence[int]) -> Iterator[Pair]:
    in_old, in_new = _unique_phrases(old, lengths[0]), _unique_phrases(new, lengths[0])
    anchors = _longest_rising([(i, in_new[phrase]) for phrase, i in in_old.items() if phrase in in_new])
    old_start = new_start = 0
    for old_end, new_end in [*anchors, (len(old), len(new))]:
        if old_start < old_end and new_start < new_end:
            between = _pairs(old[old_start:old_end], new[new_start:new_end], lengths[1:])
            yield from ((old_start + i, new_start + j) for i, j in between)
        if old_end < len(old):
            yield old_end, new_end
        old_start, new_start = old_end + 1, new_end + 1


def _phrases(tokens: Sequence[str], length: int) -> list[tuple[str, ...]]:
    return [tuple(tokens[i : i + length]) for i in range(len(tokens) - length + 1)]


def _unique_phrases(tokens: Sequence[str], length: int) -> dict[tuple[str, ...], int]:
    phrases = _phrases(tokens, length)
    counts = Counter(phrases)
    return {phrase: i for i, phrase in enumerate(phrases) if counts[phrase] == 1}


def _longest_rising(pairs: Sequence[Pair]) -> list[Pair]:
    """Of pairs in the order of the old text, the most that are also in the order of the new."""
    lowest_ends: list[int] = []
    ranks = []
    for _, j in pairs:
        rank = bisect_left(lowest_ends, j)
        lowest_ends[rank : rank + 1] = [j]
        ranks.append(rank)
    chain: list[Pair] = []
    for pair, rank in zip(reversed(pairs), reversed(ranks), strict=True):
        if rank == len(lowest_ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def _pairs_by_window(old: Sequence[str], new: Sequence[str]) -> Iterator[Pair]:
    i = j = 0
    while i < len(old) and j < len(new):
        if old[i] == new[j]:
            yield i, j
            i, j = i + 1, j + 1
            continue
        old_window, new_window = old[i : i + _WINDOW], new[j : j + _WINDOW]
        # difflib takes the longest match, which in repetitive text may be a repeat further on.
        in_step = _back_in_step(old_window, new_window) if max(len(old), len(new)) > _WINDOW else None
        old_size, new_size = in_step or (_WINDOW, _WINDOW)
        matcher = SequenceMatcher(None, old_window[:old_size], new_window[:new_size], autojunk=False)
        for a, b, size in matcher.get_matching_blocks():
            yield from ((i + a + k, j + b + k) for k in range(size))
        i, j = i + old_size, j + new_size


def _back_in_step(old: Sequence[str], new: Sequence[str]) -> Pair | None:
    """The nearest places from which the two agree again."""
    in_new = {phrase: j for j, phrase in reversed(list(enumerate(_phrases(new, _IN_STEP))))}
    shared = ((i, in_new[phrase]) for i, phrase in enumerate(_phrases(old, _IN_STEP)) if phrase in in_new)
    return min(shared, key=sum, default=None)
