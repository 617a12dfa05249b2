"""Writes a request in the form that one model is known to accept."""

import hashlib
import json
from dataclasses import dataclass, replace

from trapbench.core.model_spec import ModelSpec
from trapbench.models.protocol import ChatMessage, Request, Workload
from trapbench.models.remote import levels
from trapbench.models.remote.abilities import Abilities
from trapbench.models.remote.concessions import (
    BARE_HISTORY,
    OLD_CAP_FIELD,
    REASONING,
    REPLAY,
    SCHEMA,
    SYSTEM_ROLE,
    Concessions,
    Offer,
)
from trapbench.models.remote.levels import NOTHING, Setting
from trapbench.models.remote.loose_json import Json, dig, merged, nested
from trapbench.models.remote.services import SERVICES
from trapbench.models.remote.token_limits import TokenCap, cap_for, context_for
from trapbench.models.remote.wires.anthropic import AnthropicWire
from trapbench.models.remote.wires.base import Ask, Wire
from trapbench.models.remote.wires.chat import ChatWire
from trapbench.models.remote.wires.ollama import OllamaWire
from trapbench.models.remote.wires.responses import ResponsesWire

SILENCE = "…"
"""Stands in the history for an empty message, which many services reject."""
_WIRES: dict[str, type[Wire]] = {
    "chat": ChatWire,
    "responses": ResponsesWire,
    "anthropic": AnthropicWire,
    "ollama": OllamaWire,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Composed:
    wire: Wire
    body: Json
    offer: Offer
    level_sent: str
    sampling: Json


class Composer:
    def __init__(self, spec: ModelSpec, abilities: Abilities, workload: Workload) -> None:
        self._spec = spec
        self._service = SERVICES[spec.provider]
        self._wire_type = _WIRES[self._service.wire]
        context = context_for(spec, workload, abilities) if self._wire_type.context_field else spec.context
        self._abilities = replace(abilities, context=context or abilities.context)

    def compose(self, request: Request, concessions: Concessions) -> Composed:
        setting = self._setting(request, concessions)
        cap = cap_for(self._spec, request, setting, self._abilities, concessions)
        wire = self._wire_type(self._ask(request, concessions))
        cap_field = "max_completion_tokens" if OLD_CAP_FIELD in concessions.refused else wire.cap_field
        fields = {**setting.fields, cap_field: cap.total}
        if setting.budget_field:
            fields[setting.budget_field] = cap.room
        if wire.context_field:
            fields[wire.context_field] = self._abilities.context
        extras = self._extras(request, setting, cap, wire)
        extras = {path: value for path, value in extras.items() if path not in concessions.refused}
        fields |= extras | self._schema_fields(request, concessions, wire)
        body = merged(merged(wire.body(), nested(fields)), self._spec.request)
        sampled = {
            "temperature": dig(body, wire.temperature_field),
            "seed": dig(body, self._service.seed_field or "seed"),
            "max_tokens": dig(body, cap_field),
        }
        offer = Offer(
            model=self._spec.target,
            optional=tuple(
                name for name in (*extras, *_adaptable(request, wire)) if name not in concessions.refused
            ),
            setting=None if setting is NOTHING else setting.name,
            cap=cap.total,
            room=cap.room,
        )
        sampling = {name: value for name, value in sampled.items() if value is not None}
        return Composed(
            wire=wire, body=body, offer=offer, level_sent=levels.in_words(body), sampling=sampling
        )

    def _setting(self, request: Request, concessions: Concessions) -> Setting:
        if request.level is None or self._abilities.reasons is False or REASONING in concessions.refused:
            return NOTHING
        for setting in self._service.ladder(request.level):
            says_something = setting.fields or setting.extras.keys() - concessions.refused
            if says_something and setting.name not in concessions.refused and self._abilities.allow(setting):
                return setting
        return NOTHING

    def _ask(self, request: Request, concessions: Concessions) -> Ask:
        system = request.system
        if request.schema and (SCHEMA in concessions.refused or not self._service.takes_schema):
            schema = json.dumps(request.schema, ensure_ascii=False)
            system = f"{system}\n\nAnswer with one JSON object that follows this schema: {schema}".lstrip()
        messages = [_presentable(message, concessions) for message in request.messages]
        if system and SYSTEM_ROLE in concessions.refused:
            messages[0] = replace(messages[0], text=f"{system}\n\n{messages[0].text}")
            system = ""
        demanded = self._service.wants_reasoning_back or BARE_HISTORY in concessions.refused
        return Ask(
            model=self._spec.target,
            system=system,
            messages=tuple(messages),
            tools=request.tools,
            reasoning_back=demanded and bool(request.tools),
        )

    def _extras(self, request: Request, setting: Setting, cap: TokenCap, wire: Wire) -> Json:
        service = self._service
        extras = wire.extras() | service.extras | setting.extras
        for prefix, fields in service.extras_by_prefix.items():
            extras |= fields if self._spec.target.startswith(prefix) else {}
        if request.schema:
            extras |= service.schema_extras
        if service.seed_field and request.seed is not None:
            extras[service.seed_field] = request.seed
        if service.conversation_field and request.conversation:
            digest = hashlib.sha256(request.conversation.encode("utf-8", "replace"))
            extras[service.conversation_field] = digest.hexdigest()[:32]
        if self._abilities.thinking_cap_field and cap.room:
            extras[self._abilities.thinking_cap_field] = cap.room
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
        SYSTEM_ROLE: wire.ask.system,
        SCHEMA: request.schema,
        REASONING: request.level,
        REPLAY: any(message.replay for message in request.messages),
        BARE_HISTORY: is_chat and request.tools and not wire.ask.reasoning_back,
        OLD_CAP_FIELD: is_chat,
    }
    return [name for name, is_present in present.items() if is_present]
