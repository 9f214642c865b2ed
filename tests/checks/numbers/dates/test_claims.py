"""When a date or a time that is no fact stands in the place of one, and when it is the writer's own."""

from date_examples import examples, given


@examples(
    given(
        {"visit": "2027-03-18"},
        """
        Your visit is on March 19.
            wrong March 19: visit is Thursday 2027-03-18
        It is on April 22.
            wrong April 22: visit is Thursday 2027-03-18
        The fair is on April 23.
        It is on March 18, 2028.
            wrong March 18, 2028: visit is Thursday 2027-03-18
        It is on March 18, 2026.
            wrong March 18, 2026: visit is Thursday 2027-03-18
        We were founded on March 18, 2025.
        We wrote to you on March 5.
        We wrote to you on February 18.
        This notice is of March 8.
            right March 8: today is Monday 2027-03-08
        We'll call you on March 19.
        Call us on March 19.
        Try to confirm by March 17.
        Confirm by March 17.
        How about another stay, March 19-21?
        Your visit is March 19-21.
            wrong March 19-21: visit is Thursday 2027-03-18
        Your visit is March 17-19.
            right March 17-19: visit is Thursday 2027-03-18
        Your visit is on March 18. The fair is on March 22.
            right March 18: visit is Thursday 2027-03-18
        It is on March 18. You could also come on March 19.
            right March 18: visit is Thursday 2027-03-18
        It is on March 18. Please bring the form on March 19.
            right March 18: visit is Thursday 2027-03-18
        Your next one is on March 18.
            right March 18: visit is Thursday 2027-03-18
        Your next visit is on March 19.
            wrong March 19: visit is Thursday 2027-03-18
        """,
    ),
    given(
        {"visit": "2027-04-05"},
        """
        Your visit is on May 4.
            wrong May 4: visit is Monday 2027-04-05
        """,
    ),
    given(
        {"visit": "2027-04-09"},
        """
        Your visit is on September 4.
            wrong September 4: visit is Friday 2027-04-09
        The fair is on September 5.
        """,
    ),
    given(
        {"visit": "2027-03-04"},
        """
        Your visit was on March 3.
            wrong March 3: visit is Thursday 2027-03-04
        Your next visit is on March 7.
        The fair is on March 10.
        """,
    ),
    given(
        {"created": "2027-03-04"},
        """
        The storm was on March 3.
        It was created on March 3.
            wrong March 3: created is Thursday 2027-03-04
        """,
    ),
    given(
        {"due": "2027-03-18"},
        """
        Your parcel arrives on March 30.
        It ends on March 30.
            wrong March 30: due is Thursday 2027-03-18
        """,
    ),
    given(
        {"day": "Thursday", "time": "15:00"},
        """
        The fair is on March 12.
        """,
    ),
    given(
        {"visit": "2027-03-18"},
        """
        Your visit is on March 5.
            wrong March 5: visit is Thursday 2027-03-18
        Your visit is on March 19.
            wrong March 19: visit is Thursday 2027-03-18
        """,
        started_at=None,
    ),
    given(
        {"a": "2027-03-18", "b": "2027-03-19", "c": "2027-03-20", "d": "2027-03-21", "e": "2027-05-30"},
        """
        One is on May 30. One is on March 17.
            right May 30: e is Sunday 2027-05-30
            wrong March 17: a is Thursday 2027-03-18
        """,
    ),
    given(
        {
            "a": "2027-03-18",
            "b": "2027-03-19",
            "c": "2027-03-20",
            "d": "2027-03-21",
            "e": "2027-05-30",
            "f": "2027-03-22",
        },
        """
        Your talk is on May 30. The next fair is on March 17.
            right May 30: e is Sunday 2027-05-30
        """,
    ),
)
def test_a_date_takes_the_place_of_an_unstated_fact(example):
    assert example.notes() == example.expected


@examples(
    given(
        {"due": "2027-03-18"},
        """
        It is due on March 4.
            wrong March 4: due is Thursday 2027-03-18
        It is due on February 18.
            wrong February 18: due is Thursday 2027-03-18
        It is due on December 1, 2027.
            wrong December 1, 2027: due is Thursday 2027-03-18
        It is due on April 21, 2028.
            wrong April 21, 2028: due is Thursday 2027-03-18
        Another is due on April 22, 2028.
        It is due by March 30.
            wrong March 30: due is Thursday 2027-03-18
        It is due March 18. The form is due by March 16.
            right March 18: due is Thursday 2027-03-18
        Interest is due from April 30.
        Pay by April 1.
            wrong April 1: due is Thursday 2027-03-18
        Pay the rest by April 2.
        Pay before March 19.
        Pay before March 20.
            wrong March 20: due is Thursday 2027-03-18
        Pay by March 19.
            wrong March 19: due is Thursday 2027-03-18
        It is due March 18. Reply by March 16.
            right March 18: due is Thursday 2027-03-18
        You have until March 20.
            wrong March 20: due is Thursday 2027-03-18
        """,
    ),
    given(
        {"due": "2027-03-04"},
        """
        It was due on March 18.
            wrong March 18: due is Thursday 2027-03-04
        If you renew, it is due on March 18.
            right March 18: due + 14 days
        Pay by March 12.
        """,
    ),
    given(
        {"due": "2027-03-18", "issued": "2027-03-01"},
        """
        It was issued March 1. Pay by March 21.
            right March 1: issued is Monday 2027-03-01
            wrong March 21: due is Thursday 2027-03-18
        It was issued March 1. Send the form by March 30.
            right March 1: issued is Monday 2027-03-01
        """,
    ),
    given(
        {"start": "2027-03-18"},
        """
        Pick up on March 31.
            wrong March 31: start is Thursday 2027-03-18
        It applies from March 20.
            wrong March 20: start is Thursday 2027-03-18
        Confirm by March 16.
        """,
    ),
    given(
        {"week_start": "2027-03-01", "week_end": "2027-03-07"},
        """
        Your return is on March 20.
        The week ended on March 6.
            wrong March 6: week_end is Sunday 2027-03-07
        Sales peaked on March 3.
        Week of March 8
            right March 8: the working day after week_end
        Figures since February 26 follow.
            wrong February 26: week_start is Monday 2027-03-01
        Figures since February 25 follow.
        Sales rose from March 3.
        Your best day was Thursday.
        """,
    ),
    given(
        {"week_start": "2027-03-01", "week_end": "2027-03-07", "refund": "2027-03-02"},
        """
        Sales peaked on March 5.
        """,
    ),
)
def test_the_word_for_an_event_names_its_fact(example):
    assert example.notes() == example.expected


