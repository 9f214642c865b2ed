"""Reads what kind of thing a number is, from the words beside it or from its key.

"$57" is money and "57 buses" a count, so neither can stand for the other, whatever their values.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from gradeloop.checks.text.patterns import Pattern
from gradeloop.core.text import word_set


class Kind(Enum):
    COUNT = auto()
    MONEY = auto()
    PERCENT = auto()
    TIME = auto()
    LENGTH = auto()
    MASS = auto()
    VOLUME = auto()
    DATA = auto()
    ENERGY = auto()
    POWER = auto()
    SPEED = auto()
    TEMPERATURE = auto()

    # An enum's own hash is written in Python, and the search hashes kinds at every step.
    __hash__ = object.__hash__


class Unit(NamedTuple):
    """What is known of a number's unit. Whatever is None fits anything."""

    kind: Kind | None = None
    # In the kind's base unit: 60 for minutes, 0.01 for cents.
    size: float | None = None
    # An ISO code, or a sign that several currencies share.
    currency: str | None = None

    def is_like(self, other: "Unit") -> bool:
        """Tells whether both could measure the same thing, if need be after a change of unit."""
        if self.kind and other.kind and self.kind is not other.kind:
            return False
        return same_currency(self.currency, other.currency)

    def per(self, other: "Unit") -> float:
        """Returns how many of the other unit make one of this."""
        return self.size / other.size if self.size and other.size and self.kind is other.kind else 1.0


UNKNOWN = Unit()
COUNT = Unit(Kind.COUNT)
PERCENT = Unit(Kind.PERCENT)
MINUTE, HOUR, DAY = 60.0, 3600.0, 86400.0
MONTH = 30.4375 * DAY

