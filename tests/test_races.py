"""Several processes, or threads with a store each, do the same thing at the same moment."""

import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from threading import Barrier

import pytest
from processes import at_once
from projects import INSTRUCTIONS, failures, run, varied
from scripted_model import approves
from sqlalchemy import func
from sqlmodel import select

from gradeloop.core.errors import RefusalError
from gradeloop.core.labels import Label, Specimen
from gradeloop.store.database import open_store
from gradeloop.store.labels import put_label
from gradeloop.store.masking import masking_key
from gradeloop.store.tables import GradingRow
from gradeloop.store.tokens import Role, add_token
from gradeloop.store.versions import changes

RIVALS = 4


def rivals(project, act):
    """What `act(store)` gives or refuses with, in each of several threads."""
    together = Barrier(RIVALS, timeout=60)

    def rival(_):
        with open_store(project.folder) as store:
            together.wait()
            try:
                return act(store)
            except RefusalError as refusal:
                return str(refusal)

    with ThreadPoolExecutor(RIVALS) as pool:
        return list(pool.map(rival, range(RIVALS)))


def slowly(write):
    """Leaves the others time to read before this one commits."""

    def act(store):
        with store.writing() as session:
            outcome = write(session)
            time.sleep(0.05)
        return outcome

    return act


def trail(project):
    with open_store(project.folder) as store, store.reading() as session:
        return [(one.before, one.after, one.by) for one in changes(session, "weekly")]


@pytest.fixture
def no_tables(request, store_url, monkeypatch):
    if store_url:
        monkeypatch.setenv("GRADELOOP_DATABASE_URL", request.getfixturevalue("postgres").empty_database())


@pytest.mark.usefixtures("no_tables")
def test_imports_into_an_empty_store_make_its_tables_and_each_run_once(project):
    runs = [run(f"r{n}", tools=[f"tool{n % 7}"]) for n in range(600)]
    files = project.runs_file(*runs), project.runs_file(*reversed(runs), name="reversed.jsonl")

    outcomes = at_once(project, *(["import", file] for file in (*files, files[0])))

    assert [(outcome.status, outcome.err) for outcome in outcomes] == [(0, "")] * 3
    assert sum(int(outcome.out.split()[1]) for outcome in outcomes) == 600
    assert len(project.ok("runs", "--json").rows) == 600


def test_two_first_gradings_pin_once_and_pay_once_for_each_message(project, judge):
    judge.script = lambda request: time.sleep(0.02) or approves(request)
    project.ok("import", project.runs_file(*varied(40)))

    outcomes = at_once(project, ["grade", "--live"], ["grade", "--live"])

    assert [outcome.status for outcome in outcomes] == [0, 0]
    asked = Counter(request.message for request in judge.requests if "Call the z" in request.message)
    assert list(asked.values()) == [1] * 40
    assert {row["verdict"] for row in project.results().values()} == {"pass"}
    assert list(json.loads((project.folder / "judge.lock").read_text())["pins"]) == ["weekly"]
    with open_store(project.folder) as store, store.reading() as session:
        assert session.exec(select(func.count()).select_from(GradingRow)).one() == 40


def test_two_drafts_make_one_candidate(project):
    project.set_instructions()
    project.grade(*failures(3))
    assert [outcome.status for outcome in at_once(project, ["draft"], ["draft"])] == [0, 0]
    assert len(project.candidates()) == 1


@pytest.mark.parametrize("second", ["c1", "c2"])
def test_two_promotions_leave_one_winner_who_is_told_so(project, second):
    project.set_instructions()
    for line in ("Be brief.", "Be kind."):
        project.propose(f"{INSTRUCTIONS}{line}\r\n")
    orders = {"ana": "c1", "bo": second}

    outcomes = at_once(project, *(["promote", id, "--yes", "--by", by] for by, id in orders.items()))

    told = {outcome.status: (by, outcome) for by, outcome in zip(orders, outcomes, strict=True)}
    (winner, won), (_, lost) = told[0], told[1]
    assert f"promoted by {winner}" in won.out
    assert ("already promoted" if second == "c1" else "stale") in lost.err
    assert trail(project)[1:] == [(1, 2, winner)]
    promoted = [(row["id"], row["text"]) for row in project.candidates() if row["status"] == "promoted"]
    assert promoted == [(orders[winner], project.active())]


def test_two_rollbacks_go_back_one_step(project):
    project.set_instructions()
    for id, line in (("c1", "Be brief."), ("c2", "Be kind.")):
        project.propose(f"{project.active()}{line}\r\n")
        project.ok("promote", id, "--yes")
    people = ("ana", "bo")

    outcomes = at_once(project, *(["rollback", "weekly", "--yes", "--by", by] for by in people))

    told = {outcome.status: (by, outcome) for by, outcome in zip(people, outcomes, strict=True)}
    assert "v3 is not the active version" in told[1][1].err
    assert trail(project)[3:] == [(3, 2, told[0][0])]
    project.ok("rollback", "weekly", "--yes")
    assert project.active() == INSTRUCTIONS


def test_everyone_gets_the_same_masking_key(project):
    [key] = set(rivals(project, masking_key))
    assert isinstance(key, bytes)


def test_one_token_gets_a_name(project):
    outcomes = rivals(
        project, slowly(lambda session: add_token(session, "ci", Role.ASSISTANT, None, datetime.now(UTC)))
    )
    assert sum("already named" in outcome for outcome in outcomes) == RIVALS - 1


def test_labels_of_one_message_replace_one_another(project):
    label = Label(Specimen("Call us."), True, False, "ana", None)
    replaced = rivals(project, slowly(lambda session: put_label(session, "weekly", label, datetime.now(UTC))))
    assert Counter(replaced) == {None: 1, True: RIVALS - 1}


def test_a_reader_sees_one_moment(project):
    with open_store(project.folder) as store, store.reading() as session:
        assert changes(session, "weekly") == []
        project.set_instructions()
        assert changes(session, "weekly") == []
