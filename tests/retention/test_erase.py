import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest
from browsers import Visitor, token_of, words_of
from loops import ANA, BOB, HERS, HIS, go_round, holds, rows_in, runs_for, sent, trace_of
from projects import INSTRUCTIONS, SETTINGS, days_ago, run
from scripted_model import approves, error
from servers import served
from sqlalchemy import update
from tracing import TRACE
from trials import prepare, recorded, replaying, sends

from gradeloop.core.errors import RefusalError
from gradeloop.grading.grader import Grader
from gradeloop.grading.labels import picked
from gradeloop.records.labels import Label
from gradeloop.records.results import Result, Verdict
from gradeloop.settings.load import load_settings
from gradeloop.store.db.engine import Store, open_store
from gradeloop.store.judging.labels import put_label
from gradeloop.store.operations.nights import nights_turn
from gradeloop.store.retention.text_columns import ColumnText, column_names
from gradeloop.store.runs.gradings import add_gradings
from gradeloop.store.runs.records import run_by_id
from gradeloop.store.tables import ExchangeRow

pytestmark = pytest.mark.both_stores

FORGET, PRUNE = ("forget", ANA), ("prune", "--older-than", 3, "--labelled")
either = pytest.mark.parametrize("erase", [FORGET, PRUNE], ids=["forget", "prune"])


@pytest.fixture
def loop(project, model):
    go_round(project, model)
    return project


def erased(project):
    return {id for id, row in project.results().items() if "erased_at" in row}


def figures(project):
    reports = [project.ok("report", "--json", *words).rows for words in ([], ["--group-by", "tag:plan"])]
    # The doctor's advice comes from reading runs, so it goes with their text.
    for report in itertools.chain(*reports):
        report["alerts"] = [alert for alert in report.get("alerts", ()) if alert["level"] != "advice"]
    trial = project.ok("trial", "c5", "--live", "--json").rows[0]
    return {
        "reports": reports,
        "candidates": [(one["status"], one["trial"], one["false_alarms"]) for one in project.candidates()],
        "trail": project.ok("instructions", "history", "weekly").out,
        "trial": trial | {"pairs": len(trial["pairs"])},
    }


@either
def test_after_a_whole_loop_no_byte_of_her_text_is_left_and_his_is_whole(loop, erase):
    his = {id: row for id, row in loop.results().items() if id.startswith("w")}
    quoting = {line["table"] for line in loop.ok("export").rows if HERS in json.dumps(line)}
    of_runs = {name.split(".")[0] for name in column_names(ColumnText.RECORDED)}
    # A fit or a suggestion takes more than this loop has. The tests of alignment and of the pages erase them.
    assert quoting == of_runs - {"runs", "run_counts", "facets", "fits", "suggestions"}
    # A server keeps the store open, so that closing it does not clear the log.
    with open_store(loop.folder):
        said = loop.ok(*erase, "--yes").out
        assert holds(loop, HERS, ANA, "ana.lopez", "Ana L", HIS, BOB) == [HIS, BOB]
    assert {id: row for id, row in loop.results().items() if id not in erased(loop)} == his
    assert "  9 runs\n  1 trace\n" in said


@either
def test_a_dry_run_changes_nothing_and_gives_the_same_counts(loop, erase):
    before = loop.ok("export").out
    dry = loop.ok(*erase, "--dry-run").out
    assert loop.ok("export").out == before
    assert dry.replace("Would erase", "Erased") == loop.ok(*erase, "--yes").out
    assert "no such text" in loop.ok(*erase, "--dry-run").out


@either
def test_it_asks_first(project, erase):
    project.grade(sent("r", ANA, HERS, started_at=days_ago(5)))
    assert [project(*erase, stdin=answer).status for answer in ("", "n\n")] == [1, 1]
    assert holds(project, HERS)
    assert project(*erase, stdin="y\n").status == 0
    assert not holds(project, HERS)


