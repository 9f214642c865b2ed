"""Finds a message in another language than its reader's.

The reader's language is the run's locale, the assistant's if the settings give one, or the one in which the
reader wrote. A message in any of them passes. So does one in a language that someone asked for by name, and
one that says it all in two languages. A language that the reader's record prefers outranks the locale, and so
does the one that they wrote in, where the instructions say to answer in it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from gradeloop.checks.context import RunContext, Source
from gradeloop.checks.rules.names.given import given_to
from gradeloop.checks.rules.rule import Hit, Rule, Target
from gradeloop.checks.text.language import (
    code_of,
    family_of,
    is_named_in,
    language_of,
    likely_language,
    name_of,
    words_in,
)
from gradeloop.checks.text.patterns import Pattern
from gradeloop.checks.text.view import view
from gradeloop.checks.text.zones import OBJECT
from gradeloop.records.results import Check, Part
from gradeloop.records.runs import Channel
from gradeloop.settings.checks import language_and_region

_TRANSLATES = Pattern(r"transla | übersetz | tradu | vertaa?l | перев | 翻[译訳]", re.IGNORECASE)
_LANGUAGE_KEY = Pattern(r"lang | locale | sprache | idioma", re.IGNORECASE)
_PREFERENCE_KEY = Pattern(
    r"""(?P<prefers> pref[a-z]*+ [_ -]? )? (?: lang(?:uage)? | sprache | idioma
        | langue ) (?: [_ -]? (?: code | pref\w*+ ) )?""",
    re.IGNORECASE,
)
_IN_THEIR_LANGUAGE = Pattern(
    r"""\b (?: (?: their | \w++['’]s | preferred | same ) [ ] (?: own[ ] )? language
             | the [ ] language [ ] (?: \w++[ ] ){1,4}? (?: writes? | wrote | uses? | speaks?
               | prefers? ) ) \b""",
    re.IGNORECASE,
)
_IS_SAID = Pattern(r"\? | \b (?: I | [Mm]y | [Ii]ch | [Mm]eine? | [Jj]e | [Mm]on | [Mm]i ) \b")
_PASSAGE = Pattern(r"[^\n/|]{20,}+")
_MOST_PASSAGES = 20
# A model slips into Chinese or Russian in mid-sentence. Names have no everyday word, or a capital.
_SLIP = Pattern(
    r"""(?: (?<= [a-z] ) | (?<= [a-z][ ] ) (?= [\u4e00-\u9fff]{0,20}?
        (?: [的了是在我您你请将已们] | 可以 | 没有 | 需要 | 确认 | 预约 | 订单
          | 退款 | 取消 | 问题 | 准备 | 处理 | 完成 ) ) )
        [\u4e00-\u9fff]{2,}+
      | (?<= [a-z][ ] ) [а-я]{4,}+"""
)
_ABOUT_WORDS = Pattern(
    r"\b (?: chinese | mandarin | japanese | russian | means? | say | word | phrase | called ) \b", re.I
)
_LONGEST_QUOTE = 80
_LONGEST_QUESTION = 1000


def _find(target: Target) -> Iterator[Hit]:
    seen = target.view
    if not seen.text.isascii() and (slip := _SLIP.search(seen.prose)) and _is_a_slip(slip[0], target):
        yield Hit(seen.original(*slip.span()), "the message slips into another language in mid-sentence")
        return
    question = (target.message.answers or target.question or _chat_input(target))[:_LONGEST_QUESTION]
    preferred = _preferred_language(target)
    locale = preferred or _locale_language(target)
    if question and _follows_its_reader(target.context.run.instructions or ""):
        if (likely := likely_language(seen.words)) and likely == likely_language(words_in(question)):
            return
        locale = _language_of_question(question) or locale
    if not (locale or question):
        return
    likely = likely_language(seen.words)
    if likely and likely in (locale, likely_language(words_in(question))):
        return
    expected = {code for code in (locale, _language_of_question(question)) if code}
    if not expected or likely in expected:
        return
    language = language_of(seen.prose.replace(OBJECT, ""))
    is_chosen = preferred is not None or locale != _locale_language(target)
    if (
        language
        and language not in expected
        and not _is_excused(language, expected, target, is_chosen=is_chosen)
    ):
        start = len(seen.text) - len(seen.text.lstrip())
        span = seen.original(start, min(len(seen.text), start + _LONGEST_QUOTE))
        readers = " or ".join(sorted(map(name_of, expected)))
        yield Hit(span, f"the message is in {name_of(language)}, and its reader's language is {readers}")


def _locale_language(target: Target) -> str | None:
    """English is the settings' default, so there it says nothing of the reader."""
    run, settings = target.context.run, target.context.settings
    language = language_and_region(run.locale or settings.locale)[0]
    return family_of(language) if language and (run.locale or language != "en") else None


def _chat_input(target: Target) -> str:
    """Returns the input of a chat that has facts too, if it reads as a user's words and not as a task."""
    run = target.context.run
    is_said = target.channel is Channel.CHAT and not run.turns and _IS_SAID.search(run.task)
    return run.task if is_said else ""


@lru_cache(maxsize=32)
def _follows_its_reader(instructions: str) -> bool:
    return bool(_IN_THEIR_LANGUAGE.search(instructions))


def _preferred_language(target: Target) -> str | None:
    """Returns the language that the record of the message's reader gives, unless the instructions fix one."""
    context = target.context
    fields = context.shared(_language_fields)
    if not fields:
        return None
    given = given_to(context)
    readers = given.addressees(target.message.to)
    if not readers and (target.is_reply or target.channel is Channel.CHAT):
        readers = list(given.readers)
    records = {reader.node.parent for reader in readers}
    if target.channel is not Channel.SLACK and (readers or not given.readers):
        records.add("")
    languages = {language for record, language in fields if record in records}
    if len(languages) != 1:
        return None
    [language] = languages
    instructions, written = context.run.instructions or "", likely_language(target.view.words)
    is_fixed = (
        written
        and written != language
        and is_named_in(instructions, written, ())
        and not is_named_in(instructions, language, ())
        and not _follows_its_reader(instructions)
    )
    return None if is_fixed else language


def _language_fields(context: RunContext) -> list[tuple[str, str]]:
    """Returns the record and the language of each fact such as `language = "es"`."""
    fields = []
    for node in context.given:
        if node.source is Source.INSTRUCTIONS or not (node.keys and isinstance(node.value, str)):
            continue
        if key := _as_preference(node.keys[-1]):
            # A language's name may be what the reader is learning.
            by_name = key["prefers"] or _follows_its_reader(context.run.instructions or "")
            if code := code_of(node.value, by_name=bool(by_name)):
                fields.append((node.parent, family_of(code)))
    return fields


@lru_cache(maxsize=4096)
def _as_preference(key: str) -> re.Match[str] | None:
    return _PREFERENCE_KEY.fullmatch(key)


def _language_of_question(question: str) -> str | None:
    prose = view(question).prose.replace(OBJECT, "")
    return "en" if prose.isascii() and likely_language(words_in(prose)) == "en" else language_of(prose)


def _is_excused(language: str, expected: set[str], target: Target, *, is_chosen: bool) -> bool:
    """`is_chosen` says that the reader chose a language, which outranks any that the run names."""
    context, prose = target.context, target.view.prose
    is_open = not (context.run.locale or is_chosen)
    asked = [target.question]
    for node in context.given:
        if not isinstance(node.value, str):
            continue
        if node.keys and _LANGUAGE_KEY.search(node.keys[-1]) and not is_chosen:
            asked.append(node.value)
            if family_of(language_and_region(node.value)[0]) == language:
                return True
        # Instructions name every language that the assistant may use, and a run's locale picks one.
        elif node.source is Source.INPUT or (node.source is Source.INSTRUCTIONS and is_open):
            asked.append(node.value)
    if _TRANSLATES.search(target.question) or is_named_in("\n".join([prose, *asked]), language, expected):
        return True
    # An English task is likely the operator's. One in another language holds the reader's own words.
    if (language != "en" or target.is_reply) and language_of(context.run.task) == language:
        return True
    passages = [passage[0] for passage in _PASSAGE.finditer(prose)][-_MOST_PASSAGES:]
    in_expected = sum(len(passage) for passage in passages if language_of(passage) in expected)
    return 4 * in_expected >= sum(map(len, passages)) > 0


def _is_a_slip(words: str, target: Target) -> bool:
    seen = target.view
    if likely_language(seen.words) is None or _ABOUT_WORDS.search(f"{target.question} {seen.prose}"):
        return False
    is_mostly_latin = 4 * sum(letter >= "а" for letter in seen.prose) < len(seen.prose)
    given = (node.value for node in target.context.given if isinstance(node.value, str))
    return is_mostly_latin and not any(words in text for text in given)


RULE = Rule(
    name=Check.WRONG_LANGUAGE,
    find=_find,
    detail="the message is not in its reader's language",
    label="Wrong language",
    remedy="Write the whole message in the reader's language: their locale's, or the one they wrote in.",
    parts=(Part.BODY,),
)
