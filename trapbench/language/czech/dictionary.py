"""Majka's dictionary of Czech word forms. Its licence is unconfirmed, so it is fetched and not shipped."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from trapbench.core.folders import cache_folder

NAME = "majka.w-lt"
SHA256 = "a876aa313e351c2fa2c842361fbb27755d4e6f8d5d3443bbe4152670e98bb344"

# Jan Daciuk's automaton, version 5. An arc is a letter and three bytes, whose low bits are these flags.
_HEADER_BYTES, _ARC_BYTES, _ROOT_ARC = 20, 4, 4
_ENDS_ENTRY, _IS_LAST, _TARGET_FOLLOWS = 1, 2, 4


class Dictionary:
    """An entry is `form:XYending:tag`. Forms that share all that follows the colon share one node."""

    def __init__(self, content: bytes) -> None:
        self._arcs = content[_HEADER_BYTES:]

    def _target(self, arc: int) -> int:
        value = int.from_bytes(self._arcs[arc + 1 : arc + _ARC_BYTES], "little")
        return arc + 2 if value & _TARGET_FOLLOWS else value >> 3

    def node_of(self, form: str) -> int:
        """0 for a form that it does not have."""
        arcs, node = self._arcs, self._target(_ROOT_ARC)
        for letter in f"{form}:".encode("iso8859-2", "replace"):
            while node and arcs[node] != letter:
                node = 0 if arcs[node + 1] & _IS_LAST else node + _ARC_BYTES
            if not node:
                return 0
            node = self._target(node)
        return node

    def entries_at(self, node: int, start: str = "") -> Iterator[str]:
        """Each as `XYending:tag`."""
        while node:
            flags, entry = self._arcs[node + 1], start + self._arcs[node : node + 1].decode("iso8859-2")
            if flags & _ENDS_ENTRY:
                yield entry
            yield from self.entries_at(self._target(node), entry)
            node = 0 if flags & _IS_LAST else node + _ARC_BYTES


def installed_file() -> Path:
    """Where `start.py` puts it, so that it outlives the cache."""
    return Path(sys.prefix) / "share" / "trapbench" / NAME


def places() -> tuple[Path, Path]:
    return installed_file(), cache_folder() / NAME


@lru_cache(maxsize=2)
def _read(path: Path, _changed: int) -> Dictionary | None:
    content = path.read_bytes()
    return Dictionary(content) if hashlib.sha256(content).hexdigest() == SHA256 else None


def dictionary() -> Dictionary | None:
    """None while there is no whole copy on this machine."""
    for path in places():
        with suppress(OSError):
            if found := _read(path, path.stat().st_mtime_ns):
                return found
    return None
