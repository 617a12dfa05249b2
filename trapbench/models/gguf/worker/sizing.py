"""Chooses how many sequences run together and how long each may get."""

from dataclasses import dataclass

from trapbench.core.errors import ModelUnavailableError
from trapbench.models.gguf.messages import Setup
from trapbench.models.gguf.worker.context import Context, Entry, NoRoomError
from trapbench.models.gguf.worker.weights import Weights

CELL_STEP = 256
"""llama.cpp rounds a sequence's cache up to a multiple of this."""
_WIDEST_ON_CPU, _WIDEST_ON_GPU = 16, 64
"""A wider batch is no faster, and makes each conversation wait longer."""
_WORKING_MEMORY = 300 * 2**20
_SHARE_OF_FREE_MEMORY = 0.8


@dataclass(frozen=True, slots=True)
class Room:
    """The memory that caches may take, and what they cost; in bytes."""

    free: int
    for_token: int
    for_sequence: int

    def width_for(self, cells: int) -> int:
        return self.free // max(1, self.for_sequence + cells * self.for_token)

    def longest(self, wanted: int) -> int:
        """The most tokens that one sequence can have when it is alone."""
        fitting = (self.free - self.for_sequence) // self.for_token if self.for_token else wanted
        return min(wanted, max(CELL_STEP, fitting - fitting % CELL_STEP))


def measure_room(weights: Weights) -> Room:
    """Two tokens are computed and their caches weighed, which holds for every architecture."""
    try:
        probe = Context(weights, 1, CELL_STEP)
    except NoRoomError:
        raise ModelUnavailableError("there is not enough memory for this model; use a smaller file") from None
    sizes = []
    for position in range(2):
        probe.decode([Entry(0, position, token=0, wants_logits=False)], threads=1)
        sizes.append((probe.state_size(0), probe.state_size(0, partial=True)))
    probe.free()
    (first, first_partial), (second, second_partial) = sizes
    for_token, in_window = second - first, second_partial - first_partial if weights.window else 0
    state = first - for_token + in_window * (weights.window + CELL_STEP)
    free = int(weights.free_memory() * _SHARE_OF_FREE_MEMORY) - _WORKING_MEMORY
    # A window or a recurrent state is held twice: as it is, and at the point to which a sequence may go back.
    return Room(free, for_token - in_window, for_sequence=2 * state)


def choose_width(setup: Setup, weights: Weights, room: Room, usual_cells: int) -> int:
    widest = _WIDEST_ON_GPU if weights.on_gpu else _WIDEST_ON_CPU
    return max(1, min(setup.conversations, widest, room.width_for(usual_cells)))


def cells_for(tokens: int, limit: int) -> int:
    """With a margin, so that a growing conversation is not moved at every turn."""
    wanted = min(limit, tokens + max(tokens // 3, 2 * CELL_STEP))
    return wanted + -wanted % CELL_STEP
