"""A desk, and each conversation's own view of it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from trapbench.desks.database import RefusedError, Shape, Tables, Transaction, find
from trapbench.desks.tasks import Task
from trapbench.desks.toolbox import DeskTool
from trapbench.models.protocol import Tool


@dataclass(frozen=True, slots=True)
class Domain:
    """What makes one kind of desk."""

    tables: dict[str, type[Shape]]
    tools: tuple[Callable[..., object], ...]


class View:
    """The database in one conversation. It holds only the records that the conversation wrote."""

    def __init__(self, tables: Tables, toolbox: Mapping[str, DeskTool]) -> None:
        self._shared = tables
        self._toolbox = toolbox
        self._own: Tables = {table: {} for table in tables}

    def call(self, name: str, arguments: str) -> tuple[str, bool]:
        """The text for the agent, and whether the call failed. A failed call changes nothing."""
        transaction = Transaction(self._shared, self._own)
        try:
            result = find(self._toolbox, name, "the tools").run(transaction, arguments)
        except RefusedError as refusal:
            return f"Error: {refusal}", True
        for table, records in transaction.written.items():
            self._own[table].update(records)
        return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False), False

    def changed(self) -> Tables:
        """The whole records that are new or differ from the loaded ones, by table and id. Read only."""
        changed: Tables = {}
        for table, records in self._own.items():
            for record_id, record in records.items():
                if record != self._shared[table].get(record_id):
                    changed.setdefault(table, {})[record_id] = record
        return changed


@dataclass(frozen=True, slots=True, eq=False)
class Desk:
    digest: str
    """Changes with what the three files say, not with how they were saved."""
    policy: str = field(repr=False)
    tasks: dict[str, Task] = field(repr=False)
    tables: Tables = field(repr=False)
    """As loaded. Every conversation shares them, and none changes them."""
    toolbox: Mapping[str, DeskTool] = field(repr=False)

    @property
    def tools(self) -> tuple[Tool, ...]:
        return tuple(tool.declaration for tool in self.toolbox.values())

    def open(self) -> View:
        return View(self.tables, self.toolbox)
