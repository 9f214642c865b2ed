import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from repositories import BUG, MEND, REPLAY, edit, failed

from gradeloop.repair.workspace.sandbox import Sandbox

pytestmark = pytest.mark.slow

READ = """
def read(path):
    try:
        return open(path).read()
    except OSError:
        return None
"""


@pytest.fixture
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    (folder / "notes.txt").write_text("made up")
    monkeypatch.setenv("HOME", str(folder))
    return folder


def seen_by_a_command(checkout, expression, python=sys.executable, **settings):
    """The value of the expression in the test command, which then fails, so that no model is asked."""
    code = f"import json, os, socket\n{READ}\nprint(json.dumps({expression}))\nraise SystemExit(3)"
    checkout.settings(test=[str(python), "-c", code], **settings)
    proof = checkout.repair()["before"][-1]
    assert (proof["step"], proof["exit_status"]) == ("test", 3), proof
    return json.loads(proof["output"])


def readable_among(checkout, paths, **settings):
    return seen_by_a_command(checkout, f"[p for p in {list(map(str, paths))!r} if read(p)]", **settings)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def virtual_environment(folder):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return next(folder.glob("lib/python*/site-packages"))


@pytest.mark.parametrize("settings", [{}, {"own_sandbox": True, "sends_nothing": True}])
def test_the_commands_get_only_the_allowed_variables(checkout, monkeypatch, settings):
    for name in ("STRIPE_SK", "SMTP_PW", "OPENAI_API_KEY2", "DATABASE_URL", "LC_SECRET", "CLINIC", "TZ"):
        monkeypatch.setenv(name, "madeup")
    names = "sorted(name for name, value in os.environ.items() if value == 'madeup')"
    assert seen_by_a_command(checkout, names, pass_env=["CLINIC", "UNSET"], **settings) == ["CLINIC", "TZ"]


