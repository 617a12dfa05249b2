"""What a token costs on this processor, when a prompt is read and when replies are written.

It calls llama.cpp directly, changes one setting at a time, and takes the quickest of several steps.
"""

import argparse
import ctypes
import os
import time
from pathlib import Path

import llama_cpp as llama
import psutil
from local_weights import SHAPES, random_model

USUAL = {"threads": psutil.cpu_count(logical=False), "batch": 128, "flash": False, "repack": True}
CHANGES = [{}, {"batch": 32}, {"batch": 512}, {"threads": 1}, {"flash": True}, {"repack": False}]
WIDTHS = (1, 4, 5, 8)
STEPS = 12
silence = llama.llama_log_callback(lambda *_: None)


def timed_step(context, batch, entries):
    """Each entry is a sequence, a position and whether its logits are wanted."""
    batch.n_tokens = len(entries)
    for row, (sequence, position, wanted) in enumerate(entries):
        batch.token[row], batch.pos[row], batch.logits[row] = 35, position, wanted
        batch.n_seq_id[row], batch.seq_id[row][0] = 1, sequence
    started = time.perf_counter()
    assert llama.llama_decode(context, batch) == 0
    return time.perf_counter() - started


def profile(path, depth, threads, batch, flash, repack):
    """Milliseconds for a token: in a prompt of `depth` tokens, and after it at each width."""
    loading = llama.llama_model_default_params()
    loading.use_extra_bufts, loading.load_mode = repack, llama.LLAMA_LOAD_MODE_NONE
    model = llama.llama_model_load_from_file(os.fsencode(path), loading)
    options = llama.llama_context_default_params()
    options.n_seq_max, options.n_ctx = max(WIDTHS), max(WIDTHS) * (depth + 256)
    options.n_batch = options.n_ubatch = batch
    options.n_threads = options.n_threads_batch = threads
    options.flash_attn_type = int(flash)
    context, tokens = llama.llama_init_from_model(model, options), llama.llama_batch_init(batch, 0, 1)
    memory = llama.llama_get_memory(context)
    prompt = [(0, position, False) for position in range(depth)]
    costs = [
        sum(timed_step(context, tokens, prompt[at : at + batch]) for at in range(0, depth, batch)) / depth
    ]
    for sequence in range(1, max(WIDTHS)):
        llama.llama_memory_seq_cp(memory, 0, sequence, -1, -1)
    for width in WIDTHS:
        steps = ([(sequence, depth + step, True) for sequence in range(width)] for step in range(STEPS))
        costs.append(min(timed_step(context, tokens, entries) for entries in steps) / width)
        llama.llama_memory_seq_rm(memory, -1, depth, -1)
    llama.llama_batch_free(tokens)
    llama.llama_free(context)
    llama.llama_model_free(model)
    return [1000 * seconds for seconds in costs]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--model", default="1B", help="1B or 135M for random weights of that shape, or a file"
    )
    parser.add_argument("--depth", type=int, default=1000, help="tokens before the reply")
    options = parser.parse_args()
    path = random_model(options.model) if options.model in SHAPES else Path(options.model)
    llama.llama_log_set(silence, ctypes.c_void_p())
    llama.llama_backend_init()
    print(f"{'ms a token':20}{'prompt':>8}" + "".join(f"{f'{width} at once':>11}" for width in WIDTHS))
    for change in CHANGES:
        reading, *writing = profile(path, options.depth, **USUAL | change)
        label = ", ".join(f"{name}={value}" for name, value in change.items()) or "as trapbench runs"
        print(f"{label:20}{reading:8.1f}" + "".join(f"{cost:11.1f}" for cost in writing), flush=True)


if __name__ == "__main__":
    main()
