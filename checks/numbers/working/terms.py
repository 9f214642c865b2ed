"""A calculation, or a part of one, with the signs for it."""

from dataclasses import dataclass

from gradeloop.checks.numbers.units import Kind
from gradeloop.checks.numbers.working.operands import Operand
from gradeloop.checks.numbers.working.operations import Operation
from gradeloop.checks.numbers.working.signs import Sign, Signs


@dataclass(slots=True, eq=False)
class Term:
    """An operand, or a calculation on several, as one number would use it."""

    # In the number's unit.
    value: float
    kind: Kind | None
    operands: tuple[Operand, ...]
    # With a {} for each operand.
    written: str
    signs: Signs
    points: float
    # The last operation, if there is one.
    operation: Operation | None = None
    # The way that it goes: 1 for a rise, -1 for a fall, and 0 where the run does not say.
    direction: int = 0

    def with_signs(self, signs: Signs, points: float) -> "Term":
        """Returns the same calculation with other signs."""
        return Term(
            self.value, self.kind, self.operands, self.written, signs, points, self.operation, self.direction
        )

    def has(self, *wanted: Sign) -> bool:
        """Tells whether any of these signs was found."""
        return not dict(self.signs).keys().isdisjoint(wanted)
