"""What is asked before any call: whether a run may have a secret, and the prices that a budget needs."""

import asyncio
import sys
from collections.abc import Sequence

import click

from trapbench.core.errors import InputError
from trapbench.core.model_spec import ModelSpec, WrittenPrice
from trapbench.core.setup import Setup
from trapbench.core.text import printable
from trapbench.engine.budget import NO_PRICE
from trapbench.files.validation import validate
from trapbench.models.remote.consent import give_consent
from trapbench.models.remote.endpoint import unconsented
from trapbench.runs.doctor import without_price


def _can_ask() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def ask_consent(specs: Sequence[ModelSpec]) -> None:
    """Raises InputError unless each secret may go where these entries send it."""
    sendings = unconsented(specs)
    if sendings and not _can_ask():
        raise InputError("\n".join(sending.refusal for sending in sendings))
    for sending in sendings:
        if not click.confirm(printable(f"{sending.question.worded()} Send it?"), default=False, err=True):
            raise InputError(
                "Nothing was sent. To go on with addresses of your own: trapbench resume RUN --plan FILE"
            )
        give_consent([sending])


def with_prices(setup: Setup, specs: Sequence[ModelSpec]) -> Setup:
    """Under a budget, each of these that may cost money needs a price. Raises InputError if none is given."""
    unpriced = asyncio.run(without_price(specs)) if setup.plan.budget is not None else []
    if unpriced and not _can_ask():
        raise InputError("\n".join(f"{spec.display_name}: {NO_PRICE}" for spec in unpriced))
    for spec in unpriced:
        name = printable(spec.display_name)
        answers = {
            part: click.prompt(
                f"The budget needs a price. {name}: US dollars for a million {part} tokens", err=True
            )
            for part in ("input", "output")
        }
        priced = spec.model_copy(update={"price": validate(WrittenPrice, answers, "the price")})
        setup = Setup(setup.plan.replacing(spec, priced), setup.scenes)
    return setup
