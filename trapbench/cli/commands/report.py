import sys
from pathlib import Path

import click

from trapbench.cli.common import PATH, tell
from trapbench.core.errors import InputError

FORMATS = ("md", "json", "csv", "html", "svg")
ENDINGS = {"": "md", "txt": "md", "markdown": "md", "htm": "html"} | {form: form for form in FORMATS}
NOT_TEXT = ("png", "jpg", "jpeg", "gif", "webp", "pdf", "docx", "odt", "xlsx", "ods", "zip")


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
@click.option("--force", is_flag=True, help="Replace the file, even if it is not an earlier export.")
def command(
    runs: tuple[Path, ...], form: str | None, output: Path | None, locale: str, appendix: bool, force: bool
) -> None:
    """Write the report of a run, or of several as one table."""
    from trapbench.analysis.results import gather
    from trapbench.files.exports import write_export
    from trapbench.report.export import render
    from trapbench.store.folder import open_runs, refuse_run_files

    ending = output.suffix.lower().lstrip(".") if output else ""
    if output:
        refuse_run_files(output)
    if ending in NOT_TEXT or not (form or ending in ENDINGS):
        raise InputError(
            f"{output}: a report cannot be written as .{ending}; end the name in {', '.join(FORMATS)}"
        )
    results = gather(open_runs(runs))
    text = render(results, form or ENDINGS[ending], locale, appendix=appendix)
    if output is None:
        sys.stdout.write(text)
        return
    write_export(output, text, force=force, ours={each.sha256 for run in results.runs for each in run.saved})
    tell(f"Written to {output}")
