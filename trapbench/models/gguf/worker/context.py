"""One llama.cpp context: several sequences, each with a cache of its own."""

import ctypes
from collections.abc import Sequence
from typing import NamedTuple

import llama_cpp as llama

from trapbench.core.errors import ModelUnavailableError
from trapbench.models.gguf.worker.weights import Weights

_ATTENTION_BYTES = 96 * 2**20
"""Without flash attention, every score of a batch is held at once."""
_GPU_BATCH, _CPU_BATCH, _LEAST_BATCH = 512, 128, 16


class Entry(NamedTuple):
    sequence: int
    position: int
    token: int
    wants_logits: bool


class NoRoomError(Exception):
    """The memory for a context could not be had."""


class Context:
    def __init__(self, weights: Weights, width: int, cells: int) -> None:
        """`width` sequences of `cells` tokens each."""
        self.width, self.cells = width, cells
        self.batch_size = max(width, _batch_size(weights, cells))
        options = llama.llama_context_default_params()
        options.n_ctx = width * cells
        options.n_seq_max = options.n_outputs_max = width
        options.n_batch = options.n_ubatch = self.batch_size
        options.kv_unified = False
        options.swa_full = False
        if not weights.on_gpu:
            # On a CPU, decoding with flash attention is about a third slower.
            options.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_DISABLED
        pointer = llama.llama_init_from_model(weights.pointer, options)
        if not pointer:
            raise NoRoomError
        self.pointer = pointer
        memory = llama.llama_get_memory(pointer)
        if not memory:
            raise ModelUnavailableError("this model does not generate text; use an instruct or chat model")
        self._memory = memory
        self._batch = llama.llama_batch_init(self.batch_size, 0, 1)

    def free(self) -> None:
        llama.llama_batch_free(self._batch)
        llama.llama_free(self.pointer)

    def decode(self, entries: Sequence[Entry], threads: int) -> None:
        assert len(entries) <= self.batch_size, "llama.cpp aborts the process on an oversized batch"
        batch = self._batch
        batch.n_tokens = len(entries)
        for row, (sequence, position, token, wants_logits) in enumerate(entries):
            batch.token[row], batch.pos[row], batch.logits[row] = token, position, wants_logits
            batch.n_seq_id[row], batch.seq_id[row][0] = 1, sequence
        llama.llama_set_n_threads(self.pointer, threads, threads)
        if status := llama.llama_decode(self.pointer, batch):
            raise ModelUnavailableError(f"llama.cpp failed to compute (status {status}); see the model's log")

    def forget(self, sequence: int, start: int = 0) -> bool:
        """Drop a sequence from a position on. A recurrent state cannot go back, but can always be emptied."""
        return bool(llama.llama_memory_seq_rm(self._memory, sequence, start, -1))

    def earliest_position(self, sequence: int) -> int:
        return int(llama.llama_memory_seq_pos_min(self._memory, sequence))

    def copy(self, source: int, target: int) -> None:
        """Takes effect at the next `decode`, so neither sequence may be saved before that."""
        self.forget(target)
        llama.llama_memory_seq_cp(self._memory, source, target, -1, -1)

    def state_size(self, sequence: int, partial: bool = False) -> int:
        return int(llama.llama_state_seq_get_size_ext(self.pointer, sequence, _flags(partial)))

    def save(self, sequence: int, partial: bool = False) -> bytearray:
        """With `partial`, only the sliding window and the recurrent state."""
        state = bytearray(self.state_size(sequence, partial))
        llama.llama_state_seq_get_data_ext(
            self.pointer, _as_array(state), len(state), sequence, _flags(partial)
        )
        return state

    def restore(self, sequence: int, state: bytearray, partial: bool = False) -> bool:
        return bool(
            llama.llama_state_seq_set_data_ext(
                self.pointer, _as_array(state), len(state), sequence, _flags(partial)
            )
        )


def _batch_size(weights: Weights, cells: int) -> int:
    if weights.on_gpu:
        return min(_GPU_BATCH, cells)
    fitting = _ATTENTION_BYTES // (cells * weights.heads * ctypes.sizeof(ctypes.c_float))
    return max(_LEAST_BATCH, min(_CPU_BATCH, fitting - fitting % _LEAST_BATCH))


def _flags(partial: bool) -> int:
    return llama.LLAMA_STATE_SEQ_FLAGS_PARTIAL_ONLY if partial else 0


def _as_array(state: bytearray) -> ctypes.Array[ctypes.c_uint8]:
    return (ctypes.c_uint8 * len(state)).from_buffer(state)