@either
def test_the_same_files_bring_nothing_back_and_nothing_is_graded_again(loop, model, erase):
    loop.ok(*erase, "--yes")
    verdicts = {id: loop.results()[id] for id in erased(loop)}

    again = loop.ok("import", "runs.jsonl", "trace.json")
    loop.write("gradeloop.toml", (loop.folder / "gradeloop.toml").read_text().replace("do next", "do now"))
    loop.ok("judge", "pin", "--live")
    loop.ok("grade", "--live", "--again")

    assert (again.out, again.err) == ("Imported 0 runs; 17 already recorded.\n", "")
    assert not holds(loop, HERS, ANA)
    assert {id: row for id, row in loop.results().items() if id in verdicts} == verdicts
    assert "Nothing is pending" in loop.ok("grade", "--live", "--again").out


@either
def test_commands_and_pages_say_that_text_was_erased(loop, erase):
    loop.ok(*erase, "--yes")

    for words in ("show q0", "show q4", f"show {TRACE}", "runs", "diff c1", "diff c4", "judge calls"):
        assert "erased" in loop.ok(*words.split()).out, words
    assert "marked by" in loop.ok("show", "q0").out
    for words in (
        "doctor",
        "false-alarm",
        "diff c5",
        "candidates",
        "runs --group-by recipient",
        "repairs 1",
    ):
        assert loop(*words.split()).status in (0, 1), words
    assert "erased" in loop("false-alarm", "q1").err
    assert "erased" in loop("label", "weekly", "q6").err
    with served(loop) as server, Visitor(server.url) as visitor:
        visitor.sign_in(token_of(loop, "kim"))
        for path in ("/runs/q0", "/runs/q4", "/runs", "/candidates/c1", "/candidates/c4"):
            assert "erased" in words_of(visitor.get(path)), path
        for path in (
            "/",
            "/candidates/c5",
            "/assistants/weekly/judge",
            "/assistants/weekly/label",
            "/runs.csv",
        ):
            assert visitor.get(path).status_code == 200, path


@pytest.mark.only_on("sqlite")
@either
def test_one_that_is_stopped_before_any_transaction_is_finished_by_the_next(loop, erase, monkeypatch):
    file, writing = loop.folder / ".gradeloop" / "gradeloop.db", Store.writing
    whole = file.read_bytes()
    for allowed in itertools.count():
        file.write_bytes(whole)
        turns = itertools.count()

        @contextmanager
        def stopping(store, turns=turns, allowed=allowed):
            with writing(store) as session:
                yield session
                if next(turns) == allowed:
                    raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(Store, "writing", stopping)
            if loop(*erase, "--yes").status == 0:
                break
        loop.ok(*erase, "--yes")
        assert not holds(loop, HERS, ANA), allowed
        assert all(row["finished_at"] for row in rows_in(loop, "erasures"))
    assert allowed >= 9


def test_pruning_keeps_reports_rates_trials_and_the_audit_trail(loop):
    before = figures(loop)
    said = loop.ok("prune", "--older-than", 0, "--yes").out
    assert figures(loop) == before
    assert "4 labelled runs" in said
    assert loop.results().keys() - erased(loop) == {"q4", "q5", "w4", "w5"}


def test_pruning_takes_only_graded_runs_of_that_assistant_before_the_date(project):
    days = {"old": "2026-01-31T23:59:59Z", "new": "2026-02-01T00:00:00Z"}
    project.grade(
        *(run(id, started_at=at) for id, at in days.items()),
        run("other", assistant="x", started_at=days["old"]),
    )
    project.ok("import", project.runs_file(run("waiting", started_at=days["old"])))

    said = project.ok("prune", "--before", "2026-02-01", "--assistant", "weekly", "--yes").out

    assert erased(project) == {"old"}
    assert "1 run not graded yet" in said


@pytest.mark.parametrize(
    "words",
    [
        "prune",
        "prune --before soon",
        "prune --older-than=-1",
        "prune --before 2026-01-01 --older-than 1",
        "forget a@x.com,b@x.com",
        "forget [erased]",
    ],
)
def test_an_unclear_request_erases_nothing(project, words):
    project.grade(run("r", started_at=days_ago(5)))
    assert (project(*words.split(), "--yes").status, erased(project)) == (2, set())


