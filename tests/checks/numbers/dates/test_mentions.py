"""How dates, times and words such as "tomorrow" join into mentions."""

import pytest

from gradeloop.checks.numbers.dates.cues import Passage
from gradeloop.checks.numbers.dates.mentions import possible_dates, possible_hours, readings_in
from gradeloop.checks.numbers.non_quantities.cursor import Day


def mentions(text, locale="en"):
    return Passage(text, locale).mentions


@pytest.mark.parametrize(
    ("locale", "text", "quotes"),
    [
        ("en", "Nothing here", []),
        ("en", "See you tomorrow, Friday 15 January at 3 PM.", ["tomorrow, Friday 15 January at 3 PM"]),
        ("en", "Today, March 5", ["Today, March 5"]),
        ("en", "**Friday**, *March 5* at 3pm", ["Friday**, *March 5* at 3pm"]),
        ("en", "At 3pm on Friday", ["3pm on Friday"]),
        ("en", "Friday at 3pm, March 5", ["Friday at 3pm", "March 5"]),
        ("en", "Friday is busy at 3pm", ["Friday", "3pm"]),
        ("en", "Monday, Friday", ["Monday", "Friday"]),
        ("en", "Come Friday. March 5 is full", ["Friday", "March 5"]),
        ("en", "Fri. March 5", ["Fri. March 5"]),
        ("en", "Friday or March 5", ["Friday", "March 5"]),
        ("en", "Friday" + " " * 30 + "3pm", ["Friday" + " " * 30 + "3pm"]),
        ("en", "Friday" + " " * 31 + "3pm", ["Friday", "3pm"]),
        # A weekday after its date needs brackets, or a cell of its own.
        ("en", "March 5 (Friday) then", ["March 5 (Friday"]),
        ("en", "March 5 (Fri.) then", ["March 5 (Fri"]),
        ("en", "March 5 (Friday is full)", ["March 5", "Friday"]),
        ("en", "(March 5, Friday)", ["March 5", "Friday"]),
        ("en", "| March 5 | Friday |", ["March 5 | Friday"]),
        ("en", "March 5\tFriday\tGym", ["March 5\tFriday"]),
        ("en", "March 5 | **Fri.** | 3pm", ["March 5 | **Fri.** | 3pm"]),
        ("en", "March 5 | Friday | 3pm", ["March 5 | Friday | 3pm"]),
        ("en", "March 5 | Friday\nBye", ["March 5 | Friday"]),
        ("en", "March 5 | Friday club", ["March 5", "Friday"]),
        ("en", "March 5 | Friday X-ray", ["March 5", "Friday"]),
        ("en", "March 5 | Monday | March 8", ["March 5", "Monday | March 8"]),
        ("en", "March 5 | Friday |\nMarch 8", ["March 5 | Friday", "March 8"]),
        ("en", "March 5\tFriday\nMarch 8\tMonday", ["March 5\tFriday", "March 8\tMonday"]),
        ("en", "March 5 | Friday | - March 8", ["March 5 | Friday", "March 8"]),
        ("en", "Friday | March 5", ["Friday | March 5"]),
        ("en", "Hi\n**Friday** | March 5", ["Friday** | March 5"]),
        ("en", "Gym\tFriday\tMarch 5", ["Friday\tMarch 5"]),
        ("en", "Gym | _Friday_ | March 5", ["Friday_ | March 5"]),
        ("en", "Black Friday | March 5", ["Friday", "March 5"]),
        ("en", "Team X Friday | March 5", ["Friday", "March 5"]),
        ("en", "Black Friday\tMarch 5", ["Friday", "March 5"]),
        # Short weekdays are also ordinary words.
        ("en", "The Sun is out", []),
        ("en", "Sat at 3pm", ["Sat at 3pm"]),
        ("en", "We sat at 3pm", ["3pm"]),
        ("de", "Dann so um 15 Uhr", ["15 Uhr"]),
        ("es", "El vie 5 de marzo", ["vie 5 de marzo"]),
        ("en", "Monthly on friday, or Monday", ["friday", "Monday"]),
        ("en", "Mon and monthly and Monday", ["Monday"]),
        ("en", "İİ on Friday", ["Friday"]),
        ("en", "Come at noon", ["noon"]),
        ("en", "The noon sun", []),
        ("de", "Freitagabend oder Mittwochvormittag", ["Freitagabend", "Mittwochvormittag"]),
        ("de", "Guten Morgen, wir sind hier", []),
        ("es", "Por la mañana", []),
        ("es", "A las 7 de la mañana", ["7 de la mañana"]),
        ("es", "Hora de hoy", ["hoy"]),
    ],
)
def test_the_parts_that_make_one_mention(locale, text, quotes):
    assert [text[mention.start : mention.end] for mention in mentions(text, locale)] == quotes


