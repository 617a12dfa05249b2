"""The report's words and numbers in one language. English is the source, and `cs.toml` translates it."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from math import copysign
from typing import TypedDict

from trapbench.core.interval import Interval

NOTHING = "–"
LONGEST_LIST = 12


class Catalogue(TypedDict):
    phrases: dict[str, str]
    terms: dict[str, str]


@cache
def catalogue(locale: str) -> Catalogue:
    if locale == "en":
        return Catalogue(phrases={}, terms={"non_word": "non-word"})
    table = tomllib.loads(files(__package__).joinpath(f"{locale}.toml").read_text(encoding="utf-8"))
    return Catalogue(phrases=table["phrases"], terms=table["terms"])


def _with_sign(number: str) -> str:
    if number.startswith("-"):
        return number.replace("-", "−")
    return f"+{number}" if number.strip("0.,") else number


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.2f}" if amount == 0 or amount >= 0.1 else f"${max(amount, 0.0001):.4f}"


class Words:
    def __init__(self, locale: str = "en") -> None:
        self.locale = locale

    def __call__(self, english: str, **values: object) -> str:
        return catalogue(self.locale)["phrases"].get(english, english).format(**values)

    def _localised(self, number: str) -> str:
        return number.replace(",", "\xa0").replace(".", ",") if self.locale == "cs" else number

    def number(self, value: float | None, digits: int = 1) -> str:
        return NOTHING if value is None else self._localised(f"{value:z,.{digits}f}")

    def score(self, value: float | None) -> str:
        """With no more digits than it needs."""
        return NOTHING if value is None else self._localised(f"{round(value, 2):zg}")

    def bound(self, value: float) -> str:
        """An end of a difference's interval. Its sign decides the claim, so it never rounds to zero."""
        if value and not round(value, 1):
            return self.number(copysign(max(abs(value), 0.01), value), 2)
        return self.number(value)

    def signed(self, value: float, digits: int = 1) -> str:
        return _with_sign(self.number(value, digits))

    def percent(self, share: float | None) -> str:
        """Only all and none read as 100% and 0%."""
        if share is None:
            return NOTHING
        sign = "\xa0%" if self.locale == "cs" else "%"
        whole = round(100 * share)
        if 0 < share < 1 and whole in (0, 100):
            return f"{'>99' if whole else '<1'}{sign}"
        return f"{whole}{sign}"

    def money(self, amount: float | None) -> str:
        return self("unknown") if amount is None else self("${sum}", sum=self._localised(dollars(amount)[1:]))

    def span(self, interval: Interval) -> str:
        return f"{self.number(interval.low)}–{self.number(interval.high)}"

    def rate(self, interval: Interval | None) -> str:
        if interval is None:
            return NOTHING
        return f"{self.percent(interval.value)} ({100 * interval.low:.0f}–{100 * interval.high:.0f})"

    def gap(self, interval: Interval | None) -> str:
        if interval is None:
            return NOTHING
        low, high = (_with_sign(self.bound(end)) for end in (interval.low, interval.high))
        return self("{value} ({low} to {high})", value=self.signed(interval.value), low=low, high=high)

    def listed(self, items: Iterable[str]) -> str:
        names = list(dict.fromkeys(items))
        shown = ", ".join(names[:LONGEST_LIST])
        rest = len(names) - LONGEST_LIST
        return self("{names} and {count} more", names=shown, count=rest) if rest > 0 else shown

    def term(self, name: str) -> str:
        """A flag, a kind of finding or an author, as a reader knows it."""
        return catalogue(self.locale)["terms"].get(name, name.replace("_", " "))
