"""Reads keys, and keeps them out of everything that is shown or stored."""

import io
import logging
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from trapbench.core.errors import InputError, ModelUnavailableError
from trapbench.core.secrets import HIDDEN
from trapbench.core.text import encodable
from trapbench.files.reading import read_text
from trapbench.models.loose_json import map_strings
from trapbench.models.remote.keyring_store import remembered_key

_SHORTEST_KEY = 8
"""Anything shorter is a placeholder such as "none", which a reply may hold by chance."""


def read_variable(name: str) -> str | None:
    """From the environment, or else from `.env` in the current folder, or else from the keyring."""
    return os.environ.get(name, "").strip() or (_dotenv().get(name) or "").strip() or remembered_key(name)


def _dotenv() -> dict[str, str | None]:
    path = Path(".env")
    # A folder of this name is usually a virtual environment.
    if not path.is_file():
        return {}
    try:
        text = read_text(path)
    except InputError as error:
        raise ModelUnavailableError(str(error)) from None
    from dotenv import dotenv_values

    # Its warnings about odd lines would be drawn over the app.
    logging.getLogger("dotenv.main").setLevel(logging.ERROR)
    return dotenv_values(stream=io.StringIO(text))


class Scrubber:
    """Removes the keys of one model from what its service says."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = sorted(set(secrets), key=len, reverse=True)
        self._keys = [secret for secret in self._secrets if len(secret) >= _SHORTEST_KEY]

    def text(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, HIDDEN)
        return text

    def storable(self, value: Any) -> Any:
        """A JSON value with no key and no lone surrogate in it."""
        return map_strings(value, lambda text: encodable(self.text(text)))

    def message(self, message: str) -> str:
        """Stricter, for errors: services also echo keys cut short, escaped or half masked."""
        message = self.text(message)
        for secret in self._secrets:
            message = re.sub(rf"(?<![\w.-]){re.escape(secret)}(?![\w-])", HIDDEN, message)
        return re.sub(r"[^\s\"'(),:;]+", self._word, message)

    def _word(self, match: re.Match[str]) -> str:
        word = match.group()
        runs = (word[start : start + _SHORTEST_KEY] for start in range(len(word) - _SHORTEST_KEY + 1))
        part_of_key = any(run in key for run in runs for key in self._keys)
        return HIDDEN if part_of_key or "***" in word else word

    def split_undecided(self, text: str) -> tuple[str, str]:
        """For a stream: the scrubbed text that is safe to pass on, and an ending that may start a key."""
        text = self.text(text)
        cut = len(text)
        for key in self._keys:
            start = text.find(key[0], max(0, len(text) - len(key)))
            while start >= 0 and not key.startswith(text[start:]):
                start = text.find(key[0], start + 1)
            cut = min(cut, start) if start >= 0 else cut
        return text[:cut], text[cut:]
