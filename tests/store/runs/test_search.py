import re
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from projects import CLEAN, INSTRUCTIONS, name_for, run, varied
from sqlalchemy import event

from gradeloop.grading.grader import Grader
from gradeloop.grading.labels import random_queue
from gradeloop.records.results import Verdict
from gradeloop.reporting.report import build_report
from gradeloop.settings.load import load_settings
from gradeloop.store.db.engine import open_store
from gradeloop.store.runs import search
from gradeloop.store.runs.search import Addressee, RunFilter, Tag, count_runs, matching_runs, page_of_runs

START = datetime(2026, 3, 1, tzinfo=UTC)
TIMES = st.none() | st.integers(0, 40).map(lambda hours: START + timedelta(hours=hours))
FILTERS = st.builds(
    RunFilter,
    assistant=st.sampled_from([None, "weekly", "stranger"]),
    verdicts=st.sampled_from([(), (), (None,), (Verdict.FAILED_RULES, Verdict.NOT_JUDGED)]),
    check=st.sampled_from([None, None, "blank"]),
    version=st.sampled_from([None, 1]),
    tags=st.sampled_from([(), (Tag("team"),), (Tag("team", ("a", "b")),), (Tag("team", ("b",)), Tag("n"))]),
    recipient=st.sampled_from([(), (), ("p1@example.com", "p2@example.com")]),
    addressee=st.sampled_from(
        [None, None, Addressee(("p1@example.com",)), Addressee(("p2",), ("p2", "com"))]
    ),
    fault=st.sampled_from([None, None, "blank"]),
    since=TIMES,
    until=TIMES,
    text=st.sampled_from([None, None, "HI  [name"]),
)


def numbered(n):
    call = {"to": f"P{n % 4}@example.com", "body": CLEAN if n % 3 else "Hi [name], call us."}
    return run(
        f"r{n}",
        calls=[{"tool": "send_email", "arguments": call}],
        assistant="weekly" if n % 7 else "stranger",
        started_at=(START + timedelta(hours=n * 11 % 40)).isoformat(),
        tags={"n": n} | ({"team": ["a", "b"][: n % 5]} if n % 2 else {}),
    )


def pages(session, wanted, limit, **options):
    found = [page_of_runs(session, wanted, None, limit, **options)]
    while found[-1].next:
        found.append(page_of_runs(session, wanted, found[-1].next, limit, **options))
    return found


def test_the_pages_hold_each_run_that_fits_once_and_the_newest_first(project, monkeypatch):
    monkeypatch.setattr(search, "_STRETCH_OF_NAMES", 110)
    monkeypatch.setattr(search, "_LONG", 60)
    project.set_instructions()
    project.grade(*map(numbered, range(230)))
    project.ok("import", project.runs_file(*map(numbered, range(230, 250))))

    @settings(max_examples=40)
    @given(FILTERS, st.sampled_from([7, 50]), st.sampled_from([0, 60]))
    def check(wanted, limit, seconds):
        expected = sorted(((one.started_at, one.key) for one in matching_runs(session, wanted)), reverse=True)
        paged = pages(session, wanted, limit, seconds=seconds)
        assert [(one.started_at, one.key) for page in paged for one in page.runs] == expected
        assert all(len(page.runs) == limit or page.looked_back_to for page in paged[:-1])
        backwards = pages(session, wanted, limit, seconds=seconds, towards_newer=True)
        assert [(stored.started_at, stored.key) for page in backwards for stored in page.runs] == expected[
            ::-1
        ]
        counted = count_runs(session, wanted, seconds=seconds)
        assert counted.runs == len(expected) if counted.is_exact else counted.runs <= len(expected)

    with open_store(project.folder) as store, store.reading() as session:
        check()


def test_a_search_that_runs_out_of_time_says_how_far_it_looked_and_goes_on(project):
    project.grade(
        *(one | {"started_at": str(START + timedelta(hours=n))} for n, one in enumerate(varied(150)))
    )
    with open_store(project.folder) as store, store.reading() as session:
        first, second = pages(session, RunFilter(text=f"the {name_for(3)} desk"), 50, seconds=0)
    assert (first.runs, first.looked_back_to) == ([], START + timedelta(hours=50))
    assert ([one.run.id for one in second.runs], second.looked_back_to) == (["r3"], None)


def test_a_rare_value_is_found_at_once_however_old_it_is(project):
    project.grade(*map(numbered, range(250)))
    wanted = RunFilter("weekly", tags=(Tag("n"), Tag("n", ("40",))))
    with open_store(project.folder) as store, store.reading() as session:
        [page] = pages(session, wanted, 50, seconds=0)
    assert [one.run.id for one in page.runs] == ["r40"]


@pytest.mark.only_on("sqlite")
def test_no_query_of_a_night_or_a_page_reads_a_whole_table_of_runs(project, judge):
    project.set_instructions()
    project.grade(*map(numbered, range(1, 4)), live=True)
    project.propose(INSTRUCTIONS + "Be brief.\n")
    project.ok("promote", "c1", "--yes")
    project.ok("import", project.runs_file(numbered(4)))
    set_up, plans = load_settings(project.folder / "gradeloop.toml"), {}

    def explain(_connection, cursor, statement, parameters, _context, many):
        if not many and re.match("SELECT|UPDATE|DELETE", statement):
            steps = cursor.connection.execute(f"EXPLAIN QUERY PLAN {statement}", parameters)
            plans[statement] = [step[-1] for step in steps]

    with open_store(project.folder) as store:
        event.listen(store.engine, "before_cursor_execute", explain)
        with Grader(set_up, store, live=False) as grader:
            grader.pending(as_if_live=True)
            grader.grade(grader.pending())
        build_report(set_up, store, RunFilter(since=START + timedelta(hours=1)))
        next(random_queue(store, "weekly", set_up.assistants["weekly"]))
        with store.reading() as session:
            page_of_runs(session, RunFilter(None, (Verdict.FAIL,), "blank", 1, (Tag("n"),), ("a",), START), 2)

    # An assistant or a name alone narrows nothing, unless the index gives the order and a limit ends it.
    whole = re.compile(r"^SCAN (runs|facets|gradings|exchanges|run_contents)|(runs|facets)_by\w+ \(\w+=\?\)")
    assert len(plans) > 20
    assert {
        statement: steps
        for statement, steps in plans.items()
        if (
            any(map(whole.search, steps))
            and not re.search(r"LIMIT|max\(|reason IN|verdict IS NULL", statement)
        )
        or (
            any("TEMP B-TREE FOR ORDER" in step for step in steps)
            and "LIMIT" in statement
            and "FROM runs" in statement
        )
    } == {}
