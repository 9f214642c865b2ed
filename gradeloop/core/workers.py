"""Spreads batches of work over the machine's cores, once a job has shown itself to be large.

    with Workers() as workers:
        for batch, results in workers.map(check_all, ((batch, batch.runs) for batch in batches)):
            ...

The work must be a pure function that pickle can name. Then nobody can tell where a batch was done: results
come in order, and whatever a worker fails to deliver is done in this process, where an error is raised as
usual. `worker_process.py` says why this is no `ProcessPoolExecutor`.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from math import ceil
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self, TypeVar

from gradeloop.core.cores import chosen_processes, usable_cores

if TYPE_CHECKING:
    from gradeloop.core.worker_process import Worker

_Kept = TypeVar("_Kept")
_Items = TypeVar("_Items", bound=Sequence[Any])
_Result = TypeVar("_Result")

# How long this process works alone before it starts workers. One that cannot be forked must load everything.
SECONDS_BEFORE_FORKING = 0.05
_SECONDS_BEFORE_SPAWNING = 0.5
# A job that mostly waits for something else, such as a judge, gains nothing from workers.
_LEAST_SHARE_OF_THE_TIME = 0.15
_BATCHES_AHEAD = 16
_BYTES_AHEAD = 16_000_000


class Workers:
    """Worker processes for a `with`. None is started until `map` has had enough to do."""

    def __init__(self) -> None:
        self._chosen = chosen_processes()
        self._may_start = self._chosen != 1
        self._workers: list[Worker] = []
        # Both are counted from the end of the first batch, which also compiles patterns and loads tables.
        self._began: float | None = None
        self._seconds_worked = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            self._workers.pop().stop()

    def map(
        self, work: Callable[[_Items], _Result], batches: Iterable[tuple[_Kept, _Items]]
    ) -> Iterator[tuple[_Kept, _Result]]:
        """Yields the work's result on each batch's items, in order, beside the part that stayed here.

        If `batches` raises an error, the results of the batches before it come first.
        """
        ahead: deque[tuple[_Kept, _Items, Worker | None, int]] = deque()

        def next_result() -> tuple[_Kept, _Result]:
            kept, items, worker, _ = ahead.popleft()
            if worker:
                with suppress(EOFError):
                    return kept, worker.receive()
            return kept, self._do_here(work, items)

        def is_far_ahead() -> bool:
            most = max(_BATCHES_AHEAD, 2 * len(self._workers))
            return len(ahead) > most or sum(size for *_, size in ahead) > _BYTES_AHEAD

        errors: list[Exception] = []

        def until_an_error() -> Iterator[tuple[_Kept, _Items]]:
            try:
                yield from batches
            except Exception as error:
                errors.append(error)

        try:
            for kept, items in until_an_error():
                worker = self._least_busy(work) if items else None
                ahead.append((kept, items, worker, worker.send(work, items) if worker else 0))
                while ahead and (is_far_ahead() or not (first := ahead[0][2]) or first.has_reply):
                    yield next_result()
            while ahead:
                yield next_result()
            if errors:
                raise errors.pop()
        finally:
            # Their replies would be taken for those of the next job.
            if ahead:
                self.__exit__()

    def _do_here(self, work: Callable[[_Items], _Result], items: _Items) -> _Result:
        started = perf_counter()
        result = work(items)
        if self._began is not None:
            self._seconds_worked += perf_counter() - started
        elif items:
            self._began = perf_counter()
        return result

    def _least_busy(self, work: Callable[[Any], object]) -> "Worker | None":
        if self._may_start and self._seconds_worked >= SECONDS_BEFORE_FORKING:
            self._start_if_worth_it(work)
        ready = [worker for worker in self._workers if worker.is_ready]
        return min(ready, key=lambda worker: worker.backlog, default=None)

    def _start_if_worth_it(self, work: Callable[[Any], object]) -> None:
        from gradeloop.core.worker_process import start_workers

        if useful := self._useful_workers():
            self._may_start = False
            if (cores := self._chosen or usable_cores()) > 1:
                start_workers(self._workers, min(cores, useful), work)

    def _useful_workers(self) -> int:
        """Returns how many could be kept busy, by the job so far. More would only wait for this process."""
        from gradeloop.core.worker_process import can_fork

        share = self._seconds_worked / (perf_counter() - (self._began or 0))
        is_large = can_fork() or self._seconds_worked >= _SECONDS_BEFORE_SPAWNING
        return ceil(1 / max(1 - share, 0.001)) if is_large and share >= _LEAST_SHARE_OF_THE_TIME else 0
