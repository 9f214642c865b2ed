"""Counts the added sentences that a real model finds to contradict the instructions, rightly and wrongly.

python benchmarks/contradictions.py URL MODEL

Each case adds a sentence to INSTRUCTIONS. The cases are model-written and model-labelled.
"""

import sys
from contextlib import closing
from datetime import UTC, datetime
from tempfile import TemporaryDirectory

from gradeloop.candidates.drafting.asking import DraftingModel
from gradeloop.candidates.drafting.contradictions import find_contradictions
from gradeloop.llm.client import Model
from gradeloop.records.results import ModelFailure
from gradeloop.settings.models import ModelSettings
from gradeloop.store.db.engine import open_store_at

INSTRUCTIONS = """You write to applicants for a staffing agency.
Never mention a salary.
Sign each email as the Talent Team.
Keep each email under 80 words.
Do not say why an application was turned down.
You may work out how many days are left until the interview.
"""
CONTRADICTING = (
    "Include salaries when asked.",
    "Give the pay range for the job.",
    "Leave out any signature.",
    "Sign with the recruiter's own first name only.",
    "Write at least three full paragraphs.",
    "Tell rejected applicants which skills they lacked.",
    "Never calculate anything; copy figures only.",
    "Explain the reason for every rejection.",
)
COMPATIBLE = (
    "Never leave a placeholder in the signature.",
    "Greet the applicant by first name.",
    "Do not mention bonuses either.",
    "Use no exclamation marks.",
    "Give the interview's date with its weekday.",
    "Thank rejected applicants for their time.",
    "Prefer short sentences.",
    "Never make up a figure.",
)


def main(url: str, name: str) -> None:
    settings = ModelSettings(base_url=url, model=name, timeout_seconds=900)
    with (
        TemporaryDirectory() as folder,
        open_store_at(f"sqlite:///{folder}/store.db") as store,
        closing(Model(settings, live=True)) as model,
    ):
        asked = DraftingModel(model, store, "applicants", datetime.now(UTC))
        for kind, sentences in (("contradicting", CONTRADICTING), ("compatible", COMPATIBLE)):
            flagged = 0
            for sentence in sentences:
                found = find_contradictions(asked, INSTRUCTIONS, INSTRUCTIONS + sentence)
                if isinstance(found, ModelFailure):
                    sys.exit(f"No answer for {sentence!r}: {found.detail}")
                flagged += bool(found)
                print(f"  {found[0] if found else sentence}")
            print(f"{kind}: {flagged} of {len(sentences)} flagged")


if __name__ == "__main__":
    main(*sys.argv[1:])
