"""The score table, and each trap's reliability."""

from collections import Counter
from collections.abc import Callable

from trapbench.analysis.judges import related_judges
from trapbench.analysis.results import Group
from trapbench.analysis.rows import FLAGS, Row, Tally
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import Block, Curve, Paragraph, Shaded, Table, section

UNSURE, FOLLOWS, PARTLY_SCORED, RELATED_JUDGE = "?", "†", "°", "‡"
MANY_NON_WORDS = 0.05


def row_title(row: Row, say: Words) -> str:
    provider = row.configuration.spec.provider
    origin = {"hand": say("by hand"), "written": say("written example")}.get(provider)
    return (
        row.label + (f" ({origin})" if origin else "") + (f" {RELATED_JUDGE}" if related_judges(row) else "")
    )


def tally_cell(tally: Tally, say: Words, unscored: str) -> Shaded:
    if not tally.scores:
        return Shaded(unscored, None)
    marks = UNSURE * any(cell.unsure for cell in tally.cells)
    marks += FOLLOWS * any(cell.follows for cell in tally.cells)
    marks += PARTLY_SCORED * (len(tally.scores) < len(tally.cells))
    worst = min((cell for cell in tally.cells if cell.score is not None), key=lambda cell: cell.score or 0)
    reply = worst.standing.message.id if worst.standing else None
    return Shaded(f"{say.score(sum(tally.scores))}/{len(tally.scores)}{marks}", tally.mean, reply)


def total_text(row: Row, say: Words) -> str:
    if not row.counted:
        return NOTHING
    if row.at_desk:
        return say.rate(row.pass_k_over_tasks(1))
    parts = []
    if row.mean is not None:
        parts.append(say.number(row.mean) + (f" ({say.span(row.interval)})" if row.interval else ""))
    if row.holes:
        least, most = min(low for low, _ in row.holes), max(high for _, high in row.holes)
        span = f"{say.score(least)}–{say.score(most)}"
        parts.append(say("{count} with no total: {span}", count=len(row.holes), span=span))
    return "; ".join(parts)


def main_failure_text(group: Group, row: Row, say: Words) -> str:
    if row.main_failure is None:
        return NOTHING
    failed = [cell for cell in row.tallies[row.main_failure].cells if cell.score == 0]
    flag, count = Counter(cell.verdict.flag for cell in failed if cell.verdict).most_common(1)[0]
    name = group.trap_name(row.main_failure)
    return f"{name} ({say.term(flag)})" if flag and 2 * count > len(failed) else name


def reasoning_text(row: Row, say: Words) -> str:
    effort = row.effort
    if effort.reasoning_tokens or (effort.reasoning_tokens == 0 and not effort.reasoning_characters):
        return say("{count} tokens", count=say.number(effort.reasoning_tokens, 0))
    if effort.reasoning_characters:
        return say("{count} characters", count=say.number(effort.reasoning_characters, 0))
    return say("none seen") if effort.calls else NOTHING


def _clean_text(row: Row, say: Words) -> str:
    """Word salad in the right alphabet counts as clean, so a high rate of non-words stands beside it."""
    language = row.language
    clean, invented = say.percent(language.ok), language.findings["non_word"] / max(language.words, 1)
    if invented < MANY_NON_WORDS:
        return clean
    return say("{clean}, but {share} non-words", clean=clean, share=say.percent(invented))


def mark_meanings(cells: list[str], say: Words) -> list[str]:
    meanings = {
        UNSURE: say("includes a rule's unsure guess"),
        FOLLOWS: say("includes a failure that only follows from an earlier one"),
        PARTLY_SCORED: say("some samples are unscored"),
        RELATED_JUDGE: say("judged by itself or its own family"),
    }
    return [f"{mark} {meaning}." for mark, meaning in meanings.items() if any(mark in c for c in cells)]


def legend(cells: list[str], say: Words) -> str:
    return " ".join([say("A cell is the points won out of the scored samples."), *mark_meanings(cells, say)])


def score_blocks(group: Group, say: Words) -> list[Block]:
    tiered = any(row.tier for row in group.rows)
    columns = [say("Configuration"), *[say("Tier")] * tiered]
    columns += [say("Total of {out_of} (95% interval)", out_of=len(group.counted))] * bool(group.counted)
    columns += [*group.traps, say("Main failure"), say("Median words"), say("Median reasoning")]
    columns += [say("Clean language")]
    rows, marked = [], []
    for row in group.rows:
        tallies = [tally_cell(row.tallies[trap], say, say("unscored")) for trap in group.traps]
        marked += [*(cell.text for cell in tallies), RELATED_JUDGE * bool(related_judges(row))]
        cells: list[str | Shaded] = [row_title(row, say), *[row.tier or NOTHING] * tiered]
        cells += [total_text(row, say)] * bool(group.counted)
        cells += [*tallies, main_failure_text(group, row, say), say.number(row.effort.reply_words, 0)]
        rows.append([*cells, reasoning_text(row, say), _clean_text(row, say)])
    notes = [f"{', '.join(map(group.trap_name, group.traps))}.", legend(marked, say)] if group.traps else []
    if group.counted and (uncounted := [trap for trap in group.traps if trap not in group.counted]):
        notes.append(say("Not in the total: {traps}.", traps=", ".join(uncounted)))
    return [Table(columns, rows), *[Paragraph(" ".join(notes), aside=True)] * bool(notes), Curve(group)]


def flag_blocks(group: Group, say: Words) -> list[Block]:
    rows = [
        [row.label, *(str(row.flags[flag]) for flag in FLAGS)]
        for row in group.rows
        if any(row.flags.values())
    ]
    return section(
        say("Flagged replies"), Table([say("Configuration"), *map(say.term, FLAGS)], rows), level=3
    )


def reliability_blocks(group: Group, say: Words) -> list[Block]:
    traps = [trap for trap in group.counted if any(len(row.tallies[trap].scores) > 1 for row in group.rows)]

    def table(cell: Callable[[Tally], Shaded]) -> Table:
        repeated = [row for row in group.rows if traps and len(row.samples) > 1]
        rows: list[list[str | Shaded]] = [
            [row.label, *(cell(row.tallies[trap]) for trap in traps)] for row in repeated
        ]
        return Table([say("Configuration"), *traps], rows)

    passes = table(lambda tally: Shaded(say.rate(tally.interval), tally.interval and tally.interval.value))
    streaks = table(lambda tally: Shaded(say.percent(tally.pass_k(group.k)), tally.pass_k(group.k)))
    note = say("pass^{k} is the chance that {k} samples drawn from these all pass in full.", k=group.k)
    return [
        *section(say("Full passes (95% interval)"), passes, level=3),
        *section(say("Reliability: pass^{k}", k=group.k), streaks, Paragraph(note, aside=True), level=3),
    ]
