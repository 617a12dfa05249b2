"""A scene of the user's own on disk, while it is being changed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from trapbench.authoring.script import Script
from trapbench.core.errors import InputError
from trapbench.core.folders import bundled_folder
from trapbench.core.setup import KeyedScene
from trapbench.core.wording import say
from trapbench.files.reading import parse_toml, read_toml_text
from trapbench.files.scenes import built_in_scenes, find_key, read_keyed_scene
from trapbench.files.writing import unused_path, write_text, write_whole
from trapbench.scoring.review import add_labels, labelled_rows
from trapbench.store.run import Run

FOLDER = Path("scenes")


def own_scene_paths() -> list[Path]:
    is_checkout = FOLDER.resolve() == (bundled_folder() / "scenes").resolve()
    paths = (path for path in sorted(FOLDER.glob("*.toml")) if not path.name.endswith(".key.toml"))
    return [path for path in paths if not (is_checkout and path.stem in built_in_scenes())]


class OwnScene:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.read()

    def read(self) -> None:
        """Again, since a review or another editor may have changed the files."""
        self.keyed: KeyedScene = read_keyed_scene(self.path)
        key_path = find_key(self.path, self.keyed.scene.id)
        if key_path is None or key_path.stem in built_in_scenes() or not self.keyed.scene.turns:
            raise InputError(
                say("{path}: only a script with a key of its own can be edited here", path=self.path)
            )
        self._paths = self.path, key_path
        self.script = Script(*(parse_toml(read_toml_text(each), str(each)) for each in self._paths))

    def change(self, edit: Callable[[Script], None]) -> list[Path]:
        """Saves it at once. If the result would not be in order, InputError is raised and nothing changes.

        Returns the copies that were kept of files with comments or a layout of their own.
        """
        turns = self.script.turns
        self.read()
        if self.script.turns != turns:
            raise InputError(
                say(
                    "{path} was changed elsewhere, and has been read again; repeat your change.",
                    path=self.path,
                )
            )
        script = self.script.copy()
        edit(script)
        script.put_in_order()
        keyed, copies = script.keyed(self._paths[1]), []
        for path, old, new in zip(self._paths, self.script.texts(), script.texts(), strict=True):
            if new != old and read_toml_text(path) != old:
                copies.append(unused_path(path.with_suffix(".bak")))
                write_whole(copies[-1], path.read_bytes())
            if new != old:
                write_text(path, new)
        self.script, self.keyed = script, keyed
        return copies


def played_own_scenes(run: Run) -> list[Path]:
    return [path for path in own_scene_paths() if path.stem in run.setup.scenes]


def add_labels_to_own_keys(run: Run) -> int:
    """Makes the user's verdicts examples in the keys of the run's scenes here, and returns how many."""
    if not (rows := labelled_rows(run)):
        raise InputError(say("Give a verdict first."))
    added = 0
    for path in played_own_scenes(run):
        own = OwnScene(path)
        if not own.keyed.scene.plays_like(run.setup.scenes[path.stem].scene):
            raise InputError(
                say("{path} has changed since this run, so its verdicts may no longer fit it.", path=path)
            )
        fitting = [
            row for row in rows if row["scene"] == path.stem and row["trap"] in own.keyed.key.trap_by_id
        ]
        own.change(partial(_add_labels, fitting))
        added += len(fitting)
    return added


def _add_labels(rows: list[dict[str, object]], script: Script) -> None:
    add_labels(script.key, rows)