@examples(
    given(
        {"check_in": "2027-03-18", "check_out": "2027-03-25"},
        """
        Your stay is March 18-25.
            right March 18-25: check_in is Thursday 2027-03-18
        Your stay is March 18-26.
            wrong March 18-26: check_out is Thursday 2027-03-25
        Your stay is March 17-25.
            wrong March 17-25: check_in is Thursday 2027-03-18
        Your stay is March 18 to March 22.
            right March 18: check_in is Thursday 2027-03-18
            wrong March 22: check_out is Thursday 2027-03-25
        Your stay is March 19 to March 24.
            wrong March 19: check_in is Thursday 2027-03-18
            wrong March 24: check_out is Thursday 2027-03-25
        The fair is March 20 to March 22.
        Your stay is March 18 to April 8.
            right March 18: check_in is Thursday 2027-03-18
            wrong April 8: check_out is Thursday 2027-03-25
        Your stay is from March 18 to March 18.
            right March 18: check_in is Thursday 2027-03-18
            wrong March 18: check_out is Thursday 2027-03-25
        Your stay is from March 25 to March 25.
            wrong March 25: check_in is Thursday 2027-03-18
            right March 25: check_out is Thursday 2027-03-25
        Check-in is on March 25.
            wrong March 25: check_in is Thursday 2027-03-18
        Check-out is on March 18.
            wrong March 18: check_out is Thursday 2027-03-25
        Check-out is on March 25.
            right March 25: check_out is Thursday 2027-03-25
        Check-in is March 18. Dinner is on March 21.
            right March 18: check_in is Thursday 2027-03-18
        Check-in is March 18. You go home on March 24.
            right March 18: check_in is Thursday 2027-03-18
            wrong March 24: check_out is Thursday 2027-03-25
        Check-in is March 18. Dinner is on Wednesday, March 24.
            right March 18: check_in is Thursday 2027-03-18
            right Wednesday: 2027-03-24 is a Wednesday
        Check-in is March 18. You could dine on March 24.
            right March 18: check_in is Thursday 2027-03-18
        You are with us on April 12.
            wrong April 12: check_out is Thursday 2027-03-25
        """,
    ),
    given(
        {"period_start": "2027-02-01", "period_end": "2027-02-28"},
        """
        Sales rose February 16-28.
            right February 16-28: period_end is Sunday 2027-02-28
        This covers February 2-28.
            wrong February 2-28: period_start is Monday 2027-02-01
        This covers February 1-25.
            wrong February 1-25: period_end is Sunday 2027-02-28
        Sales rose February 1-24.
            right February 1-24: period_start is Monday 2027-02-01
        This covers January 10 to February 28.
            wrong January 10: period_start is Monday 2027-02-01
            right February 28: period_end is Sunday 2027-02-28
        """,
    ),
    given(
        {"created": "2027-03-04"},
        """
        The storm lasted March 1-2.
        """,
    ),
)
def test_each_end_of_a_range_is_held_to_its_own_fact(example):
    assert example.notes() == example.expected


@examples(
    given(
        {"leg": {"departs": "09:10", "arrives": "11:05"}},
        """
        It departs at 11:05.
            wrong 11:05: leg.departs is 09:10
        It arrives at 9:10.
            wrong 9:10: leg.arrives is 11:05
        It departs at 9:10 and arrives at 11:05.
            right 9:10: leg.departs is 09:10
            right 11:05: leg.arrives is 11:05
        You leave for 11:05 arrival.
            right 11:05: leg.arrives is 11:05
        Please arrive at 9:10.
            right 9:10: leg.departs is 09:10
        Passengers arrive by 9:10.
            right 9:10: leg.departs is 09:10
        If you arrive at 9:10, it is too late.
            right 9:10: leg.departs is 09:10
        The next bus departs at 11:05.
            right 11:05: leg.arrives is 11:05
        It runs 9:10-11:05.
            right 9:10-11:05: leg.departs is 09:10
        """,
    ),
    given(
        {"issued": "2027-03-08", "due": "2027-03-18"},
        """
        It is due by March 8.
            wrong March 8: due is Thursday 2027-03-18
        It was issued on March 18.
            wrong March 18: issued is Monday 2027-03-08
        The deposit is due today.
            right today: issued is Monday 2027-03-08
        It is due today, March 8.
            wrong March 8: due is Thursday 2027-03-18
        """,
    ),
    given(
        {"plan_start": "2027-03-18", "trial_end": "2027-03-17"},
        """
        Your old plan ends on March 18.
            right March 18: plan_start is Thursday 2027-03-18
        """,
    ),
    given(
        {"plan_start": "2027-03-18", "plan_end": "2027-04-17"},
        """
        Your plan ends on March 18.
            wrong March 18: plan_end is Saturday 2027-04-17
        Your plan starts on April 17.
            wrong April 17: plan_start is Thursday 2027-03-18
        """,
    ),
    given(
        {"plan_start": "2027-03-18", "plan_end": "2027-04-17", "trial": "2027-03-18"},
        """
        Your trial ends on March 18.
            right March 18: plan_start is Thursday 2027-03-18
        """,
    ),
    given(
        {"start": {"date": "2027-03-18"}, "end": {"date": "2027-04-17"}},
        """
        It ends on March 18.
            wrong March 18: end.date is Saturday 2027-04-17
        """,
    ),
    given(
        {"departs": "2027-03-18T09:10", "arrives": "2027-03-19T11:05"},
        """
        It arrives on March 18.
            wrong March 18: arrives is Friday 2027-03-19 11:05
        It arrives at 9:10.
            wrong 9:10: arrives is Friday 2027-03-19 11:05
        """,
    ),
)
def test_the_value_of_the_other_end_is_wrong(example):
    assert example.notes() == example.expected


