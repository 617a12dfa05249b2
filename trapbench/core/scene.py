"""A scene: the prompts and the player's turns."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from trapbench.core.limits import FORMAT, MAX_SAMPLES, MAX_TURNS
from trapbench.core.names import CHARACTER, PLAYER, with_names
from trapbench.core.schema import Count, Keyword, Label, Many, Text, Written, did_you_mean, repeated

START = "start"

SceneId = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\w[\w.-]{0,79}$")]
LanguageCode = Keyword[Annotated[str, StringConstraints(pattern=r"^[a-z]{2,3}$")]]
Gender = Literal["male", "female"]


class Turn(Written):
    id: Label
    text: Text
    after: Label | None = None
    """The turn that this one follows, or "start" for a new opening. Left out: the turn above."""
    label: Label | None = None
    """What the turn is called in tables. Follow-ups of different openings share a column by it."""


class Exchange(Written):
    player: Text
    model: Text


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
    character: Label | None = None
    player: Label | None = None
    """The names that {{char}} and {{user}} stand for."""
    character_gender: Keyword[Gender] | None = None
    player_gender: Keyword[Gender] | None = None
    character_address: Keyword[Literal["ty", "vy"]] | None = None
    """How the character should address the player. Left out: as it first does."""
    address: Keyword[Literal["ty", "vy"]] = "vy"
    """How the player addresses the character, for turns that are taken from the library."""
    drafted_by: Label | None = None
    """The model that drafted its traps."""
    greeting: Text | None = None
    """The character's fixed first words."""
    opening: Many[Exchange] = Field(default=(), max_length=MAX_TURNS)
    """A fixed conversation between the greeting and the first turn."""
    prompts: dict[Label, Text] = Field(min_length=1)
    """By name; the first is the default."""
    turns: Many[Turn] = Field(default=(), max_length=MAX_TURNS)
    desk: DeskScript | None = None

    @model_validator(mode="before")
    @classmethod
    def _fill_in_names(cls, table: Any) -> Any:
        def filled(value: Any) -> Any:
            if isinstance(value, dict):
                return {field: filled(inner) for field, inner in value.items()}
            if isinstance(value, list):
                return list(map(filled, value))
            return with_names(value, *names) if isinstance(value, str) else value

        if not isinstance(table, dict):
            return table
        names = [str(table.get(field, "")).strip() for field in ("character", "player")]
        return filled(table) if any(names) else table

    @model_validator(mode="after")
    def _check_turns(self) -> Self:
        if bool(self.turns) == bool(self.desk):
            raise ValueError("turns: a scene needs either [[turns]] or a [desk], and not both")
        if twice := repeated([START, *(turn.id for turn in self.turns)]):
            raise ValueError(f'turns: the id "{twice}" is already taken; give each turn its own')
        if self.desk and self.prelude:
            raise ValueError("greeting: a desk has its own; remove this one, and any opening")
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
        played = {"lang", "prompts", "greeting", "opening", "turns", "desk"}
        return self.model_dump(include=played) == other.model_dump(include=played)

    @property
    def prelude(self) -> list[tuple[str, str]]:
        """Who has said what before the first turn."""
        said = [("model", self.greeting)] if self.greeting else []
        return said + [
            line for each in self.opening for line in (("player", each.player), ("model", each.model))
        ]

    def premise(self, prompt: str) -> str:
        """The prompt and the prelude as one text, for whoever takes no conversation."""
        lines = (
            f"{(self.character if who == 'model' else self.player) or who.title()}: {text}"
            for who, text in self.prelude
        )
        return "\n\n".join([self.prompts[prompt], *lines])

    def check_names(self) -> None:
        """Raise ValueError where a macro would reach the model as it is. A run that has begun goes on."""
        text = "\n".join([*map(self.premise, self.prompts), *(turn.text for turn in self.turns)])
        for field, macro in (("character", CHARACTER), ("player", PLAYER)):
            if found := macro.search(text):
                raise ValueError(
                    f'{field}: the scene uses {found[0]}, and gives no name for it; add {field} = "NAME" '
                    "above the first [table]"
                )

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
