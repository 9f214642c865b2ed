"""Reads the time of day, or the range of times, that a number begins."""

import re

from gradeloop.checks.numbers.non_quantities.calendar_words import (
    ENGLISH_MONTH,
    HOUR,
    HOURS,
    WEEKDAY,
    WEEKDAY_RANGE,
)
from gradeloop.checks.numbers.non_quantities.cursor import Cursor, NonQuantity, WrittenTime
from gradeloop.checks.numbers.types import Language

DAY_MINUTES = 24 * 60
NOON = 12 * 60

_CLOCK = rf"""
    (?P<hour>2[0-3]|[01]?[0-9]|24(?=:00)|{HOUR})
    (?:(?P<mark>[:.]|\s?h\s?)(?P<minute>[0-5][0-9])(?::[0-5][0-9](?:\.[0-9]{{1,9}})?)?)?
    (?:\s?(?:(?P<oclock>uhr|o['’"]?\s?clock|uur)|(?P<unit>h|hrs?|hs|heures?|horas))
       (?:(?<=[rse])\ (?P<late_minute>[0-5][0-9])(?![.\ ]*\w{{4}}))?)?
    (?:\ (?P<fraction>y\ media|y\ cuarto|menos\ cuarto|et\ demie|et\ quart|moins\ le\ quart))?
    (?:\s?(?P<meridiem>[ap](?:m|\.\ ?m\.?)|noon|midnight)
      |\ (?P<morning>in\ the\ morning|de\ la\ mañana|morgens|vormittags|du\ matin)
      |\ (?P<later>(?:in\ the|this)\ (?:afternoon|evening)|tonight|at\ night|de\ la\ (?:tarde|noche)
                  |nachmittags|abends|du\ soir|de\ l['’]après-midi))?
    (?:z|(?<=:[0-9]{{2}}:[0-9]{{2}})[-+][01][0-9]:?[0-9]{{2}}|\+[01][0-9]:[0-9]{{2}})?  # ISO's zone
    (?![\w%°]|[.,:][0-9])
"""
_LINK = r"\ ?[-–—]\ ?|\ (?:to|until|till|a|hasta|bis|à|(?P<and>and|or|y|o|und|oder|et|ou))\ (?:las\ )?"
_BETWEEN = r"(?:between|entre(?:\ las?)?|zwischen|at)\ "
_FRACTIONS = {
    "y media": 30,
    "y cuarto": 15,
    "menos cuarto": -15,
    "et demie": 30,
    "et quart": 15,
    "moins le quart": -15,
    "half past": 30,
    "quarter past": 15,
    "quarter to": -15,
    "halb": -30,
    "viertel nach": 15,
    "viertel vor": -15,
}
# Without "at" or "a", "quarter to 12" is "rose this quarter to 12".
_FRACTION_LEAD = (
    r"(half\ past|quarter\ past|(?<=at\ )quarter\ to|(?<=at\ a\ )quarter\ to|halb|viertel\ (?:nach|vor))\ "
)
# What makes a time of "14h" or "3 in the afternoon", which could be a duration or a count.
_AT = rf"""
    (?:at|around|by|until|before|(?<![0-9]\ )à|vers|dès|avant|jusqu['’]à|partir\ de
      |las?|um|gegen|ab|{WEEKDAY},?|heure\ ?:|hora:)[ ]
"""
_LASTING = r"(?:dur\w+|dauert|sous|en|in|pendant|de|von|environ|total)[ :]+"
# What makes a time of a bare "3".
_SPANISH_AT = r"(?:a|hasta|sobre|(?:antes|después|partir)\ de)\ las\ "
_DAY_AT = rf"""
    (?:{WEEKDAY}|today|tomorrow|you|heute|morgen|[0-9]{{1,2}}(?:st|nd|rd|th|[./][0-9]{{1,4}}\.?)
      |{ENGLISH_MONTH}(?:\ [0-9]{{1,2}})?(?:,?\ 20[0-9]{{2}})?)
    ,?\ (?:at|um)[ ]
"""
_EVENT_AT = r"""
    (?:opens?|opening|reopens?|closes|shuts?|we\ close|leaves|departs|arrives|kicks\ off
      |(?:check-?(?:in|out)|breakfast|lunch|dinner|kick-?off|pick-?up|appointment|meeting)
       (?:\ (?:is|starts|ends))?)
    (?:\ again)?\ (?:at|by)[ ]
"""
_LIMIT = r"(?:at|by|until|till|before|after|from|around)\ "
# After "by 4" or "8 to 1".
_ON_A_DAY = rf"\ (?:today|tomorrow|tonight|this\ morning|(?:on\ |this\ |next\ ){WEEKDAY}|sharp)\b"
# What makes an amount of them again: "up by 4 today".
_CHANGE = r"""
    (?:up|down|ahead|behind|over|under|short|(?:in|de)creased|dropped|improved|slipped|rose|fell|grew|went
      |stands?|sits?|now)(?:\ \w+){0,2}\ (?:from\ )?
"""
# What makes a time of "9.30".
_DOTTED_AT = r"(?:(?:starts?|begins?|departs?|leaves?|arrives?)\ at|kl\.?|klo|ore|alle|om)\ "
# Before the "+1" of an arrival on the next day.
_A_TIME = r"[0-9]{1,2}:[0-9]{2}(?:\ ?[ap]m)?\ ?\(?\+"
_TO_NOON = r"(?:\ ?[-–]\ ?|\ (?:to|until)\ )(?:noon|midnight)"
_MOVEMENT = r"(?:peak|st[ao][no]d|clos|ended|high|low|busiest|stieg|gestiegen|sank|fiel|wuchs).*"
# What makes opening hours of "9 to 5".
_OPEN = rf"""
    (?:open|hours|abierto|abrimos|horario|geöffnet|ouverts?|{WEEKDAY_RANGE})
    (?:[^.]*(?:{WEEKDAY}s?|sat|sun)|\ daily|\ weekdays|\ are)?[,:]?\ (?:from\ |de\ |von\ )?
"""


