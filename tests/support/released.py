"""What a folder under tests/released/ holds, for the scripts that write one and the test that opens it."""

import gzip
import json
import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import chdir, closing, contextmanager
from pathlib import Path

from projects import Project
from scripted_model import ScriptedModel

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests/released"
STORE = ".gradeloop/gradeloop.db"
# In place of the scripted server's address, which differs each time.
MODEL_URL = "http://model.invalid/v1"
FILES = ("judge.lock", "runs.jsonl")
QUESTIONS = ("runs --json", "candidates --json", "instructions history weekly", "instructions show weekly")


@contextmanager
def writing(name):
    """Gives an empty project and a scripted model, and keeps what comes of them."""
    if (RELEASED / name).exists():
        sys.exit(f"tests/released/{name} exists. What a release wrote is never written again.")
    for variable in [one for one in os.environ if one.startswith("GRADELOOP_")]:
        del os.environ[variable]
    with tempfile.TemporaryDirectory() as folder, chdir(folder), ScriptedModel() as model:
        os.environ.update(LOGNAME="Sam Lee", XDG_STATE_HOME=folder)
        project, more = Project(Path(folder)), {}
        yield project, model, more
        files = _contents(project, model) | more
        for file, content in files.items():
            for path in (folder, sys.prefix, ROOT, f"{Path.home()}/"):
                assert str(path).encode() not in content, f"{file} holds {path}"
    files["gradeloop.db.gz"] = gzip.compress(files.pop(STORE), mtime=0)
    (RELEASED / name).mkdir()
    for file, content in files.items():
        (RELEASED / name / file).write_bytes(content)


def _contents(project, model):
    answers = {question: project.ok(*question.split()).out for question in QUESTIONS}
    with closing(sqlite3.connect(project.folder / STORE)) as database:
        database.execute("VACUUM")
    settings = (project.folder / "gradeloop.toml").read_text("utf-8").replace(model.url, MODEL_URL)
    return {file: (project.folder / file).read_bytes() for file in (*FILES, STORE)} | {
        "gradeloop.toml": settings.encode(),
        "answers.json": json.dumps(answers, indent=1).encode(),
    }


def copy_settings(release, project, model):
    project.settings((release / "gradeloop.toml").read_text("utf-8").replace(MODEL_URL, model.url))
    for file in FILES:
        shutil.copy(release / file, project.folder)


def copy_store(release, project):
    store = project.folder / STORE
    store.parent.mkdir()
    store.write_bytes(gzip.decompress((release / "gradeloop.db.gz").read_bytes()))


def rows_of(project):
    """Each table's rows as SQLite holds them, read without gradeloop."""
    with closing(sqlite3.connect(project.folder / STORE)) as database:
        database.row_factory = sqlite3.Row
        names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
        tables = {row["name"] for row in database.execute(names)} - {"alembic_version"}
        return {name: list(map(dict, database.execute(f'SELECT * FROM "{name}"'))) for name in tables}
