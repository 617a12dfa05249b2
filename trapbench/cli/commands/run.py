from pathlib import Path

import click

from trapbench.cli.common import PATH, out_option, plain_option, run_code_option


@click.command("run")
@click.argument("plan", type=PATH)
@out_option
@plain_option
@run_code_option
def command(plan: Path, out: Path | None, plain: bool, run_code: bool) -> None:
    """Play a plan, and show its score table."""
    from trapbench.cli.playing import play
    from trapbench.cli.preflight import with_prices
    from trapbench.engine.bus import Bus
    from trapbench.engine.work import Work
    from trapbench.files.plans import read_plan
    from trapbench.models.remote.endpoint import consent_to
    from trapbench.runs.create import create_run

    setup = read_plan(plan)
    consent_to(setup.plan.entries)
    with create_run(with_prices(setup, setup.plan.entries), plan.stem, out) as writer:
        play(Bus(writer), Work(run_code=run_code), plain=plain)
