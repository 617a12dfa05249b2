"""One model as a plan names it: a contestant, the judge or the simulated player."""

import re
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import parse_qsl, urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from trapbench.core.limits import MAX_LAYERS, MAX_REPLY_TOKENS, MAX_SAMPLES
from trapbench.core.schema import Count, Keyword, Label, Many, Number, Text, Written, did_you_mean
from trapbench.core.secrets import SECRET_NAME, hiding_keys, is_variable_name, without_keys

Level = Literal["off", "low", "medium", "high", "max"]
LEVELS: tuple[Level, ...] = get_args(Level)

RowLevel = Literal[Level, "default"]
"""Tells apart the rows of one entry."""

EngineName = Literal["llama-cpp-python", "llama-server"]
CacheType = Literal["f32", "f16", "bf16", "q8_0", "q5_1", "q5_0", "q4_1", "q4_0", "iq4_nl"]
Layers = Number[Annotated[int, Field(ge=0, le=MAX_LAYERS)]]
ENGINE_FIELDS = ("engine", "gpu_layers", "cache_type", "cpu_experts")
"""How a local model is run."""

LOCAL_PROVIDERS = ("gguf", "hf")
HTTP_PROVIDERS = (
    *("openai", "anthropic", "openrouter", "gemini", "deepseek", "mistral", "einfra"),
    *("ollama", "lmstudio", "server"),
)
UNCALLED_PROVIDERS = ("hand", "written")
"""Rows whose replies are pasted or imported, and rows of written examples."""

Amount = Number[Annotated[float, Field(ge=0)]]
_PATH = re.compile(r"^[/\\~.]|^[a-z]:[/\\]|\\|\.(?:gguf|bin|safetensors|llamafile|pt|onnx)$", re.IGNORECASE)


def without_folders(model: str, *, is_path: bool = False) -> str:
    """Servers often name a model by its path. The name of an owner, as in "google/gemma", is no folder."""
    is_path = is_path or bool(_PATH.search(model))
    return re.split(r"[/\\]", model.rstrip("/\\"))[-1] if is_path else model


def provider_of(model: str) -> str:
    return model.partition(":")[0].strip().lower()


class WrittenPrice(Written):
    """US dollars for a million tokens."""

    input: Amount
    output: Amount
    cached_input: Amount | None = None


