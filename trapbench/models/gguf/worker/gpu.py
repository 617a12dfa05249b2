"""Asks ggml how much memory the GPUs have free. The bindings do not wrap these functions."""

import ctypes

from llama_cpp._ctypes_extensions import load_shared_library
from llama_cpp._ggml import libggml, libggml_base_path

_GPU_KINDS = (1, 2)
"""With memory of its own, and integrated. llama.cpp takes the second only if there is none of the first."""


def free_gpu_memory() -> int:
    """In bytes; 0 if there is no GPU."""
    base = load_shared_library("ggml-base", libggml_base_path)
    libggml.ggml_backend_dev_get.restype = ctypes.c_void_p
    free_by_kind = dict.fromkeys(_GPU_KINDS, 0)
    for number in range(libggml.ggml_backend_dev_count()):
        device = ctypes.c_void_p(libggml.ggml_backend_dev_get(ctypes.c_size_t(number)))
        if (kind := base.ggml_backend_dev_type(device)) in _GPU_KINDS:
            free, total = ctypes.c_size_t(), ctypes.c_size_t()
            base.ggml_backend_dev_memory(device, ctypes.byref(free), ctypes.byref(total))
            free_by_kind[kind] += free.value
    return next(filter(None, free_by_kind.values()), 0)
