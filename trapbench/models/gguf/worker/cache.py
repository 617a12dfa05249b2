"""Keeps track of what each sequence of the context has computed, and reuses it wherever it can."""

import tempfile
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import IO

from trapbench.core.errors import ModelUnavailableError
from trapbench.models.gguf.worker.context import Context, Entry, NoRoomError
from trapbench.models.gguf.worker.sizing import Room, cells_for
from trapbench.models.gguf.worker.weights import Weights

_WORTH_COPYING = 24
"""Fewer tokens than this are computed sooner than a cache is copied."""


@dataclass(eq=False, slots=True)
class Slot:
    sequence: int
    tokens: list[int] = field(default_factory=list)
    """Exactly those that the sequence has computed."""
    checkpoint: tuple[int, bytearray] | None = None
    """The sliding window or the recurrent state after that many tokens, so that it can go back there."""
    conversation: str = ""
    held_since: float | None = None
    """When the slot began to wait for its conversation's next turn."""


class Cache:
    """llama.cpp takes all of a context's memory at once, so ours starts small and is rebuilt as it fills."""

    def __init__(self, weights: Weights, room: Room, width: int, tokens: int, limit: int) -> None:
        self._weights = weights
        self._room = room
        self.limit = limit
        """The most tokens in one sequence."""
        self.context = self._open(width, cells_for(min(tokens, limit), limit))
        self.slots = [Slot(sequence) for sequence in range(self.context.width)]

    def compute(self, additions: Sequence[tuple[Slot, Sequence[int], bool]], threads: int) -> None:
        """Add tokens to slots in one batch, each with whether its last one's logits are wanted."""
        entries = [
            Entry(slot.sequence, len(slot.tokens) + offset, token, wants_logits and offset == len(tokens) - 1)
            for slot, tokens, wants_logits in additions
            for offset, token in enumerate(tokens)
        ]
        self.context.decode(entries, threads)
        for slot, tokens, _ in additions:
            slot.tokens += tokens

    def rewind(self, slot: Slot, prompt: list[int]) -> None:
        """Leave in the slot only what the prompt begins with."""
        keep = self.reusable(slot, prompt)
        if keep == len(slot.tokens):
            return
        restored = True
        if keep and slot.checkpoint and not self._remembers(slot, keep):
            restored = self.context.restore(slot.sequence, slot.checkpoint[1], partial=True)
        if keep and restored and self.context.forget(slot.sequence, keep):
            del slot.tokens[keep:]
            if slot.checkpoint and slot.checkpoint[0] > keep:
                slot.checkpoint = None
        else:
            self._empty(slot)

    def borrow(self, slot: Slot, prompt: list[int]) -> None:
        """Copy another slot that has more of the prompt. A `compute` must follow at once."""
        source = max(self.slots, key=lambda other: self.reusable(other, prompt))
        if self.reusable(source, prompt) >= len(slot.tokens) + _WORTH_COPYING:
            self.context.copy(source.sequence, slot.sequence)
            slot.tokens, slot.checkpoint = list(source.tokens), source.checkpoint
            self.rewind(slot, prompt)

    def reusable(self, slot: Slot, prompt: list[int]) -> int:
        """How many of the prompt's tokens the slot can supply. The last is computed for its logits."""
        common = min(_common_length(slot.tokens, prompt), len(prompt) - 1)
        if common == len(slot.tokens) or self._remembers(slot, common):
            return common
        return slot.checkpoint[0] if slot.checkpoint and slot.checkpoint[0] <= common else 0

    def _remembers(self, slot: Slot, length: int) -> bool:
        """Whether it still has all that the token after that many has to see."""
        first_needed = max(0, length - self._weights.window) if self._weights.window else 0
        return (
            not self._weights.is_recurrent and self.context.earliest_position(slot.sequence) <= first_needed
        )

    def mark(self, slot: Slot) -> None:
        slot.checkpoint = (len(slot.tokens), self.context.save(slot.sequence, partial=True))

    def move(self, slot: Slot, place: int) -> None:
        """Change places with the slot that is there."""
        other = self.slots[place]
        states = [(each, self.context.save(each.sequence)) for each in (slot, other) if each.tokens]
        slot.sequence, other.sequence = other.sequence, slot.sequence
        for each in (slot, other):
            self.slots[each.sequence] = each
            self.context.forget(each.sequence)
        for each, state in states:
            if not self.context.restore(each.sequence, state):
                self._empty(each)

    def grow(self, tokens: int) -> None:
        """Make sequences that long. Short of memory, give up slots, and at last lower the limit."""
        old = self.context
        cells = cells_for(tokens, self.limit)
        width = max(1, min(old.width, self._room.width_for(cells)))
        with ExitStack() as files:
            states = {slot: self._set_aside(slot, files) for slot in self.slots if slot.tokens}
            old.free()
            try:
                self.context = self._open(width, cells)
            except ModelUnavailableError:
                self.context, self.limit = self._open(old.width, old.cells), old.cells
            del self.slots[self.context.width :]
            # A saved state fits only a context of the same width and the same encoding of positions.
            fits = self.context.width == old.width and not old.cells <= self._weights.short_context < cells
            for slot in self.slots:
                file = states.get(slot)
                if not (fits and file and self.context.restore(slot.sequence, bytearray(file.read()))):
                    self._empty(slot)

    def _set_aside(self, slot: Slot, files: ExitStack) -> IO[bytes] | None:
        """On disk, so that the old caches and the new are never in memory together."""
        with suppress(OSError):  # on a full disk the cache is computed again instead
            file = files.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
            state = self.context.save(slot.sequence)
            if file.write(state) == len(state):
                file.seek(0)
                return file
        return None

    def _open(self, width: int, cells: int) -> Context:
        while width:
            try:
                return Context(self._weights, width, cells)
            except NoRoomError:
                width //= 2
        raise ModelUnavailableError(f"there is no memory for a context of {cells} tokens; use a smaller file")

    def _empty(self, slot: Slot) -> None:
        self.context.forget(slot.sequence)
        slot.tokens, slot.checkpoint = [], None


def _common_length(first: list[int], second: list[int]) -> int:
    """By bisection, since comparing slices is far quicker than a loop."""
    lengths = range(1, min(len(first), len(second)) + 1)
    return bisect_left(lengths, True, key=lambda length: first[:length] != second[:length])
