"""The same configurations under two prompts, or in two languages."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal

from trapbench.analysis.comparisons import Comparison
from trapbench.analysis.results import Group, Results
from trapbench.core.wording import Words


@dataclass(frozen=True, eq=False)
class Contrast:
    """`first` minus `second`, row by row."""

    kind: Literal["prompt", "language"]
    first: Group
    second: Group

    @cached_property
    def gaps(self) -> list[Comparison]:
        twins = {row.label: row for row in self.second.rows}
        pairs = (Comparison([row], [twins[row.label]]) for row in self.first.rows if row.label in twins)
        return [pair for pair in pairs if pair.traps]

    @property
    def sides(self) -> dict[str, str]:
        if self.kind == "prompt":
            return {"first": self.first.prompt, "second": self.second.prompt}
        return {"first": self.first.lang, "second": self.second.lang}

    def title(self, say: Words) -> str:
        group = self.first
        if self.kind == "prompt":
            text = say("prompt {first} against {second}, {lang}", **self.sides, lang=group.lang)
        else:
            text = say("{first} against {second}, prompt {prompt}", **self.sides, prompt=group.prompt)
        return f"{group.scene_name} ({text})"


def _family(group: Group) -> str:
    return group.keyed.scene.twin_of or group.keyed.scene.id


def _contrast(one: Group, other: Group) -> Contrast | None:
    """The yardstick comes second: the scene's earlier prompt, or English."""
    scene = one.keyed.scene
    if (scene.id, one.lang) == (other.keyed.scene.id, other.lang):
        earlier, later = sorted((one, other), key=lambda group: list(scene.prompts).index(group.prompt))
        return Contrast("prompt", later, earlier)
    if (_family(one), one.prompt) == (_family(other), other.prompt) and one.lang != other.lang:
        return Contrast("language", other, one) if one.lang == "en" else Contrast("language", one, other)
    return None


def contrasts(results: Results) -> list[Contrast]:
    found = (_contrast(*pair) for pair in combinations(results.groups, 2))
    return sorted((item for item in found if item and item.gaps), key=lambda item: item.kind != "prompt")
