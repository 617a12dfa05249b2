"""The texts behind a path: one file, the shards of an export, its folder, or its zip."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from trapbench.core.errors import InputError
from trapbench.core.limits import MAX_DATA_BYTES
from trapbench.core.text import one_line
from trapbench.files.reading import decode, read_text

_EXPORT_PART = re.compile(r"conversations(-\d+)?\.(json|zip)", re.IGNORECASE)
_ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError, OSError)
# Other methods cannot be unpacked up to a limit.
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


class _Allowance:
    """The bytes that may still be read, of all shards and members together."""

    def __init__(self, source: Path) -> None:
        self._source = source
        self._left = MAX_DATA_BYTES

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise InputError(
                f"{self._source}: the chats are larger than the limit of {MAX_DATA_BYTES // 1_000_000} MB; "
                "copy the part that holds yours to a folder of its own"
            )


def _chat_files(names: Iterable[str]) -> list[str]:
    """An export's own conversation files; where there are none, any JSON file."""
    visible = sorted(PurePosixPath(name) for name in names if not PurePosixPath(name).name.startswith("."))
    parts = [name for name in visible if _EXPORT_PART.fullmatch(name.name)]
    return [str(name) for name in parts or visible if parts or name.suffix.lower() in (".json", ".jsonl")]


def _unzip(
    file: Path | IO[bytes], source: str, allowance: _Allowance, *, outermost: bool
) -> Iterator[tuple[str, str]]:
    try:
        with zipfile.ZipFile(file) as archive:
            members = {str(PurePosixPath(member.filename)): member for member in archive.infolist()}
            for name in _chat_files(members):
                member, place = members[name], f"{source}/{one_line(name, 200)}"
                if member.compress_type not in _ZIP_METHODS:
                    raise InputError(f"{place}: it is packed in an unusual way; unpack it, and name the file")
                allowance.spend(member.file_size)
                with archive.open(member) as packed:
                    content = packed.read(member.file_size + 1)
                if outermost and content.startswith(_ZIP_MARKS):
                    yield from _unzip(io.BytesIO(content), place, allowance, outermost=False)
                else:
                    yield place, decode(content, place)
    except _ZIP_FAULTS as error:
        raise InputError(
            f"{source}: the zip is damaged or locked by a password; download it again, or unpack it"
        ) from error


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        return [path / name for name in _chat_files(file.name for file in path.iterdir() if file.is_file())]
    part = _EXPORT_PART.fullmatch(path.name)
    if part and part[1] and path.is_file():
        shards = path.parent.glob(f"*-*{path.suffix}")
        return sorted(shard for shard in shards if _EXPORT_PART.fullmatch(shard.name))
    return [path]


def _is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in _ZIP_MARKS


def chat_texts(path: Path) -> Iterator[tuple[str, str]]:
    """Each text with its place for error messages. One shard stands for all that lie beside it."""
    allowance = _Allowance(path)
    try:
        for file in _files(path):
            if file.is_file() and _is_zip(file):
                yield from _unzip(file, str(file), allowance, outermost=True)
            else:
                text = read_text(file)
                allowance.spend(file.stat().st_size)
                yield str(file), text
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from error
