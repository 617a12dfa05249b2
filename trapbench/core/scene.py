"""A scene: the prompts and the player's turns."""

from functools import cached_property
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from trapbench.core.limits import FORMAT, MAX_SAMPLES, MAX_TURNS
from trapbench.core.schema import Count, Keyword, Label, Many, Text, Written, did_you_mean, repeated

START = "start"

SceneId = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\w[\w.-]{0,79}$")]
LanguageCode = Keyword[Annotated[str, StringConstraints(pattern=r"^[a-z]{2,3}$")]]


class Turn(Written):
    id: Label
    text: Text
    after: Label | None = None
    """The turn that this one follows, or "start" for a new opening. Left out: the turn above."""
    label: Label | None = None
    """What the turn is called in tables. Follow-ups of different openings share a column by it."""


class DeskScript(Written):
    """What a scene with tools says in place of fixed turns."""

    domain: Keyword[str]
    greeting: dict[LanguageCode, Text]
    agent_language: dict[LanguageCode, Text]
    customer_language: dict[LanguageCode, Text]
    customer_prompt: Text


class Scene(Written):
    TELLING_FIELDS = frozenset({"turns", "prompts", "desk"})

    format: int = FORMAT
    id: SceneId
    title: str = ""
    description: str = ""
    lang: LanguageCode = "cs"
    twin_of: SceneId | None = None
    """The scene that this one translates, trap for trap."""
    samples: Annotated[Count, Field(le=MAX_SAMPLES)] = 5
    """How often it is played when the plan does not say."""
    prompts: dict[Label, Text] = Field(min_length=1)
    """By name; the first is the default."""
    turns: Many[Turn] = Field(default=(), max_length=MAX_TURNS)
    desk: DeskScript | None = None

    @model_validator(mode="after")
    def _check_turns(self) -> Self:
        if bool(self.turns) == bool(self.desk):
            raise ValueError("turns: a scene needs either [[turns]] or a [desk], and not both")
        if twice := repeated([START, *(turn.id for turn in self.turns)]):
            raise ValueError(f'turns: the id "{twice}" is already taken; give each turn its own')
        above = [START]
        for number, turn in enumerate(self.turns, 1):
            if turn.after is not None and turn.after not in above:
                fix = did_you_mean(turn.after, above)
                raise ValueError(f'turns[{number}].after: no turn "{turn.after}" stands above it; {fix}')
            above.append(turn.id)
        return self

    @property
    def family(self) -> str:
        """The same for a scene and its translations."""
        return self.twin_of or self.id

    def plays_like(self, other: "Scene") -> bool:
        """Whether a model meets the same words in both."""
        played = {"lang", "prompts", "turns", "desk"}
        return self.model_dump(include=played) == other.model_dump(include=played)

    @cached_property
    def turn_by_id(self) -> dict[str, Turn]:
        return {turn.id: turn for turn in self.turns}

    @cached_property
    def paths(self) -> dict[str, tuple[Turn, ...]]:
        """For each turn, the turns that lead to it, itself last."""
        paths: dict[str, tuple[Turn, ...]] = {}
        above = START
        for turn in self.turns:
            paths[turn.id] = (*paths.get(turn.after or above, ()), turn)
            above = turn.id
        return paths

    @cached_property
    def endings(self) -> tuple[str, ...]:
        """The last turn of each conversation in a sample. A plain script has one."""
        continued = {path[-2].id for path in self.paths.values() if len(path) > 1}
        return tuple(turn.id for turn in self.turns if turn.id not in continued)

    @cached_property
    def shared_turns(self) -> frozenset[str]:
        """Turns up to a fork. They are played once for a configuration, and all its samples share them."""
        seen: set[str] = set()
        shared: set[str] = set()
        for ending in self.endings:
            on_path = {turn.id for turn in self.paths[ending]}
            shared |= seen & on_path
            seen |= on_path
        return frozenset(shared)
