"""A compact, exact table from words to their frequencies.

A dict of Czech's 600,000 words takes some 70 MB. Here they lie in one block of bytes, grouped by their
hash, so that a look-up searches a few hundred bytes and a saved table is usable as soon as it is read.
"""

import struct
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Self
from zlib import crc32

_GROUPS = 1 << 14
_CHECKSUM = struct.Struct("<I")
_OFFSET_BYTES = array("I").itemsize * (_GROUPS + 1)
# An entry is a newline, the word, a tab and one byte of frequency, which must be neither of the two.
_LOWEST_CODE = 32
_STEPS_IN_A_ZIPF = 20


@dataclass(frozen=True)
class WordTable:
    _offsets: "array[int]"
    _entries: bytes

    @classmethod
    def build(cls, words_by_zipf: Iterable[tuple[float, Iterable[bytes]]]) -> Self:
        groups = [bytearray() for _ in range(_GROUPS)]
        for zipf, words in words_by_zipf:
            ending = b"\t%c\n" % (_LOWEST_CODE + round(zipf * _STEPS_IN_A_ZIPF))
            for word in words:
                groups[crc32(word) % _GROUPS] += word + ending
        return cls(array("I", accumulate(map(len, groups), initial=0)), b"".join([b"\n", *groups]))

    @classmethod
    def from_bytes(cls, saved: bytes) -> Self | None:
        """None when the bytes are not what `to_bytes` gave."""
        body = memoryview(saved)[_CHECKSUM.size :]
        if len(body) <= _OFFSET_BYTES or _CHECKSUM.unpack_from(saved)[0] != crc32(body):
            return None
        return cls(array("I", bytes(body[:_OFFSET_BYTES])), bytes(body[_OFFSET_BYTES:]))

    def to_bytes(self) -> bytes:
        offsets = self._offsets.tobytes()
        return b"".join([_CHECKSUM.pack(crc32(self._entries, crc32(offsets))), offsets, self._entries])

    def zipf(self, word: str) -> float:
        """0 for a word that is not in the table."""
        return self._find(*_key(word))

    @cached_property
    def letter_triples(self) -> frozenset[str]:
        """Every three letters that follow one another in some word."""
        words = " ".join(entry.partition(b"\t")[0].decode() for entry in self._entries.split(b"\n"))
        return frozenset(triples(words))

    def _find(self, needle: bytes, group: int) -> float:
        at = self._entries.find(needle, self._offsets[group], self._offsets[group + 1])
        return 0.0 if at < 0 else (self._entries[at + len(needle)] - _LOWEST_CODE) / _STEPS_IN_A_ZIPF


def look_up(word: str, tables: list[WordTable]) -> list[float]:
    """The word's frequency in each table, for the price of one hash."""
    needle, group = _key(word)
    return [table._find(needle, group) for table in tables]


def triples(text: str) -> Iterator[str]:
    return (text[at : at + 3] for at in range(len(text) - 2))


def _key(word: str) -> tuple[bytes, int]:
    encoded = word.encode("utf-8", "replace")
    return b"\n%b\t" % encoded, crc32(encoded) % _GROUPS
