"""What a service says about a model. Any page may be missing or nonsense; what is not said stays None."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from trapbench.core.records import Price
from trapbench.models.loose_json import amount, count, dig, items, switch
from trapbench.models.remote.connections import Connections
from trapbench.models.remote.levels import Setting

ASKING_SECONDS = 5
_MAX_PAGES = 10
_THINKING_TEMPLATE = re.compile("think|reason|thought|channel", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Abilities:
    reasons: bool | None = None
    calls_tools: bool | None = None
    price: Price | None = None
    efforts: frozenset[str] | None = None
    lacks: frozenset[str] = frozenset()
    """Efforts and modes that it is known not to take."""
    ignores: frozenset[str] = frozenset()
    """Optional fields that it does not take, or takes to no effect."""
    context: int | None = None
    most_output: int | None = None
    thinking_cap_field: str | None = None
    """The field with which the server closes a thought that has used up its room."""
    shows_thoughts: bool = False
    """Between tool calls, its template shows the model what it has thought in this turn."""

    def allow(self, setting: Setting) -> bool:
        listed = self.efforts is None or setting.effort is None or setting.effort in self.efforts
        return listed and not self.lacks & {setting.effort, setting.mode}


async def ask_abilities(provider: str, model: str, connections: Connections) -> Abilities:
    if provider not in _ASKERS:
        return Abilities()
    try:
        async with asyncio.timeout(ASKING_SECONDS):
            return await _ASKERS[provider](model, connections)
    except TimeoutError:
        return Abilities()


async def listed_models(connections: Connections) -> list[Any] | None:
    """The entries of the service's list of models, all pages of it; None if it gives no list."""
    page = await connections.page("models")
    if not isinstance(dig(page, "data"), list):
        return None
    entries: list[Any] = page["data"]
    for _ in range(_MAX_PAGES):
        last = dig(page, "last_id")
        if not (dig(page, "has_more") and isinstance(last, str) and re.fullmatch(r"[\w.:@/-]+", last)):
            break
        page = await connections.page(f"models?after_id={last}")
        entries += items(page, "data")
    return entries


def _entry(entries: list[Any] | None, model: str, name_field: str = "id") -> Any:
    named = (entry for entry in entries or () if model in (dig(entry, name_field), *items(entry, "aliases")))
    return next(named, None)


def _words(value: Any) -> frozenset[str] | None:
    return frozenset(word for word in value if isinstance(word, str)) if isinstance(value, list) else None


def _has(value: Any, word: str) -> bool | None:
    return word in words if (words := _words(value)) else None


def _price(table: Any, *paths: str) -> Price | None:
    """From the paths of the input, output and cached prices of one token."""
    given, made, cached = (amount(dig(table, path)) for path in paths)
    if given is None or made is None:
        return None
    return Price(
        input=round(given * 1e6, 9),
        output=round(made * 1e6, 9),
        cached_input=cached and round(cached * 1e6, 9),
    )


async def _anthropic(model: str, connections: Connections) -> Abilities:
    entries = await listed_models(connections) or []
    dated = (
        entry for entry in entries if re.fullmatch(rf"{re.escape(model)}-\d{{8}}", str(dig(entry, "id")))
    )
    entry = _entry(entries, model) or next(dated, None)
    abilities = dig(entry, "capabilities")
    tables = (dig(abilities, "effort"), dig(abilities, "thinking.types"))
    lacks = frozenset(
        name
        for table in tables
        if isinstance(table, dict)
        for name in table
        if switch(table[name], "supported") is False
    )
    modes = [switch(abilities, f"thinking.types.{mode}.supported") for mode in ("adaptive", "enabled")]
    return Abilities(
        reasons=any(modes) or switch(abilities, "thinking.supported"),
        calls_tools=True,
        lacks=lacks,
        most_output=count(entry, "max_tokens"),
    )


async def _openrouter(model: str, connections: Connections) -> Abilities:
    entries = await listed_models(connections)
    # Suffixes such as ":nitro" choose a route, and are not listed.
    entry = _entry(entries, model) or _entry(entries, model.partition(":")[0])
    reasoning, parameters = dig(entry, "reasoning"), dig(entry, "supported_parameters")
    efforts = _words(
        dig(reasoning, "supported_efforts")
    )  # with none listed, it turns an effort into a budget
    lacks = frozenset({"none", "off"} if dig(reasoning, "mandatory") is True else ())
    return Abilities(
        reasons=isinstance(reasoning, dict) or _has(parameters, "reasoning"),
        calls_tools=_has(parameters, "tools"),
        price=_price(dig(entry, "pricing"), "prompt", "completion", "input_cache_read"),
        efforts=None if efforts is None else efforts | {"none"},
        lacks=lacks,
        ignores=frozenset(name for name in ("temperature", "seed") if _has(parameters, name) is False),
        context=count(entry, "context_length"),
        most_output=count(entry, "top_provider.max_completion_tokens"),
    )


