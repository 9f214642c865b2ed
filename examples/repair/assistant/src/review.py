"""Sends a clinic's owner the review of a week."""

from wording import compose

from gradeloop.client import Assistant

weekly = Assistant("weekly-review")


@weekly.delivers(body="body", to="to")
def send_email(to, body):
    print(f"To {to}:\n{body}")


def send_review(week):
    with weekly.run(week, due=True):
        send_email(week["email"], compose(week))
