"""Words and numbers in the reader's language."""

from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from math import copysign

from babel.numbers import format_decimal

from trapbench.core.catalogs import scene_text, translations
from trapbench.core.interval import Interval
from trapbench.core.phrase import Phrase
from trapbench.core.preferences import app_locale

NOTHING = "–"
LONGEST_LIST, SHORT_LIST = 12, 4
"""A list in a finding or an article is a short one."""
_TERMS = {"non_word": "non-word", "same_opening": "repeated opening"}


@lru_cache(maxsize=4096)
def _decimal(value: float, digits: int, pattern: str, locale: str) -> str:
    # Rounded here, so that every format shows the same digits. Adding zero drops the sign of -0.0.
    return format_decimal(round(value, digits) + 0, pattern, locale=locale)


def _with_sign(number: str) -> str:
    if number.startswith("-"):
        return number.replace("-", "−")
    return f"+{number}" if number.strip("0.,") else number


class Words:
    def __init__(self, locale: str | None = "en", *, for_readers: bool = False) -> None:
        """With no locale, it follows the user's. Readers of an article have no run, and so get no advice."""
        self._locale, self.for_readers = locale, for_readers

    @property
    def locale(self) -> str:
        return self._locale or app_locale()

    def __call__(self, english: str, /, **values: object) -> str:
        return self.later(english).format(**values)

    def later(self, english: str) -> str:
        """What was `marked` where the language was not yet known."""
        return translations(self.locale).gettext(english) if english else ""

    def counted(self, one: str, several: str, count: float, /, **values: object) -> str:
        """In the form that goes with the number, which stands for {count}. Czech has three."""
        pattern = translations(self.locale).ngettext(one, several, round(count))
        return pattern.format(count=self.number(count, 0), **values)

    def advised(self, fact: str, advice: str) -> str:
        """A fact, and what the run's owner can do about it."""
        return fact if self.for_readers else f"{fact} {advice}"

    def text(self, written: str) -> str:
        """Of a scene or a key. Only the built-in ones are translated."""
        return scene_text(self.locale, written)

    def stored(self, phrase: Phrase | None, text: str = "") -> str:
        """A stored phrase, or the text of a record that has none."""
        return phrase.worded(lambda english: self.text(self.later(english))) if phrase else text

    def quoted(self, words: str) -> str:
        return self("“{words}”", words=words)

    def date(self, day: date) -> str:
        return self("{year}-{month:02}-{day:02}", year=day.year, month=day.month, day=day.day)

    def number(self, value: float | None, digits: int = 1) -> str:
        return (
            NOTHING
            if value is None
            else _decimal(value, digits, f"#,##0.{'0' * digits}".rstrip("."), self.locale)
        )

    def score(self, value: float | None) -> str:
        """With no more digits than it needs."""
        return NOTHING if value is None else _decimal(value, 2, "0.##", self.locale)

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
        whole = round(100 * share)
        is_nearly = 0 < share < 1 and whole in (0, 100)
        return self("{share}%", share=(">99" if whole else "<1") if is_nearly else whole)

    def money(self, amount: float | None) -> str:
        if amount is None:
            return self("unknown")
        small = 0 < amount < 0.1
        return self("${sum}", sum=self.number(max(amount, 0.0001), 4) if small else self.number(amount, 2))

    def signed_money(self, amount: float | None) -> str:
        if amount is None:
            return NOTHING
        return ("+" if amount > 0 else "−" if amount else "") + self.money(abs(amount))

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

    def listed(self, items: Iterable[str], *, short: bool = False) -> str:
        names, most = list(dict.fromkeys(items)), SHORT_LIST if short or self.for_readers else LONGEST_LIST
        if len(names) <= most:
            return ", ".join(names)
        shown, rest = ", ".join(names[: most - 1]), len(names) - most + 1
        return self.counted("{names} and {count} more", "{names} and {count} more", rest, names=shown)

    def term(self, name: str) -> str:
        """A flag, a kind of finding or an author, as a reader knows it."""
        return translations(self.locale).pgettext("term", _TERMS.get(name, name.replace("_", " ")))


ENGLISH = Words()
"""For what is not translated: the commands' own messages."""
say = Words(None)
"""In the user's language: for the app, and for what the engine tells while it plays."""
