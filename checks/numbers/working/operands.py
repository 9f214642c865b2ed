"""The figures that a calculation may start from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from gradeloop.checks.context import Source
from gradeloop.checks.numbers.attribution.direction import is_a_change
from gradeloop.checks.numbers.lookup import is_a_small_count
from gradeloop.checks.numbers.matching import is_identifier
from gradeloop.checks.numbers.meaning import Meanings
from gradeloop.checks.numbers.types import Fact, Language, Origin
from gradeloop.checks.numbers.units import (
    COUNT,
    DAY,
    HOUR,
    MINUTE,
    PERCENT,
    UNKNOWN,
    Kind,
    Unit,
    currency_named,
)
from gradeloop.checks.numbers.wording import Stems, key_words, stems_of, stems_of_keys, words_of
from gradeloop.core.text import word_set

_EARLIER = word_set("previous prev prior old original before earlier former baseline opening start")
_THINGS = re.compile(r"[a-z]{2,}(?<!s)s")
_OUTCOME = re.compile(r"[a-z]{2,}(?<!e)ed")
_LAST = word_set("last yesterday")
# What a figure is measured against.
REFERENCE_WORDS = word_set(
    """goal target budget limit allowance cap quota plan threshold capacity par included objective
    minimum maximum required total"""
)
_FOR_EACH = word_set("each per unit price rate fee fare hourly daily nightly weekly monthly")
_SHARE = word_set("rate share ratio discount tax vat margin")
_EXCHANGE = word_set("fx exchange")
_HALF_AN_HOUR = 30
_MAX_VALUE = 10**15


class Role(Enum):
    """How an operand came to be."""

    FACT = auto()
    # A figure inside a fact's text, the input, or the instructions.
    IN_TEXT = auto()
    INPUT = auto()
    INSTRUCTION = auto()
    # How many entries a list has.
    LENGTH = auto()
    # A temperature in the other degrees, or a figure at half price.
    CONVERTED = auto()
    IN_HOURS = auto()
    TOTAL = auto()
    AVERAGE = auto()
    # The total or the number of the rows that share a value.
    GROUP = auto()
    # One row's price times its quantity.
    LINE = auto()
    # The time from the run's start to a date.
    FROM_NOW = auto()
    BETWEEN_DATES = auto()
    # The days of a date's month: all, those up to it, and those left.
    CALENDAR = auto()
    # What everyone knows, such as the 12 months of a year.
    CONSTANT = auto()
    # What the message has worked out so far.
    WORKED_OUT = auto()

    # An enum's own hash is written in Python, and the search hashes roles at every step.
    __hash__ = object.__hash__


_ROLES_IN_TEXT = {Source.INSTRUCTIONS: Role.INSTRUCTION, Source.INPUT: Role.INPUT}


@dataclass(slots=True, eq=False)
class Operand:
    value: float
    unit: Unit
    # How the working writes it: "previous_week.minutes", "sum(visits.minutes)".
    label: str
    role: Role
    # The stems of what it counts, and of every word that tells it from others.
    name: Stems = frozenset()
    terms: Stems = frozenset()
    # The path of the object that holds it, and the keys that it shares with the rest of its column.
    record: str | None = None
    column: tuple[str, ...] = ()
    # 0 for the present, 1 for "last week", and 2 for "prior week" and other words for an earlier figure.
    age: int = 0
    is_reference: bool = False
    is_change: bool = False
    is_business_days: bool = False
    is_an_exchange_rate: bool = False
    # Where it is a figure of one row among several: the stems that name the row, and the row's date.
    row: Stems | None = None
    dated: str = ""
    # It is so much for each of something, and the stems of that: the "visit" of "10 points per visit".
    is_a_rate: bool = False
    per: Stems = frozenset()
    # The only unit in which a message can state it, where it has none as an operand.
    stated_in: Unit | None = None
    # What it was worked out from.
    parts: tuple["Operand", ...] = ()
    # The sentences of the message under check that state it, and the kinds that they write it as.
    stated: list[int] = field(default_factory=list)
    written_in: set[Kind] = field(default_factory=set)

    @property
    def is_earlier(self) -> bool:
        return self.age > 0

    @property
    def kind(self) -> Kind | None:
        """Its own kind, or else the one that the message gives it."""
        is_written_one_way = len(self.written_in) == 1 and self.unit.kind in (None, Kind.COUNT)
        return next(iter(self.written_in)) if is_written_one_way else self.unit.kind

    def is_like(self, unit: Unit) -> bool:
        return unit.is_like(self.unit) and (unit.kind is Kind.PERCENT) == (self.unit.kind is Kind.PERCENT)

    def can_be_stated_in(self, unit: Unit) -> bool:
        """Tells whether a time can be written in this unit. Days are counted, and hours are measured."""
        if self.stated_in is not None:
            return unit == self.stated_in or (unit.kind is Kind.COUNT and self.stated_in.kind is not None)
        if unit.kind is not Kind.TIME:
            return False
        return ((unit.size or 0) >= DAY) == (self.unit.size == DAY)

    def is_cut_short(self, words: Sequence[str]) -> bool:
        """Tells whether a group's status is the start of one of the words: "canc", "subst"."""
        starts = tuple(self.terms)
        return any(word.startswith(starts) for word in words)

    def is_later_than(self, other: "Operand") -> int:
        """Returns 1 if it is later than the other, -1 if earlier, and 0 if the run does not say."""
        if self.dated and other.dated and self.column == other.column:
            return (self.dated > other.dated) - (self.dated < other.dated)
        return (other.age > self.age) - (other.age < self.age)


