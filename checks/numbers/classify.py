"""Decides what each number of a message is: a fact, a calculation, no claim at all, or wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import islice, pairwise

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.attribution.check import attribute, beside_their_rivals
from gradeloop.checks.numbers.attribution.direction import wrong_course, wrong_direction
from gradeloop.checks.numbers.attribution.fact_names import FactNameIndex
from gradeloop.checks.numbers.attribution.rivals import Mention, Rivals
from gradeloop.checks.numbers.claims import non_claim
from gradeloop.checks.numbers.formulas.results import CalculatorResults
from gradeloop.checks.numbers.idioms import idiom, is_article
from gradeloop.checks.numbers.lookup import Lookup, place_of
from gradeloop.checks.numbers.meaning import Meanings
from gradeloop.checks.numbers.parsing.locales import Locale
from gradeloop.checks.numbers.sources import gather_facts
from gradeloop.checks.numbers.types import Fact, Language, Numeral
from gradeloop.checks.numbers.units import Kind, Unit, unit_of_key
from gradeloop.checks.numbers.wording import Text
from gradeloop.checks.numbers.working.claim import SUBJECT
from gradeloop.checks.numbers.working.explain import Explainer
from gradeloop.checks.text.patterns import Pattern
from gradeloop.records.results import FindingCode, NumberStatus
from gradeloop.records.runs import CALCULATOR

_UNBACKED = "not in the counted set"
# A total may rest on a subtotal that the message states after it.
_PASSES = 3
# With this many numbers that nothing explains, a message is rejected whatever the rest are.
_MAX_UNEXPLAINED = 40
_ONE_IN = Pattern(
    r"""(?i: \b (?: (?P<one> one ) | \d | two | three | four | five | six | seven | eight | nine )
        [ ] (?: in | out[ ]of ) [ ] (?: every [ ] )? ) \Z"""
)
_DIGIT_GROUPS = Pattern(r"\d{2,6} (?: [ -] \d{2,6} )+")
_CODE_DIGITS = 6
_LEAD = 24


@dataclass(slots=True)
class Classified:
    text: Text
    numeral: Numeral
    # Its sentence's number in the body, or `SUBJECT`.
    sentence: int
    status: NumberStatus = NumberStatus.NOT_COUNTED
    # The working, or why it is set aside or wrong. None where nothing in the run speaks to it.
    reason: str | None = None
    # The facts that have its value and its kind, likeliest first.
    facts: Sequence[Fact] = ()

    def decide(self, status: NumberStatus, detail: str) -> None:
        self.status, self.reason = status, detail

    @property
    def detail(self) -> str:
        return self.reason or _UNBACKED

    @property
    def code(self) -> FindingCode | None:
        if self.status is not NumberStatus.NOT_COUNTED:
            return None
        return FindingCode.CONTRADICTS_FACT if self.reason else FindingCode.UNBACKED


class Classifier:
    """Classifies the numbers of one run's messages."""

    def __init__(self, context: RunContext, locale: Locale) -> None:
        self._context = context
        self._language = locale.language
        self._facts = gather_facts(context, locale)
        self._meanings = Meanings(context, locale.language)
        self._lookup = Lookup(self._facts, self._meanings)

    def classify(
        self, subject: tuple[str, Sequence[Numeral]], body: tuple[str, Sequence[Numeral]]
    ) -> list[list[Classified]]:
        """Returns the numbers of the subject and of the body, each given as its prose and its numerals."""
        parts = [self._compared(*subject, is_body=False), self._compared(*body, is_body=True)]
        numbers = [*parts[1], *parts[0]]
        self._set_aside(numbers)
        is_calculated = any(call.tool == CALCULATOR for call in self._context.run.calls)
        calculated = [found for part in parts for found in self._calculated(part)] if is_calculated else []
        if self._context.settings.derive and any(
            number.status is NumberStatus.NOT_COUNTED for number in numbers
        ):
            self._work_out(numbers)
        # Last, so that a calculation of the check's own can still build on these numbers.
        for number, working in calculated:
            number.decide(NumberStatus.COUNTED, working)
        return parts

    def _compared(self, prose: str, numerals: Sequence[Numeral], *, is_body: bool) -> list[Classified]:
        """Compares each numeral with the facts, and checks that it stands on the right one."""
        if not numerals:
            return []
        text = Text(prose, self._language)
        spanned = self._lookup.estimated_ranges(numerals)
        numbers = [
            number
            for numeral in numerals
            if not is_article(prose, numeral, self._lookup.counted)
            for number in self._read_whole_or_in_pieces(
                text, numeral, spanned.get(numeral.start, []), is_body
            )
        ]
        matched = [number for number in numbers if number.facts]
        wrong = self._misplaced(prose, matched) if matched else {}
        for number in matched:
            if detail := wrong.get(number.numeral.start):
                number.decide(NumberStatus.NOT_COUNTED, detail)
        return numbers

    def _read_whole_or_in_pieces(
        self, text: Text, numeral: Numeral, spanned: list[Fact], is_body: bool
    ) -> list[Classified]:
        """ "3 120" is one number, unless only 3 and 120 are facts."""
        whole = self._looked_up(text, numeral, spanned, is_body)
        if numeral.pieces and whole.status is NumberStatus.NOT_COUNTED:
            pieces = [self._looked_up(text, piece, [], is_body) for piece in numeral.pieces]
            if all(piece.status is not NumberStatus.NOT_COUNTED for piece in pieces):
                return pieces
        return [whole]

    def _looked_up(self, text: Text, numeral: Numeral, spanned: list[Fact], is_body: bool) -> Classified:
        number = Classified(text, numeral, text.sentence_number(numeral.start) if is_body else SUBJECT)
        facts, objection = self._lookup.facts_for(text, numeral, spanned)
        # Words are often no count, and must not then be held to the name beside them.
        if (numeral.in_words or not facts) and (why := idiom(text.text, numeral, self._lookup.counted)):
            number.decide(NumberStatus.SET_ASIDE, why)
        elif facts:
            number.facts = facts
            number.decide(NumberStatus.COUNTED, place_of(facts[0]))
        elif objection:
            number.reason = objection
        return number

    def _misplaced(self, prose: str, matched: Sequence[Classified]) -> dict[int, str]:
        """Returns what is wrong with each number that stands on the wrong thing, by its start."""
        if self._language is Language.OTHER:
            return {}
        pairs = [(number.numeral, number.facts) for number in matched]
        wrong, settled = attribute(prose, pairs, self._index, self._context.settings.facts)
        mentions = [
            Mention(numeral, text.unit(numeral), text.wording(numeral), number.sentence, number.facts)
            for number in matched
            for text, numeral in [(number.text, number.numeral)]
        ]
        wrong = self._rivals.misplaced(mentions, settled) | wrong
        for start in list(beside_their_rivals(prose, pairs, wrong)):
            del wrong[start]
        for first, second in pairwise(matched):
            if detail := wrong_course(prose, first.numeral, second.numeral, self._language):
                wrong[second.numeral.start] = detail
        for number in matched:
            if detail := wrong_direction(prose, number.numeral, number.facts, self._language):
                wrong[number.numeral.start] = detail
        return wrong

    def _calculated(self, numbers: Sequence[Classified]) -> Iterator[tuple[Classified, str]]:
        """Yields each number that a result of the assistant's calculator backs, with the working."""
        backings = {
            number.numeral.start: backing
            for number in numbers
            if number.status is NumberStatus.NOT_COUNTED
            if (backing := self._calculator_results.backing(number.text, number.numeral))
        }
        pairs = [
            (number.numeral, [backing.fact] if backing else number.facts)
            for number in numbers
            if (backing := backings.get(number.numeral.start)) or number.facts
        ]
        is_read = backings and self._language is not Language.OTHER
        wrong = attribute(numbers[0].text.text, pairs, self._index, {})[0] if is_read else {}
        for number in numbers:
            if not (backing := backings.get(number.numeral.start)):
                continue
            if named := self._explainer.fact_named(number.text, number.numeral):
                number.reason = f"{named.label} is {named.value:.15g}; this number is {backing.fact.path}"
            elif not backing.stands or number.numeral.start in wrong:
                number.reason = wrong.get(number.numeral.start, backing.detail)
            else:
                yield number, backing.detail

    def _work_out(self, numbers: Sequence[Classified]) -> None:
        explainer = self._explainer
        explainer.start_message([number.text for number in numbers], [number.numeral for number in numbers])
        for number in numbers:
            if number.status is NumberStatus.COUNTED:
                explainer.note_stated(number.facts, number.text.unit(number.numeral), number.sentence)
        pending = [number for number in numbers if number.status is NumberStatus.NOT_COUNTED]
        for first, second in pairwise(numbers):
            if first.text is not second.text or NumberStatus.NOT_COUNTED not in (first.status, second.status):
                continue
            working = explainer.explain_in_parts(first.text, first.numeral, second.numeral, first.sentence)
            if working:
                first.decide(NumberStatus.COUNTED, working)
                second.decide(NumberStatus.COUNTED, working)
        self._work_out_shares(numbers)
        for _ in range(_PASSES):
            unexplained = list(islice(self._unexplained(pending), _MAX_UNEXPLAINED))
            if len(unexplained) in (0, len(pending), _MAX_UNEXPLAINED):
                return
            pending = unexplained

    def _work_out_shares(self, numbers: Sequence[Classified]) -> None:
        """Explains "three in four", and "one in four", whose first word is no numeral."""
        for before, whole in pairwise([None, *numbers]):
            if not whole or whole.status is not NumberStatus.NOT_COUNTED:
                continue
            if not (lead := _ONE_IN.search(whole.text.wording(whole.numeral).left[-_LEAD:])):
                continue
            part = None if lead["one"] else before
            value = part.numeral.value if part else Decimal(1)
            if (part or lead["one"]) and 0 < value < whole.numeral.value:
                working = self._explainer.explain_as_a_share(whole.text, value, whole.numeral, whole.sentence)
                for number in (whole, part or whole) if working else ():
                    number.decide(NumberStatus.COUNTED, str(working))

    def _unexplained(self, pending: Sequence[Classified]) -> Iterator[Classified]:
        for number in pending:
            if number.status is NumberStatus.NOT_COUNTED:
                outcome = self._explainer.explain(
                    number.text, number.numeral, number.sentence, is_suspect=bool(number.facts)
                )
                if outcome and outcome.stands:
                    number.decide(NumberStatus.COUNTED, outcome.detail)
                    continue
                if outcome and not number.facts:
                    number.reason = outcome.detail
                yield number

    def _set_aside(self, numbers: Sequence[Classified]) -> None:
        lookup, stated = self._lookup, {fact for number in numbers for fact in number.facts}
        for number in numbers:
            if number.status is NumberStatus.NOT_COUNTED:
                unit, wording = number.text.unit(number.numeral), number.text.wording(number.numeral)
                why = non_claim(
                    number.numeral, unit, wording, lookup.vocabulary, lookup.names
                ) or self._as_a_label(number, unit)
                # "Take 150 litres" is no mere advice where the run says 140.
                if why and not (
                    lookup.standing.contradicted_by(unit, wording)
                    or lookup.standing.has_range_like(unit, wording)
                    or lookup.has_one_close(number.numeral, unit, stated)
                ):
                    number.decide(NumberStatus.SET_ASIDE, why)

    def _as_a_label(self, number: Classified, unit: Unit) -> str | None:
        """Tells the year of "our 2026 report", and a code of the run that is spaced out: "4471 9026 38"."""
        started, numeral, prose = self._context.run.started_at, number.numeral, number.text.text
        if unit.kind is Kind.TIME and _is_a_period_looked_up(number, unit, self._context):
            return "the period that the message covers"
        if unit.kind is not None or numeral.bound:
            return None
        if started and numeral.end - numeral.start == 4 and abs(numeral.value - started.year) <= 1:
            return "a year"
        for groups in _DIGIT_GROUPS.finditer(prose[max(numeral.start - _LEAD, 0) : numeral.end + _LEAD]):
            digits = "".join(filter(str.isdigit, groups[0]))
            is_within = prose[numeral.start : numeral.end] in groups[0] and len(digits) >= _CODE_DIGITS
            if is_within and self._lookup.counted.shown_by(Numeral(0, 0, Decimal(digits))):
                return "part of a code"
        return None

    @cached_property
    def _index(self) -> FactNameIndex:
        return FactNameIndex(self._facts, self._language, self._context.run.facts)

    @cached_property
    def _calculator_results(self) -> CalculatorResults:
        return CalculatorResults(self._context, self._meanings, self._lookup)

    @cached_property
    def _rivals(self) -> Rivals:
        return Rivals(self._facts, self._meanings)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self._context, self._meanings, self._lookup)


def _is_a_period_looked_up(number: Classified, unit: Unit, context: RunContext) -> bool:
    """Tells the 30 of "over the past 30 days", after a look-up with `days = 30`."""
    is_a_period = not {"last", "past", "next"}.isdisjoint(number.text.wording(number.numeral).before[-1:])
    return is_a_period and any(
        value == number.numeral.value and unit_of_key(key) == unit
        for call in context.run.calls
        if isinstance(call.arguments, dict) and not context.delivers(call)
        for key, value in call.arguments.items()
    )
