"""What the user has chosen on this machine, and the language that follows from it."""

import locale
import os
from contextlib import suppress
from functools import cache
from typing import Literal

from trapbench.core.folders import cache_folder

LOCALES = ("en", "cs")
Preference = Literal["theme", "locale", "report-locale", "keyring"]


def remembered(name: Preference) -> str:
    """Empty if nothing was chosen."""
    with suppress(OSError, ValueError):
        return (cache_folder() / f"{name}.txt").read_text(encoding="utf-8").strip()
    return ""


def remember(name: Preference, value: str) -> None:
    """A choice that cannot be kept only has to be made again."""
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        (cache_folder() / f"{name}.txt").write_text(value, encoding="utf-8")


def _system_locale() -> str:
    variables = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    with suppress(ValueError):
        # Windows sets none of the variables, and calls it "Czech_Czechia".
        if (
            (next(filter(None, variables), None) or locale.getlocale()[0] or "")
            .lower()
            .startswith(("cs", "czech"))
        ):
            return "cs"
    return "en"


def _first_known(*choices: str | None) -> str:
    return next(choice for choice in choices if choice in LOCALES)


@cache
def app_locale() -> str:
    return _first_known(os.environ.get("TRAPBENCH_LOCALE"), remembered("locale"), _system_locale())


def report_locale() -> str:
    """Judges give their reasons in it too."""
    return _first_known(os.environ.get("TRAPBENCH_LOCALE"), remembered("report-locale"), app_locale())


def choose_locale(chosen: str) -> None:
    """For the app and for reports."""
    remember("locale", chosen)
    remember("report-locale", chosen)
    os.environ.pop("TRAPBENCH_LOCALE", None)
    app_locale.cache_clear()
