"""Samples of the courier on one local model: trapbench beside a plain loop and beside llama-server.

Each contender runs in a fresh process and is timed from its start, loading included. They run in turns of two
seconds while the others are suspended, since a machine's speed drifts. The server is tried with
several settings, since the best depend on the processor.
"""

import argparse
import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import tomllib
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from trapbench.core.folders import bundled_folder
from trapbench.core.model_spec import ModelSpec
from trapbench.models import open_model
from trapbench.models.protocol import ChatMessage, Request, Surroundings, Workload

SCENE = tomllib.loads((bundled_folder() / "scenes" / "courier.toml").read_text(encoding="utf-8"))
PROMPT = SCENE["prompts"]["free"]
TURNS = [turn["text"] for turn in SCENE["turns"]]
MEGABYTE = 1e6
SLICE_SECONDS = 2
SERVER_SETTINGS = ["-fa on", "-fa off", "-fa off -ub 128", "-fa on -kvu"]


async def converse(options, answer, sample):
    """Returns the tokens written, and the length of the whole conversation."""
    messages, written, length = [{"role": "system", "content": PROMPT}], 0, 0
    for turn in TURNS[: options.turns]:
        messages.append({"role": "user", "content": turn})
        text, prompt_tokens, reply_tokens = await answer(messages, sample)
        messages.append({"role": "assistant", "content": text})
        written, length = written + reply_tokens, prompt_tokens + reply_tokens
    return written, length


async def converse_together(options, answer):
    return await asyncio.gather(*(converse(options, answer, sample) for sample in range(options.samples)))


def from_completion(completion):
    usage = completion["usage"]
    return completion["choices"][0]["message"]["content"], usage["prompt_tokens"], usage["completion_tokens"]


def peer_context(options):
    return 512 + options.turns * (options.tokens + 128)


async def play_trapbench(options, engine):
    workload = Workload(options.samples, PROMPT + "".join(TURNS[: options.turns]), options.turns)
    model = open_model(
        ModelSpec(
            model=f"gguf:{options.model}", max_tokens=options.tokens, threads=options.threads, engine=engine
        ),
        Surroundings(workload),
    )

    async def answer(messages, sample):
        history = tuple(ChatMessage(message["role"], message["content"]) for message in messages[1:])
        request = Request(PROMPT, history, seed=sample * 100 + len(messages), conversation=str(sample))
        reply = await model.reply(request, lambda _delta: None)
        return reply.text, reply.making.usage.prompt_tokens, reply.making.usage.output_tokens

    try:
        return await converse_together(options, answer)
    finally:
        await model.close()


async def play_loop(options, _settings):
    from llama_cpp import Llama

    threads = options.threads
    model = Llama(
        options.model, n_ctx=peer_context(options), n_threads=threads, n_threads_batch=threads, verbose=False
    )

    async def answer(messages, sample):
        seed = sample * 100 + len(messages)
        return from_completion(
            model.create_chat_completion(messages, max_tokens=options.tokens, temperature=0.8, seed=seed)
        )

    return [await converse(options, answer, sample) for sample in range(options.samples)]


def start_server(options, settings):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["llama-server", "-m", options.model, "--port", port, "-np", options.samples]
    command += ["-t", options.threads]
    command += ["-c", options.samples * peer_context(options), *settings.split()]
    return subprocess.Popen(map(str, command), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), port


async def play_server(options, settings):
    server, port = start_server(options, settings)
    client = httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=None, trust_env=False)

    async def answer(messages, sample):
        body = {"max_tokens": options.tokens, "temperature": 0.8, "seed": sample * 100 + len(messages)}
        response = await client.post("/v1/chat/completions", json=body | {"messages": messages})
        return from_completion(response.raise_for_status().json())

    try:
        while server.poll() is None:
            with suppress(httpx.TransportError):
                if (await client.get("/health")).is_success:
                    break
            await asyncio.sleep(0.05)
        return await converse_together(options, answer)
    finally:
        await client.aclose()
        server.kill()
        server.wait()


CONTENDERS = {"trapbench": play_trapbench, "loop": play_loop, "llama-server": play_server}
OURS = "trapbench llama-cpp-python"


