"""Settings for the models that judge and draft, and for what they may spend."""

import re
from typing import Annotated, Any
from urllib.parse import parse_qs, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gradeloop.core.setting_types import Choice, Section, Text


class Api(Choice):
    OPENAI = "openai"
    ANTHROPIC = "anthropic"


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("is not a web address; write one such as http://127.0.0.1:11434/v1")
    secrets = [name for name in parse_qs(parts.query) if name.lower().endswith(("key", "token"))]
    if parts.username or parts.password or secrets:
        raise ValueError("holds a password; put the key in the variable that api_key_env names")
    return url


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise ValueError("must be the name of an environment variable, never the key itself")
    return name


def _false_as_none(value: object) -> object:
    if value is True:
        raise ValueError("must be a number, or false to leave it out")
    return None if value is False else value


class Price(Section):
    """For a million tokens, in any one currency."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ModelSettings(Section):
    """A model behind an API."""

    api: Api = Api.OPENAI
    base_url: Annotated[str, AfterValidator(_web_address)]
    model: Text
    api_key_env: Annotated[str, AfterValidator(_variable_name)] | None = None
    # None, written `false`, leaves it out of the request.
    temperature: Annotated[float | None, Field(ge=0, le=2), BeforeValidator(_false_as_none)] = 0
    max_tokens: int = Field(default=1024, ge=1)
    # What the model holds, prompt and reply together.
    context_tokens: int | None = Field(default=None, ge=1)
    timeout_seconds: float = Field(default=300, gt=0)
    concurrency: int = Field(default=4, ge=1, le=256)
    requests_per_minute: int | None = Field(default=None, ge=1, le=10_000_000)
    price: Price | None = None
    # Lets a judge be pinned under a name that its vendor moves to newer models.
    accept_alias: bool = False

    @model_validator(mode="before")
    @classmethod
    def _no_temperature_for_anthropic(cls, table: Any) -> Any:
        """Its recent models refuse one, and its SDK sends none."""
        if isinstance(table, dict) and str(table.get("api")).strip().lower() == Api.ANTHROPIC:
            return {"temperature": False, **table}
        return table

    @model_validator(mode="after")
    def _room_for_a_prompt(self) -> "ModelSettings":
        if self.context_tokens is not None and self.context_tokens <= self.max_tokens:
            raise ValueError(
                f"has no room for a prompt; set context_tokens above max_tokens ({self.max_tokens})"
            )
        return self


class BudgetSettings(Section):
    """What one night may spend, on all its models together."""

    calls: int | None = Field(default=None, ge=0)
    tokens: int | None = Field(default=None, ge=0)
    money: float | None = Field(default=None, ge=0)
