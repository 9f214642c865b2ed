"""Asks a model within a budget, retries what may pass, and stops asking once that is hopeless."""

import random
import threading
from dataclasses import dataclass, field, replace
from typing import Any

import httpx
import stamina

from gradeloop.core.exchanges import Exchange, Prompt, Usage
from gradeloop.core.model_settings import Api, BudgetSettings, ModelSettings
from gradeloop.core.results import NoAnswer, Unanswered
from gradeloop.llm.budget import Budget, at_most
from gradeloop.llm.connection import INTERRUPTED
from gradeloop.llm.failures import Failure, Remedy
from gradeloop.llm.health import Health
from gradeloop.llm.keys import read_key
from gradeloop.llm.prompts import closed_object
from gradeloop.llm.server import DIALECTS, Attempt, Server
from gradeloop.llm.tokens import likely_input

ATTEMPTS = 3
TIMEOUTS = 2
PROBE_SECONDS = 60
# A question that any working server can answer. It tells a server that is down from messages that upset it.
PROBE = Prompt("Reply in JSON.", 'Reply with {"ok": true}.', closed_object({"ok": {"type": "boolean"}}))

stamina.instrumentation.set_on_retry_hooks([])


class _TryAgainError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class _Question:
    prompt: Prompt
    seconds: float
    probabilities: bool = False
    is_probe: bool = False
    # Of every request that the question has led to.
    costs: list[Usage] = field(default_factory=list)


def request_for(settings: ModelSettings, prompt: Prompt) -> tuple[str, dict[str, Any]]:
    """The URL and body that `Model.ask` sends."""
    dialect = DIALECTS[settings.api]
    return dialect.url(settings), dialect.body(settings, prompt, probabilities=False, refused=())


