"""The database as one tool call sees it: shared records below, its own copies above."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict

from trapbench.core.text import one_line

T = TypeVar("T")
Record = dict[str, Any]
Tables = dict[str, dict[str, Record]]


class Shape(BaseModel):
    """What the tools rely on in a record. A record may hold more."""

    model_config = ConfigDict(strict=True, defer_build=True, allow_inf_nan=False)

    NULL_FIELDS: ClassVar[tuple[str, ...]] = ()
    """Added on loading to each record that lacks them."""


class RefusedError(Exception):
    """A tool turns a call down. The message is for the agent."""


def find(records: Mapping[str, T], record_id: str, place: str) -> T:
    if record_id not in records:
        raise RefusedError(f'"{one_line(record_id, 80)}" was not found in {place}')
    return records[record_id]


class Transaction:
    """Writes go to `written` alone, so a call that is refused halfway leaves no trace."""

    def __init__(self, shared: Tables, earlier: Tables) -> None:
        self.written: Tables = {table: {} for table in shared}
        self._layers = (self.written, earlier, shared)
        self._shared = shared

    def has(self, table: str, record_id: str) -> bool:
        return any(record_id in layer[table] for layer in self._layers)

    def read(self, table: str, record_id: str) -> Record:
        """The record, not to be changed: other conversations may hold it too."""
        newest = next((layer for layer in self._layers if record_id in layer[table]), self._shared)
        return find(newest[table], record_id, table)

    def scan(self, table: str) -> Iterator[Record]:
        """The current state of each record that was loaded, in the file's order."""
        return (self.read(table, record_id) for record_id in self._shared[table])

    def edit(self, table: str, record_id: str) -> Record:
        """The record, to be changed in place."""
        if record_id not in self.written[table]:
            self.written[table][record_id] = deepcopy(self.read(table, record_id))
        return self.written[table][record_id]

    def add(self, table: str, record_id: str, record: Record) -> None:
        self.written[table][record_id] = record
