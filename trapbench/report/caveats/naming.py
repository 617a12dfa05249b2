"""Names the rows that a caveat is about. An empty text means that it is about none."""

from collections.abc import Callable

from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row
from trapbench.core.wording import Words


def rows_where(results: Results, say: Words, holds: Callable[[Row], object]) -> str:
    """A configuration of which it holds in every table is named once."""
    found = [row for row in results.rows if holds(row)]
    spared = {row.label for row in set(results.rows).difference(found)}
    return say.listed(results.full_label(row) if row.label in spared else row.label for row in found)


def row_counts(results: Results, say: Words, count: Callable[[Row], int]) -> str:
    counts = ((row, count(row)) for row in results.rows)
    return say.listed(f"{results.full_label(row)}: {number}" for row, number in counts if number)
