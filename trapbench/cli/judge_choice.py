"""The judges as the command line names them."""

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
        "--judge",
        "models",
        metavar="MODEL",
        multiple=True,
        help="The judge, as in a plan; or a plan file, for its judges. Give several for a panel.",
    ),
    click.option("--base-url", metavar="URL", help="The judge's address."),
    click.option("--api-key-env", metavar="NAME", help="The variable that holds the judge's key."),
    click.option("--trust/--no-trust", default=None, help="Believe the judge with no exam."),
    click.option(
        "--read-all/--no-read-all", default=None, help="Have it read what an exact fact settled too."
    ),
)


def judge_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def chosen_judges(options: dict[str, Any], plan: "Plan | None" = None) -> "tuple[JudgeSpec, ...]":
    """The options, over what the run's plan already says of each judge or its service."""
    from trapbench.core.plan import check_panel, uniquely_named
    from trapbench.files.reading import expand_home
    from trapbench.models.remote.endpoint import consent_to

    given = {name: value for name, value in options.items() if value is not None}
    tables: list[tuple[dict[str, Any], Path]] = []
    own_files: list[dict[str, Any]] = []
    for model in given.pop("models"):
        if model.lower().endswith(".toml"):
            path = expand_home(model)
            own_files += (written := _judge_tables(path))
            tables += [(table, path.absolute().parent) for table in written]
        else:
            tables.append(({**(_known_about(model, plan) if plan else {}), "model": model}, Path.cwd()))
    if plan and not tables:
        tables = [(spec.model_dump(exclude_defaults=True), Path.cwd()) for spec in plan.panel]
    if given and not tables:
        option = next(iter(given)).replace("_", "-")
        raise InputError(f"--{option} is about a judge; name one with --judge MODEL")
    try:
        panel = tuple(_judge(table, given, base) for table, base in tables)
        check_panel(panel)
    except ValueError as error:
        raise InputError(f"--judge: {error}") from None
    for (table, _), spec in zip(tables, panel, strict=True):
        if table in own_files:
            consent_to([spec])
        # The key and its host must both be the user's choice, and not the run's.
        elif "api_key_env" in given and ("base_url" in given or not spec.base_url):
            consent_to([spec.model_copy(update={"headers": {}})])
    return uniquely_named(panel) if len(panel) > 1 else panel


def _judge(table: dict[str, Any], given: dict[str, Any], base: Path) -> "JudgeSpec":
    from trapbench.core.plan import JudgeSpec
    from trapbench.files.plans import with_absolute_path
    from trapbench.files.validation import validate

    if "base_url" in given and given["base_url"].rstrip("/") != table.get("base_url"):
        # A key and headers never follow a judge to a new address.
        table = {name: value for name, value in table.items() if name not in _ADDRESS_FIELDS}
    if table["model"].startswith("server:") and "base_url" not in table | given:
        raise ValueError("a server needs an address; add --base-url http://127.0.0.1:8000/v1")
    return with_absolute_path(validate(JudgeSpec, table | given, "--judge"), base)


def _judge_tables(path: Path) -> list[dict[str, Any]]:
    from trapbench.files.reading import parse_toml, read_toml_text

    plan = parse_toml(read_toml_text(path), str(path))
    written = (plan.get(field, []) for field in ("judge", "judges"))
    entries = [entry for each in written for entry in (each if isinstance(each, list) else [each])]
    tables = [{"model": entry} if isinstance(entry, str) else entry for entry in entries]
    if not tables or not all(
        isinstance(table, dict) and isinstance(table.get("model"), str) for table in tables
    ):
        raise InputError(f"{path}: it has no [judge] table with a model; add one, or name the model itself")
    return tables


def _known_about(model: str, plan: "Plan") -> dict[str, Any]:
    if judge := next((spec for spec in plan.panel if spec.model == model), None):
        return judge.model_dump(exclude_defaults=True)
    specs = [spec for spec in (*plan.panel, *plan.models) if model.startswith(f"{spec.provider}:")]
    specs.sort(key=lambda spec: spec.model != model)
    return specs[0].model_dump(include=_ADDRESS_FIELDS, exclude_defaults=True) if specs else {}
