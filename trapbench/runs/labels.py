"""Saves the user's verdicts as labelled examples."""

from pathlib import Path

from trapbench.core.errors import InputError
from trapbench.engine.bus import Bus
from trapbench.report.data.json_report import json_text
from trapbench.scoring.review import key_with_labels, labelled_rows

FOLDER = "labelled"


def save_labels(bus: Bus) -> tuple[int, Path]:
    """How many verdicts were saved, as rows for `grade` and in a copy of the key, and in which folder."""
    if not (rows := labelled_rows(bus.run)):
        raise InputError("Give a verdict first.")
    for scene in {str(row["scene"]) for row in rows}:
        lines = (json_text(row) + "\n" for row in rows if row["scene"] == scene)
        bus.writer.save(f"{FOLDER}/{scene}.jsonl", "".join(lines))
        bus.writer.save(f"{FOLDER}/{scene}.key.toml", key_with_labels(bus.run, scene))
    return len(rows), bus.run.folder / FOLDER
