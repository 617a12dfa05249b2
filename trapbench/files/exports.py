"""Writes an export where the user asks, but over nothing except an earlier export that is still unedited."""

import hashlib
from collections.abc import Container, Mapping
from contextlib import suppress
from pathlib import Path

from trapbench.core.errors import InputError
from trapbench.core.folders import cache_folder
from trapbench.files.writing import write_bytes, write_whole


def _note_of(sha256: str) -> Path:
    return cache_folder() / "exports" / sha256


def _would_lose(path: Path, content: bytes, ours: Container[str]) -> bool:
    if not (path.is_file() and path.stat().st_size):
        return False
    with path.open("rb") as file:
        old = hashlib.file_digest(file, "sha256").hexdigest()
    return old != hashlib.sha256(content).hexdigest() and old not in ours and not _note_of(old).exists()


def write_export(files: Mapping[Path, bytes], *, force: bool = False, ours: Container[str] = ()) -> None:
    """All of the files, or none. `ours` holds the hashes of further files that trapbench wrote."""
    for path, content in files.items():
        if not force and _would_lose(path, content, ours):
            raise InputError(
                f"{path}: it is not an unedited export, so it was left alone; choose another name, or add "
                "--force"
            )
    for path, content in files.items():
        write_bytes(path, content)
        with suppress(OSError):
            write_whole(_note_of(hashlib.sha256(content).hexdigest()), b"")
