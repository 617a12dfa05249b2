"""The table of services. What differs between those on one wire format is a row here."""

from dataclasses import dataclass, field
from typing import Literal

from trapbench.models.loose_json import Json
from trapbench.models.remote import levels
from trapbench.models.remote.wires.anthropic import AnthropicWire
from trapbench.models.remote.wires.base import CACHING, Wire
from trapbench.models.remote.wires.chat import ChatWire
from trapbench.models.remote.wires.ollama import OllamaWire
from trapbench.models.remote.wires.responses import ResponsesWire


@dataclass(frozen=True, slots=True, kw_only=True)
class Service:
    title: str
    base_url: str
    ladder: levels.Ladder
    wire: type[Wire] = ChatWire
    key_env: str | None = None
    hosted: bool = True
    """At its own address it answers only with a key."""
    seed_field: str | None = "seed"
    conversation_field: str | None = None
    """Names the conversation, so that its calls meet the same cache."""
    temperature: Literal["always", "unless thinking", "from the plan only"] = "always"
    """When a temperature is sent. The last also leaves it out while the model thinks."""
    thinks_by_default: bool = False
    extras: Json = field(default_factory=dict)
    """Optional fields of every request, by dotted path."""
    extras_by_prefix: dict[str, Json] = field(default_factory=dict)
    """The same, for models whose name starts so."""
    schema_extras: Json = field(default_factory=dict)
    greedy_extras: Json = field(default_factory=dict)
    """What must go with a temperature of 0."""
    takes_schema: bool = True
    """False: it can be held to JSON, but not to a schema."""
    wants_reasoning_back: bool = False
    """In conversations with tools."""
    reasoning_shares: dict[str, float] = field(default_factory=dict)
    """The part of the token cap that an effort may spend on reasoning."""


SERVICES: dict[str, Service] = {
    "openai": Service(
        title="OpenAI",
        base_url="https://api.openai.com/v1",
        key_env="OPENAI_API_KEY",
        wire=ResponsesWire,
        ladder=levels.openai,
        seed_field=None,
        conversation_field="prompt_cache_key",
        temperature="unless thinking",
    ),
    "anthropic": Service(
        title="Anthropic",
        base_url="https://api.anthropic.com/v1",
        key_env="ANTHROPIC_API_KEY",
        wire=AnthropicWire,
        ladder=levels.anthropic,
        seed_field=None,
        temperature="from the plan only",
        extras=CACHING,
    ),
    "openrouter": Service(
        title="OpenRouter",
        base_url="https://openrouter.ai/api/v1",
        key_env="OPENROUTER_API_KEY",
        ladder=levels.openrouter,
        conversation_field="session_id",
        # Compression would silently drop the middle of a conversation.
        extras={"plugins": [{"id": "context-compression", "enabled": False}]},
        extras_by_prefix={"anthropic/": CACHING},
        schema_extras={"provider.require_parameters": True},
        reasoning_shares={"low": 0.2, "medium": 0.5, "high": 0.8, "xhigh": 0.95, "max": 0.95},
    ),
    "gemini": Service(
        title="Gemini",
        base_url="https://generativelanguage.googleapis.com/v1beta/openai",
        key_env="GEMINI_API_KEY",
        ladder=levels.gemini,
        seed_field=None,
    ),
    "deepseek": Service(
        title="DeepSeek",
        base_url="https://api.deepseek.com",
        key_env="DEEPSEEK_API_KEY",
        ladder=levels.deepseek,
        seed_field=None,
        temperature="unless thinking",
        thinks_by_default=True,
        takes_schema=False,
        wants_reasoning_back=True,
    ),
    "mistral": Service(
        title="Mistral",
        base_url="https://api.mistral.ai/v1",
        key_env="MISTRAL_API_KEY",
        ladder=levels.mistral,
        seed_field="random_seed",
        greedy_extras={"top_p": 1},
        conversation_field="prompt_cache_key",
    ),
    "einfra": Service(
        title="e-INFRA CZ",
        base_url="https://llm.ai.e-infra.cz/v1",
        key_env="E_INFRA_API_TOKEN",
        ladder=levels.templated,
    ),
    "ollama": Service(
        title="Ollama",
        base_url="http://127.0.0.1:11434",
        hosted=False,
        wire=OllamaWire,
        ladder=levels.ollama,
        seed_field="options.seed",
    ),
    "lmstudio": Service(
        title="LM Studio",
        base_url="http://127.0.0.1:1234/v1",
        key_env="LM_API_TOKEN",
        hosted=False,
        ladder=levels.lmstudio,
    ),
    "server": Service(title="the server", base_url="", hosted=False, ladder=levels.templated),
}


@dataclass(frozen=True, slots=True)
class Home:
    """An address at which a service usually answers, and the key that belongs there."""

    provider: str
    title: str
    base_url: str
    key_env: str | None = None


HOMES = (
    *(Home(name, row.title, row.base_url, row.key_env) for name, row in SERVICES.items() if row.base_url),
    Home("server", "llama-server", "http://127.0.0.1:9931/v1", "LLAMA_API_KEY"),
    # Port 8080 was llama-server's default, but too many other programs use it to send a key there.
    Home("server", "llama-server", "http://127.0.0.1:8080/v1"),
    Home("server", "vLLM", "http://127.0.0.1:8000/v1", "VLLM_API_KEY"),
    Home("server", "KoboldCpp", "http://127.0.0.1:5001/v1"),
)
