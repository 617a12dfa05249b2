"""Tells a key from a name or a setting, so that one pasted into a plan is neither stored nor shown."""

import os
import re
from typing import Any

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
"""How a header names an environment variable."""
SECRET_NAME = re.compile(
    r"authorization|cookie|secret|password|credential|api.?key|(access|auth).?token"
    r"|(^|[-_])(?<!(?:bos|eos|pad)_)(keys?|token|auth)$",
    re.IGNORECASE,
)
HIDDEN = "[key]"

_KEY = re.compile(
    r"""(?<![A-Za-z0-9]) (?: (?<!\w-)(?:sk|xai|pplx|nvapi|csk)-(?=[\w-]{0,60}?[A-Za-z0-9]{13})[\w-]{16,}
        | (?:hf|sk|gsk|ghp|r8|fw|tgp|github_pat)_(?:v1_)?[A-Za-z0-9]{16}\w* | AIza[\w-]{20,}
        | eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+ )
    | \b(?:Bearer|Basic)\ (?=[A-Za-z]*[\d._~+/=-])[\w.~+/=-]{8,}\s*$""",
    re.VERBOSE,
)
_SHORTEST_KEY = 16
_UNBROKEN = re.compile(rf"[A-Za-z0-9]{{{_SHORTEST_KEY},}}")
_NAMES_A_KEY = re.compile(r"(?:key|token|secret|credentials?)\d?$", re.IGNORECASE)


def _has_random_word(text: str) -> bool:
    """Digits are strewn through it, as through no name or word."""
    return any(len(re.findall(r"\d+", word)) > 2 for word in _UNBROKEN.findall(text))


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
    has_odd_word = any(not _NAMES_A_KEY.search(word) for word in _UNBROKEN.findall(name))
    return name in os.environ or not (has_odd_word or _has_random_word(name) or hiding_keys(name) != name)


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
        return type(value)(
            _item_without_keys(inner, before, name)
            for before, inner in zip(["", *value], value, strict=False)
        )
    if not isinstance(value, str) or value == HIDDEN:
        return value
    if variables := VARIABLE.findall(value):
        is_clean = all(map(is_variable_name, variables)) and not _has_random_word(value)
        return hiding_keys(value) if is_clean else HIDDEN
    is_secret = (name != "prompt_cache_key" and SECRET_NAME.search(name)) or re.fullmatch(
        r"\s*Bearer \S+", value
    )
    return HIDDEN if is_secret else hiding_keys(value)


def _item_without_keys(item: Any, before: Any, name: str) -> Any:
    """A list gives its items no names, so the item before may be one: ["--api-key", "…"]."""
    if not isinstance(item, str):
        return without_keys(item, name)
    is_named = isinstance(before, str) and SECRET_NAME.search(before) and len(item) >= _SHORTEST_KEY
    is_key = (is_named and " " not in before) or (_UNBROKEN.fullmatch(item) and _has_random_word(item))
    return HIDDEN if is_key else without_keys(item, name)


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
