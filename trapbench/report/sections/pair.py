"""Two rows side by side: one sentence, their differences, and their replies."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median_low

from trapbench.analysis.cells import Sample
from trapbench.analysis.pair import Pair, Preferred, reply_of
from trapbench.analysis.rows import FLAGS, Row
from trapbench.core.layout import Item
from trapbench.core.readings import HABITS
from trapbench.core.records import Message
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import Block, Cell, Column, Heading, Paragraph, Quote, Sides, Table, section
from trapbench.report.names import group_title, trap_title
from trapbench.report.scales import SCALES
from trapbench.report.sections.columns import legend, reasoning_field, tally_cell
from trapbench.report.sections.findings import distance, run_off_sentence
from trapbench.report.sections.language import sound_text


def names(pair: Pair, say: Words) -> tuple[str, str]:
    one, other = (
        row.label if pair.is_in_one_table else pair.results.full_label(row, say.text) for row in pair.rows
    )
    return one, other


def sentence(pair: Pair, say: Words) -> str:
    gap, (first, second) = pair.gap, names(pair, say)
    if gap.evidence is None:
        return say(
            "{first} and {second} cannot be compared yet: each needs two samples that are scored in full.",
            first=first,
            second=second,
        )
    if gap.sign:
        better, worse = (first, second) if gap.sign > 0 else (second, first)
        return say(
            "On this scene {better} is better than {worse}, by {gap}.",
            better=better,
            worse=worse,
            gap=distance(gap, say),
        )
    ours, theirs = (SCALES[row.metric].score(row, say) for row in pair.rows)
    return say(
        "{first} and {second} are not separated by these samples: {ours} against {theirs}.",
        first=first,
        second=second,
        ours=ours,
        theirs=theirs,
    )


def preference_sentence(pair: Pair, preferred: Preferred, say: Words) -> str:
    first, second = names(pair, say)
    tally = say(
        "Read blind, you preferred {first} {ours}×, {second} {theirs}×, and neither {neither}×.",
        first=first,
        second=second,
        ours=preferred.first,
        theirs=preferred.second,
        neither=preferred.neither,
    )
    if not preferred.is_clear:
        return f"{tally} {say('That may still be chance.')}"
    row = first if preferred.first > preferred.second else second
    return f"{tally} {say('That is a clear preference for {row}.', row=row)}"


def remarks(pair: Pair, say: Words) -> Iterator[str]:
    """What belongs beside the sentence."""
    gap = pair.gap
    reasons = {
        "unscored": say("Scores that are missing could undo the difference."),
        "guesses": say("The difference rests on traps that were decided mostly by guesses."),
        "judges": say("The judges who voted on every row do not bear it out."),
    }
    if gap.evidence and (why := gap.evidence.withheld(gap.level)) in reasons:
        yield reasons[why]
    elif gap.evidence and not gap.sign:
        yield from run_off_sentence(pair.better_first, say)
    if preferred := pair.preferred(pair.answers):
        yield preference_sentence(pair, preferred, say)


def _difference(ours: float | None, theirs: float | None, digits: int, say: Words, scale: int = 1) -> str:
    return NOTHING if ours is None or theirs is None else say.signed(scale * (ours - theirs), digits)


def _items(pair: Pair) -> list[Item]:
    return [item for item in pair.results.group_of(pair.first).items if item.id in pair.second.tallies]


def _score_blocks(pair: Pair, say: Words) -> list[Block]:
    scale, rows = SCALES[pair.first.metric], list[list[str | Cell]]()
    for item in _items(pair):
        ours, theirs = (row.tallies[item.id] for row in pair.rows)
        cells = (tally_cell(tally, say, say("unscored")) for tally in (ours, theirs))
        name = trap_title(item, say) if item.scope == "reply" else say("task {task}", task=item.id)
        rows.append(
            [name, *(replace(cell, link=None) for cell in cells), _difference(ours.mean, theirs.mean, 2, say)]
        )
    if pair.first.counted:
        totals = (scale.total(row, say).text for row in pair.rows)
        rows.insert(0, [say("Total"), *totals, say.gap(pair.gap.reach)])
    table = Table(["", *(Column(name, shaded=True) for name in names(pair, say)), say("Difference")], rows)
    note = Paragraph(
        f"{legend(table.marks, say)} {say('Only the total is tested. Its 95% intervals are in brackets.')}",
        aside=True,
    )
    return section(say("Scores"), table, note)


def _measure_blocks(pair: Pair, say: Words) -> list[Block]:
    def line(name: str, value: Callable[[Row], float | None], digits: int = 0) -> list[str]:
        ours, theirs = map(value, pair.rows)
        return [
            name,
            say.number(ours, digits),
            say.number(theirs, digits),
            _difference(ours, theirs, digits, say),
        ]

    def share(name: str, value: Callable[[Row], float | None]) -> list[str]:
        ours, theirs = map(value, pair.rows)
        return [name, say.percent(ours), say.percent(theirs), _difference(ours, theirs, 0, say, 100)]

    sound = share(say("Sound sentences"), lambda row: row.language.sound)
    sound[1:3] = (sound_text(row.language, say) for row in pair.rows)
    rows = [sound, share(say("No breaks"), lambda row: row.language.ok)]
    for name, shares in _counted_faults(pair).items():
        rows.append(share(say.term(name).capitalize(), shares.get))
    reasoning, reasoning_text = reasoning_field(say)
    costs = [row.cost_of_a_sample for row in pair.rows]
    dearer = None if costs[0] is None or costs[1] is None else costs[0] - costs[1]
    rows += [
        line(say("Median words"), lambda row: row.effort.reply_words),
        [str(reasoning), *(str(reasoning_text(row)) for row in pair.rows), NOTHING],
        line(say("Median seconds a reply"), lambda row: row.effort.seconds, 1),
        line(say("Seconds to first token"), lambda row: row.effort.first_token_seconds, 2),
        [say("Cost of a sample"), *map(say.money, costs), say.signed_money(dearer)],
    ]
    note = say(
        "A habit or a flag is the share of replies that have it, and is listed if either row does. Shares "
        "differ by percentage points. None of these differences is tested."
    )
    table = Table(["", *names(pair, say), say("Difference")], rows)
    return section(say("Language, habits, length, time and cost"), table, Paragraph(note, aside=True))


def _counted_faults(pair: Pair) -> dict[str, Mapping[Row, float]]:
    habits = {
        name: {row: count.replies / count.out_of for row in pair.rows if (count := row.habits[name])}
        for name in HABITS
    }
    flags = {
        name: {row: row.flags[name] / len(row.messages) for row in pair.rows if row.messages}
        for name in FLAGS
    }
    return {name: shares for name, shares in (*habits.items(), *flags.items()) if any(shares.values())}


def differences(pair: Pair, say: Words) -> list[Block]:
    return [*_score_blocks(pair, say), *_measure_blocks(pair, say)]


def _typical(row: Row, item: Item) -> Sample:
    """The first whose score on the trap is the row's middle one."""
    scores = row.tallies[item.id].scores
    middle = median_low(scores) if scores else None
    played = [sample for sample in row.samples if reply_of(sample, item.turn)] or row.samples
    return next((sample for sample in played if sample.cells[item.id].score == middle), played[0])


