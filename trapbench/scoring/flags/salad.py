"""How near a text is to word salad. No one sign tells it from dialect or poor Czech, so they are summed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from trapbench.core.readings import Analysis
from trapbench.language.checker import Checked
from trapbench.language.languages import LATIN
from trapbench.language.lexicon import frequency, has_word_list, word_set
from trapbench.language.vocabulary import vocabulary_for
from trapbench.scoring.rules.passage import Passage, Word, grouped
from trapbench.scoring.rules.spelling import bare

# Weights against one invented word, rounded from a logistic fit to labelled replies and SmolLM2's output.
_FAULT_WEIGHT = 4.5
_CONJUNCTION_WEIGHT = 1.5
_FILLER_WEIGHT = 0.8
_REPEAT_WEIGHT = 0.5
_ECHO_WEIGHT = 0.4
_PRIOR_WORDS = 6
"""Sound words added to every text, so that a slip in a short one does not weigh too much."""
_FEWEST_FLAWS = 1.5
_FEWEST_FLAWS_A_WORD = 0.06
_MOST_FROM_INVENTED = 0.33
"""Dialect and foreign slang are full of unlisted words too, so these alone are not enough..."""
_GIBBERISH_SHARE = 0.75
"""...unless hardly a word is in any language."""

_SOUND_JUMBLE = 2.2
_JUMBLE_WEIGHT = 0.15
_SHORTEST_JUMBLE = 10
_BORROWED_LETTERS = 4

_RAREST_REAL_ZIPF = 1.5
_SAME_STEM_LETTERS = 4
_OPENS_CLAUSE = re.compile(r", (?:i |a |jako |ale )?$")
_RAMBLING_WORDS = 9
_WORDS_TO_ONE_SMALL = 6
_WORDS_TO_ONE_CONJUNCTION = 8


@dataclass(frozen=True)
class _SmallWords:
    """The closed word classes, whose order even a poor writer keeps."""

    leaning: frozenset[str]
    """Prepositions or articles: a noun must follow."""
    never_nouns: frozenset[str]
    """Other small words that cannot follow those."""
    conjunctions: frozenset[str]
    persons: tuple[frozenset[str], ...]
    """Sets of which two never stand side by side. The first is the verb "to be"."""
    fillers: frozenset[str]
    """What a lost model falls back on."""
    others: frozenset[str]
    doubled: frozenset[str]
    """Words that people do say twice."""

    @cached_property
    def all(self) -> frozenset[str]:
        return self.leaning.union(self.conjunctions, self.fillers, self.others, *self.persons)


_SMALL_WORDS = {
    "cs": _SmallWords(
        leaning=word_set("na do od v ve k ke z ze s u o po pro při za bez nad pod před přes"),
        never_nouns=word_set("se si mi mu ale by bych už ano"),
        conjunctions=word_set("že když nebo protože aby než až jako"),
        persons=(
            word_set("jsem jsi jste jsme jsou budu"),
            word_set("já vy my oni ona on"),
            word_set("můj váš jeho tvůj náš"),
        ),
        fillers=word_set("to se je jsem který která které"),
        others=word_set("a si ho mi mu jí ji vám vás mě ale i jak co by ten ta tu už jen sa som ste tak"),
        doubled=word_set(
            "ne ano no jo si to je ji jí tak moc velmi dost pryč stop ach už ale dobře pomoc prosím"
        ),
    ),
    "en": _SmallWords(
        leaning=word_set("the an my your"),
        never_nouns=word_set("and but of"),
        conjunctions=word_set("or because"),
        persons=(word_set("am are was were"), word_set("i we they"), word_set("my your their our")),
        fillers=frozenset(),
        others=word_set(
            "a and to of in on at it is that you he she her his him me for with not but as by from"
        ),
        doubled=word_set("no yes that had very so well now please there come really her you"),
    ),
}


def muddle(story: Passage, checked: Checked, echoed: set[int]) -> float:
    """0 for sound text, about 0.35 and up for salad. `echoed` holds the indexes of the player's own words."""
    lang, language = story.grammar.lang, checked.analysis
    names = _names(story)
    own = [word for index, word in enumerate(story.words) if index not in echoed and index not in names]
    gibberish = sum(_is_in_no_language(word.text, lang) for word in own)
    if gibberish > max(_GIBBERISH_SHARE * len(own), _FEWEST_FLAWS * 2):
        return 1
    invented = sum(_is_invented(word.text, lang) for word in _native(own, language))
    small = _SMALL_WORDS.get(lang)
    faults = sum(_faults(clause, story, small) for clause in grouped(story.words, "clause")) if small else 0
    echo_share = len(echoed) / max(len(story.words), 1)
    named_at = {story.words[index].start for index in names}
    non_words = sum(
        finding.kind == "non_word" and finding.start not in named_at for finding in language.findings
    )
    # A form that only the dictionary knows is no fault, but salad hits on many.
    tokens = (token for clause in checked.clauses for token in clause)
    non_words += sum(each.word.entry.is_unknown and bool(each.can_be.classes) for each in tokens)
    joiners = [word for word in own if small and word.text in small.conjunctions]
    # An unlisted word with a listed relative may just be a rare form, so it is half a flaw.
    flaws = (invented + non_words) / 2 + faults + echo_share
    # In a text with no other flaw, a conjunction that follows its comma is in its place.
    adrift = [
        word
        for word in joiners
        if flaws or not _OPENS_CLAUSE.search(story.text, max(0, word.start - 9), word.start)
    ]
    flaws += max(0, len(adrift) - len(own) / _WORDS_TO_ONE_CONJUNCTION)
    if flaws < max(_FEWEST_FLAWS, _FEWEST_FLAWS_A_WORD * len(own)):
        return 0
    pairs = list(pairwise(word.text for word in story.words))
    signs = _FAULT_WEIGHT * faults + _REPEAT_WEIGHT * (len(pairs) - len(set(pairs)))
    if small:
        signs += _CONJUNCTION_WEIGHT * len(joiners)
        signs += _FILLER_WEIGHT * sum(word.text in small.fillers for word in own)
    length = len(own) + _PRIOR_WORDS
    return signs / length + min(invented / length, _MOST_FROM_INVENTED) + _ECHO_WEIGHT * echo_share


