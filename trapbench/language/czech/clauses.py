"""Sentences as clauses of words with their readings."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from trapbench.core.phrase import Phrase, phrase
from trapbench.language.czech.readings import PLURAL, UNKNOWN, Morphology, Readings
from trapbench.language.lexicon import word_set
from trapbench.language.words import Mark, Sentence, Word, quoted

CONJUNCTIONS = word_set(
    "a i ani nebo anebo či ale avšak jenže nýbrž neboť protože že když pokud jestli jestliže zda aby abych "
    "abys abychom abyste kdyby kdybych kdybys kdybychom kdybyste než nežli jako jakožto jak ať aniž zatímco "
    "takže ač ačkoli ačkoliv přestože dokud coby čili neboli"
)
SPACES = (" ", "\u00a0")
_COLLOQUIAL = re.compile(
    r"\w{2,}ej(?:ch|m|ma)?|vo[dntkbp]\w*|vo|\w*bej\w+|\w*bysme|ň[aá]k\w*|nev[ií]m|\w{3,}[aeá]ma|sme|ste|seš|dyž|\w+[aě]j"
)
_STRONGLY_FOREIGN = 1.0


@dataclass(slots=True)
class Token:
    word: Word
    text: str
    """In lower case."""
    can_be: Readings
    is_casual: bool
    """It is speech, or stands among colloquial forms, so it may have a colloquial ending."""


Clause = list[Token]


def fault(first: Token, last: Token, clause: Clause, what: Phrase, rule: str) -> Mark:
    within = (token for token in clause if first.word.start <= token.word.start <= last.word.start)
    words = quoted(" ".join(token.word.text for token in within))
    note = phrase("{words} {fault} (rule: {rule}).", words=words, fault=what, rule=Phrase(rule))
    return Mark(first.word.start, last.word.end, "grammar", note)


@lru_cache(maxsize=4096)
def _with_colloquial(text: str, morphology: Morphology) -> Readings:
    """Spoken Czech has -ý for -é, and for -í and -á in the plural, and -ým for -ém."""
    own = morphology.of(text)
    standard = [text[:-1] + ending for ending in "éí"] if text.endswith("ý") else [text[:-2] + "ém"]
    others = [morphology.of(form) for form in standard]
    plural = morphology.of(text[:-1] + "á").modifier & PLURAL if text.endswith("ý") else 0
    return replace(own, modifier=own.modifier | others[0].modifier | others[-1].modifier | plural)


def _token(word: Word, morphology: Morphology, is_casual: bool) -> Token:
    text, entry = word.text, word.entry
    is_plain = (
        entry.is_lexical and entry.lean < _STRONGLY_FOREIGN and (len(text) == 1 or not text[1:].isupper())
    )
    can_be = morphology.of(text) if is_plain else UNKNOWN
    if is_casual and can_be.modifier and text.endswith(("ý", "ým")):
        can_be = _with_colloquial(entry.folded, morphology)
    return Token(word, entry.folded, can_be, is_casual)


def _is_colloquial(word: Word, morphology: Morphology) -> bool:
    return not morphology.of(word.text).classes and bool(_COLLOQUIAL.fullmatch(word.text.lower()))


def clauses_of(sentences: list[Sentence], spoken: bytearray, morphology: Morphology) -> list[list[Clause]]:
    """For each sentence. A clause ends at any mark, and before a conjunction."""
    is_casual = any(_is_colloquial(word, morphology) for sentence in sentences for word in sentence)
    split = []
    for sentence in sentences:
        clauses: list[Clause] = []
        for word in sentence:
            token = _token(word, morphology, is_casual or bool(spoken[word.start]))
            if word.gap in ("-", "/", "'") and clauses:  # halves of a compound
                token.can_be = clauses[-1][-1].can_be = UNKNOWN
            elif not clauses or word.gap not in SPACES or token.text in CONJUNCTIONS:
                clauses.append([])
            clauses[-1].append(token)
        split.append(clauses)
    return split
