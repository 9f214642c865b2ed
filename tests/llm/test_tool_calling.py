"""A round of tool calling goes out as the vendors' SDKs send it, and is read as they read it."""

import anthropic
import openai
import pytest
from scripted_model import anthropic_message, completion, response_object
from trials import calls, says

from gradeloop.records.model_calls import Prompt, PromptTurn, ToolOffer
from gradeloop.records.runs import Role

SCHEMA = {"type": "object", "properties": {"day": {"type": "string"}}, "required": ["day"]}
OFFER = ToolOffer("count", "Counts.", SCHEMA)
OPENING = Prompt("Be brief.", "How many?", {}, tools=(OFFER,))


def second_round(model, asked):
    requests = asked.ask(OPENING).requests
    asked.ask(
        Prompt("Be brief.", "How many?", {}, (PromptTurn(Role.ASSISTANT, "", requests, ("41",)),), (OFFER,))
    )
    return requests[0], model.requests[-1].body


def test_a_round_agrees_with_openais(model, client):
    model.script = lambda request: calls(request, "count", day="Monday")
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "How many?"}]
    tools = [
        {"type": "function", "function": {"name": "count", "description": "Counts.", "parameters": SCHEMA}}
    ]
    ask = {"model": "scripted", "tools": tools, "max_tokens": 1024, "temperature": 0}
    with openai.OpenAI(base_url=model.url, api_key="k") as sdk:
        said = sdk.chat.completions.create(messages=messages, **ask).choices[0].message
        result = {"role": "tool", "tool_call_id": said.tool_calls[0].id, "content": "41"}
        sdk.chat.completions.create(messages=[*messages, said, result], **ask)
    request, body = second_round(model, client())
    assert (request.tool, request.arguments) == ("count", {"day": "Monday"})
    assert body == model.requests[1].body


def test_a_round_agrees_with_anthropics(model, client):
    model.script = lambda request: calls(request, "count", day="Monday")
    messages = [{"role": "user", "content": "How many?"}]
    tools = [{"name": "count", "description": "Counts.", "input_schema": SCHEMA}]
    ask = {"model": "scripted", "system": "Be brief.", "tools": tools, "max_tokens": 1024}
    with anthropic.Anthropic(base_url=model.url.removesuffix("/v1"), api_key="k") as sdk:
        said = sdk.messages.create(messages=messages, **ask).content
        result = {"type": "tool_result", "tool_use_id": said[0].id, "content": "41"}
        messages += [{"role": "assistant", "content": said}, {"role": "user", "content": [result]}]
        sdk.messages.create(messages=messages, **ask)
    request, body = second_round(model, client(api="anthropic"))
    assert (request.tool, request.arguments) == ("count", {"day": "Monday"})
    assert body == model.requests[1].body


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_a_model_without_a_schema_may_end_without_a_word(model, client, api):
    model.script = lambda request: says(request, None)
    assert client(api=api).ask(OPENING).fault is None


def test_arguments_that_are_not_json_are_kept_as_text(model, client):
    broken = [{"function": {"name": "count", "arguments": '{"day": '}}]
    model.script = lambda request: completion(None, finish_reason="tool_calls", tool_calls=broken)
    assert client().ask(OPENING).requests[0].arguments == '{"day": '


def test_a_round_agrees_with_that_of_the_responses_api(model, client):
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
    call = {"type": "function_call", "call_id": "c1", "name": "count", "arguments": '{"day": "Monday"}'}
    model.script = lambda request: response_object(None, reasoning, call)
    question = {"role": "user", "content": "How many?"}
    tool = {
        "type": "function",
        "name": "count",
        "description": "Counts.",
        "parameters": SCHEMA,
        "strict": False,
    }
    ask = {"model": "gpt-6-sol", "instructions": "Be brief.", "tools": [tool], "max_output_tokens": 8192}
    ask |= {"store": False, "include": ["reasoning.encrypted_content"]}
    with openai.OpenAI(base_url=model.url, api_key="k") as sdk:
        output = sdk.responses.create(input=[question], **ask).output
        result = {"type": "function_call_output", "call_id": "c1", "output": "41"}
        sdk.responses.create(input=[question, *output, result], **ask)
    request, body = second_round(model, client(api="responses", model="gpt-6-sol"))
    assert request.arguments == {"day": "Monday"}
    assert body == model.requests[1].body


def test_geminis_thought_signature_goes_back_with_its_call(model, client):
    signed = {"google": {"thought_signature": "sealed"}}
    call = {"id": "c1", "function": {"name": "count", "arguments": "{}"}, "extra_content": signed}
    model.script = lambda request: completion(None, finish_reason="tool_calls", tool_calls=[call])
    _, body = second_round(model, client())
    assert body["messages"][2]["tool_calls"][0]["extra_content"] == signed


@pytest.mark.parametrize(
    "reasoning",
    [
        {"reasoning_details": [{"type": "reasoning.encrypted", "data": "sealed", "id": "c1"}]},
        {"reasoning_content": "Count first."},
        {"reasoning_content": ""},
    ],
)
def test_openrouters_and_deepseeks_reasoning_goes_back_with_its_message(model, client, reasoning):
    call = {"id": "c1", "type": "function", "function": {"name": "count", "arguments": "{}"}}
    model.script = lambda _: completion(None, finish_reason="tool_calls", tool_calls=[call], **reasoning)
    _, body = second_round(model, client())
    assert body["messages"][2] == {"role": "assistant", "content": None, "tool_calls": [call], **reasoning}


@pytest.mark.parametrize("phase", [{}, {"phase": "commentary"}])
def test_the_responses_api_gets_its_items_back_in_their_order_and_with_their_phase(model, client, phase):
    first, second = ({"type": "reasoning", "summary": [], "encrypted_content": seal} for seal in "ab")
    said = {"type": "message", "content": [{"type": "output_text", "text": "Counting."}], **phase}
    call = {"type": "function_call", "call_id": "c1", "name": "count", "arguments": "{}"}
    other_call = call | {"call_id": "c2"}
    model.script = lambda _: response_object(None, first, said, call, second, other_call)
    asked = client(api="responses")
    answer = asked.ask(OPENING)
    turn = PromptTurn(Role.ASSISTANT, answer.reply, answer.requests, ("41", "9"))
    asked.ask(Prompt("Be brief.", "How many?", {}, (turn,), (OFFER,)))
    commentary = {"role": "assistant", "content": "Counting.", **phase}
    assert model.requests[1].body["input"][1:6] == [first, commentary, call, second, other_call]


def test_claudes_thinking_goes_back_with_its_call(model, client):
    blocks = [
        {"type": "thinking", "thinking": "Count first.", "signature": "sealed"},
        {"type": "redacted_thinking", "data": "sealed"},
        {"type": "tool_use", "id": "c1", "name": "count", "input": {}},
    ]
    response = anthropic_message(None, stop_reason="tool_use")
    response.body["content"] = blocks
    model.script = lambda request: response
    _, body = second_round(model, client(api="anthropic"))
    assert body["messages"][1]["content"] == blocks
