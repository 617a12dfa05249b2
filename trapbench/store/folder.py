"""The layout of a run's folder, and reading one."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from trapbench.core.errors import InputError
from trapbench.core.folders import MANIFEST, RUNS_FOLDER
from trapbench.core.plan import Plan
from trapbench.core.records import Record
from trapbench.core.secrets import entry_without_keys
from trapbench.core.setup import KeyedScene, Setup
from trapbench.files.plans import set_up
from trapbench.files.reading import parse_toml, read_toml_text
from trapbench.files.scenes import built_in_scenes, read_scene
from trapbench.files.validation import validate
from trapbench.files.writing import unused_path
from trapbench.store.jsonl import read_lines
from trapbench.store.run import Manifest, Run

RECORDS = "records.jsonl"
REVISIONS = "revisions"
PLAN = "plan.toml"
JUDGE_CALLS = "judge-calls.jsonl"
LOGS = "logs"
REPORT = "report.md"
LOCK = "run.lock"
OWN_NAMES = (MANIFEST, RECORDS, REVISIONS, JUDGE_CALLS)
_CAST = ("character", "character_gender", "character_address", "player", "player_gender")


def new_run_folder(name: str) -> Path:
    plain_name = re.sub(r"\W+", "-", name).strip("-")[:60]
    return unused_path(RUNS_FOLDER / f"{datetime.now():%Y-%m-%d-%H%M}-{plain_name}")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        problem = (
            f"this is not a run, since it has no {MANIFEST}" if folder.exists() else "there is no such run"
        )
        raise InputError(f"{folder}: {problem}; name the folder that `trapbench run` made")
    table = parse_toml(read_toml_text(path), str(path))
    created, version, seed = (table.get(field) for field in ("created", "version", "seed"))
    if not (isinstance(created, datetime) and isinstance(version, str) and isinstance(seed, int)):
        raise InputError(f"{path}: it needs created, version and seed; restore the file from a copy")
    return Manifest(created, version, seed)


def open_run(folder: Path) -> Run:
    """Read a run with every whole record. Nothing is locked or written."""
    manifest = read_manifest(folder)
    numbers = [int(path.name) for path in (folder / REVISIONS).glob("*") if path.name.isdecimal()]
    if not numbers:
        raise InputError(f"{folder}: its {REVISIONS} folder is missing or empty; restore it from a copy")
    revision = max(numbers)
    run = Run(folder, manifest, _read_revision(folder / REVISIONS / str(revision)), revision)
    _read_records(run)
    return run


def _read_revision(folder: Path) -> Setup:
    # A built-in key would otherwise stand in for a lost one, and the verdicts may not be under it.
    for scene in (folder / "scenes").glob("[!.]*.toml"):
        if not (key := folder / "keys" / scene.name).is_file():
            raise InputError(f"{key}: the run's key is missing; restore it from a copy")
    path = folder / PLAN
    table = parse_toml(read_toml_text(path), str(path))
    for field in table.keys() & {"models", "judges", "judge", "player"}:
        entries = table[field]
        table[field] = (
            list(map(entry_without_keys, entries))
            if isinstance(entries, list)
            else entry_without_keys(entries)
        )
    setup = set_up(validate(Plan, table, str(path)), folder.absolute(), str(path))
    return replace(setup, scenes={name: _with_cast(keyed) for name, keyed in setup.scenes.items()})


def _with_cast(keyed: KeyedScene) -> KeyedScene:
    """In a run of release 768a1cc, a built-in scene does not say who its two sides are."""
    path = built_in_scenes().get(keyed.scene.id)
    if keyed.scene.character or not keyed.scene.turns or path is None:
        return keyed
    today = read_scene(path)[0]
    cast = {field: getattr(today, field) for field in _CAST}
    return (
        replace(keyed, scene=keyed.scene.model_copy(update=cast)) if today.plays_like(keyed.scene) else keyed
    )


@cache
def _record_reader() -> TypeAdapter[Record]:
    return TypeAdapter(Record)


def _read_records(run: Run) -> None:
    for line in read_lines(run.folder / RECORDS):
        try:
            run.add(_record_reader().validate_json(line))
        except ValidationError:
            # A last line with no end was still being written; any other was damaged afterwards.
            run.damaged_lines += line.endswith(b"\n")


def open_runs(folders: Iterable[Path]) -> list[Run]:
    """Each run once, however often or by whatever path it is named."""
    return [open_run(folder) for folder in {folder.resolve(): folder for folder in folders}.values()]


def refuse_links(folder: Path) -> None:
    """Writing through a link in someone else's run could change any file of this machine."""
    for name in (*OWN_NAMES, LOCK, LOGS):
        for path in (folder / name, *(folder / name).glob("*")):
            if path.is_symlink():
                raise InputError(
                    f"{path}: this is a link, and trapbench writes only inside a run; put a copy in its place"
                )


def refuse_run_files(path: Path) -> None:
    """An export must never take the place of what a run is made of."""
    target = path.resolve()
    for folder in target.parents:
        if (folder / MANIFEST).is_file() and target.relative_to(folder).parts[0] in OWN_NAMES:
            raise InputError(f"{path}: this belongs to a run and was left alone; choose another name")
