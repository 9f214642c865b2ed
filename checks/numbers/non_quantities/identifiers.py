"""Reads the id, phone number or address that a number begins or belongs to."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter

from gradeloop.checks.numbers.non_quantities.cursor import Cursor, NonQuantity
from gradeloop.checks.numbers.types import Language
from gradeloop.core.contacts import Place, phones, postal_addresses
from gradeloop.core.text import word_set

_Finder = Callable[[str], list[Place]]

_ID = "an id"
_PHONE = "a phone number"
_ADDRESS = "part of an address"

# Words that name the number after them: "room 4".
_NAMING = word_set(
    """id ids ref reference no nr nº n° code pin otp sku isbn iban zip postcode passcode room suite apt
    apartment gate terminal platform floor ext extension version referencia código cp habitación sala puerta
    versión planta zimmer raum gleis referenz plz référence réf salle chambre porte"""
)
# These also stand before amounts: "order 12 more", "this week 12 came".
_THINGS = word_set(
    """order invoice ticket case booking reservation confirmation account policy claim flight train bus
    route card certificate line table item unit issue receipt tracking number release build iphone ios
    android windows python pedido factura reserva cuenta vuelo mesa número bestellung rechnung auftrag
    buchung konto flug tisch nummer commande facture réservation dossier compte vol billet numéro seat"""
)
_PARTS = word_set(
    """step option part phase stage level tier section chapter page figure question task activity round sprint
    day year grade paso opción página día schritt seite kapitel étape"""
)
_WEEKS = word_set("week wk cw semana woche kw kalenderwoche semaine")
_LABELS = (
    dict.fromkeys(_NAMING | _THINGS, _ID)
    | dict.fromkeys(_PARTS, "a numbered name")
    | dict.fromkeys(_WEEKS, "a date")
)
_SINGULARS = {label + ending: label for ending in ("en", "n", "es", "s") for label in _LABELS}
# Before a label, these make the number a rate: "per room 120".
_PER = word_set("per each every por cada pro je par chaque")
# These make it a verb or a stretch of time.
_NOT_NAMING = word_set(
    """to please can could will should must i we you they a this last next previous that one same first total
    esta diese letzte cette"""
)
_SHORT_FORMS = ("no", "nr", "ref", "réf", "apt", "ext")
_COMPOUNDS = ("nummer", "-nr", "_id")
_NAMED = re.compile(r"[0-9]+(?:[-./][0-9]+){0,8}[A-F]?(?![\w%°]|[,:][0-9]|[-./][0-9])")
# After a label that names nothing else, spaces may group an id's digits.
_SPACED = r"[0-9]{3,8}(?:\ [0-9]{2,8}){1,7}(?![\w%]|[.,][0-9])"
_SERIES = r"""
    [0-9]{1,12}(?:,\ \#?[0-9]{1,12}){0,30}
    (?:,\ |[-–]|,?\ (?:and|or|&|y|o|und|oder|et|ou)\ )\#?[0-9]{1,12}(?![\w%°]|[.,:/-][0-9])
"""
_DECORATION = "*_`'\"(:.#"
_TOLD = r"""
    (?:(?:number|code|id|pin|reference|número|código|\w*nummer|numéro)\ (?:is|es|ist|lautet|est(?:\ le)?):?
      |(?:ending|ends)(?:\ (?:in|with))?|last\ (?:4|four)(?:\ digits)?:?
      |(?:termina|terminada|acabada)\ en|endet\ auf|endung|endziffern|(?:terminant|finissant)\ par
      |(?:número|numéro|n[º°])\ de\ \w+(?:\ ?:|\ es|\ est(?:\ le)?)?)\ [*'"]{0,2}
    |[*•x]{3}[\ -]?
"""
# Names that end in a number of any length.
_NAME_LEAD = r"(?:p\.?o\.?\ box|postfach|flight\ (?-i:[A-Z]{2})|(?-i:Microsoft|Fortune|S&P|ISO))\ "

_REST = r"\w{1,64}(?:(?:-|\.(?=[0-9]))[a-z]{0,12}[0-9]\w{0,64}){0,8}"
_PREFIX = r"(?:(?-i:[A-Z]{1,10}-)|covid-|[^\W\d]\w*)(?:(?-i:[A-Z]+-))*"
# Letters that are written against an amount: "USD50", "x3".
_AMOUNT_PREFIX = re.compile(r"_*(?:usd|eur|gbp|chf|cad|aud|inr|jpy|mxn|rs|(?-i:x)|top)?-?", re.IGNORECASE)
_MIXED = r"""
    (?![0-9]+(?:x[0-9]|h[0-9]|m[0-9]+s|[mg]bps))
    (?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
      |(?=\w{5})(?-i:[0-9]+(?:[A-Z]+[0-9][A-Z0-9]{0,64}|[A-Z]{4,}))
      |(?=\w{7})[0-9]+[a-f]+[0-9][0-9a-f]{0,64}
      |0[0-9]{3,}(?![.,\ /-][0-9])
      |[0-9]{14,}(?![.,][0-9])
      |[0-9]{1,2}\.[0-9]{1,2}\.[0-9]{1,2}(?!\.?[0-9])   # a version
    )(?!\w)
"""
_SET_PHRASE = r"""
    (?:24[/x]7(?:/365)?|24\ ?h/24|7\ ?j/7|1:1s?|1-on-1s?
      |(?<=office\ )365|401\(?k\)?|2fa|(?-i:[23]D|[2-5]G))(?![\w/]|[.,:][0-9])
"""
# A unit of storage, a photo's format, or a part of an inch.
_SIZE = r"""
    [0-9]{1,2}['’]?(?:[x×][0-9]{1,2}['’]?){1,2}(?![\w%]|[.,][0-9]|\ ?=)
    |[0-9]{1,2}/(?:2|4|8|16|32|64)(?:["”″]|(?<=[62])\b(?=[ -]in(?:ch)?\b))
"""
# As Slack writes them: ":+1:".
_EMOJI = r"(?:1|100|1234|8ball):(?![0-9])"
_ZONES = ("UTC+", "UTC-", "GMT+", "GMT-")

_SHORT_CODE = r"(?:911|999|112|111|988|[0-9]{5,6})(?![\w%]|[.,][0-9])"
_EXTENSION_LEAD = r"""
    [0-9]{3,4},?\ ?\(?(?:x|extn?\.?\ ?|poste\ |durchwahl\ |int\.\ )
    |(?:call|dial|ring|on|at)\ x
"""
_SHORT_CODE_LEAD = r"(?:call|dial|llam\w+\ al|appelez\ le|(?:text|reply)\ (?-i:[A-Z]+)\ to)\ "


def read_named(cursor: Cursor) -> NonQuantity | None:
    """A number that the word before it names: "order 1042", "ref: 88213", "week 12"."""
    words = cursor.before.replace(" :", ":").rsplit(None, 2)
    if words and not words[-1].strip(_DECORATION):
        words.pop()
    if not words:
        return None
    written = words[-1]
    label = written.strip(_DECORATION).lower()
    compound = label.endswith(_COMPOUNDS)
    why = _ID if compound else _LABELS.get(label)
    series = _read_series(cursor, written, label) if not why or label == "ids" else None
    if series or not why:
        return series
    is_spaced = compound or label in ("id", "number", "code", "iban")
    found = (is_spaced and cursor.match(_SPACED)) or _NAMED.match(cursor.prose, cursor.start)
    # A title goes on with any word: "Week 12 results".
    is_title = why != _ID and written.strip(_DECORATION)[:1].isupper()
    if not found or (not is_title and cursor.counts(found.end())):
        return None
    leading = words[-2].lower() if len(words) > 1 else ""
    # A full stop ends the sentence, unless it ends a short form.
    if leading in _PER or ("." in written and not label.endswith(_SHORT_FORMS)):
        return None
    # "Tables seat 8".
    if (
        written == "seat"
        and leading.endswith("s")
        and leading not in ("is", "was", "has")
        and found[0].isdigit()
    ):
        return None
    if compound or label in _NAMING:
        named = label != "no" or "." in written
    elif why == _ID and len(found[0]) >= 4 and "." not in found[0]:
        # "Balance on your account: 1200".
        named = ":" not in written or not written.islower() or (label == "number" and leading != "total")
    else:
        is_name = is_title or _is_short_name(cursor, found, why)
        named = is_name and ":" not in written and leading not in _NOT_NAMING
    return NonQuantity(cursor.start, found.end(), why) if named else None


def _read_series(cursor: Cursor, written: str, plural: str) -> NonQuantity | None:
    """Numbers that a plural names: "orders 1042 and 1043", "pages 12-14". One alone is their count."""
    label = _SINGULARS.get(plural)
    found = label and cursor.match(_SERIES)
    if not label or not found or "." in written or cursor.counts(found.end()):
        return None
    lengths = {len(number) for number in re.findall("[0-9]+", found[0])}
    # "Orders 12 and 14" and "Rooms: 12, 14" may be counts.
    if label in _THINGS and (min(lengths) < 3 or len(lengths) > 1):
        return None
    if ":" in written and label not in ("id", "number", "ref", "reference", "code"):
        return None
    return NonQuantity(*found.span(), _LABELS[label])


def _is_short_name(cursor: Cursor, found: re.Match[str], why: str) -> bool:
    # "Invoice 120.50" is a sum.
    if why == _ID and cursor.match(r"[0-9]+\.[0-9]{2}(?!\.[0-9])"):
        return False
    return cursor.stands_alone(found.end()) or bool(
        cursor.match(r"\ (?:\w+ed\b|of\ (?:the|your|our|q[1-4]|20[0-9]{2})\b|(?-i:[A-Z]))", found.end())
    )


def read_joined(cursor: Cursor) -> NonQuantity | None:
    """Digits joined to the sign or letters before them: "#4821", "INV-2041", "v2.1"."""
    if cursor.before.endswith(("#", "№")):
        start = cursor.start - 1
    elif not cursor.before.rstrip("-_")[-1:].isalpha():
        return None
    else:
        lead = cursor.led_by(_PREFIX)
        if not lead or _AMOUNT_PREFIX.fullmatch(lead[0]):
            return None
        start = lead.start()
    rest = cursor.match(_REST)
    # "ROI-12%" is an amount.
    return (
        NonQuantity(start, rest.end(), _ID) if rest and not cursor.prose.startswith("%", rest.end()) else None
    )


def read_code(cursor: Cursor) -> NonQuantity | None:
    """Digits that their own shape, or a phrase before them, makes an id: "59XX6W", "ending in 1234"."""
    if found := cursor.match(_SET_PHRASE):
        return NonQuantity(*found.span(), "a set phrase")
    if (
        cursor.before.endswith((":+", ":-", ":"))
        and (found := cursor.match(_EMOJI))
        and (lead := cursor.led_by(":[-+]?"))
    ):
        return NonQuantity(lead.start(), found.end(), "an emoji")
    if (found := cursor.match(_SIZE)) and not cursor.counts(found.end()):
        return NonQuantity(*found.span(), "a size")
    if found := cursor.match(r"[0-9]{1,3}-(?:st|nd|rd|th)\b"):
        return NonQuantity(*found.span(), "an ordinal")
    if cursor.before.endswith(_ZONES) and (found := cursor.match(r"[0-9]{1,2}(?::[0-9]{2})?")):
        return NonQuantity(*found.span(), "a time zone")
    if found := cursor.match(_MIXED):
        return NonQuantity(*found.span(), _ID)
    # The cheap test spares most numbers the search.
    if (
        cursor.before[-2:-1].isalpha()
        and cursor.led_by(_NAME_LEAD, longest=10)
        and (found := _NAMED.match(cursor.prose, cursor.start))
    ):
        return NonQuantity(*found.span(), _ID)
    found = cursor.match(r"[0-9]{4,}(?:[\ -][0-9]{3,8}){0,7}(?![\w%]|[.,][0-9])")
    if found and not cursor.counts(found.end()) and cursor.led_by(_TOLD):
        return NonQuantity(*found.span(), _ID)
    return None


def read_phone(cursor: Cursor) -> NonQuantity | None:
    """A phone number, or the short code of a help line or a text service."""
    if end := _end_of_contact(phones, cursor):
        return NonQuantity(cursor.start, end, _PHONE)
    if (
        cursor.before.endswith(("x", ". ", "t ", "n ", "e ", "l "))
        and cursor.led_by(_EXTENSION_LEAD, longest=17)
        and (found := cursor.match(r"[0-9]{2,5}(?![\w%]|[.,][0-9])"))
    ):
        return NonQuantity(*found.span(), _PHONE)
    found = cursor.match(_SHORT_CODE)
    if found and cursor.led_by(_SHORT_CODE_LEAD) and not cursor.counts(found.end()):
        return NonQuantity(*found.span(), _PHONE)
    return None


def read_address(cursor: Cursor) -> NonQuantity | None:
    """A house number or a postcode."""
    end = _end_of_contact(postal_addresses, cursor)
    # "3 Main Street shops". In German, the capital after a postcode is its town's.
    if not end or (cursor.language is not Language.DE and cursor.counts(end)):
        return None
    return NonQuantity(cursor.start, end, _ADDRESS)


def _end_of_contact(find: _Finder, cursor: Cursor) -> int | None:
    places = _contacts_in(cursor.prose, find)
    after = bisect_right(places, cursor.start, key=itemgetter(0))
    return places[after - 1][1] if after and cursor.start < places[after - 1][1] else None


@lru_cache(maxsize=16)
def _contacts_in(prose: str, find: _Finder) -> list[Place]:
    return find(prose)
