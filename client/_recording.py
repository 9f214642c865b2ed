"""Gathers what happens in one run, from any thread, and writes it as one line of JSON."""

import json
import logging
import os
import threading
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from gradeloop.capture.outcomes import is_mcp_error
from gradeloop.capture.tool_results import as_settings_read_it
from gradeloop.client._errors import BlockedError
from gradeloop.client._guard import Unreplaced, refusal_of
from gradeloop.client._run import Run
from gradeloop.client._values import LEFT_OUT, error_text, plain, plain_object, plain_text, traceback_text
from gradeloop.core import runs
from gradeloop.core.runs import Call, Status
from gradeloop.core.settings import AssistantSettings, NumberSource

# Under the 16 MB that a store takes.
MAX_RUN_BYTES = 15_000_000

log = logging.getLogger("gradeloop.client")


class Recording:
    def __init__(self, assistant: str, run: Run, *, blocks: bool) -> None:
        self.run = run
        self._assistant = assistant
        self._blocks = blocks
        self._started_at = datetime.now(UTC)
        self._pid = os.getpid()
        self._lock = threading.Lock()
        self._ended = False
        self._calls: list[Call] = []
        # Where in `_calls` those stand that send nothing.
        self._lookups: list[int] = []
        self._unfinished: dict[int, Call] = {}
        self._unreplaced = Unreplaced()

    @property
    def is_open(self) -> bool:
        """A run belongs to the process that began it."""
        return not self._ended and self._pid == os.getpid()

    def begin(self, call: Call) -> bool:
        """False if the run has ended. Until it is finished, the call's outcome is unknown."""
        if not self.is_open:
            return False
        with self._lock:
            self._unfinished[id(call)] = call
            return not self._ended

    def follow(self, ended: "Recording") -> None:
        """Takes over what an ended run looked up, as history, so that its numbers still count."""
        lookups = [ended._calls[place] for place in tuple(ended._lookups)]
        self._calls = [call.model_copy(update={"earlier": True}) for call in lookups]
        self._lookups = list(range(len(lookups)))

    def guard(self, call: Call) -> BlockedError | None:
        try:
            refusal = refusal_of(call, self._so_far(self._bearing_on_numbers()), self.run._briefing.settings)
        except Exception as error:
            log.error("The guard crashed in run %s (%s), and blocked nothing.", self.run.id, type(error))
            return None
        if refusal is None:
            return None
        outcome = "blocked" if self._blocks else "would have blocked"
        checks = ", ".join(sorted({finding.check for finding in refusal.findings}))
        log.warning("The guard %s a call of %s in run %s: %s.", outcome, call.tool, self.run.id, checks)
        if not self._blocks:
            return None
        with self._lock:
            del self._unfinished[id(call)]
            self._calls.append(call.model_copy(update={"blocked": True, "answered": True}))
            self._unreplaced.note_blocked(refusal)
        return refusal

    def finish(self, call: Call, result: object, error: Exception | None) -> None:
        outcome = {"result": plain(result), "error": None if error is None else error_text(error)}
        finished = call.model_copy(update={**outcome, "answered": True})
        has_sent = call.sent and self._succeeded(finished)
        with self._lock:
            del self._unfinished[id(call)]
            self._calls.append(finished)
            if call.sent is None:
                self._lookups.append(len(self._calls) - 1)
            elif has_sent:
                self._unreplaced.note_sent(call.tool, call.sent.to)

    def unreplaced(self) -> list[BlockedError]:
        with self._lock:
            return self._unreplaced.refusals()

    def end(self, error: BaseException | None, tools: Collection[str]) -> bytes:
        with self._lock:
            self._ended = True
            calls = (*self._calls, *self._unfinished.values())
        ending = {
            "status": Status.OK if error is None else Status.ERROR,
            "error": None if error is None else error_text(error),
            "traceback": None if error is None else traceback_text(error),
            "tools": tuple(sorted(tools)),
            "reply": plain_text(self.run.reply),
        }
        return _within_limit(self._so_far(calls).model_copy(update=ending).content())

    @property
    def _settings(self) -> AssistantSettings:
        return self.run._briefing.settings.assistants[self._assistant]

    def _succeeded(self, call: Call) -> bool:
        """As grading will see it, with what the settings say of this tool's results."""
        if call.tool in self._settings.tools:
            alone = runs.Run(id="", assistant=self._assistant, calls=(call,))
            call = as_settings_read_it(alone, self._settings).calls[0]
        return call.error is None and not is_mcp_error(call.result)

    def _bearing_on_numbers(self) -> tuple[Call, ...]:
        """Earlier messages are checked again only where a later result could repeat their numbers."""
        with self._lock:
            if self._lookups and self._settings.numbers is NumberSource.TOOLS:
                return tuple(self._calls[: self._lookups[-1] + 1])
            return tuple(self._calls[place] for place in self._lookups)

    def _so_far(self, calls: tuple[Call, ...]) -> runs.Run:
        run = self.run
        used = run._instructions_used is not None
        return runs.Run.model_construct(
            id=plain_text(run.id) or "",
            assistant=self._assistant,
            started_at=self._started_at,
            model=plain_text(run.model),
            instructions=plain_text(run._instructions_used),
            instructions_version=run.instructions_version if used else None,
            instructions_stale=used and run.instructions_stale,
            variables=plain_object(run.variables),
            input=plain(run.input),
            facts=None if (facts := plain(run.facts)) == {} else facts,
            calls=calls,
            finish_reason=plain_text(run.finish_reason),
            due=None if run.due is None else bool(plain(run.due)),
            locale=plain_text(run.locale),
            tags=plain_object(run.tags),
        )


def _within_limit(content: dict[str, Any]) -> bytes:
    """Gives up the largest arguments, results and input first. Messages and facts are never given up."""
    line = json.dumps(content)
    if (excess := len(line) - MAX_RUN_BYTES) > 0:
        places = [(call, name) for call in content.get("calls", ()) for name in ("arguments", "result")]
        places += [(content, name) for name in ("input", "variables", "tags")]
        sized = [(len(json.dumps(owner[name])), owner, name) for owner, name in places if name in owner]
        for size, owner, name in sorted(sized, key=lambda place: -place[0]):
            if excess > 0:
                owner[name] = {"…": LEFT_OUT}
                excess -= size - len(json.dumps(owner[name]))
        line = json.dumps(content)
    return line.encode()
