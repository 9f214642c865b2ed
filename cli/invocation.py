"""When the person gave the command, which is a second or so before it reaches the store."""

from contextvars import ContextVar
from datetime import datetime

GIVEN_AT: ContextVar[datetime] = ContextVar("given_at")
