"""Finds a message that is the model's way of saying that it has nothing to send."""

import re

from gradeloop.checks.rules.rule import Rule, Target
from gradeloop.checks.text.patterns import Pattern, Span
from gradeloop.checks.text.surroundings import Surroundings
from gradeloop.records.results import Check, Part

_NOTHING = r"""(?: no [ _-]? (?: reply | response | message | output | answer | content | op )
                   (?: [ _] (?: is[ ] )? (?: needed | required | necessary | requested | to[ _]send ) )?
               | (?: do[ _]not | don['’]t ) [ _] (?: reply | respond | send ) | nothing[ _]to[ _](?:send|say)
               | (?: stays?[ _] | remains?[ _] )? silen(?:t|ce) | empty (?: [ _] (?: response | message ) )?
               | skip | pass | ignore | heartbeat[ _]ok | end[ _]turn )"""
_WHOLE = Pattern(
    rf"""[\s"'`]*+ (?:
        [\[(<{{*_]++ [ ]? (?i: {_NOTHING} ) \.? [ ]? /? [\])>}}*_]++
      | (?= [A-Z_ -]++ \W*+ \Z ) (?! PASS ) (?i: {_NOTHING} )
      | (?i: no[ _-]?reply
           | no[ ](?:reply|response|message)[ ](?:is[ ])?(?:needed|required|necessary|requested)
           | (?: no | nothing | end | skip )_\w++ | [a-z]{{1,20}}_ (?: ok | skip ) )
    ) [\s."'`]*+"""
)
_LONGEST_WHOLE = 60
# Beside other words it counts only at an edge of a line, where no sentence holds it.
_TOKEN = r"""(?: NO_(?:REPLY|RESPONSE|MESSAGE)(?:_NEEDED)? | HEARTBEAT_OK | (?:ANNOUNCE|REPLY)_SKIP
             | \[SILENT\] | TERMINATE (?= \W*+ \Z ) )"""
_AT_AN_EDGE = Pattern(
    rf"""(?: ^ | (?<= [.!?] ) | (?<= [^\w\s:=,] [ ] ) | (?<= [a-z][ ] ) (?= [A-Z]++_[A-Z_]++ \s*+ \Z ) )
        [*\[<]{{0,2}} (?P<token> {_TOKEN} ) [*\]>.]{{0,3}}+ (?= [ \r]*+ $ | [ ]*+ [:–—-] [ ] | [ ][A-Z] )""",
    re.MULTILINE,
)
_NAMES_IT = Pattern(
    r"\b (?: from | with | as | is | to | of | (?: reply | answer | send | say | return | output )s? ) [ ] \Z"
)


def _find(target: Target) -> list[Span]:
    seen = target.view
    if len(seen.source) <= _LONGEST_WHOLE and _WHOLE.fullmatch(seen.source):
        return [(0, len(seen.source))]
    if not ("_" in seen.prose or "SILENT" in seen.prose or "TERMINATE" in seen.prose):
        return []
    return [
        seen.original(*match.span("token"))
        for match in _AT_AN_EDGE.finditer(seen.own_prose)
        if not _NAMES_IT.search(Surroundings.of(seen.prose, *match.span("token")).before)
    ]


RULE = Rule(
    name=Check.SILENCE_TOKEN,
    find=_find,
    detail="a signal that there is nothing to send, sent as a message",
    label="Silence token sent",
    remedy="If there is nothing to say, send nothing. Never send a word or a code that stands for silence.",
    parts=(Part.BODY,),
)
