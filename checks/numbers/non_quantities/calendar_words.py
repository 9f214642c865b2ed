"""The names of months, weekdays and hours. Those of months and weekdays come from Unicode's CLDR."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from gradeloop.checks.numbers.attribution.lexicon import plain

# Their full names are read in any locale, since a run may not say which language it wrote in.
_ALWAYS_READ = ("en", "es", "de", "fr")
# Spellings in common use that CLDR lacks.
_MORE_MONTHS = {"sept": 9, "setiembre": 9, "jänner": 1, "maerz": 3, "mrz": 3, "fév": 2}
_MORE_WEEKDAYS = {"sonnabend": 5}
_MORE_SHORT_WEEKDAYS = {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}

_HOUR_NAMES = """one/una/ein/eins/une two/dos/zwei/deux three/tres/drei/trois four/cuatro/vier/quatre
    five/cinco/fünf/cinq six/seis/sechs seven/siete/sieben/sept eight/ocho/acht/huit nine/nueve/neun/neuf
    ten/diez/zehn/dix eleven/once/elf/onze twelve/doce/zwölf/douze"""
HOURS = {word: hour for hour, names in enumerate(_HOUR_NAMES.split(), 1) for word in names.split("/")}

# Parts of patterns. `with_names` fills in the marks, so that no names are loaded before a text needs them.
HOUR = f"(?:{'|'.join(HOURS)})"
WEEKDAY = "<weekday>"
SHORT_WEEKDAY = "<short weekday>"
ENGLISH_MONTH = "<english month>"
_ANY_WEEKDAY = rf"(?:{WEEKDAY}s?|{SHORT_WEEKDAY})\.?"
WEEKDAY_RANGE = rf"{_ANY_WEEKDAY}(?:\s?[-–—]\s?|\s(?:to|through|thru|a|al|bis|au|à)\s){_ANY_WEEKDAY}(?!\w)"


class CalendarWords(NamedTuple):
    """The names that are read in one language, in lower case. January is 1, and Monday is 0."""

    months: Mapping[str, int]
    weekdays: Mapping[str, int]
    # These are also ordinary words ("sat", "so", "mer"), and are weekdays only beside a date or a time.
    short_weekdays: Mapping[str, int]


@lru_cache(maxsize=64)
def calendar_words(language: str) -> CalendarWords:
    """Returns the names that are read in a language such as "de" or "pt"."""
    everywhere = (*_ALWAYS_READ, language)
    return CalendarWords(
        _MORE_MONTHS
        | _names("months", "abbreviated", "en", language)
        | _names("months", "wide", *everywhere),
        _MORE_WEEKDAYS | _names("days", "wide", *everywhere),
        _MORE_SHORT_WEEKDAYS | _names("days", "abbreviated", "en", language),
    )


@cache
def english_months() -> frozenset[str]:
    return frozenset({"sept", *_names("months", "wide", "en"), *_names("months", "abbreviated", "en")})


def is_calendar_name(word: str) -> bool:
    """Tells whether the word is an English month's name, or a weekday's."""
    return word.lower() in english_months() or word.lower() in calendar_words("en").weekdays


def with_names(source: str) -> str:
    """Returns a pattern's source with the names in place of their marks."""
    if WEEKDAY in source:
        source = source.replace(WEEKDAY, _any_of(calendar_words("en").weekdays))
    if SHORT_WEEKDAY in source:
        short = _MORE_SHORT_WEEKDAYS | _names("days", "abbreviated", *_ALWAYS_READ)
        source = source.replace(SHORT_WEEKDAY, _any_of(short))
    if ENGLISH_MONTH in source:
        source = source.replace(ENGLISH_MONTH, _any_of(sorted(english_months())))
    return source


def _any_of(names: Iterable[str]) -> str:
    """Returns a pattern for the names. Grouped by their first letters, most are ruled out together."""
    endings = defaultdict(list)
    for name in names:
        endings[name[0]].append(name[1:])
    groups = (f"{initial}(?:{'|'.join(rests)})" for initial, rests in endings.items())
    return f"(?:(?=[{''.join(endings)}])(?:{'|'.join(groups)}))"


def _names(kind: str, width: str, *languages: str) -> dict[str, int]:
    return {name: number for language in languages for name, number in _spellings(kind, width, language)}


def _spellings(kind: str, width: str, language: str) -> Iterator[tuple[str, int]]:
    from babel import Locale, UnknownLocaleError

    try:
        names = getattr(Locale(language), kind)
    except (UnknownLocaleError, ValueError):
        return
    for form in ("stand-alone", "format"):
        for number, name in names[form][width].items():
            # Portuguese "sexta-feira" is known by its first word.
            word = name.lower().rstrip(".").partition("-")[0]
            if word.isalpha():
                yield word, number
                yield plain(word), number
