"""A run: what an assistant was asked, what it did, and what it said that it did."""

import json
import re
from dataclasses import dataclass, field, fields
from datetime import datetime
from enum import StrEnum
from operator import attrgetter
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from gradeloop.core.text import digest, word_set

_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_TOKEN_LIMITS = ("length", "max_tokens", "max_output_tokens")
_TIMEZONE = re.compile(r"time[-_ ]?zone", re.IGNORECASE)

REFUSAL = "refusal"
# As OpenAI, Anthropic, Gemini, Bedrock, Cohere and the Vercel AI SDK spell them.
_REFUSALS = word_set("""
    refusal content_filter content-filter content_filtered guardrail_intervened safety image_safety
    prohibited_content blocklist recitation spii error_toxic
""")


def was_refused(finish_reason: str | None) -> bool:
    """Tells whether the provider refused the request, or its content filter stopped the model."""
    return finish_reason is not None and finish_reason.strip().lower() in _REFUSALS


def hit_token_limit(finish_reason: str | None) -> bool:
    return finish_reason is not None and finish_reason.strip().lower() in _TOKEN_LIMITS


# Stored with each run. Raise it when a reader gives other content for a record that it already accepted.
READER_VERSION = 1

# The tag on a run that the client made for a send outside any run.
OUTSIDE_RUN = "outside_run"
# The tag on a run whose process ended before it did.
UNFINISHED = "unfinished"
# The tag on a run that is known only from a send that the server blocked. Its record replaces it.
GUARD_ONLY = "guard_only"
# The tool that computes a formula for the assistant. Its answer is no source: the checks compute it again.
CALCULATOR = "calculate_from_facts"


class Status(StrEnum):
    OK = "ok"
    ERROR = "error"


class Role(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"


class Channel(StrEnum):
    """What carries a message to its reader, and so decides which markup and length suit it."""

    EMAIL = "email"
    SMS = "sms"
    SLACK = "slack"
    CHAT = "chat"

    @classmethod
    def _missing_(cls, value: object) -> "Channel | None":
        return next((channel for channel in cls if channel == str(value).strip().lower()), None)


class Sent(BaseModel):
    """A message, as the tool that delivers it recorded it."""

    model_config = ConfigDict(frozen=True)

    # None where the tool's arguments hold no text at the path that it was marked with.
    text: str | None = None
    subject: str | None = None
    to: tuple[str, ...] = ()
    channel: Channel | None = None


class Call(BaseModel):
    """One call of a tool."""

    model_config = ConfigDict(frozen=True, extra="allow")

    tool: str
    # Text only where the model wrote arguments that are not a JSON object.
    arguments: dict[str, Any] | str = Field(default_factory=dict)
    result: Any = None
    error: str | None = None
    # False where a transcript asks for the call and ends before its result.
    answered: bool = True
    # Set by a tool that the client marks as delivering, which then needs no entry in the settings.
    sent: Sent | None = None
    # The guard stopped the message, and the tool was not run.
    blocked: bool = False
    # Made by a run before this one and repeated to the model: its result is context, never a new delivery.
    earlier: bool = False


class Turn(BaseModel):
    """What one side said in a conversation."""

    model_config = ConfigDict(frozen=True)

    role: Role
    text: str
    finish_reason: str | None = None
    # Said before this run and repeated to the model: context, never a new delivery.
    earlier: bool = False


class Run(BaseModel):
    """One run of an assistant. Fields that gradeloop does not know are kept, and not read."""

    model_config = ConfigDict(frozen=True, extra="allow")

    id: str
    assistant: str
    # In UTC. None where the record has no time; the store then uses the time of import.
    started_at: datetime | None = None
    status: Status = Status.OK
    error: str | None = None
    # Python's, as one text or a list of lines. Only repairs read it.
    traceback: Any = None
    model: str | None = None
    instructions: str | None = None
    instructions_version: str | None = None
    # The client could not revalidate the instructions, and used the last that it knew.
    instructions_stale: bool = False
    variables: dict[str, Any] = Field(default_factory=dict)
    input: Any = None
    tools: tuple[str, ...] = ()
    facts: Any = None
    calls: tuple[Call, ...] = ()
    reply: str | None = None
    # Why the model stopped writing, in its provider's words.
    finish_reason: str | None = None
    turns: tuple[Turn, ...] = ()
    # The tracing left out what was said. That is not the same as nothing being said.
    content_missing: bool = False
    due: bool | None = None
    locale: str | None = None
    # The reader's, as an IANA name. Release 0.1 stored any value here unread, so none is refused.
    timezone: Any = None
    tags: dict[str, Any] = Field(default_factory=dict)

    @property
    def task(self) -> str:
        """The input as text."""
        if self.input is None or isinstance(self.input, str):
            return self.input or ""
        return json.dumps(self.input, ensure_ascii=False)

    @property
    def stated_timezone(self) -> object:
        """The `timezone` in any case style. Readers keep its spelling, which is part of the run's hash."""
        extra = (self.model_extra or {}).items()
        return self.timezone or next((value for name, value in extra if _TIMEZONE.fullmatch(name)), None)

    @property
    def failed(self) -> bool:
        return self.status is Status.ERROR

    @property
    def is_unfinished(self) -> bool:
        """Whether its process ended before it did, so that it was rebuilt from the client's journal."""
        return self.failed and self.tags.get(UNFINISHED) is True

    @property
    def is_guard_only(self) -> bool:
        """Whether only the server's guard has seen it, so that its record is still to come."""
        return self.tags.get(GUARD_ONLY) is True

    def content(self) -> dict[str, Any]:
        """Returns the run as JSON values. Defaults are left out, so a field added later changes no hash."""
        content = self.model_dump(exclude_defaults=True)
        if self.started_at:
            content["started_at"] = self.started_at.isoformat()
        return content

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles only what is set, which takes half the time."""
        return _run_of, (self.model_dump(exclude_defaults=True),)


def _run_of(content: dict[str, Any]) -> Run:
    return Run.model_validate(content)


def tool_names(run: Run) -> set[str]:
    """Returns the tools that a run declares or calls."""
    return {*run.tools, *[call.tool for call in run.calls]}


@dataclass(slots=True)
class EncodedRun:
    """A run as the store holds it, with all that storing it needs.

    It travels between processes without the `Run`, which is made again only if someone asks for it.
    """

    json: str
    hash: str
    id: str
    assistant: str
    started_at: datetime | None
    instructions_version: str | None
    instructions_hash: str | None
    tags: dict[str, Any]
    tools: set[str]
    _run: Run | None = field(default=None, compare=False, repr=False)

    @classmethod
    def of(cls, run: "Run | EncodedRun") -> "EncodedRun":
        if isinstance(run, EncodedRun):
            return run
        content = run.content()
        return cls(
            _COMPACT.encode(content),
            digest(content),
            run.id,
            run.assistant,
            run.started_at,
            run.instructions_version,
            digest(run.instructions) if run.instructions else None,
            run.tags,
            tool_names(run),
            run,
        )

    @property
    def run(self) -> Run:
        if self._run is None:
            self._run = _run_of(json.loads(self.json))
        return self._run

    def __reduce__(self) -> tuple[Any, ...]:
        return EncodedRun, _WITHOUT_THE_RUN(self)


_WITHOUT_THE_RUN = attrgetter(*(column.name for column in fields(EncodedRun) if column.compare))
