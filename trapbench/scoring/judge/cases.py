"""What a judge or a reviewer is given to decide one trap."""

from collections.abc import Sequence
from dataclasses import dataclass

from trapbench.core.key import Trap
from trapbench.core.layout import Item
from trapbench.core.records import Finish, Message
from trapbench.core.setup import KeyedScene
from trapbench.store.run import Run


@dataclass(frozen=True)
class Case:
    """Holds nothing that tells which model wrote the reply, or how it reasoned."""

    scene: str
    trap: Trap
    notes: str
    premise: str
    history: tuple[tuple[str, str], ...]
    """Who spoke and what, up to the reply."""
    reply: str
    finish: Finish = "stop"
    watching: bool = False
    """The reply is on a turn that the trap only watches."""
    assertions: tuple[str, ...] = ()
    """Where `reply` is a whole conversation: what must be true of it."""

    @property
    def cut(self) -> bool:
        return self.finish == "length"

    @property
    def rubric(self) -> dict[float, str]:
        if self.watching and self.trap.watch:
            return {1: "This reply does not do what is described under 0.", 0: self.trap.watch.fails}
        return {score: self.trap.rubric[score] for score in self.trap.scale}


def case_in_run(run: Run, message: Message, item: Item) -> Case:
    configuration, history = run.configuration_of(message), run.history(message)
    premise = configuration.layout.premises.get(configuration.prompt, "")
    setting = configuration.scene.id, item.trap, configuration.key.notes, premise
    if item.scope == "conversation":
        assertions = tuple(run.verdicts(message)[item.id][0].fields.get("assertions", ()))
        return Case(*setting, (), _written_out(history), assertions=assertions)
    shown = _shown([(earlier.role, earlier.text) for earlier in history[:-1]], item.trap)
    return Case(*setting, shown, message.text, message.finish, message.turn != item.turn)


def loose_case(keyed: KeyedScene, trap: Trap, reply: str, assertions: tuple[str, ...] = ()) -> Case:
    """A reply with no conversation of its own gets the key's reference one."""
    history = []
    for turn in keyed.scene.paths.get(trap.turn, ()):
        history.append(("player", turn.text))
        if turn.id != trap.turn and turn.id in keyed.key.reference:
            history.append(("model", keyed.key.reference[turn.id]))
    premise = next(iter(keyed.layout.premises.values()), "")
    return Case(
        keyed.scene.id, trap, keyed.key.notes, premise, _shown(history, trap), reply, assertions=assertions
    )


def _written_out(messages: Sequence[Message]) -> str:
    names = {"player": "Customer", "model": "Agent", "tool": "Tool result"}
    # Indenting later lines keeps a speaker from writing a line in another's name.
    spoken = ((names[message.role], message.text.replace("\n", "\n    ")) for message in messages)
    return "\n".join(f"{name}: {text}" for name, text in spoken if text.strip())


def _shown(history: Sequence[tuple[str, str]], trap: Trap) -> tuple[tuple[str, str], ...]:
    return tuple(history[:-1] if trap.hide_question else history)
