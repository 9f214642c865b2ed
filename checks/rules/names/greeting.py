"""Finds a greeting of someone other than the reader."""

from collections.abc import Iterator, Sequence

from gradeloop.checks.rules.names.given import Given, Name, given_to
from gradeloop.checks.rules.names.language import Language, language_of
from gradeloop.checks.rules.names.lexicon import NOBODY, ORDINARY, WELL_KNOWN
from gradeloop.checks.rules.names.roles import Role
from gradeloop.checks.rules.names.salutation import Salutation, salutation_in
from gradeloop.checks.rules.names.spelling import (
    is_first_name,
    is_latin,
    may_be_a_nickname,
    may_be_same,
    words_of,
)
from gradeloop.checks.rules.rule import Hit, Rule, Target
from gradeloop.checks.text.patterns import Pattern
from gradeloop.core.pseudonym_shape import is_pseudonym
from gradeloop.core.recipients import recipients_of
from gradeloop.core.text import word_set
from gradeloop.records.results import Check, Part

# "Homeowner", "Cyclist", "Sportsfreund": few names are this long and end so.
_COMMON_NOUN = Pattern(
    r"""\w{4,} (?: ers? | ors? | ists? | [ae]nts? | ians? | erin | innen
                 | freunde? | fans? | team | ung | ies )"""
)
_LONGEST_INITIALS = 3
# They may read at the address on someone else's record.
_GO_BETWEENS = word_set(
    "guardian parent mother father caregiver spouse contact recipient addressee requester"
)


def _find(target: Target) -> Iterator[Hit]:
    salutation = salutation_in(target.view.prose)
    if not salutation:
        return
    given = given_to(target.context)
    addressees = given.addressees(target.message.to)
    readers = addressees or given.readers
    if not readers or any(set(salutation.words) <= set(reader.words) for reader in readers):
        return
    if _Greeting(salutation, target, given, addressees).is_wrong():
        detail = f"greets someone other than the reader, whose name is in {readers[0].node.path}"
        yield Hit(target.view.original(*salutation.span), detail if len(readers) == 1 else RULE.detail)


def is_greeting_wrong(target: Target) -> bool:
    """Tells whether this rule has a finding, which no other need repeat."""
    return any(_find(target))


