"""The figures that everyone knows, such as the 12 months of a year, where a sentence calls for one."""

from collections.abc import Iterator
from typing import NamedTuple

from gradeloop.checks.numbers.non_quantities.calendar_words import english_months
from gradeloop.checks.numbers.units import DAY, HOUR, MINUTE, MONTH, PERCENT, UNKNOWN, Kind, Unit
from gradeloop.checks.numbers.working.claim import Claim
from gradeloop.checks.numbers.working.operands import Operand, Role
from gradeloop.checks.text.patterns import Pattern


class _Constant(NamedTuple):
    value: int
    unit: Unit
    # How the words that call for it begin.
    words: tuple[str, ...]


_YEAR = ("year", "annual", "jahr", "ano", "anual", "annee", "annuel")
_MONTH = ("month", "monat", "mes", "mensu", "mois")
_WEEK = ("week", "woche", "wochent", "seman", "semaine", "hebdo")
_DAY = ("day", "daily", "tag", "dia", "jour")
_HOUR = ("hour", "stund", "hora", "heure")
_TWO = (
    "both",
    "twice",
    "doubl",
    "doppel",
    "half",
    "halb",
    "halft",
    "beide",
    "ambos",
    "mitad",
    "moitie",
    "return",
    "round",
    "same",
    "match",
    "pair",
)
# "15 of 31 days", with the number as "#".
_OF = Pattern(
    r"\d [ ]? (?: / | of | von | de | sur ) [ ]? \# | \# [ ]? (?: / | of | von | de | sur ) [ ]? \d"
)
_CONSTANTS = (
    _Constant(12, Unit(Kind.TIME, MONTH), _YEAR + _MONTH),
    _Constant(52, Unit(Kind.TIME, 7 * DAY), _YEAR),
    _Constant(365, Unit(Kind.TIME, DAY), _YEAR),
    _Constant(30, Unit(Kind.TIME, DAY), _MONTH),
    _Constant(7, Unit(Kind.TIME, DAY), _WEEK + _DAY),
    _Constant(4, UNKNOWN, ("quarter", "quartal", "trimestr")),
    _Constant(24, Unit(Kind.TIME, HOUR), _DAY),
    _Constant(60, Unit(Kind.TIME, MINUTE), _HOUR),
    _Constant(1000, UNKNOWN, ("cpm", "thousand", "tausend", "mille")),
    _Constant(2, UNKNOWN, _TWO),
    # "The other five", of a group of six.
    _Constant(
        1, UNKNOWN, ("one", "other", "ahead", "besides", "fellow", "weitere", "anderen", "otros", "autres")
    ),
)
_CALLING = tuple({word for constant in _CONSTANTS for word in constant.words})


def is_prorated(claim: Claim) -> bool:
    """Tells whether it is either number of "15 of 31 days"."""
    return bool(_OF.search(f"{claim.wording.left[-12:]}#{claim.wording.right[:12]}"))


def names_a_period(claim: Claim, operand: Operand) -> bool:
    """Tells whether the sentence names the month or the year that has so many days or months."""
    words = claim.wording.sentence
    if operand.role is Role.CALENDAR:
        return is_prorated(claim) or any(
            word.startswith(_MONTH) or word in english_months() for word in words
        )
    longer = {12: _YEAR, 52: _YEAR, 365: _YEAR, 30: _MONTH}.get(int(operand.value), ())
    return any(word.startswith(longer) for word in words)


def constants(claim: Claim) -> Iterator[Operand]:
    if claim.is_percent:
        yield Operand(100, PERCENT, "100%", Role.CONSTANT)
        return
    calling = [word for word in claim.wording.sentence if word.startswith(_CALLING)]
    for value, unit, words in _CONSTANTS if calling else ():
        if any(word.startswith(words) for word in calling):
            # As a factor it is a plain number. Stated, it has its unit.
            yield Operand(value, UNKNOWN, str(value), Role.CONSTANT, stated_in=unit)
