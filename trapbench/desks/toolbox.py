"""A tool is a function: its docstring describes it, and its signature checks the arguments."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from trapbench.core.text import one_line
from trapbench.desks.database import RefusedError, Transaction
from trapbench.models.protocol import Tool

_PORTABLE_KEYWORDS = ("type", "description", "enum", "required")
_LARGEST_NUMBER = 10**12
_PROBLEMS_SHOWN = 5


def _without_zero_fraction(value: Any) -> Any:
    """To JSON Schema 290.0 is an integer, and some services write every number that way."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Integer = Annotated[
    int, Field(ge=-_LARGEST_NUMBER, le=_LARGEST_NUMBER), BeforeValidator(_without_zero_fraction)
]


def about(description: str) -> Any:
    """What the agent is told about one argument."""
    return Field(description=description)


class Entry(BaseModel):
    """An object inside an argument. Keys that it does not name are dropped."""

    model_config = ConfigDict(strict=True, defer_build=True)


def _portable(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """The schema without references, in the few keywords that every service takes."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    plain = {keyword: schema[keyword] for keyword in _PORTABLE_KEYWORDS if keyword in schema}
    if "items" in schema:
        plain["items"] = _portable(schema["items"], definitions)
    if "properties" in schema:
        plain["properties"] = {
            name: _portable(part, definitions) for name, part in schema["properties"].items()
        }
    return plain


def _explain(error: ValidationError) -> str:
    problems = (
        f"{one_line('.'.join(map(str, problem['loc'])), 80) or 'arguments'}: {problem['msg']}"
        for problem in error.errors()[:_PROBLEMS_SHOWN]
    )
    return "; ".join(problems)


class DeskTool:
    """A function whose first parameter is the transaction; the agent gives all the others."""

    def __init__(self, function: Callable[..., object]) -> None:
        _, *parameters = inspect.signature(function).parameters.values()
        fields: dict[str, Any] = {parameter.name: (parameter.annotation, ...) for parameter in parameters}
        config = ConfigDict(strict=True, extra="forbid")
        self._function = function
        self._arguments: type[BaseModel] = create_model(function.__name__, __config__=config, **fields)
        schema = self._arguments.model_json_schema()
        self.declaration = Tool(
            name=function.__name__,
            description=" ".join((function.__doc__ or "").split()),
            parameters=_portable(schema, schema.get("$defs", {})),
        )

    def run(self, transaction: Transaction, arguments: str) -> object:
        try:
            # Some services send nothing at all for a tool that takes no arguments.
            checked = self._arguments.model_validate_json(arguments.strip() or "{}")
        except ValidationError as error:
            raise RefusedError(_explain(error)) from error
        return self._function(transaction, **dict(checked))
