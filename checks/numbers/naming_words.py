"""The words that tie a number to a name or loosen the tie, in each language, and the stems of words."""

import re
import unicodedata
from enum import IntEnum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from gradeloop.checks.numbers.records import Language


class Role(IntEnum):
    """What a piece of a message does for the number beside it."""

    NUMBER = auto()
    # A word of some fact's name.
    NAME = auto()
    # Any word on no list. It may narrow the name: "5 calls went unanswered".
    UNKNOWN = auto()
    # Changes nothing: "we had 41 calls in total".
    PLAIN = auto()
    # Plain before its number ("bookings fell to 9"), and unknown after it ("2 bookings fell through").
    COURSE = auto()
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
    Role.PLAIN: "count counts total totals num number n nb value amount metric metrics stats data week",
    Role.LABEL: ": = - – — ... …",
    Role.TO: "→ -> =>",
    Role.AND: "& / +",
    Role.BREAK: ", ; ( ) • ·",
    Role.VERSUS: "vs versus",
    Role.STOP: ". ! ?",
    Role.NOW: "this current",
    Role.EARLIER: "last previous prev prior",
    Role.SHARE: "% rate pct percent percentage ratio",
    Role.MONEY: "$ € £ ¥ ₹ usd eur gbp chf cents euro euros",
    Role.DURATION: "ms s h min mins minute minutes",
}
_ROLES = {
    Language.EN: {
        Role.PLAIN: """a an the we you i they our your my their us them those these there here that's it team
            is are was were be been has have had got get made took take received logged recorded counted saw
            handled up down out only just also all overall altogether exactly actually then already
            successfully respectively volume weekly week's month period""",
        Role.COURSE: """came went stood stands sits reached hit totalled totaled numbered ended rose fell grew
            climbed jumped dropped dipped slipped increased decreased improved declined held stayed remained
            steady flat""",
        Role.UNIT: """people patients customers clients users members guests visitors contacts leads prospects
            candidates students appointments times""",
        Role.TO: "to at",
        Role.OF: "of",
        Role.FROM: "from",
        Role.PREPOSITION: "in into on for across during after about over among through via by since than",
        Role.AND: "and or plus",
        Role.BREAK: "but while whereas with though although yet as so including because",
        Role.VERSUS: "against compared",
        Role.NOT: "no not never didn't don't doesn't weren't wasn't haven't hasn't aren't isn't non without",
        Role.UNSURE: """aim aiming goal target try if would could should will can might may hope expect need
            needs plan forecast let's next per each every apiece average averaged averaging daily more fewer
            less extra another other additional further remaining rest short gap difference excluding""",
        Role.NOW: "now today",
        Role.EARLIER: "ago before earlier previously yesterday",
        Role.MONEY: "dollar dollars pound pounds",
        Role.DURATION: "second seconds sec secs hour hours hr hrs day days weeks months year years",
    },
    Language.ES: {
        Role.PLAIN: """el la los las un una se nos nuestras nuestros tus sus hubo hay tuvimos tuviste tuvo
            recibimos registramos fue fueron son es han ha hemos sido solo numero semana respectivamente""",
        Role.COURSE: "subieron bajaron llegaron",
        Role.UNIT: "personas pacientes clientes usuarios citas",
        Role.TO: "a",
        Role.OF: "de del",
        Role.FROM: "desde",
        Role.PREPOSITION: "en para entre sobre tras durante",
        Role.AND: "y e o",
        Role.BREAK: "pero mientras aunque con cuales",
        Role.VERSUS: "frente",
        Role.NOT: "no sin",
        Role.UNSURE: "objetivo meta si proxima proximo por cada media promedio mas menos otras otros faltan",
        Role.NOW: "esta este actual hoy",
        Role.EARLIER: "pasada pasado anterior ayer",
        Role.SHARE: "tasa porcentaje",
        Role.MONEY: "dolares pesos",
        Role.DURATION: "segundos minutos hora horas dia dias semanas meses anos",
    },
    Language.DE: {
        Role.PLAIN: """der die das den dem ein eine wir sie es ihr ihre unsere gab gibt hatten hatte haben hat
            wurden wurde waren war sind ist erhielten nur insgesamt gesamt davon anzahl zahl woche""",
        Role.COURSE: "stiegen stieg sanken sank fielen lagen lag kamen gingen",
        Role.UNIT: "personen patienten kunden nutzer termine",
        Role.TO: "auf bei",
        Role.OF: "von",
        Role.FROM: "aus",
        Role.PREPOSITION: "in im an am fur zu nach uber seit als",
        Role.AND: "und oder sowie bzw",
        Role.BREAK: "aber wahrend mit doch",
        Role.VERSUS: "gegenuber statt",
        Role.NOT: "nicht kein keine ohne",
        Role.UNSURE: "ziel wenn sollten nachste nachsten pro je um schnitt mehr weniger weitere",
        Role.NOW: "diese dieser diesen aktuell heute",
        Role.EARLIER: "letzte letzten letzter vorwoche vormonat vorjahr vorher zuvor gestern",
        Role.SHARE: "prozent quote anteil",
        Role.MONEY: "dollar franken",
        Role.DURATION: "sekunden minuten stunde stunden tag tage tagen wochen monate jahre",
    },
    Language.FR: {
        Role.PLAIN: """le la les l un une nous vous il y on nos vos se avons avez ont eu ete est sont recu
            enregistre seulement au nombre semaine respectivement""",
        Role.UNIT: "personnes patients clients utilisateurs",
        Role.TO: "a",
        Role.OF: "de d des du sur",
        Role.FROM: "depuis",
        Role.PREPOSITION: "en dans pour parmi apres pendant",
        Role.AND: "et ou",
        Role.BREAK: "mais tandis avec dont",
        Role.VERSUS: "contre",
        Role.NOT: "pas non sans",
        Role.UNSURE: "objectif si prochaine prochain par chaque moyenne plus moins autres supplementaires",
        Role.NOW: "cette ce actuel",
        Role.EARLIER: "derniere dernier precedente precedent hier",
        Role.SHARE: "taux pourcentage",
        Role.MONEY: "dollars",
        Role.DURATION: "secondes heure heures jour jours semaines mois ans",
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
_PLURAL = re.compile(r"(?<=.[^s])s$")


def plain(word: str) -> str:
    """In lower case and without accents, as keys often are."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFD", word.casefold().replace("’", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def roles(language: Language) -> dict[str, Role]:
    lists = [*_COMMON.items(), *_ROLES[language].items()]
    return {word: role for role, words in lists for word in words.split()}


class Word(NamedTuple):
    role: Role
    stem: str
    participle: bool
    plural: bool


@lru_cache(maxsize=8192)
def word(text: str, language: Language) -> Word:
    spelling, grammar = plain(text), _GRAMMARS[language]
    stem = _PLURAL.sub("", spelling.removesuffix("'s"))
    stem = _REGULAR.get(stem, stem)
    for ending in grammar.endings:
        stem = re.sub(ending, "", stem)
    return Word(
        roles(language).get(spelling, Role.UNKNOWN),
        stem,
        participle=re.search(grammar.participle, text.lower()) is not None,
        # English alone sets a bare noun before another: "call minutes".
        plural=language is not Language.EN or spelling.endswith("s"),
    )
