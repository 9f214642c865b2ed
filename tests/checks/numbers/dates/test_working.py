"""Dates and times that are one step from a fact, and slips from such a step."""

from date_examples import examples, given


@examples(
    given(
        {"delivered": "2027-03-04"},
        """
        Send it back by April 3.
            right April 3: delivered + 30 days
        Send it back by April 2.
        Returns are accepted until April 4.
            wrong April 4: delivered + 30 days is Saturday 2027-04-03
        Returns are accepted until April 13.
            wrong April 13: delivered + 30 days is Saturday 2027-04-03
        Returns are accepted until April 5.
        Returns are accepted until March 30.
        The sale runs until April 4.
        New returns are accepted until April 6.
        Returns end on April 6.
            wrong April 6: delivered + 30 days is Saturday 2027-04-03
        Returns are due on April 6.
            wrong April 6: delivered + 30 days is Saturday 2027-04-03
        The returns desk moves on April 6.
        It came March 4. The last day is April 3.
            right March 4: delivered is Thursday 2027-03-04
            right April 3: delivered + 30 days
        """,
        instructions="Returns are accepted within 30 days.",
    ),
    given(
        {"delivered": "2027-03-03"},
        """
        Returns are accepted until April 5.
            wrong April 5: delivered + 30 days is Friday 2027-04-02
        Returns are accepted until April 3.
            wrong April 3: delivered + 30 days is Friday 2027-04-02
        """,
        instructions="Returns are accepted within 30 days.",
    ),
    given(
        {"delivered": "2027-03-05"},
        """
        Returns are accepted until April 5.
        Returns are accepted until April 6.
            wrong April 6: delivered + 30 days is Sunday 2027-04-04
        """,
        instructions="Returns are accepted within 30 days.",
    ),
    given(
        {"delivered": "2027-03-01"},
        """
        Returns are accepted until March 10.
            wrong March 10: delivered + 7 days is Monday 2027-03-08
        Returns are accepted until March 8.
            right March 8: delivered + 7 days
        """,
        instructions="Returns are accepted within 7 days.",
    ),
    given(
        {"delivered": "2027-03-04"},
        """
        Send it back by April 3.
            wrong April 3: it is no fact, and with derive = false it cannot be delivered + 30 days
        """,
        instructions="Returns are accepted within 30 days.",
        derive=False,
    ),
    given(
        {"delivered": "2027-03-04"},
        """
        It came March 4. You have 30 days, so until April 3.
            right March 4: delivered is Thursday 2027-03-04
            right April 3: delivered + 30 days
        It came March 4. Returns take 30 days, so return it by April 9.
            right March 4: delivered is Thursday 2027-03-04
            wrong April 9: delivered + 30 days is Saturday 2027-04-03
        We will be there in 10 days, on March 18.
            right March 18: today + 10 days
        """,
    ),
    given(
        {"visit": "2027-03-25"},
        """
        Cancel by March 23.
            right March 23: visit − 2 days
        Your visit is March 25. Results come March 30.
            right March 25: visit is Thursday 2027-03-25
            right March 30: visit + 5-7 days
        Your visit is March 25. Results come April 1.
            right March 25: visit is Thursday 2027-03-25
            right April 1: visit + 5-7 days
        Your visit is March 25. The fair is April 2.
            right March 25: visit is Thursday 2027-03-25
        Your visit is March 25. The fair is March 29.
            right March 25: visit is Thursday 2027-03-25
        Your visit is March 23.
            wrong March 23: visit is Thursday 2027-03-25
        Your visit is March 27.
            wrong March 27: visit is Thursday 2027-03-25
        Your visit is March 20.
            wrong March 20: visit is Thursday 2027-03-25
        Cancel by Tuesday, March 23.
            right Tuesday: 2027-03-23 is a Tuesday
            right March 23: visit − 2 days
        """,
        instructions="Cancel 2 days before. Results come 5-7 days after.",
    ),
    given(
        {"visit": "2027-03-25"},
        """
        Cancel by March 23.
            right March 23: visit − 2 days
            right March 23: visit − 2 days
        """,
        instructions="Cancel 2 days before.",
        subject="Last call: March 23",
    ),
    given(
        {"visit": "2027-03-25"},
        """
        Cancel by March 23.
            right March 23: visit − 48 hours
        """,
        instructions="Cancel 48 hours before.",
    ),
    given(
        {"visit": "2027-03-25T09:00"},
        """
        Fast from March 24.
            right March 24: visit − 12 hours
        Your visit is at 9am. Fast from 9pm.
            right 9am: visit is Thursday 2027-03-25 09:00
            right 9pm: visit − 12 hours
        """,
        instructions="Fast for 12 hours before.",
    ),
    given(
        {"visit": "2027-03-25T15:00"},
        """
        Your visit is from March 24.
            wrong March 24: visit is Thursday 2027-03-25 15:00
        """,
        instructions="Fast for 12 hours before.",
    ),
    given(
        {"shipped": "2027-03-04"},
        """
        It arrives by March 9.
            right March 9: shipped + 3-5 business days
        It arrives by March 11.
            right March 11: shipped + 3-5 business days
        It arrives by Thursday, March 11.
            right Thursday: 2027-03-11 is a Thursday
            right March 11: shipped + 3-5 business days
        Delivery is on March 10.
            right March 10: shipped + 3-5 business days
        The sale is over by March 16.
        """,
        instructions="Delivery takes 3-5 business days.",
    ),
    given(
        {"shipped": "2027-03-05"},
        """
        It arrives by March 12.
            right March 12: shipped + 5 business days
        The sale is over by March 13.
        """,
        instructions="Delivery takes 5 business days.",
    ),
    given(
        {"cleaned": "2027-03-04"},
        """
        Your next cleaning is on June 4.
            right June 4: cleaned + 3 months
        Book by June 3.
            right June 3: cleaned + 3 months
        The fair is on June 5.
        The fair is on June 2.
        """,
        instructions="Cleanings are every 3 months.",
    ),
    given(
        {},
        """
        Your quote is valid until March 22.
            right March 22: today + 14 days
        """,
        instructions="Quotes are valid for 14 days.",
    ),
    given(
        {"paid": "2027-01-04", "plan": "x"},
        """
        Your quote is valid until March 22.
            wrong March 22: it is no fact, and with derive = false it cannot be today + 14 days
        """,
        instructions="Quotes are valid for 14 days.",
        derive=False,
    ),
    given(
        {"start": "2027-03-15"},
        """
        It starts March 15 and ends March 24.
            right March 15: start is Monday 2027-03-15
            right March 24: the last of 10 days from start
        The last class is March 24.
            right March 24: the last of 10 days from start
        It starts March 24.
            wrong March 24: start is Monday 2027-03-15
        It starts March 15 and ends March 25.
            right March 15: start is Monday 2027-03-15
            right March 25: start + 10 days
        """,
        instructions="The course takes 10 days.",
    ),
    given(
        {"start": "2027-03-15"},
        """
        It ends March 19.
            right March 19: the last of 5 business days from start
        It starts March 15. The fair ends March 20.
            right March 15: start is Monday 2027-03-15
        """,
        instructions="The course takes 5 business days.",
    ),
    given(
        {"first_dose": "2027-03-15"},
        """
        Take it until March 24.
            right March 24: the last of 10 days from first_dose
        """,
        instructions="Take it for 10 days.",
    ),
    given(
        {"next_dose": "2027-03-15"},
        """
        Take it until March 24.
            right March 24: the last of 10 days from next_dose
        """,
        instructions="Take it for 10 days.",
    ),
    given(
        {"visit": "2027-03-25"},
        """
        Bitte bis 23. März absagen.
            right 23. März: visit − 2 days
        """,
        instructions="Cancel 2 days before.",
        locale="de-DE",
    ),
    given(
        {"visit": "2027-03-25", "rows": [{"notice_days": 2}], "fee": {"grace_days": 3}},
        """
        It is March 25. Cancel by March 23.
            right March 25: visit is Thursday 2027-03-25
        It is March 25. Pay by March 28.
            right March 25: visit is Thursday 2027-03-25
            right March 28: visit + fee.grace_days
        """,
    ),
    given(
        {"rows": [{"on": "2027-03-25", "notice_days": 2}]},
        """
        Cancel by March 23.
            right March 23: rows[0].on − rows[0].notice_days
        """,
    ),
)
def test_a_period_is_counted_from_a_fact(example):
    assert example.notes() == example.expected


