"""Words that the dictionary lacks, and that are more likely wrong than rare."""

import re
from collections.abc import Iterator
from itertools import chain

from trapbench.core.phrase import phrase
from trapbench.language.czech.clauses import Clause, Token
from trapbench.language.czech.readings import Morphology
from trapbench.language.lexicon import frequency, word_set
from trapbench.language.spelling import non_word
from trapbench.language.vocabulary import Vocabulary
from trapbench.language.words import Mark, quoted

# Speech shortens í and ů, and draws out a last vowel, so those slips are left alone.
_OTHER_SPELLINGS = dict(
    zip("cdenrstzáéuay", ("č", "ď", "ěé", "ň", "ř", "š", "ť", "ž", "a", "eě", "ú", "á", "ý"), strict=True)
)
_PREFIXES = word_set(
    "ne nej po za roz vy od při na pře pro do ob se vz s z u o anti proti sebe dvou polo před pra nad pod "
    "popo pseudo"
)
_ADJECTIVE, _NOUN = (
    "(?:[ýáéíě]|ou|[éí]ho|[éí]mu|[éýí]m|[ýí]ch|[ýí]mi)",
    "(?:[aeiouyů]|ou|em|ům|[áí]ch|ám|ami)?",
)
_DERIVATIONS = [
    (re.compile(f"(.{{3,}}?)(?:{suffix})"), endings.replace("-", "").split(" "))
    for suffix, endings in {
        f"(?:av|ac|ic|ateln|iteln|iv){_ADJECTIVE}": "at it ět",
        f"(?:ač|ačk|ič|ičk|atel|itel){_NOUN}": "at it",
        f"(?<=....)(?:ičk|oučk|ouše?k|ink|ovk|ář|ařk|ářk|ík|[íe]če?k){_NOUN}": "- a o e ý ka",
        f"(?<=....)(?:ičk|oučk|ink|ov|sk){_ADJECTIVE}": "- a o e ý",
        "[áí]v(?:at|al[aoiy]?|á[mš]?|á[mt]e|ají)": "at it ět et",
        f"n{_ADJECTIVE}(?<!ě)": "- a o e it at",
        "(?<=....)k(?:[aeyu]|ou|ám|ách|ami)": "- a e",
        "(?<=...)ovk(?:[aeyu]|ou|ám|ách|ami)": "- a o",
        r"ň(?:ov[aá]|uj)\w*": "nit nění",
        "[eě]te": "it ění",
        "ství": "- a ý ský",
        "ost(?:i|í|ech|mi)?": "ý í",
        "[sc]ky": "ský cký",
        f"(?:en|ěn|ut|an){_ADJECTIVE}": "- a o e it ět out at",
        "uj(?:[uieí]|eš|e[mt]e|te|ou)?|ován[aoiy]?": "ovat - a",
        "[iěa]l[aoiy]?|[íá][mš]?|[íá][mt]e": "it ět at",
    }.items()
]
"""Suffixes, each with the endings of the words that it is put on. A dash is no ending."""
_SHORTEST, _SHORTEST_BASE = 4, 5
_FAR_COMMONER = 1.5
"""In powers of ten. The word list holds common typing mistakes, but far below the word that was meant."""


def is_real(word: str, morphology: Morphology) -> bool:
    """The dictionary has it, or what it is regularly made from."""
    stems = [word.removeprefix(prefix) for prefix in _PREFIXES if word.startswith(prefix)]
    # The second half of a compound, as in "rudohnědý".
    halves = (
        word[at:]
        for at in range(4, len(word) - 3)
        if word[at - 1] == "o" and morphology.has(f"{word[: at - 1]}ý")
    )
    stems += (
        (word[1:], word.replace("ej", "ý")) if word.startswith("vo") or "ej" in word else ()
    )  # colloquial
    bases = [word, *(stem for stem in stems if len(stem) >= _SHORTEST_BASE), *halves]
    sources = (
        found[1] + ending
        for base in bases
        for suffix, endings in _DERIVATIONS
        if (found := suffix.fullmatch(base))
        for ending in endings
    )
    return any(
        morphology.has(base) or (base != word and frequency(base, "cs") > frequency(base, "sk"))
        for base in chain(bases, sources)
    )


def _meant(token: Token, morphology: Morphology, vocabulary: Vocabulary) -> str | None:
    """A common word that differs in one accent."""
    text = token.text
    others = (
        text[:at] + other + text[at + 1 :]
        for at, letter in enumerate(text)
        for other in _OTHER_SPELLINGS.get(letter, "")
        if at < len(text) - 1 or letter not in "áé"
    )
    at_least = vocabulary.likely_zipf(token.word.entry.zipf) + _FAR_COMMONER
    return next(
        (other for other in others if vocabulary.zipf(other) >= at_least and morphology.of(other).classes),
        None,
    )


def _is_slovak(text: str) -> bool:
    """Its relatives got into the Czech list only as quotations."""
    return frequency(text, "sk") > 0 or any(
        frequency(text[:-cut], "sk") > frequency(text[:-cut], "cs") + 1
        for cut in range(1, 4)
        if len(text) - cut >= _SHORTEST_BASE
    )


def _opens_and_is_no_name(clause: Clause) -> bool:
    """A name that opens a sentence is its subject, or is addressed. Here the subject is I or you."""
    has_own_subject = any(
        token.can_be.is_only("5") and token.can_be.persons and token.can_be.persons.isdisjoint({"3S", "3P"})
        for token in clause
    )
    return has_own_subject and not clause[0].word.text.isascii()


def _is_suspect(token: Token, clause: Clause, morphology: Morphology) -> bool:
    """Of a word that the word list lets pass, for its relatives or its capital."""
    if token.word.text.islower():
        return _is_slovak(token.text) and not is_real(token.text, morphology)
    return token is clause[0] and _opens_and_is_no_name(clause)


def find_misspellings(
    clauses: list[Clause], morphology: Morphology, vocabulary: Vocabulary
) -> Iterator[Mark]:
    """In one sentence. One with no accent at all is another matter."""
    has_accents = not all(token.text.isascii() for clause in clauses for token in clause)
    for clause in clauses if has_accents else ():
        for token in clause:
            word = token.word
            is_unknown = not token.can_be.classes and len(token.text) >= _SHORTEST and token.text.isalpha()
            if (
                not is_unknown
                or word.is_name
                or word.is_familiar
                or not word.text[1:].islower()
                or morphology.has(token.text)
            ):
                continue
            if word.text.islower() and (meant := _meant(token, morphology, vocabulary)):
                note = phrase(
                    "{words} is probably a misspelling of {word}.",
                    words=quoted(word.text),
                    word=quoted(meant),
                )
                yield Mark(word.start, word.end, "non_word", note)
            elif not word.entry.zipf and _is_suspect(token, clause, morphology):
                yield non_word(word)
