"""Decides whether a message uses a figure of the instructions, or of the input, in the same sense.

"Missed visits cost $35. Keep it under 320 characters." lets a message state the $35 fee. It does not let
one say that 320 patients came, or that the copay is $35 where the run has another.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

from gradeloop.checks.context import Source
from gradeloop.checks.numbers.meaning import Meanings
from gradeloop.checks.numbers.types import Fact, Language, Origin
from gradeloop.checks.numbers.units import Kind, Unit
from gradeloop.checks.numbers.wording import Stems, Wording, stems_of
from gradeloop.checks.text.patterns import Pattern

_EXAMPLE = Pattern(
    r"""(?i: (?<![\w./@]) (?: e\.g\. | examples? | for[ ]instance | such[ ]as | as[ ]in | like[ ]this
                  | sample [ ]? (?: : | message | e?mail | text | reply | output )
                  | z\.[ ]?B\. | beispiel\w* | ejemplo | exemple ) | \b like [ ] ["“'$€£] )"""
)
# A heading or a line that announces examples, and what follows it up to the next heading or paragraph.
_EXAMPLE_BLOCK = Pattern(
    r"""(?im: ^ (?: \#++ [^\n]* \b examples? \b [^\n]*+ (?: \n (?! \# ) [^\n]*+ )*+
                  | [^\n]* (?<![\w./@]) (?: example
                  | sample ) s? \b [^\n.]*: [ *]*+ \n++ (?: [^\n]++ \n? )*+ ) )
      | <example> (?s: .*? ) </example>"""
)
_NEXT_NUMBER = Pattern(r"[^\d,;]{1,16} ( \d+ [.,] \d+ )")
_WRITING = ("word", "character", "sentence", "emoji", "bullet", "paragraph", "line", "column", "decimal")
_ENOUGH_SHARED_WORDS = 2
_MAX_FIGURES = 200
# Up to this, two texts have a number in common by chance.
_COMMON = 31
# A number of the input with this many digits is no coincidence, whatever its words.
_DISTINCTIVE_DIGITS = 4


def _never(_: Fact) -> bool:
    return False


@lru_cache(maxsize=8)
def _example_blocks(text: str) -> list[tuple[int, int]]:
    return _EXAMPLE_BLOCK.spans(text)


@lru_cache(maxsize=1024)
def _is_an_example(instructions: str, place: int, lead: str) -> bool:
    """Tells whether the figure at that place is an example's. `lead` is its sentence up to it."""
    if _EXAMPLE.search(lead):
        return True
    return "ample" in instructions and any(
        start <= place < end for start, end in _example_blocks(instructions)
    )


class StandingFigures:
    def __init__(self, facts: Sequence[Fact], meanings: Meanings) -> None:
        self._meanings = meanings
        self._figures = [fact for fact in facts if fact.origin is Origin.IN_TEXT][-_MAX_FIGURES:]
        self._writing = stems_of(_WRITING, meanings.language)

    def fits(self, figure: Fact, unit: Unit, wording: Wording, vocabulary: Stems) -> bool:
        """Tells whether a number with this unit and wording means what the figure meant.

        `vocabulary` holds the stems that the run's facts are named by.
        """
        theirs = self._meanings.wording(figure)
        if not theirs or self.is_example(figure):
            return False
        if any(wording.other_end) and any(theirs.other_end) and wording.other_end != theirs.other_end:
            # "3-5 days" and "5-7 days" do not make "3-7 days".
            return False
        their_kind = self._meanings.unit(figure).kind
        if (
            figure.source is Source.INPUT
            and len(figure.value.normalize().as_tuple().digits) >= _DISTINCTIVE_DIGITS
        ):
            return True
        shared = (wording.sentence_stems | wording.antecedents) & theirs.sentence_stems
        if their_kind not in (None, Kind.COUNT) and their_kind is unit.kind:
            if wording.heading and not shared:
                return False
            telling = shared if unit.kind is Kind.MONEY else shared - wording.nouns
            return bool(telling) or not self._is_about_another(figure, unit, wording, vocabulary)
        if figure.source is Source.INSTRUCTIONS and _are_listed_alike(wording, theirs):
            return True
        if wording.nouns & theirs.nouns or (wording.before[-1:] == theirs.before[-1:] and shared):
            return True
        if theirs.nouns & self._writing or wording.nouns & vocabulary:
            return False
        if not wording.nouns:
            is_about_a_fact = wording.near_stems & vocabulary - theirs.sentence_stems
            is_distinctive = figure.value > _COMMON or figure.value % 1 != 0 or figure.source is Source.INPUT
            return not (wording.heading or is_about_a_fact) and bool(shared - vocabulary or is_distinctive)
        if figure.source is Source.INPUT and their_kind is None and not theirs.nouns and figure.value > 1:
            # A person need not say what a number is: "They are 4 and 9."
            return True
        if their_kind is not None and unit.kind not in (None, their_kind):
            return False
        # Instructions are often in English, whatever the language of the message.
        return len(shared) >= _ENOUGH_SHARED_WORDS or self._meanings.language is not Language.EN

    def is_about_writing(self, figure: Fact) -> bool:
        """Tells whether the figure is an example's, or a limit on the message, and so no operand."""
        # "1,000 words an hour" is a pace.
        is_a_limit = bool(self._meanings.name(figure) & self._writing) and not self._meanings.per(figure)
        return is_a_limit or self.is_example(figure)

    def is_example(self, figure: Fact) -> bool:
        theirs, place = self._meanings.wording(figure), figure.numeral.start if figure.numeral else 0
        if figure.source is not Source.INSTRUCTIONS:
            return False
        return _is_an_example(figure.text, place, theirs.left if theirs else "")

    def contradicted_by(self, unit: Unit, wording: Wording, unless: Callable[[Fact], bool] = _never) -> bool:
        """Tells whether a figure says the same thing with another number: "arrive 15 minutes early"."""
        for figure in self._figures:
            if (
                unit.kind is None
                and self._meanings.is_label(figure)
                and (theirs := self._meanings.wording(figure))
                # "Trek 48" is a wrong name where the run has a "Trek 45".
                and theirs.before[-1:] == wording.before[-1:] != []
                and not unless(figure)
            ):
                return True
            if (
                unit.kind
                and self._meanings.unit(figure) == unit
                and not unless(figure)
                and (theirs := self._meanings.wording(figure))
            ):
                close = (wording.near_stems & theirs.near_stems) - wording.nouns
                in_sentence = (wording.sentence_stems & theirs.sentence_stems) - wording.nouns
                if len(in_sentence) >= _ENOUGH_SHARED_WORDS or (close and not figure.is_standing):
                    return True
        return False

    def has_range_like(self, unit: Unit, wording: Wording) -> bool:
        """Tells whether a range shares its other end: "3-7 days" misquotes "5-7 days"."""
        return any(wording.other_end) and any(
            theirs.other_end == wording.other_end and self._meanings.unit(figure) == unit
            for figure in self._figures
            if (theirs := self._meanings.wording(figure))
        )

    def _is_about_another(self, figure: Fact, unit: Unit, wording: Wording, vocabulary: Stems) -> bool:
        """Tells whether words that share nothing with the figure's sentence name something else."""
        if unit.kind is not Kind.MONEY:
            return self.contradicted_by(unit, wording)
        subject = stems_of(wording.before[-3:], wording.language) | wording.nouns
        if subject & vocabulary:
            return True
        # "Parking is $15" misquotes instructions that have another price for parking.
        others = (
            other for other in self._figures if other.value != figure.value and other.text == figure.text
        )
        return any(
            subject & stems_of(theirs.before[-3:], wording.language)
            for other in others
            if self._meanings.unit(other).kind is Kind.MONEY and (theirs := self._meanings.wording(other))
        )


def _are_listed_alike(wording: Wording, theirs: Wording) -> bool:
    """Tells whether both stand before the same number: "the 500 pack for $4.99", and "500 for $4.99"."""
    ours, listed = (_NEXT_NUMBER.match(side.right) for side in (wording, theirs))
    return bool(ours and listed and ours[1] == listed[1])
