from pathlib import Path

import click

from trapbench.cli.common import PATH, show, tell


@click.command("download")
@click.argument("domain", metavar="retail|airline")
@click.argument("folder", type=PATH)
def command(domain: str, folder: Path) -> None:
    """Fetch a desk's data from the τ²-bench repository."""
    from trapbench.desks.download import download_desk

    download_desk(domain.lower().removeprefix("tau-"), folder, tell)
    show(f'The data is in place. In a plan, write: data = "{folder.absolute().as_posix()}"')
