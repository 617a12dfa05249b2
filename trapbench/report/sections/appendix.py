"""The scene word for word, the key turn by turn, and the replies to the hardest traps."""

from collections.abc import Iterator

from trapbench.core.key import Trap
from trapbench.core.setup import Stage
from trapbench.report.document import Block, Bullets, Heading, Paragraph, Quote
from trapbench.report.findings import group_title
from trapbench.report.results import Group, Results
from trapbench.report.wording import Words

HARDEST = 2


def trap_blocks(trap: Trap, say: Words) -> Iterator[Block]:
    yield Paragraph(f"{trap.id} {trap.name} ({say.term(trap.kind)}): {trap.measures}".removesuffix(": "))
    lines = [f"{say.score(score)}: {trap.rubric[score]}" for score in trap.scale]
    if trap.watch:
        lines.append(
            say("Also failed on {turns}: {fails}", turns=", ".join(trap.watch.turns), fails=trap.watch.fails)
        )
    yield Bullets(lines)


def stage_blocks(stage: Stage, prompts: list[str], say: Words) -> Iterator[Block]:
    """A scene with its key, each trap under its turn."""
    for prompt in prompts:
        yield Heading(say("Prompt {prompt}", prompt=prompt), 4)
        yield Quote(stage.scene.prompts[prompt])
    if stage.key.notes:
        yield Heading(say("For every trap"), 4)
        yield Paragraph(stage.key.notes)
    for turn in stage.scene.turns:
        yield Heading(turn.id, 4)
        yield Quote(turn.text)
        for trap in stage.key.traps:
            if trap.turn == turn.id:
                yield from trap_blocks(trap, say)


def _hardest_blocks(group: Group, say: Words) -> Iterator[Block]:
    scored = [
        t
        for t in group.traps_by_ease
        if t not in group.left_out and any(r.tallies[t].scores for r in group.rows)
    ]
    for trap in reversed(scored[-HARDEST:]):
        yield Heading(
            say("Replies to {trap}", trap=group.trap_name(trap)) + f": {group_title(group, say)}", 3
        )
        for row in group.rows:
            for number, cell in enumerate(row.tallies[trap].cells, 1):
                if cell.standing:
                    score = say("unscored") if cell.score is None else say.score(cell.score)
                    grounds = f" ({say.term(cell.verdict.by)}) {cell.verdict.reason}" if cell.verdict else ""
                    place = (
                        f"{row.label}, {say('sample {number}', number=number)}, {cell.standing.message.turn}"
                    )
                    yield Paragraph(f"{place}: {score}{grounds}")
                    yield Quote(cell.standing.message.text)


def appendix_blocks(results: Results, say: Words) -> Iterator[Block]:
    yield Heading(say("Appendix"))
    for stage in results.stages:
        groups = [group for group in results.groups if group.stage.scene.id == stage.scene.id]
        yield Heading(say("The scene {scene} and its key", scene=stage.scene.id), 3)
        yield from stage_blocks(stage, list(dict.fromkeys(group.prompt for group in groups)), say)
        for group in () if stage.scene.desk else groups:
            yield from _hardest_blocks(group, say)
