"""What this machine has to spare: memory, and cores that nothing else is using."""

import math
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

_SECONDS_BETWEEN_LOOKS = 0.5
_CONTAINER = Path("/sys/fs/cgroup")
_DEVICES = Path("/sys/devices")


def free_memory() -> int:
    free = psutil.virtual_memory().available
    match _container_words("memory.max"), _container_words("memory.stat"):
        case [limit], ["anon", used, *_] if limit.isdigit():
            return min(free, int(limit) - int(used))
    return free


class Threads:
    """llama.cpp's threads wait for each other after every operation, so one that loses its core stalls all.

    We therefore take only the cores that other programs leave idle, and keep looking.
    """

    def __init__(self, fixed: int | None) -> None:
        self._is_fixed = fixed is not None
        self._cpus = _usable_cpus()
        self._most = fixed or _fast_cores(len(self._cpus))
        self._count = self._most
        self._last = self._look()

    def count(self) -> int:
        if not self._is_fixed and time.monotonic() - self._last[0] >= _SECONDS_BETWEEN_LOOKS:
            (then, others_then), (now, others_now) = self._last, (latest := self._look())
            self._last = latest
            self._count = threads_for(self._most, len(self._cpus), (others_now - others_then) / (now - then))
        return self._count

    def _look(self) -> tuple[float, float]:
        """The time, and a counter of the seconds that other programs have spent on our CPUs."""
        times = psutil.cpu_times(percpu=True)
        ours = [times[cpu] for cpu in self._cpus if cpu < len(times)]
        return time.monotonic(), sum(cpu.user + cpu.system for cpu in ours) - time.process_time()


def threads_for(most: int, cpus: int, taken_by_others: float) -> int:
    """On a machine that is wholly busy we still claim a share."""
    idle = math.floor(cpus - taken_by_others + 0.6)
    return max(1, most // 4, min(most, idle))


def _usable_cpus() -> list[int]:
    allowed = getattr(os, "sched_getaffinity", None)
    return sorted(allowed(0)) if allowed else list(range(os.cpu_count() or 1))


def _fast_cores(cpus: int) -> int:
    """A core's second thread and an efficiency core add little and hold the others up."""
    cores = min(cpus, psutil.cpu_count(logical=False) or cpus)
    if sys.platform == "darwin":
        asked = subprocess.run(
            ["/usr/sbin/sysctl", "-n", "hw.perflevel0.physicalcpu"], capture_output=True, check=False
        )
        cores = int(asked.stdout.strip() or cores)
    cores = min(cores, _performance_cores() or cores)
    match _container_words("cpu.max"):
        case [quota, period] if quota.isdigit():
            return max(1, min(cores, int(quota) // int(period)))
    return cores


def _performance_cores() -> int:
    """Of an Intel processor that has two kinds, on Linux; otherwise 0."""
    try:
        spans = [span.split("-") for span in (_DEVICES / "cpu_core" / "cpus").read_text("ascii").split(",")]
        cpus = [cpu for span in spans for cpu in range(int(span[0]), int(span[-1]) + 1)]
        siblings = (_DEVICES / f"system/cpu/cpu{cpu}/topology/thread_siblings_list" for cpu in cpus)
        return len({path.read_text("ascii") for path in siblings})
    except (OSError, ValueError):
        return 0


def _container_words(name: str) -> list[str]:
    try:
        return (_CONTAINER / name).read_text(encoding="ascii").split()
    except OSError:
        return []