def test_forgetting_takes_every_kind_of_send_and_every_mention(project):
    project.grade(
        sent("failed", ANA, HERS, error=f"bounced: {ANA}"),
        sent("blocked", ANA, HERS, blocked=True),
        sent("shared", [BOB, f"Ana <{ANA}>"], HERS),
        sent("named", BOB, "Hello.", facts={"contact": {ANA: HERS}}),
        sent("unknown", ANA, HERS, assistant="other"),
        sent("longer", f"jo.{ANA.replace('.lopez', '')}", HIS),
    )
    project.ok("import", project.runs_file(sent("waiting", ANA, f"Hi [name], {HERS}")))

    said = project.ok("forget", f'"López, Ana" <{ANA.title()}>', "--yes").out

    results = project.results()
    assert results.keys() - erased(project) == {"longer"}
    assert not holds(project, HERS, ANA)
    assert results["waiting"]["verdict"] == "failed_rules"
    assert results["shared"]["messages"][0]["to"] == ["[erased]", BOB]
    assert all(words in said for words in ("1 also went to others", "2 named the recipient", "source files"))
    project.ok("forget", BOB, "--yes")
    assert not holds(project, BOB)


def test_a_plain_name_takes_only_its_sends_and_its_tags(project):
    project.grade(
        sent("to", "Ana", HERS), run("chat", HERS, tags={"user": "ana"}), sent("about", "Bob", "Ask Ana.")
    )
    project.ok("forget", "ANA", "--yes")
    assert erased(project) == {"to", "chat"}


@pytest.mark.parametrize("privacy", ["", 'mask = ["emails", "phones"]', 'fields = ["to"]'])
@pytest.mark.parametrize(
    ("stored", "typed"), [(f"Ana <{ANA}>", ANA.upper()), ("+1 555 010 2030", "+1 (555) 010-2030")]
)
def test_forgetting_works_whatever_is_masked(project, privacy, stored, typed):
    project.settings(SETTINGS, f"[privacy]\n{privacy}")
    project.grade(sent("hers", stored, HERS), sent("his", BOB, HIS))
    project.ok("forget", typed, "--yes")
    assert project.ok("import", "runs.jsonl").out == "Imported 0 runs; 2 already recorded.\n"
    assert holds(project, HERS, HIS) == [HIS]


def test_an_answer_that_also_serves_another_run_stays_until_that_one_goes(project, judge):
    project.grade(sent("hers", ANA, f"Call the {HERS}."), sent("his", BOB, f"Call the {HERS}."), live=True)
    project.ok("forget", ANA, "--yes")
    assert not any(row["erased_at"] for row in rows_in(project, "exchanges"))
    project.ok("forget", BOB, "--yes")
    assert not holds(project, HERS)


def test_a_question_that_the_judge_never_answered_goes_and_is_not_asked_again(project, judge):
    judge.script = lambda request: error(400, request.message) if HERS in request.text else approves(request)
    project.grade(sent("hers", ANA, f"{HERS} \ud83d </evidence> call us."), live=True)
    project.ok("forget", ANA, "--yes")
    assert not holds(project, HERS)
    assert "Nothing is pending" in project.ok("grade", "--live").out


def test_a_drafters_exchange_from_an_earlier_release_goes_too(loop):
    with open_store(loop.folder) as store, store.writing() as session:
        session.exec(update(ExchangeRow).values(shown=None))
    loop.ok(*PRUNE, "--yes")
    assert not holds(loop, HERS)


def test_a_file_of_labels_does_not_bring_her_message_back(project):
    project.grade(sent("hers", ANA, HERS))
    project.ok("label", "weekly", "--from", project.write("labels.csv", f"message,label\n{HERS},pass\n"))
    project.ok("forget", ANA, "--yes")
    project.ok("label", "weekly", "--from", "labels.csv")
    assert not holds(project, HERS)


def test_instructions_and_ids_that_name_her_are_reported_and_reasons_are_rewritten(project):
    text = f"{INSTRUCTIONS}Copy {ANA} in.\n"
    project.set_instructions(text)
    project.grade(sent(f"to-{ANA}", ANA, HERS, instructions=text), sent("his", BOB, HIS, instructions=text))
    project.propose(f"{text}Be brief.\n")
    project.ok("reject", "c1", "--yes", "--reason", f"Ask {ANA.upper()} first.")

    said = project.ok("forget", ANA, "--yes").out

    assert "(v1 of weekly, c1)" in said
    assert "1 run id" in said
    assert (project.active(), erased(project)) == (text, {f"to-{ANA}"})
    assert rows_in(project, "candidates")[0]["reason"] == "Ask [erased] first."


