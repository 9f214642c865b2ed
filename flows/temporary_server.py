"""Runs Prefect's temporary server for one flow, and stops it only once it has written the flow down."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

import httpx
from prefect import get_client
from prefect.events.worker import EventsWorker
from prefect.exceptions import ObjectNotFound
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL, temporary_settings

from gradeloop.flows.steps import TASK_RUNS

WAIT_SECONDS = 15
_POLL_SECONDS = 0.1


@contextmanager
def temporary_server() -> Iterator[None]:
    """The server records task runs in the background. Stopped midway, it loses them, with a traceback."""
    # Slow to import, and of no use to those who have a server.
    from prefect.server.api.server import SubprocessASGIServer

    task_runs: list[UUID] = []
    with SubprocessASGIServer() as server, temporary_settings({PREFECT_API_URL: server.api_url}):
        token = TASK_RUNS.set(task_runs)
        try:
            yield
        finally:
            TASK_RUNS.reset(token)
            APILogWorker.drain_all(timeout=WAIT_SECONDS)
            EventsWorker.drain_all(timeout=WAIT_SECONDS)
            # They are recorded in order, so the last stands for all.
            if task_runs:
                _wait_until_recorded(task_runs[-1])


def _wait_until_recorded(task_run: UUID) -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    # The night's work is in gradeloop's own store, so a server that has gone is no reason to fail.
    with suppress(httpx.HTTPError), get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            with suppress(ObjectNotFound):
                state = client.read_task_run(task_run).state
                if state and state.is_final():
                    return
            time.sleep(_POLL_SECONDS)
