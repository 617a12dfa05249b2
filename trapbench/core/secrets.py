"""Tells a key from a name or a setting, so that one pasted into a plan is neither stored nor shown."""

import os
import re
from typing import Any

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
"""How a header names an environment variable."""
SECRET_NAME = re.compile(
    r"authorization|cookie|secret|password|credential|api.?key|(^|[-_])(keys?|token|auth)$", re.IGNORECASE
)
HIDDEN = "[key]"

_KEY = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:sk|xai|pplx|nvapi|csk)-[\w-]{16,}|(?:hf|sk|gsk|ghp|r8|fw|tgp)_(?:v1_)?[A-Za-z0-9]{16,}|AIza[\w-]{20,})"
    r"|\bBearer [\w.~+/=-]{8,}$"
)
_SHORTEST_KEY = 16
_LONGEST_WORD = 27
_CAPITALS_BY_CHANCE = 0.35


def _is_random(word: str) -> bool:
    if len(word) < _SHORTEST_KEY:
        return False
    capitals = sum(map(str.isupper, word)) / len(word)
    has_mixed_case = word != word.upper() and capitals > _CAPITALS_BY_CHANCE
    return len(word) > _LONGEST_WORD or has_mixed_case or len(re.findall(r"\d+", word)) > 2


def _held_keys() -> list[str]:
    """Whatever their form, these are keys on this machine."""
    held = (value.strip() for name, value in os.environ.items() if SECRET_NAME.search(name))
    return [value for value in held if len(value) >= _SHORTEST_KEY and not os.path.isabs(value)]  # noqa: PTH117


def hiding_keys(text: str) -> str:
    for key in _held_keys():
        text = text.replace(key, HIDDEN)
    return _KEY.sub(HIDDEN, text)


def is_variable_name(name: str) -> bool:
    if not re.fullmatch(r"[A-Za-z_]\w*", name):
        return False
    is_long_and_mixed = len(name) > 24 and re.search("[a-z]", name) and re.search(r"\d", name)
    looks_like_a_key = is_long_and_mixed or any(map(_is_random, name.split("_"))) or hiding_keys(name) != name
    return name in os.environ or not looks_like_a_key


def without_keys(value: Any, name: str = "") -> Any:
    """A setting of any depth, with every key in it hidden. `name` is the field that it stands in."""
    if isinstance(value, dict):
        # As in { name = "Authorization", value = "…" }.
        label = str(value.get("name", ""))
        return {
            hiding_keys(field): without_keys(inner, label if field == "value" else field)
            for field, inner in value.items()
        }
    if isinstance(value, list | tuple):
        return type(value)(without_keys(inner, name) for inner in value)
    if not isinstance(value, str) or value == HIDDEN:
        return value
    if variables := VARIABLE.findall(value):
        return hiding_keys(value) if all(map(is_variable_name, variables)) else HIDDEN
    is_secret = (name != "prompt_cache_key" and SECRET_NAME.search(name)) or re.fullmatch(
        r"\s*Bearer \S+", value
    )
    return HIDDEN if is_secret else hiding_keys(value)


def entry_without_keys(entry: Any) -> Any:
    """For a run that an earlier version saved with a key in a model's entry, and that must still open."""
    if not isinstance(entry, dict):
        return entry
    cleaned = {
        field: inner if field == "api_key_env" else without_keys(inner) for field, inner in entry.items()
    }
    if not is_variable_name(str(entry.get("api_key_env", "UNSET"))):
        cleaned["api_key_env"] = "KEY_PASTED_INTO_THE_PLAN"
    return cleaned