_SIGNS = {
    "$": "USD CAD AUD NZD SGD HKD MXN ARS CLP COP BRL TWD",
    "€": "EUR",
    "£": "GBP",
    "¥": "JPY CNY",
    "₹": "INR",
    "kr": "SEK NOK DKK ISK",
    "": "CHF PLN CZK HUF ZAR AED SAR ILS TRY KRW THB PHP IDR MYR NGN KES",
}
_SIGN_OF = {code: sign for sign, codes in _SIGNS.items() for code in codes.split()}
_CURRENCY_WORDS = {
    "$": "dollar dollars bucks dólar dólares peso pesos",
    "€": "euro euros",
    "£": "quid sterling",
    "¥": "yen yuan",
    "₹": "rupee rupees rs",
    "kr": "kr kronor kroner",
    "CHF": "franc francs franken",
}
# Each kind's units by size. Spellings of one letter count only in a key, or against their number.
_SPELLINGS: dict[Kind, dict[float | None, str]] = {
    Kind.MONEY: {0.01: "cent cents pence p ct ¢ céntimos centavos centimes"},
    Kind.TIME: {
        0.001: "ms millisecond milliseconds",
        1: "s sec secs second seconds segundo segundos sekunde sekunden seconde secondes",
        MINUTE: "min mins minute minutes minuto minutos minuten",
        HOUR: "h hr hrs hour hours hora horas stunde stunden std heure heures",
        DAY: """d day days night nights día días noche noches tag tage tagen nacht nächte nächten werktage
            werktagen arbeitstage arbeitstagen jour jours nuit nuits""",
        7 * DAY: "wk wks week weeks semana semanas woche wochen semaine semaines",
        MONTH: "mo month months mes meses monat monate monaten mois",
        365.25 * DAY: "yr yrs year years año años jahr jahre jahren ans année années",
    },
    Kind.LENGTH: {
        0.001: "mm",
        0.01: "cm",
        0.0254: "inch inches",
        0.3048: "ft feet",
        0.9144: "yd yds yard yards",
        1: "meter meters metre metres metros mètres",
        1000: "km kilometer kilometers kilometre kilometres kilómetros kilomètres",
        1609.344: "mi mile miles",
    },
    Kind.MASS: {
        0.001: "mg",
        1: "g gram grams gramm",
        28.3495: "oz ounces",
        453.592: "lb lbs",
        1000: "kg kilo kilos kilogram kilograms",
        1e6: "t tonne tonnes tonnen",
    },
    Kind.VOLUME: {0.001: "ml", 1: "l liter liters litre litres litros", 3.78541: "gallon gallons"},
    Kind.DATA: {1: "bytes", 1e3: "kb", 1e6: "mb", 1e9: "gb", 1e12: "tb"},
    Kind.ENERGY: {0.001: "wh", 1: "kwh", 1000: "mwh"},
    Kind.POWER: {1: "watt watts", 1000: "kw"},
    Kind.SPEED: {1: "kmh kph km/h", 1.609344: "mph", 3.6: "m/s"},
    Kind.TEMPERATURE: {None: "° degree degrees grad grados degrés celsius fahrenheit"},
}
_UNITS = {
    **{
        spelling: Unit(kind, size)
        for kind, sizes in _SPELLINGS.items()
        for size, spellings in sizes.items()
        for spelling in spellings.split()
    },
    **{sign: Unit(Kind.MONEY, 1, sign) for sign in _SIGNS if sign},
    **{word: Unit(Kind.MONEY, 1, sign) for sign, words in _CURRENCY_WORDS.items() for word in words.split()},
}
# Keys that say what they hold without naming a unit.
_KEY_WORDS = {
    **dict.fromkeys(word_set("pct percent percentage"), PERCENT),
    **dict.fromkeys(word_set("price cost fee fare revenue spend rent salary copay"), Unit(Kind.MONEY)),
    **dict.fromkeys(word_set("temperature"), Unit(Kind.TEMPERATURE)),
}
_COUNTING_WORDS = word_set("count num number qty quantity anzahl")
# In a key, each of these is more often something else: "this_week", "min_order", "second_visit".
_NO_UNIT_IN_A_KEY = word_set(
    """day night week month year hour minute second wk mo min d p l ct try rs tag woche monat jahr día semana
    mes año jour semaine mois année"""
)
_BEFORE = Pattern(rf"(?P<unit> [$€£¥₹] | \b (?: {'|'.join(_SIGN_OF)} | Rs ) ) \.? [ \xa0]? [-+−]? \Z")
_AFTER = Pattern(
    r"""[*_`]{0,3}+ \+?
        (?: (?P<joined> [^\W\d_] ) (?! [^\W\d] )
          | [ \xa0\u202f-]? (?P<first> km/h | m/s | [$€£¥₹¢°] | [^\W\d_]{1,14}+ ) (?! ['’]s )
            (?: [ -] (?P<second> [^\W\d_]{2,14}+ ) (?: [ ] (?P<third> [^\W\d_]{2,14}+ ) )? )? )"""
)
KEY_PART = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")
_PLURAL = re.compile(r"[^\W\d_A-Z]{2,}[^su'’]s|people|children")
# After one of these, a word is no longer about the number: "12 this week".
_ENDS_THE_PHRASE = word_set(
    """a an the this that these those last next past previous prior per each every in on at for of to from
    by with over under and or but is was are were has have had as so than vs versus its his it your our
    their my yes plus minus less across towards includes works suits means covers leaves puts brings
    does gives makes takes keeps gets looks shows remains stays applies needs starts ends arrives costs
    el la los las de del en por para y o al con este esta pro je im am um für und oder von bis der die das
    den diese dieser letzte letzten le les par et ou du des cette dans sans vers"""
)
# French for MB and GB. In small letters they are other words.
_OCTETS = {"Mo": "mb", "Go": "gb"}
# In other keys "min" is a minimum.
_MEASURED_BY_MIN_OR_P = ("duration", "delay", "wait", "time", "rate", "charge")
# In other keys "m" may be minutes, months or millions.
_MEASURED_IN_METRES = word_set("distance elevation altitude ascent descent height width depth radius")
_REACH = 8


def same_currency(first: str | None, second: str | None) -> bool:
    """Tells whether two codes or signs can be one currency. "$" can be USD, and CAD cannot."""
    if not (first and second) or first == second:
        return True
    return _SIGN_OF.get(first) == second or _SIGN_OF.get(second) == first


def currency_named(text: str) -> str | None:
    """Returns the currency that a value such as "eur" or "€" names."""
    name = text.strip().upper()
    return name if name in _SIGN_OF or (name and name in _SIGNS) else None


