"""The built-in rules. To add one, write its module, name it in `Check`, and list it here."""

from collections.abc import Mapping

from gradeloop.checks.rules import (
    ai_disclaimer,
    blank,
    citation_marker,
    control_token,
    cut_off,
    dead_link,
    duplicate,
    empty,
    error_text,
    escapes,
    false_claim,
    garbled,
    leaked_reasoning,
    leaked_value,
    model_refusal,
    operator_note,
    raw_markup,
    repetition,
    secret,
    silence_token,
    too_long,
    tool_call_text,
    wrapper,
    wrong_language,
)
from gradeloop.checks.rules.names import greeting, identifier, link, name, phone, recipient
from gradeloop.checks.rules.rule import Rule
from gradeloop.checks.text.clues import Clues

# Findings come in this order.
_RULES = (
    empty.RULE,
    blank.RULE,
    leaked_value.RULE,
    escapes.RULE,
    cut_off.RULE,
    leaked_reasoning.RULE,
    control_token.RULE,
    silence_token.RULE,
    citation_marker.RULE,
    tool_call_text.RULE,
    wrapper.RULE,
    error_text.RULE,
    operator_note.RULE,
    ai_disclaimer.RULE,
    model_refusal.RULE,
    repetition.RULE,
    garbled.RULE,
    dead_link.RULE,
    raw_markup.RULE,
    too_long.RULE,
    wrong_language.RULE,
    secret.RULE,
    duplicate.RULE,
    false_claim.RULE,
    greeting.RULE,
    recipient.RULE,
    name.RULE,
    link.RULE,
    phone.RULE,
    identifier.RULE,
)
RULES: Mapping[str, Rule] = {rule.name: rule for rule in _RULES}
CLUES = Clues(clue for rule in _RULES for clue in rule.clues)