def test_a_crashed_rules_words_go_from_the_counts_too(project):
    project.write("rules.py", "def check(text):\n    raise ValueError(text)\n")
    project.settings(SETTINGS, '[assistants.weekly.rules.own]\nfunction = "rules.py:check"')
    assert HERS in project.grade(sent("hers", ANA, HERS))["hers"]["detail"]
    project.ok("forget", ANA, "--yes")
    assert not holds(project, HERS)


def test_erased_failures_draft_nothing(project):
    project.set_instructions()
    project.grade(*runs_for(HERS, ANA, 1))
    project.ok("forget", ANA, "--yes")
    outcome = project("draft")
    assert "4 runs whose text was erased" in outcome.out + outcome.err
    assert project.candidates() == []


def test_a_trial_draws_no_erased_run_and_one_under_way_goes_on_without_it(project, model):
    runs = [one | {"tags": {"user": f"u{n}"}} for n, one in enumerate(recorded(8))]
    model.script = lambda request: error(500)
    prepare(project, replaying(model), runs=runs)
    project.ok("forget", "u0", "--yes")
    project("trial", "c1", "--live")
    project.ok("forget", "u1", "--yes")
    model.script = sends()
    trial = project("trial", "c1", "--live", "--json").rows[0]
    assert {pair["run"] for pair in trial["pairs"]} == {f"r{n}" for n in range(2, 8)}


def test_an_erased_run_keeps_its_version_and_takes_none_from_others(project):
    project.set_instructions()
    project.grade(
        sent("his", BOB, HIS, instructions=INSTRUCTIONS), sent("hers", ANA, HERS, instructions=INSTRUCTIONS)
    )
    project.ok("forget", ANA, "--yes")
    project.propose(f"{INSTRUCTIONS}Be brief.\r\n")
    project.ok("promote", "c1", "--yes")
    assert [row["version"] for row in project.results().values()] == ["v1", "v1"]


def test_a_grading_or_a_span_that_was_under_way_stores_no_text(project):
    project.ok("import", project.write("trace.json", trace_of(HERS, ANA)))
    with open_store(project.folder) as store:
        project.ok("grade")
        with store.reading() as session:
            stored = run_by_id(session, TRACE)
        project.ok("forget", ANA, "--yes")
        late = Result(Verdict.PASS, "judge", messages=stored.result.messages)
        with store.writing() as session:
            add_gradings(session, [(stored, "basis", late)], datetime.now(UTC))
    project.ok("import", project.write("more.json", trace_of(HERS, ANA).replace("00003", "00004")))
    assert not holds(project, HERS)


def test_it_waits_for_no_night_and_says_so(project):
    project.grade(sent("hers", ANA, HERS))
    with open_store(project.folder) as store, nights_turn(store):
        outcome = project("forget", ANA, "--yes")
    assert (outcome.status, "under way" in outcome.err, erased(project)) == (1, True, set())


def test_it_refuses_while_a_question_is_on_its_way_to_the_judge(project, judge):
    project.grade(sent("hers", ANA, HERS))
    asked, may_answer = threading.Event(), threading.Event()

    def slowly(request):
        if HERS in request.message:
            asked.set()
            may_answer.wait(60)
        return approves(request)

    def grade():
        with open_store(project.folder) as store, Grader(settings, store, live=True) as grader:
            grader.grade(grader.pending())

    judge.script, settings = slowly, load_settings(project.folder / "gradeloop.toml")
    with ThreadPoolExecutor() as pool:
        grading = pool.submit(grade)
        assert asked.wait(60)
        outcome = project("forget", ANA, "--yes")
        may_answer.set()
        grading.result()

    assert (outcome.status, "a live grading" in outcome.err) == (1, True)
    project.ok("forget", ANA, "--yes")
    assert not holds(project, HERS)


def test_a_message_that_is_erased_while_a_person_reads_it_gets_no_label(project):
    project.grade(sent("hers", ANA, HERS))
    with open_store(project.folder) as store:
        with store.reading() as session:
            [shown] = picked(session, "weekly", "hers")
        project.ok("forget", ANA, "--yes")
        with pytest.raises(RefusalError, match="erased"), store.writing() as session:
            put_label(
                session, "weekly", Label(shown.judge_input, True, True, "Bo", shown.run), datetime.now(UTC)
            )
    assert not holds(project, HERS)
