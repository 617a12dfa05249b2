"""Asks for one turn to be played again on a frozen history."""

from collections.abc import Sequence

from trapbench.core.errors import InputError
from trapbench.core.limits import MAX_SAMPLES
from trapbench.core.records import Message, Resample
from trapbench.core.schema import did_you_mean
from trapbench.core.setup import Slot
from trapbench.engine.bus import Bus
from trapbench.store.run import Run


def slots_to_resample(run: Run, turn: str, sample: int, names: Sequence[str] = ()) -> list[Slot]:
    """That turn of that sample in each configuration, or in those of the named models or rows."""
    rows = [row for row in run.configurations.values() if row.spec.is_called and not row.scene.desk]
    if not rows:
        raise InputError(f"{run.folder}: only a scripted scene that a called model played can be resampled")
    known = [name for row in rows for name in (row.name, row.label)]
    for name in names:
        if name not in known:
            raise InputError(f'{run.folder}: there is no model "{name}"; {did_you_mean(name, known)}')
    turns = {turn_id.lower(): turn_id for row in rows for turn_id in row.scene.turn_by_id}
    if turn.lower() not in turns:
        raise InputError(f'{run.folder}: there is no turn "{turn}"; {did_you_mean(turn, turns.values())}')
    chosen = [row for row in rows if not names or row.name in names or row.label in names]
    slots = [slot for row in chosen if run.reply(slot := row.slot(sample, turns[turn.lower()]))]
    if not slots:
        raise InputError(
            f"{run.folder}: sample {sample} has not reached {turn}; resume, or choose another sample"
        )
    return slots


def ask_to_resample(bus: Bus, slot: Slot, times: int) -> Message:
    """Note the wish in the run, where the next Engine finds it. Returns the player's message."""
    row = bus.run.configurations[slot.configuration]
    if row.scene.desk or not row.spec.is_called or not bus.run.reply(slot):
        raise InputError("Only a scripted turn that a called model has answered can be resampled.")
    if not 1 <= times <= MAX_SAMPLES:
        raise InputError(f"A turn can be resampled from 1 to {MAX_SAMPLES} times.")
    question = bus.run.in_slot(slot)[0]
    bus.record(Resample(message=question.id, times=times))
    return question
