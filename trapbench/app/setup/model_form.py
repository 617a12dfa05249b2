"""The settings of one model in a plan."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

from trapbench.app.setup.key_fields import key_fields, take_key
from trapbench.app.setup.sampler_fields import chosen_request, sampler_fields
from trapbench.app.widgets.form import Choice, Entry, Field, FormDialog, Switch, Switches
from trapbench.core.errors import InputError
from trapbench.core.model_spec import (
    ENGINE_FIELDS,
    LEVELS,
    LOCAL_PROVIDERS,
    EngineName,
    ModelSpec,
    provider_of,
)
from trapbench.core.phrase import marked
from trapbench.core.plan import JudgeSpec
from trapbench.core.wording import say
from trapbench.files.validation import validate
from trapbench.models.remote.endpoint import consent_to

Spec = TypeVar("Spec", bound=ModelSpec)
TEXT_FIELDS = ("model", "name", "tier", "base_url", "api_key_env", "max_tokens", *ENGINE_FIELDS)
JUDGE_SWITCHES = {
    "proofread": marked("Also mark language errors (slow)"),
    "read_all": marked("Also read what an exact fact has settled"),
    "trust": marked("Believe it with no exam"),
}


def _fields(shape: type[ModelSpec], table: dict[str, Any]) -> list[Field]:
    def entry(name: str, label: str, hint: str = "") -> Entry:
        return Entry(name, label, "" if table.get(name) is None else str(table[name]), hint)

    levels = table.get("reasoning", ())
    fields: list[Field] = [Entry("model", say("Model"), table["model"], keeps=True)]
    if shape is ModelSpec:
        fields += [
            entry("name", say("Name"), say("optional")),
            entry("tier", say("Tier"), say("optional: local, mid, frontier…")),
        ]
        fields.append(Switches(say("Reasoning"), [Switch(level, level, level in levels) for level in LEVELS]))
    else:
        options = [(say("the model's default"), ""), *((level, level) for level in LEVELS)]
        fields.append(
            Choice("level", say("Reasoning"), sorted(options, key=lambda option: option[1] not in levels))
        )
    if provider_of(table["model"]) in LOCAL_PROVIDERS:
        engines = [(say("the faster one here"), ""), *((name, name) for name in get_args(EngineName))]
        fields += [
            Choice(
                "engine", say("Engine"), sorted(engines, key=lambda each: each[1] != table.get("engine", ""))
            ),
            entry("gpu_layers", say("GPU layers"), say("optional: a number, or all")),
            entry("cpu_experts", say("CPU experts"), say("optional: in how many layers, or all")),
            entry("cache_type", say("Cache type"), say("optional: q8_0 halves the cache")),
        ]
    else:
        fields.append(
            entry("base_url", say("Address"), say("for a server, such as http://127.0.0.1:8000/v1"))
        )
        fields.append(
            entry("api_key_env", say("Key's variable"), say("only if it is not the service's usual one"))
        )
        price = table.get("price")
        written = f"{price['input']:g} / {price['output']:g}" if price else ""
        fields.append(
            Entry(
                "price", say("Price"), written, say("dollars for a million tokens in / out, such as 3 / 15")
            )
        )
        fields += key_fields(table)
    if shape is ModelSpec:
        fields += sampler_fields(table)
    fields.append(entry("max_tokens", say("Reply cap"), say("tokens; optional")))
    if shape is JudgeSpec:
        fields += [
            Switch(name, say.later(label), bool(table.get(name))) for name, label in JUDGE_SWITCHES.items()
        ]
    return fields


def _price(written: str, before: dict[str, Any]) -> dict[str, Any] | None:
    parts = written.replace("$", "").split("/")
    if written and len(parts) != 2:
        raise InputError(say("Write the price as input / output, such as 3 / 15."))
    return {**before, "input": parts[0], "output": parts[1]} if written else None


def model_form(
    title: str, shape: type[Spec], table: dict[str, Any], keep: Callable[[Spec], None]
) -> FormDialog:
    """Fields of `table` that the form does not show stay as they are."""

    def accept(answers: FormDialog) -> None:
        filled = table | {name: answers.text(name) for name in TEXT_FIELDS}
        filled["reasoning"] = [
            level for level in LEVELS if answers.is_on(level) or answers.text("level") == level
        ]
        filled["price"] = _price(answers.text("price"), table.get("price") or {})
        if shape is ModelSpec:
            filled |= {
                "temperature": answers.text("temperature"),
                "request": chosen_request(answers, table, filled),
            }
        if shape is JudgeSpec:
            filled |= {name: answers.is_on(name) and (table.get(name) or True) for name in JUDGE_SWITCHES}
        spec = validate(
            shape, {name: value for name, value in filled.items() if value not in ("", None)}, say("Not yet")
        )
        take_key(answers, filled)
        # The form shows the address and the key's variable, but no headers.
        consent_to([spec.model_copy(update={"headers": {}})])
        keep(spec)

    text = (
        say("Each ticked level is a row of its own; with none, the model keeps its default.")
        if shape is ModelSpec
        else ""
    )
    # What is typed next must not spoil a model that has just been picked.
    first = "name" if shape is ModelSpec and not table["model"].endswith(":") else ""
    return FormDialog(title, text, _fields(shape, table), say("Keep"), accept, first=first)
