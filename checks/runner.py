"""Puts one run and its messages through every check that needs no model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.check import check_numbers
from gradeloop.checks.numbers.dates.check import check_dates
from gradeloop.checks.rules.cut_off import last_words
from gradeloop.checks.rules.model_refusal import STOPPED
from gradeloop.checks.rules.registry import CLUES, RULES
from gradeloop.checks.rules.rule import Hit, Rule, Target
from gradeloop.checks.text.allowed import Allowed
from gradeloop.core.text import shorten
from gradeloop.records.results import (
    BLOCKED,
    Capture,
    CaptureGap,
    CaptureGapKind,
    Check,
    Finding,
    FindingCode,
    Message,
    NumberNote,
    NumberStatus,
    Part,
)
from gradeloop.records.runs import Run, hit_token_limit, was_refused
from gradeloop.settings.checks import Level
from gradeloop.settings.schema import AssistantSettings, NumberSource

# Raise it when a check would answer differently, so that recent runs are graded again.
CHECKS_VERSION: int = 11
MAX_MESSAGE_LENGTH = 2_000_000


@dataclass(slots=True)
class Checked:
    findings: tuple[Finding, ...] = ()
    numbers: tuple[NumberNote, ...] = ()
    # The capture's, one for each message that is too long, and one for each check that crashed.
    blind_spots: tuple[CaptureGap, ...] = ()


def check_run(
    run: Run, capture: Capture, settings: AssistantSettings, own_rules: Mapping[str, Rule] | None = None
) -> Checked:
    """Every finding: the run's own, then each message's by rule, then the numbers'."""
    checking = _Checking(run, capture, settings)
    checking.findings += _run_findings(run, capture)
    checking.apply({**RULES, **own_rules} if own_rules else RULES)
    if run.turns or run.finish_reason:
        checking.mark_cut_by_limit(run)
    if settings.numbers is not NumberSource.OFF and checking.is_on(Check.NUMBERS):
        checking.count_numbers()
    return checking.result()


def apply_alone(run: Run, capture: Capture, settings: AssistantSettings, rules: Mapping[str, Rule]) -> None:
    """Calls these rules just where `check_run` would, and no others."""
    _Checking(run, capture, settings).apply(rules)


def _run_findings(run: Run, capture: Capture) -> Iterator[Finding]:
    if run.failed:
        yield Finding(Check.RUN_FAILED, run.error or "the run ended in an error")
    if was_refused(run.finish_reason) and not capture.messages:
        yield Finding(Check.MODEL_REFUSAL, STOPPED)
    for failed_send in capture.failed_sends:
        yield Finding(Check.SEND_FAILED, failed_send)
    if run.due is False:
        sent_unread = any(spot.kind is CaptureGapKind.UNREADABLE_BODY for spot in capture.blind_spots)
        if capture.messages or sent_unread:
            yield Finding(Check.UNWANTED_SEND, "a message was sent and none was due")


