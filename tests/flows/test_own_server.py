"""`schedule` and `nightly` in processes of their own, each with the Prefect server that it starts."""

import os
import signal
import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from prefects import descendants, ended_night, environment, eventually, is_alive, kill_with_children
from processes import ended, started
from projects import SETTINGS, run, varied

from gradeloop.store.database import open_store
from gradeloop.store.nights import start_night

pytestmark = pytest.mark.only_on("sqlite")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """One for all, since only the first start has to make Prefect's database."""
    return tmp_path_factory.mktemp("prefect")


@contextmanager
def running(project, home, *words):
    with started(project, *words, env=environment(home), start_new_session=True) as process:
        try:
            yield process
        finally:
            kill_with_children(process)


def line_with(words, process):
    return next((line for line in process.stdout if words in line), None) or pytest.fail(
        process.stderr.read()
    )


def test_the_server_does_not_outlive_a_schedule_that_is_killed(project, home):
    with running(project, home, "schedule") as schedule:
        assert '03:00 UTC ("0 3 * * *" in UTC)' in line_with("The next night is at", schedule)
        (server,) = descendants(schedule.pid)
        schedule.kill()
        eventually(lambda: not is_alive(server), seconds=30)


def test_a_schedule_makes_up_for_missed_nights_with_one_and_stops_its_server_on_sigterm(project, home):
    project.settings('sources = "runs.jsonl"', SETTINGS)
    project.runs_file(run("good"))
    with open_store(project.folder) as store, store.writing() as session:
        long_ago = datetime.now(UTC) - timedelta(days=5)
        earlier = start_night(session, "0" * 32, long_ago, live=False, scheduled=True)

    with running(project, home, "schedule") as schedule:
        line_with("one starts now", schedule)
        night = ended_night(project, after=earlier.key)
        children = descendants(schedule.pid)
        schedule.terminate()
        outcome = ended(schedule)

    assert (night.outcome, night.scheduled, night.counts.graded) == ("done", True, 1)
    assert (outcome.status, "Traceback" in outcome.err) == (0, False), outcome.err
    assert children
    eventually(lambda: not any(map(is_alive, children)), seconds=30)


def test_ctrl_c_stops_a_night_and_its_server_and_is_recorded(project, home, model, gate):
    project.settings('sources = "runs.jsonl"', SETTINGS, model.section("judge"))
    project.runs_file(*varied(3))

    with running(project, home, "nightly", "--live") as nightly:
        eventually(lambda: gate.held)
        (server,) = descendants(nightly.pid)
        refused = project("nightly")
        os.killpg(nightly.pid, signal.SIGINT)
        outcome = ended(nightly)

    assert (refused.status, "is still running" in refused.err) == (1, True)
    assert (outcome.status, outcome.err.splitlines()[1:]) == (130, ["Stopped. What was finished is stored."])
    assert (ended_night(project).outcome, is_alive(server)) == ("stopped", False)


@pytest.mark.parametrize("spoilt_from", [0, 8192])
def test_a_damaged_prefect_database_is_named_with_the_mend(project, tmp_path, spoilt_from):
    path = tmp_path / "prefect" / "prefect.db"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE log (line)")
        database.executemany("INSERT INTO log VALUES (?)", [("line " * 100,)] * 100)
    with path.open("r+b") as file:
        file.seek(spoilt_from)
        file.write(b"damage" * 1000)

    outcome = ended(started(project, "nightly", env=environment(path.parent)))

    assert (outcome.status, "Traceback" in outcome.err) == (2, False)
    assert f"{path}: Prefect's own database is damaged" in outcome.err
