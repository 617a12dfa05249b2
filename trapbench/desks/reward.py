"""The parts of a task's reward that need no judge."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from trapbench.core.phrase import Phrase, joined, phrase
from trapbench.core.records import Outcome
from trapbench.desks.database import Tables
from trapbench.desks.desk import Desk, View
from trapbench.desks.tasks import Task

MAX_DIFFERENCES = 30

# Any space within a line, the invisible ones, and a space as HTML and LaTeX write it.
_SPACE = r"(?:[^\S\r\n]|[\u200b\u2060\ufeff]|&nbsp;|\\,)"
_NUMBER = re.compile(
    rf"""(?<![0-9]) (?<![0-9][.,])
    (?P<whole> [1-9][0-9]{{0,2}} (?: (?:{_SPACE}{{1,2}}|\.) [0-9]{{3}} (?![0-9]) )+ | [0-9]+ )
    (?: [.,] (?P<fraction> [0-9]+ ) )?""",
    re.VERBOSE,
)
_PLAIN_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")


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
    grounds = [phrase("the database and what had to be said are right")]
    if task.assertions:
        grounds.append(phrase("its assertions need a judge"))
    return Outcome.because(joined(grounds), score=None if task.assertions else 1, fields=fields)


def _written_plainly(number: re.Match[str]) -> str:
    whole = re.sub("[^0-9]", "", number["whole"])
    return f"{whole}.{number['fraction']}" if number["fraction"] else whole


def mentions(text: str, wanted: str) -> bool:
    """Whether the agent told the customer something: τ²-bench's test, widened to Czech numbers."""
    text, wanted = text.lower(), wanted.lower()
    if wanted in text.replace(",", ""):
        return True
    if not _PLAIN_NUMBER.fullmatch(wanted):
        return wanted in _NUMBER.sub(_written_plainly, text)
    # A number written the Czech way counts by its value: "1 628,00" is 1628, and "21 628" is not.
    return any(
        Decimal(plain) == Decimal(wanted)
        for number in _NUMBER.finditer(text)
        if (plain := _written_plainly(number)) != number.group()
    )