class ModelSpec(Written):
    model: Text
    name: Label | None = None
    id: Label | None = None
    """Set in a run's copy of the plan: the name under which a renamed row's replies are stored."""
    closed: bool = False
    """Likewise: another row has taken its place, so no more of it is played."""
    hidden: Many[RowLevel] = ()
    """Likewise: its rows that are played, and are in no table."""
    deleted: Many[RowLevel] = ()
    """Likewise: its rows of which nothing is left but their records."""
    tier: Label | None = None
    reasoning: Many[Keyword[Level]] = ()
    samples: Annotated[Count, Field(le=MAX_SAMPLES)] | None = None
    """Left out: the plan's."""
    base_url: Text | None = None
    api_key_env: Text | None = None
    concurrency: Count | None = None
    max_tokens: Annotated[Count, Field(le=MAX_REPLY_TOKENS)] | None = None
    """For the visible reply; room for reasoning is added."""
    reasoning_tokens: Count | None = None
    """The room for reasoning at every level, in place of the level's own."""
    temperature: Number[Annotated[float, Field(ge=0, le=5)]] | None = None
    context: Count | None = None
    """Tokens of context for one conversation, where we set it. Left out: sized for the scene."""
    threads: Annotated[Count, Field(le=1024)] | None = None
    engine: Keyword[EngineName] | None = None
    """Left out: the one that suits the model and is faster on this machine."""
    gpu_layers: Layers | None = None
    cache_type: Keyword[CacheType] | None = None
    cpu_experts: Layers | None = None
    """The number of layers whose experts stay on the CPU."""
    timeout: Number[Annotated[float, Field(gt=0)]] | None = None
    """Seconds of silence after which a call counts as stalled."""
    price: WrittenPrice | None = None
    request: dict[str, JsonValue] = {}
    """Further fields for the request's body."""
    headers: dict[str, str] = {}

    @model_validator(mode="before")
    @classmethod
    def _name_alone_is_enough(cls, written: Any) -> Any:
        return {"model": written} if isinstance(written, str) else written

    @field_validator("model")
    @classmethod
    def _check_provider(cls, model: str) -> str:
        provider, colon, target = (part.strip() for part in model.partition(":"))
        callable_providers = (*LOCAL_PROVIDERS, *HTTP_PROVIDERS)
        if provider.lower() in (*callable_providers, *UNCALLED_PROVIDERS):
            if not target:
                raise ValueError(f'name the model after "{provider}:"')
            return f"{provider.lower()}:{target}"
        if model.lower().endswith(".gguf") and len(provider if colon else "") < 2:
            raise ValueError(f'the provider is missing; did you mean "gguf:{model}"?')
        if not colon:
            raise ValueError(f"write it as PROVIDER:MODEL, with one of {', '.join(callable_providers)}")
        raise ValueError(
            f'there is no provider "{hiding_keys(provider)}"; {did_you_mean(provider, callable_providers)}'
        )

    @field_validator("gpu_layers", "cpu_experts", mode="before")
    @classmethod
    def _count_all_layers(cls, layers: Any) -> Any:
        return MAX_LAYERS if str(layers).strip().lower() == "all" else layers

    @field_validator("reasoning")
    @classmethod
    def _each_level_once(cls, levels: tuple[Level, ...]) -> tuple[Level, ...]:
        return tuple(dict.fromkeys(levels))

    @field_validator("base_url")
    @classmethod
    def _check_address(cls, base_url: str | None) -> str | None:
        if base_url is None:
            return None
        try:
            parts = urlsplit(base_url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or re.search(r"[\x00-\x20]", base_url):
            raise ValueError('write a whole address, such as "http://127.0.0.1:8000/v1"')
        if parts.username or any(SECRET_NAME.search(name) for name, _ in parse_qsl(parts.query)):
            raise ValueError("a key must not stand in a plan; name its variable in api_key_env")
        return base_url.rstrip("/")

    @field_validator("api_key_env")
    @classmethod
    def _check_variable_name(cls, name: str | None) -> str | None:
        if name is not None and not is_variable_name(name):
            raise ValueError(
                'write the name of an environment variable, such as "MY_KEY", not the key itself'
            )
        return name

    @field_validator("model", "name", "tier", "base_url", "headers", "request")
    @classmethod
    def _refuse_keys(cls, value: Any) -> Any:
        if without_keys(value) != value:
            raise ValueError(
                "it holds what looks like a key, and keys must not stand in a plan; name its variable in "
                'api_key_env, or write it in a header as "${MY_KEY}"'
            )
        return value

    @model_validator(mode="after")
    def _check_fields_fit_provider(self) -> Self:
        if self.provider == "server" and not self.base_url:
            raise ValueError('base_url: a "server:" model needs one, such as "http://127.0.0.1:8000/v1"')
        if self.provider in LOCAL_PROVIDERS and self.base_url:
            raise ValueError('base_url: a GGUF file has no address; remove it, or use "server:"')
        for name in ENGINE_FIELDS:
            if getattr(self, name) is not None and self.provider not in LOCAL_PROVIDERS:
                raise ValueError(f'{name}: only a "gguf:" or "hf:" model takes it; remove it')
        return self

    @property
    def provider(self) -> str:
        return provider_of(self.model)

    @property
    def target(self) -> str:
        """What follows the provider: a path, a repository or a service's name for the model."""
        return self.model.partition(":")[2]

    @property
    def public_model(self) -> str:
        """A published report names a file, not the folders above it."""
        return f"{self.provider}:{without_folders(self.target, is_path=self.provider == 'gguf')}"

    @property
    def is_local(self) -> bool:
        return self.provider in LOCAL_PROVIDERS

    @property
    def is_called(self) -> bool:
        return self.provider not in UNCALLED_PROVIDERS

    @property
    def is_open(self) -> bool:
        """What it lacks is to be played."""
        return self.is_called and not self.closed

    @property
    def row_levels(self) -> tuple[RowLevel, ...]:
        """A model that turns out not to reason has its one row at "default", whatever was planned."""
        return (*self.reasoning, "default")

    @property
    def is_deleted(self) -> bool:
        """With all its rows."""
        return set(self.row_levels) <= set(self.deleted)

    @property
    def stored_name(self) -> str:
        return self.id or self.display_name

    @property
    def display_name(self) -> str:
        return self.name or self.own_name

    @property
    def own_name(self) -> str:
        """What it is called when the plan gives no name."""
        # A converted file is named OWNER--MODEL.
        last = re.split(r"[/\\]|--" if self.provider == "gguf" else r"[/\\]", self.target.rstrip("/\\"))[-1]
        return re.sub(r"(?i)\.gguf$|-gguf(?=:|$)", "", last) or self.target
