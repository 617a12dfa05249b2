"""The tables of a desk with tools."""

import json

from trapbench.core.text import one_line
from trapbench.report.document import Block, Curve, Paragraph, Shaded, Table, section
from trapbench.report.results import Group
from trapbench.report.rows import Row
from trapbench.report.sections.scores import reasoning_text, row_title, tally_cell
from trapbench.report.wording import NOTHING, Words

SHOWN_DIFFERENCES = 3
MOST_K = 8


def ks_of(rows: list[Row]) -> range:
    return range(1, min(MOST_K, *(len(row.samples) for row in rows)) + 1)


def errors_per_task(row: Row) -> tuple[float | None, float | None]:
    read = row.language.proofread
    return (read.major / read.conversations, read.minor / read.conversations) if read else (None, None)


def desk_blocks(group: Group, say: Words) -> list[Block]:
    ks = ks_of(group.rows)
    columns = [say("Configuration"), *(f"pass^{k}" for k in ks), say("Tasks"), say("In the right language")]
    columns += [say("Major errors per task"), say("Minor errors per task"), say("Median reasoning")]
    rows: list[list[str | Shaded]] = []
    for row in group.rows:
        rates = [row.pass_k_over_tasks(k) for k in ks]
        cells = [Shaded(say.rate(rate), rate.value if rate else None) for rate in rates]
        language = [say.percent(row.language.in_language), *map(say.number, errors_per_task(row))]
        rows.append([row_title(row, say), *cells, str(row.out_of), *language, reasoning_text(row, say)])
    note = say("pass^k is the chance that k tries at a task all succeed, with its 95% interval over tasks.")
    return [Table(columns, rows), Paragraph(note, aside=True), Curve(group)]


def difference_lines(differences: list[list[object]], say: Words) -> list[str]:
    def shown(value: object) -> str:
        return one_line(json.dumps(value, ensure_ascii=False), 80)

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
    columns = [say("Configuration"), say("Task"), say("Passed"), say("First failure"), say("Database")]
    return section(say("Failed tasks"), Table(columns, rows), level=3)
