"""A task as tasks.json holds it: what the customer wants, and what counts as success."""

from textwrap import indent
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, field_validator

from trapbench.core.schema import Label, Text

T = TypeVar("T")
Listed = Annotated[tuple[T, ...], BeforeValidator(lambda value: () if value is None else value)]
"""A list for which null means an empty one."""


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Instructions(_Part):
    domain: str
    reason_for_call: Text
    known_info: str | None = None
    unknown_info: str | None = None
    task_instructions: str | None = None


class UserScenario(_Part):
    persona: str | None = None
    instructions: Instructions


class Action(_Part):
    name: str
    arguments: dict[str, Any]


class Criteria(_Part):
    actions: Listed[Action] = ()
    communicate_info: Listed[str] = ()
    nl_assertions: Listed[str] = ()
    reward_basis: Listed[Literal["DB", "COMMUNICATE", "NL_ASSERTION"]] = ("DB", "COMMUNICATE")


class Task(_Part):
    id: Label
    user_scenario: UserScenario
    evaluation_criteria: Criteria
    initial_state: Any = None

    @field_validator("initial_state")
    @classmethod
    def _refuse_own_start(cls, state: Any) -> Any:
        if state and not (isinstance(state, dict) and not any(state.values())):
            raise ValueError("every task starts from the untouched database, so this has to be null")
        return state

    @property
    def scenario(self) -> str:
        """What the customer is told, each part under its label."""
        told = self.user_scenario.instructions
        parts = {
            "Persona": self.user_scenario.persona,
            "Domain": told.domain,
            "Reason for the call": told.reason_for_call,
            "What you know": told.known_info,
            "What you do not know": told.unknown_info,
            "How to act": told.task_instructions,
        }
        return "\n".join(f"{label}:\n{indent(text, '  ')}" for label, text in parts.items() if text)

    @property
    def assertions(self) -> tuple[str, ...]:
        """What a judge has to confirm; empty when the reward does not depend on it."""
        criteria = self.evaluation_criteria
        return criteria.nl_assertions if "NL_ASSERTION" in criteria.reward_basis else ()
