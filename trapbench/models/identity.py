"""What makes two entries of a plan one model to test: not their names, and not their places."""

import json
from typing import NamedTuple

from trapbench.core.model_spec import HTTP_PROVIDERS, ModelSpec
from trapbench.models.protocol import DEFAULT_REPLY_TOKENS
from trapbench.models.remote.endpoint import Address


class Identity(NamedTuple):
    model: str
    server: str
    temperature: float | None
    request: str
    max_tokens: int
    reasoning_tokens: int | None
    cache_type: str

    @classmethod
    def of(cls, spec: ModelSpec) -> "Identity":
        server = Address.of(spec).server if spec.provider in HTTP_PROVIDERS else ""
        request = json.dumps(spec.request, sort_keys=True)
        cap = spec.max_tokens or DEFAULT_REPLY_TOKENS
        return cls(
            spec.model,
            server,
            spec.temperature,
            request,
            cap,
            spec.reasoning_tokens,
            spec.cache_type or "f16",
        )

    def differences(self, other: "Identity") -> list[str]:
        return [
            field for field, ours, theirs in zip(self._fields, self, other, strict=True) if ours != theirs
        ]
