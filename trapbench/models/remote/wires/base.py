"""What every wire format is given, and what it must do."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar

from trapbench.core.records import ToolCall
from trapbench.models.loose_json import Json
from trapbench.models.protocol import ChatMessage, Tool
from trapbench.models.remote.partial_reply import PartialReply


@dataclass(kw_only=True)
class Wire(ABC):
    """Writes one request, already fitted to the model, and reads its stream. Fields go by dotted paths."""

    path: ClassVar[str]
    cap_field: ClassVar[str] = "max_tokens"
    temperature_field: ClassVar[str] = "temperature"
    context_field: ClassVar[str | None] = None

    model: str
    system: str
    messages: tuple[ChatMessage, ...]
    tools: tuple[Tool, ...]
    reasoning_back: bool
    """The service wants earlier reasoning as plain text."""

    @staticmethod
    def service_headers(key: str | None) -> dict[str, str]:
        """Those of every request to the service."""
        return {"authorization": f"Bearer {key}"} if key else {}

    @abstractmethod
    def body(self) -> Json:
        """The fields that the request cannot do without."""

    @abstractmethod
    def schema_fields(self, schema: Json) -> Json:
        """The fields that hold the answer to a JSON Schema."""

    @abstractmethod
    def read(self, event: Json, partial: PartialReply) -> None:
        """Take one event of the stream. May raise FaultError, or a plain error if its shape is wrong."""

    def extras(self) -> Json:
        """Fields that are left out if the service rejects them."""
        return {}

    def headers(self, body: Json) -> dict[str, str]:
        return {}

    def ends_in_loop(self) -> bool:
        """Whether a stream that has no proper end was given up because the model kept repeating itself."""
        return False

    def replay(self) -> Json | None:
        """What must go back with the reply in later calls."""
        return None


CACHE_FIELD = "cache_control"
CACHING = {CACHE_FIELD: {"type": "ephemeral"}}


def text_blocks(message: ChatMessage) -> list[Json]:
    """The first and the last shared piece are marked. The service finds earlier marks by the cuts between."""
    ends = message.shared or ()
    return [
        {
            "type": "text",
            "text": message.text[start:end],
            **(CACHING if end in (*ends[:1], *ends[-1:]) else {}),
        }
        for start, end in pairwise((0, *ends, len(message.text)))
        if start < end
    ]


def arguments_of(call: ToolCall) -> Json:
    """Malformed arguments go back as none at all, since services reject a history that holds them."""
    try:
        arguments = json.loads(call.arguments, parse_constant=int)
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def written_arguments_of(call: ToolCall) -> str:
    return call.arguments if arguments_of(call) else "{}"


def as_written(arguments: Any) -> str:
    """Some services send a call's arguments as text, and some as an object."""
    if arguments is None or isinstance(arguments, str):
        return arguments or ""
    return json.dumps(arguments, ensure_ascii=False)
