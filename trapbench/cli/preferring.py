"""Asks on the command line which of two replies is better, without saying whose they are."""

from contextlib import suppress
from pathlib import Path

import click

from trapbench.analysis.pair import Pair
from trapbench.cli.common import show, tell
from trapbench.cli.output import show_blocks
from trapbench.core.records import Preference
from trapbench.core.wording import Words
from trapbench.report.sections.pair import duel_blocks, preference_sentence
from trapbench.store.writer import RunWriter


def ask_preferences(folder: Path, pair: Pair, say: Words) -> None:
    """Each answer is saved at once, and the tally comes only at the end, so that it gives nobody away."""
    question = say("Which reply do you prefer? 1, 2, 0 for neither, q to stop")
    with RunWriter.open(folder) as writer:
        answers = writer.run.preferences
        if not (duels := pair.shuffled_duels(answers)):
            tell(say("No two replies are left to choose between."))
        with suppress(click.Abort):
            for replies in duels:
                show_blocks(duel_blocks(pair, replies))
                key = click.prompt(question, type=click.Choice(list("120q")), show_choices=False, err=True)
                if key == "q":
                    break
                chosen = replies[int(key) - 1].id if key != "0" else None
                writer.append(Preference(replies=(replies[0].id, replies[1].id), chosen=chosen))
    if preferred := pair.preferred(answers):
        show(preference_sentence(pair, preferred, say))
