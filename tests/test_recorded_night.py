"""Replays a real model's replies. They were recorded from SmolLM2-1.7B-Instruct on Ollama."""

import pytest
from recorded_night import MESSAGES, play, recorded
from scripted_model import Response


@pytest.fixture
def night(project, model):
    exchanges = recorded()

    def replay(request):
        return next(Response(one["response"]) for one in exchanges if one["request"] == request.body)

    model.script = replay
    play(project, model, exchanges[0]["request"]["model"])
    return project


def test_the_requests_are_still_those_that_were_recorded(night, model):
    sent = sorted(str(request.body) for request in model.requests)
    assert sent == sorted(str(one["request"]) for one in recorded())


def test_a_real_judges_replies_become_verdicts_with_quotes_from_the_message(night):
    """It is a weak judge: it also passes the two messages that have no next step."""
    results = night.results()
    for id, text in MESSAGES.items():
        [reading] = results[id]["readings"]
        assert (results[id]["verdict"], text[reading["start"] : reading["end"]]) == ("pass", reading["quote"])


def test_a_real_drafters_edit_of_words_that_are_not_in_the_instructions_is_refused(night):
    by_model, stock = night.candidates()
    assert (by_model["status"], by_model["objections"][0]["guard"]) == ("refused", "bad_edit")
    assert stock["status"] == "pending"
