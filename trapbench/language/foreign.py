"""Sentences, phrases and single words of another language in the expected script."""

from trapbench.core.phrase import phrase
from trapbench.language import fasttext_model
from trapbench.language.evidence import Evidence, Stretch, is_doubtful
from trapbench.language.languages import SHORT_LIST, UNDETERMINED, language_name
from trapbench.language.lexicon import word_set
from trapbench.language.vocabulary import Vocabulary
from trapbench.language.words import Mark, Sentence, Word, count_words, quoted

_LONGEST_MENTION = 3
_FIELD_NAMES = word_set("stav stavu stavem status statusu důvod důvodem třída třídě třídu třídy kategorie")
_MENTION_OPENS = tuple("„\"“‚'(»«")
_MENTION_CLOSES = tuple("“\"”‘')«»")


def find_foreign(prose: str, sentences: list[Sentence], vocabulary: Vocabulary) -> list[Mark]:
    doubtful = [(sentence, Evidence(sentence, vocabulary)) for sentence in sentences if is_doubtful(sentence)]
    first_look = [_choose(prose, sentence, evidence, frozenset()) for sentence, evidence in doubtful]
    seen = frozenset(stretch.language for stretches in first_look for stretch in stretches)
    marks = []
    for (sentence, evidence), found in zip(doubtful, first_look, strict=True):
        is_settled = not seen or any(_is_whole(stretch, sentence) for stretch in found)
        for first, stop, language in found if is_settled else _choose(prose, sentence, evidence, seen):
            words = sentence[first:stop]
            named = _name(prose, words, vocabulary.lang) if language == UNDETERMINED else language
            marks.append(foreign_mark(prose, words, named))
    return marks


def foreign_mark(prose: str, words: list[Word], language: str) -> Mark:
    start, end = words[0].start, words[-1].end
    note = phrase(
        "{words} is in {language}.", words=quoted(prose[start:end]), language=language_name(language)
    )
    return Mark(start, end, "wrong_language", note, language, count_words(words))


def _choose(prose: str, sentence: Sentence, evidence: Evidence, seen: frozenset[str]) -> list[Stretch]:
    """The stretches that do not overlap a surer one."""
    chosen = []
    taken = [False] * len(sentence)
    for stretch in evidence.stretches(seen):
        first, stop, _ = stretch
        if not any(taken[first:stop]) and not (
            first > 0 and (_is_mention(prose, sentence[first:stop]) or _is_a_value(sentence, stretch))
        ):
            chosen.append(stretch)
            taken[first:stop] = [True] * (stop - first)
            if _is_whole(stretch, sentence):
                break
    return chosen


def _is_whole(stretch: Stretch, sentence: Sentence) -> bool:
    return stretch.stop - stretch.first == len(sentence)


def _is_mention(prose: str, words: list[Word]) -> bool:
    """A title or a term in quotes or brackets, as opposed to something that a character says."""
    return (
        len(words) <= _LONGEST_MENTION
        and words[0].gap.endswith(_MENTION_OPENS)
        and ":" not in words[0].gap
        and prose.startswith(_MENTION_CLOSES, words[-1].end)
    )


def _is_a_value(sentence: Sentence, stretch: Stretch) -> bool:
    """What a record says, as in "má stav pending", is quoted and not chosen."""
    labels = sentence[max(0, stretch.stop - _LONGEST_MENTION - 2) : stretch.first]
    return stretch.language == "en" and any(word.entry.folded in _FIELD_NAMES for word in labels)


def _name(prose: str, words: list[Word], expected: str) -> str:
    """fastText only names what the word lists have found foreign and could not name."""
    code = fasttext_model.identify(prose[words[0].start : words[-1].end])
    return code if code and code != expected and code not in SHORT_LIST else UNDETERMINED
