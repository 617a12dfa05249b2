"""Loads a model's weights."""

import ctypes
import os
import sys
from pathlib import Path
from typing import Any

import llama_cpp as llama

from trapbench.core.errors import ModelUnavailableError
from trapbench.core.records import Engine
from trapbench.models.gguf.finder import parts_of
from trapbench.models.gguf.messages import Loaded, Prepared
from trapbench.models.gguf.server.program import install_line
from trapbench.models.gguf.worker.gpu import free_gpu_memory
from trapbench.models.gguf.worker.machine import free_memory

_DEBUG_LEVEL, _ERROR_LEVEL = 1, 4
_GPU_MARGIN = 3 * 2**29
"""For the caches and the computing."""
_USUAL_HEADS = 32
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
    def __init__(self, prepared: Prepared, gpu_layers: int | None = None) -> None:
        """With no `gpu_layers`, the GPU takes all or none. Fitting a part is llama-server's work."""
        llama.llama_log_set(_log_callback, ctypes.c_void_p())
        llama.llama_backend_init()
        layers = prepared.setting("block_count") + 1
        size, room = sum(part.stat().st_size for part in parts_of(prepared.path)), free_gpu_memory()
        remark = ""
        if gpu_layers is None:
            gpu_layers = layers if size + _GPU_MARGIN <= room else 0
            if room and not gpu_layers:
                remark = (
                    "it is too large for the GPU, so it runs on the CPU; llama-server would put a part "
                    f"there, and is installed with: {install_line()}"
                )
        self._gpu_layers = min(gpu_layers, layers) if room else 0
        self.on_gpu = self._gpu_layers == layers
        """Wholly. Otherwise the CPU sets the pace."""
        self.pointer = _load(prepared.path, self._gpu_layers, fits=size < 0.8 * free_memory())
        engine = Engine(
            name="llama-cpp-python", version=llama.__version__, gpu_layers=self._gpu_layers, layers=layers
        )
        self.loaded = Loaded(engine, remark)
        self.trained_context: int = llama.llama_model_n_ctx_train(self.pointer)
        self.window: int = llama.llama_model_n_swa(self.pointer)
        """How far back the sliding-window layers see; 0 if there are none."""
        self.is_recurrent = llama.llama_model_is_recurrent(self.pointer) or llama.llama_model_is_hybrid(
            self.pointer
        )
        self.forgets = bool(self.window or self.is_recurrent)
        self.heads = prepared.setting("attention.head_count") or _USUAL_HEADS
        self.short_context = prepared.setting("rope.scaling.original_context_length")
        """Some models encode positions differently in a context longer than this."""

    def free_memory(self) -> int:
        """Where the caches go."""
        return free_gpu_memory() if self.on_gpu else free_memory()


def _load(path: Path, gpu_layers: int, fits: bool) -> llama.llama_model_p:
    options = llama.llama_model_default_params()
    options.n_gpu_layers = gpu_layers
    # Weights are copied into a faster layout, and a mapped file would stay in memory too.
    options.load_mode = llama.LLAMA_LOAD_MODE_NONE if fits else llama.LLAMA_LOAD_MODE_MMAP
    options.use_extra_bufts = fits and not _has_amx()
    if pointer := llama.llama_model_load_from_file(os.fsencode(path), options):
        return llama.llama_model_p(pointer)
    cause = _errors[0].rpartition("error loading model: ")[2] if _errors else "no reason given"
    remedy = "lower gpu_layers, or use another file" if gpu_layers else "use another file"
    raise ModelUnavailableError(f"llama.cpp cannot load {path} ({cause[:200]}); {remedy}")
