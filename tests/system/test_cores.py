"""A job that is spread over worker processes comes out as it does in one, whatever happens to them."""

import gzip
import json
import os
import signal
import subprocess
import sys
import threading

import pytest
from cores import use_workers
from prefects import descendants, eventually, is_alive
from processes import ended, heeding_ctrl_c, started
from projects import SETTINGS, Project, failures, run, varied

from gradeloop.cli.output.terminal import progress
from gradeloop.core import worker_process

pytestmark = [pytest.mark.slow, pytest.mark.only_on("sqlite")]

RULES = """
[assistants.weekly.rules.second]
function = "rules.py:second"
[assistants.weekly.rules.no_zb]
pattern = "zcb+"
"""
# It keeps state, prints, and at times exits.
FUNCTIONS = """
import sys
seen = set()
def second(text):
    print("checking", len(seen), file=sys.stderr)
    if "zdd" in text:
        sys.exit("no more")
    is_repeat = text in seen
    seen.add(text)
    return is_repeat
"""
CHAT = [{"role": "user", "content": "Hello?"}, {"role": "assistant", "content": "Hi [name]."}]


def mixed_lines():
    """Whole runs, among all that has to be read with the rest of its file."""
    unnamed = {key: value for key, value in run("").items() if key != "id"}
    odd = [
        unnamed,
        unnamed,
        {"runs": failures(2, "listed")},
        {"assistant": "weekly", "messages": CHAT},
        run("misspelt", instrucions="Be brief."),
        run("dated", "You had 77 calls. Caf\u00e9 \ud83d \0", started_at="2026-01-05T10:00:00+02:00"),
        run("stranger", assistant="other"),
        run("r1", "Another run under a used id."),
        [1, 2],
    ]
    runs = varied(240)
    return "\n".join(
        [*map(json.dumps, [*runs[:120], *odd, *failures(9)]), "{oops", *map(json.dumps, runs[120:])]
    )


def project_in(folder, *sections):
    project = Project(folder)
    project.settings(SETTINGS, RULES, *sections)
    project.write("rules.py", FUNCTIONS)
    project.write("runs.jsonl", mixed_lines())
    return project


@pytest.fixture(autouse=True)
def small_batches(monkeypatch, store_url):
    monkeypatch.setenv("GRADELOOP_PROCESSES", "1")
    monkeypatch.setattr("gradeloop.cli.commands.check._BATCH_BYTES", 3000)
    monkeypatch.setattr("gradeloop.formats.read_ahead._BATCH_BYTES", 10_000)


def said(outcome):
    """A rule's own lines keep their order, and may come sooner."""
    by_rule = [line for line in outcome.err.splitlines() if line.startswith("checking")]
    others = [line for line in outcome.err.splitlines() if not line.startswith("checking")]
    return outcome.status, outcome.out, by_rule, others


def stored(project):
    lines = project.ok("export").rows
    contents = [line["row"] for line in lines if line.get("table") == "run_contents"]
    gradings = [line["row"] | {"graded_at": None} for line in lines if line.get("table") == "gradings"]
    hashes = [line["row"]["content_hash"] for line in lines if line.get("table") == "runs"]
    return contents, gradings, hashes


@pytest.mark.parametrize(("spawned", "flags"), [(False, []), (True, ["--json"])])
def test_check_prints_the_same(tmp_path, monkeypatch, spawned, flags):
    alone = project_in(tmp_path / "alone")("check", "runs.jsonl", *flags)
    delivered = use_workers(monkeypatch, spawned=spawned)
    spread = project_in(tmp_path / "spread")("check", "runs.jsonl", *flags)
    assert len(delivered) > 10
    assert "the second check crashed: SystemExit: no more" in alone.out
    assert said(spread) == said(alone)


@pytest.mark.parametrize("spawned", [False, True])
def test_import_and_grade_store_the_same(tmp_path, monkeypatch, spawned):
    alone, spread = project_in(tmp_path / "alone"), project_in(tmp_path / "spread")
    for command in (["import", "runs.jsonl"], ["grade"]):
        expected = said(alone(*command))
        with monkeypatch.context() as patch:
            delivered = use_workers(patch, spawned=spawned)
            assert said(spread(*command)) == expected
        assert len(delivered) > 3
    assert stored(spread) == stored(alone)


@pytest.mark.parametrize("has_workers", [False, True])
def test_import_keeps_all_that_check_reads_of_a_gzip_file_that_is_cut(project, monkeypatch, has_workers):
    project.settings(SETTINGS)
    padded = [one | {"tags": {"padding": "x" * 1000}} for one in varied(200)]
    packed = gzip.compress("\n".join(map(json.dumps, padded)).encode())
    (project.folder / "runs.jsonl.gz").write_bytes(packed[:-12])
    readable = len(project("check", "runs.jsonl.gz", "--json").rows)
    if has_workers:
        use_workers(monkeypatch, spawned=False)
    outcome = project("import", "runs.jsonl.gz")
    assert readable > 100
    assert outcome.out == f"Imported {readable} runs; 1 refused.\n"
    assert "damaged gzip" in outcome.err


