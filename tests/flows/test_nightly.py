"""The nightly flow, through a real Prefect server."""

import socket
import sqlite3
from contextlib import closing
from itertools import count
from threading import Event

import httpx
import pytest
import tenacity
from nights import gradings_per_run
from prefects import last_night_of
from projects import CLEAN, SETTINGS, failures, run, varied
from scripted_model import disapproves, error

from gradeloop.core.errors import StoreBusyError
from gradeloop.grading import grader
from gradeloop.store.db.engine import open_store
from gradeloop.store.operations.nights import mark_killed, nights_turn

SOURCES = 'sources = "runs.jsonl"'
PRIVATE = "Quillfeather"

pytestmark = pytest.mark.usefixtures("prefect")


def stored_by_prefect(server):
    """Every row of Prefect's database, as SQL. The server writes it in the background."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all()
    EventsWorker.drain_all()
    with closing(sqlite3.connect(server.home / "prefect.db")) as database:
        return list(database.iterdump())


@pytest.mark.both_stores
def test_a_live_night_imports_grades_drafts_and_reports_and_promotes_nothing(project, judge):
    project.settings(SOURCES, SETTINGS, judge.section("judge"))
    project.set_instructions()
    before = project.active()
    project.runs_file(run("good"), *failures(3))

    night = project.ok("nightly", "--live")

    assert night.out.startswith("weekly: 4 recorded, 4 captured, 4 checked, 1 judged")
    assert project.results()["good"]["verdict"] == "pass"
    assert [candidate["status"] for candidate in project.candidates()] == ["pending"]
    assert project.active() == before
    record = last_night_of(project)
    assert (record.outcome, record.live, record.scheduled) == ("done", True, False)
    assert (record.counts.imported, record.counts.graded, record.counts.candidates) == (4, 4, 1)
    assert record.counts.calls == len(judge.requests)

    asked = len(judge.requests)
    project.ok("nightly", "--live")
    assert (len(judge.requests), len(project.candidates())) == (asked, 1)


def test_a_bad_line_is_named_and_the_rest_of_the_night_is_done(project):
    project.settings(SOURCES, SETTINGS)
    project.write("runs.jsonl", (project.folder / project.runs_file(run("good"))).read_text() + "{oops\n")

    night = project("nightly")

    assert night.status == 2
    assert "runs.jsonl:2:" in night.err
    assert night.out.startswith("weekly: 1 recorded, 1 captured, 1 checked")
    assert last_night_of(project).outcome == "incomplete"


def test_an_error_in_a_step_reads_as_it_does_without_prefect(project, judge):
    project.settings(SOURCES, SETTINGS, judge.section("judge"))
    project.runs_file(run("good"))
    project.write("judge.lock", "{damaged")

    night = project("nightly", "--live")

    assert night.status == 2
    assert night.err.count(project("grade", "--live").err) == night.err.count("judge.lock: is damaged") == 1
    assert "Traceback" not in night.err


def test_an_unreachable_prefect_server_is_named_with_the_mend(project):
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{never_listening.getsockname()[1]}/api"
        with temporary_settings({PREFECT_API_URL: url.replace("//", f"//me:{PRIVATE}@")}):
            night = project("nightly")

    assert night.status == 2
    assert (url in night.err, PRIVATE in night.err) == (True, False)
    assert "Check PREFECT_API_URL" in night.err
    assert "Traceback" not in night.err


def test_the_server_has_analytics_off(prefect):
    served = httpx.get(f"{prefect.url}/admin/settings").json()
    assert served["server"]["analytics_enabled"] is False


@pytest.mark.only_on("sqlite")
def test_prefect_stores_no_message_text_even_when_an_error_quotes_it(project, prefect):
    project.settings(SOURCES, SETTINGS)
    project.runs_file(run("good", f"Hi {PRIVATE}. {CLEAN}"))
    project.ok("nightly")
    with closing(sqlite3.connect(next(project.folder.glob(".gradeloop/*.db")))) as store:
        store.execute(f"CREATE TRIGGER broken BEFORE INSERT ON runs BEGIN SELECT * FROM {PRIVATE}; END")
    project.runs_file(run("later", f"Dear {PRIVATE}. {CLEAN}"))

    assert PRIVATE in project("nightly").err

    for attempt in tenacity.Retrying(
        stop=tenacity.stop_after_delay(60), wait=tenacity.wait_fixed(0.5), reraise=True
    ):
        with attempt:
            stored = stored_by_prefect(prefect)
            tables = {row.split('"')[1] for row in stored if "import failed with StoreError" in row}
            assert tables >= {"flow_run_state", "task_run_state", "log", "events"}
    assert [row for row in stored if PRIVATE in row] == []


def test_a_step_that_crashes_does_not_lose_the_others(project, prefect, monkeypatch):
    def crash(*_, **__):
        raise KeyError("a fault of the drafter")

    monkeypatch.setattr("gradeloop.flows.nightly.draft_all", crash)
    project.settings(SOURCES, SETTINGS)
    project.runs_file(run("good"))

    night = project("nightly")

    assert (night.status, "a fault of the drafter" in night.err) == (1, True)
    assert night.out.startswith("weekly: 1 recorded, 1 captured, 1 checked")
    record = last_night_of(project)
    assert (record.outcome, record.troubles) == ("failed", ("the step draft failed with KeyError",))
    assert prefect.flow_run(record.id)["state_type"] == "FAILED"
    assert "the step draft failed" in project("doctor").out


@pytest.mark.parametrize(("busy_batches", "outcome", "graded"), [({2}, "done", 5), ({2, 4, 6}, "failed", 3)])
def test_prefect_tries_a_step_again_while_the_store_is_busy(
    project, monkeypatch, busy_batches, outcome, graded
):
    store_batch, batches = grader.with_duplicates, count(1)

    def busy_at_times(*arguments):
        if next(batches) in busy_batches:
            raise StoreBusyError("The store is busy.")
        return store_batch(*arguments)

    monkeypatch.setattr("gradeloop.flows.tasks.SECONDS_BEFORE_RETRIES", [0, 0])
    monkeypatch.setattr(grader, "RUNS_PER_TRANSACTION", 3)
    monkeypatch.setattr(grader, "with_duplicates", busy_at_times)
    project.ok("import", project.runs_file(*varied(5)))

    project("nightly")

    record = last_night_of(project)
    assert record.outcome == outcome
    assert record.counts.graded == graded
    assert gradings_per_run(project)[1] == graded


@pytest.mark.parametrize(("delay", "error", "tries"), [(1000, "StoreBusyError", 1), (0, "OutOfTimeError", 2)])
def test_a_retry_has_only_the_time_that_is_left(project, monkeypatch, delay, error, tries):
    from prefect.context import TaskRunContext

    time_outs = []

    def busy_and_then_endless(night):
        time_outs.append(TaskRunContext.get().task.timeout_seconds)
        if len(time_outs) == 1:
            monkeypatch.setattr("gradeloop.flows.tasks._seconds_until", lambda deadline: 0.1)
            raise StoreBusyError("The store is busy.")
        assert time_outs[1] < 1
        Event().wait()

    monkeypatch.setattr("gradeloop.flows.tasks.SECONDS_BEFORE_RETRIES", [delay])
    monkeypatch.setattr("gradeloop.flows.nightly.grade", busy_and_then_endless)

    project("nightly")

    assert last_night_of(project).troubles[0] == f"the step grade failed with {error}"
    assert len(time_outs) == tries


def test_prefect_stops_a_night_at_its_limit(project, prefect):
    project.write("rules.py", "import re\ndef endless(text):\n    return re.match('(a+)+b', 'a' * 99)")
    rule = '[assistants.weekly.rules.endless]\nfunction = "rules.py:endless"'
    project.settings(SETTINGS, rule, "[schedule]\nmax_hours = 0.001")
    project.ok("import", project.runs_file(run("good")))

    night = project("nightly")

    assert night.status == 1
    assert "schedule.max_hours" in night.err
    assert "Traceback" not in night.err
    (trouble,) = last_night_of(project).troubles
    assert trouble.endswith("failed with OutOfTimeError")


@pytest.mark.parametrize(
    ("script", "budget", "flags", "outcome", "status"),
    [
        (lambda _: error(503), "", [], "incomplete", 0),
        (lambda _: error(401), "", [], "incomplete", 0),
        (lambda _: error(503), "", ["--strict"], "incomplete", 1),
        (disapproves, "calls = 19", ["--strict"], "done", 0),
    ],
)
def test_a_judge_that_cannot_be_used_changes_the_exit_status_only_when_strict(
    project, model, script, budget, flags, outcome, status
):
    model.script = script
    project.settings(SOURCES, SETTINGS, model.section("judge"), "[budget]", budget)
    project.runs_file(*varied(3))

    night = project("nightly", "--live", *flags)

    record = last_night_of(project)
    assert (night.status, record.outcome, record.counts.not_judged >= 2) == (status, outcome, True)
    assert ("the judge could not be used" in night.err) is (outcome == "incomplete")


def test_a_moving_alias_is_refused_as_grade_refuses_it(project, model):
    project.settings(SOURCES, SETTINGS, model.section("judge", model="judge-latest"))
    project.runs_file(run("good"))
    assert [project(command, "--live").status for command in ("nightly", "grade")] == [1, 1]


def test_a_night_whose_turn_another_has_taken_starts_no_further_step(project, monkeypatch):
    def lose_the_turn(night):
        with night.store.writing() as session:
            mark_killed(session)

    monkeypatch.setattr("gradeloop.flows.nightly.grade", lose_the_turn)
    project.set_instructions()
    project.grade(*failures(3))

    night = project("nightly")

    assert (night.status, "is over" in night.err, project.candidates()) == (1, True, [])


def test_a_night_does_nothing_while_another_has_the_turn(project):
    project.settings(SOURCES, SETTINGS)
    project.runs_file(run("good"))

    with open_store(project.folder) as store, nights_turn(store):
        night = project("nightly")

    assert (night.status, night.err) == (1, "Another night is still running, so this one did nothing.\n")
    assert (project.results(), last_night_of(project)) == ({}, None)


def test_the_report_is_an_artifact_with_counts_and_nothing_that_was_recorded(project, prefect):
    project.settings(SOURCES, SETTINGS)
    unlisted = [{"tool": f"send_sms_to_{PRIVATE}", "arguments": {"to": "+15550100", "text": CLEAN}}]
    project.runs_file(
        run("blank", f"Hi [name], {PRIVATE} called."),
        run("stranger", assistant=PRIVATE),
        run("unlisted", calls=unlisted),
    )

    assert PRIVATE in project.ok("nightly").out

    of_the_night = {"artifacts": {"flow_run_id": {"any_": [last_night_of(project).id]}}}
    (artifact,) = prefect.post("/artifacts/filter", of_the_night)
    assert "## weekly\n\n- 2 recorded, 1 captured, 1 checked, 0 judged" in artifact["data"]
    assert "1 blank" in artifact["data"]
    assert "that the settings do not name: 1 run" in artifact["data"]
    assert PRIVATE not in str(artifact)
