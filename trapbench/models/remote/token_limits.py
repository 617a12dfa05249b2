"""Token arithmetic: the cap of a call, and the context of a model whose context we set."""

import math
from dataclasses import dataclass

from trapbench.core.model_spec import ModelSpec
from trapbench.models.protocol import DEFAULT_REPLY_TOKENS, Request, Workload
from trapbench.models.remote.abilities import Abilities
from trapbench.models.remote.concessions import Concessions
from trapbench.models.remote.levels import DEFAULT_ROOM, Setting
from trapbench.models.remote.services import SERVICES

_BYTES_A_TOKEN = 2.5
"""On the safe side for Czech."""
_CONTEXT_STEP = 4096
_SMALLEST_BUDGET = 1024


@dataclass(frozen=True, slots=True)
class TokenCap:
    total: int
    room: int
    """The part of it that is meant for reasoning."""


def cap_for(
    spec: ModelSpec, request: Request, setting: Setting, abilities: Abilities, concessions: Concessions
) -> TokenCap:
    reply = spec.max_tokens or DEFAULT_REPLY_TOKENS
    room = spec.reasoning_tokens or (0 if abilities.reasons is False else setting.room)
    if share := SERVICES[spec.provider].reasoning_shares.get(setting.effort or ""):
        room = max(room, math.ceil(reply * share / (1 - share)))
    if abilities.context and room:
        # KoboldCpp drops old turns to make way for a large cap, and vLLM rejects it.
        left = abilities.context - reply - _tokens_in(request)
        room = min(room, max(left, abilities.context // 8))
    if concessions.most_room is not None:
        room = min(room, concessions.most_room)
    if setting.budget:
        room = max(room, _SMALLEST_BUDGET)
    total = min(filter(None, (reply + room, abilities.most_output, concessions.most_output)))
    # Under a low ceiling the reply and the reasoning share it.
    return TokenCap(total, min(room, max(total - reply, total // 2)))


def context_for(spec: ModelSpec, workload: Workload, abilities: Abilities) -> int:
    """One size for all calls, because Ollama loads the model anew whenever it changes."""
    if spec.context:
        return spec.context
    thinks = abilities.reasons is not False and set(workload.levels) != {"off"}
    needed = _tokens(workload.fixed_text) + workload.replies * (spec.max_tokens or DEFAULT_REPLY_TOKENS)
    needed += spec.reasoning_tokens or (DEFAULT_ROOM if thinks else 0)
    rounded = (needed // _CONTEXT_STEP + 2) * _CONTEXT_STEP
    return min(rounded, abilities.context or rounded)


def _tokens_in(request: Request) -> int:
    texts = [request.system, *(message.text for message in request.messages), *map(repr, request.tools)]
    return _tokens("".join(texts))


def _tokens(text: str) -> int:
    return math.ceil(len(text.encode("utf-8", "replace")) / _BYTES_A_TOKEN)
