"""Imports point one way, and each thing stays where it belongs."""

import subprocess
import sys
from pathlib import Path

from importlinter.cli import EXIT_STATUS_SUCCESS, lint_imports

ROOT = Path(__file__).resolve().parents[1]


def test_the_import_contracts_hold():
    assert lint_imports(str(ROOT / "pyproject.toml"), no_cache=True) == EXIT_STATUS_SUCCESS


def test_few_files_outside_their_package_know_that_desks_exist():
    package = ROOT / "trapbench"
    knowing = {
        path.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        if not path.is_relative_to(package / "desks") and "desk" in path.read_text(encoding="utf-8").lower()
    }
    assert knowing == {"core/scene.py", "core/layout.py", "engine/worlds.py", "cli/commands/download.py"}


def test_the_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "trapbench", "--help"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=True)
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"textual", "rich", "pydantic", "httpx", "numpy", "llama_cpp", "wordfreq", "asyncio"}
