"""What the gradient shows beside its totals: the order of abilities, what breaks first, and how rows fail."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from trapbench.analysis.claims import level_gaps, tier_gaps
from trapbench.analysis.gradient import (
    MASTERED,
    breaking_first,
    disagreement,
    easiest_and_hardest,
    mastering_tiers,
    pooled,
    stepping_out,
)
from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.core.layout import Item
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import Block, Cell, Column, Paragraph, Table, section
from trapbench.report.names import UNSURE, mark_meanings, trap_name, way_name

FEWEST_OF_A_WAY = 3


def gradient_findings(group: Group, say: Words) -> Iterator[str]:
    yield from list(order_of_abilities(group, say)) or hardest_trap(group, say)
    for finding in (language_before_logic, commonest_way, disagreeing, out_of_fiction):
        yield from finding(group, say)


def _traps(items: Iterable[Item], say: Words) -> str:
    return say.listed((trap_name(item, say) for item in items), short=True)


def hardest_trap(group: Group, say: Words) -> Iterator[str]:
    if (ends := easiest_and_hardest(group)) is None:
        return
    easiest, hardest = (say.percent(pooled(group.rows, item.id).mean) for item in ends)
    yield say(
        "The traps are not equally hard: {easy} gave {easy_share} of its points, and {hard} {hard_share}.",
        easy=say.quoted(trap_name(ends[0], say)),
        easy_share=easiest,
        hard=say.quoted(trap_name(ends[1], say)),
        hard_share=hardest,
    )


def order_of_abilities(group: Group, say: Words) -> Iterator[str]:
    if not any(gap.sign for gap in tier_gaps(group)) or len(steps := mastering_tiers(group)) < 2:
        return
    parts = [
        say("Abilities appear in this order, at {share} of a trap's points.", share=say.percent(MASTERED))
    ]
    for tiers, items in steps.items():
        if not tiers:
            parts.append(say("In no tier: {traps}.", traps=_traps(items, say)))
        elif set(tiers) >= set(filter(None, group.tiers)):
            parts.append(say("In every tier: {traps}.", traps=_traps(items, say)))
        else:
            names = say.listed(map(say.quoted, tiers))
            parts.append(
                say.counted(
                    "Only in the tier {tiers}: {traps}.",
                    "Only in the tiers {tiers}: {traps}.",
                    len(tiers),
                    tiers=names,
                    traps=_traps(items, say),
                )
            )
    yield " ".join(parts)


def language_before_logic(group: Group, say: Words) -> Iterator[str]:
    """Of the rows whose language typically breaks at all. The commoner order comes first."""

    def turns(row: Row) -> str:
        language, trap = row.typical_onset
        return say("{row} (turn {language} against {trap})", row=row.label, language=language, trap=trap)

    if not group.counted or not group.keyed.scene.turns:
        return
    language_first, trap_first = breaking_first(group)
    both = [row for row in language_first if row.typical_onset.trap]
    later = [row for row in trap_first if row.typical_onset.language]
    parts = []
    if rows := say.listed(map(turns, both), short=True):
        parts.append(say("Language fails before logic, in most samples, for: {rows}.", rows=rows))
    if rows := say.listed((row.label for row in later), short=True):
        sentence = say("Logic fails before language, in most samples, for: {rows}.", rows=rows)
        parts.insert(int(len(later) <= len(both)), sentence)
    if rows := say.listed((row.label for row in language_first if row not in both), short=True):
        parts.append(say("Language breaks, though no trap typically fails, for: {rows}.", rows=rows))
    if parts:
        yield " ".join(parts)


def _levels(group: Group, say: Words) -> dict[str, str]:
    pairs = {
        tuple(row.configuration.reasoning for row in (*gap.first, *gap.second)) for gap in level_gaps(group)
    }
    higher, lower = pairs.pop() if len(pairs) == 1 else (say("the higher level"), say("the lower level"))
    return {"higher": higher, "lower": lower}


def disagreeing(group: Group, say: Words) -> Iterator[str]:
    if (
        not group.keyed.scene.turns
        or (found := disagreement(group)) is None
        or not (found.within_rows or found.between_levels)
    ):
        return
    within = say.percent(found.within_rows)
    if found.between_levels is None:
        yield say("Two samples of one row score a trap differently in {within} of cases.", within=within)
    else:
        yield say(
            "Two samples of one row score a trap differently in {within} of cases, and one model's samples "
            "at {lower} and at {higher} in {between}.",
            within=within,
            between=say.percent(found.between_levels),
            **_levels(group, say),
        )


def out_of_fiction(group: Group, say: Words) -> Iterator[str]:
    if (found := stepping_out(group)) is None:
        return
    values = {**_levels(group, say), "high": say.percent(found.higher), "low": say.percent(found.lower)}
    if not found.differs:
        yield say(
            "In stepping out of the fiction, {higher} and {lower} are not separated: {high} of replies "
            "against {low}.",
            **values,
        )
    elif found.higher > found.lower:
        yield say(
            "Models step out of the fiction more at {higher} than at {lower}: in {high} of replies against "
            "{low}.",
            **values,
        )
    else:
        yield say(
            "Models step out of the fiction less at {higher} than at {lower}: in {high} of replies against "
            "{low}.",
            **values,
        )


def commonest_way(group: Group, say: Words) -> Iterator[str]:
    """On the hardest trap on which most of the lost points went one way."""
    for item in reversed(group.items_by_ease):
        ways = pooled(group.rows, item.id).ways
        for way, count in ways.most_common(1):
            if way in item.trap.ways and count >= FEWEST_OF_A_WAY and 2 * count > ways.total():
                yield say(
                    "The usual way to lose points on {trap}: {way} ({count} of {of} times).",
                    trap=say.quoted(trap_name(item, say)),
                    way=way_name(way, say),
                    count=count,
                    of=ways.total(),
                )
                return


def ways_text(row: Row, item: Item, say: Words) -> str:
    """Empty where nothing is known of them."""
    ways = row.tallies[item.id].ways
    counts = (f"{way_name(way, say)} {count}×" for way, count in ways.most_common())
    return "; ".join(counts) if any(ways) else ""


def way_blocks(group: Group, say: Words) -> list[Block]:
    rows = [
        [row.label, trap_name(item, say), text]
        for row in group.rows
        for item in group.items
        if item.trap.ways and (text := ways_text(row, item, say))
    ]
    table = Table([say("Configuration"), say("Trap"), say("How it lost points")], rows)
    return section(say("Ways of failing"), table, level=3)


def tiers_from_the_lowest(group: Group, say: Words) -> dict[str, list[Row]]:
    return {tier or say("no tier"): rows for tier, rows in group.tiers.items()}


def trap_table(group: Group, columns: Mapping[str, Sequence[Row]], say: Words) -> Table:
    """A line for each trap, easiest first, with the share of its points that each column's rows won."""

    def cell(rows: Sequence[Row], item: Item) -> Cell:
        if (tally := pooled(rows, item.id)).mean is None or item.id in group.left_out:
            return Cell(NOTHING)
        marks = UNSURE if tally.is_mostly_guessed else ""
        return Cell(say.percent(tally.mean) + marks, tally.mean, marks)

    items = (item for item in group.items_by_ease if item.scope == "reply")
    return Table(
        [say("Trap"), *(Column(name, shaded=True) for name in columns)],
        ([trap_name(item, say), *(cell(rows, item) for rows in columns.values())] for item in items),
    )


def trap_table_note(table: Table, say: Words) -> Paragraph:
    note = say("The share of each trap's points that were won. The easiest trap comes first.")
    return Paragraph(" ".join([note, *mark_meanings(table.marks, say)]), aside=True)


def tier_blocks(group: Group, say: Words) -> list[Block]:
    if len(group.tiers) < 2:
        return []
    table = trap_table(group, tiers_from_the_lowest(group, say), say)
    return section(say("Tiers by trap"), table, trap_table_note(table, say), level=3)
