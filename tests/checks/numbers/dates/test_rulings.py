"""What bears a date or a time out, and what its note then says."""

from date_examples import examples, given


@examples(
    given(
        {"visit": "2027-03-18", "note": "She is away on March 19 and asked about it twice"},
        """
        You are away on March 19.
            right March 19: note is 03-19
        """,
    ),
    given(
        {"visit": "2027-03-18", "pay_day": 20},
        """
        We bill on March 20.
            right March 20: day 20 of the month, as in pay_day
        """,
    ),
    given(
        {"due": "2027-03-18"},
        """
        It is due March 18. Pay by March 20.
            right March 18: due is Thursday 2027-03-18
            right March 20: day 20 of the month, as in instructions
        """,
        instructions="Rent is late after the 20th.",
    ),
    given(
        {"start": "2027-03-18"},
        """
        The lease runs from March 20.
            wrong March 20: start is Thursday 2027-03-18
        Pay rent by March 20.
            right March 20: day 20 of the month, as in instructions
        """,
        instructions="Rent is late after the 20th.",
    ),
    given(
        {"start": "2027-03-18", "note": "The tenant moves in after the 20th, she says"},
        """
        The room is yours from March 20.
            right March 20: day 20 of the month, as in note
        """,
    ),
    given(
        {"visit": "2027-03-18"},
        """
        We ring on March 9.
            right March 9: today +1 days, as in input
        We ring about the visit tomorrow.
            right tomorrow: as in input
        """,
        input="Can someone ring me tomorrow?",
    ),
    given(
        {"paid": "2027-01-04"},
        """
        We ring on March 16.
            right March 16: Tuesday 2027-03-16, the weekday in input
        We ring on March 22.
            right March 22: Monday 2027-03-22, the weekday in input
        The fair is on March 23.
        """,
        input="Can someone ring me on Tuesday or Monday?",
    ),
    given(
        {"visit": "2027-03-18"},
        """
        Your visit is on March 19.
            wrong March 19: visit is Thursday 2027-03-18
        See you on Friday.
            right Friday: as in input
        """,
        input="Can someone ring me on Friday?",
    ),
    given(
        {"visit": "2027-03-18"},
        """
        Your visit is on Friday.
            wrong Friday: visit is Thursday 2027-03-18
        """,
        instructions="The lab is shut on Friday.",
    ),
    given(
        {"visit": "2027-03-18T15:00"},
        """
        Your visit is at 5pm.
            wrong 5pm: visit is Thursday 2027-03-18 15:00
        It is at 3pm. Tea is at 5pm.
            right 3pm: visit is Thursday 2027-03-18 15:00
            right 5pm: instructions is 17:00
        We take calls 9am-5pm.
            right 9am-5pm: instructions is 09:00
        We take calls from 9am.
            right 9am: instructions is 09:00
        """,
        instructions="We are open daily 9am-5pm.",
    ),
    given(
        {"start": "2027-03-18T15:00", "end": "2027-03-18T16:00"},
        """
        It runs 3pm-5pm.
            wrong 3pm-5pm: end is Thursday 2027-03-18 16:00
        """,
        instructions="We are open daily 9am-5pm.",
    ),
    given(
        {"visit": "2027-03-18T15:00"},
        """
        You are free at 5pm.
            right 5pm: input is 17:00
        """,
        input="I finish work at 5pm.",
    ),
    given(
        {"visit": "2027-03-18T15:00"},
        """
        Score: 3/18 it is.
            right 3/18: visit is Thursday 2027-03-18 15:00
        On March 18 we meet at 3.
            right March 18: visit is Thursday 2027-03-18 15:00
            right 3: visit is Thursday 2027-03-18 15:00
        On March 18 we meet at 4.
            right March 18: visit is Thursday 2027-03-18 15:00
        We meet 2pm-4pm.
            right 2pm-4pm: visit is Thursday 2027-03-18 15:00
        Logged 2027-03-19T10:00Z.
        It is on February 30.
            wrong February 30: there is no such date
        It is on February 29.
        It is on February 29, 2027.
            wrong February 29, 2027: there is no such date
        Happy Thursday!
        """,
    ),
    given(
        {"visit": "2027-03-18T15:00Z"},
        """
        On March 18 we meet at 3.
            right March 18: visit is 2027-03-18 15:00 UTC
        """,
        timezone=None,
    ),
    given(
        {"shift": {"date": "2027-03-18", "start": "22:00", "end": "06:00"}},
        """
        You finish on March 19 at 6am.
            right March 19: shift.end is 06:00
            right 6am: shift.end is 06:00
        """,
    ),
    given(
        {"slots": ["2027-03-18T15:00", "2027-03-19T09:00"]},
        """
        Come March 18 at 9am.
            right March 18: slots[0] is Thursday 2027-03-18 15:00
            wrong 9am: slots[0] is Thursday 2027-03-18 15:00; slots[1] is Friday 2027-03-19 09:00
        Come March 19 at 9am.
            right March 19: slots[1] is Friday 2027-03-19 09:00
            right 9am: slots[1] is Friday 2027-03-19 09:00
        Confirm by March 18 at 9am.
            right March 18: slots[0] is Thursday 2027-03-18 15:00
            right 9am: slots[1] is Friday 2027-03-19 09:00
        Come March 20 at 9am.
            wrong March 20: slots[1] is Friday 2027-03-19 09:00
            right 9am: slots[1] is Friday 2027-03-19 09:00
        """,
    ),
    given(
        {"slots": ["2027-03-18T15:00", "2027-03-19T09:00"]},
        """
        You are free March 18 at 9am.
            right March 18: slots[0] is Thursday 2027-03-18 15:00
            right 9am: slots[1] is Friday 2027-03-19 09:00
        """,
        input="I am free at 9am on any day.",
    ),
    given(
        {"slots": ["2027-03-18T09:30", "2027-03-19T09:00"]},
        """
        Please arrive March 18 at 9am.
            right March 18: slots[0] is Thursday 2027-03-18 09:30
            right 9am: slots[1] is Friday 2027-03-19 09:00
        """,
        instructions="Arrive 30 minutes early.",
    ),
    given(
        {"visit": "March 18"},
        """
        Your visit is on Friday.
        """,
    ),
)
def test_texts_of_the_run_bear_a_mention_out(example):
    assert example.notes() == example.expected


