"""Asks a model which sentence of the instructions an added one contradicts.

The guards go by wording, and let "Include salaries when asked" pass under "Never mention a salary". A weak
model names some sentence too readily, so each pair that it names is put to it again, alone.
"""

from contextlib import closing
from datetime import UTC, datetime
from typing import Any

from gradeloop.candidates.drafting.asking import DraftingModel, bad_reply, listed_number, number_schema
from gradeloop.candidates.drafting.edits import Outline
from gradeloop.llm.budget import Budget
from gradeloop.llm.client import Model
from gradeloop.llm.prompts import PromptTemplate, closed_object
from gradeloop.records.instructions import Contradiction, Version
from gradeloop.records.results import FailureReason, ModelFailure
from gradeloop.settings.schema import Settings
from gradeloop.store.db.engine import Store

MOST_SENTENCES = 20

_TEMPLATE = PromptTemplate("gradeloop.candidates.drafting", "contradiction.j2")
# Asked for true or false, a weak model gives the same answer for every pair.
_COMPATIBLE, _CONFLICT = "compatible", "conflict"
_PAIR_SCHEMA = closed_object({"rules": {"type": "string", "enum": [_COMPATIBLE, _CONFLICT]}})
_NONE = 0


def find_contradictions(
    model: DraftingModel, base: str, draft: str
) -> tuple[Contradiction, ...] | ModelFailure:
    """Returns each sentence that the draft adds and that contradicts one which it keeps."""
    known = {sentence.text for sentence in Outline(base).sentences}
    sentences = dict.fromkeys(sentence.text for sentence in Outline(draft).sentences)
    kept = [sentence for sentence in sentences if sentence in known]
    added = [sentence for sentence in sentences if sentence not in known]
    if len(added) > MOST_SENTENCES:
        detail = f"the draft has {len(added):,} new sentences, and at most {MOST_SENTENCES} are asked about"
        return ModelFailure(FailureReason.TOO_LONG, detail)
    found = []
    for sentence in added if kept else ():
        contradicted = _contradicted_by(model, sentence, kept)
        if isinstance(contradicted, ModelFailure):
            return contradicted
        if contradicted:
            found.append(Contradiction(sentence, contradicted))
    return tuple(found)


def contradictions_in_proposal(
    settings: Settings, store: Store, base: Version, text: str, budget: Budget
) -> tuple[Contradiction, ...] | ModelFailure:
    """Asks the drafter's model about a person's draft."""
    chosen = settings.drafter_of(base.assistant) if base.assistant in settings.assistants else None
    if chosen is None:
        return ModelFailure(FailureReason.NOT_LIVE, "the settings have no [drafter]")
    with closing(Model(chosen, live=True, budget=budget)) as model:
        asked = DraftingModel(model, store, base.assistant, datetime.now(UTC))
        return find_contradictions(asked, base.text, text)


def _contradicted_by(model: DraftingModel, added: str, kept: list[str]) -> str | ModelFailure | None:
    numbers = range(_NONE, len(kept) + 1)

    def read_number(content: dict[str, Any]) -> int | ModelFailure:
        number = listed_number(content.get("contradicts"), numbers)
        return bad_reply("the reply names no listed sentence") if number is None else number

    schema = closed_object({"contradicts": number_schema(numbers)})
    number = model.ask(_TEMPLATE.render(schema, kept=kept, added=added, existing=None), read_number)
    if isinstance(number, ModelFailure):
        return number
    if number == _NONE:
        return None
    existing = kept[number - 1]
    conflicts = model.ask(_TEMPLATE.render(_PAIR_SCHEMA, added=added, existing=existing), _read_conflict)
    if isinstance(conflicts, ModelFailure):
        return conflicts
    return existing if conflicts else None


def _read_conflict(content: dict[str, Any]) -> bool | ModelFailure:
    answer = str(content.get("rules")).lower()
    if answer not in (_COMPATIBLE, _CONFLICT):
        return bad_reply(f"the reply is neither {_COMPATIBLE} nor {_CONFLICT}")
    return answer == _CONFLICT
