"""Runs work as Prefect tasks without letting Prefect store anything of people's messages."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar
from uuid import UUID

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import task_run

Value = TypeVar("Value")


@dataclass(frozen=True)
class Watcher:
    """Whoever started the flow. Not a parameter of the flow, because Prefect stores those."""

    notice: Callable[[str], None]
    progress: Callable[[str, int], AbstractContextManager[Callable[[], None]]]


_UNWATCHED = Watcher(logging.getLogger("gradeloop").warning, lambda _what, _total: nullcontext(lambda: None))
WATCHER: ContextVar[Watcher] = ContextVar("watcher", default=_UNWATCHED)
# Where this is set, each step adds the id of its task run.
TASK_RUNS: ContextVar[list[UUID]] = ContextVar("task_runs")


class StepFailedError(Exception):
    """Prefect stores an error's message and traceback, so this one names only the step and the type."""

    def __init__(self, name: str, error: Exception) -> None:
        super().__init__(f"{name} failed with {type(error).__name__}")
        self.error = error


@contextmanager
def private_errors(name: str) -> Iterator[None]:
    try:
        yield
    except StepFailedError:
        raise
    except Exception as error:
        raise StepFailedError(name, error) from None


def step(name: str, work: Callable[[], Value]) -> Value:
    @task(name=name, cache_policy=NO_CACHE, persist_result=False)
    def run() -> Value:
        TASK_RUNS.get([]).append(UUID(task_run.id))
        with private_errors(name):
            return work()

    return run()
