"""What passes between trapbench and its two child processes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from trapbench.core.model_spec import Level
from trapbench.models.protocol import Request
from trapbench.models.reasoning import Markers


@dataclass(frozen=True, slots=True)
class Thinking:
    """How a template thinks."""

    markers: Markers
    switches: dict[Level, dict[str, Any]]
    """The template's variables for each level."""


@dataclass(frozen=True, slots=True)
class Prepared:
    """A file that is ready to be loaded."""

    path: Path
    metadata: dict[str, Any]
    thinking: Thinking | None
    no_tools_because: str | None
    sha256: str | None = None


@dataclass(frozen=True, slots=True)
class Setup:
    prepared: Prepared
    conversations: int
    fixed_text: str
    generated_tokens: int
    """The most that the model may write in one conversation."""
    context: int | None = None
    threads: int | None = None


@dataclass(frozen=True, slots=True)
class Sampling:
    """The defaults are llama.cpp's own."""

    seed: int
    temperature: float = 0.8
    top_k: int = 40
    top_p: float = 0.95
    min_p: float = 0.05


@dataclass(frozen=True, slots=True)
class Job:
    number: int
    request: Request
    sampling: Sampling
    max_tokens: int
    thought_budget: int = 0
    variables: dict[str, Any] = field(default_factory=dict)
    continues: bool = False
    """More turns of this conversation are expected, so its cache is worth holding."""


@dataclass(frozen=True, slots=True)
class Cancel:
    number: int


@dataclass(frozen=True, slots=True)
class Started:
    number: int
    inside_thought: bool


@dataclass(frozen=True, slots=True)
class Wrote:
    number: int
    text: str
    is_json: bool = False
    """Part of an answer that is held to a schema, where a reasoning marker is only a quotation."""


@dataclass(frozen=True, slots=True)
class Finished:
    number: int
    finish: Literal["stop", "length"]
    prompt_tokens: int
    cached_tokens: int
    output_tokens: int
    thought_tokens: int


@dataclass(frozen=True, slots=True)
class Failed:
    number: int
    reason: str


JobEvent = Started | Wrote | Finished | Failed
