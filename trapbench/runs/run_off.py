"""A new run of just two rows, with fresh samples."""

from trapbench.analysis.pair import Pair
from trapbench.analysis.rows import Row
from trapbench.core.errors import InputError
from trapbench.core.limits import MAX_SAMPLES
from trapbench.core.model_spec import ModelSpec
from trapbench.core.setup import Setup
from trapbench.core.wording import say
from trapbench.runs.extend import changed_plan

USUAL_SAMPLES = 5


def run_off_samples(pair: Pair) -> int:
    """Fixed beforehand, since playing on until a gap shows would find one by chance."""
    needed = pair.better_first.run_off if pair.gap.evidence else None
    return min(needed.samples, MAX_SAMPLES) if needed else USUAL_SAMPLES


def _entry(row: Row, rows: tuple[Row, ...]) -> ModelSpec:
    levels = tuple(level for each in rows if each.name == row.name and (level := each.configuration.level))
    fresh = {"id": None, "closed": False, "hidden": (), "deleted": (), "samples": None, "tier": None}
    return row.configuration.spec.model_copy(update={**fresh, "name": row.name, "reasoning": levels})


def run_off_setup(pair: Pair, samples: int) -> Setup:
    """The scene, key and judges are those of the first row's run. The seed is new."""
    own = pair.first.configuration
    for row in (row for row in pair.rows if not row.configuration.spec.is_called):
        raise InputError(say("{row} cannot be called, so it can play no run-off.", row=row.label))
    if not pair.is_in_one_table:
        raise InputError(say("A run-off needs two rows of one table."))
    setup = pair.first.runs[0].setup
    scene = {own.scene.id: setup.scenes[own.scene.id]}
    plan = setup.plan.model_copy(
        update={
            "title": say(
                "Run-off: {first} against {second}", first=pair.first.label, second=pair.second.label
            ),
            "scene": (own.scene.id,),
            "prompt": (own.prompt,),
            "languages": (own.lang,) if "languages" in own.layout.plan_fields else (),
            "padding": (own.padding,) if own.padding else (),
            "seed": None,
            "models": tuple({row.name: _entry(row, pair.rows) for row in pair.rows}.values()),
        }
    )
    return changed_plan(Setup(plan, scene), samples=samples)