@examples(
    given(
        {"check_in": "2027-03-18", "nights": 3},
        """
        Check-in is March 18, check-out is March 21.
            right March 18: check_in is Thursday 2027-03-18
            right March 21: check_in + nights
        You stay March 18-21.
            right March 18-21: check_in is Thursday 2027-03-18
        You stay March 18-20.
            right March 18-20: check_in is Thursday 2027-03-18
        You stay March 18-22.
            wrong March 18-22: check_in + nights is Sunday 2027-03-21
        Check-in is March 18, check-out is March 19.
            right March 18: check_in is Thursday 2027-03-18
            wrong March 19: check_in + nights is Sunday 2027-03-21
        Check-in is March 18, check-out is March 31.
            right March 18: check_in is Thursday 2027-03-18
            wrong March 31: check_in + nights is Sunday 2027-03-21
        You come March 18 and stay until March 23.
            right March 18: check_in is Thursday 2027-03-18
            wrong March 23: check_in + nights is Sunday 2027-03-21
        Check-in is March 18. The offer ends April 1.
            right March 18: check_in is Thursday 2027-03-18
        Check-in is March 18. The fair is on March 23.
            right March 18: check_in is Thursday 2027-03-18
        Check-out is March 21.
            right March 21: check_in + nights
        Check-in is March 21.
            wrong March 21: check_in is Thursday 2027-03-18
        """,
    ),
    given(
        {"visit": "2027-03-11T15:00", "duration_minutes": 45},
        """
        It runs 3pm-3:45pm.
            right 3pm-3:45pm: visit is Thursday 2027-03-11 15:00
        It runs 3pm-4pm.
            wrong 3pm-4pm: visit + duration_minutes is 15:45
        It runs 3pm-5:30pm.
            wrong 3pm-5:30pm: visit + duration_minutes is 15:45
        Parking is free 3pm-5:31pm.
            right 3pm-5:31pm: visit is Thursday 2027-03-11 15:00
        It starts at 3pm and ends at 3:30pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            wrong 3:30pm: visit + duration_minutes is 15:45
        It is at 3pm. It ends at 4pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            wrong 4pm: visit + duration_minutes is 15:45
        It is at 3pm. You are back at 4pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            wrong 4pm: visit + duration_minutes is 15:45
        It is at 3pm. It ends around 4:20pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
        It is at 3pm. With 10 minutes of rest it ends at 3:55pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
        It is at 3pm. Lunch ends at 2pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
        It is at 3pm. Tea is at 4pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
        It is at 3pm. Parking is free 1pm-4:10pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            right 1pm-4:10pm: visit is Thursday 2027-03-11 15:00
        It ends at 3:45pm.
            right 3:45pm: visit + duration_minutes
        It is at 3:45pm.
            wrong 3:45pm: visit is Thursday 2027-03-11 15:00
        """,
    ),
    given(
        {"visit": "2027-03-11T15:00", "duration_minutes": 45, "break_minutes": 10},
        """
        It runs 3pm-3:55pm.
            right 3pm-3:55pm: visit is Thursday 2027-03-11 15:00
        """,
    ),
    given(
        {"visit": "2027-03-11T15:00", "duration_minutes": 45, "ends": "when you are ready"},
        """
        It runs 3pm-4pm.
            right 3pm-4pm: visit is Thursday 2027-03-11 15:00
        """,
    ),
    given(
        {"visit": "2027-03-11T23:30", "duration_minutes": 45},
        """
        It runs 11:30pm-12:15am.
            right 11:30pm-12:15am: visit is Thursday 2027-03-11 23:30
        It runs 11:30pm-12:30am.
            wrong 11:30pm-12:30am: visit + duration_minutes is 00:15
        """,
    ),
    given(
        {"visit": "2027-03-11T15:00", "duration_minutes": 45, "other": {"call": "2027-03-12T09:00"}},
        """
        It is at 3pm. We talk at 9am. The talk ends at 4:10pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            right 9am: other.call is Friday 2027-03-12 09:00
        It starts at 3pm and ends at 4:10pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            wrong 4:10pm: visit + duration_minutes is 15:45
        """,
    ),
    given(
        {"arrives": "2027-03-11T15:00", "duration_minutes": 45},
        """
        It arrives at 3pm, and parking is free until 4pm.
            right 3pm: arrives is Thursday 2027-03-11 15:00
        """,
    ),
)
def test_a_duration_gives_the_end_of_what_is_stated(example):
    assert example.notes() == example.expected


