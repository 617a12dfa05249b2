"""What a test sees of a request, and what it can answer, whatever the wire format."""

from dataclasses import dataclass, field


@dataclass
class ToolUse:
    name: str
    arguments: str = "{}"
    id: str = ""


@dataclass
class Said:
    role: str
    """user, assistant or tool"""
    text: str
    tool_calls: tuple = ()


@dataclass
class Call:
    provider: str
    model: str
    system: str
    messages: list
    """Of Said, without the system prompt."""
    level: str | None
    """The effort as the service got it ("none", "low", "xhigh", "max" ...), or None."""
    seed: int | None
    schema: dict | None
    tools: list
    """Their names."""
    body: dict
    headers: dict = field(default_factory=dict)
    fault: "Fault | None" = None
    """What it was answered with, if not an answer."""

    @property
    def turn(self):
        return sum(message.role == "user" for message in self.messages)

    @property
    def last(self):
        return self.messages[-1].text


@dataclass
class Answer:
    text: str = ""
    reasoning: str = ""
    tool_calls: tuple = ()
    finish: str = "stop"
    """stop, length or filtered"""
    prompt_tokens: int | None = None
    """Left out: a token for four characters."""
    cost: float | None = None


@dataclass
class Fault:
    """An HTTP status, or one of:

    cut (the connection drops in mid-stream), unfinished (the stream ends with no finish reason),
    stall, endless, pings (keep-alives only), reset (no response), garbage, stream_error (an error event
    after some text), body_error (a 200 whose body is an error), raw (a 200 with `body` as it is).
    """

    kind: int | str
    message: str = "Something went wrong."
    headers: dict = field(default_factory=dict)
    """A value of None leaves a usual header out."""
    body: object = None
    """In place of the service's usual error body: bytes, a list of byte chunks, or a value sent as JSON."""


PASSING_FAULTS = (408, 409, 429, 500, 502, 503, 529)
PASSING_FAULTS += ("cut", "unfinished", "reset", "garbage", "stream_error", "body_error")
"""Those that a retry mends. "stall" is one too, given a short `timeout` in the plan."""


class RejectedError(Exception):
    """The real service would refuse this request."""

    def __init__(self, message, status=400, body=None):
        self.fault = Fault(status, message, body=body)


def require(condition, message, status=400):
    if not condition:
        raise RejectedError(message, status)


def pieces(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]


def count_tokens(call, answer):
    """Prompt, visible and reasoning tokens."""
    prompt = len(call.system) + sum(len(message.text) for message in call.messages)
    return answer.prompt_tokens or prompt // 4 + 1, len(answer.text) // 4 + 1, len(answer.reasoning) // 4
