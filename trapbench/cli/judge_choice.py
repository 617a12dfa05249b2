"""The judge as the command line names it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from trapbench.core.errors import InputError

if TYPE_CHECKING:
    from trapbench.core.plan import JudgeSpec, Plan

Command = TypeVar("Command", bound=Callable[..., Any])
_ADDRESS_FIELDS = {"base_url", "api_key_env", "headers"}
_OPTIONS = (
    click.option(
        "--judge", "model", metavar="MODEL", help="The judge, as in a plan; or a plan file, for its [judge]."
    ),
    click.option("--base-url", metavar="URL", help="The judge's address."),
    click.option("--api-key-env", metavar="NAME", help="The variable that holds the judge's key."),
    click.option("--trust/--no-trust", default=None, help="Believe the judge with no exam."),
    click.option("--read-all/--no-read-all", default=None, help="Have it read every binary trap too."),
)


def judge_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def chosen_judge(options: dict[str, Any], plan: "Plan | None" = None) -> "JudgeSpec | None":
    """The options, over what the run's plan already says of that judge or its service."""
    from trapbench.core.plan import JudgeSpec
    from trapbench.files.plans import with_absolute_path
    from trapbench.files.reading import expand_home
    from trapbench.files.validation import validate

    given = {name: value for name, value in options.items() if value is not None}
    model, base = given.pop("model", None), Path.cwd()
    if model is None and plan and plan.judge:
        model = plan.judge.model
    if model is None:
        if given:
            option = next(iter(given)).replace("_", "-")
            raise InputError(f"--{option} is about a judge; name one with --judge MODEL")
        return None
    if model.lower().endswith(".toml"):
        path = expand_home(model)
        table, base = _judge_table(path), path.absolute().parent
    else:
        table = {**(_known_about(model, plan) if plan else {}), "model": model}
    if "base_url" in given and given["base_url"].rstrip("/") != table.get("base_url"):
        # A key and headers never follow a judge to a new address.
        table = {name: value for name, value in table.items() if name not in _ADDRESS_FIELDS}
    if table["model"].startswith("server:") and "base_url" not in table | given:
        raise InputError("--judge: a server needs an address; add --base-url http://127.0.0.1:8000/v1")
    try:
        return with_absolute_path(validate(JudgeSpec, table | given, "--judge"), base)
    except ValueError as error:
        raise InputError(f"--judge: {error}") from None


def _judge_table(path: Path) -> dict[str, Any]:
    from trapbench.files.reading import parse_toml, read_toml_text

    table = parse_toml(read_toml_text(path), str(path)).get("judge")
    if not isinstance(table, dict) or not isinstance(table.get("model"), str):
        raise InputError(f"{path}: it has no [judge] table with a model; add one, or name the model itself")
    return table


def _known_about(model: str, plan: "Plan") -> dict[str, Any]:
    if plan.judge and plan.judge.model == model:
        return plan.judge.model_dump(exclude_defaults=True)
    specs = [spec for spec in (plan.judge, *plan.models) if spec and model.startswith(f"{spec.provider}:")]
    specs.sort(key=lambda spec: spec.model != model)
    return specs[0].model_dump(include=_ADDRESS_FIELDS, exclude_defaults=True) if specs else {}
