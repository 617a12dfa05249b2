"""The scene word for word, the key turn by turn, and the replies to the hardest traps."""

from collections.abc import Iterator

from trapbench.analysis.results import Group, Results
from trapbench.core.key import Trap
from trapbench.core.setup import KeyedScene
from trapbench.core.wording import Words
from trapbench.report.document import Block, Bullets, Heading, Paragraph, Quote
from trapbench.report.names import group_title
from trapbench.report.verdicts import reason_of

HARDEST = 2


def trap_blocks(trap: Trap, say: Words) -> Iterator[Block]:
    yield Paragraph(f"{trap.id} {trap.name} ({say.term(trap.kind)}): {trap.measures}".removesuffix(": "))
    lines = [trap.facts] if trap.facts else []
    lines += [f"{say.score(score)}: {trap.rubric[score]}" for score in trap.scale]
    if trap.void:
        lines.append(say("Void, and unscored, if {cause}.", cause=trap.void.rstrip(".")))
    if trap.watch:
        lines.append(
            say("Also failed on {turns}: {fails}", turns=", ".join(trap.watch.turns), fails=trap.watch.fails)
        )
    yield Bullets(lines)


def scene_and_key_blocks(keyed: KeyedScene, prompts: list[str], say: Words) -> Iterator[Block]:
    """A scene with its key, each trap under its turn."""
    for prompt in prompts:
        yield Heading(say("Prompt {prompt}", prompt=prompt), 4)
        yield Quote(keyed.scene.prompts[prompt])
    if keyed.scene.prelude:
        yield Heading(say("The fixed opening"), 4)
        for who, text in keyed.scene.prelude:
            yield from (Paragraph(say.term(who), aside=True), Quote(text))
    if keyed.key.notes:
        yield Heading(say("For every trap"), 4)
        yield Paragraph(keyed.key.notes)
    for turn in keyed.scene.turns:
        yield Heading(turn.id, 4)
        yield Quote(turn.text)
        for trap in keyed.key.traps:
            if trap.turn == turn.id:
                yield from trap_blocks(trap, say)


def _hardest_blocks(group: Group, say: Words) -> Iterator[Block]:
    scored = [
        item
        for item in group.items_by_ease
        if item.scope == "reply" and item.id not in group.left_out
        if any(row.tallies[item.id].scores for row in group.rows)
    ]
    for item in reversed(scored[-HARDEST:]):
        yield Heading(f"{say('Replies to {trap}', trap=item.title)}: {group_title(group, say)}", 3)
        for row in group.rows:
            for number, cell in enumerate(row.tallies[item.id].cells, 1):
                if cell.standing:
                    message, verdict = cell.standing.message, cell.verdict
                    score = say("unscored") if cell.score is None else say.score(cell.score)
                    grounds = f" ({say.term(verdict.by)}) {reason_of(verdict, say)}" if verdict else ""
                    sample = say("sample {number}", number=number)
                    yield Paragraph(f"{row.label}, {sample}, {message.turn}: {score}{grounds}")
                    yield Quote(message.text)


def appendix(results: Results, say: Words) -> Iterator[Block]:
    yield Heading(say("Appendix"))
    for keyed in results.scenes:
        groups = [group for group in results.groups if group.keyed.scene.id == keyed.scene.id]
        yield Heading(say("The scene {scene} and its key", scene=keyed.scene.id), 3)
        yield from scene_and_key_blocks(keyed, list(dict.fromkeys(group.prompt for group in groups)), say)
        for group in groups:
            yield from _hardest_blocks(group, say)
