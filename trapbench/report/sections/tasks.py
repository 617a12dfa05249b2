"""The tables of a desk with tools."""

import json

from trapbench.analysis.judges import related_judges
from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row, ks_of
from trapbench.core.text import one_line
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import Block, Curve, Paragraph, Shaded, Table, section
from trapbench.report.sections.scores import (
    RELATED_JUDGE,
    mark_meanings,
    reasoning_text,
    row_title,
    tally_cell,
)

SHOWN_DIFFERENCES = 3


def errors_per_task(row: Row) -> tuple[float | None, float | None]:
    read = row.language.proofread
    return (read.major / read.conversations, read.minor / read.conversations) if read else (None, None)


def desk_blocks(group: Group, say: Words) -> list[Block]:
    ks = ks_of(group.rows)
    columns = [say("Configuration"), *(f"pass^{k}" for k in ks), say("Tasks"), say("In the right language")]
    proofread = any(row.language.proofread for row in group.rows)
    columns += [say("Major errors per task"), say("Minor errors per task")] * proofread
    rows: list[list[str | Shaded]] = []
    for row in group.rows:
        rates = [row.pass_k_over_tasks(k) for k in ks]
        cells = [Shaded(say.rate(rate), rate.value if rate else None) for rate in rates]
        language = [
            say.percent(row.language.in_language),
            *[*map(say.number, errors_per_task(row))] * proofread,
        ]
        rows.append([row_title(row, say), *cells, str(row.out_of), *language, reasoning_text(row, say)])
    notes = [
        say("pass^k is the chance that k tries at a task all succeed, with its 95% interval over tasks.")
    ]
    if not proofread:
        notes.append(say("Major and minor language errors need a judge with proofread = true."))
    notes += mark_meanings([RELATED_JUDGE * bool(related_judges(row)) for row in group.rows], say)
    table = Table([*columns, say("Median reasoning")], rows)
    return [table, Paragraph(" ".join(notes), aside=True), Curve(group)]


def difference_lines(differences: list[list[object]], say: Words) -> list[str]:
    def shown(value: object) -> str:
        return say("nothing") if value is None else one_line(json.dumps(value, ensure_ascii=False), 80)

    return [
        say(
            "{path}: expected {expected}, found {actual}",
            path=path,
            expected=shown(expected),
            actual=shown(actual),
        )
        for path, expected, actual in differences
    ]


def failed_task_blocks(group: Group, say: Words) -> list[Block]:
    rows: list[list[str | Shaded]] = []
    for row in group.rows:
        for task, tally in row.tallies.items():
            if verdict := next((cell.verdict for cell in tally.cells if cell.score == 0), None):
                lines = difference_lines(verdict.fields.get("differences", []), say)
                shown = "; ".join(lines[:SHOWN_DIFFERENCES] + ["…"] * (len(lines) > SHOWN_DIFFERENCES))
                rows.append(
                    [row.label, task, tally_cell(tally, say, NOTHING), verdict.reason, shown or NOTHING]
                )
    columns = [say("Configuration"), say("Task"), say("Passed"), say("Why it failed"), say("Database")]
    note = Paragraph(say("The reason and the database are those of the first failed sample."), aside=True)
    return section(say("Failed tasks"), Table(columns, rows), note, level=3)
