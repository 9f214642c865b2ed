"""Times every page of the review app over HTTP, on a project that `store_speed.py --keep` has left."""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from html import unescape
from itertools import cycle
from pathlib import Path
from statistics import median
from time import perf_counter

import httpx
from sqlmodel import col, select

from gradeloop.records.repairs import PatchAttempt, PatchOutcome, Proof, Repair, RepairStatus
from gradeloop.store.db.engine import open_store
from gradeloop.store.operations.repairs import save_repair
from gradeloop.store.tables import RunRow
from gradeloop.web.app import PAGE_ROUTERS
from gradeloop.web.security.access import SIGN_IN

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

import trials
from projects import SETTINGS, Project, name_for, run
from repositories import BUG, MEND, TRACEBACK
from scripted_model import ScriptedModel, approves, disapproves

LIMIT_MS = 200
LABELS = 500
FALSE_ALARMS = 20
# One run in so many gets a reader's feedback.
RUNS_PER_FEEDBACK = 100
# Two of the assistants that `store_speed.py` makes.
ASSISTANT, EDITED = "bookings", "parcels"
# The assistant that `add_a_judged_assistant` adds.
JUDGED = "weekly"
GRADELOOP = str(Path(sys.executable).with_name("gradeloop"))


def gradeloop(folder: Path, *words: str) -> str:
    return subprocess.check_output([GRADELOOP, *words], cwd=folder, text=True)


def add_a_judged_assistant(project: Project, settings: str) -> None:
    """Adds one with a scripted model's answers, a trial, an alignment, and a label on each message."""
    replay = trials.sends()

    def script(request):
        judge = disapproves if "zc" in request.message else approves
        return (replay if trials.is_replay(request) else judge)(request)

    names = [name_for(number) for number in range(LABELS)]
    runs = [run(name, f"Call the {name} desk today.", variables={"owner": name}) for name in names]
    labels = [{"run": name, "label": name.endswith("f") == ("zc" in name)} for name in names]
    with ScriptedModel(script) as model:
        sections = trials.replaying(model), model.section(f"assistants.{JUDGED}.judge")
        trials.prepare(project, *sections, runs=runs, settings=settings + SETTINGS)
        project.ok("grade", "--live")
        project.ok("label", JUDGED, "--from", project.runs_file(*labels, name="labels.jsonl"), "--random")
        trials.tried(project, id=project.candidates()[-1]["id"])
        # Nobody accepts it, so it exits with 1.
        project("judge", "align", JUDGED, "--live", "--quick")


def add_what_people_leave(project: Project) -> None:
    """Adds readers' feedback, false alarms, suggestions for the number check, and a repair."""
    ids = select(RunRow.id).order_by(col(RunRow.key).desc())
    proof = Proof("test", ("pytest",), 0, 1.0, "1 passed")
    patch = PatchAttempt(
        PatchOutcome.MENDED, "it passes", "scripted", diff=f"-{BUG}\n+{MEND}", proofs=(proof,)
    )
    repair = Repair(JUDGED, "fault", "ZeroDivisionError in rate", "0" * 40, datetime.now(UTC))
    repair = replace(
        repair, status=RepairStatus.WAITING, traceback=TRACEBACK, attempts=(patch,), branch="fix"
    )
    with open_store(project.folder) as store, store.writing() as session:
        answered = session.exec(ids.where(col(RunRow.key) % RUNS_PER_FEEDBACK == 7)).all()
        failing = session.exec(ids.where(RunRow.verdict == "failed_rules").limit(FALSE_ALARMS)).all()
        save_repair(session, repair)
    feedback = ({"run": id, "kind": kind} for id, kind in zip(answered, cycle(("positive", "negative"))))
    project.ok("feedback", "import", project.runs_file(*feedback, name="feedback.jsonl"))
    for id in failing:
        project.ok("false-alarm", id, 1)
    project.ok("tune", ASSISTANT)


def prepare(folder: Path) -> dict[str, str]:
    """Gives every page something to show, and returns each assistant's newest candidate."""
    if SETTINGS not in (settings := (folder / "gradeloop.toml").read_text(encoding="utf-8")):
        project = Project(folder)
        add_a_judged_assistant(project, settings)
        add_what_people_leave(project)
        # As a night would, it leaves candidates.
        project("draft")
        # A new name and a new figure make a guard read the failing runs.
        text = project.ok("instructions", "show", EDITED).out + "Sign as Marlowe, within 37 words.\n"
        project.ok("propose", EDITED, project.write("edited.txt", text))
    # It also evaluates the alarms, as a night does.
    print(gradeloop(folder, "report").splitlines()[0])
    candidates = map(json.loads, gradeloop(folder, "candidates", "--json").splitlines())
    return {candidate["assistant"]: candidate["id"] for candidate in candidates}


