"""Finds the capitalised phrases of a message, with what the words around each say about it."""

from collections.abc import Iterator
from functools import cached_property

from gradeloop.checks.rules.names.lexicon import AROUND_A_NAME, ORDINARY, TITLES
from gradeloop.checks.rules.names.salutation import ABBREVIATED_TITLE, CAPITAL
from gradeloop.checks.rules.names.spelling import words_of
from gradeloop.checks.text.patterns import Pattern

_WORD = rf"""(?: (?: {ABBREVIATED_TITLE} | St | {CAPITAL} ) \. (?=[ ]{CAPITAL})
               | {CAPITAL} (?: \w++ | ['’-] (?=\w) )*+ )"""
_PHRASE = Pattern(
    rf"""(?= {CAPITAL} ) (?<![\w'’-]) {_WORD}
         (?: [ ] (?: (?: & | of | de | del | la | van | von ) [ ] )? {_WORD} ){{0,9}}+"""
)
_REACH = 80
_MARKUP = str.maketrans("", "", '*_"“”')
_OPENS_A_SENTENCE = Pattern(r"(?: \A | [.!?:|\t—–] | [ ]- ) [^\w,]*+ \Z | \A \W*+ \d++ [.)] [ ] \Z")
_SMALL_WORD = Pattern(r"(?<![\w'’]) (?! (?: and | the | for | with ) \b ) [a-zà-ÿ]{2}")


class Mention:
    """A run of capitalised words, such as "Dr. Shah" or "Try Casa Orinda"."""

    def __init__(self, prose: str, start: int, end: int) -> None:
        self._prose = prose
        self.start, self.end = start, end
        self.text = prose[start:end]
        self.written = words_of(self.text)

    @cached_property
    def words(self) -> list[str]:
        """Its folded words, without titles."""
        return [word for word in self.written if word not in AROUND_A_NAME]

    @cached_property
    def title(self) -> str | None:
        return next((word for word in self.written[:-1] if word in TITLES), None)

    @property
    def is_possessive(self) -> bool:
        return self.text.endswith(("'s", "’s"))

    @cached_property
    def before(self) -> str:
        """The nearby text before it on its line, without marks of emphasis."""
        return self._prose[max(0, self.start - _REACH) : self.start].rpartition("\n")[2].translate(_MARKUP)

    @cached_property
    def after(self) -> str:
        return self._prose[self.end : self.end + _REACH].partition("\n")[0].translate(_MARKUP).rstrip()

    @cached_property
    def opens_a_sentence(self) -> bool:
        return bool(_OPENS_A_SENTENCE.search(self.before))

    @cached_property
    def is_in_a_sentence(self) -> bool:
        """Whether small words stand around it, which they do not in a heading, a label or a signature."""
        if self.after.startswith(":") and self.opens_a_sentence:
            return False
        return bool(_SMALL_WORD.search(f"{self.before} {self.after}"))

    def without_opener(self) -> "Mention":
        """Returns the mention without a first word such as "Try", which is capitalised by its place alone."""
        opener, space, _ = self.text.partition(" ")
        if space and self.written[0] in ORDINARY and self.written[0] not in TITLES and self.opens_a_sentence:
            return Mention(self._prose, self.start + len(opener) + 1, self.end)
        return self


def mentions_in(prose: str) -> Iterator[Mention]:
    """Yields each capitalised phrase that is more than one ordinary word."""
    for found in _PHRASE.finditer(prose):
        if found[0][0].isupper() and found[0].lower() not in ORDINARY:
            yield Mention(prose, *found.span())
