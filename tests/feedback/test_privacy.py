import pytest
import tracing
from loops import ANA, BOB, HERS, HIS, holds, rows_in, sent
from projects import SETTINGS, Project, days_ago, run

from gradeloop.core.text import digest

pytestmark = pytest.mark.both_stores

PRIVACY = '[privacy]\nmask = ["emails", "phones"]\nfields = ["customer_name", "invoice"]'


@pytest.mark.parametrize("is_run_first", [True, False])
@pytest.mark.parametrize("run_id", ["r1", f"weekly-{ANA}", "invoice-482137"])
def test_feedback_is_masked_as_its_run_is_and_finds_it_by_its_real_id(project, give, run_id, is_run_first):
    project.settings(SETTINGS, PRIVACY)
    hers = sent(run_id, ANA, "Hello Zelda.", facts={"customer_name": "Zelda Quint", "invoice": 482137})
    comment = "I am Ms Quint. Ring +44 20 7946 0958 about 482137."
    feedback = {"run": run_id, "kind": "negative", "comment": comment, "text": "Dear Zelda", "recipient": ANA}
    if is_run_first:
        project.grade(hers)
    give(feedback)
    assert holds(project, ANA, "7946 0958") == []
    [stored] = project.grade(hers).values()
    assert [word for word in ("Zelda", "Quint", "482137") if word in project.ok("export").out] == []
    [shown] = stored["feedback"]
    assert shown["recipient"] == stored["messages"][0]["to"][0]
    assert shown["text"] == stored["messages"][0]["text"].replace("Hello", "Dear").rstrip(".")
    assert "1 already recorded" in give(feedback).out


def test_feedback_joins_a_run_that_is_made_from_a_trace(project, give):
    project.settings(SETTINGS, PRIVACY)
    give({"run": tracing.TRACE, "kind": "bounce"})
    assert len(project.grade(tracing.export(*tracing.one_send()))[tracing.TRACE]["feedback"]) == 1


@pytest.mark.parametrize("privacy", ["", PRIVACY], ids=["plain", "masked"])
def test_forget_erases_it_on_her_runs_on_others_and_on_none(project, give, listed, privacy):
    project.settings(SETTINGS, privacy)
    project.grade(sent("hers", ANA, "Hello."), sent("his", BOB, "Hi."), run("chat", None, input=HERS))
    records = [
        {"run": "hers", "kind": "negative", "comment": HERS},
        {"run": "his", "kind": "negative", "comment": f"Tell {ANA} of the {HERS}."},
        {"run": "chat", "kind": "opt_out", "recipient": ANA},
        {"run": "never", "kind": "bounce", "comment": HERS, "recipient": f"Ana <{ANA.upper()}>"},
        {"run": "his", "kind": "positive", "comment": HIS},
    ]
    give(*records)
    assert "4 feedback records" in project.ok("forget", ANA, "--yes").out
    assert "5 already recorded" in give(*records).out
    assert holds(project, HERS, ANA, HIS) == [HIS]
    assert listed("kind") == [record["kind"] for record in records]
    assert "erased_at" not in project.results()["his"]


def hashes(project):
    return {row["hash"] for table in ("feedback", "masked_ids") for row in rows_in(project, table)}


@pytest.mark.parametrize("run_id", [f"weekly-{ANA}", "invoice-482137", "Zelda Quint, week 3"])
def test_hashes_are_keyed_and_go_with_forget_and_no_import_brings_anything_back(project, give, run_id):
    project.settings(SETTINGS, PRIVACY)
    hers = sent(run_id, ANA, "Hello.", facts={"customer_name": "Zelda Quint", "invoice": 482137})
    feedback = {"run": run_id, "kind": "opt_out", "comment": HERS, "recipient": ANA}
    project.grade(hers)
    give(feedback)
    before = hashes(project)
    assert len(before) == 2
    assert before & {digest(run_id), digest(["opt_out", None, {"comment": HERS, "recipient": ANA}])} == set()

    project.ok("forget", ANA, "--yes")
    assert "1 already recorded" in give(feedback).out
    project.grade(hers)

    assert holds(project, *before, HERS, "Zelda", "482137") == []


def test_feedback_on_an_erased_run_leaves_no_hash_of_its_text(project, give):
    project.grade(sent("hers", ANA, "Hello."))
    project.ok("forget", ANA, "--yes")
    give({"run": "hers", "kind": "opt_out", "recipient": ANA})
    assert digest(["opt_out", None, {"recipient": ANA}]) not in hashes(project)


def test_feedback_that_is_given_after_an_erasure_is_not_taken_for_the_erased(project, give, listed):
    project.grade(sent("his", BOB, "Hi."))
    give({"run": "his", "kind": "negative", "comment": f"Tell {ANA}."})
    project.ok("forget", ANA, "--yes")
    give({"run": "his", "kind": "negative", "comment": HIS, "at": days_ago(0)})
    assert holds(project, HIS) == [HIS]


def test_feedback_is_still_known_after_masking_is_turned_on(project, give):
    feedback = {"run": "r1", "kind": "negative", "comment": "Late."}
    give(feedback)
    project.settings(SETTINGS, PRIVACY)
    assert "1 already recorded" in give(feedback).out


def test_forget_finds_a_phone_number_in_another_spelling(project, give):
    give({"run": "never", "kind": "opt_out", "comment": HERS, "recipient": "+442079460958"})
    project.ok("forget", "020 7946 0958", "--yes")
    assert holds(project, HERS, "79460958") == []


def test_prune_erases_it_with_its_run_or_by_its_own_age_and_keeps_the_rates(project, give):
    project.grade(run("old", started_at=days_ago(9)), run("new", "Call back."))
    give(
        {"run": "old", "kind": "negative", "comment": HERS},
        {"run": "never", "kind": "negative", "comment": HERS, "at": days_ago(9)},
        {"run": "new", "kind": "negative", "comment": HIS, "at": days_ago(9)},
        {"run": "soon", "kind": "negative", "comment": "numbat"},
    )
    before = project.ok("report", "--json").rows[0]["feedback"]
    assert "2 feedback records" in project.ok("prune", "--older-than", 3, "--yes").out
    assert project.ok("report", "--json").rows[0]["feedback"] == before
    assert "stored without text" in give({"run": "old", "kind": "opt_out", "comment": HERS}).out
    assert holds(project, HERS, HIS, "numbat") == [HIS, "numbat"]


def test_an_export_restores_it_and_it_still_joins_its_run(project, give, tmp_path_factory, monkeypatch):
    project.grade(run("r1"))
    give({"run": "r1", "kind": "negative", "comment": "Late."}, {"run": "r2", "kind": "bounce"})
    exported, before = project.ok("export").out, project.ok("feedback", "--json").rows
    monkeypatch.delenv("GRADELOOP_DATABASE_URL", raising=False)
    other = Project(tmp_path_factory.mktemp("restored"))
    other.ok("restore", other.write("store.jsonl", exported))
    assert other.ok("feedback", "--json").rows == before
    assert other.grade(run("r2"))["r2"]["feedback"][0]["kind"] == "bounce"
