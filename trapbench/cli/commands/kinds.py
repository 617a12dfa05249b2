import click

from trapbench.cli.common import show
from trapbench.core.errors import InputError


@click.command("kinds")
@click.argument("name", metavar="[KIND]", required=False)
@click.option(
    "--lang", type=click.Choice(["cs", "en"], case_sensitive=False), default="cs", show_default=True
)
@click.option(
    "--address", type=click.Choice(["ty", "vy"], case_sensitive=False), default="vy", show_default=True
)
def command(name: str | None, lang: str, address: str) -> None:
    """List the kinds of trap, or show one as lines for a scene and its key."""
    from trapbench.authoring.script import Script
    from trapbench.core.schema import did_you_mean
    from trapbench.files.kinds import kind_names, kind_of, read_kind

    if name is None:
        for each in kind_names():
            show(f"{each:20} {read_kind(each).measures}")
        return
    if (known := kind_of({"kind": name}) or "") not in kind_names():
        raise InputError(f'There is no kind "{name}"; {did_you_mean(name, kind_names())}')
    kind, script = (
        read_kind(known),
        Script({"lang": lang, "address": address, "prompts": {"free": "…"}}, {"scene": "…"}),
    )
    script.add_kind(known, kind.example_slots(script.lang, script.address))
    script.put_in_order()
    show(f"# {kind.name}: {kind.measures}")
    for label, meaning in (
        *((f"{score:g}", text) for score, text in kind.rubric.items()),
        *((slot, each.ask) for slot, each in kind.slots.items()),
    ):
        show(f"#   {label}: {meaning}")
    show("\n# In the scene\n{}\n# In its key\n{}".format(*script.texts()).rstrip())
