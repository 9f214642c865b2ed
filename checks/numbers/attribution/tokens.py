"""Cuts a message into lines of tokens, and gives each cell of a table the labels of its row and column."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from gradeloop.checks.numbers.attribution.fact_names import FactNameIndex
from gradeloop.checks.numbers.attribution.lexicon import PARTICLES, Token, WordRole, word
from gradeloop.checks.numbers.parsing.bounds import opening_span
from gradeloop.checks.numbers.types import Numeral


class Passage(NamedTuple):
    """A line, or a cell with its labels."""

    tokens: list[Token]
    # One of several numbers in a row, under no heading that tells them apart.
    vague: bool = False


_TOKEN = re.compile(
    r"""
    (?: (?P<word> [^\W\d_]{1,40} (?: ['’](?:s|t)\b )? )
      | (?P<number> \d+ (?: [.,:]\d+ )* )
      | (?P<skipped> \( (?=[^()\d]{0,40}\)) | (?<=\w)-(?=[^\W\d]) | (?<=\bvs)\. )
      | (?P<mark> \.\.\. | [-=]> | [-–—:=…→&/+,()•·.;!?%$€£¥₹\ufffc] )
      | [ ]
    ) [ ]*+  # Spaces go with the token before them, which spares a search at each.
    """,
    re.VERBOSE,
)
# Most of a message: sentences with no number. The last of a line is kept, as it may be a heading.
_NUMBERLESS_SENTENCES = re.compile(
    r"(?:^|(?<=[.!?] ))(?:[^0-9\n|\t.!?]++(?<!vs)[.!?] ++(?=\S))++", re.MULTILINE
)
_CELL = re.compile(r"[^|\t]+")
_LINE = re.compile(r".+")
_LABEL = Token(WordRole.LABEL)
_UNKNOWN = Token(WordRole.UNKNOWN)
_NAMING_ROLES = (WordRole.NAME, WordRole.NOW, WordRole.EARLIER)
_MAX_LABEL = 8
_MAX_STACKED_LABEL = 4
# A fact may be called by one of these. The others hold a sentence together.
_FREE_ROLES = (WordRole.UNKNOWN, WordRole.UNIT, WordRole.UNSURE, WordRole.PLAIN, WordRole.TREND)


def passages(prose: str, numerals: Sequence[Numeral], index: FactNameIndex) -> Iterator[Passage]:
    """Yields the tokens of each line or cell. A number that stands alone is joined to its label."""
    for stacked, group in groupby(_lines(prose, numerals, index), _may_be_stacked):
        lines = list(group)
        is_number = [_has_numeral(line.tokens) for line in lines] if stacked else []
        # Numbers on lines of their own, over or under their labels. With a line to spare, it could be either.
        if stacked and len(lines) % 2 == 0 and all(above != below for above, below in pairwise(is_number)):
            for first, second in zip(lines[::2], lines[1::2], strict=True):
                label, number = (second, first) if is_number[0] else (first, second)
                yield Passage([*label.tokens, _LABEL, *number.tokens])
        else:
            yield from lines


def _may_be_stacked(line: Passage) -> bool:
    """Tells whether it is a bare number or a bare label."""
    if has(line.tokens, WordRole.NUMBER):
        return all(token.role in (WordRole.NUMBER, WordRole.SHARE, WordRole.MONEY) for token in line.tokens)
    return has(line.tokens, WordRole.NAME) and len(line.tokens) <= _MAX_STACKED_LABEL


def _lines(prose: str, numerals: Sequence[Numeral], index: FactNameIndex) -> Iterator[Passage]:
    text = _NUMBERLESS_SENTENCES.sub(lambda found: " " * len(found[0]), _in_digits(prose, numerals))
    places = {numeral.start: place for place, numeral in enumerate(numerals)}
    header: list[list[Token]] = []
    width = 0
    for line in _LINE.finditer(text):
        cells = [_tokens(text, cell, places, index) for cell in _CELL.finditer(text, *line.span())]
        if not any(token.role is not WordRole.LABEL for cell in cells for token in cell):
            continue
        if len(cells) == 1:
            header, width = [], 0
            yield Passage(cells[0])
        elif any(map(_has_numeral, cells)):
            # An empty corner may leave the header a cell short.
            fits = len(cells) - len(header) in (0, 1)
            yield from _row(cells, [[]] * (len(cells) - len(header)) + header if fits else [[]] * len(cells))
            width = len(cells)
        else:
            # Labels under a row of numbers belong to that row, and not to the next.
            header = header if width == len(cells) else cells


def _has_numeral(tokens: Sequence[Token]) -> bool:
    return any(token.numeral is not None for token in tokens)


def has(tokens: Sequence[Token], *roles: WordRole) -> bool:
    for token in tokens:  # noqa: SIM110 - called for nearly every word, and twice as quick as any()
        if token.role in roles:
            return True
    return False


def _in_digits(prose: str, numerals: Sequence[Numeral]) -> str:
    """Writes zeros over each numeral, so that "twenty-one" and "more than 20" are one token each."""
    parts = []
    position = 0
    for numeral in numerals:
        lead = prose[position : numeral.start]
        if numeral.bound:
            start, end = opening_span(lead, len(lead))
            lead = lead[:start].ljust(end) + lead[end:]
        parts += [lead, "0" * (numeral.end - numeral.start)]
        position = numeral.end
    return "".join([*parts, prose[position:]])


def _tokens(text: str, cell: re.Match[str], places: dict[int, int], index: FactNameIndex) -> list[Token]:
    tokens: list[Token] = []
    in_aside = False
    for found in _TOKEN.finditer(text, *cell.span()):
        kind = found.lastgroup
        if kind == "word" or (kind == "mark" and not (in_aside and found[kind] == ")")):
            _add(tokens, word(found[kind], index.language), index)
        elif kind == "number":
            tokens.append(Token(WordRole.NUMBER, numeral=places.get(found.start())))
        elif kind:
            # Brackets with no number inside are read as part of their clause: "calls (missed): 5".
            in_aside = found[kind] == "(" or (in_aside and found[kind] != ")")
    return tokens


def _add(tokens: list[Token], token: Token, index: FactNameIndex) -> None:
    """Adds a word, joining it to the one before where the two are one name: "signed up", "did not show"."""
    last = tokens[-1] if tokens else _LABEL
    is_negated = last.role is WordRole.NOT
    joined = ("no" if is_negated else last.stem) + token.stem
    if last.stem and joined in index.terms:
        tokens[-1] = Token(WordRole.NAME, joined, last.participle or token.participle, token.plural)
    elif is_negated:
        tokens[-1] = _UNKNOWN
        tokens.append(_UNKNOWN)
    elif token.stem in PARTICLES and token.role is WordRole.UNKNOWN and last.role is WordRole.NAME:
        # "Call-outs" are not calls.
        tokens[-1] = _UNKNOWN
    elif token.stem in index.terms and token.role in _FREE_ROLES:
        tokens.append(Token(WordRole.NAME, token.stem, token.participle, token.plural))
    else:
        tokens.append(token)


def _row(cells: list[list[Token]], header: list[list[Token]]) -> Iterator[Passage]:
    filled = [(cell, heading) for cell, heading in zip(cells, header, strict=True) if cell]
    if _has_numeral(filled[0][0]) and not any(has(heading, *_NAMING_ROLES) for heading in header):
        # Numbers come first, so that a label belongs to the cell before it.
        filled.reverse()
    several = sum(has(cell, WordRole.NUMBER) for cell, _ in filled) > 1
    label: list[Token] = []
    for cell, heading in filled:
        if not has(cell, WordRole.NUMBER):
            label = cell[:_MAX_LABEL]
        else:
            words = [token for token in heading[:_MAX_LABEL] + label if token.role is not WordRole.NUMBER]
            yield Passage(
                [*words, _LABEL, *cell], vague=several and bool(label) and not has(heading, *_NAMING_ROLES)
            )
