"""The gradient as a plot."""

from collections import Counter
from collections.abc import Callable, Sequence

from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.core.wording import Words
from trapbench.report.document import Cell, Curve, Line, Plot
from trapbench.report.names import group_title, mark_meanings, row_name
from trapbench.report.scales import SCALES
from trapbench.report.sections.columns import behind, below_best_marker

HIGH_LEVELS = ("high", "max")


def curve(groups: Sequence[Group], say: Words) -> Curve:
    """With a plot for each group in which some row has a total."""
    plots = [_plot(group, say) for group in groups if group.has_figures]
    lines = [line for plot in plots for _, own in plot.tiers for line in own]
    if not plots:
        return Curve([], [say("No row has a total yet.")])
    notes = [say("A dot is a sample, the tick the mean, and the bar its 95% interval.")]
    if any(line.reasons_much for line in lines):
        notes.append(say("Orange rows ran at a high reasoning level."))
    marks = "".join(line.name.marks + line.figure.marks for line in lines)
    return Curve(plots, [*notes, *mark_meanings(marks, say)])


def _plot(group: Group, say: Words) -> Plot:
    unnamed = say("no tier") if len(group.tiers) > 1 else ""
    mark = below_best_marker(group)
    tiers = [
        (tier or unnamed, [_line(row, mark, say) for row in rows])
        for tier, rows in reversed(group.tiers.items())
    ]
    scale = SCALES[group.metric]
    headings = scale.column(group, say).heading, say("Sound sentences")
    return Plot(group_title(group, say), tiers, scale.ticks(group, say), *headings)


def _line(row: Row, mark: Callable[[Row, Cell], Cell], say: Words) -> Line:
    scale, estimate = SCALES[row.metric], row.estimate
    total = behind(scale.total(row, say), row, list(row.layout.items.values()), say)
    return Line(
        name=row_name(row, say),
        total=total,
        figure=total if estimate.mean is None else mark(row, scale.figure(row, say)),
        dots=Counter(points / len(row.counted) for points in row.side.totals),
        mean=estimate.share,
        interval=estimate.interval and estimate.interval.scaled(1 / estimate.out_of),
        reasons_much=row.configuration.level in HIGH_LEVELS,
        sound=say.percent(row.language.sound),
    )
