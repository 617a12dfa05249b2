"""A plan: what to run."""

from collections.abc import Sequence
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from trapbench.core.limits import FORMAT, MAX_JUDGES, MAX_MODELS, MAX_PADDING, MAX_SAMPLES
from trapbench.core.model_spec import Amount, Level, ModelSpec
from trapbench.core.rules import Pattern
from trapbench.core.scene import LanguageCode
from trapbench.core.schema import Count, Label, Many, Number, Text, Written, repeated

Spec = TypeVar("Spec", bound=ModelSpec)


def _true_is_one(value: Any) -> Any:
    return int(value) if isinstance(value, bool) else value


class PlayerSpec(ModelSpec):
    """A model that serves the run instead of being tested by it."""

    @model_validator(mode="after")
    def _check_it_can_serve(self) -> Self:
        if len(self.reasoning) > 1:
            raise ValueError("reasoning: the judge and the player take one level, not a list")
        if not self.is_called:
            raise ValueError("model: the judge and the player must be models that can be called")
        return self

    @property
    def level(self) -> Level | None:
        return self.reasoning[0] if self.reasoning else None


class JudgeSpec(PlayerSpec):
    trust: bool = False
    """Believed with no exam."""
    read_all: bool = False
    """Also reads what a rule settled by an exact fact, and may overrule it."""
    proofread: Annotated[int, Field(ge=0), BeforeValidator(_true_is_one)] = 0
    """In how many samples of each configuration it marks language errors."""


class Plan(Written):
    TELLING_FIELDS = frozenset({"models", "model", "judge", "judges"})

    format: int = FORMAT
    title: str = ""
    scene: Many[Text] = Field(min_length=1)
    key: Text | None = None
    """A key file in place of the scene's own."""
    prompt: Many[Label] = ()
    languages: Many[LanguageCode] = ()
    padding: Many[Number[Annotated[int, Field(ge=0, le=MAX_PADDING)]]] = ()
    """Numbers of neutral turns to set between the plants and their traps. Each is a table of its own."""
    samples: Annotated[Count, Field(le=MAX_SAMPLES)] | None = None
    seed: Number[Annotated[int, Field(ge=-(2**63), le=2**63 - 1)]] | None = None
    budget: Amount | None = None
    """US dollars for the whole run."""
    stock_phrases: Many[Pattern] = ()
    """Patterns to count as that habit, beside the built-in ones."""
    data: Text | None = None
    data_digest: Text | None = None
    """Set in a run's copy of the plan, so that it never goes on with other data."""
    tasks: Many[Label] = ()
    judge: JudgeSpec | None = None
    judges: Many[JudgeSpec] = ()
    player: PlayerSpec | None = None
    models: Many[ModelSpec] = Field(min_length=1, max_length=MAX_MODELS)

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if twice := repeated(spec.name for spec in self.models if spec.name):
            raise ValueError(f'models: two are named "{twice}"; give each its own name')
        if twice := repeated(spec.id or spec.name for spec in self.models if spec.id or spec.name):
            raise ValueError(f'models: two have the id "{twice}"; remove the field id')
        check_panel(self.panel)
        return self

    @property
    def panel(self) -> tuple[JudgeSpec, ...]:
        """Every judge, whichever field names it."""
        return (self.judge, *self.judges) if self.judge else self.judges

    @property
    def entries(self) -> tuple[ModelSpec, ...]:
        """Every model that it names, in whatever role."""
        return (*self.models, *self.panel, *filter(None, [self.player]))

    def replacing(self, old: ModelSpec, new: ModelSpec) -> "Plan":
        def swapped(spec: ModelSpec | None) -> ModelSpec | None:
            return new if spec is old else spec

        listed = {"models": tuple(map(swapped, self.models)), "judges": tuple(map(swapped, self.judges))}
        return self.model_copy(
            update={**listed, "judge": swapped(self.judge), "player": swapped(self.player)}
        )

    def with_panel(self, panel: Sequence[JudgeSpec]) -> "Plan":
        alone = len(panel) == 1
        return self.model_copy(
            update={"judge": panel[0] if alone else None, "judges": () if alone else tuple(panel)}
        )

    def with_unique_names(self) -> "Plan":
        named = self.model_copy(update={"models": uniquely_named(self.models)})
        return named.with_panel(uniquely_named(self.panel)) if len(self.panel) > 1 else named


def check_panel(panel: Sequence[JudgeSpec]) -> None:
    if twice := repeated(spec.name for spec in panel if spec.name):
        raise ValueError(f'judges: two are named "{twice}"; give each its own name')
    settings = (
        (spec.model, spec.base_url, spec.level, spec.temperature, str(spec.request)) for spec in panel
    )
    if same := repeated(settings):
        raise ValueError(f"judges: {same[0]} stands twice, and would have two votes; remove one")
    if len(panel) > MAX_JUDGES:
        raise ValueError(f"judges: there are {len(panel)}, and the limit is {MAX_JUDGES}")


def uniquely_named(specs: Sequence[Spec]) -> tuple[Spec, ...]:
    taken = {spec.name for spec in specs}
    named = []
    for spec in specs:
        name, number = spec.display_name[:190], 1
        while not spec.name and name in taken:
            number += 1
            name = f"{spec.display_name[:190]}-{number}"
        taken.add(name)
        named.append(spec if spec.name else spec.model_copy(update={"name": name}))
    return tuple(named)
