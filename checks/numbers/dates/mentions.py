"""Finds where a text says when: "tomorrow, Friday 15 January at 3 PM" is one mention, of four parts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from gradeloop.checks.numbers.non_quantities.calendar_words import calendar_words
from gradeloop.checks.numbers.non_quantities.cursor import Cursor, Day, NonQuantity, WrittenDate, WrittenTime
from gradeloop.checks.numbers.non_quantities.times import NOON
from gradeloop.checks.numbers.types import Language
from gradeloop.checks.text.language import words_in
from gradeloop.checks.text.patterns import Pattern
from gradeloop.settings.checks import language_and_region

# Days from today.
_RELATIVE = {
    **dict.fromkeys(("today", "tonight", "hoy", "heute", "aujourd"), 0),
    **dict.fromkeys(("tomorrow", "mañana", "morgen", "demain"), 1),
    **dict.fromkeys(("yesterday", "ayer", "gestern", "hier"), -1),
    "übermorgen": 2,
    "vorgestern": -2,
    "anteayer": -2,
}
_NOON = frozenset({"noon", "midday", "midi", "mediodía"})
_DAY_PARTS = ("vormittag", "nachmittag", "morgen", "abend")
_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_]+")
_ONE_DAY_FURTHER = Pattern(
    r"(?i: \b (?: day [ ] (?: after | before ) [ ] | pasado [ ] | (?: après | avant ) - ) \Z )"
)
# "Por la mañana" and "Guten Morgen" are the morning.
_MORNING = Pattern(
    r"(?i: \b (?: la | esta | cada | una | media | de | guten | heute | am | jeden | den ) [ ] \Z )"
)
_AT_NOON = Pattern(r"(?i: \b (?: at | à | al? ) [ ] \Z )")
_SHORT_DATE = Pattern(r"(?<! [\w/.,$€£] ) (\d\d?) / (\d\d?) (?! [\w/%] | [.,] \d )")
_BARE_HOUR = Pattern(
    r"\b (?: at | around | by | until | till ) [ ] (1[0-2] | [1-9]) (?! [\w%/-] | [.,:] \d )"
)
_MARKS = str.maketrans("", "", "*_")
_BETWEEN_DAYS = Pattern(
    r"(?i: (?: -feira )? \.? ,? [ ]? \(? (?: (?: the | de[nmr] | le | el ) [ ] )? | [ ]*[|\t][ ]* )"
)
_BETWEEN_DAY_AND_TIME = Pattern(
    r"""(?i: (?: [.)] | ['’]s )? (?: [ ] (?: morning | afternoon | evening
        | night ) )? [ ]* [,:·•@|\t(–—-]? [ ]*
             (?: (?: still | starting ) [ ] )?
             (?: (?: at | from | between | zwischen | entre | on | this | next | um | von | am | à
               | de | le | el | del
                   | (?: a | de | entre ) [ ] las? ) [ ] )? )"""
)
_RANGE_LINK = Pattern(
    r"""(?i: \.? [ ]? [-–—→] [ ]?
           | \.? ,? [ ] (?: to | until | till | through | thru | bis (?: [ ]zum )? | al? | au | à
                          | hasta [ ] el ) [ ] (?: the [ ] )? )"""
)
_LONGEST_GAP = 30


class Word(NamedTuple):
    """A weekday, of which Monday is 0, or a word such as "tomorrow", with its days from today."""

    start: int
    end: int
    value: int
    # A weekday such as "Sun" or "mar.", which means nothing by itself.
    is_short: bool = False


class Date(NamedTuple):
    start: int
    end: int
    # What it may mean in the locale.
    readings: tuple[Day, ...]
    is_certain: bool = True


class Time(NamedTuple):
    start: int
    end: int
    # The minutes of the day that it may mean.
    readings: tuple[int, ...]


@dataclass(eq=False, slots=True)
class Mention:
    """One point in time. A range is two, which share their places where it is written as one: "May 3-5"."""

    start: int
    end: int
    relative: Word | None = None
    weekday: Word | None = None
    date: Date | None = None
    time: Time | None = None
    # The other end of its range.
    opener: "Mention | None" = field(default=None, repr=False)
    closer: "Mention | None" = field(default=None, repr=False)

    @property
    def has_day(self) -> bool:
        return bool(self.date or self.weekday or self.relative)

    @property
    def partner(self) -> "Mention | None":
        return self.opener or self.closer

    @property
    def other_day(self) -> "Mention | None":
        """The other end, where its range is one of days and not only of hours."""
        return self.partner if self.partner and self.partner.has_day else None


class _Part(NamedTuple):
    # The field of a mention that it fills.
    slot: str
    value: Word | Date | Time
    # Its other end, where it is a range.
    last: Date | Time | None = None


def find_mentions(text: str, found: Sequence[NonQuantity], locale: str) -> list[Mention]:
    """Returns the text's mentions in order. `found` holds its non-quantities."""
    parts = [*_written_parts(found, locale), *_word_parts(text, locale)]
    if not parts:
        return []
    parts = _apart(parts)
    mentions: list[Mention] = []
    head = None
    for index, part in enumerate(parts):
        if head is None or not _joins(text, head, parts, index):
            head = Mention(part.value.start, part.value.end)
            mentions.append(head)
        setattr(head, part.slot, part.value)
        head.end = part.value.end
        if part.last:
            if not head.closer:
                head.closer = Mention(part.last.start, part.last.end, opener=head)
                mentions.append(head.closer)
            setattr(head.closer, part.slot, part.last)
    mentions = [mention for mention in mentions if not _is_a_stray_word(mention)]
    _link_ranges(text, mentions)
    return mentions


