"""A reply while it streams in."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import groupby

from trapbench.core.limits import MAX_REPLY_CHARACTERS
from trapbench.core.records import Finish, ToolCall, Usage
from trapbench.core.text import encodable
from trapbench.models.protocol import Delta
from trapbench.models.reasoning import ReasoningSplitter, Split
from trapbench.models.remote.keys import Scrubber

MAX_REASONING_CHARACTERS = 5 * MAX_REPLY_CHARACTERS
MAX_TOOL_CALLS = 1000


@dataclass(slots=True)
class _PartialCall:
    id: str = ""
    name: str = ""
    arguments: str = ""


class PartialReply:
    """Wire formats write into it; it splits off inline reasoning and keeps keys out."""

    def __init__(self, scrubber: Scrubber) -> None:
        self.finish: Finish | None = None
        self.usage = Usage()
        self.model = self.upstream = ""
        """Who answers, as the service says."""
        self.is_accepted = False
        """The service has taken the request on, and may charge for it."""
        self.ended = False
        """The stream's last event has come."""
        self.size = 0
        """Characters of all kinds so far."""
        self.opened_unseen = False
        """A thought was closed that the prompt had opened."""
        self._scrubber = scrubber
        self._splitter = ReasoningSplitter()
        self._visible = 0
        self._reasoning: list[str] = []
        self._held_text = self._held_reasoning = ""
        self._calls: dict[Hashable, _PartialCall] = {}
        self._deltas: list[Delta] = []

    @property
    def is_overlong(self) -> bool:
        return (
            self._visible > MAX_REPLY_CHARACTERS
            or self.size - self._visible > MAX_REASONING_CHARACTERS
            or len(self._calls) > MAX_TOOL_CALLS
        )

    def note_source(self, model: object, upstream: object = None) -> None:
        if model and isinstance(model, str):
            self.model = model
        if upstream and isinstance(upstream, str):
            self.upstream = upstream

    def add_text(self, piece: str) -> None:
        self.size += len(piece)
        piece, self._held_text = self._scrubber.split_undecided(self._held_text + piece)
        for delta in self._splitter.feed(piece):
            self._deltas.append(delta)
            if delta.kind == "text":
                self._visible += len(delta.text)
            elif delta.kind == "restart":
                self._visible, self.opened_unseen = 0, True
                self._deltas.append(Delta("reasoning", "".join(self._reasoning)))

    def add_reasoning(self, piece: str) -> None:
        self.size += len(piece)
        piece, self._held_reasoning = self._scrubber.split_undecided(self._held_reasoning + piece)
        self._reasoning.append(piece)
        self._deltas.append(Delta("reasoning", piece))

    def add_to_call(self, slot: Hashable, *, call_id: str = "", name: str = "", arguments: str = "") -> None:
        """Adds to the tool call in a slot. The id and the name come whole, the arguments in pieces."""
        if not all(isinstance(part, str) for part in (call_id, name, arguments)):
            raise TypeError
        call = self._calls.setdefault(slot, _PartialCall())
        call.id, call.name = call.id or call_id, call.name or name
        call.arguments += arguments
        self.size += len(name) + len(arguments)

    def take_deltas(self) -> list[Delta]:
        """What is new since the last time, with neighbours of one kind joined."""
        deltas, self._deltas = self._deltas, []
        runs = groupby(deltas, key=lambda delta: delta.kind)
        joined = ((kind, "".join(delta.text for delta in run)) for kind, run in runs)
        return [Delta(kind, encodable(text)) for kind, text in joined if text]

    def texts(self) -> Split:
        """The visible text and the reasoning, once the stream is over."""
        self._deltas += self._splitter.feed(self._held_text)
        split = self._splitter.finish(
            "".join(self._reasoning) + self._held_reasoning, cut=self.finish == "length"
        )
        text, reasoning = encodable(split.text), encodable(split.reasoning)
        return Split(text[:MAX_REPLY_CHARACTERS], reasoning[:MAX_REASONING_CHARACTERS], split.is_inseparable)

    def tool_calls(self, position: int) -> tuple[ToolCall, ...]:
        """`position`, the reply's place in its conversation, makes ids where the service gives none."""
        clean = self._scrubber.storable
        return tuple(
            ToolCall(
                id=clean(call.id) or f"c{position:04}{index:04}",
                name=clean(call.name),
                arguments=clean(call.arguments).strip() or "{}",
            )
            for index, call in enumerate(self._calls.values())
        )
