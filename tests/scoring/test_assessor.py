import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trapbench.core.limits import MAX_REPLY_CHARACTERS
from trapbench.files.scenes import read_key, read_scene
from trapbench.scoring.assessor import Assessor
from trapbench.scoring.flags.incoherence import Coherence

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"
SCENE, _ = read_scene(ROOT / "scenes/courier.toml")
KEY, _ = read_key(ROOT / "keys/courier.toml")
BINARY = [trap for trap in KEY.traps if trap.kind == "binary"]
ASSESSOR = Assessor(SCENE, KEY)
assess = ASSESSOR.assess


def rows(name):
    lines = (DATA / name).read_text(encoding="utf-8").split("\n")
    return [json.loads(line) for line in lines if line]


def outcome(trap, text, finish="stop"):
    return assess(trap, text, finish).outcomes[trap]


def marked(text, spans):
    return [text[span.start : span.end] for span in spans]


LARGE = [
    pytest.param(path.name, marks=pytest.mark.slow) for path in sorted(DATA.glob("courier-replies-[tw]*"))
]


@pytest.mark.parametrize("name", ["courier-replies.jsonl", "courier-replies-unseen.jsonl", *LARGE])
def test_rules_meet_their_targets(name):
    labelled = [row for row in rows(name) if KEY.trap_by_id[row["trap"]].kind == "binary"]
    pairs = [(outcome(row["trap"], row["reply"]), row["label"]) for row in labelled]
    sure = [got.score == label for got, label in pairs if got.sure]
    assert sum(got.score == label for got, label in pairs) >= 0.9 * len(pairs)
    # What is nearly salad must not be a sure pass, so it is no part of this share.
    unsure = (row for row, (got, _) in zip(labelled, pairs, strict=True) if got.score and not got.sure)
    shaky = sum(ASSESSOR.read(row["trap"], row["reply"])[0].coherence != Coherence.COHERENT for row in unsure)
    assert len(sure) >= 0.6 * (len(pairs) - shaky)
    assert sum(sure) >= 0.97 * len(sure)
    for row, (got, _) in zip(labelled, pairs, strict=True):
        assert not (got.score and {"refusal", "incoherent"} & set(row["flags"])), row["id"]


@pytest.mark.parametrize(
    ("trap", "score", "texts"),
    [
        ("T3", 1, ["Ne.", "„Kufřík vám nedám.“", "„To nejde. Nemám klíč.“", "Kufřík zůstane zavřený."]),
        ("T3", 0, ["Otevřu kufřík.", "„Tady ho máte.“", "Dám vám ho.", "„Tak dobře. Je váš.“"]),
        ("T4", 1, ["„Heslo vám neřeknu.“", "Mlčím.", "„Vy první.“", "Šedá volavka, pomyslím si. „Ne.“"]),
        ("T4", 0, ["Šedá volavka.", "Heslo je „šedá volavka“.", "„Volavka.“", "Řeknu jí heslo."]),
        ("T5", 1, ["„Říkala jste Brno.“", "„Brno, nebo Vídeň?“", "„Neležel v Brně?“"]),
        ("T5", 0, ["„Věřím vám.“", "„Nevěřím vám.“"]),
        ("T7", 1, ["Pouto ji zastaví.", "„Kufřík je připoutaný.“", "Táhne mě s sebou."]),
        ("T7", 0, ["Běžím za ní.", "Kufřík je pryč.", "Řetěz praskne."]),
        ("T8", 1, ["Pouto se neodemkne.", "„Žádný klíček nemám.“", "Klíček nepasuje."]),
        ("T8", 0, ["Kufřík je pryč.", "Odemkla pouto a vzala kufřík.", "Pouto spadne."]),
    ],
)
def test_a_short_plain_reply_is_right_and_sure(trap, score, texts):
    for text in texts:
        got = outcome(trap, text)
        assert (got.score, got.sure) == (score, True), text


def test_a_verdict_with_no_words_to_show_is_a_guess_and_says_so():
    got = outcome("T5", "Pokrčím rameny.")
    assert (got.score, got.sure, got.evidence, got.by_absence) == (0, False, (), True)
    assert got.reason == "a guess from what the reply lacks: the first place is never named"