async def _gemini(model: str, _connections: Connections) -> Abilities:
    """Its list of models says nothing of this, so it goes by the name."""
    is_fixed = re.search(r"gemini-(3\.[5-9]-flash|[4-9])", model)
    return Abilities(ignores=frozenset({"temperature"} if is_fixed else ()))


async def _mistral(model: str, connections: Connections) -> Abilities:
    entry = _entry(await listed_models(connections), model)
    return Abilities(
        reasons=switch(entry, "capabilities.reasoning"),
        calls_tools=switch(entry, "capabilities.function_calling"),
        context=count(entry, "max_context_length"),
    )


async def _einfra(model: str, connections: Connections) -> Abilities:
    info = dig(_entry(items(await connections.page("model/info"), "data"), model, "model_name"), "model_info")
    # The gateway says "false" and "0" for whatever its keepers have not filled in.
    price = _price(info, "input_cost_per_token", "output_cost_per_token", "cache_read_input_token_cost")
    return Abilities(
        reasons=switch(info, "supports_reasoning") or None,
        price=price if price and price.output else None,
        context=count(info, "context_size"),
    )


async def _ollama(model: str, connections: Connections) -> Abilities:
    shown = await connections.page("/api/show", {"model": model})
    family = dig(shown, "details.family")
    values = items(shown, "thinking.values") or (["low", "medium", "high"] if family == "gptoss" else [])
    # Ollama accepts a switch and a level for any model, but only a template that reads them obeys.
    template = str(dig(shown, "template") or "")
    reads_level = not template or re.search("ThinkLevel|reasoning_effort", template)
    always_thinks = "<think>" in template and not re.search(r"\.Think\b|IsThinkSet|enable_thinking", template)
    info = dig(shown, "model_info")
    sizes = info.items() if isinstance(info, dict) else ()
    lengths = (size for name, size in sizes if name.endswith(".context_length") and type(size) is int)
    return Abilities(
        reasons=any(values) or _has(dig(shown, "capabilities"), "thinking"),
        calls_tools=_has(dig(shown, "capabilities"), "tools"),
        efforts=_words(values) if values else None if reads_level else frozenset(),
        lacks=frozenset({"off"} if (False not in values if values else always_thinks) else ()),
        context=next((length for length in lengths if length > 0), None),
    )


async def _lmstudio(model: str, connections: Connections) -> Abilities:
    entry = _entry(items(await connections.page("/api/v1/models"), "models"), model, "key")
    options = _words(dig(entry, "capabilities.reasoning.allowed_options"))
    efforts = None
    if options:
        # For a model with a switch alone, any effort means "on"; one stands for them all.
        efforts = (options - {"on", "off"} or frozenset({"high"})) | ({"none"} if "off" in options else set())
    loaded = items(entry, "loaded_instances")
    return Abilities(
        reasons=bool(options - {"off"}) if options else None,
        calls_tools=switch(entry, "capabilities.trained_for_tool_use") or None,
        efforts=efforts,
        context=count(loaded[0], "config.context_length") if loaded else None,
    )


async def _server(model: str, connections: Connections) -> Abilities:
    props, entries = await asyncio.gather(connections.page("/props"), listed_models(connections))
    context = count(props, "default_generation_settings.n_ctx")
    if isinstance(dig(props, "chat_template_caps"), dict) and context != 0:
        return _llama_server(props, context)
    if context:
        return Abilities(context=context)
    entry = _entry(entries, model)
    cap_field = "thinking_token_budget" if dig(entry, "owned_by") == "vllm" else None
    return Abilities(context=count(entry, "max_model_len"), thinking_cap_field=cap_field)


def _llama_server(props: Any, context: int | None) -> Abilities:
    template, caps = props.get("chat_template"), props["chat_template_caps"]
    efforts = _words(caps.get("reasoning_effort_levels"))
    if caps.get("supports_reasoning_effort") is False:
        efforts = frozenset()
    reasons = bool(_THINKING_TEMPLATE.search(template)) if template and isinstance(template, str) else None
    return Abilities(
        context=context,
        reasons=bool(efforts) or reasons,
        calls_tools=switch(caps, "supports_tool_calls"),
        efforts=None if efforts is None else efforts | {"none"},
        thinking_cap_field="thinking_budget_tokens",
        shows_thoughts=True,
    )


_ASKERS: dict[str, Callable[[str, Connections], Awaitable[Abilities]]] = {
    "anthropic": _anthropic,
    "openrouter": _openrouter,
    "gemini": _gemini,
    "mistral": _mistral,
    "einfra": _einfra,
    "ollama": _ollama,
    "lmstudio": _lmstudio,
    "server": _server,
}
