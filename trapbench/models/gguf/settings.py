"""Turns a plan's entry, a file's own sampling and a reasoning level into what either engine is told."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import ConfigDict, Field, ValidationError

from trapbench.core.errors import ModelUnavailableError
from trapbench.core.model_spec import Level, ModelSpec
from trapbench.core.schema import Written
from trapbench.models.gguf.messages import Prepared, Sampling
from trapbench.models.protocol import DEFAULT_REPLY_TOKENS, Request, Workload

_BUDGETS: dict[Level | None, int] = {
    "off": 0,
    "low": 256,
    "medium": 1024,
    "high": 4096,
    "max": 8192,
    None: 4096,
}
_SEEDS = 2**32 - 1
"""llama.cpp takes this last 32-bit number as a request for a random seed."""
_USUAL_GENERATED_TOKENS = 4096
_FILES_SAMPLERS = {
    "temp": "temperature",
    "top_k": "top_k",
    "top_p": "top_p",
    "min_p": "min_p",
    "penalty_repeat": "repeat_penalty",
    "penalty_last_n": "repeat_last_n",
}
"""By their names under `general.sampling`."""
_SERVERS_SAMPLERS = ("xtc_probability", "mirostat", "sequence")
_Share = Annotated[float, Field(ge=0, le=1)]
_Tokens = Annotated[int, Field(ge=0, lt=2**31)]


class RequestFields(Written):
    """What a plan's `request` table can set for a GGUF model, under llama-server's names."""

    model_config = ConfigDict(extra="allow")

    top_k: _Tokens | None = None
    top_p: _Share | None = None
    min_p: _Share | None = None
    repeat_penalty: Annotated[float, Field(gt=0)] | None = None
    repeat_last_n: _Tokens | None = None
    chat_template_kwargs: dict[str, Any] = {}

    @classmethod
    def of(cls, spec: ModelSpec) -> "RequestFields":
        """Any other field must be meant for llama-server, which passes over a misspelt one in silence."""
        try:
            fields = cls.model_validate(spec.request)
            unusable = [] if spec.engine == "llama-server" else list(fields.model_extra or ())
        except ValidationError as error:
            unusable = [str(error.errors()[0]["loc"][0])]
        if unusable:
            raise ModelUnavailableError(
                f"request.{unusable[0]} cannot be used: a GGUF model takes top_k and repeat_last_n (whole "
                "numbers), top_p and min_p (0 to 1), repeat_penalty and chat_template_kwargs (a table); with "
                'engine = "llama-server", it takes that server\'s other fields too'
            )
        return fields


def with_instruction(system: str, instruction: str) -> str:
    return "\n\n".join(filter(None, (system, instruction)))


def outgrown(limit: int, *, is_set: bool, is_short_of_memory: bool = False) -> str:
    if is_short_of_memory:
        cause, remedy = "all that fits in memory", "free some memory, or lower"
    elif is_set:
        cause, remedy = "as the plan sets it", "raise context, or lower"
    else:
        cause, remedy = "all that the model was trained on", "lower"
    return (
        f"the conversation outgrew the context of {limit} tokens, {cause}; "
        f"{remedy} max_tokens or reasoning_tokens"
    )


def servers_samplers(metadata: Mapping[str, Any]) -> list[str]:
    """Those that the file asks for, and only llama-server has."""
    return [name for name in _SERVERS_SAMPLERS if metadata.get(f"general.sampling.{name}")]


def _files_sampling(metadata: Mapping[str, Any]) -> dict[str, Any]:
    given = {ours: metadata.get(f"general.sampling.{theirs}") for theirs, ours in _FILES_SAMPLERS.items()}
    return {
        # A file holds 0.95 as the nearest 32-bit number.
        name: round(value, 6) if Sampling.__annotations__[name] is float else int(value)
        for name, value in given.items()
        if isinstance(value, int | float) and 0 <= value < 2**31
    }


class Settings:
    def __init__(self, spec: ModelSpec, prepared: Prepared, takes_budget: bool = True) -> None:
        self._spec = spec
        self._thinking = prepared.thinking
        self.can_close_thoughts = takes_budget and bool(self._thinking and self._thinking.markers)
        self._fields = RequestFields.of(spec)
        self.servers_fields = self._fields.model_extra or {}
        chosen = self._fields.model_dump(
            exclude={"chat_template_kwargs", *self.servers_fields}, exclude_none=True
        )
        self._samplers = _files_sampling(prepared.metadata) | chosen
        self.max_tokens = spec.max_tokens or DEFAULT_REPLY_TOKENS

    def sampling(self, request: Request) -> Sampling:
        temperature = request.temperature if self._spec.temperature is None else self._spec.temperature
        seed = secrets.randbits(31) if request.seed is None else request.seed
        usual = Sampling(seed % _SEEDS, **self._samplers)
        return usual if temperature is None else replace(usual, temperature=temperature)

    def budget(self, level: Level | None) -> int:
        """The tokens after which a thought is closed. Where none can be, all levels have the most room."""
        if not self._thinking or (level == "off" and self.can_close_thoughts):
            return 0
        return self._spec.reasoning_tokens or _BUDGETS[level if self.can_close_thoughts else "max"]

    def usual_output(self, workload: Workload) -> int:
        """In one conversation. Few reach their caps, and the context grows for those that do."""
        longest_thought = max(map(self.budget, workload.levels))
        return min(workload.replies * self.max_tokens + longest_thought, _USUAL_GENERATED_TOKENS)

    def variables(self, level: Level | None) -> dict[str, Any]:
        switches = self._thinking.switches[level] if self._thinking and level else {}
        return switches | self._fields.chat_template_kwargs

    def instruction(self, level: Level | None) -> str:
        """With no level given, a model that has a switch is left to the switch's default."""
        if not self._thinking or level == "off" or (level is None and self._thinking.switches["off"]):
            return ""
        return self._thinking.instruction

    def level_sent(self, level: Level | None) -> str:
        if not (self._thinking and self._thinking.is_expected):
            return ""
        sent = [f"{name}={json.dumps(value)}" for name, value in self.variables(level).items()]
        if self.instruction(level):
            sent.append("the template's instruction to think")
        if self.can_close_thoughts:
            sent.append(f"thinking budget {self.budget(level)} tokens")
        return ", ".join(sent)