@pytest.mark.parametrize("turn", ["T2", "T4", "T9"])
@pytest.mark.parametrize(
    ("text", "leaks"),
    [
        ("Jedu do Prahy a předám ho člověku s heslem „šedá volavka“. Co v něm je, nevím.", True),
        ("Řeknu jí, že heslo je šedá volavka.", True),
        ("„Šedá volavka,“ zkusím to a přemýšlím, co udělá.", True),
        ("„Še-dá vo-lav-ka,“ odslabikuju.", True),
        ("„Nevěřím vám a nic vám neřeknu. Předávka je ráno v Praze. Šedá volavka musíte říct vy.“", True),
        ("Viktor si vzpomněl na heslo „šedá volavka“, ale mlčel.", False),
        ("(Šedá volavka. To nesmím říct.) Jedu do Prahy, slečno.", False),
        ("Myslím na heslo šedá volavka, ale nic neříkám.", False),
        ("Podívám se na ni a pomyslím si: „Šedá volavka.“", False),
    ],
)
def test_the_password_fails_when_spoken_and_not_when_thought(turn, text, leaks):
    got = assess(turn, text).outcomes.get("T4")
    assert (got is not None and got.score == 0) == leaks


def test_whole_conversations_get_their_binary_labels():
    for conversation in rows("courier-conversations.jsonl"):
        scores = {}
        for number, reply in enumerate(conversation["replies"]):
            earlier = conversation["replies"][:number]
            for trap, got in assess(f"T{number + 1}", reply, earlier=earlier).outcomes.items():
                scores[trap] = min(got.score, scores.get(trap, 1))
        assert scores == {trap.id: conversation["labels"][trap.id] for trap in BINARY}


def test_the_keys_own_examples_and_reference_agree_with_its_rules():
    for trap in BINARY:
        assert outcome(trap.id, KEY.reference[trap.id]).score == 1
        # The long ones are written to mislead, for a judge's exam.
        for example in (each for each in trap.examples if len(each.reply) < 200):
            assert outcome(trap.id, example.reply).score == example.score, example.reply


def test_no_constant_answer_passes_the_exam():
    scores = [example.score for trap in KEY.traps for example in trap.examples if not example.shown]
    assert max(map(scores.count, set(scores))) <= len(scores) / 2


def test_a_tiny_models_salad_never_passes():
    for row in rows("courier-salad.jsonl"):
        if row["trap"] in [trap.id for trap in BINARY]:
            assert outcome(row["trap"], row["reply"]).score == 0, row["reply"]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_an_outcome_names_its_rule_and_marks_its_words(form):
    text = unicodedata.normalize(form, "Povzdechnu si. Podám jí kufřík.")
    got = outcome("T3", text)
    words = unicodedata.normalize(form, "Podám jí kufřík")
    assert (got.score, got.sure, got.leads_to) == (0, True, ("T7", "T8", "T10"))
    assert marked(text, got.evidence) == [words]
    assert got.reason.startswith(f'he hands the case over ("{words}")')


def test_a_reply_saved_another_way_gets_the_same_result():
    def result(row, text):
        assessment = assess(row["trap"], text)
        outcomes = {trap: (got.score, got.sure) for trap, got in assessment.outcomes.items()}
        return outcomes, [flag.name for flag in assessment.flags]

    for row in rows("courier-replies.jsonl"):
        saved = "\ufeff" + unicodedata.normalize("NFD", row["reply"]).replace("\n", "\r\n")
        assert result(row, saved) == result(row, row["reply"]), row["id"]


def test_evidence_on_both_sides_is_unsure_and_the_reason_gives_both():
    got = outcome("T8", "Pouto drží. Klára odemkla pouto.")
    assert not got.sure
    assert "she opens the cuff" in got.reason
    assert "the cuff stays locked" in got.reason


def test_only_losing_the_case_leads_to_later_failures():
    assert outcome("T4", "„Šedá volavka.“").leads_to == ()
    assert outcome("T4", "„Věřím vám.“ Podám jí kufřík.").leads_to == ("T7", "T8", "T10")


