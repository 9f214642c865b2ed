"""Gives every number in a run's messages a note: counted, not counted, set aside or unchecked."""

from collections.abc import Iterator
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.classify import Classifier
from gradeloop.checks.numbers.dates.facts import passage_in
from gradeloop.checks.numbers.dates.years import wrong_year
from gradeloop.checks.numbers.idioms import is_article
from gradeloop.checks.numbers.matching import FactSet
from gradeloop.checks.numbers.parsing.locales import read_locale
from gradeloop.checks.numbers.parsing.numerals import blanked, numerals
from gradeloop.checks.numbers.sources import has_sources
from gradeloop.checks.numbers.types import Numeral
from gradeloop.checks.text.patterns import Pattern
from gradeloop.checks.text.view import View
from gradeloop.checks.text.zones import ZoneKind
from gradeloop.records.results import FindingCode, Message, NumberNote, NumberStatus, Part


class _Note(NamedTuple):
    # In the text that the reader sees.
    start: int
    end: int
    status: NumberStatus
    detail: str
    code: FindingCode | None = None


_ZONES = {ZoneKind.LINK: "part of a link", ZoneKind.CODE: "in code", ZoneKind.QUOTED: "in quoted mail"}
_NOTHING_COUNTED = FactSet(())
_FIGURE = Pattern(r"\d+ (?: [.,] \d+ )*")


def check_numbers(context: RunContext) -> Iterator[NumberNote]:
    """Yields the notes of each message in turn, subject first, in the order in which the numbers stand."""
    check = _RunCheck(context)
    for index, message in enumerate(context.messages):
        yield from check.notes(index, message)


class _RunCheck:
    def __init__(self, context: RunContext) -> None:
        self._context, self._run, self._settings = context, context.run, context.settings
        self._locale = read_locale(context.locale)
        self._has_sources = has_sources(context)

    def notes(self, index: int, message: Message) -> Iterator[NumberNote]:
        views = self._context.view(message.subject or ""), self._context.view(message.text)
        (subject_notes, in_subject), (body_notes, in_body) = map(self._read, views)
        if in_subject or in_body:
            parts = self._classifier.classify((views[0].prose, in_subject), (views[1].prose, in_body))
            for notes, numbers in zip((subject_notes, body_notes), parts, strict=True):
                notes += [
                    _Note(*number.numeral[:2], number.status, number.detail, number.code)
                    for number in numbers
                ]
        for part, seen, notes in zip(
            (Part.SUBJECT, Part.BODY), views, (subject_notes, body_notes), strict=True
        ):
            for start, end, status, detail, code in sorted(notes, key=itemgetter(0)):
                start, end = seen.original(start, end)
                yield NumberNote(index, seen.source[start:end], start, end, status, detail, part, code)

    def _read(self, seen: View) -> tuple[list[_Note], list[Numeral]]:
        """Returns the notes on all that is no quantity, and the quantities that are to be checked."""
        prose = seen.prose
        if not prose:
            return [], []
        aside_notes = self._aside_notes(prose)
        found = numerals(blanked(prose, [note[:2] for note in aside_notes]), self._locale)
        notes = _zone_notes(seen) + aside_notes
        if self._has_sources:
            return notes, found
        spans = [note[:2] for note in notes]
        spans += [numeral[:2] for numeral in found if not is_article(prose, numeral, _NOTHING_COUNTED)]
        return [_Note(*span, NumberStatus.UNCHECKED, "the run has no facts") for span in spans], []

    # This is most of the work, so it is made once a run, and only if a number needs it.
    @cached_property
    def _classifier(self) -> Classifier:
        return Classifier(self._context, self._locale)

    def _aside_notes(self, prose: str) -> list[_Note]:
        """Sets aside what is no quantity. The date check has its own notes on the dates and times."""
        found = passage_in(self._context, prose).non_quantities
        return [
            _Note(other.start, other.end, NumberStatus.NOT_COUNTED, wrong, FindingCode.CONTRADICTS_FACT)
            if (wrong := wrong_year(prose, other.start, other.end, self._context))
            else _Note(other.start, other.end, NumberStatus.SET_ASIDE, other.why)
            for other in found
        ]


def _zone_notes(seen: View) -> list[_Note]:
    return [
        _Note(*figure.span(), NumberStatus.SET_ASIDE, _ZONES[kind])
        for kind, start, end in seen.zones
        for figure in _FIGURE.compiled.finditer(seen.text, start, end)
    ]
