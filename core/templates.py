"""Reads instructions as a template, Jinja2 or `{name}`, without ever rendering them.

Jinja2's own analysis compiles the text, which evaluates constants and fails on an unknown filter or a
stray brace. Instructions are full of stray braces, so this scans for tags and leaves the rest as text.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

_BLANKS = re.compile(r"[\s\u00ad\u200b-\u200f\u2060\ufeff]+")

# A tag cannot hold its own opening, so an unclosed one is given up at the next, and the scan is linear.
_TAG = re.compile(
    r"""
      \{%[-+]?\s*+raw\s*+[-+]?%\} (?P<raw>.*?) (?:\{%[-+]?\s*+endraw\s*+[-+]?%\}|\Z)
    | \{\# (?:(?!\{\#).)*? \#\}
    | \{%[-+]?\s*+ (?P<keyword>\w++) (?P<arguments>(?:(?!\{%).)*?) %\}
    | \{\{ (?! \{ | \s*+\} | \s*+["']?[\w -]*+["']?\s*+: )  # not the escaped braces of a JSON example
        (?P<expression>(?:(?!\{\{).)*?) \}\}
    | \{ (?P<field>[^\W\d]\w*+(?:\.\w++|\[\w++\])*+) (?:![rsa])? (?::(?!\s|\d+\})[^{}"'\n]*+)? \}
    """,
    re.VERBOSE | re.DOTALL,
)
_SUBSCRIPT = re.compile(r"""\[["']?(\w++)["']?\]""")
_STRING = re.compile(r""" "[^"]*" | '[^']*' """, re.VERBOSE)
_NAME = re.compile(
    r"(?P<applied>\|\s*+|\bis\s++(?:not\s++)?)?(?<![\w.])(?P<path>[^\W\d]\w*+(?:\.\w++)*+)"
    r"(?:\s*+(?P<follows>\(|=(?!=)))?"
)
_TARGETS = re.compile(r"[\w\s,()]*?(?=\bin\b|=|\Z)")
_RESERVED = frozenset(
    {"and", "or", "not", "in", "is", "if", "else", "recursive", "loop", "true", "false", "none"}
)


def squeeze(text: str) -> str:
    """The text without whitespace, byte order marks or other characters of no width."""
    return _BLANKS.sub("", text)


def tags_in(text: str) -> Iterator[re.Match[str]]:
    """Each tag. The group `field` is set for a `{name}`, and not for Jinja2's."""
    return _TAG.finditer(text)


def has_only_fields(text: str) -> bool:
    """Whether it is filled as `{name}` fields. One tag of Jinja2 makes all of it a Jinja2 template."""
    return all(tag["field"] for tag in tags_in(text))


def variables_in(text: str) -> set[str]:
    """The variables that a run has to supply, such as `name` and `customer.city`."""
    read: set[str] = set()
    bound: set[str] = set()
    for tag in _TAG.finditer(text):
        if tag["field"]:
            read.add(_SUBSCRIPT.sub(r".\1", tag["field"]))
        elif tag["expression"]:
            read |= _names_in(tag["expression"])
        elif tag["keyword"] in {"if", "elif", "with"}:
            read |= _names_in(tag["arguments"])
        elif tag["keyword"] in {"for", "set"} and (targets := _TARGETS.match(tag["arguments"])):
            sources = _names_in(tag["arguments"][targets.end() :])
            read |= sources
            bound |= set(re.findall(r"\w+", targets[0])) - {_root(path) for path in sources}
    return {path for path in read if _root(path) not in bound}


def _names_in(expression: str) -> set[str]:
    code = _STRING.sub(" ", _SUBSCRIPT.sub(r".\1", expression))
    paths = set()
    for name in _NAME.finditer(code):
        # What is called or assigned is a function, a method or a keyword argument.
        path = name["path"].rpartition(".")[0] if name["follows"] else name["path"]
        if path and not name["applied"] and _root(path).lower() not in _RESERVED:
            paths.add(path)
    return paths


def _root(path: str) -> str:
    return path.partition(".")[0]


class TemplateOutline:
    """What every filling of one template has in common: its literal text, in order."""

    def __init__(self, template: str) -> None:
        literals = _literals(template)
        unescaped = [literal.replace("{{", "{").replace("}}", "}") for literal in literals]
        # Doubled braces are escapes in a format string and plain text elsewhere, and nothing says which.
        readings = (literals, unescaped, [template])
        self._readings = {tuple(map(squeeze, reading)) for reading in readings}
        self.literal_length: int = len(squeeze("".join(literals)))

    def fits(self, text: str) -> bool:
        """Whether `text` could be the template, filled in or as it stands, whitespace aside."""
        squeezed = squeeze(text)
        return any(_holds_in_order(squeezed, reading) for reading in self._readings)


def _literals(template: str) -> list[str]:
    """The stretches of text that are always printed. Anything may stand between one and the next."""
    stretches: list[list[str]] = [[]]
    opened: defaultdict[str, list[int]] = defaultdict(list)
    position = 0
    for tag in _TAG.finditer(template):
        stretches[-1] += template[position : tag.start()], tag["raw"] or ""
        position = tag.end()
        keyword = tag["keyword"] or ""
        if keyword.startswith("end") and opened[keyword[3:]]:
            del stretches[opened[keyword[3:]].pop() :]
            stretches.append([])
        elif keyword == "set" and "=" in tag["arguments"]:
            continue
        elif keyword or tag["expression"] or tag["field"]:
            opened[keyword].append(len(stretches))
            stretches.append([])
    stretches[-1].append(template[position:])
    return ["".join(stretch) for stretch in stretches]


def _holds_in_order(text: str, literals: tuple[str, ...]) -> bool:
    if len(literals) == 1:
        return text == literals[0]
    first, *middle, last = literals
    position, end = len(first), len(text) - len(last)
    if position > end or not text.startswith(first) or not text.endswith(last):
        return False
    # The earliest place leaves the most room for the rest, so no choice is ever taken back.
    for literal in middle:
        found = text.find(literal, position, end)
        if found < 0:
            return False
        position = found + len(literal)
    return True
