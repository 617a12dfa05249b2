"""The scene word for word, the key turn by turn, and the replies to the hardest traps."""

from collections.abc import Iterable, Iterator

from trapbench.analysis.results import Group, Results
from trapbench.core.key import Trap
from trapbench.core.scene import Scene
from trapbench.core.setup import KeyedScene
from trapbench.core.wording import Words
from trapbench.report.document import Block, Bullets, Heading, Paragraph, Quote
from trapbench.report.names import group_title, scene_title, trap_title
from trapbench.report.verdicts import published_reason

HARDEST = 2


def trap_blocks(trap: Trap, say: Words) -> Iterator[Block]:
    name = f"{trap.id} {say.text(trap.name)}" if trap.name != trap.id else trap.id
    yield Paragraph(f"{name} ({say.term(trap.kind)}): {say.text(trap.measures)}".removesuffix(": "))
    lines = [say.text(trap.facts)] if trap.facts else []
    lines += [f"{say.score(score)}: {say.text(trap.rubric[score])}" for score in trap.scale]
    if trap.void:
        lines.append(say("Void, and unscored, if {cause}.", cause=say.text(trap.void).rstrip(".")))
    if trap.watch:
        turns, fails = ", ".join(trap.watch.turns), say.text(trap.watch.fails)
        lines.append(say("Also failed on {turns}: {fails}", turns=turns, fails=fails))
    if trap.ways:
        lines.append(say("Ways of failing: {ways}.", ways="; ".join(map(say.text, trap.ways))))
    yield Bullets(lines)


def premise_blocks(scene: Scene, prompts: Iterable[str], say: Words, level: int = 4) -> Iterator[Block]:
    for prompt in prompts:
        yield Heading(say("Prompt {prompt}", prompt=say.text(prompt)), level)
        yield Quote(scene.prompts[prompt])
    if scene.prelude:
        yield Heading(say("The fixed opening"), level)
        for who, text in scene.prelude:
            yield from (Paragraph(say.term(who), aside=True), Quote(text))


def key_blocks(keyed: KeyedScene, say: Words, level: int = 4) -> Iterator[Block]:
    """Each trap under its turn."""
    if keyed.key.notes:
        yield Heading(say("For every trap"), level)
        yield Paragraph(say.text(keyed.key.notes))
    for turn in keyed.scene.turns:
        yield Heading(turn.id, level)
        yield Quote(turn.text)
        for trap in keyed.key.traps:
            if trap.turn == turn.id:
                yield from trap_blocks(trap, say)


def scene_and_key_blocks(keyed: KeyedScene, prompts: list[str], say: Words) -> Iterator[Block]:
    yield from premise_blocks(keyed.scene, prompts, say)
    yield from key_blocks(keyed, say)


def _hardest_blocks(group: Group, say: Words) -> Iterator[Block]:
    scored = [
        item
        for item in group.items_by_ease
        if item.scope == "reply" and item.id not in group.left_out
        if any(row.tallies[item.id].scores for row in group.rows)
    ]
    for item in reversed(scored[-HARDEST:]):
        yield Heading(f"{say('Replies to {trap}', trap=trap_title(item, say))}: {group_title(group, say)}", 3)
        for row in group.rows:
            for number, cell in enumerate(row.tallies[item.id].cells, 1):
                if cell.standing:
                    message, verdict = cell.standing.message, cell.verdict
                    score = say("unscored") if cell.score is None else say.score(cell.score)
                    reason = published_reason(verdict, message.text, say) if verdict else ""
                    grounds = f" ({say.term(verdict.by)}) {reason}".rstrip() if verdict else ""
                    sample = say("sample {number}", number=number)
                    yield Paragraph(f"{row.label}, {sample}, {message.turn}: {score}{grounds}")
                    yield Quote(message.text)


def appendix(results: Results, say: Words) -> Iterator[Block]:
    yield Heading(say("Appendix"))
    for keyed in results.scenes:
        groups = [group for group in results.groups if group.keyed.scene.id == keyed.scene.id]
        yield Heading(
            say("The scene {scene} and its key", scene=say.quoted(scene_title(keyed.scene, say))), 3
        )
        yield from scene_and_key_blocks(keyed, list(dict.fromkeys(group.prompt for group in groups)), say)
        for group in groups:
            yield from _hardest_blocks(group, say)
