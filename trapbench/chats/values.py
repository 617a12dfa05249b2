"""What a file holds: text, or JSON values one at a time, so that an export never lies in memory whole."""

import io
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from trapbench.chats.sources import Source
from trapbench.core.errors import InputError
from trapbench.core.limits import MAX_DATA_BYTES
from trapbench.files.reading import check_size, decode, parse_json

LARGEST_READ_WHOLE = 8_000_000
_CHUNK = 2_000_000
_NEXT_VALUE = re.compile(r"[^\s,]")
_OPENS_JSON = re.compile(r'\s*(?:\{\s*(?:["}]|\Z)|\[\s*(?:[\[\]{"\d]|\Z))')


def _is_json_lines(text: str) -> bool:
    first_line, _, rest = text.strip().partition("\n")
    try:
        return bool(rest) and isinstance(json.loads(first_line), dict)
    except (ValueError, RecursionError):
        return False


def _parsed(text: str, place: str) -> list[Any]:
    if _is_json_lines(text):
        # Not splitlines(): JSON strings may hold U+2028 and its kin unescaped.
        lines = enumerate(text.split("\n"), 1)
        return [parse_json(line.lstrip("\ufeff"), place, number) for number, line in lines if line.strip()]
    saved = parse_json(text, place)
    return saved if isinstance(saved, list) else [saved]


def _streamed(stream: IO[str], place: str) -> Iterator[Any]:
    """The items of an array, or the lines of JSON Lines."""
    decoder, held = json.JSONDecoder(), stream.read(_CHUNK).lstrip()
    is_array = held.startswith("[")
    at = int(is_array)
    while True:
        at = start.start() if (start := _NEXT_VALUE.search(held, at)) else len(held)
        if is_array and held.startswith("]", at):
            return
        try:
            value, at = decoder.raw_decode(held, at)
        except (ValueError, RecursionError):
            # It may only be unfinished. Doubling keeps the tries few.
            check_size(len(held) - at, MAX_DATA_BYTES, f"{place}: a chat in it")
            if more := stream.read(max(_CHUNK, len(held) - at)):
                held, at = held[at:] + more, 0
            elif is_array or at < len(held):
                raise InputError(
                    f"{place}: it is not valid JSON, or it ends too early; download it again"
                ) from None
            else:
                return
        else:
            yield value


def _each_streamed(source: Source) -> Iterator[Any]:
    with io.TextIOWrapper(source.open(), encoding="utf-8-sig", errors="replace") as stream:
        yield from _streamed(stream, source.place)


def content_of(source: Source) -> str | Iterator[Any]:
    with source.open() as file:
        opening = file.read(LARGEST_READ_WHOLE + 1)
        if len(opening) > LARGEST_READ_WHOLE and source.size:
            if _OPENS_JSON.match(opening[:1000].decode("utf-8-sig", "replace")):
                return _each_streamed(source)
            check_size(source.size, MAX_DATA_BYTES, source.place)
        raw = opening + file.read(MAX_DATA_BYTES + 1 - len(opening))
    check_size(len(raw), MAX_DATA_BYTES, source.place)
    text = decode(raw, source.place)
    return iter(_parsed(text, source.place)) if _OPENS_JSON.match(text) else text
