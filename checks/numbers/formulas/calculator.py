"""The tool by which an assistant has code compute a figure, and the limits that keep it from inventing one.

A number in the assistant's formula must be a figure that the run states, or convert a unit. Every path must
bear on the result. So `1234`, `booked + 3` and `booked * 0 + 12` are refused.
"""

from collections import Counter
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.formulas.declared import derive
from gradeloop.checks.numbers.formulas.evaluate import Evaluator, cells_of
from gradeloop.checks.numbers.formulas.quantities import Quantity, rounded
from gradeloop.checks.numbers.formulas.scope import Column, Scope, Value
from gradeloop.checks.numbers.sources import given_facts
from gradeloop.checks.numbers.standing import StandingFigures
from gradeloop.checks.numbers.types import Fact, Origin
from gradeloop.checks.numbers.units import DAY, Kind, Unit
from gradeloop.core.formulas.algebra import idle_path, require_computable
from gradeloop.core.formulas.parse import parse
from gradeloop.core.formulas.tree import Formula, FormulaError, Function, Number, parts_of, paths_in
from gradeloop.core.text import pluralize, quoted, shorten
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings

DESCRIPTION = """\
Computes a figure from the facts of this task, so that a message may state it. Use it for every total, \
difference, share, average or count of days, and never do the arithmetic yourself.

Write paths to the facts, not their values: `booked - last_week.booked`, `showed / booked * 100`, \
`sum(items[].price * items[].qty)`, `count(invoices[status = "open"])`, `days(invoices[0].due_on, today)`. \
A path into another tool's result may start with that tool's name. There are + - * /, brackets, and sum, \
count, avg, min, max, abs, round(x, digits) and days(start, end). A number is allowed only if the \
instructions state it, as in `balance * 2%`, or if it converts a unit, as in `minutes / 60`."""
_FORMULA = "A formula over the facts' paths, such as booked / calls * 100."

_CALENDAR = (7, 12, 30, 52, 365)
_DIVISORS = (*_CALENDAR, 24, 60, 100, 1000, 3600)
_FACTORS: dict[Kind | None, tuple[int, ...]] = {
    Kind.TIME: (*_CALENDAR, 24, 60, 1000, 3600),
    Kind.MONEY: _CALENDAR,
    Kind.DATA: (1000, 1024),
}
_MAX_NUMBERS, _MAX_USES = 4, 3
_DIGITS_SHOWN, _ROWS_SHOWN = 6, 50


def parameters() -> dict[str, Any]:
    """Returns the JSON schema of the tool's arguments."""
    return {
        "type": "object",
        "properties": {"formula": {"type": "string", "description": _FORMULA}},
        "required": ["formula"],
        "additionalProperties": False,
    }


def answer(formula: object, run: Run, settings: AssistantSettings) -> str:
    """Returns what the tool says to the agent: the result, or what to correct."""
    try:
        value = Calculator(RunContext(run, (), settings)).calculate(formula)
    except FormulaError as error:
        return f"Error: {error}."
    if not isinstance(value, Column):
        return _shown(value)
    lines = [f"{row[-1]}: {_shown(cell)}" for row, cell in list(value.cells.items())[:_ROWS_SHOWN]]
    if len(value.cells) > _ROWS_SHOWN:
        lines.append(f"and {pluralize(len(value.cells) - _ROWS_SHOWN, 'more row')}")
    return "\n".join(lines) or "No row matches."


def _shown(quantity: Quantity) -> str:
    is_tiny = abs(quantity.value) < Decimal(1).scaleb(2 - _DIGITS_SHOWN)
    value = quantity.result if is_tiny else rounded(quantity, _DIGITS_SHOWN).result
    return f"{value:f}{'%' if quantity.is_percent else ''}"


