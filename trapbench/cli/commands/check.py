from pathlib import Path

import click

from trapbench.cli.common import PATH, run_code_option


@click.command("check")
@click.argument("file", type=PATH)
@run_code_option
def command(file: Path, run_code: bool) -> None:
    """Check a plan, a scene or a key, without calling any model.

    A key's rules are run on its examples. FILE may also be a built-in scene's id.
    """
    from trapbench.cli.checking import check_file

    check_file(file, run_code=run_code)
