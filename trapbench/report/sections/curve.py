"""The gradient as a plot, in shares of the best score, for whatever draws it."""

from collections import Counter
from dataclasses import dataclass

from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.core.interval import Interval


@dataclass(frozen=True)
class Line:
    row: Row
    dots: Counter[float]
    """How many samples have each total."""
    mean: float | None
    interval: Interval | None


@dataclass(frozen=True)
class Plot:
    tiers: dict[str | None, list[Line]]
    """The highest first."""
    ticks: list[tuple[float, str]]


def _line(row: Row) -> Line:
    if row.mean is None:
        return Line(row, Counter(), None, None)
    dots = Counter(total / len(row.counted) for total in row.totals)
    return Line(row, dots, row.share, row.interval and row.interval.scaled(1 / row.out_of))


def plot(group: Group) -> Plot | None:
    """None while no row has a total."""
    if all(row.mean is None for row in group.rows):
        return None
    points = len(group.counted)
    if group.keyed.scene.desk:
        ticks = [(quarter / 4, f"{25 * quarter}%") for quarter in range(5)]
    else:
        ticks = [(point / points, str(point)) for point in range(0, points + 1, 1 + points // 13)]
    return Plot({tier: [_line(row) for row in rows] for tier, rows in reversed(group.tiers.items())}, ticks)
