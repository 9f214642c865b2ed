"""The rules that a message's text must keep. Each is one function and one row of `RULES`."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from gradeloop.checks.links import hide_links
from gradeloop.core.results import Check, Part

Span = tuple[int, int]

_BLANK = re.compile(
    r"""\{\{ [^{}\n\0]{1,80} \}\}
      | \{ [^\W\d][\w .-]{0,80} \}
      | \[ (?!object\ Object\]) (?P<label> [^\W\d][\w .,'’/-]{1,80} ) \] (?!\()  # "(" makes it a link
        (?: (?= \[ (?P<reference> [^][\n]{1,80} ) \] ) )?""",
    re.VERBOSE,
)
_LINK_DEFINITION = re.compile(r"^ {0,3}\[([^][\n]{1,80})\]: *<?\0", re.MULTILINE)
_LEAKED_VALUE = re.compile(
    r"""\[object\ Object\]
      | \b (?: undefined | NaN | null(?!\ and\ void) ) \b
      | (?: (?<=[\w,]\ ) | (?<=[$£€]) ) None \b (?!\ of\b)  # a sentence may open with the word""",
    re.VERBOSE,
)
_ESCAPES = re.compile(
    r"""(?P<windows_path> \b[A-Z]:\\(?!n\\|n[A-Z])\S* ) | (?: \\[nrt"] | \\u[0-9a-fA-F]{4} )+""", re.VERBOSE
)


@dataclass(frozen=True, slots=True)
class TextRule:
    find: Callable[[str], Iterator[Span]]
    detail: str
    parts: tuple[Part, ...] = (Part.SUBJECT, Part.BODY)


def empty(text: str) -> Iterator[Span]:
    if not text.strip():
        yield 0, len(text)


def blank(text: str) -> Iterator[Span]:
    visible = hide_links(text)
    link_labels = {label.casefold() for label in _LINK_DEFINITION.findall(visible)}
    for match in _BLANK.finditer(visible):
        if (match["reference"] or match["label"] or "").casefold() not in link_labels:
            yield match.span()


def leaked_value(text: str) -> Iterator[Span]:
    return (match.span() for match in _LEAKED_VALUE.finditer(hide_links(text)))


def escapes(text: str) -> Iterator[Span]:
    return (match.span() for match in _ESCAPES.finditer(text) if not match["windows_path"])


RULES: Mapping[Check, TextRule] = {
    Check.EMPTY: TextRule(empty, "the message has no text", parts=(Part.BODY,)),
    Check.BLANK: TextRule(blank, "a blank that was never filled in"),
    Check.LEAKED_VALUE: TextRule(leaked_value, "a program's value in place of words"),
    Check.ESCAPES: TextRule(escapes, "an escape sequence that the reader sees raw"),
}
