"""A GGUF model behind the streaming protocol: its file is fetched and read, and an engine plays it."""

import asyncio
import os
import re
from collections.abc import Callable
from pathlib import Path

from trapbench.core.errors import ModelUnavailableError
from trapbench.core.folders import cache_folder
from trapbench.core.model_spec import ModelSpec
from trapbench.core.processes.child import Child, environment_without_keys
from trapbench.core.records import Facts
from trapbench.models.gguf.bindings import BindingsEngine
from trapbench.models.gguf.choice import Installed
from trapbench.models.gguf.messages import Prepared
from trapbench.models.gguf.server.engine import ServerEngine
from trapbench.models.gguf.settings import RequestFields
from trapbench.models.protocol import Delta, Reply, Request, Surroundings


class GgufModel:
    # Set by `_prepare`.
    _prepared: Prepared
    _announcement: str

    def __init__(self, spec: ModelSpec, surroundings: Surroundings) -> None:
        self._spec = spec
        self._surroundings = surroundings
        self._engine: BindingsEngine | ServerEngine | None = None
        self._failure: str | None = None
        self._preparing = asyncio.Lock()

    async def describe(self) -> Facts:
        await self._prepare()
        thinking = self._prepared.thinking
        return Facts(
            reasons=bool(thinking and thinking.is_expected),
            calls_tools=not self._no_tools_because,
            sha256=self._prepared.sha256,
        )

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        engine = await self._prepare()
        if request.tools and (cause := self._no_tools_because):
            raise ModelUnavailableError(f"this model cannot call tools: {cause}")
        if self._announcement:
            self._surroundings.announce(self._announcement)
            self._announcement = ""
        return await engine.reply(request, on_delta)

    async def close(self) -> None:
        if self._engine:
            await self._engine.close()

    @property
    def _no_tools_because(self) -> str | None:
        if not self._prepared.takes_tools:
            return "its chat template has no tools; choose another for this scene"
        if isinstance(self._engine, ServerEngine):
            is_able, other = not self._prepared.calls_are_text, "llama-cpp-python"
        else:
            is_able, other = self._prepared.reads_calls, "llama-server"
        return None if is_able else f'this engine does not know its format of calls; set engine = "{other}"'

    async def _prepare(self) -> BindingsEngine | ServerEngine:
        async with self._preparing:
            if self._failure:
                raise ModelUnavailableError(self._failure)
            try:
                self._engine = self._engine or await self._open_engine()
            except ModelUnavailableError as error:
                self._failure = str(error)
                raise
            return self._engine

    async def _open_engine(self) -> BindingsEngine | ServerEngine:
        spec, surroundings = self._spec, self._surroundings
        # A mistake in the plan, or a missing engine, is worth knowing before a download.
        RequestFields.of(spec)
        installed = await Installed.find(spec)
        installed.choose(spec)
        self._prepared = await self._read_file()
        program, reason = installed.choose(spec, self._prepared, surroundings.workload.has_tools)
        self._announcement = f"runs in {'llama-server' if program else 'llama-cpp-python'}, {reason}"
        log = self._log(surroundings.log_folder or cache_folder() / "logs")
        if program:
            return ServerEngine(program, spec, self._prepared, surroundings, log)
        return BindingsEngine(spec, self._prepared, surroundings, log)

    async def _read_file(self) -> Prepared:
        # A download needs the user's proxies and Hugging Face token.
        environment = os.environ if self._spec.provider == "hf" else environment_without_keys()
        log = self._log(cache_folder() / "logs")
        child = await Child.start("trapbench.models.gguf.prepare", "reading the model", log, environment)
        try:
            child.send((self._spec.provider, self._spec.target))
            while isinstance(message := await child.receive(), str):  # a line of progress
                self._surroundings.announce(message)
        finally:
            await child.stop()
        assert isinstance(message, Prepared)
        return message

    def _log(self, folder: Path) -> Path:
        name = re.sub(r"[^\w.-]+", "-", self._spec.display_name)[:60]
        return folder / f"llama-{name}.log"