def possible_dates(text: str, found: Sequence[NonQuantity], locale: str) -> Iterator[Date]:
    """Yields each "3/14" that no word marks as a date, and that only a fact could make one."""
    if "/" not in text:
        return
    starts = {other.start for other in found}
    for short in _SHORT_DATE.finditer(text):
        first, second = int(short[1]), int(short[2])
        if short.start() not in starts:
            either = tuple(
                Day(None, month, day) for day, month in ((first, second), (second, first)) if month <= 12
            )
            yield Date(*short.span(), readings_in(locale, either), is_certain=False)


def possible_hours(text: str, found: Sequence[NonQuantity], language: Language) -> Iterator[Time]:
    """Yields each hour of "at 6" or "until 10" that only a fact could make a time."""
    starts = {other.start for other in found}
    for bare in _BARE_HOUR.finditer(text):
        start, end = bare.span(1)
        if start not in starts and Cursor(text, start, language).stands_alone(end):
            minute = int(bare[1]) % 12 * 60
            yield Time(start, end, (minute, minute + NOON))


def readings_in(locale: str, readings: tuple[Day, ...]) -> tuple[Day, ...]:
    """Returns what a date means in the locale. English with no region, or Canada's, has both orders."""
    language, region = language_and_region(locale) if len(readings) > 1 else ("", "")
    if language == "en" and region in ("", "ca"):
        return readings
    if region in ("us", "ph"):
        return readings[-1:] if language == "en" else readings
    return readings[:1]


def _written_parts(found: Sequence[NonQuantity], locale: str) -> Iterator[_Part]:
    for start, end, _, written in found:
        if isinstance(written, WrittenDate):
            first = Date(start, end, readings_in(locale, written.readings), written.is_certain)
            yield _Part("date", first, written.last and first._replace(readings=(written.last,)))
        elif isinstance(written, WrittenTime):
            starts, ends = zip(*written.readings, strict=True)
            yield _Part("time", Time(start, end, starts), Time(start, end, ends) if starts != ends else None)


@lru_cache(maxsize=64)
def _vocabulary(locale: str) -> dict[str, tuple[str, int, bool]]:
    """Returns each word that says when, with its slot, its value and whether it is a short form."""
    language = language_and_region(locale)[0]
    words = calendar_words(language)
    weekdays = {
        name + part: number
        for name, number in words.weekdays.items()
        for part in ("", *(_DAY_PARTS if name.endswith(("tag", "woch")) else ()))
    }
    return {
        **{name: ("weekday", number, True) for name, number in words.short_weekdays.items()},
        **{name: ("weekday", number, False) for name, number in weekdays.items()},
        # In German, "hier" is "here".
        **{
            word: ("relative", days, False)
            for word, days in _RELATIVE.items()
            if word != "hier" or language == "fr"
        },
        **dict.fromkeys(_NOON, ("time", NOON, False)),
    }


