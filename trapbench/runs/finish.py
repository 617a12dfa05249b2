"""Brings the report in a run's own folder up to date."""

from pathlib import Path

from trapbench.analysis.results import Results, gather
from trapbench.engine.bus import Bus
from trapbench.files.writing import write_text
from trapbench.report.export import render
from trapbench.store.folder import REPORT


def finish(bus: Bus, results: Results | None = None) -> Path:
    """It takes the bus, since only the holder of the run's lock may write there."""
    path = bus.run.folder / REPORT
    write_text(path, render(results or gather([bus.run])))
    return path
