"""A sentence kept as its pattern and its values, so that it can be stored now and translated later."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    """In English, with a {name} for each value."""
    values: dict[str, "str | Phrase | tuple[Phrase, ...]"] = field(default_factory=dict)

    def worded(self, translate: Callable[[str], str] = str) -> str:
        """Not with `str.format`, since the pattern may come from somebody else's run."""

        def value(found: re.Match[str]) -> str:
            given = self.values.get(found[1], found[0])
            if isinstance(given, str):
                return given
            parts = given if isinstance(given, tuple) else [given]
            return "; ".join(part.worded(translate) for part in parts)

        return PLACEHOLDER.sub(value, translate(self.text))


def phrase(text: str, /, **values: str | Phrase | tuple[Phrase, ...]) -> Phrase:
    """`text` must be a literal, and have its entry in `cs/report.po`."""
    return Phrase(text, values)


def marked(english: str) -> str:
    """A sentence for `Words.later`. It must be a literal, and have its entry in a catalog."""
    return english


def quotation(words: str) -> Phrase:
    """In the quotation marks of the reader's language."""
    return phrase('"{words}"', words=words)


def joined(parts: Iterable[Phrase]) -> Phrase:
    """With semicolons between them."""
    every = tuple(parts)
    return every[0] if len(every) == 1 else Phrase("{parts}", {"parts": every})
