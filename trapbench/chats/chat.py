"""A chat, whichever program saved it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from trapbench.core.text import encodable, one_line

Role = Literal["user", "assistant", "system"]


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    text: str
    reasoning: str = ""
    model: str | None = None


@dataclass(frozen=True, slots=True)
class Chat:
    title: str
    model: str | None
    """The one that wrote most replies, where the file says."""
    system: str
    """The system messages that open the chat. Later ones stand among `messages`."""
    messages: tuple[Message, ...]
    character: str = ""
    player: str = ""
    """Their names, where the file gives them."""


def paragraphs(texts: Iterable[str | None]) -> str:
    return "\n\n".join(text.strip() for text in texts if text and text.strip())


def _clean(text: str) -> str:
    return encodable(text).replace("\r\n", "\n").strip()


def assemble(title: str | None, messages: Iterable[Message], model: str | None = None) -> Chat:
    """`model` stands for the replies that name none."""
    cleaned = (
        replace(
            message,
            text=_clean(message.text),
            reasoning=_clean(message.reasoning),
            model=one_line(message.model or model or "", 200) or None,
        )
        for message in messages
    )
    kept = [message for message in cleaned if message.text or message.reasoning or message.role == "user"]
    opening = list(takewhile(lambda message: message.role == "system", kept))
    models = Counter(message.model for message in kept if message.role == "assistant" and message.model)
    return Chat(
        title=one_line(title or "", 200),
        model=max(models, key=models.__getitem__, default=None),
        system=paragraphs(message.text for message in opening),
        messages=tuple(kept[len(opening) :]),
    )
