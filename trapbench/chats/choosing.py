"""Finding the chats in a file that play a scene, and choosing among them."""

from collections.abc import Callable, Sequence
from pathlib import Path

from trapbench.chats.likeness import fold, quoted
from trapbench.chats.matching import Match, match_chat
from trapbench.chats.reading import read_chats
from trapbench.chats.sieve import SceneSieve
from trapbench.core.errors import InputError
from trapbench.core.scene import Scene
from trapbench.core.schema import did_you_mean
from trapbench.core.text import one_line
from trapbench.core.wording import say


def titles(matches: Sequence[Match]) -> str:
    return say.listed(quoted(match.chat.title) for match in matches)


def _rank(match: Match) -> tuple[int, int]:
    return len(match.replies), match.turns_held


def find_matches(
    path: Path, scene: Scene, prompt: str | None = None, warn: Callable[[str], None] = lambda _line: None
) -> list[Match]:
    """At least one, the fullest first. Nothing is kept of the file's other chats."""
    if not scene.turns:
        raise InputError(f'The scene "{scene.id}" has no fixed turns, so no chat can be matched to it')
    if prompt is not None and prompt not in scene.prompts:
        fix = did_you_mean(prompt, scene.prompts)
        raise InputError(f'The scene "{scene.id}" has no prompt "{one_line(prompt, 80)}"; {fix}')
    found = read_chats(path, warn, SceneSieve(scene))
    if not (matches := [match for chat in found.chats if (match := match_chat(chat, scene, prompt))]):
        raise InputError(
            say(
                'No turn of the scene "{scene}" is in {path} (chats read: {count}); '
                "name another scene or file",
                scene=scene.id,
                path=path,
                count=found.seen,
            )
        )
    return sorted(matches, key=_rank, reverse=True)


def _titled(matches: Sequence[Match], title: str) -> list[Match]:
    wanted = fold(one_line(title))
    named = (
        [match for match in matches if match.chat.title == title]
        or [match for match in matches if fold(match.chat.title) == wanted]
        or [match for match in matches if wanted in fold(match.chat.title)]
    )
    if not named:
        fix = did_you_mean(title, (match.chat.title for match in matches))
        raise InputError(f'No chat that plays the scene is titled "{one_line(title, 80)}"; {fix}')
    return named


def fullest(matches: Sequence[Match]) -> list[Match]:
    """Of equally full ones, those with the premise word for word, if there are such."""
    top = max(map(_rank, matches))
    best = [match for match in matches if match.is_whole] or [
        match for match in matches if _rank(match) == top
    ]
    return [match for match in best if match.premise.prompt] or best


def are_of_one_row(matches: Sequence[Match]) -> bool:
    """Only where the file names their model can several chats be known to be samples of one."""
    kinds = {(match.models, match.premise.prompt) for match in matches}
    return len(matches) == 1 or (len(kinds) == 1 and len(matches[0].models) == 1 and matches[0].is_whole)


def choose(
    matches: Sequence[Match], prompt: str | None, title: str | None, *, every: bool = False
) -> list[Match]:
    """`prompt` rules out chats that were played under another one."""
    named = matches if title is None else _titled(matches, title)
    if not (
        fitting := [match for match in named if prompt is None or match.premise.prompt in (None, prompt)]
    ):
        raise InputError(
            f'{titles(named[:1])} was played under the prompt "{named[0].premise.prompt}", not "{prompt}"; '
            "name that prompt, or none"
        )
    best = fullest(fitting)
    differ = (
        len({match.premise.prompt for match in best}) > 1 or len({match.models for match in best} - {()}) > 1
    )
    if differ or not (every or are_of_one_row(best)):
        described = (
            f"{quoted(match.chat.title)} "
            f"({', '.join(filter(None, [*match.models, match.premise.prompt])) or 'model not known'})"
            for match in best
        )
        way_out = (
            "or their prompt with --prompt" if differ else "or take all as samples of one row with --all"
        )
        raise InputError(
            f"Several chats play the scene equally well: {say.listed(described)}; name one with --title, "
            f"{way_out}"
        )
    return best
