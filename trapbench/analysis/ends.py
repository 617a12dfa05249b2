"""The rows at either end of a scene's scale, where it has nothing left to measure."""

from trapbench.analysis.claims import against_best, below_best
from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row

NEAR = 0.15
"""As a share of full marks: about one trap of eight."""


def at_ceiling(group: Group) -> list[Row]:
    """Without any that is clearly below the best, since the scene has told that one apart."""
    below = below_best(group)
    return [row for row in group.rows if (row.estimate.share or 0) >= 1 - NEAR and row not in below]


def at_floor(group: Group) -> list[Row]:
    low = [row for row in group.rows if row.estimate.share is not None and row.estimate.share <= NEAR]
    is_parted = any(gap.sign > 0 and gap.first[0] in low for gap in against_best(group))
    return [] if is_parted else low
