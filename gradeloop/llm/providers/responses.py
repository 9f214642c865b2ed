"""OpenAI's Responses API, which its newest models need for tools."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any
from urllib.parse import parse_qs, urlsplit

from pydantic import BaseModel, ConfigDict, Field

from gradeloop.llm.providers.families import openai_defaults
from gradeloop.llm.providers.logprobs import ReplyToken, chances_of_yes
from gradeloop.llm.providers.openai import arguments_text, headers, parsed_arguments, top_logprobs
from gradeloop.llm.providers.protocol import (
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

_PATH = "/responses"
# A model that does not reason refuses to include its reasoning.
_REASONING = Droppable("encrypted_content", "encrypted.content", lambda request: bool(request.prompt.tools))
_INCOMPLETE: dict[str | None, ModelFailure] = {"max_output_tokens": CUT_OFF, "content_filter": REFUSED}


class _Part(BaseModel):
    type: str
    text: str = ""
    logprobs: OrNone[list[ReplyToken]] = None


class _Item(BaseModel):
    # A reasoning item is sent back as it came.
    model_config = ConfigDict(extra="allow")

    type: str
    content: list[_Part] | None = None
    phase: str | None = None
    call_id: str = ""
    name: str = ""
    arguments: str | dict[str, Any] = ""
    encrypted_content: str | None = None


class _Incomplete(BaseModel):
    reason: str | None = None


class _Usage(BaseModel):
    input_tokens: Count = None
    # Reasoning is part of these.
    output_tokens: Count = None
    total_tokens: Count = None


class _Response(BaseModel):
    model: str = Field(min_length=1)
    output: list[_Item]
    status: str | None = None
    incomplete_details: OrNone[_Incomplete] = None
    usage: OrNone[_Usage] = None
    error: None = None


def _url(settings: ModelSettings) -> str:
    parts = urlsplit(settings.base_url)
    path = parts.path.rstrip("/").removesuffix(_PATH)
    if "api-version" in parse_qs(parts.query) and not path:
        path = "/openai"
    return parts._replace(path=path + _PATH, fragment="").geturl()


def _body(request: Request) -> dict[str, Any]:
    settings, prompt = request.settings, request.prompt
    body: dict[str, Any] = {
        "model": settings.model,
        "instructions": prompt.system,
        "input": list(_items(prompt)),
        "max_output_tokens": settings.max_tokens,
        # By default the vendor keeps each response, where `forget` cannot reach it.
        "store": False,
    }
    include = []
    if prompt.schema:
        report = {"type": "json_schema", "name": "report", "strict": True, "schema": prompt.schema}
        body["text"] = {"format": report}
    if prompt.tools:
        body["tools"] = [{"type": "function", **asdict(tool), "strict": False} for tool in prompt.tools]
        if _REASONING.name not in request.refused:
            include.append("reasoning.encrypted_content")
    if request.temperature is not None:
        body["temperature"] = request.temperature
    if request.effort:
        body["reasoning"] = {"effort": request.effort}
    if request.logprobs:
        body["top_logprobs"] = top_logprobs(settings)
        include.append("message.output_text.logprobs")
    return body | ({"include": include} if include else {})


def _items(prompt: Prompt) -> Iterator[dict[str, Any]]:
    yield {"role": "user", "content": prompt.user}
    for turn in prompt.conversation:
        # Text that has a phase is among the items that led to a call.
        has_phase = any("phase" in item for call in turn.requests for item in call.reasoning)
        for place, call in enumerate(turn.requests):
            yield from call.reasoning
            if turn.text and not (place or has_phase):
                yield {"role": turn.role.value, "content": turn.text}
            arguments = arguments_text(call)
            yield {"type": "function_call", "call_id": call.id, "name": call.tool, "arguments": arguments}
        if not turn.requests:
            yield {"role": turn.role.value, "content": turn.text}
        for call, result in zip(turn.requests, turn.results, strict=True):
            yield {"type": "function_call_output", "call_id": call.id, "output": result}


def _read(content: bytes, prompt: Prompt) -> Completion:
    response = _Response.model_validate_json(content)
    messages = [item for item in response.output if item.type == "message"]
    # Commentary is what a model says on its way to the answer.
    answers = [item for item in messages if item.phase != "commentary"] or messages
    parts = [part for item in answers for part in item.content or ()]
    text = "".join(part.text for part in parts if part.type == "output_text") or None
    tokens = [token for part in parts for token in part.logprobs or ()]
    usage = response.usage or _Usage()
    return Completion(
        response.model,
        text,
        _unfinished(response, parts) or (NO_TEXT if prompt.schema and not text else None),
        usage.input_tokens,
        usage.output_tokens,
        probabilities=chances_of_yes(text, tokens) if text and tokens else (),
        requests=tuple(_tool_requests(response.output)),
        total_tokens=usage.total_tokens,
    )


def _unfinished(response: _Response, parts: list[_Part]) -> ModelFailure | None:
    if any(part.type == "refusal" for part in parts):
        return REFUSED
    if response.status in (None, "completed"):
        return None
    return _INCOMPLETE.get((response.incomplete_details or _Incomplete()).reason, NO_TEXT)


def _tool_requests(output: list[_Item]) -> Iterator[ToolRequest]:
    """Yields each call, with the reasoning and the commentary that led to it."""
    reasoning: list[dict[str, Any]] = []
    for item in output:
        if item.type == "reasoning" and item.encrypted_content:
            reasoning.append(item.model_dump(exclude_unset=True))
        elif item.type == "message" and item.phase:
            # Without its phase, the model would take commentary for its final answer.
            text = "".join(part.text for part in item.content or ())
            reasoning.append({"role": "assistant", "content": text, "phase": item.phase})
        elif item.type == "function_call":
            yield ToolRequest(item.call_id, item.name, parsed_arguments(item.arguments), tuple(reasoning))
            reasoning = []


PROVIDER = Provider(
    url=_url,
    headers=headers,
    body=_body,
    read=_read,
    defaults=openai_defaults,
    droppable=(_REASONING, TEMPERATURE, EFFORT, LOGPROBS),
)
