"""Append-only JSON Lines that survive being cut at any byte."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from trapbench.core.errors import InputError, StoreError

_BLOCK = 1 << 16


def read_lines(path: Path) -> Iterator[bytes]:
    """Each line that is not blank, with its newline. A missing file has none."""
    try:
        with path.open("rb") as file:
            yield from (line.removeprefix(b"\xef\xbb\xbf") for line in file if line.strip())
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None


class Appender:
    """Hands each line to the system at once, so that killing the process loses none."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("a+b", buffering=0)
            self._mend_last_line()

    def append(self, line: str) -> None:
        rest = memoryview(line.encode() + b"\n")
        with self._explained():
            size = self._file.seek(0, os.SEEK_END)
            try:
                while rest:
                    rest = rest[self._file.write(rest) :]
            except OSError:
                with contextlib.suppress(OSError):
                    self._file.truncate(size)
                raise

    def sync(self) -> None:
        """Wait until the lines would also survive a power cut."""
        with self._explained():
            os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    def _mend_last_line(self) -> None:
        start, tail = self._file.seek(0, os.SEEK_END), b""
        while start > 0 and b"\n" not in tail:
            end, start = start, max(0, start - _BLOCK)
            self._file.seek(start)
            tail = self._file.read(end - start) + tail
        whole, newline, torn = tail.rpartition(b"\n")
        if not torn:
            return
        try:
            json.loads(torn)
        except (ValueError, RecursionError):
            self._file.truncate(start + len(whole) + len(newline))
        else:
            self._file.write(b"\n")

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(
                f"{self._path}: cannot be written ({error.strerror}). What was saved is whole; "
                "free some space or fix the folder, then resume."
            ) from None