def read_clock_time(cursor: Cursor) -> NonQuantity | None:
    if cursor.before.endswith("+") and cursor.led_by(_A_TIME) and (later := cursor.match(r"[12](?![\w.,])")):
        return NonQuantity(cursor.start - 1, later.end(), "a time")
    first = cursor.match(_CLOCK)
    if not first:
        return None
    link = cursor.match(_LINK, first.end())
    last = link and cursor.match(_CLOCK, link.end())
    if link and last and (not link["and"] or cursor.led_by(_BETWEEN)) and _is_range(cursor, first, last):
        return NonQuantity(cursor.start, last.end(), "a time", _range(first, last))
    # The cheap test spares most numbers the search.
    lead = cursor.before.lower().endswith(("past ", "to ", "halb ", "nach ", "vor ")) and cursor.led_by(
        _FRACTION_LEAD
    )
    if lead and not cursor.counts(first.end()):
        start, shift = lead.start(), _FRACTIONS[lead[1].lower()]
    elif _is_plain(cursor, first) or _is_introduced(cursor, first) or cursor.match(_TO_NOON, first.end()):
        start, shift = cursor.start, 0
    else:
        return None
    minutes = [(minute + shift) % DAY_MINUTES for minute in _minutes(first)]
    return NonQuantity(
        start, first.end(), "a time", WrittenTime(tuple((minute, minute) for minute in minutes))
    )


def _hour(clock: re.Match[str]) -> int:
    return HOURS.get(clock["hour"].casefold()) or int(clock["hour"])


def _is_plain(cursor: Cursor, clock: re.Match[str]) -> bool:
    """Whether its spelling alone makes it a time."""
    if clock["mark"] == ":":
        return not cursor.match(r"\ (?:ratio|scale|odds)", clock.end())
    if clock["meridiem"]:
        # "12 am Montag" is twelve on Monday.
        return cursor.language is not Language.DE
    # "1h30" is more often how long than when.
    return bool(clock["oclock"] or (clock["mark"] not in (None, ".") and _hour(clock) >= 7))


