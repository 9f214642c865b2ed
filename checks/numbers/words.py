"""Reads the whole numbers that a text writes in words."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache

from text_to_num import text2num  # type: ignore[import-untyped]

from gradeloop.checks.numbers.records import Language, Numeral

# The words that a number can open with, as patterns over lower-case text. text2num knows their values.
_WORDS: Mapping[Language, str] = {
    Language.EN: """
        zero | one | two | three | four | five | six | seven | eight | nine | ten | eleven | twelve
      | (?: thir|four|fif|six|seven|eigh|nine ) teen | (?: twen|thir|for|fif|six|seven|eigh|nine ) ty
      | hundred | thousand | million | billion""",
    Language.ES: """
        cero | un[oa]? | dos | tres | cuatro | cinco | seis | siete | ocho | nueve | diez | once | doce
      | trece | catorce | quince | dieci[^ ]{4,5} | veinte | veinti[^ ]{2,6} | treinta
      | (?: cuar|cincu|ses|set|och|nov ) enta | cien | ciento
      | (?: dosc|tresc|cuatroc|quin|seisc|setec|ochoc|novec ) ient[oa]s | mil | millón | millones""",
    Language.DE: """
        null | (?: eins? | zwei | drei | vier | fünf | sechs? | sieb(?:en)? | acht | neun | zehn | elf | zwölf
                 | zwanzig | zig | ßig | ssig | hundert | tausend | (?<![ ])und ){1,12}
      | million | millionen | milliarde | milliarden""",
    Language.FR: """
        zéro | une? | deux | trois | quatre | cinq | six | sept | huit | neuf | dix | onze | douze | treize
      | quatorze | quinze | seize | vingts? | (?: trent|quarant|cinquant|soixant|septant|huitant|nonant ) e
      | cents? | mille | millions? | milliards?""",
}
_WITHIN_A_NUMBER = re.compile(r"[ \xa0‑-]|[ -](?:and|y|et)[ -]")
_LONGEST_NUMBER = 12
# Spellings that text2num does not take.
_RESPELT = {"veintiún": "veintiuno", "veintiuna": "veintiuno"}
_SCALES = (10**9, 10**6, 10**3)
_LETTERS_ONLY = bytes(ord(char.lower() if char.isalnum() else " ") for char in map(chr, range(256)))


@cache
def _number_word(language: Language) -> re.Pattern[str]:
    # The opening space lets the search skip from word to word.
    return re.compile(rf"[ ] ({_WORDS[language]}) (?![^ ])", re.VERBOSE)


def in_words(text: str, language: Language) -> Iterator[Numeral]:
    if language is Language.OTHER:
        return
    # Latin-1 holds these languages' letters and keeps every place, and bytes translate fastest.
    letters = " " + text.encode("latin-1", "replace").translate(_LETTERS_ONLY).decode("latin-1")
    row: list[tuple[int, int]] = []
    for word in _number_word(language).finditer(letters):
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


def _value(phrase: str, language: Language) -> int | None:
    words = phrase.lower().replace("‑", "-").split()
    try:
        return int(text2num(" ".join(_RESPELT.get(word, word) for word in words), language))
    except ValueError:
        return None
