"""What each of a run's numbers is: its unit and the words that name it."""

import re
from collections import Counter
from functools import cached_property, lru_cache

from gradeloop.checks.context import RunContext, Source
from gradeloop.checks.numbers.non_quantities.find import non_quantities
from gradeloop.checks.numbers.types import CURRENCIES, Fact, Language, Origin
from gradeloop.checks.numbers.units import COUNT, PERCENT, UNKNOWN, Kind, Unit, currency_named, unit_of_key
from gradeloop.checks.numbers.wording import (
    Stems,
    Text,
    Wording,
    for_each,
    key_words,
    stems_of,
    stems_of_keys,
)
from gradeloop.core.text import word_set

# Under one of these, the outer key says what the number is: {"spend_usd": {"current": 40}}.
_EMPTY_KEYS = word_set("value current previous now before actual target min max avg average mean")
_MAX_LABEL_LENGTH = 60
_MAX_CODE_LENGTH = 5
_PERIOD = re.compile(r"\d{4}-(?:\d\d|[WQ]\d)")
# After the number of "12th Avenue", "6 Columbus Hotel" or "2, Patel Marg".
_OPENS_A_NAME = re.compile(r"(?:st|nd|rd|th|,)? [A-Z][a-z]")
_RANGE = re.compile(r"\d{1,4} ?[-–] ?\d{1,4}")
_IN_EUROS = re.compile(r"in euro(?<=\bin euro)s?\b")


class Meanings:
    def __init__(self, context: RunContext, language: Language) -> None:
        self._context = context
        self.language = language
        self._units: dict[int, tuple[Fact, Unit]] = {}
        self._are_labels: dict[int, tuple[Fact, bool]] = {}

    def unit(self, fact: Fact) -> Unit:
        """Returns the unit that the fact's text, its key or its record states."""
        # A fact is slow to hash, and lives as long as its entry here.
        if (known := self._units.get(id(fact))) is None:
            known = self._units[id(fact)] = fact, self._read_unit(fact)
        return known[1]

    def _read_unit(self, fact: Fact) -> Unit:
        if fact.is_percent:
            return PERCENT
        if fact.unit:
            return fact.unit
        if fact.origin is Origin.LENGTH:
            return COUNT
        unit = _text(fact.text, self.language).unit(fact.numeral) if fact.numeral else UNKNOWN
        is_all_it_holds = fact.origin in (Origin.VALUE, Origin.DERIVED) or _RANGE.fullmatch(fact.text)
        if unit is UNKNOWN and fact.keys and is_all_it_holds:
            unit = self._stated_units.get(fact.parent) or _unit_of_keys(fact.keys)
        if unit.kind in (None, Kind.MONEY) and not unit.currency and self._currencies:
            return unit._replace(currency=self._currency(fact))
        return unit

    def wording(self, fact: Fact) -> Wording | None:
        """Returns the words around a number that stands inside a text."""
        if fact.numeral and fact.origin is Origin.IN_TEXT:
            return _text(fact.text, self.language).wording(fact.numeral)
        return None

    def is_label(self, fact: Fact) -> bool:
        """Tells whether the number only names something in its text: "Room 12", "INV-20577", "14:30"."""
        if not fact.numeral:
            return False
        if (known := self._are_labels.get(id(fact))) is None:
            known = self._are_labels[id(fact)] = fact, self._is_label(fact)
        return known[1]

    def _is_label(self, fact: Fact) -> bool:
        if not (fact.numeral and (wording := self.wording(fact))):
            return False
        if any(start <= fact.numeral.start < end for start, end in _non_quantities(fact.text, self.language)):
            return True
        if len(fact.text) <= _MAX_CODE_LENGTH and fact.text[fact.numeral.end :][:1].isupper():
            # A flat or a seat: "5F".
            return self.unit(fact).kind is None
        is_short = len(fact.text) <= _MAX_LABEL_LENGTH and fact.source is not Source.INPUT
        if is_short and _OPENS_A_NAME.match(wording.right) and self.unit(fact).kind is None:
            return True
        last_word = wording.left.rpartition(" ")[0].rpartition(" ")[2] if wording.left.endswith(" ") else ""
        is_short_name = len(fact.text) <= _MAX_LABEL_LENGTH and last_word.isalpha() and last_word.istitle()
        # An input often opens with a verb: "Refund 40".
        is_a_command = fact.source is Source.INPUT and wording.left.strip() == last_word
        return is_short_name and not is_a_command and self.unit(fact).kind is None and ":" not in fact.text

    def name(self, fact: Fact) -> Stems:
        """Returns the stems of what the fact counts: of its innermost key that says, and its aliases."""
        if wording := self.wording(fact):
            return wording.nouns
        return _name(fact.keys, fact.aliases, self.language)

    def terms(self, fact: Fact) -> Stems:
        """Returns the stems of every word that tells the fact from others."""
        wording = self.wording(fact)
        terms = stems_of_keys(fact.keys + fact.aliases, self.language)
        if wording:
            return terms | wording.sentence_stems
        labels = self.labels.get(fact.parent)
        return terms | stems_of_keys(tuple(labels), self.language) if labels else terms

    def per(self, fact: Fact) -> Stems:
        """Returns the stems of what the fact is for each of: "visit" in "10 points per visit"."""
        if wording := self.wording(fact):
            return wording.per
        return _per(fact.keys, self.language)

    def row(self, fact: Fact) -> Stems | None:
        """Returns the stems that name the fact's row, if it stands in a list of several."""
        if fact.parent not in self._rows and fact.path not in self._rows:
            return None
        return stems_of_keys(tuple(self.labels.get(fact.parent, ())), self.language) - self._shared_by_rows

    @cached_property
    def _rows(self) -> frozenset[str]:
        lists = {
            node.path for node in self._context.given if isinstance(node.value, list) and len(node.value) > 1
        }
        return frozenset(
            node.path for node in self._context.given if node.parent in lists and node.path.endswith("]")
        )

    @cached_property
    def _shared_by_rows(self) -> Stems:
        stems = Counter(
            stem for labels in self.labels.values() for stem in stems_of_keys(tuple(labels), self.language)
        )
        return frozenset(stem for stem, rows in stems.items() if rows > 2)

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        """The short texts of each record in a list, by the record's path."""
        labels: dict[str, list[str]] = {}
        for node in self._context.given:
            if isinstance(node.value, str) and node.parent.endswith("]") and not node.path.endswith("]"):
                is_label = len(node.value) <= _MAX_LABEL_LENGTH and node.value[:1].isalpha()
                if is_label:
                    labels.setdefault(node.parent, []).append(node.value)
        return labels

    @cached_property
    def dates(self) -> dict[str, str]:
        """The first date or period of each record in a list, as ISO text, by the record's path."""
        dated = (
            node for node in self._context.given if isinstance(node.value, str) and node.parent.endswith("]")
        )
        return {
            node.parent: str(node.value) for node in reversed(list(dated)) if _PERIOD.match(str(node.value))
        }

    @cached_property
    def _currencies(self) -> dict[str, str]:
        """The currency that each record names, by the record's path. Else the instructions' only one."""
        named = {
            node.parent: currency
            for node in self._context.given
            if isinstance(node.value, str) and len(node.value) <= 3 and node.source is not Source.INSTRUCTIONS
            if node.keys and node.keys[-1].lower() in ("currency", "currency_code", "currencycode", "ccy")
            if (currency := currency_named(node.value))
        }
        signs = _signs_in(self._context.run.instructions or "")
        if not signs and _IN_EUROS.search(self._context.run.instructions or ""):
            signs = {"€"}
        if named or len(signs) != 1:
            return named
        texts = (node.value for node in self._context.given if isinstance(node.value, str))
        is_the_only_one = all(signs >= _signs_in(text) and not currency_named(text[:4]) for text in texts)
        return {"": signs.pop()} if is_the_only_one else {}

    @cached_property
    def _stated_units(self) -> dict[str, Unit]:
        """The unit of each record such as {"value": 40, "unit": "kg"} that holds one number."""
        return {
            node.path: unit
            for node in self._context.given
            if isinstance(node.value, dict) and isinstance(name := node.value.get("unit"), str)
            if sum(isinstance(entry, int | float) for entry in node.value.values()) == 1
            if (unit := unit_of_key(name)) is not UNKNOWN
        }

    def _currency(self, fact: Fact) -> str | None:
        """The nearest record around the fact that names one decides. Else the run's, if it has just one."""
        place = fact.parent
        while place and place not in self._currencies:
            place = place[: max(place.rfind("."), place.rfind("["), 0)]
        named = set(self._currencies.values()) if len(self._currencies) < 10 else set()
        return self._currencies.get(place) or (named.pop() if len(named) == 1 else None)


