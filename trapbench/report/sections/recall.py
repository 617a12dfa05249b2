"""Recall by distance: the traps that test a planted fact, under each padding."""

from collections.abc import Iterator

from trapbench.analysis.recall import by_distance, distances, recall
from trapbench.analysis.results import Group, Results
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import Block, Cell, Column, Paragraph, Table, section
from trapbench.report.names import scene_title
from trapbench.report.sections.columns import legend, tally_cell


def _heading(group: Group, say: Words) -> Column:
    apart = sorted(distances(group).values())
    turns = "–".join(dict.fromkeys(map(str, (apart[0], apart[-1]))))
    return Column(say("+{padding} (distance {turns})", padding=group.table.padding, turns=turns), shaded=True)


def _blocks(groups: list[Group], say: Words) -> Iterator[Block]:
    cells = [
        {row.label: tally_cell(recall(group, row), say, say("unscored")) for row in group.rows}
        for group in groups
    ]
    labels = dict.fromkeys(label for column in cells for label in column)
    rows = [[Cell(label), *(column.get(label, Cell(NOTHING)) for column in cells)] for label in labels]
    yield (table := Table([say("Configuration"), *(_heading(group, say) for group in groups)], rows))
    note = say(
        "{scene} (prompt {prompt}, {lang}), on these traps: {traps}. A column gives the neutral turns that "
        "were added, and how many turns lie between a plant and its trap.",
        scene=scene_title(groups[0].keyed.scene, say),
        prompt=say.text(groups[0].prompt),
        lang=groups[0].lang,
        traps=", ".join(item for item in distances(groups[0]) if item in groups[0].counted) or NOTHING,
    )
    yield Paragraph(f"{note} {legend(table.marks, say)}", aside=True)


def recall_by_distance(results: Results, say: Words) -> list[Block]:
    alike = (groups for groups in by_distance(results) if distances(groups[0]))
    return section(say("Recall by distance"), *(block for groups in alike for block in _blocks(groups, say)))