class Model:
    """The only way to a model, for many threads. Without `live` it reads no key and sends nothing."""

    def __init__(self, settings: ModelSettings, *, live: bool, budget: Budget | None = None) -> None:
        self.settings = settings
        self._budget = budget or Budget(BudgetSettings())
        self._health = Health(on_stop=self._budget.wake)
        self.stopped = self._health.stopped
        self._slots = threading.Semaphore(settings.concurrency)
        self._refused: set[str] = set()
        self._server: Server | None = None
        server = _server_for(settings, live)
        if isinstance(server, Server):
            self._server = server
        else:
            self._health.stop(server)

    def ask(self, prompt: Prompt, *, probabilities: bool = False) -> Exchange:
        """The last attempt's exchange, with the cost of every request that the question led to."""
        if fault := self._health.why_stopped or _past_context(self.settings, prompt):
            return self._unsent(prompt, fault).exchange
        question = _Question(prompt, self.settings.timeout_seconds, probabilities)
        with self._slots:
            self._health.wait_out_probe()
            exchange = self._retried(question)
            if self._health.in_doubt_after(exchange):
                self._probe(question)
        return replace(exchange, usage=replace(sum(question.costs, Usage()), seconds=exchange.usage.seconds))

    def weights_digest(self) -> str | None:
        """None until a reply has shown that the server is Ollama."""
        return self._server.weights_digest() if self._server else None

    def stop(self) -> None:
        """Ends every wait and every request in flight."""
        self._health.stop(INTERRUPTED)
        if self._server:
            self._server.connection.interrupt()

    def close(self) -> None:
        self.stop()
        if self._server:
            self._server.connection.close()

    def _retried(self, question: _Question) -> Exchange:
        attempts: list[Attempt] = []
        for turn in stamina.retry_context(on=_at_once, attempts=ATTEMPTS, timeout=None, wait_initial=0.5):
            with turn:
                attempt = self._adapted(question)
                if attempt.exchange.sent or not attempts:
                    attempts.append(attempt)
                failure = attempt.failure
                if failure is None or (failure.doubts_server and question.is_probe):
                    break
                if failure.doubts_server:
                    self._probe(question)
                if failure.remedy is Remedy.RETRY and turn.num < ATTEMPTS and _timeouts(attempts) < TIMEOUTS:
                    if not failure.wait:
                        self._health.stopped.wait(turn.next_wait * random.uniform(0.75, 1))
                    raise _TryAgainError
        return attempts[-1].exchange

    def _probe(self, cause: _Question) -> None:
        probe = _Question(PROBE, min(cause.seconds, PROBE_SECONDS), is_probe=True, costs=cause.costs)
        self._health.settle_doubt(lambda: self._retried(probe))

    def _adapted(self, question: _Question) -> Attempt:
        """Asks again without a parameter that the server refuses, and remembers it if that helps."""
        refused = frozenset(self._refused.copy())
        attempt = self._attempt(question, refused)
        while attempt.failure and (name := self._to_drop(attempt.failure, question)) and name not in refused:
            refused |= {name}
            again = self._attempt(question, refused)
            if not again.exchange.sent:
                break
            attempt = again
        if attempt.exchange.served:
            self._refused.update(refused)
        return attempt

    def _to_drop(self, failure: Failure, question: _Question) -> str | None:
        if self.settings.api is not Api.OPENAI:
            return None
        # Not every server names what it objects to.
        name = failure.refused or ("logprobs" if failure.fault.reason is NoAnswer.REQUEST_REJECTED else None)
        return None if name == "logprobs" and not question.probabilities else name

    def _attempt(self, question: _Question, refused: frozenset[str]) -> Attempt:
        prompt, health = question.prompt, self._health
        health.wait_out_quiet()
        most = at_most(self.settings, prompt)
        if no_room := self._budget.reserve(most, health.stopped, self.settings):
            return self._unsent(prompt, health.why_stopped or no_room)
        if health.why_stopped or not self._server:
            self._budget.settle(most, Usage(), self.settings)
            return self._unsent(prompt, health.why_stopped or INTERRUPTED)
        used, pause = most, 0.0
        try:
            attempt = self._server.post(
                prompt, probabilities=question.probabilities, refused=refused, seconds=question.seconds
            )
            used, pause = attempt.exchange.usage, attempt.failure.wait if attempt.failure else 0
            self._heed(attempt)
        finally:
            self._budget.settle(most, used, self.settings, pause)
        question.costs.append(used)
        return attempt

    def _heed(self, attempt: Attempt) -> None:
        self._health.note_attempt(attempt.exchange)
        if failure := attempt.failure:
            self._health.keep_quiet(failure.wait)
            if failure.remedy is Remedy.STOP:
                self._health.stop(failure.fault)

    def _unsent(self, prompt: Prompt, fault: Unanswered) -> Attempt:
        return Attempt(Exchange(prompt, self.settings.model, fault=fault, sent=False))


def _server_for(settings: ModelSettings, live: bool) -> Server | Unanswered:
    if not live:
        return Unanswered(NoAnswer.NOT_LIVE, "a model is called only with --live")
    key = read_key(settings.api_key_env)
    if isinstance(key, Unanswered):
        return key
    try:
        return Server(settings, key)
    except (OSError, ValueError, ImportError, httpx.InvalidURL):
        detail = "the environment's proxy or certificates cannot be used; check *_PROXY and SSL_CERT_FILE"
        return Unanswered(NoAnswer.UNREACHABLE, detail)


def _past_context(settings: ModelSettings, prompt: Prompt) -> Unanswered | None:
    context = settings.context_tokens
    if context is None or (needed := likely_input(prompt) + settings.max_tokens) <= context:
        return None
    detail = f"the prompt and max_tokens come to about {needed:,} tokens; context_tokens is {context:,}"
    return Unanswered(NoAnswer.TOO_LONG, detail)


def _timeouts(attempts: list[Attempt]) -> int:
    return sum(one.failure.fault.reason is NoAnswer.TIMED_OUT for one in attempts if one.failure)


def _at_once(error: BaseException) -> float | bool:
    """stamina's own sleep cannot be interrupted, so it gets no time, and `_retried` does the waiting."""
    return 0.0 if isinstance(error, _TryAgainError) else False
