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
    from trapbench.cli.playing import create_run, play
    from trapbench.engine.engine import Work
    from trapbench.files.plans import read_plan

    with create_run(read_plan(plan), out, plan.stem) as writer:
        play(writer, Work(run_code=run_code), plain=plain)
