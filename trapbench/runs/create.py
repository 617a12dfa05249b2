"""Starts a run."""

from pathlib import Path

from trapbench.core.setup import Setup
from trapbench.engine.worlds import with_data_pinned
from trapbench.files.plans import check_can_begin
from trapbench.store.folder import new_run_folder
from trapbench.store.writer import RunWriter


def create_run(setup: Setup, name: str, out: Path | None = None) -> RunWriter:
    """In `out`, or else in a new folder of that name in the usual place."""
    check_can_begin(setup)
    return RunWriter.create(out or new_run_folder(name), with_data_pinned(setup))
