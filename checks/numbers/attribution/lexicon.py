"""The words that tie a number to a name or loosen the tie, in each language, and the stems of words."""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from gradeloop.checks.numbers.types import Language


class WordRole(IntEnum):
    """What a piece of a message does for the number beside it."""

    NUMBER = auto()
    # A word of some fact's name.
    NAME = auto()
    # Any word on no list. It may narrow the name: "5 calls went unanswered".
    UNKNOWN = auto()
    # Changes nothing: "we had 41 calls in total".
    PLAIN = auto()
    # Plain before its number ("bookings fell to 9"), and unknown after it ("2 bookings fell through").
    TREND = auto()
    # What a verb counts: "6 people booked".
    UNIT = auto()
    # Leads from a label to its number: "bookings: 9".
    LABEL = auto()
    TO = auto()
    OF = auto()
    FROM = auto()
    PREPOSITION = auto()
    AND = auto()
    BREAK = auto()
    VERSUS = auto()
    STOP = auto()
    NOT = auto()
    # The number is a wish, a rate or a difference, and so no count of the thing named.
    UNSURE = auto()
    NOW = auto()
    EARLIER = auto()
    SHARE = auto()
    MONEY = auto()
    DURATION = auto()


# Keys are often English whatever the message's language, so these hold in every language.
_COMMON = {
    WordRole.PLAIN: "count counts total totals num number n nb value amount metric metrics stats data week",
    WordRole.LABEL: ": = - – — ... …",
    WordRole.TO: "→ -> =>",
    WordRole.AND: "& / +",
    WordRole.BREAK: ", ; ( ) • ·",
    WordRole.VERSUS: "vs versus",
    WordRole.STOP: ". ! ?",
    WordRole.NOW: "this current",
    WordRole.EARLIER: "last previous prev prior",
    WordRole.SHARE: "% rate pct percent percentage ratio",
    WordRole.MONEY: "$ € £ ¥ ₹ usd eur gbp chf cents euro euros",
    WordRole.DURATION: "ms s h min mins minute minutes",
}
_ROLES = {
    Language.EN: {
        WordRole.PLAIN: """a an the we you i they our your my their us them those these there here that's it
            team is are was were be been has have had got get made took take received logged recorded counted
            saw handled up down out only just also all overall altogether exactly actually then already
            successfully respectively volume weekly week's month period""",
        WordRole.TREND: """came went stood stands sits reached hit totalled totaled numbered ended rose fell
            grew climbed jumped dropped dipped slipped increased decreased improved declined held stayed
            remained steady flat""",
        WordRole.UNIT: """people patients customers clients users members guests visitors contacts leads
            prospects candidates students appointments times""",
        WordRole.TO: "to at",
        WordRole.OF: "of",
        WordRole.FROM: "from",
        WordRole.PREPOSITION: "in into on for across during after about over among through via by since than",
        WordRole.AND: "and or plus",
        WordRole.BREAK: "but while whereas with though although yet as so including because",
        WordRole.VERSUS: "against compared",
        WordRole.NOT: """no not never didn't don't doesn't weren't wasn't haven't hasn't aren't isn't non
            without""",
        WordRole.UNSURE: """aim aiming goal target try if would could should will can might may hope expect
            need needs plan forecast let's next per each every apiece average averaged averaging daily more
            fewer less extra another other additional further remaining rest short gap difference
            excluding""",
        WordRole.NOW: "now today",
        WordRole.EARLIER: "ago before earlier previously yesterday",
        WordRole.MONEY: "dollar dollars pound pounds",
        WordRole.DURATION: "second seconds sec secs hour hours hr hrs day days weeks months year years",
    },
    Language.ES: {
        WordRole.PLAIN: """el la los las un una se nos nuestras nuestros tus sus hubo hay tuvimos tuviste tuvo
            recibimos registramos fue fueron son es han ha hemos sido solo numero semana respectivamente""",
        WordRole.TREND: "subieron bajaron llegaron",
        WordRole.UNIT: "personas pacientes clientes usuarios citas",
        WordRole.TO: "a",
        WordRole.OF: "de del",
        WordRole.FROM: "desde",
        WordRole.PREPOSITION: "en para entre sobre tras durante",
        WordRole.AND: "y e o",
        WordRole.BREAK: "pero mientras aunque con cuales",
        WordRole.VERSUS: "frente",
        WordRole.NOT: "no sin",
        WordRole.UNSURE: """objetivo meta si proxima proximo por cada media promedio mas menos otras otros
            faltan""",
        WordRole.NOW: "esta este actual hoy",
        WordRole.EARLIER: "pasada pasado anterior ayer",
        WordRole.SHARE: "tasa porcentaje",
        WordRole.MONEY: "dolares pesos",
        WordRole.DURATION: "segundos minutos hora horas dia dias semanas meses anos",
    },
    Language.DE: {
        WordRole.PLAIN: """der die das den dem ein eine wir sie es ihr ihre unsere gab gibt hatten hatte haben
            hat wurden wurde waren war sind ist erhielten nur insgesamt gesamt davon anzahl zahl woche""",
        WordRole.TREND: "stiegen stieg sanken sank fielen lagen lag kamen gingen",
        WordRole.UNIT: "personen patienten kunden nutzer termine",
        WordRole.TO: "auf bei",
        WordRole.OF: "von",
        WordRole.FROM: "aus",
        WordRole.PREPOSITION: "in im an am fur zu nach uber seit als",
        WordRole.AND: "und oder sowie bzw",
        WordRole.BREAK: "aber wahrend mit doch",
        WordRole.VERSUS: "gegenuber statt",
        WordRole.NOT: "nicht kein keine ohne",
        WordRole.UNSURE: "ziel wenn sollten nachste nachsten pro je um schnitt mehr weniger weitere",
        WordRole.NOW: "diese dieser diesen aktuell heute",
        WordRole.EARLIER: "letzte letzten letzter vorwoche vormonat vorjahr vorher zuvor gestern",
        WordRole.SHARE: "prozent quote anteil",
        WordRole.MONEY: "dollar franken",
        WordRole.DURATION: "sekunden minuten stunde stunden tag tage tagen wochen monate jahre",
    },
    Language.FR: {
        WordRole.PLAIN: """le la les l un une nous vous il y on nos vos se avons avez ont eu ete est sont recu
            enregistre seulement au nombre semaine respectivement""",
        WordRole.UNIT: "personnes patients clients utilisateurs",
        WordRole.TO: "a",
        WordRole.OF: "de d des du sur",
        WordRole.FROM: "depuis",
        WordRole.PREPOSITION: "en dans pour parmi apres pendant",
        WordRole.AND: "et ou",
        WordRole.BREAK: "mais tandis avec dont",
        WordRole.VERSUS: "contre",
        WordRole.NOT: "pas non sans",
        WordRole.UNSURE: """objectif si prochaine prochain par chaque moyenne plus moins autres
            supplementaires""",
        WordRole.NOW: "cette ce actuel",
        WordRole.EARLIER: "derniere dernier precedente precedent hier",
        WordRole.SHARE: "taux pourcentage",
        WordRole.MONEY: "dollars",
        WordRole.DURATION: "secondes heure heures jour jours semaines mois ans",
    },
}

