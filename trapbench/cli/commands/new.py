from pathlib import Path

import click

from trapbench.cli.common import show


@click.command("new")
@click.argument("name")
def command(name: str) -> None:
    """Write a small working scene of your own, with its key and a plan."""
    from trapbench.files.starters import scene_id_from, template, write_scene_files

    scene_id = scene_id_from(name)
    texts = (template(part).replace("{{NAME}}", scene_id) for part in ("scene", "key"))
    scene, key, plan = write_scene_files(Path(), scene_id, *texts)
    show(f"Wrote {scene}, {key} and {plan}.")
    show(f"Edit them, try the rules with `trapbench check {key}`, and play with `trapbench run {plan}`.")
