"""One run through capture, checks and the verdict table. The judge's answers are handed in."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from gradeloop.capture.delivery import capture
from gradeloop.capture.tool_results import as_settings_read_it
from gradeloop.checks.run import Checked, check_run
from gradeloop.checks.verdicts import Judgement, decide
from gradeloop.core.errors import nearest
from gradeloop.core.results import (
    Answer,
    Blindness,
    BlindSpot,
    Capture,
    Message,
    NoAnswer,
    Reading,
    Result,
    Unanswered,
    Verdict,
)
from gradeloop.core.runs import Run
from gradeloop.core.settings import AssistantSettings, Delivery, SettingsFile
from gradeloop.grading.own_rules import own_rules

_UNREAD = Unanswered(NoAnswer.NOT_LIVE, "no judge has read it")


@dataclass(slots=True)
class Examined:
    """All that plain code can tell of a run."""

    messages: tuple[Message, ...]
    checked: Checked
    due: bool
    settings: AssistantSettings

    def result(self, answers: Sequence[Answer] = (), pin: str | None = None) -> Result:
        """The verdict, given the judge's answer for each message, or for none."""
        rule = decide(
            findings=[finding for finding in self.checked.findings if not finding.warning],
            blind=bool(self.checked.blind_spots),
            sent=bool(self.messages),
            due=self.due,
            judgement=self._judgement(answers) if answers else Judgement.INCOMPLETE,
        )
        reason: Blindness | NoAnswer | None = None
        detail = None
        if rule.then is Verdict.HARNESS_BROKEN:
            spot = next(iter(self.checked.blind_spots), None) or self._missing_message()
            reason, detail = spot.kind, spot.detail
        elif rule.then is Verdict.NOT_JUDGED:
            fault = _first_fault(answers) if answers else _UNREAD
            reason, detail = fault.reason, fault.detail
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
        )

    def _judgement(self, answers: Sequence[Answer]) -> Judgement:
        valid = [answer for answer in answers if answer.readings and not answer.fault]
        if any(reading.met is False for answer in valid for reading in answer.readings):
            return Judgement.UNMET
        return Judgement.MET if valid and len(valid) == len(self.messages) else Judgement.INCOMPLETE

    def _missing_message(self) -> BlindSpot:
        if self.settings.tools or self.settings.reply_is_delivery:
            mend = 'if that can be right, set delivery = "optional"'
        else:
            mend = "list or mark the assistant's delivery tools, or set reply_is_delivery = true"
        return BlindSpot(Blindness.NO_MESSAGE, f"a message was due and none was captured; {mend}")


def examine(run: Run, settings: SettingsFile) -> Examined:
    assistant = settings.assistants.get(run.assistant)
    if assistant is None:
        assistant = AssistantSettings()
        captured = Capture(blind_spots=(unknown_assistant(run.assistant, settings.assistants),))
    else:
        run = as_settings_read_it(run, assistant)
        captured = capture(run, assistant)
    due = assistant.delivery is Delivery.REQUIRED if run.due is None else run.due
    checked = check_run(run, captured, assistant, own_rules(run, settings) if assistant.rules else None)
    return Examined(captured.messages, checked, due, assistant)


def _first_fault(answers: Sequence[Answer]) -> Unanswered:
    """A reason that may pass comes first: the message that it holds up could still fail the run."""
    faults = [answer.fault for answer in answers if answer.fault]
    return min(faults, key=lambda fault: not fault.reason.may_pass, default=_UNREAD)


def _readings(answers: Sequence[Answer]) -> tuple[Reading, ...]:
    return tuple(
        replace(reading, message=index) for index, answer in enumerate(answers) for reading in answer.readings
    )


def unknown_assistant(name: str, known: Collection[str]) -> BlindSpot:
    similar = nearest(name, known)
    hint = f'; the nearest name there is "{similar}"' if similar else ""
    return BlindSpot(Blindness.UNKNOWN_ASSISTANT, f'the settings have no assistant "{name}"{hint}')
