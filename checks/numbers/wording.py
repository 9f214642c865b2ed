"""Reads the words that stand with a number: its unit, its clause, its sentence and its table's heading."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from gradeloop.checks.numbers.attribution.lexicon import WordRole, plain, word
from gradeloop.checks.numbers.types import Language, Numeral
from gradeloop.checks.numbers.units import KEY_PART, UNKNOWN, Kind, Unit, unit_in_text, unit_of_key
from gradeloop.checks.text.patterns import Pattern

Stems = frozenset[str]

# A full stop ends no sentence after a title or another short form: "Dr. Shah", "approx. 40".
_SENTENCE_END = Pattern(
    r"""[\n.!?] (?: (?<= \n )
          | (?<! \b[A-Z][a-z]\. ) (?<! \b(?:Mrs|inc|ggü|bzw)\. ) (?<! \b(?:vs|ca|\.g|\.e|\.m)\. )
            (?<! approx\. ) [*_"”)]*+ [ ]++ (?! [a-z] ) )"""
)
_CLAUSE_END = Pattern(
    r"[;|\t•·] | ,[ ] | [ ][-–—][ ] | — | [ ] (?: and | but | while | with | y | und | et ) [ ] | \d"
)
_WORD = re.compile(r"[^\W\d_]+(?:['’][a-z]{1,2}\b)?|[%×/=+~]")
_CELL_EDGE = re.compile(r"[|\t]|[ ]{2,}")
_DIGIT = re.compile(r"\d")
# No word further from a number speaks of it, and the limit keeps a long text linear.
_REACH = 240
_NEAR_WORDS = 7
_PER = frozenset({"per", "each", "every", "a", "an", "/", "pro", "je", "por", "par"})
_EVERY = {"nightly": "night", "daily": "day", "hourly": "hour", "weekly": "week", "monthly": "month"}
_POINTING_BACK = frozenset(
    {"it", "it's", "that", "that's", "this", "they", "das", "es", "eso", "cela", "c'est"}
)
_CONTENT_ROLES = (WordRole.UNKNOWN, WordRole.UNIT, WordRole.DURATION)


@dataclass(eq=False)
class Wording:
    """The words with one number, in small letters and without accents."""

    language: Language
    # The sentence on each side of the number, as written.
    left: str
    right: str
    # The heading of its table's column.
    heading: str
    # The words after it that say what it counts: ("leaf", "points").
    counted: tuple[str, ...]
    # The sentence before, to which "it" may point.
    previous: str = ""

    @cached_property
    def before(self) -> list[str]:
        """The last words of its clause before it."""
        left = _START_OF_A_RANGE.compiled.sub("", self.left[-_NEAR_WORDS * 12 :])
        return words_of(_CLAUSE_END.compiled.split(left)[-1])[-_NEAR_WORDS:]

    @cached_property
    def after(self) -> list[str]:
        """The first words of its clause after it."""
        rest = _REST_OF_A_RANGE.match(self.right)
        right = self.right[rest.end() :] if rest else self.right
        return words_of(_CLAUSE_END.compiled.split(right, 1)[0])[:_NEAR_WORDS]

    @cached_property
    def near(self) -> list[str]:
        """The words of its clause, with its column's heading and its row's label."""
        label = _CELL_EDGE.split(self.left.strip(" |\t"), 1)[0] if self.heading else ""
        return [*words_of(f"{self.heading} {label}"), *self.before, *self.after]

    @cached_property
    def sentence(self) -> list[str]:
        return words_of(f"{self.heading} {self.left} {self.right}")

    @cached_property
    def nouns(self) -> Stems:
        return stems_of(list(map(plain, self.counted)), self.language)

    @cached_property
    def other_end(self) -> tuple[str, str]:
        """The digits of the other end of its range: ("5", "") for the 7 of "5-7", and ("", "7") for the 5."""
        low, high = _LOW_END.search(self.left[-24:]), _REST_OF_A_RANGE.match(self.right)
        return low[1] if low else "", high[0].lstrip(_BETWEEN_ENDS) if high else ""

    @cached_property
    def per(self) -> Stems:
        """The stems of what it is for each of: "visit" in "10 points per visit"."""
        return for_each(self.after, self.language)

    @cached_property
    def antecedents(self) -> Stems:
        """The stems of the sentence before, if this one opens by pointing back: "It adds $180"."""
        points_back = not _POINTING_BACK.isdisjoint(self.sentence[:1])
        return stems_of(words_of(self.previous), self.language) if points_back else frozenset()

    @cached_property
    def near_stems(self) -> Stems:
        return stems_of(self.near, self.language)

    @cached_property
    def sentence_stems(self) -> Stems:
        return stems_of(self.sentence, self.language)


class Text:
    """A message's prose or a fact's text, ready to be asked about the numbers in it."""

    def __init__(self, text: str, language: Language) -> None:
        self.text = text
        self.language = language
        self._wordings: dict[int, Wording] = {}
        self._measures: dict[tuple[int, int, bool], tuple[Unit, tuple[str, ...]]] = {}

    def unit(self, numeral: Numeral) -> Unit:
        """Returns the number's unit: its own, that of the range which it opens, or its column's."""
        unit, _ = self._measured(numeral)
        if unit is UNKNOWN and self._headings:
            heading = self.wording(numeral).heading
            stated = "%" in heading and Unit(Kind.PERCENT)
            return stated or unit_of_key(heading) if heading else UNKNOWN
        return unit

    def sentence_number(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def wording(self, numeral: Numeral) -> Wording:
        if (found := self._wordings.get(numeral.start)) is None:
            number = self.sentence_number(numeral.start)
            start = max(self._starts[number], numeral.start - _REACH)
            end = min(self._starts[number + 1], numeral.end + _REACH)
            left, right = self.text[start : numeral.start], self.text[numeral.end : end]
            counted = self._measured(numeral)[1]
            previous = self.text[max(self._starts[max(number - 1, 0)], start - _REACH) : start]
            found = Wording(self.language, left, right, self._heading(numeral.start), counted, previous)
            self._wordings[numeral.start] = found
        return found

    def _measured(self, numeral: Numeral) -> tuple[Unit, tuple[str, ...]]:
        start, end, percent = key = numeral.start, numeral.end, numeral.percent
        if (found := self._measures.get(key)) is None:
            if rest := _REST_OF_A_RANGE.match(self.text, end):
                end = rest.end()
            found = self._measures[key] = unit_in_text(self.text, start, end, percent=percent)
        return found

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(end.end() for end in _SENTENCE_END.finditer(self.text)), len(self.text) + 1]

    @cached_property
    def _headings(self) -> list[tuple[int, list[str]]]:
        """The start of each line, with the cells of the heading above it if it is a table's row."""
        if not ("|" in self.text or "\t" in self.text or ("  " in self.text and _WIDE_GAP.search(self.text))):
            return []
        lines, header, start, width = [], list[str](), 0, 0
        for line in self.text.split("\n"):
            cells = _cells(line)
            if len(cells) < 2:
                header, width = [], 0
            elif header or all(map(_DIGIT.search, cells[1:])):
                width = len(cells)
            elif width != len(cells):
                # Labels under a row of numbers belong to that row, and not to the next.
                header, cells = cells, []
            # An empty corner may leave the header a cell short.
            lines.append((start, header if len(cells) - len(header) in (0, 1) else []))
            start += len(line) + 1
        return lines if any(header for _, header in lines) else []

    def _heading(self, position: int) -> str:
        if not self._headings:
            return ""
        start, header = self._headings[bisect_right(self._headings, position, key=lambda line: line[0]) - 1]
        if not header or position - start > _REACH:
            return ""
        # Counted from the right, as a heading may have no cell above the rows' labels.
        rest = self.text[position : position + _REACH].partition("\n")[0]
        from_right = len(_cells(rest))
        return header[-from_right] if from_right <= len(header) else ""


_START_OF_A_RANGE = Pattern(r"\d [\d.,]{0,12} [-–] [$€£]? \Z")
_LOW_END = Pattern(r"( \d [\d.,]{0,12} ) (?: [ ]?[-–][ ]? | [ ] (?: to | or | a | à | bis ) [ ] ) \Z")
_BETWEEN_ENDS = " -–toraàbis"
_WIDE_GAP = Pattern(r"\w [ ]{2,} \w")
_REST_OF_A_RANGE = Pattern(
    r"(?: [ ]?[-–][ ]? | [ ] (?: to | or | a | à | bis ) [ ] ) \d [\d.,]{0,12} (?<=\d)"
)


def _cells(line: str) -> list[str]:
    return [cell for cell in _CELL_EDGE.split(line) if cell.strip()]


def words_of(text: str) -> list[str]:
    """Returns the words of a text, and the signs of arithmetic, in small letters and without accents."""
    return _WORD.findall(plain(text))


@lru_cache(maxsize=8192)
def key_words(key: str) -> tuple[str, ...]:
    """Returns the words of a key such as `lastWeek_activeMinutes`."""
    return tuple(plain(part) for part in KEY_PART.findall(key[:80]))


def for_each(words: list[str], language: Language) -> Stems:
    """Returns the stems of what follows "per" among the words, or of the period in one such as "nightly"."""
    places = [place for place, text in enumerate(words[:5]) if text in _PER]
    things = (
        words[places[0] + 1 : places[0] + 4] if places else [_EVERY[text] for text in words if text in _EVERY]
    )
    return frozenset(word(text, language).stem for text in things if text not in _PER)


def stems_of(words: list[str] | tuple[str, ...], language: Language) -> Stems:
    """Returns the stems of the words that could name something."""
    return frozenset().union(*map(_stem_reader(language), words))


@lru_cache(maxsize=4096)
def stems_of_keys(keys: tuple[str, ...], language: Language) -> Stems:
    """Returns the stems of the words in a fact's keys."""
    return stems_of([part for key in keys for part in key_words(key)], language)


@cache
def _stem_reader(language: Language) -> Callable[[str], tuple[str, ...]]:
    """Returns a function that gives a word's stem, or nothing for a word that could name nothing."""

    @lru_cache(maxsize=8192)
    def stem(text: str) -> tuple[str, ...]:
        token = word(text, language)
        return (token.stem,) if len(text) > 1 and token.role in _CONTENT_ROLES else ()

    return stem
