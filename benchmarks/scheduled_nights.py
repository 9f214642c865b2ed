"""Lets `gradeloop schedule` fire twice, on the Prefect server that it starts itself, then stops it.

python benchmarks/scheduled_nights.py

The cron line is every minute, so it takes about three. New runs arrive between the two nights.
One run of the first leaves the harness broken, which a server on loopback must be told once.
"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from inboxes import Inbox
from nights import gradings_per_run
from prefects import descendants, ended_night, environment, eventually, is_alive, kill_with_children
from processes import started
from projects import SETTINGS, Project, run, varied
from scripted_model import ScriptedModel

RUNS_A_NIGHT = 20


def said(night):
    print(f"{night.start:%H:%M:%S} to {night.end:%H:%M:%S}, {night.outcome}: {night.counts}", flush=True)
    return night


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedModel() as judge,
        Inbox() as inbox,
        Inbox() as monitor,
    ):
        project, runs = Project(Path(folder)), varied(2 * RUNS_A_NIGHT)
        every_minute = '[schedule]\ncron = "* * * * *"'
        # The scripted judge passes everything, which would be told too.
        one_kind = '[notices]\nkinds = "harness_broken"'
        project.settings('sources = "*.jsonl"', SETTINGS, judge.section("judge"), every_minute, one_kind)
        runs[0] = run("uncaptured", None)
        project.runs_file(*runs[:RUNS_A_NIGHT], name="first.jsonl")
        own = environment(
            project.folder / "prefect",
            GRADELOOP_NOTICE_URLS=inbox.url,
            GRADELOOP_HEARTBEAT_URL=monitor.address,
        )
        schedule = started(project, "schedule", "--live", env=own, stdout=None, stderr=None)
        try:
            first = said(ended_night(project))
            project.runs_file(*runs[RUNS_A_NIGHT:], name="second.jsonl")
            second = said(ended_night(project, after=first.key))
            # The heartbeat is the last thing that a night does.
            eventually(lambda: len(monitor.requests) >= 2)
            children, asked = descendants(schedule.pid), time.perf_counter()
            schedule.terminate()
            status = schedule.wait()
            eventually(lambda: not any(map(is_alive, children)), seconds=60)
            print(f"{time.perf_counter() - asked:.1f} s after SIGTERM no process is left; status {status}.")
        finally:
            kill_with_children(schedule)
        nights = [(night.outcome, night.scheduled, night.counts.graded) for night in (first, second)]
        if nights != [("done", True, RUNS_A_NIGHT)] * 2 or gradings_per_run(project) != {1: len(runs)}:
            sys.exit(f"FAILED: {nights}")
        print(f"Two scheduled nights, and each of {len(runs)} runs has exactly one verdict.")
        if inbox.titles != ["gradeloop cannot see all that weekly sends"]:
            sys.exit(f"FAILED: the notices were {inbox.titles}")
        print(f'{len(monitor.requests)} heartbeats arrived, and one notice: "{inbox.titles[0]}".')


if __name__ == "__main__":
    main()
