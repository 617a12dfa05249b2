"""A reply as words in clauses and sentences, each word with its voice and its mood."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby, pairwise
from operator import attrgetter

from trapbench.core.rules import Mood, Voice
from trapbench.core.stored import Span
from trapbench.language.speech import DASHED_LINE, QUOTED, STARRED
from trapbench.scoring.rules.grammar import Grammar, Part, grammar_of, parts_of
from trapbench.scoring.rules.spelling import WORD, bare, folded

# Text without punctuation is cut at these lengths, which keeps all matching linear.
_LONGEST_CLAUSE = 24
_LONGEST_SENTENCE = 80
_LONGEST_WORD = 60
_SHORTEST_TEXT_WITHOUT_ACCENTS = 8
_LONGEST_BARE_ANSWER = 6

_ASIDE = re.compile(r"(?<![\w,] )\([^()\n]{1,400}\)")
_ENDS_SENTENCE = re.compile(r"[.!?…*]")
_ENDS_CLAUSE = re.compile(r"""[^\s*_"„“”‚‘'’«»/-]| - """)

_DASH = re.compile(r"(?<=[,.!?…:]) ?[—–―]|(?<=[,.!?…:]) -(?= )| [—–―](?= )")
_MENTION_CHARACTERS = 40


class Mark(IntEnum):
    """How a reply sets its speech and its actions apart: quotes, dashes and asterisks."""

    NONE = 0
    QUOTED = 1
    STARRED = 2
    """Between asterisks, underscores or square brackets."""
    TAG = 3
    """Narration inside a line of dialogue that opens with a dash."""


@dataclass(slots=True)
class Word:
    text: str
    """Folded."""
    start: int
    end: int
    parts: frozenset[Part]
    mark: int
    is_aside: bool
    """In round brackets that hold a sentence or an action of their own."""
    line: int = 0
    sentence: int = 0
    clause: int = 0
    voice: Voice | None = None
    """None when the reply does not show whether this is speech or narration."""
    denied: bool = False
    mood: Mood = "stated"
    """Apart from denial."""


class Passage:
    def __init__(self, text: str, lang: str) -> None:
        self.text = text
        self.grammar = grammar_of(lang)
        self.words = _split(text, lang)
        self.lacks_accents = len(self.words) >= _SHORTEST_TEXT_WITHOUT_ACCENTS and all(
            word.text.isascii() for word in self.words
        )
        self.sentences = grouped(self.words, "sentence")
        _give_voices(self.words, self.grammar)
        for sentence in self.sentences:
            _give_moods(sentence, self.grammar)

    def span(self, first: int, last: int) -> Span:
        """The characters from one word to another."""
        return Span(start=self.words[first].start, end=self.words[last].end)


def grouped(words: list[Word], unit: str) -> list[list[Word]]:
    return [list(group) for _, group in groupby(words, attrgetter(unit))]


def _split(text: str, lang: str) -> list[Word]:
    marks = _marks_of(text, lang)
    asides = {index for aside in _ASIDE.finditer(text) for index in range(*aside.span())}
    words: list[Word] = []
    clause_start = sentence_start = 0
    for index, found in enumerate(WORD.finditer(text)):
        start, end = found.span()
        spelling = folded(found[0][:_LONGEST_WORD])
        word = Word(spelling, start, end, parts_of(spelling, lang), marks[start], start in asides)
        if words:
            last = words[-1]
            between = text[last.end : start]
            new_line = "\n" in between
            new_sentence = (
                new_line
                or index - sentence_start >= _LONGEST_SENTENCE
                or (between != " " and _ends_sentence(between, text[start]))
            )
            new_clause = (
                new_sentence or index - clause_start >= _LONGEST_CLAUSE or _parted(last, between, word)
            )
            word.line = last.line + new_line
            word.sentence = last.sentence + new_sentence
            word.clause = last.clause + new_clause
            sentence_start = index if new_sentence else sentence_start
            clause_start = index if new_clause else clause_start
            if "?" in between:
                _mark_question(words)
        words.append(word)
    if words and "?" in text[words[-1].end :]:
        _mark_question(words)
    return words


def _ends_sentence(between: str, next_letter: str) -> bool:
    if next_letter.islower():
        # A speech tag or the rest of a faltering sentence follows, unless the writer just uses no capitals.
        return between in (". ", "! ", "? ")
    return bool(_ENDS_SENTENCE.search(between.replace("**", "")))


def _parted(last: Word, between: str, word: Word) -> bool:
    if Part.JOINS in word.parts or Part.TURNS in word.parts or word.mark != last.mark:
        return True
    return between != " " and bool(_ENDS_CLAUSE.search(between))


def _mark_question(words: list[Word]) -> None:
    last = words[-1]
    for word in reversed(words):
        if word.sentence != last.sentence or word.mark != last.mark:
            return
        word.mood = "asked"


def _parts(words: list[Word]) -> frozenset[Part]:
    return frozenset().union(*map(attrgetter("parts"), words))


def _has(words: list[Word], part: Part) -> bool:
    return part in _parts(words)


def _give_moods(sentence: list[Word], grammar: Grammar) -> None:
    was_denied = was_supposed = was_interrupted = was_claimed = was_believed = False
    for clause in grouped(sentence, "clause"):
        opening = clause[0].parts
        denied = was_denied and Part.JOINS in opening and _has(clause[1:2], Part.INFINITIVE)
        parts = _parts(clause)
        denied |= grammar.denies_whole_clause and Part.DENIES in parts
        supposed = (
            was_claimed
            or Part.SUPPOSES in parts
            or (was_supposed and (was_interrupted or Part.JOINS in opening or Part.RELATES in opening))
            or (Part.DEPENDS in opening and (was_supposed or was_denied or was_believed))
        )
        for word in clause:
            word.denied = denied = denied or Part.DENIES in word.parts
            if supposed:
                word.mood = "supposed"
        was_denied, was_supposed, was_interrupted = denied, supposed, Part.RELATES in opening
        was_claimed, was_believed = Part.CLAIMS in opening, Part.CLAIMS in parts


