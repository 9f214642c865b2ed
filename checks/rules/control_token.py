"""Finds the marks that divide a model's conversation: chat-template tokens, and speakers' labels."""

import re

from gradeloop.checks.rules.rule import Rule, Target
from gradeloop.checks.text.patterns import EXAMPLE, Pattern, Span, Triggers, outermost
from gradeloop.checks.text.surroundings import Surroundings
from gradeloop.records.results import Check

_ANGLED = Pattern(
    r"""< [|｜] [\w▁/] [\w▁ :/-]{0,40}+ (?: [|｜] >? | > | \Z ) | < [a-z_]{3,20}+ \| > | << /? SYS >>
      | < /? (?: (?:start|end)_of_(?:turn|text|image) | (?i: eos | bos | eot | eom ) | pad | unk | sep
               | endoftext | im_(?:start|end) | extra_id_\d++ | ctrl\d++ | unused\d++ | SPECIAL_\d++
               | system (?: [_-] (?: reminder | prompt | message ) )? | assistant | human ) >
      | (?P<strike> < /? s > )"""
)
_BRACKETED = Pattern(
    r"""\[ (?: /? (?: INST | SYSTEM_PROMPT | AVAILABLE_TOOLS ) | gMASK | EOS | PAD | UNK | CLS
             | (?i: end[ _]of[ _](?: text | turn | response ) ) | \[ reply_to [\w: ]{0,40}+ \] ) \]"""
)
_HEADING = Pattern(
    r"""^ \#\#\# [ ]? (?: Instruction | Human | Assistant | User ) : | \A \s*+ \#\#\# [ ] Response:""", re.M
)
_OPENING_SPEAKER = Pattern(
    r"""\A \s*+ (?P<label> assistant (?= [ \r]*+ \n ) | (?: [Aa]ssistant | ASSISTANT | AI | Bot
        | ChatGPT ) : )
        (?= \s*+ (?! [a-z] ) (?: [^\s:]++ \s++ ){3} )"""
)
# The model went on to write the next turn itself.
_LATER_SPEAKER = Pattern(
    r"""(?<= \n ) (?P<label> (?: Human | HUMAN | User | USER | user ) : )
        (?= \s*+ \Z | [^\n]{0,400}+ \n \s*+ (?: (?i:assistant) | AI ) : | [^\n]{10,400}? \? \s*+ \Z )
      | (?<= \n\n ) Human: """
)
_TOKENS = Triggers(
    ("<", _ANGLED),
    ("[", _BRACKETED),
    ("#", _HEADING),
    (("ssistant", "ASSISTANT", "AI:", "Bot:", "GPT:"), _OPENING_SPEAKER),
    (("Human:", "HUMAN:", "ser:", "USER:"), _LATER_SPEAKER),
)
_SHOWS_A_CONVERSATION = Pattern(
    rf"\b (?: transcript | conversation | chat | exchange | dialog(?:ue)? | log | {EXAMPLE} | script )s? \b",
    re.I,
)


def _find(target: Target) -> list[Span]:
    text = target.view.written
    if not (tokens := _TOKENS.matches(text)):
        return []
    strikes_through = "<s>" in text and "</s>" in text and not text.rstrip().endswith("</s>")
    strikes_through |= "<s>" in text.lstrip()[1:] and "</s>" in text
    transcript = _SHOWS_A_CONVERSATION.search(text)
    found = []
    for token in tokens:
        is_speaker = token.re in (_LATER_SPEAKER.compiled, _HEADING.compiled)
        if is_speaker and transcript and transcript.start() < token.start():
            continue
        if token.lastgroup == "strike" and strikes_through:
            continue
        if not Surroundings.of(text, *token.span()).is_spoken_of:
            found.append(token.span(token.lastgroup or 0))
    return outermost(found)


RULE = Rule(
    name=Check.CONTROL_TOKEN,
    find=_find,
    detail="a token or a speaker's label from the model's chat template",
    label="Model's control token",
    remedy="Write one message and stop. Put no speaker's label, turn marker or special token in it.",
    clues=_TOKENS.triggers,
)
