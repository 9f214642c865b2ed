"""Replays a run through the user's own function, in a process where marked delivery tools are stubs."""

import json
import os
import subprocess
import sys
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from gradeloop.candidates.trials.replay.protocol import (
    RecordedRun,
    unfinished_replays,
    with_error,
    with_model_error,
)
from gradeloop.candidates.trials.replay.stubs import StubWatch
from gradeloop.candidates.trials.replay.tools import Toolbox
from gradeloop.capture.replay_channel import SENT, ReplayRequest
from gradeloop.core.errors import InputError
from gradeloop.core.markers import NO_TRACES, TRIAL_VARIABLE
from gradeloop.core.process_group import ProcessGroup
from gradeloop.core.scratch import ScratchFolder
from gradeloop.core.text import normalize
from gradeloop.llm.budget import Budget
from gradeloop.llm.errors import INTERRUPTED
from gradeloop.masking.masker import Masker
from gradeloop.records.model_calls import Usage
from gradeloop.records.runs import Call, Run
from gradeloop.settings.schema import Settings
from gradeloop.settings.trials import Sender
from gradeloop.store.instructions.trials import Replay, ReplayState

_SECONDS_TO_LOAD = 600
_SECONDS_TO_LEAVE = 5
_CALLS = TypeAdapter(list[Call])
_ODD_RETURN = 'the function must return text, None, or a list of calls such as {"tool": …, "arguments": {…}}'
_MISSED_STUB = (
    "the trial stopped: the replay of {run} reached no stub of {tools}, so it may really have sent. Mark "
    "each tool that sends with the client's `delivers`. If it was only silent, run the trial again"
)


