"""The chat completions API of OpenAI and of the servers that copy it."""

from typing import Any
from urllib.parse import urlsplit

import httpx
from pydantic import BaseModel, Field, ValidationError

from gradeloop.core.exchanges import Exchange, Prompt
from gradeloop.core.model_settings import ModelSettings
from gradeloop.core.results import NoAnswer, Unanswered

PATH = "chat/completions"


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    model: str = Field(min_length=1)
    choices: list[_Choice] = Field(min_length=1)


def headers(key: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def body(settings: ModelSettings, prompt: Prompt) -> dict[str, Any]:
    # OpenAI's newer models refuse the old name of the limit, and Ollama reads no other.
    hosted = (urlsplit(settings.base_url).hostname or "").endswith((".openai.com", ".azure.com"))
    return {
        "model": settings.model,
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "report", "strict": True, "schema": prompt.schema},
        },
        "temperature": settings.temperature,
        "max_completion_tokens" if hosted else "max_tokens": settings.max_tokens,
    }


def read(response: httpx.Response, asked: Exchange) -> Exchange:
    if not response.is_success:
        return Exchange(asked.prompt, asked.model, fault=_error(response))
    try:
        completion = _Completion.model_validate_json(response.content)
    except ValidationError:
        fault = Unanswered(NoAnswer.SERVER_ERROR, "the server's reply is not a chat completion")
        return Exchange(asked.prompt, asked.model, fault=fault)
    choice = completion.choices[0]
    return Exchange(asked.prompt, asked.model, completion.model, choice.message.content, _unfinished(choice))


def _unfinished(choice: _Choice) -> Unanswered | None:
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return Unanswered(NoAnswer.REFUSAL, "the model refused to answer")
    if choice.finish_reason == "length":
        return Unanswered(NoAnswer.REPLY_CUT_OFF, "the reply hit its token limit; raise max_tokens")
    if choice.finish_reason not in (None, "stop") or choice.message.content is None:
        return Unanswered(NoAnswer.SERVER_ERROR, "the model stopped without an answer")
    return None


def _error(response: httpx.Response) -> Unanswered:
    status = response.status_code
    if "insufficient_quota" in response.text:
        return Unanswered(NoAnswer.QUOTA_SPENT, "the account's quota is spent")
    if "context_length_exceeded" in response.text:
        return Unanswered(NoAnswer.TOO_LONG, "the message is too long for the model")
    if status in (401, 403):
        return Unanswered(NoAnswer.KEY_REFUSED, f"the server refused the key (HTTP {status})")
    if status == 429:
        return Unanswered(NoAnswer.RATE_LIMITED, "the server's rate limit was reached (HTTP 429)")
    if status in (408, 409) or status >= 500:
        return Unanswered(NoAnswer.SERVER_ERROR, f"the server answered HTTP {status}")
    return Unanswered(
        NoAnswer.REQUEST_REJECTED, f"the server answered HTTP {status}; check base_url and model"
    )
