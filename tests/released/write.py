"""Keeps a store of made-up data as this release writes it, with a row in every table.

Run it once for each release, after setting its version:

    PYTHONPATH=tests/support python tests/released/write.py
"""

import os
import tomllib
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from inboxes import Inbox
from loops import BOB, go_round, sent
from projects import days_ago, failures, name_for, run
from released import ROOT, STORE, rows_of, writing
from scripted_model import error

from gradeloop.grading.grader import Grader
from gradeloop.nights import lifecycle
from gradeloop.notices.send import send_night_notices
from gradeloop.reporting.report import build_report
from gradeloop.settings.load import load_settings
from gradeloop.store.db.engine import open_store
from gradeloop.store.instructions.trial_requests import TrialRequest, put_request
from gradeloop.store.operations.access import add_sign_in
from gradeloop.store.operations.nights import NightOutcome

MASKING = "[privacy]\npatterns = ['MRN-\\d+']"


def change_versions(project):
    """v2 is promoted and rolled back, and v3 is active."""
    first = project.active()
    project.ok("reject", "c4", "--reason", "Too vague.", "--yes")
    project.ok("promote", "c5", "--reason", "Names in full.", "--yes")
    project.ok("rollback", "weekly", "--from", "v2", "--reason", "Too stiff.")
    project.ok("instructions", "adopt", "weekly", project.write("new.txt", f"{first}Sé breve.\r\n"), "--yes")


def erase_a_run(project):
    project.grade(sent("gone", "cy@example.net", "Call the desk today.", started_at=days_ago(2)), live=True)
    project.ok("forget", "cy@example.net", "--yes")


def import_a_drop(project):
    steady = [
        run(f"s{n}", f"Call the {name_for(n % 3)} desk today.", started_at=days_ago(30 - n / 4))
        for n in range(60)
    ]
    masked = sent("masked", BOB, "Your file MRN-20417 is ready 😀. Do call.", started_at=days_ago(1))
    named = sent("about MRN-20418", BOB, "Your file is ready. Do call.", started_at=days_ago(1))
    project.ok("import", project.runs_file(*steady, masked, named, *failures(8)))


def have_a_night(project):
    """With one destination that takes its notices and one that is down."""
    settings = load_settings(project.folder / "gradeloop.toml")
    with (
        open_store(project.folder) as store,
        lifecycle.claim_night(store, "a night", live=True) as (night, _),
    ):
        with Grader(settings, store, live=True) as grader:
            grader.grade(grader.pending())
        report = build_report(settings, store)
        night = replace(night, end=datetime.now(UTC), outcome=NightOutcome.DONE)
        with Inbox() as up, Inbox() as down:
            down.status = 500
            os.environ["GRADELOOP_NOTICE_URLS"] = f"{up.url} {down.url}"
            # A notice names its project's folder, which must not be one of this machine.
            os.environ["GRADELOOP_DATABASE_URL"] = f"sqlite:///{project.folder / STORE}"
            elsewhere = settings.model_copy(update={"path": Path("/srv/quality/gradeloop.toml")})
            send_night_notices(elsewhere, night, report, print)
            del os.environ["GRADELOOP_NOTICE_URLS"], os.environ["GRADELOOP_DATABASE_URL"]
        lifecycle.close(store, night)


def kill_a_night(project):
    with open_store(project.folder) as store, lifecycle.claim_night(store, "a killed night", live=True):
        pass


def leave_a_question_open(project, model):
    model.script = lambda _: error(400, "Not today.")
    project("draft", "--live")


def ask_for_a_trial(project):
    assert project.propose(f"{project.active()}Be kind.\r\n").status == 0
    number = max(int(candidate["id"].removeprefix("c")) for candidate in project.candidates())
    with open_store(project.folder) as store, store.writing() as session:
        put_request(session, number, TrialRequest("Ana Ruiz", datetime.now(UTC)))


def align_the_judge(project):
    """The judge passes everything, so word counts decide."""
    rows = [
        {"message": f"{'Call' if n % 2 else 'We admire'} the {name_for(n)} desk today.", "label": n % 2}
        for n in range(60)
    ]
    project.ok("label", "weekly", "--from", project.runs_file(*rows, name="labels.jsonl"))
    project.ok("judge", "align", "weekly", "--live", "--quick", "--yes")


def let_people_in(project):
    project.ok("token", "create", "laptop", "--assistant", "weekly")
    secret = project.ok("token", "create", "Ana Ruiz", "--role", "reviewer").out.strip()
    with open_store(project.folder) as store, store.writing() as session:
        add_sign_in(session, "Ana Ruiz", secret, datetime.now(UTC))


if __name__ == "__main__":
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    with writing(version) as (project, model, more):
        go_round(project, model, MASKING)
        change_versions(project)
        erase_a_run(project)
        align_the_judge(project)
        import_a_drop(project)
        have_a_night(project)
        kill_a_night(project)
        ask_for_a_trial(project)
        leave_a_question_open(project, model)
        let_people_in(project)
        empty = [table for table, rows in rows_of(project).items() if not rows]
        assert not empty, f"Give these tables a row: {empty}"
        more["export.jsonl"] = project.ok("export").out.encode()
