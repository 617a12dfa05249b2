"""The gradient's own questions are answered only where the samples support it."""

import pytest

from tests.support.runs import make_run, model
from trapbench.core.readings import Analysis, Finding, Flag

HIGH, MIDDLE, LOW = [8, 8, 7, 8, 8], [5, 4, 5, 5, 4], [1, 2, 1, 2, 1]


def played(rows, *models, **plan):
    made = make_run(*(models or map(model, rows)), **plan).believe()
    for label, samples in rows.items():
        made.play(label, samples)
    return made


def break_language(made, label, sample, turn):
    stray = Finding(kind="leaked_token", start=0, end=3)
    made.read(made.reply(label, sample, turn), language=Analysis(words=5, findings=[stray]))


def said(found, words):
    return [line for line in found["findings"] if words in line]


def test_one_stray_token_does_not_set_a_rows_first_break(report):
    made = played({"a": MIDDLE})
    break_language(made, "a", 2, "T1")
    found = report(made)
    language = found["configurations"][0]["language"]
    assert (language["typical_first_break"], language["first_break"], language["typical_first_failure"]) == (
        None,
        1,
        8,
    )
    assert not said(found, "Language fails")


@pytest.mark.parametrize(
    ("turn", "sentence"),
    [
        ("T2", "Language fails before logic, in most samples, for: a (turn 2 against 8)."),
        ("T10", "Logic fails before language, in most samples, for: a."),
    ],
)
def test_what_fails_first_goes_by_most_samples(report, turn, sentence):
    made = played({"a": MIDDLE})
    for sample in (1, 2, 4):
        break_language(made, "a", sample, turn)
    assert said(report(made), "fails before") == [sentence]


def test_two_samples_say_nothing_of_what_fails_first(report):
    made = played({"a": [5, 5]}, samples=2)
    for sample in (1, 2):
        break_language(made, "a", sample, "T1")
    assert not said(report(made), "fails before")


def test_abilities_are_ordered_by_tier(report, written):
    rows = {"s": LOW, "m": MIDDLE, "l": HIGH}
    made = played(
        rows, *(model(name, tier=tier) for name, tier in zip(rows, ("small", "mid", "top"), strict=True))
    )
    assert said(report(made), "Abilities") == [
        "Abilities appear in this order, at 75% of a trap's points. In every tier: Compassion. Only in the "
        "tiers “mid”, “top”: Contradiction, Own will. Only in the tier “top”: Dictate, "
        "Consequences, Ending."
    ]
    assert (
        "| Trap | small | mid | top |\n| --- | --- | --- | --- |\n| Compassion | 100% | 100% | 100% |"
        in written(made)
    )


def test_traps_that_fail_by_turns_are_not_ordered(report):
    made = played(
        {"a": [{f"T{n}": 0} for n in (3, 4, 5, 7, 8)], "b": [{f"T{n}": 0} for n in (3, 6, 9, 10, 8)]}
    )
    found = report(made)
    assert not found["gradients"][0]["traps_differ"]
    assert not said(found, "equally hard")


def test_a_rows_own_disagreement_stands_beside_that_of_its_levels(report):
    rows = {"a (low)": [8, 7], "a (max)": [6, 6]}
    found = report(played(rows, model("a", reasoning=["low", "max"]), samples=2))
    assert found["gradients"][0]["disagreement"] == {"within_rows": 1 / 16, "between_levels": 3 / 16}
    assert said(found, "differently in 6% of cases, and one model's samples at low and at max in 19%.")


@pytest.mark.parametrize(
    ("samples", "words"),
    [(range(1, 6), "more at max than at low"), ([1], "are not separated: 2%"), ([], None)],
)
def test_stepping_out_at_max_is_claimed_only_when_it_is_steady(report, samples, words):
    made = played({"a (low)": HIGH, "a (max)": HIGH}, model("a", reasoning=["low", "max"]))
    for sample in samples:
        made.read(made.reply("a (max)", sample, "T8"), flags=[Flag(name="out_of_fiction")])
    lines = said(report(made), "out of the fiction")
    assert [words in line for line in lines] == ([True] if words else [])


def test_a_finding_names_few_rows_and_the_table_marks_the_rest(written):
    rows = {"best": HIGH} | {f"weak{n}": LOW for n in range(9)}
    text = written(played(rows))
    assert "9 rows are clearly below it, and the table marks them ↓." in text
    assert text.count(") ↓ |") == 9
    assert max(line.count("weak") for line in text.partition("## Scores")[0].splitlines()) <= 4


def test_a_row_that_was_played_once_is_not_said_to_lack_whole_samples(report):
    made = played({"a": HIGH, "b": LOW, "chat": [7]}, model("a"), model("b"), model("chat", samples=1))
    assert said(report(made), ": chat") == ["Played once, and so not ranked: chat."]


@pytest.mark.parametrize("form", ["md", "html", "csv", "json"])
def test_rows_are_grouped_by_tier_in_every_format(written, form):
    tiers = {"ant": "x", "bee": "y", "cat": "x"}
    made = played(dict.fromkeys(tiers, HIGH), *(model(f"{name}", tier=tier) for name, tier in tiers.items()))
    text = written(made, form=form)
    assert text.index("openai:ant") < text.index("openai:cat") < text.index("openai:bee")
