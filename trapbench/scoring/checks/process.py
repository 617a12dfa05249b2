"""Runs child.py within limits, and leaves no process or file behind."""

import asyncio
import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any

AT_ONCE = 4
CPU_SECONDS = 5
WALL_SECONDS = 30
"""For code that only waits. Far above CPU_SECONDS, so that a busy computer fails nobody."""
MEMORY_BYTES = 512 * 2**20
OUTPUT_BYTES = 2**20

_LOOK_EVERY_SECONDS = 0.02
_CHILD = Path(__file__).with_name("child.py")
_WORKERS = ThreadPoolExecutor(AT_ONCE, thread_name_prefix="code-check")

Result = dict[str, Any]


async def try_calls(statements: tuple[str, ...], function: str, calls: list[list[Any]]) -> list[Result]:
    """A result for each call that ended, and then the fault to give a call after those.

    Raises OSError when Python itself does not start, which is no fault of the code.
    """
    job = {"statements": statements, "function": function, "calls": calls}
    backstops = {"memory": 2 * MEMORY_BYTES, "seconds": 2 * CPU_SECONDS, "file": 64 * OUTPUT_BYTES}
    abandoned = threading.Event()
    try:
        return await asyncio.wrap_future(_WORKERS.submit(_run, job | backstops, abandoned))
    finally:
        abandoned.set()


def _run(job: dict[str, Any], abandoned: threading.Event) -> list[Result]:
    # Files, since a pipe would block on a full buffer or on a grandchild that keeps it open.
    with (
        tempfile.TemporaryDirectory(prefix="trapbench-", ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as results,
        tempfile.TemporaryFile() as printed,
    ):
        given.write(json.dumps(job).encode())
        given.seek(0)
        with subprocess.Popen(
            [sys.executable, "-I", "-S", "-B", "-X", "utf8", str(_CHILD)],
            stdin=given,
            stdout=results,
            stderr=printed,
            cwd=folder,
            # Python cannot start on Windows without this one.
            env={name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ},
            start_new_session=True,
        ) as child:
            broken = _Watch(child, (results, printed)).until_the_end(abandoned)
        results.seek(0)
        lines = results.read(OUTPUT_BYTES).splitlines()
    # The child writes its first line before it runs any of the model's code.
    if not lines:
        raise OSError("Python did not start")
    ended = _decoded(lines[1:])
    if broken:
        # A broken limit counts also where the last call ended before the next look.
        return [*ended[: len(job["calls"]) - 1], {"fault": broken}]
    return [*ended, {"fault": "the process ends before it returns"}]


def _decoded(lines: list[bytes]) -> list[Result]:
    results = []
    with contextlib.suppress(ValueError, RecursionError):
        for line in lines:
            results.append(json.loads(line))
    return [result for result in results if isinstance(result, dict)]


class _Watch:
    """Holds a process and all that it starts to the limits."""

    def __init__(self, child: subprocess.Popen[bytes], outputs: tuple[IO[bytes], ...]) -> None:
        import psutil

        self._child, self._outputs = child, outputs
        self._gone = contextlib.suppress(psutil.Error, OSError)
        self._deadline = time.monotonic() + WALL_SECONDS
        self._family: set[psutil.Process] = set()
        with self._gone:
            self._family.add(psutil.Process(child.pid))

    def until_the_end(self, abandoned: threading.Event) -> str | None:
        """The limit that it broke, if any."""
        try:
            while not (broken := self._broken_limit()) and self._child.poll() is None:
                if abandoned.wait(_LOOK_EVERY_SECONDS):
                    break
            return broken or self._broken_limit()
        finally:
            self._kill()

    def _broken_limit(self) -> str | None:
        memory, seconds = 0, 0.0
        for member in list(self._family):
            with self._gone:
                self._family.update(member.children())
                memory += member.memory_info().rss
                seconds += sum(member.cpu_times()[:2])
        if sum(os.fstat(output.fileno()).st_size for output in self._outputs) > OUTPUT_BYTES:
            return f"it writes over {OUTPUT_BYTES // 2**20} MB of output"
        if memory > MEMORY_BYTES:
            return f"it takes over {MEMORY_BYTES // 2**20} MB of memory"
        if seconds > CPU_SECONDS or time.monotonic() > self._deadline:
            return "it runs out of time"
        return None

    def _kill(self) -> None:
        if sys.platform != "win32":
            with self._gone:
                os.killpg(self._child.pid, signal.SIGKILL)
        for member in self._family:
            with self._gone:
                member.kill()
