import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from trapbench.cli.common import PATH, as_typed, chosen_locale, locale_option, out_option, plain_option, tell
from trapbench.core.errors import InputError

if TYPE_CHECKING:
    from trapbench.analysis.pair import Pair


@click.command("compare")
@click.argument("run", type=PATH)
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option(
    "--format",
    "form",
    type=click.Choice(["md", "json", "html"], case_sensitive=False),
    help="[default: tables on a terminal, and md elsewhere]",
)
@locale_option
@click.option("--prefer", is_flag=True, help="Read their replies blind, and say which you prefer.")
@click.option("--run-off", is_flag=True, help="Play just these two again, as a new run.")
@click.option("--samples", type=int, help="For the run-off. [default: as many as the gap needs]")
@out_option
@plain_option
def command(
    run: Path,
    first: str,
    second: str,
    form: str | None,
    locale: str | None,
    prefer: bool,
    run_off: bool,
    samples: int | None,
    out: Path | None,
    plain: bool,
) -> None:
    """Compare two rows, named as the table has them, such as "sonnet (low)"."""
    from trapbench.analysis.pair import pairs_named
    from trapbench.analysis.results import gather
    from trapbench.cli.output import show_blocks
    from trapbench.cli.preferring import ask_preferences
    from trapbench.core.wording import Words
    from trapbench.report.data.json_pair import json_pairs
    from trapbench.report.formats.markdown import markdown
    from trapbench.report.formats.web import html
    from trapbench.report.outlines import pair_report
    from trapbench.store.folder import open_run

    if not run_off and (samples is not None or out):
        raise InputError("--samples and --out are for a run-off; add --run-off")
    pairs = list(pairs_named(gather([open_run(run)]), first, second, Words("cs").text))
    say = Words(chosen_locale(locale, form or "md"))
    if (run_off or prefer) and len(pairs) > 1:
        example = pairs[0].results.full_label(pairs[0].first)
        raise InputError(f'these rows stand in several tables; name each with its table, as in "{example}"')
    if run_off:
        _play_run_off(pairs[0], samples, out, plain)
    elif prefer:
        ask_preferences(run, pairs[0], say)
    elif form == "json":
        sys.stdout.write(json_pairs(pairs, say))
    else:
        blocks = [block for pair in pairs for block in pair_report(pair, say)]
        if form:
            sys.stdout.write(html(blocks, say) if form == "html" else markdown(blocks))
        else:
            show_blocks(blocks)
        if not all(pair.gap.sign for pair in pairs):
            again = f'trapbench compare {as_typed(run)} "{first}" "{second}"'
            tell(say("To choose blind between their replies: {command} --prefer", command=again))
            if all(row.configuration.spec.is_called for row in pairs[0].rows):
                tell(say("To play a run-off of just these two: {command} --run-off", command=again))


def _play_run_off(pair: "Pair", samples: int | None, out: Path | None, plain: bool) -> None:
    from trapbench.cli.playing import play
    from trapbench.cli.preflight import ask_consent
    from trapbench.core.wording import say
    from trapbench.engine.bus import Bus
    from trapbench.engine.work import Work
    from trapbench.runs.create import create_run
    from trapbench.runs.run_off import run_off_samples, run_off_setup

    setup = run_off_setup(pair, run_off_samples(pair) if samples is None else samples)
    ask_consent(setup.plan.entries)
    with create_run(setup, "run-off", out) as writer:
        tell(
            say(
                "The run-off is in {folder}. Fresh samples for each: {count}.",
                folder=writer.run.folder,
                count=setup.plan.samples,
            )
        )
        play(Bus(writer), Work(), plain=plain)
