"""What the report says about the judge: what looks wrong, how it was calibrated, and the corrected rate."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlmodel import Session

from gradeloop.core.text import pluralize
from gradeloop.judge.context import with_context
from gradeloop.judge.pinning.aliases import Strength
from gradeloop.judge.pinning.pin import Pin
from gradeloop.judge.rubric import Rubric
from gradeloop.records.labels import Calibration, Label, Split
from gradeloop.records.model_calls import Prompt
from gradeloop.records.results import BAD_ANSWERS, FailureReason, JudgeAnswer, Message, Verdict
from gradeloop.reporting.alerts import Alert, AlertCode, Severity
from gradeloop.settings.schema import AssistantSettings
from gradeloop.stats.agreement import confusion_of, corrected_pass_rate
from gradeloop.stats.rates import Estimate, Rate
from gradeloop.store.judging.labels import calibrations_of, randomly_labelled
from gradeloop.store.judging.model_calls import pass_rate, usable_replies
from gradeloop.store.runs.tallies import Tally

# A good assistant can pass for a long stretch. Failing throughout is what reading the wrong text looks like.
_SUSPICIOUS = {Verdict.FAIL: 5, Verdict.PASS: 20}
_LABELS_TO_CORRECT = 30
_OF_EACH_TO_CORRECT = 5
_UNUSABLE = BAD_ANSWERS - {FailureReason.REFUSAL}
_FIX_THE_MODEL = "Name a fixed model in the settings; `gradeloop judge pin` shows what differs."
_PIN_AGAIN = "`gradeloop judge pin` shows what differs, and `gradeloop judge pin --live` accepts it."
_STOPPED_BY = {
    FailureReason.DRIFTED: "it has drifted from its pin",
    FailureReason.PIN_CHANGED: "its settings differ from its pin",
    FailureReason.WRONG_MODEL: "another model answered than the pinned one",
    FailureReason.MOVING_ALIAS: "its name is a moving alias",
}


@dataclass(frozen=True)
class JudgeHealth:
    pin: Pin
    # The latest on the working labels, the first on the held-out ones, and the latest repeat on those.
    calibrations: list[Calibration]
    # Of distinct messages, under this pin.
    raw: Rate
    # Or why there is none.
    corrected: Estimate | str
    random_labels: int


def judge_health(session: Session, assistant: str, settings: AssistantSettings, pin: Pin) -> JudgeHealth:
    """Returns the judge's calibrations and pass rates. A message that was sent many times counts once."""
    raw = pass_rate(session, assistant, pin.id)
    names = settings.criteria
    # An aligned judge has seen the working labels, so they would understate its errors.
    split = Split.HELD_OUT if pin.alignment else Split.ALL
    drawn = [
        label
        for label in randomly_labelled(session, assistant)
        if label.judge_input.is_in(split) and len(label.covers(names)) == len(names)
    ]
    answers = answers_on_record(session, assistant, settings, pin, drawn)
    errors = confusion_of((label.verdict(names), bool(answer.passed)) for label, answer in answers)
    passes, fails = errors.sensitivity.total, errors.specificity.total
    kind = "held-out labels" if pin.alignment else "labels"
    corrected: Estimate | str
    if passes + fails < _LABELS_TO_CORRECT or min(passes, fails) < _OF_EACH_TO_CORRECT:
        corrected = (
            f"needs {_LABELS_TO_CORRECT} random {kind} on judged messages, "
            f"{_OF_EACH_TO_CORRECT} of each kind; "
            f"there are {pluralize(passes, 'pass', 'passes')} and {pluralize(fails, 'fail')}"
        )
    else:
        corrected = (
            corrected_pass_rate(raw, errors) or "the labels do not show the judge to be better than chance"
        )
    finished = [
        calibration for calibration in calibrations_of(session, assistant, pin.id) if calibration.conclusion
    ]
    latest = {
        (calibration.split is Split.WORKING, calibration.spent): calibration for calibration in finished
    }
    return JudgeHealth(pin, list(latest.values()), raw, corrected, passes + fails)