class _Worker:
    """The process that runs `worker.py`."""

    def __init__(self, reference: str, folder: Path, stage: Path) -> None:
        paths = [str(Path(path).absolute()) for path in sys.path]
        self._group = ProcessGroup(
            [sys.executable, "-P", "-m", "gradeloop.candidates.trials.replay.worker", reference, *paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env=os.environ | NO_TRACES | {TRIAL_VARIABLE: str(stage)},
        )

    def ask(self, question: object, seconds: float) -> dict[str, Any]:
        """Sends a question, and returns the answer. With no question, waits for the function to be loaded."""
        process = self._group.process
        assert process.stdin
        assert process.stdout
        deadline = threading.Timer(seconds, self.kill)
        deadline.daemon = True
        deadline.start()
        try:
            with suppress(OSError):
                process.stdin.write(json.dumps(question).encode() + b"\n" if question else b"")
                process.stdin.flush()
            line = process.stdout.readline()
            ended = {"error": f"its process ended, or took more than {seconds:g} s", "leaving": True}
            answer: dict[str, Any] = json.loads(line) if line.endswith(b"\n") else ended
            if answer.get("leaving"):
                process.wait()
            return answer
        finally:
            deadline.cancel()

    def kill(self) -> None:
        self._group.kill()

    def close(self) -> None:
        with closing(self._group), suppress(subprocess.TimeoutExpired, OSError):
            self._group.process.communicate(timeout=_SECONDS_TO_LEAVE)


class FunctionReplayer:
    """gradeloop cannot see what the function spends, so each call of it counts as one against the budget."""

    # One at a time, so that no replay is under way when another misses a stub.
    concurrency = 1

    def __init__(
        self, settings: Settings, assistant: str, toolbox: Toolbox, budget: Budget, masker: Masker | None
    ) -> None:
        self._settings, self._trial_settings = settings, settings.assistants[assistant].trial
        self._toolbox, self._budget, self._masker = toolbox, budget, masker
        self._stage = ScratchFolder("gradeloop-trial-")
        self._stopped = threading.Event()
        self._worker: _Worker | None = None
        self._stubs = StubWatch(toolbox.delivering)
        self.has_halted = False

    def replays_to_make(self, replays: Sequence[Replay], runs: Mapping[int, RecordedRun]) -> list[Replay]:
        for replay in replays:
            self._stubs.confirm(runs[replay.run], replay.outcome.replayed)
        return self._stubs.in_order([(replay, runs[replay.run]) for replay in unfinished_replays(replays)])

    def replay(
        self,
        recorded: RecordedRun,
        template: str,
        filled: str,
        so_far: ReplayState,
        save: Callable[[ReplayState], None],
    ) -> ReplayState:
        most, used = Usage(calls=1, money=0), Usage()
        if no_room := self._budget.reserve(most, self._stopped):
            return with_model_error(so_far, "the function", no_room)
        try:
            answer, runs = self._call(recorded, template, filled)
            used = Usage(calls=1)
        finally:
            self._budget.settle(most, used)
        so_far = replace(so_far, spent=so_far.spent + used, missed_stub=False)
        if self._stopped.is_set():
            return with_model_error(so_far, "the function", INTERRUPTED)
        if unfilled := answer.get("unfilled"):
            return replace(so_far, unfilled=unfilled)
        # A send that the guard stopped often ends the run. That is the instructions' failure, and no outage.
        was_blocked = any(call.blocked for run in runs for call in run.calls)
        error = answer.get("error") or next((run.error for run in runs if run.failed), None)
        # The function may have looked up people's details afresh, which only its own runs name.
        masker = self._masker and self._masker.beside(recorded.run)
        if error and not was_blocked:
            words = masker.texts([error], [recorded.run, *runs])[0] if masker else error
            # It may have sent before it failed, and would do so on every run.
            if self._missed(recorded, self._run(recorded, filled, runs, None), runs, None):
                self._halt()
                stopped = "the trial stopped, because the function failed before it reached a stub"
                return with_error(so_far, f"{stopped}: {words}")
            return with_error(so_far, f"the function failed: {words}")
        returned = answer.get("returned")
        replayed = self._run(recorded, filled, runs, returned)
        if missed := self._missed(recorded, replayed, runs, returned):
            self._halt()
            why = _MISSED_STUB.format(run=recorded.run.id, tools=" or ".join(missed))
            return replace(with_error(so_far, why if replayed else f"{why}; {_ODD_RETURN}"), missed_stub=True)
        if replayed is None:
            return with_error(so_far, _ODD_RETURN)
        self._stubs.confirm(recorded, replayed)
        return replace(
            so_far, replayed=masker.run(replayed, [run.content() for run in runs]) if masker else replayed
        )

    def _missed(
        self, recorded: RecordedRun, replayed: Run | None, runs: Sequence[Run], returned: object
    ) -> list[str]:
        """Returns the delivery tools by which this replay may really have sent."""
        if any(recorded.delivers(call) for run in runs for call in run.calls) or not returned:
            return self._stubs.missed(recorded, replayed, {tool for run in runs for tool in run.tools})
        if isinstance(returned, str) and _is_word_of_sending(returned, recorded):
            return self._stubs.missed(recorded, None)
        # A function that returns its message needs no stub.
        return self._stubs.missed(recorded, replayed, self._toolbox.delivering)

    def _halt(self) -> None:
        """Makes this replay the last, and ends whatever it left running."""
        self.has_halted = True
        if self._worker:
            self._worker.kill()

    def stop(self) -> None:
        self._stopped.set()
        if worker := self._worker:
            worker.kill()

    def close(self) -> None:
        self._close_worker()
        self._stage.close()

    def _call(self, recorded: RecordedRun, template: str, filled: str) -> tuple[dict[str, Any], list[Run]]:
        """Returns the worker's answer, and the runs that the client made meanwhile."""
        worker, run, stage = self._worker or self._start(), recorded.run, self._stage.path
        results = {
            call.tool: call.result
            for call in run.calls
            if recorded.delivers(call) and call.error is None and call.result is not None
        }
        outbox, delivering = str(stage / uuid.uuid4().hex), self._toolbox.delivering
        request = ReplayRequest(
            run.assistant, template, run.variables, results, outbox, delivering=delivering
        )
        request.write(stage)
        shown = run.model_copy(update={"instructions": filled, "turns": recorded.turns}).model_dump()
        shown |= {"started_at": run.started_at and run.started_at.isoformat(), "trial": True}
        answer = worker.ask({"run": shown, "instructions": filled}, self._trial_settings.timeout_seconds)
        if answer.get("leaving"):
            self._close_worker()
        return answer, request.submitted_runs()

    def _start(self) -> _Worker:
        reference = self._trial_settings.function or ""
        self._worker = worker = _Worker(reference, self._settings.folder, self._stage.path)
        if error := worker.ask(None, _SECONDS_TO_LOAD).get("error"):
            self._close_worker()
            raise InputError(
                f"{self._settings.path.name}: trial.function {reference} cannot be used: {error}"
            )
        return worker

    def _close_worker(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _run(self, recorded: RecordedRun, filled: str, runs: Sequence[Run], returned: object) -> Run | None:
        """Builds the replayed run.

        What the stubs were given outranks what the function returns. None if neither can be read.
        """
        calls = [call for run in runs for call in run.calls]
        text = returned if isinstance(returned, str) else None
        if not any(map(recorded.delivers, calls)):
            if text is not None:
                calls += recorded.sending(text) if self._text_is_message(runs) else ()
            elif (listed := self._calls_in(returned)) is not None:
                calls += listed
            elif not runs:
                return None
        if all(map(recorded.delivers, calls)):
            calls = [*recorded.lookups, *calls]
        # The function's own run may count afresh, and knows why its model stopped.
        fresh_fields = {
            name: value
            for run in runs
            for name in ("facts", "finish_reason", "model")
            if (value := getattr(run, name)) is not None
        }
        reply = text or next((run.reply for run in reversed(runs) if run.reply), None)
        return recorded.again(filled, calls, reply, **fresh_fields)

    def _text_is_message(self, runs: Sequence[Run]) -> bool:
        """Returns whether returned text is the message.

        After a run of its own that sent nothing, the text is only the assistant's account.
        """
        return self._trial_settings.sent_by is Sender.CODE if self._trial_settings.sent_by else not runs

    def _calls_in(self, returned: object) -> list[Call] | None:
        try:
            calls = _CALLS.validate_python([returned] if isinstance(returned, dict) else returned or [])
        except ValidationError:
            return None
        toolbox = self._toolbox
        return [
            toolbox.delivery(call.tool, call.arguments)
            if call.tool in toolbox.delivering and not call.sent
            else call
            for call in calls
        ]


def _is_word_of_sending(text: str, recorded: RecordedRun) -> bool:
    """Returns whether the text is what the recorded tool answered, or the assistant said after sending."""
    results = (call.result for call in recorded.run.calls if recorded.delivers(call))
    said = {normalize(words) for words in (SENT, recorded.run.reply, *results) if isinstance(words, str)}
    plain = normalize(text)
    return plain in said and not any(plain in normalize(message.text) for message in recorded.messages)
