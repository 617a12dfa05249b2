"""Keys that the user had remembered. They lie in the system's keyring, and only their names here."""

from contextlib import suppress
from functools import cache

from trapbench.core.errors import InputError
from trapbench.core.preferences import remember, remembered

SERVICE = "trapbench"


def remembered_variables() -> list[str]:
    """So that the keyring, which may ask for a password, is opened only for a key that it has."""
    return remembered("keyring").split()


@cache
def remembered_key(variable: str) -> str | None:
    if variable not in remembered_variables():
        return None
    import keyring

    # A keyring's own libraries raise what they like, and a key that cannot be had is only a missing key.
    with suppress(Exception):
        return keyring.get_password(SERVICE, variable)
    return None


def remember_key(variable: str, key: str) -> bool:
    """False if this system has no keyring that can be used."""
    import keyring

    try:
        keyring.set_password(SERVICE, variable, key)
    except Exception:
        return False
    remember("keyring", "\n".join(sorted({*remembered_variables(), variable})))
    remembered_key.cache_clear()
    return True


def forget_key(variable: str) -> None:
    import keyring
    from keyring.errors import PasswordDeleteError

    try:
        keyring.delete_password(SERVICE, variable)
    except PasswordDeleteError:
        if variable not in remembered_variables():
            raise InputError(f"no key is remembered as {variable}") from None
    except Exception:
        raise InputError("the system's keyring cannot be opened; unlock it, and try again") from None
    remember("keyring", "\n".join(name for name in remembered_variables() if name != variable))
    remembered_key.cache_clear()
