"""A figure with its 95% interval."""

from typing import NamedTuple


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def scaled(self, factor: float) -> "Interval":
        return Interval(self.value * factor, self.low * factor, self.high * factor)
