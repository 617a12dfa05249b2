"""The child process that fetches a model and finds out what it can do."""

import faulthandler
import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gguf.constants import TokenType

from trapbench.core.folders import cache_folder
from trapbench.core.processes.parent import Parent, serve
from trapbench.files.writing import write_whole
from trapbench.models.gguf.finder import parts_of
from trapbench.models.gguf.header import TOKEN_TYPES, TOKENS, read_metadata
from trapbench.models.gguf.messages import Prepared
from trapbench.models.gguf.template import ChatFormat
from trapbench.models.gguf.thinking import find_thinking

_TEMPLATE_SECONDS = 60
_SLOW_TO_HASH_BYTES = 2_000_000_000


def inspect_file(path: Path) -> Prepared:
    metadata = read_metadata(path)
    chat = ChatFormat(path, metadata)
    tokens = zip(metadata.pop(TOKENS, ()), metadata.pop(TOKEN_TYPES, ()), strict=False)
    sources = "".join(str(value) for name, value in metadata.items() if "chat_template" in name)
    special = tuple(text for text, kind in tokens if _is_special(text, kind, sources))
    thinking = find_thinking(chat.plain, f"{metadata.get('general.name')} {path.name}")
    return Prepared(
        parts_of(path)[0],
        metadata,
        thinking,
        chat.takes_tools,
        chat.reads_calls,
        special,
        chat.calls_are_text,
    )


def _is_special(text: str, kind: int, template_sources: str) -> bool:
    """Added tokens such as <think> are structure if the template uses them; others are ordinary words."""
    if kind == TokenType.USER_DEFINED:
        return bool(text.strip()) and text in template_sources
    return kind in (TokenType.CONTROL, TokenType.UNKNOWN)


def file_hash(path: Path, announce: Callable[[str], None]) -> str:
    """Its SHA-256, by which a report names it. That is remembered until the file changes."""
    stat = path.stat()
    known = (
        cache_folder()
        / "hashes"
        / hashlib.sha256(repr((path, stat.st_size, stat.st_mtime_ns)).encode()).hexdigest()
    )
    with suppress(OSError):
        return known.read_text(encoding="ascii")
    if stat.st_size > _SLOW_TO_HASH_BYTES:
        announce("reading the file once, for its hash")
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    with suppress(OSError):
        write_whole(known, found.encode())
    return found


def _prepare(parent: Parent) -> None:
    provider, target = parent.inbox.get()
    if provider == "hf":
        from trapbench.models.gguf.hub import fetch

        path = fetch(target, parent.send)
    else:
        path = Path(target)
    # The sandbox keeps a template from the machine, but not from looping for ever.
    faulthandler.dump_traceback_later(_TEMPLATE_SECONDS, exit=True)
    prepared = inspect_file(path)
    faulthandler.cancel_dump_traceback_later()
    parent.send(replace(prepared, sha256=file_hash(prepared.path, parent.send)))


if __name__ == "__main__":
    serve(_prepare)
