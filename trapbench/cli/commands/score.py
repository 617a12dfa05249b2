from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from trapbench.cli.common import PATH, run_code_option
from trapbench.cli.judge_choice import chosen_judges, judge_options
from trapbench.core.errors import InputError


@click.command("score")
@click.argument("run", type=PATH)
@judge_options
@click.option(
    "--proofread", type=int, metavar="N", help="Have it mark language errors in N samples of each row."
)
@click.option(
    "--key",
    type=PATH,
    metavar="FILE",
    help="An edited key for the run's scene, or a built-in scene's id for its current key.",
)
@run_code_option
def command(run: Path, key: Path | None, run_code: bool, **judge: Any) -> None:
    """Score a run again, with no call to the tested models."""
    from trapbench.cli.playing import play
    from trapbench.core.folders import bundled_folder
    from trapbench.core.schema import did_you_mean
    from trapbench.engine.bus import Bus
    from trapbench.engine.work import Work
    from trapbench.files.scenes import built_in_scenes, scene_named_by, with_key
    from trapbench.store.writer import RunWriter

    with RunWriter.open(run) as writer:
        plan = writer.run.setup.plan
        setup = replace(writer.run.setup, plan=plan.with_panel(chosen_judges(judge, plan)))
        if key:
            built_in = bundled_folder() / "keys" / f"{key.name}.toml"
            key = built_in if str(key) in built_in_scenes() and not key.is_file() else key
            scene_id = scene_named_by(key)
            if scene_id not in setup.scenes:
                raise InputError(
                    f'{key}: scene: the run did not play "{scene_id}"; {did_you_mean(scene_id, setup.scenes)}'
                )
            keyed = setup.scenes[scene_id]
            setup = replace(
                setup, scenes=setup.scenes | {scene_id: with_key(keyed.scene, keyed.scene_text, key)}
            )
        bus = Bus(writer)
        bus.revise(setup)
        play(bus, Work(conversations=False, resamples=False, rescore=True, run_code=run_code), plain=True)
