"""Finds the name by which a message addresses its reader."""

from functools import lru_cache
from typing import NamedTuple

from gradeloop.checks.rules.names.lexicon import AROUND_A_NAME, TITLES
from gradeloop.checks.rules.names.spelling import words_of
from gradeloop.checks.text.patterns import Pattern, Span

# The capitals of the Latin, Greek and Cyrillic scripts. Latin Extended has small letters between its own.
CAPITAL = r"[A-ZÀ-ÖØ-ÞĀ-ŽΑ-ΩЀ-Я]"
ABBREVIATED_TITLE = r"(?: Mrs? | M[sx] | Dra? | Prof | Sra? | Srta | Dott | med )"

_OPENING = 200
_WORD = rf"{CAPITAL} (?: [^\W\d_] | [\u0300-\u036f] | ['’-] (?=\w) )*+"
_NAME = rf"""(?P<name> (?: (?: {ABBREVIATED_TITLE} | {CAPITAL} ) \.[ ]
                       | (?: {_WORD} | and | und | y | et | & | van | von | der? | la | heer | mevrouw
                           | se[ñn]ora? ) [ ] ){{0,6}}
                       {_WORD} )"""
_GREETING = r"""(?i: hi(?:ya)? | hello | hey | dear | howdy
    | good[ ] (?: morning | afternoon | evening ) | hola | estimad[oa] | querid[oa] | buen[oa]s[ ]\w++
    | hallo | liebe[r]? | guten[ ]\w++ | sehr[ ]geehrte[r]? | moin | servus | grüezi | bonjour | bonsoir
    | salut | cher | chère | ciao | gentile | buongiorno | car[oa] | ol[áa] | prezad[oa] | beste | hoi
    | geachte | hej | hei | cześć | dzień[ ]dobry | dobrý[ ]den | merhaba | здравствуйте | привет )"""
# These also open a heading: "Welcome Offer", "Morning Yoga".
_OPENER = r"(?P<opener> (?i: greetings | welcome(?:[ ]back)? | morning | afternoon | evening ) )"
_ENDS = r"[*_]*+ (?= [ ]?[,!.:;?] | [ ]*+ (?: [\r\n—–\U0001f300-\U0001faff] | -[ ] | \Z ) )"
_GREETED = Pattern(
    rf"""[\n:.!\]] [^\w\n"“„]{{0,8}} (?: {_GREETING} | {_OPENER} )
         (?: [ ]there )? (?P<comma> , )? [ ] [*_]*+
         {_NAME} (?: (?P<ends> {_ENDS} ) | (?(comma) (?!) | [ ] (?! here | from ) [a-z] ) )"""
)
# "Denise, your visit is at 3", also after the sender's name, and "What a week, Denise!".
_CALLED = Pattern(
    rf"""\n \W{{0,8}} (?: [^\n:.!?,]{{1,40}} :[ ] )? (?P<name> {_WORD} ) ,\s++ (?= [a-z] | I\b )"""
)
_CALLED_LAST = Pattern(
    rf"""\n [^\n.!?,]{{0,80}} \b (?: [a-z]++ | Thanks | Congrat\w++ ) ,[ ]
         (?P<name> {_WORD} ) (?: [!.?] (?! \S ) | \Z )"""
)


class Salutation(NamedTuple):
    span: Span
    # Folded, and without titles.
    words: tuple[str, ...]
    is_titled: bool
    # Whether a greeting leads to it and a mark ends it. Other words there may be no name at all.
    is_certain: bool
    # Whether, with no greeting, commas set it off: "Denise, your visit is at 3".
    is_set_off: bool


def salutation_in(prose: str) -> Salutation | None:
    """Returns whom the opening of a text addresses, if anyone."""
    return _salutation(prose[:_OPENING] + ("…" if len(prose) > _OPENING else ""))


@lru_cache(maxsize=8)
def _salutation(opening: str) -> Salutation | None:
    # With a line break before the text, each pattern opens with a sign, which the engine finds fastest.
    lines = f"\n{opening}"
    greeted = _GREETED.search(lines)
    found = greeted or _CALLED.match(lines) or _CALLED_LAST.match(lines)
    if not found or not found["name"][0].isalpha():
        return None
    written = words_of(found["name"])
    words = tuple(word for word in written if word not in AROUND_A_NAME)
    is_titled = written[0] in TITLES
    # "Hi, Maple Clinic." is the sender.
    is_certain = bool(greeted and greeted["ends"] is not None and not greeted["opener"])
    if greeted and greeted["comma"] and len(words) > 1:
        is_certain = False
    start, end = found.span("name")
    return Salutation((start - 1, end - 1), words, is_titled, is_certain, not greeted) if words else None