def test_a_system_that_refuses_threads_leaves_the_work_to_one_process(tmp_path, monkeypatch):
    def refuse(_thread):
        raise RuntimeError("can't start new thread")

    alone = project_in(tmp_path / "alone")("check", "runs.jsonl")
    use_workers(monkeypatch, spawned=False)
    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert said(project_in(tmp_path / "spread")("check", "runs.jsonl")) == said(alone)


def test_a_progress_bar_starts_no_thread_that_would_rule_out_forking(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    threads = threading.active_count()
    with progress("Grading", 3) as advance:
        advance()
        assert threading.active_count() == threads
        assert "1/3" in capsys.readouterr().err


def test_masking_is_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr("gradeloop.ingest.masking.masking_key", lambda _: b"key")
    masking = '[privacy]\nmask = ["emails"]\npatterns = ["zc[a-z]+"]'
    alone, spread = project_in(tmp_path / "alone", masking), project_in(tmp_path / "spread", masking)
    expected = alone("import", "runs.jsonl")
    delivered = use_workers(monkeypatch, spawned=False)
    assert spread("import", "runs.jsonl") == expected
    assert len(delivered) > 3
    assert stored(spread) == stored(alone)
    assert b"ana@example.com" not in spread.stored_bytes()


def test_the_batches_of_killed_workers_are_done_again(tmp_path, monkeypatch):
    alone = project_in(tmp_path / "alone")("check", "runs.jsonl")
    others, delivered = set(descendants(os.getpid())), use_workers(monkeypatch, spawned=False)
    send, killed = worker_process.Worker.send, []

    def kill_and_send(worker, *batch):
        if delivered and not killed:
            killed.extend(set(descendants(os.getpid())) - others)
            for pid in killed:
                os.kill(pid, signal.SIGKILL)
        return send(worker, *batch)

    monkeypatch.setattr(worker_process.Worker, "send", kill_and_send)
    assert said(project_in(tmp_path / "spread")("check", "runs.jsonl")) == said(alone)
    assert len(killed) == 2


FORCED = """
import os, sys
from gradeloop.cli.__main__ import start
from gradeloop.core import workers
workers.SECONDS_BEFORE_FORKING, workers.Workers._useful_workers = 0, lambda _: 2
if sys.argv.pop(1) == "spawned":
    del os.fork
sys.exit(start())
"""


@pytest.mark.parametrize("way", ["forked", "spawned"])
@pytest.mark.parametrize("stop", ["Ctrl-C", "kill"])
def test_no_worker_outlives_the_command_even_in_a_pattern_that_never_ends(project, monkeypatch, way, stop):
    monkeypatch.setenv("GRADELOOP_PROCESSES", "2")
    project.settings(SETTINGS, '[assistants.weekly.rules.slow]\npattern = "(a+)+b"')
    options = {"start_new_session": True, "preexec_fn": heeding_ctrl_c, "stdout": subprocess.DEVNULL}
    process = started(project, way, "check", "-", command=[sys.executable, "-Pc", FORCED], **options)
    try:
        while len(children := descendants(process.pid)) < 2:
            process.stdin.writelines(f"{json.dumps(one)}\n" for one in varied(300))
        process.stdin.writelines(f"{json.dumps(one)}\n" for one in [run("endless", "a" * 99), *varied(300)])
        process.stdin.flush()
        os.killpg(process.pid, signal.SIGINT) if stop == "Ctrl-C" else process.kill()
    finally:
        outcome = ended(process)

    if stop == "Ctrl-C":
        assert outcome.status == 130
        assert outcome.err == "Stopped. What was finished is stored.\n"
    eventually(lambda: not any(map(is_alive, children)), seconds=30)


def test_a_small_job_loads_nothing_for_workers(project, monkeypatch):
    monkeypatch.delenv("GRADELOOP_PROCESSES")
    probe = "import sys; from gradeloop.cli.main import main; main(); print(*sys.modules)"
    loaded = ended(
        started(project, "check", project.runs_file(*varied(50)), command=[sys.executable, "-Pc", probe])
    )
    assert "gradeloop.core.workers" in loaded.out.split()
    assert "gradeloop.core.worker_process" not in loaded.out.split()


@pytest.mark.parametrize("written", ["0", "-1", "two", "1.5"])
def test_a_wrong_number_of_processes_is_named(project, monkeypatch, written):
    monkeypatch.setenv("GRADELOOP_PROCESSES", written)
    outcome = project("check", project.runs_file(run("r")))
    assert outcome.status == 2
    assert f'GRADELOOP_PROCESSES is "{written}"' in outcome.err
