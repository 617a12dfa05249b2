"""Plays a model through a llama-server of our own, and starts a larger one if a conversation outgrows it."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path

from trapbench.core.errors import CallFailedError, ContextFullError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Served
from trapbench.models.gguf.messages import Prepared
from trapbench.models.gguf.server.process import ServerProcess, Size
from trapbench.models.gguf.server.program import Program
from trapbench.models.gguf.server.shield import JOINER, Shield
from trapbench.models.gguf.settings import Settings, outgrown, with_instruction
from trapbench.models.protocol import Delta, Reply, Request, Surroundings
from trapbench.models.remote.composer import estimated_tokens
from trapbench.models.remote.model import RemoteModel

_USUAL_SLOTS = 5
"""Each takes memory that layers could have on the GPU. The server keeps waiting conversations in RAM."""
_CONTEXT_STEP = 256
_UNKNOWN_CONTEXT = 4096
_SILENCE_SECONDS = 24 * 3600
"""A large model on a CPU may read a prompt for a long time, and we see at once if the server ends."""
_NO_BUDGET = -1
_BUDGET_FLAG = "--reasoning-budget-message"
"""It came together with the budget for one request."""


class _Running:
    def __init__(self, process: ServerProcess, size: Size) -> None:
        self.process = process
        self.size = size
        self.seats = asyncio.Semaphore(size.slots)
        """Calls wait here and not in the server, so that waiting is no part of a reply's time."""
        self.clients: dict[str, RemoteModel] = {}
        self.is_too_small = False

    async def stop(self) -> None:
        try:
            await self.process.stop()
        finally:
            await asyncio.gather(*(client.close() for client in self.clients.values()))


class ServerEngine:
    def __init__(
        self, program: Program, spec: ModelSpec, prepared: Prepared, surroundings: Surroundings, log: Path
    ) -> None:
        self._program, self._spec, self._path, self._log = program, spec, prepared.path, log
        self._settings = Settings(spec, prepared, takes_budget=_BUDGET_FLAG in program.flags)
        self._shield = Shield(prepared.special_texts)
        self._announce = surroundings.announce
        self._limit = spec.context or prepared.setting("context_length") or _UNKNOWN_CONTEXT
        workload = surroundings.workload
        usual = estimated_tokens(workload.fixed_text) + self._settings.usual_output(workload)
        self._size = Size(
            min(workload.conversations, spec.concurrency or _USUAL_SLOTS),
            spec.context or min(self._limit, usual + -usual % _CONTEXT_STEP),
        )
        self._running: _Running | None = None
        self._starting = asyncio.Lock()

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        while True:
            server = await self._server()
            async with server.seats:
                if server.is_too_small:
                    continue
                with suppress(ContextFullError):
                    return await self._ask(server, request, on_delta)
                if server.size.context >= self._limit:
                    raise CallFailedError(outgrown(self._limit, is_set=bool(self._spec.context)))
                server.is_too_small = True
                on_delta(Delta("restart", "it needs a larger context"))

    async def close(self) -> None:
        server, self._running = self._running, None
        if server:
            await server.stop()

    async def _server(self) -> _Running:
        async with self._starting:
            if self._running and self._running.is_too_small:
                await self._retire(self._running)
            if self._running is None:
                process = await ServerProcess.start(
                    self._program, self._spec, self._path, self._size, self._log
                )
                self._running = _Running(process, self._size)
            server = self._running
            await server.process.until_loaded()
            return server

    async def _retire(self, server: _Running) -> None:
        """Once its calls have ended. The next has slots of twice the length, in about the same memory."""
        async with AsyncExitStack() as seats:
            for _ in range(server.size.slots):
                await seats.enter_async_context(server.seats)
            self._size = Size(max(1, server.size.slots // 2), min(self._limit, 2 * server.size.context))
            self._announce(f"starting llama-server again, with a context of {self._size.context} tokens")
            await self.close()

    async def _ask(self, server: _Running, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        settings, level = self._settings, request.level
        sampling = asdict(settings.sampling(request))
        sent = self._shield.around(request)
        system = with_instruction(sent.system, settings.instruction(level))
        sent = replace(sent, system=system, level=None, seed=sampling["seed"])
        reply = await server.process.while_alive(self._client(server, request).reply(sent, on_delta))
        making = reply.making
        usage = making.usage
        # The server ends a reply at the end of its context as it does at its cap.
        if (
            making.finish == "length"
            and (usage.prompt_tokens or 0) + (usage.output_tokens or 0) >= server.size.context
        ):
            raise ContextFullError
        known = {"cost": 0} if reply.reasoning else {"cost": 0, "reasoning_tokens": 0}
        ours = {
            "level_sent": settings.level_sent(level),
            "sampling": sampling | making.sampling,
            "usage": usage.model_copy(update=known),
            "served_by": Served(engine=server.process.engine),
        }
        return replace(reply, text=reply.text.replace(JOINER, ""), making=making.model_copy(update=ours))

    def _client(self, server: _Running, request: Request) -> RemoteModel:
        """Its requests carry the settings that the other engine would use."""
        settings, budget = self._settings, self._settings.budget(request.level)
        fields = asdict(settings.sampling(request)) | {
            "chat_template_kwargs": settings.variables(request.level),
            "thinking_budget_tokens": budget if settings.can_close_thoughts else _NO_BUDGET,
            "max_tokens": settings.max_tokens + budget,
        }
        del fields["seed"]
        if (name := repr(fields)) not in server.clients:
            spec = server.process.address.model_copy(
                update={"request": fields | settings.servers_fields, "timeout": _SILENCE_SECONDS}
            )
            server.clients[name] = RemoteModel(spec, Surroundings(), server.process.locate)
        return server.clients[name]
