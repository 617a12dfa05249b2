"""Where trapbench keeps things outside a run."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parent.parent


def cache_folder() -> Path:
    """Downloads, converted models and remembered exams. Anything in it can be made again."""
    chosen = os.environ.get("TRAPBENCH_CACHE")
    return Path(chosen).expanduser() if chosen else user_cache_path("trapbench", appauthor=False)


def bundled_folder() -> Path:
    """Holds `scenes/`, `keys/` and `transcripts/example/`: inside a wheel, or the checkout itself."""
    in_wheel = _PACKAGE / "bundled"
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parent