@examples(
    given(
        {
            "bills": [
                {"id": "INV-1", "name": "Acme", "due": "2027-03-18"},
                {"id": "INV-2", "name": "Bolt", "due": "2027-03-25"},
            ]
        },
        """
        INV-1 is due March 25.
            wrong March 25: bills[0].due is Thursday 2027-03-18
        INV-1 is due March 18.
            right March 18: bills[0].due is Thursday 2027-03-18
        Acme: March 25
            wrong March 25: bills[0].due is Thursday 2027-03-18
        Bolt: March 25
            right March 25: bills[1].due is Thursday 2027-03-25
        INV-2 is due March 25 and INV-1 is due March 25.
            right March 25: bills[1].due is Thursday 2027-03-25
            wrong March 25: bills[0].due is Thursday 2027-03-18
        March 18 for INV-1 and March 25 for INV-2.
            right March 18: bills[0].due is Thursday 2027-03-18
            right March 25: bills[1].due is Thursday 2027-03-25
        INV-1 and INV-2 are due by March 25.
            right March 25: bills[1].due is Thursday 2027-03-25
        Acme merges on March 25.
            right March 25: bills[1].due is Thursday 2027-03-25
        INV-1 is late from March 25.
            right March 25: bills[1].due is Thursday 2027-03-25
        INV-1 ships on March 25.
            right March 25: bills[1].due is Thursday 2027-03-25
        Acme: March 18, reminder March 25
            right March 18: bills[0].due is Thursday 2027-03-18
            right March 25: bills[1].due is Thursday 2027-03-25
        INV-1 for the work on the roof of your house is due March 25.
            wrong March 25: bills[0].due is Thursday 2027-03-18
        INV-1 is for the roof and the bill for the walls is due March 25.
            right March 25: bills[1].due is Thursday 2027-03-25
        For the work that we did on the roof of your house, INV-1 is due March 25.
            wrong March 25: bills[0].due is Thursday 2027-03-18
        """,
    ),
    given(
        {"slots": [{"name": "Anna", "at": "2027-03-18T09:00"}, {"name": "Boris", "at": "2027-03-19T11:00"}]},
        """
        Anna: 11:00
            wrong 11:00: slots[0].at is Thursday 2027-03-18 09:00
        Anna: March 19
            wrong March 19: slots[0].at is Thursday 2027-03-18 09:00
        Anna: March 18 at 9:00
            right March 18: slots[0].at is Thursday 2027-03-18 09:00
            right 9:00: slots[0].at is Thursday 2027-03-18 09:00
        """,
    ),
    given(
        {
            "bills": [{"id": "INV-1", "due": "2027-03-18"}, {"id": "INV-2", "due": "2027-03-25"}],
            "audit": "2027-03-25",
        },
        """
        INV-1 is audited March 25.
            right March 25: audit is Thursday 2027-03-25
        """,
    ),
)
def test_the_value_of_another_row_is_wrong(example):
    assert example.notes() == example.expected


@examples(
    given(
        {
            "sent_on": "2027-03-01",
            "job": {"on": "2027-03-18", "who": "Maria", "by": "Bo", "kind": "tap", "fee": 13, "rooms": 12},
        },
        """
        We wrote March 1. Maria comes on April 5.
            right March 1: sent_on is Monday 2027-03-01
            wrong April 5: job.on is Thursday 2027-03-18
        We wrote March 1. We take $13 on April 5.
            right March 1: sent_on is Monday 2027-03-01
            wrong April 5: job.on is Thursday 2027-03-18
        We wrote March 1. We take $13.00 on April 5.
            right March 1: sent_on is Monday 2027-03-01
            wrong April 5: job.on is Thursday 2027-03-18
        We wrote March 1. The 13-minute check is on April 5.
            right March 1: sent_on is Monday 2027-03-01
            wrong April 5: job.on is Thursday 2027-03-18
        We wrote March 1. The job is on April 5.
            right March 1: sent_on is Monday 2027-03-01
            wrong April 5: job.on is Thursday 2027-03-18
        We wrote March 1. Bo comes on April 5.
            right March 1: sent_on is Monday 2027-03-01
            wrong April 5: job.on is Thursday 2027-03-18
        We wrote March 1. Bob comes on April 5.
            right March 1: sent_on is Monday 2027-03-01
        We wrote March 1. The tap dance is on April 5.
            right March 1: sent_on is Monday 2027-03-01
        We wrote March 1. All 12 bands play on April 5.
            right March 1: sent_on is Monday 2027-03-01
        We wrote March 1. Maria could also come on April 5.
            right March 1: sent_on is Monday 2027-03-01
        """,
    ),
    given(
        {"lessons": [{"on": "2027-03-18"}, {"on": "2027-03-25"}]},
        """
        We meet March 18. More lessons follow on April 9.
            right March 18: lessons[0].on is Thursday 2027-03-18
        We meet March 18. The fair is on March 30.
            right March 18: lessons[0].on is Thursday 2027-03-18
        """,
    ),
    given(
        {"lessons": [{"on": "2027-02-18"}, {"on": "2027-02-25"}]},
        """
        We met February 18. Your lesson was on March 5.
            right February 18: lessons[0].on is Thursday 2027-02-18
            wrong March 5: lessons[1].on is Thursday 2027-02-25
        """,
    ),
)
def test_another_value_of_its_record_points_at_a_fact(example):
    assert example.notes() == example.expected


