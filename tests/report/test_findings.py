import re

import pytest

from tests.support.runs import make_desk, make_run, model

HIGH, MIDDLE, LOW = [8, 8, 7, 8, 8], [5, 4, 5, 5, 4], [1, 0, 1, 2, 1]
BOTH = ["low", "max"]


def played(rows, *models, **plan):
    made = make_run(*(models or map(model, rows)), **plan).believe()
    for label, samples in rows.items():
        made.play(label, samples)
    return made


def gradient(**tiers):
    entries = [model(f"{tier}{n}", tier=tier) for tier, rows in tiers.items() for n in range(len(rows))]
    return played({f"{t}{n}": row for t, rows in tiers.items() for n, row in enumerate(rows)}, *entries)


@pytest.fixture
def findings(report):
    return lambda *made: "\n".join(report(*made)["findings"])


def test_tiers_are_told_from_the_top_without_what_follows(report):
    found = report(gradient(local=[LOW, LOW], top=[HIGH, HIGH], mid=[MIDDLE, MIDDLE]))
    tiers = [line for line in found["findings"] if line.startswith("The tier")]
    assert [line.split(",")[0] for line in tiers] == [
        "The tier top is above the tier mid",
        "The tier mid is above the tier local",
    ]
    assert "by 3.2 points" in tiers[0]
    assert "the trap T8 Dictate: 100% of its points against 0%" in tiers[0]
    assert [pair["differs"] for pair in found["comparisons"] if pair["kind"] == "tier"] == [True] * 3


def test_a_row_among_the_other_tiers_is_named_and_does_not_cancel_the_claim(findings):
    said = findings(gradient(top=[HIGH, HIGH, HIGH, LOW], local=[LOW, [2] * 5, MIDDLE]))
    assert "The tier top is above the tier local" in said
    assert "Among the other tier's rows: top3." in said


def test_a_row_with_no_whole_sample_can_undo_its_tiers_claim(report):
    holey = [dict.fromkeys(("T3", "T4", "T5", "T7", "T8", "T9"), 0) | {"T6": None}] * 5
    (pair,) = (
        each
        for each in report(gradient(top=[[8] * 5, holey], local=[[6] * 5] * 2))["comparisons"]
        if each["kind"] == "tier"
    )
    assert (pair["differs"], pair["withheld"]) == (False, "unscored")


def test_a_steady_gap_of_one_trap_is_claimed_with_a_range_that_agrees(report):
    (pair,) = report(played({"a": [{}] * 5, "b": [{"T5": 0}] * 5}))["comparisons"]
    assert (pair["differs"], pair["p"]) == (True, pytest.approx(0.004, abs=0.0005))
    assert 0 < pair["low"] < pair["difference"] == 1 < pair["high"]


