"""Finds the lengths of time that a run states: "within 30 days", "15 minutes early", `nights = 3`."""

from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from gradeloop.checks.context import Node, Source
from gradeloop.checks.numbers.attribution.lexicon import plain
from gradeloop.checks.numbers.non_quantities.calendar_words import HOURS
from gradeloop.checks.numbers.types import Language
from gradeloop.checks.numbers.wording import Stems, key_words, stems_of, words_of
from gradeloop.checks.text.patterns import Pattern


class Unit(StrEnum):
    MINUTES = "minutes"
    DAYS = "days"
    BUSINESS_DAYS = "business days"
    MONTHS = "months"


class Length(NamedTuple):
    # They differ in "5-7 days".
    least: int
    most: int
    unit: Unit
    # As the working shows it: "30 days", or a fact's path.
    label: str
    # The words that say what it is for.
    stems: Stems
    # -1 where it counts back from its date, as notice does, 1 where it counts on, and 0 where either may be.
    direction: int = 0
    # Whether it is how long its record lasts.
    is_duration: bool = False


_UNITS = {
    "minute": (r"min(?:ute[ns]?|utos?|s)?", Unit.MINUTES, 1),
    "hour": (r"h(?:ours?|rs?|oras?|eures?)? | stunden?", Unit.MINUTES, 60),
    "business": (
        r"""(?:business | working) [ -] days? | (?:werk | arbeits) tag\w* | dias [ ] (?:habiles | laborables)
            | jours [ ] ouvr\w+""",
        Unit.BUSINESS_DAYS,
        1,
    ),
    "day": (
        r"(?:calendar [ ])? days? | nights? | tag\w{0,2} | nacht\w{0,2} | dias? | noches? | jours? | nuits?",
        Unit.DAYS,
        1,
    ),
    "week": (r"weeks? | wochen? | semanas? | semaines?", Unit.DAYS, 7),
    "month": (r"months? | monat\w{0,2} | mes(?:es)? | mois", Unit.MONTHS, 1),
    "year": (r"years? | jahr\w{0,2} | anos? | ans | an (?! [ ] hour )", Unit.MONTHS, 12),
}
_UNIT = "|".join(f"(?P<{name}> {words} )" for name, (words, _, _) in _UNITS.items())
_AMOUNTS = {plain(word): number for word, number in HOURS.items()} | {
    "an": 1, "a": 1, "fourteen": 14, "fifteen": 15, "twenty": 20, "thirty": 30, "sixty": 60, "ninety": 90,
}  # fmt: skip
_LENGTH = Pattern(
    rf"""\b (?P<least> \d{{1,3}} (?: \.5 )? | half [ ] an | {"|".join(_AMOUNTS)} )
         (?: (?: [ ]?[-–][ ]? | [ ] (?: to | bis | a ) [ ] ) (?P<most> \d{{1,3}} ) )?
         (?P<half> ½ | [ ] and [ ] a [ ] half | 1⁄2 )?
         (?: [ -] | (?<= \d ) ) (?: (?: more | further | extra ) [ ] )? (?: {_UNIT} ) \b
       | \b net [ -]? (?P<net> \d{{1,3}} ) \b"""
)
# "$40 a day" and "5 visits a week" are no lengths.
_RATE = Pattern(r"\d \S*+ [ ] (?: [a-z]++ (?<= s ) [ ] )? \Z")
_NEXT_FIGURE = Pattern(r"[ ] (?: to | and | or ) [ ] \d")
_KEY_UNIT = Pattern(_UNIT)
_CLAUSE_END = Pattern(r"[.!?] \s | [;\n] | , [ ] (?: and | but ) [ ]")
_BEFORE = Pattern(
    r"\b (?: before\w* | early | prior | notice | advance | ahead | vor\w* | fruher | antes | avant ) \b"
)
_AFTER = Pattern(r"\b (?: after\w* | later | overdue | nach | despues | apres ) \b")
_DURATION_KEYS = frozenset({"duration", "length", "nights", "dauer", "duracion", "duree"})
_LONGEST_TEXT = 50_000


def lengths_in(node: Node, language: Language) -> tuple[Length, ...]:
    """Returns the lengths in a given text, or the one that a number's key makes it."""
    if isinstance(node.value, str):
        read = lengths_in_text if node.source is Source.INSTRUCTIONS else lengths_in_text.__wrapped__
        return read(node.value[:_LONGEST_TEXT], language, node.keys[-1] if node.keys else "")
    if (
        isinstance(node.value, int | float)
        and not isinstance(node.value, bool)
        and node.keys
        and 0 < node.value < 10_000
    ):
        return tuple(_of_number(node, node.value, language))
    return ()


@lru_cache(maxsize=32)
def lengths_in_text(text: str, language: Language, key: str = "") -> tuple[Length, ...]:
    lengths = []
    for clause in _CLAUSE_END.compiled.split(plain(text)):
        for found in _LENGTH.finditer(clause):
            if found["least"] in ("a", "an") and _RATE.search(
                clause[max(found.start() - 24, 0) : found.start()]
            ):
                continue
            name = next((name for name in _UNITS if found[name]), "day")
            _, unit, size = _UNITS[name]
            written = found["net"] or found["least"]
            amount = 0.5 if written == "half an" else _AMOUNTS.get(written) or float(written)
            amount += 0.5 * bool(found["half"])
            most = float(found["most"] or amount)
            near = clause[max(found.start() - 80, 0) : found.start()], clause[found.end() : found.end() + 80]
            stems = stems_of([*words_of(" ".join(near)), *key_words(key)], language)
            # The next length has its own: "3 hours before to 3 hours after".
            direction = _direction(_NEXT_FIGURE.compiled.split(near[1][:30])[0])
            lengths.append(Length(round(amount * size), round(most * size), unit, found[0], stems, direction))
    return tuple(lengths)


def _direction(words: str) -> int:
    return bool(_AFTER.search(words)) - bool(_BEFORE.search(words))


def _of_number(node: Node, number: float, language: Language) -> Iterator[Length]:
    words = key_words(node.keys[-1])
    units = [
        _UNITS[name][1:]
        for word in words
        if (found := _KEY_UNIT.fullmatch(word)) and (name := found.lastgroup)
    ]
    is_duration = not _DURATION_KEYS.isdisjoint(words) or words in (("minutes",), ("hours",))
    if ("business" in words or "working" in words) and units == [(Unit.DAYS, 1)]:
        units = [(Unit.BUSINESS_DAYS, 1)]
    elif not units and (is_duration or "terms" in words):
        units, is_duration = [(Unit.MINUTES, 1), (Unit.DAYS, 1)], False
    stems = stems_of([word for word in words if not _KEY_UNIT.fullmatch(word)], language)
    direction = 1 if is_duration else _direction(" ".join(words))
    for unit, size in units:
        amount = round(number * size)
        yield Length(amount, amount, unit, node.path, stems, direction, is_duration)
