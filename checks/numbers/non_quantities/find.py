"""Finds the numbers that are no quantity: dates, times, ids, phone numbers and list markers."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from string import digits

from gradeloop.checks.numbers.non_quantities.calendar_words import HOUR, HOURS
from gradeloop.checks.numbers.non_quantities.cursor import Cursor, NonQuantity, pattern
from gradeloop.checks.numbers.non_quantities.dates import read_date
from gradeloop.checks.numbers.non_quantities.identifiers import (
    read_address,
    read_code,
    read_joined,
    read_named,
    read_phone,
)
from gradeloop.checks.numbers.non_quantities.list_markers import read_citation, read_marker
from gradeloop.checks.numbers.non_quantities.times import read_clock_time
from gradeloop.checks.numbers.parsing.locales import read_locale
from gradeloop.checks.numbers.types import CURRENCIES, Language
from gradeloop.settings.checks import language_and_region

# It opens with one plain set, which the regex engine finds fastest.
_NUMBER = re.compile(r"[0-9][0-9]*(?:[.,][0-9]+|[ \u00a0\u202f][0-9]{3}(?![0-9]))*")
# The first that answers decides.
_READERS = (
    read_named,
    read_joined,
    read_date,
    read_phone,
    read_code,
    read_clock_time,
    read_marker,
    read_citation,
    read_address,
)
# A text without one of these spells no hour in words.
_HOUR_SIGNS = {
    Language.EN: ("clock", "half past", "quarter "),
    Language.ES: ("a la",),
    Language.DE: ("uhr", "halb ", "viertel "),
    Language.FR: ("heure",),
}


@lru_cache(maxsize=8)
def non_quantities_in(prose: str, locale: str) -> Sequence[NonQuantity]:
    """Returns a message's non-quantities, which both the rules and the number check ask for."""
    return non_quantities(prose, read_locale(locale).language, language_and_region(locale)[0])


def non_quantities(prose: str, language: Language, code: str = "") -> list[NonQuantity]:
    """Returns every non-quantity, in order. None overlaps another."""
    found = list(_in_digits(prose, language, code))
    lowered = prose.lower()
    for sign in _HOUR_SIGNS.get(language, ()):
        if sign in lowered:
            return _disjoint([*found, *_in_words(prose, language)])
    return found


def _in_digits(prose: str, language: Language, code: str) -> Iterator[NonQuantity]:
    position = covered = 0
    # Ten searches for one character are quicker than a pattern's pass over the text that is left.
    last_digit = max(map(prose.rfind, digits))
    while position <= last_digit and (number := _NUMBER.search(prose, position)):
        position = number.end()
        aside = _read(Cursor(prose, number.start(), language, code))
        if aside:
            yield aside if aside.start >= covered else aside._replace(start=number.start())
            position = covered = aside.end


def _read(cursor: Cursor) -> NonQuantity | None:
    if cursor.before.endswith(CURRENCIES):
        return None
    for reader in _READERS:
        if aside := reader(cursor):
            return aside
    return None


def _in_words(prose: str, language: Language) -> Iterator[NonQuantity]:
    for word in pattern(rf"\b{HOUR}\b").finditer(prose):
        if word[0].casefold() in HOURS and (aside := read_clock_time(Cursor(prose, word.start(), language))):
            yield aside


def _disjoint(found: list[NonQuantity]) -> list[NonQuantity]:
    kept: list[NonQuantity] = []
    for aside in sorted(found, key=lambda aside: aside.start):
        if not kept or aside.start >= kept[-1].end:
            kept.append(aside)
    return kept
