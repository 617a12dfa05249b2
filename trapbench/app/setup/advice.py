"""What the set-up screen says of a plan before it starts."""

import re
from collections.abc import Iterator, Mapping
from copy import copy
from itertools import product

from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Facts
from trapbench.core.setup import Setup
from trapbench.core.text import base_letters
from trapbench.core.wording import say
from trapbench.engine.forecast import estimate, padding_lines
from trapbench.engine.progress import clock
from trapbench.engine.unscorable import unscorable_sentence
from trapbench.scoring.judge.families import is_same_family, is_same_model
from trapbench.scoring.jury import FEWEST_TO_RECUSE
from trapbench.store.run import Run

SMALL_BILLIONS = 9
SMALL_TIERS = ("bottom", "tiny", "small", "local", "maly", "male", "mistni", "lokalni", "domaci")
FEW_SAMPLES = 3


def forecast(setup: Setup, facts: Mapping[str, Facts], run: Run | None) -> str:
    """With a run, only the work that the setup would add to it."""
    if run:
        run = copy(run)
        run.revise(setup, run.revision)
    work = estimate(setup, facts, run)
    whole = (
        work.work_line
        + " "
        + say("Cost: {cost}. Time: very roughly {time}.", cost=work.cost_text, time=clock(work.seconds))
    )
    return "\n".join([whole, *padding_lines(setup, facts)])


def _is_small(spec: ModelSpec) -> bool:
    """By its tier, the size in its name, or else by running at home."""
    if base_letters(spec.tier or "") in SMALL_TIERS:
        return True
    if size := re.search(
        r"(?<![\d.])(\d+(?:\.\d+)?)([bm])(?![a-z])", spec.display_name.lower() + " " + spec.target.lower()
    ):
        return size[2] == "m" or float(size[1]) <= SMALL_BILLIONS
    return spec.is_local or spec.provider in ("ollama", "lmstudio")


def advice(setup: Setup) -> Iterator[str]:
    plan = setup.plan
    if not any(map(_is_small, plan.models)):
        yield say("The gradient has no small model. Add one, to see whether the traps bite at all.")
    if any(each.samples < FEW_SAMPLES for each in setup.configurations() if each.spec.is_called):
        yield say("With fewer than three samples, little can be claimed. Five can tell tiers apart.")
    models = [spec.model for spec in plan.models]
    # On a larger panel, none votes on its own family.
    pairs = (
        list(product((spec.model for spec in plan.panel), models))
        if len(plan.panel) < FEWEST_TO_RECUSE
        else []
    )
    if len(plan.panel) == 2:
        yield say("Two judges cannot outvote each other, so a split counts halfway. A third would settle it.")
    if not plan.panel:
        if sentence := unscorable_sentence(setup):
            yield sentence + " " + say("Press u to choose one.")
    elif any(is_same_model(*pair) for pair in pairs):
        yield say("The judge is also a contestant, and would judge itself. Choose another if you can.")
    elif any(is_same_family(*pair) for pair in pairs):
        yield say("The judge is of the same family as a contestant, and may favour it.")
