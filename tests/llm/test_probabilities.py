import math

import pytest
from asking import in_turn, prompt
from scripted_model import approves, completion, error


def token(text, probability=1, others=None):
    listed = [{"token": t, "logprob": math.log(p)} for t, p in {text: probability, **(others or {})}.items()]
    return {**listed[0], "top_logprobs": listed}


def spelled(*tokens, text=None):
    tokens = [token(one) if isinstance(one, str) else one for one in tokens]
    response = completion(text or "".join(one["token"] for one in tokens))
    response.body["choices"][0]["logprobs"] = {"content": tokens}
    return response


TRUE, FALSE = token(" true", 0.9, {" false": 0.1}), token(" false", 0.8, {" true": 0.2})
CASES = {
    "in order": (spelled('{"a":', TRUE, ', "b":', FALSE, "}"), (0.9, 0.2)),
    "not inside strings": (spelled('{"q": "so \\"', TRUE, '\\\\", "a":', FALSE, "}"), (0.2,)),
    "among the two alone": (spelled('{"a":', token(" true", 0.3, {' "': 0.6, " false": 0.1}), "}"), (0.75,)),
    "spellings add up": (spelled('{"a":', token(" true", 0.5, {"true": 0.2, "false": 0.3}), "}"), (0.7,)),
    "split": (spelled('{"a": ', token("tr", 0.6, {"fal": 0.4}), "ue", "}"), (0.6,)),
    "joined to a colon": (spelled('{"a"', token(":true", 0.6, {":false": 0.4}), "}"), (0.6,)),
    "the other unlisted": (spelled('{"a":', token(" true", 0.09, {" {": 0.8, "1": 0.01}), "}"), (0.9,)),
    "no alternatives": (spelled('{"a":', {"token": "false", "logprob": math.log(0.7)}, "}"), (0.3,)),
    "after reasoning": (spelled("It is", FALSE, '{"a":', TRUE, "}", text='{"a": true}'), (0.9,)),
    "garbled letters": (
        spelled('{"q": "\ufffd\ufffd", "a":', TRUE, "}", text='{"q": "é", "a": true}'),
        (0.9,),
    ),
    "another text's tokens": (spelled('{"a":', TRUE, "}", text='{"a": false}'), ()),
    "an odd shape": (spelled({"token": '{"a": true}'}), ()),
    "none given": (completion({"a": True}), ()),
}


@pytest.mark.parametrize(("response", "expected"), CASES.values(), ids=CASES)
def test_each_boolean_gets_its_probability_of_true(model, client, response, expected):
    model.script = in_turn(response)
    exchange = client().ask(prompt(), probabilities=True)
    assert (exchange.fault, exchange.probabilities) == (None, pytest.approx(expected))


@pytest.mark.parametrize("refusal", [error(403, "You may not request logprobs"), error(400, "Bad field")])
def test_a_server_that_refuses_logprobs_is_asked_for_them_once(model, client, refusal):
    model.script = lambda request: refusal if "logprobs" in request.body else approves(request)
    asked = client()
    assert [asked.ask(prompt(), probabilities=True).fault for _ in range(2)] == [None, None]
    assert ["logprobs" in request.body for request in model.requests] == [True, False, False]


def test_a_rejection_for_another_cause_is_not_held_against_logprobs(model, client):
    model.script = lambda request: error(400) if request.message == "bad" else approves(request)
    asked = client()
    asked.ask(prompt("bad"), probabilities=True)
    asked.ask(prompt(), probabilities=True)
    assert "logprobs" in model.requests[-1].body
