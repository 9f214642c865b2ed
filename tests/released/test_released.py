"""What earlier releases wrote opens whole: each folder here has a store, its settings and its judge.lock."""

import json
import re

import pytest
from projects import run
from released import QUESTIONS, RELEASED, copy_settings, copy_store, rows_of
from sqlalchemy import select

from gradeloop.core.text import digest
from gradeloop.records.results import FindingCode
from gradeloop.store.db.engine import open_store
from gradeloop.store.runs.counts import rebuild_counts
from gradeloop.store.runs.records import runs_by_key
from gradeloop.store.tables import every_table

# They held the state of a running night.
DROPPED = ("shards", "night_notes")
WITH_ANOTHER_PROMPT = ("0003", "0.1.0")


def kept(tables):
    return {name: rows for name, rows in tables.items() if name not in DROPPED}


def releases_with(file):
    folders = sorted(found.parent for found in RELEASED.glob(f"*/{file}"))
    assert folders
    return pytest.mark.parametrize("release", folders, ids=lambda folder: folder.name)


def stores(test):
    return pytest.mark.only_on("sqlite")(releases_with("gradeloop.db.gz")(test))


def oldest_store(test):
    return pytest.mark.only_on("sqlite")(pytest.mark.parametrize("release", [RELEASED / "0003"])(test))


@pytest.fixture
def old(release, project, model):
    copy_settings(release, project, model)
    copy_store(release, project)
    return project


def as_far_as(then, now):
    """`now` without the keys that have been added since, which a later release may do."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_far_as(then[key], value) for key, value in now.items() if key in then}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as, then, now))
    return now


def with_notes_as_edits(draft):
    if "notes" in draft:
        draft["edits"] = [{"find": "", "replace": "", "why": note} for note in draft.pop("notes")]
    return draft


def below_the_header(table):
    return [line.split() for line in table.splitlines()[1:]]


def assert_answers_as_recorded(project, release):
    recorded = json.loads((release / "answers.json").read_bytes())
    for question in QUESTIONS:
        outcome = project.ok(*question.split())
        if question.endswith("--json"):
            then = [json.loads(line) for line in recorded[question].splitlines()]
            assert then
            assert as_far_as(then, outcome.rows) == then
        elif "history" in question:
            assert below_the_header(outcome.out) == below_the_header(recorded[question])
        else:
            assert outcome.out == recorded[question]


@stores
def test_every_row_is_kept_and_reads_back(old):
    then = kept(rows_of(old))

    with open_store(old.folder) as store, store.reading() as session:
        read = {name: session.connection().execute(select(every_table()[name])).all() for name in then}

    assert {name: len(rows) for name, rows in read.items()} == {name: len(then[name]) for name in then}
    now = rows_of(old)
    assert kept(now) == now
    for row in (*then["candidates"], *now["candidates"]):
        row["draft"] = with_notes_as_edits(json.loads(row["draft"]))
    assert as_far_as(then, now) == then


@oldest_store
def test_a_draft_that_had_only_notes_still_shows_them(old):
    assert "blank, in 3 failures" in old.ok("diff", "c1").out
    assert [row for row in rows_of(old)["candidates"] if "notes" in json.loads(row["draft"])] == []


@oldest_store
def test_stored_findings_get_their_codes(old):
    with open_store(old.folder) as store, store.reading() as session:
        runs = runs_by_key(session, [row["key"] for row in rows_of(old)["runs"]])
    findings = [finding for stored in runs if stored.result for finding in stored.result.findings]
    assert {finding.code for finding in findings if finding.check == "numbers"} == {FindingCode.UNBACKED}
    assert {finding.code for finding in findings if finding.check == "blank"} == {None}


@stores
def test_runs_candidates_history_and_the_active_text_are_as_recorded(old, release):
    assert_answers_as_recorded(old, release)


@stores
def test_each_kind_of_record_can_be_shown(old):
    results = old.results()
    one_of_each = {(one["verdict"], one["reason"], "erased_at" in one): id for id, one in results.items()}
    for id in one_of_each.values():
        assert id in old.ok("show", id).out
    for candidate in old.candidates():
        assert candidate["id"] in old.ok("diff", candidate["id"]).out
        if candidate["trial"]:
            assert candidate["trial"] in old.ok("trial", candidate["id"]).out.lower()
    (report,) = old.ok("report", "--json").rows
    assert report["funnel"]["recorded"] == len(results)
    rows = rows_of(old)
    listed = {"judge calls": "exchanges", "repairs": "repairs", "notices": "notices"}
    for command, table in (listed | {"false-alarm": "false_alarms"}).items():
        assert len(old.ok(*command.split(), "--json").rows) == len(rows[table])
    assert "laptop" in old.ok("token", "list").out


@stores
def test_the_same_runs_are_known_when_they_are_imported_again(old):
    before = old.results()
    old.ok("import", "runs.jsonl")
    assert old.results() == before


@stores
def test_the_pin_keeps_its_id_and_judges_on_unless_the_prompt_has_changed(old, release, model):
    pins = {row["pin"] for row in old.results().values() if row["verdict"] == "pass"}
    assert re.search(r"pin (\w+),", old("judge", "pin").out)[1] in pins

    today = old.grade(run("today", "Call the front desk today."), live=True)["today"]

    assert (old.folder / "judge.lock").read_bytes() == (release / "judge.lock").read_bytes()
    if release.name in WITH_ANOTHER_PROMPT:
        assert today["reason"] == "pin_changed"
        assert "another prompt. If the change is wanted, run `gradeloop judge pin --live`" in today["detail"]
        assert model.requests == []
        old.ok("judge", "pin", "--live")
        today = old.grade(live=True)["today"]
    assert today["verdict"] == "pass"


@releases_with("export.jsonl")
def test_the_export_restores(project, release, model):
    copy_settings(release, project, model)
    then = kept(json.loads((release / "export.jsonl").read_bytes().splitlines()[-1])["end"])

    project.ok("restore", release / "export.jsonl")

    assert as_far_as(then, project.ok("export").rows[-1]["end"]) == then
    assert_answers_as_recorded(project, release)


def test_an_exported_draft_that_had_only_notes_is_restored_with_them(project, model):
    release = RELEASED / "0.1.0"
    copy_settings(release, project, model)
    lines = list(map(json.loads, (release / "export.jsonl").read_bytes().splitlines()))
    row = next(line["row"] for line in lines if line.get("table") == "candidates")
    row["draft"] = {"text": "Be brief.", "source": "stock", "author": "stock remedies", "notes": ["Of old."]}

    project.ok("restore", project.runs_file(*lines))

    assert "Of old." in project.ok("diff", f"c{row['number']}").out


def test_runs_that_were_dated_after_their_import_are_counted_on_its_day(project, model):
    release = RELEASED / "0.1.0"
    copy_settings(release, project, model)
    lines = list(map(json.loads, (release / "export.jsonl").read_bytes().splitlines()))
    counts, day = every_table()["run_counts"], "2020-01-01"
    for line in lines:
        if line.get("table") == "runs":
            line["row"]["imported_at"] = f"{day}T09:00:00+00:00"
        elif line.get("table") == "run_counts":
            row = line["row"]
            row |= {"imported": day, "hash": digest([day, row["basis"], row["traits"]])}

    project.ok("restore", project.runs_file(*lines))

    with open_store(project.folder) as store, store.writing() as session:
        connection = session.connection()
        migrated = set(connection.execute(select(counts)))
        rebuild_counts(connection)
        assert migrated == set(connection.execute(select(counts)))
    assert {str(row.day) for row in migrated} == {day}
