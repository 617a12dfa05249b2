"""Turns a plan's entry and a reasoning level into what the worker is told."""

import json
import secrets
from typing import Annotated, Any

from pydantic import Field, ValidationError

from trapbench.core.errors import ModelUnavailableError
from trapbench.core.model_spec import Level, ModelSpec
from trapbench.core.schema import Written
from trapbench.models.gguf.messages import Sampling, Thinking
from trapbench.models.protocol import DEFAULT_REPLY_TOKENS, Request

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
_Share = Annotated[float, Field(ge=0, le=1)]


class _RequestFields(Written):
    """What a plan's `request` table can set for a GGUF model, under llama-server's names."""

    top_k: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    top_p: _Share | None = None
    min_p: _Share | None = None
    chat_template_kwargs: dict[str, Any] = {}


class Settings:
    def __init__(self, spec: ModelSpec, thinking: Thinking | None) -> None:
        self._spec = spec
        self._thinking = thinking
        self.max_tokens = spec.max_tokens or DEFAULT_REPLY_TOKENS
        try:
            self._fields = _RequestFields.model_validate(spec.request)
        except ValidationError as error:
            raise ModelUnavailableError(
                f"request.{error.errors()[0]['loc'][0]} cannot be used: a GGUF model takes "
                "top_k (a whole number), top_p and min_p (0 to 1) and chat_template_kwargs (a table)"
            ) from None

    def sampling(self, request: Request) -> Sampling:
        chosen = self._fields.model_dump(exclude={"chat_template_kwargs"}, exclude_none=True)
        temperature = request.temperature if self._spec.temperature is None else self._spec.temperature
        if temperature is not None:
            chosen["temperature"] = temperature
        seed = secrets.randbits(31) if request.seed is None else request.seed
        return Sampling(seed % _SEEDS, **chosen)

    def budget(self, level: Level | None) -> int:
        """The tokens after which a thought is closed."""
        if not self._thinking or level == "off":
            return 0
        return self._spec.reasoning_tokens or _BUDGETS[level]

    def variables(self, level: Level | None) -> dict[str, Any]:
        switches = self._thinking.switches[level] if self._thinking and level else {}
        return switches | self._fields.chat_template_kwargs

    def level_sent(self, level: Level | None) -> str:
        if not self._thinking:
            return ""
        switches = [f"{name}={json.dumps(value)}" for name, value in self.variables(level).items()]
        return ", ".join([*switches, f"thinking budget {self.budget(level)} tokens"])
