"""Finds the markup in instructions that an edit must not break: template tags, XML tags and comments."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gradeloop.core.templates import Tag, read_tags

Span = tuple[int, int]

_OPENING_KEYWORDS = frozenset(("if", "for", "case", "with", "block", "filter", "macro", "call"))
_BRANCHING_KEYWORDS = frozenset(("else", "elif", "when"))
_ELEMENT = re.compile(r"<(?P<closes>/)?(?P<name>[A-Za-z][\w-]*+)(?:\s[^<>]*+)?>")
_EXAMPLE_NAME = re.compile(r"(?i)example|sample|template")
_TRIPLE_QUOTE = re.compile(r'(?m)^[ \t]*+"""(?=[ \t\r]*+$)')
_FRONT_MATTER_OR_COMMENT = re.compile(
    r"\A\ufeff?---\r?\n[\w-]++:.*?\n---(?=[ \t\r]*+$)|<!--(?:(?!<!--).)*?-->", re.DOTALL | re.MULTILINE
)


@dataclass(frozen=True, slots=True)
class Block:
    """Tags that belong together, such as `if`, `else` and `endif`, or `<rules>` and `</rules>`."""

    tags: tuple[Span, ...]
    # False for a loop, which would repeat a rule or leave it out, and for an example, which would quote it.
    takes_rules: bool

    @property
    def start(self) -> int:
        return self.tags[0][0]

    @property
    def end(self) -> int:
        return self.tags[-1][1]


def read_markup(text: str) -> tuple[str, list[Block]]:
    """Returns the blocks, and a text of the same length that has X for a variable and spaces for markup."""
    tags = read_tags(text)
    plain = _filled(text, ((tag.start, tag.end) for tag in tags), "X")
    plain = _filled(plain, ((tag.start, tag.end) for tag in tags if tag.keyword or tag.is_comment), " ")
    plain = _FRONT_MATTER_OR_COMMENT.sub(lambda found: " " * len(found[0]), plain)
    quotes = [found.span() for found in _TRIPLE_QUOTE.finditer(plain)]
    quotations = (Block(pair, takes_rules=False) for pair in zip(quotes[::2], quotes[1::2], strict=False))
    blocks = [*_template_blocks(tags), *_elements(plain), *quotations]
    return _filled(plain, (tag for block in blocks for tag in block.tags), " "), blocks


def _template_blocks(tags: Iterable[Tag]) -> Iterator[Block]:
    opened: list[list[Tag]] = []
    for tag in tags:
        if tag.keyword in _OPENING_KEYWORDS or (tag.keyword == "set" and "=" not in tag.arguments):
            opened.append([tag])
        elif opened and tag.keyword in _BRANCHING_KEYWORDS:
            opened[-1].append(tag)
        elif opened and tag.keyword.startswith("end"):
            members = [*opened.pop(), tag]
            spans = tuple((member.start, member.end) for member in members)
            yield Block(spans, takes_rules=members[0].keyword not in ("for", "set", "macro"))


def _elements(text: str) -> Iterator[Block]:
    """Yields each pair of XML tags. A tag that is never closed is only a word of its sentence."""
    opened: defaultdict[str, list[Span]] = defaultdict(list)
    for tag in _ELEMENT.finditer(text):
        name = tag["name"]
        if not tag["closes"]:
            opened[name].append(tag.span())
        elif opened[name]:
            yield Block((opened[name].pop(), tag.span()), takes_rules=not _EXAMPLE_NAME.search(name))


def _filled(text: str, spans: Iterable[Span], filler: str) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = filler * (end - start)
    return "".join(characters)
