"""How a client's spool is named, for the client that writes it and the doctor that looks into it."""

from gradeloop.core.text import digest

# The folders in a spool.
WAITING, REFUSED = "waiting", "refused"


def spool_name(assistant: str, store: str | None) -> str:
    return _prefix(assistant) + digest(store)[:8]


def any_spool_of(assistant: str) -> str:
    """A glob for its spools, whichever store they are for."""
    return _prefix(assistant) + "*"


def _prefix(assistant: str) -> str:
    return f"spool-{digest(assistant)[:8]}-"
