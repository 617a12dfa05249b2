"""The key that is typed into a model's form."""

import os
from typing import Any

from trapbench.app.widgets.form import Entry, Field, FormDialog, Switch, Switches
from trapbench.core.errors import InputError
from trapbench.core.model_spec import provider_of
from trapbench.core.wording import say
from trapbench.models.remote.keyring_store import remember_key
from trapbench.models.remote.keys import read_variable
from trapbench.models.remote.services import SERVICES


def _key_variable(table: dict[str, Any]) -> str | None:
    """A service's usual key goes to its own address only."""
    service = SERVICES.get(provider_of(table["model"]))
    return table.get("api_key_env") or (service.key_env if service and not table.get("base_url") else None)


def key_fields(table: dict[str, Any]) -> list[Field]:
    if not (variable := _key_variable(table)):
        hint = say("only if the server wants one")
    elif read_variable(variable):
        hint = say("{variable} is set; paste another to replace it", variable=variable)
    else:
        hint = say("{variable} is not set; kept only until you quit", variable=variable)
    remember = Switch("remember", say("Remember this key, in the system's keyring"))
    return [Entry("key", say("Key"), "", hint, secret=True), Switches("", [remember])]


def take_key(answers: FormDialog, table: dict[str, Any]) -> None:
    key, variable = answers.text("key"), _key_variable(table)
    if not (key or answers.is_on("remember")):
        return
    if not variable:
        raise InputError(say("Name the key's variable too, such as MY_SERVER_KEY."))
    if not (key := key or read_variable(variable) or ""):
        raise InputError(say("Paste the key that is to be remembered."))
    if not key.isprintable():
        raise InputError(say("The key holds a character that no key has; paste it again."))
    if answers.is_on("remember") and not remember_key(variable, key):
        raise InputError(
            say(
                "This system has no keyring that can be used. Untick “Remember”, or set {variable} in .env.",
                variable=variable,
            )
        )
    os.environ[variable] = key
