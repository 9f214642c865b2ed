"""The drafter that is a model. It returns edits, so that what it does not touch cannot change."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from gradeloop.candidates.drafter import Brief, NoDraft
from gradeloop.candidates.edits import Edit
from gradeloop.candidates.failures import Fault
from gradeloop.core.exchanges import Prompt, Purpose
from gradeloop.core.instructions import Source
from gradeloop.core.results import Check, NoAnswer, Unanswered
from gradeloop.llm.client import Model
from gradeloop.llm.prompts import PromptTemplate, closed_object, json_object
from gradeloop.store.database import Store
from gradeloop.store.exchanges import Occasion, keep_exchange

FAULTS_SHOWN = 6
MAX_EDITS = 50
_TEMPLATE = PromptTemplate("gradeloop.candidates", "prompt.j2")
_EDIT = closed_object({name: {"type": "string"} for name in ("why", "find", "replace")})
_SCHEMA = closed_object({"edits": {"type": "array", "items": _EDIT}})
_EDITS = TypeAdapter(list[Edit])
_MEANINGS: dict[str, str] = {
    Check.BLANK: "a placeholder was left unfilled",
    Check.LEAKED_VALUE: "a program's missing value is shown to the reader",
    Check.ESCAPES: "an escape sequence is shown where a line break or a letter should be",
    Check.EMPTY: "the message is empty",
    Check.CUT_OFF: "the message stops before its content is complete",
    Check.NUMBERS: "a number does not agree with the facts that the assistant was given",
}


class ModelDrafter:
    source = Source.MODEL

    def __init__(self, model: Model, store: Store) -> None:
        self.author = model.settings.model
        self._model, self._store = model, store

    def edits(self, brief: Brief) -> Sequence[Edit] | NoDraft:
        exchange = self._model.ask(drafting_prompt(brief))
        edits = exchange.fault or _edits_in(exchange.reply or "")
        fault = edits if isinstance(edits, Unanswered) else None
        keep_exchange(
            self._store, replace(exchange, fault=fault), Occasion(brief.base.assistant, Purpose.DRAFT)
        )
        if isinstance(edits, Unanswered):
            return NoDraft(f"{self.author} gave no draft ({edits.reason}): {edits.detail}")
        return edits


def drafting_prompt(brief: Brief) -> Prompt:
    return _TEMPLATE.render(
        _SCHEMA,
        instructions=brief.base.text,
        fixed=brief.fixed,
        faults=[(fault, _meaning(fault, brief)) for fault in _sample(brief)],
    )


def _sample(brief: Brief) -> list[Fault]:
    """The latest fault of each kind, then the next latest, so that no kind crowds out the rest."""
    seen: Counter[str] = Counter()
    ranked = []
    for failure in reversed(brief.failures):
        for fault in failure.faults:
            seen[fault.kind] += 1
            ranked.append((seen[fault.kind], fault))
    return [fault for _, fault in sorted(ranked, key=lambda pair: pair[0])[:FAULTS_SHOWN]]


def _meaning(fault: Fault, brief: Brief) -> str:
    """In the product's or the user's words only: a finding's detail can hold recorded text."""
    if fault.judged and (criterion := brief.criteria.get(fault.kind)):
        return f"the message does not meet this criterion: {criterion.sentence}"
    return _MEANINGS.get(fault.kind, f"the message breaks the rule {fault.kind}")


def _edits_in(reply: str) -> list[Edit] | Unanswered:
    content = json_object(reply)
    if isinstance(content, Unanswered):
        return content
    try:
        edits = _EDITS.validate_python(content.get("edits"))
    except ValidationError:
        return Unanswered(NoAnswer.BAD_JSON, "the reply is not a list of edits")
    if not 0 < len(edits) <= MAX_EDITS:
        return Unanswered(NoAnswer.BAD_JSON, f"the reply has {len(edits):,} edits; expected 1 to {MAX_EDITS}")
    return edits
