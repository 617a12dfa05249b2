"""Changes a run's plan as a further revision, without orphaning anything that was played."""

from typing import Any

from trapbench.core.errors import InputError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.plan import Plan
from trapbench.core.setup import Setup
from trapbench.engine.bus import Bus
from trapbench.engine.worlds import with_data_pinned
from trapbench.files.validation import validate
from trapbench.store.run import Run

_SHAPES_REPLIES = ("model", "temperature", "request")


def changed_plan(setup: Setup, **changes: Any) -> Setup:
    """With those of the changes that are not None, checked as if they stood in the file."""
    given = {name: value for name, value in changes.items() if value is not None}
    return Setup(
        validate(Plan, setup.plan.model_dump(exclude_defaults=True) | given, "the change"), setup.scenes
    )


def extend(bus: Bus, wanted: Setup) -> None:
    """Models that `wanted` lacks are kept if they have replies, as are the run's own scenes and keys."""
    run = bus.run
    if wanted == run.setup:
        return
    for scene_id, keyed in run.setup.scenes.items():
        if scene_id in wanted.scenes and wanted.scenes[scene_id].scene != keyed.scene:
            raise InputError(
                f'The scene "{scene_id}" has changed since the run began; start a new run for it.'
            )
    named = {spec.name for spec in wanted.plan.models}
    kept = [
        spec for spec in run.setup.plan.models if spec.name in named or run.has_replies(spec.display_name)
    ]
    models = {spec.name: spec for spec in (*kept, *wanted.plan.models)}
    scenes = run.setup.scenes | wanted.scenes | run.setup.scenes
    setup = Setup(wanted.plan.with_panel(wanted.plan.panel or run.setup.plan.panel), scenes).with_plan(
        models=tuple(models.values()),
        data_digest=run.setup.plan.data_digest,
    )
    setup = with_data_pinned(setup)
    _check_nothing_is_lost(run, setup)
    bus.revise(setup)


def _check_nothing_is_lost(run: Run, setup: Setup) -> None:
    changed = {each.id: each for each in setup.configurations(run.cannot_reason)}
    for old in run.configurations.values():
        played = list(filter(run.is_answered, old.slots))
        if not played:
            continue
        new = changed.get(old.id)
        if new is None or not set(played) <= set(new.slots):
            raise InputError(
                f"{old.label} already has replies that the changed plan would leave out; keep its levels, "
                "prompts, tasks and samples, or start a new run."
            )
        if field := _changed_field(old.spec, new.spec):
            raise InputError(
                f"{old.label} already has replies, so its {field} cannot change; give it a new name."
            )


def _changed_field(old: ModelSpec, new: ModelSpec) -> str | None:
    return next((field for field in _SHAPES_REPLIES if getattr(old, field) != getattr(new, field)), None)
