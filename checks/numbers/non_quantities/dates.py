"""Reads the date, or the year, that a number begins or belongs to."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from gradeloop.checks.numbers.non_quantities.calendar_words import (
    ENGLISH_MONTH,
    SHORT_WEEKDAY,
    WEEKDAY,
    english_months,
)
from gradeloop.checks.numbers.non_quantities.cursor import Cursor, Day, NonQuantity, WrittenDate, pattern
from gradeloop.checks.numbers.types import Language
from gradeloop.core.text import word_set

_DATE = "a date"
_END = r"(?![\w%°]|[.,:/][0-9])"
_DAY = r"(?:3[01]|[12][0-9]|0?[1-9])"
_ORDINAL = r"(?:-?(?:st|nd|rd|th)|er|\.?[º°])"
_YEAR = r"(?:19|20)[0-9]{2}"
# A year near the present, which is seldom a count.
_NEAR_YEAR = re.compile("20[1-4][0-9]")
_NAME = r"[^\W\d_]{3,12}"
_WORD = re.compile(_NAME)
# How the digits of every date begin. Most quantities fail this, and need no reader.
_OPENING = re.compile(rf"(?P<year>{_YEAR})(?![0-9])|{_DAY}(?![0-9])(?P<separator>[-/.])?")

_YEAR_FIRST = rf"({_YEAR})([-/.])(1[0-2]|0?[1-9])\2({_DAY})(?![0-9])"
_YEAR_LAST = rf"({_DAY})([-/]|\.\ ?)({_DAY})\2({_YEAR}|[0-9]{{2}}){_END}"
_YEAR_AND_MONTH = rf"(?:1[0-2]|0[1-9])/{_NEAR_YEAR.pattern}{_END}"
_DASH = r"\ ?[-–]\ ?"
# "3/14", "31.12.", or a range that closes with the last day: "3/14-18".
_NO_YEAR = rf"""
    ({_DAY})([/.])({_DAY}){_END}(?!\ (?:of|de)\b)(?P<dot>\.)?
    (?:(?<=[0-9])[-–](?P<last>{_DAY}){_END})?
"""
# "14.-18.12.", "14. bis 18.12.2026" and "14-18/12".
_DAYS_OF_A_MONTH = rf"""
    (?P<day>{_DAY})(?P<mark>\.)?(?:{_DASH}|\ (?:bis(?:\ zum)?|und|al|au)\ |(?<=\.)/)
    (?P<last>{_DAY})(?(mark)\.|/)(?P<month>1[0-2]|0?[1-9])(?:[./](?P<year>{_YEAR}|[0-9]{{2}}))?{_END}
