"""Where trapbench keeps things."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parent.parent
RUNS_FOLDER = Path("transcripts")
MANIFEST = "run.toml"
"""The file that makes a folder a run."""


def cache_folder() -> Path:
    """Downloads, converted models and remembered exams. Anything in it can be made again."""
    chosen = os.environ.get("TRAPBENCH_CACHE")
    return Path(chosen).expanduser() if chosen else user_cache_path("trapbench", appauthor=False)


def bundled_folder() -> Path:
    """Holds `scenes/`, `keys/` and `transcripts/example/`: inside a wheel, or the checkout itself."""
    in_wheel = _PACKAGE / "bundled"
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parent


def example_folder() -> Path:
    return bundled_folder() / "transcripts" / "example"


def run_folders() -> list[Path]:
    """The runs in the usual place, newest first."""
    manifests = sorted(RUNS_FOLDER.glob(f"*/{MANIFEST}"), key=lambda path: path.stat().st_mtime, reverse=True)
    return [manifest.parent for manifest in manifests]
