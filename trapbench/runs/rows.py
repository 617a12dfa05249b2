"""Tells which of a changed plan's entries are rows that a run has already."""

import re
import socket
from collections.abc import Callable, Container, Sequence
from itertools import count

from trapbench.core.errors import InputError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.wording import say
from trapbench.models.identity import Identity
from trapbench.models.remote.endpoint import Address
from trapbench.store.run import Run

_NEVER_CHANGED = ("model", "temperature", "request")
_KNOCK_SECONDS = 2


def _has_chosen_name(spec: ModelSpec) -> bool:
    """A name that was made up from the model's own tells only the entry's place in its plan."""
    return not re.fullmatch(rf"{re.escape(spec.own_name[:190])}(-\d+)?", spec.display_name)


def _is_alike(old: ModelSpec, new: ModelSpec) -> bool:
    return Identity.of(old) == Identity.of(new)


def _keeps_levels(old: ModelSpec, new: ModelSpec) -> bool:
    return set(old.reasoning or [""]) <= set(new.reasoning or [""])


_LIKENESSES: tuple[Callable[[ModelSpec, ModelSpec], bool], ...] = (
    lambda old, new: _is_alike(old, new) and old.name == new.name and _keeps_levels(old, new),
    lambda old, new: _is_alike(old, new) and _keeps_levels(old, new),
    lambda old, new: old.name == new.name and _has_chosen_name(new),
    lambda old, new: (
        old.model == new.model
        and Identity.of(old).server == Identity.of(new).server
        and not _has_chosen_name(new)
        and not old.closed
    ),
    lambda old, new: old.name == new.name and old.model == new.model,
)
"""From the surest down."""


def _matches(known: Sequence[ModelSpec], wanted: Sequence[ModelSpec]) -> dict[int, int]:
    """For the place of each wanted entry that the run has: its place there."""
    found: dict[int, int] = {}
    for is_like in _LIKENESSES:
        for place, new in enumerate(wanted):
            alike = (
                at
                for at, old in enumerate(known)
                if is_like(old, new) and (_is_alike(old, new) or not old.is_deleted)
            )
            free = (at for at in alike if at not in found.values())
            if place not in found and (at := next(free, None)) is not None:
                found[place] = at
    return found


def merged_rows(run: Run, wanted: Sequence[ModelSpec]) -> tuple[tuple[ModelSpec, ...], list[str]]:
    """The run's entries in their order and then the new ones, and what the user should be told."""
    known = run.setup.plan.models
    matches = _matches(known, wanted)
    rows = {at: old for at, old in enumerate(known) if old.deleted or run.has_replies(old.stored_name)}
    added, successions, undone = [], [], []
    for place, new in enumerate(wanted):
        if (at := matches.get(place)) is None:
            added.append(new)
        elif change := _new_conditions(run, known[at], new):
            rows[at] = known[at].model_copy(
                update={"closed": True, "samples": _samples_begun(run, known[at])}
            )
            successions.append((known[at], change, len(added)))
            added.append(new)
        else:
            name = _name(known[at], new)
            kept = new.model_copy(update={"hidden": known[at].hidden})
            rows[at] = _stored_as(known[at].stored_name, kept, name)
            undone += _undone(known[at], new, name)
    models = with_free_names([rows[at] for at in sorted(rows)], added)
    remarks = [
        say(
            "{old} was played with another {change}, so it keeps its samples and gets no more. "
            "The changed entry is a new row, {new}.",
            old=old.display_name,
            change=change,
            new=models[len(rows) + place].display_name,
        )
        for old, change, place in successions
    ]
    return models, remarks + undone


def _stored_as(stored_name: str, spec: ModelSpec, name: str | None) -> ModelSpec:
    return spec.model_copy(update={"name": name, "id": None if stored_name == name else stored_name})


def _name(old: ModelSpec, new: ModelSpec) -> str | None:
    """A plan that still has a row's first name does not undo its renaming."""
    is_first_name = new.id is None and new.name == old.stored_name
    is_meant = (_has_chosen_name(new) or new.own_name != old.own_name) and not is_first_name
    return new.name if is_meant else old.name


def _undone(old: ModelSpec, new: ModelSpec, name: str | None) -> list[str]:
    remarks = []
    if set(old.deleted) - set(new.deleted):
        remarks.append(say("The plan names {name}, so its deleted rows are back.", name=name))
    if old.tier and old.tier != new.tier:
        remarks.append(say("The plan takes {name} out of the tier {tier}.", name=name, tier=old.tier))
    return remarks


def free_name(name: str, taken: Container[str]) -> str:
    return next(
        each for number in count(1) if (each := f"{name[:190]}-{number}" if number > 1 else name) not in taken
    )


def with_free_names(kept: Sequence[ModelSpec], added: Sequence[ModelSpec]) -> tuple[ModelSpec, ...]:
    """A deleted row gives up its name, but never the one under which its records are stored."""
    every = list(enumerate([*kept, *added]))
    rows: dict[int, ModelSpec] = {}
    stored = {spec.stored_name for spec in kept}
    for place, spec in sorted(every, key=lambda pair: pair[1].is_deleted):
        name = free_name(
            spec.display_name if place < len(kept) or _has_chosen_name(spec) else spec.own_name,
            {row.display_name for row in rows.values()},
        )
        stored_name = spec.stored_name if place < len(kept) else free_name(name, stored)
        stored.add(stored_name)
        rows[place] = _stored_as(stored_name, spec, name)
    return tuple(rows[place] for place, _ in every)


def _new_conditions(run: Run, old: ModelSpec, new: ModelSpec) -> str | None:
    """What would set new samples apart from those that the row has."""
    changes = Identity.of(old).differences(Identity.of(new))
    if not (changes and _samples_begun(run, old)):
        return None
    for field in (field for field in changes if field in _NEVER_CHANGED):
        raise InputError(
            say(
                "{name} already has replies, so its {field} cannot change; give it a new name.",
                name=old.display_name,
                field=field,
            )
        )
    if "server" in changes and not _still_answers(Address.of(old)):
        changes.remove("server")
    return " and ".join(changes) or None


def _samples_begun(run: Run, spec: ModelSpec) -> int:
    own = (each for each in run.configurations.values() if each.name == spec.name)
    slots = [slot for each in own for slot in each.slots if run.is_answered(slot)]
    has_words = any(said.is_models_own and not said.is_empty for slot in slots for said in run.in_slot(slot))
    return max(1, *(slot.sample for slot in slots)) if has_words else 0


def _still_answers(address: Address) -> bool:
    """A server that is gone from its old address has moved. One that is still there is another server."""
    _, host, port = address.origin
    try:
        socket.create_connection((host, port), _KNOCK_SECONDS).close()
    except (OSError, UnicodeError):
        return False
    return True