class _Greeting:
    """A greeting that does not spell the reader's name as the run does."""

    def __init__(
        self, salutation: Salutation, target: Target, given: Given, addressees: Sequence[Name]
    ) -> None:
        self._salutation = salutation
        self._words = salutation.words
        self._target = target
        self._given = given
        self._addressees = addressees
        self._readers = addressees or given.readers
        self._inflects = language_of(target.view.prose, target.context.locale) is not Language.ENGLISH

    def is_wrong(self) -> bool:
        if not self._can_be_compared():
            return False
        if readers := self._called_so(self._readers):
            return all(map(self._has_another_surname, readers))
        if others := self._called_so([name for name in self._given.names if name.role.is_person]):
            return self._is_a_mix_up(others)
        if any(word in self._given.data_words or is_pseudonym(word) for word in self._words):
            others = self._called_so([name for name in self._given.unkeyed_names if name.role.is_person])
            return bool(others) and self._is_a_mix_up(others)
        if not self._given.instruction_words.isdisjoint(self._words):
            return self._is_from_an_example()
        return self._looks_like_a_name() and not self._may_be_masked() and not self._fits_the_address()

    def _can_be_compared(self) -> bool:
        written = self._target.view.prose[slice(*self._salutation.span)]
        if written.isupper() and len(written) <= _LONGEST_INITIALS:
            return False
        if any(word in NOBODY or word.removesuffix("s") in NOBODY for word in self._words):
            return False
        return all(is_latin(reader.words[0]) is is_latin(self._words[0]) for reader in self._readers)

    def _called_so(self, names: Sequence[Name]) -> list[Name]:
        return [name for name in names if any(self._is_in(word, name) for word in self._words)]

    def _is_in(self, word: str, name: Name) -> bool:
        # A middle initial would excuse one wrong name in twenty.
        parts = [
            part for place, part in enumerate(name.words) if len(part) > 1 or len(name.words) < 3 or not place
        ]
        return any(may_be_same(word, part, inflects=self._inflects) for part in parts)

    def _has_another_surname(self, reader: Name) -> bool:
        """Tells whether Anita Rao is greeted as Anita Shah."""
        written = self._target.view.prose[slice(*self._salutation.span)]
        if (
            len(self._words) != 2
            or len(reader.words) < 2
            or written.count(" ") != 1 + self._salutation.is_titled
        ):
            return False
        surname = self._words[1]
        is_known = self._is_in(surname, reader) or self._given.has_word(surname) or surname in ORDINARY
        return self._salutation.is_certain and not is_known and not (self._inflects and reader.is_masked)

    def _is_a_mix_up(self, greeted: Sequence[Name]) -> bool:
        """Tells whether it greets the reader's doctor, say, or the next customer in the list."""
        if not self._addressees or not self._given.input_words.isdisjoint(self._words):
            return False
        # A subject may cheer someone else: "Well done, Harvey!"
        is_named = self._salutation.is_certain or (
            self._salutation.is_set_off and self._target.part is Part.BODY
        )
        return is_named and all(map(self._is_someone_else, greeted))

    def _is_someone_else(self, greeted: Name) -> bool:
        """Tells whether a person of the run cannot be the one who reads at the message's address."""
        addressees = self._addressees
        if greeted.role is Role.PROVIDER and all(addressee.role is Role.READER for addressee in addressees):
            return True
        is_beside_the_address = any(addressee.node.parent == greeted.node.parent for addressee in addressees)
        if self._given.has_own_address(greeted) and not is_beside_the_address:
            return True
        # A parent or a company's contact may read at the address of another, whom the message then names.
        said = set(words_of(self._target.view.prose))
        is_about_the_addressee = any(not said.isdisjoint(addressee.words) for addressee in addressees)
        if is_beside_the_address or is_about_the_addressee or greeted.meaning.label in _GO_BETWEENS:
            return False
        # A lone first name under an unknown key may be what the reader likes to be called.
        is_a_bystander = greeted.meaning.label or (greeted.role is not Role.READER and len(greeted.words) > 1)
        return (
            bool(is_a_bystander) and self._salutation.is_certain and all(map(self._is_a_person, addressees))
        )

    def _is_a_person(self, addressee: Name) -> bool:
        """Tells a person from a company, at whose address any of its staff may read."""
        boxes = [to.partition("@")[0] for to in recipients_of(self._target.message.to)]
        first, last = addressee.words[0], addressee.words[-1]
        is_spelt = any(last in box and box.startswith(first[0]) and first != last for box in boxes)
        return len(addressee.words) <= 3 and (
            is_spelt or (is_first_name(first) and len(addressee.words) == 2)
        )

    def _is_from_an_example(self) -> bool:
        """Tells whether a first name from the instructions stands where the addressee's should."""
        return (
            self._salutation.is_certain
            and is_first_name(self._words[0])
            and any(is_first_name(addressee.words[0]) for addressee in self._addressees)
        )

    def _looks_like_a_name(self) -> bool:
        first = self._words[0]
        if self._salutation.is_titled:
            return True
        if first in ORDINARY or first in WELL_KNOWN:
            return False
        if is_first_name(first) and self._salutation.is_certain:
            return True
        said = set(words_of(self._target.view.prose))
        if any(not said.isdisjoint(reader.words) for reader in self._readers):
            return False
        if is_first_name(first):
            return True
        # Every word of a subject may have a capital.
        is_certain = self._salutation.is_certain and self._target.part is Part.BODY
        return is_certain and not any(map(_COMMON_NOUN.fullmatch, self._words))

    def _may_be_masked(self) -> bool:
        """Tells whether it may be a form of a masked name."""
        if not any(reader.is_masked for reader in self._readers):
            return False
        first = self._words[0]
        if self._salutation.is_titled:
            return self._inflects
        return may_be_a_nickname(first) or (self._inflects and not is_first_name(first))

    def _fits_the_address(self) -> bool:
        """Tells whether an address spells the name, or has its initial and no name on record."""
        first = self._words[0]
        boxes = [to.partition("@")[0] for to in recipients_of(self._target.message.to) if "@" in to]
        if self._addressees:
            return any(first in box for box in boxes)
        return any(first in box or box.startswith(first[0]) or is_pseudonym(box) for box in boxes)


RULE = Rule(
    name=Check.WRONG_GREETING,
    find=_find,
    detail="greets someone other than the reader",
    label="Wrong person greeted",
    remedy="Greet the reader by the name that you were given. If you have none, greet them without one.",
)
