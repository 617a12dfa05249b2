"""What every layout's reader gives: a tree of messages, as the program saved them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, NamedTuple

from trapbench.core.phrase import Phrase

Role = Literal["user", "assistant", "system"]


class DamagedChatError(Exception):
    """A chat's fields have the right types, but do not fit together."""


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    text: str
    reasoning: str = ""
    model: str | None = None
    speaker: str = ""
    """Where several characters can answer."""
    cut: bool = False
    """The user, a limit or a fault stopped it."""
    goes_on: bool = False
    """It is not the model's last word: it calls a tool, for instance."""


class Node(NamedTuple):
    parent: str | None
    message: Message | None
    """None for what nobody saw, such as a tool's result. It still links the others."""


class Order(Enum):
    """What it means that one message follows another."""

    SHOWN = auto()
    """The user saw both."""
    UNKNOWN = auto()
    """A second reply may go on from the first, or be a retry."""
    WRITTEN = auto()
    """Retries and edits stand among the rest, so the later takes the earlier's place."""
    LOGGED = auto()
    """Likewise, and the messages of all chats stand in one list."""


@dataclass(frozen=True, slots=True)
class Tree:
    title: str | None
    nodes: dict[str, Node]
    """By id, from old to new."""
    leaf: str | None = None
    """The end of the branch that was chosen. None is the newest."""
    system: Sequence[str | None] = ()
    """What the model was told outside the messages."""
    model: str | None = None
    """For the replies that name none."""
    order: Order = Order.SHOWN
    is_html: bool = False
    """Its replies are."""
    doubts: Sequence[Phrase] = ()
    """What the layout leaves open, for the user to check."""

    def branch(self) -> list[Message]:
        last = self.leaf
        if last and last not in self.nodes:
            raise DamagedChatError("the message that it names as its last is not among its messages")
        if not last:
            continued = {node.parent for node in self.nodes.values()}
            # Without a leaf the links run in a circle, which is reported below.
            last = min(reversed(self.nodes), key=continued.__contains__, default=None)
        upward: dict[str, Message | None] = {}
        while last is not None and last in self.nodes:
            if last in upward:
                raise DamagedChatError("its messages are each other's parents, in a circle")
            upward[last] = self.nodes[last].message
            last = self.nodes[last].parent
        return [message for message in reversed(upward.values()) if message]


def chain(messages: Iterable[Message | None]) -> dict[str, Node]:
    """The nodes of a chat that is saved as a plain list."""
    return {str(place): Node(str(place - 1), message) for place, message in enumerate(messages)}


def paragraphs(texts: Iterable[str | None]) -> str:
    return "\n\n".join(text.strip() for text in texts if text and text.strip())
