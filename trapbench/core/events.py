"""What happens to a run while it is open. The app and the plain display follow it by these."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

from trapbench.core.records import Branch, Record, Role
from trapbench.core.setup import Setup, Slot


@dataclass(frozen=True)
class Call:
    """One call to a model in a conversation."""

    slot: Slot
    branch: Branch = "main"
    role: Role = "model"
    number: int = field(default_factory=count().__next__)
    """Tells it from others in its slot."""


@dataclass(frozen=True)
class CallStarted:
    call: Call


@dataclass(frozen=True)
class Streamed:
    """A piece of a reply. After "restart" the earlier pieces are void, and `text` says why."""

    call: Call
    kind: Literal["text", "reasoning", "restart"]
    text: str


@dataclass(frozen=True)
class CallEnded:
    """Follows every CallStarted, however the call went."""

    call: Call


@dataclass(frozen=True)
class Recorded:
    record: Record


@dataclass(frozen=True)
class Revised:
    setup: Setup
    revision: int


@dataclass(frozen=True)
class JudgeBacklog:
    """How many questions the judge has yet to answer."""

    waiting: int


@dataclass(frozen=True)
class Notice:
    text: str
    warning: bool = False


Event = CallStarted | Streamed | CallEnded | Recorded | Revised | JudgeBacklog | Notice
Listener = Callable[[Event], None]