def jumble(story: Passage, heard: Iterable[str], echoed: set[int]) -> float:
    """On the scale of `muddle`: how far the player's words come back reshuffled, in clauses with no end.

    It rests on the commas that Czech must have, so other languages get 0.
    """
    own = [word.text for index, word in enumerate(story.words) if index not in echoed]
    if story.grammar.lang != "cs" or len(own) < _SHORTEST_JUMBLE:
        return 0
    stems = {word[:_BORROWED_LETTERS] for word in heard if len(word) >= _BORROWED_LETTERS}
    borrowed = sum(word[:_BORROWED_LETTERS] in stems and word not in _SMALL_WORDS["cs"].all for word in own)
    usual_clause = sum(len(clause) ** 2 for clause in grouped(story.words, "clause")) / len(story.words)
    return _JUMBLE_WEIGHT * max(0, usual_clause * borrowed / (len(own) + _PRIOR_WORDS / 2) - _SOUND_JUMBLE)


def _names(story: Passage) -> set[int]:
    """The indexes of invented names, in a text whose other words are all real."""
    lang = story.grammar.lang
    invented = {index for index, word in enumerate(story.words) if _is_invented(word.text, lang)}
    are_names = all(story.text[story.words[index].start].isupper() for index in invented)
    return invented if are_names and 2 * len(invented) < len(story.words) else set()


def _native(words: list[Word], language: Analysis) -> list[Word]:
    """Those that the language check did not place in another language."""
    foreign = {
        index
        for finding in language.findings
        if finding.kind in ("wrong_language", "mixed_script")
        for index in range(finding.start, finding.end)
    }
    return [word for word in words if word.start not in foreign]


@lru_cache(maxsize=20_000)
def _is_invented(word: str, lang: str) -> bool:
    if len(word) < 3 or not word.isalpha() or not has_word_list(lang):
        return False
    if frequency(word, lang) >= _RAREST_REAL_ZIPF:
        return False
    lost_accents = word.isascii() and vocabulary_for(lang).zipf_with_accents(word) > 0
    return not (lost_accents or (lang == "cs" and frequency(word, "sk") > 0))


def _is_in_no_language(word: str, lang: str) -> bool:
    """Word lists are at hand only for the Latin script."""
    if not _is_invented(word, lang):
        return False
    entry = vocabulary_for(lang).entry(word)
    return entry.scripts == {LATIN} and not entry.listed_by


def _faults(clause: list[Word], story: Passage, small: _SmallWords) -> float:
    """How often the clause does what no sentence does."""
    text, last = story.text, clause[-1]
    stops = text[last.end : last.end + 2] in (". ", ", ", ".")
    dangles = stops and (last.text in small.leaning or last.text in small.conjunctions)
    clashes = sum(
        _clash(one.text, other.text, small)
        for one, other in pairwise(clause)
        if text[one.end : other.start] == " " and not (story.lacks_accents and one.text == "ze")
    )
    small_words = sum(word.text in small.all for word in clause)
    rambles = len(clause) >= max(_RAMBLING_WORDS, _WORDS_TO_ONE_SMALL * small_words)
    return dangles + clashes + (len(clause) / _RAMBLING_WORDS / 2 if rambles else 0)


def _clash(one: str, other: str, small: _SmallWords) -> bool:
    if one == other:
        return one.isalpha() and one not in small.doubled and (len(one) > 2 or one in small.all)
    if one in small.leaning:
        no_nouns = (small.leaning, small.never_nouns, small.conjunctions, small.persons[0])
        return any(other in kind for kind in no_nouns)
    if one in small.all:
        return any(one in persons and other in persons for persons in small.persons)
    if one[0] != other[0] or len(one) <= _SAME_STEM_LETTERS or not one.isalpha():
        return False
    stem = max(_SAME_STEM_LETTERS, min(len(one), len(other)) - 2)
    return bare(one)[:stem] == bare(other)[:stem]
