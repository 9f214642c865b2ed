import os
import re
import signal
import threading
from xml.etree import ElementTree

import pytest
from drafts import drafts, is_for_the_drafter
from processes import ended, started, wait_until
from projects import SETTINGS
from scripted_model import error
from trials import BAD, BASE, CANDIDATE, GOOD, MARK, recorded, replaying, sends

pytestmark = pytest.mark.only_on("sqlite")


@pytest.fixture(autouse=True)
def pull_request(project, model, monkeypatch):
    monkeypatch.delenv("GRADELOOP_DATABASE_URL", raising=False)
    project.settings(SETTINGS, replaying(model))
    project.runs_file(*recorded(6))
    project.write("base.txt", BASE)
    model.script = sends()


def compare(project, text=CANDIDATE, words=("--base", "base.txt", "--live")):
    project.write("prompt.txt", text)
    return project(
        "compare", "weekly", "prompt.txt", "--runs", "runs.jsonl", "--junit", "out/junit.xml", *words
    )


def failed_cases(project):
    cases = ElementTree.parse(project.folder / "out/junit.xml").iter("testcase")
    return [case.get("name") for case in cases if case.find("failure") is not None]


@pytest.mark.parametrize(
    ("active", "changed", "headline", "failed"),
    [(BAD, GOOD, "is better", []), (GOOD, BAD, "is worse", ["trial"]), (GOOD, GOOD, "cannot tell", [])],
)
def test_only_a_change_that_is_worse_fails_and_no_store_is_left(
    project, model, active, changed, headline, failed
):
    model.script = sends(active, changed)
    said = compare(project, words=("--base", "base.txt", "--live", "--summary", "summary.md"))
    assert said.status == len(failed)
    assert headline in said.out.splitlines()[0]
    assert f"+{MARK}" in said.out
    assert (project.folder / "summary.md").read_text() == said.out
    assert failed_cases(project) == failed
    assert not (project.folder / ".gradeloop").exists()


def test_an_unchanged_prompt_passes_with_no_model_whatever_its_line_ends(project, model):
    said = compare(project, BASE.replace("\n", "\r\n"), ("--base", "base.txt"))
    assert said.status == 0
    assert "unchanged" in said.out
    assert model.requests == []


def test_a_refused_change_fails_with_no_replay_unless_its_author_overrides_the_guard(project, model):
    linked = f"{CANDIDATE}See https://example.com/book."
    assert compare(project, linked).status == 1
    assert failed_cases(project) == ["new_link"]
    assert model.requests == []
    said = compare(
        project, linked, ("--base", "base.txt", "--live", "--override", "new_link", "--reason", "Ours")
    )
    assert said.status == 0
    assert "Overridden, `new_link`" in said.out


@pytest.mark.parametrize(("words", "why"), [((), "Pass --live"), (("--live",), "refused the key")])
def test_a_change_that_could_not_be_tried_does_not_pass(project, model, words, why):
    model.script = lambda _: error(401)
    said = compare(project, words=("--base", "base.txt", *words))
    assert said.status == 1
    assert why in said.out
    assert failed_cases(project) == ["trial"]


def from_the_file(project, model):
    project.settings(SETTINGS.replace("fixed", 'instructions_file = "base.txt"\nfixed'), replaying(model))


def from_the_store(project, model):
    project.settings(SETTINGS.replace("fixed", 'instructions_file = "prompt.txt"\nfixed'), replaying(model))
    project.set_instructions(BASE)


def from_the_runs(project, _):
    project.runs_file(*recorded(6, instructions=BASE))


@pytest.mark.parametrize("prepare", [from_the_file, from_the_store, from_the_runs])
def test_the_instructions_in_use_are_found(project, model, prepare):
    prepare(project, model)
    assert "is better" in compare(project, words=["--live"]).out
    assert project.candidates() == []


def test_the_changed_file_is_never_compared_with_itself(project, model):
    project.settings(SETTINGS.replace("fixed", 'instructions_file = "prompt.txt"\nfixed'), replaying(model))
    said = compare(project, words=["--live"])
    assert said.status == 2
    assert "--base FILE" in said.err


@pytest.mark.parametrize(
    ("line", "words"), [("{oops", "runs.jsonl:1"), ('{"assistant": "other", "reply": "Hi"}', "no run of")]
)
def test_runs_that_cannot_be_used_are_named(project, line, words):
    project.write("runs.jsonl", f"{line}\n")
    said = compare(project)
    assert said.status == 2
    assert words in said.err


@pytest.mark.parametrize("summary", ["base.txt", "out/junit.xml", "."])
def test_a_report_that_would_replace_something_is_refused_before_any_replay(project, model, summary):
    from_the_file(project, model)
    assert compare(project, words=("--live", "--summary", summary)).status == 2
    assert (project.folder / "base.txt").read_text() == BASE
    assert model.requests == []


def test_an_empty_base_is_named(project):
    project.write("base.txt", "")
    assert "base.txt: is empty" in compare(project).err


def test_too_few_runs_to_come_out_worse_do_not_pass_and_are_not_paid_for(project, model):
    project.runs_file(*recorded(5), *recorded(3, start=5, variables={"owner": "zb"}))
    said = compare(project)
    assert said.status == 1
    assert "at least 6. Left out: 3 runs with the same input" in said.out
    assert failed_cases(project) == ["trial"]
    assert model.requests == []


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_cancelled_job_leaves_no_recorded_text_behind(project, model, tmp_path_factory, stop):
    temporary, over = tmp_path_factory.mktemp("temporary"), threading.Event()
    model.script = lambda _: over.wait()
    words = ("weekly", project.write("prompt.txt", CANDIDATE), "--runs", "runs.jsonl", "--base", "base.txt")
    environment = os.environ | {"TMPDIR": str(temporary)}
    process = started(project, "compare", *words, "--live", env=environment, start_new_session=True)
    try:
        wait_until(lambda: model.requests)
        assert list(temporary.glob("*/compare.db"))
        os.killpg(process.pid, stop)
        ended(process)
    finally:
        process.kill()
        over.set()
    assert list(temporary.iterdir()) == []


def test_new_reports_are_their_owners_alone_and_a_file_that_ci_made_keeps_its_mode(project):
    project.write("summary.md", "")
    (project.folder / "summary.md").chmod(0o664)
    compare(project, words=("--base", "base.txt", "--summary", "summary.md"))
    assert (project.folder / "out/junit.xml").stat().st_mode & 0o777 == 0o600
    assert (project.folder / "summary.md").stat().st_mode & 0o777 == 0o664


def test_messages_stay_text_in_the_summary(project, model):
    model.script = sends(GOOD, f"{BAD}\n```\n![zebra](x) <b>zebra</b>")
    summary = compare(project).out
    assert "zebra" in summary
    assert "zebra" not in re.sub(r"(?ms)^(`{3,})\w+$.*?^\1$", "", summary)


def test_a_contradiction_is_shown_and_decides_nothing(project, model):
    project.settings(SETTINGS, replaying(model), model.section("drafter"))
    drafter, assistant = drafts("", contradicting={MARK: 1}), sends()
    model.script = lambda request: (drafter if is_for_the_drafter(request) else assistant)(request)
    said = compare(project)
    assert said.status == 0
    assert f"`{MARK}` contradicts `You write a short" in said.out
