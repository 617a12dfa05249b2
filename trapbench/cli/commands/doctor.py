from pathlib import Path

import click

from trapbench.cli.common import PATH, show, tell
from trapbench.core.errors import DONE, UNFINISHED


@click.command("doctor")
@click.argument("plan", type=PATH)
@click.pass_context
def command(ctx: click.Context, plan: Path) -> None:
    """Make one tiny call to each model of a plan, and say what is wrong."""
    import asyncio

    from trapbench.core.wording import say
    from trapbench.engine.forecast import estimate
    from trapbench.engine.worlds import with_data_pinned
    from trapbench.files.plans import read_plan
    from trapbench.models.remote.endpoint import consent_to
    from trapbench.runs.doctor import try_all

    setup = with_data_pinned(read_plan(plan))
    consent_to(setup.plan.entries)
    tell(say("The whole plan: {work}", work=estimate(setup, {}).work_line))
    ctx.exit(DONE if asyncio.run(try_all(setup.plan, show, tell)) else UNFINISHED)
