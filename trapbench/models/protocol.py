"""The one streaming protocol that every model speaks."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Protocol

from trapbench.core.model_spec import Level
from trapbench.core.records import Facts, Making, ToolCall, Usage

DEFAULT_REPLY_TOKENS = 1000
"""The cap on a visible reply when the plan sets none."""


@dataclass(frozen=True, slots=True)
class ChatMessage:
    role: Literal["user", "assistant", "tool"]
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    answers_call: str | None = None
    failed: bool = False
    reasoning: str = ""
    """Sent back where a service demands it, and to a template between the tool calls of a turn."""
    replay: Any = None
    shared: tuple[int, ...] | None = None
    """Where the pieces of its text end that other requests open with too. None: the request will go on."""


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema."""

    def as_function(self) -> dict[str, Any]:
        """In the form of Chat Completions, which Ollama and chat templates take too."""
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}


@dataclass(frozen=True, slots=True)
class Request:
    system: str
    messages: tuple[ChatMessage, ...]
    """Starts with the user and ends with the user or a tool. An assistant's text may be empty."""
    level: Level | None = None
    """None leaves the model to its default."""
    seed: int | None = None
    conversation: str = ""
    """The same for calls that continue one another, so that a cache can be kept."""
    tools: tuple[Tool, ...] = ()
    schema: dict[str, Any] | None = None
    """The JSON Schema that the answer must follow, where the model can be held to one."""
    temperature: float | None = None
    """A preference, used when the plan sets none and the service takes one."""

    @property
    def with_current_thoughts(self) -> tuple[ChatMessage, ...]:
        """The messages, with no reasoning from before the user last spoke."""
        last = max(at for at, message in enumerate(self.messages) if message.role == "user")
        return (*(replace(each, reasoning="") for each in self.messages[:last]), *self.messages[last:])


@dataclass(frozen=True, slots=True)
class Delta:
    """A piece of a reply as it streams. After "restart", all earlier pieces are void and `text` says why."""

    kind: Literal["text", "reasoning", "restart"]
    text: str


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """What the user would see: no reasoning and no reasoning markers."""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    making: Making = field(default_factory=Making)


@dataclass(frozen=True, slots=True)
class Workload:
    """What a model will be asked, so that it can size its context."""

    conversations: int = 1
    """How many are played at once at most."""
    fixed_text: str = ""
    """All that we will send in the longest conversation: the prompt, the player's turns, the tools."""
    replies: int = 1
    """Replies of the model in that conversation."""
    levels: tuple[Level | None, ...] = (None,)
    has_tools: bool = False


@dataclass(slots=True)
class Tab:
    """One attempt at a paid call, from before it starts until what it took is known."""

    prompt_tokens: int
    """Estimated, on the high side."""
    cap: int
    """On its output. The meter lowers it where the budget buys no more, if `can_be_lowered`."""
    can_be_lowered: bool
    usage: Usage | None = None
    """As the service gave it. None if the service never took the request on."""
    output_tokens: int = 0
    """Estimated from what came."""
    is_kept: bool = False
    """Its reply is handed on, and will account for the usage."""


Meter = Callable[[Tab], AbstractAsyncContextManager[object]]
"""Waits until the attempt can be paid for, or raises ModelUnavailableError."""


@dataclass(frozen=True, slots=True)
class Surroundings:
    workload: Workload = Workload()
    log_folder: Path | None = None
    """Where native logs go; None: the cache folder."""
    announce: Callable[[str], None] = lambda _line: None
    """Takes a line about slow work, such as a download. Called on the event loop."""
    meter: Meter = nullcontext


class Model(Protocol):
    """Methods raise ModelUnavailableError or CallFailedError, once retrying is of no more use."""

    async def describe(self) -> Facts:
        """Fetch the model if need be and learn what it can do, without loading it or generating."""

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        """Answer one request. Many may run at once, and any may be cancelled."""

    async def close(self) -> None:
        """Free the memory, the worker and the connections."""
