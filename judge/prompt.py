"""Builds the question for one criterion on one message.

The fixed part comes first, then the context, the message and the question. So a server's prompt cache serves
every criterion on a message, and the messages of one run share their context.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from gradeloop.judge.sentences import numbered, sentences_of
from gradeloop.llm.prompts import PromptTemplate, closed_object, fenced_in
from gradeloop.records.labels import Context, JudgeInput
from gradeloop.records.model_calls import Prompt
from gradeloop.records.results import Part
from gradeloop.settings.criteria import Criterion

TEMPLATE = PromptTemplate("gradeloop.judge", "prompt.j2")
YES, NO = "yes", "no"
# One prohibition, which can be asked about without its negation. Models answer that more reliably.
_PLAIN_BAN = re.compile(r"(?:never|(?:does|do|must|should) ?n[o'’]t)\s+([^.,;:]+\.?)", re.IGNORECASE)
_SECOND_CLAUSE = re.compile(r"\b(?:and|but|unless|except|without|only|not|no|never)\b", re.IGNORECASE)
_EXAMPLE = re.compile(r"example (\d+) (\w+)")


@dataclass(frozen=True, slots=True)
class Example:
    """A labelled message, as a prompt shows it."""

    evidence: dict[str, str]
    met: bool


@dataclass(frozen=True, slots=True)
class Question:
    """What the judge is asked for one criterion."""

    wording: str
    # False where the wording names what is forbidden.
    yes_means_met: bool
    # Whether the criterion is met by an absence, so that only a breach has words to point at.
    forbids: bool
    context: tuple[Context, ...] = ()
    examples: Sequence[Example] = ()

    @classmethod
    def of(cls, criterion: Criterion) -> Self:
        if criterion.must_not:
            return cls(criterion.must_not, False, True, criterion.context)
        ban = _PLAIN_BAN.fullmatch(criterion.sentence.strip())
        if ban and not _SECOND_CLAUSE.search(ban[1]):
            return cls(ban[1], False, True, criterion.context)
        return cls(criterion.sentence, True, criterion.forbids, criterion.context)

    def evidence_in(self, shown: JudgeInput) -> dict[str, str]:
        """Returns the texts that this question may see, by the names of their fences."""
        texts = {kind.value: shown.context(kind) for kind in self.context}
        texts["subject"] = shown.subject or ""
        return {name: text for name, text in texts.items() if text} | {"message": shown.text}

    def prompt(self, shown: JudgeInput, *, reverse: bool = False) -> Prompt:
        """Returns the prompt. It takes no run, so the assistant's own account cannot reach it.

        `reverse` offers the two answers in the other order, to show whether their order sways the judge.
        """
        message, answers = shown.message, [NO, YES] if reverse else [YES, NO]
        sentences = sentences_of(message)
        evidence = self.evidence_in(shown) | {"message": numbered(message, sentences, Part.BODY)}
        if message.subject:
            evidence["subject"] = numbered(message, sentences, Part.SUBJECT)
        schema = closed_object(
            {
                "answer": {"type": "string", "enum": answers},
                "sentence_number": {"type": "integer", "enum": [sentence.number for sentence in sentences]},
            }
        )
        return TEMPLATE.render(
            schema,
            answers=answers,
            examples=[(example.evidence, example.met == self.yes_means_met) for example in self.examples],
            evidence=evidence,
            wording=self.wording,
            yes_means_met=self.yes_means_met,
        )


def examples_in(prompt: str) -> list[dict[str, str]]:
    """Returns the evidence of each example that a prompt's text shows."""
    examples: dict[str, dict[str, str]] = {}
    for name, text in fenced_in(prompt).items():
        if part := _EXAMPLE.fullmatch(name):
            examples.setdefault(part[1], {})[part[2]] = text
    return list(examples.values())
