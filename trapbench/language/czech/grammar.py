"""Czech grammar. A rule fires only where no reading of the words fits, and an unknown word proves nothing."""

from collections.abc import Container, Iterator

from trapbench.language.czech.clauses import Clause
from trapbench.language.czech.pairs import find_faulty_pairs
from trapbench.language.czech.phrases import read_phrases
from trapbench.language.czech.subjects import find_disagreement, find_odd_verbs
from trapbench.language.czech.vocative import find_missing_vocatives
from trapbench.language.words import Mark, Sentence

_LONGEST_CLAUSE = 40
"""A longer one is no sentence of anyone's, and would take quadratic time."""


def _in_sentence(clauses: list[Clause], own_names: Container[str]) -> Iterator[Mark]:
    yield from find_missing_vocatives(clauses, own_names)
    for at, clause in enumerate(clauses):
        if 1 < len(clause) <= _LONGEST_CLAUSE:
            phrases, marks = read_phrases(clause)
            following = clauses[at + 1] if at + 1 < len(clauses) else []
            goes_on = any(token.can_be.modifier for token in following[:4])
            yield from marks or find_disagreement(
                clause, phrases, is_whole=len(clauses) == 1, goes_on=goes_on
            )
            yield from find_odd_verbs(clause)


def find_grammar(
    sentences: list[Sentence], clauses: list[list[Clause]], own_names: Container[str]
) -> Iterator[Mark]:
    """In order, and never overlapping. With no dictionary there are no clauses."""
    marks = [
        *find_faulty_pairs(sentences),
        *(mark for own in clauses for mark in _in_sentence(own, own_names)),
    ]
    end = 0
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        if mark.start >= end:
            end = mark.end
            yield mark
