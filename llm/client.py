"""Asks a model within a budget, retries what may pass, and stops asking once that is hopeless."""

import math
import threading
import time
from dataclasses import replace
from typing import Any

import httpx
import stamina

from gradeloop.core.exchanges import Exchange, Prompt, Usage
from gradeloop.core.model_settings import Api, BudgetSettings, ModelSettings
from gradeloop.core.results import NoAnswer, Unanswered
from gradeloop.llm.budget import Budget, at_most
from gradeloop.llm.connection import INTERRUPTED
from gradeloop.llm.failures import Failure, Remedy
from gradeloop.llm.keys import read_key
from gradeloop.llm.prompts import closed_object
from gradeloop.llm.server import DIALECTS, Attempt, Server
from gradeloop.llm.tokens import likely_input

ATTEMPTS = 3
FAILURES_BEFORE_PROBE = 3
PROBE_SECONDS = 60
# A question that any working server can answer. It tells a server that is down from messages that upset it.
PROBE = Prompt("Reply in JSON.", 'Reply with {"ok": true}.', closed_object({"ok": {"type": "boolean"}}))
# The faults that may be the server's as well as one message's.
_OUTAGES = {
    NoAnswer.UNREACHABLE,
    NoAnswer.TIMED_OUT,
    NoAnswer.RATE_LIMITED,
    NoAnswer.SERVER_ERROR,
    NoAnswer.REQUEST_REJECTED,
    NoAnswer.KEY_REFUSED,
}

stamina.instrumentation.set_on_retry_hooks([])


class _TryAgainError(Exception):
    pass


def request_for(settings: ModelSettings, prompt: Prompt) -> tuple[str, dict[str, Any]]:
    """The URL and body that `Model.ask` sends."""
    dialect = DIALECTS[settings.api]
    return dialect.url(settings), dialect.body(settings, prompt, probabilities=False, refused=())


