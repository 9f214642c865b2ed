"""The chat completions API of OpenAI and of the servers that copy it."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

from pydantic import BaseModel, Field

from gradeloop.llm.prompts import json_object
from gradeloop.llm.providers.families import host_of, is_azure, is_openai_reasoner, openai_defaults
from gradeloop.llm.providers.logprobs import ReplyToken, chances_of_yes
from gradeloop.llm.providers.protocol import (
    CHAT_COMPLETIONS,
    CUT_OFF,
    EFFORT,
    LOGPROBS,
    NO_TEXT,
    REFUSED,
    TEMPERATURE,
    Completion,
    Count,
    Droppable,
    OrNone,
    Provider,
    Request,
)
from gradeloop.records.model_calls import Prompt, ToolRequest
from gradeloop.records.results import ModelFailure
from gradeloop.settings.models import ModelSettings

_OLD_LIMIT = Droppable("max_tokens", r"'max_tokens'.*max_completion_tokens' instead")
_PATH = "/chat/completions"
# The fields of a message, and of a call, that a server which gave them wants back with the tools' results.
_MESSAGE_REASONING, _CALL_REASONING = {"reasoning_content", "reasoning_details"}, {"extra_content"}


class _Function(BaseModel):
    name: str
    # Some servers that copy the API give the object itself.
    arguments: str | dict[str, Any] = ""


class _ToolCall(BaseModel):
    id: str | None = None
    function: _Function
    # Gemini's thought signature.
    extra_content: OrNone[dict[str, Any]] = None


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None
    # Ollama and OpenRouter use the first name, DeepSeek and llama.cpp the second.
    reasoning: OrNone[str] = None
    reasoning_content: OrNone[str] = None
    # OpenRouter's form of signed reasoning, Gemini's included.
    reasoning_details: OrNone[list[dict[str, Any]]] = None


class _Logprobs(BaseModel):
    content: list[ReplyToken]


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: OrNone[_Logprobs] = None
    # With an error here or beside the choices, as OpenRouter sends them, this is no completion.
    error: None = None


class _CompletionDetails(BaseModel):
    reasoning_tokens: Count = None


class _Usage(BaseModel):
    prompt_tokens: Count = None
    completion_tokens: Count = None
    total_tokens: Count = None
    completion_tokens_details: OrNone[_CompletionDetails] = None
    reasoning_tokens: Count = None

    @property
    def output_tokens(self) -> int | None:
        """Returns the tokens of the reply and its reasoning, each counted once.

        OpenAI, OpenRouter, DeepSeek and Ollama count reasoning inside `completion_tokens`. Gemini and xAI
        count it beside them, so that it shows in the total.
        """
        details = self.completion_tokens_details or _CompletionDetails()
        completion = self.completion_tokens or 0
        reasoning = details.reasoning_tokens or self.reasoning_tokens or 0
        if self.total_tokens and self.prompt_tokens:
            return max(completion, reasoning, self.total_tokens - self.prompt_tokens) or None
        # A part cannot be larger than its whole.
        return (completion + reasoning if reasoning > completion else completion) or None


class _ChatCompletion(BaseModel):
    model: str = Field(min_length=1)
    choices: list[_Choice] = Field(min_length=1)
    usage: OrNone[_Usage] = None
    system_fingerprint: OrNone[str] = None
    error: None = None


def _url(settings: ModelSettings) -> str:
    parts = urlsplit(settings.base_url)
    path = parts.path.rstrip("/").removesuffix(_PATH)
    if "api-version" in parse_qs(parts.query) and path in ("", "/openai"):
        path = f"/openai/deployments/{quote(settings.model, safe='')}"
    return parts._replace(path=path + _PATH, fragment="").geturl()


def headers(settings: ModelSettings, key: str | None) -> dict[str, str]:
    if not key:
        return {}
    return {"api-key": key} if is_azure(settings) else {"Authorization": f"Bearer {key}"}


def top_logprobs(settings: ModelSettings) -> int:
    return 5 if is_azure(settings) else 20


def _body(request: Request) -> dict[str, Any]:
    settings, prompt = request.settings, request.prompt
    body: dict[str, Any] = {
        "model": settings.model,
        "messages": list(_messages(prompt)),
        _name_of_limit(request): settings.max_tokens,
    }
    if prompt.schema:
        report = {"name": "report", "strict": True, "schema": prompt.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": report}
    if prompt.tools:
        body["tools"] = [{"type": "function", "function": asdict(tool)} for tool in prompt.tools]
    if request.temperature is not None:
        body["temperature"] = request.temperature
    if request.effort:
        body["reasoning_effort"] = request.effort
    if request.logprobs:
        body |= {"logprobs": True, "top_logprobs": top_logprobs(settings)}
    return body


def _name_of_limit(request: Request) -> str:
    """Returns the name that the server reads: OpenAI refuses the old one, and Ollama reads no other."""
    settings = request.settings
    at_openai = is_azure(settings) or host_of(settings).endswith(".openai.com")
    # A name with a slash is a router's, which translates the limit.
    wants_new = at_openai or (is_openai_reasoner(settings) and "/" not in settings.model)
    return "max_completion_tokens" if wants_new or _OLD_LIMIT.name in request.refused else "max_tokens"


def _messages(prompt: Prompt) -> Iterator[dict[str, Any]]:
    yield {"role": "system", "content": prompt.system}
    yield {"role": "user", "content": prompt.user}
    for turn in prompt.conversation:
        if not turn.requests:
            yield {"role": turn.role.value, "content": turn.text}
            continue
        calls = list(map(_tool_call, turn.requests))
        reasoning = _reasoning_in(turn.requests[0], _MESSAGE_REASONING)
        yield {"role": "assistant", "content": turn.text or None, "tool_calls": calls, **reasoning}
        for request, result in zip(turn.requests, turn.results, strict=True):
            yield {"role": "tool", "tool_call_id": request.id, "content": result}


def _tool_call(request: ToolRequest) -> dict[str, Any]:
    function = {"name": request.tool, "arguments": arguments_text(request)}
    call = {"id": request.id, "type": "function", "function": function}
    return call | _reasoning_in(request, _CALL_REASONING)


def _reasoning_in(request: ToolRequest, names: set[str]) -> dict[str, Any]:
    return {name: value for fields in request.reasoning for name, value in fields.items() if name in names}


def arguments_text(request: ToolRequest) -> str:
    """Returns the arguments as a JSON object, since some servers refuse a history with anything else."""
    return json.dumps({} if isinstance(request.arguments, str) else request.arguments, ensure_ascii=False)


def parsed_arguments(arguments: str | dict[str, Any]) -> str | dict[str, Any]:
    """Returns the object that a model wrote, or its text if that is no object."""
    if isinstance(arguments, str) and isinstance(parsed := json_object(arguments or "{}"), dict):
        return parsed
    return arguments


def _read(content: bytes, prompt: Prompt) -> Completion:
    completion = _ChatCompletion.model_validate_json(content)
    choice, usage = completion.choices[0], completion.usage or _Usage()
    text = choice.message.content
    return Completion(
        completion.model,
        text,
        _unfinished(choice, is_free=not prompt.schema),
        usage.prompt_tokens,
        usage.output_tokens,
        completion.system_fingerprint,
        chances_of_yes(text, choice.logprobs.content) if text and choice.logprobs else (),
        tuple(_tool_requests(choice.message)),
        usage.total_tokens,
        choice.message.reasoning or choice.message.reasoning_content or "",
    )


def _tool_requests(message: _Message) -> Iterator[ToolRequest]:
    """Yields each call with its own reasoning. The first also keeps the message's."""
    for place, call in enumerate(message.tool_calls or ()):
        fields = call.model_dump(include=_CALL_REASONING, exclude_none=True)
        if not place:
            fields |= message.model_dump(include=_MESSAGE_REASONING, exclude_none=True)
        arguments = parsed_arguments(call.function.arguments)
        yield ToolRequest(
            call.id or f"call_{place}", call.function.name, arguments, (fields,) if fields else ()
        )


def _unfinished(choice: _Choice, *, is_free: bool) -> ModelFailure | None:
    """Returns why there is no answer. A model that is free of a schema may call tools, or say nothing."""
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return REFUSED
    if choice.finish_reason == "length":
        return CUT_OFF
    if is_free:
        return None if choice.finish_reason in (None, "stop", "eos", "tool_calls") else NO_TEXT
    if choice.finish_reason not in (None, "stop", "eos") or choice.message.content is None:
        return NO_TEXT
    return None


PROVIDER = Provider(
    url=_url,
    headers=headers,
    body=_body,
    read=_read,
    defaults=openai_defaults,
    droppable=(CHAT_COMPLETIONS, _OLD_LIMIT, TEMPERATURE, EFFORT, LOGPROBS),
)
