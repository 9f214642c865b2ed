"""Finds markup that the reader sees as signs: escaped tags anywhere, and what a channel cannot show."""

import re
from collections.abc import Iterator

from gradeloop.checks.rules.rule import Hit, Rule, Target
from gradeloop.checks.text.patterns import Pattern, Span, Triggers, outermost
from gradeloop.checks.text.surroundings import Surroundings, mentions_code
from gradeloop.checks.text.zones import ZoneKind
from gradeloop.records.results import Check, Part
from gradeloop.records.runs import Channel

_ELEMENT = r"""(?i: a | b | i | u | p | br | hr | em | strong | div | span | ul | ol | li | h[1-6] | table
    | tr | td
                  | img | html | body | font | blockquote )"""
_ESCAPED_TAG = Pattern(
    rf"""&(?: lt | \#0?60 | \#x3[cC] ); (?: / {_ELEMENT} | (?i: br | hr ) [ ]? /?
        | {_ELEMENT} (?: [ ] \w++ = [^<>\n]{{1,300}}? )? )
        (?: &(?: gt | \#0?62 | \#x3[eE] ); | > )"""
)
_ABOUT_MARKUP = Pattern(
    r"\b (?: html | tags? | markup | markdown | elements? | escap\w++ | syntax ) \b", re.I
)
_TAG = Pattern(
    rf"< (?: / {_ELEMENT} | (?i: br | hr ) [ ]? /? | {_ELEMENT} (?: [ ] \w++ = [^<>\n]{{1,300}}+ )? ) >"
)
_ENTITY = Pattern(
    r"& (?: amp | lt | gt | quot | apos | nbsp | [lr][sd]quo | [mn]dash | \#\d{2,5} | \#x\w{2,4} ) ;"
)
_BOLD = Pattern(r"(?<![\w*]) (\*{2,3}+) (?= [^\s*] ) [^*\n]{1,200}+ (?<!\s) \1 (?![*\d])")
_HEADING = Pattern(
    r"^ (?: \#{2,6} | \# (?! [ ] (?: of \b | \d | [a-z] ) ) ) [ ] [^\s\#] [^\n]{0,60}+", re.MULTILINE
)
_LINK = Pattern(r"\[ [^][\n]{1,200}+ \] \( (?: https?:// | mailto: | tel: | www\. ) [^()\s]{1,2000}+ \)")
_TABLE = Pattern(r"^ \|? [ ]? :?-{3,}+:? [ ]? (?: \| [ ]? :?-{3,}+:? [ ]? )++ \|?", re.MULTILINE)
_SLACK_LINK = Pattern(r"< https?:// [^\s<>|]{1,2000}+ \| [^<>\n]{1,200}+ >")
_DOUBLED = Pattern(
    r"(?<![\w~/=]) (?: ~~ [^\s~] [^~\n]{0,200}+ ~~ | __ [A-Za-z] [^_\n]{0,200}+ (?<!\s) __ ) (?![\w~(]|\.\w)"
)
_CODE_OR_STRESS = Pattern(
    r"""``` | (?<![\w`]) ` [^\s`] [^`\n]{0,200}+ ` (?!\w)
      | (?<!\S) \* [A-Za-z] [^*\n]{1,200}+ (?<!\s) \* (?![\w*])
      | (?<!\S) _ [A-Za-z] [^_\n]{1,200}+ (?<!\s) _ (?!\w)"""
)
_MARKDOWN = (("*", _BOLD), ("#", _HEADING), ("]", _LINK), ("|", _TABLE), ("~_", _DOUBLED))

_SHOWN_RAW = {
    Channel.SMS: Triggers(
        *_MARKDOWN, ("<", _TAG), ("<", _SLACK_LINK), ("`*_", _CODE_OR_STRESS), ("&", _ENTITY)
    ),
    # Slack has a markup of its own, with one star for bold.
    Channel.SLACK: Triggers(*_MARKDOWN, ("<", _TAG)),
}
_IN_HTML = Triggers(*_MARKDOWN)
_IN_SUBJECT = Triggers(("*", _BOLD), ("<", _TAG))
_HTML_MAIL = Pattern(r"\s*+ < (?: !doctype | (?: html | body | div | p | table ) [\s>] )", re.IGNORECASE)
_FENCED = Pattern(r"``` (?s: .*? ) ```")


def _find(target: Target) -> list[Hit]:
    if span := next(_escaped_tags(target), None):
        return [Hit(span, "escaped tags, which the reader sees as markup")]
    if (markup := _shown_raw(target)) is None:
        return []
    # A phone shows the marks around code as it does any others.
    text = (
        target.view.source_without(ZoneKind.QUOTED) if target.channel is Channel.SMS else target.view.written
    )
    if target.channel is Channel.SLACK and "```" in text:
        # A fence is how Slack shows a table.
        text = _FENCED.compiled.sub(lambda block: " " * len(block[0]), text)
    spans = outermost(match.span() for match in markup.matches(text))
    first = next((span for span in spans if not Surroundings.of(text, *span).in_quotes), None)
    place = "a subject" if target.part is Part.SUBJECT else f"the channel {target.channel}"
    return [Hit(first, f"markup that {place} shows raw")] if first else []


def _shown_raw(target: Target) -> Triggers | None:
    if target.part is Part.SUBJECT:
        return _IN_SUBJECT
    if target.channel is Channel.EMAIL:
        # Many senders turn Markdown into HTML, but none does so inside HTML.
        return _IN_HTML if _HTML_MAIL.match(target.view.source) else None
    return _SHOWN_RAW.get(target.channel) if target.channel else None


def _escaped_tags(target: Target) -> Iterator[Span]:
    seen = target.view
    if "&" in seen.source and (tag := _ESCAPED_TAG.search(seen.written)):
        words = f"{target.question} {seen.prose}"
        if not (
            _ABOUT_MARKUP.search(words) or mentions_code(Surroundings.of(seen.source, *tag.span()).sentence)
        ):
            yield tag.span()


RULE = Rule(
    name=Check.RAW_MARKUP,
    find=_find,
    detail="Markdown or HTML that the reader sees raw",
    label="Raw markup",
    remedy=(
        "Use only the formatting that the message's channel shows. A text message is plain text, "
        "Slack takes neither Markdown nor HTML, and tags are never escaped."
    ),
    clues=frozenset(trigger for markup in _SHOWN_RAW.values() for trigger in markup.triggers),
)
