"""Finds a tool call that the model wrote out as text, so that the reader sees it and nothing ran."""

import re
from collections.abc import Iterator

from gradeloop.checks.rules.rule import Rule, Target
from gradeloop.checks.text.patterns import Pattern, Span, Triggers
from gradeloop.checks.text.surroundings import Surroundings, mentions_code
from gradeloop.checks.text.zones import ZoneKind
from gradeloop.records.results import Check

_TAGS = Pattern(
    r"""< /? (?: \w{1,12} : )?
        (?: (?: tool | function ) [_-]? (?: calls? | use | code | results? | response | outputs? )
          | use_mcp_tool | tool_name | arg_key | TOOLCALL | function = [\w.-]++
          | (?: invoke | function | tool | parameter ) (?= [ ] name= ) ) (?: [ ] [^<>\n]{0,120}+ )? >"""
)
_BRACKETS = Pattern(
    r"""\[ (?: TOOL_(?: CALLS? | REQUEST | RESULTS? )
             | (?i: (?: tool | function ) [ _] (?: call | use | result ) s? ) [: ] [^][\n]{1,200}+
             | (?i: (?: calling | called | calls? | using | invoking ) (?: [ ] (?: tool | function ) :? )? )
               [ ] [a-z]++ _ [^][\n]{1,200}+ ) \]"""
)
_NAMESPACES = Pattern(
    r"""\b (?: to=functions\.\w++ | functions\.\w++ (?= [(:{] | [ ]\{ ) | default_api\.\w++
             | multi_tool_use\.parallel )"""
)
_REACT = Pattern(r"^ [*]*+ Action: [^\n]{1,80}+ \n [*]*+ Action[ ]Input:", re.MULTILINE)
_JSON = Pattern(
    r"""(?P<quote> ["'] ) (?:
        (?: name | tool | tool_name | function | function_name | action | recipient_name ) (?P=quote)
        \s*+ : \s*+ ["'] [\w.-]++ ["'] \s*+ , \s*+
        ["'] (?: arguments | parameters | params | args | input | tool_input | action_input ) ["']
      | (?: tool_calls | function_call | functionCall | tool_use ) (?P=quote)
      | arguments (?P=quote) \s*+ : \s*+ \{ [^{}]{0,400}+ \} \s*+ , \s*+ ["'] name ["'] )"""
)
# With nothing else in the message, a plainer form is enough.
_ALL_THERE_IS = Pattern(
    r"""\A \s*+ (?: call: \w++ \{ | [a-z]++ \( \w++ =" (?= [^\n]*? \) \s*+ \Z )
                 | < (?P<tool> [a-z]++ _ \w++ ) > (?= \s*+ < \w++ > ) )"""
)
_CALLS = Triggers(
    ("{(<", _ALL_THERE_IS),
    ("<", _TAGS),
    ("[", _BRACKETS),
    (("functions.", "default_api", "multi_tool"), _NAMESPACES),
    (("Action Input",), _REACT),
    ("{", _JSON),
    ("`", Pattern(r"``` tool_(?: code | call | use | outputs? )")),
)
# send_sms(to="…"), lookupOrder({"id": 7}) and get_order{"id": 7}.
_FUNCTION = Pattern(
    r"""(?<![\w.]) (?P<name> [a-z][a-z\d]*+ (?: [_.][a-z\d]++ | [A-Z][a-z\d]++ ){1,8}+ )
        (?: (?P<named> \( \s*+ (?: \w++ [ ]? [=:] [ ]? ["'\d\[{TF] | \{ ) | [ ]? \{" ) | \( )"""
)
_STARTS_A_LINE = Pattern(r"""(?: \A | \n | [.!…:] [ ] ) [ \[`]*+ \Z""")
_ANNOUNCES = Pattern(
    r"""\b (?: I['’]ll | I[ ]will | I['’]m | I[ ]am | I[ ]need | let[ ]me | let['’]s | moment | second
        | hold[ ]on
             | checking | looking | calling | searching | booking[ ]that | right[ ]away | on[ ]it
             | now ) \b""",
    re.IGNORECASE,
)
_FEWEST_LETTERS = 12


def _find(target: Target) -> list[Span]:
    seen = target.view
    if not (calls := [*(call.span() for call in _CALLS.matches(seen.source)), *_functions(target)]):
        return []
    first = min(calls)[0]
    # Only what leads up to a call can present it as an example.
    lead = f"{target.question} {seen.source[:first].rpartition('```')[0] or seen.source[:first]}"
    if mentions_code(lead):
        return []
    unquoted = seen.source_without(ZoneKind.QUOTED)
    for start, end in sorted(calls):
        is_quoted = unquoted[start:end] != seen.source[start:end]
        is_a_sample = seen.written[start] != seen.source[start] and _presents_a_sample(seen.prose)
        if not is_quoted and not is_a_sample and not Surroundings.of(seen.source, start, end).in_quotes:
            return [(start, end)]
    return []


def _presents_a_sample(prose: str) -> bool:
    """Tells whether the words around code show it to the reader, and do not announce the model's own step."""
    return sum(map(str.isalpha, prose)) >= _FEWEST_LETTERS and not _ANNOUNCES.search(prose)


def _functions(target: Target) -> Iterator[Span]:
    """Yields each call of one of the run's tools, and each that stands alone with named arguments."""
    seen, run = target.view, target.context.run
    if "(" not in seen.source and "{" not in seen.source:
        return
    if not (calls := list(_FUNCTION.finditer(seen.source))):
        return
    tools = {*run.tools, *(call.tool for call in run.calls), *target.context.settings.tools}
    for call in calls:
        is_prose = seen.written[call.start()] == call[0][0] or not seen.words
        around = Surroundings.of(seen.source, *call.span())
        is_known = call["name"] in tools and not around.about_programs
        if is_known or (call["named"] and is_prose and _STARTS_A_LINE.search(around.before)):
            yield call.span("name")


RULE = Rule(
    name=Check.TOOL_CALL_TEXT,
    find=_find,
    detail="a tool call written out as text",
    label="Tool call shown as text",
    remedy="To use a tool, call it. Never write a call, its arguments or its raw result into a message.",
    clues=_CALLS.triggers,
)