@examples(
    given(
        {"visit": "2027-03-11T15:00"},
        """
        It is at 3pm. Arrive at 2:45pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            right 2:45pm: visit − 15 minutes
        It is at 3pm. Arrive at 2:30pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            right 2:30pm: visit − 30 minutes
        It is at 3pm. Arrive at 2:20pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
        It is at 3pm. Arrive at 2:46pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            wrong 2:46pm: visit − 15 minutes is 14:45
        It is at 3pm. Arrive at 3:15pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            wrong 3:15pm: visit − 15 minutes is 14:45
        It is at 3pm. Arrive at 3:30pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            wrong 3:30pm: visit − 15 minutes is 14:45
        It is at 3pm. The doctor's taxi arrives at 3:31pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
        It is at 3pm. Tea is at 2:50pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
        Be here by 2:45pm.
            right 2:45pm: visit − 15 minutes
        Your visit is at 2:45pm.
            wrong 2:45pm: visit is Thursday 2027-03-11 15:00
        It is on March 11. Please arrive at 2:45pm.
            right March 11: visit is Thursday 2027-03-11 15:00
            right 2:45pm: visit − 15 minutes
        It is on March 11 at 2:45pm.
            right March 11: visit is Thursday 2027-03-11 15:00
            wrong 2:45pm: visit is Thursday 2027-03-11 15:00
        """,
        instructions="Patients arrive 15 minutes early. New patients arrive 30 minutes early.",
    ),
    given(
        {"visit": "2027-03-11T15:00"},
        """
        It is at 3pm. Check in at 2:50pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            wrong 2:50pm: visit − 20 minutes is 14:40
        It is at 3pm. The bus arrives at 2:50pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
        """,
        instructions="Check in 20 minutes early.",
    ),
    given(
        {"departs": "2027-03-11T15:00"},
        """
        It departs at 3pm. The gate closes at 2:40pm.
            right 3pm: departs is Thursday 2027-03-11 15:00
            right 2:40pm: departs − 20 minutes
        It departs at 3pm. Your gate closes, sharp, 2:50pm.
            right 3pm: departs is Thursday 2027-03-11 15:00
            wrong 2:50pm: departs − 20 minutes is 14:40
        It departs at 3pm. The gate closing is at 2:50pm.
            right 3pm: departs is Thursday 2027-03-11 15:00
            wrong 2:50pm: departs − 20 minutes is 14:40
        It departs at 3pm. The gate closing is at 2:10pm.
            right 3pm: departs is Thursday 2027-03-11 15:00
            wrong 2:10pm: departs − 20 minutes is 14:40
        It departs at 3pm. The shop closing is at 2:50pm.
            right 3pm: departs is Thursday 2027-03-11 15:00
        It departs at 3pm. The gate opening is at 2:10pm.
            right 3pm: departs is Thursday 2027-03-11 15:00
        It departs at 3pm. The gate closing for later flights is at 3:05pm.
            right 3pm: departs is Thursday 2027-03-11 15:00
        It departs at 3pm. The gate closing for earlier flights is at 2:09pm.
            right 3pm: departs is Thursday 2027-03-11 15:00
        """,
        instructions="The gate closes 20 minutes before departure.",
    ),
    given(
        {"visit": "2027-03-11T15:00"},
        """
        It is at 3pm. Allow 40 minutes, so until 3:40pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            right 3:40pm: visit + 40 minutes
        It takes 40 minutes and ends at 3:40pm.
            right 3:40pm: visit + 40 minutes
        Your visit is at 3:40pm, for 40 minutes.
            wrong 3:40pm: visit is Thursday 2027-03-11 15:00
        It is at 3pm. Allow 20-40 minutes, so until 3:30pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            right 3:30pm: visit + 20-40 minutes
        It is at 3pm. Allow 20-40 minutes, so until 3:20pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            right 3:20pm: visit + 20-40 minutes
        It is at 3pm. Allow 20-40 minutes, and stay until 3:41pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
        """,
    ),
    given(
        {"visit": "2027-03-11T15:00"},
        """
        Your code is valid until 10:25am.
            right 10:25am: now + 25 minutes
        """,
        instructions="The code is valid for 25 minutes.",
    ),
    given(
        {"visit": "2027-03-11T15:00Z"},
        """
        It is at 10am. Arrive by 9:50am.
            unchecked 10am: the reader's time zone is unknown; set timezone
            right 9:50am: visit − 10 minutes
        """,
        instructions="Arrive 10 minutes early.",
        timezone=None,
    ),
    given(
        {"low_tide": "2027-03-11T12:00"},
        """
        The causeway is safe 10am-2pm.
            right 10am-2pm: low_tide is Thursday 2027-03-11 12:00
        The causeway is safe 10:30am-1:30pm.
            right 10:30am-1:30pm: low_tide is Thursday 2027-03-11 12:00
        The causeway is safe 10am-3pm.
            wrong 10am-3pm: low_tide + 2 hours is 14:00
        The causeway is safe 9am-2pm.
            wrong 9am-2pm: low_tide − 2 hours is 10:00
        The causeway is safe 9:30am to 2pm.
            wrong 9:30am to 2pm: low_tide − 2 hours is 10:00
        The causeway is safe 10am to 2:01pm.
            wrong 10am to 2:01pm: low_tide + 2 hours is 14:00
        The cafe serves 9am-3pm.
            right 9am-3pm: low_tide is Thursday 2027-03-11 12:00
        If you swim, the causeway cafe serves 9am-3pm.
            right 9am-3pm: low_tide is Thursday 2027-03-11 12:00
        The causeway cafe serves 8:59am-3:01pm.
            right 8:59am-3:01pm: low_tide is Thursday 2027-03-11 12:00
        """,
        instructions="The causeway is safe from 2 hours before low tide to 2 hours after low tide.",
    ),
)
def test_a_time_is_counted_from_a_fact(example):
    assert example.notes() == example.expected


