"""Brings the report in a run's own folder up to date."""

from pathlib import Path

from trapbench.analysis.results import Results, gather
from trapbench.core.preferences import report_locale
from trapbench.core.wording import say
from trapbench.engine.bus import Bus
from trapbench.report.export import render
from trapbench.store.folder import REPORT


def finish(bus: Bus, results: Results | None = None) -> Path:
    """It takes the bus, since only the holder of the run's lock may write there."""
    path = bus.writer.save(REPORT, render(results or gather([bus.run]), "md", report_locale()))
    if path.name != REPORT:
        bus.warn(
            say(
                "{old} is not as trapbench wrote it, so it was left alone. The new report is {new}.",
                old=REPORT,
                new=path.name,
            )
        )
    return path
