"""The operations on two operands, each with the kinds that it can join and the words that call for it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from gradeloop.checks.numbers.working.cues import Cue

_Arithmetic = Callable[[float, float], float]


class Family(Enum):
    """What an operation needs of its operands."""

    # Two of one kind give a third.
    ADDING = auto()
    PRODUCT = auto()
    QUOTIENT = auto()
    # An amount and a percentage give an amount.
    APPLYING_A_RATE = auto()
    # Two of one kind give a percentage.
    COMPARING = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Operation:
    # With a {0} and a {1} for the operands.
    written: str
    family: Family
    cues: Cue
    result: _Arithmetic
    # Given the result and one operand, the value that the other must have.
    second_from: _Arithmetic
    first_from: _Arithmetic
    # 1 where the result is how far the first operand is above the second, and -1 where below.
    sign: int = 0


def _with_rate(
    written: str, cues: Cue, factor: Callable[[float], float], rate_from: Callable[[float], float]
) -> Operation:
    """Returns the operation that multiplies an amount by a function of a rate, which `rate_from` undoes."""
    return Operation(
        written,
        Family.APPLYING_A_RATE,
        cues,
        lambda a, b: a * factor(b / 100),
        lambda r, a: 100 * rate_from(r / a),
        lambda r, b: r / factor(b / 100),
    )


def _comparing(written: str, cues: Cue, offset: float, slope: float, sign: int = 0) -> Operation:
    """Returns the operation that gives `offset + slope × first ÷ second`, in percent."""
    return Operation(
        written,
        Family.COMPARING,
        cues,
        lambda a, b: 100 * (offset + slope * a / b),
        lambda r, a: slope * a / (r / 100 - offset),
        lambda r, b: b * (r / 100 - offset) / slope,
        sign,
    )


_GAP = Cue.DIFFERENCE | Cue.CHANGE
SUM = Operation(
    "{0} + {1}", Family.ADDING, Cue.SUM, lambda a, b: a + b, lambda r, a: r - a, lambda r, b: r - b
)
DIFFERENCE = Operation(
    "{0} − {1}", Family.ADDING, _GAP, lambda a, b: a - b, lambda r, a: a - r, lambda r, b: r + b, sign=1
)
PRODUCT = Operation(
    "{0} × {1}",
    Family.PRODUCT,
    Cue.PRODUCT | Cue.SUM,
    lambda a, b: a * b,
    lambda r, a: r / a,
    lambda r, b: r / b,
)
QUOTIENT = Operation(
    "{0} ÷ {1}",
    Family.QUOTIENT,
    Cue.EACH | Cue.RATIO,
    lambda a, b: a / b,
    lambda r, a: a / r,
    lambda r, b: r * b,
)
PART = _with_rate("{0} × {1}", Cue.NONE, lambda rate: rate, lambda factor: factor)
WITH_PART = _with_rate("{0} × (1 + {1})", Cue.SUM, lambda rate: 1 + rate, lambda factor: factor - 1)
LESS_PART = _with_rate("{0} × (1 − {1})", Cue.DIFFERENCE, lambda rate: 1 - rate, lambda factor: 1 - factor)
# The price before a tax that it includes.
NET = _with_rate(
    "{0} ÷ (1 + {1})", Cue.DIFFERENCE, lambda rate: 1 / (1 + rate), lambda factor: 1 / factor - 1
)
SHARE = _comparing("{0} ÷ {1}", Cue.SHARE, 0, 1)
RISE = _comparing("{0} ÷ {1} − 1", _GAP, -1, 1, sign=1)
FALL = _comparing("1 − {0} ÷ {1}", _GAP, 1, -1, sign=-1)

OF_AMOUNTS = (DIFFERENCE, SUM, PRODUCT, QUOTIENT, PART, WITH_PART, LESS_PART, NET)
OF_PERCENTAGES = (SHARE, RISE, FALL, DIFFERENCE, SUM)
# What a message may leave unsaid on the way to its number.
INNER = (DIFFERENCE, SUM, PRODUCT, QUOTIENT, PART, WITH_PART, LESS_PART)