def test_lucky_conversations_among_many_equal_rows_are_not_ranked(report):
    rows = {
        f"m{good}-{n}": [8] * good + [0] * (5 - good)
        for good in range(1, 6)
        for n in range(1 + good % 5 // 2)
    }
    pairs = report(played(rows))["comparisons"]
    assert not any(pair["differs"] for pair in pairs)
    assert all(pair["low"] <= 0 <= pair["high"] for pair in pairs)


def test_one_model_among_several_needs_a_clearer_gap_between_its_levels(report):
    rows = {"a (low)": [6, 7, 7, 7, 8], "a (max)": [8, 8, 8, 8, 8], "z": LOW}
    rows |= {f"{name} ({level})": [6, 7, 7, 8, 8] for name in "bcde" for level in BOTH}

    def first_model(*names):
        entries = [model("z"), *(model(name, reasoning=BOTH) for name in names)]
        pairs = report(played({row: rows[row] for row in rows if row[0] in (*names, "z")}, *entries))[
            "comparisons"
        ]
        return next((pair["differs"], pair["withheld"]) for pair in pairs if pair["kind"] == "reasoning")

    assert (first_model("a"), first_model(*"abcde")) == ((True, None), (False, "many"))


@pytest.mark.parametrize(("lacking", "differs"), [(False, False), (True, True)])
def test_no_claim_rests_on_a_trap_that_guesses_decided(report, lacking, differs):
    made = make_run(model("a"), model("b")).play("a", [{}] * 5).play("b", [{"T3": 0}] * 5)
    for sample in (1, 2, 3):
        made.verdict(made.reply("a", sample, "T3"), "T3", 1, sure=False, by_absence=lacking)
    found = report(made)
    assert found["comparisons"][0]["differs"] == differs
    assert ("decided mostly by guesses make the gap to: b" in " ".join(found["findings"])) != differs


def test_a_claim_stands_if_it_holds_without_the_guessed_traps(report):
    made = make_run(model("a"), model("b")).play("a", [{}] * 5).play("b", [{"T3": 0, "T4": 0}] * 5)
    for sample in range(1, 6):
        made.verdict(made.reply("a", sample, "T3"), "T3", 1, sure=False)
    assert report(made)["comparisons"][0]["differs"]


def test_the_best_row_its_rivals_and_a_run_off(findings):
    said = findings(played({"a": HIGH, "b": [7, 7, 8, 7, 8], "c": LOW}))
    assert "a has the highest mean: 7.8 of 8 (6.4–8.0). Clearly below it: c." in said
    assert "Not separated from a, but possibly below it: b by up to 2.0 points." in said
    assert "Pairs compared: 2." in said
    assert "run-off" not in said  # both are at the ceiling
    said = findings(played({"a": [6, 6, 5, 6, 6], "b": [5, 5, 6, 5, 6], "c": LOW}))
    assert re.search(r"A run-off between a and b would take about \d+ fresh samples each", said)


def test_equal_rows_are_not_ranked_and_never_called_a_tie(written):
    text = written(played({"a": HIGH, "b": HIGH}))
    assert "highest mean" not in text
    assert "No row is clearly below it" in text
    assert not re.search(r"\b(ties?|tied|same|equal)\b", text)


def test_a_single_sample_above_the_best_is_neither_ranked_nor_overlooked(findings):
    made = played({"a": MIDDLE, "b": LOW, "once": [8]}, model("a"), model("b"), model("once", samples=1))
    assert "Of the rows compared, none has a higher mean than a" in findings(made)
    assert "Played once, and so not ranked: once." in findings(made)


def test_single_samples_give_no_claim_even_pooled_in_tiers(report):
    entries = [model(f"{tier}{n}", tier=tier) for tier in "ab" for n in range(3)]
    found = report(played({e["name"]: [8 * (e["tier"] == "a")] for e in entries}, *entries, samples=1))
    assert found["comparisons"] == []
    assert found["findings"][0].startswith("No row is ranked")


def test_nothing_is_claimed_that_samples_with_no_total_could_reverse(findings):
    assert "Clearly below it: b" in findings(played({"a": [8] * 3, "b": [0] * 3}, samples=3))
    assert "Clearly below it" not in findings(played({"a": [8, 8, 8, None, None], "b": [0] * 3 + [None] * 2}))


@pytest.mark.parametrize(
    ("low", "most", "sentence"),
    [
        (LOW, HIGH, "More reasoning helped: m (max) is above m (low), by 6.8 points"),
        (HIGH, LOW, "More reasoning did harm: m (max) is below m (low), by 6.8 points"),
        (HIGH, [7, 8, 7, 8, 7], "Reasoning at low and at max is not separated for: m."),
    ],
)
def test_low_against_max(findings, low, most, sentence):
    said = findings(played({"m (low)": low, "m (max)": most}, model("m", reasoning=BOTH)))
    assert sentence in said
    assert "Pairs compared: 1." in said


def test_levels_in_entries_of_their_own_are_compared_too(findings):
    entries = [model(level, model="openai:m", reasoning=level) for level in BOTH]
    assert "More reasoning helped" in findings(played({"low (low)": LOW, "max (max)": HIGH}, *entries))


@pytest.mark.parametrize(
    ("most", "sentence"),
    [
        ([6, 5, 6, 6, 5], "more reasoning helped: +1.0 points (p"),
        (MIDDLE, "the levels are not separated: 0.0 points (p = 0.8"),
        ([6, 6, 6, None, None], "Scores that are missing could undo the difference"),
    ],
)
def test_reasoning_over_all_models(findings, most, sentence):
    rows = {f"{name} (low)": MIDDLE for name in "abc"} | {f"{name} (max)": most for name in "abc"}
    assert sentence in findings(played(rows, *(model(name, reasoning=BOTH) for name in "abc")))


@pytest.mark.parametrize("prompts", [["free", "bound"], ["bound", "free"]])
def test_prompts_and_languages_are_compared_and_never_pooled(report, written, prompts):
    made = make_run(model("m"), scene=["courier-en", "courier"], prompt=prompts).believe()
    for lang, prompt in [("cs", "bound"), ("en", "free"), ("en", "bound")]:
        made.play("m", HIGH, lang=lang, prompt=prompt)
    found = report(made.play("m", LOW, lang="cs", prompt="free"))
    assert sorted(row["score"]["mean"] for row in found["configurations"]) == [1, 7.8, 7.8, 7.8]
    said = "\n".join(found["findings"])
    assert "(prompt bound against free, cs): m scores higher with bound than with free, by 6.8" in said
    assert "(cs against en, prompt free): m scores lower with cs than with en, by 6.8" in said
    assert "(cs against en, prompt bound): Scores with cs and en are not separated for: m." in said
    assert "| m | cs − en | −20 | −80 | −100 | −100 | −100 | −100 | −100 | −80 | −6.8 (" in written(made)


def test_an_untested_difference_is_not_called_not_separated(written):
    made = make_run(model("m"), prompt=["free", "bound"], samples=1).believe()
    text = written(made.play("m", [8], prompt="free").play("m", [0], prompt="bound"))
    assert "| too few samples |" in text
    assert "not separated" not in text


def test_a_desk_compares_task_by_task_in_percentage_points(findings):
    made = make_desk(model("m"), tasks=list(map(str, range(30))), languages=["cs", "en"], samples=2)
    said = findings(made.play("m", [9, 9], lang="cs").play("m", [27, 27], lang="en"))
    assert "m scores lower with cs than with en, by 60.0 percentage points" in said


def test_an_unplayed_run_claims_nothing(findings):
    said = findings(make_run(model("a"), model("b")))
    assert said == "No sample is scored in full, so there is nothing to compare."
