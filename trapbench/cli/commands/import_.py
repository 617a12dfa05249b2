from pathlib import Path

import click

from trapbench.cli.common import PATH, tell
from trapbench.core.errors import InputError


@click.command("import")
@click.argument("chat", type=PATH)
@click.option("--scene", required=True, metavar="ID", help="A built-in id, or a scene file.")
@click.option("--name", required=True, help="The row's name. The same name again adds a sample.")
@click.option("--out", required=True, type=PATH, metavar="RUN", help="A run to add to, or a new folder.")
@click.option("--tier", help="The row's tier.")
@click.option("--prompt", help="The scene's prompt that it was played under, if the chat does not show it.")
@click.option("--title", help="Which chat to take from an export that holds several.")
@click.option(
    "--all",
    "every",
    is_flag=True,
    help="Take all that play it as samples, though their model is not known to be one.",
)
@click.option("--partial", is_flag=True, help="Take a chat that departs from the scene, up to that turn.")
def command(
    chat: Path,
    scene: str,
    name: str,
    out: Path,
    tier: str | None,
    prompt: str | None,
    title: str | None,
    every: bool,
    partial: bool,
) -> None:
    """Score a chat that was played by hand and saved to a file."""
    import asyncio

    from trapbench.chats.choosing import choose, find_matches, titles
    from trapbench.cli.playing import play
    from trapbench.cli.preflight import ask_consent
    from trapbench.core.folders import MANIFEST
    from trapbench.core.plan import Plan
    from trapbench.core.setup import Setup
    from trapbench.engine.bus import Bus
    from trapbench.engine.work import SCORING_ONLY
    from trapbench.files.scenes import find_scene, read_keyed_scene
    from trapbench.report.sections.scores import model_scores
    from trapbench.runs.by_hand import hand_spec
    from trapbench.runs.create import create_run
    from trapbench.runs.importing import add_chats, check_match, prompt_of
    from trapbench.store.folder import open_run
    from trapbench.store.writer import RunWriter

    spec = hand_spec(name, tier)
    scenes = open_run(out).setup.scenes if (out / MANIFEST).is_file() else {}
    keyed = scenes.get(scene) or read_keyed_scene(find_scene(scene, Path.cwd()))
    if scenes and (keyed.scene.id not in scenes or not scenes[keyed.scene.id].scene.plays_like(keyed.scene)):
        raise InputError(f"{out}: this run plays another scene ({', '.join(scenes)}); choose another --out")
    found = find_matches(chat, keyed.scene, prompt, tell)
    matches = choose(found, prompt, title, every=every)
    for match in matches:
        source = f"{chat}: {titles([match])}" if len(found) > 1 else str(chat)
        check_match(match, source, partial=partial)
        for remark in (*match.problems, *match.notes):
            tell(f"{source}: {remark}")
    if len(found) > 1:
        tell(f"{chat}: taken: {titles(matches)}.")
    if others := [match for match in found if match not in matches and not (title or prompt)]:
        tell(f"{chat}: the scene is played less fully in {titles(others)}; --title takes one of them.")
    prompts = dict.fromkeys(filter(None, (prompt_of(match, prompt) for match in matches)))
    plan = Plan(scene=(keyed.scene.id,), prompt=tuple(prompts), models=(spec,))
    with (
        RunWriter.open(out)
        if scenes
        else create_run(Setup(plan, {keyed.scene.id: keyed}), name, out) as writer
    ):
        ask_consent(writer.run.setup.plan.panel)
        bus = Bus(writer)
        for warning in asyncio.run(add_chats(bus, matches, spec, keyed.scene, prompt)):
            tell(f"{chat}: {warning}")
        play(
            bus,
            SCORING_ONLY,
            plain=True,
            summary=(lambda results, say: model_scores(results, spec.display_name, say),),
        )
