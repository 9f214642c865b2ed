"""What a night's models have spent and have in flight, and whether one more request may go out."""

from dataclasses import dataclass, field
from functools import lru_cache
from math import inf

from gradeloop.core.exchanges import Usage
from gradeloop.core.model_settings import BudgetSettings, ModelSettings
from gradeloop.core.results import NoAnswer, Unanswered
from gradeloop.core.text import digest

# Until some request in flight has ended.
UNTIL_ONE_ENDS = inf


@dataclass(frozen=True, slots=True)
class Reservation:
    # The shard that made it, or 0.
    holder: int
    model: str
    most: Usage


@dataclass
class Ledger:
    spent: Usage = field(default_factory=Usage)
    in_flight: list[Reservation] = field(default_factory=list)
    # For each model, the time before which nothing is sent to it.
    quiet_until: dict[str, float] = field(default_factory=dict)

    def admit(
        self, holder: int, most: Usage, budget: BudgetSettings, model: ModelSettings | None, now: float
    ) -> Unanswered | float | None:
        """None once it is reserved; else the seconds to wait, or why waiting is of no use."""
        if limit := _limit_passed(budget, self.spent + most):
            return Unanswered(NoAnswer.OVER_BUDGET, f"the night's budget ({limit}) has no room for this call")
        name = _name_of(model)
        if (quiet := self.quiet_until.get(name, now) - now) > 0:
            return quiet
        if model and sum(one.model == name for one in self.in_flight) >= model.concurrency:
            return UNTIL_ONE_ENDS
        if _limit_passed(budget, sum((one.most for one in self.in_flight), self.spent + most)):
            return UNTIL_ONE_ENDS
        self.in_flight.append(Reservation(holder, name, most))
        if model and model.requests_per_minute:
            self.keep_quiet(model, now + 60 / model.requests_per_minute)
        return None

    def settle(self, holder: int, most: Usage, used: Usage, model: ModelSettings | None) -> None:
        """One that was written off meanwhile has been charged already."""
        if (reservation := Reservation(holder, _name_of(model), most)) in self.in_flight:
            self.in_flight.remove(reservation)
            self.spent += used

    def keep_quiet(self, model: ModelSettings | None, until: float) -> None:
        name = _name_of(model)
        self.quiet_until[name] = max(until, self.quiet_until.get(name, until))

    def write_off(self, holder: int) -> None:
        """The requests of a process that died may have been billed, so each costs the most that it could."""
        self.spent = sum((one.most for one in self.in_flight if one.holder == holder), self.spent)
        self.in_flight = [one for one in self.in_flight if one.holder != holder]


@lru_cache
def _name_of(model: ModelSettings | None) -> str:
    return digest(model.model_dump(mode="json")) if model else ""


def _limit_passed(budget: BudgetSettings, usage: Usage) -> str | None:
    # Rounded, so that sums of prices which meet the limit exactly are within it.
    amounts = {"calls": usage.calls, "tokens": usage.tokens, "money": round(usage.money or 0, 12)}
    for name, amount in amounts.items():
        limit = getattr(budget, name)
        if limit is not None and amount > limit:
            return f"{name} = {limit}"
    return None
