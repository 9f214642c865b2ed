"""A number that is no fact itself, with what its words say of the calculation behind it."""

from dataclasses import dataclass, field
from functools import cached_property
from math import log10

from gradeloop.checks.numbers.attribution.direction import Figure, Movement
from gradeloop.checks.numbers.matching import slack
from gradeloop.checks.numbers.types import Bound, Numeral
from gradeloop.checks.numbers.units import Kind, Unit
from gradeloop.checks.numbers.wording import Wording
from gradeloop.checks.numbers.working.cues import Cue, cues_in, hints_in
from gradeloop.checks.numbers.working.operands import Operand

# The sentence number of the subject, which speaks of the whole message.
SUBJECT = -2
_MAX_DIGITS = 4.0


@dataclass
class Claim:
    numeral: Numeral
    unit: Unit
    wording: Wording
    sentence: int
    movement: Movement | None
    # Written as "1 hour 25 minutes".
    is_in_parts: bool = False
    # It has the value of a fact that its words do not name.
    is_suspect: bool = False
    # The instructions say the same thing with another number.
    misquotes_a_figure: bool = False
    value: float = field(init=False)
    is_percent: bool = field(init=False)
    window: tuple[float, float] = field(init=False)

    def __post_init__(self) -> None:
        self.value = float(self.numeral.value)
        self.is_percent = self.unit.kind is Kind.PERCENT
        self.window = self._window()

    def _window(self) -> tuple[float, float]:
        """Returns the least and the most that a result can be and still be written so."""
        value, numeral, half = self.value, self.numeral, float(self.numeral.step) / 2
        if numeral.bound is None:
            # What "covers nine lunches" may be cut, and not rounded.
            return value - half, value + (1.99 * half if self.unit.kind is Kind.COUNT else half)
        reach = max(float(slack(numeral.value, numeral.step)), half)
        match numeral.bound:
            case Bound.OVER | Bound.AT_LEAST:
                return value - half, value + 2 * reach
            case Bound.UNDER | Bound.AT_MOST | Bound.NEARLY:
                return value - max(reach, 2 * half), value + half
        # "About 40" has been rounded further than "about 42".
        reach = half * 1.5 if numeral.value / numeral.step % 5 else reach
        return value - reach, value + reach

    def holds(self, value: float) -> bool:
        """Tells whether a result, rounded, could be written as this number."""
        return self.window[0] - 1e-9 <= value <= self.window[1] + 1e-9

    @cached_property
    def digits(self) -> float:
        """How many digits a result must share with it: 1.7 for 45, 3.1 for 12.50."""
        low, high = self.window
        return min(log10(1 + self.value / (high - low)), _MAX_DIGITS)

    @cached_property
    def significant_digits(self) -> float:
        """The same without its last zeros, as round operands give round results by chance."""
        _, digits, _ = self.numeral.value.normalize().as_tuple()
        whole = int("".join(map(str, digits[:6])))
        return min(log10(1 + (whole / 5 if whole % 5 == 0 else whole)), self.digits)

    @property
    def is_a_level(self) -> bool:
        """Tells whether it is where a figure stands, and not how far it moved: "rose to 12"."""
        return self.movement is not None and self.movement.figure is not Figure.CHANGE

    @cached_property
    def direction(self) -> int:
        """1 for a rise, -1 for a fall, and 0 where the words do not say."""
        if self.movement and self.movement.figure is Figure.CHANGE:
            return self.movement.sign
        return self.numeral.sign

    @cached_property
    def cues(self) -> Cue:
        """The calculations that its clause calls for."""
        cues = cues_in(self.wording)
        if self.is_a_level:
            return cues & ~Cue.CHANGE
        return cues | Cue.CHANGE if self.direction else cues

    @cached_property
    def hints(self) -> Cue:
        """The calculations that its clause may call for."""
        return hints_in(self.wording) & ~Cue.CHANGE if self.is_a_level else hints_in(self.wording)

    def value_of(self, operand: Operand) -> float:
        """Returns the operand's size in the number's unit. Cents become whole units of their currency."""
        size, unit = abs(operand.value), operand.unit
        if unit.kind is None or unit == self.unit:
            return size
        if unit.kind is Kind.MONEY and self.unit.kind is not Kind.MONEY:
            return size * (unit.size or 1)
        if unit.kind is Kind.MONEY and not unit.size:
            return size / (self.unit.size or 1)
        return size * unit.per(self.unit)
