"""Finds the marks by which a model cites its sources, where nothing turns them into links."""

import re

from gradeloop.checks.rules.rule import Rule, Target
from gradeloop.checks.text.patterns import Pattern, Span, Triggers, outermost
from gradeloop.checks.text.surroundings import Surroundings, mentions_code
from gradeloop.records.results import Check

_SEARCH_HIT = (
    r"turn\d++ (?: search | file | news | view | image | fetch | product | forecast | academia ) \d++"
)
_MARKERS = Triggers(
    (
        "【",
        Pattern(
            r"""【 (?: [^【】†\n]{0,40}+ † [^【】\n]{0,120}+ | \d++ : \d++ (?<!:[0-5]\d) ) 】
              | (?: (?<= [a-z.] )
                | (?<= [a-z.][ ] ) ) 【 \d\d? 】"""
        ),
    ),
    ("\ue200", Pattern(r"\ue200 [^\ue200\ue201\n]{1,200}+ \ue201")),
    (
        tuple(f"turn{digit}" for digit in range(10)),
        Pattern(rf"(?: (?:file)? cite \W? )? (?: {_SEARCH_HIT} ){{1,20}}+"),
    ),
    (
        "[",
        Pattern(
            r"""(?: :? contentReference )? \[ oai_?cit\w++ : [^][\n]{1,80}+ \] (?: \{index=\d++\} )?
              | \[ (?: cite_(?:start|end) | \^ \d++ \^ | \d++ (?: :\d++ )? † [^][\n]{1,80}+
                     | (?: cite | citation | web | attached_file | source (?:_id)? | chunk(?:_id)? | doc_id )
                       [:=] [ ]? [\w-]*? \d [\d, -]*+
                     | (?: doc | chunk | source_ | ref_ ) _? \d++ ) \] (?! [(:] )
              | %\[ \d++ \]%"""
        ),
    ),
    ("<", Pattern(r"< (?: grok:render | (?:\w++:)? cite [ ] index= | co: [ ] \d ) [^<>]{0,200}+ >")),
)
# "…within 30 days [1][3]." and "…within 30 days.[^2]"
_FOOTNOTES = Pattern(
    r"""(?<! [\]\n] ) (?<= . ) (?: \[ [1-9]\d? \] ){2,}+ (?= [.,] (?!\w) | [ \r]*+ $ | [ ][A-Z] )
      | \[ \^ \d++ \] (?! : )""",
    re.MULTILINE,
)
_SOURCE_LIST = Pattern(
    r"^ \W{0,4} (?: \[ \^? \d++ \] | (?i: sources? | references? | quellen | fuentes ) \b )", re.MULTILINE
)


def _find(target: Target) -> list[Span]:
    text = target.view.written
    found = [
        marker.span()
        for marker in _MARKERS.matches(text)
        if not Surroundings.of(text, *marker.span()).is_spoken_of
    ]
    if ("][" in text or "[^" in text) and not _SOURCE_LIST.search(text):
        found += [span for span in _FOOTNOTES.spans(text) if not _is_an_index(Surroundings.of(text, *span))]
    return outermost(found)


def _is_an_index(around: Surroundings) -> bool:
    """Tells `grid[1][2]` from a citation: it is joined to a name, and no sentence of prose leads to it."""
    name = around.before.rpartition(" ")[2]
    is_a_name = name.isidentifier() and (len(name) <= 3 or name in ("grid", "matrix", "array", "board"))
    return is_a_name or mentions_code(around.sentence) or "=" in around.sentence


RULE = Rule(
    name=Check.CITATION_MARKER,
    find=_find,
    detail="a citation marker that leads the reader to no source",
    label="Citation marker",
    remedy="Leave citation markers out of a message. If the reader needs a source, name it or link to it.",
    clues=_MARKERS.triggers,
)
