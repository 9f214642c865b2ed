"""Finds the facts that a number can stand for: those of its value, its kind and its sense."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from functools import cached_property

from gradeloop.checks.context import Source
from gradeloop.checks.numbers.attribution.direction import is_a_change
from gradeloop.checks.numbers.attribution.fact_names import is_named
from gradeloop.checks.numbers.idioms import next_word
from gradeloop.checks.numbers.matching import CROWD, FactSet, agrees_in_sign
from gradeloop.checks.numbers.meaning import Meanings
from gradeloop.checks.numbers.standing import StandingFigures
from gradeloop.checks.numbers.types import Bound, Fact, Language, Numeral, Origin
from gradeloop.checks.numbers.units import MONTH, UNKNOWN, Kind, Unit, same_currency, unit_of_key
from gradeloop.checks.numbers.wording import Stems, Text, Wording, key_words, words_of
from gradeloop.checks.text.patterns import Pattern

# Before these, "over" is no bound: "over 7 days".
_PERIODS = ("minutes", "hours", "days", "nights", "weeks", "months", "quarters", "years")
# Nor is it in "612 km over 180 rides".
_SPREAD_OVER = Pattern(
    r"\d [^\d,.;:]{0,20} (?<! [ ]in ) (?<! [ ]and ) (?<! [ ]with ) (?<! [ ]from ) [ ] over [ ] \Z"
)
_REACH = 30
_ORIGINS = {
    Origin.VALUE: "{}",
    Origin.DERIVED: "{}, derived",
    Origin.LENGTH: "the length of {}",
    Origin.IN_TEXT: "in the text of {}",
    Origin.IN_KEY: "in the key {}",
}
_RANKS = {origin: rank for rank, origin in enumerate(_ORIGINS)}
_KIND_NAMES = {Kind.COUNT: "a count", Kind.MONEY: "an amount of money", Kind.PERCENT: "a percentage"}
# A count below this has a number's value by chance too often to stand for money or a measure.
_SMALL = 100
# Among more facts than this, every clause holds a word that names one.
_MANY = 150
_CLOSE = Decimal("0.2")
_MANY_FOR_A_LENGTH = 45
_DEGREES = {"c": "Celsius", "celsius": "Celsius", "f": "Fahrenheit", "fahrenheit": "Fahrenheit"}
_BALANCES = frozenset({"balance", "profit", "net", "total", "revenue", "margin", "income"})
_ORDINALS = ("st", "nd", "rd", "th")
_LAST_DAY = 59


class Lookup:
    def __init__(self, facts: Sequence[Fact], meanings: Meanings) -> None:
        self.facts = facts
        self.counted = FactSet(facts)
        self._meanings = meanings

    @cached_property
    def standing(self) -> StandingFigures:
        return StandingFigures(self.facts, self._meanings)

    @cached_property
    def vocabulary(self) -> Stems:
        """The stems of what the run's facts count."""
        return frozenset().union(*set(map(self._meanings.name, filter(is_named, self.facts))))

    @cached_property
    def names(self) -> frozenset[str]:
        """The words of the facts' texts that stand with a number: "bluetooth", for "Bluetooth 5.3"."""
        texts = {fact.text for fact in self.facts if fact.origin is Origin.IN_TEXT and not fact.is_standing}
        labels = (label for labels in self._meanings.labels.values() for label in labels)
        return frozenset(word for text in (*texts, *labels) for word in words_of(text))

    def estimated_ranges(self, numerals: Sequence[Numeral]) -> dict[int, list[Fact]]:
        """Returns the facts that each range holds, by the start of each end. A true end makes it exact."""
        spanned = {}
        ends = [numeral for numeral in numerals if numeral.in_range]
        for low, high in zip(ends[::2], ends[1::2], strict=True):
            if not (self.counted.shown_by(low) or self.counted.shown_by(high)):
                spanned[low.start] = spanned[high.start] = self.counted.spanned_by(low, high)
        return spanned

    def facts_for(self, text: Text, numeral: Numeral, spanned: list[Fact]) -> tuple[list[Fact], str | None]:
        """Returns the facts that it can be, likeliest first, or what is wrong with one of its value."""
        sized = self._sized(text.text, numeral) or spanned
        if numeral.bound in (Bound.OVER, Bound.AT_LEAST):
            sized += self._named_and_greater(text.wording(numeral), numeral, sized)
        if len(sized) >= CROWD:
            return sized, None
        unit = text.unit(numeral)
        facts, objection = [], None
        for fact in sized:
            if not self._is_in_its_sense(text, numeral, unit, fact):
                continue
            if wrong := self._wrong_kind(text, numeral, unit, fact):
                objection = objection or (None if fact.is_standing else f"{place_of(fact)} is {wrong}")
            elif not (agrees_in_sign(numeral, fact) or _is_taken_off(numeral, unit, fact)):
                objection = f"{place_of(fact)} is {fact.value:+f}"
            else:
                facts.append(fact)
        if len(facts) > 1:
            facts.sort(key=lambda fact: (_RANKS[fact.origin], abs(abs(fact.value) - numeral.value)))
        return facts, objection

    def _sized(self, prose: str, numeral: Numeral) -> list[Fact]:
        """Returns the facts of the right size, whatever their sign."""
        facts = self.counted.shown_by(numeral)
        if numeral.bound is None:
            return facts
        facts = list(dict.fromkeys(facts + self.counted.bounded_by(numeral, numeral.bound)))
        word = next_word(prose, numeral)
        if numeral.bound not in (Bound.OVER, Bound.UNDER) or word in _PERIODS:
            return facts
        if _SPREAD_OVER.search(prose[max(numeral.start - _REACH, 0) : numeral.start]):
            return facts
        # "Orders over $50" may quote a limit of 50, but 41 calls are not "over 41 calls".
        return [fact for fact in facts if fact.value != numeral.value or fact.keys[-1:] != (word,)]

    def has_one_close(self, numeral: Numeral, unit: Unit, stated: Collection[Fact]) -> bool:
        """Tells whether an unstated fact in the same unit lies close to the number."""
        close = self.counted.between(numeral.value * (1 - _CLOSE), numeral.value * (1 + _CLOSE))
        return unit.size is not None and any(
            fact.origin is Origin.VALUE and fact not in stated and self._meanings.row(fact) is None
            for fact in close
            if self._meanings.unit(fact) == unit
        )

    def _named_and_greater(self, wording: Wording, numeral: Numeral, known: Sequence[Fact]) -> list[Fact]:
        """Returns the facts that make "over 5 calls" true from any distance, since it names them."""
        if not wording.nouns or len(self.facts) > _MANY:
            return []
        return [
            fact
            for fact in self.facts
            if fact.origin is Origin.VALUE and fact.value > numeral.value and fact not in known
            if wording.nouns <= self._meanings.name(fact)
        ]

    def _is_in_its_sense(self, text: Text, numeral: Numeral, unit: Unit, fact: Fact) -> bool:
        """Rules out a fact that has the number's value by chance."""
        if fact.in_date or fact.origin is Origin.IN_KEY:
            return self._repeats_a_date_or_key(text, numeral, fact)
        if numeral.value == 0 != fact.value and numeral.step == 1 and not numeral.bound:
            # 0.4 degrees may be written 0°, but a share of 0.4 does not excuse "0 calls".
            return unit.kind not in (None, Kind.COUNT)
        if fact.origin is Origin.LENGTH and len(self.facts) > _MANY_FOR_A_LENGTH:
            return self._is_a_named_length(text.wording(numeral), fact) and fact.value == numeral.value
        if fact.origin is not Origin.IN_TEXT:
            return abs(fact.value) == numeral.value or self._can_be_rounded_to(text, numeral, unit, fact)
        wording = text.wording(numeral)
        if self._meanings.is_label(fact):
            return self._repeats_a_label(unit, wording, fact)
        return not fact.is_standing or self.standing.fits(fact, unit, wording, self.vocabulary)

    def _is_a_named_length(self, wording: Wording, length: Fact) -> bool:
        """Among many lists one has any small length, so the number must count things, as "8 MP" does not."""
        is_a_measure = bool(wording.counted) and not wording.counted[0].islower()
        return not is_a_measure or not self._meanings.name(length).isdisjoint(wording.sentence_stems)

    def _can_be_rounded_to(self, text: Text, numeral: Numeral, unit: Unit, fact: Fact) -> bool:
        """A bound or a bare whole number is true of many facts, so its words must not point elsewhere."""
        is_loose = numeral.bound or (
            unit.kind in (None, Kind.COUNT) and numeral.step == 1 and numeral.value < _SMALL
        )
        if not is_loose or len(self.facts) > _MANY:
            return True
        wording, theirs = text.wording(numeral), self._meanings.unit(fact)
        if theirs.kind is Kind.PERCENT and unit.kind is not Kind.PERCENT:
            return bool(self._meanings.name(fact) & wording.near_stems)
        if numeral.bound in (Bound.ABOUT, Bound.NEARLY) and _is_no_estimate(numeral, fact):
            return False
        return (
            bool(self._meanings.terms(fact) & wording.sentence_stems)
            or not wording.near_stems & self.vocabulary
        )

    def _repeats_a_date_or_key(self, text: Text, numeral: Numeral, fact: Fact) -> bool:
        """A date gives the 8 of "on the 8th", and not of "a table for 8". `top_3` gives "the top 3"."""
        wording = text.wording(numeral)
        if not fact.in_date:
            words = {part.rstrip("s") for part in key_words(fact.keys[-1])}
            is_spelt_alike = (
                numeral.scale > 1 and text.text[numeral.start : numeral.end].lower() in fact.keys[-1].lower()
            )
            # The "d" of `visits_30d`.
            is_cut_short = any(
                len(part) <= 2 and "".join(wording.after[:1]).startswith(part) for part in words if part
            )
            return (
                not words
                or is_spelt_alike
                or is_cut_short
                or text.unit(numeral) == unit_of_key(fact.keys[-1]) != UNKNOWN
                or not words.isdisjoint(part.rstrip("s") for part in wording.before[-1:] + wording.after[:2])
            )
        if numeral.in_words or text.unit(numeral).kind:
            return False
        is_a_day = wording.before[-1:] in (
            ["the"],
            ["el"],
            ["le"],
            ["am"],
            ["day"],
        ) or wording.right.startswith(_ORDINALS)
        return is_a_day or numeral.value > _LAST_DAY

    def _repeats_a_label(self, unit: Unit, wording: Wording, fact: Fact) -> bool:
        theirs = self._meanings.wording(fact)
        if theirs and (
            wording.before[-1:] == theirs.before[-1:] != [] or wording.after[:1] == theirs.after[:1] != []
        ):
            return True
        if unit.kind is Kind.TIME and ":" in fact.text:
            # "27:42" may be spelt out in minutes and seconds.
            return not fact.is_standing and len(fact.text) <= len("00:00:00")
        # "We have put you in 12" may be the room, where the sentence speaks of it.
        return (
            not unit.kind and not fact.is_standing and bool(wording.near_stems & self._meanings.terms(fact))
        )

    def _wrong_kind(self, text: Text, numeral: Numeral, unit: Unit, fact: Fact) -> str | None:
        """Returns what the fact is, if the number's unit says that it is something else."""
        if unit.kind is None:
            return None
        theirs = self._meanings.unit(fact)
        if unit.kind is Kind.TEMPERATURE and (degrees := _other_degrees(text.wording(numeral), fact)):
            return f"in {degrees}"
        if unit.kind is Kind.MONEY and not same_currency(unit.currency, theirs.currency):
            return f"in {theirs.currency}"
        if unit.kind is theirs.kind:
            return "in another unit" if unit.per(theirs) != 1 else None
        if unit.kind is Kind.COUNT and theirs.kind not in _KIND_NAMES and text.language is not Language.EN:
            # The noun may be the key's unit in another language.
            return None
        if unit.kind is Kind.COUNT and theirs.size == MONTH:
            # `months` counts the monthly payments too.
            return None
        if theirs.kind is None and (unit.kind is Kind.COUNT or not is_a_small_count(fact)):
            return None
        if unit.kind is Kind.PERCENT and abs(fact.value) < numeral.value / 50 and theirs.kind is None:
            return None
        wording = text.wording(numeral)
        key = "".join(fact.keys[-1:]).lower()
        # "340 points" is `points_balance`, and "3 nights" is the length of `nights`.
        naming = wording.sentence_stems if theirs.kind is None else wording.nouns
        if naming & self._meanings.name(fact) or any(noun in key for noun in wording.nouns):
            return None
        return _KIND_NAMES.get(theirs.kind or Kind.COUNT, "of another kind")


