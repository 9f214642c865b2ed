from projects import CLEAN, days_ago, run

from gradeloop.core.settings_file import load_settings
from gradeloop.grading.report import build_report
from gradeloop.store.database import open_store


def watch(project, *, brief):
    with open_store(project.folder) as store:
        [own] = build_report(load_settings(project.folder / "gradeloop.toml"), store, brief=brief).assistants
    return own.watch


def test_a_page_gets_the_same_drops_without_a_replay_until_a_verdict_changes(project):
    bodies = [CLEAN] * 60 + ["Hi [name], call us."] * 8
    project.grade(*(run(f"r{n}", body, started_at=days_ago(1 - n / 100)) for n, body in enumerate(bodies)))
    project.ok("import", project.runs_file(run("ungraded")))
    kept = watch(project, brief=True)
    assert (len(kept.drops), kept.tracks) == (1, ())
    assert kept.drops == watch(project, brief=False).drops

    project.ok("false-alarm", "r67")
    [drop] = watch(project, brief=True).drops
    assert drop.after.count == kept.drops[0].after.count - 1