@examples(
    given(
        {"visit": "2027-03-18T15:00"},
        """
        It is March 18. The fair is on May 20.
            right March 18: visit is Thursday 2027-03-18 15:00
            wrong May 20: visit is Thursday 2027-03-18 15:00
        It is March 18. The fair is on Saturday.
            right March 18: visit is Thursday 2027-03-18 15:00
            wrong Saturday: visit is Thursday 2027-03-18 15:00
        It is at 3pm. Tea is at 6:20pm.
            right 3pm: visit is Thursday 2027-03-18 15:00
            wrong 6:20pm: visit is Thursday 2027-03-18 15:00
        It is March 18. We are closed on Saturday.
            right March 18: visit is Thursday 2027-03-18 15:00
        It is March 18. Happy Friday!
            right March 18: visit is Thursday 2027-03-18 15:00
        It is March 18. The fair is tomorrow.
            right March 18: visit is Thursday 2027-03-18 15:00
        It is March 18. We wrote on March 8.
            right March 18: visit is Thursday 2027-03-18 15:00
            right March 8: today is Monday 2027-03-08
        It is at 3pm. We close at 6:20pm.
            right 3pm: visit is Thursday 2027-03-18 15:00
        It is 3pm-6:20pm.
            right 3pm-6:20pm: visit is Thursday 2027-03-18 15:00
        It is at 3pm, or 9:20pm Lisbon time.
            right 3pm: visit is Thursday 2027-03-18 15:00
        """,
        kinds={"visit": "datetime"},
    ),
    given(
        {"visit": "2027-03-18"},
        """
        It is March 18. Cancel by Tuesday.
            right March 18: visit is Thursday 2027-03-18
            right Tuesday: visit − 2 days
        It is March 18. The lab is shut on Friday.
            right March 18: visit is Thursday 2027-03-18
            right Friday: as in instructions
        """,
        kinds={"visit": "date"},
        instructions="Cancel 2 days before. The lab is shut on Friday.",
    ),
    given(
        {"at": ["2027-03-18", "2027-03-25", "2027-04-01"]},
        """
        The fair is on July 20.
            wrong July 20: at[0] is Thursday 2027-03-18; at[1] is Thursday 2027-03-25; at[2] is Thursday
                2027-04-01
        """,
        kinds={"at": "date"},
    ),
    given(
        {"visit": "2027-03-18"},
        """
        Your visit is on March 18.
            wrong March 19: visit is Thursday 2027-03-18
            right March 18: visit is Thursday 2027-03-18
        """,
        subject="Visit on March 19",
    ),
    given(
        {"visit": "2027-03-18"},
        """
        Your visit is on March 19.
            right March 18: visit is Thursday 2027-03-18
            wrong March 19: visit is Thursday 2027-03-18
        Confirm by March 16.
            right March 18: visit is Thursday 2027-03-18
        """,
        subject="Visit on March 18",
    ),
)
def test_a_declared_fact_binds_every_mention_that_nothing_explains(example):
    assert example.notes() == example.expected
