"""Letters, words and sentences in a script that the expected language does not use."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from trapbench.core.phrase import Phrase, phrase
from trapbench.language import fasttext_model, lexicon
from trapbench.language.foreign import foreign_mark
from trapbench.language.languages import (
    LATIN,
    SHORT_LIST,
    UNDETERMINED,
    UNSPACED,
    script_of,
    scripts_for,
    usual_language,
)
from trapbench.language.words import Mark, Sentence, Word, count_words, quoted

_UNIT_OR_SYMBOL = re.compile(r"[\d_]*(?:[α-ωΑ-Ω]|[μµΔΩ][a-zA-Z]{1,3}|[kM]Ω|πr)[\d_²³]*")
_CHINESE_PUNCTUATION = re.compile("[，。、！？：；]+")
_SHORTEST_PHRASE = 3


def find_other_scripts(prose: str, sentences: list[Sentence], lang: str) -> list[Mark]:
    spellings = {word.entry.scripts for sentence in sentences for word in sentence}
    own = _own_scripts(lang, sentences)
    marks: list[Mark] = []
    if any(len(scripts) > 1 or not scripts <= own for scripts in spellings):
        letters = _letters_by_script(sentences)
        is_wholly_foreign = sum(letters[script] for script in own) < letters.total() / 3
        for sentence in sentences:
            marks += _in_sentence(prose, sentence, own, is_wholly_foreign)
    if not marks and not own & UNSPACED:
        for found in _CHINESE_PUNCTUATION.finditer(prose):
            note = phrase("{words} is Chinese punctuation.", words=quoted(found[0]))
            marks.append(Mark(*found.span(), "mixed_script", note))
    return marks


def _own_scripts(lang: str, sentences: list[Sentence]) -> frozenset[str]:
    """Latin is everywhere. A language that we know nothing of is taken to be in the text's main script."""
    own = scripts_for(lang)
    if not own and not lexicon.has_word_list(lang):
        own = frozenset(script for script, _ in _letters_by_script(sentences).most_common(1))
    return own | {LATIN}


def _letters_by_script(sentences: list[Sentence]) -> Counter[str]:
    letters = "".join(word.text for sentence in sentences for word in sentence)
    return Counter(filter(None, map(script_of, letters)))


def _in_sentence(
    prose: str, sentence: Sentence, own: frozenset[str], is_wholly_foreign: bool
) -> Iterator[Mark]:
    words = [word for word in sentence if word.entry.scripts]
    for foreign_script, group in groupby(words, key=lambda word: _foreign_script(word, own)):
        run = list(group)
        if not foreign_script:
            yield from (_mixed_word(word, own) for word in run if _is_mixed(word, own))
        elif not all(_UNIT_OR_SYMBOL.fullmatch(word.text) for word in run):
            yield _foreign_run(prose, run, len(run) == len(words), is_wholly_foreign)


def _foreign_script(word: Word, own: frozenset[str]) -> str | None:
    """Chinese and Japanese count as one, since a Japanese sentence has both."""
    if word.entry.scripts & own or word.is_familiar:
        return None
    return min(word.entry.scripts).replace("Japanese", "Chinese")


def _is_mixed(word: Word, own: frozenset[str]) -> bool:
    scripts = word.entry.scripts
    if len(scripts) == 1 or word.is_familiar or _UNIT_OR_SYMBOL.fullmatch(word.text):
        return False
    return not (scripts <= own and scripts & UNSPACED)


def _mixed_word(word: Word, own: frozenset[str]) -> Mark:
    intruder = min(word.entry.scripts - own, default=LATIN)
    letters = "".join(letter for letter in word.text if script_of(letter) == intruder)
    note = phrase(
        "{words} has the {script} {letters} among letters of another script.",
        words=quoted(word.text),
        script=Phrase(text=intruder),
        letters=quoted(letters),
    )
    return Mark(word.start, word.end, "mixed_script", note)


def _foreign_run(prose: str, run: list[Word], is_sentence: bool, is_wholly_foreign: bool) -> Mark:
    start, end = run[0].start, run[-1].end
    scripts = frozenset().union(*(word.entry.scripts for word in run))
    count = count_words(run)
    language = _listed_language(run, scripts)
    is_phrase = count >= _SHORTEST_PHRASE or (is_sentence and count > 1)
    if is_phrase and (language or is_wholly_foreign):
        language = language or _unlisted_language(prose[start:end], scripts)
        return foreign_mark(prose, run, language)
    note = phrase(
        "{words} is in {script} script.", words=quoted(prose[start:end]), script=Phrase(text=min(scripts))
    )
    is_look_alike = end - start == 1 and not scripts & UNSPACED
    language = None if is_look_alike else language or usual_language(scripts)
    return Mark(start, end, "mixed_script", note, language, count if language else 0)


def _listed_language(run: list[Word], scripts: frozenset[str]) -> str | None:
    """The language of the short list that knows the words best."""
    languages = [language for language in SHORT_LIST.values() if language.script in scripts]
    if not languages:
        return None
    table = lexicon.joint_table((language.code, language.floor) for language in languages)
    scores = {language.code: -language.handicap for language in languages}
    for word in run:
        listed = table.zipf_by_list(word.entry.folded)
        for at, language in enumerate(languages):
            if language.letters.issuperset(word.entry.folded):
                scores[language.code] += listed.get(at, language.floor - 1)
    return max(scores, key=scores.__getitem__)


def _unlisted_language(text: str, scripts: frozenset[str]) -> str:
    named = fasttext_model.identify(text)
    return named if named and scripts_for(named) & scripts else usual_language(scripts) or UNDETERMINED
