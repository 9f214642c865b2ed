"""Prefect reads its settings when it is imported, so a wrong one fails the import of a flow."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from gradeloop.core.errors import InputError
from gradeloop.core.validation import field_path


@contextmanager
def importing_prefect() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"Prefect's setting {field_path(fault['loc'])} is wrong: {fault['msg']}. "
            "Mend it in your PREFECT_ variables or your Prefect profile."
        ) from None
