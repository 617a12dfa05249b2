"""What a model has turned out to refuse, and what to give up next when it rejects a request."""

import re
from dataclasses import dataclass, field

from trapbench.models.remote.faults import FaultError, Kind

SYSTEM_ROLE = "the system role"
SCHEMA = "the schema"
OLD_CAP_FIELD = "max_tokens"
BARE_HISTORY = "a history without reasoning"
REPLAY = "signed reasoning"
REASONING = "reasoning of any kind"
NO_ROOM = "a cap with no room for reasoning"
THOUGHT_UNASKED = "it used up the cap on a thought that was not asked for"

_SMALLEST_CEILING = 256
_STRICT_ROUTING = "provider.require_parameters"
_VAGUE = re.compile(r"invalid.argument", re.IGNORECASE)
_CAP = re.compile(r"max_?(completion_|output_|new_)?tokens|num_predict|output tokens", re.IGNORECASE)
_SIGNS = {
    OLD_CAP_FIELD: r"use \W?max_completion_tokens",
    BARE_HISTORY: r"reasoning_content.{0,60}(missing|passed back)|missing.{0,20}reasoning_content",
    REPLAY: r"signature|encrypted|reasoning_details|thinking\W{1,3}block|item .{0,80}reasoning",
    SYSTEM_ROLE: r"\bsystem\W{1,3}(role|message|prompt|instruction)|role\W{1,6}system|developer instruction"
    r"|roles must alternate|only user and assistant roles|support\W{1,3}system\b",
    SCHEMA: r"schema|response_format|\bformat\b|structured output|json mode|grammar",
    REASONING: r"(not|n't) support (thinking|reasoning)\W*$|^(thinking|reasoning) is not (supported|enabled)",
    NO_ROOM: THOUGHT_UNASKED,
    "temperature": r"temperature|greedy",
    "include": r"encrypted|^include:",
    _STRICT_ROUTING: r"requested parameters",
    "chat_template_kwargs": r"chat_template_kwargs|enable_thinking",
    "stream_options": r"stream_options|include_usage",
    "reasoning.summary": r"summar(y|ies)",
}
_LEVEL = re.compile(r"reason|think|effort|budget_tokens|\b(xhigh|minimal)\b|['\"`]max['\"`]", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Offer:
    """The parts of one request that could be given up."""

    model: str
    optional: tuple[str, ...]
    """Fields by their paths, and the things named above."""
    setting: str | None
    switches_off: bool
    cap: int
    room: int


@dataclass(slots=True)
class Concessions:
    refused: set[str] = field(default_factory=set)
    most_output: int | None = None
    most_room: int | None = None
    """What the context leaves for reasoning, in this call alone."""

    def adopt(self, other: "Concessions") -> None:
        """Take over what holds for the model as a whole."""
        self.refused |= other.refused - {REPLAY}
        self.most_output = min(filter(None, (self.most_output, other.most_output)), default=None)

    def concede(self, fault: FaultError, offer: Offer) -> bool:
        """Give up the part that the service blames. False if it blames nothing that we can do without."""
        if fault.kind is Kind.OVERFLOW:
            # Some services count the cap against the context, and llama-server and Ollama do not.
            blames_cap = _CAP.search(fault.detail) or re.search("completion|output|requested", fault.detail)
            return bool(blames_cap) and self._halve_room(offer)
        if fault.kind is not Kind.REJECTED:
            return False
        complaint = _complaint(fault.detail, offer.model)
        blamed = {name for name in offer.optional if _is_blamed(name, complaint)}
        # With no field named, the ones that mean least to the answer go first.
        if _STRICT_ROUTING in blamed:
            blamed = set(offer.optional) & {"temperature", "seed"} or blamed
        # A complaint about one field may mention a format in passing.
        if blamed := blamed - {SCHEMA} or blamed:
            self.refused |= blamed
            return True
        if _CAP.search(complaint) and "budget_tokens" not in complaint:
            return self._lower_ceiling(complaint, offer)
        # Gemini names no field when it will not stop thinking.
        if offer.setting and (_LEVEL.search(complaint) or (offer.switches_off and _VAGUE.search(complaint))):
            self.refused.add(offer.setting)
            return True
        return False

    def _halve_room(self, offer: Offer) -> bool:
        self.most_room = offer.room // 2 if offer.room > _SMALLEST_CEILING else 0
        return offer.room > 0

    def _lower_ceiling(self, detail: str, offer: Offer) -> bool:
        numbers = (int(digits.replace(",", "")) for digits in re.findall(r"\b\d{1,7}(?:,\d{3})?\b", detail))
        # A status quoted in the message is no ceiling.
        named = [n for n in numbers if _SMALLEST_CEILING <= n < offer.cap and n not in (400, 422)]
        if not named:
            return self._halve_room(offer)
        self.most_output = max(named)
        return True


def _complaint(detail: str, model: str) -> str:
    """Without the model's name and any list of what is allowed, whose words are not being blamed."""
    detail = re.split(r"(?i)expected one of|\b(?:supported|allowed|valid) (?:parameters|fields)\b", detail)[0]
    return re.sub(rf"(?<![\w-]){re.escape(model)}(?![\w-])", "", detail)


def _is_blamed(name: str, detail: str) -> bool:
    sign = _SIGNS.get(name) or rf"(?<![a-z]){re.escape(name.rpartition('.')[2])}(?![a-z])"
    return re.search(sign, detail, re.IGNORECASE) is not None
