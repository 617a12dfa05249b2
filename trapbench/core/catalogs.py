"""The translations. English is the source, and the files in `cs/` translate it."""

import re
from functools import cache
from gettext import NullTranslations
from importlib.resources import files
from io import BytesIO
from typing import TYPE_CHECKING

from trapbench.core.phrase import PLACEHOLDER

if TYPE_CHECKING:
    from babel.messages import Catalog


def _read(locale: str, name: str) -> "Catalog":
    from babel.messages import pofile

    with files(__package__).joinpath(locale, f"{name}.po").open("rb") as source:
        return pofile.read_po(source)


@cache
def translations(locale: str) -> NullTranslations:
    """Of the sentences that stand in the code."""
    if locale == "en":
        return NullTranslations()
    from babel.messages import mofile
    from babel.support import Translations

    whole = Translations()
    for name in ("report", "app"):
        mofile.write_mo(compiled := BytesIO(), _read(locale, name))
        whole = Translations(BytesIO(compiled.getvalue())).merge(whole)
    return whole


@cache
def _scene_texts(locale: str) -> tuple[dict[str, str], list[tuple[re.Pattern[str], str]]]:
    """Those that are fixed, and those with slots."""
    texts = {str(entry.id): str(entry.string) for entry in _read(locale, "scenes") if entry.id}
    slotted = []
    # The longest first, since a shorter one may open with the same words.
    for english, translated in sorted(texts.items(), key=lambda entry: -len(entry[0])):
        if len(parts := PLACEHOLDER.split(english)) > 1:
            # Atomic groups, so that no text makes the search slow.
            slots = (
                f"(?P<{name}>.+)" if not after else f"(?>(?P<{name}>.+?){re.escape(after)})"
                for name, after in zip(parts[1::2], parts[2::2], strict=True)
            )
            slotted.append((re.compile(re.escape(parts[0]) + "".join(slots), re.DOTALL), translated))
    return texts, slotted


def scene_text(locale: str, text: str) -> str:
    """By its words and not by its scene, since a run has its own copy of the key, perhaps an edited one."""
    if locale == "en":
        return text
    fixed, slotted = _scene_texts(locale)
    if text in fixed:
        return fixed[text]
    for pattern, translated in slotted:
        if found := pattern.fullmatch(text):
            return translated.format(**found.groupdict())
    return text
