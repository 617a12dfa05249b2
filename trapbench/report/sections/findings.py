"""The report's opening sentences. They claim only what the samples support."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from trapbench.analysis.claims import (
    Contrast,
    against_best,
    below_best,
    compared_pairs,
    contrasts,
    level_gaps,
    reasoning_effect,
    tier_gaps,
)
from trapbench.analysis.comparison import Comparison, Doubt
from trapbench.analysis.ends import at_ceiling, at_floor
from trapbench.analysis.results import Group, Results
from trapbench.analysis.rows import Row
from trapbench.core.wording import SHORT_LIST, Words
from trapbench.report.document import Block, Bullets, Heading, Paragraph, section
from trapbench.report.names import BELOW_BEST, contrast_sides, contrast_title, group_title
from trapbench.report.scales import SCALES
from trapbench.report.sections.ends import ends
from trapbench.report.sections.gradient import gradient_findings
from trapbench.report.sections.habits import habit_findings


def findings(results: Results, say: Words) -> list[Block]:
    found, blocks = Findings(results, say), list[Block]()
    for heading, sentences in found.parts:
        if len(found.parts) > 1:
            blocks.append(Heading(heading, 3))
        blocks.append(Bullets(sentences))
    return section(say("Findings"), *blocks, *(Paragraph(line, aside=True) for line in found.closing))


class Findings:
    def __init__(self, results: Results, say: Words) -> None:
        parts = [(group_title(group, say), list(_about(group, say))) for group in results.groups]
        parts += [(contrast_title(each, say), list(_across(each, say))) for each in contrasts(results)]
        self.parts = [(title, sentences) for title, sentences in parts if sentences]
        """The sentences about each table or pair of tables, under its title."""
        self.closing = list(_closing(results, say))

    @property
    def sentences(self) -> list[str]:
        """In one list, so with several tables each names its own."""
        several = len(self.parts) > 1
        said = [f"{title}: {line}" if several else line for title, lines in self.parts for line in lines]
        return said + self.closing


def _closing(results: Results, say: Words) -> Iterator[str]:
    pairs = {frozenset((tuple(gap.first), tuple(gap.second))) for _, gap in compared_pairs(results)}
    if pairs:
        yield say(
            "Pairs compared: {count}. Claims come from permutation tests that allow for so many, and ranges "
            "are approximate. “Not separated” means that these samples cannot tell which is better.",
            count=len(pairs),
        )


def _about(group: Group, say: Words) -> Iterator[str]:
    if gaps := against_best(group):
        yield from tier_findings(group, say)
        yield from _best(group, gaps, say)
        yield from _withheld(gaps, say)
        yield from reasoning_findings(group, say)
        yield from _reasoning_over_all(group, say)
    else:
        yield unranked_sentence(group, say)
    yield from gradient_findings(group, say)
    yield from ends(group, say)
    yield from habit_findings(group, say)


def unranked_sentence(group: Group, say: Words) -> str:
    if not group.counted and group.left_out:
        return say("There is no total until a judge or a review has scored the traps.")
    if not group.counted:
        return say("This scene has no total, so no row is ranked. Its tables describe the answers.")
    if not group.has_figures:
        return say("No sample is scored in full, so there is nothing to compare.")
    if len(group.rows) == 1:
        return say("{row} scored {score}. There is no other row to compare.", **_scored(group.rows[0], say))
    return SCALES[group.metric].unranked(say)


def _scored(row: Row, say: Words) -> dict[str, str]:
    return {"row": row.label, "score": SCALES[row.metric].score(row, say)}


def _points(amount: str, gap: Comparison, say: Words) -> str:
    return SCALES[gap.metric].amount(amount, say)


def distance(gap: Comparison, say: Words) -> str:
    """How far apart two sides are that are known to differ."""
    assert gap.reach is not None
    low, high = sorted((abs(gap.reach.low), abs(gap.reach.high)))
    return f"{_points(say.number(abs(gap.reach.value)), gap, say)} ({say.bound(low)}–{say.bound(high)})"


def tier_findings(group: Group, say: Words) -> Iterator[str]:
    """From the top down. What follows from two other sentences is not said."""
    gaps = {(gap.first[0].tier, gap.second[0].tier): gap for gap in tier_gaps(group)}
    above = {pair for pair, gap in gaps.items() if gap.sign > 0}
    tiers = [tier for tier in reversed(group.tiers) if any(tier in pair for pair in gaps)]
    for (higher, lower), gap in reversed(gaps.items()):
        names = {"higher": higher, "lower": lower}
        if any({(higher, middle), (middle, lower)} <= above for middle in tiers):
            continue
        if gap.sign > 0:
            by = distance(gap, say)
            sentence = say("The tier {higher} is above the tier {lower}, by {gap}.", **names, gap=by)
            yield " ".join([sentence, *_strays(gap, say), *SCALES[gap.metric].where_widest(gap, say)])
        elif (higher, lower) in pairwise(tiers):
            yield say("The tiers {higher} and {lower} are not separated.", **names)


def _strays(gap: Comparison, say: Words) -> Iterator[str]:
    if rows := _few(gap.strays, say):
        yield say("Among the other tier's rows: {rows}.", rows=rows)


def _few(rows: Iterable[Row], say: Words) -> str:
    return say.listed((row.label for row in rows), short=True)


def best_sentence(group: Group, gaps: list[Comparison], say: Words) -> str:
    best, below = gaps[0].first[0], below_best(group)
    if any(
        (row.estimate.share or 0) >= (best.estimate.share or 0) - 1e-9
        for row in group.rows
        if row is not best
    ):
        lead = say("Of the rows compared, none has a higher mean than {row}: {score}.", **_scored(best, say))
    else:
        lead = say("{row} has the highest mean: {score}.", **_scored(best, say))
    if len(below) > SHORT_LIST:
        rest = say.counted(
            "{count} row is clearly below it, and the table marks it {mark}.",
            "{count} rows are clearly below it, and the table marks them {mark}.",
            len(below),
            mark=BELOW_BEST,
        )
    elif below:
        rest = say("Clearly below it: {rows}.", rows=_few(below, say))
    else:
        rest = say("No row is clearly below it, so its place at the top may be chance.")
    return f"{lead} {rest}"


def _close_to_best(close: list[Comparison], say: Words) -> str:
    best = close[0].first[0].label
    reaches = [(gap, gap.reach.high) for gap in close if gap.reach]
    if len(close) > SHORT_LIST:
        return say.counted(
            "{count} row is not separated from {best}, but may be below it by up to {gap}.",
            "{count} rows are not separated from {best}, but some may be below it by up to {gap}.",
            len(close),
            best=best,
            gap=_points(say.bound(max(most for _, most in reaches)), close[0], say),
        )
    rows = (
        say("{row} by up to {gap}", row=gap.second[0].label, gap=_points(say.bound(most), gap, say))
        for gap, most in reaches
    )
    return say("Not separated from {best}, but possibly below it: {rows}.", best=best, rows="; ".join(rows))


def _best(group: Group, gaps: list[Comparison], say: Words) -> Iterator[str]:
    yield best_sentence(group, gaps, say)
    if close := [gap for gap in gaps if gap.sign <= 0]:
        yield _close_to_best(close, say)
        rival = max(close, key=lambda gap: gap.second[0].estimate.share or 0)
        if (
            rival.evidence
            and rival.evidence.withheld(rival.level) in (None, "many")
            and not _at_an_end(group, rival)
        ):
            yield from run_off_sentence(rival, say)
    compared = {row for gap in gaps for row in (*gap.first, *gap.second)}
    rest = [row for row in group.rows if row not in compared]
    single = [row for row in rest if len(row.samples) == 1 and not row.side.holes]
    if rows := _few(single, say):
        yield say("Played once, and so not ranked: {rows}.", rows=rows)
    if rows := _few((row for row in rest if row not in single), say):
        yield say("Too few whole samples to be compared: {rows}.", rows=rows)


def _at_an_end(group: Group, gap: Comparison) -> bool:
    """More samples of this scene would be wasted on the two."""
    return bool(group.keyed.scene.turns) and any(
        {*gap.first, *gap.second} <= set(rows(group)) for rows in (at_ceiling, at_floor)
    )


def _withheld(gaps: list[Comparison], say: Words) -> Iterator[str]:
    def rows(doubt: Doubt) -> str:
        doubted = (gap for gap in gaps if gap.evidence and gap.evidence.withheld(gap.level) == doubt)
        return _few((gap.second[0] for gap in doubted), say)

    if names := rows("unscored"):
        yield say("Scores that are missing could close the gap to: {rows}.", rows=names)
    if names := rows("guesses"):
        yield say("Only traps that were decided mostly by guesses make the gap to: {rows}.", rows=names)
    if names := rows("judges"):
        yield say("The judges who voted on both rows see no clear gap to: {rows}.", rows=names)


def run_off_sentence(gap: Comparison, say: Words) -> Iterator[str]:
    best, rival = gap.first[0], gap.second[0]
    if run_off := gap.run_off:
        yield say(
            "A run-off between {best} and {rival} would take about {samples} fresh samples each. "
            "That shows a true gap of {gap} four times in five.",
            best=best.label,
            rival=rival.label,
            samples=run_off.samples,
            gap=_points(say.number(run_off.gap), gap, say),
        )


def reasoning_findings(group: Group, say: Words) -> Iterator[str]:
    gaps = level_gaps(group)
    for gap in (gap for gap in gaps if gap.sign):
        values = {"more": gap.first[0].label, "less": gap.second[0].label, "gap": distance(gap, say)}
        if gap.sign > 0:
            yield say("More reasoning helped: {more} is above {less}, by {gap}.", **values)
        else:
            yield say("More reasoning did harm: {more} is below {less}, by {gap}.", **values)
    close: dict[tuple[str, ...], list[str]] = {}
    for gap in (gap for gap in gaps if not gap.sign):
        levels = tuple(row.configuration.reasoning for row in (*gap.second, *gap.first))
        close.setdefault(levels, []).append(gap.first[0].name)
    for (less, more), names in close.items():
        values = {"less": less, "more": more, "models": say.listed(names, short=True)}
        yield say("Reasoning at {less} and at {more} is not separated for: {models}.", **values)


def _reasoning_over_all(group: Group, say: Words) -> Iterator[str]:
    if (effect := reasoning_effect(group)) is None:
        return
    seen, sign = effect.evidence.seen, effect.evidence.sign(effect.level)
    p = f"p = {say.number(seen.p, 3)}" if seen.p >= 0.001 else f"p < {say.number(0.001, 3)}"
    values = {
        "count": effect.models,
        "gap": f"{SCALES[group.metric].amount(say.signed(seen.gap), say)} ({p})",
    }
    if sign > 0:
        sentence = say("Over the {count} models compared, more reasoning helped: {gap}.", **values)
    elif sign < 0:
        sentence = say("Over the {count} models compared, more reasoning did harm: {gap}.", **values)
    else:
        sentence = say("Over the {count} models compared, the levels are not separated: {gap}.", **values)
    reasons = {
        "unscored": say("Scores that are missing could undo the difference."),
        "guesses": say("The difference rests on traps that were decided mostly by guesses."),
        "judges": say("The judges who voted on every row do not bear it out."),
        "many": say("That is too little in a table whose rows may all be alike."),
    }
    why = effect.evidence.withheld(effect.level)
    yield f"{sentence} {reasons[why]}" if why else sentence


def _across(contrast: Contrast, say: Words) -> Iterator[str]:
    gaps = [gap for gap in contrast.gaps if gap.evidence]
    for gap in (gap for gap in gaps if gap.sign):
        values = {**contrast_sides(contrast, say), "row": gap.first[0].label, "gap": distance(gap, say)}
        if gap.sign > 0:
            yield say("{row} scores higher with {first} than with {second}, by {gap}.", **values)
        else:
            yield say("{row} scores lower with {first} than with {second}, by {gap}.", **values)
    if close := _few((gap.first[0] for gap in gaps if not gap.sign), say):
        yield say(
            "Scores with {first} and {second} are not separated for: {rows}.",
            **contrast_sides(contrast, say),
            rows=close,
        )
