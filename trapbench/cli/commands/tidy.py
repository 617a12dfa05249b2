from pathlib import Path

import click

from trapbench.cli.common import PATH

Pairs = tuple[tuple[str, str], ...]


@click.command("tidy")
@click.argument("run", type=PATH)
@click.option("--title", help="The run's title, which heads its report.")
@click.option("--rename", nargs=2, multiple=True, metavar="ROW NAME", help="With all its levels.")
@click.option("--tier", nargs=2, multiple=True, metavar="ROW TIER", help='"" for none.')
@click.option("--move", type=(str, int), multiple=True, metavar="ROW PLACE", help="To that line of the list.")
@click.option("--hide", multiple=True, metavar="ROW", help="Leave it out of every table.")
@click.option(
    "--delete", multiple=True, metavar="ROW", help="Take it out of the run. Its records stay on disk."
)
@click.option("--show", multiple=True, metavar="ROW", help="Bring back a hidden or a deleted row.")
def command(
    run: Path,
    title: str | None,
    rename: Pairs,
    tier: Pairs,
    move: tuple[tuple[str, int], ...],
    hide: tuple[str, ...],
    delete: tuple[str, ...],
    show: tuple[str, ...],
) -> None:
    """Rename, move, hide and delete rows, with no call to any model. It lists the rows.

    ROW is a row such as "sonnet (low)", or a model's name for all its rows.
    """
    from trapbench.cli.output import show_blocks, tell_notices
    from trapbench.core.wording import say
    from trapbench.engine.bus import Bus
    from trapbench.report.document import Table
    from trapbench.runs import tidy
    from trapbench.runs.finish import finish
    from trapbench.store.folder import open_run
    from trapbench.store.writer import RunWriter

    if title is None and not (rename or tier or move or hide or delete or show):
        rows = tidy.Tidying(open_run(run)).rows
    else:
        with RunWriter.open(run) as writer:
            draft = tidy.Tidying(writer.run)
            states: dict[tidy.State, tuple[str, ...]] = {"shown": show, "hidden": hide, "deleted": delete}
            # Every name means the row that had it before the command.
            named = {
                name: draft.named(name) for name in (*show, *hide, *delete, *dict([*rename, *tier, *move]))
            }
            for state, names in states.items():
                draft.set_state([row for name in names for row in named[name]], state)
            for name, new in rename:
                draft.rename(named[name][0], new)
            for name, new in tier:
                draft.set_tier(named[name][0], new)
            for name, place in move:
                draft.move_to(named[name][0], place)
            if title is not None:
                draft.title = title
            (bus := Bus(writer, tell_notices)).revise(draft.setup)
            finish(bus)
            rows = draft.rows
    places = iter(range(1, len(rows) + 1))
    lines = [
        [
            "" if row.state == "deleted" else str(next(places)),
            row.label,
            row.tier or "",
            say.later(tidy.STATES[row.state]),
        ]
        for row in rows
    ]
    show_blocks([Table(["", say("Row"), say("Tier"), ""], lines)])
