"""Finds a message that went out inside its packaging: JSON, an SDK's object, a tag, a fence or quotes."""

import re

from gradeloop.checks.rules.rule import Hit, Rule, Target
from gradeloop.checks.text.patterns import Pattern
from gradeloop.checks.text.surroundings import GREETING, mentions_code
from gradeloop.checks.text.zones import ZoneKind
from gradeloop.records.results import Check, Part

_DATA = Pattern(
    r"""\s*+ (?: ``` \w*+ \s*+ | json \s*+ | data:[ ] )?+ (?P<opening>
        (?: \[ \s*+ )? \{ \s*+ (?: \\?["'] [^"'\n]{1,60}+ ["'] | [a-z]\w*+ (?= :[ ]?["'] ) ) \s*+ :
      | \[ \s*+ " (?= [^]]{1,4000}+ \] [\s`]*+ \Z )
      | \[? (?: [A-Z][a-z]*+ ){2,6}+ \( [a-z_]++ =
      | (?: content | role | text ) = ["'] | (?: message | response | reply ) :[ ]" )"""
)
_ENVELOPE = Pattern(
    r"""\{ \s*+ " (?: response | reply | message | content | text | body | answer ) " \s*+ : \s*+ \" """
)
_ENDS_AS_DATA = Pattern(r"""[\]})"'] \s*+ (?: ``` \s*+ )? \Z""")
_LEFT_OVER = Pattern(r"""(?<= [.!?\w] ) " \s*+ \} [\s\]}`]*+ \Z""")
_TAG = Pattern(
    r"""\s*+ (?P<opening> < (?: response | answer | reply | output | result
                              | message | email(?:_body)? | sms | draft ) > | <!\[CDATA\[ )""",
    re.IGNORECASE,
)
_FENCE = Pattern(
    r"\s*+ (?P<opening> (?P<fence> ``` | ~~~ | \"\"\" | ''' ) (?P<tag> \w*+ (?= [ \r]*+ \n ) )? )"
)
_READS_AS_A_MESSAGE = Pattern(
    rf"""{GREETING} [ ,!] | </ (?: p | div | body | html | table ) >
      | (?: [^\W\d]++ ,? [ ] ){{3}} [\w:$€£%]++ [.!?] (?! \S )"""
)
_QUOTED = Pattern(rf"""\s*+ (?P<opening> ["“] {GREETING} ) [^"“”]{{20,}}+ ["”] \s*+""")
_ASKS_FOR_IT = Pattern(
    r"\b (?: json | xml | yaml | html | markdown | code | dict(?:ionary)? | array | format ) \b",
    re.IGNORECASE,
)
# Slack's blocks and Teams' cards are JSON that the reader never sees.
_TAKES_DATA = Pattern(r"blocks | card | json | payload | attachments | embeds", re.IGNORECASE)
_TAIL = 40


def _find(target: Target) -> list[Hit]:
    hit = _packaging(target)
    if hit is None or _ASKS_FOR_IT.search(target.question):
        return []
    tool = target.context.settings.tools.get(target.message.tool)
    return [] if tool and _TAKES_DATA.search(tool.body) else [hit]


def _packaging(target: Target) -> Hit | None:
    seen = target.view
    source, tail = seen.source, max(0, len(seen.source) - _TAIL)
    if data := _DATA.match(source):
        # A sample may open a message, and the words about it follow the fence.
        is_a_sample = source.lstrip().startswith("```") and not _ENDS_AS_DATA.search(source, tail)
        return (
            None if is_a_sample else Hit(data.span("opening"), "the message is wrapped in a program's data")
        )
    if "{" in source and (envelope := _ENVELOPE.search(seen.written)) and not mentions_code(seen.prose):
        return Hit(envelope.span(), "the message is wrapped in a program's data")
    if "}" in source and "{" not in source and (rest := _LEFT_OVER.search(source, tail)):
        return Hit(rest.span(), "the message ends with what is left of a JSON wrapper")
    if (tag := _TAG.match(source)) and source.rstrip().endswith(("]]>", f"</{tag['opening'][1:]}")):
        return Hit(tag.span("opening"), "the message is wrapped in a tag")
    if (fence := _FENCE.match(source)) and _is_all_fenced(source, fence):
        is_code = seen.kind_at(len(source) - len(source.lstrip())) is ZoneKind.CODE
        if not is_code and _READS_AS_A_MESSAGE.search(source):
            return Hit(fence.span("opening"), "the message is wrapped in a code fence")
    if quoted := _QUOTED.fullmatch(source):
        return Hit(quoted.span("opening"), "the message is wrapped in quotation marks", is_slight=True)
    return None


def _is_all_fenced(source: str, fence: re.Match[str]) -> bool:
    return not source[fence.end() :].partition(fence["fence"])[2].strip()


RULE = Rule(
    name=Check.WRAPPER,
    find=_find,
    detail="the message is wrapped in JSON, a tag, a code fence or quotation marks",
    label="Message still in its wrapper",
    remedy="Give the message's own text, with no JSON, tag, code fence or quotation marks around it.",
    parts=(Part.BODY,),
    clues=frozenset((*'{}[(<="“', "```", "~~~", "'''")),
)
