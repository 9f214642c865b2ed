"""What the readers of non-quantities share. A non-quantity is a number such as a date or an id.

Each reader is given a cursor, which is a place where digits begin, and says whether an aside stands there.
"""

import re
from functools import cache
from typing import NamedTuple

from gradeloop.checks.numbers.non_quantities.calendar_words import CalendarWords, calendar_words, with_names
from gradeloop.checks.numbers.types import Language
from gradeloop.core.text import word_set


class Day(NamedTuple):
    """A date, with None for what is not written."""

    year: int | None
    month: int | None
    day: int


class WrittenDate(NamedTuple):
    # Two where the order of day and month is open: the day first, then the month first.
    readings: tuple[Day, ...]
    # The end of a range.
    last: Day | None = None
    # False where it could be something else, as "from 3/5" could be a score. It is then never wrong.
    is_certain: bool = True


class WrittenTime(NamedTuple):
    # Each reading's first and last minute of the day, which differ in a range. The one as written leads.
    readings: tuple[tuple[int, int], ...]


class NonQuantity(NamedTuple):
    """A stretch of prose whose digits are no quantity."""

    start: int
    end: int
    why: str
    moment: WrittenDate | WrittenTime | None = None


# How far back the words that introduce a number are looked for.
_REACH = 60

_NEXT_WORD = re.compile(r"[*_]{0,2}[^\S\n]?([^\W\d_]{1,30}|[%€$£°+×])")
# Words that follow a thing's name, and never an amount of things.
_GO_ON = word_set(
    """and or but at on in is was has had will would can could should with for from to by as the a an if
    when which that it i we you your our now today tomorrow yesterday please so after before until does
    needs ships arrives contains includes remains looks starts begins ends works suits comes goes shows
    says covers expires leaves departs totals this thanks unless y o de del en el la las los es está ha
    fue se ya con para por tras antes después desde pues und oder ist war wird wurde hat um am im an bei
    mit für vom von bis ab zu statt et ou à au du est a sera avec pour par dans dès vers après depuis
    puis sans vous nous"""
)
_MEASURES = word_set(
    """% € $ £ ° + × more fewer less new other extra additional out percent per people staff children men
    women k m x million billion thousand hundred eur usd gbp chf euro kg g km mi cm mm ml lb gb mb mah
    min h hr hour day week month year más mil por mal prozent"""
)
_PLURAL = re.compile(r"\w+[^su]s")


@cache
def pattern(source: str) -> re.Pattern[str]:
    """A verbose pattern that ignores case, compiled when first needed: most messages need few."""
    return re.compile(with_names(source), re.VERBOSE | re.IGNORECASE)


@cache
def _lead(source: str) -> re.Pattern[str]:
    return pattern(rf"(?<!\w)(?:{source})\Z")


class Cursor:
    """Where a number begins, and the text before it on its line."""

    __slots__ = ("_code", "before", "language", "prose", "start")

    def __init__(self, prose: str, start: int, language: Language, code: str = "") -> None:
        """`code` names the language where it is one of the others, such as "pt"."""
        self._code = code
        self.prose = prose
        self.start = start
        self.language = language
        self.before = prose[max(start - _REACH, 0) : start].rpartition("\n")[2]

    @property
    def words(self) -> CalendarWords:
        return calendar_words(self._code or self.language.value)

    def match(self, source: str, start: int | None = None) -> re.Match[str] | None:
        """The pattern's match from here, or from `start`."""
        return pattern(source).match(self.prose, self.start if start is None else start)

    def led_by(self, source: str, longest: int = _REACH) -> re.Match[str] | None:
        """The pattern's match from the start of a word up to here, as a match in the prose.

        `longest` is the most characters that it can match, which shortens the search.
        """
        return _lead(source).search(self.prose, self.start - min(len(self.before), longest), self.start)

    def counts(self, end: int) -> bool:
        """Whether the word after `end` is plainly a unit or a plural, which makes the number an amount."""
        word = self._word_after(end)
        lower = word.lower()
        if lower in _GO_ON:
            return False
        if lower in _MEASURES:
            return True
        if self.language is Language.DE:
            return word.istitle()
        return word.islower() and bool(_PLURAL.fullmatch(word))

    def stands_alone(self, end: int) -> bool:
        """Whether nothing after `end` could be the thing that the number counts."""
        word = self._word_after(end)
        return not word or word.lower() in _GO_ON

    def _word_after(self, end: int) -> str:
        found = _NEXT_WORD.match(self.prose, end)
        return found[1] if found else ""
