"""Reads which way a message says that a figure went: "up 2", "2 fewer", "fell to 9", "down from 12"."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from gradeloop.checks.numbers.attribution.lexicon import plain
from gradeloop.checks.numbers.types import Fact, Language, Numeral, Origin

_REACH = 60


class Figure(Enum):
    """Which figure of a movement a number is."""

    # In "up 2, from 7 to 9": 2, 9 and 7.
    CHANGE = auto()
    NOW = auto()
    BEFORE = auto()


class Movement(NamedTuple):
    # 1 for up, -1 for down.
    sign: int
    figure: Figure


class _Words(NamedTuple):
    """Patterns over text in lower case and without accents."""

    # Before a number; the nouns among them also after it: "a drop of 2", "a 22% drop".
    up: str
    down: str
    rise: str
    fall: str
    # After a number.
    more: str
    fewer: str
    by: str
    to: str
    since: str
    roughly: str
    # In the same clause, these may turn the direction round or make it no movement at all.
    doubt: str


_WORDS = {
    Language.EN: _Words(
        up="up|rose|risen|rising|rises|grew|grown|growing|climb(?:ed|ing)|jump(?:ed|ing)|increas(?:ed|ing)"
        "|gained|surged|soared|higher",
        down="down|fell|fallen|falling|falls|dropp(?:ed|ing)|declin(?:ed|ing)|decreas(?:ed|ing)|dipp(?:ed|ing)"
        "|slipp(?:ed|ing)|slid|shrank|shrunk|sank|plunged|reduced|lower",
        rise="increase|rise|gain|jump|growth|uptick|uplift",
        fall="decrease|drop|fall|decline|dip|reduction",
        more="more|higher|extra|additional|up(?= on| from)",
        fewer="fewer|less|lower|down(?= on| from)",
        by="by|of",
        to="to",
        since="from",
        roughly="about|around|roughly|nearly|almost|over|just|only|another|some|slightly|sharply|again"
        "|this (?:week|month)|week[ -](?:on|over)[ -]week",
        doubt=r"not|never|\w+n't|short|then|target|goal|if|need|aim|hope|try|[cw]ould|should|let's"
        r"|(?:sign|show|turn|follow|pick|set|mak|made|took|shut|break)\w* (?:up|down)"
        r"|(?:^|had |were |more |fewer |higher |lower )(?:the )?(?:last|previous) \w+(?! (?:to|at)\b)",
    ),
    Language.ES: _Words(
        up="subi(?:o|eron|do)|aument(?:o|aron|ado)|creci(?:o|eron|do)",
        down="baj(?:o|aron|ado)|cay(?:o|eron)|caido|disminu(?:yo|yeron|ido)|descendi(?:o|eron|do)",
        rise="aumento|subida|incremento|crecimiento",
        fall="caida|bajada|descenso|disminucion",
        more="mas",
        fewer="menos",
        by="en|del?",
        to="a|hasta",
        since="desde",
        roughly="un|casi|solo",
        doubt=r"no|objetivo|de \S+ a",
    ),
    Language.DE: _Words(
        up="stieg(?:en)?|gestiegen|wuchs(?:en)?|plus",
        down="sank(?:en)?|gesunken|fiel(?:en)?|gefallen|minus",
        rise="anstieg|zuwachs|zunahme",
        fall="ruckgang|abnahme",
        more="mehr|hoher|gestiegen|gewachsen",
        fewer="weniger|niedriger|gesunken|gefallen|zuruck(?:gegangen)?",
        by="um|von",
        to="auf",
        since="gegenuber",
        roughly="etwa|rund|fast|knapp|nur|leicht|deutlich",
        doubt=r"nicht|ziel|von \S+ auf|auf \S+ (?:ge|zuruck)\w*",
    ),
    Language.FR: _Words(
        up="augmente|progresse|grimpe",
        down="baisse|diminue|chute|recule",
        rise="hausse|augmentation|progression",
        fall="baisse|diminution|recul",
        more="(?:de|en) plus",
        fewer="(?:de|en) moins",
        by="de",
        to="a",
        since="depuis",
        roughly="environ|presque|seulement",
        doubt=r"pas|objectif|de \S+ a",
    ),
}
_FIGURES: dict[str | None, Figure] = {"to": Figure.NOW, "since": Figure.BEFORE}
_CLAUSE_END = re.compile(r"[,;!?\n|\t()]|\.(?!\d)")
_EMPHASIS = str.maketrans("*_~\u00a0\u202f", "     ")


def movement(prose: str, numeral: Numeral, language: Language) -> Movement | None:
    """Returns the direction that the words beside a numeral give, and which of the three figures it is."""
    before = _tidy(_CLAUSE_END.split(prose[max(0, numeral.start - _REACH) : numeral.start])[-1])
    after = _tidy(_CLAUSE_END.split(prose[numeral.end : numeral.end + _REACH])[0])
    leading, trailing, doubt = _patterns(language)
    found = leading.search(before) or trailing.match(after)
    if not found or doubt.search(f"{before} 0 {after}".lstrip()):
        return None
    figure = _FIGURES.get(found.lastgroup, Figure.CHANGE)
    return Movement(1 if found["up"] else -1, figure)


def _tidy(text: str) -> str:
    return " ".join(plain(text).translate(_EMPHASIS).split())


@cache
def _patterns(language: Language) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    words = _WORDS[language]
    roughly = f"(?: (?:{words.roughly}))*"
    leading = (
        rf"(?:(?P<up>\b(?:{words.up}|{words.rise})|[▲↑⬆📈])|\b(?:{words.down}|{words.fall})|[▼↓⬇📉])\ufe0f?{roughly}"
        rf"(?: (?:{words.by}|(?P<to>(?<!up )(?:{words.to}))|(?P<since>{words.since})))?{roughly} ?[$€£]?$"
    )
    trailing = rf"(?:[%$€£] ?|\w+ )?(?:(?P<up>{words.more}|{words.rise})|{words.fewer}|{words.fall})\b(?!-)"
    return re.compile(leading), re.compile(trailing), re.compile(rf"\b(?:{words.doubt})\b")


_A_CHANGE = re.compile(r"(?i)change|delta|growth|trend|(?<![a-z])(?:wow|mom|yoy|vs)(?![a-z])")


def is_a_change(fact: Fact) -> bool:
    """Tells whether the fact says how far something moved, so that its sign is its direction."""
    return fact.is_change or _names_a_change(fact.keys)


@lru_cache(maxsize=4096)
def _names_a_change(keys: tuple[str, ...]) -> bool:
    return bool(_A_CHANGE.search(".".join(keys)))


def wrong_direction(prose: str, numeral: Numeral, matches: Sequence[Fact], language: Language) -> str | None:
    """Returns what is wrong if the words send a change the other way than its sign: "up 20%" for -20."""
    if not all(fact.origin is Origin.VALUE and (fact.value < 0 or is_a_change(fact)) for fact in matches):
        return None
    moved = movement(prose, numeral, language)
    if (
        not moved
        or moved.figure is not Figure.CHANGE
        or any(fact.value * moved.sign >= 0 for fact in matches)
    ):
        return None
    return f"says {'up' if moved.sign > 0 else 'down'}, but {matches[0].path} is {matches[0].value:+f}"


_FROM = re.compile(r"\bfrom [$€£*_]*$")
_TO = re.compile(r"[^\d,;.]{0,12} to [$€£*_]*")
# A smaller rank is higher.
_RANKED = re.compile(
    r"\b(?:rank\w*|place|position|spot|slot|seed|table|list|chart|queue|grade|tier|level)\b|#"
)


def wrong_course(prose: str, start: Numeral, end: Numeral, language: Language) -> str | None:
    """Returns what is wrong if two numbers go the other way than their words: "rose from 9 to 7"."""
    if not _TO.fullmatch(prose, start.end, end.start) or language is not Language.EN:
        return None
    lead = _tidy(re.split(r"[.!?;\n](?!\d)", prose[max(0, start.start - 2 * _REACH) : start.start])[-1]) + " "
    if not _FROM.search(lead.rstrip() + " " if lead[-2:-1].isalpha() else lead.rstrip()):
        return None
    words = _WORDS[language]
    ups, downs = (re.findall(rf"\b(?:{way})\b", lead) for way in (words.up, words.down))
    is_plain = len(ups) + len(downs) == 1 and not (start.sign or end.sign) and start.scale == end.scale
    if not is_plain or _RANKED.search(lead) or _patterns(language)[2].search(lead):
        return None
    # "Costs fell, lifting the margin from 20% to 25%" has another verb between.
    between = lead.rpartition((ups or downs)[0])[2].split()
    if any(word.endswith("ing") or word in ("and", "but", "so", "as", "while") for word in between):
        return None
    if (end.value - start.value) * (1 if ups else -1) >= 0:
        return None
    return f"says {'up' if ups else 'down'}, but goes from {start.value} to {end.value}"
