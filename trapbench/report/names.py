"""What tables, rows and turns are called, and the signs that qualify a figure."""

from collections.abc import Callable

from trapbench.analysis.claims import Contrast
from trapbench.analysis.judges import related_judges
from trapbench.analysis.results import Group, Results
from trapbench.analysis.rows import Row
from trapbench.core.scene import Scene
from trapbench.core.wording import Words
from trapbench.report.document import Cell

UNSURE, FOLLOWS, PARTLY_SCORED, RELATED_JUDGE = "?", "†", "°", "‡"


def mark_meanings(marks: str, say: Words) -> list[str]:
    meanings = {
        UNSURE: say(
            "includes an unsure verdict: a rule's guess, a judge's doubt, or a split or missing vote"
        ),
        FOLLOWS: say("includes a failure that only follows from an earlier one"),
        PARTLY_SCORED: say("some samples are unscored"),
        RELATED_JUDGE: say("judged by itself or its own family"),
    }
    return [f"{mark} {meaning}." for mark, meaning in meanings.items() if mark in marks]


def group_title(group: Group, say: Words) -> str:
    title = say(
        "{scene} (prompt {prompt}, {lang})", scene=group.scene_name, prompt=group.prompt, lang=group.lang
    )
    return _with_padding(title, group, say)


def _with_padding(title: str, group: Group, say: Words) -> str:
    turns = group.table.padding
    return say("{title}, neutral turns: {turns}", title=title, turns=turns) if turns else title


def contrast_title(contrast: Contrast, say: Words) -> str:
    group = contrast.first
    if contrast.kind == "prompt":
        text = say("prompt {first} against {second}, {lang}", **contrast.sides, lang=group.lang)
    elif contrast.kind == "padding":
        text = say(
            "recall with {first} neutral turns against {second}, prompt {prompt}, {lang}",
            **contrast.sides,
            prompt=group.prompt,
            lang=group.lang,
        )
        return f"{group.scene_name} ({text})"
    else:
        text = say("{first} against {second}, prompt {prompt}", **contrast.sides, prompt=group.prompt)
    return _with_padding(f"{group.scene_name} ({text})", group, say)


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
    return say.listed(results.full_label(row) if row.label in spared else row.label for row in found)


def row_counts(results: Results, say: Words, count: Callable[[Row], int]) -> str:
    counts = ((row, count(row)) for row in results.rows)
    return say.listed(f"{results.full_label(row)}: {number}" for row, number in counts if number)