class _KeyClues(NamedTuple):
    """What the words of a fact's keys say of it."""

    age: int
    is_reference: bool
    is_for_each: bool
    is_an_exchange_rate: bool


@lru_cache(maxsize=4096)
def _clues_in(keys: tuple[str, ...]) -> _KeyClues:
    words = [part for key in keys for part in key_words(key)]
    currencies = sum(bool(currency_named(part)) for part in words)
    return _KeyClues(
        age=2 if not _EARLIER.isdisjoint(words) else int(not _LAST.isdisjoint(words)),
        is_reference=not REFERENCE_WORDS.isdisjoint(words),
        is_for_each=bool(keys) and not _FOR_EACH.isdisjoint(key_words(keys[-1])),
        is_an_exchange_rate=not _EXCHANGE.isdisjoint(words) or currencies > 1,
    )


def of_fact(fact: Fact, meanings: Meanings) -> Operand | None:
    """Returns the fact as an operand. An id, a date's part and a label have no size, and give None."""
    if fact.in_date or fact.origin is Origin.IN_KEY or is_identifier(fact) or abs(fact.value) > _MAX_VALUE:
        return None
    if meanings.is_label(fact):
        return None
    value, unit, name, per = float(fact.value), meanings.unit(fact), meanings.name(fact), meanings.per(fact)
    path = fact.path or "facts"
    if wording := meanings.wording(fact):
        label = f"{fact.value.normalize():f}{'%' if fact.is_percent else ''} in {path}"
        role = _ROLES_IN_TEXT.get(fact.source, Role.IN_TEXT)
        terms = wording.near_stems | stems_of_keys(fact.keys, meanings.language)
        is_reference = not REFERENCE_WORDS.isdisjoint(wording.near)
        return Operand(
            value,
            unit,
            label,
            role,
            name,
            terms,
            is_reference=is_reference,
            is_a_rate=bool(per) or "each" in wording.after[:2],
            per=per,
        )
    if fact.origin is Origin.LENGTH:
        return Operand(value, unit, f"count({path})", Role.LENGTH, name, meanings.terms(fact), fact.parent)
    clues = _clues_in(fact.keys)
    if clues.is_an_exchange_rate:
        unit = UNKNOWN
    elif unit.kind is None and not clues.is_for_each and is_a_small_count(fact):
        unit = COUNT
    return Operand(
        *(value, unit, path, Role.FACT, name, meanings.terms(fact), fact.parent, fact.keys),
        age=clues.age,
        is_reference=clues.is_reference,
        is_change=is_a_change(fact),
        row=meanings.row(fact),
        dated=meanings.dates.get(fact.parent, ""),
        is_a_rate=bool(per) or clues.is_an_exchange_rate or clues.is_for_each,
        is_an_exchange_rate=clues.is_an_exchange_rate,
        per=per,
    )


def in_percent(operand: Operand) -> Operand | None:
    """Returns a rate such as `vat_rate = 0.19` as a percentage. As it is, it may also be a price."""
    if not (0 < operand.value < 1 and operand.unit.kind is None) or operand.is_an_exchange_rate:
        return None
    if not operand.column or _SHARE.isdisjoint(key_words(operand.column[-1])):
        return None
    return replace(operand, value=operand.value * 100, unit=PERCENT, stated=[], written_in=set())


def in_other_degrees(operand: Operand) -> Operand | None:
    """Returns a temperature in Fahrenheit if its key says Celsius, and the other way round."""
    scale = key_words(operand.column[-1])[-1:] if operand.column else ()
    if scale in (("c",), ("celsius",)):
        value, label = operand.value * 1.8 + 32, f"{operand.label} × 1.8 + 32"
    elif scale in (("f",), ("fahrenheit",)):
        value, label = (operand.value - 32) / 1.8, f"({operand.label} − 32) ÷ 1.8"
    else:
        return None
    return Operand(value, Unit(Kind.TEMPERATURE), label, Role.CONVERTED, operand.name, operand.terms)


def halved(fact: Fact, operand: Operand, meanings: Meanings) -> Operand | None:
    """Returns half of a figure whose sentence speaks of a half: "£12 an hour, half price for charities"."""
    wording = meanings.wording(fact)
    if not wording or "half" not in wording.sentence or "half" not in words_of(wording.right):
        return None
    terms = operand.terms | wording.sentence_stems
    label = f"{operand.label} ÷ 2"
    return replace(
        operand,
        value=operand.value / 2,
        label=label,
        role=Role.CONVERTED,
        terms=terms,
        stated=[],
        written_in=set(),
    )


def in_hours(operand: Operand) -> Operand | None:
    """Returns a fact's minutes as hours, by which an hourly rate is multiplied."""
    if (
        operand.role is not Role.FACT
        or operand.unit != Unit(Kind.TIME, MINUTE)
        or operand.value < _HALF_AN_HOUR
    ):
        return None
    name = stems_of(["hours"], Language.EN)
    hours = replace(
        operand, value=operand.value / 60, unit=Unit(Kind.TIME, HOUR), stated=[], written_in=set()
    )
    return replace(hours, label=f"{operand.label} ÷ 60", role=Role.IN_HOURS, name=name)


def overlap(operands: Sequence[Operand]) -> bool:
    """Tells whether a sum of these counts some things twice: the `calls`, and those of them `booked`."""
    facts = [operand for operand in operands if operand.role is Role.FACT and operand.column]
    things: dict[str | None, float] = {}
    for fact in facts:
        if _THINGS.fullmatch(fact.column[-1]):
            things[fact.record] = max(fact.value, things.get(fact.record, 0))
    return any(
        _OUTCOME.fullmatch(fact.column[-1]) and 0 < fact.value <= things.get(fact.record, 0) for fact in facts
    )
