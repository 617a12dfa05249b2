"""Changes how a run's table looks, with no call and no record lost."""

from typing import Any, Literal, NamedTuple

from trapbench.core.errors import InputError
from trapbench.core.model_spec import ModelSpec, RowLevel
from trapbench.core.phrase import marked
from trapbench.core.schema import did_you_mean, repeated
from trapbench.core.setup import Setup
from trapbench.core.wording import say
from trapbench.files.validation import validate
from trapbench.runs.extend import changed_plan
from trapbench.runs.rows import free_name
from trapbench.store.run import Run

State = Literal["shown", "hidden", "deleted"]
STATES = {"shown": "", "hidden": marked("hidden"), "deleted": marked("deleted; its records stay on disk")}


class RowId(NamedTuple):
    entry: str
    """Its stored name, which no renaming changes."""
    level: RowLevel


class Listed(NamedTuple):
    id: RowId
    name: str
    tier: str | None
    state: State

    @property
    def label(self) -> str:
        return self.name if self.id.level == "default" else f"{self.name} ({self.id.level})"


class Tidying:
    """Changes, which `setup` then holds. A name, a tier and a place go for all of a model's levels."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.title = run.setup.plan.title
        self._entries = {spec.stored_name: spec for spec in run.setup.plan.models}

    @property
    def setup(self) -> Setup:
        if all(row.state != "shown" for row in self.rows):
            raise InputError(say("A table needs at least one row."))
        return changed_plan(
            self._run.setup.with_plan(models=tuple(self._entries.values())), title=self.title.strip()
        )

    def _levels(self, spec: ModelSpec) -> tuple[RowLevel, ...]:
        return ("default",) if spec.stored_name in self._run.cannot_reason else spec.reasoning or ("default",)

    @property
    def _in_order(self) -> list[str]:
        """By tier, as in the table, and the deleted ones last."""
        tiers = [spec.tier for spec in sorted(self._entries.values(), key=lambda spec: spec.is_deleted)]
        return sorted(
            self._entries,
            key=lambda name: (self._entries[name].is_deleted, tiers.index(self._entries[name].tier)),
        )

    @property
    def rows(self) -> list[Listed]:
        return [
            Listed(
                RowId(spec.stored_name, level),
                spec.display_name,
                spec.tier,
                "deleted" if level in spec.deleted else "hidden" if level in spec.hidden else "shown",
            )
            for spec in map(self._entries.__getitem__, self._in_order)
            for level in self._levels(spec)
        ]

    def named(self, name: str) -> list[RowId]:
        """One row by its label, or all of a model's by its name."""
        for fold in (str, str.casefold):
            if rows := [
                row.id for row in self.rows if fold(name.strip()) in (fold(row.label), fold(row.name))
            ]:
                return [row for row in rows if row.entry == rows[0].entry]
        raise InputError(f'there is no row "{name}"; {did_you_mean(name, (row.label for row in self.rows))}')

    def _change(self, entry: str, **changes: Any) -> None:
        table = self._entries[entry].model_dump(exclude_defaults=True) | changes
        spec = validate(ModelSpec, table, "the row")
        self._entries[entry] = spec.model_copy(update={"id": None if spec.name == entry else entry})

    def rename(self, row: RowId, name: str) -> None:
        if not (name := name.strip()):
            raise InputError(say("Give the row a name."))
        taken = {spec.display_name: entry for entry, spec in self._entries.items() if entry != row.entry}
        if name in taken:
            if not self._entries[taken[name]].is_deleted:
                raise InputError(say("Another row is already named “{name}”.", name=name))
            self._change(taken[name], name=free_name(name, taken))
        self._change(row.entry, name=name)
        if twice := repeated(each.label for each in self.rows):
            raise InputError(say("Another row is already named “{name}”.", name=twice))

    def set_tier(self, row: RowId, tier: str) -> None:
        self._change(row.entry, tier=tier.strip() or None)

    def set_state(self, rows: list[RowId], state: State) -> None:
        for row in rows:
            spec = self._entries[row.entry]
            hidden, deleted = ({*levels} - {row.level} for levels in (spec.hidden, spec.deleted))
            if state != "shown":
                (hidden if state == "hidden" else deleted).add(row.level)
            # The levels that have no row go with the last one that has.
            own = set(self._levels(spec))
            deleted = set(spec.row_levels) if own <= deleted else deleted & own
            self._change(row.entry, hidden=sorted(hidden), deleted=sorted(deleted))

    def move(self, row: RowId, by: int) -> None:
        order = self._in_order
        if 0 <= (place := order.index(row.entry) + by) < len(order):
            self._move_past(row.entry, order[place])

    def move_to(self, row: RowId, place: int) -> None:
        """To where the row of that number is, counted from 1."""
        rows = [each for each in self.rows if each.state != "deleted"]
        if not 1 <= place <= len(rows):
            raise InputError(f"there is no place {place}; choose from 1 to {len(rows)}")
        self._move_past(row.entry, rows[place - 1].id.entry)

    def _move_past(self, entry: str, other: str) -> None:
        """A tier stays together, so past a row of another tier, the whole tier moves."""
        order, entries = self._in_order, self._entries
        if entry == other or entries[entry].is_deleted or entries[other].is_deleted:
            return
        down = order.index(other) > order.index(entry)
        moved, passed = [entry], [other]
        if entries[entry].tier != entries[other].tier:
            moved, passed = (
                [name for name in order if entries[name].tier == entries[one].tier] for one in (entry, other)
            )
            moved.sort(key=lambda name: (name == entry) == down)
        rest = [name for name in order if name not in moved]
        place = rest.index(passed[-1]) + 1 if down else rest.index(passed[0])
        self._entries = {name: entries[name] for name in (*rest[:place], *moved, *rest[place:])}
