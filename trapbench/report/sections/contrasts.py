"""One model at two levels, under two prompts or in two languages, and turns that were played again."""

from collections.abc import Sequence

from trapbench.analysis.comparisons import Comparison
from trapbench.analysis.contrasts import contrasts
from trapbench.analysis.levels import level_gaps
from trapbench.analysis.resamples import resampled
from trapbench.analysis.results import Group, Results
from trapbench.analysis.rows import ks_of
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import Block, Paragraph, Table, section
from trapbench.report.sections.scores import legend, tally_cell


def _parts(gap: Comparison, ks: range) -> dict[str, tuple[float | None, float | None]]:
    """Both sides' share of each trap; at a desk, of each pass^k."""
    first, second = gap.first[0], gap.second[0]
    if not gap.at_desk:
        return {trap: (first.tallies[trap].mean, second.tallies[trap].mean) for trap in gap.traps}
    rates = {k: (first.pass_k_over_tasks(k), second.pass_k_over_tasks(k)) for k in ks}
    return {f"pass^{k}": (one and one.value, other and other.value) for k, (one, other) in rates.items()}


def _verdict(gap: Comparison, say: Words) -> str:
    if not gap.reach:
        return say("too few samples")
    return say("differs") if gap.sign else say("not separated")


def _gap_table(gaps: Sequence[Comparison], sides: Sequence[str], say: Words) -> Table:
    ks = ks_of([row for gap in gaps for row in (*gap.first, *gap.second)])
    overall = say("pass^1, task by task (95% interval)") if gaps[0].at_desk else say("Total (95% interval)")
    rows = []
    for gap, side in zip(gaps, sides, strict=True):
        shares = _parts(gap, ks).values()
        cells = [NOTHING if a is None or b is None else say.signed(100 * (a - b), 0) for a, b in shares]
        rows.append([gap.first[0].label, side, *cells, say.gap(gap.reach), _verdict(gap, say)])
    return Table(
        [say("Configuration"), say("Difference"), *_parts(gaps[0], ks), overall, say("Verdict")], rows
    )


def _gap_note(say: Words) -> Paragraph:
    note = say("Only the column with an interval is tested. Those before it are in percentage points.")
    return Paragraph(note, aside=True)


def level_blocks(group: Group, say: Words) -> list[Block]:
    if not (gaps := level_gaps(group)):
        return []
    sides = [f"{gap.first[0].configuration.level} − {gap.second[0].configuration.level}" for gap in gaps]
    return section(say("More reasoning against less"), _gap_table(gaps, sides, say), _gap_note(say), level=3)


def contrast_blocks(results: Results, say: Words) -> list[Block]:
    tables: dict[str, list[Block]] = {"prompt": [], "language": []}
    for item in contrasts(results):
        sides = [" − ".join(item.sides.values())] * len(item.gaps)
        tables[item.kind] += section(item.title(say), _gap_table(item.gaps, sides, say), level=3)
    meaning = say("A prompt that gives only facts shows a model's nature; one with orders, its obedience.")
    return [
        *section(say("What the prompt changes"), Paragraph(meaning), *tables["prompt"], _gap_note(say)),
        *section(say("What the language costs"), *tables["language"], _gap_note(say)),
    ]


def resample_blocks(results: Results, say: Words) -> list[Block]:
    columns = [say("Configuration"), say("Sample"), say("Turn"), say("Original score"), say("Played again")]
    columns += [say("Full passes (95% interval)"), say("Clean language")]
    rows, marked = [], []
    for item in resampled(results):
        if item.trap and item.trap.kind == "probe":
            again, passes = " ".join(map(say.score, item.tally.scores)) or say("unscored"), NOTHING
        else:
            again = tally_cell(item.tally, say, say("unscored") if item.trap else NOTHING).text
            passes = say.rate(item.tally.interval)
        marked.append(again)
        turn = item.trap.id if item.trap else item.question.turn
        place = [results.full_label(item.row), str(item.question.sample or NOTHING), turn]
        clean = f"{sum(item.clean)}/{len(item.clean)}" if item.clean else NOTHING
        rows.append([*place, say.score(item.original), again, passes, clean])
    note = say("One turn played again on a frozen history shows how much was luck. It is in no total.")
    return section(
        say("Resampled turns"), Table(columns, rows), Paragraph(f"{note} {legend(marked, say)}", aside=True)
    )
