"""Asks a model, retries what may pass, and stops asking once that is hopeless."""

import os
from dataclasses import replace

import httpx
import stamina

from gradeloop.core.exchanges import Exchange, Prompt
from gradeloop.core.model_settings import ModelSettings
from gradeloop.core.results import NoAnswer, Unanswered
from gradeloop.llm import openai

ATTEMPTS = 3
OUTAGES_BEFORE_STOPPING = 3
_PASSING = {NoAnswer.UNREACHABLE, NoAnswer.TIMED_OUT, NoAnswer.RATE_LIMITED, NoAnswer.SERVER_ERROR}
_FINAL = {NoAnswer.KEY_REFUSED, NoAnswer.QUOTA_SPENT}

stamina.instrumentation.set_on_retry_hooks([])


class _TryAgainError(Exception):
    pass


class Model:
    """The only way to a model. Without `live` it reads no key and opens no connection."""

    def __init__(self, settings: ModelSettings, *, live: bool) -> None:
        self.settings = settings
        self._http: httpx.Client | None = None
        self._outages = 0
        self._stopped: Unanswered | None = None
        if not live:
            self._stopped = Unanswered(NoAnswer.NOT_LIVE, "a model is called only with --live")
            return
        key = os.environ.get(settings.api_key_env, "").strip() if settings.api_key_env else None
        if key is not None and not (key and key.isascii() and key.isprintable()):
            self._stopped = Unanswered(NoAnswer.NO_KEY, f"{settings.api_key_env} holds no key; set it")
            return
        timeout = httpx.Timeout(settings.timeout_seconds, connect=min(10, settings.timeout_seconds))
        self._http = httpx.Client(base_url=settings.base_url, headers=openai.headers(key), timeout=timeout)

    def close(self) -> None:
        if self._http:
            self._http.close()

    def ask(self, prompt: Prompt) -> Exchange:
        exchange = Exchange(prompt, self.settings.model)
        if self._stopped or not self._http:
            return replace(exchange, fault=self._stopped, sent=False)
        try:
            for attempt in stamina.retry_context(on=_TryAgainError, attempts=ATTEMPTS, timeout=None):
                with attempt:
                    exchange = self._post(self._http, Exchange(prompt, self.settings.model))
                    if exchange.fault and exchange.fault.reason in _PASSING:
                        raise _TryAgainError
            self._outages = 0
        except _TryAgainError:
            self._outages += 1
        if exchange.fault and (exchange.fault.reason in _FINAL or self._outages >= OUTAGES_BEFORE_STOPPING):
            self._stopped = exchange.fault
        return exchange

    def _post(self, http: httpx.Client, asked: Exchange) -> Exchange:
        try:
            return openai.read(http.post(openai.PATH, json=openai.body(self.settings, asked.prompt)), asked)
        except httpx.TimeoutException:
            fault = Unanswered(NoAnswer.TIMED_OUT, f"no answer in {self.settings.timeout_seconds:g} seconds")
        except httpx.HTTPError:
            fault = Unanswered(NoAnswer.UNREACHABLE, f"{self.settings.base_url} cannot be reached")
        return replace(asked, fault=fault)
