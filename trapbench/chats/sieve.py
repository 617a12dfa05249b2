"""Picks out, quickly, the few of an account's chats that may play a scene."""

import re
import unicodedata
from collections.abc import Iterator

from trapbench.chats.likeness import Wording, fold, likeness
from trapbench.chats.tree import Message, Order, Tree
from trapbench.core.scene import Scene

MESSAGES_BEFORE_A_SCENE = 20
"""A chat in which no turn comes this early does not play the scene."""
_LONG_WORD = re.compile(r"[^\W\d_]{4,}|\d+")
_SHARED = 0.4
"""The share of a turn's words that any version of it has, and hardly any other message."""
_ENDS = 2000
"""A turn stands at the start or at the end of its message."""


def _words(text: str) -> set[str]:
    return set(_LONG_WORD.findall(text.lower()))


class SceneSieve:
    def __init__(self, scene: Scene) -> None:
        texts = [*(turn.text for turn in scene.turns), *scene.prompts.values()]
        # With accents and without, since folding every message would take most of the time.
        self._word_sets = {
            frozenset(_words(form(text))) for text in texts for form in (str, fold, _decomposed)
        }
        self._any_word = frozenset().union(*self._word_sets)
        self._reach = max(_ENDS, *map(len, texts))
        self._openings = [Wording.of(path[0].text) for path in scene.paths.values() if len(path) == 1]
        self._turns = [Wording.of(turn.text) for turn in scene.turns]
        self._prompts = [Wording.of(prompt) for prompt in scene.prompts.values()]

    def _may_belong(self, message: Message) -> bool:
        text = message.text
        words = _words(
            text if len(text) < 2 * self._reach else f"{text[: self._reach]} {text[-self._reach :]}"
        )
        words &= self._any_word
        return any(len(words & own) >= _SHARED * len(own) for own in self._word_sets)

    def __call__(self, tree: Tree, branch: list[Message]) -> Iterator[list[Message]]:
        if tree.order is Order.LOGGED:
            yield from self._chats_in_log(branch)
        elif any(map(self._may_belong, [m for m in branch if m.role == "user"][:MESSAGES_BEFORE_A_SCENE])):
            yield branch

    def _chats_in_log(self, log: list[Message]) -> Iterator[list[Message]]:
        """Only the scene's own words show which prompts belong together. An opening starts a new chat."""
        chat: list[Message] = []
        is_past_opening = False
        for asked, answer in zip(log[::2], log[1::2], strict=True):
            if not self._may_belong(asked):
                continue
            wording = Wording.of(asked.text)
            is_opening = any(likeness(each, wording) for each in (*self._openings, *self._prompts))
            if is_opening and is_past_opening:
                yield chat
                chat = []
            if is_opening or any(likeness(turn, wording) for turn in self._turns):
                chat += [asked, answer]
                is_past_opening = not is_opening
        if chat:
            yield chat


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)