@examples(
    given(
        {"sent_on": "2027-03-01", "slot": "2027-03-18"},
        """
        We wrote March 1. It is on March 28.
            right March 1: sent_on is Monday 2027-03-01
            wrong March 28: slot is Thursday 2027-03-18
        We wrote March 1. The fair is on March 29.
            right March 1: sent_on is Monday 2027-03-01
        We wrote March 1. It is on April 18.
            right March 1: sent_on is Monday 2027-03-01
            wrong April 18: slot is Thursday 2027-03-18
        We wrote March 1. Maybe come on March 25.
            right March 1: sent_on is Monday 2027-03-01
        We wrote March 1. Call on March 25.
            right March 1: sent_on is Monday 2027-03-01
        We wrote March 1. The new range comes on March 26.
            right March 1: sent_on is Monday 2027-03-01
        We wrote March 1. Confirm your slot by March 16.
            right March 1: sent_on is Monday 2027-03-01
        We wrote March 1. Your slot is by March 20.
            right March 1: sent_on is Monday 2027-03-01
            wrong March 20: slot is Thursday 2027-03-18
        We wrote March 1. Confirm by March 20.
            right March 1: sent_on is Monday 2027-03-01
        """,
    ),
    given(
        {"sent_on": "2027-03-01", "slot": "2027-03-13"},
        """
        We wrote March 1. It is on March 31.
            right March 1: sent_on is Monday 2027-03-01
            wrong March 31: slot is Saturday 2027-03-13
        """,
    ),
    given(
        {"sent_on": "2027-03-01", "slot": "2027-03-08"},
        """
        We wrote March 1. The offer holds until March 15.
            right March 1: sent_on is Monday 2027-03-01
        We wrote March 1. Confirm your slot by March 15.
            right March 1: sent_on is Monday 2027-03-01
        We wrote March 1. The offer held until March 4.
            right March 1: sent_on is Monday 2027-03-01
            wrong March 4: slot is Monday 2027-03-08
        """,
    ),
    given(
        {"sent_on": "2027-03-01", "slots": [{"on": "2027-03-18"}]},
        """
        We wrote March 1. It is on March 25.
            right March 1: sent_on is Monday 2027-03-01
            wrong March 25: slots[0].on is Thursday 2027-03-18
        """,
    ),
    given(
        {"sent_on": "2027-03-01", "slots": ["2027-03-18", "2027-04-30"]},
        """
        We wrote March 1. It is on March 25.
            right March 1: sent_on is Monday 2027-03-01
            wrong March 25: slots[0] is Thursday 2027-03-18
        """,
    ),
)
def test_a_date_near_a_missing_fact_is_a_slip(example):
    assert example.notes() == example.expected


