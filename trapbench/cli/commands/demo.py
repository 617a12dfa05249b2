from pathlib import Path

import click

from trapbench.cli.common import as_typed, on_terminal, out_option, plain_option, tell
from trapbench.core.errors import InputError


@click.command("demo")
@out_option
@plain_option
@click.option(
    "--with",
    "wanted",
    multiple=True,
    metavar="NAME",
    help="Also download and play gemma-3-1b (0.8 GB) or gemma-4-E2B (2.8 GB). May be repeated.",
)
def command(out: Path | None, plain: bool, wanted: tuple[str, ...]) -> None:
    """Play a small local model, with no key and no server."""
    import asyncio

    from trapbench.cli.playing import play
    from trapbench.core.folders import example_folder
    from trapbench.core.schema import did_you_mean
    from trapbench.core.wording import say
    from trapbench.engine.bus import Bus
    from trapbench.engine.work import Work
    from trapbench.files.starters import DEMO_NOTE, demo_offers, demo_setup
    from trapbench.runs.create import create_run
    from trapbench.runs.doctor import downloadable

    offers = {name.lower(): offer for name, offer in demo_offers().items()}
    for name in wanted:
        if name.lower() not in offers:
            raise InputError(f'--with: the demo has no model "{name}"; {did_you_mean(name, demo_offers())}')
    chosen = [offers.pop(name) for name in dict.fromkeys(map(str.lower, wanted))]
    if plain or not on_terminal():
        tell(say.later(DEMO_NOTE))
        for offer in offers.values():
            spec = offer.spec
            tell(
                f"For a model that speaks Czech, add --with {spec.name}: {spec.target} ({offer.description})."
            )
        tell(f"For a finished run of three real models: trapbench report {as_typed(example_folder())}")
    setup = demo_setup()
    fetched = asyncio.run(downloadable([offer.spec for offer in chosen], tell))
    with create_run(setup.with_plan(models=(*setup.plan.models, *fetched)), "demo", out) as writer:
        play(Bus(writer), Work(), plain=plain, demo=True)
