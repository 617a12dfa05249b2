"""A model behind HTTP."""

import asyncio
from collections.abc import Callable

from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Facts
from trapbench.models.protocol import Delta, Reply, Request, Surroundings
from trapbench.models.remote.abilities import ask_abilities
from trapbench.models.remote.client import ModelClient
from trapbench.models.remote.connections import Connections
from trapbench.models.remote.endpoint import Endpoint


class RemoteModel:
    """Implements the Model protocol. No key is read and nothing is contacted before the first use."""

    def __init__(self, spec: ModelSpec, surroundings: Surroundings) -> None:
        self._spec = spec
        self._workload = surroundings.workload
        self._preparing = asyncio.Lock()
        self._connections: Connections | None = None
        self._client: ModelClient | None = None

    async def describe(self) -> Facts:
        abilities = (await self._prepared()).abilities
        return Facts(reasons=abilities.reasons, calls_tools=abilities.calls_tools, price=abilities.price)

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        client = self._client or await self._prepared()
        return await client.reply(request, on_delta)

    async def close(self) -> None:
        if self._connections:
            await self._connections.close()

    async def _prepared(self) -> ModelClient:
        async with self._preparing:
            if self._client is None:
                spec = self._spec
                self._connections = self._connections or Connections(Endpoint.of(spec))
                abilities = await ask_abilities(spec.provider, spec.target, self._connections)
                self._client = ModelClient(spec, self._connections, abilities, self._workload)
            return self._client
