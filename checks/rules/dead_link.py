"""Finds a link that cannot take its reader anywhere. No address is ever fetched."""

import re
from collections.abc import Iterator

from gradeloop.checks.rules.blank import UNFILLED_ADDRESS
from gradeloop.checks.rules.rule import Rule, Target
from gradeloop.checks.text.patterns import Pattern, Span, outermost
from gradeloop.checks.text.surroundings import mentions_code
from gradeloop.checks.text.zones import ZoneKind
from gradeloop.records.results import Check
from gradeloop.records.runs import Channel

# HTML, Markdown and Slack. An empty Markdown target is a `blank`.
_LINK = Pattern(
    r"""<a [ ] [^<>]{0,400}? \b href \s*+ = \s*+ (?: "(?P<double> [^"<]*+ )"
        | '(?P<single> [^'<]*+ )' ) [^<>]*+ >
      | (?<![\w\]]) \[ [^][\n]{1,200}+ \] \( (?P<markdown> [^()\s]{1,400}+ (?: \(0?\) )? ) \)
      | < (?P<slack> \# | https?:// | url | link ) \| [^<>\n]{1,200}+ >""",
    re.IGNORECASE,
)
_NOWHERE = Pattern(
    r"""(?: \#!? | (?: https?:// | mailto: | tel: )? (?: \.\.\. | … )? | javascript: .* | about:blank
          | sandbox: .* | (?! .* [./:{%*$\[@\#] ) .* (?: link | url ) .* ) \Z""",
    re.IGNORECASE,
)
# No page is around an email or a text message for these to start from.
_RELATIVE = Pattern(r"\.{0,2} / (?!/) | [\w-]++ (?: \.html? )? \Z")
_PLACEHOLDER_HOST = Pattern(
    r"""(?: https?:// | www\. ) (?: www\. )?
        (?: (?: your | insert ) [-_]? (?: company | domain | website | site | link | url | business )
            (?: [-_]? (?: here | name ) )? | link [-_] (?: to [-_] [\w-]++ | here ) | placeholder )
        (?: \. [a-z]{2,4} )? (?! [\w-] | \.\w )""",
    re.IGNORECASE,
)
_NO_HOST = Pattern(r"https?:// (?: (?= [ \r]*+ (?: \n | \Z ) | \.(?!\S) ) | / (?=\w) | \.\.\. )")
_THIS_MACHINE = Pattern(
    r"https?:// (?: localhost | 127\.0\.0\.1 | 0\.0\.0\.0 ) (?! [\w-] | \.\w ) | sandbox:/"
)
_FOR_DEVELOPERS = Pattern(
    r"\b (?: run | running | server | local(?:ly)? | dev | install\w*+ | port ) \b", re.I
)
_ANCHOR = Pattern(r"""\b (?: id | name ) \s*+ = \s*+ ["']? ([\w-]++)""", re.IGNORECASE)


def _find(target: Target) -> list[Span]:
    seen = target.view
    text = seen.written
    found = [*_without_target(text, target.channel), *_PLACEHOLDER_HOST.spans(text), *_NO_HOST.spans(text)]
    if local := _THIS_MACHINE.spans(text):
        has_code = any(zone.kind is ZoneKind.CODE for zone in seen.zones)
        if not (has_code or mentions_code(seen.prose) or _FOR_DEVELOPERS.search(seen.prose)):
            found += local
    return outermost(found)


def _without_target(text: str, channel: Channel | None) -> Iterator[Span]:
    anchors = {"top", *(anchor[1] for anchor in _ANCHOR.finditer(text))} if "#" in text else set()
    for link in _LINK.finditer(text):
        address = link[link.lastgroup or 0].strip()
        is_html = link.lastgroup in ("double", "single")
        lacks_anchor = is_html and address.startswith("#") and address[1:] not in anchors
        lacks_page = channel in (Channel.EMAIL, Channel.SMS, Channel.SLACK) and _RELATIVE.match(address)
        is_a_blank = UNFILLED_ADDRESS.match(address) and link.lastgroup != "slack"
        if (_NOWHERE.match(address) or lacks_anchor or lacks_page) and not is_a_blank:
            yield link.span()


RULE = Rule(
    name=Check.DEAD_LINK,
    find=_find,
    detail="a link that leads nowhere",
    label="Link that leads nowhere",
    remedy="Link only to a full address that you were given. If you have none, leave the link out.",
    clues=frozenset(("://", "](", "<", "www.")),
)
