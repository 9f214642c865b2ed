"""Puts labelled messages to the judge: uncached, repeated, and with its answers offered in both orders."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from gradeloop.core.errors import RefusalError
from gradeloop.core.exchanges import Exchange, Purpose, Usage
from gradeloop.core.labels import Bar, Calibration, Label, Split
from gradeloop.core.results import NoAnswer, Unanswered
from gradeloop.judge.judge import Judge
from gradeloop.store.database import Store
from gradeloop.store.exchanges import Occasion, calibration_exchanges
from gradeloop.store.labels import add_calibration, calibrations_of

# These are the judge's own doing, and part of what is measured. Anything else is asked again on resuming.
_OF_THE_JUDGE = {
    NoAnswer.REFUSAL,
    NoAnswer.REPLY_CUT_OFF,
    NoAnswer.BAD_JSON,
    NoAnswer.WRONG_CRITERIA,
    NoAnswer.NO_EVIDENCE,
    NoAnswer.TOO_LONG,
}
_REVERSED_TURN = -1


@dataclass(frozen=True)
class Case:
    """A labelled message that rules and numbers leave to the judge."""

    label: Label
    # Whether some check warns of it, which is all that the rules-only baseline has to go on.
    warned: bool


@dataclass(frozen=True)
class Look:
    """What one call made of one message."""

    passed: bool | None
    fault: Unanswered | None
    # Of the criterion least likely to be met, where the server gives probabilities.
    probability: float | None
    usage: Usage
    sent: bool


@dataclass(frozen=True)
class Hearing:
    """The first look is the pinned judge's answer. The others only measure how it flips."""

    case: Case
    first: Look
    repeats: tuple[Look, ...]
    reversed: Look

    @property
    def looks(self) -> tuple[Look, ...]:
        return self.first, *self.repeats, self.reversed

    @property
    def cut_short(self) -> Unanswered | None:
        """Why some question was never put, if the night had stopped."""
        unsent = (look.fault for look in self.looks if not look.sent and look.fault)
        return next((fault for fault in unsent if fault.reason not in _OF_THE_JUDGE), None)


def begin(judge: Judge, store: Store, split: Split, bar: Bar) -> Calibration:
    """Stores the bar before any labelled message is sent. An unfinished run goes on, with its own bar."""
    if judge.obstacle or not judge.pin:
        raise RefusalError(f"{judge.assistant}: {judge.obstacle.detail if judge.obstacle else 'no pin'}.")
    with store.writing() as session:
        earlier = calibrations_of(session, judge.assistant, judge.pin.id)
        if unfinished := [one for one in earlier if one.split is split and one.conclusion is None]:
            return unfinished[-1]
        spent = split is not Split.WORKING and any(one.split is not Split.WORKING for one in earlier)
        return add_calibration(
            session, judge.assistant, judge.pin.id, split, bar, spent=spent, now=datetime.now(UTC)
        )


def hear(
    judge: Judge,
    store: Store,
    calibration: Calibration,
    cases: Sequence[Case],
    *,
    repeats: int,
    after_each: Callable[[], None],
) -> list[Hearing]:
    """A message's calls follow one another, so that a change in the server touches both orders alike."""
    with store.reading() as session:
        on_record = calibration_exchanges(session, calibration.key)

    def look(case: Case, turn: int) -> Look:
        specimen = case.label.specimen
        prompt = judge.prompt(specimen, reverse=turn == _REVERSED_TURN)
        exchange = on_record.get((prompt.hash, turn))
        if exchange is None or (exchange.fault and exchange.fault.reason not in _OF_THE_JUDGE):
            occasion = Occasion(judge.assistant, Purpose.CALIBRATION, calibration.pin, calibration.key, turn)
            exchange = judge.ask(specimen, prompt, occasion)
        answer = judge.answer_in(exchange, specimen)
        return Look(answer.passed, answer.fault, _probability(exchange, judge), exchange.usage, exchange.sent)

    def hearing(case: Case) -> Hearing:
        first, *again = (look(case, turn) for turn in range(repeats + 1))
        return Hearing(case, first, tuple(again), look(case, _REVERSED_TURN))

    hearings = []
    for heard in judge.pool.map(hearing, cases):
        hearings.append(heard)
        after_each()
    return hearings


def _probability(exchange: Exchange, judge: Judge) -> float | None:
    return min(exchange.probabilities) if len(exchange.probabilities) == len(judge.criteria) else None
