from pathlib import Path
from typing import TYPE_CHECKING

import click

from trapbench.cli.common import DONE, PATH, UNFINISHED, show, tell

if TYPE_CHECKING:
    from trapbench.core.plan import Plan


@click.command("doctor")
@click.argument("plan", type=PATH)
@click.pass_context
def command(ctx: click.Context, plan: Path) -> None:
    """Make one tiny call to each model of a plan, and say what is wrong."""
    import asyncio

    from trapbench.engine.forecast import estimate
    from trapbench.engine.worlds import with_data_pinned
    from trapbench.files.plans import read_plan

    setup = with_data_pinned(read_plan(plan))
    tell(f"The whole plan: {estimate(setup, {}).work_line}")
    ctx.exit(DONE if asyncio.run(_try_all(setup.plan)) else UNFINISHED)


async def _try_all(plan: "Plan") -> bool:
    import asyncio
    import contextlib

    from trapbench.core.concurrency import all_of
    from trapbench.core.model_spec import ModelSpec
    from trapbench.runs.doctor import diagnose

    local_memory = asyncio.Lock()

    async def try_one(role: str, spec: ModelSpec) -> bool:
        async with local_memory if spec.is_local else contextlib.nullcontext():
            found = await diagnose(spec, tell, needs_tools=plan.player is not None and not role)
        show(f"{'✓ ok  ' if found.works else '✗ FAIL'} {role}{spec.display_name}: {found.text}")
        return found.works

    roles = [*(("", spec) for spec in plan.models), ("the judge ", plan.judge), ("the player ", plan.player)]
    return all(await all_of(try_one(role, spec) for role, spec in roles if spec and spec.is_called))
