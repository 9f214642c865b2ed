"""Finds the ids that are too short to tell by their form, and so must stand in the place of the run's own.

With `card_last4 = "4471"`, `unit = "C208"` and `room = 407`, each of these is wrong:

    the card ending 4498        the run has an ending, and no number that ends so
    rent for C238               a slip from a code that the message lacks
    Room 437                    the word before it is that fact's key
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter

from gradeloop.checks.context import Node, RunContext
from gradeloop.checks.numbers.non_quantities.cursor import Cursor
from gradeloop.checks.numbers.non_quantities.find import non_quantities_in
from gradeloop.checks.numbers.types import Language
from gradeloop.checks.rules.names.given import given_to
from gradeloop.checks.rules.names.likeness import MOST_COMPARED, comparable, is_an_example, is_slip_of
from gradeloop.checks.rules.names.roles import key_words
from gradeloop.checks.rules.rule import Target
from gradeloop.checks.text.patterns import Pattern, Span
from gradeloop.core.patterns import DIGITS
from gradeloop.core.pseudonym_shape import ANY_PSEUDONYM
from gradeloop.core.text import word_set

# Up to four capitals and then digits. It opens with one plain set, which the regex engine finds fastest.
_CODE = Pattern(
    r"""[A-Z\d] (?<! [\w$€£.,:/+-] . ) (?: (?<= \d ) \d{0,7}+ | (?<= [A-Z] ) [A-Z]{0,3} -? \d{1,8}+ )
        [A-Z]? (?! [\w%°] | [.,:/-] \w )"""
)
_ENDING = Pattern(
    r"""(?: \b (?: (?: ending | ends ) (?: [ ] (?: in | with ) )? | last [ ] (?: 4
        | four ) (?: [ ] digits )? :?
                 | (?: termina\w*+ | acabada | finissant ) [ ] (?: en | par ) | endet [ ] auf | endung
                 | endziffern ) [ ] [*_]*+
          | [*•x]{3} [ -]? ) \Z""",
    re.IGNORECASE,
)
_HAS_AN_ENDING = Pattern(r"last_?(?:4|four) | (?<![a-z]) (?: ending | ends[ ]in | iban ) | [*•]{3} [ -]? \d")
_YEAR = Pattern(r"20[2-4]\d | [FC]Y -? \d++ | [QHW] \d\d?")
_LABEL = Pattern(r"\b (?P<word> [A-Za-z]++ ) (?: [ ] (?: number | no\. ) )? :? [ ] [*_#]*+ \Z")
# Each is where the reader is to go, and its number is no count.
_NUMBERED_PLACES = word_set(
    "room suite gate seat unit platform terminal apartment bay dock door locker table"
)
_CODE_KEYS = word_set("code pin passcode otp confirmation ref reference")
_SHORTEST_CODE = 3
_REACH = 30


def wrong_short_ids(target: Target) -> Iterator[tuple[Span, str]]:
    """Yields the place of each, with the path of the id that it stands for."""
    prose, context = target.view.prose, target.context
    if not DIGITS.may_have(prose, 1):
        return
    codes = list(_CODE.finditer(prose))
    written = {found[0] for found in codes}
    for found in codes:
        code, before = found[0], prose[max(0, found.start() - _REACH) : found.start()]
        label = _LABEL.search(before)
        place = label["word"].lower() if label and label["word"].lower() in _NUMBERED_PLACES else None
        is_an_ending = len(code) == 4 and code.isdigit() and bool(_ENDING.search(before))
        if not (place or is_an_ending or len(code) >= _SHORTEST_CODE + code.isdigit()):
            continue
        ids = context.shared(_ShortIds)
        if is_an_ending:
            path = None if ids.has_ending(code) or _is_a_year(code, before) else ids.ending
        elif place and (not code.isdigit() or _is_no_quantity(found.start(), prose, context)):
            path = ids.other_place(place, code, written)
        else:
            path = None if _YEAR.fullmatch(code) else ids.slipped_from(code, written)
            if path and code.isdigit() and Cursor(prose, found.start(), Language.EN).counts(found.end()):
                path = None
        if path and not is_an_example(prose, found.start()):
            yield found.span(), path


def _is_a_year(code: str, before: str) -> bool:
    """Tells "your lease ends in 2028" from a card's ending."""
    return bool(_YEAR.fullmatch(code)) and not re.search(r"(?i)card|account|number|visa", before)


