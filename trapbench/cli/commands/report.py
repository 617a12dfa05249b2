import sys
from pathlib import Path

import click

from trapbench.cli.common import PATH, chosen_locale, locale_option, tell
from trapbench.core.errors import InputError

FORMATS = ("md", "json", "csv", "html", "svg", "png")
ENDINGS = {"": "md", "txt": "md", "markdown": "md", "htm": "html"} | {form: form for form in FORMATS}
NOT_TEXT = ("png", "jpg", "jpeg", "gif", "webp", "pdf", "docx", "odt", "xlsx", "ods", "zip")


def _format(form: str | None, output: Path | None) -> str:
    if form == "blog":
        if output is None or output.is_file():
            raise InputError("--format blog writes a folder; name one with --output")
        return form
    if form == "png" and output is None and sys.stdout.isatty():
        raise InputError("a picture cannot be shown here; name a file with --output")
    ending = output.suffix.lower().lstrip(".") if output else ""
    chosen = form or ENDINGS.get(ending)
    if chosen is None or (ending in NOT_TEXT and ending != chosen):
        raise InputError(
            f"{output}: {f'--format {form}' if form else 'a report'} cannot be written as .{ending}; end "
            f"the name in {', '.join(FORMATS)}"
        )
    return chosen


@click.command("report")
@click.argument("runs", metavar="RUN...", type=PATH, nargs=-1, required=True)
@click.option(
    "--format",
    "form",
    type=click.Choice((*FORMATS, "blog"), case_sensitive=False),
    help="blog is a folder with a short article. [default: that of --output's ending, or else md]",
)
@click.option("--output", type=PATH, metavar="PATH", help="[default: standard output]")
@locale_option
@click.option(
    "--appendix", is_flag=True, help="Add the scene, the key and the replies to the two hardest traps."
)
@click.option(
    "--trap",
    "traps",
    multiple=True,
    help="For blog: a trap to quote, such as T4. [default: those with a starred reply, or else two]",
)
@click.option("--force", is_flag=True, help="Replace the file, even if it is not an earlier export.")
def command(
    runs: tuple[Path, ...],
    form: str | None,
    output: Path | None,
    locale: str | None,
    appendix: bool,
    traps: tuple[str, ...],
    force: bool,
) -> None:
    """Write the report of a run, or of several as one table."""
    from trapbench.analysis.results import gather
    from trapbench.core.wording import say
    from trapbench.files.exports import write_export
    from trapbench.report.blog import blog_files
    from trapbench.report.export import file_content
    from trapbench.store.folder import open_runs, refuse_run_files

    if output:
        refuse_run_files(output)
    form = _format(form, output)
    if traps and form != "blog":
        raise InputError("--trap chooses the quotes of an article; add --format blog")
    results = gather(open_runs(runs))
    locale = chosen_locale(locale, form)
    if output is None:
        click.echo(file_content(results, form, locale, appendix=appendix), nl=False)
        return
    if form == "blog":
        names = [name.strip() for given in traps for name in given.split(",")] or None
        files = {output / name: content for name, content in blog_files(results, locale, names).items()}
    else:
        files = {output: file_content(results, form, locale, appendix=appendix)}
    for path in files:
        refuse_run_files(path)
    write_export(files, force=force, ours={each.sha256 for run in results.runs for each in run.saved})
    tell(say("Written to {path}", path=output))
