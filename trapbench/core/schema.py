"""Building blocks for the types that people write by hand in TOML."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

T = TypeVar("T")


class Written(BaseModel):
    """A table in a hand-written file: a field that we do not know is a typing mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    TELLING_FIELDS: ClassVar[frozenset[str]] = frozenset()
    """For a whole file: the fields by which its kind is known, mistakes included."""


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_keyword(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _as_label(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _no_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("write a number here, not true or false")
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", value.strip()):
        raise ValueError("its comma may mark thousands or decimals; write the number with no comma")
    return value.strip().replace(",", ".")


Many = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
"""A list, or one value standing for a list of one."""

Keyword = Annotated[T, BeforeValidator(_as_keyword)]
"""One of a few fixed words, in any letter case."""

Number = Annotated[T, BeforeValidator(_no_switch)]
"""A number, also when it is quoted or has a decimal comma."""

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Label = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), BeforeValidator(_as_label)
]
Count = Annotated[int, Field(ge=1), BeforeValidator(_no_switch)]


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """The fix for a word that is not among the choices, as the end of an error message."""
    by_lowercase = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word.lower(), by_lowercase, n=1):
        return f'did you mean "{by_lowercase[close[0]]}"?'
    listed = list(by_lowercase.values())
    if not listed:
        return "there is nothing to choose from"
    return "choose from " + ", ".join(listed[:20]) + (", …" if len(listed) > 20 else "")


def repeated(values: Iterable[T]) -> T | None:
    """The first value that stands twice."""
    seen: set[T] = set()
    for value in values:
        if value in seen:
            return value
        seen.add(value)
    return None
