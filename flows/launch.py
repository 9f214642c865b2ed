"""Runs a flow for a person at a terminal."""

import logging
from collections.abc import Callable
from typing import TypeVar

from prefect.logging.configuration import setup_logging

from gradeloop.core.errors import InputError
from gradeloop.flows.steps import WATCHER, StepFailedError, Watcher

Value = TypeVar("Value")


def launch(run: Callable[[], Value], watcher: Watcher) -> Value:
    """Raises a step's own error, which Prefect never saw, in place of Prefect's tracebacks."""
    setup_logging()
    for handler in (*logging.getLogger().handlers, *logging.getLogger("prefect").handlers):
        handler.addFilter(_is_not_a_failed_step)
    token = WATCHER.set(watcher)
    try:
        return run()
    except StepFailedError as failure:
        raise failure.error from None
    except (RuntimeError, OSError) as error:
        raise InputError(
            f"Prefect could not run the flow: {error}\nCheck PREFECT_API_URL, or unset it to run with no "
            "server. `gradeloop import`, `grade`, `draft` and `report` do the same work without Prefect."
        ) from None
    finally:
        WATCHER.reset(token)


def _is_not_a_failed_step(record: logging.LogRecord) -> bool:
    failed = record.exc_info and isinstance(record.exc_info[1], StepFailedError)
    return not failed and StepFailedError.__name__ not in record.getMessage()
