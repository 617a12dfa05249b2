"""What tables, rows and turns are called, and the signs that qualify a figure."""

from collections.abc import Callable

from trapbench.analysis.claims import Contrast
from trapbench.analysis.judges import related_judges
from trapbench.analysis.results import Group, Results
from trapbench.analysis.rows import FLAGS, Row
from trapbench.core.layout import Item
from trapbench.core.scene import Scene
from trapbench.core.wording import SHORT_LIST, Words
from trapbench.report.document import Cell

UNSURE, FOLLOWS, PARTLY_SCORED, RELATED_JUDGE, BELOW_BEST = "?", "†", "°", "‡", "↓"


def mark_meanings(marks: str, say: Words) -> list[str]:
    meanings = {
        UNSURE: say(
            "includes an unsure verdict: a rule's guess, a judge's doubt, or a split or missing vote"
        ),
        FOLLOWS: say("includes a failure that only follows from an earlier one"),
        PARTLY_SCORED: say("some samples are unscored"),
        RELATED_JUDGE: say("judged by itself or its own family"),
        BELOW_BEST: say("clearly below the row with the highest mean"),
    }
    return [f"{mark} {meaning}." for mark, meaning in meanings.items() if mark in marks]


def scene_title(scene: Scene, say: Words) -> str:
    return say.text(scene.title) or scene.id


def trap_name(item: Item, say: Words) -> str:
    return say.text(item.name) or item.id


def trap_title(item: Item, say: Words) -> str:
    """With its id, by which the tables call it."""
    return item.id if item.name in ("", item.id) else f"{item.id} {say.text(item.name)}"


def way_name(way: str | None, say: Words) -> str:
    if way is None:
        return say("not known")
    return say.term(way) if way in FLAGS else say.text(way)


def group_title(group: Group, say: Words) -> str:
    scene, prompt = scene_title(group.keyed.scene, say), say.text(group.prompt)
    title = say("{scene} (prompt {prompt}, {lang})", scene=scene, prompt=prompt, lang=group.lang)
    return _with_padding(title, group, say)


def _with_padding(title: str, group: Group, say: Words) -> str:
    turns = group.table.padding
    return say("{title}, neutral turns: {turns}", title=title, turns=turns) if turns else title


def contrast_sides(contrast: Contrast, say: Words) -> dict[str, str]:
    return {side: say.text(name) for side, name in contrast.sides.items()}


def contrast_title(contrast: Contrast, say: Words) -> str:
    group, scene = contrast.first, scene_title(contrast.first.keyed.scene, say)
    values = {**contrast_sides(contrast, say), "prompt": say.text(group.prompt), "lang": group.lang}
    if contrast.kind == "padding":
        text = say("recall with {first} neutral turns against {second}, prompt {prompt}, {lang}", **values)
        return f"{scene} ({text})"
    if contrast.kind == "prompt":
        text = say("prompt {first} against {second}, {lang}", **values)
    else:
        text = say("{first} against {second}, prompt {prompt}", **values)
    return _with_padding(f"{scene} ({text})", group, say)


def row_name(row: Row, say: Words) -> Cell:
    origins = {"hand": say("by hand"), "written": say("written example")}
    origin = origins.get(row.configuration.spec.provider)
    marks = RELATED_JUDGE if related_judges(row) else ""
    text = f"{row.label} ({origin})" if origin else row.label
    return Cell(f"{text} {marks}" if marks else text, marks=marks, short=row.label)


def turn_name(scene: Scene, turn: str, say: Words) -> str:
    return turn if turn in scene.turn_by_id else say("task {task}", task=turn)


def rows_where(results: Results, say: Words, holds: Callable[[Row], object]) -> str:
    """Empty if there is none. A configuration of which it holds in every table is named once."""
    found = [row for row in results.rows if holds(row)]
    spared = {row.label for row in set(results.rows).difference(found)}
    return say.listed(
        results.full_label(row, say.text) if row.label in spared else row.label for row in found
    )


def row_counts(results: Results, say: Words, count: Callable[[Row], int]) -> str:
    counts = ((row, count(row)) for row in results.rows)
    found = [(row, number) for row, number in counts if number]
    if say.for_readers and len(found) > SHORT_LIST:
        total = sum(number for _, number in found)
        return say.counted("{total} in {count} row", "{total} in {count} rows", len(found), total=total)
    return say.listed(f"{results.full_label(row, say.text)}: {number}" for row, number in found)
