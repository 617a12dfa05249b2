"""Cuts a response's bytes into JSON events: server-sent events, JSON lines, or one whole body."""

import codecs
import json
from collections.abc import Iterator
from typing import Any

from trapbench.models.remote.faults import FaultError, Kind

DONE = object()
"""Stands for the "[DONE]" that ends a Chat Completions stream."""
_MAX_EVENT_BYTES = 16_000_000
_UNREAD = object()


class Framer:
    """Works on bytes, so that a character split across chunks arrives whole and U+2028 ends no line."""

    def __init__(self) -> None:
        self._partial = bytearray()
        self._data = bytearray()
        """The lines of an event so far, while they are not yet whole JSON."""
        self._loose = bytearray()
        """Lines that are no event: a body that is not a stream at all, or a broken JSON line."""

    def feed(self, chunk: bytes) -> Iterator[Any]:
        self._partial += chunk
        if len(self._partial) + len(self._data) + len(self._loose) > _MAX_EVENT_BYTES:
            raise FaultError(Kind.PASSING, "an event never ended")
        if b"\n" not in chunk:
            return
        *lines, self._partial = self._partial.split(b"\n")
        for line in lines:
            if (event := self._read(line)) is not _UNREAD:
                yield event

    def finish(self) -> Iterator[Any]:
        yield from self.feed(b"\n\n")
        if not self._loose:
            return
        if (whole := _parsed(self._loose)) is not _UNREAD:
            yield whole
        elif self._loose.startswith(b"<"):
            raise FaultError(Kind.UNREACHABLE, "it answers with a web page")
        else:
            raise _garbled()

    def _read(self, line: bytearray) -> Any:
        line = line.removeprefix(codecs.BOM_UTF8).strip()
        if line.startswith(b"data:"):
            return self._read_data(line[5:].lstrip())
        if not line:
            if self._data:
                raise _garbled()
        elif line.startswith(b"error:"):
            said = _parsed(line[6:])
            return {"error": line[6:].decode("utf-8", "replace") if said is _UNREAD else said}
        elif not line.startswith((b":", b"event:", b"id:", b"retry:")):
            # After a broken line no later one is read, or the reply would have a hole in it.
            if not self._loose and line.startswith(b"{") and (event := _parsed(line)) is not _UNREAD:
                return event
            self._loose += line
        return _UNREAD

    def _read_data(self, data: bytearray) -> Any:
        if self._loose:
            raise _garbled()
        self._data += data
        event = DONE if self._data == b"[DONE]" else _parsed(self._data)
        if event is not _UNREAD:
            self._data.clear()
        return event


def _parsed(content: bytearray) -> Any:
    try:
        return json.loads(content.decode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return _UNREAD


def _garbled() -> FaultError:
    return FaultError(Kind.PASSING, "the stream was garbled")
