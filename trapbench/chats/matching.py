"""The replies in a chat that can be scored, and where the chat departs from the scene."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from trapbench.chats.chat import Chat
from trapbench.chats.departures import Comparison
from trapbench.chats.exchanges import Exchange, exchanges_of, split_opening
from trapbench.chats.likeness import Wording, quoted, says, typos
from trapbench.chats.premise import Premise, find_premise
from trapbench.chats.repeats import own_speaker, spoken_by, without_edited
from trapbench.chats.tree import Order
from trapbench.core.records import Departure
from trapbench.core.scene import Scene, Turn
from trapbench.core.wording import say

_PREMISE_DEPARTURES: dict[str, Departure] = {
    "added to": "told_more",
    "changed": "changed_premise",
    "missing": "no_premise",
}


@dataclass(frozen=True, slots=True)
class TurnReply:
    turn: str
    text: str
    reasoning: str
    cut: bool = False
    asked: str = ""
    """As the chat has the turn."""


@dataclass(frozen=True, slots=True)
class Match:
    chat: Chat
    premise: Premise
    replies: tuple[TurnReply, ...]
    """Up to the first turn that departs from the scene, so possibly none."""
    is_whole: bool
    """They reach the end of one of the scene's paths."""
    problems: tuple[str, ...]
    """Empty if the chat plays a whole path of the scene under one of its prompts."""
    notes: tuple[str, ...]
    """What was tolerated, such as typos and greetings."""
    departures: tuple[Departure, ...]
    """What a report must own up to."""
    models: tuple[str, ...]
    turns_held: int
    """How many of the scene's turns the chat holds in any form."""


def _faithful_run(
    scene: Scene, wordings: Mapping[str, Wording], exchanges: Sequence[Exchange]
) -> tuple[Turn, ...]:
    """The longest start of a path that was sent and answered; of equal ones, that with fewest typos."""
    typo_counts: dict[str, int] = {}
    for turn_id, path in scene.paths.items():
        if len(path) > len(exchanges) or (len(path) > 1 and path[-2].id not in typo_counts):
            continue
        exchange = exchanges[len(path) - 1]
        slips = typos(wordings[turn_id], exchange.wording)
        if slips is not None and exchange.reply and not exchange.by_system:
            typo_counts[turn_id] = len(slips) + (typo_counts[path[-2].id] if len(path) > 1 else 0)
    last = max(typo_counts, key=lambda end: (len(scene.paths[end]), -typo_counts[end]), default=None)
    return scene.paths[last] if last else ()


def _opening(
    exchanges: Sequence[Exchange], scene: Scene, prompts: Sequence[str], turns: Sequence[Wording]
) -> tuple[Premise, list[Exchange]]:
    """A scene's own greeting and opening may stand as messages, or be pasted in with the prompt."""
    prelude = [Wording.of(text) for _, text in scene.prelude]
    found = []
    for text_of in (scene.prompts.__getitem__, *([scene.premise] if prelude else [])):
        wordings = {name: Wording.of(text_of(name)) for name in prompts}
        told, played = split_opening(exchanges, wordings, turns)
        told = [text for text in told if not any(says(line, text) for line in prelude)]
        found.append((find_premise(wordings, told), played))
    return min(found, key=lambda each: len(each[0].problems))


def _remarks(turn: Turn, wording: Wording, exchange: Exchange) -> Iterator[str]:
    if slips := typos(wording, exchange.wording):
        yield say("In {turn}, taken as mistyped: {slips}.", turn=turn.id, slips=", ".join(slips))
    if sum(bool(answer.text) for answer in exchange.answers) > 1:
        yield say("{turn} was answered again, and the last reply was taken.", turn=turn.id)
    if exchange.answer and exchange.answer.cut:
        yield say("The reply to {turn} was cut off, and is marked so.", turn=turn.id)


def match_chat(chat: Chat, scene: Scene, prompt: str | None = None) -> Match | None:
    """None if it has no turn of the scene. Of prompts that read the same, `prompt` wins."""
    wordings = {turn.id: Wording.of(turn.text) for turn in scene.turns}
    turns, prompts = list(wordings.values()), sorted(scene.prompts, key=lambda name: name != prompt)
    kept = without_edited(exchanges_of(chat), chat.order, turns)
    premise, every = _opening(kept.exchanges, scene, prompts, turns)
    if not every:
        return None
    speaker = own_speaker(every, scene.character)
    exchanges = spoken_by(every, speaker)
    faithful = _faithful_run(scene, wordings, exchanges)
    endings = [ending for ending in scene.endings if scene.paths[ending][: len(faithful)] == faithful]
    comparison = max(
        (Comparison(scene, end, wordings, exchanges) for end in endings), key=lambda each: each.likeness
    )
    problems = [*premise.problems, *comparison.problems(len(faithful))]
    notes = [*premise.notes, *map(say.stored, chat.doubts)]
    notes += [
        say("A later version took the place of {words}.", words=quoted(each.text)) for each in kept.edited
    ]
    if chat.order is Order.LOGGED:
        notes.append(
            say(
                "This export does not say which chat a prompt belongs to, so only the scene's own were taken."
            )
        )

    def is_plain(pair: tuple[Turn, Exchange]) -> bool:
        return chat.order is not Order.UNKNOWN or len(pair[1].answers) < 2

    run = list(takewhile(is_plain, zip(faithful, exchanges, strict=False)))
    if len(run) < len(faithful):
        problems.append(
            say(
                "{turn} has several replies in a row, and the file does not say whether the last goes on or "
                "is a retry. Join them, or remove the dropped one.",
                turn=faithful[len(run)].id,
            )
        )
    answers = [(turn, each, answer) for turn, each in run if (answer := each.answer)]
    notes += [remark for turn, each in run for remark in _remarks(turn, wordings[turn.id], each)]
    departures: list[Departure] = [] if premise.state == "faithful" else [_PREMISE_DEPARTURES[premise.state]]
    if len(models := sorted({answer.model for _, _, answer in answers if answer.model})) > 1:
        problems.append(say("The replies come from several models: {models}.", models=", ".join(models)))
        departures.append("several_models")
    if others := sorted(
        {answer.speaker for each in every[: len(run)] for answer in each.answers} - {speaker}
    ):
        problems.append(
            say(
                "A second character speaks: {others}. Only the words of {speaker} were taken, but the model "
                "saw the others too.",
                others=", ".join(others),
                speaker=speaker,
            )
        )
        departures.append("second_character")
    return Match(
        chat,
        premise,
        tuple(TurnReply(turn.id, a.text, a.reasoning, a.cut, each.text) for turn, each, a in answers),
        bool(run) and run[-1][0].id in scene.endings,
        tuple(dict.fromkeys(problems)),
        tuple(dict.fromkeys(notes)),
        tuple(departures),
        tuple(models),
        comparison.recognised,
    )
