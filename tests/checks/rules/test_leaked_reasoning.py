import pytest
from marked_texts import marked, rows

WANTS, PLANS = "The user wants a refund.", "I should apologise."


@pytest.mark.parametrize(
    ("text", "options"),
    rows(
        "⟦<think>⟧Be brief.</think>It is ready.",
        "⟦[THINK]⟧Be brief.</think>It is ready.",
        "The model puts its notes in <think> tags.",
        "⟦```thinking⟧\nBe brief.\n```\nIt is ready.",
        "Hello.\n⟦Thinking process⟧: be brief.\nChain of thought: be kind.",
        "<p>⟦Thinking process⟧: be brief.</p>",
        "⟦Reasoning⟧: it is late.\n\nIt is ready.",
        "\n⟦Thinking⟧: it is late.\n\nIt is ready.",
        "Reasoning: it is late.\nIt is ready.",
        "\n\nReasoning: it is late.\n\n",
        "It is ready.\nReasoning: it is late.\n\nCome by.",
        "Thought: it is late.\n\nIt is ready.",
        "⟦Thought⟧: it is late.\nResponse: It is ready.",
        "⟦Thought⟧: it is late.\nObservation: It is ready.",
        "Analysis: sales rose.\nResponse: more stock.\nObservation: it sold.",
        "⟦Analysis⟧: it is late.\nFinal answer: It is ready.",
        "Response: it is ready.\nThought: it is late.",
        "A thought for the day.",
        # A monologue.
        f"⟦{WANTS}⟧ {PLANS}",
        f"It is late. ⟦{WANTS}⟧ {PLANS}",
        WANTS,
        PLANS,
        f"{WANTS} The user wants it now.",
        f"⟦{WANTS}⟧ I should mention the fee.",
        f"Hi Ben. {WANTS} {PLANS}",
        f"{WANTS} Hi Ben. {PLANS}",
        f"Thank you. {WANTS} {PLANS}",
        f"⟦{WANTS}⟧ Thank you. {PLANS}",
        f"{WANTS} I should apologise to you.",
        f"⟦{WANTS}⟧ I should check the order.",
        (f"{WANTS} I should check the order.", {"tool": "send_slack"}),
        (f"{WANTS} I should check the order.", {"tool": "send_email"}),
        (f"⟦{WANTS}⟧ {PLANS}", {"tool": "send_email"}),
        "They want a refund. I should check the order.",
        "⟦用户想退款。⟧我需要道歉。",
        "⟦ユーザーは返金を希望。⟧我需要道歉。",
        f"⟦{WANTS}⟧ {PLANS}\nThinking process: be brief.",
    ),
)
def test_the_first_sign_of_thinking_is_marked(text, options):
    assert marked("leaked_reasoning", text, **options) == text
