"""Finds text that was decoded wrongly, or not at all, on its way to the reader."""

from gradeloop.checks.rules.rule import Rule, Target
from gradeloop.checks.text.patterns import Pattern, Span, Triggers, outermost
from gradeloop.checks.text.surroundings import Surroundings
from gradeloop.records.results import Check, Part

_HEX = "[0-9A-F]"
_UNDECODED = Triggers(
    # Quoted-printable: a character of two bytes or more.
    ("=", Pattern(rf"= [C-F]{_HEX} (?: = [89AB]{_HEX} ){{1,3}}+")),
    ("%", Pattern(rf"(?<![^\s]) [^\W\d]++ (?: (?: %{_HEX}{{2}} )++ [\w,.!']*+ ){{3,}}+ (?!\S)")),
    # An apostrophe that had no place in the character set.
    (
        ("?t", "?ll", "?re", "?ve", "?m"),
        Pattern(
            r"\b (?: [A-Za-z]{2,6} n \?{1,3} t | (?: I | [Ww]e | [Yy]ou ) \?{1,3} (?: ll | re | ve | m ) ) \b"
        ),
    ),
    # A terminal's colours, and a tokenizer's bytes.
    ("\x1b", Pattern(r"\x1b \[ [\d;]*+ m")),
    ("\0", Pattern(r"(?<=\w) \0 (?=\w)")),
    (("<0x",), Pattern(rf"(?: <0x{_HEX}{{2}}> )++")),
)
# Letters that a character set lacked. Once, it may be a missing space.
_UNKNOWN_LETTERS = Pattern(r"\? (?<= [A-Za-z]\? ) \?? (?= [a-z] )")
# A mail's header may be encoded, and its body may not.
_ENCODED_WORD = Pattern(r"=\? (?i: utf-8 | iso-8859-\d++ ) \? [BbQq] \? [^\s?]*+ \?=")
_LOST = Pattern(
    r"[\ufffd\ud800-\udfff]++ | (?: [Ġ▁] [a-zA-Z]++ [,.]? ){2,}+ (?! ｜ ) | ï»¿ | ï¿½"
    # UTF-8 read as GBK or Shift JIS, and Cyrillic read as Latin-1.
    r"| 锟斤拷 | 鈥[檚檛淚] | (?: [縺繧繝] . ){2,}+ | [À-ÖØ-öø-ÿ]{6,}+"
)
# UTF-8 that was read as Windows-1252, Mac Roman, code page 437 or Windows-1251. ftfy decides.
_SUSPECT = Pattern(
    r"""[Â-ô] [\x80-\xbfŒœŠšŸŽžƒˆ˜–—‘-„†-•…‰‹›€™]{1,3}+ | ‚Ä [^\x00-\x7f] | [√¬├┬] [^\x00-\x7f]
        | ΓÇ [^\x00-\x7f]
      | вЂ [^\x00-\x7f] | (?: [РС] [^\x00-\x7fА-я] ){2}"""
)
# Typographic marks and emoji alone are never garbled.
_UNUSUAL = Pattern(r"[^\x00-\x7f‘’“”–—•…€£\ufe0f\ufffc\u2600-\u27bf\U0001f300-\U0001faff]")
_CONTEXT = 12
_MOST_SUSPECTS = 50


def _find(target: Target) -> list[Span]:
    seen = target.view
    prose = seen.own_prose
    found = [match.span() for match in _UNDECODED.matches(prose)]
    if target.part is Part.BODY and "=?" in prose:
        found += _ENCODED_WORD.spans(prose)
    if "?" in prose and len(unknown := _UNKNOWN_LETTERS.spans(prose)) > 1:
        found += unknown
    if not seen.text.isascii() and _UNUSUAL.search(prose):
        found += _LOST.spans(prose)
        found += [span for span in _SUSPECT.spans(prose)[:_MOST_SUSPECTS] if _is_mojibake(prose, *span)]
    return [seen.original(*span) for span in outermost(found) if not Surroundings.of(prose, *span).in_quotes]


def _is_mojibake(prose: str, start: int, end: int) -> bool:
    # Imported here, as it takes a tenth of a second and few messages get this far.
    from ftfy.badness import is_bad

    return is_bad(prose[max(0, start - _CONTEXT) : end + _CONTEXT])


RULE = Rule(
    name=Check.GARBLED,
    find=_find,
    detail="characters that were decoded wrongly, or not at all",
    label="Garbled characters",
    remedy="If a name or a text that you were given has garbled characters, write it as it should read.",
)