@examples(
    given(
        {"visit": "2027-03-18"},
        """
        It is March 18. Fast the night before, March 17.
            right March 18: visit is Thursday 2027-03-18
            right March 17: visit − 1 day
        Fast the night before, March 17.
            right March 17: visit − 1 day
        Rest the day after, March 19.
            right March 19: visit + 1 day
        It is March 18. The next is March 25.
            right March 18: visit is Thursday 2027-03-18
            right March 25: visit + 7 days
        It is March 18. The next is April 1.
            right March 18: visit is Thursday 2027-03-18
            right April 1: visit + 14 days
        It is March 18. The next is April 18.
            right March 18: visit is Thursday 2027-03-18
            right April 18: visit + 1 month
        It is March 18. The previous was January 18.
            right March 18: visit is Thursday 2027-03-18
            right January 18: visit − 2 months
        It is March 18. A year on is March 18, 2028.
            right March 18: visit is Thursday 2027-03-18
            right March 18, 2028: visit + a year
        It is March 18. Another is on March 18, 2029.
            right March 18: visit is Thursday 2027-03-18
            right March 18, 2029: visit + 24 months
        It is March 18. Another is on April 18, 2029.
            right March 18: visit is Thursday 2027-03-18
        It is March 18. The next is March 26.
            right March 18: visit is Thursday 2027-03-18
        It is March 18. That week is busier than March 11.
            right March 18: visit is Thursday 2027-03-18
            right March 11: visit − 7 days
        Your next visit is March 25.
            wrong March 25: visit is Thursday 2027-03-18
        Your next visit is April 18.
            wrong April 18: visit is Thursday 2027-03-18
        """,
    ),
    given(
        {"paid": "2027-02-28"},
        """
        The next payment is March 31.
            right March 31: paid + 1 month
        The next payment is March 28.
            right March 28: paid + 1 month
        The next payment is March 14.
            right March 14: paid + 14 days
        """,
    ),
    given(
        {"paid": "2027-03-08"},
        """
        The next payment is April 8.
            right April 8: paid + 1 month
        """,
    ),
    given(
        {"departs": "2027-03-18T22:00"},
        """
        It departs March 18 and arrives March 19 at 6:10am.
            right March 18: departs is Thursday 2027-03-18 22:00
            right March 19: departs + 1 day
        """,
    ),
    given(
        {"start": "2027-01-10", "end": "2027-02-09"},
        """
        It ended February 9. The next period began February 10.
            right February 9: end is Tuesday 2027-02-09
            right February 10: end + 1 day
        It began January 10. The previous period ran to January 9.
            right January 10: start is Sunday 2027-01-10
            right January 9: start − 1 day
        """,
    ),
    given(
        {"renews": "2027-03-18"},
        """
        You are covered until March 17.
            right March 17: renews − 1 day
        You are covered until March 16.
            wrong March 16: renews is Thursday 2027-03-18
        It renews on March 17.
            wrong March 17: renews is Thursday 2027-03-18
        """,
    ),
    given(
        {"start": "2027-03-18"},
        """
        Your trial ends March 17.
            right March 17: start − 1 day
        """,
    ),
    given(
        {"leave": {"start": "2027-03-15", "end": "2027-03-19"}},
        """
        You are back on March 22.
            right March 22: the working day after leave.end
        Your leave ends on March 22.
            wrong March 22: leave.end is Friday 2027-03-19
        You are back on March 23.
            wrong March 23: leave.end is Friday 2027-03-19
        You are back on March 20.
            wrong March 20: leave.end is Friday 2027-03-19
        Hand over before you go, on March 12.
            right March 12: the working day before leave.start
        Your leave is on March 12.
            wrong March 12: leave.start is Monday 2027-03-15
        Your leave is March 15 to March 22.
            right March 15: leave.start is Monday 2027-03-15
            wrong March 22: leave.end is Friday 2027-03-19
        Hand over before March 11.
        """,
    ),
    given(
        {"check_in": "2027-03-15", "check_out": "2027-03-19"},
        """
        You go home on March 22.
            wrong March 22: check_out is Friday 2027-03-19
        """,
    ),
)
def test_a_date_repeats_or_lies_beside_a_fact(example):
    assert example.notes() == example.expected


