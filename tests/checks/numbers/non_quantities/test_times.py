"""The times of day that are read in a text, and the numbers that are none."""

import re

import pytest

from gradeloop.checks.numbers.non_quantities.find import non_quantities_in


def spelt(reading):
    return "-".join(f"{minute // 60}:{minute % 60:02}" for minute in dict.fromkeys(reading))


def times(text, locale):
    """Returns the text with each time as [quote=readings]."""
    for start, end, why, written in reversed(non_quantities_in(text, locale)):
        if why == "a time":
            meaning = "|".join(map(spelt, written.readings)) if written else ""
            text = f"{text[:start]}[{text[start:end]}={meaning}]{text[end:]}"
    return text


TEXTS = {
    "en": [
        "Doors [3:30=3:30|15:30]",
        "Doors [03:30=3:30]",
        "Doors [12:30=12:30|0:30]",
        "Doors [13:30=13:30]",
        "Doors [24:00=0:00]",
        "Doors [3 AM=3:00]",
        "Doors [3pm=15:00]",
        "Doors [12am=0:00]",
        "Doors [12pm=12:00]",
        "Doors [13:00 am=13:00]",
        "Doors [12 noon=12:00]",
        "Doors [12 midnight=0:00]",
        "Doors [Three o'clock=3:00|15:00]",
        "A 1:10 scale",
        "Lands [6:30=6:30|18:30] ([+1=])",
        "Lands [6:30=6:30|18:30] +3",
        "Bring +1",
        "At [7 in the morning=7:00]",
        "Take 2 in the morning",
        "At [3 in the afternoon=15:00]",
        "At [4 at Night=4:00]",
        "At [5 tonight=17:00]",
        "At [12 at night=0:00]",
        "At [half past 3=3:30|15:30]",
        "At [Quarter past 3=3:15|15:15]",
        "At [quarter to 12=11:45|23:45]",
        "It rose this quarter to 12",
        "We are half past 3 laps",
        "Doors [7h30=7:30|19:30]",
        "It took 6h30",
        "Done by 14h",
        "It starts at [9.30=9:30|21:30]",
        "It starts at 9.30 dollars",
        "It costs 9.30",
        "Open [9=9:00|21:00] to noon",
        # A bare hour.
        "It opens at [1=1:00|13:00]",
        "It opens at [12=12:00|0:00]",
        "It opens at 13",
        "It opens at 0",
        "It opens at 7 sites",
        "It opens at 7.25",
        "Ready by [4=4:00|16:00] today",
        "Ready before [4=4:00|16:00] today",
        "Up by 4 today",
        "We sold 4 today",
        "Friday at [3=3:00|15:00]",
        "Friday at 3 sites",
        "It peaked Friday at 3",
        "We are at 3",
        # Ranges.
        "Come [3-4pm=15:00-16:00]",
        "Come [9-5pm=9:00-17:00]",
        "Come [10pm-2am=22:00-2:00]",
        "Come [7:00-19:30=7:00-19:30]",
        "Come [1:00-13:00=1:00-13:00]",
        "Come [11:00-12:30=11:00-12:30|23:00-0:30]",
        "Come [9-9pm=9:00-21:00]",
        "Between [3 and 4pm=15:00-16:00]",
        "Rooms for 3 and [4pm=16:00]",
        "Take one at [8 AM=8:00] and one at [8 PM=20:00]",
        "Come [3pm-4=15:00-16:00]",
        "Come [3pm=15:00] - 4",
        "Come [3pm=15:00] to 4 sites",
        "Come [3pm=15:00] to 4 Main Street",
        "Saturday [9-5=9:00-17:00|21:00-5:00]",
        "Tomorrow, from [12-2=12:00-14:00|0:00-2:00]",
        "Saturday [7-3=7:00-15:00|19:00-3:00]",
        "Saturday 6-3",
        "Saturday 13-3",
        "Saturday 8-8",
        "We won 9-5",
        "Work [8 to 1=8:00-13:00|20:00-1:00] tomorrow",
        "It fell from 8 to 1 today",
        "We are open [9 to 5=9:00-17:00|21:00-5:00]",
        "We are open 2 to 3 hrs",
    ],
    "de": [
        "Um [15 Uhr 30=15:30]",
        "Es kamen 12 am Montag",
        "Um [halb 3=2:30|14:30]",
        "Um [Viertel nach 3=3:15|15:15]",
        "Um [Viertel vor 3=2:45|14:45]",
        "Morgen um [3=3:00|15:00]",
        "Es stieg heute um 3",
    ],
    "es": [
        "A las [3=3:00|15:00]",
        "A la [1=1:00|13:00]",
        "Es a la [una=1:00|13:00]",
        "Son las 3",
        "A las 3 personas",
        "A las [3 Y media=3:30|15:30]",
        "A las [2 de la noche=2:00]",
        "A las [9 de la noche=21:00]",
        "De las [3 a las 5=3:00-5:00|15:00-17:00]",
    ],
    "fr": [
        "Venez à [9h=9:00|21:00]",
        "Venez à [6h30=6:30|18:30]",
        "C'est à 2 h de route",
        "Départ [13h=13:00]",
        "Il reste 12h",
        "Il reste 14 heures",
        "Cela dure 14h",
        "Ici [6h à 13h=6:00-13:00]",
        "Ici [7h à 12h=7:00-12:00|19:00-0:00]",
        "Comptez 7 à 12 heures",
        "Comptez 2 à 3 heures",
    ],
}


@pytest.mark.parametrize(("locale", "marked"), [(locale, text) for locale in TEXTS for text in TEXTS[locale]])
def test_times_are_read_as_marked(locale, marked):
    assert times(re.sub(r"\[|=[^]]*\]", "", marked), locale) == marked
