"""Applies a model's edits to a text by line number, and forgives their indentation."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

# What a model copies from the way that it was shown the code.
_LINE_NUMBER = re.compile(r"(?m)^ *\d+\| ?")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class BadPatchError(Exception):
    """Plain code turns a patch down. The words are for the model and for people."""


@dataclass(frozen=True, slots=True)
class CodeEdit:
    file: str
    # From 1, and both included.
    first_line: int
    last_line: int
    # What stands in their place. Empty to delete them.
    code: str


def parsed(text: str) -> ast.Module:
    """Parses and compiles a text, which also finds a `return` outside a function. Nothing runs."""
    with warnings.catch_warnings(action="ignore"):
        source = text.encode(errors="surrogateescape")
        compile(source, "patch", "exec", dont_inherit=True)
        return ast.parse(source)


def syntax_error_in(text: str) -> str | None:
    try:
        parsed(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return str(error).replace("(patch, ", "(") or type(error).__name__
    return None


def lines_of(text: str) -> list[str]:
    """Returns the lines, with their ends. Unlike `splitlines`, it counts as git and Python do."""
    return _LINE.findall(text)


def applied(edits: Sequence[CodeEdit], text: str) -> str:
    """Returns one file's text with its edits. Every number means a line of the text as it was."""
    lines = lines_of(text)
    ordered = sorted(edits, key=lambda edit: edit.first_line)
    for earlier, later in pairwise(ordered):
        if later.first_line <= earlier.last_line:
            raise BadPatchError(f"two edits change line {later.first_line} of {later.file}; make them one")
    for edit in reversed(ordered):
        readings = list(_readings(edit, lines, newline="\r\n" if "\r\n" in text else "\n"))
        # Of the ways to indent the new lines, the first that is valid Python is meant.
        valid = (reading for reading in readings if not syntax_error_in(reading))
        lines = lines_of(next(valid, readings[0]) if edit.file.endswith(".py") else readings[0])
    return "".join(lines)


def _readings(edit: CodeEdit, lines: list[str], newline: str) -> Iterator[str]:
    new = _LINE_NUMBER.sub("", re.sub(r"\r\n?", "\n", edit.code))
    written = [_squeezed(line) for line in new.strip("\n").split("\n")] if new.strip() else []
    start, end = edit.first_line - 1, edit.last_line
    before = _echoed(written, lines[max(0, start - len(written)) : start])
    after = _echoed(written[::-1], lines[end : end + len(written)][::-1])

    def blocks(start: int) -> Iterator[list[str]]:
        return _indented(new, _indent(next(filter(str.strip, lines[start:]), "")))

    def spliced(block: list[str], start: int, end: int) -> str:
        ending = lines[end - 1][len(lines[end - 1].rstrip("\r\n")) :]
        return "".join([*lines[:start], newline.join(block) + ending if block else "", *lines[end:]])

    def keeps_neighbours(block: list[str]) -> bool:
        echoes = [*block[:before], *block[len(block) - after :]]
        neighbours = [*lines[start - before : start], *lines[end : end + after]]
        return list(map(_indent, echoes)) == list(map(_indent, neighbours))

    # A model often writes the neighbouring lines out again, and they must not be doubled. But a line that
    # reads like its neighbour at another depth, such as `return 0` or `)`, is more likely its own.
    wider = start - before, end + after
    yield from (spliced(block, *wider) for block in blocks(start - before) if keeps_neighbours(block))
    yield from (spliced(block, start, end) for block in blocks(start))
    yield from (spliced(block, *wider) for block in blocks(start - before))
    # It may name a whole function, and write only the line of it that changes.
    named = list(map(_squeezed, lines[start:end]))
    for twin in get_close_matches(written[0], named, n=1) if len(written) == 1 else ():
        at = start + named.index(twin)
        yield from (spliced(block, at, at + 1) for block in blocks(at))


def _echoed(written: list[str], before: list[str]) -> int:
    """Counts the first of the written lines that repeat the last of those before them."""
    known = list(map(_squeezed, before))
    counts = range(min(len(written) - 1, len(known)), 0, -1)
    return next((count for count in counts if written[:count] == known[-count:]), 0)


def _indented(new: str, indent: str) -> Iterator[list[str]]:
    """Yields the ways to indent new lines at a place that has this indentation, the likeliest first."""
    lines = new.rstrip().split("\n")
    while lines and not lines[0].strip():
        del lines[0]
    if not lines:
        yield []
        return
    first, *rest = lines
    if _indent(first) == indent:
        yield lines
    # Often only the first line has lost its indentation.
    if not _indent(first) and all(line.startswith(indent) for line in rest if line.strip()):
        yield [indent + first, *rest]
    margin = min((_indent(line) for line in lines if line.strip()), key=len)
    shifted = [indent + line.removeprefix(margin) if line.strip() else "" for line in lines]
    if "\t" in indent:
        shifted = [_indent(line).replace("    ", "\t") + line.lstrip() for line in shifted]
    yield shifted
    yield [indent + first.lstrip(), *rest]
    yield lines


def _squeezed(line: str) -> str:
    return "".join(line.split()).replace("'", '"')


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
