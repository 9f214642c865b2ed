"""Reads each number in a text together with what stands around it: sign, scale, percent, bound and range."""

import re
from collections.abc import Iterable
from decimal import Decimal
from operator import attrgetter

from gradeloop.checks.numbers.parsing.bounds import bound_before
from gradeloop.checks.numbers.parsing.digits import in_digits
from gradeloop.checks.numbers.parsing.locales import Locale
from gradeloop.checks.numbers.parsing.words import in_words
from gradeloop.checks.numbers.types import Bound, Numeral
from gradeloop.checks.text.patterns import Pattern, Span
from gradeloop.checks.text.zones import OBJECT

_SCALES = {"dozen": 12, "thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7}
_SCALES |= {"billion": 10**9, "trillion": 10**12}
_CLOSING_BOUNDS = {"at_least": Bound.AT_LEAST, "at_most": Bound.AT_MOST, "about": Bound.ABOUT}
_AFTER = Pattern(
    r"""(?P<half> [ ] and [ ] a [ ] half | [ ] y [ ] medi[oa] | [ ] et [ ] demie? | [ ]? ½ )?
        (?P<scale> [ \xa0\u202f]? (?:
            (?P<dozen> dozen | [Dd]utzend | docenas? | douzaines? )
          | (?P<billion> [Bb]illion | (?<=\d)[Bb] | [Bb]n
                       | Mrd | Mds? | [Mm]illiard(?:s|en?)? | mil[ ]millones )
          | (?P<million> [Mm]illion(?:s|en)? | mill[oó]n(?:es)? | MM? | (?<=\d)m | mn | Mio )
          | (?P<thousand> [kK] | [Tt]housand | [Tt]ausend | Tsd | mil | mille )
          | (?P<lakh> lakhs? ) | (?P<crore> crores? ) | (?P<trillion> [Tt]rillion | tn )
        ) (?![\w/]) )?
        (?P<percent> [*_]* [ \xa0\u202f-]? (?i:
            % | (?: per[ ]?cent(?:age)? | pct | pp | por[ ]?ciento | prozent\w* | pour[ ]?cents? ) \b
        ) )?
        (?: [ ]?[€$] )?
        (?: (?P<at_least> \+(?!\d) | -plus\b
              | [ ] (?: or[ ](?:more|higher|above) | o[ ]más | oder[ ]mehr | ou[ ]plus ) \b )
          | (?P<at_most>
                [ ] (?: or[ ](?:less|fewer|lower|below) | o[ ]menos | oder[ ]weniger | ou[ ]moins ) \b )
          | (?P<about> (?: -?ish | -odd | [ ]or[ ]so ) \b )
        )?"""
)
# Metres, bytes, or a flat's number.
_ALSO_UNITS = ("m", "b", "B")
# Matched backwards. After a word or a number, or at the head of a line, a dash is no sign.
_SIGN = Pattern(r"[$€£¥₹]? (?P<sign> [+−] | [-–] (?= . ) ) (?: $ | [\s(\[*_:=$€£~] (?! [\d%] ) )")
_SIGN_REACH = 4
_BETWEEN = Pattern(r"(?i: \b (?: between | entre | zwischen ) ) [ ] [$€£]? $")
_FROM = Pattern(r"(?i: \b (?: from | de | del | von | vom ) ) [ ] [$€£]? $")
_RANGE_REACH = 12
_JOINED = Pattern(
    r"""(?: [ \xa0]? (?: % | °[CF]? | € ) )?
        (?: [ ]? [-–] [ ]? | [ ] (?: (?P<to> to | a | à | bis ) | (?P<and> and | y | et | und ) ) [ ] )
        [$€£]?"""
)


def numerals(text: str, locale: Locale) -> list[Numeral]:
    """In order, and disjoint."""
    bare = [*in_digits(text, locale.decimal_marks), *in_words(text, locale.language)]
    if not bare:
        return []
    found: list[Numeral] = []
    read_to = 0
    for numeral in sorted(bare, key=attrgetter("start")):
        # The words in "1.2 million" and "5 por ciento" have been read with the digits.
        if numeral.start >= read_to:
            in_context, read_to = _in_context(text, numeral)
            found.append(in_context)
    for index in range(1, len(found)):
        first, second = found[index - 1 : index + 1]
        if not first.in_range and (joined := _JOINED.compiled.fullmatch(text, first.end, second.start)):
            found[index - 1 : index + 1] = _paired(text, first, second, joined)
    return found


def blanked(text: str, spans: Iterable[Span]) -> str:
    """The text with nothing to read in these sorted stretches, and every place kept."""
    parts: list[str] = []
    position = 0
    for start, end in spans:
        parts += text[position:start], OBJECT * (end - max(start, position))
        position = max(position, end)
    return "".join([*parts, text[position:]])


def _in_context(text: str, bare: Numeral) -> tuple[Numeral, int]:
    """The numeral with all that its surroundings say, and where they end."""
    numeral = bare
    if bare.pieces:
        numeral = numeral._replace(pieces=tuple(_in_context(text, piece)[0] for piece in bare.pieces))
    if sign := _SIGN.match(text[max(0, bare.start - _SIGN_REACH) : bare.start][::-1]):
        numeral = numeral._replace(start=bare.start - sign.end("sign"), sign=1 if sign["sign"] == "+" else -1)
    if bound := bound_before(text, numeral.start):
        numeral = numeral._replace(bound=bound)
    after = _AFTER.match(text, bare.end)
    if not (after and after[0]):
        return numeral, bare.end
    if after["half"]:
        numeral = numeral._replace(
            end=after.end("half"), value=bare.value + Decimal("0.5"), step=Decimal("0.1")
        )
    if after["scale"]:
        scale = next(scale for name, scale in _SCALES.items() if after[name])
        numeral = _scaled(numeral, scale)._replace(end=after.end("scale"))
        if after["scale"] in _ALSO_UNITS:
            numeral = numeral._replace(other_reading=(bare.value, bare.step))
    bound = _CLOSING_BOUNDS.get(after.lastgroup or "", bound)
    return numeral._replace(percent=bool(after["percent"]), bound=bound), after.end()


def _scaled(numeral: Numeral, scale: int) -> Numeral:
    other = numeral.other_reading
    return numeral._replace(
        value=numeral.value * scale,
        step=numeral.step * scale,
        scale=numeral.scale * scale,
        other_reading=other and (other[0] * scale, other[1] * scale),
    )


def _paired(text: str, first: Numeral, second: Numeral, joined: re.Match[str]) -> tuple[Numeral, Numeral]:
    """What is written once holds for both: "about 20-25%", "from 1.2 to 1.5 million"."""
    before = text[max(0, first.start - _RANGE_REACH) : first.start]
    if joined["and"] and not _BETWEEN.search(before):
        return first._replace(percent=first.percent or second.percent), second
    if first.scale == 1 < second.scale:
        first = first._replace(other_reading=(first.value * second.scale, first.step * second.scale))
    in_range = not (joined["to"] and _FROM.search(before))
    return (
        first._replace(in_range=in_range, percent=first.percent or second.percent),
        second._replace(in_range=in_range, bound=second.bound or (first.bound if in_range else None)),
    )