"""
_NO_YEAR_LEAD = rf"""
    (?:{WEEKDAY}|{SHORT_WEEKDAY}(?<!\ do)(?<!\ so)|(?-i:Do|So)|on|due|until|dated?|today|tomorrow
      |el|fecha|le|am|vom|zum|den|datum|bis|ab|seit|hasta)[.,:*]*\ \(?
"""
# These also lead to scores and shares: "up from 3/5".
_LOOSE_LEAD = r"""
    (?:by|from|before|after|since|through|thru|starting|effective|expected|week\ of|as\ of|you|for
      |du|au|del|al|(?:start|end|expire|arrive|ship|renew)s|(?:shipp|deliver|order|issu)ed|deadline)[:*]*[ ]
"""
_SHORT_DATE = rf"{_DAY}(?:/{_DAY}|\.{_DAY}\.)"
_RANGE_LINK = rf"(?:{_DASH}|\ (?:to|through|and|bis|und|al|au)\ )"
_SCALE_ENDS = ("2", "3", "4", "5", "10")
_AT_A_TIME = r",?\ (?:at|à|a\ las|um)\ [0-9]"
_DAY_FIRST = rf"""
    (?P<day>{_DAY})(?P<mark>{_ORDINAL}|\.)?
    (?:(?:\ ?[-–]\ ?|\ (?:to|and|or|al|y|o|bis(?:\ zum)?|und|oder|au|et|ou)\ )
       (?P<last>{_DAY})(?:{_ORDINAL}|\.)?)?
    (?P<of>\ (?:of|de)\b)?(?:[^\S\n]|-)?(?P<month>{_NAME})(?![^\W\d])
"""
# "Monday 14 to Friday 18 June": the first day has its month from the last.
_TO_A_LATER_DAY = rf"""
    (?P<written>(?P<day>{_DAY})(?:{_ORDINAL}|\.)?)
    (?:\ ?[-–]\ ?|,?\ (?:to|until|through|and|or|al?|y|o|au|et|ou|bis|und|oder)\ (?:e?le?\ )?)
    (?:{WEEKDAY}|{SHORT_WEEKDAY})\.?,?\ (?:the\ |den\ )?(?P<last>{_DAY})(?:{_ORDINAL}|\.)?{_END}
    (?:\ (?:of\ |de\ )?(?P<month>{_NAME}))?
"""
_NEXT_DAY = r"(?:,\ |,?\ (?:and|or|&|y|o|und|oder|et|ou)\ )(?:the\ )?"
_LISTED_DAY = rf"{_DAY}(?:{_ORDINAL}|\.)?"
# The first days of "3, 10 and 17 March", and the last of "March 3, 10 and 17".
_BEFORE_MORE_DAYS = rf"""
    (?P<written>(?P<day>{_DAY})(?:{_ORDINAL}|\.)?)(?:,\ {_LISTED_DAY}){{1,6}}(?!,\ [0-9]+\ \w+\ [0-9])
    {_NEXT_DAY}{_LISTED_DAY}\ (?:of\ |de\ )?(?P<month>{_NAME})
"""
_AFTER_MORE_DAYS = rf"""
    (?P<month>{ENGLISH_MONTH})\.?\ (?P<first>{_DAY}){_ORDINAL}?
    (?P<more>(?:,\ {_LISTED_DAY}){{0,6}}){_NEXT_DAY}
"""
_AFTER_MONTH = rf"""
    (?P<day>{_DAY})(?P<mark>{_ORDINAL})?{_END}
    (?:(?P<link>[-–]|\ (?:[-–]|to|through|and|or)\ )(?P<last>{_DAY})(?P<last_mark>{_ORDINAL})?{_END}
       (?!\ ?[ap]\.?m\b))?
"""
_MONTH_LEAD = rf"(?P<word>\w+\ )?(?P<month>{_NAME})(?P<dot>\.)?(?:[^\S\n]|\ the\ |\ del?\ )"
_SPAN_OF_TIME = r"\ (?:days|weeks|hours)"
_ITS_YEAR = rf"\.?(?:,?[^\S\n]|\ del?\ |[-,])?({_YEAR}){_END}"
# Before a month and day, these leave no doubt: "on May 12 bookings rose".
_DATING_WORDS = word_set("on by from until since before after your our the")
_WEEKDAY_AND_MONTH = rf"(?:{WEEKDAY}|{SHORT_WEEKDAY}),?\ \S+\ "
_ORDINAL_DAY = rf"({_DAY})-?(?:st|nd|rd|th)\b"
_ORDINAL_DAY_LEAD = rf"(?:on|by|until|for|due)\ the\ |(?:{WEEKDAY}|{SHORT_WEEKDAY}),?\ (?:the\ )?"
_LOOSE_ORDINAL_LEAD = r"(?:from|to|through|before|after|since|and|or|is|was)\ the\ "
_OF_THE_MONTH = r"\ of\ (?:the|this|next|last|each|every)\ month"
_DAY_AND_TIME = rf"({_DAY})(?=,?\ (?:a\ las?|à)\ [0-9]|\.\ um\ [0-9])"
_DAY_OF_A_MONTH = rf"({_DAY})(?=\ de\ (?:cada|este)\ mes|\ de\ chaque\ mois|\.\ (?:des|jedes|jeden)\ Monats)"
# A number after a weekday, unless it opens hours: "Saturday 10-2".
_BARE_DAY = rf"({_DAY}){_END}(?!\ ?(?:[-–]|to\ |a\ |à\ |bis\ )\ ?[0-9]|\ in\ the|\ ?[ap]\.m)"
_THEN_A_TIME = r"[*_]*[\ ,:|\t·–-]{1,4}(?:at\ )?[0-9]{1,2}(?::[0-9]{2}|\ ?[ap]\.?m)"
_WEEKDAY_BEFORE = r"(?P<name>[^\W\d_]{2,12})(?P<dot>\.)?\ "
_WEEKDAY_AND_NUMBER = rf"\b([^\W\d_]{{2,12}})\.?\ ([0-9]+){_END}"
_PAIRS_REACH = 400
_PLAIN_YEAR = rf"""
    (?P<year>{_YEAR})(?P<decade>['’]?s)?
    (?:(?:\ ?[-–]\ ?|/|\ (?:to|and|through|a|y|bis|und|à|et)\ )(?P<last>{_YEAR})|[-–/](?P<short>[0-9]{{2}}))?
    {_END}
"""
_YEAR_LEAD = r"""
    (?:in|since|until|during|year|season|fiscal|fy|early|late|mid|spring|summer|autumn|winter|copyright
      |(?:end|start|beginning|half|quarter|as)\ of|[qht][1-4](?:\ of|\ de)?|en|desde|año|seit|jahre?s?|anfang
      |ende|depuis|année)[\ -]|©\ ?
"""
# These also lead to amounts: "grew by 2000".
_NEAR_YEAR_LEAD = r"""
    (?:by|for|from|between|before|after|through|the|your|our|vs\.?|than|de|del|para|entre|hasta|für|von|bis|ab
      |zwischen|pour)\ |\(
"""


def read_date(cursor: Cursor) -> NonQuantity | None:
    if not (opening := _OPENING.match(cursor.prose, cursor.start)):
        return None
    for reader in _READERS[opening.lastgroup]:
        if found := reader(cursor):
            return found
    return None


def _dated(start: int, end: int, *readings: Day, last: Day | None = None, sure: bool = True) -> NonQuantity:
    return NonQuantity(start, end, _DATE, WrittenDate(readings, last, sure))


def _full_year(written: str | None) -> int | None:
    return None if not written else int(written) if len(written) == 4 else 2000 + int(written)


def _numeric(cursor: Cursor) -> NonQuantity | None:
    """Reads a date in digits that has its year."""
    if found := cursor.match(_YEAR_FIRST):
        return _dated(*found.span(), Day(int(found[1]), int(found[3]), int(found[4])))
    if found := cursor.match(_YEAR_LAST):
        # "10-5-12" is a team's record.
        if found[2] == "-" and len(found[0]) < len("03-05-26"):
            return None
        # "2.4.10" may be a version.
        is_sure = found[2] == "/" or len(found[4]) == 4 or len(found[0]) == len("03.05.26")
        return _either_order(found, found.end(), _full_year(found[4]), sure=is_sure)
    found = cursor.match(_YEAR_AND_MONTH)
    return NonQuantity(*found.span(), _DATE) if found and not cursor.counts(found.end()) else None


def _days_of_a_month(cursor: Cursor) -> NonQuantity | None:
    found = cursor.match(_DAYS_OF_A_MONTH)
    if not found or int(found["day"]) >= int(found["last"]):
        return None
    # "7-8/10" is a score.
    if not (found["mark"] or found["year"] or cursor.led_by(_NO_YEAR_LEAD) or cursor.led_by(r"(?:du|del)\ ")):
        return None
    first = Day(_full_year(found["year"]), int(found["month"]), int(found["day"]))
    return _dated(*found.span(), first, last=first._replace(day=int(found["last"])))


def _short(cursor: Cursor) -> NonQuantity | None:
    """Reads a date in digits that has no year: "3/14", "31.12." or "3/14-18"."""
    found = cursor.match(_NO_YEAR)
    if not found:
        return None
    end, is_dotted = found.end(3), found[2] == "."
    if is_dotted and not _could_be_dotted(cursor, found):
        return None
    is_sure = bool(cursor.match(_AT_A_TIME, found.end())) or (
        bool(cursor.led_by(_NO_YEAR_LEAD)) and (is_dotted or not cursor.counts(end))
    )
    if not is_sure and not _is_likely_short_date(cursor, found):
        return None
    month, day = int(found[1]), int(found[3])
    if found["last"] and not is_dotted and month <= 12 and day < int(found["last"]):
        return _dated(*found.span(), Day(None, month, day), last=Day(None, month, int(found["last"])))
    if is_dotted:
        return _dated(found.start(), end, Day(None, day, month), sure=is_sure) if day <= 12 else None
    return _either_order(found, end, None, sure=is_sure)


def _could_be_dotted(cursor: Cursor, found: re.Match[str]) -> bool:
    """Tells "31.12." from a decimal at the end of a sentence, from a time, and from a heading's number."""
    if not found["dot"] or cursor.led_by(r"(?:um|gegen|kapitel|abschnitt|punkt|version)\ "):
        return False
    if cursor.language in (Language.DE, Language.OTHER):
        return bool(cursor.before.strip("#* ")) or len(found[0]) == len("03.05.")
    return bool(cursor.led_by(r"(?:am|vom|zum|den|bis|ab)\ "))


def _is_likely_short_date(cursor: Cursor, found: re.Match[str]) -> bool:
    end = found.end(3)
    if found[2] == ".":
        return cursor.language is Language.DE or len(found[0]) == len("03.05.")
    # Nobody writes a share as "03/14".
    if found[1].startswith("0") or found[3].startswith("0"):
        return True
    if found[3] in _SCALE_ENDS or cursor.counts(end):
        return False
    is_in_range = cursor.match(_RANGE_LINK + _SHORT_DATE, end) or cursor.led_by(_SHORT_DATE + _RANGE_LINK)
    return bool(is_in_range or found["last"] or cursor.led_by(_LOOSE_LEAD)) and cursor.stands_alone(end)


def _either_order(found: re.Match[str], end: int, year: int | None, *, sure: bool) -> NonQuantity | None:
    first, second = int(found[1]), int(found[3])
    readings = [Day(year, month, day) for day, month in ((first, second), (second, first)) if month <= 12]
    return _dated(found.start(), end, *readings, sure=sure) if readings else None


def _month(name: str, months: Mapping[str, int]) -> int | None:
    """In lower case, "may" and "march" are verbs."""
    return None if name in ("may", "march") else months.get(name.lower())


def _its_year(cursor: Cursor, end: int) -> tuple[int | None, int]:
    """The year that follows a date which ends at `end`, and where the date then ends."""
    found = cursor.match(_ITS_YEAR, end)
    if found and (_NEAR_YEAR.match(found[1]) or not cursor.counts(found.end())):
        return int(found[1]), found.end()
    return None, end


def _month_first(cursor: Cursor) -> NonQuantity | None:
    """For example "March 3rd", "March 3-5, 2026" or "marzo de 2026"."""
    months = cursor.words.months
    if months.keys().isdisjoint(_WORD.findall(cursor.before[-16:].lower())):
        return None
    lead = cursor.led_by(_MONTH_LEAD)
    month = lead and _month(lead["month"].title() if cursor.match(_ORDINAL_DAY) else lead["month"], months)
    # After a full name, a full stop ends the sentence.
    if not lead or not month or (lead["dot"] and (len(lead["month"]) > 4 or month in (5, 6, 7))):
        return None
    start = lead.start("month")
    year, end = _its_year(cursor, cursor.start)
    if year:
        return NonQuantity(start, end, _DATE)
    # In "mar. 5 de enero" it is Tuesday.
    if lead["month"].lower() == "mar" and _day_first(cursor):
        return None
    found = cursor.match(_AFTER_MONTH)
    # Only English puts the day last: "im Mai 12" is a count.
    if not found or cursor.language is Language.DE or lead["month"].lower() not in english_months():
        return None
    day = int(found["day"])
    year, end = _its_year(cursor, found.end())
    if found["last"]:
        is_joined = found["link"] in ("-", "–") and not cursor.match(_SPAN_OF_TIME, end)
        marked = (
            year or found["last_mark"] or is_joined or (found["link"] != " - " and cursor.stands_alone(end))
        )
        if marked and day < int(found["last"]):
            return _dated(start, end, Day(year, month, day), last=Day(year, month, int(found["last"])))
        year, end = None, found.start("link")
    word = (lead["word"] or "").strip().lower()
    sure = year or found["mark"] or word in _DATING_WORDS or cursor.led_by(_WEEKDAY_AND_MONTH)
    if not sure and (word == "in" or cursor.counts(end)):
        return None
    return _dated(start, end, Day(year, month, day))


def _day_first(cursor: Cursor) -> NonQuantity | None:
    """For example "3rd of March", "3. März 2026" or "3 al 5 de marzo"."""
    found = cursor.match(_DAY_FIRST)
    if not found:
        return None
    name = found["month"].title() if found["of"] or found["mark"] not in (None, ".") else found["month"]
    if not (month := _month(name, cursor.words.months)):
        return None
    day, last = int(found["day"]), int(found["last"] or found["day"])
    year, end = _its_year(cursor, found.end())
    # A list's "1. March was busy".
    if found["mark"] == "." and cursor.language is Language.EN and found["month"].lower() in english_months():
        return None
    # "12 March bookings", and "los 12 de mayo" for May's twelve.
    doubtful = cursor.led_by(r"l[oa]s\ ") or (
        found["month"].lower() in english_months() and cursor.counts(end)
    )
    if last < day or (doubtful and not (found["mark"] or year or cursor.led_by(_NO_YEAR_LEAD))):
        return None
    return _dated(
        cursor.start, end, Day(year, month, day), last=Day(year, month, last) if last > day else None
    )


def _first_of_two(cursor: Cursor) -> NonQuantity | None:
    """Reads the 14 of "Monday 14 to Friday 18 June"."""
    found = cursor.before.endswith(" ") and cursor.match(_TO_A_LATER_DAY)
    lead = found and cursor.led_by(rf"(?:{WEEKDAY}|{SHORT_WEEKDAY})\.?,?\ (?:the\ |den\ )?")
    if not found or not lead or not (month := _month(found["month"] or "", cursor.words.months)):
        return None
    if int(found["day"]) > int(found["last"]):
        month = (month - 2) % 12 + 1
    return _dated(*found.span("written"), Day(None, month, int(found["day"])))


def _listed(cursor: Cursor) -> NonQuantity | None:
    """Reads a day that shares its month with others in a list."""
    if (found := cursor.match(_BEFORE_MORE_DAYS)) and (month := _month(found["month"], cursor.words.months)):
        return _dated(*found.span("written"), Day(None, month, int(found["day"])))
    if not cursor.before.endswith((", ", "and ", "or ", "& ", "the ")):
        return None
    found = cursor.match(rf"({_DAY}){_ORDINAL}?{_END}")
    lead = found and cursor.stands_alone(found.end()) and cursor.led_by(_AFTER_MORE_DAYS)
    if not (found and lead) or int(found[1]) <= int(lead["first"]):
        return None
    # "On March 3, 10 were booked" is no list.
    is_list = lead["more"] or cursor.match(_NEXT_DAY + _LISTED_DAY, found.end())
    month = _month(lead["month"], cursor.words.months)
    return _dated(*found.span(), Day(None, month, int(found[1]))) if is_list and month else None


def _day_alone(cursor: Cursor) -> NonQuantity | None:
    """Reads a day without its month: "on the 3rd", "Mon 4" or "el martes 3 a las 9"."""
    is_sure = True
    if found := cursor.match(_ORDINAL_DAY):
        is_alone = cursor.stands_alone(found.end())
        is_sure = bool(
            cursor.match(_OF_THE_MONTH, found.end()) or (is_alone and cursor.led_by(_ORDINAL_DAY_LEAD))
        )
        is_day = is_sure or (is_alone and bool(cursor.led_by(_LOOSE_ORDINAL_LEAD)))
    elif found := cursor.match(_DAY_AND_TIME):
        is_day = bool(cursor.led_by(rf"(?:{WEEKDAY},?|{SHORT_WEEKDAY}\.?|día|el|le|am|de[mn])\ "))
    elif found := cursor.match(_DAY_OF_A_MONTH):
        is_day = True
    elif found := cursor.match(_BARE_DAY):
        # Without a time after it, it may yet be a count.
        is_sure = bool(cursor.match(_THEN_A_TIME, found.end()))
        is_day = _follows_its_weekday(cursor, found, has_time=is_sure)
    else:
        return None
    return _dated(*found.span(), Day(None, None, int(found[1])), sure=is_sure) if is_day else None


def _weekday_named(name: str, cursor: Cursor) -> int | None:
    words, lower = cursor.words, name.lower()
    # In lower case, "sat" and "so" are other words.
    is_short = name[0].isupper() or cursor.language not in (Language.EN, Language.DE)
    return words.weekdays.get(lower, words.short_weekdays.get(lower) if is_short else None)


def _follows_its_weekday(cursor: Cursor, found: re.Match[str], *, has_time: bool) -> bool:
    """Tells the days of "Mon 4, Tue 5" from the counts of "Mon 12, Tue 9": days fit one calendar."""
    lead = cursor.led_by(_WEEKDAY_BEFORE, longest=14)
    if not lead or _weekday_named(lead["name"], cursor) is None or (lead["dot"] and len(lead["name"]) > 4):
        return False
    if has_time:
        return True
    reach = max(cursor.start - _PAIRS_REACH, 0), cursor.start + _PAIRS_REACH
    pairs = [
        (weekday, int(pair[2][:4]))
        for pair in pattern(_WEEKDAY_AND_NUMBER).finditer(cursor.prose, *reach)
        if (weekday := _weekday_named(pair[1], cursor)) is not None
    ]
    steps = list(pairwise(pairs))
    fitting = sum(_fit_one_calendar(*step) for step in steps)
    if fitting and 5 * fitting >= 3 * len(steps):
        return not cursor.counts(found.end()) or fitting == len(steps) > 1
    return not steps and cursor.stands_alone(found.end())


def _fit_one_calendar(earlier: tuple[int, int], later: tuple[int, int]) -> bool:
    weekdays, days = later[0] - earlier[0], later[1] - earlier[1]
    month_lengths = (28, 29, 30, 31) if days < -14 else (0,) if days >= 0 else ()
    return max(earlier[1], later[1]) <= 31 and any(
        (days + length - weekdays) % 7 == 0 for length in month_lengths
    )


def _year(cursor: Cursor) -> NonQuantity | None:
    found = cursor.match(_PLAIN_YEAR)
    if not found:
        return None
    year, end = found["year"], found.end()
    lead = cursor.led_by(_YEAR_LEAD)
    if cursor.counts(end):
        # "In 2024 sales rose", and not "brought in 2024 sales".
        is_year = bool(lead and lead[0][0].isupper() and _NEAR_YEAR.match(year))
    elif found["short"]:
        is_year = bool(lead or _NEAR_YEAR.match(year))
    else:
        near = _NEAR_YEAR.match(found["last"] or year) and (found["last"] or cursor.led_by(_NEAR_YEAR_LEAD))
        is_year = bool(lead or found["decade"] or near)
    return NonQuantity(cursor.start, end, "a year") if is_year else None


_OF_A_DAY = (_month_first, _day_first, _first_of_two, _listed, _day_alone)
# By the last group of `_OPENING` that matches. The first reader that answers decides.
_READERS: Mapping[str | None, Sequence[Callable[[Cursor], NonQuantity | None]]] = {
    "year": (_numeric, _month_first, _year),
    "separator": (_numeric, _days_of_a_month, _short, *_OF_A_DAY),
    None: (_days_of_a_month, *_OF_A_DAY),
}
