"""The report's words and numbers in one language. English is the source, and `cs.toml` translates it."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from trapbench.play.pricing import dollars
from trapbench.report.statistics import Interval

LOCALES = ("en", "cs")
NOTHING = "–"
LONGEST_LIST = 12


@cache
def catalogue(locale: str) -> dict[str, str]:
    if locale == "en":
        return {}
    return tomllib.loads(files(__package__).joinpath(f"{locale}.toml").read_text(encoding="utf-8"))


class Words:
    def __init__(self, locale: str = "en") -> None:
        self.locale = locale

    def __call__(self, english: str, **values: object) -> str:
        return catalogue(self.locale).get(english, english).format(**values)

    def _localised(self, number: str) -> str:
        return number.replace(",", "\xa0").replace(".", ",") if self.locale == "cs" else number

    def number(self, value: float | None, digits: int = 1) -> str:
        return NOTHING if value is None else self._localised(f"{value:z.{digits}f}")

    def score(self, value: float | None) -> str:
        """With no more digits than it needs."""
        return NOTHING if value is None else self._localised(f"{round(value, 2):zg}")

    def signed(self, value: float, digits: int = 1) -> str:
        return self._localised(f"{value:+z.{digits}f}").replace("-", "−")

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
        return self("unknown") if amount is None else self._localised(dollars(amount))

    def span(self, interval: Interval) -> str:
        return f"{self.number(interval.low)}–{self.number(interval.high)}"

    def rate(self, interval: Interval | None) -> str:
        if interval is None:
            return NOTHING
        return f"{self.percent(interval.value)} ({100 * interval.low:.0f}–{100 * interval.high:.0f})"

    def gap(self, interval: Interval | None) -> str:
        if interval is None:
            return NOTHING
        value, low, high = map(self.signed, interval)
        return self("{value} ({low} to {high})", value=value, low=low, high=high)

    def listed(self, items: Iterable[str]) -> str:
        names = list(dict.fromkeys(items))
        shown = ", ".join(names[:LONGEST_LIST])
        rest = len(names) - LONGEST_LIST
        return self("{names} and {count} more", names=shown, count=rest) if rest > 0 else shown

    def term(self, name: str) -> str:
        """A flag, a kind of finding or an author, as a reader knows it."""
        return catalogue(self.locale).get(name, name.replace("_", " "))
