from pathlib import Path

import click

from trapbench.cli.common import PATH, as_typed, show


@click.command("init")
@click.argument("file", type=PATH, default="plan.toml")
def command(file: Path) -> None:
    """Write a commented plan to start from (plan.toml)."""
    from trapbench.files.starters import default_scene, starter_plan
    from trapbench.files.writing import write_new

    write_new(file, starter_plan(default_scene()))
    show(f"Wrote {file}. Add your models, then: trapbench run {as_typed(file)}")
