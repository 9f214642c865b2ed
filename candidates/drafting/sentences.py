"""Cuts instructions into sentences, in any script. In doubt it keeps two together rather than cut one up.

    Write to Dr. Rao. Say "Hi. Bye."              two sentences
    {% if vip %}Be warm.{% else %}Be brief.{% endif %}     two, and neither holds a tag
    Greet them{% if vip %} warmly{% endif %}      one, which holds both tags

So any sentence can be replaced or removed, and the template still parses.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from gradeloop.candidates.drafting.markup import Block, Span
from gradeloop.candidates.guards.language.lexicon import INSTRUCTION_OPENERS, OPENING_WORDS

LINE = re.compile(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]++")
# A new item can copy a bullet. It cannot copy a label, such as a number, a tick or a quotation's ">".
MARGIN = re.compile(
    r"""
    [\s\ufeff]*+
    (?: (?P<bullet> [-*•–—+▪◦●] \s++ (?:\[[ xX]\]\s++)? | ・\s*+ )
      | (?P<label>
            \(? (?: \d{1,3}[.)] | [a-z]\) | (?:[A-Ha-h]|[ivx]{1,4}|[IVX]{1,4})\. (?=\s++[^\sa-z]) ) \s++
          | \d{1,2} (?:\.\d{1,2})++ \.? \s++ (?=[A-Z])
          | (?: \d{1,3}、 | [>\u2190-\u27bf\U0001f300-\U0001faff] \ufe0f? ) \s*+
        )
    )?
    """,
    re.VERBOSE,
)
_STOPS = ".!?।؟۔"
_WIDE_STOPS = "。！？"
_CLOSERS = "\"'”’“»)*_」』）"
_STOP = re.compile(rf"[{_STOPS}][{_CLOSERS}]{{0,3}}(?=\s++(?P<next>\S))|[{_WIDE_STOPS}](?![{_CLOSERS}])")
_ENCLOSED = re.compile(
    "|".join(
        rf"{opening}[^{opening[-1]}{closing[-1]}\r\n]{{1,300}}{closing}"
        for opening, closing in ('""', "“”", "„“", "«»", "「」", "『』", "``", (r"\(", r"\)"), (r"\*\*",) * 2)
    )
    + r"|(?<!\w)['‘][^'‘’\r\n]{1,300}['’](?!\w)"
)
_STOP_BEFORE_A_WORD = re.compile(rf"[{_STOPS}{_WIDE_STOPS}](?=.*\w)")
# What a full stop follows without ending the sentence: an initial, a short form, or a German ordinal.
_ABBREVIATION = re.compile(
    r"""
    (?<![\w'’/-])
    (?: [^\W\d_] | Mrs? | M[sx] | Dra? | Prof | St | Sr(?:t?a)? | [HFN]r | Mme | Mlle | Dott | Sig
      | vs | approx | incl | bzw | ggf | vgl | inkl | evtl | ca | ej | bijv | напр
      | (?i:am|im|vom|zum|bis|ab|de[mnr]) \s \d{1,2}
    ) \Z
    """,
    re.VERBOSE,
)
# These can also end a sentence, though not before a digit or a small letter.
_FINAL_ABBREVIATION = re.compile(
    r"(?i)\b(?:no|etc|usw|inc|ltd|max|min|tel|ext|jan|feb|mar|apr|aug|sept?|oct|nov|dec)\Z"
)
_LONGEST_ABBREVIATION = 8
_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,}+)")
# A heading, a table's row, a tag such as `<rules>`, a line of JSON, or a line with no word.
_NOT_PROSE = re.compile(
    r"""[\s\ufeff]*+(?: \#{1,6}\s | \*\*[^*.!?:]{1,40}\*\*$ | \| | </?\w[^<>]*+>$
                      | [{\[\s]*+"[^"]++"\s*+: | \W*+$ )""",
    re.VERBOSE,
)
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_UNFINISHED = re.compile(r"(?:[,:，、：،]|\b(?:an?|the|of|to|by|as|at|for|from|with|and|or))$")
# The lengths at which an editor wraps a line.
_WRAPPED = range(60, 121)
_FARTHEST_FIRST_LETTER = 200
_LETTER = re.compile(r"[^\W\d_]")


def is_closed(words: str) -> bool:
    return words.rstrip(_CLOSERS).endswith((*_STOPS, *_WIDE_STOPS))


def is_lead_in(words: str) -> bool:
    return words.rstrip(_CLOSERS).endswith((":", "："))


def sentence_spans(plain: str, blocks: Sequence[Block]) -> Iterator[Span]:
    """Yields where each sentence is, given what `read_markup` returned."""
    plain = _ENCLOSED.sub(lambda enclosed: _STOP_BEFORE_A_WORD.sub("_", enclosed[0]), plain)
    tags = sorted(((tag, block) for block in blocks for tag in block.tags), key=lambda pair: pair[0])
    for start, end in _passages(plain):
        ends = list(_sentence_ends(plain, start, end))
        for first, last in zip([start, *ends], [*ends, end], strict=True):
            if span := _trimmed(plain, first, last):
                yield from _with_whole_blocks(plain, span, tags)


def _sentence_ends(text: str, start: int, end: int) -> Iterator[int]:
    for stop in _STOP.finditer(text, start, end):
        following = stop["next"] or ""
        if stop[0].startswith(".") and _is_abbreviated(text, stop.start(), following):
            continue
        # Only someone who opens sentences with a small letter ends one before a small letter.
        if following.islower() and not _opens_small(text, start):
            continue
        start = stop.end()
        yield start


def _is_abbreviated(text: str, stop: int, following: str) -> bool:
    window = max(0, stop - _LONGEST_ABBREVIATION), stop
    goes_on = following.isdigit() or following.islower()
    return bool(
        _ABBREVIATION.search(text, *window) or (goes_on and _FINAL_ABBREVIATION.search(text, *window))
    )


def _opens_small(text: str, start: int) -> bool:
    """Returns whether the next letter is anything but a capital, as it is in a script that has none."""
    letter = _LETTER.search(text, start, start + _FARTHEST_FIRST_LETTER)
    return not (letter and letter[0].isupper())


def _trimmed(text: str, start: int, end: int) -> Span | None:
    words = text[start:end]
    return (end - len(words.lstrip()), start + len(words.rstrip())) if _LETTER.search(words) else None


def _with_whole_blocks(text: str, span: Span, tags: Sequence[tuple[Span, Block]]) -> Iterator[Span]:
    """Widens a sentence to the tags right beside it, or else cuts it, until it holds no half of a block."""

    def halves(start: int, end: int) -> list[tuple[Span, Block]]:
        first, last = (bisect_left(tags, at, key=lambda pair: pair[0][0]) for at in (start, end))
        return [(tag, block) for tag, block in tags[first:last] if block.start < start or block.end > end]

    start, end = span
    for _, block in halves(*span):
        if not (text[block.start : start] + text[end : block.end]).strip(" "):
            start, end = min(start, block.start), max(end, block.end)
    waiting = [(start, end)]
    while waiting:
        start, end = waiting.pop()
        if cuts := [edge for tag, _ in halves(start, end) for edge in tag]:
            edges = [start, *cuts, end]
            pieces = (_trimmed(text, *piece) for piece in zip(edges[::2], edges[1::2], strict=True))
            waiting += reversed(list(filter(None, pieces)))
        else:
            yield start, end


def _passages(text: str) -> Iterator[Span]:
    """Yields the span of each paragraph or list item, without its marker. Wrapped lines belong together."""
    span: Span | None = None
    above, fence = "", ""
    for found in LINE.finditer(text):
        line = found[0].rstrip()
        margin = MARGIN.match(line)
        assert margin
        is_code = bool(fence)
        if fence:
            fence = "" if line.lstrip().startswith(fence) else fence
        elif opening := _FENCE.match(line):
            is_code, fence = True, opening[1]
        is_prose = margin.end() < len(line) and not (is_code or _NOT_PROSE.match(line))
        is_item = margin["bullet"] or margin["label"]
        if span and _UNDERLINE.fullmatch(line) and text[slice(*span)] == above and not is_closed(above):
            span = None
        if span and (not is_prose or is_item or _opens_sentence(above, line, _opens_small(text, span[0]))):
            yield span
            span = None
        if is_prose:
            span = span[0] if span else found.start() + margin.end(), found.start() + len(line)
            above = line
    if span:
        yield span


def _opens_sentence(above: str, line: str, opened_small: bool) -> bool:
    """Returns whether a line starts a sentence, and is not the rest of the one above it."""
    if is_closed(above):
        return not (above.endswith(".") and _is_abbreviated(above, len(above) - 1, ""))
    if _UNFINISHED.search(above[-10:]):
        return False
    first_word = line.split()[0].lstrip("*_")
    if not first_word[:1].isupper():
        return opened_small and len(above) not in _WRAPPED
    may_be_a_name = first_word.casefold().rstrip(",:") not in INSTRUCTION_OPENERS | OPENING_WORDS
    return not (may_be_a_name and len(above) in _WRAPPED)