@pytest.mark.parametrize(
    ("locale", "text", "quote", "days"),
    [
        ("en", "Tomorrow then", "Tomorrow", 1),
        ("en", "On the day after tomorrow", "day after tomorrow", 2),
        ("en", "On the day before yesterday", "day before yesterday", -2),
        ("es", "Es pasado mañana", "pasado mañana", 2),
        ("es", "Es mañana", "mañana", 1),
        ("de", "Bis morgen", "morgen", 1),
        ("fr", "C'était hier", "hier", -1),
        ("fr", "C'était avant-hier", "avant-hier", -2),
        ("fr", "C'est aujourd'hui, oui", "aujourd'hui", 0),
        ("fr", "C'est aujourd’hui, oui", "aujourd’hui", 0),
    ],
)
def test_a_word_counts_days_from_today(locale, text, quote, days):
    [mention] = mentions(text, locale)
    assert text[mention.relative.start : mention.relative.end] == quote
    assert mention.relative.value == days


@pytest.mark.parametrize(
    ("text", "closers"),
    [
        ("Monday to Friday", [1, None]),
        ("At 3pm-4pm", [1, None]),
        ("May 3-5, 3-4pm", [1, None]),
        ("Friday 3pm → 5pm", [1, None]),
        ("Between Monday and Friday", [1, None]),
        ("Come between Monday and Friday", [1, None]),
        ("Between Monday or Friday", [None, None]),
        ("On Monday and Friday", [None, None]),
        ("Monday until 5pm", [None, None]),
        ("At 5pm until Monday", [None, None]),
        ("Monday to Tuesday to Friday", [1, None, None]),
        ("Monday to May 3-5", [None, 2, None]),
    ],
)
def test_the_two_ends_of_a_range_know_each_other(text, closers):
    found = mentions(text)
    assert [mention.closer and found.index(mention.closer) for mention in found] == closers
    assert [mention.closer.opener for mention in found if mention.closer] == [
        mention for mention in found if mention.closer
    ]


def test_each_end_of_a_range_has_its_date_and_time():
    first, last = mentions("On May 3-5, 3-4pm")
    assert first.date == (3, 10, (Day(None, 5, 3),), True)
    assert last.date == (3, 10, (Day(None, 5, 5),), True)
    assert first.time == (12, 17, (900,))
    assert last.time == (12, 17, (960,))
    assert (last.start, last.end) == (3, 10)
    assert first.other_day is last


def test_a_range_of_hours_has_no_other_day():
    assert mentions("Friday 3-4pm")[0].other_day is None


def test_noon_is_a_time():
    assert mentions("Come at noon")[0].time == (8, 12, (720,))


@pytest.mark.parametrize(
    ("locale", "months"),
    [
        ("en", [4, 3]),
        ("en-CA", [4, 3]),
        ("en-US", [3]),
        ("en-PH", [3]),
        ("es-US", [4, 3]),
        ("en-GB", [4]),
        ("fr-CA", [4]),
        ("de", [4]),
    ],
)
def test_the_locale_orders_day_and_month(locale, months):
    assert [day.month for day in readings_in(locale, (Day(None, 4, 3), Day(None, 3, 4)))] == months


@pytest.mark.parametrize(
    ("locale", "text", "dates"),
    [
        ("en", "Visit 3/14", [(6, 10, (Day(None, 3, 14),), False)]),
        ("en", "Visit 3/12", [(6, 10, (Day(None, 12, 3), Day(None, 3, 12)), False)]),
        ("en", "Visit 13/3", [(6, 10, (Day(None, 3, 13),), False)]),
        ("en-US", "Visit 3/12", [(6, 10, (Day(None, 3, 12),), False)]),
        ("en", "Visit on 3/14", []),
    ],
)
def test_an_unmarked_pair_may_be_a_date(locale, text, dates):
    assert list(possible_dates(text, Passage(text, locale).non_quantities, locale)) == dates


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("Come at 6.", [(8, 9, (360, 1080))]),
        ("Stay until 12", [(11, 13, (0, 720))]),
        ("Come at 6 pm", []),
        ("It opens at 6", []),
        ("Look at 6 houses", []),
    ],
)
def test_a_bare_number_may_be_an_hour(text, hours):
    passage = Passage(text, "en")
    assert list(possible_hours(text, passage.non_quantities, passage.language)) == hours
