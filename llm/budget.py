"""Meters calls, and keeps a night's models within what they may spend together."""

import json
import threading
from dataclasses import replace

from gradeloop.core.exchanges import Prompt, Usage
from gradeloop.core.model_settings import BudgetSettings, ModelSettings
from gradeloop.core.results import NoAnswer, Unanswered
from gradeloop.llm.tokens import likely_input, likely_tokens, most_input


def one_call(settings: ModelSettings, input_tokens: int = 0, output_tokens: int = 0) -> Usage:
    usage = Usage(1, input_tokens, output_tokens)
    if price := settings.price:
        return replace(usage, money=(input_tokens * price.input + output_tokens * price.output) / 1e6)
    return usage


def at_most(settings: ModelSettings, prompt: Prompt) -> Usage:
    return one_call(settings, most_input(prompt), settings.max_tokens)


def estimate(settings: ModelSettings, prompt: Prompt) -> tuple[Usage, Usage]:
    """What one request is likely to cost, and the most that it can."""
    # A reply spells out its schema's fields, with a few words in each.
    reply = min(likely_tokens(json.dumps(prompt.schema)) // 2, settings.max_tokens)
    return one_call(settings, likely_input(prompt), reply), at_most(settings, prompt)


class Budget:
    """Each request reserves the most that it can cost, and settles for what it did cost."""

    def __init__(self, settings: BudgetSettings) -> None:
        self.settings = settings
        self.spent = Usage()
        self._reserved: list[Usage] = []
        self._changed = threading.Condition()

    def reserve(self, most: Usage, stopped: threading.Event) -> Unanswered | None:
        """Waits for requests in flight, which may leave room, unless `stopped` is set. None is a yes."""
        if self.settings.money is not None and most.money is None:
            return Unanswered(
                NoAnswer.OVER_BUDGET, "the budget is in money and the model has no price; set its price"
            )
        with self._changed:
            while limit := self._limit_passed_by(sum(self._reserved, self.spent + most)):
                if stopped.is_set() or self._limit_passed_by(self.spent + most):
                    detail = f"the night's budget ({limit}) has no room for this call"
                    return Unanswered(NoAnswer.OVER_BUDGET, detail)
                self._changed.wait()
            self._reserved.append(most)
        return None

    def settle(self, most: Usage, used: Usage) -> None:
        with self._changed:
            self._reserved.remove(most)
            self.spent += used
            self._changed.notify_all()

    def wake(self) -> None:
        """Makes those who wait look at their `stopped` again."""
        with self._changed:
            self._changed.notify_all()

    def _limit_passed_by(self, usage: Usage) -> str | None:
        # Rounded, so that sums of prices which meet the limit exactly are within it.
        amounts = {"calls": usage.calls, "tokens": usage.tokens, "money": round(usage.money or 0, 12)}
        for name, amount in amounts.items():
            limit = getattr(self.settings, name)
            if limit is not None and amount > limit:
                return f"{name} = {limit}"
        return None