@examples(
    given(
        {"visit": "2027-03-11T15:00"},
        """
        Your visit is on Friday.
            wrong Friday: visit is Thursday 2027-03-11 15:00
        Your visit is tomorrow.
            wrong tomorrow: visit is Thursday 2027-03-11 15:00, and today is Monday 2027-03-08
        Your visit is today.
            wrong today: visit is Thursday 2027-03-11 15:00, and today is Monday 2027-03-08
        Your visit is tomorrow. That is March 11.
            wrong tomorrow: visit is Thursday 2027-03-11 15:00, and today is Monday 2027-03-08
            right March 11: visit is Thursday 2027-03-11 15:00
        See you on Saturday.
            wrong Saturday: visit is Thursday 2027-03-11 15:00
        See you on March 11. That is Friday at 3pm.
            right March 11: visit is Thursday 2027-03-11 15:00
            wrong Friday: visit is Thursday 2027-03-11 15:00
            right 3pm: visit is Thursday 2027-03-11 15:00
        It is March 11. Confirm by Wednesday at 3pm.
            right March 11: visit is Thursday 2027-03-11 15:00
            right 3pm: visit is Thursday 2027-03-11 15:00
        It is March 11. You could switch to Friday at 3pm.
            right March 11: visit is Thursday 2027-03-11 15:00
            right 3pm: visit is Thursday 2027-03-11 15:00
        It is March 11. Please call Wednesday at 3pm.
            right March 11: visit is Thursday 2027-03-11 15:00
            right 3pm: visit is Thursday 2027-03-11 15:00
        It is March 11. See you Saturday at the fair.
            right March 11: visit is Thursday 2027-03-11 15:00
        Happy Friday!
        We are closed on Friday.
        We'll call you on Friday.
        We work Tuesday to Friday.
        Confirm by Wednesday.
        Please fast on Wednesday.
        How about Friday?
        We spoke yesterday about the visit.
        We booked the visit on Friday.
        We can confirm the visit today.
        It is on Friday.
            wrong Friday: visit is Thursday 2027-03-11 15:00
        It is on Wednesday.
            wrong Wednesday: visit is Thursday 2027-03-11 15:00
        The fair is on Saturday.
        The fair is a week from Friday.
        The fair is tomorrow.
        It is on Saturday at 3pm.
            wrong Saturday: visit is Thursday 2027-03-11 15:00
            right 3pm: visit is Thursday 2027-03-11 15:00
        We expect the visit on Saturday.
            wrong Saturday: visit is Thursday 2027-03-11 15:00
        """,
    ),
    given(
        {"visit": "2027-03-09"},
        """
        It is the day after tomorrow.
            wrong day after tomorrow: visit is Tuesday 2027-03-09, and today is Monday 2027-03-08
        The fair is today.
        """,
    ),
    given(
        {"visit": "2027-03-11", "scan": "2027-03-12"},
        """
        The fair is on Wednesday.
        The visit is March 11. Your visit is Thursday.
            right March 11: visit is Thursday 2027-03-11
            right Thursday: visit is Thursday 2027-03-11
        """,
    ),
    given(
        {"visit": "2027-03-04"},
        """
        Your visit was on Tuesday.
            wrong Tuesday: visit is Thursday 2027-03-04
        Your visit was yesterday.
            wrong yesterday: visit is Thursday 2027-03-04, and today is Monday 2027-03-08
        Great to see you on Tuesday.
            wrong Tuesday: visit is Thursday 2027-03-04
        Tuesday's visit went well.
            wrong Tuesday: visit is Thursday 2027-03-04
        It was on Wednesday.
            wrong Wednesday: visit is Thursday 2027-03-04
        See you on Tuesday.
        The visit will be billed on Tuesday.
        We bill the visit tomorrow.
        We billed the visit today.
        Your next visit is on Tuesday.
        """,
    ),
    given(
        {"visit": "2027-03-06"},
        """
        It was yesterday.
            wrong yesterday: visit is Saturday 2027-03-06, and today is Monday 2027-03-08
        """,
    ),
    given(
        {"visit": "2027-02-27"},
        """
        Your visit was on Tuesday.
            wrong Tuesday: visit is Saturday 2027-02-27
        """,
    ),
    given(
        {"visit": "2027-04-12"},
        """
        Your visit is on Friday.
            wrong Friday: visit is Monday 2027-04-12
        """,
    ),
    given(
        {"visit": "2027-04-13"},
        """
        The visit is billed on Friday.
        """,
    ),
    given(
        {"slot": "2027-03-15"},
        """
        It is on Tuesday.
            wrong Tuesday: slot is Monday 2027-03-15
        """,
    ),
    given(
        {"slot": "2027-03-16"},
        """
        The fair is on Wednesday.
        """,
    ),
    given(
        {"due": "2027-03-11"},
        """
        It is due today.
            wrong today: due is Thursday 2027-03-11, and today is Monday 2027-03-08
        Amount due today: nothing.
        It is due on Saturday.
            wrong Saturday: due is Thursday 2027-03-11
        It is due by Saturday.
            wrong Saturday: due is Thursday 2027-03-11
        """,
    ),
    given(
        {"due": "2027-03-04"},
        """
        Payment is due today.
        It was due on Tuesday.
            wrong Tuesday: due is Thursday 2027-03-04
        """,
    ),
    given(
        {"window": "2027-03-11"},
        """
        Your parcel arrives on Saturday.
            wrong Saturday: window is Thursday 2027-03-11
        """,
    ),
    given(
        {"window": "2027-03-11", "survey": "2027-03-25"},
        """
        Your bill arrives on Saturday.
        """,
    ),
    given(
        {"due": "2027-03-11"},
        """
        Your parcel arrives on Saturday.
        """,
    ),
    given(
        {"visit": "2027-03-11"},
        """
        Your visit is on Friday.
            wrong Friday: visit is Thursday 2027-03-11
        Your visit is tomorrow.
        """,
        started_at=None,
    ),
)
def test_a_weekday_or_tomorrow_takes_the_place_of_a_fact(example):
    assert example.notes() == example.expected