class Contender:
    """Runs only during its own slices of time."""

    def __init__(self, name, options):
        self.name, self.seconds, self.peak = name, 0, 0
        self._command = [sys.executable, __file__, *sys.argv[1:], "--model", options.model, f"--play={name}"]
        self._process = None

    @property
    def is_done(self):
        return self._process is not None and self._process.poll() is not None

    def tell_family(self, action):
        with suppress(psutil.Error):
            action(self._process)
            for child in self._process.children(recursive=True):
                with suppress(psutil.Error):
                    action(child)

    def run_a_slice(self):
        started = time.perf_counter()
        if self._process is None:
            self._process = psutil.Popen(self._command, stdout=subprocess.PIPE)
        self.tell_family(psutil.Process.resume)
        while not self.is_done and time.perf_counter() - started < SLICE_SECONDS:
            time.sleep(0.05)
        self.tell_family(psutil.Process.suspend)
        self.seconds += time.perf_counter() - started
        sizes = []
        self.tell_family(lambda each: sizes.append(each.memory_info().rss))
        self.peak = max(self.peak, sum(sizes))

    def end(self):
        if self._process and not self.is_done:
            self.tell_family(lambda each: [child.kill() for child in each.children()])
            self._process.kill()

    def result(self):
        if self._process.returncode:
            sys.exit(f"{self.name} failed with status {self._process.returncode}")
        written, lengths = zip(*json.loads(self._process.stdout.read()), strict=True)
        return {"seconds": self.seconds, "written": sum(written), "cached": sum(lengths), "peak": self.peak}


def measure(names, options):
    contenders = [Contender(name, options) for name in names]
    try:
        while running := [each for each in contenders if not each.is_done]:
            slowest = min(running, key=lambda each: each.seconds)
            if slowest.seconds > options.limit:
                sys.exit(
                    f"{slowest.name} took over {options.limit} s; is it built for this CPU? See also --limit"
                )
            slowest.run_a_slice()
    finally:
        for each in contenders:
            each.end()
    return {each.name: each.result() for each in contenders}


def cache_bytes_for_token(path):
    from trapbench.models.gguf.header import read_metadata

    metadata = read_metadata(path)
    names = ("block_count", "attention.head_count_kv", "attention.key_length")
    layers, heads, width = (metadata.get(f"{metadata['general.architecture']}.{name}", 0) for name in names)
    return layers * heads * width * 2 * 2  # keys and values, two bytes each


def report(results, path):
    ours = results[OURS]
    print(f"{'':30}{'seconds':>9}{'tokens':>8}{'peak MB':>9}  trapbench's speed, token for token")
    for name, run in results.items():
        ratio = (run["seconds"] / run["written"]) / (ours["seconds"] / ours["written"])
        print(
            f"{name:30}{run['seconds']:9.1f}{run['written']:8.0f}{run['peak'] / MEGABYTE:9.0f}  {ratio:.2f}x"
        )
    weights, caches = path.stat().st_size, ours["cached"] * cache_bytes_for_token(path)
    print(
        f"trapbench's memory: weights {weights / MEGABYTE:.0f} MB, caches in use {caches / MEGABYTE:.0f} MB, "
        f"and {(ours['peak'] - weights - caches) / MEGABYTE:.0f} MB more"
    )


def read_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--model", default="1B", help="1B or 135M for random weights of that shape, or a file"
    )
    parser.add_argument("--samples", type=int, default=5)
    parser.add_argument("--turns", type=int, default=len(TURNS))
    parser.add_argument("--tokens", type=int, default=96, help="in a reply")
    parser.add_argument("--limit", type=int, default=900, help="seconds for one contender")
    parser.add_argument("--threads", type=int, default=psutil.cpu_count(logical=False))
    parser.add_argument(
        "--peers",
        nargs="*",
        default=["loop", *(f"llama-server {each}" for each in SERVER_SETTINGS), "trapbench llama-server"],
        help='such as loop, "llama-server -fa off" or "trapbench llama-server"',
    )
    parser.add_argument("--play", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if any("llama-server" in peer for peer in options.peers) and not shutil.which("llama-server"):
        parser.error("llama-server is not on the PATH; put it there, or pass --peers loop")
    return options


def main():
    options = read_options()
    if options.play:
        contender, _, settings = options.play.partition(" ")
        print(json.dumps(asyncio.run(CONTENDERS[contender](options, settings))))
        return
    from local_weights import SHAPES, random_model

    path = random_model(options.model) if options.model in SHAPES else Path(options.model).resolve()
    options.model = os.fspath(path)
    report(measure([OURS, *options.peers], options), path)


if __name__ == "__main__":
    main()
