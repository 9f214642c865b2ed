import unittest

from wording import compose

WEEK = {"owner": "ana", "calls": 40, "booked": 10}


class Wording(unittest.TestCase):
    def test_a_plain_week_has_a_greeting_and_a_rate(self):
        assert compose(WEEK) == "Hello Ana,\n25% of calls led to a booking."

    def test_each_part_of_a_week_gets_its_sentence(self):
        for part, sentence in [
            ({"payments": [10, 2.5]}, "You took $12.50."),
            ({"calls_by_day": {"Monday": 9, "Tuesday": 3}}, "The phone rang most on Monday."),
            ({"requests": {"keys": "open"}}, "Open requests: 1."),
            ({"team": {"people": 4}}, "Your team has 4 people."),
            ({"source": "web"}, "Most bookings came by the website."),
            ({"missed": 2}, "Few calls were missed."),
            ({"cancelled": 1}, "You had 1 cancellation."),
            ({"note": "Bo: all is well."}, "Bo notes: all is well."),
        ]:
            assert compose(WEEK | part).endswith(sentence), compose(WEEK | part)
