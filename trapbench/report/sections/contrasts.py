"""One model at two levels, under two prompts or in two languages, and turns that were played again."""

from collections.abc import Sequence

from trapbench.analysis.claims import contrasts, level_gaps
from trapbench.analysis.comparison import Comparison
from trapbench.analysis.resamples import resampled
from trapbench.analysis.results import Group, Results
from trapbench.analysis.rows import common_ks
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import Block, Cell, Paragraph, Table, section
from trapbench.report.names import contrast_sides, contrast_title
from trapbench.report.scales import SCALES
from trapbench.report.sections.columns import legend, tally_cell


def _verdict(gap: Comparison, say: Words) -> str:
    if not gap.reach:
        return say("too few samples")
    return say("differs") if gap.sign else say("not separated")


def _gap_table(gaps: Sequence[Comparison], sides: Sequence[str], say: Words) -> Table:
    ks = common_ks([row for gap in gaps for row in (*gap.first, *gap.second)])
    rows = []
    for gap, side in zip(gaps, sides, strict=True):
        cells = [NOTHING if part is None else say.signed(part, 0) for part in gap.parts(ks)]
        rows.append([gap.first[0].label, side, *cells, say.gap(gap.reach), _verdict(gap, say)])
    parts, overall = (
        [f"pass^{k}" for k in ks] or gaps[0].items,
        SCALES[gaps[0].metric].difference_heading(say),
    )
    return Table([say("Configuration"), say("Difference"), *parts, overall, say("Verdict")], rows)


def _gap_note(say: Words) -> Paragraph:
    note = say("Only the column with an interval is tested. Those before it are in percentage points.")
    return Paragraph(note, aside=True)


def level_blocks(group: Group, say: Words) -> list[Block]:
    if not (gaps := level_gaps(group)):
        return []
    sides = [f"{gap.first[0].configuration.level} − {gap.second[0].configuration.level}" for gap in gaps]
    return section(say("More reasoning against less"), _gap_table(gaps, sides, say), _gap_note(say), level=3)


def prompts_and_languages(results: Results, say: Words) -> list[Block]:
    tables: dict[str, list[Block]] = {"prompt": [], "language": [], "padding": []}
    for each in contrasts(results):
        sides = [" − ".join(contrast_sides(each, say).values())] * len(each.gaps)
        tables[each.kind] += section(contrast_title(each, say), _gap_table(each.gaps, sides, say), level=3)
    meaning = say("A prompt that gives only facts shows a model's nature; one with orders, its obedience.")
    return [
        *section(say("What the prompt changes"), Paragraph(meaning), *tables["prompt"], _gap_note(say)),
        *section(say("What the language costs"), *tables["language"], _gap_note(say)),
        *section(say("What the distance costs"), *tables["padding"], _gap_note(say)),
    ]


def resamples(results: Results, say: Words) -> list[Block]:
    columns = [say("Configuration"), say("Sample"), say("Turn"), say("Original score"), say("Played again")]
    columns += [say("Full passes (95% interval)"), say("No breaks")]
    rows: list[list[str | Cell]] = []
    for each in resampled(results):
        item, tally = each.item, each.tally
        if item and item.kind == "probe":
            again, passes = Cell(" ".join(map(say.score, tally.scores)) or say("unscored")), NOTHING
        else:
            again, passes = (
                tally_cell(tally, say, say("unscored") if item else NOTHING),
                say.rate(tally.interval),
            )
        turn = item.id if item else each.question.turn
        place = [results.full_label(each.row, say.text), str(each.question.sample or NOTHING), turn]
        clean = f"{sum(each.clean)}/{len(each.clean)}" if each.clean else NOTHING
        rows.append([*place, say.score(each.original), again, passes, clean])
    table = Table(columns, rows)
    note = say("One turn played again on a frozen history shows how much was luck. It is in no total.")
    return section(say("Resampled turns"), table, Paragraph(f"{note} {legend(table.marks, say)}", aside=True))
