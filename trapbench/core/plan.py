"""A plan: what to run."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from trapbench.core.limits import FORMAT, MAX_MODELS, MAX_SAMPLES
from trapbench.core.model_spec import Amount, Level, ModelSpec
from trapbench.core.scene import LanguageCode
from trapbench.core.schema import Count, Label, Many, Number, Text, Written, repeated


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
    """Also reads the binary traps of which a rule is sure."""
    proofread: Annotated[int, Field(ge=0), BeforeValidator(_true_is_one)] = 0
    """In how many samples of each configuration it marks language errors."""


class Plan(Written):
    TELLING_FIELDS = frozenset({"models", "model", "judge"})

    format: int = FORMAT
    title: str = ""
    scene: Many[Text] = Field(min_length=1)
    key: Text | None = None
    """A key file in place of the scene's own."""
    prompt: Many[Label] = ()
    languages: Many[LanguageCode] = ()
    samples: Annotated[Count, Field(le=MAX_SAMPLES)] | None = None
    seed: Number[Annotated[int, Field(ge=-(2**63), le=2**63 - 1)]] | None = None
    budget: Amount | None = None
    """US dollars for the whole run."""
    data: Text | None = None
    data_digest: Text | None = None
    """Set in a run's copy of the plan, so that it never goes on with other data."""
    tasks: Many[Label] = ()
    judge: JudgeSpec | None = None
    player: PlayerSpec | None = None
    models: Many[ModelSpec] = Field(min_length=1, max_length=MAX_MODELS)

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if twice := repeated(spec.name for spec in self.models if spec.name):
            raise ValueError(f'models: two are named "{twice}"; give each its own name')
        return self

    def with_unique_names(self) -> "Plan":
        taken = {spec.name for spec in self.models}
        named = []
        for spec in self.models:
            name, number = spec.display_name[:190], 1
            while not spec.name and name in taken:
                number += 1
                name = f"{spec.display_name[:190]}-{number}"
            taken.add(name)
            named.append(spec if spec.name else spec.model_copy(update={"name": name}))
        return self.model_copy(update={"models": tuple(named)})