def _signs_in(text: str) -> set[str]:
    return set(filter(text.__contains__, CURRENCIES))


@lru_cache(maxsize=256)
def _text(text: str, language: Language) -> Text:
    return Text(text, language)


@lru_cache(maxsize=256)
def _non_quantities(text: str, language: Language) -> list[tuple[int, int]]:
    return [(aside.start, aside.end) for aside in non_quantities(text, language)]


@lru_cache(maxsize=4096)
def _unit_of_keys(keys: tuple[str, ...]) -> Unit:
    unit = unit_of_key(keys[-1])
    if unit is UNKNOWN and len(keys) > 1:
        outer = unit_of_key(keys[-2])
        # {"weight_lb": {"start": 197}}, and not {"days": [{"visits": 3}]}.
        is_a_suffix = len(key_words(keys[-2])) > 1 and (outer.size or outer is PERCENT)
        return outer if is_a_suffix or keys[-1].lower() in _EMPTY_KEYS else unit
    return unit


@lru_cache(maxsize=4096)
def _name(keys: tuple[str, ...], aliases: tuple[str, ...], language: Language) -> Stems:
    names = (stems_of(key_words(key), language) for key in reversed(keys))
    return next(filter(None, names), frozenset()) | stems_of_keys(aliases, language)


@lru_cache(maxsize=4096)
def _per(keys: tuple[str, ...], language: Language) -> Stems:
    return for_each([part for key in keys[-1:] for part in key_words(key)], language)
