"""What a token costs on this processor, when a prompt is read and when replies are written.

It calls llama.cpp directly and changes one setting at a time. The settings take turns step by step, since
a machine's speed drifts, and the median step counts.
"""

import argparse
import ctypes
import os
import statistics
import time
from functools import cache
from itertools import product
from pathlib import Path

import llama_cpp as llama
import psutil
from local_weights import SHAPES, random_model

USUAL = {"threads": psutil.cpu_count(logical=False), "batch": 128, "flash": False, "repack": True}
CHANGES = [{}, {"batch": 32}, {"batch": 256}, {"threads": 1}, {"flash": True}, {"repack": False}]
WIDTHS = (1, 4, 5, 8)
ROUNDS, STEPS_IN_A_ROUND, STRETCH = 5, 3, 256
silence = llama.llama_log_callback(lambda *_: None)


class Contender:
    def __init__(self, path, depth, threads, batch, flash, repack):
        options = llama.llama_context_default_params()
        options.n_seq_max, options.n_ctx = max(WIDTHS), max(WIDTHS) * (depth + 256)
        options.n_batch, options.n_ubatch = STRETCH, batch
        options.n_threads = options.n_threads_batch = threads
        options.flash_attn_type = int(flash)
        self.context = llama.llama_init_from_model(loaded(path, repack), options)
        self.memory = llama.llama_get_memory(self.context)
        self.batch = llama.llama_batch_init(STRETCH, 0, 1)

    def milliseconds(self, places, wants_logits):
        """For each token. A place is a sequence and a position."""
        batch = self.batch
        batch.n_tokens = len(places)
        for row, (sequence, position) in enumerate(places):
            batch.token[row], batch.pos[row], batch.logits[row] = 35, position, wants_logits
            batch.n_seq_id[row], batch.seq_id[row][0] = 1, sequence
        started = time.perf_counter()
        assert llama.llama_decode(self.context, batch) == 0
        return 1000 * (time.perf_counter() - started) / len(places)


@cache
def loaded(path, repack):
    options = llama.llama_model_default_params()
    options.use_extra_bufts, options.load_mode = repack, llama.LLAMA_LOAD_MODE_NONE
    return llama.llama_model_load_from_file(os.fsencode(path), options)


def profile(contenders, depth):
    """For each contender, the cost in a further stretch of the prompt, and at each width."""
    for each in contenders:
        for at in range(0, depth, STRETCH):
            each.milliseconds([(0, position) for position in range(at, min(depth, at + STRETCH))], False)
        for sequence in range(1, max(WIDTHS)):
            llama.llama_memory_seq_cp(each.memory, 0, sequence, -1, -1)
    steps = [[(0, depth + at) for at in range(STRETCH)]]
    steps += [[(sequence, depth) for sequence in range(width)] for width in WIDTHS]
    costs = [[[] for _ in steps] for _ in contenders]
    for _, (row, each), column in product(range(ROUNDS), enumerate(contenders), range(len(steps))):
        for _ in range(STEPS_IN_A_ROUND if column else 1):
            costs[row][column].append(each.milliseconds(steps[column], wants_logits=bool(column)))
            llama.llama_memory_seq_rm(each.memory, -1, depth, -1)
    return [list(map(statistics.median, row)) for row in costs]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--model", default="1B", help="1B or 135M for random weights of that shape, or a file"
    )
    parser.add_argument("--depth", type=int, default=512, help="tokens before the reply")
    options = parser.parse_args()
    path = random_model(options.model) if options.model in SHAPES else Path(options.model)
    llama.llama_log_set(silence, ctypes.c_void_p())
    llama.llama_backend_init()
    print(f"{'ms a token':20}{'prompt':>8}" + "".join(f"{f'{width} at once':>11}" for width in WIDTHS))
    contenders = [Contender(path, options.depth, **USUAL | change) for change in CHANGES]
    for change, (reading, *writing) in zip(CHANGES, profile(contenders, options.depth), strict=True):
        label = ", ".join(f"{name}={value}" for name, value in change.items()) or "as trapbench runs"
        print(f"{label:20}{reading:8.1f}" + "".join(f"{cost:11.1f}" for cost in writing), flush=True)


if __name__ == "__main__":
    main()
