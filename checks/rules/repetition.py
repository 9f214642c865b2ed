"""Finds a loop: the same words over and over, with nothing between them."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from gradeloop.checks.rules.rule import Rule, Target
from gradeloop.checks.text.patterns import Pattern, Span
from gradeloop.checks.text.zones import OBJECT
from gradeloop.records.results import Check

_WORD = Pattern(r"\S++")
# For a stretch of so many words or more, how often it must stand in a row. People repeat for effect too.
_FEWEST_ROUNDS = ((12, 2), (4, 3), (2, 5), (1, 7))
# The shortest of those loops says so many words again.
_FEWEST_REPEATED = min(length * (rounds - 1) for length, rounds in _FEWEST_ROUNDS)
# Rows of a table, and items on a receipt, may be alike.
_FEWEST_ROWS = 8
_FEWEST_EMOJI = 20
_ROW = Pattern(r"[|\t] | ^ [ ]*+ [-*•] [ ] | \d [ ]? [x×] [ ] | [$€£] \d [\d.,]*+ $", re.MULTILINE)
# A loop with no spaces in it, as in Chinese. Rulers and leaders are made of other signs.
_UNBROKEN = Pattern(
    r"""(?P<unit> (?P<first> [^\W\d_] ) (?! (?P=first) ) [^\s\d]{1,29}? ) (?P=unit){7,}+ | (?P<sign> [^\W_]
        | [!?\U0001f300-\U0001faff] ) (?P=sign){39,}+"""
)
_SENTENCE = Pattern(r"[^\W\d_] [^.!?\n]{8,}+")
_LONG_WORD = 24
_ASKS_FOR_IT = Pattern(r"\b (?: repeat | times | song | lyrics | chorus | poem | chant ) \b", re.IGNORECASE)
_LONGEST_QUOTE = 200


def _find(target: Target) -> list[Span]:
    seen = target.view
    prose = seen.prose
    written = prose.lower().split()
    words = [word.rstrip(".,;!?") for word in written]
    distinct = len(set(words))
    loop = next(_loops_of_words(prose, words), None) if len(words) - distinct >= _FEWEST_REPEATED else None
    if loop is None and 3 * distinct < len(words):
        loop = _circling(prose)
    has_a_long_word = loop is None and max(map(len, written), default=0) >= _LONG_WORD
    if has_a_long_word and any(len(word) >= _LONG_WORD and OBJECT not in word for word in written):
        loop = unbroken.span() if (unbroken := _UNBROKEN.search(prose)) else None
    if loop is None or _ASKS_FOR_IT.search(target.question):
        return []
    return [seen.original(loop[0], min(loop[1], loop[0] + _LONGEST_QUOTE))]


def _circling(prose: str) -> Span | None:
    """Returns the first repeat in a text that says a few sentences again and again, in any order."""
    sentences = [found for found in _SENTENCE.finditer(prose) if not _ROW.search(found[0])]
    first_places = {sentence[0].lower(): sentence.start() for sentence in reversed(sentences)}
    fills_the_text = 2 * sum(len(sentence[0]) for sentence in sentences) > len(prose)
    if len(sentences) < _FEWEST_ROWS or 3 * len(first_places) > len(sentences) or not fills_the_text:
        return None
    return next(found.span() for found in sentences if found.start() > first_places[found[0].lower()])


def _loops_of_words(prose: str, words: Sequence[str]) -> Iterator[Span]:
    """Yields each loop from its second round on."""
    unread = _WORD.finditer(prose)
    places: list[re.Match[str]] = []
    for start, end, period in _repeats(words):
        rounds = 1 + (end - start) // period
        if rounds < next(fewest for length, fewest in _FEWEST_ROUNDS if period >= length):
            continue
        places += islice(unread, start + period - len(places))
        opening = places[start].start()
        unit = prose[opening : places[-1].end()]
        # Links and code are masked, so two that differ look alike here.
        is_words = (
            any(map(str.isalpha, unit)) or (rounds >= _FEWEST_EMOJI and max(unit) >= "\U0001f300")
        ) and (OBJECT not in unit or rounds > 2 or start == period)
        if is_words and (rounds >= _FEWEST_ROWS or not _ROW.search(unit) or start == period > _FEWEST_ROWS):
            quote = _first_words(prose[opening : opening + _LONGEST_QUOTE], end - start)
            yield opening, opening + len(quote)


def _first_words(text: str, count: int) -> str:
    """Returns the text up to the end of so many words, or all of it if it has fewer."""
    pieces = text.split(maxsplit=count)
    return text if len(pieces) < count else text.removesuffix("".join(pieces[count:])).rstrip()


def _repeats(words: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Yields (start, end, period) for each stretch whose words all stood `period` places earlier too."""
    triples = list(zip(words, words[1:], words[2:], strict=False))
    if len(triples) - len(set(triples)) < 4:
        return
    last_seen: dict[tuple[str, str, str], int] = {}
    end, count = 0, len(words)
    for place, triple in enumerate(triples):
        if place >= end and triple in last_seen:
            end, period = place, place - last_seen[triple]
            while end < count and words[end] == words[end - period]:
                end += 1
            yield place, end, period
        last_seen[triple] = place


RULE = Rule(
    name=Check.REPETITION,
    find=_find,
    detail="the same words over and over",
    label="Repeats itself",
    remedy="Say each thing once, and end the message when it has been said.",
)