@examples(
    given(
        {"visit": "2027-03-11T15:00"},
        """
        It is at 4:20pm.
            wrong 4:20pm: visit is Thursday 2027-03-11 15:00
        It is on March 11 at 4:20pm.
            right March 11: visit is Thursday 2027-03-11 15:00
            wrong 4:20pm: visit is Thursday 2027-03-11 15:00
        You ran it in 2:20.
        Time slot 16:00.
            wrong 16:00: visit is Thursday 2027-03-11 15:00
        Your best run took 15:30.
        You held 4:00 per km.
        We'll call you at 4pm.
        Please come around 2:40pm.
            right 2:40pm: visit is Thursday 2027-03-11 15:00
        Take one at 1pm.
        We close at 4pm.
        Visits: we open your file, and the visit is at 4pm.
            wrong 4pm: visit is Thursday 2027-03-11 15:00
        Confirm by 1pm.
        It is from 4pm.
            wrong 4pm: visit is Thursday 2027-03-11 15:00
        It is at 3pm until 4:10pm.
            right 3pm until 4:10pm: visit is Thursday 2027-03-11 15:00
        It is 3pm-4:10pm.
            right 3pm-4:10pm: visit is Thursday 2027-03-11 15:00
        It is 4pm-5pm.
            wrong 4pm-5pm: visit is Thursday 2027-03-11 15:00
        """,
    ),
    given(
        {"visit": "2027-03-04T15:00"},
        """
        We will be in at 4:20pm.
        Please ring at 4:20pm.
        You could ring at 4:20pm.
        The next one is at 4:20pm.
        It was at 4:20pm.
            wrong 4:20pm: visit is Thursday 2027-03-04 15:00
        """,
    ),
    given(
        {"created": "2027-03-08T09:00"},
        """
        The fair is at 10am.
        It was created at 10am.
            wrong 10am: created is Monday 2027-03-08 09:00
        """,
    ),
    given(
        {"start": "2027-03-11T15:00", "end": "2027-03-11T17:00"},
        """
        It starts at 3:20pm.
            wrong 3:20pm: start is Thursday 2027-03-11 15:00
        It ends at 3:20pm.
            wrong 3:20pm: end is Thursday 2027-03-11 17:00
        It runs 3pm-5:20pm.
            wrong 3pm-5:20pm: end is Thursday 2027-03-11 17:00
        It runs 4:50pm-5pm.
            wrong 4:50pm-5pm: start is Thursday 2027-03-11 15:00
        It runs until 5:20pm.
            wrong 5:20pm: end is Thursday 2027-03-11 17:00
        It runs from 3:20pm.
            wrong 3:20pm: start is Thursday 2027-03-11 15:00
        It ends at 5pm. Tea is served from 2:20pm.
            right 5pm: end is Thursday 2027-03-11 17:00
        It starts at 3pm. Confirm by 1:20pm.
            right 3pm: start is Thursday 2027-03-11 15:00
        """,
    ),
    given(
        {"start": "2027-03-11T15:00"},
        """
        It ends at 6:20pm.
        """,
    ),
    given(
        {"off_peak": "22:00-06:00"},
        """
        Start at 11:15pm.
        """,
    ),
    given(
        {"start": "22:00"},
        """
        Start at 11:15pm.
            wrong 11:15pm: start is 22:00
        """,
    ),
    given(
        {"call": "2027-03-11T09:00", "scan": "2027-03-11T15:00"},
        """
        One is at 9am. One is at 3:30pm.
            right 9am: call is Thursday 2027-03-11 09:00
            wrong 3:30pm: scan is Thursday 2027-03-11 15:00
        One is at 9am. One is at 2pm.
            right 9am: call is Thursday 2027-03-11 09:00
            wrong 2pm: scan is Thursday 2027-03-11 15:00
        One is at 9am. One is at 5pm.
            right 9am: call is Thursday 2027-03-11 09:00
            wrong 5pm: scan is Thursday 2027-03-11 15:00
        One is at 9am. Tea is at 3:20pm.
            right 9am: call is Thursday 2027-03-11 09:00
        One is at 9am. The scan is at 3:20pm.
            right 9am: call is Thursday 2027-03-11 09:00
            wrong 3:20pm: scan is Thursday 2027-03-11 15:00
        One is at 9am. One is on Thursday at 3:20pm.
            right 9am: call is Thursday 2027-03-11 09:00
            right Thursday: call is Thursday 2027-03-11 09:00
            wrong 3:20pm: scan is Thursday 2027-03-11 15:00
        One is at 9am. You could eat on Thursday at 12:20pm.
            right 9am: call is Thursday 2027-03-11 09:00
            right Thursday: call is Thursday 2027-03-11 09:00
        One is at 9am. The bus departs on Thursday at 12:20pm.
            right 9am: call is Thursday 2027-03-11 09:00
            right Thursday: call is Thursday 2027-03-11 09:00
        One is at 9am. Please eat at 2pm.
            right 9am: call is Thursday 2027-03-11 09:00
        One is at 9am. Please be there at 4pm.
            right 9am: call is Thursday 2027-03-11 09:00
            wrong 4pm: scan is Thursday 2027-03-11 15:00
        One is at 9am. Tea is around 4:20pm.
            right 9am: call is Thursday 2027-03-11 09:00
        One is at 9am. Confirm by 2pm.
            right 9am: call is Thursday 2027-03-11 09:00
        """,
    ),
    given(
        {"a": "08:00", "b": "09:00", "c": "10:00", "d": "11:00"},
        """
        It is at 4:20pm.
            wrong 4:20pm: d is 11:00
        """,
    ),
    given(
        {"a": "08:00", "b": "09:00", "c": "10:00", "d": "11:00", "e": "12:00"},
        """
        Tea is at 4:20pm.
        """,
    ),
    given(
        {
            "slots": [
                "2027-03-11T08:00",
                "2027-03-11T09:00",
                "2027-03-11T10:00",
                "2027-03-11T11:00",
                "2027-03-11T12:00",
            ]
        },
        """
        It is on March 11 at 4:20pm.
            right March 11: slots[0] is Thursday 2027-03-11 08:00
            wrong 4:20pm: slots[4] is Thursday 2027-03-11 12:00
        """,
    ),
    given(
        {"opening": "09:00"},
        """
        We open at 10am.
            wrong 10am: opening is 09:00
        We close at 10am.
        """,
    ),
    given(
        {"due": "2027-03-11T15:00"},
        """
        We need it by 4:20pm.
            wrong 4:20pm: due is Thursday 2027-03-11 15:00
        Please hand it over at 2pm.
            wrong 2pm: due is Thursday 2027-03-11 15:00
        It is due at 3pm. Confirm by 1pm.
            right 3pm: due is Thursday 2027-03-11 15:00
        """,
    ),
)
def test_a_time_takes_the_place_of_an_unstated_fact(example):
    assert example.notes() == example.expected


