"""Stock remedies: a fixed sentence for each kind of finding. The baseline for a model's draft."""

from collections import Counter
from collections.abc import Sequence

from gradeloop.candidates.drafter import Brief, NoDraft
from gradeloop.candidates.edits import Edit
from gradeloop.core.instructions import Source
from gradeloop.core.results import Check
from gradeloop.core.text import counted, flatten

REMEDIES: dict[str, str] = {
    Check.BLANK: (
        "Never leave a placeholder in a message, in brackets or otherwise. "
        "If you do not know a name or a detail, write the sentence without it."
    ),
    Check.LEAKED_VALUE: (
        "Never show a program's stand-in for a missing value, such as undefined, null or NaN. "
        "If a value is missing, say so in plain words or leave it out."
    ),
    Check.ESCAPES: "Use real line breaks in a message, never a backslash followed by a letter.",
    Check.EMPTY: "Never send an empty message. Write the whole text before you send it.",
    Check.CUT_OFF: (
        "Finish every message: whatever you announce must follow in the same message. "
        "Keep it short enough to end properly."
    ),
    Check.NUMBERS: (
        "Use only the numbers that you were given, exactly as given and for the thing that they count. "
        "Never estimate, add up or invent a figure."
    ),
}
# Instructions may be a template, where a brace in a user's sentence would become a variable.
_NO_BRACES = str.maketrans("{}", "()")


class StockDrafter:
    source = Source.STOCK
    author = "stock remedies"

    def edits(self, brief: Brief) -> Sequence[Edit] | NoDraft:
        kinds = Counter((fault.kind, fault.judged) for failure in brief.failures for fault in failure.faults)
        edits = [
            Edit("", sentence, f"{kind}, in {counted(count, 'failure')}")
            for (kind, judged), count in kinds.most_common()
            if (sentence := _remedy(kind, judged, brief))
            and flatten(sentence) not in flatten(brief.base.text)
        ]
        return edits or NoDraft(
            "no stock remedy for these failures is missing from the instructions. "
            "Set a [drafter] and pass --live, or write a draft and run `gradeloop propose`"
        )


def _remedy(kind: str, judged: bool, brief: Brief) -> str | None:
    if not judged:
        return REMEDIES.get(kind)
    if criterion := brief.criteria.get(kind):
        return f"Before you send a message, check it against this: {criterion.sentence.translate(_NO_BRACES)}"
    return None
