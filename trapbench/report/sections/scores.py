"""Each table's scores, its flags and its details. Its metric chooses the tables."""

from collections.abc import Callable
from typing import NamedTuple

from trapbench.analysis.metrics import PASS_RATES, TOTALS
from trapbench.analysis.results import Group, Results
from trapbench.analysis.rows import FLAGS, Row
from trapbench.core.layout import Item
from trapbench.core.wording import Words
from trapbench.report.document import Block, Field, Heading, Paragraph, Table, section, tabulate
from trapbench.report.names import FOLLOWS, PARTLY_SCORED, UNSURE, group_title
from trapbench.report.sections.appendix import trap_blocks
from trapbench.report.sections.columns import heat_table, legend
from trapbench.report.sections.contrasts import level_blocks
from trapbench.report.sections.curve import curve
from trapbench.report.sections.gradient import tier_blocks, way_blocks, ways_text
from trapbench.report.sections.habits import habit_blocks
from trapbench.report.sections.language import language_blocks
from trapbench.report.sections.pass_rates import failed_task_blocks, pass_rate_blocks
from trapbench.report.sections.probes import probe_blocks
from trapbench.report.sections.totals import main_failure_text, reliability_blocks, total_blocks


class _Tables(NamedTuple):
    scores: Callable[[Group, Words], list[Block]]
    by_item: Callable[[Group, Words], list[Block]]


_TABLES = {
    TOTALS: _Tables(total_blocks, reliability_blocks),
    PASS_RATES: _Tables(pass_rate_blocks, failed_task_blocks),
}


def scores(results: Results, say: Words) -> list[Block]:
    return [block for group in results.groups for block in _score_blocks(group, say)]


def scores_with_language(results: Results, say: Words) -> list[Block]:
    parts = (_score_blocks, tier_blocks, _flag_blocks, language_blocks, habit_blocks)
    return [block for group in results.groups for part in parts for block in part(group, say)]


def model_scores(results: Results, name: str, say: Words) -> list[Block]:
    """One model's line in each table."""
    groups = results.only([row for row in results.rows if row.name == name and row.messages]).groups
    tables = [heat_table(group, group.items, say) for group in groups]
    return [*tables, Paragraph(legend("".join(table.marks for table in tables), say), aside=True)]


def details(results: Results, say: Words) -> list[Block]:
    blocks = []
    for group in results.groups:
        tables = [
            *level_blocks(group, say),
            *way_blocks(group, say),
            *_TABLES[group.metric].by_item(group, say),
            *_effort_blocks(group, say),
        ]
        blocks += section(say("Details: {group}", group=group_title(group, say)), *tables)
    return blocks


def _score_blocks(group: Group, say: Words) -> list[Block]:
    heading = Heading(say("Scores: {group}", group=group_title(group, say)))
    return [
        heading,
        *_TABLES[group.metric].scores(group, say),
        curve([group], say),
        *probe_blocks(group, say),
    ]


def _flag_blocks(group: Group, say: Words) -> list[Block]:
    flagged = (row for row in group.rows if any(row.flags.values()))
    rows = [[row.label, *(str(row.flags[flag]) for flag in FLAGS)] for row in flagged]
    return section(
        say("Flagged replies"), Table([say("Configuration"), *map(say.term, FLAGS)], rows), level=3
    )


def _effort_blocks(group: Group, say: Words) -> list[Block]:
    fields: list[Field[Row]] = [
        (say("Configuration"), lambda row: row.label),
        (say("Calls"), lambda row: say.number(row.effort.calls, 0)),
        (say("Prompt tokens"), lambda row: say.number(row.effort.prompt_tokens, 0)),
        (say("Output tokens"), lambda row: say.number(row.effort.output_tokens, 0)),
        (say("Cost"), lambda row: say.money(row.effort.cost)),
        (say("Seconds to first token"), lambda row: say.number(row.effort.first_token_seconds, 2)),
        (say("Tokens a second"), lambda row: say.number(row.effort.tokens_a_second, 0)),
    ]
    table = tabulate((row for row in group.rows if row.effort.calls), fields)
    note = say("Speeds are medians over calls. The judge's calls and resampled turns are not included.")
    return section(say("Cost and speed"), table, Paragraph(note, aside=True), level=3)


def cell_blocks(group: Group, row: Row, item: Item | None, say: Words) -> list[Block]:
    """What there is to say of one cell of the scores; with no item, of the row."""
    blocks: list[Block]
    if item is None:
        blocks = [
            Paragraph(say("{row}. Main failure: {trap}", row=row.label, trap=main_failure_text(row, say)))
        ]
    else:
        tally = row.tallies[item.id]
        parts = [
            say("full passes {rate}", rate=say.rate(tally.interval))
            if tally.scores
            else say("unscored; press v to review")
        ]
        parts += filter(None, [ways_text(row, item, say)])
        if item.id not in group.counted:
            parts.append(say("in no total"))
        blocks = [
            Paragraph(say("{row} on {trap}: {result}", row=row.label, trap=item.id, result=", ".join(parts)))
        ]
        blocks += trap_blocks(item.trap, say) if item.scope == "reply" else ()
    meanings = Paragraph(legend(UNSURE + FOLLOWS + PARTLY_SCORED, say), aside=True)
    return [*blocks, meanings, *probe_blocks(group, say)]
