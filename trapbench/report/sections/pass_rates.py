"""The score table of a scene whose tasks pass or fail, and the tasks that failed."""

from functools import partial

from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row, common_ks
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import Block, Cell, Column, Field, Paragraph, Table, section, tabulate
from trapbench.report.names import mark_meanings
from trapbench.report.sections.columns import name_field, reasoning_field, tally_cell
from trapbench.report.sections.language import sound_column, sound_text
from trapbench.report.verdicts import difference_lines, is_in_readers_language, reason_of

SHOWN_DIFFERENCES = 3


def pass_rate_blocks(group: Group, say: Words) -> list[Block]:
    def rate(k: int, row: Row) -> Cell:
        interval = row.estimate.pass_k[k]
        return Cell(say.rate(interval), interval and interval.value)

    def errors(row: Row, *, major: bool) -> str:
        read = row.language.proofread
        return say.number(read.per_conversation(read.major if major else read.minor) if read else None)

    fields: list[Field[Row]] = [
        name_field(group.items, say),
        *((Column(f"pass^{k}", shaded=True), partial(rate, k)) for k in common_ks(group.rows)),
        (say("Tasks"), lambda row: str(row.estimate.out_of)),
        (sound_column(say), lambda row: Cell(sound_text(row.language, say), row.language.sound)),
        (say("In the right language"), lambda row: say.percent(row.language.in_language)),
    ]
    notes = [
        say("pass^k is the chance that k tries at a task all succeed, with its 95% interval over tasks.")
    ]
    if any(row.language.proofread for row in group.rows):
        fields.append((say("Major errors per task"), partial(errors, major=True)))
        fields.append((say("Minor errors per task"), partial(errors, major=False)))
    else:
        notes.append(say("Major and minor language errors need a judge with proofread = true."))
    table = tabulate(group.rows, [*fields, reasoning_field(say)])
    return [table, Paragraph(" ".join([*notes, *mark_meanings(table.marks, say)]), aside=True)]


def failed_task_blocks(group: Group, say: Words) -> list[Block]:
    rows: list[list[str | Cell]] = []
    for row in group.rows:
        for task, tally in row.tallies.items():
            if verdict := next((cell.verdict for cell in tally.cells if cell.score == 0), None):
                lines = difference_lines(verdict, say)
                if len(lines) > SHOWN_DIFFERENCES:
                    lines[SHOWN_DIFFERENCES:] = ["…"]
                rows.append(
                    [
                        row.label,
                        task,
                        tally_cell(tally, say),
                        reason_of(verdict, say) if is_in_readers_language(verdict, say) else NOTHING,
                        "; ".join(lines) or NOTHING,
                    ]
                )
    passed = Column(say("Passed"), shaded=True)
    columns: list[str | Column] = [
        say("Configuration"),
        say("Task"),
        passed,
        say("Why it failed"),
        say("Database"),
    ]
    note = Paragraph(say("The reason and the database are those of the first failed sample."), aside=True)
    return section(say("Failed tasks"), Table(columns, rows), note, level=3)
