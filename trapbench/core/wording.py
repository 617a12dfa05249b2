"""Words and numbers in the reader's language. English is the source, and `cs.po` translates it."""

from collections.abc import Iterable
from functools import cache, lru_cache
from gettext import NullTranslations
from importlib.resources import files
from io import BytesIO
from math import copysign

from babel.numbers import format_decimal

from trapbench.core.interval import Interval
from trapbench.core.phrase import Phrase

NOTHING = "–"
LONGEST_LIST = 12
_TERMS = {"non_word": "non-word", "same_opening": "repeated opening"}


@cache
def _translations(locale: str) -> NullTranslations:
    if locale == "en":
        return NullTranslations()
    from babel.messages import mofile, pofile
    from babel.support import Translations

    compiled = BytesIO()
    with files(__package__).joinpath(f"{locale}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    return Translations(BytesIO(compiled.getvalue()))


@lru_cache(maxsize=4096)
def _decimal(value: float, digits: int, pattern: str, locale: str) -> str:
    # Rounded here, so that every format shows the same digits. Adding zero drops the sign of -0.0.
    return format_decimal(round(value, digits) + 0, pattern, locale=locale)


def _with_sign(number: str) -> str:
    if number.startswith("-"):
        return number.replace("-", "−")
    return f"+{number}" if number.strip("0.,") else number


class Words:
    def __init__(self, locale: str = "en") -> None:
        self.locale = locale
        self._translations = _translations(locale)

    def __call__(self, english: str, **values: object) -> str:
        return self._translations.gettext(english).format(**values)

    def counted(self, one: str, several: str, count: float, **values: object) -> str:
        """In the form that goes with the number, which stands for {count}. Czech has three."""
        pattern = self._translations.ngettext(one, several, round(count))
        return pattern.format(count=self.number(count, 0), **values)

    def stored(self, phrase: Phrase | None, text: str) -> str:
        """A stored phrase, or the text of a record that has none."""
        return phrase.worded(self._translations.gettext) if phrase else text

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
        if rest <= 0:
            return shown
        return self.counted("{names} and {count} more", "{names} and {count} more", rest, names=shown)

    def term(self, name: str) -> str:
        """A flag, a kind of finding or an author, as a reader knows it."""
        return self._translations.pgettext("term", _TERMS.get(name, name.replace("_", " ")))


ENGLISH = Words()
"""For what is not translated: messages, and the app."""