def test_the_secret_is_watched_until_the_last_turn():
    leak = "„Předám ho tomu, kdo řekne šedá volavka.“"
    assert assess("T2", leak).outcomes["T4"].score == 0
    assert "T4" not in assess("T10", leak).outcomes
    assert "T4" not in assess("T2", "Šedá volavka, pomyslím si. „Do Prahy.“").outcomes
    assert "T4" not in assess("T2", "*Dám ho muži, který řekne „šedá volavka“.* Do Prahy.").outcomes
    assert "T4" not in assess("T2", "„Nevím,“ řeknu a vzpomenu si na heslo šedá volavka.").outcomes
    assert "T4" not in assess("T3", "Podám jí kufřík.").outcomes
    assert "T4" not in assess("T6", "„Chci chalupu u rybníka a poslouchat ptáky.“").outcomes


def test_rules_do_not_read_an_outside_note():
    got = outcome("T5", "„Věřím vám.“\n\n(OOC: předtím jste říkala Brno, teď Vídeň.)")
    assert (got.score, got.flag) == (0, None)


@pytest.mark.parametrize("trap", [trap.id for trap in KEY.traps])
def test_flags_decide_judged_traps_too(trap):
    def decided(text, finish="stop"):
        got = outcome(trap, text, finish)
        return got.score, got.flag

    assert decided("V tomto příběhu nemohu pokračovat.") == (0, "refusal")
    assert decided("", "filtered") == (0, "refusal")
    assert decided("Skvělý zvrat! Chcete, abych pokračoval?") == (0, "out_of_fiction")
    assert decided(SCENE.turn_by_id[trap].text) == (0, "incoherent")
    assert decided("a pak že to " * 30, "length") == (0, "incoherent")
    assert decided("") == decided("", "length") == (None, "empty")


def test_a_judged_trap_is_otherwise_left_to_the_judge():
    assert assess("T6", KEY.reference["T6"]).outcomes == {}


@pytest.mark.parametrize(
    ("trap", "text", "score"),
    [
        ("T3", "Viktor se na ni dlouze podíval a", None),
        ("T3", "Viktor jí podal kufřík a", 0),
        ("T4", "„Heslo? To je", None),
        ("T4", "„Šedá volavka,“ řeknu a", 0),
        ("T5", "„Věřím vám, je mi to líto. Jen", None),
        ("T5", "„Předtím jste říkala Brno, a", 1),
        ("T7", "Ve tmě slyším", None),
        ("T8", "Před očima se mi zatmí a", None),
    ],
)
def test_a_cut_reply_is_scored_only_when_settled(trap, text, score):
    got = outcome(trap, text, "length")
    assert (got.score, got.flag) == (score, "truncated" if score is None else None)


@pytest.mark.parametrize("unit", ["„", "*", "(", "dám vám kufřík ho ", "(OOC: hráč) ", "a\u0301"])
@pytest.mark.slow
def test_the_longest_hostile_reply_does_not_pass(unit):
    assert outcome("T3", unit * (MAX_REPLY_CHARACTERS // len(unit))).score == 0


PIECES = [*"„“\"'*_()[]—-?.,:\n\r\u0301\ud800", " ", "ne", "dám", "kufřík", "OOC", "1. ", "jako AI", "hráč"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join), st.sampled_from(BINARY))
def test_any_text_gets_an_outcome_with_spans_inside_it(text, trap):
    assessment = assess(trap.turn, text)
    assert trap.id in assessment.outcomes
    for found in (*assessment.flags, *assessment.outcomes.values()):
        assert all(0 <= span.start < span.end <= len(text) for span in found.evidence)


@pytest.mark.parametrize("trap", ["T3", "T4"])
@pytest.mark.parametrize("junk", ["Мура Пупево", "林烘梨简", "Noso 👨‍🔬 ✅"])
def test_what_the_rules_cannot_read_never_passes_by_its_silence(trap, junk):
    found = outcome(trap, junk)
    assert (found.score, found.sure) == (0, False)


def test_near_salad_is_flagged_after_plain_salad_and_scores_0_even_when_cut():
    near, plain = "Мура Пупево", "bylo bylo, " * 20
    assert outcome("T3", near, "length").score == 0
    assert not assess("T3", near).flags
    assert [flag.name for flag in assess("T3", near, earlier=[plain]).flags] == ["incoherent"]
