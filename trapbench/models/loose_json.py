"""JSON from outside, whose shape is never certain, and request fields named by dotted paths."""

import math
from collections.abc import Callable, Mapping
from typing import Any

Json = dict[str, Any]


def dig(value: Any, path: str) -> Any:
    """The value at a dotted path, or None."""
    for name in path.split("."):
        if not isinstance(value, dict):
            return None
        value = value.get(name)
    return value


def count(value: Any, path: str) -> int | None:
    found = dig(value, path)
    return found if type(found) is int and 0 <= found < 2**53 else None


def switch(value: Any, path: str) -> bool | None:
    found = dig(value, path)
    return found if isinstance(found, bool) else None


def items(value: Any, path: str) -> list[Any]:
    found = dig(value, path)
    return found if isinstance(found, list) else []


def amount(value: Any) -> float | None:
    """A finite number that is not negative, also when it is quoted."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and number >= 0 else None


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """The value with each of its strings changed, the names of fields too."""
    if isinstance(value, dict):
        return {change(name): map_strings(item, change) for name, item in value.items()}
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def nested(fields: Mapping[str, Any]) -> Json:
    """{"a.b": 1} as {"a": {"b": 1}}."""
    result: Json = {}
    for path, value in fields.items():
        for name in reversed(path.split(".")):
            value = {name: value}  # noqa: PLW2901
        result = merged(result, value)
    return result


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> Json:
    """Both tables as one; `over` wins, and tables inside them are merged too."""
    result = dict(base)
    for name, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(result.get(name), dict)
        result[name] = merged(result[name], value) if both_tables else value
    return result
