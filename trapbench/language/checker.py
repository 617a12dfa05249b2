"""The language check of one reply."""

import re
from collections.abc import Sequence

from trapbench.core.records import Analysis, Finding
from trapbench.language import lexicon


class Checker:
    def __init__(self, lang: str = "cs", known_text: str = "") -> None:
        self.lang = lang
        self._known_text = known_text

    def load(self) -> None:
        """Loads the word lists now, so that the first check does not."""
        lexicon.word_table(self.lang)

    def check(self, text: str, earlier: Sequence[str] = ()) -> Analysis:
        findings = tuple(
            Finding(kind="mixed_script", start=found.start(), end=found.end(), note="This is Cyrillic.")
            for found in re.finditer("[\u0400-\u04ff]+", text)
        )
        return Analysis(words=len(re.findall(r"[^\W\d_]+", text)), findings=findings)
