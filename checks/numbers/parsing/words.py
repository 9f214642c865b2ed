"""Reads the whole numbers that a text writes in words."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache, lru_cache

from text_to_num import text2num  # type: ignore[import-untyped]

from gradeloop.checks.numbers.types import Language, Numeral

# The words that numbers are made of. text2num knows their values.
_WORDS: Mapping[Language, str] = {
    Language.EN: """
        zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
        seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand
        million billion dozen""",
    Language.ES: """
        cero un uno una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince
        dieciséis dieciseis diecisiete dieciocho diecinueve veinte veintiún veintiuno veintiuna veintidós
        veintitrés veinticuatro veinticinco veintiséis veintisiete veintiocho veintinueve treinta cuarenta
        cincuenta sesenta setenta ochenta noventa cien ciento doscient[oa]s trescient[oa]s cuatrocient[oa]s
        quinient[oa]s seiscient[oa]s setecient[oa]s ochocient[oa]s novecient[oa]s mil millón millones""",
    Language.DE: """
        null eins ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf sechzehn siebzehn zwanzig
        dreißig dreissig vierzig fünfzig sechzig siebzig achtzig neunzig hundert tausend million millionen
        milliarde milliarden""",
    Language.FR: """
        zéro un une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize
        vingts? trente quarante cinquante soixante septante huitante nonante cents? mille millions?
        milliards?""",
}
_WITHIN_A_NUMBER = re.compile(r"[ \xa0‑-]|[ -](?:and|y|et)[ -]")
_LONGEST_NUMBER = 12
# Spellings that text2num does not take.
_RESPELT = {"dozen": "twelve", "veintiún": "veintiuno", "veintiuna": "veintiuno"}
_SCALES = (10**9, 10**6, 10**3)
_LETTERS_ONLY = bytes(ord(char.lower() if char.isalnum() else " ") for char in map(chr, range(256)))


@cache
def _number_word(language: Language) -> re.Pattern[str]:
    words = _WORDS[language].split()
    word = f"(?:{'|'.join(words)})"
    if language is Language.DE:
        word += f"(?:(?:und)?{word}){{0,{_LONGEST_NUMBER}}}"
    # The space and the first letter let the search skip most words at once.
    initials = "".join(sorted({word[0] for word in words}))
    return re.compile(f" (?=[{initials}]){word}(?![^ ])")


def _letters(text: str) -> str:
    """Returns a space, and then the text in lower case with a space for each sign."""
    # Latin-1 holds these languages' letters and keeps every place, and bytes translate fastest.
    return " " + text.encode("latin-1", "replace").translate(_LETTERS_ONLY).decode("latin-1")


def has_number_words(text: str, language: Language) -> bool:
    return language in _WORDS and _number_word(language).search(_letters(text)) is not None


def in_words(text: str, language: Language) -> Iterator[Numeral]:
    if language is Language.OTHER:
        return
    row: list[tuple[int, int]] = []
    for word in _number_word(language).finditer(_letters(text)):
        start, end = word.start(), word.end() - 1
        if row and not _WITHIN_A_NUMBER.fullmatch(text, row[-1][1], start):
            yield from _read_row(text, row, language)
            row = []
        row.append((start, end))
    if row:
        yield from _read_row(text, row, language)


def _read_row(text: str, row: list[tuple[int, int]], language: Language) -> Iterator[Numeral]:
    """Neighbouring words make the longest number that they can: "twenty-one", but "two three-day trips"."""
    first = 0
    while first < len(row):
        start = row[first][0]
        ends = [end for _, end in row[first : first + _LONGEST_NUMBER]]
        values = [_value(text[start:end], language) for end in ends]
        last = max((index for index, value in enumerate(values) if value is not None), default=0)
        if (value := values[last]) is not None:
            step = next((scale for scale in _SCALES if value and value % scale == 0), 1)
            yield Numeral(start, ends[last], Decimal(value), Decimal(step), in_words=True, scale=step)
        first += last + 1


@lru_cache(maxsize=1024)
def _value(phrase: str, language: Language) -> int | None:
    words = phrase.lower().replace("‑", "-").split()
    try:
        return int(text2num(" ".join(_RESPELT.get(word, word) for word in words), language))
    except ValueError:
        return None
