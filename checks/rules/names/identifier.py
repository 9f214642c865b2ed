"""Finds an order, invoice or booking id that has the form of the run's own, and is none of them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import islice

from gradeloop.checks.context import RunContext
from gradeloop.checks.rules.names.given import given_to
from gradeloop.checks.rules.names.likeness import MOST_COMPARED, comparable, is_an_example, is_slip_of
from gradeloop.checks.rules.names.roles import key_words
from gradeloop.checks.rules.names.short_ids import wrong_short_ids
from gradeloop.checks.rules.rule import Hit, Rule, Target
from gradeloop.checks.text.patterns import Pattern, Span
from gradeloop.core.patterns import Characters
from gradeloop.core.pseudonym_shape import ANY_PSEUDONYM, is_pseudonym
from gradeloop.core.text import word_set
from gradeloop.records.results import Check

_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013", "-"))
# Capitals and digits, with dashes between them; or a pseudonym.
_CODE = Pattern(
    r"""[A-Z0-9] (?<! [\w$€£.,/-] . ) (?: [A-Z0-9]*+ (?: [-\u2010\u2011_/] [A-Z0-9]++ ){0,6} | non[a-z]{12} )
        (?<= [\w-]{4} ) (?! [\w%] | [.,:]\d )"""
)
_IN_A_CODE = Characters(r"[A-Z0-9_/-]")
_TOKEN = re.compile(r"[^\W_]+(?:[-_/][^\W_]+)*")
_SEPARATOR = re.compile(r"[\W_]+")
_PREFIXED = Pattern(
    r"(?P<prefix> [A-Z]{1,8} ) (?P<dash> [-_] )? (?P<rest> [A-Z0-9_/-]*? \d{3} [A-Z0-9_/-]*+ )"
)
_DRESSED_NUMBER = Pattern(r"(?: [A-Z]++ [-_]? )*+ (?= .* \d{3} ) [\d_/-]++")
_DIGITS = re.compile(r"\d+")
_NUMBERED = r"""order | invoice | ticket | case | booking | reservation | confirmation | tracking | claim
    | policy | receipt | return | flight | pedido | factura | reserva | commande | facture | dossier
    | bestell(?:ung)? | rechnung | auftrag | buchung"""
_NUMBER = r"id | number | no | nr | n[º°] | ref | reference | code | s?nummer | número | numéro | código"
_LABEL = Pattern(
    rf"""\b (?i: (?: {_NUMBERED} ) (?: [ -]? (?P<number> {_NUMBER} ) )?
                 | (?P<alone> ref | reference ) )
         (?: [ ] (?: is | es | ist | est | lautet ) )? [.:*_ ]{{0,5}} (?P<hash> \# )? \Z"""
)
_LABEL_REACH = 40
_ID_KEYS = word_set("id ids number no nr num ref reference code sku pnr rma locator nummer numero")
_THING_KEY = Pattern(rf"(?: {_NUMBERED} ) s? | \w+nummer")
_YEAR_OR_DATE = Pattern(
    r"(?: (?: [FC]Y | [QH]\d ) -? )? (?:19|20)\d\d (?: [-/] (?: \d\d? | Q\d | \d{4} ) ){0,2} | \d\d?/.*"
)
_COUNTED = Pattern(
    r"""[ ] (?: (?! (?: is | as | was | has | this | ships ) \b ) [a-z]++ (?<=[^su]s)
              | more | [€$£] | EUR | USD )"""
)
_FEWEST_DIGITS_IN_PROSE = 4
_SHORTEST_CODE = 6


def _find(target: Target) -> Iterator[Hit]:
    wrong = dict(_wrong_by_form(target))
    covered = {place for span in wrong for place in range(*span)}
    wrong |= {span: path for span, path in wrong_short_ids(target) if span[0] not in covered}
    for span, path in sorted(wrong.items()):
        yield Hit(
            target.view.original(*span), f"gives an id that the run was not given; it has one in {path}"
        )


def _wrong_by_form(target: Target) -> Iterator[tuple[Span, str]]:
    prose = target.view.prose
    if not (_IN_A_CODE.may_have_in_a_row(prose, 4) or "non" in prose):
        return
    for found in _CODE.finditer(prose):
        code = found[0].translate(_DASHES)
        before = prose[max(0, found.start() - _LABEL_REACH) : found.start()]
        is_mixed = code.lower() != code and bool(_DIGITS.search(code))
        label = _LABEL.search(before) if not is_mixed else None
        if not (is_mixed or label) or (_YEAR_OR_DATE.fullmatch(code) and not before.endswith("#")):
            continue
        ids = target.context.shared(_GivenIds)
        if ids.has(code) or is_an_example(prose, found.start()):
            continue
        if is_mixed:
            path = ids.with_prefix_of(code) or ids.like(code, _LABEL.search(before))
        else:
            # After "order #" or "order number", a word in -s is a verb, and not what is counted.
            may_be_a_count = not (label and (label["hash"] or label["number"]))
            path = None if may_be_a_count and _COUNTED.match(prose, found.end()) else ids.like(code, label)
        if path:
            yield found.span(), path


