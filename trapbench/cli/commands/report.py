import sys
from pathlib import Path

import click

from trapbench.cli.common import PATH, tell

FORMATS = ("md", "json", "csv", "html", "svg")


@click.command("report")
@click.argument("runs", metavar="RUN...", type=PATH, nargs=-1, required=True)
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="[default: that of --output's ending, or else md]",
)
@click.option("--output", type=PATH, metavar="FILE", help="[default: standard output]")
@click.option(
    "--locale", type=click.Choice(["en", "cs"], case_sensitive=False), default="en", show_default=True
)
@click.option(
    "--appendix", is_flag=True, help="Add the scene, the key and the replies to the two hardest traps."
)
def command(
    runs: tuple[Path, ...], form: str | None, output: Path | None, locale: str, appendix: bool
) -> None:
    """Write the report of a run, or of several as one table."""
    from trapbench.analysis.results import gather
    from trapbench.files.writing import write_text
    from trapbench.report.export import render
    from trapbench.store.folder import open_runs, refuse_run_files

    ending = output.suffix.lower().lstrip(".") if output else ""
    text = render(
        gather(open_runs(runs)), form or (ending if ending in FORMATS else "md"), locale, appendix=appendix
    )
    if output is None:
        sys.stdout.write(text)
        return
    refuse_run_files(output)
    write_text(output, text)
    tell(f"Written to {output}")
