"""Finding the chat that plays a scene, and the replies in it that can be scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from trapbench.chats.chat import Chat, paragraphs
from trapbench.chats.departures import Comparison
from trapbench.chats.exchanges import Exchange, split_opening
from trapbench.chats.likeness import Wording, fold, typos
from trapbench.chats.premise import PremiseState, find_premise
from trapbench.core.errors import InputError
from trapbench.core.scene import Scene, Turn
from trapbench.core.schema import did_you_mean
from trapbench.core.text import one_line

_TITLES_SHOWN = 10


@dataclass(frozen=True, slots=True)
class TurnReply:
    turn: str
    text: str
    reasoning: str


@dataclass(frozen=True, slots=True)
class Match:
    chat: Chat
    prompt: str | None
    """The prompt that the chat holds, or else the one that was named. None: it is not known."""
    premise: PremiseState
    replies: tuple[TurnReply, ...]
    """Up to the first turn that departs from the scene, so possibly none."""
    problems: tuple[str, ...]
    """Empty if the chat plays a whole path of the scene under one of its prompts."""
    notes: tuple[str, ...]
    """What was tolerated, such as typos and greetings."""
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


def _match(
    chat: Chat, scene: Scene, prompts: Mapping[str, Wording], wordings: Mapping[str, Wording]
) -> Match | None:
    told, exchanges = split_opening(chat, prompts, wordings.values())
    if not exchanges:
        return None
    premise = find_premise(prompts, told)
    run = _faithful_run(scene, wordings, exchanges)
    endings = [ending for ending in scene.endings if scene.paths[ending][: len(run)] == run]
    comparisons = (Comparison(scene, ending, wordings, exchanges) for ending in endings)
    comparison = max(comparisons, key=lambda each: each.likeness)
    problems = [*premise.problems, *comparison.problems(len(run))]
    replies, notes = [], list(premise.notes)
    for turn, exchange in zip(run, exchanges, strict=False):
        reasoning = paragraphs(answer.reasoning for answer in exchange.answers)
        replies.append(TurnReply(turn.id, exchange.reply, reasoning))
        if slips := typos(wordings[turn.id], exchange.wording):
            notes.append(f"In {turn.id}, taken as mistyped: {', '.join(slips)}.")
    models = {answer.model or "" for exchange in exchanges[: len(run)] for answer in exchange.answers} - {""}
    if len(models) > 1:
        problems.append(f"The replies come from several models: {', '.join(sorted(models))}.")
    distinct = tuple(dict.fromkeys(problems))
    return Match(
        chat, premise.prompt, premise.state, tuple(replies), distinct, tuple(notes), comparison.recognised
    )


def _titles(chats: Sequence[Chat]) -> str:
    shown = ", ".join(f'"{chat.title}"' for chat in chats[:_TITLES_SHOWN])
    return shown + (f" and {len(chats) - _TITLES_SHOWN} more" if len(chats) > _TITLES_SHOWN else "")


def _titled(chats: Sequence[Chat], title: str) -> list[Chat]:
    wanted = fold(one_line(title))
    named = (
        [chat for chat in chats if chat.title == title]
        or [chat for chat in chats if fold(chat.title) == wanted]
        or [chat for chat in chats if wanted in fold(chat.title)]
    )
    if not named:
        fix = did_you_mean(title, (chat.title for chat in chats))
        raise InputError(f'No chat is titled "{one_line(title, 80)}"; {fix}')
    return named


def _rank(match: Match) -> tuple[int, bool, int]:
    return len(match.replies), match.premise == "faithful", match.turns_held


def _best(matches: Sequence[Match], scene: Scene) -> Match:
    top = max(map(_rank, matches))
    best = [match for match in matches if _rank(match) == top]
    if len(best) > 1:
        titles = _titles([match.chat for match in best])
        raise InputError(f'Several chats play "{scene.id}" equally well: {titles}; name one by its title')
    if others := [match.chat for match in matches if match is not best[0]]:
        note = f'"{best[0].chat.title}" was taken; the scene is played less fully in {_titles(others)}.'
        return replace(best[0], notes=(note, *best[0].notes))
    return best[0]


def match_chat(
    chats: Sequence[Chat], scene: Scene, prompt: str | None = None, title: str | None = None
) -> Match:
    """`prompt` rules out chats played under another one, and stands in where a chat holds none."""
    if not scene.turns:
        raise InputError(f'The scene "{scene.id}" has no fixed turns, so no chat can be matched to it')
    if prompt is not None and prompt not in scene.prompts:
        fix = did_you_mean(prompt, scene.prompts)
        raise InputError(f'The scene "{scene.id}" has no prompt "{one_line(prompt, 80)}"; {fix}')
    # Of prompts that read the same, the first wins.
    names = sorted(scene.prompts, key=lambda name: name != prompt)
    prompts = {name: Wording.of(scene.prompts[name]) for name in names}
    wordings = {turn.id: Wording.of(turn.text) for turn in scene.turns}
    candidates = chats if title is None else _titled(chats, title)
    matches = [found for chat in candidates if (found := _match(chat, scene, prompts, wordings))]
    if not matches:
        raise InputError(
            f'No turn of the scene "{scene.id}" is in {_titles(candidates)}; name another scene or file'
        )
    fitting = [match for match in matches if prompt is None or match.prompt in (None, prompt)]
    if not fitting:
        other = matches[0]
        raise InputError(
            f'"{other.chat.title}" was played under the prompt "{other.prompt}", not "{prompt}"; '
            "name that prompt, or none"
        )
    best = _best(fitting, scene)
    return replace(best, prompt=best.prompt or prompt)