def _is_introduced(cursor: Cursor, clock: re.Match[str]) -> bool:
    """Whether the words before it make it a time."""
    end = clock.end()
    if clock["morning"] or clock["later"] or clock["fraction"]:
        return bool(cursor.led_by(_AT))
    if clock["unit"] or clock["mark"] not in (None, "."):
        # "À 2 h de route" is a distance.
        is_length = cursor.language is Language.EN or cursor.match(r"\ d[e'’]", end)
        return not is_length and bool(cursor.led_by(_AT) or _is_late_hour(cursor, clock))
    if clock["mark"] == "." and cursor.stands_alone(end) and cursor.led_by(_DOTTED_AT):
        return True
    if cursor.language is Language.EN and _is_a_bare_hour(cursor, clock):
        return True
    if not cursor.before.endswith(("at ", "um ", "las ", "la ")) or not cursor.stands_alone(end):
        return False
    if cursor.language is Language.ES:
        return bool(cursor.led_by(_SPANISH_AT)) or clock["hour"] in ("1", "una")
    return bool(cursor.led_by(_DAY_AT)) and not cursor.led_by(_MOVEMENT)


def _is_a_bare_hour(cursor: Cursor, clock: re.Match[str]) -> bool:
    """Tells "opens at 7" and "ready by 4 today" from "up by 4 today"."""
    if clock["mark"] or not 1 <= _hour(clock) <= NOON // 60 or not cursor.led_by(_LIMIT, longest=7):
        return False
    if cursor.match(_ON_A_DAY, clock.end()):
        return not cursor.led_by(_CHANGE)
    return cursor.stands_alone(clock.end()) and bool(cursor.led_by(_EVENT_AT))


def _is_late_hour(cursor: Cursor, clock: re.Match[str]) -> bool:
    return clock["unit"] == "h" and _hour(clock) > 12 and not cursor.led_by(_LASTING)


def _is_range(cursor: Cursor, first: re.Match[str], last: re.Match[str]) -> bool:
    if _is_plain(cursor, last):
        return True
    # "Take one at 8 AM and one at 8 PM".
    if cursor.counts(last.end()) or (last[0].isalpha() and not first["hour"].isalpha()):
        return False
    if last["unit"] and cursor.language is not Language.EN:
        # "De 9h à 17h", and not "2 à 3 heures".
        return _hour(last) > 12 or bool(first["unit"] and _hour(first) >= 7)
    if _is_plain(cursor, first):
        # "3pm - 4" may be a row of a table.
        return " - " not in cursor.prose[first.end() : last.start()] and cursor.stands_alone(last.end())
    if last["unit"] or not cursor.before.endswith(" "):
        return False
    # "Saturday 9-5" and "8 to 1 tomorrow" pass noon, where a range of counts would rise.
    if NOON // 60 >= _hour(first) > max(_hour(last), 6):
        is_on_a_day = cursor.match(_ON_A_DAY, last.end()) and not cursor.led_by(_CHANGE)
        if is_on_a_day or cursor.led_by(rf"(?:{WEEKDAY}|today|tomorrow)[*_]*,?\ (?:from\ )?"):
            return True
    return bool(cursor.led_by(_OPEN) or cursor.led_by(r"(?:de|entre|desde)\ las\ "))


def _minutes(clock: re.Match[str]) -> list[int]:
    """The minutes of the day that it may mean, the one as written first."""
    hour = _hour(clock)
    past = int(clock["minute"] or clock["late_minute"] or 0)
    past += _FRACTIONS.get((clock["fraction"] or "").lower(), 0)
    half = (clock["meridiem"] or "")[:1].lower()
    if (hour <= 12 and (half in ("a", "m") or clock["morning"])) or (
        (clock["later"] or "").lower().endswith(("night", "noche")) and hour % 12 < 5
    ):
        hours = [hour % 12]
    elif half or clock["later"]:
        hours = [hour % 12 + 12]
    elif hour > 12 or clock["hour"].startswith("0"):
        hours = [hour]
    else:
        hours = [hour, hour + 12]
    return [(hour * 60 + past) % DAY_MINUTES for hour in hours]


def _range(first: re.Match[str], last: re.Match[str]) -> WrittenTime:
    """The shortest readings: "3-4pm" begins at 15:00, and "9-5pm" at 9:00."""
    starts = _minutes(first)
    # "7:00-19:30" is on the 24-hour clock at both ends.
    if _hour(last) > 12:
        starts = starts[:1]
    lengths = {
        (start, end): (end - start) % DAY_MINUTES or DAY_MINUTES for start in starts for end in _minutes(last)
    }
    shortest = min(lengths.values())
    return WrittenTime(tuple(reading for reading, length in lengths.items() if length == shortest))
