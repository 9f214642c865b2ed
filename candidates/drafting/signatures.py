"""Tells whether instructions ask for a signature, and where a message has one."""

import re

from gradeloop.candidates.drafting.edits import Outline

_SIGNING = re.compile(
    r"""(?ix)
      \b (?: signature | sign(?:s|ed|ing)? (?![ -](?:up|in|out)\b|\ of\b)
           | (?:end|close|finish) \ [\w ]{0,30}? with \ (?:your|the\ sender['’]s) \ (?:\w+\ )? name
           | unterschreib\w* | unterzeichne\w* | signatur | signez? | onderteken\w* | assine | assinatura
           # On its own, "Firma" is German for a company.
           | firm[ae] \ (?:con|com[oe]|siempre|sempre|cada|ogni) | подпи[сш]\w+
         ) \b
    | 署名 | 签名 | 落款
    """
)
_DENIAL = re.compile(
    r"(?i)(?:\b(?:not|never|no|without|omit|skip|ohne|keine|ne|sans|sin|nunca|non|não|sem|geen|не|без)\b"
    r"|n['’]t\b|不)[^,;]{0,30}$"
)
_LATER_DENIAL = re.compile(r"(?i)\s++(?:nicht|nie|niemals|niet|nooit)\b|.{0,4}(?:ない|不要)")
_CLOSING = r"(?:(?:best|kind|warm|many) )?(?:regards|wishes|thanks)|best|sincerely|cheers|yours|thank you"
_ONLY_A_CLOSING = re.compile(rf"(?i)\W*(?:{_CLOSING})\W*")
# On the last line, as in "Thanks, Ana" or "See you then. – Elm Clinic".
_INLINE = re.compile(rf"(?:\b(?i:{_CLOSING}), ++|[.!?] ++(?:[-–—] ?)?(?![^\n]*[.!?]$))([^.!?\n]{{1,60}})\.?$")
_LINES_SEARCHED = 4
_MOST_WORDS = 6


def signing_sentence(outline: Outline) -> int | None:
    """Returns the number of the first sentence that tells the assistant to sign."""
    for number in outline.numbers:
        text = outline[number].text
        found = _SIGNING.search(text)
        if found and not (_DENIAL.search(text, 0, found.start()) or _LATER_DENIAL.match(text, found.end())):
            return number
    return None


def signature_in(message: str) -> str | None:
    """Returns the name that a message closes with. A footer may follow it."""
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    endings = [line for line in lines[1:][-_LINES_SEARCHED:] if not line.endswith((".", "!", "?", ",", ":"))]
    endings += [found[1] for line in lines[-1:] if (found := _INLINE.search(line[-200:]))]
    return next(filter(_is_name, reversed(endings)), None)


def _is_name(text: str) -> bool:
    words = re.findall(r"\w+", text)
    if not 0 < len(words) <= _MOST_WORDS or re.search(r"[\d:]", text) or _ONLY_A_CLOSING.fullmatch(text):
        return False
    return 2 * sum(word.istitle() for word in words) >= len(words)
