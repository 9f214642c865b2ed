"""Takes one run through capture, the checks and the verdict table. The judge's answers are passed in."""

import copyreg
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from operator import attrgetter
from typing import Any

from gradeloop.capture.delivery import capture
from gradeloop.capture.tool_results import apply_tool_result_settings
from gradeloop.checks.runner import Checked, apply_alone, check_run
from gradeloop.checks.verdicts import Judgement, decide
from gradeloop.core.decision_table import DecisionRule
from gradeloop.core.errors import nearest
from gradeloop.grading.custom_rules import Answers, custom_rules_of, recording_functions
from gradeloop.records.false_alarms import Fingerprints
from gradeloop.records.results import (
    Capture,
    CaptureGap,
    CaptureGapKind,
    CriterionResult,
    FailureReason,
    Finding,
    JudgeAnswer,
    Message,
    ModelFailure,
    NumberNote,
    Result,
    Verdict,
)
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings, SettingsFile

_UNREAD = ModelFailure(FailureReason.NOT_LIVE, "no judge has read it")
_UNDECIDED = ModelFailure(
    FailureReason.NO_EVIDENCE, "the judge pointed at no sentence of the message for a criterion"
)
_OVERRULED = ModelFailure(
    FailureReason.FALSE_ALARM,
    "the judge's objection is marked as a false alarm, and only a judge passes a run",
)
_NEVER_SENT = ModelFailure(FailureReason.FALSE_ALARM, "the guard stopped a message for a false alarm")


@dataclass(slots=True)
class CheckedRun:
    """All that plain code can tell of a run."""

    messages: tuple[Message, ...]
    checked: Checked
    due: bool
    settings: AssistantSettings
    # The fingerprints of the run's false alarms.
    marked: Collection[str] = ()
    unreached: tuple[str, ...] = ()

    def marking(self, marked: Collection[str]) -> "CheckedRun":
        """Returns a copy with these false alarms, and no others."""
        fingerprints = Fingerprints(self.messages)
        findings = tuple(
            replace(finding, false_alarm=fingerprints.of(finding) in marked)
            for finding in self.checked.findings
        )
        return replace(self, checked=replace(self.checked, findings=findings), marked=marked)

    def result(self, answers: Sequence[JudgeAnswer] = (), pin: str | None = None) -> Result:
        """Returns the verdict, given the judge's answer for each message, or for none."""
        if self.marked:
            answers = self._overruled(answers)
        rule = self._rule(self._judgement(answers) if answers else Judgement.INCOMPLETE)
        reason: CaptureGapKind | FailureReason | None = None
        detail = None
        if rule.then is Verdict.HARNESS_BROKEN:
            gap = next(iter(self.checked.blind_spots), None) or self._missing_message()
            reason, detail = gap.kind, gap.detail
        elif rule.then is Verdict.NOT_JUDGED:
            error = _first_error(answers) if answers else _UNREAD
            reason, detail = error.reason, error.detail
        readings = _readings(answers) if answers else ()
        checked = self.checked
        return Result(
            verdict=rule.then,
            decided_by=rule.name,
            reason=reason,
            detail=detail,
            messages=self.messages,
            findings=checked.findings,
            numbers=checked.numbers,
            blind_spots=checked.blind_spots,
            readings=readings,
            pin=pin if readings else None,
            unreached=self.unreached,
        )

    @property
    def awaits_judge(self) -> bool:
        """Whether only a judge can decide it. Cheaper than a whole result."""
        was_stopped = self.marked and any(message.blocked for message in self.messages)
        return not was_stopped and self._rule(Judgement.INCOMPLETE).then is Verdict.NOT_JUDGED

    def _rule(self, judgement: Judgement) -> DecisionRule[Verdict]:
        return decide(
            findings=[finding for finding in self.checked.findings if finding.counts],
            blind=bool(self.checked.blind_spots),
            sent=bool(self.messages),
            due=self.due,
            judgement=judgement,
        )

    def _overruled(self, answers: Sequence[JudgeAnswer]) -> Sequence[JudgeAnswer]:
        """Applies the false alarms to the judge's answers.

        An answer whose every objection is a false alarm decides nothing. Nor can a blocked message pass.
        """
        if any(message.blocked for message in self.messages):
            return [JudgeAnswer(fault=_NEVER_SENT)]
        fingerprints, overruled = Fingerprints(self.messages), []

        def is_marked(reading: CriterionResult) -> bool:
            return reading.met is False and fingerprints.of(reading) in self.marked

        for index, answer in enumerate(answers):
            readings = tuple(
                replace(reading, false_alarm=is_marked(replace(reading, message=index)))
                for reading in answer.readings
            )
            is_void = any(reading.false_alarm for reading in readings) and not any(
                reading.counts for reading in readings
            )
            overruled.append(JudgeAnswer(readings, _OVERRULED if is_void else answer.fault))
        return overruled

    def _judgement(self, answers: Sequence[JudgeAnswer]) -> Judgement:
        valid = [answer for answer in answers if answer.readings and not answer.fault]
        if any(reading.met is False for answer in valid for reading in answer.readings):
            return Judgement.UNMET
        return Judgement.MET if valid and len(valid) == len(self.messages) else Judgement.INCOMPLETE

    def _missing_message(self) -> CaptureGap:
        if self.settings.tools or self.settings.reply_is_delivery:
            fix = (
                "the assistant sent nothing, or used a tool that is not listed. "
                'If it may rightly send nothing, set delivery = "optional"'
            )
        else:
            fix = "list or mark the assistant's delivery tools, or set reply_is_delivery = true"
        return CaptureGap(CaptureGapKind.NO_MESSAGE, f"a message was due and none was captured; {fix}")


