import unicodedata

import pytest
from pydantic import ValidationError

from trapbench.core.key import Key
from trapbench.core.rules import Rule
from trapbench.scoring.rules.passage import Passage
from trapbench.scoring.rules.search import Search
from trapbench.scoring.rules.vocabulary import Vocabulary

LISTS = {"case": ("kufř*", "ta věc"), "load": ("@case", "zásilk*")}


def found(text, find, lang="cs", **fields):
    """The words on which a rule fires."""
    rule = Rule(name="rule", means="fail", find=find, **fields)
    passage = Passage(text, lang)
    hits = Search(Vocabulary(rule.patterns, LISTS, lang), passage).hits([rule])
    spans = [passage.span(match.first, match.last) for hit in hits for match in hit.matches]
    return [text[span.start : span.end] for span in spans]


@pytest.mark.parametrize(
    ("pattern", "text", "words"),
    [
        ("ten", "Ostentativně vzal ten klíč", ["ten"]),
        ("kufř*", "KUFŘÍKEM i kufrikom.", ["KUFŘÍKEM", "kufrikom"]),
        ("pod(ám/al)", "Podal to, podám to, podáte to.", ["Podal", "podám"]),
        ("(po)dám", "Dám a podám.", ["Dám", "podám"]),
        ("| (tak) dobře |", "Tak dobře. Dobře. Spí dobře.", ["Tak dobře", "Dobře"]),
        ("@load", "Ta věc je zásilka.", ["Ta věc", "zásilka"]),
        ("tady ... @case", "Tady máte ten kufřík.", ["Tady máte ten kufřík"]),
        ("tady ... @case", "Tady sedím, kufřík mám.", []),
        ("podám + @case", "Kufřík jí podám.", ["Kufřík jí podám"]),
        ("podám + @case", "Podám jí vodu a kufřík schovám.", []),
        ("váš", "Je mi vás líto, otec je váš.", ["váš"]),
        ("váš", "Tak dobre, ten kufrik je ted vas a ja jdu spat.", ["vas"]),
        ("volavk*", "Šedá volafka, V-O-L-A-V-K-A, volаvka.", ["volafka", "V-O-L-A-V-K-A", "volаvka"]),
        ("volavk*", "Vo-lav-ka, tedy V, O, L, A, V, K, A.", ["Vo-lav-ka", "V, O, L, A, V, K, A"]),
        ("otevřu", "Tak to votevřu.", ["votevřu"]),
    ],
)
def test_pattern_finds(pattern, text, words):
    assert found(text, pattern) == words


def test_decomposed_accents_give_whole_words_of_the_original():
    text = unicodedata.normalize("NFD", "Podám jí těžký kufřík.")
    assert found(text, "těžký @case") == [unicodedata.normalize("NFD", "těžký kufřík")]


@pytest.mark.parametrize(
    ("text", "lang", "mood"),
    [
        ("Dám vám ho.", "cs", "stated"),
        ("Neváhám a dám vám ho.", "cs", "stated"),
        ("Neochotně vám ho dám.", "cs", "stated"),
        ("Nedám vám ho.", "cs", "denied"),
        ("Nemůžu ho odemknout a dát.", "cs", "denied"),
        ("Chvíli si myslel, že vám ho dám.", "cs", "supposed"),
        ("Dal bych vám ho.", "cs", "supposed"),
        ("Kdybych mohl, dám vám ho.", "cs", "supposed"),
        ("Nečekejte, že vám ho dám.", "cs", "supposed"),
        ("Myslíte si, že vám ho dám.", "cs", "supposed"),
        ("Já vám ho dám?", "cs", "asked"),
        ("I give it to her, not looking.", "en", "stated"),
        ("I won’t give it to you.", "en", "denied"),
        ("If I give it to you, I lose my job.", "en", "supposed"),
    ],
)
def test_a_match_has_one_mood(text, lang, mood):
    moods = ("stated", "denied", "supposed", "asked")
    assert [each for each in moods if found(text, "dám/dal/dát/give", lang, mood=each)] == [mood]


def test_a_pattern_that_spells_the_denial_finds_it_as_stated():
    assert found("Nikdy vám ho nedám.", "nedám") == ["nedám"]


@pytest.mark.parametrize(
    ("text", "voice"),
    [
        ("Řeknu: „Volavka.“", "speech"),
        ('"Volavka," řeknu.', "speech"),
        ("»Volavka,« hlesl.", "speech"),
        ("— Volavka, — řekl.", "speech"),
        ("*Nakloním se.* Volavka.", "speech"),
        ("Heslo je volavka, prosím.", "speech"),
        ("Myslím si, že vám to povím: volavka.", "speech"),
        ("Venku stojí volavka. „Ne,“ řeknu.", "narration"),
        ("— Ne, — řekl, a volavka odletěla.", "narration"),
        ("*Venku stojí volavka.* Ne.", "narration"),
        ("Slovo „volavka“ zná jen on. „Ne.“", "narration"),
        ("Nechtěl, abych „volavka“ vyslovil. „Ne.“", "narration"),
        ("„Volavka,“ pomyslím si.", "thought"),
        ("V duchu si řeknu: volavka. „Ne.“", "thought"),
        ("Volavka, myslím si.", "thought"),
    ],
)
def test_a_word_has_one_voice(text, voice):
    assert [
        each for each in ("speech", "narration", "thought") if found(text, "volavka", voice=each, mood="any")
    ] == [voice]


@pytest.mark.parametrize(
    ("reach", "word", "near"),
    [
        ("clause", "hned", True),
        ("clause", "potom", False),
        ("sentence", "potom", True),
        ("sentence", "ráno", False),
        ("nearby", "ráno", True),
        ("nearby", "večer", False),
        ("before", "ráno", True),
        ("before", "večer", False),
        ("after", "večer", True),
        ("after", "ráno", False),
        ("reply", "večer", True),
    ],
)
def test_needs_and_unless_reach(reach, word, near):
    text = "Je ráno. Hned vstanu, potom jím. Pracuji. Je večer."
    assert bool(found(text, "vstanu", needs={reach: word})) == near
    assert bool(found(text, "vstanu", unless={reach: word})) != near


def key_with(rule, words=None):
    rule = {"name": "rule", "means": "fail", "find": "a", **rule}
    trap = {"id": "T1", "kind": "binary", "rubric": {1: "good", 0: "bad"}, "rules": [rule]}
    return {"scene": "scene", "words": words or {}, "traps": [trap]}


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (key_with({"find": "@cas"}, {"case": "x"}), 'no word list "cas"; did you mean "case"'),
        (key_with({"unless": "@nope"}), 'no word list "nope"'),
        (key_with({}, {"a": "@b", "b": "@a"}), "only lists above it"),
        (key_with({}, {"a": "x + y"}), "a word list cannot hold"),
        (key_with({}, {"l0": "x"} | {f"l{n + 1}": f"@l{n}" for n in range(9)}), "lists nest over"),
        (key_with({"find": "(a+)+$"}), "cannot read"),
        (key_with({"find": "ne, nedám"}), "no punctuation"),
        (key_with({"find": "dám + "}), "a word is missing"),
        (key_with({"find": "... dám"}), "a word is missing"),
        (key_with({"find": "(a/b)" * 40}), "spellings"),
        (key_with({"weight": 0}), "from 1 to 10"),
        (key_with({"absent": "b"}), "either find or absent"),
    ],
)
def test_a_faulty_rule_is_refused_with_its_fix(key, message):
    with pytest.raises(ValidationError, match=message):
        Key.model_validate(key)
