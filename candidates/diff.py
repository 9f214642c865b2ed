"""Compares two texts word by word, for a person to read and for the guards to count."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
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
# Longer texts are first cut where they share a phrase of these lengths, the longest first.
_PHRASE_LENGTHS = (12, 5, 3, 1)
# A phrase that repeats may be taken for its twin. At this length it counts, for text that only repeats.
_LENGTH_THAT_MAY_REPEAT = 3

_STOPS = frozenset(".!?。！？")

_Pair = tuple[int, int]
_Phrase = tuple[str, ...]


class PieceKind(StrEnum):
    KEPT = "kept"
    DELETED = "deleted"
    ADDED = "added"


@dataclass(frozen=True)
class Piece:
    kind: PieceKind
    text: str


def word_diff(old: str, new: str) -> list[Piece]:
    """Returns the pieces in reading order.

    The kept and deleted ones spell `old`; the kept and added ones, `new`.
    """
    old_tokens, new_tokens = list(TOKEN.finditer(old)), list(TOKEN.finditer(new))
    pieces: list[tuple[PieceKind, str]] = []
    old_end = new_end = 0
    for i, j in align([token[0] for token in old_tokens], [token[0] for token in new_tokens]):
        pieces += _replacement(old[old_end : old_tokens[i].start()], new[new_end : new_tokens[j].start()])
        pieces.append((PieceKind.KEPT, old_tokens[i][0]))
        old_end, new_end = old_tokens[i].end(), new_tokens[j].end()
    pieces += _replacement(old[old_end:], new[new_end:])
    runs = groupby((piece for piece in pieces if piece[1]), key=lambda piece: piece[0])
    return [Piece(kind, "".join(text for _, text in run)) for kind, run in runs]


def _replacement(old: str, new: str) -> list[tuple[PieceKind, str]]:
    """Splits what stands between two kept tokens. Whitespace that both sides have at an edge is kept."""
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


def align(old: Sequence[str], new: Sequence[str]) -> list[_Pair]:
    """Returns the places in `old` and `new` of each token that is kept, in order."""
    blocks: list[list[_Pair]] = []
    for i, j in _with_own_stops(_pairs(old, new, _PHRASE_LENGTHS), old, new):
        if not blocks or blocks[-1][-1] != (i - 1, j - 1):
            blocks.append([])
        blocks[-1].append((i, j))
    ends = [(-1, -1), *(block[-1] for block in blocks)]
    starts = [*(block[0] for block in blocks), (len(old), len(new))]
    gaps = [max(i - a, j - b) - 1 for (a, b), (i, j) in zip(ends, starts, strict=True)]
    kept = (block for at, block in enumerate(blocks) if not _is_chance(len(block), gaps[at], gaps[at + 1]))
    return [pair for block in kept for pair in block]


def _with_own_stops(pairs: Iterable[_Pair], old: Sequence[str], new: Sequence[str]) -> Iterator[_Pair]:
    """Gives a kept sentence its own full stop, and not that of a sentence added or removed after it."""
    next_i = next_j = 0
    for i, j in pairs:
        follows_on = i == next_i or j == next_j
        keeps_its_own = follows_on and old[i] in _STOPS and old[next_i] == new[next_j] == old[i]
        pair = (next_i, next_j) if keeps_its_own else (i, j)
        yield pair
        next_i, next_j = pair[0] + 1, pair[1] + 1


def _is_chance(kept: int, changed_before: int, changed_after: int) -> bool:
    """Returns whether kept words are part of a rewrite, like a "the" in the middle of a rewritten passage."""
    return kept <= 2 and min(changed_before, changed_after) > kept


def _pairs(old: Sequence[str], new: Sequence[str], phrase_lengths: Sequence[int]) -> Iterator[_Pair]:
    """Walks along the texts while they agree, and compares each gap by shorter phrases or by difflib."""
    head = _shared_length(old, new)
    tail = _shared_length(old[head:][::-1], new[head:][::-1])
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    length = phrase_lengths[0] if phrase_lengths and max(len(old), len(new)) > _WINDOW else 0
    old_phrases, new_phrases = _phrases(old, length), _phrases(new, length)
    i = j = 0
    while i < len(old) and j < len(new):
        if old[i] == new[j]:
            yield i, j
            i, j = i + 1, j + 1
            continue
        if length:
            old_end, new_end = _back_in_step(old_phrases, new_phrases, i, j) or (len(old), len(new))
            gap = _pairs(old[i:old_end], new[j:new_end], phrase_lengths[1:])
        else:
            old_end, new_end = i + _WINDOW, j + _WINDOW
            gap = _pairs_by_difflib(old[i:old_end], new[j:new_end])
        yield from ((i + a, j + b) for a, b in gap)
        i, j = old_end, new_end
    yield from ((len(old) + k, len(new) + k) for k in range(tail))


def _pairs_by_difflib(old: Sequence[str], new: Sequence[str]) -> Iterator[_Pair]:
    for i, j, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
        yield from ((i + k, j + k) for k in range(size))


def _phrases(tokens: Sequence[str], length: int) -> dict[int, _Phrase]:
    """Returns the phrases of this length, by where they start."""
    phrases = list(zip(*(tokens[start:] for start in range(length)), strict=False))
    counts = Counter(phrases)
    return {
        at: phrase
        for at, phrase in enumerate(phrases)
        if counts[phrase] == 1 or length == _LENGTH_THAT_MAY_REPEAT
    }


def _back_in_step(old: dict[int, _Phrase], new: dict[int, _Phrase], i: int, j: int) -> _Pair | None:
    """Returns the nearest places, from `i` and `j` on, where the two have the same phrase."""
    in_old: dict[_Phrase, int] = {}
    in_new: dict[_Phrase, int] = {}
    for step in range(max(next(reversed(old), 0) - i, next(reversed(new), 0) - j) + 1):
        for phrases, at, seen in ((old, i + step, in_old), (new, j + step, in_new)):
            if phrase := phrases.get(at):
                seen.setdefault(phrase, at)
                if phrase in in_old and phrase in in_new:
                    return in_old[phrase], in_new[phrase]
    return None


def _shared_length(old: Sequence[str], new: Sequence[str]) -> int:
    differences = (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differences, min(len(old), len(new)))