class Calculator(Evaluator):
    """Computes the formulas that an assistant wrote in one run."""

    def __init__(self, context: RunContext) -> None:
        super().__init__(Scope(context))
        if context.settings.facts:
            derive(self.scope, self._facts)

    def calculate(self, text: object, *, before: int | None = None) -> Value:
        """Returns the result, from what the run had before that call. Raises FormulaError to refuse."""
        if not isinstance(text, str):
            raise FormulaError("the formula is not text; pass one such as booked / calls * 100")
        formula, self.scope.before = parse(text), before
        require_computable(formula)
        value = self.result(formula)
        self._require_real_operands(formula)
        for cell in cells_of(value):
            if not cell.operands and not paths_in(formula):
                raise self._unstated(cell)
            if cell.hundreds and not cell.is_percent:
                raise FormulaError(
                    "it is out by a factor of 100; divide a percentage by 100, or multiply only a share"
                )
        return value

    def number(self, number: Number) -> Quantity:
        """A number that the run states takes that figure's meaning."""
        if not (figure := self._figures.get((number.value, number.is_percent))):
            figure = None if number.is_percent else self._figures.get((number.value, True))
        if not figure:
            return super().number(number)
        stated = self.scope.quantity(figure)
        return replace(stated, value=number.value, hundreds=0, is_earlier=False, row=None)

    def step(self, operator: str, left: Quantity, right: Quantity, text: str) -> Quantity:
        # The 100 of `share * 100` converts, even where the instructions state a 100 too.
        if _is_written(right) and self._converts(right, operator, left, is_first=False):
            right = Quantity(right.value)
        elif _is_written(left) and self._converts(left, operator, right, is_first=True):
            left = Quantity(left.value)
        elif unstated := next((side for side in (left, right) if not side.operands and side.value), None):
            raise self._unstated(unstated)
        if operator in "+-" and not (left.is_date or right.is_date):
            _require_one_unit([left, right], text)
        return super().step(operator, left, right, text)

    def summary(self, function: Function, values: list[Quantity], text: str) -> Quantity:
        if unstated := next((value for value in values if not value.operands), None):
            raise self._unstated(unstated)
        _require_one_unit(values, text)
        return super().summary(function, values, text)

    def _converts(self, number: Quantity, operator: str, other: Quantity, *, is_first: bool) -> bool:
        """Tells whether the number only changes the other's unit, or completes a share or a period."""
        value, kind = number.value, other.unit.kind
        if not other.operands or (_is_written(other) and not other.is_ratio and value != 100):
            return False
        if operator in "+-":
            is_last_day = other.unit.size == DAY and other.operands[0].in_date
            return value == (100 if other.hundreds else 1) and (other.is_ratio or is_last_day)
        if operator == "/":
            return not is_first and (value in _DIVISORS or value in _FACTORS.get(kind, ()))
        if value == 100:
            return not other.hundreds
        if kind in (None, Kind.COUNT):
            return value in _CALENDAR and any(map(self.scope.meanings.per, other.operands))
        return value in _FACTORS.get(kind, (1000,))

    def _require_real_operands(self, formula: Formula) -> None:
        paths, numbers = paths_in(formula), [part for part in parts_of(formula) if isinstance(part, Number)]
        if not paths and len({number.value for number in numbers}) < 2:
            raise FormulaError("it computes nothing; write a formula over the facts' paths")
        if zero := next((number for number in numbers if not number.value), None):
            raise self._unstated(Quantity(zero.value))
        identities = {path.text: self.scope.identity(path) for path in paths}
        if idle := idle_path(formula, lambda path: hash(identities[path.text])):
            raise FormulaError(
                f"{quoted(idle.text)} cancels out; write the calculation that gives the figure"
            )
        uses = Counter(identities[path.text] for path in paths)
        if len(numbers) > _MAX_NUMBERS or max(uses.values(), default=0) > _MAX_USES:
            raise FormulaError(
                f"it may use a path {_MAX_USES} times and have {_MAX_NUMBERS} numbers; simplify it"
            )

    def _unstated(self, number: Quantity) -> FormulaError:
        written = shorten(
            f"{(number.value * 100).normalize():f}%" if number.is_ratio else f"{number.value:f}", 30
        )
        same = (fact for fact in self._facts if fact.origin is Origin.VALUE and fact.value == number.value)
        if fact := next(same, None):
            path = fact.path.partition(".result.")[2] or fact.path
            return FormulaError(f"{written} is a typed number; write a fact's path for it, such as {path}")
        return FormulaError(
            f"{written} is no figure of the instructions, and converts no unit here; "
            "use only the facts' paths, and leave out any figure that they cannot give"
        )

    @cached_property
    def _facts(self) -> list[Fact]:
        return given_facts(self.scope.context, self.scope.locale)

    @cached_property
    def _figures(self) -> dict[tuple[Decimal, bool], Fact]:
        """The figures in the run's texts, by their value as a formula has it and whether they are percent."""
        meanings = self.scope.meanings
        standing = StandingFigures(self._facts, meanings)
        return {
            (fact.value.scaleb(-2) if fact.is_percent else fact.value, fact.is_percent): fact
            for fact in reversed(self._facts)
            if fact.origin is Origin.IN_TEXT and not (fact.in_date or meanings.is_label(fact))
            if not (fact.is_standing and standing.is_about_writing(fact))
        }


def _is_written(quantity: Quantity) -> bool:
    """Tells whether it is a number as the formula writes it, and not yet a result."""
    match quantity.operands:
        case []:
            return True
        case [fact]:
            return fact.origin is Origin.IN_TEXT and quantity.value in (fact.value, fact.value.scaleb(-2))
    return False


def _require_one_unit(parts: list[Quantity], text: str) -> None:
    units = {(part.unit, part.is_percent) for part in parts if part.operands and not part.is_date}
    if not all(_are_one_unit(*first, *second) for first in units for second in units):
        raise FormulaError(
            f"{quoted(text)} joins figures in different units; convert one, or state them apart"
        )


def _are_one_unit(first: Unit, is_first_percent: bool, second: Unit, is_second_percent: bool) -> bool:
    if is_first_percent != is_second_percent:
        return not (first.kind or second.kind)
    return first.is_like(second) and first.per(second) == 1
