"""What calls cost, and the budget that they must keep."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from trapbench.core.errors import BudgetError, ModelUnavailableError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Charge, Facts, Price, Usage
from trapbench.core.wording import ENGLISH, say
from trapbench.engine.bus import Channel
from trapbench.models.protocol import Tab

CACHE_WRITE_FACTOR = 1.25
FEWEST_TOKENS = 8
"""A lower cap is not worth a call."""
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
    written = min(usage.cache_write_tokens or 0, usage.prompt_tokens - cached)
    total = (
        (usage.prompt_tokens - cached + written * (CACHE_WRITE_FACTOR - 1)) * price.input
        + cached * cached_rate
        + usage.output_tokens * price.output
    )
    return total / 1_000_000


def lacks_price(spec: ModelSpec, facts: Facts | None) -> bool:
    """It may cost money, and nothing says how much. A server at home that wants no key is free."""
    if price_of(spec, facts):
        return False
    from trapbench.models.remote.endpoint import Address, secrets_of
    from trapbench.models.remote.services import SERVICES

    address = Address.of(spec)
    wants_key = spec.provider == "server" and bool(secrets_of(spec))
    return SERVICES[spec.provider].hosted or wants_key or not address.is_private


NO_PRICE = (
    "its price is not known, so the budget could not hold; give it one, in US dollars for a million tokens: "
    "price = { input = 3, output = 15 }, or 0 for both if it is free"
)


class Meter:
    """One model's share in the budget. An attempt starts only when the most that it can cost is set aside."""

    def __init__(self, channel: Channel, spec: ModelSpec) -> None:
        self.facts: Facts | None = None
        self._channel, self._spec = channel, spec
        self._dearest: float | None = None
        """Of its attempts so far. A service may charge more than its price and our count of tokens say."""
        self._longest = 0
        self._running = 0

    @property
    def price(self) -> Price | None:
        return price_of(self._spec, self.facts)

    @property
    def _is_unpriced(self) -> bool:
        return self.price is None and self._dearest is None

    @property
    def _likely(self) -> float:
        """Until it has shown its own charges, the run's dearest call stands in for them."""
        return self._channel.dearest_call if self._dearest is None else self._dearest

    @asynccontextmanager
    async def __call__(self, tab: Tab) -> AsyncIterator[None]:
        purse, claim = self._channel.purse, object()
        if self._channel.budget is not None and self.price != FREE:
            purse.held[claim] = await self._set_aside(tab, self._channel.budget)
            if self._is_unpriced:
                purse.unpriced = claim
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1
            purse.release(claim)
            if tab.usage:
                self._settle(tab, tab.usage)

    async def _set_aside(self, tab: Tab, budget: float) -> float:
        if lacks_price(self._spec, self.facts):
            raise ModelUnavailableError(NO_PRICE)
        if self.price is None:
            self._channel.warn(
                say(
                    "{model}: a server at home with no price is taken to be free, unless it names a cost",
                    model=self._spec.display_name,
                )
            )
        purse = self._channel.purse
        while True:
            left = budget - self._channel.spent - sum(purse.held.values())
            # Its first call goes alone, to show what the service really charges.
            is_its_turn = self._dearest is not None or not (
                self._running or (self._is_unpriced and purse.unpriced)
            )
            if is_its_turn and (not self._most(tab) or self._most(tab) <= left):
                return self._most(tab)
            if not purse.held:
                return self._spend_the_rest(tab, budget, left)
            await purse.released.wait()

    def _most(self, tab: Tab) -> float:
        worst = Usage(
            prompt_tokens=tab.prompt_tokens, cache_write_tokens=tab.prompt_tokens, output_tokens=tab.cap
        )
        return max(cost_of(worst, self.price) or 0, self._likely)

    def _spend_the_rest(self, tab: Tab, budget: float, left: float) -> float:
        """Few replies come near their cap, so the call may go with the cap that the rest would buy."""
        most, price = self._most(tab), self.price
        if tab.can_be_lowered and price and price.output and self._likely <= left:
            tab.cap -= math.ceil((most - left) / price.output * 1_000_000)
            if tab.cap >= max(FEWEST_TOKENS, self._longest):
                return left
        raise BudgetError(
            f"the budget of {ENGLISH.money(budget)} is spent, as far as it can be: "
            f"the next call could cost {ENGLISH.money(most)}"
        )

    def _settle(self, tab: Tab, usage: Usage) -> None:
        """A kept reply with its usage accounts for itself. All else is charged, by estimate if need be."""
        cost = cost_of(usage, self.price)
        if cost is None or not tab.is_kept:
            counts = {
                "prompt_tokens": usage.prompt_tokens or tab.prompt_tokens,
                "output_tokens": max(usage.output_tokens or 0, tab.output_tokens),
            }
            if cost := cost_of(usage.model_copy(update=counts), self.price):
                self._channel.record(Charge(name=self._spec.display_name, cost=cost))
        self._dearest = max(self._dearest or 0, cost or 0)
        self._longest = max(self._longest, usage.output_tokens or tab.output_tokens)
