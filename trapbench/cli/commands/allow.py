import click

from trapbench.cli.common import show
from trapbench.core.errors import InputError


@click.command("allow")
@click.argument("variable", required=False)
@click.argument("address", required=False)
@click.option("--forget", is_flag=True, help="Take it back.")
def command(variable: str | None, address: str | None, forget: bool) -> None:
    """Let runs send a variable's value to a host, or list what is allowed."""
    from trapbench.core.model_spec import ModelSpec
    from trapbench.files.validation import validate
    from trapbench.models.remote.consent import consents, give_consent, withdraw_consent
    from trapbench.models.remote.endpoint import secrets_of

    if variable and not address:
        raise InputError("Name the address too, such as https://example.org")
    if variable:
        spec = validate(
            ModelSpec, {"model": "server:any", "base_url": address, "api_key_env": variable}, "allow"
        )
        for sending in secrets_of(spec):
            if forget:
                withdraw_consent(sending)
            else:
                give_consent([sending])
    lines = [f"{each.variable} may go to {each.site}" for each in sorted(consents())]
    show("\n".join(lines) or "Each key may go only to its own provider's host.")
