"""Gives every number in a run's messages a note: counted, not counted, set aside or unchecked."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

from gradeloop.checks.numbers.asides import asides
from gradeloop.checks.numbers.idioms import is_article
from gradeloop.checks.numbers.locales import read_locale
from gradeloop.checks.numbers.matching import Counted
from gradeloop.checks.numbers.moment_check import check_moments
from gradeloop.checks.numbers.naming import misplaced
from gradeloop.checks.numbers.numerals import blanked, numerals
from gradeloop.checks.numbers.records import Numeral
from gradeloop.checks.numbers.sources import counted_set, has_sources
from gradeloop.checks.numbers.weighing import weigh
from gradeloop.checks.patterns import Pattern
from gradeloop.checks.view import View, ZoneKind, view
from gradeloop.core.results import Message, NumberNote, NumberStatus, Part
from gradeloop.core.runs import Run
from gradeloop.core.settings import AssistantSettings, NumberSource

# Start and end in the text that the reader sees, status and detail.
_Note = tuple[int, int, NumberStatus, str]

_ZONES = {ZoneKind.LINK: "part of a link", ZoneKind.CODE: "in code", ZoneKind.QUOTED: "in quoted mail"}
_FIGURE = Pattern(r"\d+ (?: [.,] \d+ )*")


def check_numbers(run: Run, messages: Sequence[Message], settings: AssistantSettings) -> Iterator[NumberNote]:
    """The notes of each message in turn, subject first, in the order in which the numbers stand."""
    check = _RunCheck(run, messages, settings)
    for index, message in enumerate(messages):
        for part, text in ((Part.SUBJECT, message.subject), (Part.BODY, message.text)):
            if text:
                seen = view(text)
                for start, end, status, detail in check.notes(seen):
                    start, end = seen.original(start, end)
                    yield NumberNote(index, text[start:end], start, end, status, detail, part)


class _RunCheck:
    def __init__(self, run: Run, messages: Sequence[Message], settings: AssistantSettings) -> None:
        self._run, self._messages, self._settings = run, messages, settings
        self._locale = read_locale(run.locale or settings.locale)
        self._counted: Counted | None = None
        self._why_unchecked = None
        if settings.numbers is NumberSource.OFF:
            self._why_unchecked = "the number check is off"
        elif not has_sources(run, settings):
            self._why_unchecked = "the run has no facts"

    def notes(self, seen: View) -> list[_Note]:
        calendar = self._calendar_notes(seen.prose)
        found = numerals(blanked(seen.prose, [note[:2] for note in calendar]), self._locale)
        notes = _zone_notes(seen) + calendar
        if why := self._why_unchecked:
            spans = [note[:2] for note in notes]
            spans += [one[:2] for one in found if not is_article(seen.prose, one, Counted(()))]
            return [(start, end, NumberStatus.UNCHECKED, why) for start, end in sorted(spans)]
        if found:
            notes += self._count_notes(seen.prose, found)
        return sorted(notes, key=itemgetter(0))

    def _calendar_notes(self, prose: str) -> list[_Note]:
        """What is set aside, with the dates and times that settings name held against their facts."""
        language = self._locale.language
        set_aside = [(one.start, one.end, NumberStatus.SET_ASIDE, one.why) for one in asides(prose, language)]
        if not self._settings.facts:
            return set_aside
        moments = [
            (start, end, NumberStatus.COUNTED if counted else NumberStatus.NOT_COUNTED, detail)
            for start, end, counted, detail in check_moments(prose, self._run, self._settings, language)
        ]
        taken = {place for start, end, *_ in moments for place in range(start, end)}
        return sorted([*moments, *(note for note in set_aside if taken.isdisjoint(range(*note[:2])))])

    def _count_notes(self, prose: str, found: Sequence[Numeral]) -> list[_Note]:
        run, settings = self._run, self._settings
        # Most of the work, so it waits for the first message that holds a number.
        self._counted = self._counted or Counted(counted_set(run, self._messages, settings, self._locale))
        weighed = list(weigh(prose, found, self._counted))
        matched = [(one.numeral, one.facts) for one in weighed if one.facts]
        faults = misplaced(
            prose,
            matched,
            self._counted.facts,
            self._locale.language,
            source=run.facts,
            declared=settings.facts,
        )
        wrong = {matched[index][0].start: detail for index, detail in faults.items()}
        return [
            (numeral.start, numeral.end, NumberStatus.NOT_COUNTED, wrong[numeral.start])
            if numeral.start in wrong
            else (numeral.start, numeral.end, status, detail)
            for numeral, status, detail, _ in weighed
        ]


def _zone_notes(seen: View) -> list[_Note]:
    return [
        (*figure.span(), NumberStatus.SET_ASIDE, _ZONES[kind])
        for kind, start, end in seen.zones
        for figure in _FIGURE.compiled.finditer(seen.text, start, end)
    ]
