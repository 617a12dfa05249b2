"""fastText's language identifier, which is optional: nothing waits for it, and nothing fails without it."""

import os
import struct
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from trapbench.core.folders import cache_folder
from trapbench.core.text import encodable
from trapbench.files.download import download, sha256
from trapbench.files.writing import write_whole

MODEL_URL = "https://dl.fbaipublicfiles.com/fasttext/supervised-models/lid.176.ftz"
MODEL_SHA256 = "8f3472cfe8738a7b6099e8e999c3cbfae0dcd15696aac7d7738a8039db603e83"
_MAX_MODEL_BYTES = 2_000_000
_MODEL_HEADER = struct.Struct("<8xI60xI")
_MATRIX_SHAPE = struct.Struct("<qq")
_FLOAT_BYTES = 4

_fetching = threading.Lock()
_loading = threading.Lock()


def start_fetch() -> None:
    """Downloads the model in the background if it is absent. A failure is silent; the next call retries."""
    if os.environ.get("TRAPBENCH_OFFLINE") or _own_file():
        return
    target = _cached_file()
    if not _is_official(target) and _fetching.acquire(blocking=False):
        threading.Thread(target=_fetch, args=(target,), name="fasttext-fetch", daemon=True).start()


def identify(text: str) -> str | None:
    """The language code that fastText gives the text; None for a blank text or with no usable model."""
    line = " ".join(encodable(text).split())
    model = _model() if line else None
    if model is None:
        return None
    labels, _ = model.predict(line)
    return str(labels[0]).removeprefix("__label__") if labels else None


def _own_file() -> Path | None:
    chosen = os.environ.get("TRAPBENCH_FASTTEXT")
    return Path(chosen).expanduser() if chosen else None


def _cached_file() -> Path:
    return cache_folder() / "lid.176.ftz"


def _is_official(path: Path) -> bool:
    try:
        return sha256(path.read_bytes()) == MODEL_SHA256
    except OSError:
        return False


def _is_whole(path: Path) -> bool:
    """fastText hangs or answers nonsense on a file that was cut short, so look for its last matrix."""
    try:
        with path.open("rb") as file:
            dimensions, labels = _MODEL_HEADER.unpack(file.read(_MODEL_HEADER.size))
            file.seek(-(_MATRIX_SHAPE.size + labels * dimensions * _FLOAT_BYTES), os.SEEK_END)
            return _MATRIX_SHAPE.unpack(file.read(_MATRIX_SHAPE.size)) == (labels, dimensions)
    except (OSError, ValueError, OverflowError, struct.error):
        return False


def _fetch(target: Path) -> None:
    # Whatever goes wrong, a traceback from this thread would draw over the app.
    with suppress(Exception):
        write_whole(target, download(MODEL_URL, MODEL_SHA256, _MAX_MODEL_BYTES))
    _fetching.release()


def _model() -> Any:
    path = _own_file() or _cached_file()
    try:
        status = path.stat()
    except OSError:
        return None
    with _loading:
        return _load(path, (status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=1)
def _load(path: Path, _version: tuple[int, int]) -> Any:
    if not (_is_whole(path) if path == _own_file() else _is_official(path)):
        return None
    try:
        import fasttext

        return fasttext.load_model(str(path))
    except (ImportError, ValueError, RuntimeError, MemoryError):
        return None
