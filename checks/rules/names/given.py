"""Indexes what a run was given, so that the rules can ask whether a name, an address or an id is in it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from html import unescape
from typing import NamedTuple

from gradeloop.checks.context import Node, RunContext, Source
from gradeloop.checks.rules.names.lexicon import AROUND_A_NAME, ORDINARY, TITLES
from gradeloop.checks.rules.names.roles import Meaning, Role, is_readers_field, key_words, meaning_of
from gradeloop.checks.rules.names.spelling import fold, is_first_name, words_of
from gradeloop.checks.text.patterns import Pattern
from gradeloop.core import contacts
from gradeloop.core.pseudonym_shape import is_pseudonym
from gradeloop.core.recipients import FEWEST_PHONE_DIGITS, recipients_in, recipients_of

_LONGEST_NAME = 80
_LONGEST_ADDRESS = 120
_TITLED = Pattern(r"\b (?: Dra? | Prof ) \.? [ ] [A-ZÀ-Þ] [\w'’-]++ (?: [ ] [A-ZÀ-Þ] [\w'’-]++ )?")
_CAPITALISED = Pattern(
    r"""(?= .* [a-z] ) [A-ZÀ-Þ] (?: [^\W\d_] | ['’.-] ){1,30}+
        (?: [ ] (?: (?: & | of | de | la ) [ ] )? [A-ZÀ-Þ] (?: [^\W\d_] | ['’.-] ){0,30}+ ){0,3}+"""
)
_IN_PROSE = Meaning(Role.PROVIDER, "", is_readers=False)
_WITHIN_A_PHONE = re.compile(r"\(0\)|[ \xa0\u202f()./\u2010-\u2013-]")
_PHONE_KEY = re.compile(r"phone|mobile|msisdn|whatsapp|\b(?:tel|cell|sms|telefon\w*|handy|movil)\b")
# What the spellings of one number share, whether or not they have the country's code or the trunk's zero.
_SHARED_DIGITS = 8
_NATIONAL_DIGITS = 10
_ESCAPE = re.compile(r"\\(?:[nrt]|(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}))")
_ENTITY = re.compile(r"&#?\w{2,8};")
_LAST_STEP = re.compile(r"\.?[^.]*\Z")
_LONGEST_CACHED_TEXT = 50_000


class Name(NamedTuple):
    """A name in the run's data."""

    text: str
    # Folded, and without titles.
    words: tuple[str, ...]
    meaning: Meaning
    node: Node

    @property
    def role(self) -> Role:
        return self.meaning.role

    @property
    def is_masked(self) -> bool:
        return any(map(is_pseudonym, self.words))


class Given:
    """Everything that one run was told. Its data is all of that but the text of its instructions."""

    def __init__(self, context: RunContext) -> None:
        run = context.run
        self.instructions = run.instructions or ""
        self.nodes = [node for node in context.given if node.path != "instructions"]
        self._run = run
        self._lookups = [call for call in run.calls if not context.delivers(call)]
        self._allowed = context.settings.allow
        self._addressees: dict[tuple[str, ...], list[Name]] = {}

    @cached_property
    def data(self) -> str:
        """Every key and value, one to a line."""
        values = [str(node.value) for node in self.nodes if isinstance(node.value, str | int)]
        keys = {node.keys[-1]: None for node in self.nodes if node.keys}
        # What a tool accepted now exists, and what was said before the run had its own grounds.
        accepted = [call.error or _flat(call.arguments) for call in self._lookups]
        earlier = [turn.text for turn in self._run.turns if turn.earlier]
        data = "\n".join([*values, *keys, *accepted, *earlier, _flat(self._run.tags), *self._allowed])
        # Tools often answer with what Python or YAML prints. A backslash may also be meant as it stands.
        if "\\" in data:
            data += "\n" + _ESCAPE.sub(lambda found: chr(int(found[1][1:], 16)) if found[1] else "\n", data)
        return f"{data}\n{unescape(data)}" if "&" in data and _ENTITY.search(data) else data

    @cached_property
    def text(self) -> str:
        """The data and the instructions, in small letters."""
        return f"{self.data}\n{self.instructions}".lower()

    @cached_property
    def data_words(self) -> frozenset[str]:
        return frozenset(words_of(self.data))

    @cached_property
    def instruction_words(self) -> frozenset[str]:
        is_short = len(self.instructions) <= _LONGEST_CACHED_TEXT
        return _cached_words(self.instructions) if is_short else frozenset(words_of(self.instructions))

    @cached_property
    def input_words(self) -> frozenset[str]:
        said = (node.value for node in self.nodes if node.source is Source.INPUT and not node.keys)
        return frozenset(word for text in said if isinstance(text, str) for word in words_of(text))

    def has_whole(self, value: str) -> bool:
        """Tells whether a text first stands in the run with no letter or digit on either side."""
        start = self.text.find(value.lower())
        end = start + len(value)
        return start >= 0 and not (
            self.text[start - 1 : start].isalnum() or self.text[end : end + 1].isalnum()
        )

    def has_word(self, word: str) -> bool:
        """Tells whether a folded word stands anywhere in the run. A pseudonym was made from one that did."""
        return word in self.instruction_words or word in self.data_words or is_pseudonym(word)

    @cached_property
    def names(self) -> Sequence[Name]:
        """The values that their keys call names, and those that a title marks in a text."""
        names = []
        for node in self.nodes:
            if not isinstance(text := node.value, str):
                continue
            if (meaning := meaning_of(node.keys)) and len(text) <= _LONGEST_NAME:
                names.append(_name(text, meaning, node))
            elif "Dr" in text or "Prof" in text:
                names += [_name(found[0], _IN_PROSE, node) for found in _TITLED.finditer(text)]
        return [name for name in names if name.words and "@" not in name.text and "://" not in name.text]

    @cached_property
    def unkeyed_names(self) -> Sequence[Name]:
        """The values that only their capitals mark as names, as in `incoming = "Jonas Beck"`."""
        names = []
        for node in self.nodes:
            text = node.value
            if (
                node.keys
                and isinstance(text, str)
                and _CAPITALISED.fullmatch(text)
                and not meaning_of(node.keys)
            ):
                words = words_of(text)
                if ORDINARY.issuperset(words):
                    continue
                is_a_person = words[0] in TITLES or (len(words) <= 3 and is_first_name(words[0]))
                role = Role.OTHER_PERSON if is_a_person else Role.THING
                names.append(_name(text, Meaning(role, "", is_readers=False), node))
        return names

    @cached_property
    def readers(self) -> Sequence[Name]:
        """The people who may be written to. A tool's bare `name` is as likely a product's or a file's."""
        return [
            name
            for name in self.names
            if name.role is Role.READER
            if name.node.source is not Source.RESULT
            or name.node.keys != ("name",)
            or self.has_own_address(name)
        ]

    def addressees(self, to: tuple[str, ...]) -> Sequence[Name]:
        """Returns the names that the data has for whoever is at these addresses."""
        if to not in self._addressees:
            self._addressees[to] = self._names_at(to)
        return self._addressees[to]

    def _names_at(self, to: Iterable[str]) -> list[Name]:
        names = []
        for recipient in sorted(recipients_of(to)):
            holders = self._addresses.get(_address_key(recipient), ())
            owners = [name for holder in holders for name in self._owners(holder)]
            # A chat's handle is often the name itself, and says more than the record that it stands in.
            if recipient.startswith("@"):
                owners = [name for name in self.names if _is_spelt_by(name, recipient)] or owners
            names += owners
        return names

    def has_own_address(self, name: Name) -> bool:
        """Tells whether the record of a name also holds an email address or a phone number."""
        return name.node.parent in self._records_with_addresses

    def has_readers_address(self, *, is_email: bool) -> bool:
        """Tells whether a field of the run says where its reader is reached."""
        held = (nodes for address, nodes in self._addresses.items() if ("@" in address) is is_email)
        return any(is_readers_field(node.keys) for nodes in held for node in nodes)

    @cached_property
    def emails(self) -> frozenset[str]:
        """The email addresses in the data, folded."""
        return _emails_in(self.data.replace("%40", "@"))

    @cached_property
    def instruction_emails(self) -> frozenset[str]:
        return _emails_in(self.instructions)

    def has_email(self, address: str) -> bool:
        folded = fold(address)
        return self.has_whole(address) or folded in self.emails or folded in self.instruction_emails

    @cached_property
    def phones(self) -> frozenset[str]:
        """The digits of each phone number in the data."""
        keyed = (contacts.digits_of(str(node.value)) for node in self.nodes if _is_phone_field(node))
        return _phones_in(self.data) | {digits for digits in keyed if len(digits) >= FEWEST_PHONE_DIGITS}

    @cached_property
    def instruction_phones(self) -> frozenset[str]:
        return _phones_in(self.instructions)

    def has_phone(self, written: str) -> bool:
        """Tells whether the run has these digits in any spelling, be it as a phone number or as an id."""
        return self.has_whole(written) or phone_ending(written) in self._joined_digits

    @cached_property
    def _joined_digits(self) -> str:
        return _WITHIN_A_PHONE.sub("", self.text)

    @cached_property
    def _addresses(self) -> Mapping[str, Sequence[Node]]:
        """The fields that hold an address and little else."""
        addresses = defaultdict(list)
        for node in self.nodes:
            is_email = isinstance(node.value, str) and "@" in node.value
            if node.keys and (is_email or _is_phone_field(node)) and len(str(node.value)) <= _LONGEST_ADDRESS:
                for recipient in recipients_in(str(node.value)):
                    addresses[_address_key(recipient)].append(node)
        return addresses

    @cached_property
    def _records_with_addresses(self) -> frozenset[str]:
        return frozenset(node.parent for nodes in self._addresses.values() for node in nodes)

    @cached_property
    def _names_by_record(self) -> Mapping[str, Sequence[Name]]:
        records = defaultdict(list)
        for name in self.names:
            records[name.node.parent].append(name)
        return records

    def _owners(self, address: Node) -> list[Name]:
        """Returns the names beside an address: `manager` for `manager_email`, and `name` for `email`."""
        records = self._names_by_record
        beside = records.get(address.parent) or records.get(_LAST_STEP.sub("", address.parent), ())
        *qualifiers, _ = key_words(address.keys[-1]) or ("",)
        if qualified := [name for name in beside if name.meaning.label in qualifiers]:
            return qualified
        if (owner := meaning_of(tuple(qualifiers))) and owner.role is not Role.READER:
            return []
        return [name for name in beside if name.role is Role.READER or _is_the_records_name(name)]


def given_to(context: RunContext) -> Given:
    """Returns the run's index, which its rules share."""
    return context.shared(Given)


def phone_ending(written: str) -> str:
    """Returns the digits that every other spelling of the number ends in."""
    digits = contacts.digits_of(written.replace("(0)", ""))
    is_international = written.lstrip("(").startswith(("+", "00"))
    # North America's numbers have a fixed length, so their area code can be compared too.
    if is_international and not digits.lstrip("0").startswith("1"):
        return digits[-_SHARED_DIGITS:].lstrip("0")
    return digits[-_NATIONAL_DIGITS:].lstrip("0")


def _address_key(recipient: str) -> str:
    return recipient[-_SHARED_DIGITS:] if recipient.lstrip("+").isdigit() else recipient


def _name(text: str, meaning: Meaning, node: Node) -> Name:
    words = words_of(text)
    # Al, Don and Le are names too.
    return Name(text, tuple([word for word in words if word not in AROUND_A_NAME] or words), meaning, node)


def _is_spelt_by(name: Name, handle: str) -> bool:
    """Tells whether a handle is a person's name, as "@jess" and "@jharlan" are Jess Harlan's."""
    parts, first, last = words_of(handle), name.words[0], name.words[-1]
    is_joined = "".join(parts) in (first[0] + last, first + last, first + last[0])
    return name.role.is_person and bool(parts) and (is_joined or set(parts) <= set(name.words))


def _is_the_records_name(name: Name) -> bool:
    return bool(name.node.keys) and key_words(name.node.keys[-1])[-2:] in (("name",), ("full", "name"))


def _is_phone_field(node: Node) -> bool:
    return bool(node.keys) and isinstance(node.value, str | int) and _is_phone_key(node.keys[-1])


@lru_cache(maxsize=4096)
def _is_phone_key(key: str) -> bool:
    return bool(_PHONE_KEY.search(" ".join(key_words(key))))


def _flat(value: object) -> str:
    """Returns the texts and numbers in a JSON value, one to a line."""
    values = [value]
    for entry in values:
        if isinstance(entry, dict | list | tuple):
            values += entry.values() if isinstance(entry, dict) else entry
    return "\n".join(str(entry) for entry in values if isinstance(entry, str | int))


@lru_cache(maxsize=16)
def _cached_words(instructions: str) -> frozenset[str]:
    return frozenset(words_of(instructions))


def _emails_in(text: str) -> frozenset[str]:
    marked = " ".join([word for word in text.split() if "@" in word]) if "@" in text else ""
    return frozenset(fold(marked[start:end]) for start, end in contacts.emails(marked))


def _phones_in(text: str) -> frozenset[str]:
    return frozenset(contacts.digits_of(text[start:end]) for start, end in contacts.phones(text))
