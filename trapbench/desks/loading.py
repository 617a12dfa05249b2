"""Reading a desk from its folder: db.json, tasks.json and policy.md."""

import hashlib
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from trapbench.core.errors import InputError
from trapbench.core.schema import did_you_mean
from trapbench.core.text import one_line
from trapbench.desks.airline import AIRLINE
from trapbench.desks.database import Tables
from trapbench.desks.desk import Desk
from trapbench.desks.retail import RETAIL
from trapbench.desks.tasks import Task
from trapbench.desks.toolbox import DeskTool
from trapbench.files.reading import read_json, read_text

M = TypeVar("M", bound=BaseModel)
DOMAINS = {"retail": RETAIL, "airline": AIRLINE}
_FILES = ("db.json", "tasks.json", "policy.md")
_REPAIR = "correct it, or download the data again"


def _fault(path: Path, place: str, cause: str, fix: str = _REPAIR) -> InputError:
    return InputError(f"{path}: {one_line(f'{place}: {cause}; {fix}', 500)}")


def _checked(shape: type[M], value: Any, path: Path, place: str) -> M:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        problem = error.errors()[0]
        place += "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
        known = {"missing": "this field is missing", "model_type": "this has to be an object"}
        cause = known.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
        raise _fault(path, place, cause[0].lower() + cause[1:]) from error


def _other_domain(path: Path, place: str, found: str, wanted: str) -> InputError:
    fix = f"name a folder with {wanted} data, or play the {found} scene"
    return _fault(path, place, f"this is {found} data, and the scene needs {wanted} data", fix)


def _require_files(domain: str, folder: Path) -> None:
    needed = f"name a folder that holds {', '.join(_FILES)}, or download the {domain} data"
    try:
        present = {name for name in _FILES if (folder / name).is_file()}
        if not folder.is_dir():
            raise InputError(f"{folder}: there is no such folder; {needed}")
        if not present and (folder / domain).is_dir():
            raise InputError(f'{folder}: the data is not here; did you mean "{folder / domain}"?')
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}); {needed}") from error
    if missing := [name for name in _FILES if name not in present]:
        raise InputError(f"{folder}: it lacks {', '.join(missing)}; {needed}")


def _read_tables(domain: str, path: Path) -> Tables:
    content = read_json(path)
    if not isinstance(content, dict):
        raise _fault(path, "the top level", "this has to be an object that holds the tables")
    fitting = [name for name, other in DOMAINS.items() if other.tables.keys() <= content.keys()]
    if fitting and domain not in fitting:
        raise _other_domain(path, "the tables", fitting[0], domain)
    for name, shape in DOMAINS[domain].tables.items():
        if not isinstance(content.get(name), dict):
            raise _fault(path, name, "this table is missing, or is not an object from ids to records")
        for record_id, record in content[name].items():
            _checked(shape, record, path, f"{name}.{record_id}")
            for null_field in shape.NULL_FIELDS:
                record.setdefault(null_field, None)
    return {name: content[name] for name in DOMAINS[domain].tables}


def _read_tasks(domain: str, path: Path, tool_names: Collection[str]) -> dict[str, Task]:
    content = read_json(path)
    if not isinstance(content, list) or not content:
        raise _fault(path, "the top level", "this has to be a list of one or more tasks")
    tasks: dict[str, Task] = {}
    for index, written in enumerate(content):
        task = _checked(Task, written, path, f"[{index}]")
        if task.id in tasks:
            raise _fault(path, f"[{index}].id", f'"{task.id}" stands twice', "give each task its own")
        if (found := task.user_scenario.instructions.domain) != domain and found in DOMAINS:
            raise _other_domain(path, f"[{index}].user_scenario.instructions.domain", found, domain)
        for number, action in enumerate(task.evaluation_criteria.actions):
            if action.name not in tool_names:
                place = f"[{index}].evaluation_criteria.actions[{number}].name"
                fix = did_you_mean(action.name, tool_names)
                raise _fault(path, place, f'the {domain} desk has no tool "{action.name}"', fix)
        tasks[task.id] = task
    return tasks


def load_desk(domain: str, folder: Path) -> Desk:
    if domain not in DOMAINS:
        raise InputError(f'There is no desk "{one_line(domain, 80)}"; {did_you_mean(domain, DOMAINS)}')
    _require_files(domain, folder)
    db_path, tasks_path, policy_path = (folder / name for name in _FILES)
    functions = sorted(DOMAINS[domain].tools, key=lambda function: function.__name__)
    toolbox = {function.__name__: DeskTool(function) for function in functions}
    tables = _read_tables(domain, db_path)
    tasks = _read_tasks(domain, tasks_path, toolbox)
    if not (policy := read_text(policy_path).strip()):
        raise InputError(f"{policy_path}: the file is empty; write the rules that the agent has to follow")
    content = json.dumps([tables, [task.model_dump() for task in tasks.values()], policy])
    digest = hashlib.sha256(content.encode()).hexdigest()[:12]
    return Desk(digest, policy, tasks, tables, toolbox)
