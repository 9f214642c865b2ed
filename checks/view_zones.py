"""Finds the stretches of a text that are not the assistant's own prose: code and quoted mail."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from gradeloop.checks.patterns import Pattern, Span

# Stands for one character that is not prose, and for a picture.
OBJECT = "\ufffc"


class ZoneKind(StrEnum):
    LINK = "link"
    CODE = "code"
    QUOTED = "quoted"


class Zone(NamedTuple):
    kind: ZoneKind
    start: int
    end: int


CODE = r"""
    ``` (?s:.*?) (?: ``` | \Z )
  | `` [^\n]{1,200}? ``
  | ` (?<!\w`) [^`\n]++ `            # after a letter it is an apostrophe
  | ~~~ (?<![^\n]~~~) \w*+ \n (?s:.{0,20000}?) \n~~~
"""
_CODE = Pattern(CODE)
# ">5 days" is a comparison.
_QUOTED_LINES = Pattern(r"^ [ \t]*+ > (?! [=$€£\d] ) .*", re.MULTILINE)
_EARLIER_MAIL = Pattern(
    r"""^ [ \t]*+ (?:
        (?P<attribution>
            (?: On | Am | El | Le ) [ ] (?= .{0,40} \d ) .{1,200}? (?: \n .{0,100}? )?
            (?: wrote | escribió | a[ ]écrit | schrieb .{0,100}? ) [ \xa0]? : [ \t\r]*+ $ )
      | -{2,}+ [ ]? (?i: original[ ]message | forwarded[ ]message | mensaje[ ](?:original|reenviado)
            | (?:ursprüngliche|weitergeleitete)[ ]nachricht | message[ ](?:d['’]origine|transféré) )
      | Begin[ ]forwarded[ ]message:
      | \** (?: From | Von | De ) [ ]? : .*+ \n
        (?= \** (?: Sent | Gesendet | Enviado(?:[ ]el)? | Envoyé ) [ ]? : )
    )""",
    re.MULTILINE,
)
_MARKED = Pattern(r"\s*+ >")


def code(text: str) -> Iterator[Span]:
    if "`" in text or "~" in text:
        yield from _CODE.spans(text)


def quoted_mail(text: str) -> Iterator[Span]:
    """Lines marked with ">", and everything from the head of an earlier mail that is not so marked."""
    if ">" in text:
        yield from _QUOTED_LINES.spans(text)
    if "\n" in text:
        for head in _EARLIER_MAIL.finditer(text):
            if head["attribution"] and _MARKED.match(text, head.end()):
                yield head.span()
            else:
                yield head.start(), len(text)
                return
