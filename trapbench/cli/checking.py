"""What `trapbench check` says of each kind of file."""

import asyncio
from pathlib import Path

from trapbench.authoring.cards import read_card
from trapbench.cli.common import as_typed, show, tell
from trapbench.core.errors import InputError
from trapbench.core.plan import Plan
from trapbench.core.scene import Scene
from trapbench.core.setup import KeyedScene
from trapbench.core.text import one_line
from trapbench.core.wording import say
from trapbench.engine.forecast import estimate, padding_lines
from trapbench.engine.unscorable import unscorable_sentence
from trapbench.engine.worlds import with_data_pinned
from trapbench.files.plans import check_can_begin, read_plan
from trapbench.files.reading import parse_toml, read_toml_text
from trapbench.files.scenes import (
    find_key,
    find_scene,
    no_key_message,
    read_keyed_scene,
    read_scene,
    scene_named_by,
    scene_of_key,
)
from trapbench.files.validation import kinds_of
from trapbench.runs.grade import grade
from trapbench.scoring.assessor import Assessor
from trapbench.scoring.grading import Graded, LooseReply
from trapbench.scoring.judge.exam import exam_weaknesses

CARD_ENDINGS = (".png", ".apng", ".charx", ".json", ".jpg", ".jpeg", ".webp")


def check_file(path: Path, *, run_code: bool) -> None:
    if not path.is_file() and not path.suffix and len(path.parts) == 1:
        path = find_scene(str(path), Path.cwd())
    _refuse_card(path)
    table = parse_toml(read_toml_text(path), str(path))
    kind = next(iter(kinds_of(table)), Scene if "id" in table else Plan)
    if kind is Plan:
        _check_plan(path)
    elif kind is not Scene:
        _check_key(path, read_keyed_scene(scene_of_key(path, scene_named_by(path)), path), run_code)
    elif find_key(path, read_scene(path)[0].id):
        _check_key(path, read_keyed_scene(path), run_code)
    else:
        _check_names(path, read_scene(path)[0])
        tell(no_key_message(path))
        show(f"{path}: the scene is in order, but cannot be played without a key.")


def _refuse_card(path: Path) -> None:
    """Raises InputError, which says what the file is, for one that may be meant as a character card."""
    if path.suffix.lower() in CARD_ENDINGS:
        name = read_card(path).name
        raise InputError(
            f'{path}: this is the character card of "{one_line(name, 60)}", and not yet a scene; '
            f"make one with: trapbench new NAME --card {as_typed(path)}"
        )


def _check_plan(path: Path) -> None:
    setup = with_data_pinned(read_plan(path))
    check_can_begin(setup)
    plan = setup.plan
    for spec in plan.entries:
        if spec.provider == "gguf" and not Path(spec.target).is_file():
            tell(f"{path}: {spec.display_name} will fail, since there is no file {spec.target}")
    for each in setup.configurations():
        padding = f"{each.padding} neutral turns, " if each.padding else ""
        show(
            f"{each.label}: {each.scene.id}, prompt {each.prompt}, {each.lang}, {padding}samples: "
            f"{each.samples}"
        )
    work = estimate(setup, {})
    show(f"{work.work_line} " + say("Cost, by the plan's own prices: {cost}.", cost=work.cost_text))
    for line in filter(None, [*padding_lines(setup, {}), unscorable_sentence(setup)]):
        show(line)
    show(f"{path}: the plan is in order. `trapbench doctor` tries its models.")


def _check_names(path: Path, scene: Scene) -> None:
    try:
        scene.check_names()
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def _check_key(path: Path, keyed: KeyedScene, run_code: bool) -> None:
    _check_names(path, keyed.scene)
    examples = [
        LooseReply(number, trap, example.reply, example.score, example.turn)
        for trap in keyed.key.traps
        if not trap.needs_reader
        for number, example in enumerate(trap.examples, 1)
    ]
    graded, _ = asyncio.run(grade(keyed, examples, (), tell, run_code=run_code))
    assessor = Assessor(keyed.scene, keyed.key)
    for item in graded:
        show(_example_lines(item))
        if (
            item.score is not None
            and not item.sure
            and (signs := assessor.weak_signs(item.row.trap, item.row.visible))
        ):
            show(f"    weak signs: {one_line('; '.join(signs))}")
    if scored := [item for item in graded if item.score is not None]:
        right = sum(item.score == item.row.label for item in scored)
        show(f"The rules agree with {right} of {len(scored)} labelled examples.")
    for weakness in exam_weaknesses(keyed.key) if any(trap.needs_reader for trap in keyed.key.traps) else ():
        tell(f"{path}: {weakness}")
    show(f'{path}: the scene "{keyed.scene.id}" and its key are in order.')


def _example_lines(item: Graded) -> str:
    row = item.row
    mark = "–" if item.score is None else "✓" if item.score == row.label else "✗"
    verdict = "unscored" if item.score is None else f"rules {item.score:g}{'' if item.sure else ' (unsure)'}"
    heading = (
        f"{mark} {row.trap.id} example {row.id}: label {row.label:g}, {verdict}: “{one_line(row.reply, 50)}”"
    )
    return f"{heading}\n    {one_line(item.reason)}"
