"""Runs work as Prefect tasks without letting Prefect store anything of people's messages."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeVar

from prefect import State, Task, task
from prefect.cache_policies import NO_CACHE

from gradeloop.core.errors import InputError, RefusalError, StoreBusyError
from gradeloop.core.text import format_time, printable

if TYPE_CHECKING:
    from gradeloop.flows.state import NightState

Value = TypeVar("Value")

# The store has by then been waited for, for a minute.
SECONDS_BEFORE_RETRIES = [5.0, 60.0]
_FRAMES_SHOWN = 5


@dataclass(frozen=True)
class Reporter:
    """How the flow reports to whoever started it. It is no parameter, because Prefect stores those."""

    log: Callable[[str], None]
    progress: Callable[[str, int], AbstractContextManager[Callable[[], None]]]
    # Takes the night, and one line on it.
    ended: Callable[["NightState", str], None]
    failed: Callable[[str], None]


def _to_stderr(text: str) -> None:
    """Prints to standard error. Logging is avoided, as it can be set to send everything to Prefect."""
    shown = "\n".join(map(printable, text.split("\n")))
    # It is a pipe to a worker or to `schedule`, and the night outlives one that is killed.
    with suppress(OSError):
        print(shown, file=sys.stderr, flush=True)


def _log_the_end(night: "NightState", line: str) -> None:
    if not night.skipped:
        _to_stderr(f"{format_time(datetime.now(UTC))} UTC: {line}")
        for candidate in night.candidates:
            _to_stderr(f"  {candidate.id} waits for a person: gradeloop diff {candidate.id}")


_DEFAULT_REPORTER = Reporter(
    log=_to_stderr,
    progress=lambda _what, _total: nullcontext(lambda: None),
    ended=_log_the_end,
    failed=_to_stderr,
)
REPORTER: ContextVar[Reporter] = ContextVar("reporter", default=_DEFAULT_REPORTER)


class StepFailedError(Exception):
    """Names only the step and the error's type, because Prefect stores an error's message and traceback."""

    def __init__(self, name: str, error: Exception) -> None:
        super().__init__(f"{name} failed with {type(error).__name__}")
        self.error = error


class OutOfTimeError(RefusalError):
    def __init__(self, stopped: BaseException | None) -> None:
        place = "".join(traceback.format_tb(stopped.__traceback__ if stopped else None, -_FRAMES_SHOWN))
        super().__init__(
            "The night has reached the limit in schedule.max_hours, so it is ended here. What was finished "
            f"is stored, and the next night carries on.\n{place}".rstrip()
        )


@contextmanager
def redact_errors(name: str) -> Iterator[None]:
    """Passes an error to the reporter, and raises one without its text.

    An unforeseen one has its traceback.
    """
    try:
        yield
    except StepFailedError:
        raise
    except Exception as error:
        is_foreseen = isinstance(error, InputError | RefusalError)
        REPORTER.get().failed(str(error) if is_foreseen else traceback.format_exc().rstrip())
        raise StepFailedError(name, error) from None


def step(name: str, work: Callable[[], Value], deadline: datetime) -> Value:
    """Runs the work as a task. Prefect stops it at the deadline, and tries it again if the store was busy."""
    if (seconds := _seconds_until(deadline)) <= 0:
        raise OutOfTimeError(None)
    delays = iter(SECONDS_BEFORE_RETRIES)

    def should_retry(task: "Task[..., Any]", task_run: Any, state: State[Any]) -> bool:
        # Prefect gives each try the whole time-out, so it is cut to what the next one will have left.
        task.timeout_seconds = _seconds_until(deadline) - next(delays)
        return task.timeout_seconds > 0 and _store_was_busy(state)

    @task(
        name=name,
        cache_policy=NO_CACHE,
        persist_result=False,
        log_prints=False,
        timeout_seconds=seconds,
        retries=len(SECONDS_BEFORE_RETRIES),
        retry_delay_seconds=SECONDS_BEFORE_RETRIES,
        retry_condition_fn=should_retry,
    )
    def run() -> Value:
        with redact_errors(name):
            return work()

    try:
        return run()
    except TimeoutError as error:
        # The work's own errors have all been replaced, so this one is Prefect's.
        raise OutOfTimeError(error.__context__) from None


def _seconds_until(deadline: datetime) -> float:
    return (deadline - datetime.now(UTC)).total_seconds()


def _store_was_busy(state: State[Any]) -> bool:
    """Tells whether another try could succeed. A model's errors are values, and have their own retries."""
    return isinstance(state.data, StepFailedError) and isinstance(state.data.error, StoreBusyError)