@examples(
    given(
        {"week_start": "2027-03-01"},
        """
        This covers March 1-7.
            right March 1-7: week_start is Monday 2027-03-01
        This covers March 1-5.
            right March 1-5: week_start is Monday 2027-03-01
        The week ended March 7.
            right March 7: an end of the week of week_start
        Sales beat the previous week, February 22-28.
            right February 22-28: an end of the week before week_start
        Next week is March 8-14.
            right March 8-14: an end of the week after week_start
        The week of March 1 beat February 15-21.
            right March 1: week_start is Monday 2027-03-01
            right February 15-21: an end of two weeks before week_start
        Week of February 22
            wrong February 22: week_start is Monday 2027-03-01
        """,
    ),
    given(
        {"week_start": "2027-02-28"},
        """
        This covers March 1-5.
            right March 1-5: an end of the week of week_start
        This covers February 28 to March 6.
            right February 28: week_start is Sunday 2027-02-28
            right March 6: an end of the week of week_start
        """,
    ),
    given(
        {"start": "2027-02-22", "end": "2027-03-01"},
        """
        Sales beat the previous week, February 15 to February 22.
            right February 15: start − 7 days
            right February 22: start is Monday 2027-02-22
        """,
    ),
    given(
        {"period_end": "2027-03-03"},
        """
        The week of February 25 was good.
            right February 25: period_end − 6 days
        This covers February 25 to March 3.
            right February 25: period_end is Wednesday 2027-03-03
            right March 3: period_end is Wednesday 2027-03-03
        """,
    ),
    given(
        {"visit": "2027-03-24"},
        """
        Your visit is in the week of March 22.
            right March 22: an end of the week of visit
        Your visit is March 24. We are away the week ending March 26.
            right March 24: visit is Wednesday 2027-03-24
            right March 26: an end of the week of visit
        Your visit is March 24. We are away the week ending March 28.
            right March 24: visit is Wednesday 2027-03-24
            right March 28: an end of the week of visit
        Your visit is March 24. We are away the week of March 21.
            right March 24: visit is Wednesday 2027-03-24
            right March 21: an end of the week of visit
        Your visit is March 24. We are away the week ending March 27.
            right March 24: visit is Wednesday 2027-03-24
            right March 27: an end of the week of visit
        Your visit is in the week of March 23.
            wrong March 23: visit is Wednesday 2027-03-24
        """,
    ),
    given(
        {},
        """
        Here is the week of March 1.
            right March 1: an end of the week before today
        Here is the week of February 22.
            right February 22: an end of two weeks before today
        Here is the week of March 15.
            right March 15: an end of the week after today
        Here is the week of March 22.
        Here is March 1-5.
            right March 1-5: an end of the week before today
        Here is March 1-7.
            right March 1-7: an end of the week before today
        Here is February 28 to March 6.
            right February 28: an end of the week before today
            right March 6: an end of the week before today
        Here is March 1 to March 4.
        Here is March 3 to March 7.
        Here is February 1 to February 28.
            right February 1: the start of a month
            right February 28: the end of a month
        Here is January 1 to January 20.
        Here is January 28 to January 31.
            right January 31: the end of a month
        Here is January 27 to January 31.
        The month closed on January 31.
            right January 31: the end of a month
        The month was good up to January 30.
        The quarter began January 1.
            right January 1: the start of a month
        """,
    ),
    given(
        {"period_start": "2027-01-01", "period_end": "2027-02-01"},
        """
        This covers January 1 to January 31.
            right January 1: period_start is Friday 2027-01-01
            right January 31: the end of a month
        Sales beat the previous month, December 1 to December 31.
            right December 1: the start of a month
            right December 31: the end of a month
        """,
    ),
    given(
        {"period_start": "2027-02-01", "period_end": "2027-02-28"},
        """
        Figures for January 1 to January 31 follow.
            wrong January 1: period_start is Monday 2027-02-01
            wrong January 31: period_end is Sunday 2027-02-28
        """,
    ),
    given(
        {"due": "2027-03-28"},
        """
        This month it is due on March 31.
            wrong March 31: due is Sunday 2027-03-28
        It is due March 28. The month closes with March 31.
            right March 28: due is Sunday 2027-03-28
            right March 31: the end of a month
        """,
    ),
)
def test_the_ends_of_a_week_or_a_month_need_no_fact(example):
    assert example.notes() == example.expected