# Keys that hold money although they name no currency.
MONEY_NAMES = frozenset({"revenue", "price", "cost", "costs", "spend", "profit", "balance", "fee", "budget"})
# As a key, alone or with "number", each of these says which one it is and not how many there are.
ID_NAMES = re.compile(
    r"(?:order|invoice|ticket|booking|reservation|account|case|room|table|seat|floor|gate|platform|flight)"
    r"(?: (?:number|num|no))?"
)
# "Signed up", "sign-ups" and "signups" are one name.
PARTICLES = frozenset({"up", "in", "out", "off", "back"})

_IRREGULAR = {
    "pay": "paid payment",
    "send": "sent",
    "sell": "sold sale",
    "win": "won",
    "lose": "lost",
    "buy": "bought",
    "spend": "spent",
    "show": "shown",
    "write": "written wrote",
    "build": "built",
    "withdraw": "withdrawn withdrew",
    "absence": "absent",
    "fail": "failure",
    "complain": "complaint",
    "subscribe": "subscription",
    "register": "registration",
    "submit": "submission",
    "resolve": "resolution",
    "respond": "response",
    "convert": "conversion",
    "apply": "applicant",
    "appointment": "appt",
    "message": "msg",
    "point": "pt",
}
_REGULAR = {form: verb for verb, forms in _IRREGULAR.items() for form in forms.split()}


class _Grammar(NamedTuple):
    # Taken off a word in turn. Snowball keeps "delivered" from "deliveries", and "gebucht" from "Buchungen".
    endings: tuple[str, ...]
    participle: str


_GRAMMARS = {
    Language.EN: _Grammar(
        (
            r"(?<=...)(?:ication|at(?:ion|ing|ed?)|ion|ing|ed|ee|ance|(?<=....)(?:ment|al))$",
            r"(?<=...)(?:ie|[eiy])$",
            r"(?<=..([^aeiou]))\1$",
        ),
        r"..[^e]ed$|^(?:paid|sent|sold|won|lost|bought|spent|shown|written|built|withdrawn)$",
    ),
    Language.ES: _Grammar(
        (r"(?<=...)(?:acione?|[ai]d[ao]|aron|ieron|[aei]mos|[aeo])$",), r"[ai]d[ao]s?$|ron$"
    ),
    Language.DE: _Grammar(
        (r"(?:^|(?<=^a[bn])|(?<=^(?:aus|ein)))ge(?=....)", r"(?<=...)(?:ung|e?t)?(?:e[nr]?)?$"),
        r"^(?:a[bn]|aus|ein)?(?:ge|be|ver)..+t$|iert$",
    ),
    Language.FR: _Grammar((r"(?<=...)(?:ation|ement|ee?)$",), r"ée?s?$"),
}
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_PLURAL = re.compile(r"(?<=.[^s])s$")


def plain(word: str) -> str:
    """Returns the word in lower case and without accents, as keys often are."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFD", word.casefold().replace("’", "'"))
    return _NOT_ASCII.sub(lambda found: "" if unicodedata.combining(found[0]) else found[0], letters)


@cache
def _roles(language: Language) -> dict[str, WordRole]:
    lists = [*_COMMON.items(), *_ROLES[language].items()]
    return {word: role for role, words in lists for word in words.split()}


@dataclass(slots=True)
class Token:
    """A word, a mark or a number of a message."""

    role: WordRole
    stem: str = ""
    participle: bool = False
    plural: bool = False
    # A counted numeral's place among the numerals.
    numeral: int | None = None


@lru_cache(maxsize=8192)
def word(text: str, language: Language) -> Token:
    language = Language.EN if language is Language.OTHER else language
    spelling, grammar = plain(text), _GRAMMARS[language]
    stem = _PLURAL.sub("", spelling.removesuffix("'s"))
    stem = _REGULAR.get(stem, stem)
    for ending in grammar.endings:
        stem = re.sub(ending, "", stem)
    return Token(
        _roles(language).get(spelling, WordRole.UNKNOWN),
        stem,
        participle=re.search(grammar.participle, text.lower()) is not None,
        # English alone sets a bare noun before another: "call minutes".
        plural=language is not Language.EN or spelling.endswith("s"),
    )
