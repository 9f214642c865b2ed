"""The assistant: a model writes each clinic's weekly review, and code sends it.

MODEL_URL and MODEL name any OpenAI-compatible server and its model.
"""

import os
from pathlib import Path
from typing import Any

import httpx

from gradeloop.client import Assistant

TASK = "Write this week's email to {owner}. Calls: {calls}. Booked: {booked}. Showed up: {showed}."

# "record" lets mistakes through, for the loop to find. In earnest, leave it at "block".
weekly = Assistant("weekly-review", config=Path(__file__).with_name("gradeloop.toml"), guard="record")


@weekly.delivers(body="body", to="to")
def send_email(to: str, body: str) -> str:
    """Stands where a mail service would. The clinics are invented."""
    return "sent"


def ask(instructions: str, task: str) -> dict[str, Any]:
    """The model's first choice."""
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": task}]
    request = {"model": os.environ["MODEL"], "messages": messages, "temperature": 0, "max_tokens": 256}
    response = httpx.post(f"{os.environ['MODEL_URL']}/chat/completions", json=request, timeout=900)
    choice: dict[str, Any] = response.raise_for_status().json()["choices"][0]
    return choice


def review(owner: str, facts: dict[str, int], id: str | None = None) -> None:
    with weekly.run(TASK.format(owner=owner, **facts), facts=facts, variables={"owner": owner}, id=id) as run:
        choice = ask(run.instructions, run.input)
        run.model, run.finish_reason = os.environ["MODEL"], choice["finish_reason"]
        send_email(f"{owner.lower()}@clinic.example", choice["message"]["content"])


def replay(run: dict[str, Any], instructions: str) -> None:
    """In a trial the client gives the instructions that are being tried, and `send_email` is a stub."""
    review(run["variables"]["owner"], run["facts"])
