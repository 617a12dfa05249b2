"""Writes an export where the user asks, but over nothing except an earlier export that is still unedited."""

import hashlib
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from trapbench.core.errors import InputError
from trapbench.core.folders import cache_folder
from trapbench.files.writing import write_text, write_whole


def _note_of(sha256: str) -> Path:
    return cache_folder() / "exports" / sha256


def write_export(path: Path, text: str, *, force: bool, ours: Container[str] = ()) -> None:
    """`ours` holds the hashes of further files that trapbench wrote."""
    new = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
    if not force and path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            old = hashlib.file_digest(file, "sha256").hexdigest()
        if old != new and old not in ours and not _note_of(old).exists():
            raise InputError(
                f"{path}: it is not an unedited export, so it was left alone; choose another name, or add "
                "--force"
            )
    write_text(path, text)
    with suppress(OSError):
        write_whole(_note_of(new), b"")