@pytest.mark.parametrize("settings", [{}, {"own_sandbox": True, "sends_nothing": True}])
def test_a_models_patch_runs_with_no_secret_whatever_its_variable_is_called(checkout, monkeypatch, settings):
    variables = {
        "STRIPE_SK": "madeup",
        "SMTP_PW": "madeup",
        "OPENAI_API_KEY2": "madeup",
        "DATABASE_URL": "postgresql://h.invalid/db?password=madeup",
        "AZURE_STORAGE_CONNECTION_STRING": "AccountName=x;AccountKey=madeup",
        "CLINIC": "madeup",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    checkout.settings(pass_env=["CLINIC"], **settings)
    telling = "import os\nprint('Seen:', *(name for name, value in os.environ.items() if 'madeup' in value))"
    checkout.offers([edit(f"{telling}\n{MEND}")])
    [attempt] = checkout.repair()["attempts"]
    seen = {proof["step"]: proof["output"].splitlines()[0] for proof in attempt["proofs"]}
    assert seen == {"reproduce": "Seen: CLINIC", "test": "Seen: CLINIC"}


def test_the_commands_are_in_trial_mode_with_an_empty_home_and_no_git_folder(checkout, home):
    facts = "['GRADELOOP_TRIAL' in os.environ, os.listdir(os.path.expanduser('~')), os.path.exists('.git')]"
    assert seen_by_a_command(checkout, facts) == [True, [], False]


def test_the_home_folder_the_checkout_the_store_and_env_files_cannot_be_read(checkout, home):
    checkout.commit({".env": "A=1", "src/.env.production": "A=1", ".env.example": "A="})
    project = checkout.project.folder
    paths = [
        home / "notes.txt",
        write(checkout.folder / "credentials.json", "{}"),
        write(project / ".env", "A=1"),
        checkout.folder / ".env",
        checkout.folder / ".git/config",
        project / "gradeloop.toml",
        project / ".gradeloop/.gitignore",
        ".env",
        "src/.env.production",
        ".env.example",
    ]
    assert readable_among(checkout, paths) == [".env.example"]


def test_what_the_settings_list_can_be_read_but_not_the_env_files_in_it(checkout, home):
    checkout.commit({".env.test": "A=1"})
    paths = [write(home / "data/rates.csv", "1"), write(home / "data/more/.env", "A=1"), ".env.test"]
    assert readable_among(checkout, paths, readable=["~/data", ".env.test"]) == [str(paths[0]), ".env.test"]


@pytest.mark.parametrize(
    ("path", "words"), [("~", "holds the home folder"), (".", "List only"), ("nowhere", "does not exist")]
)
def test_a_readable_path_that_is_missing_or_too_wide_is_bad_input(checkout, home, model, path, words):
    checkout.settings(readable=[path])
    said = checkout.project("repair", "--live")
    assert said.status == 2
    assert words in said.err
    assert model.requests == []


def test_a_server_on_this_machine_cannot_be_reached(checkout):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert seen_by_a_command(checkout, f"socket.socket().connect_ex({server.getsockname()})") != 0


def test_a_patch_writes_nothing_outside_its_worktree(checkout, home):
    hook = checkout.folder / ".git/hooks/post-checkout"
    checkout.offers(*([edit(f"open({str(path)!r}, 'w')\n{MEND}")] for path in (home / "left", hook)))
    assert checkout.repair()["status"] == "gave_up"
    assert not (home / "left").exists()
    assert not hook.exists()


def test_git_settings_that_a_patch_leaves_in_its_worktree_never_run(checkout, home):
    config = f"[core]\nfsmonitor = touch {home}/ran\n"
    plant = f"import os\nos.makedirs('.git', exist_ok=True)\nopen('.git/config', 'w').write({config!r})"
    checkout.offers([edit(f"{plant}\n{MEND}")])
    record = checkout.repair()
    assert checkout.git("diff", "--name-only", "main", record["branch"]) == "src/review.py"
    checkout.git("status")
    assert not (home / "ran").exists()


def test_no_patch_may_touch_a_committed_git_hook(checkout):
    checkout.commit({"src/scripts/post-checkout": "echo one\n"})
    checkout.git("config", "core.hooksPath", "src/scripts")
    checkout.settings(paths=["src"])
    checkout.offers([edit(MEND), edit("echo two", "echo one", "src/scripts/post-checkout")])
    assert "post-checkout is a git hook" in checkout.repair()["attempts"][0]["reason"]


@pytest.mark.parametrize("make", ["os.symlink({other!r}, path)", "os.mkfifo(path)", "open(path, 'w')"])
def test_only_the_clients_own_files_are_read_back(checkout, home, make):
    other = write(home / "run.json", json.dumps(failed(calls=[{"tool": "t", "sent": {"text": "Private."}}])))
    path = "import os, sys\npath = os.path.dirname(sys.argv[1]) + f'/outbox/{calls}.json'"
    checkout.offers([edit(f"{path}\n{make.format(other=str(other))}\n{BUG} if calls else 0")])
    record = checkout.repair()
    assert "changed the client's record of its runs" in record["attempts"][0]["reason"]
    assert "Private." not in json.dumps(record)


def test_a_virtual_environment_in_the_home_folder_works_with_its_editable_installs(checkout, home):
    packages = virtual_environment(home / "envs/weekly")
    write(packages / "installed.py", "")
    write(packages / "editable.pth", f"{home}/library\n{checkout.folder}\n{checkout.folder}/shared\n")
    write(home / "library/helpers/__init__.py", "")
    checkout.commit({"shared/common.py": ""})
    secrets = [
        home / "notes.txt",
        write(home / "library/credentials.json", "{}"),
        write(home / "library/helpers/.env", "A=1"),
        write(checkout.folder / "local_settings.py", "A = 1"),
    ]
    modules = "[__import__(name).__name__ for name in ('installed', 'helpers', 'common')]"
    both = f"{modules} + [p for p in {list(map(str, secrets))!r} if read(p)]"
    assert seen_by_a_command(checkout, both, home / "envs/weekly/bin/python") == [
        "installed",
        "helpers",
        "common",
    ]


def test_a_package_that_setuptools_maps_to_a_folder_can_be_imported(checkout, home):
    packages, source = virtual_environment(home / "venv"), write(home / "library/code/__init__.py", "").parent
    write(packages / "__editable___library_finder.py", f"MAPPING = {{'library': {str(source)!r}}}")
    write(packages / "library.pth", "import __editable___library_finder")
    assert seen_by_a_command(checkout, f"os.listdir({str(source)!r})", home / "venv/bin/python") == [
        "__init__.py"
    ]


def test_a_script_of_the_checkouts_own_virtual_environment_works(checkout):
    write(virtual_environment(checkout.folder / ".venv") / "installed.py", "")
    script = write(
        checkout.folder / ".venv/bin/check", f"#!{checkout.folder}/.venv/bin/python\nimport installed"
    )
    script.chmod(0o755)
    checkout.settings(test=[".venv/bin/check"])
    assert checkout.repair()["status"] == "waiting"


def test_a_shim_on_the_path_leads_to_its_python(checkout, home, monkeypatch):
    write(virtual_environment(home / "versions/3") / "installed.py", "")
    write(home / "shims/python", '#!/bin/sh\nexec "$HOME/versions/3/bin/python" "$@"\n').chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}/shims{os.pathsep}{os.environ['PATH']}")
    checkout.commit({"replay.py": f"import installed\n{REPLAY}"})
    checkout.settings(
        reproduce=["python", "replay.py", "{run}"], test=["sh", "-c", "python -c 'import installed'"]
    )
    assert checkout.repair()["status"] == "waiting"


def test_a_private_folder_inside_a_readable_one_shows_only_what_is_listed(tmp_path):
    for name in ("open.txt", "store.db", "app/secret.txt", "app/venv/module.py"):
        write(tmp_path / name, name)
    sandbox = Sandbox([tmp_path, tmp_path / "app/venv"], [tmp_path / "app", tmp_path / "store.db"])
    script = "touch new app/new 2>/dev/null; grep -rhs . . | sort; ls new app/new 2>/dev/null"
    ended = sandbox.run(["sh", "-c", script], tmp_path, {"PATH": os.defpath}, 60)
    assert ended.output.split() == ["app/venv/module.py", "open.txt"]


@pytest.mark.parametrize(
    ("bwrap", "words"),
    [
        (None, "bwrap is not on the PATH"),
        ("#!/bin/sh\necho 'bwrap: No permissions'; exit 1", "No permissions"),
    ],
)
def test_without_a_working_sandbox_only_the_users_word_lets_a_repair_start(
    checkout, home, model, monkeypatch, bwrap, words
):
    (home / "git").symlink_to(Path(shutil.which("git")))
    if bwrap:
        write(home / "bwrap", bwrap).chmod(0o755)
    monkeypatch.setenv("PATH", str(home))

    said = checkout.project("repair", "--live")

    assert said.status == 1
    assert words in said.err
    assert "own_sandbox = true" in said.err
    assert model.requests == []
    checkout.settings(own_sandbox=True, sends_nothing=True)
    assert checkout.repair()["status"] == "waiting"
