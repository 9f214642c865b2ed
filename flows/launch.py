"""Runs a flow for a person at a terminal."""

import logging
from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeVar

from prefect.logging.configuration import setup_logging
from prefect.settings import get_current_settings

from gradeloop.core.errors import InputError
from gradeloop.core.text import shorten
from gradeloop.flows.steps import WATCHER, StepFailedError, Watcher
from gradeloop.flows.temporary_server import temporary_server

Value = TypeVar("Value")


def launch(run: Callable[[], Value], watcher: Watcher) -> Value:
    """Raises a step's own error, which Prefect never saw, in place of Prefect's tracebacks."""
    setup_logging()
    for handler in (*logging.getLogger().handlers, *logging.getLogger("prefect").handlers):
        handler.addFilter(_is_not_a_failed_step)
    settings = get_current_settings()
    if not settings.api.url:
        watcher.notice("Starting a temporary Prefect server, which takes 10 to 30 seconds.")
    token = WATCHER.set(watcher)
    try:
        with nullcontext() if settings.api.url else temporary_server():
            return run()
    except StepFailedError as failure:
        raise failure.error from None
    except Exception as error:
        # Every error of gradeloop's own is a StepFailedError, so this one is Prefect's.
        mend = (
            "Check PREFECT_API_URL (it may be in your Prefect profile), or unset it to run with no server."
            if settings.api.url
            else f"Check Prefect's folder, {settings.home}, or set PREFECT_HOME to a new one."
        )
        raise InputError(
            f"Prefect could not run the flow: {shorten(str(error) or type(error).__name__, 300)}\n{mend}\n"
            "`gradeloop import`, `grade`, `draft` and `report` do the same work without Prefect."
        ) from None
    finally:
        WATCHER.reset(token)


def _is_not_a_failed_step(record: logging.LogRecord) -> bool:
    failed = record.exc_info and isinstance(record.exc_info[1], StepFailedError)
    return not failed and StepFailedError.__name__ not in record.getMessage()
