"""A compact, exact table from words to their frequencies in one or more word lists.

A dict of Czech's 600,000 words takes some 70 MB. Here they lie in one block of bytes, grouped by their
hash, so that a look-up searches a few hundred bytes and a saved table is usable as soon as it is read.
"""

import struct
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Self
from zlib import crc32

_GROUPS = 1 << 15
_CHECKSUM = struct.Struct("<I")
_OFFSET_BYTES = array("I").itemsize * (_GROUPS + 1)
# Between newlines stand the word, a tab, and a byte each for the frequency and the number of the list.
_LOWEST_BYTE = 32
_STEPS_IN_A_ZIPF = 20
_ZIPF_OF_BYTE = [(byte - _LOWEST_BYTE) / _STEPS_IN_A_ZIPF for byte in range(256)]


@dataclass(frozen=True)
class WordTable:
    _offsets: "array[int]"
    _entries: bytes

    @classmethod
    def build(cls, lists: Iterable[Iterable[tuple[float, list[bytes]]]]) -> Self:
        """Each list gives its words in UTF-8, by Zipf frequency."""
        groups = [bytearray() for _ in range(_GROUPS)]
        for number, words_by_zipf in enumerate(lists):
            for zipf, words in words_by_zipf:
                ending = b"\t%c%c\n" % (_LOWEST_BYTE + round(zipf * _STEPS_IN_A_ZIPF), _LOWEST_BYTE + number)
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
        """For a table of one list; 0 for a word that is not in it."""
        needle, start, end = self._locate(word)
        at = self._entries.find(needle, start, end)
        return 0.0 if at < 0 else _ZIPF_OF_BYTE[self._entries[at + len(needle)]]

    def zipf_by_list(self, word: str) -> dict[int, float]:
        """By the number of each list that has the word."""
        needle, at, end = self._locate(word)
        entries = self._entries
        found = {}
        while (at := entries.find(needle, at, end)) >= 0:
            at += len(needle)
            found[entries[at + 1] - _LOWEST_BYTE] = _ZIPF_OF_BYTE[entries[at]]
        return found

    def _locate(self, word: str) -> tuple[bytes, int, int]:
        """How the word's entries begin, and between which offsets they lie."""
        encoded = word.encode("utf-8", "replace")
        group = crc32(encoded) % _GROUPS
        return b"\n%b\t" % encoded, self._offsets[group], self._offsets[group + 1]

    def words(self) -> Iterator[str]:
        return (entry.partition(b"\t")[0].decode() for entry in self._entries.split(b"\n") if entry)
