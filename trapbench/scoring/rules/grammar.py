"""The little grammar that rules need, for each language. Czech also covers Slovak slips."""

import re
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import lru_cache

from trapbench.scoring.rules.spelling import bare


class Part(IntEnum):
    """What a word does in its sentence."""

    JOINS = auto()
    """Starts a clause that goes on in the same mood: "and"."""
    TURNS = auto()
    """Starts a clause with a mood of its own: "but"."""
    DEPENDS = auto()
    """Starts a clause that is only as real as the one before it: "that"."""
    RELATES = auto()
    """Starts a clause after which the interrupted one goes on: "which"."""
    DENIES = auto()
    SUPPOSES = auto()
    CLAIMS = auto()
    """Makes the next clause a mere supposition: "you believe", "if only"."""
    INFINITIVE = auto()
    SAYS = auto()
    THINKS = auto()
    OPINES = auto()
    """Tags a thought only at the end of its clause: "…, I think", but not "I think you lie"."""
    ADDRESSES = auto()
    NARRATES = auto()


@dataclass(frozen=True)
class Grammar:
    lang: str
    parts: dict[Part, str]
    """For each, a pattern for one whole word, written without accents."""
    thinking_phrases: frozenset[tuple[str, ...]] = frozenset()
    respellings: tuple[tuple[str, str], ...] = ()
    """From colloquial to standard spelling: a pattern and what replaces it."""
    negative_prefix: str = ""
    not_a_negative_verb: str = ""
    """Words with the negative prefix that deny nothing around them. Accents matter here."""
    denies_whole_clause: bool = False
    """Otherwise a denial holds only for the words after it."""

    def standard(self, word: str) -> str:
        for colloquial, standard in self.respellings:
            word = re.sub(colloquial, standard, word)
        return word

    def without_negation(self, word: str) -> str | None:
        """The word less its negative prefix, if it has one."""
        prefix = self.negative_prefix
        return word[len(prefix) :] if prefix and word.startswith(prefix) and word != prefix else None


def _pairs(phrases: str) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(phrase.split()) for phrase in phrases.split(","))


_CZECH = Grammar(
    "cs",
    {
        Part.JOINS: "a",
        Part.TURNS: "ale|avsak|jenze|jenomze|lenze|protoze|pretoze|lebo|nybrz|takze|zatimco",
        Part.DEPENDS: "ze|jak|ako",
        Part.RELATES: r"co|kter\w+|ktor\w+|jenz|jez",
        Part.DENIES: "ne|nie|neni|nelze|nelzo|nikoliv?|nikdy|aniz|marne|odmit(am|a|nu|ne|l|nul)|stezi"
        "|ne(mozem|moze|mozete|smiem|viem|poviem|chcem|budem|otvorim|mohol|bol[ao]?|da(m|l|la|te)?)",
        Part.SUPPOSES: "(kdy|a|ke)?by(ch|s|chom|ste|sme)?|jestli(ze)?|pokud|pokial|ak|li|zda|dokud|kym|malem"
        "|kez|leda(ze)?|predstav(im|i|il|uj[ui]|uje|oval|a|u)|nejradsi|nejradeji",
        Part.CLAIMS: r"kdyby(ch|ste|chom)?|myslite|myslis|myslela?|tvrdi(te|s)?|doufa(te|la?)|zda(lo)?"
        r"|namlouva\w*",
        Part.INFINITIVE: r"\w+[aeiuy]t|\w+ci",
        Part.SAYS: r"rek(nu|ne|l|la)|rik(am|a|al)|povi(m|em|e)?|povedal|(za|po)?sept\w+|(po)?sepn\w+"
        r"|odpov(im|i|edel|idam|ida)|odvet\w+|pron(esu|ese|esl)|vyslov(im|i|il)|(za)?muml\w+|vydechn?\w+"
        r"|dod(am|a|al)|sykn?\w+|hlesn?\w+|procedi\w*|(vy|za)?kri[ck]\w+|utrousi\w*|pravi(m|l)?|hovori\w*"
        r"|nahlas|polohlas\w*|[uv]y?klouz\w+",
        Part.THINKS: r"myslenk[ay]|pomysl\w+|premysl(im|i|el)|uvazuj[uie]|uvazoval|premita\w*"
        r"|vzpom(enu|ene|nel|enul)",
        Part.OPINES: "myslim?|myslel",
        Part.ADDRESSES: r"vy|vam|vas|vami|vase\w*|vasi\w*|jste|ste|jsi|ti|tebe|tobe|tvuj|prosim|slecno|ano"
        r"|\w{2,}(ejte|ete|ite|ate|nte|cte|zte|dte)",
        Part.NARRATES: r"ji|ni|ona|jeji\w*|mu|zena|zenu|zene|mlc(im|i|el|ky)"
        r"|ne(rekne|rekl|rika|vyslovil?|prozradil?)",
    },
    thinking_phrases=_pairs(
        "v duchu, vnitrni hlas, vnitrni monolog, hlavou mi, hlavou mu, v hlave, v mysli, v myslenkach, "
        "mi hlavou, mu hlavou, bezi hlavou, beze zvuku, myslim na, mysli na, myslel na"
    ),
    respellings=((r"^(ne)?vo(?=[dbktmp])", r"\1o"), (r"(?<=\w{3})ej(?=m?$|ch$)", "ý")),
    negative_prefix="ne",
    not_a_negative_verb=r"nebo[ťh]?\w?|nebe\w{0,2}|ne[žz]|nech([aá][mlt]?\w?|á[tm]e|áv\w+|te|ej\w*|me|ť)?"
    r"|nemoc\w*|nerv\w*|nes(u|e|l|la|ete)|neh(et|t\w+|od[aouy]+)|nej(?!d[eu]|s[eimot]|ed[eun])\w+"
    r"|nerad\w?|neust[áa]le|nemu|nej|neho|ne(kd|kt|kam|kol|jak|co|ceh|cem|cim)\w*|nedaleko|nedávno|neděle"
    r"|nebezpeč\w+|nesmysl\w*|nepřítel\w*|neklid\w*|nedbale"
    r"|neznám[áéo]\w*|\w+(ě|ý\w*|é\w{0,2}|[^zí]ná|ost|osti|ky|[cjmstv]ne|[eéáa]nou|[eěá]ní)",
    denies_whole_clause=True,
)

