"""The samplers beside temperature: which of them a provider takes, and where they stand in `request`."""

from typing import Any

from trapbench.core.model_spec import ModelSpec

_CUTS, _PENALTIES = ("top_p", "top_k", "min_p"), ("presence_penalty", "frequency_penalty")
_LLAMA_CPP = (*_CUTS, "repeat_penalty", *_PENALTIES)
_VLLM = (*_CUTS, "repetition_penalty", *_PENALTIES)
SAMPLERS: dict[str, tuple[str, ...]] = {
    "gguf": (*_CUTS, "repeat_penalty"),
    "hf": (*_CUTS, "repeat_penalty"),
    "openai": ("top_p",),
    "anthropic": ("top_p", "top_k"),
    "openrouter": _VLLM,
    "gemini": ("top_p",),
    "deepseek": ("top_p", *_PENALTIES),
    "mistral": ("top_p", *_PENALTIES),
    "einfra": _VLLM,
    "ollama": _LLAMA_CPP,
    "lmstudio": _LLAMA_CPP,
    "server": _LLAMA_CPP,
}
"""By provider."""
RANGES = {
    "top_p": (0, 1),
    "top_k": (0, 100_000),
    "min_p": (0, 1),
    "repeat_penalty": (0, 2),
    "repetition_penalty": (0, 2),
    "presence_penalty": (-2, 2),
    "frequency_penalty": (-2, 2),
}
_OLLAMA_TABLE = "options"


def _table(provider: str, request: dict[str, Any]) -> dict[str, Any]:
    table = request.get(_OLLAMA_TABLE) if provider == "ollama" else request
    return table if isinstance(table, dict) else {}


def samplers_in(provider: str, request: dict[str, Any]) -> dict[str, float]:
    table = _table(provider, request)
    return {name: table[name] for name in RANGES if type(table.get(name)) in (int, float)}


def samplers_of(spec: ModelSpec) -> dict[str, float]:
    return samplers_in(spec.provider, spec.request)


def with_samplers(provider: str, request: dict[str, Any], chosen: dict[str, float | None]) -> dict[str, Any]:
    """None takes one out. All else in the request stays."""
    table = {name: value for name, value in (_table(provider, request) | chosen).items() if value is not None}
    if provider != "ollama":
        return table
    rest = {name: value for name, value in request.items() if name != _OLLAMA_TABLE}
    return rest | {_OLLAMA_TABLE: table} if table else rest