def _is_no_quantity(start: int, prose: str, context: RunContext) -> bool:
    found = non_quantities_in(prose, context.locale)
    following = bisect_right(found, start, key=attrgetter("start"))
    return following > 0 and start < found[following - 1].end


class _ShortIds:
    """The short codes of one run."""

    def __init__(self, context: RunContext) -> None:
        self._given = given_to(context)

    @cached_property
    def ending(self) -> str | None:
        """Where the run has the last digits of a card or an account. Masking may have hidden them."""
        for node in self._given.nodes:
            if isinstance(node.value, str | int) and node.keys:
                words = f"{node.keys[-1]} {node.value}"
                is_whole = len(str(node.value)) >= 4 and "card" in key_words(node.keys[-1])
                if _HAS_AN_ENDING.search(words.lower()) or (is_whole and str(node.value).isdigit()):
                    return None if ANY_PSEUDONYM.search(self._given.data) else node.path
        return None

    def has_ending(self, digits: str) -> bool:
        return digits in self._endings

    def other_place(self, place: str, code: str, written: set[str]) -> str | None:
        """Returns where the run has a room or the like, if the message has this one and none of those."""
        nodes = self._places.get(place, ())
        if not 0 < len(nodes) <= MOST_COMPARED or any(str(node.value) in written for node in nodes):
            return None
        return None if self._has(code) else nodes[0].path

    def slipped_from(self, code: str, written: set[str]) -> str | None:
        """Returns where the run has a code of the same letters and nearly the same digits."""
        series = self._by_form.get(_form(code), {})
        if not series or code in series:
            return None
        slips = (
            known for known in comparable(series) if is_slip_of(code, known) or sorted(code) == sorted(known)
        )
        path = next((series[known] for known in slips if known not in written), None)
        return None if path is None or self._has(code) else path

    def _has(self, code: str) -> bool:
        return code.lower().replace("-", "") in self._codes

    @cached_property
    def _codes(self) -> frozenset[str]:
        words = re.findall(r"\w+(?:-\w+)*", self._given.text)
        return frozenset(form for word in words for form in (word.replace("-", ""), *word.split("-")))

    @cached_property
    def _endings(self) -> frozenset[str]:
        numbers = re.findall(r"\d+", self._given.text)
        return frozenset(number[-4:].zfill(4) for number in numbers)

    @cached_property
    def _values(self) -> Sequence[Node]:
        return [
            node
            for node in self._given.nodes
            if node.keys and type(node.value) in (str, int) and _CODE.fullmatch(str(node.value).rstrip("#"))
        ]

    @cached_property
    def _places(self) -> Mapping[str, Sequence[Node]]:
        places = defaultdict(list)
        for node in self._values:
            words = [word for word in key_words(node.keys[-1]) if word not in ("number", "no")]
            if words and words[-1] in _NUMBERED_PLACES:
                places[words[-1]].append(node)
        return places

    @cached_property
    def _by_form(self) -> Mapping[str, Mapping[str, str]]:
        forms: dict[str, dict[str, str]] = defaultdict(dict)
        for node in self._values:
            if isinstance(node.value, str) and _is_a_code(node):
                code = node.value.rstrip("#")
                forms[_form(code)].setdefault(code, node.path)
        return forms


def _is_a_code(node: Node) -> bool:
    """Digits alone may be an amount that was recorded as a text."""
    return not str(node.value).isdigit() or not _CODE_KEYS.isdisjoint(key_words(node.keys[-1]))


def _form(code: str) -> str:
    return re.sub(r"\d", "0", code)
