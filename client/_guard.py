"""Puts a message through the checks that grading uses, before it is sent."""

import logging
from collections.abc import Sequence

from gradeloop.client._errors import BlockedError, Finding
from gradeloop.core.recipients import recipients_in
from gradeloop.core.results import Blindness, Check
from gradeloop.core.runs import Call, Run
from gradeloop.core.settings import SettingsFile
from gradeloop.grading.examine import examine

_UNCHECKED = (Blindness.RULE_CRASHED, Blindness.MESSAGE_TOO_LONG, Blindness.UNREADABLE_BODY)

log = logging.getLogger("gradeloop.client")


def refusal_of(call: Call, run: Run, settings: SettingsFile) -> BlockedError | None:
    """`run` holds what came before. A check that crashes blocks nothing, and grading reports it."""
    # Marked as blocked, a call is a message though it has no result yet.
    calls = (*run.calls, call.model_copy(update={"blocked": True}))
    examined = examine(run.model_copy(update={"calls": calls}), settings)
    for spot in examined.checked.blind_spots:
        if spot.kind in _UNCHECKED:
            log.warning("In run %s a message was not fully checked (%s).", run.id, spot.kind)
    sent = call.sent
    if sent is None or sent.text is None:
        return None
    last = len(examined.messages) - 1
    findings = dict.fromkeys(
        Finding(check=str(found.check), quote=found.quote, detail=found.detail)
        for found in examined.checked.findings
        if not found.warning and (found.message == last or found.check == Check.UNWANTED_SEND)
    )
    if not findings:
        return None
    return BlockedError(
        tool=call.tool, to=sent.to, subject=sent.subject, text=sent.text, findings=tuple(findings)
    )


class Unreplaced:
    """The latest blocked message for each recipient to whom nothing has been sent since."""

    def __init__(self) -> None:
        self._refusals: dict[tuple[str, str], BlockedError] = {}

    def note_blocked(self, refusal: BlockedError) -> None:
        self._refusals |= dict.fromkeys(_readers(refusal.tool, refusal.to), refusal)

    def note_sent(self, tool: str, to: Sequence[str]) -> None:
        for reader in {*_readers(tool, to), *_readers(tool, ())}:
            self._refusals.pop(reader, None)

    def refusals(self) -> list[BlockedError]:
        return list(dict.fromkeys(self._refusals.values()))


def _readers(tool: str, to: Sequence[str]) -> list[tuple[str, str]]:
    """Where a tool names no recipient, it stands for its one reader."""
    return [("to", one) for written in to for one in recipients_in(written)] or [("tool", tool)]
