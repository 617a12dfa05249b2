"""SillyTavern's plain text: each message opens a paragraph with its speaker's name."""

import re
from collections import Counter

from trapbench.chats.formats.saved import under_labels
from trapbench.chats.tree import Message, Tree, chain
from trapbench.core.phrase import phrase

_NAME = re.compile(r"(?:\A|(?<=\n\n))([^\W\d_][\w .'-]{0,39}): ")
_USERS = ("User", "You")


def _speakers(text: str) -> Counter[str]:
    return Counter(_NAME.findall(text))


def has_named_lines(text: str) -> bool:
    return bool(_NAME.match(text.lstrip())) and len(_speakers(text.lstrip())) > 1


def read_named_lines(text: str) -> list[Tree]:
    """The file does not say which of the two is the user, so there is a tree for each answer."""
    speakers = _speakers(text := text.lstrip())
    main = [name for name, _ in speakers.most_common(2)]
    parts = under_labels(text, re.compile(rf"(?:\A|(?<=\n\n))({'|'.join(map(re.escape, main))}): "))
    inside = [name for name in speakers if name not in main]
    said: list[tuple[str, str]] = []
    for label, words in parts:
        if said and said[-1][0] == label[1]:
            # The model may as well have written its own name there.
            said[-1] = label[1], f"{said[-1][1]}\n\n{label[0]}{words}"
            inside.append(label[1])
        else:
            said.append((label[1], words))
    doubts = [
        phrase(
            "A paragraph that opens with “{name}:” was kept in the message above it. If it is a message of "
            "its own, import the chat as JSONL.",
            name=name,
        )
        for name in dict.fromkeys(inside)
    ]
    users = [name for name in main if name in _USERS] or main
    return [
        Tree(
            f"{user} as the user" if len(users) > 1 else None,
            chain(
                Message("user" if name == user else "assistant", words, speaker=name) for name, words in said
            ),
            doubts=doubts,
        )
        for user in users
    ]