def function_answers(run: Run, settings: SettingsFile) -> Answers | None:
    """Calls the user's rule functions, so that another process can run the other checks without their code.

    A function may keep state, print, or hold a connection or a large model, so it stays in one process.
    """
    assistant = settings.assistants.get(run.assistant)
    if not (assistant and assistant.rules and any(rule.function for rule in assistant.rules.values())):
        return None
    answers: Answers = {}
    run = apply_tool_result_settings(run, assistant)
    apply_alone(run, capture(run, assistant), assistant, recording_functions(run, settings, answers))
    return answers


def examine(run: Run, settings: SettingsFile, answers: Answers | None = None) -> CheckedRun:
    """Captures a run's messages, and puts them through the checks. `answers` are `function_answers`."""
    assistant = settings.assistants.get(run.assistant)
    if assistant is None:
        assistant = AssistantSettings()
        captured = Capture(blind_spots=(unknown_assistant(run.assistant, settings.assistants),))
    else:
        run = apply_tool_result_settings(run, assistant)
        captured = capture(run, assistant)
    own_rules = custom_rules_of(run, settings, answers) if assistant.rules else None
    checked = check_run(run, captured, assistant, own_rules)
    is_due = assistant.is_due(run.due) and not captured.is_held
    unreached = tuple(to for message in captured.undelivered for to in message.to)
    return CheckedRun(captured.messages, checked, is_due, assistant, unreached=unreached)


def _pickle_by_constructor(record_type: Any) -> None:
    """Spares pickle from looking up a dataclass's fields for each record, which is most of its work."""
    values = attrgetter(*(field.name for field in fields(record_type)))
    copyreg.pickle(record_type, lambda record: (record_type, values(record)))


for _record_type in (Checked, Finding, Message, NumberNote):
    _pickle_by_constructor(_record_type)


def examine_all(
    settings: SettingsFile, runs: Sequence[tuple[Run, Answers | None]]
) -> list[tuple[tuple[Message, ...], Checked, bool, tuple[str, ...]]]:
    """Returns each run's `CheckedRun` without its settings, which need not travel between processes."""
    examined = (examine(run, settings, answers) for run, answers in runs)
    return [(run.messages, run.checked, run.due, run.unreached) for run in examined]


def as_checked(run: Run, result: Result, settings: SettingsFile) -> CheckedRun:
    """Returns what the checks had found behind a stored result, before any false alarm. No check runs."""
    assistant = settings.of(run.assistant)
    findings = tuple(replace(finding, false_alarm=False) for finding in result.findings)
    checked = Checked(findings, result.numbers, result.blind_spots)
    is_held = not result.messages and capture(apply_tool_result_settings(run, assistant), assistant).is_held
    is_due = assistant.is_due(run.due) and not is_held
    return CheckedRun(result.messages, checked, is_due, assistant, unreached=result.unreached)


def with_false_alarms(run: Run, result: Result, settings: SettingsFile, marked: Collection[str]) -> Result:
    """Decides a stored result again, with these false alarms. No check runs, and no judge is asked."""
    examined = as_checked(run, result, settings).marking(marked)
    by_code = examined.result()
    if by_code.verdict is not Verdict.NOT_JUDGED:
        return by_code
    return examined.result(_answers_in(result), result.pin)


def _answers_in(result: Result) -> list[JudgeAnswer]:
    """Returns the judge's answers as they were before any false alarm."""
    unread = _UNREAD
    if isinstance(result.reason, FailureReason) and result.reason is not FailureReason.FALSE_ALARM:
        unread = ModelFailure(result.reason, result.detail or "")
    by_message: list[list[CriterionResult]] = [[] for _ in result.messages]
    for reading in result.readings:
        by_message[reading.message].append(replace(reading, false_alarm=False))
    answers = []
    for readings in by_message:
        met = {reading.met for reading in readings}
        error = _UNDECIDED if None in met and False not in met else None
        answers.append(JudgeAnswer(tuple(readings), error if readings else unread))
    return answers


def _first_error(answers: Sequence[JudgeAnswer]) -> ModelFailure:
    """Returns the error to report.

    A retryable one comes first, since its message could still fail the run.
    """
    errors = [answer.fault for answer in answers if answer.fault]
    return min(errors, key=lambda error: not error.reason.is_retryable, default=_UNREAD)


def _readings(answers: Sequence[JudgeAnswer]) -> tuple[CriterionResult, ...]:
    return tuple(
        replace(reading, message=index) for index, answer in enumerate(answers) for reading in answer.readings
    )


def unknown_assistant(name: str, known: Collection[str]) -> CaptureGap:
    similar = nearest(name, known)
    hint = f'; the nearest name there is "{similar}"' if similar else ""
    return CaptureGap(CaptureGapKind.UNKNOWN_ASSISTANT, f'the settings have no assistant "{name}"{hint}')
