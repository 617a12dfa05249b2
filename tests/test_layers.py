"""Imports point one way, and heavy libraries stay where they belong."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "trapbench"
LAYERS = ["core", "files", "models", "language", "store", "scoring", "desks", "play", "report", "app", "cli"]


def imports(path):
    """Also those inside functions."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


IMPORTS = [(path.relative_to(PACKAGE), name) for path in PACKAGE.rglob("*.py") for name in imports(path)]


def importers(module):
    return {path for path, name in IMPORTS if f"{name}.".startswith(f"{module}.")}


def test_every_folder_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_no_lower_layer_imports_it(layer):
    lower = LAYERS[: LAYERS.index(layer)]
    assert not {path for path in importers(f"trapbench.{layer}") if path.parts[0] in lower}


@pytest.mark.parametrize(("library", "home"), [("textual", "app"), ("llama_cpp", "models/gguf/worker")])
def test_a_library_is_imported_only_in_its_home(library, home):
    assert {path.is_relative_to(home) for path in importers(library)} == {True}


def test_the_product_does_not_import_its_tests():
    assert not importers("tests")


def test_the_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "trapbench", "--help"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=True)
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"textual", "rich", "pydantic", "httpx", "numpy", "llama_cpp", "wordfreq", "asyncio"}
