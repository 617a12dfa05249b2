"""Tells plans, scenes and keys apart by their fields."""

from pathlib import Path
from typing import Any

from trapbench.core.errors import InputError
from trapbench.core.key import Key
from trapbench.core.plan import Plan
from trapbench.core.scene import Scene
from trapbench.core.schema import Written
from trapbench.files.reading import parse_toml, read_toml_text
from trapbench.files.validation import Shape, validate

_KINDS: tuple[type[Written], ...] = (Plan, Scene, Key)


def kinds_of(table: dict[str, Any]) -> list[type[Written]]:
    """Usually one; none or several when the file has a mistake."""
    return [kind for kind in _KINDS if kind.TELLING_FIELDS & table.keys()]


def read_as(shape: type[Shape], path: Path) -> tuple[Shape, str]:
    """The file's content, and its text."""
    text = read_toml_text(path)
    table = parse_toml(text, str(path))
    kinds = kinds_of(table)
    if kinds and not any(kind is shape for kind in kinds):
        found, wanted = kinds[0].__name__.lower(), shape.__name__.lower()
        raise InputError(f"{path}: this is a {found}; name a {wanted} here")
    return validate(shape, table, str(path)), text
