"""The llama-server on this machine: where it is, and what it says of itself."""

import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from trapbench.models.gguf.environment import servers_environment

_ANSWER_SECONDS = 60
"""A GPU build may compile its kernels when it first starts."""
_GPU = re.compile(r"^\s+[A-Za-z]+\d+: (.+) \([1-9]\d* MiB", re.MULTILINE)
"""A line of --list-devices. A library such as BLAS is listed too, with no memory."""


@dataclass(frozen=True, slots=True)
class Program:
    command: tuple[str, ...]
    version: str | None
    flags: frozenset[str]
    """Those in its help. They change from version to version."""
    gpus: tuple[str, ...]


def install_line() -> str:
    if sys.platform == "win32":
        return "winget install llama.cpp"
    if sys.platform == "darwin" or shutil.which("brew"):
        return "brew install llama.cpp"
    return "curl -fsSL https://llama.app/install.sh | sh"


def find_program() -> Program | None:
    """Newer installs have one program, `llama`. Other makers' programs have that name too."""
    for name, *words in (("llama-server",), ("llama", "serve")):
        # Windows looks in the current folder first, which may be a run from someone else.
        if (path := shutil.which(name)) and Path(path).is_absolute():
            program = _examine((path, *words), Path(path).stat().st_mtime_ns)
            if not words or "--ctx-size" in program.flags:
                return program
    return None


@cache
def _examine(command: tuple[str, ...], _changed: int) -> Program:
    version = re.search(r"^version: *([\w. (),-]{1,60})", _output(*command, "--version"), re.MULTILINE)
    flags = frozenset(re.findall(r"--[\w-]+", _output(*command, "--help")))
    gpus = _GPU.findall(_output(*command, "--list-devices"))
    return Program(command, version[1].strip() if version else None, flags, tuple(gpus))


def _output(*command: str) -> str:
    with suppress(OSError, subprocess.TimeoutExpired):
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=servers_environment(),
            timeout=_ANSWER_SECONDS,
            encoding="utf-8",
            errors="replace",
            check=False,
        ).stdout
    return ""