@contextmanager
def signed_in(folder: Path) -> Iterator[httpx.Client]:
    words = [GRADELOOP, "serve", "--port", "0"]
    with subprocess.Popen(words, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            links = (re.search(r"(http://[^/\s]+)/\S+", line) for line in server.stderr or ())
            link = next(filter(None, links), None) or sys.exit("`serve` printed no link to sign in with.")
            with httpx.Client(base_url=link[1], timeout=600, trust_env=False) as client:
                client.get(link[0])
                yield client
        finally:
            server.terminate()


def filters() -> list[str]:
    """Returns queries for the list of runs: those that fit nearly all, a few, and none."""
    day = datetime.now(UTC).date() - timedelta(days=200)
    return [
        f"assistant={ASSISTANT}",
        "verdict=failed_rules,rejected_numbers,fail",
        "verdict=not_judged",
        "verdict=pass",
        "verdict=pending",
        "check=blank",
        "check=numbers",
        "version=v1",
        "tag=plan",
        "tag=plan=pro",
        "tag=account=a7",
        "tag=plan=none",
        "recipient=reader7@example.com",
        "recipient=reader",
        "recipient=reader7",
        "recipient=reader1999",
        "recipient=nobody",
        f"assistant={JUDGED}&recipient=reader",
        "feedback=any",
        "feedback=negative&check=blank",
        f"assistant={ASSISTANT}&feedback=negative",
        f"assistant={ASSISTANT}&fault=blank",
        "captured=no",
        "reason=no_judge",
        f"since={day}&until={day}",
        f"since={day - timedelta(days=100)}T12:00&until={day}T12:00&check=blank",
        "text=order",
        "text=no+message+says+this",
        # Each part of these fits many runs, and no run fits them all.
        "tag=plan=pro&tag=plan=free",
        "check=blank&verdict=not_judged",
        f"assistant={ASSISTANT}&version=v2&check=blank&verdict=not_judged&tag=plan=pro&text=order",
        "recipient=reader7&text=no+message+says+this",
        "text=no+message+says+this&tag=plan&verdict=not_judged",
    ]


def addresses(client: httpx.Client, candidates: dict[str, str]) -> list[str]:
    """Returns an address of every page, and more where the cost depends on the query."""

    def link(query: str, pattern: str) -> str:
        return unescape(re.findall(pattern, client.get(f"/runs?{query}").text)[0])

    drafted, edited, tried = (f"/candidates/{candidates[name]}" for name in (ASSISTANT, EDITED, JUDGED))
    busy, judged = f"/assistants/{ASSISTANT}", f"/assistants/{JUDGED}"
    day = datetime.now(UTC).date() - timedelta(days=200)
    old_failures, a_run = f"check=blank&until={day}", r'href="(/runs/[^"]+)"'
    old_run = link(old_failures, a_run)
    return [
        *("/", "/?days=90", "/?days=365", f"/?assistant={ASSISTANT}", f"/?assistant={ASSISTANT}&days=365"),
        *("/runs", *(f"/runs?{query}" for query in filters())),
        link(old_failures, r'rel="next" href="([^"]+)"'),
        old_run,
        # Its neighbours in the list are sought too, and here there are none.
        *(f"{old_run.partition('?')[0]}?among={query}" for query in ("recipient%3Dnobody", "text%3Dnothing")),
        *("/candidates", drafted, f"{drafted}?view=split", f"{drafted}/failures", edited),
        *(tried, f"{tried}/trial?runs=fixed", "/repairs", "/repairs/1"),
        *("/history", f"{busy}/history", f"{busy}/instructions", f"{busy}/compare?from=v1&to=v3"),
        *(f"{busy}/edit", f"{busy}/tuning", "/judge"),
        *(f"{assistant}/{name}" for assistant in (busy, judged) for name in ("judge", "label", "alignment")),
        *(SIGN_IN, f"/trend.csv?assistant={ASSISTANT}", "/runs.csv?recipient=reader7@example.com"),
    ]


def left_out(pages: list[str]) -> list[str]:
    """Returns the app's pages that none of the addresses opens."""
    paths = [page.partition("?")[0] for page in pages]
    routes = (route for router in PAGE_ROUTERS for route in router.routes if "GET" in route.methods)
    return [route.path for route in routes if not any(map(route.path_regex.match, paths))]


def milliseconds(client: httpx.Client, address: str) -> float:
    # Whoever is signed in is sent on from the page for signing in.
    with (
        httpx.Client(base_url=client.base_url, trust_env=False)
        if address == SIGN_IN
        else nullcontext(client) as visitor
    ):
        started = perf_counter()
        response = visitor.get(address)
    if response.status_code != 200:
        sys.exit(f"{address} answered {response.status_code}.")
    return 1000 * (perf_counter() - started)


def main(folder: Path, rounds: int) -> int:
    candidates = prepare(folder)
    with signed_in(folder) as client:
        pages = addresses(client, candidates)
        if missing := left_out(pages):
            sys.exit(f"No address opens {', '.join(missing)}. Add one to `addresses`.")
        # The pages take turns, so that a busy moment does not fall on one.
        first, *later = ([milliseconds(client, page) for page in pages] for _ in range(1 + rounds))
    print(f"{'first':>7}{'least':>7}{'median':>7}{'most':>7}  ms")
    slow = 0
    for page, opening, *times in zip(pages, first, *later, strict=True):
        slow += median(times) > LIMIT_MS
        print("".join(f"{time:7.0f}" for time in (opening, min(times), median(times), max(times))), "", page)
    print(f"{slow} of {len(pages)} pages have a median over {LIMIT_MS} ms.")
    return int(slow > 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="the project; it gains an assistant, candidates and feedback"
    )
    parser.add_argument("--rounds", type=int, default=9, help="after a first, which is shown apart")
    given = parser.parse_args()
    if not (given.folder / "gradeloop.toml").is_file() or given.rounds < 1:
        parser.error("name a folder that `store_speed.py --keep` has left, and one round at least")
    sys.exit(main(given.folder, given.rounds))
