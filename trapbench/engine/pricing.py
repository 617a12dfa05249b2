"""What calls cost."""

from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Facts, Price, Usage

FREE = Price(input=0, output=0)


def price_of(spec: ModelSpec, facts: Facts | None) -> Price | None:
    if spec.price:
        return Price(**spec.price.model_dump())
    if spec.is_local or not spec.is_called:
        return FREE
    return facts.price if facts else None


def cost_of(usage: Usage, price: Price | None) -> float | None:
    """The service's own figure where it gives one."""
    if usage.cost is not None or price is None:
        return usage.cost
    if price == FREE:
        return 0
    if usage.prompt_tokens is None or usage.output_tokens is None:
        return None
    cached = min(usage.cached_tokens or 0, usage.prompt_tokens)
    cached_rate = price.input if price.cached_input is None else price.cached_input
    total = (
        (usage.prompt_tokens - cached) * price.input
        + cached * cached_rate
        + usage.output_tokens * price.output
    )
    return total / 1_000_000
