"""Puts a week into words."""

from datetime import datetime

from figures import booking_rate, busiest_day, headcount, in_hours, latest, still_open, takings, usual_wait

SOURCES = {"web": "the website", "phone": "the phone"}


def greeting(owner):
    """It is "Hello," alone where the owner's name is not known."""
    return f"Hello {owner.title()}," if owner else "Hello,"


def bookings(week):
    return f"{booking_rate(week['calls'], week['booked'])}% of calls led to a booking."


def source(code):
    """A source that is not listed goes by its own code."""
    return f"Most bookings came by {SOURCES.get(code, code)}."


def next_visit(date):
    day = datetime.strptime(date, "%Y-%m-%d")  # noqa: DTZ007
    return f"Our next visit is on a {day:%A}."


def free_rooms(numbers):
    return "These rooms stood empty: " + ", ".join(str(number) for number in numbers) + "."


def missed_calls(missed):
    if missed > 5:
        return f"Please call back the {missed} people who got no answer."
    return "Few calls were missed."


def cancellations(count):
    noun = "cancellations"
    if count == 1:
        noun = "cancellation"
    return f"You had {count} {noun}."


def money(amount, symbol="$"):
    return f"{symbol}{amount:.2f}"


def refunds(amount):
    return f"Refunds came to {money(amount, symbol='€')}."


def time_on_calls(minutes):
    return f"The desk spent {in_hours(minutes):.1f} hours on calls."


def note(line):
    """A line is "author: text", and the text may hold colons."""
    author, text = line.split(":", 1)
    return f"{author} notes:{text}"


SENTENCES = {
    "payments": lambda payments: f"You took {money(takings(payments))}.",
    "calls_by_day": lambda days: f"The phone rang most on {busiest_day(days)}.",
    "history": lambda history: f"The week before had {latest(history)} bookings.",
    "waits": lambda waits: f"Callers usually waited {usual_wait(waits)} seconds.",
    "requests": lambda requests: f"Open requests: {len(still_open(requests))}.",
    "team": lambda team: f"Your team has {headcount(team)} people.",
    "source": source,
    "visit": next_visit,
    "rooms": free_rooms,
    "missed": missed_calls,
    "cancelled": cancellations,
    "refunded": refunds,
    "minutes": time_on_calls,
    "note": note,
}


def compose(week):
    lines = [greeting(week["owner"]), bookings(week)]
    for key, sentence in SENTENCES.items():
        if key in week:
            lines.append(sentence(week[key]))
    return "\n".join(lines)
