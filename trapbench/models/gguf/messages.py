"""What passes between trapbench and its child processes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from trapbench.core.model_spec import Level
from trapbench.core.records import Engine
from trapbench.models.protocol import Request
from trapbench.models.reasoning import Markers


@dataclass(frozen=True, slots=True)
class Thinking:
    """How a template thinks."""

    markers: Markers | None
    """None where only llama-server can tell its thoughts from its reply."""
    switches: dict[Level, dict[str, Any]]
    """The template's variables for each level."""
    usual: dict[str, Any] = field(default_factory=dict)
    """Its switch as it stands when it is left alone."""
    instruction: str = ""
    """What tells the model to think, where the template says it only if there is no system prompt."""
    is_expected: bool = True
    """False where the template only clears old thoughts away. It has no levels, but a thought has room."""


@dataclass(frozen=True, slots=True)
class Prepared:
    """A file that is ready to be loaded."""

    path: Path
    metadata: dict[str, Any]
    thinking: Thinking | None
    takes_tools: bool
    reads_calls: bool
    """Whether trapbench knows the format of its tool calls. llama-server knows more of them."""
    special_texts: tuple[str, ...]
    """Of the tokens that give a prompt its structure."""
    calls_are_text: bool = False
    """The template has no field for an earlier call, and llama-server then offers no tools."""
    sha256: str | None = None

    def setting(self, name: str) -> int:
        """One of its architecture's numbers, or 0."""
        return int(self.metadata.get(f"{self.metadata.get('general.architecture')}.{name}", 0))


@dataclass(frozen=True, slots=True)
class Setup:
    prepared: Prepared
    conversations: int
    fixed_text: str
    generated_tokens: int
    """What the model will usually write in one conversation."""
    context: int | None = None
    threads: int | None = None
    gpu_layers: int | None = None


@dataclass(frozen=True, slots=True)
class Sampling:
    """The defaults are llama.cpp's own."""

    seed: int
    temperature: float = 0.8
    top_k: int = 40
    top_p: float = 0.95
    min_p: float = 0.05
    repeat_penalty: float = 1.0
    repeat_last_n: int = 64


@dataclass(frozen=True, slots=True)
class Job:
    number: int
    request: Request
    sampling: Sampling
    max_tokens: int
    thought_budget: int = 0
    variables: dict[str, Any] = field(default_factory=dict)
    instruction: str = ""
    continues: bool = False
    """More turns of this conversation are expected, so its cache is worth holding."""


@dataclass(frozen=True, slots=True)
class Cancel:
    number: int


@dataclass(frozen=True, slots=True)
class Loaded:
    engine: Engine
    remark: str = ""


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
