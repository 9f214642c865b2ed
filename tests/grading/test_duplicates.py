"""The same message to one recipient from two runs."""

from datetime import UTC, datetime, timedelta

import projects
import pytest
from projects import CLEAN, run
from sqlmodel import select

from gradeloop.store.db.engine import open_store
from gradeloop.store.runs import copies
from gradeloop.store.runs.facets import SENT
from gradeloop.store.tables import FacetRow

pytestmark = pytest.mark.both_stores

SETTINGS = projects.SETTINGS.replace("duplicate_minutes = 0\n", "")
START = datetime.now(UTC) - timedelta(days=2)


@pytest.fixture(autouse=True)
def _default_window(project):
    project.settings(SETTINGS)


def sent(id, minute, body=CLEAN, call=None, input="Write the review.", **arguments):
    arguments = {"to": "ana@example.com", "body": body} | arguments
    calls = [{"tool": "send_email", "arguments": arguments, **(call or {})}]
    return run(id, calls=calls, input=input, started_at=(START + timedelta(minutes=minute)).isoformat())


def duplicates(results):
    return {id for id, row in results.items() if "duplicate" in [found["check"] for found in row["findings"]]}


def with_setting(line):
    return SETTINGS.replace("[assistants.weekly]\n", f"[assistants.weekly]\n{line}\n")


def test_the_later_of_two_runs_fails(project):
    results = project.grade(sent("second", 2, CLEAN.upper(), to="Ana <ANA@example.com>"), sent("first", 0))
    assert results["first"]["verdict"] == "not_judged"
    assert results["second"]["verdict"] == "failed_rules"
    assert duplicates(results) == {"second"}


@pytest.mark.parametrize("order", [("first", "second"), ("second", "first")])
def test_runs_that_are_graded_apart_are_compared_in_either_order(project, order):
    for id in order:
        results = project.grade(sent(id, 0 if id == "first" else 9))
    assert duplicates(results) == {"second"}


def test_of_runs_with_one_time_the_first_imported_is_the_original(project):
    project.grade(sent("a", 0))
    assert duplicates(project.grade(sent("b", 0), sent("c", 0))) == {"b", "c"}


@pytest.mark.parametrize(
    "second",
    [
        sent("second", 10),
        sent("second", 1, to="bo@example.com"),
        sent("second", 1, f"{CLEAN} Thanks."),
        sent("second", 1, subject="Another week"),
        sent("second", 1, attachment="week-2.pdf"),
        sent("second", 1, call={"blocked": True}),
        sent("second", 1) | {"assistant": "other"},
    ],
    ids=["later", "recipient", "text", "subject", "attachment", "blocked", "assistant"],
)
def test_a_send_that_differs_is_no_duplicate(project, second):
    project.settings(SETTINGS, SETTINGS.replace("weekly", "other"))
    project.grade(sent("first", 0))
    assert duplicates(project.grade(second)) == set()


def test_a_retry_of_a_run_whose_send_failed_is_no_duplicate(project):
    assert duplicates(project.grade(sent("first", 0, call={"error": "timeout"}), sent("second", 1))) == set()


def test_two_questions_may_get_one_short_answer(project):
    thanks = [
        sent(id, 0, "You're welcome!", input=said)
        for id, said in zip("abc", ["Ta", "Thanks", "Thanks"], strict=True)
    ]
    assert duplicates(project.grade(*thanks)) == {"c"}


def test_runs_with_no_time_are_not_compared(project):
    assert duplicates(project.grade(run("a"), run("b"), sent("c", 2 * 24 * 60))) == set()


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("duplicate_minutes = 61", {"near", "far"}),
        ("duplicate_minutes = 0", set()),
        ('checks = { duplicate = "off" }', set()),
        ('rules.duplicate = { pattern = "ditto" }', set()),
    ],
)
def test_changed_settings_apply_to_recent_runs(project, line, found):
    assert duplicates(project.grade(sent("first", 0), sent("near", 1), sent("far", 61))) == {"near"}
    project.settings(with_setting(line))
    assert duplicates(project.grade()) == found


def test_at_warn_it_decides_nothing(project):
    project.settings(with_setting('checks = { duplicate = "warn" }'))
    results = project.grade(sent("first", 0), sent("second", 1))
    assert duplicates(results) == {"second"}
    assert results["second"]["verdict"] == "not_judged"


def test_a_judges_pass_gives_way_and_comes_back_with_a_false_alarm(project, judge):
    project.settings(SETTINGS, judge.section("judge"))
    assert project.grade(sent("second", 1), live=True)["second"]["verdict"] == "pass"
    assert project.grade(sent("first", 0), live=True)["second"]["verdict"] == "failed_rules"
    project.ok("false-alarm", "second")
    assert project.grade(live=True)["second"]["verdict"] == "pass"


def test_masked_runs_are_compared_by_their_pseudonyms(project):
    project.settings(SETTINGS, '[privacy]\nmask = ["emails"]')
    project.grade(sent("first", 0), sent("other", 1, to="bo@example.com"))
    assert duplicates(project.grade(sent("second", 2))) == {"second"}
    assert b"ana@example.com" not in project.stored_bytes()


def test_an_erased_run_keeps_no_fingerprint_and_is_not_compared(project):
    project.grade(sent("first", 0, to=["ana@example.com", "bo@example.com"]))
    project.ok("forget", "ana@example.com", "--yes")
    with open_store(project.folder) as store, store.reading() as session:
        assert session.exec(select(FacetRow).where(FacetRow.name == SENT)).all() == []
    assert duplicates(project.grade(sent("second", 1, to="bo@example.com"))) == set()


def test_a_duplicate_that_new_settings_find_is_graded_under_them_in_one_pass(project, monkeypatch):
    project.grade(sent("first", 0), sent("far", 30))
    project.settings(with_setting("duplicate_minutes = 61"))
    monkeypatch.setattr("gradeloop.grading.grader.RUNS_PER_TRANSACTION", 1)
    assert project.ok("grade").out == "Graded 2 runs: 1 failed_rules, 1 not_judged.\n"
    assert project.ok("grade").out == "Nothing is pending.\n"


def test_many_copies_of_one_message_do_not_hide_another(project, monkeypatch):
    monkeypatch.setattr(copies, "_ROWS_A_SEARCH", 2)
    monkeypatch.setattr(copies, "_KNOWN", copies._KNOWN.limit(2))
    people = ["ana@example.com", "bo@example.com"]
    project.grade(*(sent(f"{to}-{minute}", minute, to=to) for to in people for minute in range(3)))
    assert duplicates(project.grade(*(sent(to, 5, to=to) for to in people))) >= set(people)


def test_the_same_message_on_other_days_is_not_looked_at(project):
    project.grade(*(sent(f"day-{day}", -day * 24 * 60) for day in (1, 2)))
    with open_store(project.folder) as store, store.reading() as session:
        fingerprints = set(session.exec(select(FacetRow.value).where(FacetRow.name == SENT)))
        today = [copies.Sending(START, 99)]
        assert copies.sent_by_others(session, fingerprints, today, timedelta(minutes=10)) == set()
        assert copies.sent_by_others(session, fingerprints, today, timedelta(days=1)) == fingerprints
