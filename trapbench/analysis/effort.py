"""What a configuration's calls took: reasoning, tokens, money and time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from trapbench.core.records import Message

SAME_REASONING_RATIO = 1.25


@dataclass(frozen=True)
class Effort:
    """None is "not known". The lengths and times are medians over replies."""

    calls: int
    levels_sent: tuple[str, ...]
    temperature: float | None
    """The one that was really sent."""
    reply_words: float | None
    reasoning_tokens: float | None
    reasoning_characters: float | None
    prompt_tokens: int | None
    output_tokens: int | None
    cost: float | None
    first_token_seconds: float | None
    tokens_a_second: float | None
    seconds: float | None
    """Of a whole call."""

    def reasons_more_than(self, other: "Effort") -> bool:
        if self.reasoning_tokens and other.reasoning_tokens is not None:
            return self.reasoning_tokens >= SAME_REASONING_RATIO * other.reasoning_tokens
        if self.reasoning_characters and other.reasoning_characters is not None:
            return self.reasoning_characters >= SAME_REASONING_RATIO * other.reasoning_characters
        return False


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


def total(values: Sequence[float | None]) -> float | None:
    """A sum with an unknown part is unknown."""
    return None if not values or None in values else sum(value for value in values if value is not None)


def _whole(value: float | None) -> int | None:
    return None if value is None else int(value)


def measure(messages: Sequence[Message]) -> Effort:
    makings = [message.making for message in messages if message.making]
    usages = [making.usage for making in makings]
    speeds = (
        making.usage.output_tokens / making.seconds
        for making in makings
        if making.usage.output_tokens and making.seconds
    )
    return Effort(
        calls=len(makings),
        levels_sent=tuple(dict.fromkeys(making.level_sent for making in makings)),
        temperature=makings[0].sampling.get("temperature") if makings else None,
        reply_words=_median(len(m.text.split()) for m in messages if m.text.strip() and not m.tool_calls),
        reasoning_tokens=_median(usage.reasoning_tokens for usage in usages),
        reasoning_characters=_median(len(m.reasoning) for m in messages if m.making or m.reasoning),
        prompt_tokens=_whole(total([usage.prompt_tokens for usage in usages])),
        output_tokens=_whole(total([usage.output_tokens for usage in usages])),
        cost=total([usage.cost for usage in usages]),
        first_token_seconds=_median(making.first_token_seconds for making in makings),
        tokens_a_second=_median(speeds),
        seconds=_median(making.seconds for making in makings),
    )
