"""Reads a file as its type. Where it does not fit, messages name the file, the field and the fix."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from trapbench.core.errors import InputError
from trapbench.core.key import Key
from trapbench.core.plan import Plan
from trapbench.core.scene import Scene
from trapbench.core.schema import Written, did_you_mean
from trapbench.core.text import one_line
from trapbench.files.reading import parse_toml, read_toml_text

Shape = TypeVar("Shape", bound=BaseModel)
MOST_PROBLEMS = 8

_FIXES = {
    "missing": "this field is missing; add it",
    "string_type": 'write text in "quotes"',
    "string_too_short": "it is empty; fill it in or remove the line",
    "string_too_long": "it is longer than the limit of {max_length} characters",
    "string_pattern_mismatch": 'write a short name with no spaces: "my-scene", or "cs" for a language',
    "int_type": "write a whole number",
    "int_parsing": "write a whole number",
    "int_from_float": "write a whole number",
    "float_type": "write a number",
    "float_parsing": "write a number",
    "finite_number": "write a finite number",
    "bool_type": "write true or false",
    "bool_parsing": "write true or false",
    "dict_type": "write a table, with its name in [brackets] above its fields",
    "model_type": "write a table, with its name in [brackets] above its fields ([[double]] in a list)",
    "greater_than": "write a number above {gt}",
    "greater_than_equal": "write {ge} or more",
    "less_than_equal": "the limit is {le}",
    "too_short": "it needs at least {min_length}; add what is missing",
    "too_long": "the limit is {max_length}, and there are {actual_length}",
}


class Origins(dict[str, tuple[str, str]]):
    """For a table merged from several files: by field, the file that gave it and what it is called there."""

    def trace(self, message: str, source: str) -> tuple[str, str]:
        """The file to blame for the field that starts the message, and the message in that file's terms."""
        for field in sorted(self, key=len, reverse=True):
            if f"{message}:".startswith((f"{field}:", f"{field}.", f"{field}[")):
                file, own_field = self[field]
                return file, own_field + message.removeprefix(field)
        return source, message


def validate(shape: type[Shape], table: Any, source: str, origins: Origins | None = None) -> Shape:
    try:
        return shape.model_validate(table)
    except ValidationError as error:
        problems = _first_causes(error.errors(include_url=False))
    trace = (origins or Origins()).trace
    lines = [": ".join(trace(_describe(shape, problem), source)) for problem in problems[:MOST_PROBLEMS]]
    if len(problems) > MOST_PROBLEMS:
        lines.append(f"{source}: and {len(problems) - MOST_PROBLEMS} more")
    raise InputError("\n".join(lines))


def _first_causes(problems: list[ErrorDetails]) -> list[ErrorDetails]:
    """Without echoes: a list is not too short because its entry is wrong, nor is a mistyped field missing."""
    parents = {problem["loc"][:depth] for problem in problems for depth in range(len(problem["loc"]))}
    mistyped = {problem["loc"][:-1] for problem in problems if problem["type"] == "extra_forbidden"}
    return [
        problem
        for problem in problems
        if not (problem["type"] == "too_short" and problem["loc"] in parents)
        and not (problem["type"] == "missing" and problem["loc"][:-1] in mistyped)
    ]


def _describe(shape: type[BaseModel], problem: ErrorDetails) -> str:
    field = "".join(
        f"[{part + 1}]" if isinstance(part, int) else f".{one_line(part, 40)}"
        for part in problem["loc"]
        if part != "[key]"
    ).lstrip(".")
    fix = _fix(shape, problem)
    if not field:
        return fix
    # A check across a table's fields starts its message with the field that it blames.
    return f"{field}.{fix}" if re.match(r"[a-z_\d.\[\]]+: ", fix) else f"{field}: {fix}"


def _fix(shape: type[BaseModel], problem: ErrorDetails) -> str:
    kind, context = problem["type"], problem.get("ctx", {})
    if kind == "value_error":
        return str(context["error"])
    if kind == "literal_error":
        word = one_line(str(problem["input"]), 20)
        allowed = re.findall("'([^']*)'", context["expected"])
        return f'"{word}" is not allowed; {did_you_mean(word, allowed)}'
    if kind == "extra_forbidden":
        return _unknown_field(shape, problem["loc"])
    return _FIXES[kind].format(**context) if kind in _FIXES else problem["msg"]


def _unknown_field(shape: type[BaseModel], place: Sequence[int | str]) -> str:
    name, table = str(place[-1]), shape
    for part in place[:-1]:
        if isinstance(part, str) and part in table.model_fields:
            table = next(_shapes_in(table.model_fields[part].annotation), table)
    if "api_key_env" in table.model_fields and re.fullmatch(r"(?i)(api.?)?(key|token)", name):
        return 'a key must not stand in a plan; name its variable instead: api_key_env = "MY_KEY"'
    if table is not shape and name in shape.model_fields:
        return "this field belongs at the top of the file; move it above the first [table]"
    names = [field.alias or field_name for field_name, field in table.model_fields.items()]
    return f"there is no such field; {did_you_mean(name, names)}"


def _shapes_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _shapes_in(inner)


_KINDS: tuple[type[Written], ...] = (Plan, Scene, Key)


def kinds_of(table: dict[str, Any]) -> list[type[Written]]:
    """Usually one; none or several when the file has a mistake."""
    return [kind for kind in _KINDS if kind.TELLING_FIELDS & table.keys()]


def read_table(shape: type[BaseModel], path: Path) -> tuple[dict[str, Any], str]:
    """The file's unchecked table, and its text. A file of another kind is refused."""
    text = read_toml_text(path)
    table = parse_toml(text, str(path))
    kinds = kinds_of(table)
    if kinds and not any(kind is shape for kind in kinds):
        found, wanted = kinds[0].__name__.lower(), shape.__name__.lower()
        raise InputError(f"{path}: this is a {found}; name a {wanted} here")
    return table, text


def read_as(shape: type[Shape], path: Path) -> tuple[Shape, str]:
    """The file's content, and its text."""
    table, text = read_table(shape, path)
    return validate(shape, table, str(path)), text
