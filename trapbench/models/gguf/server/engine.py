"""Plays a model through a llama-server of our own, and starts a larger one if a conversation outgrows it."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from trapbench.core.errors import CallFailedError, ContextFullError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Served
from trapbench.models.gguf.messages import Prepared
from trapbench.models.gguf.server.process import ServerProcess, Size, arguments
from trapbench.models.gguf.server.program import Program
from trapbench.models.gguf.server.shield import Shield
from trapbench.models.gguf.settings import Settings, outgrown, with_instruction
from trapbench.models.loose_json import dig
from trapbench.models.protocol import Delta, Reply, Request, Surroundings
from trapbench.models.reasoning import MARKERS
from trapbench.models.remote.composer import estimated_tokens
from trapbench.models.remote.model import RemoteModel

_USUAL_SLOTS = 5
"""Each takes memory that layers could have on the GPU. The server keeps waiting conversations in RAM."""
_CONTEXT_STEP = 256
_SPARE_TOKENS = 1024
"""For the template's own text, and for a tokenizer that knows little Czech."""
_UNKNOWN_CONTEXT = 4096
_SILENCE_SECONDS = 24 * 3600
"""A large model on a CPU may read a prompt for a long time, and we see at once if the server ends."""
_NO_BUDGET = -1
_BUDGET_FLAG = "--reasoning-budget-message"
"""It came together with the budget for one request."""
_UNKNOWN_TO_THE_SERVER = (MARKERS["apertus"],)
"""It would drop these marks and leave the thought in the reply, so it is told to pass on every token."""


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
        thinking = prepared.thinking
        self._keeps_marks = bool(thinking and thinking.markers in _UNKNOWN_TO_THE_SERVER)
        takes_budget = _BUDGET_FLAG in program.flags and not self._keeps_marks
        self._settings = Settings(spec, prepared, takes_budget)
        self._usual_switch = thinking.usual if thinking else {}
        """The server would turn thinking on in a template whose own default is off."""
        self._shield = Shield(prepared.special_texts)
        self._announce = surroundings.announce
        # The server gives no conversation more than the model was trained on.
        lengths = filter(None, (spec.context, prepared.setting("context_length")))
        self._limit = min(lengths, default=_UNKNOWN_CONTEXT)
        workload = surroundings.workload
        usual = estimated_tokens(workload.fixed_text) + _SPARE_TOKENS + self._settings.usual_output(workload)
        self._size = Size(
            min(workload.conversations, spec.concurrency or _USUAL_SLOTS),
            min(self._limit, spec.context or usual + -usual % _CONTEXT_STEP),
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
                    raise CallFailedError(outgrown(self._limit, is_set=self._limit == self._spec.context))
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
                flags = arguments(self._program, self._spec, self._path, self._size)
                flags += ["--special"] if self._keeps_marks else []
                process = await ServerProcess.start(self._program, self._spec, flags, self._log)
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
        usage = reply.making.usage
        reply = whole = replace(reply, text=self._shield.removed(reply.text, self._keeps_marks))
        if not reply.tool_calls and (reply.reasoning or (usage.output_tokens or 0) > settings.max_tokens):
            reply = await self._counted(server.process, reply, may_cut=not request.schema)
        # The server ends a reply at the end of its context as it does at its cap.
        is_full = (usage.prompt_tokens or 0) + (usage.output_tokens or 0) >= server.size.context
        if is_full and reply.making.finish == "length" and reply.text == whole.text:
            raise ContextFullError
        known = {"cost": 0} if reply.reasoning else {"cost": 0, "reasoning_tokens": 0}
        ours = {
            "level_sent": settings.level_sent(level),
            "sampling": sampling | {"max_tokens": settings.max_tokens},
            "usage": reply.making.usage.model_copy(update=known),
            "served_by": Served(engine=server.process.engine),
        }
        return replace(reply, making=reply.making.model_copy(update=ours))

    async def _counted(self, process: ServerProcess, reply: Reply, may_cut: bool) -> Reply:
        """The server has one count and one cap for thought and reply, so a reply may run past its own."""
        making, cap = reply.making, self._settings.max_tokens
        tokens = dig(
            await process.ask("/tokenize", {"content": reply.text, "parse_special": False}), "tokens"
        )
        if not isinstance(tokens, list):
            return reply
        thought = max(0, (making.usage.output_tokens or 0) - len(tokens)) or None
        changes: dict[str, Any] = {"usage": making.usage.model_copy(update={"reasoning_tokens": thought})}
        if (
            may_cut
            and len(tokens) > cap
            and (kept := await process.ask("/detokenize", {"tokens": tokens[:cap]}))
        ):
            reply, changes["finish"] = replace(reply, text=kept["content"].rstrip("\ufffd").strip()), "length"
        return replace(reply, making=making.model_copy(update=changes))

    def _client(self, server: _Running, request: Request) -> RemoteModel:
        """Its requests carry the settings that the other engine would use."""
        settings, budget = self._settings, self._settings.budget(request.level)
        fields = asdict(settings.sampling(request)) | {
            "chat_template_kwargs": self._usual_switch | settings.variables(request.level),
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
