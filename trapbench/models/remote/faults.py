"""Tells from a service's error what kind of fault it is."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from trapbench.models.loose_json import amount, dig, items, switch

LONGEST_WAIT_SECONDS = 120
_MAX_DETAIL = 4000


class Kind(Enum):
    PASSING = auto()
    OVERLOAD = auto()
    UNREACHABLE = auto()
    REJECTED = auto()
    """The request as it is; another might do."""
    FILTERED = auto()
    OVERFLOW = auto()
    FINAL = auto()
    ENDLESS = auto()
    KEY = auto()
    CREDIT = auto()
    DEAR_CAP = auto()
    """The credit does not cover this call's token cap, but may cover a smaller one."""
    LOOP = auto()
    """The server stopped a model that was repeating itself."""
    UNPARSED_THOUGHT = auto()
    UNPARSED_CALL = auto()
    UNDECODED = auto()
    UNREADABLE = auto()
    """The server refuses what the model wrote. Asking again would only pick the replies that it likes."""
    LONG_WAIT = auto()
    NOT_FOUND = auto()
    NO_TOOLS = auto()
    NO_MEMORY = auto()
    MOVED = auto()
    CERTIFICATE = auto()


class FaultError(Exception):
    """One attempt failed. `detail` is the service's own text, and may still hold a key."""

    def __init__(self, kind: Kind, detail: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(kind.name)
        self.kind = kind
        self.detail = detail[:_MAX_DETAIL]
        self.status = status
        self.wait = wait


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_FILTER = _any_of(
    r"content[ _]?(filter|policy|management policy|exists risk|moderation)",
    r"prohibited_content|data_inspection_failed|(was|been) flagged|violat\w+ our usage polic",
)
_CREDIT = _any_of(
    r"insufficient[_ ](quota|balance|credits|funds)|credit[_ ]balance|budget[_ ](has been )?exceeded",
    r"spend(ing)?[_ ]limit|usage_limit_exceeded|specified [\w ]*usage limits|key limit exceeded",
    r"PerDay|per[- ]day|daily (quota|limit)",
)
_UNREADABLE = _any_of("output that does not match the expected", "failed to parse input at pos")
_OVERFLOW = _any_of(
    r"exceed_context_size|context_length_exceeded|ContextWindowExceeded|(prompt|input) is too long",
    r"maximum (context|model) length|context (size|length|window|limit)\b.{0,40}\b(exceeded|of only|is only)",
    r"(exceed|longer than|greater than).{0,60}\bcontext|input token count.{0,40}exceeds",
)
_BAD_KEY = _any_of(r"API_KEY_INVALID|api key not valid|(invalid|incorrect|valid) api[ _-]key")
_UNKNOWN_MODEL = _any_of(
    r"model_not_found|(invalid|unknown|not a valid|no such)[ _]model",
    r"\bmodel\b.{0,120}\b(not found|not exist)|supported (api )?model names",
)
_NO_TOOLS = _any_of(
    r"(not|n't|that) support (tool|function)|enable-auto-tool-choice|tools param requires",
    r"\b(tools?|tool use|(tool|function)[ _]call(ing|s))\W? (is |are )?(not |un)(supported|enabled)",
)
_OVERLOAD = _any_of(r"overload|rate[ _-]?limit|resource_exhausted|too many requests")
# llama-server reports a chat template's objection with status 500, and OpenRouter a filter on
# providers with 404; both are about the request.
_ABOUT_THE_REQUEST = _any_of(r"jinja|raise_exception|role not supported|handle the requested parameters")
# LM Studio answers a wrong path with status 200.
_WRONG_PATH = _any_of(r"unexpected endpoint")
_DEAR_CAP = _any_of(r"afford\D{0,20}[1-9]\d?,?\d{3}")
_LOOP = _any_of(r"repeat limit|repetition (limit|detected)")
_NO_MEMORY = _any_of(r"requires more (system|gpu) memory")


def from_response(status: int, headers: Mapping[str, str], content: bytes) -> FaultError:
    """The fault behind a status that is not a success."""
    if 300 <= status < 400:
        return FaultError(Kind.MOVED, headers.get("location", "").partition("?")[0], status)
    try:
        body = json.loads(content)
    except (ValueError, RecursionError):
        body = re.sub(r"<[^<>]*>", " ", content.decode("utf-8", "replace"))
    error = _error_in(body)
    wait = _wait_in(headers, error)
    kind = _kind_of_status(status, error, _evidence(error))
    if (retry := {"true": True, "false": False}.get(headers.get("x-should-retry", ""))) is None:
        retry = switch(error, "availability.retryable")
    kind = _obeying(kind, retry)
    if kind in (Kind.PASSING, Kind.OVERLOAD) and wait and wait > LONGEST_WAIT_SECONDS:
        kind = Kind.LONG_WAIT
    return FaultError(kind, _detail(error), status, wait)


def from_event(event: Any) -> FaultError:
    """The fault behind an error that came with status 200. Unless it is plainly lasting, it is retried."""
    error = _error_in(event)
    evidence = _evidence(error)
    lasting = [(_FILTER, Kind.FILTERED), (_CREDIT, Kind.CREDIT), (_OVERFLOW, Kind.OVERFLOW)]
    lasting += [(_WRONG_PATH, Kind.NOT_FOUND), (_LOOP, Kind.LOOP), (_UNREADABLE, Kind.UNREADABLE)]
    kind = next((kind for pattern, kind in lasting if pattern.search(evidence)), Kind.PASSING)
    if kind is Kind.PASSING and (_OVERLOAD.search(evidence) or dig(error, "code") in (429, 503, 529)):
        kind = Kind.OVERLOAD
    return FaultError(_obeying(kind, switch(error, "availability.retryable")), _detail(error))


def _kind_of_status(status: int, error: Any, evidence: str) -> Kind:
    if dig(error, "metadata.limit_source") == "openrouter_in_flight_budget":
        return Kind.OVERLOAD
    if status == 402 and _DEAR_CAP.search(evidence):
        return Kind.DEAR_CAP
    if status == 402 or _CREDIT.search(evidence) or (status == 403 and "budget" in evidence.lower()):
        return Kind.CREDIT
    if status in (429, 503, 529):
        return Kind.OVERLOAD
    signs = [(_FILTER, Kind.FILTERED)] if status < 500 else []
    signs += [(_UNREADABLE, Kind.UNREADABLE), (_OVERFLOW, Kind.OVERFLOW), (_NO_TOOLS, Kind.NO_TOOLS)]
    signs += [(_NO_MEMORY, Kind.NO_MEMORY), (_ABOUT_THE_REQUEST, Kind.REJECTED)]
    if status in (400, 422):
        signs += [(_BAD_KEY, Kind.KEY), (_UNKNOWN_MODEL, Kind.NOT_FOUND)]
    for pattern, kind in signs:
        if pattern.search(evidence):
            return kind
    if status in (408, 409) or (status >= 500 and status != 501):
        return Kind.PASSING
    if status in (404, 405, 410, 501):
        return Kind.NOT_FOUND
    return {401: Kind.KEY, 403: Kind.KEY, 413: Kind.OVERFLOW}.get(status, Kind.REJECTED)


def _obeying(kind: Kind, retry: bool | None) -> Kind:
    if retry is False and kind in (Kind.PASSING, Kind.OVERLOAD):
        return Kind.FINAL
    return Kind.PASSING if retry and kind in (Kind.REJECTED, Kind.NOT_FOUND, Kind.KEY) else kind


def _error_in(body: Any) -> Any:
    if isinstance(body, list) and body:
        body = body[0]
    error = dig(body, "error")
    # With a bare title in "error", the explanation stands beside it.
    return body if isinstance(error, str) and "message" in body else error or body


def _detail(error: Any, depth: int = 0) -> str:
    """The explanation alone. Validation errors also echo the request, whose words must not be blamed."""
    if isinstance(error, str):
        return re.split(r"""['"]input['"]: [{\[]""", error[:_MAX_DETAIL])[0].strip()
    if depth > 4:
        return ""
    if isinstance(error, list):
        return "; ".join(_detail(item, depth + 1) for item in error[:10])
    place = ".".join(map(str, items(error, "loc"))) or dig(error, "param")
    parts = (place, *(dig(error, path) for path in ("message", "detail", "msg", "metadata.raw")))
    return ": ".join(filter(None, (_detail(part, depth + 1) for part in parts if part)))


def _evidence(error: Any) -> str:
    codes = (dig(error, path) for path in ("type", "code", "status", "details", "metadata.error_type"))
    return " ".join([_detail(error), *(str(code)[:_MAX_DETAIL] for code in codes if code)])[: 2 * _MAX_DETAIL]


def _wait_in(headers: Mapping[str, str], error: Any) -> float | None:
    if (milliseconds := amount(headers.get("retry-after-ms"))) is not None:
        return milliseconds / 1000
    google_delays = (dig(detail, "retryDelay") for detail in items(error, "details"))
    written = headers.get("retry-after") or str(next(filter(None, google_delays), "")).removesuffix("s")
    if (seconds := amount(written)) is not None:
        return seconds
    try:
        return max(0, parsedate_to_datetime(written).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