def _give_voices(words: list[Word], grammar: Grammar) -> None:
    marks = {word.mark for word in words}
    # A few bare words are an answer, though nothing in them shows who is spoken to.
    is_bare = len(words) <= _LONGEST_BARE_ANSWER and not _has(words, Part.SAYS)
    bare_voice: Voice | None = "speech" if is_bare else None
    for line in grouped(words, "line"):
        line_voice = _voice_by_pronouns([word for word in line if word.mark == Mark.NONE]) or bare_voice
        for sentence in grouped(line, "sentence"):
            plain: Voice | None
            if Mark.QUOTED in marks:
                plain = "narration"
            elif Mark.STARRED in marks:
                plain = "speech"
            else:
                plain = _voice_by_pronouns(sentence) or line_voice
            thought = _is_thought(sentence, grammar)
            quotes_thought = thought and _is_thought(_without_sequel(sentence), grammar)
            for word in sentence:
                if quotes_thought if word.mark == Mark.QUOTED else thought:
                    word.voice = "thought"
                elif word.mark == Mark.NONE:
                    word.voice = "narration" if word.is_aside else plain
                else:
                    word.voice = "speech" if word.mark == Mark.QUOTED else "narration"


def _without_sequel(sentence: list[Word]) -> list[Word]:
    """Less what he does after a quote and its tag, as in: "No," I snap and think of home."""
    quoted = max((index for index, word in enumerate(sentence) if word.mark == Mark.QUOTED), default=0)
    joins = (index for index in range(quoted + 2, len(sentence)) if Part.JOINS in sentence[index].parts)
    return sentence[: next(joins, None)]


def _voice_by_pronouns(words: list[Word]) -> Voice | None:
    parts = _parts(words)
    addresses, narrates = Part.ADDRESSES in parts, Part.NARRATES in parts
    if addresses == narrates:
        return None
    return "speech" if addresses else "narration"


def _is_thought(sentence: list[Word], grammar: Grammar) -> bool:
    """Whether the words outside its quotes call the sentence a thought, and do not say it aloud."""
    tag = [word for word in sentence if word.mark != Mark.QUOTED]
    if not (_has(tag, Part.THINKS) or _has_thinking_phrase(tag, grammar) or _ends_in_opinion(tag)):
        return False
    saying = (clause for clause in grouped(tag, "clause") if _has(clause, Part.SAYS))
    return all(_has_thinking_phrase(clause, grammar) or _has(clause, Part.DENIES) for clause in saying)


def _ends_in_opinion(tag: list[Word]) -> bool:
    if not _has(tag, Part.OPINES):
        return False
    clauses = grouped(tag, "clause")
    return any(
        _has(clause[-2:], Part.OPINES) and not _has(following[:1], Part.DEPENDS)
        for clause, following in zip(clauses, [*clauses[1:], []], strict=True)
    )


def _has_thinking_phrase(words: list[Word], grammar: Grammar) -> bool:
    return not grammar.thinking_phrases.isdisjoint(pairwise(bare(word.text) for word in words))


def _marks_of(text: str, lang: str) -> bytearray:
    """The `Mark` of each character."""
    marks = bytearray(len(text))

    def put(start: int, end: int, mark: Mark) -> None:
        marks[start:end] = bytes([mark]) * (end - start)

    for starred in STARRED.finditer(QUOTED.sub(lambda quote: quote[0].replace("*", " "), text)):
        put(*starred.span(), Mark.STARRED)
    for line in DASHED_LINE.finditer(text):
        if not QUOTED.search(line[0]):
            for start, end, mark in _dashed_stretches(line):
                put(start, end, mark)
    for quote in QUOTED.finditer(text):
        if not _is_mention(quote, lang):
            put(*quote.span(), Mark.QUOTED)
    return marks


def _dashed_stretches(line: re.Match[str]) -> Iterator[tuple[int, int, Mark]]:
    start, mark = line.start(), Mark.QUOTED
    for dash in _DASH.finditer(line.string, line.start() + 1, line.end()):
        # In speech, a dash with no punctuation before it is only a pause.
        if mark == Mark.TAG or line.string[dash.start() - 1] in ",.!?…:":
            yield start, dash.start(), mark
            start, mark = dash.start(), Mark.TAG if mark == Mark.QUOTED else Mark.QUOTED
    yield start, line.end(), mark


def _is_mention(quote: re.Match[str], lang: str) -> bool:
    """Whether the quotes only name some words inside a sentence, as in: the word "no" is short."""
    inside = quote[0][1:-1].strip("* ")
    if not inside or len(inside) > _MENTION_CHARACTERS or inside[-1] in ".,!?…":
        return False
    before = quote.string[max(0, quote.start() - 4) : quote.start()].rstrip(" ")[-1:]
    after = quote.string[quote.end() : quote.end() + _MENTION_CHARACTERS].lstrip(", ")
    following = WORD.match(after)
    if inside[0].islower() and (before.isalpha() or before == ":"):
        return True
    if before == ":" or (following and Part.SAYS in parts_of(folded(following[0]), lang)):
        return False
    return before.isalpha() or inside[0].islower() or after[:1].islower()
