"""Finds a number that has one fact's value where its words point to another.

`check.py` needs a fact's whole name. Part of a name is enough here, since a second clue must agree:

- the sentence names a row of a list, and that row has another figure in the column;
- a table's heading names the other fact; or
- the other fact's value stands elsewhere in the message, under words that are not its name.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from gradeloop.checks.numbers.attribution.direction import is_a_change
from gradeloop.checks.numbers.meaning import Meanings
from gradeloop.checks.numbers.types import Fact, Numeral, Origin
from gradeloop.checks.numbers.units import Kind, Unit
from gradeloop.checks.numbers.wording import Stems, Wording, stems_of, words_of

_MAX_ROWS = 200
_MAX_NAMESAKES = 12
_WORD = re.compile(r"\w+(?:-\w+)*")
_TELLING_LETTERS = 6
_NEXT_CLAUSE = re.compile(r"[,;]| and | but | while ")
_AFTER_A_NUMBER = re.compile(r"\b\d[\d.,]*")
_SUBJECT_WORDS = 5
_BEFORE_A_CHANGE = frozenset({"up", "down", "extra"})
_AFTER_A_CHANGE = frozenset({"more", "fewer", "less"})


class Mention(NamedTuple):
    """A number of a message, and the facts that have its value."""

    numeral: Numeral
    unit: Unit
    wording: Wording
    sentence: int
    matches: Sequence[Fact]


class Rivals:
    """Looks among one run's facts for the one that a number should have been."""

    def __init__(self, facts: Sequence[Fact], meanings: Meanings) -> None:
        self._facts = [fact for fact in facts if fact.origin is Origin.VALUE]
        self._meanings = meanings
        self._row_names: dict[str, dict[str, str]] = {}

    def misplaced(self, mentions: Sequence[Mention], settled: Set[int]) -> dict[int, str]:
        """Returns what is wrong with each number that should be another fact's, by its start.

        `settled` holds the starts of those whose clause shows that they are not swapped.
        """
        in_sentence: defaultdict[int, set[Fact]] = defaultdict(set)
        named_rightly, stated_loosely = set[Fact](), set[Fact]()
        for mention in mentions:
            in_sentence[mention.sentence].update(mention.matches)
            for fact in mention.matches:
                is_right = mention.numeral.start in settled or self._is_named(fact, mention)
                (named_rightly if is_right else stated_loosely).add(fact)
        swapped = self._swapped_rows(mentions)
        loose, wrong = stated_loosely - named_rightly, {}
        for mention in mentions:
            meant = self._in_the_named_row(mention)
            # "Ana's 12 beat the 9 before it" gives her figure, and then another's.
            rival = meant[0] if meant and in_sentence[mention.sentence].isdisjoint(meant) else None
            rival = rival or swapped.get(mention.numeral.start)
            if not rival and mention.numeral.start not in settled:
                rival = self._swapped_with(mention, loose)
            if rival:
                wrong[mention.numeral.start] = (
                    f"{rival.path} is {rival.value}; this number is {mention.matches[0].path}"
                )
            elif self._is_a_row_for_a_change(mention):
                wrong[mention.numeral.start] = (
                    f"says how far something moved; this number is {mention.matches[0].path}"
                )
        return wrong

    def _swapped_rows(self, mentions: Sequence[Mention]) -> dict[int, Fact]:
        """Returns the right cell for two figures that each follow the other's row, by their starts."""
        displaced = {
            (fact, cell): mention.numeral.start
            for mention in mentions
            for cell in self._in_the_named_row(mention, only_nearest=True)
            for fact in mention.matches
        }
        return {start: cell for (fact, cell), start in displaced.items() if (cell, fact) in displaced}

    def _is_a_row_for_a_change(self, mention: Mention) -> bool:
        """Tells whether one visit's 55 minutes is all that stands behind "an extra 55 minutes"."""
        wording = mention.wording
        for fact in mention.matches:
            if self._meanings.row(fact) is None or is_a_change(fact) or fact.value < 0:
                return False
        if _BEFORE_A_CHANGE.isdisjoint(wording.before[-1:]) and _AFTER_A_CHANGE.isdisjoint(wording.after[:2]):
            return False
        namesakes = (
            other for stem in self._meanings.name(mention.matches[0]) for other in self._by_stem[stem]
        )
        return any(self._meanings.row(other) is None for other in islice(namesakes, _MAX_ROWS))

    def _is_named(self, fact: Fact, mention: Mention) -> bool:
        return bool(self._meanings.terms(fact) & mention.wording.near_stems)

    def _swapped_with(self, mention: Mention, loose: set[Fact]) -> Fact | None:
        """Returns the one fact that the words name, if its value stands elsewhere under other words."""
        if not loose or any(
            self._is_named(fact, mention) or fact.origin is Origin.IN_TEXT for fact in mention.matches
        ):
            return None
        for stem in sorted(_head(mention.wording)):
            rivals = [
                fact for fact in self._by_stem.get(stem, ())[:_MAX_NAMESAKES] if self._is_alike(mention, fact)
            ]
            if len(rivals) == 1 and rivals[0] in loose and rivals[0] not in mention.matches:
                return rivals[0]
        return None

    def _in_the_named_row(self, mention: Mention, *, only_nearest: bool = False) -> list[Fact]:
        """Returns the named row's cells that the number should be, unless it is that row's."""
        if mention.numeral.bound:
            return []
        for path in self._lists:
            names = self._names_in(path)
            before = _rows_named(mention.wording.left, names)
            if not before:
                continue
            if only_nearest:
                # "Ana and Ben won 3 and 5", and "5 for Ben, then 3 for Ana".
                after = _rows_named(_NEXT_CLAUSE.split(mention.wording.right, 1)[0], names)
                since = _rows_named(_AFTER_A_NUMBER.split(mention.wording.left)[-1], names)
                if len(set(since)) != 1 or after:
                    continue
            named = {before[-1]} if only_nearest else {*before, *_rows_named(mention.wording.right, names)}
            cells = [cell for cell in self._cells[before[-1]] if self._is_alike(mention, cell)]
            head = _head(mention.wording)
            headed = [cell for cell in cells if self._meanings.name(cell) & head]
            if any(
                self._can_be_meant(fact, mention, named, path, head if headed else None)
                for fact in mention.matches
            ):
                return []
            columns = {fact.keys for fact in mention.matches}
            meant = [cell for cell in cells if cell.keys in columns] or headed
            if meant:
                return meant
        return []

    def _can_be_meant(
        self, fact: Fact, mention: Mention, rows: set[str], path: str, head: Stems | None
    ) -> bool:
        """Tells whether a matching fact fits the rows and the column that the words name."""
        if fact.parent.rpartition("[")[0] == path and fact.parent not in rows:
            return False
        if head is None or fact.parent in rows:
            return not mention.wording.heading or head is None or bool(self._meanings.name(fact) & head)
        if not mention.wording.heading and fact.origin is not Origin.LENGTH:
            return True
        return bool(self._meanings.name(fact) & head)

    def _is_alike(self, mention: Mention, fact: Fact) -> bool:
        unit = self._meanings.unit(fact)
        return mention.unit.is_like(unit) and (
            unit.kind is not Kind.PERCENT or mention.unit.kind is Kind.PERCENT
        )

    @cached_property
    def _by_stem(self) -> dict[str, list[Fact]]:
        facts = defaultdict(list)
        for fact in self._facts:
            for stem in self._meanings.name(fact):
                facts[stem].append(fact)
        return facts

    @cached_property
    def _cells(self) -> dict[str, list[Fact]]:
        cells = defaultdict(list)
        for fact in self._facts:
            cells[fact.parent].append(fact)
        return cells

    @cached_property
    def _lists(self) -> dict[str, list[str]]:
        """Returns the rows of each list whose rows have labels, by the list's path."""
        rows = defaultdict(list)
        for row in self._meanings.labels:
            rows[row.rpartition("[")[0]].append(row)
        return dict(
            [(path, members) for path, members in rows.items() if 1 < len(members) <= _MAX_ROWS][
                :_MAX_NAMESAKES
            ]
        )

    def _names_in(self, path: str) -> dict[str, str]:
        """Returns the row that each word names: a telling word that no other row of the list has."""
        if path not in self._row_names:
            labels = self._meanings.labels
            words = {row: set(_WORD.findall(" ".join(labels[row]))) for row in self._lists[path]}
            bearers = Counter(word.casefold() for label in words.values() for word in label)
            self._row_names[path] = {
                spelling: row
                for row, label in words.items()
                for word in label
                if bearers[word.casefold()] == 1 and _can_name_a_row(word)
                for spelling in ({word, word.lower()} if len(word) >= _TELLING_LETTERS else (word,))
            }
        return self._row_names[path]


def _can_name_a_row(word: str) -> bool:
    """True of "Ana", "M3" and "greyhound", and not of "The" or "paid"."""
    is_a_name = word[0].isupper() and (len(word) > 2 or word[-1].isdigit()) and word != "The"
    return is_a_name or (
        len(word) >= _TELLING_LETTERS and word.isalpha() and not word.endswith(("ed", "ing"))
    )


def _head(wording: Wording) -> Stems:
    """Returns the stems that say what a number is: its heading's, its noun's, or else its subject's."""
    if wording.heading:
        return stems_of(words_of(wording.heading), wording.language)
    return wording.nouns or stems_of(wording.before[-_SUBJECT_WORDS:], wording.language)


def _rows_named(text: str, names: dict[str, str]) -> list[str]:
    return [names[word] for word in _WORD.findall(text) if word in names]
