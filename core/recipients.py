"""Gives a recipient one spelling, whatever its case, display name or punctuation."""

import re
from collections.abc import Iterable

from gradeloop.core.text import flatten

_QUOTED = re.compile(r'"[^"]*+"')
_BRACKETED = re.compile(r"<([^<>]++)>")
_BETWEEN_ADDRESSES = re.compile(r"""[\s<>()\[\],;:"]+""")
# A negative number is the id of a group chat.
_PHONE = re.compile(r"(?!-)(?:tel:|sms:|whatsapp:)?[( ]*+(\+?)([0-9 ()./-]++)")
FEWEST_PHONE_DIGITS = 7


def recipients_in(written: str) -> list[str]:
    """Usually one, but a tool may take several addresses in one text."""
    plain = flatten(written)
    if addresses := _addresses(_QUOTED.sub(" ", plain)) or _addresses(plain):
        return addresses
    names = _BRACKETED.findall(plain) or [plain]
    phones = [_phone(part.strip()) for name in names for part in re.split("[,;]", name) if part.strip()]
    return phones if phones and all(phones) else [_phone(name) or name for name in names]


def recipients_of(to: Iterable[str]) -> set[str]:
    return {recipient for written in to for recipient in recipients_in(written)}


def _addresses(text: str) -> list[str]:
    return [word.strip("'.") for word in _BETWEEN_ADDRESSES.split(text) if "@" in word[1:-1]]


def _phone(text: str) -> str:
    """Empty where the text is no phone number."""
    found = _PHONE.fullmatch(text)
    digits = re.sub(r"\D", "", found[2]) if found else ""
    return found[1] + digits if found and len(digits) >= FEWEST_PHONE_DIGITS else ""
