"""An assistant whose wrong number is stopped before it goes out, and which then tries again.

Run it beside a gradeloop.toml that has [assistants.weekly-review], then run `gradeloop grade`.
"""

from gradeloop.client import Assistant, BlockedError

weekly = Assistant(
    "weekly-review",
    default_instructions="Write a short weekly review for {owner}.",
    on_unsent=lambda refusal: print(f"Nothing reached {refusal.to}. Tell a person."),
)


@weekly.delivers(body="body", to="to")
def send_email(to: str, body: str) -> None:
    """Sends an email."""
    print(f"To {to}: {body}")


# Written here in place of a model's, which would be given the instructions, the facts and each refusal.
DRAFTS = ["You had 12 bookings this week.", "You had 9 bookings this week."]

with weekly.run("Write this week's review.", variables={"owner": "Ana"}) as run:
    print(run.instructions)
    run.facts = {"calls": 41, "booked": 9}
    for draft in DRAFTS:
        try:
            send_email("ana@example.com", draft)
            break
        except BlockedError as refusal:
            print(refusal)
