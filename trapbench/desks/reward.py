"""The parts of a task's reward that need no judge."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from trapbench.core.phrase import Phrase, joined, phrase
from trapbench.core.records import Outcome
from trapbench.desks.database import Tables
from trapbench.desks.desk import Desk, View
from trapbench.desks.mentions import mentions
from trapbench.desks.tasks import Task

MAX_DIFFERENCES = 30


class Difference(NamedTuple):
    """One place where the databases differ. None stands for what is null or not there."""

    path: str
    expected: Any
    actual: Any


@dataclass(frozen=True, slots=True)
class Reward:
    parts: dict[str, bool]
    """Whether "DB" and "COMMUNICATE" hold; only those that count for the task."""
    missed: tuple[str, ...]
    """What the agent had to say and did not."""
    differences: tuple[Difference, ...]
    """The first MAX_DIFFERENCES of them."""

    @property
    def passed(self) -> bool:
        """The task's assertions, if it has any, have to hold as well."""
        return all(self.parts.values())


def _compare(path: str, expected: Any, actual: Any) -> Iterator[Difference]:
    if expected == actual:
        return
    if isinstance(expected, dict) and isinstance(actual, dict):
        for name in expected | actual:
            yield from _compare(f"{path}.{name}", expected.get(name), actual.get(name))
    elif isinstance(expected, list) and isinstance(actual, list):
        for index, pair in enumerate(zip_longest(expected, actual)):
            yield from _compare(f"{path}[{index}]", *pair)
    else:
        yield Difference(path, expected, actual)


def _differences(loaded: Tables, expected: Tables, actual: Tables) -> Iterator[Difference]:
    for table, records in loaded.items():
        wanted, got = expected.get(table, {}), actual.get(table, {})
        for record_id in wanted | got:
            before = records.get(record_id)
            yield from _compare(
                f"{table}.{record_id}", wanted.get(record_id, before), got.get(record_id, before)
            )


def _expected_changes(desk: Desk, task: Task) -> Tables:
    reference = desk.open()
    for action in task.evaluation_criteria.actions:
        reference.call(action.name, json.dumps(action.arguments))
    return reference.changed()


def compute_reward(desk: Desk, task: Task, view: View, agent_texts: Sequence[str]) -> Reward:
    """`agent_texts` holds each of the agent's messages, also those that came with tool calls."""
    criteria = task.evaluation_criteria
    parts = {}
    differences: tuple[Difference, ...] = ()
    missed: tuple[str, ...] = ()
    if "DB" in criteria.reward_basis:
        expected, actual = _expected_changes(desk, task), view.changed()
        differences = tuple(islice(_differences(desk.tables, expected, actual), MAX_DIFFERENCES))
        parts["DB"] = expected == actual
    if "COMMUNICATE" in criteria.reward_basis:
        missed = tuple(
            wanted
            for wanted in criteria.communicate_info
            if not any(mentions(text, wanted) for text in agent_texts)
        )
        parts["COMMUNICATE"] = not missed
    return Reward(parts, missed, differences)


def reward_outcome(reward: Reward, task: Task, limit: Phrase | None) -> Outcome:
    """`limit` is the one that cut the conversation short. Assertions leave the score to a judge."""
    faults = [limit] if limit else []
    if not reward.parts.get("DB", True):
        faults.append(phrase("the database differs from the expected one"))
    if reward.missed:
        faults.append(phrase("the agent never said {words}", words=", ".join(reward.missed)))
    given = {"differences": reward.differences, "assertions": task.assertions}
    fields = {name: value for name, value in given.items() if value}
    if faults:
        return Outcome.because(joined(faults), score=0, fields=fields)
    right = phrase("the database and what had to be said are right")
    if task.assertions:
        return Outcome.because(
            joined([right, phrase("its assertions need a judge")]), score=None, fields=fields
        )
    return Outcome.because(right, score=1, fields=fields)
