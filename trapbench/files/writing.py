"""Writes whole files, so that a crash leaves the old one or the new one."""

import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from trapbench.core.errors import InputError


def write_text(path: Path, text: str) -> None:
    """As UTF-8. The text's own line ends are kept."""
    try:
        write_bytes(path, text.encode())
    except UnicodeEncodeError:
        raise InputError(f"{path}: it would hold a name that is not Unicode; rename that file") from None


def write_bytes(path: Path, content: bytes) -> None:
    """It makes the folders above the file."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # a device or a pipe cannot be replaced
        else:
            write_whole(path.resolve(), content)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}); free it or choose another place"
        ) from None


def write_whole(path: Path, content: bytes) -> None:
    """The file appears whole or not at all, whoever else is reading or writing it. Raises OSError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_native_id()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path}: it already exists and was left alone; choose another name")


def write_new(path: Path, text: str) -> None:
    refuse_existing(path)
    write_text(path, text)


def toml_text(table: dict[str, Any], lists: Sequence[str]) -> str:
    """With each entry of these lists under [[double brackets]], as people expect, however short it is."""
    head = {field: value for field, value in table.items() if field not in lists}
    entries = (
        tomli_w.dumps({field: entry}, multiline_strings=True).replace(f"[{field}]", f"[[{field}]]", 1)
        for field in lists
        for entry in table.get(field, ())
    )
    return "\n".join([tomli_w.dumps(head, multiline_strings=True), *entries])


def unused_path(path: Path, unless: Callable[[Path], bool] = lambda _taken: False) -> Path:
    """The path, with a number added if it is taken, `unless` by a file that may be replaced."""
    candidate, number = path, 1
    while os.path.lexists(candidate) and not unless(candidate):
        number += 1
        candidate = path.with_name(f"{path.stem}-{number}{path.suffix}")
    return candidate
