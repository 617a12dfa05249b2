import click

from trapbench.cli.common import show, tell
from trapbench.core.errors import InputError


@click.command("forget")
@click.argument("variable", required=False)
def command(variable: str | None) -> None:
    """Take a key out of the system's keyring. With no variable, list those that are remembered."""
    from trapbench.core.secrets import is_variable_name
    from trapbench.models.remote.keyring_store import forget_key, remembered_variables

    if variable is None:
        for name in remembered_variables():
            show(name)
        return
    if not is_variable_name(variable):
        raise InputError("name the key's variable, such as OPENAI_API_KEY, and not the key itself")
    forget_key(variable)
    tell(f"{variable} is no longer in the keyring.")
