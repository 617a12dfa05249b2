"""One llama-server, from its start to its end."""

import asyncio
import secrets
import socket
from collections.abc import Awaitable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from trapbench.core.errors import ModelUnavailableError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.processes.child import Child, environment_without_keys
from trapbench.core.records import Engine
from trapbench.models.gguf.environment import servers_environment
from trapbench.models.gguf.server.program import Program
from trapbench.models.loose_json import Json
from trapbench.models.remote.connections import Connections
from trapbench.models.remote.endpoint import Endpoint

T = TypeVar("T")
_HOST = "127.0.0.1"
_SECONDS_BETWEEN_LOOKS = 0.1
_ENDING_SECONDS = 30
_TRACE_LEVEL = 4
"""The lowest at which the log tells the offload."""
_WHERE_KNOWN = ("--no-webui", "--no-slots", "--offline", "--no-context-shift", "--jinja")


class Size(NamedTuple):
    slots: int
    context: int
    """Tokens in each slot."""


def arguments(program: Program, spec: ModelSpec, path: Path, size: Size) -> list[str]:
    """What is left unset, the server fits to the GPU. It would shrink a context that is not set."""
    needed = {
        "-m": path.absolute(),
        "-c": size.slots * size.context,
        "-np": size.slots,
        "-t": spec.threads,
        "-ngl": spec.gpu_layers,
        "-ctk": spec.cache_type,
        "-ctv": spec.cache_type,
        "--n-cpu-moe": spec.cpu_experts or None,
        # On a CPU, flash attention makes writing about a fifth slower. A quantised cache needs it.
        "-fa": "off" if "--fit" in program.flags and not (program.gpus or spec.cache_type) else None,
        "--verbosity": _TRACE_LEVEL if "--verbosity" in program.flags else None,
    }
    given = [word for flag, value in needed.items() if value is not None for word in (flag, str(value))]
    return [*given, *(flag for flag in _WHERE_KNOWN if flag in program.flags)]


class ServerProcess:
    def __init__(self, keeper: Child, address: ModelSpec, key: str, engine: Engine) -> None:
        self.address = address
        """As a plan would name it."""
        self.locate = partial(Endpoint.own, key=key)
        self.engine = engine
        self._keeper = keeper
        self._is_loaded = False
        self._connections = Connections(self.locate(address))
        self._life = asyncio.create_task(self._listen())

    @classmethod
    async def start(cls, program: Program, spec: ModelSpec, flags: list[str], log: Path) -> Self:
        with socket.create_server((_HOST, 0)) as probe:
            port = probe.getsockname()[1]
        key = secrets.token_urlsafe(24)
        command = [*program.command, "--host", _HOST, "--port", str(port), *flags]
        keeper = await Child.start(
            "trapbench.models.gguf.server.keeper", "llama-server's keeper", log, environment_without_keys()
        )
        keeper.send((command, servers_environment() | {"LLAMA_API_KEY": key}, log))
        engine = Engine(
            name="llama-server",
            version=program.version,
            gpu_layers=None if program.gpus else 0,
            cache_type=spec.cache_type,
            cpu_experts=spec.cpu_experts,
        )
        return cls(keeper, ModelSpec(model="server:local", base_url=f"http://{_HOST}:{port}/v1"), key, engine)

    async def until_loaded(self) -> None:
        while not self._is_loaded:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            self._is_loaded = await self.ask("/health") is not None

    async def ask(self, path: str, body: Json | None = None) -> Any:
        return await self.while_alive(self._connections.page(path, body))

    async def while_alive(self, work: Awaitable[T]) -> T:
        """Raises ModelUnavailableError as soon as the server has ended."""
        task = asyncio.ensure_future(work)
        try:
            await asyncio.wait([task, self._life], return_when=asyncio.FIRST_COMPLETED)
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)
        if self._life.done():
            raise ModelUnavailableError(
                "the model was closed" if self._life.cancelled() else self._life.result()
            )
        return task.result()

    async def stop(self) -> None:
        """Returns once its memory is free."""
        self._life.cancel()
        await asyncio.wait([self._life])
        await self._keeper.stop(_ENDING_SECONDS)
        await self._connections.close()

    async def _listen(self) -> str:
        """Returns why the server has ended."""
        try:
            while True:
                offload = await self._keeper.receive()
                assert isinstance(offload, dict)
                self.engine = self.engine.model_copy(update=offload)
        except ModelUnavailableError as error:
            return str(error)
