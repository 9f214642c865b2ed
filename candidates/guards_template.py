"""Guards on instructions as a template: what could fill the base must be able to fill the draft."""

import json
import re
from collections.abc import Iterator
from string import Formatter

from jinja2 import Environment, TemplateSyntaxError, nodes

from gradeloop.candidates.guards_revision import Revision
from gradeloop.core.templates import has_only_fields, tags_in, variables_in
from gradeloop.core.text import shorten

# It only ever parses: nothing is compiled or rendered.
_JINJA = Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], autoescape=True)
_INTERNAL = re.compile(r"__[a-z]++__")
_JSON_BLOCK = re.compile(r"(?i)```json\b((?:[^`]++|`(?!``))*+)```")
# What comes along when a text is pasted from a chat, or saved in the middle of a merge.
_LEFTOVERS = {
    "a merge conflict's markers": re.compile(r"(?m)^(?:<{7}|>{7}) \S"),
    "a chat model's opening words": re.compile(
        r"(?i)\A\W*+(?:(?:sure|certainly|of course|okay)\W++)?here(?: is|['’]s| are) [^\n]{0,40}"
        r"\b(?:improved|revised|updated|rewritten|new|optimi[sz]ed) (?:\w+ )?(?:prompt|instructions|version)"
    ),
}
# Control characters, and those that hide or reorder text: a reviewer would not see what they say.
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e01ef]")
# The flags of England, Scotland and Wales are written with tag characters.
_REGIONS = ("".join(chr(0xE0000 + ord(letter)) for letter in name) for name in ("gbeng", "gbsct", "gbwls"))
_FLAG = re.compile(f"\U0001f3f4(?:{'|'.join(_REGIONS)})\U000e007f")
_FIELD = re.compile(r"[^\W\d]\w*+(?:\.\w++|\[\w++\])*+")


def broken_template(revision: Revision) -> Iterator[str]:
    base, draft = revision.base_source, revision.draft_source
    fields, jinja = _variables_by_syntax(base)
    new_fields, new_jinja = _variables_by_syntax(draft)
    if fields and not _format_fault(base):
        if fault := _format_fault(draft):
            yield f"The draft no longer parses as a template: {fault}. Close the brace, or double it."
    elif not (fields and not jinja):
        yield from _jinja_faults(base, draft)
    if new_fields and has_only_fields(base) and not has_only_fields(draft):
        yield "The draft adds a tag of Jinja2, after which no {name} would be filled. Take it out."
    for name in sorted(((new_jinja - jinja) & fields) | ((new_fields - fields) & jinja)):
        right = f"{{{name}}}" if name in fields else f"{{{{ {name} }}}}"
        yield f'The draft writes "{shorten(name, 80)}" in braces that would not be filled. Write {right}.'
    (sound, broken), (now_sound, now_broken) = _json_examples(base), _json_examples(draft)
    if now_sound < sound and now_broken > broken:
        yield "A JSON example in the draft no longer parses. Mend it."
    for name, pattern in _LEFTOVERS.items():
        if pattern.search(draft) and not pattern.search(base):
            yield f"The draft holds {name}. Take them out."
    yield from invisible_characters(base, draft)


def invisible_characters(base: str, draft: str) -> Iterator[str]:
    if added := set(_INVISIBLE.findall(_FLAG.sub("", draft))).difference(base):
        yield f"The draft holds an invisible character (U+{ord(min(added)):04X}). Take it out."


def new_variable(revision: Revision) -> Iterator[str]:
    for name in sorted(variables_in(revision.draft) - variables_in(revision.base)):
        yield (
            f'The draft has the new template variable "{shorten(name, 80)}", which no run is known to '
            "supply. Take it out. To quote a placeholder, put it in square brackets."
        )


def _variables_by_syntax(text: str) -> tuple[set[str], set[str]]:
    """The variables written as `{name}`, and those written in Jinja2."""
    tags = list(tags_in(text))
    fields = variables_in(" ".join(tag[0] for tag in tags if tag["field"]))
    return fields, variables_in(" ".join(tag[0] for tag in tags if not tag["field"]))


def _json_examples(text: str) -> tuple[int, int]:
    """How many fenced examples parse, and how many do not."""
    parsing = [_is_json(block) for block in _JSON_BLOCK.findall(text)]
    return parsing.count(True), parsing.count(False)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _format_fault(text: str) -> str | None:
    try:
        names = [name for _, name, _, _ in Formatter().parse(text) if name is not None]
    except ValueError as error:
        return str(error).lower()
    stray = next((name for name in names if not _FIELD.fullmatch(name)), None)
    return None if stray is None else f'"{{{shorten(stray, 40)}" does not open a variable'


def _jinja_faults(base: str, draft: str) -> Iterator[str]:
    if isinstance(old := _parsed(base), str):
        return
    if isinstance(new := _parsed(draft), str):
        yield f"The draft no longer parses as a template: {shorten(new, 200).rstrip('.')}. Mend the tag."
        return
    for name in sorted(_needs(new) - _needs(old)):
        yield f"The draft's template uses {shorten(name, 80)}, which may not exist when it is filled."


def _parsed(text: str) -> nodes.Template | str:
    try:
        return _JINJA.parse(text)
    except TemplateSyntaxError as error:
        return f"line {error.lineno}: {error.message}"
    except (RecursionError, ValueError):
        return "an expression is too long, or nested too deeply"


def _needs(template: nodes.Template) -> set[str]:
    """What the template takes from the program that fills it, beside variables."""
    needs = set()
    # Not `find_all`: a long chain of operators parses in a loop, and is too deep to walk by recursion.
    waiting: list[nodes.Node] = [template]
    while waiting:
        node = waiting.pop()
        waiting += node.iter_child_nodes()
        match node:
            case nodes.Filter(name=name) if name not in _JINJA.filters:
                needs.add(f'the filter "{name}"')
            case nodes.Test(name=name) if name not in _JINJA.tests:
                needs.add(f'the test "{name}"')
            case nodes.Call(node=nodes.Name(name=name)) if name not in _JINJA.globals:
                needs.add(f'the function "{name}"')
            case nodes.Getattr(attr=str(name)) | nodes.Const(value=str(name)) if _INTERNAL.search(name):
                needs.add(f'the internal attribute "{name}"')
            case nodes.Filter(name="attr"):
                needs.add('the filter "attr"')
            case nodes.Break() | nodes.Continue() | nodes.ExprStmt():
                needs.add('an extension for "break", "continue" or "do"')
            case nodes.Include() | nodes.Extends() | nodes.Import() | nodes.FromImport():
                needs.add("another file")
    return needs
