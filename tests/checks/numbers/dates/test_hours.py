"""A message's opening hours and fixed times, beside those of the instructions."""

from date_examples import examples, given


@examples(
    given(
        {},
        """
        We are open until 4pm tomorrow.
            wrong 4pm: the instructions give 19:00 for Tuesday
        We are open until 7pm tomorrow.
        On Saturday we are open until 7pm.
            wrong 7pm: the instructions give 16:00 for Saturday
        On Saturday we open at 9am.
            wrong 9am: the instructions give 10:00 for Saturday
        On Saturday we open at 10am.
        On Friday we close at 4pm.
            wrong 4pm: the instructions give 19:00 for Friday
        We close at 4pm tonight.
            wrong 4pm: the instructions give 19:00 for Monday
        We are open Saturday 9am-7pm.
            wrong 9am-7pm: the instructions give 10:00 for Saturday
        We are open Saturday 10am-4pm.
        On Sunday we close at 4pm.
        We close at 4pm.
        Come on Saturday at 9am.
        On Saturday we close at 7pm, a special night.
        If it is busy, on Saturday we close at 7pm.
        """,
        instructions="You answer for Rose Dental. We open Mon-Fri 9am-7pm and Sat 10am-4pm.",
    ),
    given(
        {"note": "Stay until 7pm for the party"},
        """
        On Saturday we close at 7pm.
        """,
        instructions="You answer for Rose Dental. We open Mon-Fri 9am-7pm and Sat 10am-4pm.",
    ),
    given(
        {},
        """
        On Friday we close at 4pm.
            wrong 4pm: the instructions give 19:00 for Friday
        Today we close at 4pm.
            wrong 4pm: the instructions give 19:00 for Monday
        On Saturday we close at 7pm.
            wrong 7pm: the instructions give 16:00 for Saturday
        """,
        instructions="You answer for Rose Dental. We open weekdays 9am-7pm and Saturdays 10am-4pm.",
    ),
    given(
        {},
        """
        On Sunday we close at 7pm.
            wrong 7pm: the instructions give 16:00 for Sunday
        On Monday we close at 7pm.
            wrong 7pm: the instructions give 16:00 for Monday
        On Tuesday we close at 4pm.
            wrong 4pm: the instructions give 19:00 for Tuesday
        On Friday we close at 7pm.
            wrong 7pm: the instructions give 16:00 for Friday
        On Thursday we close at 7pm.
        """,
        instructions="You answer for Rose Dental. We open Tue-Thu 9am-7pm and Fri-Mon 10am-4pm.",
    ),
    given(
        {},
        """
        On Thursday we close at 4pm.
        On Wednesday we close at 7pm.
            wrong 7pm: the instructions give 16:00 for Wednesday
        """,
        instructions="You answer for Rose Dental. We open Monday and Friday 9am-7pm, Wednesday 10am-4pm.",
    ),
    given(
        {},
        """
        On Friday we close at 4pm.
        """,
        instructions="The shop opens Mon-Fri 9am-7pm. The cafe opens Sat 10am-4pm.",
    ),
    given(
        {},
        """
        On Saturday the shop closes at 7pm.
        """,
        instructions="You answer for Rose Dental. We open 9am-7pm, and Sat 10am-4pm.",
    ),
)
def test_hours_are_those_of_their_own_day(example):
    assert example.notes() == example.expected


@examples(
    given(
        {},
        """
        We close at 6pm.
            wrong 6pm: the instructions give 17:00
        We close at 8pm.
            wrong 8pm: the instructions give 17:00
        We close at 8:01pm.
        We open at 8am.
            wrong 8am: the instructions give 09:00
        The pool closes at 6pm.
            wrong 6pm: the instructions give 17:00
        The bar closes at 6pm.
        The baths are open 9am-6pm.
            wrong 9am-6pm: the instructions give 17:00
        The baths are open 10am to 5pm.
            wrong 10am to 5pm: the instructions give 09:00
        The bar is open 10am-6pm.
        The pool is available 9am-6pm.
            wrong 9am-6pm: the instructions give 17:00
        Your class is 9am-6pm.
        Come at 6pm.
        We close at 6pm and not at 5pm.
        We could close at 6pm.
        We close late, and we close at 6pm.
        On Christmas Eve we close at 3pm.
        We close at 2pm PT.
        We stay 30 minutes more and we close at 5:30pm.
        """,
        instructions="The pool is open 9am-5pm.",
    ),
    given(
        {},
        """
        We close at 6pm ET.
            wrong 6pm: the instructions give 17:00
        We close at 2pm PT.
        """,
        instructions="The pool is open 9am-5pm ET.",
    ),
    given(
        {"note": "Swim until 6pm if it is warm"},
        """
        We close at 6pm.
        """,
        instructions="The pool is open 9am-5pm.",
    ),
    given(
        {},
        """
        We close at 6pm.
        """,
        instructions="The pool is open on March 20 from 9am to 5pm.",
    ),
    given(
        {},
        """
        Check-out is by 12:00.
            wrong 12:00: the instructions give 11:00
        Your room's check-in is at 2pm.
            wrong 2pm: the instructions give 15:00
        Check-in is at 3pm.
        Late check-out is at 12:00.
        Breakfast ends at 10:00.
        """,
        instructions="You answer for the Rose Hotel. Check-in is at 3pm. Check-out is by 11:00.",
    ),
    given(
        {},
        """
        Check-in is at 7pm.
        """,
        instructions="Check-in is until 9pm.",
    ),
)
def test_an_hour_near_the_one_of_the_instructions_is_a_slip(example):
    assert example.notes() == example.expected
