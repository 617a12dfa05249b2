"""The samplers in a model's form."""

from contextlib import suppress
from typing import Any

from trapbench.app.widgets.form import Entries, Entry, Field, FormDialog
from trapbench.core.errors import InputError
from trapbench.core.model_spec import provider_of
from trapbench.core.phrase import marked
from trapbench.core.wording import say
from trapbench.models.samplers import RANGES, SAMPLERS, samplers_in, with_samplers

PENALTIES = {
    "repeat_penalty": marked("repeat"),
    "repetition_penalty": marked("repeat"),
    "presence_penalty": marked("presence"),
    "frequency_penalty": marked("frequency"),
}


def sampler_fields(table: dict[str, Any]) -> list[Field]:
    given = {
        "temperature": table.get("temperature"),
        **samplers_in(provider_of(table["model"]), table.get("request", {})),
    }

    def entry(name: str, label: str) -> Entry:
        return Entry(name, label, "" if given.get(name) is None else str(given[name]), "–")

    taken = SAMPLERS.get(provider_of(table["model"]), ())
    cuts = [entry(name, name) for name in taken if name not in PENALTIES]
    penalties = [entry(name, say.later(PENALTIES[name])) for name in taken if name in PENALTIES]
    fields: list[Field] = [Entries(say("Sampling"), [entry("temperature", say("temperature")), *cuts])]
    return [*fields, Entries(say("Penalties"), penalties)] if penalties else fields


def _sampler(name: str, written: str) -> float | None:
    low, high = RANGES[name]
    with suppress(ValueError):
        value = int(written) if name == "top_k" else float(written.replace(",", "."))
        if low <= value <= high:
            return value
    if written:
        raise InputError(say("Write {name} as a number from {low} to {high}.", name=name, low=low, high=high))
    return None


def chosen_request(answers: FormDialog, before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """Only what was changed is checked. Another provider may keep them elsewhere, or not take them."""
    request, shown = before.get("request", {}), SAMPLERS.get(provider_of(before["model"]), ())
    old = samplers_in(provider_of(before["model"]), request)
    chosen = {
        name: old[name] if answers.text(name) == str(old.get(name)) else _sampler(name, answers.text(name))
        for name in shown
    }
    for name in chosen.keys() - SAMPLERS.get(provider_of(after["model"]), shown):
        if chosen[name] is not None:
            raise InputError(say("This provider takes no {name}; empty that field.", name=name))
    emptied = with_samplers(
        provider_of(before["model"]), request, dict.fromkeys(name for name in shown if name in old)
    )
    return with_samplers(
        provider_of(after["model"]),
        emptied,
        {name: value for name, value in chosen.items() if value is not None},
    )
