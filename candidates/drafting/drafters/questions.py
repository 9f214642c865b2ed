"""The ways in which a model is asked for an edit. Each turn takes the next, so that edits differ."""

from dataclasses import dataclass

from gradeloop.candidates.failures import Cause
from gradeloop.records.results import Check
from gradeloop.settings.schema import AssistantSettings


@dataclass(frozen=True)
class Question:
    words: str
    # A field that the model fills before the rule. A weak model's rule is more concrete for it.
    note: str | None = None
    # Whether it asks to change a sentence, and not for a new one.
    changes: bool = False
    # Whether a new sentence goes last, wherever the model would have put it.
    goes_last: bool = False


NEVER = Question(
    'In "rule", write a rule that begins with Never, and says what to do instead.', goes_last=True
)
_FOR_ANY_CAUSE = (
    Question('In "rule", write the rule that stops this mistake.'),
    Question(
        'In "form", say by which marks or form the mistake can be seen. '
        'In "rule", forbid everything of that form.',
        note="form",
    ),
    Question(
        "Which sentence is nearest to this mistake? Keep what it says, and make it exact.", changes=True
    ),
    NEVER,
    Question(
        'In "needless", say which part of the message the reader could do without. '
        'In "rule", tell the assistant to leave such parts out.',
        note="needless",
    ),
    Question(
        'In "rule", write a strict rule that begins with Always, '
        "and says what a correct message consists of.",
        goes_last=True,
    ),
    Question(
        'In "rule", write a rule of at most ten words that leaves no room for the mistake.', goes_last=True
    ),
    Question(
        'In "lacks", say what the assistant was not told. In "rule", tell it what to do without that.',
        note="lacks",
    ),
    Question(
        "Which sentence leads to this mistake? Reword it, so that it prevents the mistake.", changes=True
    ),
)
# A placeholder mostly stands for the sender, whom instructions name and do not say to sign as.
_FOR_A_BLANK = Question(
    'In "sender", name the organisation that the assistant writes for. '
    'In "rule", tell the assistant to write that very name in place of the wrong words.',
    note="sender",
)
# A model takes "a blank" for an empty space, and "does not follow" for a figure that is missing.
_MISTAKES: dict[str, str] = {
    Check.BLANK: "it wrote a placeholder",
    Check.NUMBERS: "it wrote a figure that it made up, or worked out wrongly",
}


def question_for(cause: Cause, turn: int) -> Question:
    questions = list(_FOR_ANY_CAUSE)
    if cause.kind == Check.BLANK and not cause.judged:
        questions.insert(3, _FOR_A_BLANK)
    return questions[turn % len(questions)]


def mistake_in_words(cause: Cause, settings: AssistantSettings) -> str:
    """Describes a cause to a model. The words hold no recorded text."""
    if cause.judged or cause.kind not in _MISTAKES:
        return cause.meaning(settings.criteria)
    return " ".join(filter(None, (_MISTAKES[cause.kind], cause.shape and f"({cause.shape})")))
