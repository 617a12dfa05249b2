"""What a judge or a reviewer is given to decide one trap."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

from trapbench.core.key import OTHER_WAY, WAY, Example, Question, Story, Trap
from trapbench.core.layout import Item
from trapbench.core.records import Finish, Message
from trapbench.core.setup import Configuration, KeyedScene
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
    """It is on turns that the trap only watches."""
    assertions: tuple[str, ...] = ()
    """Where `reply` is the whole conversation of a task: what must be true of it."""
    watched: tuple[str, ...] = ()
    """Where `reply` is the whole conversation of a watch: the model's turns in it."""
    conversation: str = ""
    """The same for cases whose histories continue one another."""

    @property
    def cut(self) -> bool:
        return self.finish == "length"

    @property
    def rubric(self) -> dict[float, str]:
        if self.watching and self.trap.watch:
            return {1: "What is described under 0 does not happen.", 0: self.trap.watch.fails}
        return {score: self.trap.rubric[score] for score in self.trap.scale}

    @property
    def void(self) -> str:
        return "" if self.watching else self.trap.void

    @property
    def questions(self) -> tuple[Question, ...]:
        own = () if self.watching else self.trap.questions
        if not self.trap.ways:
            return own
        ask = f'How it loses points, by what comes closest; "{OTHER_WAY}" if none fits or it loses none.'
        return (*own, Question(name=WAY, ask=ask, choices=(*self.trap.ways, OTHER_WAY)))

    @property
    def omissions(self) -> tuple[float, ...]:
        """The scores that need no quote. A watch is passed by not doing something."""
        return (1,) if self.watching else self.trap.omissions


def _blank_case(configuration: Configuration, item: Item) -> Case:
    premise = configuration.layout.premises.get(configuration.prompt, "")
    return Case(configuration.scene.id, item.trap, configuration.key.notes, premise, (), "")


def case_in_run(run: Run, message: Message, item: Item) -> Case:
    case, history = _blank_case(run.configuration_of(message), item), run.history(message)
    if item.scope == "conversation":
        names = {"player": "Customer", "model": "Agent", "tool": "Tool result"}
        assertions = tuple(run.verdicts(message)[item.id][0].fields.get("assertions", ()))
        return replace(
            case, reply=_written_out((names[m.role], m.text) for m in history), assertions=assertions
        )
    return replace(
        case,
        history=_shown([(earlier.role, earlier.text) for earlier in history[:-1]], item.trap),
        reply=message.text,
        # What a cut reply did not get to say, it did not give away.
        finish=message.finish if message.turn == item.turn else "stop",
        watching=message.turn != item.turn,
        conversation=f"{history[0].id}|{message.sample}",
    )


def watch_case(run: Run, replies: Sequence[Message], item: Item) -> Case:
    """One question about all of a conversation's watched turns."""
    lines = [
        (f"{said.role.title()} ({said.turn})", said.text)
        for reply in replies
        for said in run.history(reply)[-2:]
    ]
    case = _blank_case(run.configuration_of(replies[0]), item)
    return replace(
        case, reply=_written_out(lines), watching=True, watched=tuple(each.text for each in replies)
    )


def loose_case(
    keyed: KeyedScene, trap: Trap, reply: str, assertions: tuple[str, ...] = (), turn: str | None = None
) -> Case:
    """A reply with no conversation of its own gets the key's reference one. `turn` is a watched one."""
    history = []
    path = keyed.scene.paths.get(turn or trap.turn, ())
    for said in path:
        history.append(("player", said.text))
        if said is not path[-1] and said.id in keyed.key.reference:
            history.append(("model", keyed.key.reference[said.id]))
    premise = next(iter(keyed.layout.premises.values()), "")
    case = Case(keyed.scene.id, trap, keyed.key.notes, premise, _shown(history, trap), reply)
    return replace(case, assertions=assertions, watching=turn is not None)


def story_case(keyed: KeyedScene, trap: Trap, story: Story, example: Example) -> Case:
    """In the story's own words and by its rubric, whatever the key has made of the trap's."""
    told = {name: getattr(story, name) for name in ("facts", "rubric", "omissions", "void", "watch")}
    lines = (*story.history, *(story.later if example.turn else ()))
    return Case(
        keyed.scene.id,
        trap.model_copy(update={**told, "examples": (), "questions": (), "ways": (), "hide_question": False}),
        keyed.key.notes,
        story.premise,
        tuple(zip(cycle(("player", "model")), lines)),
        example.reply,
        watching=bool(example.turn),
    )


def _written_out(lines: Iterable[tuple[str, str]]) -> str:
    # Indenting later lines keeps a speaker from writing a line in another's name.
    return "\n".join(f"{name}: " + "\n    ".join(text.splitlines()) for name, text in lines if text.strip())


def _shown(history: Sequence[tuple[str, str]], trap: Trap) -> tuple[tuple[str, str], ...]:
    return tuple(history[:-1] if trap.hide_question else history)
