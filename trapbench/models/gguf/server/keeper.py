"""The child process that holds a llama-server, since no flag ties that program to its parent's life."""

import ctypes
import re
import signal
import subprocess
import sys
from functools import partial

from trapbench.core.errors import ModelUnavailableError
from trapbench.core.processes.child import how_it_ended
from trapbench.core.processes.parent import Parent, serve

_OFFLOADED = re.compile(r"offloaded (\d+)/(\d+) layers to GPU")
_WEIGHTS_ON_GPU = re.compile(r" (?!CPU|AMX)([A-Za-z]+\d*)(?:_Mapped)? model buffer size = +([\d.]+) MiB")
_TROUBLE = re.compile(r"\berror\b|\bfailed\b|out of memory", re.IGNORECASE)
_SET_PARENT_DEATH_SIGNAL = 1


def _start(command: list[str], environment: dict[str, str]) -> subprocess.Popen[str]:
    tie = None
    if sys.platform == "linux":  # there the server ends even if this process is killed
        tie = partial(ctypes.CDLL(None).prctl, _SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    try:
        return subprocess.Popen(
            command,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            preexec_fn=tie,  # noqa: PLW1509 - it makes one system call, and takes no lock
        )
    except OSError as error:
        raise ModelUnavailableError(f"llama-server cannot be started ({error.strerror})") from None


def _end(server: subprocess.Popen[str]) -> None:
    server.kill()
    server.wait()


def _keep(parent: Parent) -> None:
    command, environment, log = parent.inbox.get()
    with parent.staying:
        server = _start(command, environment)
        parent.last_deed = partial(_end, server)
    try:
        trouble = _relay(server, parent)
        raise ModelUnavailableError(f"llama-server {how_it_ended(server.wait())}{trouble}; its log is {log}")
    finally:
        _end(server)


def _relay(server: subprocess.Popen[str], parent: Parent) -> str:
    """Passes its output on to the log, and its offload to the parent. Returns its first complaint."""
    trouble, mebibytes = "", {}
    for line in server.stdout or ():
        if "api_key" not in line:  # it shows the key's end
            sys.stderr.write(line)
        if layers := _OFFLOADED.search(line):
            parent.send({"gpu_layers": int(layers[1]), "layers": int(layers[2])})
        if weights := _WEIGHTS_ON_GPU.search(line):
            mebibytes[weights[1]] = float(weights[2])
            parent.send({"gpu_bytes": round(sum(mebibytes.values()) * 2**20)})
        if "listening on" in line:
            trouble = ""
        elif not trouble and (sign := _TROUBLE.search(line)):
            trouble = f' after "{line[sign.start() :].strip()[:160]}"'
    return trouble


if __name__ == "__main__":
    serve(_keep)
