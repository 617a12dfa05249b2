"""Finds the GGUF files that are already on this machine. Needs no extra."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from trapbench.core.folders import cache_folder

_PART = re.compile(r"-\d{5}-of-(\d{5})(?=\.gguf$)", re.IGNORECASE)
_COMPANION = re.compile(
    r"""mmproj | ^(mtp|imatrix|ggml-vocab)\b | [._]imatrix\.gguf$
    | (?<![a-z0-9]) (eagle3|dflash|dspark|(?-i:mtp-)|mtp\.gguf$)  # drafts; a whole model may be named "-MTP-"
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class GgufFile:
    path: Path
    """Of a split model, the first part."""
    size: int
    """In bytes, all parts together."""


def find_gguf_files() -> list[GgufFile]:
    """Each whole model once, from the Hugging Face, LM Studio and llama.cpp folders and our conversions."""
    found: dict[Path, GgufFile] = {}
    for folder in _model_folders():
        for path in sorted(_files_under(folder)):
            if is_model_name(path.name):
                try:
                    size = sum(part.stat().st_size for part in parts_of(path))
                except OSError:  # a missing part, or a link to a removed download
                    continue
                found.setdefault(path.resolve(), GgufFile(path, size))
    return list(found.values())


def converted_folder() -> Path:
    return cache_folder() / "converted"


def parts_of(path: Path) -> list[Path]:
    """All files of a model, given any one of them."""
    split = _PART.search(path.name)
    if not split or not int(split[1]):
        return [path]
    numbers = range(1, int(split[1]) + 1)
    return [path.with_name(_PART.sub(f"-{number:05}-of-{split[1]}", path.name)) for number in numbers]


def is_model_name(name: str) -> bool:
    """True for the file that is opened to load a model: no later part, projector or draft model."""
    path = Path(name)
    return path.suffix.lower() == ".gguf" and not _COMPANION.search(path.name) and parts_of(path)[0] == path


def size_in_words(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def _model_folders() -> list[Path]:
    home = Path.home()
    caches = _named_folder("XDG_CACHE_HOME") or home / ".cache"
    hugging_face = _named_folder("HF_HOME") or caches / "huggingface"
    return [
        converted_folder(),
        _named_folder("HF_HUB_CACHE") or hugging_face / "hub",
        home / ".lmstudio" / "models",
        home / ".cache" / "lm-studio" / "models",
        _named_folder("LLAMA_CACHE") or user_cache_path("llama.cpp", appauthor=False, opinion=False),
    ]


def _named_folder(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser() if value else None


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        # Hugging Face keeps data sets beside models, and notes on files that do not exist.
        folders[:] = [name for name in folders if not name.startswith((".", "datasets--"))]
        yield from (Path(parent, name) for name in names)
