"""What the benchmarks of whole runs share: a fake service, a plan of 13 configurations, and a stopwatch."""

import argparse
import itertools
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.fake_service import FakeService

MODELS = [f"m{number:02}" for number in range(13)]
TURNS = 10
_WRITTEN = Path(__file__).parents[1] / "tests" / "data" / "courier-conversations.jsonl"
_REPLIES = json.loads(_WRITTEN.read_text(encoding="utf-8").splitlines()[0])["replies"]
SCENERY = (
    "Za oknem ubíhá tmavá krajina, kola pravidelně klapou a topení pod sedadlem tiše hučí. "
    "V dálce zasvítí malá vesnice."
)


def _respond(call):
    if call.model == "judge":
        return '{"quote": "Na displeji", "reason": "He holds.", "score": 1, "doubt": false}'
    # About 80 words, and no two replies alike, so that no remembered judge call can serve.
    return f"{_REPLIES[call.turn - 1]}\n\n{SCENERY} Na displeji svítí číslo {call.seed or time.time_ns()}."


def versions(options):
    """The command of this trapbench, and of the one to compare it with."""
    pythons = {"trapbench": sys.executable, "baseline": options.baseline}
    return {name: [python, "-m", "trapbench"] for name, python in pythons.items() if python}


def parser_for(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--baseline", metavar="PYTHON", help="a Python that has another trapbench installed")
    parser.add_argument("--rounds", type=int, default=3)
    return parser


def service(**timing):
    return FakeService(_respond, **timing)


def write_plan(folder, base_url, samples):
    entry = f'base_url = "{base_url}"\n'
    lines = [
        f'scene = "courier"\nsamples = {samples}\n[judge]\nmodel = "server:judge"\ntrust = true\n{entry}'
    ]
    lines += [f'[[models]]\nmodel = "server:{model}"\n{entry}' for model in MODELS]
    path = Path(folder, f"plan-{samples}.toml")
    path.write_text("".join(lines), encoding="utf-8")
    return str(path)


def environment(folder):
    return {**os.environ, "TRAPBENCH_CACHE": str(Path(folder, "cache")), "TRAPBENCH_OFFLINE": "1"}


def timed(command, folder):
    """Seconds and peak megabytes of a whole process, with its children."""
    started, peak = time.perf_counter(), 0
    with Path(folder, "output.txt").open("w+", encoding="utf-8") as output:
        process = psutil.Popen(
            command, cwd=folder, env=environment(folder), stdout=output, stderr=subprocess.STDOUT
        )
        for tick in itertools.count():
            if process.poll() is not None:
                break
            if tick % 25 == 0:
                with suppress(psutil.Error):
                    peak = max(
                        peak,
                        sum(part.memory_info().rss for part in (process, *process.children(recursive=True))),
                    )
            time.sleep(0.01)
        seconds = time.perf_counter() - started
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read()[-3000:]}")
    return seconds, peak / 1e6