def judge_alerts(pin: Pin | None, tallies: Sequence[Tally]) -> Iterator[Alert]:
    """Yields a warning for each sign that the judge has stopped, or cannot be trusted."""
    for reason, why in _STOPPED_BY.items():
        if waiting := sum(tally.runs for tally in tallies if tally.reason == reason):
            problem = f"the judge has stopped, because {why}; not judged: {pluralize(waiting, 'run')}"
            fix = _PIN_AGAIN if reason is FailureReason.PIN_CHANGED else _FIX_THE_MODEL
            yield Alert(AlertCode.JUDGE_STOPPED, Severity.WARNING, problem, fix, (reason,))
    if pin is None:
        return
    if pin.strength is Strength.ALIAS:
        problem = (
            f"the pin is weak: {pin.model} is a moving alias, and only the canaries would notice a change"
        )
        yield Alert(AlertCode.WEAK_PIN, Severity.WARNING, problem, _FIX_THE_MODEL, (pin.model,))
    if len(usual := {canary.usual for canary in pin.canaries}) == 1 and not pin.alignment:
        verdict = Verdict.FAIL if any(usual) else Verdict.PASS
        yield Alert(
            AlertCode.UNIFORM_CANARIES,
            Severity.WARNING,
            f"the judge {verdict}ed all {len(pin.canaries)} test messages (canaries) alike, "
            f"so it may {verdict} anything",
            "Measure it with `gradeloop judge calibrate`, or try a stronger model. If it is right about "
            "them, add `canaries` of the other kind and run `gradeloop judge pin --live`.",
            (verdict,),
        )
    verdicts: Counter[Verdict] = Counter()
    for tally in tallies:
        if tally.pin == pin.id and tally.verdict in _SUSPICIOUS:
            verdicts[tally.verdict] += tally.runs
    unusable = sum(tally.runs for tally in tallies if tally.reason in _UNUSABLE)
    if unusable >= _SUSPICIOUS[Verdict.FAIL] and unusable > verdicts.total():
        yield Alert(
            AlertCode.UNUSABLE_ANSWERS,
            Severity.WARNING,
            "most of the judge's answers are garbled or point at no sentence of the message "
            f"({unusable:,} runs)",
            "`gradeloop judge calls --json` shows what it was sent and what it said.",
        )
    for verdict, many in _SUSPICIOUS.items():
        if verdicts[verdict] == verdicts.total() >= many:
            yield Alert(
                AlertCode.UNIFORM_VERDICTS,
                Severity.WARNING,
                f"the judge has {verdict}ed every run ({verdicts.total():,} of {verdicts.total():,})",
                "Check with `gradeloop show` that it reads the right text, "
                "and measure it with `gradeloop judge calibrate`.",
                (verdict,),
            )


def disagreements(
    session: Session, assistant: str, settings: AssistantSettings, pin: Pin, labels: Sequence[Label]
) -> Iterator[tuple[Label, JudgeAnswer]]:
    """Yields the labels that the judge contradicts.

    Held-out ones stay out, or criteria would be fit to them.
    """
    working = [label for label in labels if label.judge_input.is_in(Split.WORKING)]
    for label, answer in answers_on_record(session, assistant, settings, pin, working):
        if answer.passed != label.verdict(settings.criteria):
            yield label, answer


def answers_on_record(
    session: Session, assistant: str, settings: AssistantSettings, pin: Pin, labels: Sequence[Label]
) -> Iterator[tuple[Label, JudgeAnswer]]:
    """Yields each label whose criteria the pin has answered on. Those that it sees alike count once."""
    rubric = Rubric.of(session, assistant, settings.criteria, pin)
    prompts: dict[str, Prompt] = {}
    # By each criterion's name with the hash of its prompt.
    asked: dict[tuple[tuple[str, str], ...], tuple[Label, Message]] = {}
    for label in () if rubric.lost else labels:
        shown = with_context(session, label.judge_input, label.run, settings)
        by_name = rubric.prompts(shown, label.covers(settings.criteria))
        if hashes := {name: prompt.hash for name, prompt in by_name.items()}:
            asked.setdefault(tuple(hashes.items()), (label, shown.message))
            prompts |= {hashes[name]: prompt for name, prompt in by_name.items()}
    replies = usable_replies(session, prompts, pin.id)
    for questions, (label, message) in asked.items():
        calls = {name: replies[hash] for name, hash in questions if hash in replies}
        if len(calls) == len(questions) and not (answer := rubric.answer(calls, message)).fault:
            yield label, answer