def _word_parts(text: str, locale: str) -> Iterator[_Part]:
    vocabulary = _vocabulary(locale)
    present = vocabulary.keys() & words_in(text)
    for word in _words_opening_with(present, text) if present else ():
        if not (meaning := vocabulary.get(word[0].lower())):
            continue
        slot, value, is_short = meaning
        start, end = word.span()
        before = text[max(start - 16, 0) : start]
        if slot == "time":
            if _AT_NOON.search(before):
                yield _Part(slot, Time(start, end, (value,)))
        elif slot == "weekday":
            if not is_short or word[0][0].isupper() or not locale.lower().startswith(("en", "de")):
                yield _Part(slot, Word(start, end, value, is_short))
        elif further := _ONE_DAY_FURTHER.search(before):
            step = -1 if "before" in further[0] or "avant" in further[0] else 1
            yield _Part(slot, Word(start - len(further[0]), end, value + step))
        elif word[0].lower() not in ("mañana", "morgen") or not _MORNING.search(before):
            yield _Part(slot, Word(start, end + 4 * text.startswith(("'hui", "’hui"), end), value))


def _words_opening_with(openings: Iterable[str], text: str) -> Iterator[re.Match[str]]:
    """Returns such words in order, whatever their case. It is far quicker than reading every word."""
    # The one letter whose lower case is longer would shift every place after it.
    lower, starts = text.replace("İ", "I").lower(), set()
    for opening in openings:
        start = lower.find(opening)
        while start >= 0:
            starts.add(start)
            start = lower.find(opening, start + 1)
    return filter(None, (_WORD.match(text, start) for start in sorted(starts)))


def _apart(parts: list[_Part]) -> list[_Part]:
    """Returns the parts in order, without a word that lies in a date or a time: "7 de la mañana"."""
    kept: list[_Part] = []
    for part in sorted(parts, key=lambda part: (part.value.start, -part.value.end)):
        if not kept or part.value.start >= kept[-1].value.end:
            kept.append(part)
    return kept


def _gap(text: str, end: int, start: int) -> str:
    return text[end:start].translate(_MARKS) if start - end <= _LONGEST_GAP else "\n"


def _joins(text: str, mention: Mention, parts: Sequence[_Part], index: int) -> bool:
    """Tells whether the part at `index` says more of the same point in time as the mention before it."""
    part, earlier = parts[index], parts[index - 1]
    if getattr(mention, part.slot):
        return False
    gap = _gap(text, earlier.value.end, part.value.start)
    if "time" in (part.slot, earlier.slot):
        is_free = part.slot == "time" or not mention.has_day
        return is_free and bool(_BETWEEN_DAY_AND_TIME.fullmatch(gap))
    # After a short form, a full stop ends no sentence.
    ends_a_sentence = gap.startswith(".") and not (isinstance(earlier.value, Word) and earlier.value.is_short)
    if ends_a_sentence or not _BETWEEN_DAYS.fullmatch(gap):
        return False
    is_in_next_cell = "|" in gap or "\t" in gap
    if (earlier.slot, part.slot) in (("relative", "weekday"), ("relative", "date"), ("weekday", "date")):
        return not is_in_next_cell or _fills_its_cell(text, earlier.value)
    # Any other order needs brackets or a cell of its own: "March 5 (Friday)".
    if is_in_next_cell:
        following = parts[index + 1] if index + 1 < len(parts) else None
        to_date = following and following.slot == "date" and text[part.value.end : following.value.start]
        is_claimed = to_date and len(to_date) < 4 and "\n" not in to_date
        return not is_claimed and _fills_its_cell(text, part.value)
    return gap.endswith("(") and text[part.value.end : part.value.end + 2].lstrip(".").startswith(")")


def _fills_its_cell(text: str, word: Word | Date | Time) -> bool:
    before = text[max(word.start - 6, 0) : word.start].rstrip(" *_")[-1:]
    after = text[word.end : word.end + 6].lstrip(" *_.")[:1]
    return before in "|\t\n" and after in "|\t\n"


def _is_a_stray_word(mention: Mention) -> bool:
    return bool(mention.weekday and mention.weekday.is_short and not (mention.date or mention.time))


def _link_ranges(text: str, mentions: Sequence[Mention]) -> None:
    for first, second in pairwise(mentions):
        are_alike = (first.has_day and second.has_day) or (first.time and second.time)
        if are_alike and not (first.partner or second.partner):
            gap = _gap(text, first.end, second.start)
            is_between = gap == " and " and text[max(first.start - 8, 0) : first.start].lower() == "between "
            if is_between or _RANGE_LINK.fullmatch(gap):
                first.closer, second.opener = second, first