@examples(
    given(
        {"departs": "2027-03-11T15:00Z"},
        """
        It departs at 3pm.
            wrong 3pm: departs is Thursday 2027-03-11 10:00 on the reader's clock
        It departs at 10am.
            right 10am: departs is Thursday 2027-03-11 10:00 on the reader's clock
        It departs at 3pm UTC.
            right 3pm: departs is Thursday 2027-03-11 10:00 on the reader's clock
        It departs at 10am PT.
            wrong 10am: departs is Thursday 2027-03-11 10:00 on the reader's clock, and not in the zone that
                the message names
        It departs at 7am PT.
            right 7am: departs is Thursday 2027-03-11 10:00 on the reader's clock
        It departs at 10am ET.
            right 10am: departs is Thursday 2027-03-11 10:00 on the reader's clock
        It departs at 4pm local time.
        It departs at 4:10pm local time.
            wrong 4:10pm: departs is Thursday 2027-03-11 10:00 on the reader's clock
        It departs at 4pm Lisbon time.
        Take the bus at 3pm.
            wrong 3pm: departs is Thursday 2027-03-11 10:00 on the reader's clock
        We close at 3pm.
        It departs at 10am. Take a pill at 3pm.
            right 10am: departs is Thursday 2027-03-11 10:00 on the reader's clock
        """,
    ),
    given(
        {"visit": "2027-03-11T15:00Z"},
        """
        It is at 4pm local time.
            wrong 4pm: visit is Thursday 2027-03-11 10:00 on the reader's clock
        """,
    ),
    given(
        {"visit": "2027-03-11T15:00+01:00"},
        """
        It is at 9am. Take a pill at 2pm.
            right 9am: visit is Thursday 2027-03-11 09:00 on the reader's clock
        Take a pill at 2pm.
        """,
    ),
    given(
        {"visit": "2027-03-11T15:00"},
        """
        It is at 3pm PT.
            wrong 3pm: visit is Thursday 2027-03-11 15:00, and not in the zone that the message names
        It is at 3pm ET.
            right 3pm: visit is Thursday 2027-03-11 15:00
        """,
    ),
    given(
        {"visit": "2027-03-11T15:00", "office": "We work in PT"},
        """
        It is at 3pm PT.
            right 3pm: visit is Thursday 2027-03-11 15:00
        """,
    ),
    given(
        {"visit": "2027-03-11T15:00"},
        """
        It is at 3pm PT.
            right 3pm: visit is Thursday 2027-03-11 15:00
        """,
        timezone=None,
    ),
    given(
        {"visit": "2027-03-11T15:00Z"},
        """
        It is at 10am.
            unchecked 10am: the reader's time zone is unknown; set timezone
        It is at 10:10am.
            wrong 10:10am: visit is 2027-03-11 15:00 UTC
        """,
        timezone=None,
    ),
)
def test_a_time_is_held_to_the_clock_that_it_names(example):
    assert example.notes() == example.expected


