"""Writes a request in the form that one model is known to accept."""

import hashlib
import json
import math
from dataclasses import dataclass, replace

from trapbench.core.model_spec import ModelSpec
from trapbench.models.loose_json import Json, count, dig, merged, nested
from trapbench.models.protocol import DEFAULT_REPLY_TOKENS, ChatMessage, Request, Workload
from trapbench.models.remote import levels
from trapbench.models.remote.abilities import Abilities
from trapbench.models.remote.concessions import (
    BARE_HISTORY,
    NO_ROOM,
    OLD_CAP_FIELD,
    REASONING,
    REPLAY,
    SCHEMA,
    SYSTEM_ROLE,
    Concessions,
    Offer,
)
from trapbench.models.remote.levels import DEFAULT_ROOM, NOTHING, Setting
from trapbench.models.remote.services import SERVICES
from trapbench.models.remote.wires.base import CACHE_FIELD, Wire
from trapbench.models.remote.wires.chat import ChatWire

SILENCE = "…"
"""Stands in the history for an empty message, which many services reject."""
_BYTES_A_TOKEN = 2.5
"""On the safe side for Czech."""
_CONTEXT_STEP = 4096
_SMALLEST_BUDGET = 1024
_CAP_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "n_predict")


@dataclass(frozen=True, slots=True)
class Composed:
    wire: Wire
    body: Json
    offer: Offer
    level_sent: str
    sampling: Json
    cap_field: str
    prompt_tokens: int
    """Estimated, on the high side."""
    cap_sets_level: bool
    """A lower cap would also change how much the model reasons."""

    @property
    def _other_caps(self) -> list[int]:
        """Those that a plan's `request` sets under another name than ours."""
        return [cap for field in _CAP_FIELDS if field != self.cap_field and (cap := count(self.body, field))]

    @property
    def highest_cap(self) -> int:
        return max([count(self.sampling, "max_tokens") or self.offer.cap, *self._other_caps])

    @property
    def can_lower_cap(self) -> bool:
        return not (self.cap_sets_level or self._other_caps)

    def with_cap(self, cap: int) -> "Composed":
        body = merged(self.body, nested({self.cap_field: cap}))
        return replace(self, body=body, sampling={**self.sampling, "max_tokens": cap})


