"""A child process as trapbench sees it. Native code and downloads run there, so that they can be killed."""

import asyncio
import contextlib
import os
import pickle
import re
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Self

import trapbench
from trapbench.core.errors import ModelUnavailableError
from trapbench.core.processes.pipe import LENGTH, Unavailable, framed

# With -P the current folder is not searched. Our own folder is added for a checkout that is not installed.
_START = "import runpy, sys; sys.path.append(sys.argv[1]); runpy.run_module(sys.argv[2], run_name='__main__')"
_NEEDED_VARIABLE = re.compile(
    r"PATH|HOME|LANG|TZ|TMPDIR|TE?MP|SYSTEMROOT|SYSTEMDRIVE|WINDIR|USERPROFILE|(LOCAL)?APPDATA|PROGRAM(DATA|FILES)"
    r"|(PYTHON|LC_|LD_|DYLD_|XDG_|CONDA_|GGML_|LLAMA_CPP_|G?OMP_|KMP_|CUDA_|NVIDIA_|HIP_|ROC[MR]_|HSA_|VK_|ONEAPI_"
    r"|SYCL_|ZES?_|MKL|OCL_)\w*"
)
_SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL")


def environment_without_keys() -> dict[str, str]:
    """A key's variable can have any name, so only what Python and the GPU drivers need is passed on."""
    return {
        name: value
        for name, value in os.environ.items()
        if _NEEDED_VARIABLE.fullmatch(name) and not _SECRET_VARIABLE.search(name)
    }


class Child:
    def __init__(self, process: asyncio.subprocess.Process, role: str, log: Path) -> None:
        assert process.stdin
        assert process.stdout
        self._process = process
        self._input = process.stdin
        self._output = process.stdout
        self._role = role
        self._log = log

    @classmethod
    async def start(cls, module: str, role: str, log: Path, environment: Mapping[str, str]) -> Self:
        """Run a module that calls `parent.serve`. Whatever it prints is appended to the log."""
        search_path = environment.get("PYTHONPATH", "").split(os.pathsep)
        absolute = os.pathsep.join(folder for folder in search_path if Path(folder).is_absolute())
        command = [
            sys.executable,
            "-P",
            "-X",
            "utf8",
            "-c",
            _START,
            Path(trapbench.__file__).parents[1],
            module,
        ]
        try:
            log.parent.mkdir(parents=True, exist_ok=True)
            with log.open("ab") as log_file:
                process = await asyncio.create_subprocess_exec(
                    *map(str, command),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log_file,
                    env={**environment, "PYTHONPATH": absolute},
                    # Out of the terminal's reach: what Ctrl-C means is for trapbench to decide.
                    process_group=0,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
        except OSError as error:
            raise ModelUnavailableError(f"{role} cannot be started: {error}") from None
        return cls(process, role, log)

    def send(self, message: object) -> None:
        if not self._input.is_closing():
            self._input.write(framed(message))

    async def receive(self) -> object:
        """The next message. Raises ModelUnavailableError when the child gives up or dies."""
        try:
            (length,) = LENGTH.unpack(await self._output.readexactly(LENGTH.size))
            message = pickle.loads(await self._output.readexactly(length))
        except asyncio.IncompleteReadError:
            ending = how_it_ended(await self._process.wait())
            raise ModelUnavailableError(f"{self._role} {ending}; its log is {self._log}") from None
        if isinstance(message, Unavailable):
            raise ModelUnavailableError(message.reason)
        return message

    async def stop(self, grace: float = 0) -> None:
        """With `grace`, the child has that many seconds to end by itself."""
        self._input.close()
        try:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._process.wait(), grace)
        finally:
            with contextlib.suppress(ProcessLookupError):
                self._process.kill()
        await self._output.read()  # the process counts as ended only once its pipes are drained
        await self._process.wait()


def how_it_ended(status: int) -> str:
    if status >= 0:
        return f"crashed (exit status {status})"
    if -status == getattr(signal, "SIGKILL", None):
        return "was killed, perhaps for lack of memory"
    return f"crashed ({signal.strsignal(-status)})"