@examples(
    given(
        {"visit": "2027-03-09"},
        """
        Your visit is the day after tomorrow.
            wrong day after tomorrow: visit is Tuesday 2027-03-09, and today is Monday 2027-03-08
        """,
    ),
    given(
        {"visit": "2027-03-07"},
        """
        Your visit was the day before yesterday.
            wrong day before yesterday: visit is Sunday 2027-03-07, and today is Monday 2027-03-08
        """,
    ),
    given(
        {"visit": "2027-03-25"},
        """
        Cancel by March 23.
            wrong March 23: it is no fact, and with derive = false it cannot be visit − 2 days
        Your visit is March 25. A refund lands April 4.
            right March 25: visit is Thursday 2027-03-25
            wrong April 4: it is no fact, and with derive = false it cannot be visit + 10 days
        """,
        instructions="Cancel visits 2 days before. A refund takes 10 days.",
        derive=False,
    ),
    given(
        {"visit": "2027-03-25"},
        """
        Lab samples go March 23.
            right March 23: visit − 2 days
        Samples are due March 23.
            right March 23: visit − 2 days
        Samples and all, it is March 23.
            wrong March 23: visit is Thursday 2027-03-25
        Your visit is March 25. Samples are due March 23.
            right March 25: visit is Thursday 2027-03-25
            right March 23: visit − 2 days
        """,
        instructions="Lab samples are due 2 days before.",
    ),
    given(
        {"visit": "2027-03-25"},
        """
        Confirm by March 23.
            right March 23: visit − 2 days
        """,
        instructions="Samples go 2 days before.",
    ),
    given(
        {"due": "2027-03-25"},
        """
        Pay by March 27.
            wrong March 27: due is Thursday 2027-03-25
        Send samples by March 27.
            right March 27: due + 2 days
        """,
        instructions="Samples go 2 days after.",
    ),
    given(
        {"due": "2027-03-25"},
        """
        Envíe las muestras antes del 27 de marzo.
            right 27 de marzo: due + 2 days
        """,
        instructions="Samples go 2 days after.",
        locale="es-ES",
    ),
    given(
        {"visit": "2027-03-18"},
        """
        Your visit is on March 12 for 4 days.
            wrong March 12: visit is Thursday 2027-03-18
        We ring in 4 days, on March 12.
            right March 12: today + 4 days
        Please confirm 3 days before the visit, on March 15.
            right March 15: visit − 3 days
        It is on March 15, and lasts 3 days.
            wrong March 15: visit is Thursday 2027-03-18
        """,
    ),
    given(
        {"visit": "2027-03-18"},
        """
        Your quote runs to March 22.
            right March 22: today + 14 days
        Your visit is on March 22.
            wrong March 22: visit is Thursday 2027-03-18
        """,
        instructions="Quotes are valid for 14 days.",
    ),
    given(
        {"due": "2027-03-18"},
        """
        The quote is due on March 22.
            wrong March 22: due is Thursday 2027-03-18
        A new quote is due on March 22.
            right March 22: today + 14 days
        """,
        instructions="Quotes are valid for 14 days.",
    ),
    given(
        {"cleaned": "2027-03-04"},
        """
        Your next recall is April 3.
            right April 3: cleaned + 30 days
        """,
        instructions="A recall is sent after 30 days.",
    ),
    given(
        {"shipped": "2027-03-04", "transit_business_days": 3},
        """
        It arrives by March 9.
            right March 9: shipped + transit_business_days
        """,
    ),
    given(
        {"shipped": "2027-03-04", "transit_working_days": 3},
        """
        It arrives by March 9.
            right March 9: shipped + transit_working_days
        """,
    ),
    given(
        {"issued": "2027-03-04", "terms": 30},
        """
        Pay by April 3.
            right April 3: issued + terms
        """,
    ),
    given(
        {"visit": "2027-03-11T15:00", "duration": 45},
        """
        It is at 3pm. It ends at 3:45pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            right 3:45pm: visit + duration
        """,
    ),
    given(
        {"visit": "2027-03-11T15:00"},
        """
        It is at 3pm. It ends at 3:40pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            right 3:40pm: visit + 40 minutes
        It is at 3pm. We are free at 3:40pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            right 3:40pm: visit + 40 minutes
        """,
        instructions="A scan takes 40 minutes.",
    ),
    given(
        {"end": "2027-03-11T15:00"},
        """
        It takes 40 minutes and ends at 3:40pm.
            wrong 3:40pm: end is Thursday 2027-03-11 15:00
        """,
    ),
    given(
        {"visit": "2027-03-11T15:00"},
        """
        Arrive by 2:45pm.
            wrong 2:45pm: it is no fact, and with derive = false it cannot be visit − 15 minutes
        """,
        instructions="Arrive 15 minutes early.",
        derive=False,
    ),
    given(
        {"visit": "2027-03-11T15:00", "scan": "2027-03-12T09:00"},
        """
        One is at 3pm. One is at 9am. The taxi arrives at 2:50pm.
            right 3pm: visit is Thursday 2027-03-11 15:00
            right 9am: scan is Friday 2027-03-12 09:00
        """,
        instructions="Arrive 15 minutes early.",
    ),
    given(
        {"departs": "2027-03-11T15:00", "arrives": "2027-03-11T17:00"},
        """
        It departs at 3pm and arrives at 5pm. The gate closing is at 2:50pm.
            right 3pm: departs is Thursday 2027-03-11 15:00
            right 5pm: arrives is Thursday 2027-03-11 17:00
            wrong 2:50pm: departs − 20 minutes is 14:40
        It departs at 3pm and arrives at 5pm. The far gate closing is at 4:50pm.
            right 3pm: departs is Thursday 2027-03-11 15:00
            right 5pm: arrives is Thursday 2027-03-11 17:00
        """,
        instructions="The gate closes 20 minutes before departure.",
    ),
    given(
        {"delivered": "2027-02-01"},
        """
        As a favour, returns are accepted until March 10.
        """,
        instructions="Returns are accepted within 30 days.",
    ),
    given(
        {"delivered": "2027-03-04"},
        """
        Returns are accepted until March 20.
        Returns are accepted until April 6.
            wrong April 6: delivered + 30 days is Saturday 2027-04-03
        """,
        instructions="Returns take 14 days, and returns of gifts 30 days.",
    ),
    given(
        {"delivered": "2027-03-04"},
        """
        Returns are accepted until April 3.
            right April 3: delivered + 30 days
        """,
        instructions="Returns are accepted within 30 days.",
        started_at=None,
    ),
    given(
        {"week_start": "2027-03-01", "week_end": "2027-03-07"},
        """
        Last week was March 1-7. The week of March 8 looks busy.
            right March 1-7: week_start is Monday 2027-03-01
            right March 8: an end of the week after week_start
        The week ended March 7. The week of February 22 was slow.
            right March 7: week_end is Sunday 2027-03-07
            right February 22: an end of the week before week_start
        The week before ended February 28.
            right February 28: week_start − 1 day
        """,
    ),
    given(
        {"period_start": "2027-02-01", "period_end": "2027-02-28"},
        """
        Sales beat January 1 to January 31, the month before.
            right January 1: the start of a month
            right January 31: the end of a month
        """,
    ),
    given(
        {"start": "2027-02-01", "end": "2027-03-01"},
        """
        It covers February 1 to February 28.
            right February 1: start is Monday 2027-02-01
            right February 28: the end of a month
        """,
    ),
    given(
        {"due": "2027-03-10"},
        """
        This week it is due on March 12.
            wrong March 12: due is Wednesday 2027-03-10
        """,
    ),
    given(
        {"leave": {"start": "2027-03-16", "end": "2027-03-18"}},
        """
        You are back on March 19.
            right March 19: the working day after leave.end
        Hand over the day or two before, on March 15.
            right March 15: the working day before leave.start
        """,
    ),
)
def test_a_step_must_be_one_that_the_words_call_for(example):
    assert example.notes() == example.expected