class _Checking:
    """What the checks have found so far in one run."""

    def __init__(self, run: Run, capture: Capture, settings: AssistantSettings) -> None:
        self.findings: list[Finding] = []
        self._notes: list[NumberNote] = []
        self._blind_spots = list(capture.blind_spots)
        self._settings = settings
        self._messages: Sequence[Message] = capture.messages
        self._allowed: dict[tuple[int, Part], Allowed] = {}
        self._too_long = {
            index
            for index, message in enumerate(capture.messages)
            if len(message.text) + len(message.subject or "") > MAX_MESSAGE_LENGTH
        }
        if self._too_long:
            detail = (
                f"a message is over the limit of {MAX_MESSAGE_LENGTH:,} characters, so it was not checked"
            )
            self._blind_spots.append(CaptureGap(CaptureGapKind.MESSAGE_TOO_LONG, detail))
            # An empty message keeps its place, so that the others keep their numbers.
            self._messages = [
                replace(message, text="", subject=None) if index in self._too_long else message
                for index, message in enumerate(capture.messages)
            ]
        self._context = RunContext(run, self._messages, settings, capture.sends)

    def is_on(self, check: str) -> bool:
        return self._settings.checks.get(check) is not Level.OFF

    def apply(self, rules: Mapping[str, Rule]) -> None:
        if Level.OFF in self._settings.checks.values():
            rules = {check: rule for check, rule in rules.items() if self.is_on(check)}
        for index, message in enumerate(self._messages):
            if message.subject:
                self._apply_to(message.subject, index, Part.SUBJECT, rules)
            if index not in self._too_long:
                self._apply_to(message.text, index, Part.BODY, rules)

    def mark_cut_by_limit(self, run: Run) -> None:
        """Marks the turns that say so themselves, and the last message if the run says so."""
        cut_texts = {turn.text for turn in run.turns if hit_token_limit(turn.finish_reason)}
        last = len(self._messages) - 1 if hit_token_limit(run.finish_reason) else None
        for index, message in enumerate(self._messages):
            if index == last or (cut_texts and message.text in cut_texts):
                start, end = last_words(self._context.view(message.text))
                detail = "the run hit its token limit"
                self.findings.append(
                    Finding(
                        Check.CUT_OFF,
                        detail,
                        index,
                        message.text[start:end],
                        start,
                        end,
                        code=FindingCode.TOKEN_LIMIT,
                    )
                )

    def count_numbers(self) -> None:
        """Notes every number. Where the date check has a note, it stands in place of the number check's."""
        dates = self._notes_of(Check.DATES, check_dates)
        dated = {(note.message, note.part, place) for note in dates for place in range(note.start, note.end)}
        numbers = self._notes_of(Check.NUMBERS, check_numbers)
        notes = [
            (Check.NUMBERS, note) for note in numbers if (note.message, note.part, note.start) not in dated
        ]
        if dates:
            notes += [(Check.DATES, note) for note in dates]
            notes.sort(key=lambda pair: (pair[1].message, pair[1].part is Part.BODY, pair[1].start))
        for check, note in notes:
            if not self.is_on(check):
                note = replace(note, status=NumberStatus.SET_ASIDE, detail="a date or a time", code=None)
            elif note.status is NumberStatus.NOT_COUNTED:
                place = (note.message, note.quote, note.start, note.end, note.part)
                if self._allows(note.message, note.part, note.start, note.end):
                    note = replace(
                        note, status=NumberStatus.SET_ASIDE, detail="part of an allowed phrase", code=None
                    )
                else:
                    self.findings.append(Finding(check, note.detail, *place, code=note.code))
            self._notes.append(note)

    def _notes_of(self, check: Check, find: Callable[[RunContext], Iterator[NumberNote]]) -> list[NumberNote]:
        try:
            return list(find(self._context))
        except Exception as error:
            if self.is_on(check):
                self._note_crash(check, error)
            return []

    def result(self) -> Checked:
        findings = self.findings
        if levels := self._settings.checks:
            # Dates follow the level of numbers, unless they have their own.
            levels = {Check.DATES: levels.get(Check.NUMBERS, Level.FAIL), **levels}
            findings = [
                replace(finding, warning=True)
                if not finding.warning and levels.get(finding.check) is Level.WARN
                else finding
                for finding in findings
                if self.is_on(finding.check)
            ]
        return Checked(
            (*findings, *self._blocked_without_fault(findings)), tuple(self._notes), tuple(self._blind_spots)
        )

    def _blocked_without_fault(self, findings: Sequence[Finding]) -> list[Finding]:
        """A message that reached nobody must not pass, though the facts or settings have changed since."""
        blocked = {index for index, message in enumerate(self._messages) if message.blocked}
        # A blind spot keeps the run from passing too, and is the likelier reason for the block.
        if not blocked or self._blind_spots:
            return []
        deciding = [finding for finding in findings if not finding.warning]
        if blocked <= {one.message for one in deciding} or any(
            one.check == Check.UNWANTED_SEND for one in deciding
        ):
            return []
        return [Finding(BLOCKED, "the guard stopped a message in which the checks now find no fault")]

    def _apply_to(self, text: str, index: int, part: Part, rules: Mapping[str, Rule]) -> None:
        try:
            target = Target(self._context.view(text), part, index, self._context)
        except Exception as error:
            for check in (check for check, rule in rules.items() if part in rule.parts):
                self._note_crash(check, error)
            return
        seen = target.view.text
        clues = CLUES.found_in(text if seen == text else f"{text}\n{seen}")
        for check, rule in rules.items():
            if (rule.clues and clues.isdisjoint(rule.clues)) or part not in rule.parts:
                continue
            try:
                for found in rule.find(target):
                    span, detail, is_slight = found if isinstance(found, Hit) else (found, rule.detail, False)
                    warns = is_slight or self._settings.checks.get(check) is Level.WARN
                    if span is None:
                        self.findings.append(Finding(check, detail, index, warning=warns))
                    elif not self._allows(index, part, *span):
                        quote = text[slice(*span)]
                        self.findings.append(Finding(check, detail, index, quote, *span, part, warning=warns))
            # A user's rule may call sys.exit().
            except (Exception, SystemExit) as error:
                self._note_crash(check, error)

    def _allows(self, index: int, part: Part, start: int, end: int) -> bool:
        if not self._settings.allow:
            return False
        if (index, part) not in self._allowed:
            self._allowed[index, part] = Allowed(self._messages[index].part(part), self._settings.allow)
        return self._allowed[index, part].covers(start, end)

    def _note_crash(self, check: str, error: BaseException) -> None:
        """A check that crashes has cleared nothing, and must not stop the other checks."""
        opening = f"the {check} check crashed: "
        if not any(spot.detail.startswith(opening) for spot in self._blind_spots):
            detail = f"{opening}{type(error).__name__}: {shorten(str(error), 200)}"
            self._blind_spots.append(CaptureGap(CaptureGapKind.RULE_CRASHED, detail))
