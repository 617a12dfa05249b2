from pathlib import Path

import click

from trapbench.cli.common import PATH, plain_option


@click.command("resample")
@click.argument("run", type=PATH)
@click.option("--turn", required=True, help="The turn to play again, such as T5.")
@click.option("--times", default=10, show_default=True, help="How many further answers to ask for.")
@click.option("--sample", default=1, show_default=True, help="Whose history is frozen.")
@click.option(
    "--name", "names", multiple=True, help='A model, or a row such as "sonnet (low)". [default: all]'
)
@plain_option
def command(run: Path, turn: str, times: int, sample: int, names: tuple[str, ...], plain: bool) -> None:
    """Play one turn again on a frozen history, to see how much was luck."""
    from trapbench.cli.playing import play
    from trapbench.cli.preflight import ask_consent
    from trapbench.engine.bus import Bus
    from trapbench.engine.work import Work
    from trapbench.runs.resample import ask_to_resample, slots_to_resample
    from trapbench.store.writer import RunWriter

    with RunWriter.open(run) as writer:
        bus = Bus(writer)
        slots = list(slots_to_resample(writer.run, turn, sample, names))
        specs = [writer.run.configurations[slot.configuration].spec for slot in slots]
        ask_consent([*specs, *writer.run.setup.plan.panel])
        for slot in slots:
            ask_to_resample(bus, slot, times)
        play(bus, Work(conversations=False), plain=plain)
