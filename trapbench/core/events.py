"""What happens while a plan is played. The store, the app and the plain display all listen to these."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from trapbench.core.records import Branch, Record, Role
from trapbench.core.setup import Slot


@dataclass(frozen=True, slots=True, eq=False)
class Call:
    """One call to a model in a conversation. It is its own identity."""

    slot: Slot
    branch: Branch = "main"
    role: Role = "model"


@dataclass(frozen=True, slots=True)
class CallStarted:
    call: Call


@dataclass(frozen=True, slots=True)
class Streamed:
    """A piece of a reply. After "restart" the earlier pieces are void, and `text` says why."""

    call: Call
    kind: Literal["text", "reasoning", "restart"]
    text: str


@dataclass(frozen=True, slots=True)
class CallEnded:
    """Follows every CallStarted, however the call went."""

    call: Call


@dataclass(frozen=True, slots=True)
class Recorded:
    record: Record


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    warning: bool = False


Event = CallStarted | Streamed | CallEnded | Recorded | Notice
Listener = Callable[[Event], None]
