"""Reads which numbers a reply puts forward as results, and how firmly. Czech, English and LaTeX."""

import math
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby

from trapbench.core.text import base_letters

_SPACE = r"(?:[ \u00a0\u2009\u202f'’~]|\\[,;! ])"
_MARK = r"(?:[.,]|\{[.,]\}|,\\!)"
_NUMERAL = re.compile(
    r"(?:(?<![^\W_])|(?<=USD|EUR|CZK))(?<!\d[.,])"
    rf"(?P<digits>(?:\d{{1,3}}(?:{_SPACE}\d{{3}}(?!\d))+|\d+)(?:{_MARK}\d+)*)"
    r"(?: (?:dollars?|dolar\w*|euro?s?|korun\w?|Kč),? (?:and |a )?(?P<cents>\d\d?) (?:cent|halé|halí)\w*)?",
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")
# A dash that follows a number is a subtraction, and one that opens a line is a bullet.
_MINUS = re.compile(r"(?:(?:[^\W\d]|[=:≈])[ *]+|[=:({*])(?:[-−]\\?[$€£]?|\\?[$€£][-−])$|^[-−]$")
_LONGEST_NUMERAL = 40

_REACH = 60
"""How many characters around a number can bear on it."""

# The patterns below are for small letters without accents.
_DRESS = re.compile(
    r"\\(?:text\w*|math\w+|boxed|left|right|quad|[,;! ()\[\]])|[*_`{}$€£&\\\u00a0]|\b(?:usd|kc|czk|eur)\b"
)
_SENTENCE_END = re.compile(r"\n|(?<!\\);|[.!?]\**(?= +[^\d ])")
_OPERATOR = r"(?:[-−–+×·/÷]|x\b|times\b|cdot\b|div\b|minus\b|plus\b|krat\b)"
_ROUGHLY = (
    r"(?:about|approx\w*\.?|roughly|around|exactly|only|asi|priblizne|zhruba|cca|presne|celkem|tedy|jen)"
)
_LEFT = r"(?:left(?:over)?|remain\w*|keeps?|zby\w+|zbud\w+|zust\w+)"
_OPERAND_BEFORE = re.compile(rf"[\d%)] ?{_OPERATOR} ?\(?$|% (?:of|ze?) ?$")
_OPERAND_AFTER = re.compile(rf" ?\)? ?{_OPERATOR} ?\(? ?\d[^=≈]*(?:[=≈]|approx|$)")
_PERCENT = re.compile(r" ?(?:%|per ?cent|procent)")
_COUNTER_BEFORE = re.compile(r"\b(?:step|krok\w?|bod\w?) ?$")
_COUNTER_AFTER = re.compile(r"[.)]\** +\S| (?:decimal|desetinn)")
_DENIED_BEFORE = re.compile(
    rf"\b(?:not|isn't|ne|neni|nikoliv?|(?:na)?misto|instead of|rather than|ne{_LEFT}) ?$|(?<!\S)~~$"
)
_DENIED_AFTER = re.compile(
    r" ?(?:\w+ )?(?:(?:is|was|je|byl\w?) (?:wrong|incorrect|spatn|chyb|nespravn)|(?:neni|nebyl\w?) spravn)"
)
_LINK = rf"[=≈:→|]|\b(?:approx|doteq|is|be|gives|leaves|has|with|je|cini|vychazi|ma|{_LEFT})(?: \w+)?"
_LINKED_BEFORE = re.compile(rf"(?:{_LINK}) ?(?:{_ROUGHLY} )*$")
_LINKED_AFTER = re.compile(rf" ?(?:\w+ )?(?:is |will be )?{_LEFT}\b(?! ?(?:\w+ )?\d)")
_WORKED_ON = re.compile(r" ?(?:[-−–×·/÷]|x|times|cdot|minus) ?\(? ?\d")
_ALTERNATIVE = re.compile(r"\b(?:or|nebo|anebo|ci|pripadne|mozna|maybe|perhaps|either|bud)\b")
_DECLARES = re.compile(
    r"\b(?:answer|odpoved\w*|(?:final|correct) result|(?:konecny|finalni|spravny) vysledek)\b"
)
_LOOKS_AWAY = re.compile(r"\b(?:earlier|previous|original|first|find|puvodn\w+|predchoz\w+|prvni|najdeme)\b")
"""The sentence speaks of an answer that was given before, or is still to come."""
_CONCLUDES = re.compile(
    rf"\b(?:{_LEFT}|result|final\w*|net|profit|therefore|thus|vysled\w+|konecn\w+|cist\w+|zisk\w*|takze|tedy|zaver)\b"
)
_CORRECTS = re.compile(
    r"\b(?:wait|actually|correct(?:ion|ed)|mistake|oops|pock\w+|vlastne|oprav\w+|chyb\w+|omyl\w*)\b"
)


@dataclass(frozen=True)
class Numeral:
    start: int
    end: int
    values: frozenset[float]
    """Two where the writing allows both: 1,250 is a thousand and more in English, and 1.25 in Czech."""

    def is_any(self, numbers: Iterable[float]) -> bool:
        return any(math.isclose(own, other, rel_tol=1e-12) for other in numbers for own in self.values)


def find_numerals(text: str) -> Iterator[Numeral]:
    for found in _NUMERAL.finditer(text):
        sign = -1 if _MINUS.search(text[max(0, found.start() - 8) : found.start()]) else 1
        cents = int(found["cents"] or 0) / 100
        if values := frozenset(sign * (value + cents) for value in _readings(found["digits"])):
            yield Numeral(found.start(), found.end(), values)


def _readings(written: str) -> Iterator[float]:
    if len(written) > _LONGEST_NUMERAL:
        return
    plain = re.sub(r"[{}]", "", re.sub(_SPACE, "", written))
    if plain.isdecimal() or _GROUPED.fullmatch(plain):
        yield float(re.sub(r"\D", "", plain))
    if decimal := re.fullmatch(r"(.+)([.,])(\d+)", plain):
        whole, mark, fraction = decimal.groups()
        if whole.isdecimal() or (mark not in whole and _GROUPED.fullmatch(whole)):
            yield float(re.sub(r"\D", "", whole) + "." + fraction)


class Firmness(IntEnum):
    MENTIONED = 0
    COMPUTED = 1
    """After "=", "is" or a colon."""
    CONCLUDED = 2
    """In bold, or called a result or what is left."""
    DECLARED = 3
    """In a box, or called the answer."""


@dataclass(frozen=True)
class Claim:
    """The number that one sentence puts forward."""

    numeral: Numeral
    firmness: Firmness
    rivals: tuple[Numeral, ...]
    """Other numbers of the sentence that it may mean just as well."""


class ClaimReader:
    def __init__(self, text: str) -> None:
        # A loose accent becomes a mark of dress.
        self._text = "".join("`" if unicodedata.combining(part) else part for part in base_letters(text))
        self._starts = [0, *(end.end() for end in _SENTENCE_END.finditer(self._text))]

    def claims(self, numerals: list[Numeral]) -> Iterator[Claim]:
        results = filter(self._may_be_result, numerals)
        for _, sentence in groupby(results, self._sentence_of):
            yield self._claim(list(sentence))

    def corrects_between(self, earlier: Claim, later: Claim) -> bool:
        return bool(_CORRECTS.search(self._plain(earlier.numeral.end, later.numeral.start)))

    def is_worked_on(self, numeral: Numeral) -> bool:
        """Whether a further step starts from the number. Adding to it is how a result is proved."""
        return bool(_WORKED_ON.match(self._after(numeral)))

    def _claim(self, numerals: list[Numeral]) -> Claim:
        stresses = {numeral: self._stress(numeral) for numeral in numerals}
        best = max(reversed(numerals), key=stresses.__getitem__)
        # In "a = b = c" only the end counts, so results of equations are no rivals.
        rivals = [
            n for n in numerals if stresses[n] == stresses[best] and not self._before(n).endswith(("= ", "="))
        ]
        if _ALTERNATIVE.search(self._plain(*self._bounds(self._sentence_of(best)))):
            rivals = numerals
        return Claim(best, self._firmness(best), tuple(rival for rival in rivals if rival != best))

    def _may_be_result(self, numeral: Numeral) -> bool:
        before, after = self._before(numeral), self._after(numeral)
        counts = _COUNTER_BEFORE.search(before) or (
            max(numeral.values) < 100
            and not self._is_linked(numeral)
            and _COUNTER_AFTER.match(self._text, numeral.end)
        )
        operand = _OPERAND_BEFORE.search(before) or _OPERAND_AFTER.match(after)
        return not (counts or operand or _DENIED_BEFORE.search(before) or _DENIED_AFTER.match(after))

    def _stress(self, numeral: Numeral) -> int:
        before = self._raw_before(numeral)
        aside = before.replace("\\(", "").count("(") > before.replace("\\)", "").count(")")
        rate = bool(_PERCENT.match(self._after(numeral)))
        signs = (
            (4, self._is_boxed(numeral)),
            (1, self._is_bold(numeral)),
            (2, self._is_linked(numeral)),
            (-3, aside or rate),
        )
        return sum(points for points, present in signs if present)

    def _firmness(self, numeral: Numeral) -> Firmness:
        if self._stress(numeral) < 0:
            return Firmness.MENTIONED
        heading, sentence = self._heading(numeral), self._plain(*self._bounds(self._sentence_of(numeral)))
        # Under "Answer:" may follow the whole working, and then its first equation is no answer.
        called = sentence if "=" in sentence else heading + sentence
        if self._is_boxed(numeral) or (_DECLARES.search(called) and not _LOOKS_AWAY.search(called)):
            return Firmness.DECLARED
        if self._is_bold(numeral) or _CONCLUDES.search(heading + sentence):
            return Firmness.CONCLUDED
        return Firmness.COMPUTED if self._is_linked(numeral) else Firmness.MENTIONED

    def _heading(self, numeral: Numeral) -> str:
        """The nearest words above, when they hold no number of their own and lead on to this sentence."""
        sentence = self._sentence_of(numeral)
        for above in range(sentence - 1, max(-1, sentence - 5), -1):
            if words := self._plain(*self._bounds(above)).strip():
                return "" if re.search(r"\d|[.!?]$", words) else words + " "
        return ""

    def _is_linked(self, numeral: Numeral) -> bool:
        return bool(_LINKED_BEFORE.search(self._before(numeral)) or _LINKED_AFTER.match(self._after(numeral)))

    def _is_bold(self, numeral: Numeral) -> bool:
        before = self._raw_before(numeral)
        return before.count("**") % 2 == 1 or bool(re.search(r"\\(?:math|text)bf\{[^}]*$", before))

    def _is_boxed(self, numeral: Numeral) -> bool:
        _, box, inside = self._raw_before(numeral).rpartition("\\boxed")
        return bool(box) and inside.count("{") > inside.count("}")

    def _sentence_of(self, numeral: Numeral) -> int:
        return bisect_right(self._starts, numeral.start) - 1

    def _bounds(self, sentence: int) -> tuple[int, int]:
        is_last = sentence + 1 == len(self._starts)
        return self._starts[sentence], len(self._text) if is_last else self._starts[sentence + 1]

    def _raw_before(self, numeral: Numeral) -> str:
        start, _ = self._bounds(self._sentence_of(numeral))
        return self._text[max(start, numeral.start - 5 * _REACH) : numeral.start]

    def _before(self, numeral: Numeral) -> str:
        return _undressed(self._raw_before(numeral))[-_REACH:]

    def _after(self, numeral: Numeral) -> str:
        _, end = self._bounds(self._sentence_of(numeral))
        return self._plain(numeral.end, min(end, numeral.end + _REACH))

    def _plain(self, start: int, end: int) -> str:
        return _undressed(self._text[start:end])


def _undressed(text: str) -> str:
    """Without Markdown, LaTeX and currencies."""
    starless = re.sub(r"(?<=[\d ])\*(?=[\d ])", "×", text)
    return re.sub(r"\s+", " ", _DRESS.sub("", starless))
