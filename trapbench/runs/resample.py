"""Asks for one turn to be played again on a frozen history."""

from collections.abc import Sequence

from trapbench.core.errors import InputError
from trapbench.core.limits import MAX_SAMPLES
from trapbench.core.records import Resample
from trapbench.core.schema import did_you_mean
from trapbench.core.setup import Configuration, Slot
from trapbench.engine.bus import Bus
from trapbench.store.run import Run


def can_be_played_again(configuration: Configuration) -> bool:
    """It takes a script's line to put to the model once more, and a model to call."""
    return configuration.spec.is_called and bool(configuration.scene.turns)


def slots_to_resample(run: Run, turn: str, sample: int, names: Sequence[str] = ()) -> list[Slot]:
    """That turn of that sample in each configuration, or in those of the named models or rows."""
    scripted = list(filter(can_be_played_again, run.configurations.values()))
    if not scripted:
        raise InputError(f"{run.folder}: only a scripted scene that a called model played can be resampled")
    known = [name for each in scripted for name in (each.name, each.label)]
    for name in names:
        if name not in known:
            raise InputError(f'{run.folder}: there is no model "{name}"; {did_you_mean(name, known)}')
    turns = {turn_id.lower(): turn_id for each in scripted for turn_id in each.scene.turn_by_id}
    if turn.lower() not in turns:
        raise InputError(f'{run.folder}: there is no turn "{turn}"; {did_you_mean(turn, turns.values())}')
    chosen = [each for each in scripted if not names or each.name in names or each.label in names]
    slots = [slot for each in chosen if run.reply(slot := each.slot(sample, turns[turn.lower()]))]
    if not slots:
        raise InputError(
            f"{run.folder}: sample {sample} has not reached {turn}; resume, or choose another sample"
        )
    return slots


def ask_to_resample(bus: Bus, slot: Slot, times: int) -> None:
    """Note the wish in the run, where the engine finds it."""
    if not (can_be_played_again(bus.run.configurations[slot.configuration]) and bus.run.reply(slot)):
        raise InputError("Only a scripted turn that a called model has answered can be resampled.")
    if not 1 <= times <= MAX_SAMPLES:
        raise InputError(f"A turn can be resampled from 1 to {MAX_SAMPLES} times.")
    bus.record(Resample(message=bus.run.in_slot(slot)[0].id, times=times))
