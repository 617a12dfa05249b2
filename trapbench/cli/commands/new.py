from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from trapbench.cli.common import PATH, as_typed, show, tell

if TYPE_CHECKING:
    from trapbench.authoring.character import Sources
    from trapbench.core.model_spec import ModelSpec

GENDERS = click.Choice(["male", "female"], case_sensitive=False)


@click.command("new")
@click.argument("name")
@click.option("--card", type=PATH, metavar="FILE", help="A character card: PNG, JSON or CHARX.")
@click.option("--about", default="", metavar="TEXT", help="A paragraph that describes the character.")
@click.option("--chat", type=PATH, metavar="FILE", help="A saved chat, which becomes the scene's opening.")
@click.option("--title", "chat_title", help="Which chat to take from an export that holds several.")
@click.option(
    "--character", default="", metavar="NAME", help="The character's name. [default: the card's, or NAME]"
)
@click.option(
    "--player", default="", metavar="NAME", help="Your name in the story, for {{user}}. [default: Alex]"
)
@click.option(
    "--lang", type=click.Choice(["cs", "en"], case_sensitive=False), default="cs", show_default=True
)
@click.option(
    "--address",
    type=click.Choice(["ty", "vy"], case_sensitive=False),
    help="How you address the character. [default: as in the opening, or vy]",
)
@click.option("--character-gender", type=GENDERS, help="So that a wrong one in its Czech is found.")
@click.option("--player-gender", type=GENDERS, help="Yours in the story, likewise.")
@click.option("--draft-with", metavar="MODEL", help="A model that drafts traps to fit the character.")
@click.option("--model", "models", metavar="MODEL", multiple=True, help="A model for the plan. Give several.")
@click.option("--judge", metavar="MODEL", help="The plan's judge.")
@click.option("--base-url", metavar="URL", help='The address of the drafter, and of any "server:" model.')
@click.option("--api-key-env", metavar="NAME", help="The variable that holds the key for that address.")
def command(
    name: str,
    draft_with: str | None,
    models: tuple[str, ...],
    judge: str | None,
    base_url: str | None,
    api_key_env: str | None,
    **given: Any,
) -> None:
    """Write a scene of your own, with its key and a plan.

    From a card, a description or a chat, it is ten turns with that character, and no model is called unless
    you name a drafter. With none of them, it is a small example to edit.
    """
    from trapbench.authoring.character import Sources
    from trapbench.core.model_spec import ModelSpec
    from trapbench.files.starters import new_scene_paths, plan_for, scene_id_from, template, write_scene_files
    from trapbench.files.validation import validate

    def entry(model: str, *, is_drafter: bool = False) -> dict[str, Any]:
        address = {"base_url": base_url, "api_key_env": api_key_env}
        is_there = is_drafter or model.strip().lower().startswith("server:")
        return {"model": model, **{field: value for field, value in address.items() if value and is_there}}

    scene_id = scene_id_from(name)
    _, key, plan = new_scene_paths(Path(), scene_id)
    plan_text = plan_for(scene_id, list(map(entry, models)), entry(judge) if judge else None)
    drafter = validate(ModelSpec, entry(draft_with, is_drafter=True), "--draft-with") if draft_with else None
    source = click.get_current_context().get_parameter_source
    is_example = not drafter and all(source(option) is click.core.ParameterSource.DEFAULT for option in given)
    if is_example:
        texts = [template(part).replace("{{NAME}}", scene_id) for part in ("scene", "key")]
    else:
        texts = _character_texts(scene_id, Sources(**given), drafter, key)
    show("Wrote {}, {} and {}.".format(*write_scene_files(Path(), scene_id, texts[0], texts[1], plan_text)))
    if is_example:
        show(f"Edit them, try the rules with `trapbench check {key}`, and play with `trapbench run {plan}`.")
        return
    if not judge:
        show(f"Most of its traps must be read: name a [judge] in {plan}, or review them in the app.")
    show(f"Read the scene first; the app can edit it. Then play it with `trapbench run {as_typed(plan)}`.")


def _character_texts(scene_id: str, sources: "Sources", drafter: "ModelSpec | None", key: Path) -> list[str]:
    import asyncio

    from trapbench.authoring.character import read_character
    from trapbench.authoring.drafting import draft_traps
    from trapbench.authoring.recipes import compose
    from trapbench.cli.output import show_blocks
    from trapbench.core.wording import ENGLISH
    from trapbench.models.remote.endpoint import consent_to
    from trapbench.report.sections.appendix import scene_and_key_blocks

    character, draft = read_character(scene_id, sources), None
    if drafter:
        consent_to([drafter])
        tell(f"{drafter.display_name} is drafting the traps.")
        draft = asyncio.run(draft_traps(character, drafter, tell))
    script = compose(scene_id, character, draft)
    keyed = script.keyed(key)
    if draft:
        show_blocks(list(scene_and_key_blocks(keyed, list(keyed.scene.prompts), ENGLISH)))
    traps = ", ".join(f"{trap.id} {trap.name}" for trap in keyed.key.traps)
    show(
        f"{character.name} meets {character.player} in {len(script.turns)} turns, for "
        f"{len(keyed.key.traps)} points: {traps}."
    )
    for remark in character.remarks:
        tell(remark)
    return list(script.texts())
