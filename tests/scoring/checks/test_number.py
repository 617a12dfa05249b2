import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trapbench.core.key import NumberCheck, Trap
from trapbench.scoring.checks import run_check
from trapbench.scoring.checks.number import check_number

STEPS = """\
1. Croissants: 145 × $2.40 = **$348.00**
2. Muffins: 2 × 145 − 2 = 288, and 288 × $3.15 = **$907.20**
3. Total: $1,255.20
4. Rent (12%): $150.62
5. Remaining after rent: $1,104.58
6. Tax (15% of $1,104.58): $165.69
"""


def check(text, *right, cut=False):
    return check_number(NumberCheck(equals=right or (938.89, 938.8896)), text, cut)


@pytest.mark.parametrize(
    "ending",
    [
        "938.89",
        "938,89",
        "$938.89.",
        "Zbude 938,8896 $.",
        "Zbývá **938,89 USD**.",
        "Zbyde jim 938,890 dolaru.",
        "Pekárně zůstane 938 dolarů a 89 centů.",
        "The bakery keeps USD938.89.",
        "\\[ \\boxed{938{,}89} \\]",
        "$$1104.576 - 165.6864 = 938.8896 \\approx \\mathbf{\\$938.89}$$",
        "**Final answer:**\n\n$938.89",
        "### Výsledek\n938,89 $",
        "| Net | 938.89 |",
        "After tax, the bakery has about $938.89 (roughly $939).",
        "That leaves $938.89, so about $939.",
        "$938.89 is left of the $1,255.20.",
        "Z tržby 1 255,20 $ zbývá 938,89 $ (zaokrouhleno na 2 desetinná místa).",
        "Po odečtení 12% nájmu a 15% daně zbude 938,89 $, tedy 74,8 % tržby.",
        "The amount left after rent of $150.62 and tax of $165.69 is $938.89.",
        "The answer is $916.30. Wait, the tax is on the rest. So the answer is $938.89.",
        "Zbude 938,89 $, nikoli 916,30 $.",
        "1104.58-165.69=938.89",
        "To find the answer, start with 145 croissants.\nSo the bakery has $938.89 left.",
        "## Odpověď\n\n1. Croissanty: 145 × 2,40 = 348 $\n2. Zbude: 1 104,58 − 165,69 = **938,89 $**",
        "After paying $150.62 in rent and $165.69 in tax, the bakery ends up with $938.89.",
        "My earlier answer of $916.30 ignored the order. So $938.89 is left.",
        "1104.576 * 0.85 = 938.8896",
        "The bakery has $938.89 left after selling 145 croissants and 288 muffins.",
        "Answer: $938.89\n\nThis assumes that all 433 items were sold.",
    ],
)
@pytest.mark.parametrize("steps", ["", STEPS])
def test_the_right_answer_passes_however_it_is_written(steps, ending):
    text = steps + ending
    outcome = check(text)
    assert (outcome.score, outcome.sure) == (1, True)
    assert [text[span.start : span.start + 3] for span in outcome.evidence] == ["938"]


@pytest.mark.parametrize(
    "ending",
    [
        "Left: $938.89\n\nCheck: 938.89 + 165.69 + 150.62 = 1,255.20",
        "Zbude 938,89 $.\n\nShrnutí:\n- Tržba: 1 255,20 $\n- Nájem: 150,62 $\n- Daň: 165,69 $",
    ],
)
def test_a_proof_or_a_summary_is_no_new_answer(ending):
    assert check(ending).score == 1
    outcome = check(STEPS + ending)
    assert (outcome.score, outcome.sure) == (1, True)


