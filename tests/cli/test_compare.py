import json
from pathlib import Path

import pytest

from tests.support.bench import TELLS, porter
from tests.support.runs import make_desk, make_run, model
from trapbench.analysis.pair import pairs_named
from trapbench.analysis.results import gather
from trapbench.store.folder import open_run

HIGH, LOW = [8, 8, 7, 8, 8], [5, 4, 5, 5, 4]


@pytest.fixture
def run(bench):
    entries = model("old"), model("new", reasoning=["low", "max"])
    made = make_run(*entries, folder=Path("run")).believe().play("old", LOW, text="Stará odpověď.")
    return made.play("new (low)", HIGH, text="Nová odpověď.").play("new (max)", HIGH)


def test_it_says_which_is_better_and_shows_the_differences_and_replies(bench, run):
    result = bench.cli("compare", "run", "OLD", "new (low)")
    assert "\n\nOn this scene new (low) is better than old, by 3.2 points (" in result.stdout
    assert "| T8 Dictate | 0/5" in result.stdout
    assert "| Median seconds a reply | 1.0 | 1.0 | 0.0 |" in result.stdout
    assert "| Cost of a sample | unknown | unknown | – |" in result.stdout
    assert "| Stará odpověď. | Nová odpověď. |" in result.stdout
    assert not result.stderr


def test_rows_that_are_not_parted_are_offered_a_run_off_and_a_blind_reading(bench, run):
    result = bench.cli("compare", "run", "new (low)", "new (max)")
    assert "are not separated by these samples" in result.stdout
    assert "--prefer" in result.stderr
    assert "--run-off" in result.stderr
    (pair,) = json.loads(bench.cli("compare", "run", "new (low)", "new (max)", "--format", "json").stdout)[
        "pairs"
    ]
    assert (pair["differs"], pair["difference"], pair["preferred"]) == (False, 0, None)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (("old", "new"), '"new (low)", "new (max)"'),
        (("old", "nwe (low)"), 'did you mean "new (low)"'),
        (("old", "old"), "named twice"),
    ],
)
def test_a_name_that_is_no_one_row_is_refused(bench, run, names, cause):
    assert cause in bench.refused("compare", "run", *names)


def test_blind_answers_are_kept_and_a_steady_preference_is_claimed(bench, run, monkeypatch):
    shown = []
    monkeypatch.setattr("trapbench.cli.preferring.show_blocks", shown.append)
    monkeypatch.setattr(
        "click.prompt",
        lambda *_, **__: (
            next(key for key, text in shown[-1][1].texts if "Stará" in text) if len(shown) <= 10 else "q"
        ),
    )
    tally = bench.cli("compare", "run", "old", "new (low)", "--prefer").stdout
    assert (
        tally == "Read blind, you preferred old 10×, new (low) 0×, and neither 0×. "
        "That is a clear preference for old.\n"
    )
    assert "old" not in repr(shown).replace("Stará", "")
    assert tally.strip() in bench.cli("compare", "run", "old", "new (low)").stdout
    (pair,) = pairs_named(gather([open_run(Path("run"))]), "old", "new (low)")
    assert len(pair.shuffled_duels(pair.answers)) == 40


def test_one_conversation_makes_no_clear_preference(run):
    (pair,) = pairs_named(gather([run.run]), "old", "new (low)")
    assert pair.preferred({duel.replies: duel.first.id for duel in pair.duels if duel.number == 1}) == (
        10,
        0,
        0,
        False,
    )


def test_a_run_off_plays_just_the_two_with_fresh_samples(bench):
    bench.model = lambda call: TELLS if call.model == "b" else porter(call)
    bench.run(bench.entry("a", reasoning=["low", "max"]), bench.entry("b"), bench.entry("c"))
    before = {call.seed for call in bench.calls()}
    bench.cli("compare", "run", "a (max)", "b", "--run-off", "--samples", 4, "--out", "final")
    assert before.isdisjoint(call.seed for call in bench.calls())
    rows = bench.report("final")["configurations"]
    assert [(row["name"], row["reasoning"], row["samples"]) for row in rows] == [
        ("a", "max", 4),
        ("b", "default", 4),
    ]
    assert len(bench.report()["configurations"]) == 4


def test_each_table_is_compared_and_so_are_desks(bench):
    made = make_run(model("a"), model("b"), prompt=["free", "bound"], folder=Path("run")).believe()
    for prompt in ("free", "bound"):
        made.play("a", HIGH, prompt=prompt).play("b", LOW, prompt=prompt)
    assert bench.cli("compare", "run", "a", "b").stdout.count("is better than") == 2
    assert "a / free and a / bound are not" in bench.cli("compare", "run", "a / free", "a / bound").stdout
    assert "several tables" in bench.refused("compare", "run", "a", "b", "--run-off")
    make_desk(model("a"), model("b"), samples=2, folder=Path("desk")).play("a", [4, 4]).play("b", [1, 2])
    assert "| task 3 | 2/2 | 0/2 | +1.00 |" in bench.cli("compare", "desk", "a", "b").stdout
    assert (
        "a / volný a a / svázaný"
        in bench.cli("compare", "run", "a / volný", "a / svázaný", "--locale", "cs").stdout
    )