def _is_taken_off(numeral: Numeral, unit: Unit, fact: Fact) -> bool:
    """A statement writes a minus before what it subtracts: "Deductible: -$500"."""
    return numeral.sign < 0 and unit.kind is Kind.MONEY and not is_a_change(fact) and not _is_a_balance(fact)


def _is_a_balance(fact: Fact) -> bool:
    return any(word in _BALANCES for key in fact.keys[-1:] for word in key_words(key))


def _other_degrees(wording: Wording, fact: Fact) -> str | None:
    """Returns the scale that the fact's key names, if the number is written in the other."""
    written = next((_DEGREES[word] for word in wording.after[:2] if word in _DEGREES), None)
    given = next((_DEGREES.get(word) for key in fact.keys[-1:] for word in key_words(key)[-1:]), None)
    return given if written and given != written else None


def _is_no_estimate(numeral: Numeral, fact: Fact) -> bool:
    """Nobody rounds 16 to "about 17", or 4.3 to "about 4.4": the estimate is no rounder than the fact."""
    in_steps = numeral.value / numeral.step
    return bool(in_steps % 5) and not abs(fact.value) % numeral.step and abs(fact.value) != numeral.value


def is_a_small_count(fact: Fact) -> bool:
    """A small whole number under a plural, such as `visits`."""
    is_plural = any(
        part[-1] == "s" != part[-2:-1] and len(part) > 3 for key in fact.keys[-1:] for part in key_words(key)
    )
    return (
        is_plural
        and fact.origin is Origin.VALUE
        and 0 < fact.value < _SMALL
        and fact.value == int(fact.value)
    )


def place_of(fact: Fact) -> str:
    """Returns where a fact stands in the run, in words."""
    path = fact.path
    if fact.working and path.startswith(fact.working):
        return path
    if fact.source is Source.FACTS:
        path = f"facts.{path}" if fact.keys and not path.startswith("[") else f"facts{path}"
    return f"{path} = {fact.working}" if fact.working else _ORIGINS[fact.origin].format(path)
