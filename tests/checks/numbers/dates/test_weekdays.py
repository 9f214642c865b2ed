"""A weekday or a "tomorrow", beside the date that it is written with."""

from date_examples import examples, given


@examples(
    given(
        {},
        """
        Come Thursday, March 11.
            right Thursday: 2027-03-11 is a Thursday
        Come Friday, March 11.
            wrong Friday: 2027-03-11 is a Thursday
        Come a week from Friday, March 18.
        It should come Friday, March 18 at the latest.
        We meet every Thursday, March 2 to April 30.
        We meet every Thursday, March 2.
            wrong Thursday: 2027-03-02 is a Tuesday
        We meet Thursday, March 2 to April 30.
            wrong Thursday: 2027-03-02 is a Tuesday
        We are away Monday to Friday, March 15 to March 19.
        We are away Tuesday to Friday, March 15 to March 19.
            wrong Friday: 2027-03-15 is a Monday
        We met on Monday, and then again Friday, March 15.
            wrong Friday: 2027-03-15 is a Monday
        Come Monday, March 15 or Friday, March 22.
            right Monday: 2027-03-15 is a Monday
            wrong Friday: 2027-03-22 is a Monday
        Come Friday, March 18-19.
            right Friday: 2027-03-19 is a Friday
        Come Saturday, March 18-19.
            wrong Saturday: 2027-03-18 is a Thursday
        Come Friday, March 18 to March 19.
            wrong Friday: 2027-03-18 is a Thursday
        It was Wednesday, March 11, 2026.
            right Wednesday: 2026-03-11 is a Wednesday
        It was Thursday, March 11, 2026.
            wrong Thursday: 2026-03-11 is a Wednesday
        It was Wednesday, March 11.
            wrong Wednesday: 2027-03-11 is a Thursday
        In 2026 it was Wednesday, March 11.
            right Wednesday: 2026-03-11 is a Wednesday
        It is Monday, July 6.
            wrong Monday: 2027-07-06 is a Tuesday
        It was Tuesday, July 7.
            right Tuesday: 2026-07-07 is a Tuesday
        It is Wednesday, July 7.
            right Wednesday: 2027-07-07 is a Wednesday
        It is Friday, July 7.
            wrong Friday: 2027-07-07 is a Wednesday
        It is Thursday the 11th.
            right Thursday: 2027-03-11 is a Thursday
        It is Sunday the 11th.
            right Sunday: 2027-04-11 is a Sunday
        It is Friday the 11th.
            wrong Friday: 2027-03-11 is a Thursday
        It was Saturday the 20th.
            right Saturday: 2027-03-20 is a Saturday
        It is Tuesday the 20th.
            right Tuesday: 2027-04-20 is a Tuesday
        """,
    ),
    given(
        {"visit": "2027-03-11"},
        """
        It is Friday 3/11.
            wrong Friday: visit is Thursday 2027-03-11
            right 3/11: visit is Thursday 2027-03-11
        It is Thursday 3/11.
            right Thursday: visit is Thursday 2027-03-11
            right 3/11: visit is Thursday 2027-03-11
        It is Sunday the 11th.
            wrong Sunday: visit is Thursday 2027-03-11
            right 11th: visit is Thursday 2027-03-11
        It is Wednesday, March 11.
            wrong Wednesday: visit is Thursday 2027-03-11
            right March 11: visit is Thursday 2027-03-11
        """,
    ),
    given(
        {"visit": "2027-03-28"},
        """
        It is Wednesday the 28th.
            wrong Wednesday: visit is Sunday 2027-03-28
            right 28th: visit is Sunday 2027-03-28
        """,
    ),
    given(
        {"visit": "2027-03-29"},
        """
        It is Monday the 29th.
            right Monday: visit is Monday 2027-03-29
            right 29th: visit is Monday 2027-03-29
        The fair is Thursday the 29th.
            right Thursday: 2027-04-29 is a Thursday
            right 29th: visit is Monday 2027-03-29
        """,
    ),
    given(
        {"joined": "2025-03-11"},
        """
        It is Thursday, March 11.
            right Thursday: 2027-03-11 is a Thursday
            right March 11: joined is Tuesday 2025-03-11
        It was Tuesday, March 11.
            right Tuesday: joined is Tuesday 2025-03-11
            right March 11: joined is Tuesday 2025-03-11
        It was Friday, March 11.
            wrong Friday: joined is Tuesday 2025-03-11
            right March 11: joined is Tuesday 2025-03-11
        It was Thursday, March 13.
            right Thursday: 2025-03-13 is a Thursday
        """,
    ),
    given(
        {"visit": "March 11"},
        """
        It is Friday, March 11.
            wrong Friday: visit is 03-11
            right March 11: visit is 03-11
        """,
    ),
    given(
        {"visit": "2027-03-11"},
        """
        It is Friday, March 11.
            wrong Friday: visit is Thursday 2027-03-11
            right March 11: visit is Thursday 2027-03-11
        It is March 11. The fair is Friday, April 25.
            right March 11: visit is Thursday 2027-03-11
            wrong Friday: 2027-04-25 is a Sunday
        It is March 11. The fair is Friday, April 26.
            right March 11: visit is Thursday 2027-03-11
        It is March 11. The fair is Friday the 20th.
            right March 11: visit is Thursday 2027-03-11
        """,
        started_at=None,
    ),
    given(
        {"visit": "2027-03-11", "born": "1980-03-20"},
        """
        It is March 11. The fair is Friday, March 25.
            right March 11: visit is Thursday 2027-03-11
        """,
        started_at=None,
    ),
    given(
        {},
        """
        It is Friday, March 11.
        It is Friday, March 11, 2027.
            wrong Friday: 2027-03-11 is a Thursday
        It is tomorrow, March 11.
        """,
        started_at=None,
    ),
)
def test_a_weekday_is_held_to_the_calendar(example):
    assert example.notes() == example.expected


@examples(
    given(
        {},
        """
        Come this Tuesday, March 16.
            right Tuesday: 2027-03-16 is a Tuesday
        Come this Wednesday, March 17.
            wrong Wednesday: Wednesday 2027-03-17 is 9 days away
        Come next Monday, March 22.
            right Monday: 2027-03-22 is a Monday
        Come next Tuesday, March 23.
            wrong Tuesday: Tuesday 2027-03-23 is 15 days away
        Come next **Tuesday, March 23**.
            wrong Tuesday: Tuesday 2027-03-23 is 15 days away
        Come the next Tuesday, March 23.
            right Tuesday: 2027-03-23 is a Tuesday
        Come next Thursday, April 22.
            wrong Thursday: Thursday 2027-04-22 is 45 days away
        """,
    ),
)
def test_this_and_next_reach_only_so_far(example):
    assert example.notes() == example.expected


@examples(
    given(
        {},
        """
        Come tomorrow, March 9.
            right tomorrow: today is Monday 2027-03-08
        Come tomorrow, March 10.
            wrong tomorrow: today is Monday 2027-03-08
        Come tomorrow, April 23.
            wrong tomorrow: today is Monday 2027-03-08
        Come tomorrow, Tuesday.
            right tomorrow: today is Monday 2027-03-08
        Come tomorrow, Wednesday.
            wrong tomorrow: today is Monday 2027-03-08
        It was yesterday, March 7.
            right yesterday: today is Monday 2027-03-08
        Come tomorrow, Tuesday, March 16.
            wrong tomorrow: today is Monday 2027-03-08
            right Tuesday: 2027-03-16 is a Tuesday
        Come tomorrow.
        """,
    ),
)
def test_tomorrow_is_held_to_its_date_or_weekday(example):
    assert example.notes() == example.expected
