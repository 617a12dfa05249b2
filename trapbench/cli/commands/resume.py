from pathlib import Path

import click

from trapbench.cli.common import PATH, plain_option, run_code_option, tell


@click.command("resume")
@click.argument("run", type=PATH)
@plain_option
@run_code_option
@click.option("--plan", type=PATH, help="A changed plan: its new models, samples and settings are taken on.")
@click.option("--samples", type=int, help="Raise the number of samples.")
@click.option("--budget", type=float, metavar="DOLLARS", help="Set a new budget for the whole run.")
@click.option("--data", type=PATH, metavar="DIR", help="Where the tasks' data lies now.")
def command(
    run: Path,
    plain: bool,
    run_code: bool,
    plan: Path | None,
    samples: int | None,
    budget: float | None,
    data: Path | None,
) -> None:
    """Play only what a run still lacks."""
    from trapbench.cli.playing import play
    from trapbench.engine.bus import Bus
    from trapbench.engine.work import Work
    from trapbench.files.plans import read_plan
    from trapbench.models.remote.endpoint import consent_to
    from trapbench.runs.extend import changed_plan, extend
    from trapbench.store.writer import RunWriter

    with RunWriter.open(run) as writer:
        bus = Bus(writer)
        setup = read_plan(plan) if plan else writer.run.setup
        if plan:
            consent_to(setup.plan.entries)
        if budget is None:
            budget = _lower_budget(setup.plan.budget, writer.run.setup.plan.budget)
        folder = str(data.absolute()) if data else None
        for remark in extend(bus, changed_plan(setup, samples=samples, budget=budget, data=folder)):
            tell(remark)
        if any(keyed.key != writer.run.setup.scenes[name].key for name, keyed in setup.scenes.items()):
            tell("The run keeps its own key. To take an edited one: trapbench score RUN --key FILE")
        own = [spec.display_name for spec in setup.plan.models if spec.samples and spec.is_called]
        if samples and own:
            tell(f"These keep the samples of their own entry, which --plan changes: {', '.join(own)}")
        play(bus, Work(run_code=run_code), plain=plain)


def _lower_budget(in_plan: float | None, in_run: float | None) -> float | None:
    """Only --budget raises a run's budget."""
    if in_run is None or (in_plan is not None and in_plan <= in_run):
        return in_plan
    if in_plan is not None:
        tell(f"The run keeps its budget of ${in_run:g}. To raise it: --budget {in_plan:g}")
    return in_run
