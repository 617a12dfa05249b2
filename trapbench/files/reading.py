"""Reads files as people really save them."""

import json
import re
import sys
import tomllib
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from trapbench.core.errors import InputError
from trapbench.core.limits import FORMAT, MAX_DATA_BYTES, MAX_NESTING, MAX_TOML_BYTES

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1250", "iso8859-2")
_FENCE = "```"
_FENCE_FIX = f"remove the {_FENCE} lines of the Markdown code block"
_NEWLINE = re.compile(r"\r(?:\r*\n)?")


def expand_home(path: str | Path) -> Path:
    try:
        return Path(path).expanduser()
    except (RuntimeError, ValueError):
        return Path(path)


def locate(written: str, base: Path) -> Path:
    """A path written in a file, whichever system's slashes and accents it was typed with."""
    forms = [unicodedata.normalize(form, written) for form in ("NFC", "NFD")]
    forms += [form.replace("\\", "/") for form in forms]
    paths = [(base / expand_home(form)).absolute() for form in forms]
    return next((path for path in paths if _exists(path)), paths[0])


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except (OSError, ValueError):
        return False


def decode(raw: bytes, source: str) -> str:
    """Unicode, Windows-1250 or ISO 8859-2, with plain newlines."""
    import chardet  # late, since it takes a tenth of a second

    # Left alone, it looks only at the start of a file, and answers Windows-1252 when nothing fits.
    encoding = chardet.detect(
        raw, include_encodings=_ENCODINGS, max_bytes=MAX_DATA_BYTES, no_match_encoding="utf-8"
    )["encoding"]
    if encoding:
        with suppress(UnicodeDecodeError):
            return _NEWLINE.sub("\n", raw.decode(encoding).lstrip("\ufeff"))
    raise InputError(f"{source}: this is not text, or its encoding is unknown or damaged; save it as UTF-8")


def read_text(path: Path, limit: int = MAX_DATA_BYTES) -> str:
    try:
        if path.is_dir():
            raise InputError(f"{path}: this is a folder; name a file")
        with path.open("rb") as file:
            check_size(path.stat().st_size, limit, str(path))
            return _read_stream(file, limit, str(path))
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file; check the path") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read ({getattr(error, 'strerror', error)})") from None


def _read_stream(stream: BinaryIO, limit: int, source: str) -> str:
    raw = stream.read(limit + 1)
    check_size(len(raw), limit, source)
    return decode(raw, source)


def check_size(size: int, limit: int, source: str) -> None:
    if size > limit:
        raise InputError(f"{source}: it is larger than the limit of {limit // 1_000_000} MB")


def read_input(path: Path) -> str:
    """A file, or standard input for "-"."""
    if str(path) == "-":
        return _read_stream(sys.stdin.buffer, MAX_DATA_BYTES, "standard input")
    return read_text(path)


def parse_json(text: str, source: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        problem = _json_fix(text[: error.pos].rstrip()[-1:], text[error.pos : error.pos + 3]) or error.msg
        raise InputError(f"{source}: {place} is not valid JSON: {problem}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{source}: the JSON is nested too deeply, or holds an endless number") from None


def _json_fix(before: str, after: str) -> str | None:
    if after == _FENCE:
        return _FENCE_FIX
    if after.startswith(("#", "//", "/*")):
        return "JSON has no comments; remove it"
    if re.match(r",\s*[]}]", after) or (before == "," and after.startswith(("]", "}"))):
        return "remove the comma before the closing bracket"
    if not after:
        return "it ends too early; in JSON Lines, each row stands on one line"
    return None


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), str(path))


def json_rows(text: str, source: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object of JSON Lines or of one JSON array, with its place for error messages.

    The names of its fields are in lower case.
    """
    rows: Iterator[tuple[str, Any]]
    if text.lstrip().startswith("["):
        rows = ((f"{source}: row {number}", row) for number, row in enumerate(parse_json(text, source), 1))
    else:
        # Not splitlines(): JSON strings may hold U+2028 and its kin unescaped.
        rows = (
            (f"{source}: line {number}", parse_json(line.lstrip("\ufeff"), source, number))
            for number, line in enumerate(text.split("\n"), 1)
            if line.strip()
        )
    for place, row in rows:
        if not isinstance(row, dict):
            raise InputError(f"{place}: each row must be a JSON object in braces")
        yield place, {name.strip().lower(): value for name, value in row.items()}


def read_toml_text(path: Path) -> str:
    if path.suffix.lower() in (".png", ".charx"):
        raise InputError(
            f"{path}: a character card must first become a scene: trapbench new NAME --card FILE"
        )
    return unicodedata.normalize("NFC", read_text(path, MAX_TOML_BYTES))


def parse_toml(text: str, source: str) -> dict[str, Any]:
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{source}: not valid TOML: {error}; {_toml_fix(text, str(error))}") from None
    except (RecursionError, ValueError):
        table = None
    if table is None or _is_too_deep(table, MAX_NESTING):
        raise InputError(
            f"{source}: nested deeper than the limit of {MAX_NESTING}, or holds an endless number"
        )
    if not table:
        raise InputError(f"{source}: the file is empty; `trapbench init` and `new` write ones to start from")
    written_format = str(table.get("format", FORMAT)).strip()
    if not re.fullmatch("[1-9][0-9]{0,8}", written_format):
        raise InputError(f"{source}: format: write format = {FORMAT}")
    if int(written_format) > FORMAT:
        raise InputError(
            f"{source}: format {written_format} was written by a newer trapbench, and this one reads "
            f"format {FORMAT}; upgrade trapbench"
        )
    return table


def _is_too_deep(value: Any, allowed: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return allowed == 0 or any(_is_too_deep(item, allowed - 1) for item in inner)


def _toml_fix(text: str, problem: str) -> str:
    """The likely slip. The line itself is never shown, since it might hold a key."""
    place = re.search(r"line (\d+)", problem)
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    if line.startswith(_FENCE):
        return _FENCE_FIX
    if re.search(r"=\s*\[?\s*[„“”‘’]", line):
        return 'put straight quotes (") around the value, not typographic ones'
    if "\\" in line:
        return "write a path with forward slashes, or in 'single quotes'"
    if "\xa0" in line:
        return "replace the no-break space on that line with a plain one"
    if "twice" in problem or "overwrite" in problem:
        return "set each field once, and start each entry of a list with double brackets, as in [[models]]"
    if re.search(r"=\s*\d+,\d", line):
        return "write a decimal point, not a comma"
    return 'write each line as name = "text", with true and false in lower case'