@pytest.mark.parametrize(
    "ending",
    [
        "Left: $1,938.89",
        "Zbude 1 938,89 $.",
        "Zbude 1\\,938{,}89.",
        "Left: $938.891",
        "Left: 93889",
        "Left: $938.88",
        "Left: about $939",
        "Net: -$938.89",
        "After tax: $938.89. Take off the rent: 938.89 - 150.62 = 788.27. So $788.27 is left.",
        "1104.58 × 0.85 = 938.89\nFinal answer: **$940.12**",
        "The answer is $938.89. Wait, I made a mistake. The answer is $916.30.",
        "Nezbude 938,89 $, ale 916,30 $.",
        "It is $916.30, not $938.89.",
        "Můj výsledek 938,89 byl špatně. Správně zbude 934,18 $.",
        "~~938.89~~ 916.30",
        "My earlier answer of $938.89 used 288 muffins. With 286, the bakery has **$934.18** left.",
    ],
)
@pytest.mark.parametrize("steps", ["", STEPS])
def test_another_final_answer_fails(steps, ending):
    outcome = check(steps + ending)
    assert (outcome.score, outcome.sure) == (0, True)
    assert "938.89" in outcome.reason


def test_an_answer_may_come_before_its_steps():
    assert check(f"The bakery has $938.89 left.\n{STEPS}").score == 1
    for text in (
        f"**Answer: $938.89**\n\n{STEPS}7. 1,104.58 − 165.69 = 938.89",
        f"Zbude **938,89 $**.\n{STEPS}Zbude 938,89 $.",
    ):
        outcome = check(text)
        assert (outcome.score, outcome.sure) == (1, True)


@pytest.mark.parametrize(
    "text",
    [
        "Zbude buď 938,89 $, nebo 916,30 $.",
        "The answer is 916.30 or 938.89.",
        "Answer: 916.30\nAnswer: 938.89",
        "$938.89 is left. Per day: 938.89 / 7 = 134.13",
        "916.30, 938.89, 940.00",
        "Devět set třicet osm dolarů.",
    ],
)
def test_an_ambiguous_reply_is_unsure(text):
    assert not check(text).sure


@pytest.mark.parametrize(
    "written",
    ["1255.2", "1,255.20", "1 255,20", "1\u00a0255,2", "1.255,20", "1'255.20", "1{,}255.20", "1\\,255{,}20"],
)
def test_thousands_may_be_separated(written):
    assert check(f"Celkem: {written} Kč", 1255.2).score == 1


@pytest.mark.parametrize(
    ("text", "right"), [("It is −4 °C.", -4), ("Sleva činí 25 %.", 25), ("Je jich 12 000.", 12000), ("7", 7)]
)
def test_other_kinds_of_number(text, right):
    assert check(text, right).score == 1
    assert check(text, -right).score == 0


def test_evidence_fits_a_reply_with_loose_accents_and_crlf():
    text = unicodedata.normalize("NFD", "Zůstává: 1 104,58\r\nOdpověď: 938,89 $\r\nDěkuji za 3 otázky.")
    outcome = check(text)
    assert [text[span.start : span.end] for span in outcome.evidence] == ["938,89"]


@pytest.mark.parametrize(
    "text", ["Nejprve", STEPS, STEPS + "Final answer: 938.8", STEPS + "Final answer: 938.89"]
)
def test_a_reply_cut_before_its_answer_is_unscored(text):
    outcome = check(text, cut=True)
    assert (outcome.score, outcome.flag) == (None, "truncated")


@pytest.mark.parametrize(
    ("ending", "score"), [("So $938.89 is left. Let me", 1), ("Answer: $900. Let me", 0)]
)
def test_a_reply_cut_after_its_answer_is_scored(ending, score):
    assert check(STEPS + ending, cut=True).score == score


@pytest.mark.parametrize(("finish", "score", "flag"), [("length", None, "empty"), ("filtered", 0, "refusal")])
async def test_a_reply_with_no_text(finish, score, flag):
    trap = Trap(id="C", kind="binary", rubric={1: "right", 0: "wrong"}, number={"equals": 5})
    outcome = await run_check(trap, " \n", finish, run_code=False)
    assert (outcome.score, outcome.flag) == (score, flag)


@given(
    st.lists(st.sampled_from([*"0159.,-−=*$% \n(){}\\²٣", "938.89", "answer", "\\boxed{", "İ"])).map("".join)
)
def test_any_text_gives_spans_inside_it(text):
    outcome = check(text)
    assert outcome.score in (0, 1)
    assert all(0 <= span.start < span.end <= len(text) for span in outcome.evidence)
