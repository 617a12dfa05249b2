"""Changes a run's plan as a further revision, without orphaning anything that was played."""

from typing import Any

from trapbench.core.errors import InputError
from trapbench.core.plan import Plan
from trapbench.core.setup import Setup
from trapbench.core.wording import say
from trapbench.engine.bus import Bus
from trapbench.engine.worlds import with_data_pinned
from trapbench.files.validation import validate
from trapbench.runs.rows import merged_rows
from trapbench.store.run import Run


def changed_plan(setup: Setup, **changes: Any) -> Setup:
    """With those of the changes that are not None, checked as if they stood in the file."""
    given = {name: value for name, value in changes.items() if value is not None}
    return Setup(
        validate(Plan, setup.plan.model_dump(exclude_defaults=True) | given, "the change"), setup.scenes
    )


def extend(bus: Bus, wanted: Setup) -> list[str]:
    """Models that `wanted` lacks are kept if they have replies, as are the run's own scenes and keys.

    Returns what the user should be told.
    """
    run = bus.run
    if wanted == run.setup:
        return []
    for scene_id, keyed in run.setup.scenes.items():
        if scene_id in wanted.scenes and not wanted.scenes[scene_id].scene.plays_like(keyed.scene):
            raise InputError(
                f'The scene "{scene_id}" has changed since the run began; start a new run for it.'
            )
    models, remarks = merged_rows(run, wanted.plan.models)
    scenes = run.setup.scenes | wanted.scenes | run.setup.scenes
    plan = wanted.plan.with_panel(wanted.plan.panel or run.setup.plan.panel)
    setup = with_data_pinned(
        Setup(plan, scenes).with_plan(
            title=plan.title or run.setup.plan.title, models=models, data_digest=run.setup.plan.data_digest
        )
    )
    _check_nothing_is_lost(run, setup)
    bus.revise(setup)
    return remarks


def _check_nothing_is_lost(run: Run, setup: Setup) -> None:
    changed = {each.id: each for each in setup.configurations(run.cannot_reason)}
    for old in run.configurations.values():
        played, new = set(filter(run.is_answered, old.slots)), changed.get(old.id)
        if played and (new is None or not played <= set(new.slots)):
            raise InputError(
                say(
                    "{row} already has replies that the changed plan would leave out; keep its levels, "
                    "prompts, tasks and samples, or start a new run.",
                    row=old.label,
                )
            )
