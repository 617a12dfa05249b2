"""The files behind a path: one file, the shards of an export, its folder, or its zip."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from trapbench.core.errors import InputError
from trapbench.core.limits import MAX_EXPORT_BYTES
from trapbench.core.text import one_line

_EXPORT_PART = re.compile(r"conversations(-\d+)?\.(json|zip)|conversations__.*\.zip", re.IGNORECASE)
_GEMINI = re.compile(r"[^/]*Gemini[^/]*/[^/]+\.(?:json|html)$")
_ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError, OSError)
# Other methods cannot be unpacked up to a limit.
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_LARGEST_INNER_ZIP = 10 * MAX_EXPORT_BYTES
"""It holds pictures too."""
_MOST_FILES = 100_000
THREAD = "thread.json"
"""Jan's, beside its messages."""


class Source(NamedTuple):
    place: str
    """For messages."""
    size: int
    open: Callable[[], IO[bytes]]
    thread: "Source | None" = None


def _chat_files(names: Iterable[str]) -> list[str]:
    """An export's own conversation files; where there are none, any JSON file."""
    visible = sorted(
        name for name in map(PurePosixPath, names) if not any(p.startswith(".") for p in name.parts)
    )
    parts = [name for name in visible if _EXPORT_PART.fullmatch(name.name) or _GEMINI.search(str(name))]
    others = (name for name in visible if name.suffix.lower() in (".json", ".jsonl") and name.name != THREAD)
    return list(map(str, parts or others))


def _refuse_size(place: object) -> InputError:
    return InputError(
        f"{place}: the chats are larger than the limit of {MAX_EXPORT_BYTES // 1_000_000} MB; "
        "copy the part that holds yours to a folder of its own"
    )


def _members(file: IO[bytes], place: str, stack: ExitStack, *, outermost: bool) -> Iterator[Source]:
    archive = stack.enter_context(zipfile.ZipFile(file))
    members = {str(PurePosixPath(member.filename)): member for member in archive.infolist()}

    def source(name: str, thread: Source | None = None) -> Source:
        member, own = members[name], f"{place}/{one_line(name, 200)}"
        if member.compress_type not in _ZIP_METHODS:
            raise InputError(f"{own}: it is packed in an unusual way; unpack it, and name the file")
        return Source(own, member.file_size, partial(archive.open, member), thread)

    for name in _chat_files(members):
        thread = str(PurePosixPath(name).with_name(THREAD))
        found = source(name, source(thread) if thread in members else None)
        if not (outermost and name.lower().endswith(".zip")):
            yield found
        elif found.size > _LARGEST_INNER_ZIP:
            raise _refuse_size(found.place)
        else:
            yield from _members(stack.enter_context(found.open()), found.place, stack, outermost=False)


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        inside = (file for file in islice(path.rglob("*"), _MOST_FILES) if file.is_file())
        # With the folder's own name, which is all that tells Gemini's activity from another product's.
        names = _chat_files(
            f"{path.absolute().name.lstrip('.') or '_'}/{file.relative_to(path).as_posix()}"
            for file in inside
        )
        return [path / name.partition("/")[2] for name in names]
    part = _EXPORT_PART.fullmatch(path.name)
    if part and part[1] and path.is_file():
        shards = path.parent.glob(f"*-*{path.suffix}")
        return sorted(shard for shard in shards if _EXPORT_PART.fullmatch(shard.name))
    return [path]


def _plain(path: Path) -> Source:
    thread = path.with_name(THREAD)
    beside = _plain(thread) if path.name != THREAD and thread.is_file() else None
    return Source(str(path), path.stat().st_size, partial(_opened, path), beside)


def _opened(path: Path) -> IO[bytes]:
    return path.open("rb")


def _sources(path: Path, stack: ExitStack) -> Iterator[Source]:
    for each in _files(path):
        if not each.exists():
            raise InputError(f"{each}: there is no such file; check the path")
        if each.is_file():
            with each.open("rb") as file:
                is_zip = file.read(4) in _ZIP_MARKS
            if is_zip:
                stack.enter_context(_zip_faults(each))
                yield from _members(stack.enter_context(each.open("rb")), str(each), stack, outermost=True)
                continue
        yield _plain(each)


@contextmanager
def _zip_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except _ZIP_FAULTS as error:
        raise InputError(
            f"{path}: the zip is damaged or locked by a password; download it again, or unpack it"
        ) from error


@contextmanager
def chat_sources(path: Path) -> Iterator[list[Source]]:
    """One shard stands for all that lie beside it. Their size is checked before any is read."""
    try:
        with ExitStack() as stack:
            sources = list(_sources(path, stack))
            if sum(source.size for source in sources) > MAX_EXPORT_BYTES:
                raise _refuse_size(path)
            yield sources
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from error
