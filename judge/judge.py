"""Gets one assistant's messages read by its pinned judge, once each."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime

from gradeloop.core.exchanges import Exchange, Purpose
from gradeloop.core.results import Answer, Message, NoAnswer, Unanswered
from gradeloop.core.settings import Criterion
from gradeloop.judge.evidence import read_report
from gradeloop.judge.pin import LOCK_NAME, Lock, pin_for
from gradeloop.judge.prompt import judge_prompt
from gradeloop.llm.client import Model
from gradeloop.store.database import Store
from gradeloop.store.exchanges import add_exchange, earlier_reply


class Judge:
    def __init__(
        self, assistant: str, criteria: Mapping[str, Criterion], model: Model, lock: Lock, store: Store
    ) -> None:
        self._assistant, self._criteria = assistant, criteria
        self._model, self._lock, self._store = model, lock, store
        self.pin = lock.pins().get(assistant)

    @property
    def pin_id(self) -> str | None:
        return self.pin.id if self.pin else None

    def read(self, message: Message, task: str) -> Answer:
        prompt = judge_prompt(self._criteria, message, task)
        if self.pin:
            with self._store.reading() as session:
                reply = earlier_reply(session, prompt, self.pin.id)
            if reply is not None:
                return read_report(reply, self._criteria, message)
            if moved := self.pin.differences(pin_for(self._model.settings, self._criteria, self.pin.served)):
                detail = f"the judge is not the pinned one: {'; '.join(moved)}. Delete {LOCK_NAME} to pin it"
                return Answer(fault=Unanswered(NoAnswer.PIN_CHANGED, detail))
        exchange = self._model.ask(prompt)
        answer = self._answer_in(exchange, message)
        if exchange.sent:
            with self._store.writing() as session:
                add_exchange(
                    session,
                    replace(exchange, fault=answer.fault),
                    assistant=self._assistant,
                    purpose=Purpose.JUDGE,
                    pin=self.pin_id,
                    now=datetime.now(UTC),
                )
        return answer

    def _answer_in(self, exchange: Exchange, message: Message) -> Answer:
        if exchange.fault or exchange.reply is None or exchange.served is None:
            return Answer(fault=exchange.fault)
        if self.pin is None:
            self.pin = pin_for(self._model.settings, self._criteria, exchange.served)
            self._lock.write(self._assistant, self.pin)
        if exchange.served != self.pin.served:
            detail = f"{exchange.served} answered, and {LOCK_NAME} pins {self.pin.served}"
            return Answer(fault=Unanswered(NoAnswer.WRONG_MODEL, detail))
        return read_report(exchange.reply, self._criteria, message)
