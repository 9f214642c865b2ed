import pytest
from asking import prompt, reason
from scripted_model import Response, approves


def server(read, fingerprint="fp_ollama"):
    usage = {"prompt_tokens": read, "completion_tokens": 20}
    return lambda request: Response(
        approves(request).body | {"usage": usage, "system_fingerprint": fingerprint}
    )


@pytest.mark.parametrize(
    ("words", "read", "context", "cut"),
    [
        pytest.param(4200, 2050, 4096, True, id="to half the context"),
        pytest.param(4200, 2050, None, True, id="to half of an unknown context"),
        pytest.param(7000, 3002, 6000, True, id="to half of an odd context"),
        pytest.param(2100, 2048, None, True, id="to the whole of an unknown context"),
        pytest.param(3000, 3000, 3000, True, id="to the whole context"),
        pytest.param(4000, 4090, 4096, True, id="while answering"),
        pytest.param(2000, 2050, 4096, False, id="just that long"),
        pytest.param(3900, 4000, 4096, False, id="nearly full"),
        pytest.param(3000, 1, 4096, False, id="all cached"),
        pytest.param(3000, 700, 4096, False, id="partly cached"),
    ],
)
def test_a_cut_prompt_is_told_from_a_whole_one(model, client, words, read, context, cut):
    model.script = server(read)
    model.pages["/api/ps"] = {"models": [{"name": "scripted:latest", "context_length": context}]}
    assert reason(client().ask(prompt("word " * words))) == ("too_long" if cut else None)


def test_a_cut_is_seen_in_a_script_that_takes_many_tokens_a_letter(model, client):
    model.script = server(2050)
    assert reason(client().ask(prompt("予約" * 900))) == "too_long"


def test_another_server_is_neither_suspected_nor_asked_for_listings(model, client):
    model.script = server(2050, fingerprint="fp_1")
    asked = client()
    assert (asked.ask(prompt("word " * 9000)).fault, asked.weights_digest(), model.fetched) == (
        None,
        None,
        [],
    )


def test_the_digest_is_that_of_the_models_own_tag_and_is_fetched_once(model, client):
    model.script = server(30)
    tags = [{"name": "scripted:7b", "digest": "aaa"}, {"name": "Scripted:latest", "digest": "bbb"}]
    model.pages["/api/tags"] = {"models": tags}
    asked = client()
    asked.ask(prompt())
    assert (asked.weights_digest(), asked.weights_digest(), model.fetched) == ("bbb", "bbb", ["/api/tags"])


def test_a_hidden_listing_gives_no_digest(model, client):
    model.script = server(30)
    asked = client()
    asked.ask(prompt())
    assert asked.weights_digest() is None