class Composer:
    def __init__(self, spec: ModelSpec, abilities: Abilities, workload: Workload) -> None:
        self._spec = spec
        self._service = SERVICES[spec.provider]
        self._abilities = abilities
        self._reply_tokens = spec.max_tokens or DEFAULT_REPLY_TOKENS
        self._context = spec.context or self._default_context(workload)

    def compose(self, request: Request, concessions: Concessions) -> Composed:
        setting = self._setting(request, concessions)
        cap, room = self._cap(request, setting, concessions)
        wire = self._wire(request, concessions)
        cap_field = "max_completion_tokens" if OLD_CAP_FIELD in concessions.refused else wire.cap_field
        fields = {**setting.fields, cap_field: cap}
        if setting.budget_field:
            fields[setting.budget_field] = room
        if wire.context_field:
            fields[wire.context_field] = self._context
        extras = self._extras(request, setting, room, wire)
        unwanted = concessions.refused | self._abilities.ignores
        extras = {path: value for path, value in extras.items() if path not in unwanted}
        if extras.get(wire.temperature_field) == 0:
            extras |= {
                path: value for path, value in self._service.greedy_extras.items() if path not in unwanted
            }
        fields |= extras | self._schema_fields(request, concessions, wire)
        body = merged(merged(wire.body(), nested(fields)), self._spec.request)
        sampled = {
            "temperature": dig(body, wire.temperature_field),
            "seed": dig(body, self._service.seed_field or "seed"),
            "max_tokens": dig(body, cap_field),
        }
        sampling = {name: value for name, value in sampled.items() if value is not None}
        optional = [*extras, *_adaptable(request, wire)]
        if not room and concessions.most_room is None:
            optional.append(NO_ROOM)
        offer = Offer(
            model=self._spec.target,
            optional=tuple(name for name in optional if name not in concessions.refused),
            setting=None if setting is NOTHING else setting.name,
            switches_off=setting.thinks is False,
            cap=cap,
            room=room,
        )
        cap_sets_level = bool(setting.budget or self._service.reasoning_shares.get(setting.effort or ""))
        return Composed(
            wire, body, offer, levels.in_words(body), sampling, cap_field, _tokens_in(request), cap_sets_level
        )

    def _default_context(self, workload: Workload) -> int | None:
        """Where we set it, one size for all calls: Ollama loads the model anew whenever it changes."""
        if not self._service.wire.context_field:
            return self._abilities.context
        thinks = self._abilities.reasons is not False and set(workload.levels) != {"off"}
        needed = estimated_tokens(workload.fixed_text) + workload.replies * self._reply_tokens
        needed += self._spec.reasoning_tokens or (DEFAULT_ROOM if thinks else 0)
        rounded = (needed // _CONTEXT_STEP + 2) * _CONTEXT_STEP
        return min(rounded, self._abilities.context or rounded)

    def _cap(self, request: Request, setting: Setting, concessions: Concessions) -> tuple[int, int]:
        """The call's cap on tokens, and the part of it that is meant for reasoning."""
        reply = self._reply_tokens
        room = self._spec.reasoning_tokens or (0 if self._abilities.reasons is False else setting.room)
        if NO_ROOM in concessions.refused:
            room = room or DEFAULT_ROOM
        if share := self._service.reasoning_shares.get(setting.effort or ""):
            room = max(room, math.ceil(reply * share / (1 - share)))
        if self._context and room:
            # KoboldCpp drops old turns to make way for a large cap, and vLLM rejects it.
            left = self._context - reply - _tokens_in(request)
            room = min(room, max(left, self._context // 8))
        if concessions.most_room is not None:
            room = min(room, concessions.most_room)
        if setting.budget:
            room = max(room, _SMALLEST_BUDGET)
        cap = min(filter(None, (reply + room, self._abilities.most_output, concessions.most_output)))
        # Under a low ceiling the reply and the reasoning share it.
        return cap, min(room, max(cap - reply, cap // 2))

    def _setting(self, request: Request, concessions: Concessions) -> Setting:
        if request.level is None or self._abilities.reasons is False or REASONING in concessions.refused:
            return NOTHING
        for setting in self._service.ladder(request.level):
            says_something = setting.fields or setting.extras.keys() - concessions.refused
            if says_something and setting.name not in concessions.refused and self._abilities.allow(setting):
                return setting
        return NOTHING

    def _wire(self, request: Request, concessions: Concessions) -> Wire:
        system = request.system
        if request.schema and (SCHEMA in concessions.refused or not self._service.takes_schema):
            schema = json.dumps(request.schema, ensure_ascii=False)
            system = f"{system}\n\nAnswer with one JSON object that follows this schema: {schema}".lstrip()
        demanded = self._service.wants_reasoning_back or BARE_HISTORY in concessions.refused
        is_shown = self._abilities.shows_thoughts and not demanded
        history = request.with_current_thoughts if is_shown else request.messages
        messages = [_presentable(message, concessions) for message in history]
        if CACHE_FIELD not in self._service_extras() or {CACHE_FIELD, SYSTEM_ROLE} & set(concessions.refused):
            messages = [replace(message, shared=None) if message.shared else message for message in messages]
        if system and SYSTEM_ROLE in concessions.refused:
            messages[0] = replace(messages[0], text=f"{system}\n\n{messages[0].text}")
            system = ""
        return self._service.wire(
            model=self._spec.target,
            system=system,
            messages=tuple(messages),
            tools=request.tools,
            reasoning_back=bool(request.tools)
            and (demanded or (is_shown and any(each.reasoning for each in history))),
        )

    def _service_extras(self) -> Json:
        extras = dict(self._service.extras)
        for prefix, fields in self._service.extras_by_prefix.items():
            if self._spec.target.startswith(prefix):
                extras |= fields
        return extras

    def _extras(self, request: Request, setting: Setting, room: int, wire: Wire) -> Json:
        service = self._service
        extras = wire.extras() | self._service_extras() | setting.extras
        if request.messages[-1].shared is not None:
            extras.pop(CACHE_FIELD, None)  # it would pay to cache the whole request, which none repeats
        if request.schema:
            extras |= service.schema_extras
        if service.seed_field and request.seed is not None:
            extras[service.seed_field] = request.seed
        if service.conversation_field and request.conversation:
            digest = hashlib.sha256(request.conversation.encode("utf-8", "replace"))
            extras[service.conversation_field] = digest.hexdigest()[:32]
        if self._abilities.thinking_cap_field and room:
            extras[self._abilities.thinking_cap_field] = room
        if (temperature := self._temperature(request, setting)) is not None:
            extras[wire.temperature_field] = temperature
        return extras

    def _temperature(self, request: Request, setting: Setting) -> float | None:
        rule = self._service.temperature
        # DeepSeek thinks unless told not to, and then takes a temperature without using it.
        thinks = self._service.thinks_by_default if setting.thinks is None else setting.thinks
        if rule != "always" and thinks:
            return None
        if self._spec.temperature is not None or rule == "from the plan only":
            return self._spec.temperature
        return request.temperature

    def _schema_fields(self, request: Request, concessions: Concessions, wire: Wire) -> Json:
        if not request.schema or SCHEMA in concessions.refused:
            return {}
        if self._service.takes_schema:
            return wire.schema_fields(request.schema)
        return {"response_format.type": "json_object"}


def _presentable(message: ChatMessage, concessions: Concessions) -> ChatMessage:
    if not message.text.strip():
        message = replace(message, text="" if message.tool_calls else SILENCE)
    return replace(message, replay=None) if REPLAY in concessions.refused else message


def _adaptable(request: Request, wire: Wire) -> list[str]:
    """What this request holds, beside optional fields, that has an honest substitute."""
    is_chat = isinstance(wire, ChatWire)
    present = {
        SYSTEM_ROLE: wire.system,
        SCHEMA: request.schema,
        REASONING: request.level,
        REPLAY: any(message.replay for message in request.messages),
        BARE_HISTORY: is_chat and request.tools and not wire.reasoning_back,
        OLD_CAP_FIELD: is_chat,
        CACHE_FIELD: any(message.shared for message in wire.messages),
    }
    return [name for name, is_present in present.items() if is_present]


def _tokens_in(request: Request) -> int:
    texts = [request.system, *(message.text for message in request.messages), *map(repr, request.tools)]
    texts += (call.arguments for message in request.messages for call in message.tool_calls)
    return estimated_tokens("".join(texts))


def estimated_tokens(text: str) -> int:
    return math.ceil(len(text.encode("utf-8", "replace")) / _BYTES_A_TOKEN)
