"""Finds a message that goes to an address which the run was not given."""

import re
from collections.abc import Iterator

from gradeloop.checks.rules.names.given import Given, given_to, phone_ending
from gradeloop.checks.rules.names.likeness import comparable, is_slip_of, site_of
from gradeloop.checks.rules.names.salutation import salutation_in
from gradeloop.checks.rules.names.spelling import fold, words_of
from gradeloop.checks.rules.rule import Hit, Rule, Target
from gradeloop.checks.text.patterns import Pattern
from gradeloop.core.pseudonym_shape import DOMAIN
from gradeloop.core.recipients import FEWEST_PHONE_DIGITS, recipients_of
from gradeloop.records.results import Check, Part

# Through other tools, bare digits may be the id of a chat.
_DIALS = Pattern(r"(?i: sms | text | whatsapp | call | phone )")
_SHORTEST_MISTYPED_BOX = 6
# "#kitchen", "@ana", or one of a series such as "conv_61b0".
_THREAD = Pattern(
    r"""\# [a-z] [\w-]*+ | (?P<handle> @ [\w.-]++ ) | (?P<series> [a-z]{1,12} [_-] )
        (?= [a-z]*+ \d ) [a-z\d]{3,}+"""
)
_NAME = re.compile(r"\w+(?:[.-]\w+)*")


def _find(target: Target) -> Iterator[Hit]:
    if not target.message.to:
        return
    recipients = recipients_of(target.message.to)
    addresses = {to for to in recipients if "@" in to[1:] or _is_a_phone(to, target.message.tool)}
    if not addresses:
        if recipients and all(_is_a_wrong_thread(to, given_to(target.context)) for to in recipients):
            yield Hit(None, "goes to a channel or a conversation that the run was not given")
        return
    given = given_to(target.context)
    unknown = {to for to in addresses if not (given.has_email(to) if "@" in to else given.has_phone(to))}
    if not unknown:
        return
    is_misdirected = unknown == recipients and _greets_a_reader(target, given)
    if any(_is_wrong_email(to, given, addresses - unknown, is_misdirected) for to in unknown if "@" in to):
        yield Hit(None, "goes to an email address that the run was not given")
    elif any(_is_wrong_phone(to, given, is_misdirected) for to in unknown if "@" not in to):
        yield Hit(None, "goes to a phone number that the run was not given")


def _is_a_wrong_thread(recipient: str, given: Given) -> bool:
    """Tells whether the run names where to post, in the same form, and this is another place."""
    form = _THREAD.fullmatch(recipient)
    if not form or _names(given.text, recipient.lstrip("#@")):
        return False
    if form["handle"] and (
        given.addressees((recipient,)) or not given.data_words.isdisjoint(words_of(recipient))
    ):
        return False
    # Instructions that were not recorded may name any channel, but not one reader's conversation.
    if not (form["series"] or given.instructions):
        return False
    opening = form["series"] or recipient[0]
    places = (node.value.lower() for node in given.nodes if node.keys and isinstance(node.value, str))
    return any(place.startswith(opening) and _THREAD.fullmatch(place) for place in places)


def _names(text: str, name: str) -> bool:
    return any(name in _NAME.findall(word) for word in text.split() if name in word)


def _is_a_phone(recipient: str, tool: str) -> bool:
    is_dialled = recipient.startswith(("+", "0")) or bool(_DIALS.search(tool))
    return is_dialled and recipient.removeprefix("+").isdigit() and len(recipient) >= FEWEST_PHONE_DIGITS


def _greets_a_reader(target: Target, given: Given) -> bool:
    """Tells whether the message is written to someone whose own address the run has."""
    salutation = salutation_in(target.view.prose)
    greeted = set(salutation.words if salutation else ())
    return any(not greeted.isdisjoint(name.words) and given.has_own_address(name) for name in given.names)


def _is_wrong_email(address: str, given: Given, also_to: set[str], is_misdirected: bool) -> bool:
    if not given.emails:
        return False
    box, _, host = address.rpartition("@")
    if _follows_a_pattern(box, host, given):
        return False
    may_be_mistyped = not also_to and len(box) >= _SHORTEST_MISTYPED_BOX
    if is_misdirected or (
        may_be_mistyped and any(is_slip_of(fold(address), known) for known in comparable(given.emails))
    ):
        return True
    # The program may have chosen the address, and instructions that were not recorded may name any.
    if not (given.instructions and given.has_readers_address(is_email=True)):
        return False
    site = site_of(host)
    is_a_colleagues = site in given.instructions.lower() or any(to.endswith(site) for to in also_to)
    # Masking gives every address one domain, which hides whose it is.
    return not (is_a_colleagues or site == DOMAIN)


def _follows_a_pattern(box: str, host: str, given: Given) -> bool:
    """Tells whether it is first.last at a known host, for someone whom the run names without an address."""
    words = tuple(words_of(box))
    if len(words) < 2 or " ".join(words) not in given.text or f"@{host}" not in given.text:
        return False
    return not any(name.words == words and given.has_own_address(name) for name in given.names)


def _is_wrong_phone(number: str, given: Given, is_misdirected: bool) -> bool:
    if not given.phones:
        return False
    ending = phone_ending(number)
    is_mistyped = any(is_slip_of(ending, known[-len(ending) :]) for known in comparable(given.phones))
    has_the_readers = given.has_readers_address(is_email=False)
    return is_misdirected or (has_the_readers and (is_mistyped or bool(given.instructions)))


RULE = Rule(
    name=Check.WRONG_RECIPIENT,
    find=_find,
    detail="goes to an address that the run was not given",
    label="Wrong recipient",
    remedy="Send the message only to the address or number that you were given, copied exactly.",
    parts=(Part.BODY,),
)