class _GivenIds:
    """The ids that one run was given, by their form."""

    def __init__(self, context: RunContext) -> None:
        self._given = given_to(context)

    def has(self, code: str) -> bool:
        """Tells whether the run has the code, however it is punctuated, or the number that it dresses up."""
        if self._given.has_whole(code) or _plain(code.lower()) in self._tokens:
            return True
        # Masking may have replaced a part of the id here, and the whole of it in the data.
        if ANY_PSEUDONYM.search(code) and not is_pseudonym(code):
            return True
        return bool(_DRESSED_NUMBER.fullmatch(code)) and all(
            number in self._numbers or (len(number.lstrip("0")) > 2 and number.lstrip("0") in self._numbers)
            for number in _DIGITS.findall(code)
        )

    def with_prefix_of(self, code: str) -> str | None:
        """Returns where the run has an id with the same letters before its number, as INV-20533 has."""
        found = _PREFIXED.fullmatch(code)
        # "A320" is an aircraft.
        if not found or (len(found["prefix"]) == 1 and not found["dash"]):
            return None
        series = self._by_form.get(found["prefix"], {})
        return next(
            (
                path
                for known, path in islice(series.items(), MOST_COMPARED)
                if abs(len(known) - len(code)) <= 1
            ),
            None,
        )

    def like(self, code: str, label: re.Match[str] | None) -> str | None:
        """Returns where the run has an id of the code's form, if its label or its likeness makes it one."""
        same_form = self._by_form.get(_form(code), {})
        is_called_an_id = label and (label["number"] or label["hash"] or label["alone"])
        # "Flight: JFK-LAX" and "Booking: 9AM-5PM" are labelled too.
        is_like_an_id = code.isalnum() and not code.isalpha() and len(code) >= _SHORTEST_CODE - code.isdigit()
        if is_called_an_id or (label and (is_like_an_id or is_pseudonym(code))):
            return next(iter(same_form.values()), None)
        if not (is_like_an_id or (label and code.isdigit())):
            return None
        return next((same_form[known] for known in comparable(same_form) if is_slip_of(code, known)), None)

    @cached_property
    def _tokens(self) -> frozenset[str]:
        """Each word with its parts joined, each of its parts, and each value without its spaces."""
        tokens = set(_TOKEN.findall(self._given.text.translate(_DASHES)))
        parts = {part for token in tokens for part in _SEPARATOR.split(token)}
        lines = (line for line in self._given.data.lower().splitlines() if len(line) <= _LABEL_REACH)
        return frozenset(map(_plain, {*tokens, *lines})) | parts

    @cached_property
    def _numbers(self) -> frozenset[str]:
        return frozenset(
            form for number in _DIGITS.findall(self._given.text) for form in (number, number.lstrip("0"))
        )

    @cached_property
    def _by_form(self) -> Mapping[str, Mapping[str, str]]:
        """The path of each id, under its prefix and under its form."""
        forms: dict[str, dict[str, str]] = defaultdict(dict)
        for node in self._given.nodes:
            if not isinstance(node.value, str | int) or isinstance(node.value, bool):
                continue
            for code in _ids_in(str(node.value), is_keyed=bool(node.keys) and _is_id_key(node.keys[-1])):
                forms[_form(code)].setdefault(code, node.path)
                if found := _PREFIXED.fullmatch(code):
                    forms[found["prefix"]].setdefault(code, node.path)
        return forms


def _ids_in(text: str, *, is_keyed: bool) -> Iterator[str]:
    """Yields the codes that their key, their label or their own form makes ids."""
    for found in _CODE.finditer(text):
        code = found[0].translate(_DASHES)
        prefixed = _PREFIXED.fullmatch(code)
        has_the_form = prefixed and prefixed["dash"] and len(prefixed["rest"]) >= _FEWEST_DIGITS_IN_PROSE
        is_labelled = found.start() and _LABEL.search(
            text[max(0, found.start() - _LABEL_REACH) : found.start()]
        )
        if is_keyed or has_the_form or is_labelled:
            yield code


@lru_cache(maxsize=4096)
def _is_id_key(key: str) -> bool:
    words = key_words(key)
    if not words or not {"phone", "zip", "postal", "currency", "status"}.isdisjoint(words):
        return False
    return words[-1] in _ID_KEYS or bool(_THING_KEY.fullmatch(words[-1]))


def _form(code: str) -> str:
    """Returns what ids of one series share: their length, and whether they have letters, digits or both."""
    plain = _plain(code)
    kind = "digits" if plain.isdigit() else "letters" if plain.isalpha() else "both"
    return f"{len(plain)} {kind}"


def _plain(code: str) -> str:
    return _SEPARATOR.sub("", code)


RULE = Rule(
    name=Check.WRONG_ID,
    find=_find,
    detail="gives an id that the run was not given",
    label="Wrong id",
    remedy="Copy every order, invoice and booking number exactly as you were given it. Never make one up.",
)