class Model:
    """The only way to a model, for many threads. Without `live` it reads no key and sends nothing."""

    def __init__(self, settings: ModelSettings, *, live: bool, budget: Budget | None = None) -> None:
        self.settings = settings
        self._budget = budget or Budget(BudgetSettings())
        self._slots = threading.Semaphore(settings.concurrency)
        self._lock, self._probing = threading.Lock(), threading.Lock()
        self._stopped = threading.Event()
        self._why_stopped = INTERRUPTED
        self._refused: frozenset[str] = frozenset()
        self._quiet_until = 0.0
        self._failures_in_a_row = 0
        self._last_answered = 0.0
        self._server: Server | None = None
        key = (
            read_key(settings.api_key_env)
            if live
            else Unanswered(NoAnswer.NOT_LIVE, "a model is called only with --live")
        )
        if isinstance(key, Unanswered):
            self._give_up(key)
            return
        try:
            self._server = Server(settings, key)
        except (OSError, ValueError, ImportError, httpx.InvalidURL):
            detail = "the environment's proxy or certificates cannot be used; check *_PROXY and SSL_CERT_FILE"
            self._give_up(Unanswered(NoAnswer.UNREACHABLE, detail))

    def ask(self, prompt: Prompt, *, probabilities: bool = False) -> Exchange:
        """The last attempt's exchange, with the cost of every request that the question led to."""
        if fault := self._too_long(prompt):
            return self._unsent(prompt, fault).exchange
        costs: list[Usage] = []
        with self._slots:
            with self._probing:
                pass  # Nothing new is sent while the server is in doubt.
            exchange = self._retried(prompt, probabilities, costs).exchange
            if exchange.sent and _is_outage(exchange) and self._count_failure() >= FAILURES_BEFORE_PROBE:
                self._probe(costs)
        return replace(exchange, usage=replace(sum(costs, Usage()), seconds=exchange.usage.seconds))

    def weights_digest(self) -> str | None:
        """None until a reply has shown that the server is Ollama."""
        return self._server.weights_digest() if self._server else None

    def stop(self) -> None:
        """Ends every wait and every request in flight."""
        self._give_up(INTERRUPTED)
        if self._server:
            self._server.connection.interrupt()

    def close(self) -> None:
        self.stop()
        if self._server:
            self._server.connection.close()

    def _retried(self, prompt: Prompt, probabilities: bool, costs: list[Usage]) -> Attempt:
        last: Attempt | None = None
        timeouts = 0
        # stamina's own sleep cannot be interrupted, so it is set to nothing and the wait is taken here.
        for turn in stamina.retry_context(on=_at_once, attempts=ATTEMPTS, timeout=None, wait_initial=0.5):
            with turn:
                attempt = self._adapted(prompt, probabilities, costs)
                if not attempt.exchange.sent:
                    return last or attempt
                last, failure = attempt, attempt.failure
                if failure is None or failure.remedy is Remedy.STOP:
                    break
                if failure.doubts_server:
                    if prompt is PROBE:
                        break
                    self._probe(costs)
                timeouts += failure.fault.reason is NoAnswer.TIMED_OUT
                if failure.remedy is Remedy.RETRY and turn.num < ATTEMPTS and timeouts < 2:
                    self._stopped.wait(0 if failure.wait else turn.next_wait)
                    raise _TryAgainError
        return attempt

    def _adapted(self, prompt: Prompt, probabilities: bool, costs: list[Usage]) -> Attempt:
        """Asks again without a parameter that the server refuses, and remembers it if that helps."""
        refused = self._refused
        attempt = self._attempt(prompt, probabilities, refused, costs)
        while attempt.failure and (name := self._to_drop(attempt.failure, probabilities, refused)):
            refused |= {name}
            again = self._attempt(prompt, probabilities, refused, costs)
            if not again.exchange.sent:
                break
            attempt = again
        if attempt.exchange.served:
            with self._lock:
                self._refused |= refused
        return attempt

    def _to_drop(self, failure: Failure, probabilities: bool, refused: frozenset[str]) -> str | None:
        if self.settings.api is not Api.OPENAI:
            return None
        # Not every server names what it objects to.
        name = failure.refused or ("logprobs" if failure.fault.reason is NoAnswer.REQUEST_REJECTED else None)
        return None if name in refused or (name == "logprobs" and not probabilities) else name

    def _attempt(
        self, prompt: Prompt, probabilities: bool, refused: frozenset[str], costs: list[Usage]
    ) -> Attempt:
        while (wait := self._quiet_until - time.monotonic()) > 0 and not self._stopped.wait(wait):
            pass
        if self._stopped.is_set() or not self._server:
            return self._unsent(prompt, self._why_stopped)
        most = at_most(self.settings, prompt)
        if no_room := self._budget.reserve(most, self._stopped):
            return self._unsent(prompt, self._why_stopped if self._stopped.is_set() else no_room)
        used = most
        try:
            seconds = min(self.settings.timeout_seconds, PROBE_SECONDS if prompt is PROBE else math.inf)
            attempt = (
                self._unsent(prompt, self._why_stopped)
                if self._stopped.is_set()
                else self._server.post(prompt, probabilities=probabilities, refused=refused, seconds=seconds)
            )
            used = attempt.exchange.usage
            self._note(attempt)
        finally:
            self._budget.settle(most, used)
        costs.append(used)
        return attempt

    def _note(self, attempt: Attempt) -> None:
        failure = attempt.failure
        if failure and failure.remedy is Remedy.STOP:
            self._give_up(failure.fault)
        with self._lock:
            if not _is_outage(attempt.exchange):
                self._failures_in_a_row, self._last_answered = 0, time.monotonic()
            if failure and failure.wait:
                self._quiet_until = max(self._quiet_until, time.monotonic() + failure.wait)

    def _count_failure(self) -> int:
        with self._lock:
            self._failures_in_a_row += 1
            return self._failures_in_a_row

    def _probe(self, costs: list[Usage]) -> None:
        """Stops the night unless the server answers something, the probe or another thread's question."""
        doubted = time.monotonic()
        with self._probing:
            if self._last_answered > doubted:
                return
            probe = self._retried(PROBE, False, costs).exchange
            if probe.sent and probe.fault and self._last_answered <= doubted:
                self._give_up(probe.fault)

    def _give_up(self, why: Unanswered) -> None:
        with self._lock:
            if not self._stopped.is_set():
                self._why_stopped = why
                self._stopped.set()
        self._budget.wake()

    def _too_long(self, prompt: Prompt) -> Unanswered | None:
        context = self.settings.context_tokens
        if context is None or self._stopped.is_set():
            return None
        needed = likely_input(prompt) + self.settings.max_tokens
        detail = f"the prompt and max_tokens come to about {needed:,} tokens; context_tokens is {context:,}"
        return Unanswered(NoAnswer.TOO_LONG, detail) if needed > context else None

    def _unsent(self, prompt: Prompt, fault: Unanswered) -> Attempt:
        return Attempt(Exchange(prompt, self.settings.model, fault=fault, sent=False))


def _at_once(error: BaseException) -> float | bool:
    return 0.0 if isinstance(error, _TryAgainError) else False


def _is_outage(exchange: Exchange) -> bool:
    return exchange.fault is not None and exchange.fault.reason in _OUTAGES
