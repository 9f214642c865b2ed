"""The nightly flow, through a real Prefect server."""

import socket
import sqlite3
from contextlib import closing
from importlib import import_module

import httpx
import pytest
import stamina
from projects import CLEAN, SETTINGS, failures, run

SOURCES = 'sources = "runs.jsonl"'
PRIVATE = "Quillfeather"


@pytest.fixture(scope="module", autouse=True)
def prefect_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # Prefect reads its settings on import, so the folder and gradeloop's defaults come first.
        patch.setenv("PREFECT_HOME", str(tmp_path_factory.mktemp("prefect")))
        import_module("gradeloop.flows")
        from prefect.settings import get_current_settings
        from prefect.testing.utilities import prefect_test_harness

        with prefect_test_harness(server_startup_timeout=300):
            yield get_current_settings()


def stored_by_prefect(settings):
    """Every row of Prefect's database, as SQL. The server writes it in the background."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all()
    EventsWorker.drain_all()
    path = settings.server.database.connection_url.get_secret_value().partition(":///")[2]
    with closing(sqlite3.connect(path)) as database:
        return list(database.iterdump())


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


def test_an_error_in_a_step_reads_as_it_does_without_prefect(project, judge):
    project.settings(SOURCES, SETTINGS, judge.section("judge"))
    project.runs_file(run("good"))
    project.write("judge.lock", "{damaged")

    night = project("nightly", "--live")

    assert night == project("grade", "--live")
    assert night.status == 2
    assert "judge.lock: is damaged" in night.err


def test_an_unreachable_prefect_server_is_named_with_the_mend(project):
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{never_listening.getsockname()[1]}/api"
        with temporary_settings({PREFECT_API_URL: url}):
            night = project("nightly")

    assert night.status == 2
    assert url in night.err
    assert "Check PREFECT_API_URL" in night.err
    assert "Traceback" not in night.err


def test_the_server_has_analytics_off(prefect_settings):
    served = httpx.get(f"{prefect_settings.api.url}/admin/settings").json()
    assert served["server"]["analytics_enabled"] is False


def test_prefect_stores_no_message_text_even_when_an_error_quotes_it(project, prefect_settings):
    project.settings(SOURCES, SETTINGS)
    project.runs_file(run("good", f"Hi {PRIVATE}. {CLEAN}"))
    project.ok("nightly")
    with closing(sqlite3.connect(next(project.folder.glob(".gradeloop/*.db")))) as store:
        store.execute(f"CREATE TRIGGER broken BEFORE INSERT ON runs BEGIN SELECT * FROM {PRIVATE}; END")
    project.runs_file(run("later", f"Dear {PRIVATE}. {CLEAN}"))

    assert PRIVATE in project("nightly").err

    for attempt in stamina.retry_context(on=AssertionError, attempts=None, timeout=60, wait_max=0.5):
        with attempt:
            stored = stored_by_prefect(prefect_settings)
            tables = {row.split('"')[1] for row in stored if "import failed with InputError" in row}
            assert tables >= {"flow_run_state", "task_run_state", "log", "events"}
    assert [row for row in stored if PRIVATE in row] == []
