"""Drafts with a model, which adds, replaces or removes one sentence, for one cause.

The model names a sentence by a number that the schema lists, so an edit cannot miss.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, Self
from unicodedata import east_asian_width

from gradeloop.candidates.drafting.asking import bad_reply, listed_number, number_schema
from gradeloop.candidates.drafting.drafters.protocol import DraftRequest, NoDraft, Proposal
from gradeloop.candidates.drafting.drafters.questions import NEVER, Question, mistake_in_words, question_for
from gradeloop.candidates.drafting.edits import Outline
from gradeloop.candidates.drafting.evidence import Evidence, Example, fitted
from gradeloop.candidates.failures import with_causes
from gradeloop.core.text import normalize
from gradeloop.llm.client import Model
from gradeloop.llm.prompts import PromptTemplate, closed_object
from gradeloop.records.instructions import Edit, Source
from gradeloop.records.model_calls import Prompt
from gradeloop.records.results import ModelFailure
from gradeloop.settings.schema import AssistantSettings

_TEMPLATE = PromptTemplate("gradeloop.candidates.drafting.drafters", "prompt.j2")
_TEXT = {"type": "string"}
_EXAMPLES_SHOWN = 2
# So many turns in a row see the same examples, which a server then has in its cache.
_TURNS_ON_THE_SAME_EXAMPLES = 3
_LONGEST_SENTENCE = 600
# What a model copies from the way that it was shown the instructions.
_COPIED_MARKER = re.compile(r"\A(?:\d{1,4}[.)]|[-*•])\s+")


class ModelDrafter:
    source = Source.MODEL

    def __init__(self, author: str) -> None:
        self.author = author

    @classmethod
    def create(cls, settings: AssistantSettings, model: Model | None) -> Self | None:
        return cls(model.settings.model) if model else None

    def draft(self, request: DraftRequest) -> Proposal | NoDraft | ModelFailure:
        if not (request.model and request.examples):
            return NoDraft("the failing runs were deleted meanwhile")
        [(cause, _)] = Counter(example.fault.cause for example in request.examples).most_common(1)
        examples = [example for example in request.examples if example.fault.cause == cause]
        first = request.turn // _TURNS_ON_THE_SAME_EXAMPLES * _EXAMPLES_SHOWN % len(examples)
        examples = (examples[first:] + examples[:first])[:_EXAMPLES_SHOWN]
        outline = Outline(request.text)
        question = question_for(cause, request.turn) if outline.sentences else NEVER
        meaning = cause.meaning(request.settings.criteria)

        def render(evidence: Evidence) -> Prompt:
            return _TEMPLATE.render(
                _schema(question, outline.numbers),
                instructions=outline.numbered(),
                fixed=request.settings.fixed,
                meaning=meaning,
                mistake=mistake_in_words(cause, request.settings),
                evidence=evidence,
                question=question,
            )

        prompt = fitted(examples, request.failed_drafts, render, request.model.model.settings)
        edited = request.model.ask(prompt, partial(_read_edit, outline, question, examples))
        if isinstance(edited, ModelFailure):
            return edited
        text, old, new = edited
        runs = tuple(failure.run for failure in with_causes(request.failures, [cause.name]))
        return Proposal(text, (Edit(old, new, meaning, runs, (cause.name,)),))


def _schema(question: Question, numbers: Sequence[int]) -> dict[str, Any]:
    """Returns the reply's schema. A model writes the fields in this order."""
    if question.changes:
        return closed_object({"number": number_schema(numbers), "rule": _TEXT})
    note = {question.note: _TEXT} if question.note else {}
    place = {} if question.goes_last else {"after": number_schema(numbers)}
    return closed_object(note | {"rule": _TEXT} | place)


def _read_edit(
    outline: Outline, question: Question, examples: Sequence[Example], content: dict[str, Any]
) -> tuple[str, str, str] | ModelFailure:
    """Returns the edited text, the old sentence and the new one."""
    if not isinstance(written := content.get("rule"), str):
        return bad_reply("the reply has no rule")
    sentence = _COPIED_MARKER.sub("", " ".join(written.split()))
    if len(sentence) > _LONGEST_SENTENCE:
        return bad_reply(f"the sentence has over {_LONGEST_SENTENCE} characters")
    if sentence[-1:].isalnum() and east_asian_width(sentence[-1]) != "W":
        sentence += "."
    if _bare(sentence) in {_bare(existing.text) for existing in outline.sentences}:
        return bad_reply("the instructions have that sentence already")
    if sentence and any(_bare(sentence) in normalize(example.fault.excerpt) for example in examples):
        return bad_reply("the sentence is copied from a message")
    number = listed_number(content.get("number" if question.changes else "after"), outline.numbers)
    if number is None and not question.goes_last:
        return bad_reply("the reply names no listed sentence")
    if question.changes and number:
        text = outline.replace(number, sentence) if sentence else outline.remove(number)
        return text, outline[number].text, sentence
    if not sentence:
        return bad_reply("the sentence is empty")
    return outline.add(sentence, after=None if question.goes_last else number), "", sentence


def _bare(sentence: str) -> str:
    return normalize(sentence).rstrip(".")
