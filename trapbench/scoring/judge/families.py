"""Which models are one model, or of one family, as far as their names tell."""

import re
from functools import lru_cache

_FAMILIES = (
    "claude|sonnet|opus|haiku|fable|mythos",
    "deepseek",
    r"gpt|chatgpt|o\d",
    "gemini|gemma",
    "qwen|qwq",
    "mistral|ministral|mixtral|magistral|devstral|codestral",
    *("llama", "phi", "smollm", "glm", "kimi", "grok", "command|aya", "granite", "olmo", "minimax"),
)
_DATE = re.compile(r"[-_@](?:\d{4}-\d\d-\d\d|\d\d-\d{4}|\d{8}|\d{4}|0\d\d)$")


def _bare_name(model: str) -> str:
    """Without the provider, owner, quantisation and punctuation by which one model goes in several places."""
    name = re.split(r"[/\\]", model.partition(":")[2].lower())[-1]
    return re.sub(r"[-_.:](gguf|latest|free|i?q\d\w*|b?f16)(?![a-z\d])", "", name)


def is_same_model(one: str, other: str) -> bool:
    return re.sub(r"\W|_", "", _bare_name(one)) == re.sub(r"\W|_", "", _bare_name(other))


@lru_cache(maxsize=4096)
def is_same_family(one: str, other: str) -> bool:
    def family(model: str) -> str | None:
        name = _bare_name(model)
        return next((names for names in _FAMILIES if re.search(rf"(?<![a-z])({names})(?![a-z])", name)), None)

    return is_same_model(one, other) or (family(one) is not None and family(one) == family(other))


def is_served_as(asked: str, served: str) -> bool:
    """Whether a service's name for the model that answered is the asked one, perhaps with its date."""
    ours, theirs = (
        _bare_name(f":{name}".removesuffix(":nitro").removesuffix(":floor").removesuffix(":online"))
        for name in (asked, served)
    )
    return any(is_same_model(f":{ours}", f":{name}") for name in (theirs, _DATE.sub("", theirs)))
