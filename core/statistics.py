"""Rates and their intervals."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

Z_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, slots=True)
class Rate:
    """So many out of so many. With a total of zero it has no value."""

    count: int
    total: int

    @property
    def value(self) -> float | None:
        return self.count / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays honest for few runs and for rates near zero."""
        if not self.total:
            return 0.0, 1.0
        spread = Z_95 * sqrt(self.count * (self.total - self.count) / self.total + Z_95**2 / 4)
        centre, scale = self.count + Z_95**2 / 2, self.total + Z_95**2
        return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)

    def __str__(self) -> str:
        if self.value is None:
            return "none"
        low, high = self.interval
        return f"{self.count:,} of {self.total:,}, {self.value:.1%} ({low:.1%} to {high:.1%})"
