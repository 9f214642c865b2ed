"""Works out a week's figures."""

import statistics


def booking_rate(calls, booked):
    """The percentage of calls that led to a booking. It is 0 with no calls."""
    return round(100 * booked / calls) if calls else 0


def takings(payments):
    """The sum of the payments. Some tills give them as text, such as "12.50"."""
    return sum(float(payment) for payment in payments)


def busiest_day(calls_by_day):
    """The day with the most calls, or "no day" if there are none."""
    return max(calls_by_day, key=calls_by_day.get, default="no day")


def latest(history):
    """The last of the earlier weeks' counts."""
    return history[len(history) - 1]


def usual_wait(waits):
    return round(statistics.median(waits))


def still_open(requests):
    """The requests that are not done."""
    requests = dict(requests)
    for name in list(requests):
        if requests[name] == "done":
            del requests[name]
    return requests


def headcount(team):
    """The people in a team and in all the teams under it."""
    return team["people"] + sum(headcount(part) for part in team.get("teams", []))


def in_hours(minutes):
    hours = minutes / 60
    return round(hours, 1)
