"""Loads a model's weights."""

import ctypes
import os
import sys
from collections.abc import Iterator
from typing import Any

import llama_cpp as llama

from trapbench.core.errors import ModelUnavailableError
from trapbench.models.gguf.finder import parts_of
from trapbench.models.gguf.messages import Prepared
from trapbench.models.gguf.worker.machine import free_memory

_DEBUG_LEVEL, _ERROR_LEVEL = 1, 4
_errors: list[str] = []


def _write_log(level: int, text: bytes, _user_data: Any) -> None:
    line = text.decode("utf-8", errors="replace")
    if level == _ERROR_LEVEL:
        _errors.append(line.strip())
    if level != _DEBUG_LEVEL:
        sys.stderr.write(line)


_log_callback = llama.llama_log_callback(_write_log)


def _has_amx() -> bool:
    """llama.cpp's kernels for Intel's AMX crash when GCC 12 has built them. They need copied weights."""
    return b"AMX_INT8 = 1" in llama.llama_print_system_info()


class Weights:
    def __init__(self, prepared: Prepared) -> None:
        llama.llama_log_set(_log_callback, ctypes.c_void_p())
        llama.llama_backend_init()
        self._metadata = prepared.metadata
        self.on_gpu = False
        self.pointer = self._load(prepared)
        self.trained_context: int = llama.llama_model_n_ctx_train(self.pointer)
        self.window: int = llama.llama_model_n_swa(self.pointer)
        """How far back the sliding-window layers see; 0 if there are none."""
        self.is_recurrent = llama.llama_model_is_recurrent(self.pointer) or llama.llama_model_is_hybrid(
            self.pointer
        )
        self.heads = max(1, self._setting("attention.head_count", 32))
        self.short_context = self._setting("rope.scaling.original_context_length", 0)
        """Some models encode positions differently in a context longer than this."""

    def _setting(self, name: str, default: int) -> int:
        return int(self._metadata.get(f"{self._metadata.get('general.architecture')}.{name}", default))

    def _load(self, prepared: Prepared) -> llama.llama_model_p:
        fits = sum(part.stat().st_size for part in parts_of(prepared.path)) < 0.8 * free_memory()
        for layers in self._gpu_layers():
            options = llama.llama_model_default_params()
            options.n_gpu_layers = layers
            if not layers:
                # Weights are copied into a faster layout, and a mapped file would stay in memory too.
                options.load_mode = llama.LLAMA_LOAD_MODE_NONE if fits else llama.LLAMA_LOAD_MODE_MMAP
                options.use_extra_bufts = fits and not _has_amx()
            _errors.clear()
            if pointer := llama.llama_model_load_from_file(os.fsencode(prepared.path), options):
                self.on_gpu = layers > 0
                return llama.llama_model_p(pointer)
        cause = _errors[0].rpartition("error loading model: ")[2] if _errors else "no reason given"
        raise ModelUnavailableError(
            f"llama.cpp cannot load {prepared.path} ({cause[:200]}); use another file"
        )

    def _gpu_layers(self) -> Iterator[int]:
        """All layers, then fewer and fewer for a GPU that cannot hold them."""
        if llama.llama_supports_gpu_offload():
            layers = self._setting("block_count", 0) + 1
            yield from (layers * quarters // 4 for quarters in (4, 3, 2, 1))
        yield 0
