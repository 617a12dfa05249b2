"""What each row's calls took."""

from trapbench.analysis.effort import Effort
from trapbench.analysis.results import Group
from trapbench.core.wording import Words
from trapbench.report.document import Block, Paragraph, Table, section


def _cells(effort: Effort, say: Words) -> list[str]:
    counts = [say.number(count, 0) for count in (effort.calls, effort.prompt_tokens, effort.output_tokens)]
    speed = [say.number(effort.first_token_seconds, 2), say.number(effort.tokens_a_second, 0)]
    return [*counts, say.money(effort.cost), *speed]


def effort_blocks(group: Group, say: Words) -> list[Block]:
    columns = [say("Configuration"), say("Calls"), say("Prompt tokens"), say("Output tokens"), say("Cost")]
    columns += [say("Seconds to first token"), say("Tokens a second")]
    rows = [[row.label, *_cells(row.effort, say)] for row in group.rows if row.effort.calls]
    note = say("Speeds are medians over calls. The judge's calls and resampled turns are not included.")
    return section(say("Cost and speed"), Table(columns, rows), Paragraph(note, aside=True), level=3)
