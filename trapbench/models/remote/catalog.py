"""Which services and models can be used from this machine now."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass

from trapbench.core.errors import ModelError, ModelUnavailableError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.text import one_line
from trapbench.models.loose_json import dig
from trapbench.models.remote.abilities import listed_models
from trapbench.models.remote.connections import Connections
from trapbench.models.remote.endpoint import Address, Endpoint
from trapbench.models.remote.keys import read_variable
from trapbench.models.remote.services import HOMES, SERVICES, Home

_LISTING_SECONDS = 10
_DISCOVERY_SECONDS = 2


@dataclass(frozen=True, slots=True)
class FoundService:
    provider: str
    title: str
    base_url: str
    key_env: str | None
    local: bool
    models: tuple[str, ...] = ()
    """Of a local server. A hosted service is not contacted until `list_models` is called."""


def host_of(spec: ModelSpec) -> str:
    """The host that an HTTP model's calls go to, with its port if the address names one."""
    return Address.of(spec).host


async def list_models(service: ModelSpec | str, base_url: str | None = None) -> list[str]:
    """The names that may follow "PROVIDER:", for a model's service or a provider. Raises ModelError."""
    spec = service if isinstance(service, ModelSpec) else ModelSpec(model=f"{service}:any", base_url=base_url)
    connections = Connections(Endpoint.of(spec))
    try:
        async with asyncio.timeout(_LISTING_SECONDS):
            names = await _names(spec.provider, connections)
    except TimeoutError:
        names = None
    finally:
        await connections.close()
    if names is None:
        raise ModelUnavailableError(f"{host_of(spec)} gave no list of models; check the address and the key")
    scrub = connections.endpoint.scrubber.text
    return sorted({one_line(scrub(name)) for name in names if name and isinstance(name, str)})


async def _names(provider: str, connections: Connections) -> list[object] | None:
    if provider == "ollama":
        entries = dig(await connections.page("/api/tags"), "models")
        return [dig(entry, "name") for entry in entries] if isinstance(entries, list) else None
    if (entries := await listed_models(connections)) is None:
        return None
    names = [dig(entry, "id") for entry in entries]
    prefix = "models/" if provider == "gemini" else ""
    return [name.removeprefix(prefix) for name in names if isinstance(name, str)]


async def find_services(candidates: Iterable[Home] = HOMES) -> list[FoundService]:
    """Local servers that answer, then hosted services whose key is set."""
    found = await asyncio.gather(*map(_look_at, candidates))
    return sorted(filter(None, found), key=lambda service: not service.local)


async def _look_at(home: Home) -> FoundService | None:
    try:
        key_env = home.key_env if home.key_env and read_variable(home.key_env) else None
        if SERVICES[home.provider].hosted:
            return FoundService(home.provider, home.title, home.base_url, key_env, False) if key_env else None
        spec = ModelSpec(model=f"{home.provider}:any", base_url=home.base_url, api_key_env=key_env)
        async with asyncio.timeout(_DISCOVERY_SECONDS):
            models = await list_models(spec)
    except (ModelError, TimeoutError):
        return None
    return FoundService(home.provider, home.title, home.base_url, key_env, True, tuple(models))
