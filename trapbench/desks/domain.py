"""What makes one kind of desk: its tables and its tools."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from trapbench.desks.toolbox import ToolFunction


class Shape(BaseModel):
    """What the tools rely on in a record. A record may hold more."""

    model_config = ConfigDict(strict=True, defer_build=True, allow_inf_nan=False)


@dataclass(frozen=True, slots=True)
class Table:
    shape: type[Shape]
    null_fields: tuple[str, ...] = ()
    """Added on loading to each record that lacks them."""


@dataclass(frozen=True, slots=True)
class Domain:
    tables: dict[str, Table]
    tools: tuple[ToolFunction, ...]
