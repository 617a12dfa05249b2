"""The one writer of a run's folder."""

import asyncio
import contextlib
import hashlib
import secrets
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

import tomli_w
from filelock import BaseFileLock, FileLock, Timeout

from trapbench import __version__
from trapbench.core.errors import InputError, StoreError
from trapbench.core.folders import MANIFEST
from trapbench.core.limits import FORMAT
from trapbench.core.records import Record, Saved
from trapbench.core.setup import Setup
from trapbench.files.plans import check_setup, plan_text
from trapbench.files.writing import unused_path, write_text
from trapbench.store.folder import LOCK, PLAN, RECORDS, REVISIONS, open_run, read_manifest, refuse_links
from trapbench.store.jsonl import Appender
from trapbench.store.run import Manifest, Run

SYNC_SECONDS = 1
DRAFT = "draft"


class RunWriter:
    """Holds the folder's lock until it is closed, and keeps `run` equal to what is on disk."""

    def __init__(self, run: Run, lock: BaseFileLock) -> None:
        self.run = run
        self._lock = lock
        self._records = Appender(run.folder / RECORDS)
        self._unsynced = False

    @classmethod
    def create(cls, folder: Path, setup: Setup) -> Self:
        _refuse_used(folder)
        lock = _take_lock(folder)
        try:
            _refuse_used(folder)
            seed = secrets.randbelow(2**31) if setup.plan.seed is None else setup.plan.seed
            manifest = Manifest(datetime.now(UTC).replace(microsecond=0), __version__, seed)
            shutil.rmtree(folder / REVISIONS, ignore_errors=True)
            _write_revision(folder, 1, setup)
            write_text(folder / MANIFEST, tomli_w.dumps({"format": FORMAT, **vars(manifest)}))
            return cls(Run(folder, manifest, setup, 1), lock)
        except BaseException:
            lock.release()
            raise

    @classmethod
    def open(cls, folder: Path) -> Self:
        read_manifest(folder)  # what is not a run of ours is left untouched, without even a lock
        refuse_links(folder)
        lock = _take_lock(folder)
        try:
            return cls(open_run(folder), lock)
        except BaseException:
            lock.release()
            raise

    def append(self, record: Record) -> None:
        written = record.model_dump_json(exclude_defaults=True)
        self._records.append(f'{{"type":"{record.type}",{written[1:]}')
        self._unsynced = True
        self.run.add(record)

    def save(self, name: str, text: str) -> Path:
        """Write a file into the run. If one that is not as we wrote it has that name, a number is added."""
        path = unused_path(self.run.folder / name, unless=self._is_ours)
        if path.parent.is_symlink() and path.parent != self.run.folder:
            raise InputError(
                f"{path.parent}: this is a link, and trapbench writes only inside a run; remove it"
            )
        if (saved := self._as_saved(path, text.encode("utf-8", "replace"))) not in self.run.saved:
            self.append(saved)
        write_text(path, text)
        return path

    def _as_saved(self, path: Path, content: bytes) -> Saved:
        return Saved(
            path=path.relative_to(self.run.folder).as_posix(), sha256=hashlib.sha256(content).hexdigest()
        )

    def _is_ours(self, path: Path) -> bool:
        return (
            path.is_file()
            and not path.is_symlink()
            and self._as_saved(path, path.read_bytes()) in self.run.saved
        )

    async def keep_synced(self) -> None:
        """Runs until cancelled. An appended record survives any end of the process at once, and this makes it
        survive a power cut too, without any conversation waiting for the disk."""
        while True:
            await asyncio.sleep(SYNC_SECONDS)
            if self._unsynced:
                self._unsynced = False
                await asyncio.to_thread(self._records.sync)

    def revise(self, setup: Setup) -> None:
        try:
            check_setup(setup)
            _check_same_turns(self.run, setup)
        except ValueError as error:
            raise InputError(f"{self.run.folder}: {error}") from None
        _write_revision(self.run.folder, self.run.revision + 1, setup)
        self.run.revise(setup, self.run.revision + 1)

    def close(self) -> None:
        if self._unsynced:
            self._unsynced = False
            with contextlib.suppress(StoreError):  # closing must free the lock, whatever the disk does
                self._records.sync()
        self._records.close()
        self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


def _check_same_turns(run: Run, setup: Setup) -> None:
    """The key's plants decide where padding stands, and what was played cannot move."""
    for new in setup.configurations(run.cannot_reason) if any(setup.plan.padding) else ():
        old = run.configurations.get(new.id)
        if old and old.layout.threads != new.layout.threads and any(map(run.is_answered, old.slots)):
            raise ValueError("plant: this key would move the padding that was played; keep its plants")


def _refuse_used(folder: Path) -> None:
    try:
        if (folder / MANIFEST).exists():
            raise InputError(
                f"{folder}: a run is already there; `trapbench resume` it, or choose another --out"
            )
        if folder.exists() and not (folder.is_dir() and all(map(_is_from_false_start, folder.iterdir()))):
            raise InputError(f"{folder}: a run needs a new or empty folder; choose another --out")
    except OSError as error:
        raise InputError(f"{folder}: cannot be used ({error.strerror}); choose another folder") from None


def _is_from_false_start(path: Path) -> bool:
    """Left by a run that was stopped before its manifest was written, and so before any call."""
    if path.name != REVISIONS:
        return path.name == LOCK or path.match(f".{MANIFEST}.*.part")
    return path.is_dir() and all(
        inner.name == DRAFT or (inner.name == "1" and (inner / PLAN).is_file()) for inner in path.iterdir()
    )


def _take_lock(folder: Path) -> BaseFileLock:
    lock = FileLock(folder / LOCK, timeout=0, thread_local=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{folder}: another trapbench is writing to this run; wait for it, or stop it"
        ) from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror}); choose another folder") from None
    return lock


def _write_revision(folder: Path, number: int, setup: Setup) -> None:
    """A revision is a plan with its scenes and keys, which `trapbench run` would take as it is."""
    draft = folder / REVISIONS / DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    for scene_id, keyed in setup.scenes.items():
        write_text(draft / "scenes" / f"{scene_id}.toml", keyed.scene_text)
        write_text(draft / "keys" / f"{scene_id}.toml", keyed.key_text)
    copies = tuple(f"scenes/{scene_id}.toml" for scene_id in setup.scenes)
    # Twins are listed as scenes of their own, so only one that speaks several still needs the languages.
    speaks_several = any("languages" in keyed.layout.plan_fields for keyed in setup.scenes.values())
    languages = setup.plan.languages if speaks_several else ()
    plan = setup.plan.model_copy(update={"scene": copies, "key": None, "languages": languages})
    write_text(draft / PLAN, plan_text(plan))
    draft.rename(draft.with_name(str(number)))
