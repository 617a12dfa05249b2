"""What a judge or a reviewer is given to decide one trap."""

from collections.abc import Sequence
from dataclasses import dataclass

from trapbench.core.key import Example, Trap
from trapbench.core.records import Message
from trapbench.core.setup import KeyedScene
from trapbench.store.run import Run


@dataclass(frozen=True)
class Case:
    """Holds nothing that tells which model wrote the reply, or how it reasoned."""

    trap: Trap
    notes: str
    premise: str
    history: tuple[tuple[str, str], ...]
    """Who spoke and what, up to the reply."""
    reply: str
    cut: bool = False
    watching: bool = False
    """The reply is on a turn that the trap only watches."""
    assertions: tuple[str, ...] = ()

    @property
    def rubric(self) -> dict[float, str]:
        if self.watching and self.trap.watch:
            return {1: "This reply does not do what is described under 0.", 0: self.trap.watch.fails}
        return {score: self.trap.rubric[score] for score in self.trap.scale}


def case_in_run(run: Run, message: Message, trap: Trap) -> Case:
    row = run.configurations[message.configuration]
    if row.scene.desk:
        reward = run.verdicts(message)[message.turn][0]
        return desk_case(
            row.keyed, desk_conversation(run.history(message)), reward.fields.get("assertions", ())
        )
    history = [(earlier.role, earlier.text) for earlier in run.history(message)[:-1]]
    return Case(
        trap=trap,
        notes=row.key.notes,
        premise=row.scene.prompts[row.prompt],
        history=_shown(history, trap),
        reply=message.text,
        cut=message.finish == "length",
        watching=message.turn != trap.turn,
    )


def loose_case(keyed: KeyedScene, trap: Trap, reply: str) -> Case:
    """A reply with no conversation of its own gets the key's reference one."""
    history = []
    for turn in keyed.scene.paths[trap.turn]:
        history.append(("player", turn.text))
        if turn.id != trap.turn and turn.id in keyed.key.reference:
            history.append(("model", keyed.key.reference[turn.id]))
    premise = next(iter(keyed.scene.prompts.values()))
    return Case(trap, keyed.key.notes, premise, _shown(history, trap), reply)


def desk_case(keyed: KeyedScene, conversation: str, assertions: Sequence[str]) -> Case:
    """At a desk, the key's one trap asks whether a task's assertions hold of the whole conversation."""
    return Case(keyed.key.traps[0], keyed.key.notes, "", (), conversation, assertions=tuple(assertions))


def desk_conversation(messages: Sequence[Message]) -> str:
    names = {"player": "Customer", "model": "Agent", "tool": "Tool result"}
    # Indenting later lines keeps a speaker from writing a line in another's name.
    spoken = ((names[message.role], message.text.replace("\n", "\n    ")) for message in messages)
    return "\n".join(f"{name}: {text}" for name, text in spoken if text.strip())


def example_case(keyed: KeyedScene, trap: Trap, example: Example) -> Case:
    if keyed.scene.desk:
        return desk_case(keyed, example.reply, example.assertions)
    return loose_case(keyed, trap, example.reply)


def _shown(history: Sequence[tuple[str, str]], trap: Trap) -> tuple[tuple[str, str], ...]:
    return tuple(history[:-1] if trap.hide_question else history)
