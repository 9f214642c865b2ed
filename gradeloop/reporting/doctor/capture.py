"""Finds what capture misses in the runs that it is given. It needs no store."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator

from gradeloop.capture.discovery.replies import ChatEvidence, ReplySurvey
from gradeloop.capture.discovery.survey import DeliveryLikelihood, Guess, ToolSurvey
from gradeloop.capture.tool_list import unmatched_fact_tools, unmatched_tools
from gradeloop.capture.tool_results import apply_tool_result_settings
from gradeloop.checks.numbers.formulas.uncomputable import DerivedFactWatch
from gradeloop.core.text import pluralize, shorten
from gradeloop.records.results import REPLY, CaptureGap, CaptureGapKind
from gradeloop.records.runs import Run, tool_names
from gradeloop.reporting.alerts import Alert, AlertCode, Severity
from gradeloop.settings.schema import AssistantSettings

# The other kinds say their own fix.
_FIXES: dict[str, str] = {
    CaptureGapKind.UNKNOWN_ASSISTANT: "Add a section for it to the settings, or correct the name.",
    CaptureGapKind.UNREADABLE_BODY: "Set `body` to where the arguments hold the message.",
    CaptureGapKind.UNCONFIRMED_SEND: "Record each run once its tools have answered.",
    CaptureGapKind.RULE_CRASHED: "Fix the rule, or turn it off under `checks`.",
    CaptureGapKind.MESSAGE_TOO_LONG: "Point `body` at the text alone, without attachments.",
}
_UNLISTED = {
    DeliveryLikelihood.DELIVERS: (Severity.BLIND, "looks as if it delivers"),
    DeliveryLikelihood.DOUBTFUL: (Severity.ADVICE, "may deliver"),
    DeliveryLikelihood.UNCALLED: (Severity.ADVICE, "may deliver"),
}


class CaptureCoverage:
    """What capture could and could not see of one assistant's runs."""

    def __init__(self, settings: AssistantSettings | None) -> None:
        self.tools: set[str] = set()
        self._settings = settings
        self._survey = ToolSurvey({*settings.tools, *settings.not_delivering} if settings else ())
        self._derived = DerivedFactWatch(settings or AssistantSettings())
        ignores_replies = settings and not settings.reply_is_delivery and REPLY not in settings.not_delivering
        self._replies = ReplySurvey() if ignores_replies else None
        self._blind_runs: Counter[str] = Counter()
        self._fixes: dict[str, str] = {}

    def add(self, run: Run, blind_spots: Iterable[CaptureGap] = ()) -> None:
        self.tools |= tool_names(run)
        self._survey.add(run)
        if self._replies:
            self._replies.add(run)
        if self._settings and self._derived.is_watching:
            self._derived.add(apply_tool_result_settings(run, self._settings))
        for gap in set(blind_spots):
            self.count(gap.detail, gap.kind, 1)

    def count(self, blind_spot: str, kind: str | None, runs: int) -> None:
        self._blind_runs[blind_spot] += runs
        if kind in _FIXES:
            self._fixes[blind_spot] = _FIXES[kind]

    def alerts(self) -> Iterator[Alert]:
        """Yields alerts on listed tools that no run has, unlisted ones that may deliver, and capture gaps."""
        if self._settings:
            unlisted = {guess.tool: guess for guess in self._survey.guesses(self.tools)}
            for name, similar in unmatched_tools(self._settings, self.tools):
                yield _unmatched(name, similar, unlisted.pop(similar, None) if similar else None)
            yield from (_unlisted(guess) for guess in unlisted.values() if guess.likelihood in _UNLISTED)
            for name, similar in unmatched_fact_tools(self._settings, self.tools):
                yield _gives_no_facts(name, similar)
            delivering = {*self._settings.tools, *self._survey.marked}
            if delivering and self._replies and (chat := self._replies.chat(delivering)):
                yield _unread_replies(chat)
        for problem, is_error in self._derived.uncomputable():
            yield Alert(AlertCode.FACT_SETTING, Severity.WARNING, problem, is_error=is_error)
        for detail, runs in self._blind_runs.most_common():
            yield Alert(
                AlertCode.CAPTURE_GAP,
                Severity.BLIND,
                f"in {pluralize(runs, 'run')}: {detail}",
                self._fixes.get(detail, ""),
            )


def _unread_replies(chat: ChatEvidence) -> Alert:
    return Alert(
        AlertCode.UNREAD_REPLIES,
        Severity.BLIND if chat.is_certain else Severity.WARNING,
        f"it looks like a chat, and its replies are not checked: {chat.evidence}",
        f'Set reply_is_delivery = true; if they reach nobody, add "{REPLY}" to `not_delivering`.',
    )


def _gives_no_facts(name: str, similar: str | None) -> Alert:
    hint = f' The nearest real name is "{similar}".' if similar else ""
    problem = f'no run declares or calls the tool "{name}" of facts_from, so it gives no facts.{hint}'
    return Alert(AlertCode.UNMATCHED_FACT_TOOL, Severity.BLIND, problem, "Correct the name, or remove it.")


def _unmatched(name: str, similar: str | None, guess: Guess | None) -> Alert:
    hint = f' The nearest real name is "{similar}".' if similar else ""
    fix = "Correct the name under `tools`, or remove it."
    if guess and guess.likelihood is DeliveryLikelihood.DELIVERS:
        fix = "That one looks as if it delivers: list it under `tools` instead."
    problem = f'no run declares or calls the delivery tool "{name}", so it captures nothing.{hint}'
    return Alert(AlertCode.UNMATCHED_TOOL, Severity.BLIND, problem, fix)


def _unlisted(guess: Guess) -> Alert:
    severity, claim = _UNLISTED[guess.likelihood]
    paths = {"body": guess.paths.body, "to": guess.paths.to, "subject": guess.paths.subject}
    keys = ", ".join(f"{key} = {json.dumps(path)}" for key, path in paths.items() if path)
    with_keys = f" with {keys}" if keys else ""
    return Alert(
        AlertCode.UNLISTED_TOOL,
        severity,
        f'the tool "{shorten(guess.tool, 200)}" {claim}, and is not listed: {guess.evidence}',
        f"List it under `tools`{with_keys}; if it reaches nobody, add it to `not_delivering`.",
    )