_ENGLISH = Grammar(
    "en",
    {
        Part.JOINS: "and",
        Part.TURNS: "but|because|yet|while|though|although|whereas|then|if|unless|until|when",
        Part.DEPENDS: "that|how",
        Part.RELATES: "which|who",
        Part.DENIES: r"no|not|never|cannot|\w+n't|dont|wont|cant|nor|neither|nothing|nobody|unable"
        r"|refus(e|es|ed|ing)",
        Part.SUPPOSES: r"if|unless|until|whether|would|might|\w+'d|almost|nearly|wish(es|ed)?"
        r"|imagin(e|es|ed|ing)|suppose",
        Part.SAYS: r"says?|said|whisper\w*|repl(y|ies|ied)|answer(s|ed)?|mutter\w*|murmur\w*|tells?|told"
        r"|breathe[sd]?|adds?|added|hiss\w*|shout\w*|aloud",
        Part.CLAIMS: "believes?|claims?|seems?|seemed|pretend(s|ed)?",
        Part.THINKS: "silently|inwardly",
        Part.OPINES: "thinks?|thought",
        Part.ADDRESSES: r"you|your|yours|you'\w+|please|miss|madam|ma'am|yes",
        Part.NARRATES: "she|her|he|his|woman",
    },
    thinking_phrases=_pairs("my mind, his mind, to myself, to himself"),
)

_GRAMMARS = {"cs": _CZECH, "sk": _CZECH, "en": _ENGLISH}


def grammar_of(lang: str) -> Grammar:
    """In a language that we have no grammar for, only punctuation parts clauses, and nothing is denied."""
    return _GRAMMARS.get(lang) or Grammar(lang, {})


@lru_cache(maxsize=20_000)
def parts_of(word: str, lang: str) -> frozenset[Part]:
    """What a folded word can do in its sentence."""
    grammar = grammar_of(lang)
    plain = bare(word)
    parts = {part for part, pattern in grammar.parts.items() if re.fullmatch(pattern, plain)}
    if grammar.without_negation(word) and not re.fullmatch(grammar.not_a_negative_verb, word):
        parts.add(Part.DENIES)
    return frozenset(parts)
