"""Which secrets the user of this machine has chosen to send to which hosts. No run can add to that."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from trapbench.core.folders import cache_folder
from trapbench.core.phrase import Phrase, phrase
from trapbench.files.writing import write_text


class Sending(NamedTuple):
    variable: str
    site: str
    """Its scheme, host and port."""

    @property
    def question(self) -> Phrase:
        return phrase(
            "The run's plan would send the value of {variable} to {site}. You have not chosen that on this "
            "machine.",
            variable=self.variable,
            site=self.site,
        )

    @property
    def refusal(self) -> str:
        return (
            f"{self.question.worded()} Nothing was sent. If you trust that host with it, run: trapbench "
            "allow "
            f"{self.variable} {self.site}"
        )


def _file() -> Path:
    return cache_folder() / "allowed.txt"


def consents() -> set[Sending]:
    lines: list[str] = []
    with suppress(OSError):
        lines = _file().read_text(encoding="utf-8", errors="replace").splitlines()
    return {Sending(*words) for line in lines if len(words := line.split()) == 2}


def _change(added: set[Sending], removed: set[Sending]) -> None:
    with FileLock(_file().with_suffix(".lock")):
        kept = (consents() | added) - removed
        write_text(_file(), "".join(f"{variable} {site}\n" for variable, site in sorted(kept)))


def give_consent(sendings: Collection[Sending]) -> None:
    if sendings:
        _change(set(sendings), set())


def withdraw_consent(sending: Sending) -> None:
    _change(set(), {sending})