def reply_blocks(pair: Pair, say: Words) -> list[Block]:
    blocks: list[Block] = []
    for item in pair.first.layout.items.values():
        if item.scope != "reply" or item.id not in pair.second.tallies:
            continue
        texts = []
        for name, row in zip(names(pair, say), pair.rows, strict=True):
            cell = (sample := _typical(row, item)).cells[item.id]
            reply = cell.standing.message if cell.standing else None
            score = say("unscored") if cell.score is None else say.score(cell.score)
            elsewhere = f" ({reply.turn})" if reply and reply.turn != item.turn else ""
            place = say("sample {number}", number=row.samples.index(sample) + 1)
            texts.append((f"{name}, {place}{elsewhere}: {score}", reply.text if reply else NOTHING))
        question = pair.first.configuration.scene.turn_by_id[item.turn].text
        blocks += [Heading(trap_title(item, say), 3), Quote(question), Sides(texts)]
    note = Paragraph(say("For each trap, a reply with the row's middle score."), aside=True)
    return section(say("Replies"), note, *blocks)


def duel_blocks(pair: Pair, replies: Sequence[Message]) -> list[Block]:
    """Nothing in them tells whose the replies are."""
    question = pair.first.configuration.scene.turn_by_id[replies[0].turn]
    return [Quote(question.text), Sides([(str(key), reply.text) for key, reply in enumerate(replies, 1)])]


def pair_title(pair: Pair, say: Words) -> str:
    first, second = names(pair, say)
    title = say("{first} against {second}", first=first, second=second)
    return (
        f"{title}: {group_title(pair.results.group_of(pair.first), say)}" if pair.is_in_one_table else title
    )