def unit_in_text(text: str, start: int, end: int, *, percent: bool) -> tuple[Unit, tuple[str, ...]]:
    """Returns the unit of the number at that place, and the words after it that say what it counts."""
    if percent:
        return PERCENT, ()
    after = _AFTER.match(text, end)
    words = _noun_phrase(after) if after else ()
    # A sign that stands before the currency is part of the number: "-$12".
    is_signed = text[start] in "+-−–" and text[start + 1 : start + 2] in "$€£¥₹"
    if before := _BEFORE.search(text[max(0, start - _REACH) : start + 2 * is_signed]):
        code = words[0] if words and words[0] in _SIGN_OF else before["unit"]
        return _unit_named(code) or UNKNOWN, words
    if after and after["joined"]:
        # "42c" is money, and "42C" is not.
        return _UNITS.get("¢" if after["joined"] == "c" else after["joined"].lower(), UNKNOWN), ()
    for place, word in enumerate(words):
        if unit := _unit_named(word):
            # "5 minute walk" is a time, "3 new month plans" is not, and "5 miles per hour" is a speed.
            is_rate = text.startswith((" per ", " an h"), text.find(word, end) + len(word))
            if is_rate and unit.kind is Kind.LENGTH:
                return Unit(Kind.SPEED), words
            if not place or (len(word) > 3 and word[-1] in "sen" and unit.kind is not Kind.TEMPERATURE):
                return unit, words[: place + 1]
        if _PLURAL.fullmatch(word):
            # Pounds may be money or weight, and points may be percent.
            return UNKNOWN if word in ("pounds", "points", "pts") else COUNT, words[: place + 1]
    return UNKNOWN, words[:2]


@lru_cache(maxsize=4096)
def unit_of_key(key: str) -> Unit:
    """Returns the unit that a key such as `copay_usd`, `daysOverdue` or `price_per_night` states."""
    parts = [part.lower() for part in KEY_PART.findall(key[:80])]
    if "per" in parts:
        if parts[-1] in ("hour", "h", "second", "s"):
            return UNKNOWN
        parts = parts[: parts.index("per")]
    if parts[-1:] in (["min"], ["p"]) and parts[0].endswith(_MEASURED_BY_MIN_OR_P):
        return _UNITS[parts[-1]]
    if parts[-1:] == ["m"] and not _MEASURED_IN_METRES.isdisjoint(parts):
        return _UNITS["metres"]
    if re.search(r"(?<![A-Za-z\d])\d|[a-z]{2}\d", key):
        # "calls_last_7_days" and "revenue_30d" hold no time, and "p95_seconds" does.
        parts = [part for part in parts if _UNITS.get(part, UNKNOWN).kind is not Kind.TIME or part == "ms"]
    if key[:1].isdigit():
        # "8-yard" names a size, and holds how many there are.
        return UNKNOWN
    stated = [
        unit
        for part in parts
        if part not in _NO_UNIT_IN_A_KEY and (len(part) > 1 or part == parts[-1] != parts[0])
        if (unit := _UNITS.get(part) or _unit_named(part.upper()))
    ]
    if not _PERCENT_WORDS.isdisjoint(parts):
        return PERCENT
    if stated and stated[-1].kind is not Kind.MONEY and parts[0] in ("price", "cost"):
        # `price_lb` is a price for each pound.
        return Unit(Kind.MONEY)
    if stated:
        sizes = [unit.size for unit in stated if unit.kind is Kind.MONEY and unit.size]
        return stated[-1]._replace(size=min(sizes)) if stated[-1].kind is Kind.MONEY else stated[-1]
    if parts and (parts[0] in _COUNTING_WORDS or parts[-1] in _COUNTING_WORDS - {"number"}):
        return COUNT
    # In "price_change" or "fee_rate", the last word decides, and it leaves the kind open.
    return _KEY_WORDS.get(parts[-1], UNKNOWN) if parts else UNKNOWN


_PERCENT_WORDS = frozenset(word for word, unit in _KEY_WORDS.items() if unit is PERCENT)


@lru_cache(maxsize=4096)
def _unit_named(word: str) -> Unit | None:
    if word in _SIGN_OF:
        return Unit(Kind.MONEY, 1, word)
    if word in _OCTETS:
        return _UNITS[_OCTETS[word]]
    return _UNITS.get(word.lower()) if len(word) > 1 or not word.isalpha() or word in "hglt" else None


def _noun_phrase(after: re.Match[str]) -> tuple[str, ...]:
    words = []
    for word in after.group("first", "second", "third"):
        if not word or word.lower() in _ENDS_THE_PHRASE:
            break
        words.append(word)
    return tuple(words)
