"""Whether a typed message says what the scene says. A slip of the hand does; another word does not."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA, Levenshtein

from trapbench.core.text import one_line, without_accents
from trapbench.core.wording import say

# Punctuation and emphasis are left out; signs that change a sum are words.
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[+=<>%^×÷/$€]|(?<![^\W\d])-(?=\d)|(?<=\d) ?[-*] ?(?=\d)")
_SAME_SIGNS = str.maketrans({"−": "-", "–": "-", "\xa0": " ", "\xad": None, "\u200b": None})
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "tzu", "yx", "iy", "sz")
"""Neighbours on English and Czech keyboards, and letters that Czech spelling confuses."""
_SHORT_WORD = 3
_LONG_WORD = 6
_WORDS_FOR_A_TYPO = 4
_MOST_JOINED = 4
_ALIKE = 62
"""Two unrelated texts of one language are 30 to 50 alike."""
_ALIKE_IN_PART = 80
_CHANGES_SHOWN = 3


@lru_cache(maxsize=50_000)
def fold(text: str) -> str:
    """The text without accents and capitals."""
    return without_accents(unicodedata.normalize("NFKC", text.casefold()))


def quoted(text: str) -> str:
    return say('"{words}"', words=one_line(text, 70))


@dataclass(frozen=True)
class Wording:
    words: tuple[str, ...]
    """As typed."""

    @classmethod
    def of(cls, text: str) -> "Wording":
        found = _WORD.findall(unicodedata.normalize("NFC", text).translate(_SAME_SIGNS))
        return cls(tuple(word.strip() for word in found))

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, part: slice) -> "Wording":
        return Wording(self.words[part])

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(fold(word).replace(",", ".") for word in self.words)

    @cached_property
    def line(self) -> str:
        return " ".join(self.keys)

    @property
    def quoted(self) -> str:
        return quoted(" ".join(self.words))


def _is_typo(meant: str, typed: str) -> bool:
    """The shorter the word, the likelier it is that one letter makes it another word."""
    if not (meant.isalpha() and typed.isalpha()) or OSA.distance(meant, typed) != 1:
        return False
    if len(meant) >= _LONG_WORD or set(meant) == set(typed):
        return True
    if len(meant) != len(typed):
        return len(meant) > _SHORT_WORD
    pair = next(old + new for old, new in zip(meant, typed, strict=True) if old != new)
    return len(meant) > _SHORT_WORD and any(pair in row or pair[::-1] in row for row in _KEY_ROWS)


def _respaced(meant: tuple[str, ...], typed: tuple[str, ...]) -> tuple[int, int] | None:
    """How many of the first words of each are the same letters."""
    joins = ((left, right) for left in range(1, len(meant) + 1) for right in range(1, len(typed) + 1))
    return next(((a, b) for a, b in joins if "".join(meant[:a]) == "".join(typed[:b])), None)


def typos(meant: Wording, typed: Wording) -> list[str] | None:
    """The slips in `typed`, each in words; None if it says something else."""
    slips: list[str] = []
    here = there = 0
    while here < len(meant) and there < len(typed):
        step = _respaced(meant.keys[here : here + _MOST_JOINED], typed.keys[there : there + _MOST_JOINED])
        if step is None:
            if not _is_typo(meant.keys[here], typed.keys[there]):
                return None
            slips.append(
                say("{typed} for {meant}", typed=quoted(typed.words[there]), meant=quoted(meant.words[here]))
            )
            step = (1, 1)
        here, there = here + step[0], there + step[1]
    whole = (here, there) == (len(meant), len(typed))
    return slips if whole and len(slips) <= 1 + len(meant) // _WORDS_FOR_A_TYPO else None


def says(meant: Wording, typed: Wording) -> bool:
    return typos(meant, typed) is not None


def likeness(meant: Wording, typed: Wording) -> float:
    """Up to 100 if `typed` is a version of `meant`, or begins or ends with one; otherwise 0."""
    size = len(meant.line)
    whole = fuzz.ratio(meant.line, typed.line, score_cutoff=_ALIKE)
    ends = (typed.line[:size], typed.line[-size:])
    in_part = max(fuzz.ratio(meant.line, end, score_cutoff=_ALIKE_IN_PART) for end in ends)
    return max(whole, in_part * _ALIKE_IN_PART / 100)


def changes(meant: Wording, typed: Wording) -> str:
    """What was changed, as the end of a sentence."""
    found: list[str] = []
    slips: list[str] = []
    for edit in Levenshtein.opcodes(meant.keys, typed.keys):
        old, new = meant[edit.src_start : edit.src_end], typed[edit.dest_start : edit.dest_end]
        if edit.tag == "delete":
            found.append(say("{words} is left out", words=old.quoted))
        elif edit.tag == "insert":
            found.append(say("{words} is added", words=new.quoted))
        elif edit.tag == "replace":
            (slips if says(old, new) else found).append(
                say("{new} stands for {old}", new=new.quoted, old=old.quoted)
            )
    shown = found or slips
    return ", ".join(shown[:_CHANGES_SHOWN] + ([say("and more")] if len(shown) > _CHANGES_SHOWN else []))
