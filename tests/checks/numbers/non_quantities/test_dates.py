"""The dates and years that are read in a text, and the numbers that are none."""

import re

import pytest

from gradeloop.checks.numbers.non_quantities.find import non_quantities_in


def spelt(day):
    return "-".join(str(part) for part in day if part is not None)


def dates(text, locale):
    """Returns the text with each date as [quote=readings], where "?" marks doubt and ".." a range's end."""
    for start, end, why, written in reversed(non_quantities_in(text, locale)):
        if why in ("a date", "a year"):
            meaning = why
            if written:
                meaning = "|".join(map(spelt, written.readings))
                meaning += f"..{spelt(written.last)}" if written.last else ""
                meaning += "" if written.is_certain else "?"
            text = f"{text[:start]}[{text[start:end]}={meaning}]{text[end:]}"
    return text


TEXTS = {
    "en": [
        # In digits, with a year.
        "Paid [2027-03-14=2027-3-14]",
        "Paid [3/14/27=2027-3-14]",
        "Paid [3/12/1999=1999-12-3|1999-3-12]",
        "Paid [13/3/2027=2027-3-13]",
        "Paid 13/14/2027",
        "Paid [03-14-27=2027-3-14]",
        "They are 10-5-12",
        "Get [2.4.10=2010-4-2|2010-2-4?]",
        "Paid [14.3.2027=2027-3-14]",
        "Paid [14.03.27=2027-3-14]",
        "Good thru [03/2027=a date]",
        "We did 12/2027 tasks",
        # In digits, without one.
        "Away [14-18/12/2027=2027-12-14..2027-12-18]",
        "Away on [14-18/12=12-14..12-18]",
        "Rated 7-8/10",
        "Come on [3/14=3-14]",
        "Come [3/14=3-14] at 5pm",
        "Late on 3/14 days",
        "Come on [12/14-18=12-14..12-18]",
        "Away [3/14-18=3-14..3-18]",
        "Come on [3/14=3-14]-14",
        "Come on [13/3=3-13]-18",
        "Seen [03/14=3-14?]",
        "Seen [14/03=3-14?]",
        "Seen 3/14",
        "Pay by [3/14=3-14?]",
        "Up from 3/5",
        "Up from 3/14 tasks",
        "Up from 3/14 overall",
        "Away [3/14=3-14?] to [3/18=3-18?]",
        "It closed on 3.5.",
        # The month first.
        "Come [March 3rd=3-3]",
        "Come [march 3rd=3-3]",
        "They march 3",
        "You may 3",
        "Come [september 3=9-3]",
        "Come [September the 3rd=9-3]",
        "Come [Sept. 3=9-3]",
        "It was March. 3 came",
        "It was May. 3 came",
        "It was June. 3 came",
        "It was July. 3 came",
        "Come [Aug. 3=8-3]",
        "Come [Mar 3=3-3]",
        "Since [March 2027=a date]",
        "Born [March 3, 1999=1999-3-3]",
        "On [March 3=3-3], 1999 people came",
        "In [March 3, 2027=2027-3-3] sales",
        "Away [March 3-5=3-3..3-5] inclusive",
        "Away [March 3–5=3-3..3-5] inclusive",
        "Away [March 3 - 5, 2027=2027-3-3..2027-3-5]",
        "Away [March 3 - 5th=3-3..3-5]",
        "Away [March 3 to 5=3-3..3-5]",
        "On [March 3=3-3] - 5",
        "On [March 3=3-3]-5 days",
        "On [March 3=3-3] to 5 people",
        "On [March 5=3-5] and 3",
        "On [March 5=3-5] and 5",
        "On [May 12=5-12] bookings rose",
        "Friday, [May 12=5-12] bookings rose",
        "The best [May 12th=5-12] bookings",
        "Last May 12 bookings came",
        "In May 12 came",
        "Come enero 12",
        # The day first.
        "Come [3rd of march=3-3]",
        "Come [3 of may=5-3]",
        "Come [3rd may=5-3]",
        "All 3 may come",
        "All 3. may come",
        "Come [3 March=3-3]",
        "Away [3-5 March 2027=2027-3-3..2027-3-5]",
        "From 5 to [3 March=3-3]",
        "Note 1. March was busy",
        "We had 12 March bookings",
        "The [12th March=3-12] bookings",
        "The [12 March 2027=2027-3-12] bookings",
        "On [12 March=3-12] bookings rose",
        # Days that share a month.
        "Monday [14=6-14] to Friday [18 June=6-18]",
        "Monday [28th=6-28] to Friday [2 July=7-2]",
        "Monday [28=12-28] to Friday [1 January=1-1]",
        "Monday [14=6-14] to Monday [14 June=6-14]",
        "Move 14 to Friday [18 June=6-18]",
        "On [3=3-3], [10 and 17 March=3-10..3-17]",
        "On [March 3=3-3], [10=3-10] and [17=3-17]",
        "On [March 3=3-3], [10=3-10] or [17=3-17]",
        "On [March 3=3-3], [10=3-10] & [17=3-17]",
        "On [March 3rd=3-3], [10th=3-10] and the [17th=3-17]",
        "On [March 3=3-3], 10 were booked",
        "On [March 3=3-3], 10 was the score",
        "On [March 3=3-3], 3 and 2",
        "On [March 3=3-3], [10=3-10] and [17=3-17], 20 people came",
        # A day alone.
        "Pay on the [3rd=3]",
        "Each [3rd=3] of the month",
        "Meet on the 3rd floor",
        "Pay after the [3rd=3?]",
        "Stop after the 3rd lap",
        "You came 3rd",
        "Mon [4=4] at 3pm",
        "Tues. [4=4] at 3pm",
        "It was Monday. 4 at 3pm",
        "We sat 4 at 3pm",
        "Table 4 at 3pm",
        "Come Monday [4=4?]",
        "Come Wednesday [4=4?]",
        "On Monday 4 people came",
        "Mon [4=4?], Tue [5=5?]",
        "Mon [4=4?], Mon [11=11?]",
        "Mon 12, Tue 9",
        "Mon 12, Sun 11",
        "Mon [28=28?], Tue [1=1?]",
        "Mon [29=29?], Tue [1=1?]",
        "Mon [30=30?], Tue [1=1?]",
        "Mon [31=31?], Tue [1=1?]",
        "Mon 27, Tue 1",
        "Mon 31, Tue 32",
        "Mon 4 calls, Tue 5 calls",
        "Mon [4=4?] yoga, Tue [5=5?] weights, Wed [6=6?] yoga",
        # Three steps in five must fit.
        "Mon [4=4?], Tue [5=5?], Wed [6=6?], Thu [7=7?], Fri [9=9?], Sat [12=12?]",
        "Mon 4, Tue 5, Wed 9",
        # Years.
        "Here since [1999=a year]",
        "In [2024=a year] sales rose",
        "We brought in 2024 sales",
        "In 1999 cases",
        "The [1990s=a year]",
        "Plan [2026-27=a year]",
        "Since [1998-99=a year]",
        "Got 1998-99",
        "Plan [1999 to 2027=a year]",
        "Got 1950 to 1999",
        "Done by [2030=a year]",
        "It grew by 2000",
        "We have 2030",
    ],
    "de": [
        "Urlaub [14.-18.12=12-14..12-18].",
        "Termin [3.5=5-3?].",
        "Am [31.12=12-31]. Ruhetag",
        "Am 3.13.",
        "Siehe Kapitel 3.5.",
        "## 3.5. Titel",
        "[03.05=5-3?]. Ruhetag",
        "Am 3.5 ist",
        "Am [3. März 2027=2027-3-3]",
        "Ab [3. April=4-3]",
        "Seit April 12",
        "Am [3=3]. um 9 Uhr",
        "Es geht so 4 um",
    ],
    "es": [
        "Del [14-18/12=12-14..12-18]",
        "Desde [marzo de 2027=a date]",
        "Del [3 al 5 de marzo=3-3..3-5]",
        "Cita mar. [5 de enero=1-5]",
        "Son los 12 de mayo",
        "Es el [3=3] a las 9",
        "Son 3 a las 9",
        "Paga [5=5] de cada mes",
        "Cita lun [4=4?]",
    ],
    "fr": ["Du [14-18/12=12-14..12-18]", "Le [1er mars=3-1]", "Lundi [3=3] à 9h"],
    "nl": ["Gesloten [03.05=5-3?].", "Cijfer 3.5."],
}


@pytest.mark.parametrize(("locale", "marked"), [(locale, text) for locale in TEXTS for text in TEXTS[locale]])
def test_dates_are_read_as_marked(locale, marked):
    assert dates(re.sub(r"\[|=[^]]*\]", "", marked), locale) == marked