@examples(
    given(
        {"hold": "2027-03-11"},
        """
        We keep it until Friday.
            wrong Friday: hold is Thursday 2027-03-11
        Please keep it until Friday.
            wrong Friday: hold is Thursday 2027-03-11
        Please collect it on Friday.
        Maybe it is on Friday.
        Confirm by Friday.
        Have a good Friday.
        """,
    ),
    given(
        {"due": "2027-03-11"},
        """
        We need it by Friday.
            wrong Friday: due is Thursday 2027-03-11
        We need it today.
        """,
    ),
    given(
        {"slot": "2027-03-09"},
        """
        It is on Wednesday.
            wrong Wednesday: slot is Tuesday 2027-03-09
        """,
    ),
    given(
        {"slot": "2027-03-08"},
        """
        The fair is on Tuesday.
        """,
    ),
    given(
        {"slot": "2027-03-11", "copy": "2027-03-11"},
        """
        It is on Friday.
            wrong Friday: slot is Thursday 2027-03-11
        """,
    ),
    given(
        {"created": "2027-03-04"},
        """
        The storm was on Wednesday.
        """,
    ),
    given(
        {"sent_on": "2027-03-01", "slot": "2027-03-18", "bill": {"due": "2027-04-28"}},
        """
        We wrote March 1. The fair is on April 8.
            right March 1: sent_on is Monday 2027-03-01
        """,
    ),
    given(
        {"sent_on": "2027-03-01", "slot": "2027-04-18"},
        """
        We wrote March 1. It is on April 8.
            right March 1: sent_on is Monday 2027-03-01
            wrong April 8: slot is Sunday 2027-04-18
        We wrote March 1. The fair is on April 7.
            right March 1: sent_on is Monday 2027-03-01
        """,
    ),
    given(
        {"sent_on": "2027-03-01", "slot": "2027-04-02"},
        """
        We wrote March 1. It is on April 20.
            right March 1: sent_on is Monday 2027-03-01
            wrong April 20: slot is Friday 2027-04-02
        We wrote March 1. The fair is on May 20.
            right March 1: sent_on is Monday 2027-03-01
        """,
    ),
    given(
        {"sent_on": "2027-03-01", "slot": "2027-03-18"},
        """
        We wrote March 1. Please see it on March 22.
            right March 1: sent_on is Monday 2027-03-01
            wrong March 22: slot is Thursday 2027-03-18
        We wrote March 1. Is March 22 any good?
            right March 1: sent_on is Monday 2027-03-01
        We wrote March 1. It is on March 21 unless it rains.
            right March 1: sent_on is Monday 2027-03-01
            wrong March 21: slot is Thursday 2027-03-18
        We wrote March 1. The new one is on March 22.
            right March 1: sent_on is Monday 2027-03-01
        We wrote March 1. Give it to us from March 20.
            right March 1: sent_on is Monday 2027-03-01
            wrong March 20: slot is Thursday 2027-03-18
        """,
    ),
    given(
        {"sent_on": "2027-03-01", "due": "2027-03-18"},
        """
        We wrote March 1. Send it by March 26.
            right March 1: sent_on is Monday 2027-03-01
            wrong March 26: due is Thursday 2027-03-18
        We wrote March 1. Send it by March 12.
            right March 1: sent_on is Monday 2027-03-01
            wrong March 12: due is Thursday 2027-03-18
        We wrote March 1. Send it before March 19.
            right March 1: sent_on is Monday 2027-03-01
        """,
    ),
    given(
        {"sent_on": "2027-03-01", "rows": [{"on": "2027-03-18"}, {"due": "2027-05-18"}]},
        """
        We wrote March 1. It is on March 24.
            right March 1: sent_on is Monday 2027-03-01
            wrong March 24: rows[0].on is Thursday 2027-03-18
        """,
    ),
    given(
        {"call": "2027-03-11T09:00", "end": "2027-03-11T15:00"},
        """
        One is at 9am. It stops at 4pm.
            right 9am: call is Thursday 2027-03-11 09:00
            wrong 4pm: end is Thursday 2027-03-11 15:00
        One is at 9am. Maybe tea at 4pm.
            right 9am: call is Thursday 2027-03-11 09:00
        One is at 9am. Take a pill at 4pm.
            right 9am: call is Thursday 2027-03-11 09:00
        One is at 9am. The match is at 4pm local time.
            right 9am: call is Thursday 2027-03-11 09:00
        One is at 9am. You held 4:00 per km.
            right 9am: call is Thursday 2027-03-11 09:00
        One is at 9am. We'll call at 4pm.
            right 9am: call is Thursday 2027-03-11 09:00
        One is at 9am. Please eat at 2:30pm.
            right 9am: call is Thursday 2027-03-11 09:00
        One is at 9am. It stops at 2:30pm.
            right 9am: call is Thursday 2027-03-11 09:00
            wrong 2:30pm: end is Thursday 2027-03-11 15:00
        """,
    ),
    given(
        {"call": "2027-03-11T09:00", "scan": "2027-03-12T15:00"},
        """
        One is at 9am. Tea is on March 11 at 4pm.
            right 9am: call is Thursday 2027-03-11 09:00
            right March 11: call is Thursday 2027-03-11 09:00
        One is at 9am. Please be there on March 12 at 4pm.
            right 9am: call is Thursday 2027-03-11 09:00
            right March 12: scan is Friday 2027-03-12 15:00
            wrong 4pm: scan is Friday 2027-03-12 15:00
        """,
    ),
    given(
        {"call": "2027-03-04T09:00", "scan": "2027-03-04T15:00"},
        """
        One was at 9am. One was at 4pm.
            right 9am: call is Thursday 2027-03-04 09:00
            wrong 4pm: scan is Thursday 2027-03-04 15:00
        One was at 9am. The next is at 4pm.
            right 9am: call is Thursday 2027-03-04 09:00
        """,
    ),
    given(
        {"slot": {"date": "2027-03-18", "time": "15:00"}, "sent_on": "2027-03-01"},
        """
        We wrote March 1. It is on April 9 at 3pm.
            right March 1: sent_on is Monday 2027-03-01
            wrong April 9: slot.date is Thursday 2027-03-18
            right 3pm: slot.time is 15:00
        We wrote March 1. The fair is on April 9.
            right March 1: sent_on is Monday 2027-03-01
        """,
    ),
    given(
        {"departs": "2027-03-11T15:00Z", "seat": "4A"},
        """
        Your best run took 15:00.
        """,
    ),
    given(
        {"arrives": "2027-03-11T15:00Z"},
        """
        It arrives at 4:15pm local time.
        """,
    ),
    given(
        {"check_in": "2027-03-11T15:00Z"},
        """
        Check-in is at 4:30pm local time.
        """,
    ),
    given(
        {"departs": "2027-03-11T15:00"},
        """
        It departs at 4pm local time.
            wrong 4pm: departs is Thursday 2027-03-11 15:00
        """,
    ),
    given(
        {
            "slots": [
                {"start": "2027-03-11T09:00", "end": "2027-03-11T11:00"},
                {"start": "2027-03-12T09:00", "end": "2027-03-12T12:00"},
                {"start": "2027-03-13T09:00", "end": "2027-03-13T13:00"},
                {"start": "2027-03-14T09:00", "end": "2027-03-14T14:00"},
            ]
        },
        """
        It runs 9am-4:20pm.
            wrong 9am-4:20pm: slots[3].end is Sunday 2027-03-14 14:00
        """,
    ),
    given(
        {
            "slots": [
                {"start": "2027-03-11T09:00", "end": "2027-03-11T11:00"},
                {"start": "2027-03-12T09:00", "end": "2027-03-12T12:00"},
                {"start": "2027-03-13T09:00", "end": "2027-03-13T13:00"},
                {"start": "2027-03-14T09:00", "end": "2027-03-14T14:00"},
                {"start": "2027-03-15T09:00", "end": "2027-03-15T15:00"},
            ]
        },
        """
        The crèche runs 9am-4:20pm.
            right 9am-4:20pm: slots[0].start is Thursday 2027-03-11 09:00
        """,
    ),
)
def test_nearness_alone_makes_a_slip_of_a_missing_fact_only(example):
    assert example.notes() == example.expected
