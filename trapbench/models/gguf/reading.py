"""Sorts what a model writes into words, reasoning and tool calls."""

from collections.abc import Callable, Sequence

from trapbench.core.records import ToolCall
from trapbench.models.gguf.tool_calls import HARMONY_CALL, MAY_START_CALL, read_calls
from trapbench.models.protocol import Delta, Tool
from trapbench.models.reasoning import ReasoningSplitter, split_reasoning


class ReplyReader:
    def __init__(
        self, tools: Sequence[Tool], on_delta: Callable[[Delta], None], inside_thought: bool = False
    ) -> None:
        self._tools = tools
        self._on_delta = on_delta
        self._inside_thought = inside_thought
        self._splitter = ReasoningSplitter(inside_thought)
        self._written: list[str] = []
        self._json = ""
        self._shown = ""
        self._holding = False

    def feed(self, piece: str) -> None:
        self._written.append(piece)
        for delta in self._splitter.feed(piece):
            if delta.kind == "text":
                self._show(delta.text)
                continue
            if delta.kind == "restart":
                self._shown, self._holding = "", False
            self._on_delta(delta)

    def feed_json(self, piece: str) -> None:
        self._json += piece
        self._on_delta(Delta("text", piece))

    def finish(self, *, cut: bool = False) -> tuple[str, str, tuple[ToolCall, ...]]:
        """The words, the reasoning and the calls."""
        text, reasoning, _ = self._splitter.finish(cut=cut)
        if self._json:
            return self._json.strip(), reasoning, ()
        calls: tuple[ToolCall, ...] = ()
        written = "".join(self._written)
        if self._tools and (harmony := HARMONY_CALL.search(written)):
            text, reasoning, _ = split_reasoning(written[: harmony.start()], self._inside_thought)
            calls = read_calls(written[harmony.start() :], self._tools)[1]
        elif self._tools and self._splitter.inside and not (text or cut):
            # Some models go from the thought straight to a call.
            reasoning, calls = read_calls(reasoning, self._tools)
        elif self._tools:
            text, calls = read_calls(text, self._tools)
        if text.startswith(self._shown) and text != self._shown:
            self._on_delta(Delta("text", text[len(self._shown) :]))
        return text, reasoning, calls

    def _show(self, text: str) -> None:
        """Whatever may be a call is held back until the reply is whole."""
        if self._holding:
            return
        if self._tools and (possible_call := MAY_START_CALL.search(text)):
            text, self._holding = text[: possible_call.start()], True
        if text:
            self._shown += text
            self._on_delta(Delta("text", text))
