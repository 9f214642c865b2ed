import pytest
from projects import INSTRUCTIONS, SETTINGS, failures, run

from gradeloop.core.settings_file import load_settings


def test_check_prints_a_result_a_line(project):
    outcome = project("check", project.runs_file(run("r1", "Bookings rose to 12 this week.")), "--json")

    [row] = outcome.rows
    assert outcome.status == 1
    assert (row["id"], row["verdict"], row["reason"]) == ("r1", "rejected_numbers", None)
    assert row["messages"] == [
        {"tool": "send_email", "to": ["ana@example.com"], "text": "Bookings rose to 12 this week."}
    ]
    assert row["findings"] == [
        {
            "check": "numbers",
            "message": 0,
            "quote": "12",
            "start": 17,
            "end": 19,
            "detail": "not in the counted set",
        }
    ]


@pytest.mark.parametrize(
    ("record", "status"),
    [(run("r"), 0), (run("r", None, due=False), 0), (run("r", None), 1), (run("r", "Hi [name]"), 1), (7, 2)],
)
def test_check_exits_by_what_it_found(project, record, status):
    assert project("check", project.runs_file(record)).status == status


def test_show_lists_each_number_as_counted_or_not(project):
    project.grade(run("r", "You had 41 calls. Bookings rose to 12.", reply="I sent it."))
    shown = project.ok("show", "r").out
    assert "41: counted" in shown
    assert "12: not counted" in shown
    assert "own account (not graded)\n  I sent it." in shown


def test_runs_can_be_narrowed(project):
    project.grade(run("clean"), run("theirs", assistant="other"), *failures(1))
    assert [row["id"] for row in project.ok("runs", "--json", "--verdict", "failed_rules").rows] == ["bad0"]
    assert [row["id"] for row in project.ok("runs", "--json", "--assistant", "other").rows] == ["theirs"]


def test_diff_marks_changed_words_and_folds_long_unchanged_stretches(project):
    long = INSTRUCTIONS + "".join(f"Mind the rule of {'abcdefghijklmnopqrst'[n]}.\n" for n in range(20))
    project.set_instructions(long)
    project.propose(long.replace("short", "brief"))
    shown = project.ok("diff", "c1").out
    assert "You write a [-short-]{+brief+} weekly review" in shown
    assert "... 15 unchanged lines ..." in shown


def test_diff_names_the_failures_behind_a_candidate(project):
    project.set_instructions()
    project.grade(*failures(3))
    project.ok("draft")
    assert all(f'bad{n}  blank "[name]"' in project.ok("diff", "c1").out for n in range(3))


@pytest.mark.only_on("sqlite")
def test_settings_elsewhere_keep_their_store_beside_them_and_printed_commands_name_them(project):
    config = project.write("my team/loop.toml", SETTINGS)
    project.ok("--config", config, "instructions", "set", "weekly", project.write("first.txt", INSTRUCTIONS))
    proposed = project.ok(
        "propose", "weekly", project.write("next.txt", INSTRUCTIONS + "Be kind."), "--config", config
    )

    assert "gradeloop diff c1 --config 'my team/loop.toml'" in proposed.out
    assert [path.parent.name for path in project.folder.rglob(".gradeloop")] == ["my team"]


def test_init_writes_settings_that_load_and_never_overwrites(project):
    assert project("init").status == 1
    project.ok("init", "--config", "new.toml")
    assert list(load_settings(project.folder / "new.toml").assistants) == ["my-assistant"]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (("show", "nope"), 'no run "nope"'),
        (("diff", "c99999999999999999999"), "no candidate"),
        (("instructions", "show", "weakly"), 'Did you mean "weekly"?'),
        (("instructions", "set", "weekly", "absent.txt"), "absent.txt: cannot be read"),
        (("rollback", "weekly", "--from", "latest"), "is not a version"),
        (("runs", "--config", "absent.toml"), "gradeloop init"),
        (("import",), "FILES"),
        (("frobnicate",), "frobnicate"),
    ],
)
def test_bad_usage_exits_with_2_and_says_why(project, words, complaint):
    outcome = project(*words)
    assert (outcome.status, outcome.out) == (2, "")
    assert complaint in outcome.err
