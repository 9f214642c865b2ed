import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from gradeloop.store.database import open_store, open_store_at
from gradeloop.store.locks import exclusive, shared, unshared

HOLDER = """
import pathlib, sys
from gradeloop.store.database import open_store
from gradeloop.store.locks import exclusive
with open_store(pathlib.Path()) as store, exclusive(store, "night") as held:
    print(held, flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def two(project):
    with open_store(project.folder) as one, open_store(project.folder) as other:
        yield one, other


def is_free(store, name):
    with exclusive(store, name) as held:
        return held


def test_a_lock_has_one_holder_until_it_is_let_go(two):
    one, other = two
    with exclusive(one, "night") as held:
        assert (held, is_free(one, "night"), is_free(other, "night")) == (True, False, False)
        assert is_free(other, "../another night\0\ud83d")
        assert not is_free(other, "night")
    assert is_free(other, "night")


def test_an_error_lets_the_lock_go_and_is_not_disguised(two):
    with pytest.raises(KeyError), exclusive(two[0], "night"):
        raise KeyError
    assert is_free(two[1], "night")


def test_a_held_lock_does_not_stop_writers(project, two):
    with exclusive(two[0], "night"):
        project.set_instructions("Be brief.")
    assert project.active() == "Be brief."


def test_those_who_wait_take_turns(two):
    inside = []

    def visit(store):
        with exclusive(store, "night", wait=True) as held:
            inside.append(store)
            time.sleep(0.01)
            return held, len(inside), inside.pop() is store

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(visit, two * 6)) == {(True, 1, True)}


def test_a_lock_dies_with_its_process(project, two):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER], cwd=project.folder, text=True, **pipes) as holder:
        assert holder.stdout.readline() == "True\n"
        assert not is_free(two[0], "night")
        holder.kill()
    with exclusive(two[0], "night", wait=True) as held:
        assert held


def test_a_store_in_memory_has_locks_and_makes_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open_store_at("sqlite://") as store, exclusive(store, "night") as held:
        assert (held, is_free(store, "night"), list(tmp_path.iterdir())) == (True, False, [])


@pytest.mark.only_on("postgres")
def test_locks_are_taken_back_after_the_database_restarts(postgres, two):
    one, other = two
    with exclusive(one, "night"):
        postgres.restart()
        assert is_free(one, "another")
        assert not is_free(other, "night")
    assert is_free(other, "night")


@pytest.mark.only_on("postgres")
def test_a_lock_is_let_go_quietly_while_the_database_is_down(postgres, two):
    with exclusive(two[0], "night"):
        postgres.crash()
    postgres.start()
    assert is_free(two[0], "night")


def test_a_shared_lock_is_in_use_until_its_last_holder_leaves(two):
    one, other = two

    def is_unused():
        with unshared(other, "judging") as alone:
            return alone

    with ExitStack() as first:
        first.enter_context(shared(one, "judging"))
        with shared(other, "judging"):
            first.close()
            assert not is_unused()
    assert is_unused()
