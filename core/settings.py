"""The settings that `gradeloop.toml` can hold."""

import re
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator, Field, model_validator

from gradeloop.core.fact_settings import FactSettings
from gradeloop.core.rule_settings import Level, OwnRule
from gradeloop.core.setting_types import Choice, Section, Text, Texts

_FORBIDS = re.compile(
    r"\s*(?:(?:the (?:message|response|reply|email)|it)\s+)?"
    r"(?:never|no|avoids?|(?:does|do|is|must|should) ?n[o'’]t|(?:has|contains|makes|gives) no)\b",
    re.IGNORECASE,
)
_MENTIONS_TASK = re.compile(r"\b(?:task|request|question|ask|input)(?:s|ed)?\b", re.IGNORECASE)


class Delivery(Choice):
    REQUIRED = "required"
    OPTIONAL = "optional"


class NumberSource(Choice):
    FACTS = "facts"
    TOOLS = "tools"
    OFF = "off"


class Api(Choice):
    OPENAI = "openai"


def _jmespath(expression: str) -> str:
    try:
        jmespath.compile(expression)
    except JMESPathError:
        raise ValueError(
            "is not a JMESPath expression; write a path such as message.body, "
            "and put a name that holds a hyphen or a space in double quotes"
        ) from None
    return expression


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("is not a web address; write one such as http://127.0.0.1:11434/v1")
    if parts.username or parts.password:
        raise ValueError("holds a password; put the key in the variable that api_key_env names")
    return url


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise ValueError("must be the name of an environment variable, never the key itself")
    return name


JmesPath = Annotated[str, AfterValidator(_jmespath)]


class DeliveryTool(Section):
    """Where a delivering tool's arguments hold the message."""

    body: JmesPath
    to: JmesPath | None = None
    subject: JmesPath | None = None


class Criterion(Section):
    """What a message must, or must not, do. A plain sentence stands for `must`."""

    must: Text | None = None
    must_not: Text | None = None
    task: bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_sentence(cls, value: Any) -> Any:
        return {"must": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if (self.must is None) == (self.must_not is None):
            raise ValueError("needs exactly one of must and must_not")
        return self

    @property
    def sentence(self) -> str:
        return self.must or f"Must not: {self.must_not}"

    @property
    def forbids(self) -> bool:
        """Whether it is met by an absence, so that the breach is what can be quoted."""
        return bool(_FORBIDS.match(self.sentence))

    @property
    def needs_task(self) -> bool:
        return bool(_MENTIONS_TASK.search(self.sentence)) if self.task is None else self.task


class ModelSettings(Section):
    """A model behind an API: the judge or the drafter."""

    api: Api = Api.OPENAI
    base_url: Annotated[str, AfterValidator(_web_address)]
    model: Text
    api_key_env: Annotated[str, AfterValidator(_variable_name)] | None = None
    temperature: float = Field(default=0, ge=0, le=2)
    max_tokens: int = Field(default=1024, ge=1)
    timeout_seconds: float = Field(default=300, gt=0)


class AssistantSettings(Section):
    sources: Texts = ()
    delivery: Delivery = Delivery.REQUIRED
    reply_is_delivery: bool = False
    tools: dict[str, DeliveryTool] = {}
    numbers: NumberSource = NumberSource.FACTS
    numbers_in_instructions: bool = False
    locale: Text = "en"
    facts: dict[Text, FactSettings] = {}
    checks: dict[Text, Level] = {}
    allow: Texts = ()
    rules: dict[Text, OwnRule] = {}
    criteria: dict[Text, Criterion] = {}
    fixed: Texts = ()
    recent_days: int = Field(default=14, ge=1, le=36500)
    failures_to_draft: int = Field(default=3, ge=3)


class SettingsFile(Section):
    sources: Texts = ()
    assistants: dict[str, AssistantSettings] = {}
    judge: ModelSettings | None = None
    drafter: ModelSettings | None = None


class Settings(SettingsFile):
    """A settings file's content and its place. The store, the lock and the sources are found from there."""

    path: Path

    @property
    def folder(self) -> Path:
        return self.path.parent
