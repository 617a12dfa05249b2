"""Downloads a large file into the Hugging Face cache, and goes on where an earlier try was stopped.

The hub's own client starts from the first byte under a new name each time, and leaves the old part behind.
"""

import errno
import hashlib
import re
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import huggingface_hub
from filelock import FileLock
from huggingface_hub import constants, file_download
from huggingface_hub.utils import build_hf_headers, disable_progress_bars  # type: ignore[attr-defined]

from trapbench.models.gguf.finder import size_in_words

_PROGRESS_SECONDS = 10
_PIECE_BYTES = 2**16
"""What a stop loses at most. The client's own pieces have 10 MB."""
_SHA256_DIGITS = 64


def download(repository: str, name: str, revision: str | None, announce: Callable[[str], None]) -> Path:
    disable_progress_bars()
    url = huggingface_hub.hf_hub_url(repository, name, revision=revision)
    remote = huggingface_hub.get_hf_file_metadata(url)
    size, etag = remote.size or 0, remote.etag or ""
    announce(f"Downloading {name} from {repository} ({size_in_words(size) if size else 'an unknown size'})")
    # What plain HTTP does not serve is left to the client.
    if 0 < size <= constants.MAX_HTTP_DOWNLOAD_SIZE and re.fullmatch("[0-9a-f]+", etag):
        cache, folder = Path(constants.HF_HUB_CACHE), f"models--{repository.replace('/', '--')}"
        blob = cache / folder / "blobs" / etag
        whole = blob
        if not file_download.are_symlinks_supported(cache):  # the client would then copy the blob
            whole = cache / folder / "snapshots" / Path(remote.commit_hash or "").name / name
        with FileLock(cache / ".locks" / folder / f"{etag}.lock"):  # the client's own lock
            if not whole.exists() and whole.resolve().is_relative_to((cache / folder).resolve()):
                whole.parent.mkdir(parents=True, exist_ok=True)
                _fill(_own_part(blob, name), url, size, announce).replace(whole)
    return Path(huggingface_hub.hf_hub_download(repository, name, revision=revision))


def _own_part(blob: Path, name: str) -> Path:
    """Removes the parts that cannot be used: the client's, and those of the file's earlier versions."""
    ending = f"{hashlib.sha256(name.encode()).hexdigest()[:12]}.incomplete"
    part = blob.with_name(f"{blob.name}.{ending}")
    blob.parent.mkdir(parents=True, exist_ok=True)
    for other in {*blob.parent.glob(f"{blob.name}*.incomplete"), *blob.parent.glob(f"*.{ending}")} - {part}:
        other.unlink(missing_ok=True)
    return part


def _fill(part: Path, url: str, size: int, announce: Callable[[str], None]) -> Path:
    constants.DOWNLOAD_CHUNK_SIZE = _PIECE_BYTES
    with part.open("ab", buffering=0) as file, _watched(part, size, announce):
        kept = file.tell()
        if size - kept > (free := shutil.disk_usage(part).free):
            needed = size_in_words(size - kept)
            raise OSError(errno.ENOSPC, f"it needs {needed}, and {size_in_words(free)} are free")
        if kept:
            announce(f"Going on from {size_in_words(kept)}")
        if kept < size:
            file_download.http_get(
                url, file, resume_size=kept, headers=build_hf_headers(), expected_size=size
            )
    if kept and not _is_whole(part, size):
        part.unlink()
        return _fill(part, url, size, announce)
    return part


def _is_whole(part: Path, size: int) -> bool:
    """A power cut can leave a part with holes. A large file's name in the cache is its SHA-256."""
    etag = part.name.partition(".")[0]
    if len(etag) != _SHA256_DIGITS:
        return part.stat().st_size == size
    with part.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == etag


@contextmanager
def _watched(part: Path, size: int, announce: Callable[[str], None]) -> Iterator[None]:
    finished = threading.Event()

    def keep_reporting() -> None:
        with suppress(OSError):
            while not finished.wait(_PROGRESS_SECONDS):
                announce(f"Downloaded {size_in_words(part.stat().st_size)} of {size_in_words(size)}")

    threading.Thread(target=keep_reporting, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
